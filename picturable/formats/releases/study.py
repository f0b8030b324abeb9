"""How a gold was made, as figures and as a paragraph for a paper."""

from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import BaseModel, ValidationError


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
    median_seconds: float | None
    median_hourly_pay: float | None
    voters_with_captions: int
    voters_from_elsewhere: int


class Method(BaseModel):
    """The part of a gold's protocol that the paragraph reports."""

    votes: VoteFacts
    study: StudyFacts | None = None
    annotators_per_item: int | None = None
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
        *(_people(study) if study else ()),
        *_votes(method),
        *(_work(study, method.pay) if study else ()),
        *_agreement(method.votes),
        *(_captions(study, method.votes) if study else ()),
        *(_tidying(method) if study else ()),
    ]
    return " ".join(sentences)


def _people(study: StudyFacts) -> Iterator[str]:
    endings = ", ".join(f"{count:,} {ending}" for ending, count in study.endings.items())
    took_part = f"{_count(study.participants, 'annotator')} took part"
    yield f"{took_part} ({endings})." if endings else f"{took_part}."
    for reasons, noun in [(study.excluded_people, "annotator"), (study.excluded_answers, "answer")]:
        if reasons:
            listed = "; ".join(
                f"{count:,}: {reason.rstrip('.')}" for reason, count in reasons.items()
            )
            yield f"We left out {_count(sum(reasons.values()), noun)}, with pay ({listed})."
    if study.rejected_answers:
        yield f"We rejected {_count(study.rejected_answers, 'answer')}."
    if not (study.excluded_people or study.excluded_answers or study.rejected_answers):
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
        spread = ", ".join(f"{items:,} with {voters}" for voters, items in sizes)
        mean = answers / max(facts.items, 1)
        yield f"A picture has {mean:.1f} answers on average{wanted} ({spread})."


def _work(study: StudyFacts, pay: str | None) -> Iterator[str]:
    if study.checks_seen:
        yield (
            f"There {'was' if study.check_items == 1 else 'were'} "
            f"{_count(study.check_items, 'check picture')} with known tags, and the remaining "
            f"annotators passed {study.checks_passed:,} of {_count(study.checks_seen, 'check')}."
        )
    else:
        yield "None of the remaining annotators was tested on a picture with known tags."
    if study.median_seconds is not None:
        yield f"The median time for a picture was {study.median_seconds:.0f} seconds."
    if pay:
        hourly = study.median_hourly_pay
        is_worth_saying = hourly is not None and not pay.endswith("hour")
        by_the_hour = f", or {hourly:,.2f} an hour at the median" if is_worth_saying else ""
        yield f"The pay was {pay}{by_the_hour}."


def _agreement(facts: VoteFacts) -> Iterator[str]:
    if facts.pairwise is None:
        return
    compared = sum(items for voters, items in facts.items_by_voters.items() if voters > 1)
    alpha = "not defined" if facts.alpha is None else f"{facts.alpha:.3f}"
    if facts.alpha_interval:
        alpha += " (95% interval {:.3f} to {:.3f})".format(*facts.alpha_interval)
    yield (
        f"On the {_count(compared, 'picture')} with several answers, pairwise agreement is "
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
