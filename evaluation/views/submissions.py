from django.contrib import messages
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect, render

from accounts.access import SignedInRequest, requires
from accounts.models import Role
from common.forms import post_data, refusals_shown_on
from common.lanes import Lane, lane
from common.web import attachment
from corpus.golds import secrecy
from corpus.models import Dataset, Split
from evaluation.forms import SubmitForm
from evaluation.scores.scopes.fitting import scope_for
from evaluation.submissions import inputs, uploads
from picturable.formats import answer_files
from tagging.models import Run
from tagging.runs import hidden_test


@requires(Role.RESEARCHER)
@lane(post=Lane.MODELS, file_bytes=answer_files.MAX_BYTES)
def submit(request: SignedInRequest, name: str) -> HttpResponse:
    dataset = Dataset.named(name)
    form = SubmitForm(post_data(request), request.FILES or None)
    if form.is_valid():
        with refusals_shown_on(form):
            given = form.cleaned_data
            submission = uploads.submit(
                dataset, **given, file_name=given["file"].name, owner=request.user
            )
            messages.success(request, _outcome(submission.run))
            return redirect(submission.run)
    is_hidden = secrecy.applies(dataset, request.user)
    context = {
        "dataset": dataset,
        "form": form,
        "left_today": hidden_test.left_today(dataset, request.user),
        "splits": [
            (split, split != Split.TRAIN and (not is_hidden or split in secrecy.OPEN_SPLITS))
            for split in inputs.splits_of(dataset)
        ],
    }
    return render(request, "evaluation/submit.html", context)


@requires(Role.RESEARCHER)
@lane(Lane.FILES)
def download_inputs(request: SignedInRequest, name: str, split: str) -> StreamingHttpResponse:
    parts = inputs.zipped(
        Dataset.named(name), split, request.user, captions="captions" in request.GET
    )
    return attachment(parts, f"{name}-{split}.zip", "application/zip")


def _outcome(run: Run) -> str:
    if scope := scope_for(run):
        return f"{run.system} is on the leaderboard, for the split “{scope.split}”."
    return f"{run.system} is stored, but has no score, as no gold of {run.dataset} has its items."
