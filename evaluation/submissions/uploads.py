"""Answers of an outside system, stored as a run. A file is taken whole or not at all."""

import io
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import IO, Any

from django.db import transaction
from django.utils import timezone

from accounts.models import User
from corpus.golds import secrecy
from corpus.models import Dataset
from evaluation.models import RemovedSubmission, Submission
from evaluation.submissions.tasks import MAX_GUESSES_KEPT, UPLOAD_TASKS, KnownItem, UploadTask
from picturable import names
from picturable.errors import Refusal, Rejection, TooMany
from picturable.formats.answer_files import MAX_BYTES, BadFile, Entry, read_entries
from picturable.formats.csv_files import place
from picturable.formats.lines import DEFAULT_ENCODING
from tagging.models import Run, Task
from tagging.runs.labels import check_label

SEES = ("captions", "pixels", "captions and pixels")
MAX_IDS_LISTED = 10
MAX_WARNINGS = 100


def submit(
    dataset: Dataset,
    name: str,
    file: IO[bytes],
    file_name: str,
    *,
    owner: User | None = None,
    task: str | None = None,
    sees: str | None = None,
    encoding: str = DEFAULT_ENCODING,
) -> Submission:
    _check_name(dataset, name, owner)
    if sees and sees not in SEES:
        raise names.not_found("view of the pool", sees, SEES)
    content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise Refusal(f"{file_name} is over {MAX_BYTES // 1_000_000} MB.")
    entries, problems = read_entries(io.BytesIO(content), file_name, encoding)
    task = task or next((entry.task for entry in entries if entry.task), Task.TAGGING)
    upload = UPLOAD_TASKS[task]
    rows = dataset.items.values_list("external_id", "pk", "split", "picture_id", "language")
    known = {row[0]: KnownItem(*row[1:]) for row in rows}
    # A file may have been written before an admin excluded some items.
    excluded = set(dataset.all_items.filter(is_excluded=True).values_list("external_id", flat=True))
    entries = [
        upload.without_excluded(entry, excluded) for entry in entries if entry.id not in excluded
    ]
    if not entries and not problems:
        raise Refusal(f"All the items of {file_name} have been excluded.")
    problems += [
        Rejection(place(file_name, entry.line), reason)
        for entry in entries
        if (reason := _problem_with(entry, task, known))
    ]
    if problems:
        raise BadFile(sorted(problems, key=lambda problem: int(problem.where.rpartition(" ")[2])))

    splits = {known[entry.id].split for entry in entries}
    is_on_hidden_test = dataset.hides_test and not splits <= set(secrecy.OPEN_SPLITS)
    warnings = [*_missing(entries, known, file_name), *_repeats(entries, known, upload, file_name)]
    run = Run(
        dataset=dataset,
        system=name,
        owner=owner,
        task=task,
        sees=(sees or "") if upload.has_pool else "",
        parameters={},
        training=Run.Training.UPLOAD,
    )
    answers = upload.answers(run, entries, known)
    with transaction.atomic():
        dataset.lock()
        _check_name(dataset, name, owner)
        if owner and not owner.is_admin and is_on_hidden_test:
            _check_quota(dataset, owner)
            if upload.reveals_gold:
                _check_coverage(entries, known)
        run.revision, run.finished_at = dataset.revision, timezone.now()
        run.save()
        run.answers.bulk_create(answers, batch_size=200)
        return Submission.objects.create(
            run=run,
            owner=owner,
            file_name=file_name,
            warnings=[warning.as_json() for warning in warnings[:MAX_WARNINGS]],
            is_on_hidden_test=is_on_hidden_test,
        )


def report(submission: Submission) -> dict[str, Any]:
    run = submission.run
    return {
        "run": run.pk,
        "system": run.system,
        "task": run.task,
        "items": run.answers.count(),
        "warnings": submission.warnings,
    }


def left_today(dataset: Dataset, user: User) -> int | None:
    """Returns how many hidden-test submissions are left until midnight UTC, or None if no limit."""
    if not secrecy.applies(dataset, user):
        return None
    today = timezone.now().date()
    kept = Submission.objects.filter(
        run__dataset=dataset, owner=user, is_on_hidden_test=True, run__created_at__date=today
    )
    removed = RemovedSubmission.objects.filter(dataset=dataset, owner=user, created_at__date=today)
    return max(dataset.daily_submissions - kept.count() - removed.count(), 0)


def _check_name(dataset: Dataset, name: str, owner: User | None) -> None:
    try:
        check_label(dataset, name, owner)
    except Refusal as refusal:
        refusal.field = "system"
        raise


def _check_quota(dataset: Dataset, owner: User) -> None:
    if left_today(dataset, owner) == 0:
        raise TooMany(
            f"You have used today's {dataset.daily_submissions} for the hidden test of {dataset}. "
            "Submit again after midnight UTC. Files for dev alone are not limited."
        )


def _check_coverage(entries: Sequence[Entry], known: Mapping[str, KnownItem]) -> None:
    """Refuses a file with few answers, whose scores could reveal those items' hidden gold."""
    hidden = {name for name, item in known.items() if item.split not in secrecy.OPEN_SPLITS}
    answered = sum(entry.id in hidden for entry in entries if entry.guesses)
    if 2 * answered < len(hidden):
        raise Refusal(
            f"While the test gold is hidden, answer at least half of its {len(hidden):,} items."
        )


def _problem_with(entry: Entry, task: str, known: Mapping[str, KnownItem]) -> str | None:
    if entry.task not in (None, task):
        return f"This row is for {entry.task}, and the submission for {task}."
    if entry.id not in known:
        return f"The dataset has no item “{entry.id[:80]}”."
    return UPLOAD_TASKS[task].problem_with(entry, known)


def _missing(
    entries: Sequence[Entry], known: Mapping[str, KnownItem], name: str
) -> Iterator[Rejection]:
    """Yields a warning about missing items for each split that the file has answers for."""
    given = {entry.id for entry in entries}
    splits = {known[external_id].split for external_id in given}
    lacking = defaultdict(list)
    for external_id, item in known.items():
        if item.split in splits and external_id not in given:
            lacking[item.split].append(external_id)
    for split, ids in lacking.items():
        listed = ", ".join(ids[:MAX_IDS_LISTED]) + (", …" if ids[MAX_IDS_LISTED:] else "")
        whose = f" of {split}" if split else ""
        yield Rejection(name, f"Missing items{whose}, which cost recall: {len(ids):,} ({listed}).")


def _repeats(
    entries: Sequence[Entry], known: Mapping[str, KnownItem], upload: UploadTask, name: str
) -> Iterator[Rejection]:
    for entry in entries:
        kept = upload.distinct_guesses(entry, known[entry.id])
        if len(kept) < min(len(entry.guesses), MAX_GUESSES_KEPT):
            yield Rejection(place(name, entry.line), "A repeated guess counts once.")
