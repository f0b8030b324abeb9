"""The routes that create, freeze and export a campaign."""

from decimal import Decimal
from typing import Annotated, Any, Literal

from django.http import StreamingHttpResponse
from ninja import Field, Router, Schema, Status

from accounts.access import SignedInRequest, check_role
from accounts.models import Role
from annotation.campaigns import jobs
from annotation.campaigns.preparation import start_campaign
from annotation.campaigns.settings import new_campaign
from annotation.campaigns.votes import VoteRules
from annotation.models import Campaign
from annotation.tag_files.exports import tag_file
from common.lanes import Lane, lane
from common.web import download
from corpus.golds import secrecy
from corpus.models import Dataset
from corpus.orders import ITEM_ORDERS
from jobs import waiting
from knowledge.stored import find_vocabulary
from picturable import names

router = Router(tags=["Campaigns"])

Text = Annotated[str, Field(pattern=r"^[^\x00]*$")]


class CampaignRequest(Schema):
    """A setting that is left out has the default of the paper's protocol."""

    name: str
    split: Literal["", "train", "dev", "test"] = ""
    limit: int | None = Field(None, le=10**9, description="Only the first so many items.")
    order: str = ""
    judges: list[Text] | None = Field(None, description="The runs whose tags people will judge.")
    pool_depth: int | None = None
    instructions: Text | None = None
    annotators_per_item: int | None = None
    min_tags: int | None = None
    min_approval: float | None = None
    min_reviewed: int | None = None
    lease_minutes: float | None = None
    cap: int | None = None
    preset: Literal["paper", "open"] | None = None
    copy_of: Text | None = Field(None, description="The campaign whose settings are copied.")
    spans: Literal["offered", "any"] | None = None
    own_words: bool | None = None
    vocabulary: Text | None = Field(None, description="The number or name of an added vocabulary.")
    asks_marks: bool | None = None
    allows_fewer: bool | None = None
    consent_text: Text | None = None
    decline_url: Text | None = None
    questions_before: Text | None = None
    questions_after: Text | None = None
    pass_mark: int | None = None
    pay_rate: Decimal | None = None
    pay_unit: Literal["picture", "hour"] | None = None
    is_markdown: bool | None = None
    check_every: int | None = None
    open_to_all: bool | None = None
    participant_parameter: Text | None = None
    completion_code: Text | None = None
    completion_url: Text | None = None
    page_language: Text | None = None
    max_failed_checks: int | None = None
    declined_code: Text | None = None
    failed_practice_code: Text | None = None
    stopped_code: Text | None = None
    withdrawn_code: Text | None = None
    full_code: Text | None = None


class OpenedCampaign(Schema):
    campaign: str
    job: int = Field(description="The campaign opens when this job is done.")


@router.post(
    "/datasets/{name:name}/campaigns", response={202: OpenedCampaign}, url_name="campaigns"
)
def create_campaign(
    request: SignedInRequest, name: str, body: CampaignRequest
) -> Status[OpenedCampaign]:
    check_role(request.user, Role.ADMIN)
    if body.order and body.order not in ITEM_ORDERS:
        raise names.not_found("order", body.order, ITEM_ORDERS)
    sample = body.model_dump(include={"split", "limit", "order"})
    settings = body.model_dump(exclude={*sample, "copy_of"}, exclude_none=True)
    if body.vocabulary is not None:
        settings["vocabulary"] = find_vocabulary(body.vocabulary)
    copy = Campaign.named(body.copy_of) if body.copy_of else None
    campaign = new_campaign(Dataset.named(name), copy=copy, **settings)
    job = start_campaign(campaign, **sample, copy=copy, owner=request.user)
    return Status(202, OpenedCampaign(campaign=campaign.name, job=job.pk))


@router.post("/campaigns/{name:name}/freeze", url_name="freeze")
def freeze_campaign(
    request: SignedInRequest,
    name: str,
    default: bool | None = None,
    min_votes: int = 1,
    synonyms: str = "",
) -> dict[str, Any]:
    """Makes a gold, or the judgments of a judging campaign. With no new answers it makes none.

    `default` says whether scores then use the result when none is named. Without it they do so if
    the result is the default's next version, or the first that the dataset has from a campaign.
    A tag needs `min_votes` to be in the gold. `synonyms` has a group a line, with commas between.
    """
    check_role(request.user, Role.ADMIN)
    campaign = Campaign.named(name)
    if not waiting.has_waited(request):
        rules = VoteRules(min_votes, synonyms)
        raise waiting.Pending(jobs.start_freezing(campaign, default, rules, owner=request.user))
    frozen = campaign.kind.versions.latest("pk")
    return {campaign.kind.result: str(frozen), "items": frozen.size}


@router.get("/campaigns/{name:name}/export", url_name="campaign-export")
@lane(Lane.FILES)
def export_campaign(
    request: SignedInRequest, name: str, format: Literal["jsonl", "csv", "semeval"] = "jsonl"
) -> StreamingHttpResponse:
    """The same as `picturable export annotations`."""
    check_role(request.user, Role.RESEARCHER)
    campaign = Campaign.named(name)
    shown = secrecy.shown(campaign.dataset, request.user, "task__item")
    lines = tag_file(Campaign.objects.filter(pk=campaign.pk), format, shown)
    return download(lines, f"{name}.{format}")
