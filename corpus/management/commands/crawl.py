from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from accounts import contact
from common.commands import positive
from corpus.crawling.jobs import search_plan, start_crawl
from corpus.crawling.plan import unique_lines
from corpus.crawling.searches import SEARCHES
from corpus.management.base import IngestCommand
from picturable.files import open_file
from picturable.formats.datasets.entries import Options
from picturable.formats.lines import decoded_lines


class Command(IngestCommand):
    help = "Make a dataset from web pages: from addresses, a sitemap or a search."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("addresses", nargs="*", metavar="ADDRESS")
        parser.add_argument("--urls", type=Path, metavar="FILE", help="an address on each line")
        parser.add_argument(
            "--sitemap", default="", metavar="ADDRESS", help="or an RSS or Atom feed"
        )
        parser.add_argument("--search", choices=SEARCHES, default="")
        parser.add_argument(
            "--search-address",
            metavar="ADDRESS",
            help="a SearXNG, or a wiki's api.php (default: the English Wikipedia's)",
        )
        parser.add_argument(
            "--words",
            type=Path,
            metavar="FILE",
            help="a search on each line (default: frequent words)",
        )
        parser.add_argument(
            "--limit", type=positive, help="stop when the dataset has so many (a search: 300)"
        )
        parser.add_argument("--seed", type=int, default=0, help="for the choice among results")
        super().add_arguments(parser)

    def handle(self, *args: Any, dataset: str, encoding: str, **options: Any) -> None:
        contact.remember(options["contact"])
        fields = {name: options[name] for name in ("sitemap", "limit", "seed")}
        job = start_crawl(
            dataset,
            search_plan(options["search"], options["search_address"], **fields),
            Options(**{name: options[name] for name in ("filter", "language", "all_pictures")}),
            addresses=unique_lines([*options["addresses"], *_lines(options["urls"], encoding)]),
            words=unique_lines(_lines(options["words"], encoding)),
            foreground=True,
        )
        self.complete(job, options["format"])


def _lines(path: Path | None, encoding: str) -> list[str]:
    if path is None:
        return []
    with open_file(path) as file:
        return list(decoded_lines(file, path.name, encoding))
