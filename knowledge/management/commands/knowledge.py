from argparse import ArgumentParser
from typing import Any

from accounts import contact
from common.commands import (
    PicturableCommand,
    add_contact_option,
    add_encoding_option,
    add_language_option,
)
from jobs.foreground import complete
from knowledge import builds
from knowledge.models import Knowledge
from picturable.formats.lines import DEFAULT_ENCODING
from picturable.text.languages import ENGLISH, name_of


class Command(PicturableCommand):
    help = "Add knowledge about words: frequencies, related tags, concepts, phrases, a vocabulary."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        add = actions.add_parser(
            "add", help="build a kind; the newest in a language is its default"
        )
        add.add_argument("kind", choices=Knowledge.Kind.values)
        add.add_argument(
            "sources", nargs="+", metavar="SOURCE", help="files or addresses, or flickr for its API"
        )
        add_language_option(add, "of the texts that it is for (default: en)", ENGLISH)
        add_encoding_option(add)
        add_contact_option(add)
        fetch = actions.add_parser("wikipedia", help="fetch a dump, and build concepts and phrases")
        fetch.add_argument("--wiki", help="default: the language's own, or simplewiki for English")
        add_language_option(fetch, "default: the wiki's own, or else en")
        add_contact_option(fetch)
        actions.add_parser("list", help="show what has been added")

    def handle(self, *args: Any, action: str, **options: Any) -> None:
        shown = Knowledge.objects.exclude(ready_at=None)
        if action != "list":
            contact.remember(options["contact"])
            language = options["language"] or builds.language_of(options.get("wiki") or "")
            if action == "wikipedia":
                kinds: Any = builds.WIKIPEDIA_KINDS
                specs = [builds.from_wikimedia(options["wiki"] or builds.wiki_of(language))]
            elif options["sources"] == [builds.FLICKR]:
                kinds, specs = [options["kind"]], []
            else:
                kinds, specs = [options["kind"]], list(map(builds.from_text, options["sources"]))
            encoding = options.get("encoding", DEFAULT_ENCODING)
            job = builds.start_build(kinds, specs, encoding, language, foreground=True)
            complete(job)
            shown = shown.filter(job=job)
        for knowledge in shown:
            suffix = "" if knowledge.language == ENGLISH else f" ({name_of(knowledge.language)})"
            self.stdout.write(
                f"{knowledge.kind}={knowledge.pk}: {knowledge.summary}, from {knowledge}{suffix}"
            )
            if action != "list" and knowledge.sample:
                self.stderr.write("\n  ".join(["It begins:", *knowledge.sample]), str)
            if action != "list" and knowledge.kind == Knowledge.Kind.VOCABULARY:
                self.stderr.write(f"To use it, give --vocabulary {knowledge.pk}.", str)
