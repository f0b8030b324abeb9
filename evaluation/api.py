from typing import Any, Literal

from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404
from ninja import Field, File, Form, Query, Router, Schema, Status, UploadedFile

from accounts.access import SignedInRequest, check_role
from accounts.models import Role
from common.lanes import Lane, lane
from common.web import attachment
from corpus.golds.versions import find_gold
from corpus.models import Dataset
from evaluation import editing
from evaluation.leaderboard import board as leaderboard
from evaluation.leaderboard import formats
from evaluation.releases.exporting import ReleaseExport
from evaluation.scores.scopes import Choices
from evaluation.submissions import inputs, uploads
from evaluation.tuning import search as tuning
from picturable.formats import answer_files
from picturable.formats.lines import DEFAULT_ENCODING
from picturable.formats.zips import stream_zip
from tagging.api import REPLACE, QueuedRun
from tagging.models import Run
from tagging.runs.steps import run_of

router = Router(tags=["Leaderboard"])


class ScoringQuery(Schema):
    gold: str | None = None
    split: str | None = None
    averaging: str | None = None
    sort: str | None = None
    match: str | None = None
    k: int | None = None
    judged: str | None = None
    mark: str | None = None
    rows: list[str] = Field(default_factory=list)


class SubmissionFields(Schema):
    system: str = Field(description="The name of the row on the leaderboard.")
    replace: bool = Field(False, description=REPLACE)
    task: Literal["tagging", "illustration"] | None = None
    sees: str | None = Field(None, description=f"For illustration: {', '.join(uploads.SEES)}.")
    encoding: str = DEFAULT_ENCODING


class NewName(Schema):
    name: str


class SearchRequest(Schema):
    system: str
    grid: dict[str, list[Any]] = Field(description="For each parameter, the values to try on dev.")
    gold: str | None = Field(None, description="By default, the dataset's default gold.")
    parameters: dict[str, Any] = Field(default_factory=dict)
    measure: str | None = None
    replace: bool = Field(False, description=REPLACE)


@router.get("/datasets/{name:name}/leaderboard", url_name="leaderboard")
def read_leaderboard(
    request: SignedInRequest, name: str, query: Query[ScoringQuery], task: str | None = None
) -> dict[str, Any]:
    """The same as `picturable leaderboard --format json`."""
    check_role(request.user, Role.RESEARCHER)
    choices = Choices(task, **query.model_dump())
    boards = leaderboard.build_all(Dataset.named(name), choices, leaderboard.build_by_worker)
    return formats.as_data(boards)


@router.get("/datasets/{name:name}/release", url_name="release")
@lane(Lane.FILES)
def download_release(
    request: SignedInRequest,
    name: str,
    query: Query[ScoringQuery],
    pictures: bool = True,
    card: bool = True,
) -> StreamingHttpResponse:
    """A zip of what `picturable export release` writes. Without the card, nothing is scored."""
    check_role(request.user, Role.RESEARCHER)
    choices = Choices(**query.model_dump())
    release = ReleaseExport(Dataset.named(name), choices, with_pictures=pictures)
    if card:
        release.score_by_worker()
    files = release.files() if card else release.data_files()
    return attachment(stream_zip(files), f"{name}.zip", "application/zip")


@router.get("/runs", url_name="run-list")
def list_runs(request: SignedInRequest, dataset: str | None = None) -> list[dict[str, Any]]:
    """The same as `picturable runs list --format json`."""
    check_role(request.user, Role.RESEARCHER)
    runs = Dataset.named(dataset).runs if dataset else Run.objects
    return [
        run.as_data()
        for run in runs.select_related("dataset", "job", "gold", "test_gold", "model", "owner")
    ]


@router.post("/runs/{int:run_id}/rename", url_name="rename-run")
def rename_run(request: SignedInRequest, run_id: int, body: NewName) -> dict[str, Any]:
    check_role(request.user, Role.RESEARCHER)
    run = get_object_or_404(Run, pk=run_id)
    editing.rename(run, body.name, request.user)
    return run.as_data()


@router.post("/runs/{int:run_id}/remove", response={204: None}, url_name="remove-run")
def remove_run(request: SignedInRequest, run_id: int) -> Status[None]:
    check_role(request.user, Role.RESEARCHER)
    editing.remove(get_object_or_404(Run, pk=run_id), request.user)
    return Status(204, None)


@router.post(
    "/datasets/{name:name}/submissions", response={201: dict[str, Any]}, url_name="submissions"
)
@lane(Lane.MODELS, file_bytes=answer_files.MAX_BYTES)
def submit(
    request: SignedInRequest, name: str, fields: Form[SubmissionFields], file: File[UploadedFile]
) -> Status[dict[str, Any]]:
    """The same as `picturable submit --format json`."""
    check_role(request.user, Role.RESEARCHER)
    submission = uploads.submit(
        Dataset.named(name),
        fields.system,
        file,
        file.name or "",
        owner=request.user,
        **fields.model_dump(exclude={"system"}),
    )
    return Status(201, uploads.report(submission))


@router.get("/datasets/{name:name}/inputs/{slug:split}", url_name="inputs")
@lane(Lane.FILES)
def download_inputs(
    request: SignedInRequest, name: str, split: str, captions: bool = False
) -> StreamingHttpResponse:
    """A zip of items.jsonl and its pictures."""
    check_role(request.user, Role.RESEARCHER)
    parts = inputs.zipped(Dataset.named(name), split, request.user, captions=captions)
    return attachment(parts, f"{name}-{split}.zip", "application/zip")


@router.post("/datasets/{name:name}/searches", response={202: QueuedRun}, url_name="searches")
def queue_search(request: SignedInRequest, name: str, body: SearchRequest) -> Status[QueuedRun]:
    """Tries every combination on dev, and then runs the system with the best."""
    check_role(request.user, Role.RESEARCHER)
    dataset = Dataset.named(name)
    gold = find_gold(dataset, body.gold)
    job = tuning.start_search(
        dataset,
        body.system,
        gold,
        body.grid,
        body.parameters,
        measure=body.measure,
        replace=body.replace,
        owner=request.user,
    )
    return Status(202, QueuedRun(job=job.pk, name=run_of(job).label))
