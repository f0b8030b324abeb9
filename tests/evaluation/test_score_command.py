import json

import pytest
from django.core.management import CommandError

from tests.helpers import SHARED, command, json_command, needs_shared

SEMEVAL = SHARED / "semeval2007"
CHIHUAHUA = "dog.n 1 :: dog 4;chihuahua 2;animal 1;pet 1;\n"


@pytest.fixture
def files(tmp_path):
    def write(gold, answers, endings=("", "")):
        paths = [tmp_path / f"{name}{ending}" for name, ending in zip("ga", endings, strict=True)]
        for path, text in zip(paths, (gold, answers), strict=True):
            path.write_bytes(text.encode())
        return paths

    return write


def test_the_papers_example_by_key(files):
    paths = files(f"{CHIHUAHUA}cat.n 2 :: cat 1;lion 1;\n", "dog.n 1 :: Dogs;animal;dog\n")
    assert json_command("score", *paths, "--measure", "best") == {
        "items": 2,
        "attempted": 1,
        "precision": 50,
        "recall": 25,
        "mode_items": 1,
        "mode_attempted": 1,
        "mode_precision": 100,
        "mode_recall": 100,
    }
    assert json_command("score", *paths, "--measure", "oot")["precision"] == 62.5
    assert json_command("score", *paths, "--measure", "oot", "--top", 1)["precision"] == 50


def test_only_semeval_averages_best_over_the_guesses(files):
    gold, answers = files(CHIHUAHUA, "dog.n 1 :: dog;animal\n")
    assert json_command("score", gold, answers)["precision"] == 50
    assert json_command("score", gold, answers, "--semeval")["precision"] == 31.25


def test_an_option_may_stand_between_the_files(files):
    gold, answers = files(CHIHUAHUA, "dog.n 1 :: dog;animal\n")
    assert json_command("score", gold, "--measure", "oot", answers)["precision"] == 62.5


@pytest.mark.parametrize(("match", "hits"), [("exact", 1), ("partial", 1.5)])
def test_top_k_with_any_k(files, match, hits):
    paths = files(CHIHUAHUA, "dog.n 1 :: Dogs;small animal;cow;pet\n")
    assert json_command("score", *paths, "--measure", "f1@3", "--match", match) == pytest.approx(
        {"precision": 100 * hits / 3, "recall": 100 * hits / 4, "f1": 200 * hits / 7}
    )


def test_a_tag_that_was_judged_wrong_is_not_gold(files):
    gold = "id,annotator,tag,mark\n7,a,dog,right\n7,a,cat,wrong\n"
    paths = files(gold, '{"id": 7, "tags": ["cat", "dog"]}\n', (".csv", ".jsonl"))
    assert json_command("score", *paths, "--measure", "f1@2")["precision"] == 50


def test_partial_matching_counts_characters_in_a_language_without_spaces(files):
    paths = files(
        "id,annotator,tag\n7,a,東京大学\n", '{"id": 7, "tags": ["東京"]}\n', (".csv", ".jsonl")
    )
    options = ["--measure=f1@1", "--match=partial", "--language"]
    assert [json_command("score", *paths, *options, code)["f1"] for code in ("en", "ja")] == [0, 50]


def test_exported_formats_score_too(files):
    gold = "id,annotator,tag\n7,a,dog\n7,a,pet\n7,b,dogs\n"
    paths = files(gold, '{"id": 7, "tags": ["dog"]}\n', (".csv", ".jsonl"))
    assert "precision = 66.67" in command("score", *paths)


@pytest.mark.parametrize(
    ("gold", "answers", "measure", "expected"),
    [
        ("fox 3;owl 1;", ":: fox\r", "best", (1, 75, 1, 100)),
        ("café 3;bar 1;", ":: café", "best", (1, 75, 1, 100)),
        ("fox 3;owl 1;", ":: ", "best", (0, 0, 0, 0)),
        ("fox 1;owl 1;", ":: fox", "best", (1, 50, 0, 0)),
        ("fox 1;owl 31;", ":: fox", "best", (1, 3.13, 1, 100)),
        ("pn 5;fox 1;owl 1;", ":: Fox;owl", "best", (1, 25, 0, 0)),
        ("sea-gull 3;owl 1;", "::: sea-gull;owl;owl", "oot", (1, 125, 1, 0)),
    ],
)
def test_semeval_keeps_the_scorers_habits_but_not_its_faults(
    files, gold, answers, measure, expected
):
    paths = files(f"bird.n 4 :: {gold}\n", f"bird.n 4 {answers}\n")
    found = json_command("score", *paths, "--measure", measure, "--semeval")
    names = ("attempted", "precision", "mode_attempted", "mode_precision")
    assert tuple(found[name] for name in names) == expected


@pytest.mark.parametrize(
    ("gold", "answers", "options", "message"),
    [
        (
            CHIHUAHUA,
            "dog.n 1 :: dog\n",
            ["--semeval", "--measure", "oot"],
            "a, line 1 does not look",
        ),
        (CHIHUAHUA, "\ndog\n", [], "a, line 2: A SemEval answer looks like"),
        ("dog.n 1 :: dog;\n", "dog.n 1 :: dog\n", [], "g, line 1: “dog” is not a tag followed"),
        (CHIHUAHUA * 2, "dog.n 1 :: dog\n", [], "g, line 2: “1” has these votes already"),
        ("", "dog.n 1 :: dog\n", [], "g has no gold tags"),
    ],
)
def test_a_bad_line_is_named(files, gold, answers, options, message):
    with pytest.raises(CommandError, match=message):
        command("score", *files(gold, answers), *options)


@needs_shared
def test_semeval_prints_what_the_official_scorer_printed():
    outputs = sorted(SEMEVAL.glob("*.expected"))
    assert outputs
    for output in outputs:
        _, part, measure, _ = output.name.split(".")
        paths = SEMEVAL / f"lst_{part}.gold", output.with_suffix("")
        assert command("score", *paths, "--measure", measure, "--semeval") == output.read_text()


@needs_shared
def test_semeval_differs_from_the_official_scorer_only_in_its_four_faults(files):
    differing = {
        case["name"]
        for case in json.loads((SEMEVAL / "edge-cases.json").read_bytes())
        if case["output"]
        != command(
            "score", *files(case["gold"], case["answers"]), "--measure", case["type"], "--semeval"
        )
    }
    assert differing == {"crlf", "non-ascii", "empty answer after another", "no mode attempted"}
