import shlex
from collections.abc import Iterable
from itertools import starmap, zip_longest
from typing import Any

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from corpus.models import PROFILE_CHOICES, Dataset, Gold, Item, Split
from jobs.models import Job
from knowledge.models import Knowledge
from knowledge.stored import STARTER
from picturable.errors import NoModel, Refusal
from picturable.systems.base import Tag
from picturable.systems.rivals.llm import Llm
from picturable.systems.tagging import worth_giving
from picturable.text.keys import Key
from picturable.text.languages import names_of


def joined_keys(tags: Iterable[str], key: Key) -> str:
    """Joins the tags' keys with a newline around each, so a substring search finds a whole key."""
    return "".join(f"\n{key(tag)}" for tag in tags) + "\n"


class RunQuerySet(models.QuerySet["Run"]):
    def finished(self) -> "RunQuerySet":
        return self.exclude(finished_at=None)


class Task(models.TextChoices):
    TAGGING = "tagging"
    ILLUSTRATION = "illustration"


class Run(models.Model):
    """One system's answers for a dataset. A finished run never changes."""

    class Training(models.TextChoices):
        NONE = "none", "none needed"
        SPLIT = "split", "the train split"
        FOLDS = "folds", "ten folds"
        UPLOAD = "upload", "not known: the answers were uploaded"
        OTHER = "other", "another dataset"
        OVERLAP = "overlap", "another dataset, which shares pictures or texts with this one"

    LEARNT_HERE = (Training.SPLIT, Training.FOLDS)
    LEARNT_ELSEWHERE = (Training.OTHER, Training.OVERLAP)

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="runs")
    system = models.CharField(max_length=64)
    # The name of the run's row on the leaderboard, if that is not the system's.
    name = models.CharField(max_length=64, blank=True, db_default="", default="")
    # The owner is null for a run that a command started.
    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )
    # Runs that differ only in their seed share a series, and with it a row.
    series = models.CharField(max_length=32, blank=True, db_default="", default="")
    seed_count = models.PositiveSmallIntegerField(default=1, db_default=1)
    task = models.CharField(max_length=16, choices=Task, default=Task.TAGGING)
    # What an illustrator is shown of its pool: "captions", "pixels" or "captions and pixels".
    sees = models.CharField(max_length=32, blank=True)
    parameters = models.JSONField()
    # The profile is blank for an upload, which fits any gold.
    profile = models.CharField(max_length=32, choices=PROFILE_CHOICES, blank=True)
    # A system learns from the gold's votes. The gold sets the profile, unless a test gold does.
    gold = models.ForeignKey(Gold, models.SET_NULL, null=True, related_name="runs")
    test_gold = models.ForeignKey(Gold, models.SET_NULL, null=True, related_name="+")
    # If these are set, the run answers only for one split, or only for so many items.
    split = models.CharField(max_length=8, choices=Split, blank=True, db_default="", default="")
    limit = models.PositiveIntegerField(null=True)
    # The versions are blank for an upload, and for a run from a release that did not record them.
    version = models.TextField(blank=True, db_default="", default="")
    plugin_version = models.TextField(blank=True, db_default="", default="")
    training = models.CharField(max_length=8, choices=Training)
    # The other dataset that the system was trained on, if any. `gold` then belongs to that dataset.
    trained_on = models.ForeignKey(Dataset, models.SET_NULL, null=True, related_name="+")
    applied_model = models.ForeignKey("TrainedModel", models.SET_NULL, null=True, related_name="+")
    # The dataset's revision when the run was made.
    revision = models.PositiveIntegerField(default=0)
    # {kind: {"id", "name"}} for each kind of knowledge that the system uses. The id of a built-in
    # starter source is null.
    knowledge = models.JSONField(default=dict)
    # With a vocabulary among its knowledge, a strict run gives only that vocabulary's terms.
    is_strict = models.BooleanField(default=False, db_default=False)
    # The languages of the dataset for which the system gave no answers, as it cannot read them.
    unread_languages = models.JSONField(default=list)
    textless_count = models.PositiveIntegerField(default=0, db_default=0)
    # Why the system last gave nothing for an item, as when a language model declined.
    no_answer_reason = models.TextField(blank=True, db_default="", default="")
    job = models.OneToOneField(Job, models.SET_NULL, null=True, related_name="+")
    # The time spent in fitting and tagging, added up over all processes.
    seconds = models.FloatField(default=0)
    created_at = models.DateTimeField(auto_now_add=True)
    finished_at = models.DateTimeField(null=True)

    objects = RunQuerySet.as_manager()

    class Meta:
        ordering = ["-pk"]

    def get_absolute_url(self) -> str:
        return reverse("run", args=[self.pk])

    @property
    def label(self) -> str:
        return self.name or self.system

    @property
    def seeds(self) -> RunQuerySet:
        """The runs of this run's series, or this run alone."""
        same = models.Q(series=self.series) if self.series else models.Q(pk=self.pk)
        return Run.objects.filter(same, dataset=self.dataset_id).order_by("pk")

    @property
    def settings(self) -> dict[str, Any]:
        """All that can tell two runs of one system apart."""
        return {
            **dict(sorted(self.parameters.items())),
            **{kind: source["name"] for kind, source in sorted(self.knowledge.items())},
            "strict": self.parameters.get("strict", self.is_strict),
            "training": str(self.trained_on or self.training),
            "train gold": str(self.gold) if self.training in self.LEARNT_HERE else "",
            "plug-in": self.plugin_version,
        }

    def as_data(self) -> dict[str, Any]:
        return {
            "run": self.pk,
            "dataset": self.dataset.name,
            "name": self.label,
            "system": self.system,
            "owner": self.owner and self.owner.username,
            "task": self.task,
            "state": self.job.state if self.job else Job.State.DONE.value,
            "chosen": self.is_chosen,
            "parameters": self.parameters,
            "training": self.training,
            "gold": self.gold and str(self.test_gold or self.gold),
            "train_gold": self.gold and str(self.gold),
            "version": self.version,
            "plugin_version": self.plugin_version,
        }

    @property
    def is_chosen(self) -> bool:
        return hasattr(self, "model") and self.model.is_chosen

    @property
    def learnt_withdrawn_answers(self) -> bool:
        """Such a run may spell the person's words, so it has no row, model or downloads."""
        has_learnt = self.training != self.Training.NONE and not self.illustrates
        return has_learnt and self.gold is not None and self.gold.holds_withdrawn

    def check_none_withdrew(self) -> None:
        if self.learnt_withdrawn_answers:
            raise Refusal(
                f"{self.label} learnt from answers of someone who has withdrawn. Run it again."
            )

    @property
    def illustrates(self) -> bool:
        return self.task == Task.ILLUSTRATION

    @property
    def is_upload(self) -> bool:
        return self.training == self.Training.UPLOAD

    @property
    def answers(self) -> "models.Manager[Output] | models.Manager[Illustration]":
        return self.illustrations if self.illustrates else self.outputs

    @property
    def answer_count(self) -> int:
        answers = self.answers.all()
        return self.dataset.count(answers) if self.finished_at else answers.count()

    @property
    def knowledge_ids(self) -> list[int]:
        return [source["id"] for source in self.knowledge.values() if source["id"]]

    def knowledge_sources(self) -> "models.QuerySet[Knowledge]":
        """The added knowledge that the run uses, as far as it still exists."""
        return Knowledge.objects.filter(pk__in=self.knowledge_ids)

    def knowledge_by_kind(self) -> dict[str, Knowledge]:
        sources = {source.kind: source for source in self.knowledge_sources()}
        if len(sources) < len(self.knowledge_ids):
            raise NoModel(f"Some knowledge that {self.label} uses has been deleted. Run it again.")
        return sources

    @property
    def items(self) -> "models.QuerySet[Item]":
        """The items that the run may learn from or answer for."""
        return self.dataset.items_for(*([] if self.illustrates else [self.gold, self.test_gold]))

    @property
    def gaps_note(self) -> str:
        """Says which items the system could not answer for."""
        notes = []
        if self.unread_languages:
            notes.append(
                f"{self.system} gave no answers for the items in "
                f"{names_of(self.unread_languages)}, because its model or knowledge is for another "
                "language."
            )
        if self.textless_count:
            pictures = "picture that has" if self.textless_count == 1 else "pictures that have"
            notes.append(f"{self.system} passed over {self.textless_count:,} {pictures} no text.")
        if self.no_answer_reason:
            count = self.outputs.filter(tags=[]).count()
            subject = "1 picture has" if count == 1 else f"{count:,} pictures have"
            notes.append(f"{subject} no tags. The last cause: {self.no_answer_reason}")
        return " ".join(notes)

    def cost_note(self) -> str:
        """Says what a language model was paid for. A reply that was cached cost nothing."""
        if self.system != Llm.name or self.is_upload:
            return ""
        return (
            "Requests: {count:,}, with {sent:,} tokens sent and {received:,} received. "
            "Replies from the cache are not counted."
        ).format_map(
            self.paid_replies.aggregate(
                count=models.Count("pk"),
                sent=models.Sum("prompt_tokens", default=0),
                received=models.Sum("completion_tokens", default=0),
            )
        )

    @property
    def starter_sources(self) -> list[str]:
        return [source["name"] for source in self.knowledge.values() if source["id"] is None]

    @property
    def command(self) -> str:
        verb = "apply" if self.trained_on else "run"
        words = ["picturable", verb, self.system, "--dataset", self.dataset.name]
        if self.trained_on:
            words += ["--trained-on", self.trained_on.name]
        elif self.gold:
            words += ["--gold", str(self.test_gold or self.gold)]
        options = {
            "--train-gold": self.test_gold and self.gold,
            "--name": self.name,
            "--split": self.split,
            "--limit": self.limit,
        }
        words += [str(word) for option in options.items() if option[1] for word in option]
        for name, value in sorted(self.parameters.items()):
            words += ["--set", f"{name}={value}"]
        if self.trained_on:
            return shlex.join(words)
        for kind, source in sorted(self.knowledge.items()):
            words += ["--knowledge", f"{kind}={source['id'] or STARTER}"]
        if self.is_strict:
            words.append("--strict")
        if self.training == self.Training.FOLDS:
            words.append("--folds")
        return shlex.join(words)


class Output(models.Model):
    """A run's tags for one item. A run has no output for an item that it only trained on."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="outputs")
    item = models.ForeignKey(Item, models.CASCADE, related_name="outputs")
    tags = models.JSONField()
    # One for each tag, or null if the system estimates none.
    confidences = models.JSONField(null=True)
    # The tags' keys, for searching by tag. See `joined_keys`.
    keys = models.TextField(default="")
    fold = models.PositiveSmallIntegerField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "item"], name="one_output_per_item")]

    @classmethod
    def of(cls, run: Run, item_id: int, tags: list[str], key: Key) -> "Output":
        return cls(run=run, item_id=item_id, tags=tags, keys=joined_keys(tags, key))

    def suggestions(self) -> list[Tag]:
        """The tags that may go to people. A run that is scored ranks unlikely ones too."""
        tags = starmap(Tag, zip_longest(self.tags, self.confidences or ()))
        return worth_giving(tags)


class Illustration(models.Model):
    """The pictures that a run chose for one item's text."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="illustrations")
    item = models.ForeignKey(Item, models.CASCADE, related_name="illustrations")
    # The primary keys of the chosen items of the pool, best first.
    pictures = models.JSONField()
    # The rank of the text's own picture, counted from 1. Null if the system did not list it.
    rank = models.PositiveIntegerField(null=True)
    pool = models.PositiveIntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["run", "item"], name="one_illustration_per_item")
        ]


class Topic(models.Model):
    run = models.ForeignKey(Run, models.CASCADE, related_name="topics")
    number = models.PositiveIntegerField()
    # [spelling, probability] for each of the topic's likeliest words.
    words = models.JSONField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["run", "number"], name="one_topic_per_number")
        ]

    def get_absolute_url(self) -> str:
        return reverse("topic", args=[self.run_id, self.number])

    @property
    def spellings(self) -> list[str]:
        return [spelling for spelling, _ in self.words]


class TopicShare(models.Model):
    """A topic's proportion in an item. Only an item's main topics are stored."""

    topic = models.ForeignKey(Topic, models.CASCADE, related_name="shares")
    item = models.ForeignKey(Item, models.CASCADE, related_name="topic_shares")
    share = models.FloatField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["topic", "item"], name="one_share_per_item")]


class HiddenTestAttempt(models.Model):
    """A researcher's run or upload on a hidden test. It counts even after its run is removed."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="+")
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)


class LlmReply(models.Model):
    """A language model's reply, kept so that it is paid for once."""

    # The dataset is null for a picture that was tagged on request.
    dataset = models.ForeignKey(Dataset, models.CASCADE, null=True, related_name="+")
    # The digest covers the server's address and the whole request.
    digest = models.CharField(max_length=32)
    paid_by = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="paid_replies")
    text = models.TextField()
    prompt_tokens = models.PositiveIntegerField()
    completion_tokens = models.PositiveIntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["dataset", "digest"], name="one_reply_per_request")
        ]
