"""Earlier items get their language, and their words for the gallery's search.

The helpers are copies of the product's code at the time, so that the result never changes.
"""

import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import Any

import regex
from django.db import migrations

ITEMS_PER_BATCH, SAMPLE_LENGTH, MARGIN = 200, 2000, 30
LANGUAGES = {
    "catalan": "ca",
    "danish": "da",
    "german": "de",
    "greek": "el",
    "english": "en",
    "spanish": "es",
    "finnish": "fi",
    "french": "fr",
    "croatian": "hr",
    "italian": "it",
    "japanese": "ja",
    "korean": "ko",
    "lithuanian": "lt",
    "macedonian": "mk",
    "dutch": "nl",
    "norwegian": "nb",
    "polish": "pl",
    "portuguese": "pt",
    "romanian": "ro",
    "slovene": "sl",
    "swedish": "sv",
    "chinese": "zh",
}
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ー]"
WORD = rf"(?V1)({UNSPACED}+)|[[\p{{L}}\p{{M}}\p{{N}}]--{UNSPACED}]+"
ACCENTS = r"(?<=[\p{Latin}\p{Greek}\p{Cyrillic}\p{Hebrew}\p{Arabic}])\p{M}+|\p{Cf}"
LETTERS = str.maketrans({"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ı": "i"})


def fill(apps: Any, schema_editor: Any) -> None:
    items = apps.get_model("corpus", "Item")._base_manager
    words = apps.get_model("corpus", "ItemWords")
    for dataset in apps.get_model("corpus", "Dataset").objects.all():
        ids = list(items.filter(dataset=dataset).values_list("pk", flat=True))
        for start in range(0, len(ids), ITEMS_PER_BATCH):
            batch = list(items.filter(pk__in=ids[start : start + ITEMS_PER_BATCH]))
            texts = [f"{item.title}\n{item.text}" for item in batch]
            sample = " ".join(text[: SAMPLE_LENGTH // len(texts)] for text in texts)
            expected = _detect_language(sample, "en")
            for item, text in zip(batch, texts, strict=True):
                stated = _take_stated_language(item.extra)
                item.language = stated or _detect_language(text, expected)
            items.bulk_update(batch, ["language", "extra"])
            words.objects.bulk_create(words(item=item, words=_indexed(item)) for item in batch)


def _take_stated_language(extra: dict[str, Any]) -> str | None:
    """An import used to keep the language among the other fields. One that is not valid stays."""
    columns = [column for column in extra if column.strip().casefold() == "language"]
    if not columns:
        return None
    column = "language" if "language" in columns else columns[-1]
    language = _language_code(str(extra[column])) if extra[column] else None
    if language or not extra[column]:
        del extra[column]
    return language


def _detect_language(text: str, expected: str) -> str:
    import py3langid

    scores: dict[str, float] = {}
    for label, score in py3langid.rank(" ".join(text[:SAMPLE_LENGTH].split())):
        if code := _language_code(label):
            has_model = code in LANGUAGES.values()
            handicap = 0 if code == expected else MARGIN if has_model else 2 * MARGIN
            scores.setdefault(code, score - handicap)
    return max(scores, key=scores.__getitem__) if any(map(str.isalpha, text)) else expected


@cache
def _language_code(given: str) -> str | None:
    import langcodes

    name = given.strip().casefold()
    name = LANGUAGES.get(name, name)
    code = (langcodes.get(name).language if langcodes.tag_is_valid(name) else None) or ""
    code = {"no": "nb", "fil": "tl"}.get(code, code)
    return code if len(code) == 2 else None


def _indexed(item: Any) -> str:
    words = " ".join(dict.fromkeys(_words(f"{item.external_id} {item.title} {item.text}")))
    return words.encode()[:500_000].decode(errors="ignore").rstrip()


def _words(text: str) -> Iterator[str]:
    bare = regex.sub(ACCENTS, "", unicodedata.normalize("NFKD", text).casefold()).translate(LETTERS)
    for word in regex.finditer(WORD, unicodedata.normalize("NFC", bare)):
        if unspaced := word[1]:
            yield from (unspaced[start : start + 2] for start in range(len(unspaced)))
        else:
            yield word[0][:40]


class Migration(migrations.Migration):
    dependencies = [("corpus", "0010_search_index")]
    operations = [migrations.RunPython(fill)]
