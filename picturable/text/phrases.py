"""Noun phrases and names, which are the phrases on offer when no lexicon has been added."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from picturable.text import english
from picturable.text.analysis import Analysis, Span, Token
from picturable.text.languages import ENGLISH, LANGUAGES
from picturable.text.profiles import NOUNS, is_meaningful

MAX_WORDS = 7

# A phrase's shape is matched against one of these letters for each token.
ADJECTIVE, NOUN, NAME, LINK, OTHER = "A", "N", "P", "L", " "
_LINKED_NAME = re.compile("P+(?:LP+)+")
_NAME = re.compile("P{2,}")
# These tell how many or which, so a phrase is whole without them.
_VAGUE_ADJECTIVES = frozenset(
    """
    additional certain different earlier entire following given multiple numerous particular
    previous recent similar specific typical various
    """.split()
)
_ERAS = frozenset({"AD", "BC", "BCE", "CE"})
TITLES = frozenset(
    """
    admiral ambassador archbishop bishop captain chairman chancellor colonel dr dr. emperor empress
    general governor judge justice king lieutenant mayor minister mr mr. mrs mrs. ms ms. pope
    premier president prince princess professor queen representative secretary senator sir tsar
    """.split()
)
# In these, a noun belongs to an adverb, and not to the words after it: "of course gold is rare".
_ADVERBIAL = re.compile(
    r"\b(?:of course|in (?:fact|addition|general|turn|contrast|short|time)|for (?:example|instance)"
    r"|(?:at|by|over|during) (?:that|this|the|the same) (?:time|point)|over time|as a result"
    r"|(?:each|every|last|next|that|this|one) (?:day|night|week|month|year)|today|yesterday"
    r"|(?:the|a|in|of) (?:\w+ )?ways?(?= (?:people|men|women|humans|children|[a-z]+s)\b))\b",
    re.IGNORECASE,
)


def noun_phrases(analysis: Analysis) -> list[Span]:
    """Returns each whole noun phrase, and those of its parts that could stand alone."""
    if analysis.language not in LANGUAGES:
        return []
    shape = re.compile(LANGUAGES[analysis.language].phrase)
    spans = set()
    for tokens, letters in _stretches(analysis):
        for first, end in _phrases_in(letters, shape):
            if 2 <= end - first <= MAX_WORDS:
                spans.add(Span(tokens[first].start, _end_of(analysis, tokens[end - 1])))
    return sorted(spans)


def _end_of(analysis: Analysis, last: Token) -> int:
    """spaCy takes the end of "vitamin C." for an initial, but no phrase ends with one."""
    return last.end - bool(re.fullmatch(r"[A-Z]\.", analysis.spelling(last)))


def _phrases_in(letters: str, shape: re.Pattern[str]) -> Iterator[tuple[int, int]]:
    for pattern in (_LINKED_NAME, _NAME):
        yield from (name.span() for name in pattern.finditer(letters))
    for unlinked in {letters, letters.replace(LINK, OTHER)}:
        for phrase in shape.finditer(unlinked):
            first, end = phrase.span()
            yield first, end
            while letters[first] == ADJECTIVE:
                first += 1
                yield first, end


def _stretches(analysis: Analysis) -> Iterator[tuple[Sequence[Token], str]]:
    """Yields each run of tokens that may be in one phrase, with the tokens' letters."""
    tokens, letters = analysis.tokens, _letters(analysis)
    for run in re.finditer(f"[^{OTHER}]{{2,}}", letters):
        gaps = (
            index
            for index in range(run.start() + 1, run.end())
            if not analysis.are_joined(tokens[index - 1], tokens[index])
            or (letters[index : index + 2] == 2 * NAME and _follows_a_title(analysis, index))
        )
        for first, end in pairwise([run.start(), *gaps, run.end()]):
            # A longer run is a list or a table, on which the patterns would take quadratic time.
            if end - first <= 10 * MAX_WORDS:
                yield tokens[first:end], letters[first:end]


def _follows_a_title(analysis: Analysis, index: int) -> bool:
    """Whether a person's full name starts here, as in "Prime Minister Tony Blair"."""
    title, first, second = map(analysis.spelling, analysis.tokens[index - 1 : index + 2])
    if analysis.language != ENGLISH or title.lower() not in TITLES or _ends_a_name(second):
        return False
    # "General Motors Corporation" names no person.
    return not (english.may_be_a_noun(first.lower()) and english.may_be_a_noun(second.lower()))


def _letters(analysis: Analysis) -> str:
    links = LANGUAGES[analysis.language].links.split()
    letters = []
    for token in analysis.tokens:
        if analysis.spelling(token).replace("’", "'") in links:
            letters.append(LINK)
        elif is_meaningful(analysis, token):
            letters.append({"ADJ": ADJECTIVE, "NOUN": NOUN, "PROPN": NAME}.get(token.pos, OTHER))
        else:
            letters.append(OTHER)
    if analysis.language == ENGLISH:
        _correct_english(analysis, letters)
    return "".join(letters)


def _correct_english(analysis: Analysis, letters: list[str]) -> None:
    """Mends the letters where the part of speech alone would break a phrase, or join two."""
    adverb_ends = {adverb.end() for adverb in _ADVERBIAL.finditer(analysis.text)}
    for index, token in enumerate(analysis.tokens):
        before, spelling = analysis.tokens[index - 1] if index else None, analysis.spelling(token)
        if (
            token.end in adverb_ends
            or spelling in _VAGUE_ADJECTIVES
            or spelling == "ones"
            or (spelling in _ERAS and _is_in_a_date(analysis, token))
            or (token.pos in NOUNS and english.is_only_a_verb(spelling) and spelling.endswith("s"))
        ):
            letters[index] = OTHER
        elif letters[index] == OTHER and _modifies(analysis, token, before):
            letters[index] = ADJECTIVE
        elif before and before.pos == "PROPN" and _ends_a_name(spelling):
            letters[index] = NAME


def _is_in_a_date(analysis: Analysis, era: Token) -> bool:
    before = analysis.text[max(era.start - 10, 0) : era.start]
    return bool(re.search(r"(?:\d|centur(?:y|ies))\s$", before))


def _modifies(analysis: Analysis, token: Token, before: Token | None) -> bool:
    """Whether a word serves as an adjective, as in "a frozen lake" or "the Third Estate"."""
    spelling = analysis.spelling(token)
    if "-" in spelling.strip("-"):
        return any(map(str.isalpha, spelling))
    if before is None:
        return False
    if token.is_stop:
        return token.pos == "ADJ" and spelling.istitle() and before.sentence == token.sentence
    after_modifier = before.pos == "ADJ" or analysis.spelling(before).lower() in ("a", "an", "the")
    if token.pos == "VERB" and spelling.endswith("ing"):
        return after_modifier and before.pos == "DET"
    is_participle = token.pos == "VERB" and spelling.endswith(("ed", "en"))
    return is_participle and (after_modifier or before.pos == "ADP")


def _ends_a_name(spelling: str) -> bool:
    """Whether a word is a numeral that belongs to the name before it, as in "World War I"."""
    return bool(re.fullmatch("[IVX]{1,5}", spelling))
