"""Sets up a process of a command's pool.

This module is imported before Django is set up, so it cannot import a model.
"""

import multiprocessing
import os
import signal
import threading

import django


def set_up() -> None:
    # Ctrl-C reaches the whole process group. This process ignores it, so that its step ends cleanly
    # while the command cancels the job.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_command, daemon=True).start()
    django.setup()


def _exit_with_command() -> None:
    """Exits when the command ends.

    If the command is killed, its pool would otherwise wait for ever.
    """
    command = multiprocessing.parent_process()
    assert command is not None
    command.join()
    os._exit(1)
