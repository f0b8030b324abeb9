"""The versions of a consent form, and people's decisions on them."""

from collections.abc import Iterator

from django.db import transaction
from django.utils.translation import gettext as _

from annotation.models import Campaign, Consent, State
from annotation.study import steps
from annotation.work import claims
from picturable.errors import Conflict
from picturable.formats.csv_files import Cell


def record_text(campaign: Campaign) -> None:
    """Stores the saved campaign's consent form as a new version, if it has changed."""
    newest = campaign.consent_texts.order_by("version").last()
    if campaign.consent_text and campaign.consent_text != (newest and newest.text):
        campaign.consent_version = newest.version + 1 if newest else 1
        campaign.consent_texts.create(version=campaign.consent_version, text=campaign.consent_text)
        campaign.save(update_fields=["consent_version"])


@transaction.atomic
def decide(campaign: Campaign, annotator: int, shown_version: str, *, agrees: bool) -> None:
    if shown_version != str(campaign.consent_version):
        raise Conflict(_("The consent form changed while you had it open. Please read it again."))
    enrolment = steps.locked_enrolment(campaign, annotator)
    form = campaign.consent_texts.get(version=campaign.consent_version)
    last = enrolment.consents.order_by("pk").last()
    if not last or (last.form, last.is_given) != (form, agrees):
        enrolment.consents.create(form=form, is_given=agrees)
    enrolment.consent_version, enrolment.has_declined = form.version if agrees else 0, not agrees
    enrolment.save()
    if not agrees:
        held = campaign.assignments.filter(annotator=annotator, state=State.OPEN)
        for assignment in held.select_for_update():
            claims.expire(assignment)


def consent_rows(campaign: Campaign) -> Iterator[list[Cell]]:
    """Yields a header, each decision with the text that it was about, and each withdrawal."""
    yield ["annotator", "decision", "time", "version", "text"]
    decisions = Consent.objects.filter(enrolment__campaign=campaign).order_by("pk")
    for consent in decisions.select_related("form", "enrolment__annotator__user").iterator():
        yield [
            str(consent.enrolment.annotator),
            "agreed" if consent.is_given else "declined",
            consent.decided_at.isoformat(timespec="seconds"),
            consent.form.version,
            consent.form.text,
        ]
    for enrolment in campaign.enrolments.select_related("annotator__user").order_by("withdrawn_at"):
        if moment := enrolment.withdrawn_at:
            yield [
                str(enrolment.annotator),
                "withdrew",
                moment.isoformat(timespec="seconds"),
                "",
                "",
            ]
