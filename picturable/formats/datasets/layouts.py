"""Telling from a source's file names how it is laid out."""

import posixpath
from collections.abc import Callable, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from picturable.errors import Refusal
from picturable.formats.datasets import file_groups, listed_items, web_archives
from picturable.formats.datasets.entries import Entries, Options
from picturable.formats.datasets.file_groups import NOTES, PAGES, PICTURES, by_stem, first_of
from picturable.formats.datasets.listings import READERS
from picturable.formats.datasets.trees import Tree
from picturable.formats.jsonl import JSONL_SUFFIXES


class Layout(NamedTuple):
    label: str
    reader: Callable[[Tree, Sequence[str], Options], Entries]
    paths: Sequence[str]


def layout_of(tree: Tree) -> Layout:
    """The first that fits. Signs that are seldom there by chance come first."""
    names = tree.names

    def ending(*suffixes: str) -> list[str]:
        return [name for name in names if name.casefold().endswith(suffixes)]

    # Excel keeps “~$NAME” beside a workbook that is open.
    listings = [name for name in ending(*READERS) if not posixpath.basename(name).startswith("~$")]
    json_lines, pages = ending(*JSONL_SUFFIXES), ending(*PAGES)
    pictured = [each for each in by_stem(names).values() if first_of(each, PICTURES)]

    def called(stem: str, among: list[str]) -> list[str]:
        return [name for name in among if PurePosixPath(name).stem.casefold() == stem]

    top = [name for name in json_lines if "/" not in tree.short(name)]
    named = called("items", top) or top or called("items", json_lines) or called("items", listings)
    if chosen := named or json_lines:
        return _listed(tree, chosen)
    if warcs := ending(*web_archives.WARC_SUFFIXES):
        return Layout("a web archive (WARC)", web_archives.read_warcs, warcs)
    if shards := ending(".tar"):
        return Layout("WebDataset shards", file_groups.read_shards, shards)
    if metadata := [name for name in called("metadata", listings) if not name.endswith(".json")]:
        return _listed(tree, metadata)
    sheets = [name for name in listings if not name.casefold().endswith(".json")]
    # Not Parquet: img2dataset leaves one of addresses beside the pictures themselves.
    typed = [name for name in sheets if not name.endswith(".parquet")]
    if len(typed) == 1 and listed_items.lists_items(tree, typed[0]):
        return _listed(tree, typed)
    if 2 * sum(bool(first_of(each, PAGES)) and ".txt" in each for each in pictured) > len(pages):
        return Layout("the BBC layout: article, picture and caption", file_groups.read_bbc, names)
    if 2 * sum(bool(first_of(each, NOTES)) for each in pictured) > len(pictured):
        return Layout(
            "pictures with .txt or .json files beside them", file_groups.read_folders, names
        )
    # A page or two may be a listing's read-me, and a site has JSON of its own.
    if pages and (not sheets or len(pages) > 2):
        return Layout("saved web pages", web_archives.read_saved_pages, pages)
    if not listings and (workbooks := ending(".xls", ".ods", ".numbers")):
        raise Refusal(f"Save {tree.short(workbooks[0])} as xlsx or CSV.")
    if chosen := sheets or listings or (names if tree.is_one_file else []):
        return _listed(tree, chosen)
    raise Refusal(
        f"{tree.description} has no .jsonl file or other listing ({', '.join(list(READERS)[2:])}), "
        "no pictures with texts beside them, no web pages and no WARC file."
    )


def _listed(tree: Tree, paths: list[str]) -> Layout:
    """Several go together if they are an imagefolder's, splits, or parts of one Parquet table."""
    belong = [
        PurePosixPath(path).stem.casefold() == "metadata"
        or path.endswith(".parquet")
        or listed_items.split_named_in(tree.short(path))
        for path in paths
    ]
    if not all(belong):
        depth = min(path.count("/") for path in paths)
        paths = [path for path in paths if path.count("/") == depth]
        if len(paths) > 1:
            found = ", ".join(map(tree.short, paths[:5]))
            raise Refusal(
                f"{tree.description} has several listings ({found}). Keep one, call it “items”, "
                "or name them train, dev and test."
            )
    listed = ", ".join(map(tree.short, paths[:3])) + (", …" if paths[3:] else "")
    return Layout(
        f"the listing{'s' * (len(paths) > 1)} {listed}", listed_items.read_listings, paths
    )
