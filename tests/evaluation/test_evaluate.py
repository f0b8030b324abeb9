"""Python, `score` and the leaderboard give the same figures for the same answers."""

import json
from functools import partial

import pytest
from django.db import transaction
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import picturable
from corpus.golds.judgments import make_judgment_set
from corpus.golds.versions import make_gold
from corpus.models import Gold
from picturable.measures.judged import Judgment
from picturable.measures.tagging import Scoring
from picturable.text.profiles import Profile
from tagging.models import Output, Run
from tests.helpers import command, json_command

pytestmark = pytest.mark.any_database

TAGS = [
    "engine",
    "steam engine",
    "Trains",
    "train",
    "old bridge",
    "river",
    "locomotive",
    "New York",
]
tags = st.lists(st.sampled_from(TAGS), max_size=6)
for_items = partial(st.lists, min_size=3, max_size=3)
judgments = st.lists(st.builds(Judgment, st.sampled_from(TAGS), st.integers(0, 2), st.just(1)))


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    votes=for_items(st.lists(tags.filter(bool), min_size=1, max_size=3)),
    seeds=st.lists(for_items(tags), min_size=1, max_size=3),
    judged=for_items(judgments),
    options=st.fixed_dictionaries(
        {
            "match": st.sampled_from(["exact", "partial", "semantic"]),
            "averaging": st.sampled_from(["pooled", "picture", "word"]),
        }
    ),
    k=st.integers(1, 4),
)
def test_evaluate_equals_the_leaderboard_on_every_measure(
    dataset, votes, seeds, judged, options, k
):
    items = list(dataset.items.all())

    def by_id(values):
        return {item.pk: value for item, value in zip(items, values, strict=True)}

    with transaction.atomic():
        make_gold(dataset, "study", by_id(votes), Gold.Origin.PEOPLE, Profile.NOUNS_AND_PHRASES)
        make_judgment_set(dataset, "judged", by_id(judged), by_model=True)
        for answers in seeds:
            fields = {"parameters": {}, "finished_at": dataset.created_at, "series": "one"}
            run = dataset.runs.create(system="mine", training=Run.Training.UPLOAD, **fields)
            for item, own in zip(items, answers, strict=True):
                Output.of(run, item.pk, own, item.key).save()
        flags = [word for name, value in options.items() for word in (f"--{name}", value)]
        flags += ["--gold", "study", "--judged", "judged"]
        [row] = json_command("leaderboard", "--dataset", dataset, "--k", k, *flags)["rows"]
        transaction.set_rollback(True)

    result = picturable.evaluate(
        by_id(votes),
        list(map(by_id, seeds)),
        Scoring().including([f"f1@{k}"]).measures,
        texts={item.pk: f"{item.title}\n{item.text}" for item in items},
        judgments=by_id(judged),
        **options,
    )
    assert {f"judged_coverage@{k}", "oot_r"} <= result.scores.keys()
    assert result.scores == pytest.approx(row["scores"] | row["recall_by_place"])
    assert result.sizes == row["sizes"]
    assert result.deviations == pytest.approx(row["deviations"])
    for measure, interval in result.intervals.items():
        assert list(interval) == pytest.approx(row["intervals"][measure])


@pytest.mark.parametrize("match", ["exact", "partial"])
def test_score_equals_python_and_the_leaderboard(dataset, tmp_path, match):
    gold = {
        "item-0": [["dog", "pet"], ["chihuahua"], ["animal", "dog"], ["dog", "chihuahua"], ["dog"]],
        "item-1": [["steam engine", "bridge"], ["river"]],
        "item-2": [["owl"]],
    }
    answers = {"item-0": ["Dogs", "animal", "cow"], "item-1": ["engine", "rivers", "river"]}
    votes = {item.pk: gold[item.external_id] for item in dataset.items.all()}
    make_gold(dataset, "study", votes, Gold.Origin.PEOPLE, Profile.NOUNS_AND_PHRASES)
    files = tmp_path / "gold.jsonl", tmp_path / "answers.jsonl"
    files[0].write_text(command("export", "gold", "--dataset", dataset, "--gold", "study"))
    files[1].write_text("\n".join(json.dumps({"id": id, "tags": answers[id]}) for id in answers))
    command("submit", files[1], "--dataset", dataset, "--name", "mine")
    options = ["--dataset", dataset, "--gold", "study", "--match", match]
    [row] = json_command("leaderboard", *options)["rows"]

    from_files = {}
    for measure in ("best", "oot"):
        result = json_command("score", *files, "--measure", measure, "--match", match)
        for name in ("precision", "recall", "mode_precision", "mode_recall"):
            short_name = name.replace("precision", "p").replace("recall", "r")
            from_files[f"{measure}_{short_name}"] = result[name]
    result = json_command("score", *files, "--measure", "f1@10", "--match", match)
    from_files |= {"p@10": result["precision"], "r@10": result["recall"], "f1@10": result["f1"]}
    in_python = picturable.evaluate(gold, answers, list(from_files), match=match)
    assert from_files == pytest.approx(in_python.scores)
    assert from_files == pytest.approx({name: row["scores"][name] for name in from_files})
    best = picturable.best(gold["item-0"], answers["item-0"])
    assert 100 * best == in_python.per_item["item-0"]["best_r"] == 50
