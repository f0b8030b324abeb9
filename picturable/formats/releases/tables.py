"""The Parquet tables of a release."""

import json
import posixpath
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from picturable.batches import batched
from picturable.errors import Refusal
from picturable.formats.answer_files import MAX_GUESSES
from picturable.formats.datasets.trees import Tree
from picturable.formats.releases.manifest import Manifest
from picturable.formats.tag_files.answer import MAX_TAG_LENGTH
from picturable.formats.zips import Pipe

# Hugging Face keeps the name "all" for itself.
NO_SPLIT = "unsplit"
VOTER_PREFIX = "voter-"
TEXT, NUMBER, PICTURE = "string", "int64", "picture"
PICTURES_PER_GROUP, ROWS_PER_GROUP = 100, 5000


class Column(NamedTuple):
    kind: str
    meaning: str
    is_list: bool = False
    is_optional: bool = False
    """A release may lack such a column."""
    may_be_null: bool = False


class Table(NamedTuple):
    name: str
    columns: dict[str, Column]
    paths: dict[str, str]
    """The table's files, by the split under which Hugging Face loads each."""


ITEM_COLUMNS = {
    "id": Column(TEXT, "The item's id"),
    "image": Column(TEXT, "The picture's address, if it has one"),
    "title": Column(TEXT, "The text's title"),
    "text": Column(TEXT, "The text around the picture"),
    "image_offset": Column(NUMBER, "Where the picture stands in the text, in code points"),
    "language": Column(TEXT, "An ISO 639-1 code"),
    "split": Column(TEXT, "train, dev, test or empty"),
    "group": Column(TEXT, "Items of one group belong on one side of a split"),
    "caption": Column(TEXT, "The picture's caption, which no system sees at test time"),
    "alt": Column(TEXT, "The picture's alternative text"),
    "source_url": Column(TEXT, "The page that has the picture"),
    "license": Column(TEXT, "The picture's licence"),
    "credit": Column(TEXT, "Whom to credit for the picture"),
}
VOTES = Table(
    "votes",
    {
        "id": ITEM_COLUMNS["id"],
        "voter": Column(
            TEXT, "A pseudonym, which is the same for all of one person's votes", may_be_null=True
        ),
        "tags": Column(TEXT, "The voter's tags, best first", is_list=True),
        "starts": Column(NUMBER, "Where each tag starts in the text, or -1", is_list=True),
        "ends": Column(NUMBER, "Where each tag ends in the text, or -1", is_list=True),
        "marks": Column(TEXT, "For each tag: shows, about or empty", is_list=True),
        "raw_tags": Column(
            TEXT, "The tags as given, before any were merged or dropped", True, is_optional=True
        ),
    },
    {NO_SPLIT: "votes.parquet"},
)
RUNS = Table(
    "runs",
    {
        "name": Column(TEXT, "The run's name"),
        "seed": Column(NUMBER, "The run's seed"),
        "id": ITEM_COLUMNS["id"],
        "tags": Column(TEXT, "The run's tags, best first", is_list=True),
    },
    {NO_SPLIT: "runs.parquet"},
)
JUDGMENTS = Table(
    "judgments",
    {
        "campaign": Column(TEXT, "The judging campaign"),
        "id": ITEM_COLUMNS["id"],
        "tag": Column(TEXT, "A tag that some run gave"),
        "right": Column(NUMBER, "How many judges marked it right"),
        "wrong": Column(NUMBER, "How many judges marked it wrong"),
    },
    {NO_SPLIT: "judgments.parquet"},
)


def items_table(manifest: Manifest) -> Table:
    picture = {"image": Column(PICTURE, "The picture, as a JPEG")} if manifest.has_pictures else {}
    paths = {split: f"items/{split}.parquet" for split in manifest.splits}
    return Table("items", ITEM_COLUMNS | picture, paths)


def tables_of(manifest: Manifest) -> list[Table]:
    """A table with no rows is left out, as Hugging Face cannot load it."""
    others = [(VOTES, manifest.gold), (RUNS, manifest.runs), (JUDGMENTS, manifest.judgments)]
    return [items_table(manifest), *(table for table, has_rows in others if has_rows)]


def parquet_parts(table: Table, rows: Iterable[Mapping[str, Any]]) -> Iterator[bytes]:
    """Yields the bytes of a file while its rows are still being read."""
    import pyarrow
    from pyarrow.parquet import ParquetWriter

    schema, pipe = _schema_of(table), Pipe()
    size = PICTURES_PER_GROUP if "image" in table.columns else ROWS_PER_GROUP
    with ParquetWriter(pipe, schema) as writer:
        for batch in batched(rows, size):
            writer.write_table(pyarrow.Table.from_pylist(batch, schema))
            yield pipe.drain()
    yield pipe.drain()


def read_rows(
    tree: Tree, folder: str, table: Table, columns: Iterable[str] | None = None
) -> Iterator[dict[str, Any]]:
    import pyarrow
    from pyarrow.parquet import ParquetFile

    wanted = list(columns or table.columns)
    optional = {name for name, column in table.columns.items() if column.is_optional}
    for path in table.paths.values():
        try:
            with tree.open(posixpath.join(folder, path)) as file:
                parquet = ParquetFile(file)
                present = [name for name in wanted if name in parquet.schema_arrow.names]
                if missing := set(wanted) - set(present) - optional:
                    raise Refusal(f"{path} has no column “{min(missing)}”.")
                for batch in parquet.iter_batches(PICTURES_PER_GROUP, columns=present):
                    is_of_tags = table.name != "items"
                    yield from (_checked(batch, table, path) if is_of_tags else batch).to_pylist()
        except FileNotFoundError:
            raise Refusal(f"The release has no {path}.") from None
        except (OSError, pyarrow.ArrowException):
            raise Refusal(f"{path} is damaged.") from None


def _checked(batch: Any, table: Table, path: str) -> Any:
    """Holds a table of tags to the limits that files of tags have. Items have their own checks."""
    import pyarrow
    from pyarrow import compute

    batch = batch.cast(pyarrow.schema(map(_schema_of(table).field, batch.schema.names)))
    for name in batch.schema.names:
        column, values = table.columns[name], batch.column(name)
        has_nulls = values.null_count and not (column.may_be_null or column.is_optional)
        if column.is_list:
            if (compute.max(compute.list_value_length(values)).as_py() or 0) > MAX_GUESSES:
                raise Refusal(f"{path} has a row with more than {MAX_GUESSES:,} {name}.")
            values = compute.list_flatten(values)
        if has_nulls or (column.is_list and values.null_count):
            raise Refusal(f"{path} has an empty value in the column “{name}”.")
        if (
            "tag" in name
            and (compute.max(compute.utf8_length(values)).as_py() or 0) > MAX_TAG_LENGTH
        ):
            raise Refusal(f"{path} has a tag of more than {MAX_TAG_LENGTH} characters.")
        if column.kind == TEXT and compute.any(compute.match_substring(values, "\0")).as_py():
            raise Refusal(f"{path} has a NUL character in the column “{name}”.")
    return batch


def _schema_of(table: Table) -> Any:
    import pyarrow

    types = {
        TEXT: pyarrow.string(),
        NUMBER: pyarrow.int64(),
        PICTURE: pyarrow.struct({"bytes": pyarrow.binary(), "path": pyarrow.string()}),
    }
    fields = {
        name: pyarrow.list_(types[column.kind]) if column.is_list else types[column.kind]
        for name, column in table.columns.items()
    }
    # This note makes Hugging Face decode the column as pictures.
    pictures = {
        name: {"_type": "Image"} for name, column in table.columns.items() if column.kind == PICTURE
    }
    note = {"huggingface": json.dumps({"info": {"features": pictures}})}
    return pyarrow.schema(fields, note if pictures else None)
