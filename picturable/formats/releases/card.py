"""A release's dataset card, and its table of scores, in Markdown."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from picturable.formats.releases.manifest import GoldFacts, Manifest
from picturable.formats.releases.study import Method, paragraph
from picturable.formats.releases.tables import tables_of
from picturable.measures.summaries import Estimates, Figure

CARD = "README.md"
MAX_LICENCES_SHOWN = 20
NOT_SETTINGS = ("instructions", "synonyms", "votes", "study", "items_kept")
ORIGINS = {
    "captions": "is the content words of each picture's caption, which count as one voter",
    "people": "is the tags that people gave",
    "model": "is model-labelled: a model or a script gave some or all of its tags",
    "keywords": "is the keywords that the pictures came with",
    "assisted": "is assisted: people corrected a tagger's suggestions, so it favours that tagger",
}


class Findings(NamedTuple):
    languages: list[str]
    licences: Mapping[str, int]
    method: Method | None
    scores: Mapping[str, Estimates]


def card(manifest: Manifest, findings: Findings) -> str:
    sections = [
        _front_matter(manifest, findings),
        *_introduction(manifest),
        *(_gold(manifest.gold, findings.method) if manifest.gold else ()),
        *(_scores(manifest, findings.scores) if findings.scores else ()),
        *_licences(findings.licences),
        *_files(manifest),
    ]
    return "\n\n".join(sections) + "\n"


def scores_table(scores: Mapping[str, Estimates], measures: Sequence[str]) -> str:
    """The rows are in the order of the first measure, which also has its interval."""
    first = measures[0]

    def cells(name: str) -> list[str]:
        figures = [Figure.of(scores[name], measure) for measure in measures]
        interval = figures[0].interval if figures[0] else "–"
        return [name, *(str(figure or "–") for figure in figures), interval]

    ranked = sorted(scores, key=lambda name: (-round(scores[name]["scores"][first], 9), name))
    return _table(["System", *measures, f"95% interval of {first}"], map(cells, ranked))


def _front_matter(manifest: Manifest, findings: Findings) -> str:
    """Each value is written as JSON, which is also YAML."""
    configs = [
        {
            "config_name": table.name,
            "default": table.name == "items",
            "data_files": [{"split": split, "path": path} for split, path in table.paths.items()],
        }
        for table in tables_of(manifest)
    ]
    values = {
        "pretty_name": manifest.dataset,
        "language": findings.languages,
        "task_categories": ["image-to-text"],
        "configs": configs,
    }
    return "\n".join(["---", *(f"{name}: {json.dumps(values[name])}" for name in values), "---"])


def _introduction(manifest: Manifest) -> Iterator[str]:
    sizes = ", ".join(f"{split} {size:,}" for split, size in manifest.splits.items())
    yield f"# {_plain(manifest.dataset)}"
    yield f"Pictures with the text around them, for tagging. The items are: {sizes}."
    yield '```python\nfrom datasets import load_dataset\n\nitems = load_dataset("FOLDER")\n```'
    if not manifest.has_pictures:
        yield "The pictures are not included. `image` has a picture's address, if it is known."
    if manifest.has_hidden_items:
        yield (
            "The test gold is hidden. Items outside train and dev have no votes, judgments, "
            "caption, alternative text, credit, source or address."
        )


def _gold(gold: GoldFacts, method: Method | None) -> Iterator[str]:
    yield "## Gold"
    yield (
        f"The gold `{gold.name}@{gold.version}` {ORIGINS[gold.origin]}. "
        f"Systems give {gold.profile.label}."
    )
    if gold.sampled:
        yield f"It is not a random sample: it takes first the items {_plain(gold.sampled)}."
    if method:
        yield "### How it was made"
        yield _plain(paragraph(method, is_model_labelled=gold.origin == "model"))
    rules = {name: value for name, value in gold.protocol.items() if name not in NOT_SETTINGS}
    if rules:
        yield "### Protocol"
        rows = ([_label(name), _setting(value)] for name, value in sorted(rules.items()))
        yield _table(["Setting", "Value"], rows)
    if synonyms := gold.protocol.get("synonyms"):
        yield "### Synonyms"
        yield "Where a picture had several tags of a line, they became the first of those."
        yield "\n".join(f"- {_plain(line)}" for line in str(synonyms).splitlines())
    if instructions := gold.protocol.get("instructions"):
        yield "### Instructions"
        yield "\n".join(f"> {_plain(line)}".rstrip() for line in instructions.splitlines())


def _scores(manifest: Manifest, scores: Mapping[str, Estimates]) -> Iterator[str]:
    yield "## Scores"
    yield (
        f"These are percentages on the split `{manifest.split}`, with {manifest.match} matching "
        f"under key {manifest.key} and the averaging `{manifest.averaging}`. "
        "A row of several seeds has their mean ± their standard deviation."
    )
    if manifest.mark:
        yield f"Only the gold tags that are marked `{manifest.mark}` count."
    yield scores_table(scores, manifest.measures)
    if any(judgments.is_model_labelled for judgments in manifest.judgments):
        yield "The judgments are model-labelled."
    yield (
        f"Picturable {manifest.version} or later computes this table again from these files alone:"
    )
    yield "```sh\npicturable score FOLDER\n```"


def _licences(licences: Mapping[str, int]) -> Iterator[str]:
    yield "## Licences"
    yield "Each picture keeps its own licence, which stands in its row with its credit."
    commonest = sorted(licences, key=lambda name: (-licences[name], name))[:MAX_LICENCES_SHOWN]
    rows = ([name or "not stated", f"{licences[name]:,}"] for name in commonest)
    yield _table(["Licence", "Pictures"], rows)


def _files(manifest: Manifest) -> Iterator[str]:
    yield "## Files"
    yield "`picturable import FOLDER --dataset NAME` reads all of this into Picturable."
    for table in tables_of(manifest):
        yield f'### {table.name}\n\n`load_dataset("FOLDER", "{table.name}")`'
        yield _table(["Column", "Holds"], ([name, c.meaning] for name, c in table.columns.items()))


def _label(setting: str) -> str:
    return setting.replace("annotators_per", "annotators_wanted_per").replace("_", " ")


def _setting(value: object) -> str:
    return {True: "yes", False: "no"}[value] if isinstance(value, bool) else str(value or "none")


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *([*map(_plain, row)] for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _plain(text: str) -> str:
    """Escapes what would start a link, a picture, HTML or a new cell."""
    return re.sub(r"([\\`\[\]<|&])", r"\\\1", " ".join(text.split()))
