"""The keywords that a document's title and text offer."""

from collections.abc import Iterator

from picturable.systems.auto.candidates import Mention
from picturable.systems.auto.keywords import general, picturability
from picturable.systems.auto.keywords.candidate import KeywordCandidate
from picturable.systems.auto.keywords.capitals import Words
from picturable.systems.auto.keywords.names import describe_name
from picturable.systems.auto.spelling import spelling_of
from picturable.systems.base import Document, Kind
from picturable.text import english, lemmas
from picturable.text.analysis import Span
from picturable.text.base_forms import base_form
from picturable.text.languages import ENGLISH
from picturable.text.phrases import noun_phrases

MAX_WORDS_OF_A_COMPOUND = 3
# The rarer names of a long text are never tags.
MAX_NAMES = 30
OF_A_SPECIES = frozenset("black blue brown giant golden gray green grey red white yellow".split())


def keywords_in(document: Document) -> list[KeywordCandidate]:
    candidates: dict[str, KeywordCandidate] = {}
    sure_names: set[str] = set()
    for words in map(Words, (document.text, document.title)):
        names = words.names + list(_repeated_names(words, sure_names))
        sure_names.update(words.source.key(_mention(words, name).spelling) for name in words.names)
        found = [(name, "name") for name in names] + list(_nouns(words, names, document))
        for tokens, use in found:
            mention = _mention(words, tokens)
            if tag_key := document.key(mention.spelling):
                candidate = candidates.setdefault(tag_key, KeywordCandidate(tag_key))
                (candidate.in_text if words.source is document.text else candidate.in_title).append(
                    mention
                )
                candidate.uses[use] += 1
    for candidate in candidates.values():
        candidate.keyword = general.by_key(document.language).get(candidate.key)
        candidate.is_name = 2 * candidate.uses["name"] > len(candidate.mentions)
        candidate.is_settled = "species" in candidate.uses or _is_settled(
            candidate.key, candidate.mentions[0].spelling, document
        )
    _join_short_names(candidates)
    names_first = sorted(
        (candidate for candidate in candidates.values() if candidate.is_name),
        key=lambda name: (not name.in_title, -len(name.mentions)),
    )
    kept = {name.key for name in names_first[:MAX_NAMES] if describe_name(name)}
    kept |= {key for key, noun in candidates.items() if not noun.is_name and _describe_noun(noun)}
    heads = {key.split()[-1] for key in kept if " " in key}
    return [
        word
        for word in candidates.values()
        # "Dioxide" is no keyword if the text has it only in "carbon dioxide".
        if word.key in kept
        and (word.is_settled or word.key not in heads or set(word.uses) != {"head"})
    ]


def _mention(words: Words, tokens: range) -> Mention:
    span = Span(words.tokens[tokens[0]].start, words.tokens[tokens[-1]].end)
    return Mention(words.source, span, tokens[0], words.tokens[tokens.start : tokens.stop], True)


def _repeated_names(words: Words, sure_names: set[str]) -> Iterator[range]:
    """A heading's "Golden Gate" is a name if the running text has shown that it is one."""
    taken = {index for name in words.names for index in name}
    for tokens in _ngrams(words, taken):
        if (
            words.is_in_heading[tokens[0]]
            and words.source.key(_mention(words, tokens).spelling) in sure_names
        ):
            taken.update(tokens)
            yield tokens


def _ngrams(words: Words, taken: set[int]) -> Iterator[range]:
    """Yields the runs of two or three free words, the longer first. `taken` may grow meanwhile."""
    for length in range(MAX_WORDS_OF_A_COMPOUND, 1, -1):
        for first in range(len(words.tokens) - length + 1):
            tokens = range(first, first + length)
            edges = words.tokens[first], words.tokens[tokens[-1]]
            has_edges = all(words.source.is_word(edge) and not edge.is_stop for edge in edges)
            if has_edges and taken.isdisjoint(tokens) and words.are_joined(first, tokens[-1]):
                yield tokens


def _nouns(words: Words, names: list[range], document: Document) -> Iterator[tuple[range, str]]:
    """Yields plain nouns and compounds, each with its use."""
    taken, language = {index for name in names for index in name}, document.language
    nouns = {
        index for index in range(len(words.tokens)) if index not in taken and words.is_noun(index)
    }
    for tokens in _ngrams(words, taken):
        spelling = _mention(words, tokens).spelling
        has_head = tokens[-1] in nouns if language == ENGLISH else not nouns.isdisjoint(tokens)
        if has_head and _is_settled(document.key(spelling), spelling, document):
            taken.update(tokens)
            yield tokens, "whole"
            # The general list knows what its own compounds imply: a hot dog is no dog.
            if language == ENGLISH and document.key(spelling) not in general.by_key(language):
                yield tokens[-1:], "head"
                if document.terms and document.terms.label_for(words.spellings[tokens[0]]):
                    yield tokens[:1], "modifier"
    nouns -= taken
    for index in sorted(nouns):
        follows = index > 0 and words.are_joined(index - 1, index)
        leads = language == ENGLISH and index + 1 in nouns and words.are_joined(index, index + 1)
        is_head = (
            language == ENGLISH
            and follows
            and not leads
            and (index - 1 in nouns or _is_species(words, index))
        )
        # A sea parrot is no sea, and a tiger lily no tiger.
        if not (leads and _is_alive(words, index + 1)):
            yield range(index, index + 1), "modifier" if leads else "head" if is_head else "whole"
        if is_head:
            yield range(index - 1, index + 1), "species" if _is_species(words, index) else "whole"
    if language not in (ENGLISH, *lemmas.NOUNS_HAVE_CAPITALS):
        starts = {token.start: index for index, token in enumerate(words.tokens)}
        ends = {token.end: index + 1 for index, token in enumerate(words.tokens)}
        for span in noun_phrases(words.source):
            if starts[span.start] in nouns and span.end in ends:
                yield range(starts[span.start], ends[span.end]), "whole"


def _is_species(words: Words, index: int) -> bool:
    """True for the second word of "Atlantic puffin" and of "grey heron"."""
    before, word = words.tokens[index - 1], words.spellings[index - 1]
    is_proper = word[0].isupper() and not before.is_stop
    is_proper &= english.is_only_a_name(word.lower()) or words.has_own_capital(index - 1)
    return (is_proper or word.lower() in OF_A_SPECIES) and _is_alive(words, index)


def _is_alive(words: Words, index: int) -> bool:
    """True for a kind of animal or plant, but not for "bird", "tree" or other broad words."""
    keyword = general.by_key(ENGLISH).get(words.source.key(words.spellings[index]))
    return bool(
        keyword
        and keyword.rivals
        and keyword.is_under("animal", "plant")
        and len(keyword.ancestors) > 1
    )


def _is_settled(tag_key: str, spelling: str, document: Document) -> bool:
    return (
        tag_key in general.by_key(document.language)
        or bool(document.terms and document.terms.label_for(spelling))
        or (" " in tag_key and document.language == ENGLISH and bool(picturability.rated(tag_key)))
    )


def _join_short_names(candidates: dict[str, KeywordCandidate]) -> None:
    """Counts "Mendel" as a mention of "Gregor Mendel", if no other name of the text ends so."""
    names = [candidate for candidate in candidates.values() if candidate.is_name]
    for short in (name for name in names if len(name.words) == 1):
        longer = [name for name in names if name.words[1:] and name.words[-1] == short.key]
        if len(longer) == 1 and "of" not in longer[0].words:
            longer[0].in_text += short.in_text
            longer[0].in_title += short.in_title
            del candidates[short.key]


def _describe_noun(noun: KeywordCandidate) -> bool:
    """Fills in the same for a plain noun or a compound. A passing compound is no keyword."""
    mention, keyword = noun.mentions[0], noun.keyword
    language = mention.source.language
    noun.spelling = _english_spelling(noun) if language == ENGLISH else spelling_of(noun)
    head = keyword or general.by_key(language).get(noun.words[-1 if language == ENGLISH else 0])
    if keyword:
        noun.kind, noun.broader = Kind(keyword.kind), keyword.ancestors
        if language != ENGLISH:
            noun.spelling = keyword.names[language]
        return True
    if language == "de":
        noun.spelling = _german_singular(noun.spelling)
        head = general.german_head(noun.spelling)
    if language == "de" or "species" in noun.uses:
        noun.broader = general.implied_by(head)
    senses = picturability.senses_of(noun.spelling, language, is_listed=head is not None)
    noun.kind = Kind.THING if senses.is_of_a_thing else Kind.TOPIC
    is_plain = len(mention.tokens) == 1 or noun.is_settled or len(noun.mentions) > 1
    return is_plain or (head is not None and language == ENGLISH and _is_of_a_thing(noun.words[0]))


def _german_singular(noun: str) -> str:
    """The model's lemma of a rare compound is often its plural."""
    import simplemma

    lemma = simplemma.lemmatize(noun, "de")
    return lemma if lemma[0].isupper() and len(lemma) < len(noun) else noun


def _is_of_a_thing(word: str) -> bool:
    """A word that the norms lack is mostly a name."""
    senses = picturability.rated(word)
    return senses is None or senses.is_of_a_thing


def _english_spelling(noun: KeywordCandidate) -> str:
    mention = min(
        noun.mentions, key=lambda mention: (not mention.spelling.islower(), len(mention.spelling))
    )
    *modifiers, head = base_form(mention.source, mention.tokens).split()
    if head[0].isupper() and not head.isupper():
        head = english.uninflected(head.lower()) if head.endswith("s") else head.lower()
    words = [word if _keeps_its_case(word, noun) else word.lower() for word in modifiers]
    spelling = " ".join([*words, head if len(head) < 5 else head.lower()])
    if noun.keyword and spelling != noun.key:
        return noun.keyword.names[ENGLISH]
    listed = noun.keyword.names[ENGLISH] if noun.keyword else spelling
    return listed if listed.lower() == spelling else spelling


def _keeps_its_case(modifier: str, noun: KeywordCandidate) -> bool:
    is_of_a_species = "species" in noun.uses and modifier.lower() not in OF_A_SPECIES
    return is_of_a_species or modifier.isupper() or english.is_only_a_name(modifier.lower())
