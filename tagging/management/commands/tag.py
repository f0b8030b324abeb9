import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tqdm import tqdm

from common.commands import (
    PicturableCommand,
    add_encoding_option,
    add_format_option,
    add_language_option,
    add_pairs_option,
    text_from,
)
from corpus.models import Dataset
from picturable.errors import Refusal, Rejection
from picturable.files import open_file
from picturable.formats.datasets.entries import Options, Photo
from picturable.formats.datasets.records import Record, is_address
from picturable.formats.datasets.trees import Archive, Folder
from picturable.formats.knowledge.vocabularies import read_block_list
from picturable.formats.photos.downloads import deliveries
from picturable.formats.photos.embedding import check_exiftool
from picturable.formats.photos.folders import (
    SIDECAR,
    photo_at,
    photos_among,
    read_photos,
)
from picturable.formats.photos.records import (
    Keywords,
    PhotoContents,
    metadata_of,
    most_bytes_of,
    picture_in,
    read_photo,
)
from picturable.formats.photos.writing import KeywordWriter
from picturable.images import decoding
from picturable.images.raw import is_raw
from picturable.systems.base import Tag
from picturable.systems.documents import document_of
from picturable.systems.tagging import Tagged
from picturable.text.keys import Key
from picturable.text.languages import ENGLISH
from tagging.corrections import rejections
from tagging.corrections.rejections import Verdicts
from tagging.predict import tags as predict
from tagging.predict.folder_lessons import learn_from
from tagging.predict.folders import Request, TaggedPhoto, tag_photo, tag_photos
from tagging.predict.inputs import at_address


class Command(PicturableCommand):
    help = "Tag a picture, a web page or a folder of pictures, and write the tags as keywords."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "image", metavar="SOURCE", help="a picture's file, a page's address, or a folder"
        )
        parser.add_argument("--text", metavar="FILE", help="plain text, or - for standard input")
        parser.add_argument("--title", default="")
        parser.add_argument("--image-offset", type=int, help="where the picture stands in the text")
        parser.add_argument(
            "--system", help=f"or a run's name or number (default: {predict.DEFAULT_SYSTEMS})"
        )
        parser.add_argument("--dataset", help="use a model that was trained on this one")
        parser.add_argument(
            "--learn", action="store_true", help="learn from the keywords that a folder already has"
        )
        add_pairs_option(parser, "--set", "NAME=VALUE", "such as k=5 or threshold=0.3")
        parser.add_argument("--vocabulary", metavar="FILE", help="or the number of an added one")
        parser.add_argument(
            "--strict", action="store_true", help="give only the vocabulary's terms"
        )
        parser.add_argument("--block", type=Path, metavar="FILE", help="tags to drop, one a line")
        target = parser.add_mutually_exclusive_group()
        target.add_argument("--write", action="store_true", help="add the tags to XMP sidecars")
        target.add_argument("--embed", action="store_true", help="add the tags to the pictures")
        target.add_argument(
            "--undo", action="store_true", help="take back the keywords that nobody has checked"
        )
        parser.add_argument(
            "--from",
            type=Path,
            metavar="ZIP",
            help="take the tags from a download of XMP sidecars, in place of a tagger",
        )
        parser.add_argument("--dry-run", action="store_true", help="only say what would be written")
        add_language_option(parser, "of the text (default: detected)")
        add_encoding_option(parser)
        add_format_option(parser, "text", "json")

    def handle(self, *args: Any, image: str, **options: Any) -> None:
        _check_options(image, options)
        path, writer = Path(image), None
        if options["write"] or options["embed"] or options["undo"]:
            writer = KeywordWriter(
                path.parent if Folder(path).is_one_file else path,
                embeds=options["embed"],
                is_dry_run=options["dry_run"],
                encoding=options["encoding"],
            )
        try:
            if writer and options["undo"]:
                _undo(path, writer)
            elif options["from"]:
                self._merge(path, writer, options)
            else:
                self._tag(image, writer, options)
        finally:
            # Files may have been changed before an interrupt or an error.
            if writer and (writer.has_outcomes or sys.exception() is None):
                self.stderr.write(writer.summary(), str)
        if writer and writer.failures:
            raise Refusal("\n".join(writer.failures))

    def _tag(self, source: str, writer: KeywordWriter | None, options: dict[str, Any]) -> None:
        blocked = read_block_list(options["block"], options["encoding"]) if options["block"] else []
        request = Request(
            options["system"],
            options["dataset"],
            tuple(options["set"]),
            options["vocabulary"],
            options["strict"],
            frozenset(blocked),
            options["language"],
            options["encoding"],
            has_verdicts=not is_address(source) and rejections.prepare(),
        )
        dataset = Dataset.named(request.dataset) if request.dataset else None
        if not options["learn"] and (model := predict.model_for(request.system, dataset)):
            self.stderr.write(f"The model is that of run {model.pk}, {model}.", str)
        if is_address(source):
            document = at_address(source).document(request.language)
            self._show(request.tagger().tag(document), options["format"])
        elif Path(source).is_dir():
            if options["text"] or options["title"] or options["image_offset"] is not None:
                raise Refusal("--text, --title and --image-offset are for one picture.")
            with TemporaryDirectory() as learnt:
                if options["learn"]:
                    request, tree = replace(request, learnt=Path(learnt)), Folder(Path(source))
                    request.tagger()  # A wrong setting is refused before the long learning.
                    photos = photos_among(tree, tree.names)
                    self.stderr.write(learn_from(tree.root, photos, request, Path(learnt)), str)
                self._tag_folder(Path(source), request, writer, options["format"])
        else:
            self._tag_file(Path(source), request, writer, options)

    def _merge(self, path: Path, writer: KeywordWriter | None, options: dict[str, Any]) -> None:
        tree, key = Folder(path), Key(options["language"] or ENGLISH)
        photos = [photo_at(path)] if tree.is_one_file else photos_among(tree, tree.names)
        rows, passed_over = [], []
        rejections.prepare()
        with open_file(options["from"]) as file:
            results = deliveries(Archive(file), path.parent if tree.is_one_file else path, photos)
            for result in tqdm(results, "Merging", unit=" pictures"):
                if isinstance(result, Rejection):
                    passed_over += [] if tree.is_one_file else [result]
                    continue
                keywords = Keywords.in_files(
                    metadata_of(tree, result.photo, options["encoding"])[0]
                )
                pixels = decoding.digest_of_pixels(picture_in(tree, result.photo.picture))
                # The download may be older than a rejection.
                allowed = Verdicts(pixels).allowed([mark.name for mark in result.marks], keywords)
                marks = [mark for mark in result.marks if mark.name in allowed]
                deleted = key.distinct(keywords.deleted)
                tags = [Tag(mark.name) for mark in marks if key(mark.name) not in deleted]
                rows.append((result.photo, tags))
                if writer:
                    writer.write(result.photo, marks, key)
        self._report(rows, passed_over, options["format"])
        if not rows:
            raise Refusal(f"{options['from']} has no tags for {path}.")

    def _tag_file(
        self, path: Path, request: Request, writer: KeywordWriter | None, options: dict[str, Any]
    ) -> None:
        with open_file(path) as file:
            most = most_bytes_of(path.name)
            content = (
                picture_in(Folder(path), path.name) if is_raw(path.name) else file.read(most + 1)
            )
        if len(content) > most:
            raise Refusal(f"The picture is over {most // 10**6} MB.")
        picture = decoding.decode(content)
        photo, title, offset = photo_at(path), options["title"], options["image_offset"]
        own = photo._replace(article="") if options["text"] else photo
        # A pipe cannot be read a second time, for its metadata.
        contents = PhotoContents(Record(photo.id, photo.picture, ""), Keywords(), {}, [])
        if path.is_file():
            contents = read_photo(Folder(path), own, Options(encoding=request.encoding))
        record = contents.all_texts
        if options["text"]:
            text = text_from(options["text"], request.encoding)
        else:
            text, title = record.text, title or record.title
            offset = record.image_offset if offset is None else offset
        document = document_of(picture, text, title, offset, request.language)
        verdicts = Verdicts(decoding.digest_of_pixels(content) if request.has_verdicts else "")
        result = tag_photo(photo, document, contents, request.tagger(), verdicts)
        self._show(result.tagged, options["format"])
        if writer:
            writer.write(photo, result.marks, result.key)

    def _show(self, tagged: Tagged, output_format: str) -> None:
        if tagged.note:
            self.stderr.write(tagged.note, str)
        if output_format == "json":
            self.write_json(tagged.to_json())
            return
        width = max((len(tag.text) for tag in tagged.tags), default=0)
        for tag in tagged.tags:
            confidence = "" if tag.confidence is None else f"{tag.confidence:.0%}"
            self.stdout.write(
                f"{tag.text:<{width}}  {confidence:>4}  {', '.join(tag.reasons)}".rstrip()
            )

    def _tag_folder(
        self, folder: Path, request: Request, writer: KeywordWriter | None, output_format: str
    ) -> None:
        results = list(_results(folder, request, writer))
        done = [result for result in results if isinstance(result, TaggedPhoto)]
        for note in dict.fromkeys(result.tagged.note for result in done if result.tagged.note):
            self.stderr.write(note, str)
        passed_over = [result for result in results if isinstance(result, Rejection)]
        self._report([(one.photo, one.tagged.tags) for one in done], passed_over, output_format)
        if not done:
            raise Refusal(f"{folder} has no picture that could be tagged.")

    def _report(
        self, rows: list[tuple[Photo, list[Tag]]], passed_over: list[Rejection], output_format: str
    ) -> None:
        if output_format == "json":
            self.write_json(
                [{"file": one.where, "tags": [tag._asdict() for tag in tags]} for one, tags in rows]
            )
        else:
            for photo, tags in rows:
                self.stdout.write(f"{photo.where}: {', '.join(tag.text for tag in tags)}")
        for row in passed_over:
            reason = self.with_option(row.reason, row.field)
            self.stderr.write(f"Passed over {row.where}: {reason}", str)
        if rows:
            self.stderr.write(f"{len(rows):,} tagged, {len(passed_over):,} passed over.", str)


def _check_options(source: str, options: dict[str, Any]) -> None:
    def first_given(*names: str) -> str | None:
        return next((f"--{name}" for name in names if options[name]), None)

    if is_address(source) and (option := first_given("text", "write", "embed", "undo", "from")):
        raise Refusal(f"{option} is for files, not for a page's address.")
    if options["undo"] and options["from"]:
        raise Refusal("--undo takes back all unchecked keywords, so it does not go with --from.")
    for_tagger = first_given(
        "text", "title", "system", "dataset", "set", "vocabulary", "strict", "block", "learn"
    )
    if for_tagger and (option := first_given("undo", "from")):
        raise Refusal(f"{option} runs no tagger, so it does not go with {for_tagger}.")
    if options["learn"] and (option := first_given("system", "dataset")):
        raise Refusal(f"--learn makes a tagger of its own, so it does not go with {option}.")
    if options["learn"] and not Path(source).is_dir():
        raise Refusal("--learn needs a folder of pictures to learn from.")
    if options["embed"]:
        check_exiftool()


def _undo(path: Path, writer: KeywordWriter) -> None:
    tree = Folder(path)
    if not tree.is_one_file:
        photos = photos_among(tree, tree.names)
        sidecars = [name for name in tree.names if name.casefold().endswith(SIDECAR)]
    elif path.suffix.casefold() == SIDECAR:
        photos, sidecars = [], [path.name]
    else:
        photos = [photo_at(path)]
        sidecars = photos[0].sidecars
    writer.undo(tqdm(photos, "Undoing", unit=" pictures"), sidecars)


def _results(
    folder: Path, request: Request, writer: KeywordWriter | None
) -> Iterator[TaggedPhoto | Rejection]:
    tree = Folder(folder)
    entries = list(read_photos(tree, tree.names, Options()))
    photos = [entry for entry in entries if isinstance(entry, Photo)]
    results = tqdm(tag_photos(folder, photos, request), "Tagging", len(photos), unit=" pictures")
    for result, photo in zip(results, photos, strict=True):
        if writer and isinstance(result, TaggedPhoto):
            writer.write(photo, result.marks, result.key)
        elif writer and photo.sidecars:
            writer.mend(photo)
        yield result
    yield from (entry for entry in entries if isinstance(entry, Rejection))
