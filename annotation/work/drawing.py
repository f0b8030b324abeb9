"""Drawing a person's next picture, and the place of their checks.

A picture is drawn from the first few that still need answers. That mixes who tags with whom, and
a half-done campaign still has finished pictures.
"""

from collections.abc import Sequence
from random import Random

MAX_WINDOW = 30


def window_of(size: int, cap: int | None) -> int:
    """Returns how many of a campaign's `size` pictures are under way at a time."""
    return max(1, min(size // 3, 2 * cap if cap else MAX_WINDOW, MAX_WINDOW))


def draw(tasks: Sequence[tuple[int, int]], window: int, seed: str) -> int:
    """Takes up to `window` pairs of a task and its free seats, and returns one of the tasks."""
    if len(tasks) < window:
        # At the end the emptiest go first, or the last people would each find only one picture.
        most = max(free for _, free in tasks)
        tasks = [task for task in tasks if task[1] == most]
    return Random(seed).choice(tasks)[0]


def pictures_until_check(seen: int, interval: int, seed: str) -> int:
    """Each `interval` pictures have one check. The result is negative if its place has passed."""
    block, place = divmod(seen, interval)
    return Random(f"{seed} {block}").randrange(interval) - place
