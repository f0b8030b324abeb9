"""Pools of processes for a command."""

import multiprocessing
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from typing import TypeVar

from django.conf import settings

from jobs import pool_process
from jobs.interrupts import interrupts_deferred
from picturable.errors import Refusal

PROCESS_DIED = "A process died, perhaps for lack of memory. Try a lower PICTURABLE_PROCESSES."

T = TypeVar("T")
R = TypeVar("R")


# Creating the pool defers interrupts in a block of its own, because it starts Python's resource
# tracker, which unblocks SIGINT. In a shared block, the processes that `submit` starts afterwards
# would not be shielded from Ctrl-C while they load.
@interrupts_deferred()
def new_pool(processes: int) -> ProcessPoolExecutor:
    # A forked child would share this process's database connection.
    context = multiprocessing.get_context("spawn")
    return ProcessPoolExecutor(processes, context, pool_process.set_up)


def mapped_on_all_cores(work: Callable[[T], R], chunks: Sequence[T]) -> Iterator[R]:
    """Yields the results in order. One chunk is not worth starting a process for."""
    processes = min(settings.PROCESSES, len(chunks))
    if processes <= 1:
        yield from map(work, chunks)
        return
    pool = new_pool(processes)
    try:
        with interrupts_deferred():
            futures = [pool.submit(work, chunk) for chunk in chunks]
        for future in futures:
            while not future.done():
                with interrupts_deferred():
                    wait([future], timeout=0.2)
            yield future.result()
    except BrokenProcessPool:
        raise Refusal(PROCESS_DIED) from None
    finally:
        pool.shutdown(cancel_futures=True)
