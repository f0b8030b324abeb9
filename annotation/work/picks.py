"""Checking the tags that someone picked against the rules of the campaign."""

import unicodedata
from collections.abc import Container, Hashable, Sequence

from django.utils.translation import gettext as _

from annotation.campaigns import pools
from annotation.work.details import WorkDetails
from picturable.errors import Refusal
from picturable.formats.tag_files.answer import MAX_TAG_LENGTH, MAX_TAGS, MEANING_MARKS, Pick
from picturable.text.keys import Key


def accept(
    work: WorkDetails, picked: Sequence[Pick], *, nothing_more_fits: bool = False
) -> list[Pick]:
    """Returns the tags as they are stored: in order, and without repeats."""
    if work.pool:
        return pools.marked(work.pool, picked)
    if len(picked) > MAX_TAGS:
        raise Refusal(_("Give at most %(count)s tags.") % {"count": MAX_TAGS})
    group_of: dict[tuple[int | None, int | None], int] = {
        (start, end): group for start, end, group in (*work.words, *work.phrases)
    }
    is_free = work.takes_any_span or work.own_words
    firsts: dict[Hashable, Pick] = {}
    repeat = ""
    for given in picked:
        pick = _with_mark(work, _spelt_out(work, given, group_of), given.mark)
        # The groups spare the paper's protocol the time that keys take to load.
        tag = Key(work.language)(pick.text) if is_free else group_of[pick.start, pick.end]
        if tag == "":
            raise Refusal(_("“%(tag)s” has no letter or digit.") % {"tag": pick.text})
        if (first := firsts.setdefault(tag, pick)).text != pick.text:
            repeat = _("“%(one)s” and “%(other)s” count as one.") % {
                "one": first.text,
                "other": pick.text,
            }
            # The page cannot know that own words repeat a tag, so nothing is dropped unseen.
            if None in (first.start, pick.start):
                advice = _("Drop one of them.")
                raise Refusal(f"{repeat} {advice}")
    if len(firsts) < work.min_tags and not (nothing_more_fits and work.allows_fewer):
        too_few = _("Pick at least %(count)s different tags. You have %(picked)s.")
        counts = {"count": work.min_tags, "picked": len(firsts)}
        raise Refusal(f"{too_few % counts} {repeat}".strip())
    return list(firsts.values())


def _spelt_out(work: WorkDetails, pick: Pick, offered: Container[object]) -> Pick:
    if pick.start is None and pick.end is None and pick.text:
        return _own_words(work, pick.text)
    if pick.start is None or pick.end is None:
        raise Refusal(
            _("Each tag needs a start and an end, or a text.")
            if work.own_words
            else _("Each tag needs a start and an end.")
        )
    if not 0 <= pick.start < pick.end <= len(work.text):
        raise Refusal(
            _("The span from %(start)s to %(end)s is not inside the text.") % pick._asdict()
        )
    spelling = work.text[pick.start : pick.end]
    if (pick.start, pick.end) not in offered:
        if not work.takes_any_span:
            raise Refusal(
                _("“%(tag)s” is neither a word of the text nor one of the phrases on offer.")
                % {"tag": spelling[:80]}
            )
        starts, ends = ({word[place] for word in work.words} for place in (0, 1))
        if pick.start not in starts or pick.end not in ends or "\n" in spelling:
            raise Refusal(
                _("“%(tag)s” is not a run of whole words in one paragraph.")
                % {"tag": spelling[:80]}
            )
        _check_length(spelling)
    return Pick(spelling, pick.start, pick.end)


def _own_words(work: WorkDetails, typed: str) -> Pick:
    if not work.own_words:
        raise Refusal(
            _("This campaign takes only words of the text, each with a start and an end.")
        )
    spelling = unicodedata.normalize("NFC", " ".join(typed.split()))
    _check_length(spelling)
    if any(unicodedata.category(character) == "Cc" for character in spelling):
        raise Refusal(_("A tag cannot have a control character."))
    return Pick(spelling)


def _check_length(spelling: str) -> None:
    if len(spelling) > MAX_TAG_LENGTH:
        raise Refusal(_("A tag has at most %(count)s characters.") % {"count": MAX_TAG_LENGTH})


def _with_mark(work: WorkDetails, pick: Pick, mark: str) -> Pick:
    if not work.asks_marks:
        return pick
    if mark not in MEANING_MARKS:
        raise Refusal(
            _(
                "Mark each tag “shows” or “about”. “%(tag)s” has no such mark. "
                "If the page offers no marks, reload it."
            )
            % {"tag": pick.text[:80]}
        )
    return pick._replace(mark=mark)
