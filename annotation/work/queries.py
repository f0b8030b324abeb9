"""The statements that every claim and answer runs, in SQL that SQLite and PostgreSQL share.

The ORM takes several times longer to build such a statement than the database takes to run it, and
most of them run while a lock is held. Raw SQL doubles the annotations that a server accepts per
second.
"""

import json
from collections.abc import Sequence
from datetime import UTC, datetime

from django.db import connection

from annotation.models.fields import CandidatesField
from annotation.work.details import WorkDetails
from common.plain_sql import run
from picturable.formats.tag_files.answer import Pick

# These are conditions for `unseen_tasks`. The first two match the partial indexes of `Task`.
IS_FREE = "taken < seats"
IS_CHECK = "known_tags IS NOT NULL"
IS_HELD = """id IN (
    SELECT task_id FROM annotation_assignment
    WHERE campaign_id = %(campaign)s AND state = 'open' AND NOT is_extra
)"""
WAS_LEFT_OPEN = """taken < seats AND id IN (
    SELECT task_id FROM annotation_assignment
    WHERE annotator_id = %(annotator)s AND state = 'expired' AND campaign_id = %(campaign)s
)"""


def offered(assignment: int, user: int) -> WorkDetails | None:
    rows = run(
        """SELECT a.state, a.claimed_at, a.expires_at, 60 * c.lease_minutes,
            c.min_tags, c.spans, c.own_words, c.asks_marks, c.allows_fewer,
            i.title, i.text, i.language, i.picture_id, o.words, o.phrases, o.pool
        FROM annotation_assignment a
        JOIN annotation_campaign c ON c.id = a.campaign_id
        JOIN annotation_offer o ON o.task_id = a.task_id
        JOIN corpus_item i ON i.id = (SELECT item_id FROM annotation_task WHERE id = a.task_id)
        WHERE a.id = %(assignment)s
        AND a.annotator_id = (SELECT id FROM annotation_annotator WHERE user_id = %(user)s)""",
        # An id too large for the column would be an error, so it is clamped and matches no row.
        assignment=min(assignment, 2**63 - 1),
        user=user,
    )
    if not rows:
        return None
    work = WorkDetails(*rows[0])
    return work._replace(
        # SQLite returns times without their time zone.
        claimed_at=work.claimed_at and work.claimed_at.replace(tzinfo=UTC),
        expires_at=work.expires_at and work.expires_at.replace(tzinfo=UTC),
        words=CandidatesField.unpack(rows[0][-3]),
        phrases=CandidatesField.unpack(rows[0][-2]),
        pool=json.loads(rows[0][-1]),
    )


def lock_annotator(user: int) -> tuple[int, str] | None:
    """Locks the user's annotator row, and returns its id and kind.

    SQLite needs no row lock, because a transaction already locks the whole database.
    """
    lock = "FOR NO KEY UPDATE" if connection.features.has_select_for_update else ""
    rows = run(f"SELECT id, kind FROM annotation_annotator WHERE user_id = %(id)s {lock}", id=user)
    return rows[0] if rows else None


def history(annotator: int) -> list[tuple[int, str, int]]:
    """Returns (campaign id, state, count) for the annotator's assignments."""
    return run(
        """SELECT campaign_id, state, COUNT(*) FROM annotation_assignment
        WHERE annotator_id = %(annotator)s GROUP BY state, campaign_id""",
        annotator=annotator,
    )


def has_practice_or_ending(campaign: int, annotator: int) -> bool:
    rows = run(
        """SELECT 1 FROM annotation_practice WHERE campaign_id = %(campaign)s
        UNION ALL SELECT 1 FROM annotation_enrolment
        WHERE campaign_id = %(campaign)s AND annotator_id = %(annotator)s
        AND (withdrawn_at IS NOT NULL OR is_stopped OR exclusion_reason <> '')""",
        campaign=campaign,
        annotator=annotator,
    )
    return bool(rows)


def overdue_assignments(campaign: int, now: datetime) -> list[int]:
    rows = run(
        """SELECT id FROM annotation_assignment
        WHERE campaign_id = %(campaign)s AND state = 'open' AND expires_at < %(now)s""",
        campaign=campaign,
        now=now,
    )
    return [pk for (pk,) in rows]


def unseen_tasks(
    campaign: int, annotator: int, condition: str, most: int = 1
) -> list[tuple[int, int]]:
    """Returns the first tasks that the annotator has not had, each with its free seats."""
    # PostgreSQL would turn NOT EXISTS into a join, which may read all of the annotator's work. The
    # limit is part of the statement, because a prepared plan would guess a far larger one.
    return run(
        f"""SELECT id, seats - taken FROM annotation_task task
        WHERE campaign_id = %(campaign)s AND NOT is_withdrawn AND {condition} AND (
            SELECT state FROM annotation_assignment
            WHERE task_id = task.id AND annotator_id = %(annotator)s AND state <> 'expired'
        ) IS NULL
        ORDER BY position LIMIT {most:d}""",
        campaign=campaign,
        annotator=annotator,
    )


def take_seat(task: int) -> bool:
    taken = run(
        f"""UPDATE annotation_task SET taken = taken + 1
        WHERE id = %(task)s AND NOT is_withdrawn AND {IS_FREE} RETURNING id""",
        task=task,
    )
    return bool(taken)


def open_assignment(
    campaign: int, task: int, annotator: int, *, is_extra: bool, now: datetime, until: datetime
) -> int:
    """Opens an assignment and returns its id.

    An expired assignment is reopened under its old id, so that the browser still finds its draft.
    """
    [(pk,)] = run(
        """INSERT INTO annotation_assignment
            (campaign_id, task_id, annotator_id, state, is_extra, reason, claimed_at, expires_at)
        VALUES (%(campaign)s, %(task)s, %(annotator)s, 'open', %(is_extra)s, '', %(now)s, %(until)s)
        ON CONFLICT (task_id, annotator_id) DO UPDATE
        SET state = 'open', is_extra = %(is_extra)s, expires_at = %(until)s
        RETURNING id""",
        campaign=campaign,
        task=task,
        annotator=annotator,
        is_extra=is_extra,
        now=now,
        until=until,
    )
    return int(pk)


def submit_if_open(
    assignment: int,
    answered_at: datetime,
    seconds: float | None,
    nothing_more_fits: bool,
    has_pasted: bool,
) -> bool:
    changed = run(
        """UPDATE annotation_assignment
        SET state = 'submitted', answered_at = %(answered_at)s, seconds = %(seconds)s,
            nothing_more_fits = %(nothing_more_fits)s, has_pasted = %(has_pasted)s
        WHERE id = %(assignment)s AND state = 'open' RETURNING id""",
        assignment=assignment,
        answered_at=answered_at,
        seconds=seconds,
        nothing_more_fits=nothing_more_fits,
        has_pasted=has_pasted,
    )
    return bool(changed)


def insert_tags(assignment: int, picks: Sequence[Pick]) -> None:
    rows = [(assignment, rank, *pick) for rank, pick in enumerate(picks)]
    if not rows:
        return
    with connection.cursor() as cursor:
        cursor.execute(
            'INSERT INTO annotation_tag (assignment_id, "rank", text, start, "end", mark) VALUES '
            + ", ".join(["(%s, %s, %s, %s, %s, %s)"] * len(rows)),
            [value for row in rows for value in row],
        )
