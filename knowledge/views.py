from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from accounts import contact
from accounts.access import SignedInRequest, check_role, requires
from accounts.models import Role
from common import uploads
from common.forms import post_data, refusals_shown_on
from common.lanes import Lane, lane
from common.uploads import MAX_UPLOAD_BYTES
from knowledge import builds
from knowledge import stored as stored_knowledge
from knowledge.forms import KnowledgeForm, WikipediaForm
from knowledge.models import Knowledge
from picturable.formats.lines import DEFAULT_ENCODING
from picturable.text.languages import ENGLISH

WIKIPEDIA_IDS = "wikipedia-%s"


@requires(Role.RESEARCHER)
@lane(post=Lane.FILES, file_bytes=MAX_UPLOAD_BYTES)
def knowledge_page(request: SignedInRequest) -> HttpResponse:
    form = KnowledgeForm(post_data(request), request.FILES or None)
    if form.is_bound:
        check_role(request.user, Role.ADMIN)
    if form.is_valid():
        cleaned = form.cleaned_data
        file, address = cleaned["file"], cleaned["address"]
        source = builds.from_upload(file) if file else builds.from_address(address)
        reading = cleaned["encoding"], cleaned["language"] or ENGLISH
        with refusals_shown_on(form), uploads.deleted_if_refused(source.get("upload")):
            contact.remember(cleaned["contact"])
            builds.start_build([cleaned["kind"]], [source], *reading, owner=request.user)
            return redirect("knowledge")
    return _page(request, form, WikipediaForm(auto_id=WIKIPEDIA_IDS))


@require_POST
@requires(Role.ADMIN)
def add_wikipedia(request: SignedInRequest) -> HttpResponse:
    form = WikipediaForm(request.POST, auto_id=WIKIPEDIA_IDS)
    if form.is_valid():
        with refusals_shown_on(form):
            language = form.cleaned_data["language"] or ENGLISH
            contact.remember(form.cleaned_data["contact"])
            dump = builds.from_wikimedia(builds.wiki_of(language))
            builds.start_build(
                builds.WIKIPEDIA_KINDS, [dump], DEFAULT_ENCODING, language, owner=request.user
            )
            return redirect("knowledge")
    return _page(request, KnowledgeForm(), form)


@require_POST
@requires(Role.ADMIN)
def add_flickr(request: SignedInRequest) -> HttpResponse:
    builds.start_build([Knowledge.Kind.RELATED_TAGS], [], DEFAULT_ENCODING, owner=request.user)
    return redirect("knowledge")


@require_POST
@requires(Role.ADMIN)
def delete_knowledge(request: SignedInRequest, pk: int) -> HttpResponse:
    source = get_object_or_404(Knowledge, pk=pk)
    stored_knowledge.delete(source)
    messages.success(request, f"Deleted {source}.")
    return redirect("knowledge")


def _page(request: SignedInRequest, form: KnowledgeForm, wikipedia: WikipediaForm) -> HttpResponse:
    added = list(Knowledge.objects.select_related("job"))
    context = {
        "form": form,
        "wikipedia": wikipedia,
        "added": added,
        "has_contact": bool(contact.current()),
        "defaults": {kind.name: _in_use(kind) for kind in Knowledge.Kind},
        "is_live": any(knowledge.job and knowledge.job.is_active for knowledge in added),
    }
    return render(request, "knowledge/knowledge.html", context)


def _in_use(kind: str) -> list[Knowledge]:
    """Returns the newest source of each language."""
    return list({source.language: source for source in Knowledge.ready(kind).reverse()}.values())
