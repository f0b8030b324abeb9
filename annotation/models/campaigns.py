"""A campaign with its settings and its members."""

import math
from collections.abc import Callable
from datetime import timedelta
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator, URLValidator
from django.db import models
from django.db.models import Exists, Max, OuterRef
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from annotation.campaigns.instructions import DEFAULT_INSTRUCTIONS
from annotation.models.annotators import Annotator
from common.registry import Registry
from corpus.models import Dataset
from jobs.models import Job
from knowledge.models import Knowledge
from picturable import names
from picturable.errors import NotFound
from picturable.formats.tag_files.answer import MAX_TAGS

if TYPE_CHECKING:
    from annotation.campaigns.kinds import CampaignKind

CAMPAIGN_KINDS: "Registry[type[CampaignKind]]" = Registry()
MAX_TEXT_LENGTH = 20_000
PROTOCOL = (
    *("annotators_per_item", "min_tags", "min_approval", "cap", "instructions"),
    *("spans", "own_words", "asks_marks", "allows_fewer", "pass_mark", "max_failed_checks"),
)
QUESTIONS_HELP = (
    "One a line. Any choices follow their question after bars: Your age? | 18–30 | older"
)


def _between(least: float, most: float) -> list[Callable[[float], None]]:
    return [validate_finite, MinValueValidator(least), MaxValueValidator(most)]


def _code_field(label: str) -> "models.CharField[str, str]":
    return models.CharField(label, max_length=100, blank=True, default="")


def _page_languages() -> list[tuple[str, str]]:
    return [("", "that of each person’s browser"), *settings.LANGUAGES]


def validate_finite(value: float) -> None:
    if not math.isfinite(value):
        raise ValidationError("Enter a number.")


class Campaign(models.Model):
    """The collection of people's tags for a dataset. Defaults follow Leong et al., section 3."""

    class Spans(models.TextChoices):
        OFFERED = "offered", "single words, and the phrases on offer"
        ANY = "any", "any run of words"

    class PayUnit(models.TextChoices):
        PICTURE = "picture", "picture"
        HOUR = "hour", "hour"

    name = models.CharField(max_length=names.MAX_LENGTH, unique=True)
    dataset = models.ForeignKey(Dataset, models.RESTRICT, related_name="campaigns")
    kind_name = models.CharField(max_length=16, default="tagging")
    # The knowledge source that phrases come from. Null means the built-in starter source.
    phrases = models.ForeignKey(Knowledge, models.RESTRICT, null=True, blank=True)
    job = models.OneToOneField(Job, models.SET_NULL, null=True, blank=True, related_name="+")
    # The label of the order from `corpus.orders` that chose the items, if any. Items chosen in such
    # an order are not a random sample.
    sampled = models.TextField(blank=True)
    # In a judging campaign, people mark the tags of the runs with these names right or wrong.
    judges = models.JSONField(default=list, blank=True)
    pool_depth = models.PositiveSmallIntegerField(
        "tags from each run",
        default=10,
        db_default=10,
        validators=_between(1, 20),
        help_text="A tag that several runs give is judged once.",
    )
    is_ready = models.BooleanField(default=False)
    # The number of pictures that the campaign opened with, which every claim needs.
    size = models.PositiveIntegerField(default=0)
    # The ids of the checks and practice pictures that a copy could not take over.
    not_copied = models.JSONField(default=list, blank=True)
    is_paused = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    spans = models.CharField("people may pick", max_length=8, choices=Spans, default=Spans.OFFERED)
    own_words = models.BooleanField(
        "people may type their own words",
        default=False,
        help_text="For what the text does not say.",
    )
    vocabulary = models.ForeignKey(
        Knowledge,
        models.RESTRICT,
        null=True,
        blank=True,
        related_name="+",
        help_text="Its terms are suggested while people type their own words.",
    )
    asks_marks = models.BooleanField(
        "people mark each tag “shows” or “is about”",
        default=False,
        help_text="The paper’s denotation and connotation. The leaderboard can score either.",
    )
    allows_fewer = models.BooleanField(
        "people may say “Nothing more fits”",
        default=False,
        help_text="Their answer may then have fewer tags than the fewest.",
    )

    # For each rule that was changed after answers had come in, its earlier values.
    earlier_rules = models.JSONField(default=dict, blank=True)

    page_language = models.CharField(
        "language of the pages",
        max_length=16,
        blank=True,
        default="",
        choices=_page_languages,
        help_text="The translations are model-made. Your own texts are shown as you wrote them.",
    )
    instructions = models.TextField(default=DEFAULT_INSTRUCTIONS, max_length=MAX_TEXT_LENGTH)
    is_markdown = models.BooleanField(
        "the instructions are Markdown",
        default=True,
        help_text="![A heron](item:ID) then shows the picture of the item with that id.",
    )
    consent_text = models.TextField(
        "consent form",
        blank=True,
        default="",
        max_length=MAX_TEXT_LENGTH,
        help_text="In Markdown. People see no picture until they agree, and are asked again if "
        "you change it.",
    )
    # The version of the newest `ConsentText`, or 0 if there is none.
    consent_version = models.PositiveIntegerField(default=0)
    questions_before = models.TextField(
        "questions before the work", blank=True, default="", help_text=QUESTIONS_HELP
    )
    questions_after = models.TextField(
        "questions after the work", blank=True, default="", help_text=QUESTIONS_HELP
    )
    pass_mark = models.PositiveSmallIntegerField(
        null=True,
        blank=True,
        validators=_between(1, 100),
        help_text="The percentage of the practice pictures that a person must pass. Leave empty "
        "to let everyone go on.",
    )
    pay_rate = models.DecimalField(
        max_digits=9,
        decimal_places=3,
        null=True,
        blank=True,
        validators=[MinValueValidator(0)],
        help_text="In your currency, for all work that is not rejected, past work too. A practice "
        "picture or a questionnaire is paid as one picture.",
    )
    pay_unit = models.CharField("for each", max_length=8, choices=PayUnit, default=PayUnit.PICTURE)

    annotators_per_item = models.PositiveSmallIntegerField(default=5, validators=_between(1, 100))
    min_tags = models.PositiveSmallIntegerField(
        "fewest tags",
        default=5,
        validators=_between(1, MAX_TAGS),
        help_text="Forms of one word, such as “train” and “trains”, count once.",
    )
    min_approval = models.FloatField(
        "lowest approval rate",
        default=98,
        validators=_between(0, 100),
        help_text="In percent, over all campaigns.",
    )
    min_reviewed = models.PositiveIntegerField(
        "reviewed answers before the rate applies",
        default=50,
        validators=_between(1, 100_000),
        help_text="With 50, and a rate of 98%, a single rejection shuts nobody out.",
    )
    lease_minutes = models.FloatField(
        "minutes to answer",
        default=30,
        validators=_between(0.01, 100_000),
        help_text="After this, a picture that was left open goes to someone else.",
    )
    cap = models.PositiveIntegerField(
        "most pictures per person",
        null=True,
        blank=True,
        validators=[MinValueValidator(1)],
        help_text="A crowd link with a completion code needs a cap.",
    )
    check_every = models.PositiveSmallIntegerField(
        default=10,
        validators=_between(2, 1000),
        help_text="If there are check items, one picture in this many is a check, at a random "
        "place.",
    )
    max_failed_checks = models.PositiveSmallIntegerField(
        "failed checks that stop a person",
        null=True,
        blank=True,
        validators=_between(1, 100),
        help_text="They are paid for what they did. Leave empty to stop nobody.",
    )
    open_to_all = models.BooleanField(
        "open to every account",
        default=True,
        help_text="Otherwise only to those who are added, or who join by a link.",
    )

    # An empty secret means that its link is turned off.
    invitation_secret = models.CharField(max_length=64, blank=True, db_index=True)
    crowd_secret = models.CharField(max_length=64, blank=True, db_index=True)
    participant_parameter = models.SlugField(
        default="PROLIFIC_PID",
        help_text="The part of the crowd link that holds a participant's id.",
    )
    completion_code = models.CharField(
        max_length=100, blank=True, help_text="Shown to a crowd participant who has finished."
    )
    completion_url = models.CharField(
        "completion address",
        max_length=500,
        blank=True,
        validators=[URLValidator(["http", "https"])],
        help_text="If given, a crowd participant who has finished is sent here instead.",
    )
    decline_url = models.CharField(
        "return address",
        max_length=500,
        blank=True,
        default="",
        validators=[URLValidator(["http", "https"])],
        help_text="For someone who leaves without finishing.",
    )
    declined_code = _code_field("code for declining")
    failed_practice_code = _code_field("code for failing the practice")
    stopped_code = _code_field("code for being stopped")
    withdrawn_code = _code_field("code for withdrawing")
    full_code = _code_field("code for finding no picture")

    class Meta:
        ordering = ["-pk"]
        verbose_name = gettext_lazy("campaign")

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("campaign", args=[self.name])

    @classmethod
    def named(cls, name: str) -> "Campaign":
        try:
            return cls.objects.get(name=name)
        except cls.DoesNotExist:
            # Unlike other "not found" messages, this message lists no names, because the person
            # asking may be an annotator.
            raise NotFound(_("There is no campaign named “%(name)s”.") % {"name": name}) from None

    def annotators(self) -> models.QuerySet[Annotator]:
        """Returns the campaign's members and everyone who has begun it."""
        members, workers, enrolled = (
            Exists(rows.filter(annotator=OuterRef("pk")))
            for rows in (self.memberships, self.assignments, self.enrolments)
        )
        everyone = Annotator.objects.filter(members | workers | enrolled)
        return everyone.select_related("user").order_by("pk")

    @property
    def kind(self) -> "CampaignKind":
        return CAMPAIGN_KINDS[self.kind_name](self)

    @property
    def frozen_versions(self) -> models.QuerySet[Any]:
        """An older version of this name is from a campaign that has been deleted."""
        return self.kind.versions.filter(created_at__gte=self.created_at)

    @property
    def phrases_label(self) -> str:
        return str(self.phrases or "the noun phrases and names in each text")

    @property
    def protocol(self) -> dict[str, Any]:
        """The settings that a frozen gold records."""
        return {name: getattr(self, name) for name in PROTOCOL} | {
            "phrases": self.phrases_label,
            "vocabulary": str(self.vocabulary) if self.own_words and self.vocabulary else None,
            "consent_version": self._agreed_versions(),
            "practice_pictures": self.practices.in_use().count(),
            "page_language": self.page_language or "the browser’s",
            "questionnaire": bool(self.questions_before or self.questions_after),
            "pay": self.pay,
            **{f"earlier_{name}": ", ".join(values) for name, values in self.earlier_rules.items()},
        }

    def _agreed_versions(self) -> int | str | None:
        """The versions of the consent form that those with answers agreed to last."""
        voters = self.enrolments.filter(
            annotator__in=self.assignments.counted().values("annotator")
        )
        agreed = voters.filter(consents__is_given=True).annotate(
            last=Max("consents__form__version")
        )
        versions = sorted(set(agreed.values_list("last", flat=True)))
        if not versions:
            return self.consent_version if self.consent_text else None
        return ", ".join(map(str, versions)) if versions[1:] else versions[0]

    @property
    def pay(self) -> str | None:
        if self.pay_rate is None:
            return None
        return f"{f'{self.pay_rate:.3f}'.removesuffix('0')} for each {self.pay_unit}"

    @property
    def has_code(self) -> bool:
        return bool(self.completion_code or self.completion_url)

    @property
    def allows_stopping(self) -> bool:
        """Whether a participant decides how many pictures to tag. A code must be earned."""
        return self.cap is None and not self.has_code

    @property
    def check_interval(self) -> int:
        """A person with few pictures gets a check too."""
        return max(min(self.check_every, self.cap or self.check_every, self.size), 1)

    @property
    def lease(self) -> timedelta:
        return timedelta(minutes=self.lease_minutes)


class Membership(models.Model):
    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="memberships")
    annotator = models.ForeignKey(Annotator, models.CASCADE, related_name="memberships")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["campaign", "annotator"], name="member_once"),
        ]


class Participation(models.Model):
    """One paid visit of a crowd participant to a campaign, which Prolific calls a submission."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="participations")
    annotator = models.ForeignKey(Annotator, models.CASCADE, related_name="participations")
    # These are blank if the crowd link did not give them.
    study_id = models.CharField(max_length=100, blank=True)
    session_id = models.CharField(max_length=100, blank=True)
    # New answers go to the participation that the participant entered last.
    entered_at = models.DateTimeField(default=timezone.now)
    # This is set when the completion code is earned, and nothing ever clears it.
    completed_at = models.DateTimeField(null=True)
    # This is set while the last thing that the participant saw is the way out of a full campaign.
    found_no_picture = models.BooleanField(default=False)
    # An admin may overrule whether the visit is in the lists for the crowd platform.
    is_listed = models.BooleanField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["annotator", "campaign", "study_id", "session_id"],
                name="one_participation_per_session",
            ),
        ]


class Payment(models.Model):
    """Money that an admin has paid for a person's work, apart from the platform's reward."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="payments")
    annotator = models.ForeignKey(Annotator, models.CASCADE, related_name="+")
    participation = models.ForeignKey(Participation, models.CASCADE, null=True, related_name="+")
    amount = models.DecimalField(max_digits=15, decimal_places=2)
    # The study's reward, as the admin gave it for this list.
    reward = models.DecimalField(max_digits=9, decimal_places=2, null=True)
    # The payments of one list share this time, by which the list is undone.
    recorded_at = models.DateTimeField()
