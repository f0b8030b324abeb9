"""The routes with which the tagging page fetches work and sends answers."""

from typing import Annotated, Literal

from django.http import HttpResponse
from ninja import Field, Router, Schema
from pydantic import BaseModel, StrictInt
from pydantic_core import to_json

from accounts.access import SignedInRequest
from annotation.campaigns.pools import MAX_POOL_SIZE, shuffled
from annotation.models import Campaign
from annotation.people import admission
from annotation.work import answers, claims, completions
from annotation.work.claims import NoWork
from common.lanes import Lane, lane
from common.plain_sql import first_where
from knowledge.stored import open_knowledge
from picturable.formats.tag_files.answer import Pick
from picturable.text.indexes.vocabulary import Vocabulary
from picturable.text.languages import language_code

router = Router(tags=["Annotation"])

RETRY_SECONDS = 15
TERMS_OFFERED = 5


# Ninja's `Schema` would read each field through a wrapper in Python, which only responses need.
class GivenTag(BaseModel):
    """`start` and `end`, in code points, or `text` for own words and for a tag that is judged."""

    start: StrictInt | None = None
    end: StrictInt | None = None
    text: Annotated[str, Field(max_length=1000, pattern=r"^[^\x00]*$")] = ""
    mark: Literal["", "right", "wrong", "shows", "about"] = ""


class Candidate(Schema):
    start: int
    end: int
    group: int = Field(
        description="Candidates that are the same tag share a group. It is negative for a function "
        "word, such as “with”, which no gold takes alone."
    )


class Work(Schema):
    assignment: int
    title: str
    text: str
    language: str = Field(description="The text's ISO 639-1 code.")
    picture: str = Field(description="The picture's address.")
    words: list[Candidate]
    phrases: list[Candidate]
    pool: list[str] = Field(default_factory=list, description="In a judging campaign, the tags.")
    min_tags: int
    spans: Literal["offered", "any"] = Field(
        description="With any, each run of words may be a tag."
    )
    own_words: bool
    asks_marks: bool = Field(description="Whether each tag needs the mark shows or about.")
    allows_fewer: bool
    done: int = Field(description="How many pictures you have tagged in this campaign.")
    cap: int | None


class Submission(BaseModel):
    tags: Annotated[
        list[GivenTag], Field(max_length=MAX_POOL_SIZE, description="The best one first.")
    ]
    nothing_more_fits: bool = Field(False, description="Allows fewer tags, if the campaign does.")
    seconds: float | None = Field(
        None, ge=0, description="The time spent on the picture, if that is less than has passed."
    )
    pasted: bool = Field(False, description="Whether one of the own words was pasted.")

    @property
    def picks(self) -> list[Pick]:
        return [Pick(tag.text, tag.start, tag.end, tag.mark) for tag in self.tags]


class Skip(Schema):
    reason: Annotated[str, Field(max_length=1000, pattern=r"^[^\x00]*$")]
    flag: bool = Field(False, description="Whether the picture is broken or unsuitable.")


class Receipt(Schema):
    assignment: int


@router.post("/campaigns/{name:name}/next", response={200: Work, 204: None}, url_name="next")
@lane(Lane.WORK)
def next_assignment(request: SignedInRequest, name: str) -> HttpResponse:
    """Your open assignment, or a new one.

    With none, the answer is 204, and its `Picturable-Reason` header is `paused`, `capped`,
    `held-by-others` or `finished`. It has `Retry-After` if work may yet turn up.
    """
    campaign = first_where(Campaign, "name = %(name)s", name=name) or Campaign.named(name)
    claimed = claims.claim(campaign, request.user)
    if isinstance(claimed, NoWork):
        if not request.user.has_account:
            completions.settle_current(campaign, admission.annotator_of(request.user).pk)
        response = HttpResponse(status=204, headers={"Picturable-Reason": claimed.value})
        if claimed in (NoWork.PAUSED, NoWork.HELD_BY_OTHERS):
            response["Retry-After"] = RETRY_SECONDS
        return response

    work = answers.own_assignment(request.user, claimed.assignment_id)
    pool = {"pool": shuffled(work.pool, claimed.assignment_id)} if work.pool else {}
    # The response bypasses the `Work` schema, because validating hundreds of spans would double the
    # time of a request.
    content = to_json(work.as_json(claimed.assignment_id, claimed.done, campaign.cap) | pool)
    return HttpResponse(content, content_type="application/json")


@router.get("/campaigns/{name:name}/terms", url_name="terms")
def matching_terms(
    request: SignedInRequest, name: str, typed: str = "", language: str = ""
) -> dict[str, list[str]]:
    """The terms of the campaign's vocabulary that match what someone is typing."""
    campaign = Campaign.named(name)
    admission.check_member(campaign, request.user)
    if not (campaign.own_words and campaign.vocabulary and typed.strip()):
        return {"terms": []}
    vocabulary: Vocabulary = open_knowledge(campaign.vocabulary)
    terms = vocabulary.for_texts_in(language_code(language or campaign.vocabulary.language))
    return {"terms": [label for label, _ in terms.matching(typed.strip(), TERMS_OFFERED)]}


@router.post("/assignments/{int:assignment_id}/submit", response=Receipt, url_name="submit")
@lane(Lane.WORK)
def submit_tags(request: SignedInRequest, assignment_id: int, body: Submission) -> Receipt:
    """The tags must keep to the rules that `next` gave. A resend changes nothing."""
    answers.submit(
        request.user,
        assignment_id,
        body.picks,
        nothing_more_fits=body.nothing_more_fits,
        seconds=body.seconds,
        has_pasted=body.pasted,
    )
    return Receipt(assignment=assignment_id)


@router.post("/assignments/{int:assignment_id}/skip", response=Receipt, url_name="skip")
@lane(Lane.WORK)
def skip_assignment(request: SignedInRequest, assignment_id: int, body: Skip) -> Receipt:
    answers.skip(request.user, assignment_id, body.reason, flag=body.flag)
    return Receipt(assignment=assignment_id)
