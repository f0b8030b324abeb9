"""The two servers behind the front."""

from typing import NamedTuple

from django.conf import settings


class Server(NamedTuple):
    name: str
    application: str
    max_processes: int
    threads: int
    most_waiting: int
    """With this many requests for the server, a front process answers "busy"."""
    niceness: int

    @property
    def processes(self) -> int:
        return min(max(settings.PROCESSES // 2, 1), self.max_processes)

    @property
    def socket_variable(self) -> str:
        """The environment variable that tells the front where the server listens."""
        return f"PICTURABLE_{self.name.upper()}_SOCKET"


# Annotators get the processor first, then people at other pages, and then everything else.
BACKGROUND_NICENESS = 9
PAGES = Server("pages", "picturable.wsgi", max_processes=2, threads=4, most_waiting=64, niceness=3)
# Each of its processes takes one request at a time, which bounds their memory.
MODELS = Server(
    "models",
    "picturable_server.web.on_demand",
    max_processes=4,
    threads=1,
    most_waiting=16,
    niceness=BACKGROUND_NICENESS,
)
