"""How a gold was made, as figures and as a paragraph for a paper."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import BaseModel, ValidationError

from picturable.text.languages import names_of


class VoteFacts(BaseModel):
    """These describe the answers as they were given, before any were merged or dropped."""

    voters: int | None
    """This is None if the voters of some item are not known."""
    items_by_voters: dict[int, int]
    captions_in_text: int
    pairwise: float | None
    alpha: float | None
    alpha_interval: tuple[float, float] | None
    alpha_by_chance: float | None

    @property
    def items(self) -> int:
        return sum(self.items_by_voters.values())


class StudyFacts(BaseModel):
    participants: int
    endings: dict[str, int]
    """The number of people by how they left, such as "withdrew"."""
    excluded_people: dict[str, int]
    excluded_answers: dict[str, int]
    """Both are by reason."""
    rejected_answers: int
    check_items: int
    checks_passed: int
    checks_seen: int
    """These two count the people whose answers are in the gold, and the next two everyone."""
    all_checks_passed: int
    all_checks_seen: int
    median_seconds: float | None
    median_hourly_pay: float | None
    voters_with_captions: int
    voters_from_elsewhere: int

    @property
    def has_exclusions(self) -> bool:
        return bool(self.excluded_people or self.excluded_answers or self.rejected_answers)


class Method(BaseModel):
    """The part of a gold's protocol that the paragraph reports."""

    votes: VoteFacts
    study: StudyFacts | None = None
    annotators_per_item: int | None = None
    min_tags: int | None = None
    own_words: bool = False
    allows_fewer: bool = False
    consent_version: int | str | None = None
    practice_pictures: int = 0
    pass_mark: int | None = None
    page_language: str = ""
    pay: str | None = None
    min_votes: int = 1
    synonym_groups: int = 0
    items_kept: int | None = None


def method_in(protocol: Mapping[str, Any]) -> Method | None:
    """Returns None for a gold that recorded no figures, or whose release has damaged ones."""
    try:
        return Method.model_validate(protocol)
    except ValidationError:
        return None


def paragraph(method: Method, *, is_model_labelled: bool = False) -> str:
    study = method.study
    sentences = [
        *(["Some or all of the tags are model-labelled."] if is_model_labelled else ()),
        *(_task(method) if study and method.min_tags and not is_model_labelled else ()),
        *(_people(study, is_paid=bool(method.pay)) if study else ()),
        *_votes(method),
        *(_work(study, method.pay) if study else ()),
        *_agreement(method.votes, is_after_exclusions=bool(study and study.has_exclusions)),
        *(_captions(study, method.votes) if study else ()),
        *(_tidying(method) if study else ()),
    ]
    return " ".join(sentences)


def _task(method: Method) -> Iterator[str]:
    source = (
        "from the text around it, or in their own words"
        if method.own_words
        else "from the text around it"
    )
    fewer = ", unless nothing more fitted" if method.allows_fewer else ""
    tags = _count(method.min_tags or 0, "tag")
    yield f"Annotators were asked for at least {tags} for each picture, {source}{fewer}."
    if re.fullmatch("[a-z]{2}(-[a-z]+)?", method.page_language):
        yield f"The study’s pages were in {names_of([method.page_language[:2]])}."
    if method.consent_version:
        yield "They agreed to a consent form first."
    if method.practice_pictures:
        mark = f", of which they had to pass {method.pass_mark}%" if method.pass_mark else ""
        yield f"They practised on {_count(method.practice_pictures, 'picture')}{mark}."


def _people(study: StudyFacts, *, is_paid: bool) -> Iterator[str]:
    endings = ", ".join(f"{count:,} {ending}" for ending, count in study.endings.items())
    took_part = f"{_count(study.participants, 'annotator')} took part"
    yield f"{took_part} ({endings})." if endings else f"{took_part}."
    for reasons, noun in [(study.excluded_people, "annotator"), (study.excluded_answers, "answer")]:
        if reasons:
            listed = "; ".join(
                f"{count:,} for “{reason.rstrip('.')}”" for reason, count in reasons.items()
            )
            pay = ", with pay" if is_paid else ""
            yield f"We left out {_count(sum(reasons.values()), noun)}{pay}: {listed}."
    if study.rejected_answers:
        yield f"We rejected {_count(study.rejected_answers, 'answer')}."
    if not study.has_exclusions:
        yield "No answer was rejected or left out."


def _votes(method: Method) -> Iterator[str]:
    facts = method.votes
    sizes = sorted(facts.items_by_voters.items(), reverse=True)
    answers = sum(voters * items for voters, items in sizes)
    by_whom = f" by {_count(facts.voters, 'annotator')}" if facts.voters else ""
    pictures = _count(facts.items, "picture")
    yield f"The gold rests on {_count(answers, 'answer')}{by_whom} to {pictures}."
    wanted = (
        f", where {method.annotators_per_item} were wanted" if method.annotators_per_item else ""
    )
    if len(sizes) == 1:
        wanted = "" if sizes[0][0] == method.annotators_per_item else wanted
        yield f"Each picture has {_count(sizes[0][0], 'answer')}{wanted}."
    elif sizes:
        spread = ", ".join(f"{_count(items, 'picture')} with {voters}" for voters, items in sizes)
        mean = answers / max(facts.items, 1)
        yield f"A picture has {mean:.1f} answers on average{wanted} ({spread})."


def _work(study: StudyFacts, pay: str | None) -> Iterator[str]:
    if study.all_checks_seen:
        yield (
            f"There {'was' if study.check_items == 1 else 'were'} "
            f"{_count(study.check_items, 'check picture')} with known tags, and the annotators "
            f"passed {study.all_checks_passed:,} of {_count(study.all_checks_seen, 'check')}."
        )
    else:
        yield "No annotator was tested on a picture with known tags."
    if study.checks_seen < study.all_checks_seen:
        yield f"Those in the gold passed {study.checks_passed:,} of {study.checks_seen:,}."
    if study.median_seconds is not None:
        yield f"The median time for a picture was {study.median_seconds:.0f} seconds."
    if pay:
        hourly = study.median_hourly_pay
        is_worth_saying = hourly is not None and not pay.endswith("hour")
        by_the_hour = f", or {hourly:,.2f} an hour at the median" if is_worth_saying else ""
        yield f"The pay was {pay}{by_the_hour}."


def _agreement(facts: VoteFacts, *, is_after_exclusions: bool) -> Iterator[str]:
    if facts.pairwise is None:
        return
    compared = sum(items for voters, items in facts.items_by_voters.items() if voters > 1)
    alpha = "not defined" if facts.alpha is None else f"{facts.alpha:.3f}"
    if facts.alpha_interval:
        alpha += " (95% interval {:.3f} to {:.3f})".format(*facts.alpha_interval)
    opening = "After these exclusions, on" if is_after_exclusions else "On"
    yield (
        f"{opening} the {_count(compared, 'picture')} with several answers, pairwise agreement is "
        f"{facts.pairwise:.1f}%, and Krippendorff’s α with the MASI distance is {alpha}."
    )
    if facts.alpha_by_chance is not None:
        yield f"Random words of the same texts give an α of {facts.alpha_by_chance:.3f}."


def _captions(study: StudyFacts, facts: VoteFacts) -> Iterator[str]:
    if study.voters_with_captions:
        yield (
            f"{study.voters_with_captions:,} of the annotators had an account that can look up "
            "the captions."
        )
    if study.voters_from_elsewhere:
        yield (
            f"For {study.voters_from_elsewhere:,} of the annotators, it is not known whether they "
            "could see the captions."
        )
    if not (study.voters_with_captions or study.voters_from_elsewhere):
        yield "No annotator could look up the captions."
    if facts.captions_in_text:
        yield f"In {_count(facts.captions_in_text, 'picture')}, the caption is part of the text."


def _tidying(method: Method) -> Iterator[str]:
    steps = ["dropped function words"]
    if method.synonym_groups:
        steps.append(f"merged {_count(method.synonym_groups, 'group')} of synonyms")
    if method.min_votes > 1:
        steps.append(f"kept the tags that have at least {method.min_votes} votes")
    done = f"{', '.join(steps[:-1])} and {steps[-1]}" if len(steps) > 1 else steps[0]
    is_smaller = method.items_kept is not None and method.items_kept < method.votes.items
    rest = f", which leaves {_count(method.items_kept or 0, 'picture')}" if is_smaller else ""
    yield f"We then {done}{rest}."


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
