"""The parts of a text that are not prose: addresses, footnote marks and leftover markup."""

import re

# Every repetition is bounded, or can begin only at the start of a word, so the search is linear.
_DEBRIS = re.compile(
    r"""
      (?<![a-z0-9]) (?:(?:https?|ftp)://|www\.) [!#-;=?-~]* [a-z0-9/]     # An address.
    | (?<![\w.+-]) [a-z0-9._+-]{0,64} @ [a-z0-9_][a-z0-9_.-]{0,80} (?<!\.) # An email or a handle.
    | (?<![\w.-]) [a-z0-9.-]{1,80} \.(?:com|org|edu|gov) /[!#-;=?-~]*      # An address, cut short.
    | \[ (?:\^?\d{1,4}(?:\ ?[,–-]\ ?\d{1,4}){0,9} | [a-z] | (?:note|nb)\ \d{1,3}
            | edit | [a-z]{1,20}\ needed) \]                               # A footnote mark.
    | (?<=[^\W\d]{4}) [¹²³⁰⁴-⁹]+ | (?<=[.,;]) [¹²³⁰⁴-⁹]+ | [†‡]
    | </?[a-z][a-z0-9]{0,12} (?:\s[a-z-]{1,30}=[^<>]{0,500})? \s?/?>       # An HTML tag.
    | &(?:amp;)?(?:[a-z][a-z0-9]{1,9}|\#\d{1,7}|\#x[0-9a-f]{1,6});         # An HTML entity.
    | \]\([^()\s]{0,500}\)                                                 # A Markdown link's end.
    """,
    re.IGNORECASE | re.VERBOSE,
)
# This begins a hashtag, unlike the sign of "C#" and "#1".
HASH_SIGN = re.compile(r"#(?=[^\W\d_])")
_LONG_RUN = re.compile(r"\S{61,}")
_SYMBOL = re.compile(r"[^\w\u0300-\u036f]|_")
_ROW_OF_SYMBOLS = re.compile(r"(?:[^\w\s]|_){21,}")


def without_debris(text: str, *, has_spaces: bool = True) -> str:
    """Overwrites the debris with spaces, so that the rest of the text keeps its offsets.

    Long rows of symbols go too, because spaCy's tokeniser takes quadratic time over them.
    """
    text = _ROW_OF_SYMBOLS.sub(_spaces, _DEBRIS.sub(_spaces, text))
    # A comma keeps a row of hashtags from being read as one long phrase.
    text = HASH_SIGN.sub(lambda sign: "," if _follows_a_hashtag(sign) else " ", text)
    return _LONG_RUN.sub(lambda run: _SYMBOL.sub(" ", run[0]), text) if has_spaces else text


def _spaces(match: re.Match[str]) -> str:
    return " " * len(match[0])


def _follows_a_hashtag(sign: re.Match[str]) -> bool:
    return bool(re.search(r"#\w+ ?\Z", sign.string[max(sign.start() - 60, 0) : sign.start()]))
