"""Floors under the scores on real data, so that no change makes a system worse unseen.

Each floor is up to a tenth below the figure that the system reaches.
"""

from statistics import fmean

import pytest

from benchmarks import crowds
from benchmarks.keyword_sets import scores_on_dev
from tests.helpers import SHARED, command, json_command, needs_shared

FLOORS = {"tf": 14, "auto": 17.5, "ranker": 17.8, "flickr": 7.5, "txtlda": 6.6}


@needs_shared
@pytest.mark.any_database
def test_systems_keep_their_quality_on_real_textbooks(transactional_db):
    # Long steps send heartbeats from a thread, which a test's transaction would hold up.
    command("import", SHARED / "textbooks-300/items.jsonl", "--dataset", "textbooks")
    command("dataset", "split", "textbooks", "--shares", 60, 0, 40, "--seed", 0)
    command("run", *FLOORS, "lead", "random", "--dataset", "textbooks")
    rows = json_command("leaderboard", "--dataset", "textbooks")["rows"]
    f1 = {row["system"]: row["scores"]["f1@10"] for row in rows}
    assert {name: f1[name] for name, floor in FLOORS.items() if f1[name] < floor} == {}
    assert f1["ranker"] > f1["auto"] > f1["tf"] > max(f1["lead"], f1["random"])


@needs_shared
@pytest.mark.parametrize(
    ("system", "name", "floor"),
    [
        ("auto", "travel", 48),
        ("auto", "food", 22),
        ("auto", "clipart", 30),
        pytest.param("auto-vision", "travel", 39, marks=pytest.mark.vision),
        pytest.param("auto-vision", "food", 33, marks=pytest.mark.vision),
        pytest.param("auto-vision", "clipart", 31, marks=pytest.mark.vision),
    ],
)
def test_the_default_keywords_agree_with_peoples(system, name, floor):
    scores, tags_a_picture = scores_on_dev(SHARED / "keywords", name, system)
    assert scores["f1@10"] > floor
    assert tags_a_picture > 3.5


@needs_shared
def test_most_cheats_and_few_honest_people_get_a_sign():
    texts = crowds.texts_of(SHARED / "keyphrases/wikinews-fr.jsonl.gz", "dev")
    flags = {True: [], False: []}
    for seed in range(25):
        for kind, has_sign in crowds.Crowd(texts, 3, "a fifth cheat", seed, checks=True).outcomes():
            flags[kind in crowds.HONEST].append(has_sign)
    assert fmean(flags[True]) <= 0.05
    assert fmean(flags[False]) >= 0.9
