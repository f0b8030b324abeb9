from argparse import ArgumentParser
from contextlib import suppress
from typing import Any

from django.conf import settings

from accounts import credentials, people
from accounts.models import OneTimeLink
from common import storage
from common.commands import PicturableCommand
from jobs.queues import QUEUES
from picturable_server import supervisor, tour


class Command(PicturableCommand):
    help = "Start the web server and the workers."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000, help="default: %(default)s")
        parser.add_argument("--host", default="127.0.0.1", help="default: %(default)s")
        parser.add_argument("--no-worker", action="store_true", help="start only the web server")
        parser.add_argument("--no-tour", action="store_true", help="do not load the example data")

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        storage.check()
        with supervisor.listen(host, port) as listener:
            if not options["no_tour"] and tour.is_due():
                self.say("Loading a small tour. This happens once.")
                supervisor.run_apart("tour", "picturable_server.tour.load")
            loopback = "[::1]" if ":" in host else "127.0.0.1"
            address = settings.PUBLIC_URL or f"http://{loopback}:{listener.getsockname()[1]}"
            greeting = self.greeting(address)
            queues = () if options["no_worker"] else QUEUES
            with suppress(KeyboardInterrupt), supervisor.running(listener, queues) as children:
                supervisor.wait_until_ready(listener, children)
                self.say(greeting)
                supervisor.watch(children)
        self.say("Stopped.")

    def greeting(self, address: str) -> str:
        lines = [f"Picturable is running at {address}/", f"Its data is in {settings.HOME}"]
        if admin := people.admin_without_password():
            path = credentials.issue_link(admin, OneTimeLink.Purpose.SIGN_IN)
            lines.append(f"\nThis link signs you in as {admin}, once:\n\n    {address}{path}\n")
        return "\n".join([*lines, "Press Ctrl-C to stop."])

    def say(self, text: str) -> None:
        self.stdout.write(text)
        self.stdout.flush()
