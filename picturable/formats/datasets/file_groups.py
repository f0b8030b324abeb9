"""Layouts where an item is several files of one stem: img2dataset, WebDataset and the BBC set."""

import io
import posixpath
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from typing import Any

from picturable.errors import Refusal, Rejection
from picturable.formats.datasets.entries import Entries, Options, PageLink, Row
from picturable.formats.datasets.guessing import caption_as_text
from picturable.formats.datasets.trees import MAX_PICTURE_BYTES, Tree, is_visible, tar_files
from picturable.formats.jsonl import parse_json
from picturable.formats.lines import decoded_lines
from picturable.formats.pages.sites import address_of
from picturable.formats.storable import check_storable
from picturable.images.decoding import PICTURE_SUFFIXES

PAGES = (".html", ".htm", ".xhtml")
NOTES = (".json", ".txt")

Sample = Mapping[str, str]
"""The paths of one item's files, by extension."""


def by_stem(paths: Iterable[str]) -> dict[str, Sample]:
    samples: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for path in paths:
        stem, ending = posixpath.splitext(path)
        samples[stem][ending.casefold()] = path
    return dict(samples)


def first_of(sample: Sample, endings: Sequence[str]) -> str | None:
    return next((sample[ending] for ending in endings if ending in sample), None)


def read_folders(tree: Tree, paths: Sequence[str], options: Options) -> Entries:
    for stem, sample in by_stem(paths).items():
        if picture := first_of(sample, PICTURE_SUFFIXES):
            try:
                notes = {
                    ending: tree.read(sample[ending], f"Its {ending} file")
                    for ending in NOTES
                    if ending in sample
                }
                yield Row(tree.short(picture), _fields(tree.short(stem), picture, notes, options))
            except Refusal as refusal:
                yield Rejection.of(tree.short(picture), refusal)
        elif all(ending in sample for ending in NOTES):
            yield Rejection(tree.short(stem), "There is no picture of this name.")


def read_shards(tree: Tree, paths: Sequence[str], options: Options) -> Entries:
    """Streams each shard once. WebDataset stores a sample's files next to each other."""
    for path in paths:
        with tree.open(path) as shard:
            files = (
                (*_key_and_ending(name), content.read(MAX_PICTURE_BYTES + 1))
                for name, content in tar_files(shard, tree.short(path), None)
                if is_visible(name)
            )
            for stem, group in groupby(files, lambda file: file[0]):
                where = f"{tree.short(path)}, {stem}"
                parts = {ending.casefold(): content for _, ending, content in group}
                endings = [
                    *PICTURE_SUFFIXES,
                    *(ending for ending in parts if ending.endswith(PICTURE_SUFFIXES)),
                ]
                picture = next((parts[ending] for ending in endings if ending in parts), None)
                try:
                    if picture is None:
                        raise Refusal("The sample has no picture.")
                    yield Row(where, _fields(stem, picture, parts, options))
                except Refusal as refusal:
                    yield Rejection.of(where, refusal)


def read_bbc(tree: Tree, paths: Sequence[str], options: Options) -> Entries:
    """Reads the BBC layout: an article (.html), its picture (.jpg) and its caption (.txt)."""
    for stem, sample in by_stem(paths).items():
        if page := first_of(sample, PAGES):
            where, picture = tree.short(page), first_of(sample, PICTURE_SUFFIXES)
            try:
                if picture is None:
                    raise Refusal("There is no picture of the same name.")
                note = tree.read(sample[".txt"], "Its caption") if ".txt" in sample else b""
                caption = _text(note, "Its caption", options).strip()
                yield PageLink(
                    where, address_of(page), tree.short(stem), address_of(picture), caption
                )
            except Refusal as refusal:
                yield Rejection.of(where, refusal)


def _key_and_ending(path: str) -> tuple[str, str]:
    """Splits a path at the first dot of the file's name, as WebDataset does."""
    folder, name = posixpath.split(path)
    key, dot, ending = name.partition(".")
    return posixpath.join(folder, key), dot + ending


def _fields(
    stem: str, picture: str | bytes, notes: Mapping[str, bytes], options: Options
) -> dict[str, Any]:
    """Builds an item's fields from its .json and .txt files.

    img2dataset stores the picture's address under `url`, and the caption in both files.
    """
    fields = parse_json(_text(notes[".json"], "Its .json", options)) if ".json" in notes else {}
    if not isinstance(fields, dict):
        raise Refusal("Its .json must hold one object.")
    check_storable(fields)
    if ".txt" in notes and (note := _text(notes[".txt"], "Its .txt", options)).strip():
        has_own_caption = str(fields.get("caption") or note).strip() != note.strip()
        fields.setdefault("text" if has_own_caption else "caption", note)
    if "url" in fields and "url" not in options.mapping.values():
        fields.setdefault("source_url", fields.pop("url"))
    named = {"id": fields.get("key") or stem, **fields, "image": picture}
    return caption_as_text(named, options.mapping)


def _text(content: bytes, name: str, options: Options) -> str:
    return "".join(decoded_lines(io.BytesIO(content), name, options.encoding))
