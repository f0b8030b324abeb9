"""The three ways into a campaign: added by an admin, an invitation link, and a crowd link."""

import re
import secrets
from typing import Any

from django.db import transaction
from django.db.models import CharField, Q, Value
from django.db.models.functions import Concat
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import people
from accounts.models import Role, User, digest_of, new_secret
from annotation.campaigns.settings import check_crowd_link
from annotation.models import Annotator, Campaign, Membership, Participation
from annotation.people import admission
from annotation.work import claims, queries
from picturable.errors import Conflict, NotFound, Refusal

LINKS = ("invitation", "crowd")
SESSION_PARAMETERS = ("STUDY_ID", "SESSION_ID")
PARTICIPANT_ID = re.compile(r"[\w@.+-]{1,100}")


def set_link(campaign: Campaign, link: str, *, on: bool) -> None:
    """Turns a link on, with a new address, or off. People who have already joined stay members."""
    setattr(campaign, f"{link}_secret", new_secret() if on else "")
    if link == "crowd":
        check_crowd_link(campaign)
    campaign.save(update_fields=[f"{link}_secret"])


def campaign_of_link(link: str, secret: str) -> Campaign:
    campaign = Campaign.objects.filter(**{f"{link}_secret": secret}).first()
    if campaign is None:
        raise NotFound(_("This link is no longer in use. Ask whoever sent it for a new one."))
    return campaign


def add_member(campaign: Campaign, user: User) -> None:
    Membership.objects.get_or_create(campaign=campaign, annotator=admission.annotator_of(user))


@transaction.atomic
def join_crowd(campaign: Campaign, participant_id: str, browser: str, signed_in: object) -> User:
    """Returns the participant's user for this browser, and creates the user on first joining.

    A participant id is not secret, so the id alone can only create a new participant. To continue
    as an existing participant, the browser must have created that participant or be signed in as
    them.
    """
    if not PARTICIPANT_ID.fullmatch(participant_id):
        raise Refusal(_("A participant id has up to 100 letters, digits and @ . + - _"))
    Campaign.objects.select_for_update(no_key=True).get(pk=campaign.pk)
    same_id = Annotator.objects.filter(kind=Annotator.Kind.CROWD, label__iexact=participant_id)
    is_this_browser = Q(browser=digest_of(browser))
    if isinstance(signed_in, User):
        is_this_browser |= Q(user=signed_in)
    user = User.objects.filter(annotator__in=same_id.filter(is_this_browser)).first()
    if user and campaign.memberships.filter(annotator__user=user).exists():
        return user
    if same_id.filter(memberships__campaign=campaign).exists():
        raise Conflict(
            _(
                "This participant id has already joined, from another browser. Go on in that one, "
                "or ask the organiser of the study for a link that lets you back in."
            )
        )
    if user is None:
        user = people.add_user(f"participant-{secrets.token_hex(8)}", Role.PARTICIPANT)
        Annotator.objects.create(
            user=user, kind=Annotator.Kind.CROWD, label=participant_id, browser=digest_of(browser)
        )
    add_member(campaign, user)
    return user


@transaction.atomic
def enter(campaign: Campaign, user: User, study_id: str, session_id: str) -> None:
    """Starts a participation, or continues the participation that these ids stand for."""
    annotator = admission.annotator_of(user)
    queries.lock_annotator(user.pk)
    current = claims.current_participation(campaign, annotator.pk)
    if current and not (study_id or session_id):
        return
    ids = {"study_id": study_id, "session_id": session_id}
    own = campaign.participations.filter(annotator=annotator)
    # Unfinished work that began without the ids belongs to the first session that has them.
    unnamed = own.filter(study_id="", session_id="", completed_at=None)
    participation = own.filter(**ids).first() or unnamed.first()
    participation = participation or Participation(campaign=campaign, annotator=annotator)
    participation.study_id, participation.session_id = study_id, session_id
    participation.entered_at = timezone.now()
    participation.save(update_fields=[*ids, "entered_at"] if participation.pk else None)


def remove_member(campaign: Campaign, annotator: Annotator) -> None:
    """Takes an account off a campaign. Their tags are kept, under their name."""
    campaign.memberships.filter(annotator=annotator).delete()


def remove_annotator(annotator: Annotator) -> None:
    """Removes an annotator's name and user. Their tags are kept."""
    if annotator.user:
        people.remove_user(annotator.user)
    else:
        annotator.label = ""
        annotator.save(update_fields=["label"])


def forget_participant_id(instance: User, **signal: Any) -> None:
    """A session id goes too, because the crowd platform can tell whose it is."""
    Participation.objects.filter(annotator__user=instance).update(
        session_id=Concat(Value("removed:"), "pk", output_field=CharField())
    )
    Annotator.objects.filter(user=instance).update(label="")
