"""Times the significance tests against SciPy's, and times the leaderboard page.

python -m benchmarks.significance_speed

The tests are between all pairs of 50 systems on 3,000 items, and the counts are made up. SciPy
takes seconds for one pair, so it is timed on only a few pairs.
"""

import json
import os
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

import django
import numpy as np
from scipy.stats import permutation_test

from picturable.measures import significance
from picturable.measures.fractions import Fraction

SYSTEMS, ITEMS, PEER_PAIRS = 50, 3000, 10
TAGS = [f"tag{number}" for number in range(200)]


def scipy_p(one: Fraction, other: Fraction) -> float:
    """Returns SciPy's p-value.

    SciPy permutes item indices, each standing for an item's two counts.
    """
    numerators, denominators = np.concatenate([one, other], axis=1)

    def gap(first: Any, second: Any, axis: int) -> Any:
        scores = [numerators[at].sum(axis) / denominators[at].sum(axis) for at in (first, second)]
        return np.abs(scores[0] - scores[1])

    result = permutation_test(
        (np.arange(ITEMS), np.arange(ITEMS, 2 * ITEMS)),
        gap,
        permutation_type="samples",
        vectorized=True,
        n_resamples=significance.SHUFFLES,
        batch=1000,
        alternative="greater",
        rng=0,
    )
    return float(result.pvalue)


def time_tests() -> dict[str, float]:
    random = np.random.default_rng(0)
    slots = random.integers(15, 35, ITEMS).astype(np.float64)
    skills = np.linspace(0.15, 0.2, SYSTEMS)
    systems = [
        Fraction(2 * hits.astype(float), slots)
        for hits in random.binomial(10, skills, (ITEMS, SYSTEMS)).T
    ]
    started = perf_counter()
    ours = significance.randomisation(systems)
    our_seconds, started = perf_counter() - started, perf_counter()
    theirs = [scipy_p(systems[0], other) for other in systems[1 : PEER_PAIRS + 1]]
    peer_seconds = perf_counter() - started
    return {
        f"seconds for all {len(ours)} pairs": round(our_seconds, 2),
        f"SciPy's seconds for {PEER_PAIRS} pairs": round(peer_seconds, 2),
        "times faster for a pair": round(peer_seconds / PEER_PAIRS / (our_seconds / len(ours))),
        "largest difference in p": round(float(np.abs(ours[:PEER_PAIRS] - theirs).max()), 4),
    }


def time_page() -> dict[str, Any]:
    django.setup()
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext
    from django.utils import timezone

    from benchmarks.page_scale import seconds_of
    from common.commands import migrate_if_needed
    from corpus.golds.defaults import set_default_gold
    from corpus.golds.versions import make_gold
    from corpus.models import Dataset, Gold, Item, Picture
    from jobs.execution import run_next_step
    from jobs.models import Job
    from picturable.text.profiles import Profile
    from tagging.models import Output

    migrate_if_needed()
    random = np.random.default_rng(0)
    dataset = Dataset.objects.create(name="made-up", leaderboard_is_public=True)
    picture = Picture.objects.create(digest="0", width=1, height=1)
    items = Item.objects.bulk_create(
        Item(dataset=dataset, external_id=str(n), position=n, picture=picture) for n in range(ITEMS)
    )
    votes = {item.pk: [random.choice(TAGS, 15).tolist()] for item in items}
    gold = make_gold(dataset, "captions", votes, Gold.Origin.CAPTIONS, Profile.CONTENT_WORDS)
    set_default_gold(gold)

    def finish_jobs() -> None:
        for job in Job.objects.active():
            while run_next_step(job.pk):
                pass

    def leaderboard() -> str:
        return Client(SERVER_NAME="localhost").get("/datasets/made-up/leaderboard/").text

    timings = {}
    for count in range(1, SYSTEMS + 1):
        run = dataset.runs.create(
            system=f"system-{count}",
            parameters={},
            profile=Profile.CONTENT_WORDS,
            finished_at=timezone.now(),
        )
        Output.objects.bulk_create(
            Output(run=run, item=item, tags=random.choice(TAGS, 20).tolist()) for item in items
        )
        if count in (5, SYSTEMS):
            first, scoring = seconds_of(leaderboard), seconds_of(finish_jobs)
            started = perf_counter()
            with CaptureQueriesContext(connection) as queries:
                assert f"system-{count}" in leaderboard()
            timings[f"{count} systems"] = {
                "first view": round(first, 2),
                "the worker's scoring": round(scoring, 2),
                "stored": round(perf_counter() - started, 2),
                "queries": len(queries),
            }
    return timings


if __name__ == "__main__":
    print(json.dumps(time_tests()), flush=True)
    with TemporaryDirectory() as home:
        os.environ.pop("DATABASE_URL", None)
        os.environ.update(PICTURABLE_HOME=home, DJANGO_SETTINGS_MODULE="picturable.settings")
        print(json.dumps(time_page()))
