"""Where a new campaign's settings come from, and the checks that they must pass."""

from collections.abc import Callable
from typing import Any

from django.core.exceptions import ValidationError

from annotation.campaigns import markdown
from annotation.campaigns.instructions import DEFAULT_INSTRUCTIONS, OPEN_INSTRUCTIONS
from annotation.models import Campaign, Ending
from annotation.models.campaigns import MAX_TEXT_LENGTH
from annotation.study.questionnaires import questions_in
from common.languages import page_language_of
from corpus.models import Dataset
from knowledge.models import Knowledge
from picturable import names
from picturable.errors import Refusal

TAG_RULES = ["min_tags", "spans", "own_words", "vocabulary", "asks_marks", "allows_fewer"]
ENDING_CODES = [f"{ending}_code" for ending in Ending]
# The settings, in the groups in which the forms fold them away.
GROUPS = {
    "What counts as a tag": TAG_RULES,
    "Instructions and language": ["page_language", "instructions", "is_markdown"],
    "Consent and questions": ["consent_text", "questions_before", "questions_after"],
    "Quality": [
        *("min_approval", "min_reviewed", "check_every", "max_failed_checks", "pass_mark"),
        "lease_minutes",
    ],
    "Crowd and pay": [
        *("cap", "pay_rate", "pay_unit", "open_to_all"),
        *("participant_parameter", "completion_code", "completion_url"),
    ],
    "Leaving without finishing": [*ENDING_CODES, "decline_url"],
}
SETTINGS = ["annotators_per_item", *(name for group in GROUPS.values() for name in group)]
# These belong to one study on the crowd platform, and a pilot's participants know them.
NOT_COPIED = ("completion_code", "completion_url", "decline_url", *ENDING_CODES)

PRESETS: dict[str, dict[str, Any]] = {
    "paper": {
        "spans": Campaign.Spans.OFFERED,
        "own_words": False,
        "asks_marks": False,
        "allows_fewer": False,
        "instructions": DEFAULT_INSTRUCTIONS,
    },
    "open": {
        "spans": Campaign.Spans.ANY,
        "own_words": True,
        "asks_marks": True,
        "allows_fewer": True,
        "instructions": OPEN_INSTRUCTIONS,
    },
}


def new_campaign(
    dataset: Dataset,
    preset: str | None = None,
    copy: Campaign | None = None,
    kind_name: str = "tagging",
    **given: Any,
) -> Campaign:
    """Returns an unsaved campaign. The given settings come before the preset's and the copy's."""
    if preset and preset not in PRESETS:
        raise names.not_found("preset", preset, PRESETS)
    copied = [*(name for name in SETTINGS if name not in NOT_COPIED), "judges", "pool_depth"]
    campaign = Campaign(dataset=dataset, kind_name=kind_name)
    if given.get("judges"):
        campaign.kind_name = "judging"
    elif copy:
        campaign.kind_name = copy.kind_name
    settings = {name: getattr(copy, name) for name in copied if copy}
    settings |= PRESETS.get(preset or "", {})
    if not (copy and copy.kind_name == campaign.kind_name):
        settings |= campaign.kind.default_settings
    if copy and copy.dataset.main_language == dataset.main_language:
        settings["phrases"] = copy.phrases
    else:
        settings["phrases"] = Knowledge.default(Knowledge.Kind.PHRASES, dataset.main_language)
    if "page_language" in given:
        given["page_language"] = page_language_of(given["page_language"])
    for name, value in (settings | given).items():
        if name not in campaign.kind.unused_settings:
            setattr(campaign, name, value)
    return campaign


def tidy_texts(campaign: Campaign) -> None:
    """Makes the texts what the form would make them, so that saving the form changes none."""
    for name in ("instructions", "consent_text", "questions_before", "questions_after"):
        text = getattr(campaign, name).replace("\r\n", "\n").strip()
        if len(text) > MAX_TEXT_LENGTH:
            raise ValidationError({name: f"It has over {MAX_TEXT_LENGTH:,} characters."})
        setattr(campaign, name, text)


def check_texts(campaign: Campaign) -> None:
    """Raises a `ValidationError` for the fields whose text could not be shown as it is meant."""
    checks: dict[str, Callable[[str], object]] = {
        "consent_text": lambda text: markdown.check(text, None),
        "questions_before": questions_in,
        "questions_after": questions_in,
    }
    if campaign.is_markdown:
        checks["instructions"] = lambda text: markdown.check(text, campaign.dataset)
    errors = {}
    for name, check in checks.items():
        try:
            check(getattr(campaign, name))
        except Refusal as refusal:
            errors[name] = str(refusal)
    if errors:
        raise ValidationError(errors)


def check_crowd_link(campaign: Campaign) -> None:
    if campaign.crowd_secret and campaign.has_code and campaign.cap is None:
        raise Refusal(
            "A crowd link with a completion code needs a cap, which says how many pictures earn "
            "the code.",
            field="cap",
        )
