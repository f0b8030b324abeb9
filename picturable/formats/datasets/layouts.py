"""Detecting a source's layout from its file names."""

import posixpath
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from picturable.errors import Refusal
from picturable.formats.datasets import file_groups, listed_items, web_archives
from picturable.formats.datasets.entries import Entries, Options, Row
from picturable.formats.datasets.file_groups import NOTES, PAGES, by_stem, first_of
from picturable.formats.datasets.listings import READERS
from picturable.formats.datasets.trees import Archive, Tree
from picturable.formats.jsonl import JSONL_SUFFIXES
from picturable.formats.photos.folders import photos_among, read_photos
from picturable.formats.releases.manifest import folder_of_release, read_manifest
from picturable.formats.releases.tables import items_table
from picturable.images.decoding import PICTURE_SUFFIXES


class Layout(NamedTuple):
    label: str
    reader: Callable[[Tree, Sequence[str], Options], Entries]
    paths: Sequence[str]


def layout_of(tree: Tree, options: Options | None = None) -> Layout:
    """Returns the first layout that fits. Signs that seldom occur by chance are tested first."""
    names = tree.names
    plain_folder = Layout(
        "pictures with texts beside or inside them, or with none", read_photos, names
    )
    if options and options.is_plain_folder:
        return plain_folder
    if (folder := folder_of_release(tree)) is not None:
        paths = items_table(read_manifest(tree, folder)).paths.values()
        listed = [posixpath.join(folder, path) for path in paths]
        return Layout("a release, with its gold and runs", _read_release, listed)

    def with_suffix(*suffixes: str) -> list[str]:
        return [name for name in names if name.casefold().endswith(suffixes)]

    # Excel keeps a lock file “~$NAME” beside an open workbook.
    listings = [
        name for name in with_suffix(*READERS) if not posixpath.basename(name).startswith("~$")
    ]
    json_lines, pages = with_suffix(*JSONL_SUFFIXES), with_suffix(*PAGES)
    samples_with_picture = [
        sample for sample in by_stem(names).values() if first_of(sample, PICTURE_SUFFIXES)
    ]

    def with_stem(stem: str, among: list[str]) -> list[str]:
        return [name for name in among if PurePosixPath(name).stem.casefold() == stem]

    if with_stem("datapackage", listings) and (warcs := with_suffix(*web_archives.WARC_SUFFIXES)):
        return Layout("a web archive (WACZ)", web_archives.read_warcs, warcs)
    top = [name for name in json_lines if "/" not in tree.short(name)]
    named = (
        with_stem("items", top)
        or top
        or with_stem("items", json_lines)
        or with_stem("items", listings)
    )
    if chosen := named or json_lines:
        return _listed(tree, chosen)
    if warcs := with_suffix(*web_archives.WARC_SUFFIXES):
        return Layout("a web archive (WARC)", web_archives.read_warcs, warcs)
    if shards := with_suffix(".tar"):
        return Layout("WebDataset shards", file_groups.read_shards, shards)
    if metadata := [name for name in with_stem("metadata", listings) if not name.endswith(".json")]:
        return _listed(tree, metadata)
    sheets = [name for name in listings if not name.casefold().endswith(".json")]
    # Parquet is left out, because img2dataset writes a Parquet file of addresses beside the
    # pictures themselves.
    non_parquet_sheets = [name for name in sheets if not name.endswith(".parquet")]
    if len(non_parquet_sheets) == 1 and listed_items.lists_items(tree, non_parquet_sheets[0]):
        return _listed(tree, non_parquet_sheets)
    if 2 * sum(
        bool(first_of(sample, PAGES)) and ".txt" in sample for sample in samples_with_picture
    ) > len(pages):
        return Layout("the BBC layout: article, picture and caption", file_groups.read_bbc, names)
    noted = [sample for sample in samples_with_picture if first_of(sample, NOTES)]
    if 2 * len(noted) > len(samples_with_picture) and any(".json" in sample for sample in noted):
        return Layout(
            "pictures with .txt or .json files beside them", file_groups.read_folders, names
        )
    texts = with_suffix(".txt")
    tables = [name for stem in ("items", "captions", "metadata") for name in with_stem(stem, texts)]
    if _is_plain_folder(tree, pages, listings + tables):
        return plain_folder
    # One or two pages may be a listing's read-me, and a saved site has JSON files of its own.
    if pages and (not sheets or len(pages) > 2):
        return Layout("saved web pages", web_archives.read_saved_pages, pages)
    if not listings and (workbooks := with_suffix(".xls", ".ods", ".numbers")):
        raise Refusal(f"Save {tree.short(workbooks[0])} as xlsx or CSV.")
    # COCO keeps its captions among files of other annotations.
    coco = [name for name in listings if posixpath.basename(name).startswith("captions_")]
    if chosen := sheets or coco or listings or tables or (names if _is_one_listing(tree) else []):
        return _listed(tree, chosen)
    raise Refusal(
        f"{tree.description} has no .jsonl file or other listing ({', '.join(list(READERS)[2:])}), "
        "no pictures, no web pages and no WARC file."
    )


def _read_release(tree: Tree, paths: Sequence[str], options: Options) -> Entries:
    """Converts no markup, because the release's votes have offsets into its texts."""
    listed = listed_items.read_listings(tree, paths, options)
    return (
        entry._replace(is_verbatim=True) if isinstance(entry, Row) else entry for entry in listed
    )


def _is_one_listing(tree: Tree) -> bool:
    """An uploaded file arrives as an archive of one."""
    return tree.is_one_file or (isinstance(tree, Archive) and len(tree.names) == 1)


def _is_plain_folder(tree: Tree, pages: list[str], listings: list[str]) -> bool:
    photos = photos_among(tree, tree.names)
    served = Counter(photo.article for photo in photos if photo.article)
    # Pages that show pictures are saved web pages, unless each is the story of numbered pictures.
    is_saved_site = not all(served[page] for page in pages) or any(
        served[page] == 1 and b"<img" in tree.read(page, "The page").lower() for page in pages
    )
    with_text = served.total() - (sum(served[page] for page in pages) if is_saved_site else 0)
    if 2 * with_text > len(photos):
        return True
    return not listings and not is_saved_site and bool(photos)


def _listed(tree: Tree, paths: list[str]) -> Layout:
    """Returns the layout for a set of listing files.

    Several listings are read together if they are the metadata of an imagefolder, the splits of a
    dataset, or the parts of one Parquet table.
    """
    is_part = [
        PurePosixPath(path).stem.casefold() == "metadata"
        or path.endswith(".parquet")
        or listed_items.split_named_in(tree.short(path))
        for path in paths
    ]
    if not all(is_part):
        depth = min(path.count("/") for path in paths)
        paths = [path for path in paths if path.count("/") == depth]
        if len(paths) > 1:
            found = ", ".join(map(tree.short, paths[:5]))
            raise Refusal(
                f"{tree.description} has several listings ({found}). Keep one, call it “items”, "
                "or name them train, dev and test."
            )
    listed = ", ".join(map(tree.short, paths[:3])) + (", …" if paths[3:] else "")
    noun = "listings" if len(paths) > 1 else "listing"
    return Layout(f"the {noun} {listed}", listed_items.read_listings, paths)
