from argparse import ArgumentParser
from typing import Any

from common.commands import PicturableCommand, add_format_option, positive
from corpus.models import Dataset
from jobs.runners import Runner
from tagging.corrections import suggestions
from tagging.corrections.results import tagged_items
from tagging.corrections.rounds import SUGGEST
from tagging.corrections.search import Search

DEFAULT_LIMIT = 50


class Command(PicturableCommand):
    help = "Find a dataset's pictures by their tags, keywords and texts, and by what they show."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("words", nargs="+")
        parser.add_argument("--dataset", required=True)
        parser.add_argument(
            "--limit", type=positive, default=DEFAULT_LIMIT, help="default: %(default)s"
        )
        add_format_option(parser, "text", "json")

    def handle(self, *args: Any, words: list[str], **options: Any) -> None:
        dataset = Dataset.named(options["dataset"])
        if dataset.jobs.active().filter(kind=SUGGEST.name).exists():
            self.stderr.write("Tags are being suggested, so some pictures may be missed.", str)
        elif suggestions.lacks_any(dataset):
            suggestions.bring_up_to_date(dataset, Runner())
        search = Search(dataset, " ".join(words), tagged_items(dataset))
        ids = search.best_ids(dataset.items.all(), options["limit"] + 1)
        hits = [
            {"id": item.external_id, "file": item.file_name, "why": "; ".join(why)}
            for item, why in search.explained(ids[: options["limit"]])
        ]
        if options["format"] == "json":
            self.write_json(hits)
        else:
            for hit in hits:
                self.stdout.write(f"{hit['file'] or hit['id']}: {hit['why']}")
        if not hits:
            self.stderr.write("Nothing matches.", str)
        elif len(ids) > len(hits):
            self.stderr.write(f"These are the best {len(hits):,}. For more, raise --limit.", str)
