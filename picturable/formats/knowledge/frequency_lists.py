"""Word lists with document counts, such as the two of the British National Corpus."""

import re
from collections.abc import Iterable, Iterator

from picturable.errors import Refusal
from picturable.formats.knowledge.sources import Sample, Source
from picturable.text.indexes.frequencies import DocumentCounts
from picturable.text.keys import Key

_KILGARRIFF = re.compile(r"\d+\s+(?P<word>\S+)\s+[^\d\s]\S*\s+(?P<documents>\d+)")
_SHAROFF = re.compile(r"(?P<word>[^\t]+)(?:\t\d+){3}\t(?P<documents>\d+)")
# A spreadsheet may group a number's digits. A bare comma or point may be a decimal sign instead.
_COUNT = r"""[1-9]\d{0,2}(?:[ \xa0\u202f'’]\d{3})+|(?<=")[1-9]\d{0,2}(?:,\d{3})+|\d+"""
_TWO_COLUMNS = re.compile(
    r'(?P<word>"[^"\t]+"|[^\t]+?) *(?P<separator>[\t,; ])[\t ]*'
    rf'"?(?P<documents>{_COUNT})(?:\.0)?"?'
)
# These pseudo-words are the remains of the corpus's character entities.
_ENTITY_REMAINS = re.compile(r"&.*|amp|[be]quo|quot|[mn]dash|hellip|eacute|[lg]t|frac\d*")
_NUMBER = re.compile(r"[\d.,]+")
_TOTALS_ROW = "!!WHOLE_CORPUS"


def read_frequencies(sources: Iterable[Source], sample: Sample, key: Key) -> DocumentCounts:
    """Reads word lists, and gives each key the largest count among its forms and parts of speech.

    The forms occur in overlapping sets of documents, so a sum would be wrong. If a list has no line
    of totals, its commonest word is assumed to occur in every document.
    """
    shares: dict[str, float] = {}
    total = 0
    for source in sources:
        counts: dict[str, int] = {}
        for word, documents in _rows(source):
            counts[word] = max(counts.get(word, 0), documents)
        # A spreadsheet's row of sums is no word, and its sum counts documents many times over.
        if len(counts) > 2 and 2 * counts[last := next(reversed(counts))] == sum(counts.values()):
            del counts[last]
        size = max(counts.values(), default=0)
        if not size:
            raise Refusal(f"{source.name} has no words with document counts.")
        total = max(total, size)
        for word, documents in counts.items():
            source.tick()
            if word != _TOTALS_ROW and not _ENTITY_REMAINS.fullmatch(word):
                sample.add(f"{word}: in {documents:,} documents")
                shares[key(word)] = max(shares.get(key(word), 0), documents / size)
    return DocumentCounts(total, {word: round(share * total) for word, share in shares.items()})


def _rows(source: Source) -> Iterator[tuple[str, int]]:
    layout = None
    for number, line in enumerate(map(str.strip, source.lines()), start=1):
        if not line:
            continue
        layouts = [layout] if layout else [_SHAROFF, _KILGARRIFF, _TWO_COLUMNS]
        if found := next(filter(None, (pattern.fullmatch(line) for pattern in layouts)), None):
            layout = found.re
            if layout is _TWO_COLUMNS and _has_more_columns(found):
                raise Refusal(
                    f"{source.name}, line {number} has more than two columns: “{line[:60]}”. "
                    "Keep only the word, and the number of documents that contain it."
                )
            yield (
                found["word"].strip('"') if layout is _TWO_COLUMNS else found["word"],
                int(re.sub(r"\D", "", found["documents"])),
            )
        elif layout or number > 1 or line[-1].isdigit():  # The first line may be a heading.
            raise Refusal(
                f"{source.name}, line {number} is not a word with its document count: "
                f"“{line[:60]}”."
            )


def _has_more_columns(row: re.Match[str]) -> bool:
    word, separator = row["word"], row["separator"]
    if separator == " " and " " in row["documents"]:
        return True
    if word.startswith('"') and word.count('"') == 2 and word.endswith('"'):
        return False
    is_grouped = separator == "," and re.search(r" \d{1,3},\d{3}$", row[0])
    if is_grouped or re.search(r"\D[,;] ?\d+$", word):
        return True
    parts = word.split(separator)
    # A phrase has spaces too, so there it takes a number to tell another column.
    return len(parts) > 1 and (separator != " " or any(map(_NUMBER.fullmatch, parts)))
