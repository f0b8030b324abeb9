"""The sizes of the web server's parts. Each thread may hold one connection to the database."""

MAX_FRONT_PROCESSES, MAX_PAGE_PROCESSES, MAX_MODEL_PROCESSES = 4, 2, 4
# SQLite has one writer, whom a second thread would only slow down by taking turns at the GIL.
WORK_THREADS = {"sqlite": 1, "postgresql": 2}
PAGE_THREADS = 4
# Beyond this many requests in a lane, a front process answers "busy".
WAITING_PAGES, WAITING_MODELS = 64, 16
STALL_SECONDS = 60
BYTES_IN_MEMORY = 2**19
# A download is made this far ahead of its reader.
BYTES_AHEAD = 2**30
OPEN_FILES = 10_000


def socket_variable(lane: str) -> str:
    return f"PICTURABLE_{lane}_SOCKET"
