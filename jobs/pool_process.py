"""Setting up a process of a command's pool, before that process can import a model."""

import multiprocessing
import os
import signal
import threading

import django


def set_up() -> None:
    # Ctrl-C reaches the whole process group. The command cancels the job, and steps end cleanly.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_command, daemon=True).start()
    django.setup()


def _exit_with_command() -> None:
    """A pool's processes would otherwise wait for work for ever after the command is killed."""
    command = multiprocessing.parent_process()
    assert command is not None
    command.join()
    os._exit(1)
