"""The sizes of the web server's parts. Each thread may hold one connection to the database."""

import shutil

from django.conf import settings

MAX_FRONT_PROCESSES = 4
# SQLite has one writer, whom a second thread would only slow down by taking turns at the GIL.
WORK_THREADS = {"sqlite": 1, "postgresql": 2}
ANNOTATORS_THREADS = 4
STALL_SECONDS = 60
# A request that has waited this long for its turn is answered "busy".
WAIT_SECONDS = 300
UNHEALTHY_WAIT_SECONDS = 30
BLOCK_BYTES = 2**17
BYTES_IN_MEMORY = 2**19
# Once this much of a download is waiting, no more is made until its reader has caught up.
BYTES_AHEAD = 2**30
# Uploads and downloads leave this much of the disk, or a hundredth of a small one, to the database.
BYTES_RESERVED = 200_000_000
OPEN_FILES = 10_000
UNACCEPTED_CONNECTIONS = 2048


def has_room_for(size: int) -> bool:
    disk = shutil.disk_usage(settings.HOME)
    return disk.free - size >= min(BYTES_RESERVED, disk.total // 100)
