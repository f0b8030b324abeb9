"""Measures the memory that scoring one split takes, in an empty installation.

python -m benchmarks.scoring_memory ITEMS.jsonl SIZE

The items are those of `large_study`. One process does what a worker does for a leaderboard and for
a run's page, on all the items, and prints its peak after each part.
"""

import resource
import sys
from pathlib import Path
from time import process_time

from benchmarks import large_study
from corpus.models import Dataset, GoldEntry, Item, ItemAnalysis
from evaluation.leaderboard.board import chosen_series
from evaluation.scores import diagnosis, summaries
from evaluation.scores.scopes import ALL_ITEMS, Choices, find_scope
from tagging.models import Output


def report(part: str) -> None:
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1000
    print(f"After {part}: {megabytes:,} MB, {process_time():.0f} CPU seconds", flush=True)


def main(listing: Path, size: int) -> None:
    large_study.make_first_items(listing)
    Output.objects.exclude(run__system="tf").delete()
    large_study.repeat_rows(
        size // large_study.FIRST_ITEMS, [Item, ItemAnalysis, GoldEntry, Output]
    )
    report("making the study")
    scope = find_scope(Dataset.named(large_study.NAME), Choices(split=ALL_ITEMS))
    [row] = chosen_series(scope, ["tf"])
    summaries.summaries(scope, [row])
    report("a run")
    diagnosis.diagnosis_of(scope, row)
    report("its diagnosis")
    summaries.reference_summaries(scope)
    report("the three references")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
