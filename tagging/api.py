from typing import Any, Literal

from ninja import Field, File, Form, Router, Schema, Status, UploadedFile

from accounts.access import SignedInRequest, check_role
from accounts.models import Role
from common.lanes import Lane, lane
from corpus.golds.versions import find_gold
from corpus.models import Dataset
from knowledge.stored import find_vocabulary, tag_filter_of
from picturable.errors import Refusal
from picturable.formats.datasets.trees import MAX_PICTURE_BYTES
from picturable.images import decoding
from picturable.systems.documents import document_of
from tagging.predict import tags as predict
from tagging.predict.inputs import at_address
from tagging.runs.jobs import start_run, start_runs
from tagging.runs.plan import Design, plan_application, plan_runs
from tagging.runs.trained_models import find_model

REPLACE = "Take the place of your row of this name."

router = Router(tags=["Runs"])


class RunRequest(Schema):
    system: str
    gold: str | None = Field(None, description="By default, the dataset's default gold.")
    parameters: dict[str, Any] = Field(default_factory=dict)
    knowledge: dict[str, str] = Field(
        default_factory=dict, description='For a kind, a source\'s number or "starter".'
    )
    folds: bool = Field(False, description="Cross-validate even if there is a train split.")
    strict: bool = Field(False, description='Give only the terms of the knowledge "vocabulary".')
    name: str = Field("", description="The name of the row on the leaderboard.")
    replace: bool = Field(False, description=REPLACE)
    seeds: int = Field(1, description="Run with so many seeds, which share one row.")
    split: Literal["", "train", "dev", "test"] = Field("", description="Answer only for this one.")
    limit: int | None = Field(None, description="Answer only for the first so many items.")
    train_gold: str | None = Field(None, description="Learn from this gold, and not from `gold`.")


class QueuedRun(Schema):
    job: int
    name: str = Field(description="The name of the run's row.")


class QueuedRuns(QueuedRun):
    jobs: list[int] = Field(description="One for each seed. `job` is the last of them.")


@router.post("/datasets/{name:name}/runs", response={202: QueuedRuns}, url_name="runs")
def queue_run(request: SignedInRequest, name: str, body: RunRequest) -> Status[QueuedRuns]:
    check_role(request.user, Role.RESEARCHER)
    dataset = Dataset.named(name)
    train_gold = find_gold(dataset, body.train_gold) if body.train_gold else None
    runs = plan_runs(
        dataset,
        [body.system],
        find_gold(dataset, body.gold),
        body.parameters,
        sources=body.knowledge,
        folds=body.folds,
        is_strict=body.strict,
        design=Design(body.name, body.seeds, body.split, body.limit, train_gold),
    )
    jobs = [job.pk for job in start_runs(runs, replace=body.replace, owner=request.user)]
    return Status(202, QueuedRuns(job=jobs[-1], jobs=jobs, name=runs[0].label))


class ApplyRequest(Schema):
    system: str
    trained_on: str = Field(description="The dataset on which the system was run.")
    name: str = Field("", description="For a row beside the dataset's own run of the system.")
    replace: bool = Field(False, description=REPLACE)
    parameters: dict[str, Any] = Field(default_factory=dict)


@router.post("/datasets/{name:name}/applications", response={202: QueuedRun}, url_name="apply")
def queue_application(request: SignedInRequest, name: str, body: ApplyRequest) -> Status[QueuedRun]:
    """Tags this dataset with a system as it was trained on another."""
    check_role(request.user, Role.RESEARCHER)
    model = find_model(body.system, Dataset.named(body.trained_on))
    run = plan_application(model, Dataset.named(name), body.parameters, body.name)
    job = start_run(run, replace=body.replace, owner=request.user)
    return Status(202, QueuedRun(job=job.pk, name=run.label))


class TagFields(Schema):
    """Give `image` and `text`, or `url`. auto-vision also takes an image alone."""

    text: str = ""
    title: str = ""
    image_offset: int | None = None
    url: str = ""
    language: str | None = Field(None, description="An ISO 639-1 code. By default it is detected.")
    system: str | None = Field(None, description=f"By default {predict.DEFAULT_SYSTEMS}.")
    dataset: str | None = Field(None, description="Use a model that was trained on this one.")
    k: int | None = None
    threshold: float | None = None
    vocabulary: str | None = Field(None, description="The number or name of an added vocabulary.")
    strict: bool = Field(False, description="Give only the vocabulary's terms.")
    block: str = Field("", description="Tags to drop, one a line.")


@router.post("/tag", url_name="tag")
@lane(Lane.MODELS, file_bytes=MAX_PICTURE_BYTES)
def tag_picture(
    request: SignedInRequest, fields: Form[TagFields], image: File[UploadedFile | None] = None
) -> dict[str, Any]:
    """The same as `picturable tag --format json`."""
    check_role(request.user, Role.RESEARCHER)
    if fields.url:
        document = at_address(fields.url).document(fields.language)
    elif image:
        picture = decoding.decode(image.read(MAX_PICTURE_BYTES))
        document = document_of(
            picture, fields.text, fields.title, fields.image_offset, fields.language
        )
    else:
        raise Refusal("Send a form with a file called image and a text, or with a page's url.")
    dataset = Dataset.named(fields.dataset) if fields.dataset else None
    settings = fields.model_dump(include={"k", "threshold"}, exclude_none=True)
    vocabulary = find_vocabulary(fields.vocabulary) if fields.vocabulary else None
    blocked = fields.block.splitlines()
    tag_filter = tag_filter_of(vocabulary, is_strict=fields.strict, blocked=blocked)
    return predict.tagger_for(fields.system, dataset, settings, tag_filter).tag(document).to_json()
