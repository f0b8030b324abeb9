import sqlite3
from contextlib import closing

from tests.faults.conftest import Crowd
from tests.installations import installation

UNSOUND = """
    SELECT count(*) FROM annotation_task task WHERE taken != (
        SELECT count(*) FROM annotation_assignment WHERE task_id = task.id
    ) OR EXISTS (
        SELECT 1 FROM annotation_assignment turn WHERE task_id = task.id
        AND (SELECT count(*) FROM annotation_tag WHERE assignment_id = turn.id)
            != CASE state WHEN 'open' THEN 0 ELSE 5 END
    )
"""


def test_a_backup_holds_one_moment_of_a_busy_campaign(study, tmp_path):
    with Crowd(study, "busy") as crowd:
        crowd.wait_for_answers()
        before = crowd.acknowledged.copy()
        study.site.run("backup", tmp_path / "backup.zip")
        crowd.wait_for_answers(1)
    crowd.assert_nothing_is_lost_or_doubled()

    with installation(environment={"DATABASE_URL": ""}) as copy:
        copy.run("restore", tmp_path / "backup.zip")
        assert before <= crowd.stored(copy) < crowd.acknowledged
        with closing(sqlite3.connect(copy.folder / "home/picturable.sqlite3")) as database:
            assert database.execute(UNSOUND).fetchone() == (0,)
