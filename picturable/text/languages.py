"""Languages by their ISO 639-1 codes, and the table of those that have a model."""

import re
import tomllib
from collections.abc import Iterable
from importlib.resources import files
from typing import NamedTuple

from picturable.errors import Refusal

ENGLISH = "en"
UNSPACED_LANGUAGES = frozenset({"bo", "ja", "km", "lo", "my", "th", "zh"})
# Written Norwegian is nearly always Bokmål, and Tagalog's standard form has no two-letter code.
_PREFERRED_CODES = {"no": "nb", "fil": "tl"}


class Language(NamedTuple):
    """A row of languages.toml, which explains the fields."""

    name: str
    model: str
    licence: str
    phrase: str
    sha256: str
    links: str = ""


_TABLE = tomllib.loads(files(__package__).joinpath("languages.toml").read_text("utf-8"))
LANGUAGES = {code: Language(**row) for code, row in _TABLE.items()}
_CODE_OF_NAME = {language.name.casefold(): code for code, language in LANGUAGES.items()}


def language_code(given: str) -> str:
    """Returns the ISO 639-1 code for what people write: de, DE, de-AT, deu or German."""
    name = given.strip().casefold()
    if name in LANGUAGES:
        return name
    import langcodes  # Its tables are slow to import, and most codes are in ours.

    name = _CODE_OF_NAME.get(name, name)
    code = langcodes.get(name).language if langcodes.tag_is_valid(name) else None
    code = _PREFERRED_CODES.get(code or "", code)
    if code is None or len(code) != 2:
        raise Refusal(
            f"The language must be an ISO 639-1 code, such as en or de, not “{given[:40]}”."
        )
    return code


def name_of(code: str) -> str:
    return LANGUAGES[code].name if code in LANGUAGES else f"“{code}”"


def names_of(codes: Iterable[str]) -> str:
    return ", ".join(map(name_of, codes))


def note_on_missing_models(codes: Iterable[str]) -> str:
    """Returns what a user must know if some of the languages have no model, or else ""."""
    if missing := [code for code in codes if code not in LANGUAGES]:
        return (
            f"There is no model for the language {names_of(missing)}. Its texts are only split "
            "into words, so any word but a stop word may be a tag, and no phrases are found."
        )
    return ""


def lower_case(text: str, language: str) -> str:
    """Turkish has an i with a dot and one without. Python alone would give İ a second dot."""
    if language in ("az", "tr"):
        text = re.sub(r"\w*I\w*", lambda word: _with_turkish_i(word[0]), text)
    return text.replace("İ", "i").lower()


def _with_turkish_i(word: str) -> str:
    """A foreign name such as Instagram keeps its dot."""
    from wordfreq import word_frequency

    dotless, dotted = (word.replace("İ", "i").replace("I", letter).lower() for letter in "ıi")
    is_foreign = word.istitle() and 10 * word_frequency(dotted, "tr") > word_frequency(
        dotless, "tr"
    )
    return dotted if is_foreign else dotless
