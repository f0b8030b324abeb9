"""The routes with which the tagging page fetches work and sends answers."""

from typing import Annotated, Literal

from django.http import HttpResponse, JsonResponse
from ninja import Field, Router, Schema
from pydantic import StrictInt

from accounts.access import SignedInRequest
from annotation.campaigns.pools import MAX_POOL_SIZE, shuffled
from annotation.models import Campaign
from annotation.people import admission
from annotation.work import answers, claims, completions
from annotation.work.claims import NoWork
from annotation.work.spans import Candidates
from corpus.models import Picture
from picturable.formats.tag_files.answer import Pick

router = Router(tags=["Annotation"])

RETRY_SECONDS = 15


class GivenTag(Schema):
    """`start` and `end`, counted in code points. A judge gives `text` and `mark` instead."""

    start: StrictInt | None = None
    end: StrictInt | None = None
    text: Annotated[str, Field(max_length=1000, pattern=r"^[^\x00]*$")] = ""
    mark: Literal["", "right", "wrong"] = ""


class Candidate(Schema):
    start: int
    end: int
    group: int = Field(description="Candidates that are the same tag share a group.")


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
    done: int = Field(description="How many pictures you have tagged in this campaign.")
    cap: int | None


class Submission(Schema):
    tags: Annotated[
        list[GivenTag], Field(max_length=MAX_POOL_SIZE, description="The best one first.")
    ]


class Skip(Schema):
    reason: Annotated[str, Field(max_length=1000, pattern=r"^[^\x00]*$")]
    flag: bool = Field(False, description="Whether the picture is broken or unsuitable.")


class Receipt(Schema):
    assignment: int


@router.post("/campaigns/{name:name}/next", response={200: Work, 204: None}, url_name="next")
def next_assignment(request: SignedInRequest, name: str) -> HttpResponse:
    """Your open assignment, or a new one.

    With none, the answer is 204, and its `Picturable-Reason` header is `paused`, `capped`,
    `held-by-others` or `finished`. It has `Retry-After` if work may yet turn up.
    """
    campaign = Campaign.named(name)
    claimed = claims.claim(campaign, request.user)
    if isinstance(claimed, NoWork):
        if not request.user.has_account:
            completions.settle_current(campaign, admission.annotator_of(request.user).pk)
        response = HttpResponse(status=204, headers={"Picturable-Reason": claimed.value})
        if claimed in (NoWork.PAUSED, NoWork.HELD_BY_OTHERS):
            response["Retry-After"] = RETRY_SECONDS
        return response

    work = answers.own_assignment(request.user, claimed.assignment_id)
    # The response bypasses the `Work` schema, because validating hundreds of spans would double the
    # time of a request.
    return JsonResponse(
        {
            "assignment": claimed.assignment_id,
            "title": work.title,
            "text": work.text,
            "language": work.language,
            "picture": Picture(digest=work.picture).display_url,
            "words": _candidates_as_json(work.words),
            "phrases": _candidates_as_json(work.phrases),
            "min_tags": work.min_tags,
            "done": claimed.done,
            "cap": campaign.cap,
        }
        | ({"pool": shuffled(work.pool, claimed.assignment_id)} if work.pool else {})
    )


def _candidates_as_json(candidates: Candidates) -> list[dict[str, int]]:
    return [{"start": start, "end": end, "group": group} for start, end, group in candidates]


@router.post("/assignments/{int:assignment_id}/submit", response=Receipt, url_name="submit")
def submit_tags(request: SignedInRequest, assignment_id: int, body: Submission) -> Receipt:
    """Each tag must be one of the words or phrases on offer. A resend changes nothing."""
    answers.submit(request.user, assignment_id, [Pick(**tag.model_dump()) for tag in body.tags])
    return Receipt(assignment=assignment_id)


@router.post("/assignments/{int:assignment_id}/skip", response=Receipt, url_name="skip")
def skip_assignment(request: SignedInRequest, assignment_id: int, body: Skip) -> Receipt:
    answers.skip(request.user, assignment_id, body.reason, flag=body.flag)
    return Receipt(assignment=assignment_id)
