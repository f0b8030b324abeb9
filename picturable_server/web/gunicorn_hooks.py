import signal


def post_worker_init(worker: object) -> None:
    # Ctrl-C reaches each web process twice: from the terminal, and then from Gunicorn's master.
    # If the second signal interrupts the handling of the first, the process hangs.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
