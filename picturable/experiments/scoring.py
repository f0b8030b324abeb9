"""`picturable.evaluate`: the leaderboard's measures, on plain lists of tags."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from picturable import names
from picturable.errors import Refusal
from picturable.experiments.results import Evaluation
from picturable.measures import judged, top_k
from picturable.measures.fractions import as_columns
from picturable.measures.judged import Judgment
from picturable.measures.matching import Match
from picturable.measures.summaries import estimates_of, mean_fractions, unit_scores
from picturable.measures.tagging import GoldItem, Scoring
from picturable.measures.top_k import Averaging
from picturable.measures.votes import Tally, Votes
from picturable.text.keys import Key
from picturable.text.languages import ENGLISH, language_code

Answers = Mapping[Any, Sequence[str]]


def evaluate(
    gold: Mapping[Any, Votes],
    answers: Answers | Sequence[Answers],
    measures: str | Iterable[str] = ("f1@10",),
    *,
    match: str = "exact",
    averaging: str = "pooled",
    language: str | Mapping[Any, str] = ENGLISH,
    texts: Mapping[Any, str] | None = None,
    judgments: Mapping[Any, Iterable[Judgment]] | None = None,
) -> Evaluation:
    """Scores a system's tags against each voter's tags, both by item id.

    `answers` may be a list with the answers of each seed. An item of the gold that has no answer
    costs recall, and an answer for any other item is ignored.
    """
    wanted = [measures] if isinstance(measures, str) else list(measures)
    scoring = Scoring(Match.named(match), Averaging.named(averaging)).including(wanted)
    _check_measures(wanted, scoring, has_texts=texts is not None, is_judged=judgments is not None)
    items = _gold_items(gold, _keys(gold, language), texts, judgments)
    scoring.match.check_reads(item.tally.key.language for item in items.values())

    seeds, pooled_seeds = [], []
    for of_seed in [answers] if isinstance(answers, Mapping) else answers:
        guesses = scoring.all_guesses(items, _checked(of_seed, gold))
        columns = as_columns([scoring.count(items[item], guesses[item]) for item in items])
        seeds.append(scoring.fractions(columns, scoring.count_words(guesses.values())))
        pooled_seeds.append(replace(scoring, averaging=Averaging.POOLED).fractions(columns))
    if not seeds:
        raise Refusal("There are no answers.")
    seeds = [{name: seed[name] for name in wanted if name in seed} for seed in seeds]
    estimates = estimates_of(seeds)
    votes = tuple((item, *gold_item.tally.counts.items()) for item, gold_item in items.items())
    return Evaluation(
        scores=estimates["scores"],
        intervals={name: (low, high) for name, (low, high) in estimates["intervals"].items()},
        sizes=estimates["sizes"],
        deviations=estimates["deviations"],
        per_item={
            item: {name: scores[name] for name in wanted if name in scores}
            for item, scores in zip(items, unit_scores(pooled_seeds), strict=True)
        },
        _fractions=mean_fractions(seeds),
        _basis=hash((votes, scoring.match, scoring.averaging)),
    )


def _check_measures(
    wanted: Sequence[str], scoring: Scoring, *, has_texts: bool, is_judged: bool
) -> None:
    for name in wanted:
        if name not in scoring.measures:
            known = dict.fromkeys(
                one.replace("@10", "@K") for one in Scoring(cutoffs=(10,)).measures
            )
            raise names.not_found("measure", name, known)
        if name in top_k.recalls_by_place(scoring.cutoffs) and not has_texts:
            raise Refusal(f"{name} needs the items' texts.")
        if name in judged.measures(scoring.cutoffs) and not is_judged:
            raise Refusal(f"{name} needs judgments.")


def _keys(items: Iterable[Any], language: str | Mapping[Any, str]) -> dict[Any, Key]:
    if isinstance(language, str):
        return dict.fromkeys(items, Key(language_code(language)))
    return {item: Key(language_code(language.get(item, ENGLISH))) for item in items}


def _gold_items(
    gold: Mapping[Any, Votes],
    keys: Mapping[Any, Key],
    texts: Mapping[Any, str] | None,
    judgments: Mapping[Any, Iterable[Judgment]] | None,
) -> dict[Any, GoldItem]:
    """An item that nobody gave a tag has nothing to be scored against, and is left out."""
    items = {}
    for item, votes in gold.items():
        if isinstance(votes, str) or not all(map(_is_list_of_tags, votes)):
            raise Refusal(
                f"The gold of “{item}” must be a list of tags for each voter, as in "
                '[["dog", "pet"], ["dog"]].'
            )
        tally = Tally(votes, keys[item])
        if tally.counts:
            items[item] = GoldItem(
                tally,
                None if texts is None else top_k.tags_in(texts.get(item, ""), tally),
                None
                if judgments is None
                else judged.shares_right(judgments.get(item, ()), tally.key),
            )
    if not items:
        raise Refusal("The gold has no tags.")
    return items


def _checked(answers: Answers, gold: Mapping[Any, Votes]) -> Answers:
    if not isinstance(answers, Mapping):
        raise Refusal('Give the answers by item id, as in {"item-1": ["dog", "pet"]}.')
    for item, tags in answers.items():
        if not _is_list_of_tags(tags):
            raise Refusal(f"The answer for “{item}” must be a list of strings, best first.")
    if answers and answers.keys().isdisjoint(gold):
        example, expected = next(iter(answers)), next(iter(gold))
        raise Refusal(
            f"No answer has an id of the gold: they are like {example!r}, not {expected!r}."
        )
    return answers


def _is_list_of_tags(tags: object) -> bool:
    if isinstance(tags, str) or not isinstance(tags, Collection):
        return False
    return all(isinstance(tag, str) for tag in tags)
