"""The base class and the argument helpers of Picturable's commands."""

import json
import sys
from argparse import ArgumentParser, ArgumentTypeError, _SubParsersAction
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from django.apps import apps
from django.core.management import BaseCommand, CommandError, call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.dispatch import Signal

from common import locks, outages
from picturable.errors import Refusal
from picturable.files import open_file
from picturable.formats.lines import DEFAULT_ENCODING, decoded_lines
from picturable.text.languages import language_code

MIGRATIONS_LOCK = "migrations"

command_starting = Signal()


class PicturableCommand(BaseCommand):
    """A command that migrates the database first.

    A `Refusal` becomes one message and a non-zero exit status.
    """

    requires_system_checks = []
    needs_database = True
    field_aliases = {"parameters": "set"}
    """The options that are named otherwise than their fields."""
    suppressed_base_arguments = {
        "--force-color",
        "--no-color",
        "--pythonpath",
        "--settings",
        "--traceback",
        "--verbosity",
        "--version",
    }

    def run_from_argv(self, argv: list[str]) -> None:
        # Django would put "CommandError:" before the message.
        try:
            super().run_from_argv([*argv[:2], "--traceback", *argv[2:]])
        except CommandError as error:
            sys.exit(str(error))

    def execute(self, *args: Any, **options: Any) -> Any:
        self._arguments = options
        try:
            if self.needs_database:
                migrate_if_needed()
                command_starting.send(self)
            return super().execute(*args, **options)
        except Refusal as refusal:
            raise CommandError(self.with_option(str(refusal), refusal.field)) from refusal
        except Exception as error:
            if cause := outages.cause_of(error):
                raise CommandError(cause) from error
            raise

    def with_option(self, message: str, field: str) -> str:
        """Adds the option for a refusal's field to its message, if this command has one."""
        option = "--" + self.field_aliases.get(field, field).replace("_", "-")
        if field and option in _options_of(self.create_parser("", ""), self._arguments):
            return f"{message} (Option: {option})"
        return message

    def write_json(self, value: object) -> None:
        self.stdout.write(json.dumps(value, ensure_ascii=False))

    def write_report(
        self, report: dict[str, Any], output_format: str, *, must_add: bool = True
    ) -> None:
        """Prints how many of a file's rows were added, unchanged and rejected.

        With `must_add`, the command fails if no row was either added or unchanged.
        """
        if output_format == "json":
            self.write_json(report)
        else:
            for row in report["rejected"]:
                reason = self.with_option(row["reason"], row.get("field", ""))
                self.stdout.write(f"{row['where']}: {reason}")
            reviewed = (
                f"{report['reviewed']:,} given a new verdict, " if "reviewed" in report else ""
            )
            self.stdout.write(
                f"{report['added']:,} added, {report['unchanged']:,} unchanged, {reviewed}"
                f"{len(report['rejected']):,} rejected."
            )
        if must_add and not any(map(report.get, ("added", "unchanged", "reviewed"))):
            raise Refusal("No row could be imported.")


def _options_of(parser: ArgumentParser, arguments: Mapping[str, Any]) -> Iterator[str]:
    """Yields the options of a command, and of the subcommand that the arguments chose."""
    for action in parser._actions:
        yield from action.option_strings
        if isinstance(action, _SubParsersAction):
            yield from _options_of(action.choices[arguments[action.dest]], arguments)


def migrate_if_needed() -> None:
    # The lock is needed because two commands may find the same empty database at once.
    with locks.exclusive(MIGRATIONS_LOCK):
        if _migrations_on_disk() - MigrationRecorder(connection).applied_migrations().keys():
            call_command("migrate", verbosity=0, skip_checks=True)


@cache
def _migrations_on_disk() -> frozenset[tuple[str, str]]:
    """Reads only the files' names. Importing them would slow the start of every command."""
    return frozenset(
        (app.label, file.stem)
        for app in apps.get_app_configs()
        for file in Path(app.path, "migrations").glob("[0-9]*.py")
    )


def add_format_option(parser: ArgumentParser, *formats: str) -> None:
    parser.add_argument(
        "--format", choices=formats, default=formats[0], help="default: %(default)s"
    )


def add_encoding_option(parser: ArgumentParser) -> None:
    parser.add_argument("--encoding", default=DEFAULT_ENCODING, help="default: UTF-8")


def add_contact_option(parser: ArgumentParser) -> None:
    parser.add_argument("--contact", help="an email address or page to give to sites, from now on")


def add_language_option(parser: ArgumentParser, description: str, default: str = "") -> None:
    parser.add_argument(
        "--language", type=_language, default=default, metavar="CODE", help=description
    )


def add_pairs_option(parser: ArgumentParser, flag: str, metavar: str, description: str) -> None:
    parser.add_argument(
        flag, action="append", default=[], type=_name_and_value, metavar=metavar, help=description
    )


def text_from(name: str, encoding: str) -> str:
    """Reads the whole text of a file, or of standard input if `name` is `-`."""
    with sys.stdin.buffer if name == "-" else open_file(Path(name)) as file:
        return "".join(decoded_lines(file, name, encoding))


def positive(argument: str) -> int:
    if not argument.isdecimal() or not int(argument):
        raise ArgumentTypeError(f"expected a number from 1 up, not “{argument}”")
    return int(argument)


def _name_and_value(argument: str) -> tuple[str, str]:
    name, equals, value = argument.partition("=")
    if not (name and equals):
        raise ArgumentTypeError(f"expected NAME=VALUE, not “{argument}”")
    return name.strip(), value.strip()


def _language(argument: str) -> str:
    try:
        return argument and language_code(argument)
    except Refusal as refusal:
        raise ArgumentTypeError(refusal) from None
