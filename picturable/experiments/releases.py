"""`picturable.load`: a release's items, gold and runs."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from picturable import names
from picturable.errors import Refusal
from picturable.experiments.results import Evaluation
from picturable.experiments.scoring import Answers, evaluate
from picturable.files import open_file
from picturable.formats.datasets.trees import Archive, Folder, Tree
from picturable.formats.releases import tables
from picturable.formats.releases.manifest import (
    MANIFEST,
    Manifest,
    folder_of_release,
    read_manifest,
)
from picturable.measures.judged import Judgment
from picturable.measures.summaries import Estimates

if TYPE_CHECKING:
    from PIL.Image import Image

Opener = Callable[[], AbstractContextManager[Tree]]


@dataclass(frozen=True)
class Release:
    manifest: Manifest = field(repr=False)
    items: list[dict[str, Any]] = field(repr=False)
    gold: dict[str, list[list[str]]] = field(repr=False)
    """Each voter's tags, by item id."""
    seeds: dict[str, list[dict[str, list[str]]]] = field(repr=False)
    """For each run's name, the answers of each of its seeds."""
    judgments: dict[str, list[Judgment]] = field(repr=False)
    _marked_gold: dict[str, list[list[str]]] = field(repr=False)
    """The part of the gold that the card's table counts."""
    _open: Opener = field(repr=False)

    @property
    def runs(self) -> dict[str, dict[str, list[str]]]:
        """Each run's tags by item id. A run with several seeds has those of its first."""
        return {name: seeds[0] for name, seeds in self.seeds.items()}

    def split(self, name: str) -> Self:
        """Returns the part of the release that is in one split, or in "all"."""
        items = [item for item in self.items if name in (item["split"], "all")]
        if not items:
            known = dict.fromkeys(item["split"] or "all" for item in self.items)
            raise names.not_found("split", name, known)
        ids = {item["id"] for item in items}

        def narrowed(by_id: dict[str, Any]) -> dict[str, Any]:
            return {item: value for item, value in by_id.items() if item in ids}

        seeds = {name: list(map(narrowed, seeds)) for name, seeds in self.seeds.items()}
        gold, judgments = narrowed(self.gold), narrowed(self.judgments)
        return replace(self, items=items, gold=gold, seeds=seeds, judgments=judgments)

    def evaluate(
        self, answers: str | Answers, measures: str | Iterable[str] = ("f1@10",), **options: Any
    ) -> Evaluation:
        """Scores a run by its name, or your own answers, with the items' languages and texts."""
        if isinstance(answers, str) and answers not in self.seeds:
            raise names.not_found("run", answers, self.seeds)
        known: dict[str, Any] = {
            "language": {item["id"]: item["language"] for item in self.items},
            "texts": {item["id"]: f"{item['title']}\n{item['text']}" for item in self.items},
            "judgments": self.judgments if self.manifest.judgments else None,
        }
        measures = [measures] if isinstance(measures, str) else list(measures)
        if not any("in_text" in name for name in measures):
            del known["texts"]
        given = self.seeds[answers] if isinstance(answers, str) else answers
        return evaluate(self.gold, given, measures, **known | options)

    def table(self, match: str | None = None) -> dict[str, Estimates]:
        """Computes the scores of the release's card, or those of another matching."""
        part = replace(self, gold=self._marked_gold).split(self.manifest.split)
        options = {"match": match or self.manifest.match, "averaging": self.manifest.averaging}
        results = {
            name: part.evaluate(name, self.manifest.measures, **options) for name in self.seeds
        }
        return {
            name: Estimates(
                scores=result.scores,
                intervals={measure: list(ends) for measure, ends in result.intervals.items()},
                sizes=result.sizes,
                deviations=result.deviations,
            )
            for name, result in results.items()
        }

    def pictures(self) -> Iterator[tuple[str, "Image"]]:
        """Yields each item's id with its picture."""
        from picturable.images import decoding

        if not self.manifest.has_pictures:
            raise Refusal("This release has only the addresses of its pictures.")
        ids, table = {item["id"] for item in self.items}, tables.items_table(self.manifest)
        with self._open() as tree:
            for row in tables.read_rows(tree, _folder_in(tree), table, ["id", "image"]):
                if row["id"] in ids:
                    yield row["id"], decoding.decode(row["image"]["bytes"])


def load(folder: str | PathLike[str]) -> Release:
    """Reads a release from its folder or its zip."""
    return read_release(partial(_opened, Path(folder)))


def read_release(open_tree: Opener) -> Release:
    with open_tree() as tree:
        folder = _folder_in(tree)
        manifest, read = read_manifest(tree, folder), partial(tables.read_rows, tree, folder)
        table = tables.items_table(manifest)
        columns = (name for name in table.columns if table.columns[name].kind != tables.PICTURE)
        items = list(read(table, columns))
        gold, marked_gold, judgments = defaultdict(list), defaultdict(list), defaultdict(list)
        answers: defaultdict[tuple[str, int], dict[str, list[str]]] = defaultdict(dict)
        for row in read(tables.VOTES) if manifest.gold else ():
            gold[row["id"]].append(row["tags"])
            marked = zip(row["tags"], row["marks"], strict=True)
            marked_gold[row["id"]].append(
                [tag for tag, mark in marked if manifest.mark in ("", mark)]
            )
        for row in read(tables.RUNS) if manifest.runs else ():
            answers[row["name"], row["seed"]][row["id"]] = row["tags"]
        for row in read(tables.JUDGMENTS) if manifest.judgments else ():
            judgments[row["id"]].append(Judgment(row["tag"], row["right"], row["wrong"]))
    seeds = {run.name: [answers[run.name, seed] for seed in run.seeds] for run in manifest.runs}
    return Release(
        manifest, items, dict(gold), seeds, dict(judgments), dict(marked_gold), open_tree
    )


def _folder_in(tree: Tree) -> str:
    folder = folder_of_release(tree)
    if folder is None:
        raise Refusal(f"{tree.description} is not a release: it has no {MANIFEST}.")
    return folder


@contextmanager
def _opened(path: Path) -> Iterator[Tree]:
    if path.suffix.casefold() == ".zip" and not path.is_dir():
        with open_file(path) as file:
            yield Archive(file)
    else:
        yield Folder(path)
