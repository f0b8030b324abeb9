"""The routes that take the tags of a practice picture, and of an admin's preview."""

from django.shortcuts import get_object_or_404
from ninja import Router, Status

from accounts.access import SignedInRequest, check_role
from accounts.models import Role
from annotation.api.work import Submission
from annotation.models import Campaign
from annotation.people import admission
from annotation.study import practice
from annotation.work.details import WorkDetails
from annotation.work.picks import accept
from common.lanes import Lane, lane

router = Router(tags=["Annotation"])


@router.post("/campaigns/{name:name}/practice/{int:pk}", response={204: None}, url_name="practice")
@lane(Lane.ANNOTATORS)
def submit_practice(
    request: SignedInRequest, name: str, pk: int, body: Submission, attempt: int | None = None
) -> Status[None]:
    """A practice picture has two tries. With `attempt`, 1 or 2, a resend changes nothing."""
    campaign = Campaign.named(name)
    admission.check_member(campaign, request.user)
    practice.submit(
        get_object_or_404(campaign.practices, pk=pk),
        admission.annotator_of(request.user).pk,
        body.picks,
        nothing_more_fits=body.nothing_more_fits,
        attempt=attempt,
    )
    return Status(204, None)


@router.post("/campaigns/{name:name}/preview/{int:pk}", response={204: None}, url_name="preview")
def check_tags(request: SignedInRequest, name: str, pk: int, body: Submission) -> Status[None]:
    """Checks an answer to a task, and stores nothing."""
    check_role(request.user, Role.ADMIN)
    work = WorkDetails.without_assignment(get_object_or_404(Campaign.named(name).tasks, pk=pk))
    accept(work, body.picks, nothing_more_fits=body.nothing_more_fits)
    return Status(204, None)
