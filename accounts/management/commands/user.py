from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.db import transaction

from accounts import credentials, people
from accounts.models import ACCOUNT_ROLES, OneTimeLink, Role
from common.commands import PicturableCommand, add_format_option


class Command(PicturableCommand):
    help = "Add or remove people, let someone choose a password, or revoke their tokens."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        add = actions.add_parser("add", help="add people, and print an API token for each")
        add.add_argument("names", nargs="+", metavar="NAME")
        add.add_argument("--role", choices=ACCOUNT_ROLES, default=Role.ANNOTATOR.value)
        add_format_option(add, "table", "json")
        link = actions.add_parser("link", help="print a one-time link for choosing a password")
        revoke = actions.add_parser("revoke", help="revoke all of someone's API tokens")
        remove = actions.add_parser("remove", help="remove someone, and keep their tags")
        for action in (link, revoke, remove):
            action.add_argument("name")

    def handle(self, *args: Any, action: str, **options: Any) -> None:
        if action == "add":
            self.add(options["names"], options["role"], options["format"])
            return
        user = people.find_user(options["name"])
        if action == "link":
            path = credentials.issue_link(user, OneTimeLink.Purpose.CHOOSE_PASSWORD)
            self.stdout.write((settings.PUBLIC_URL or "http://127.0.0.1:8000") + path)
        elif action == "revoke":
            self.stdout.write(credentials.revoke_tokens(user))
        else:
            people.remove_user(user)
            self.stdout.write(f"Removed {user}. Their tags stay, without their name.")

    def add(self, names: list[str], role: str, output_format: str) -> None:
        with transaction.atomic():
            users = [people.add_user(name, role) for name in names]
            rows = [
                {"name": user.username, "token": credentials.issue_token(user, "command line")}
                for user in users
            ]
        if output_format == "json":
            self.write_json(rows)
        else:
            self.stdout.write("\n".join(f"{row['name']}\t{row['token']}" for row in rows))
