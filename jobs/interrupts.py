"""Deferring Ctrl-C while code runs that cannot safely be interrupted."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def interrupts_deferred() -> Iterator[None]:
    """A Ctrl-C that comes during the block takes effect at the block's end.

    A process that is started in the block begins with the signal blocked.
    """
    received: list[int] = []
    # Blocking the signal is not enough, because Python runs the handler in the main thread
    # whichever thread receives the signal.
    handler = signal.signal(signal.SIGINT, lambda number, frame: received.append(number))
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        signal.signal(signal.SIGINT, handler)
        if received:
            signal.raise_signal(signal.SIGINT)
