import csv
import re
import shutil
import subprocess

import pytest
from django.core.management import CommandError
from django.db import connection
from django.test.utils import CaptureQueriesContext

from corpus.models import Gold
from picturable.measures import tagging as tagging_measures
from tagging.models import Run
from tests.helpers import board_scores, body, command, json_command, require, row


def test_scores_against_captions_on_the_test_split(make_dataset):
    make_dataset(
        [
            row(0, split="train", text="Dogs bark.", caption="Dogs."),
            row(1, split="test", text="Dogs chase cats.", caption="A dog and a ball."),
        ]
    )
    command("run", "lead", "--dataset", "sample")
    scores = board_scores()["lead"]
    assert [scores["p@10"], scores["r@10"], scores["f1@10"]] == pytest.approx([100 / 3, 50, 40])
    assert board_scores("--split", "all")["lead"]["r@10"] == pytest.approx(200 / 3)


def test_a_system_means_its_newest_finished_run(dataset, researcher):
    command("run", "lead", "--dataset", dataset)
    assert board_scores()["lead"]["r@10"] > 0
    command("run", "lead", "--dataset", dataset, "--set", "k=1")
    researcher.api("datasets/sample/runs", {"system": "lead"})
    assert board_scores()["lead"]["r@10"] == 0


def test_no_run_is_scored_on_what_it_trained_on(make_dataset):
    make_dataset([row(0, split="train"), row(1, split="test")])
    command("run", "tf", "tfidf", "--dataset", "sample", "--set", "idf=training")
    assert set(board_scores()) == {"tf", "tfidf"}
    assert set(board_scores("--split", "train")) == set(board_scores("--split", "all")) == {"tf"}


def test_a_frozen_campaign_takes_only_runs_of_its_profile(campaign, person, researcher):
    command("run", "tf", "--dataset", "sample")
    person().tag(["Trains", "bridge", "river", "station", "harbour"])
    person().tag(["train", "snow", "valley", "winter", "steam engine"])
    command("campaign", "freeze", "study")
    assert board_scores() == {}
    assert "No run fits" in researcher.get("/datasets/sample/leaderboard/").text

    command("run", "tf", "--dataset", "sample")
    scores = board_scores()["tf"]
    assert list(scores) == list(tagging_measures.MEASURES)
    assert (scores["best_p"], scores["best_mode_r"]) == (20, 100)
    assert "best_mode_p" not in board_scores("--gold", "captions")["tf"]


def test_every_format_gives_the_same_figures(dataset, researcher):
    command("run", "tf", "title", "random", "--dataset", dataset)
    scores = board_scores()
    figure = f"{scores['tf']['f1@10']:.2f}"
    assert [measures["f1@10"] for measures in scores.values()] == sorted(
        (measures["f1@10"] for measures in scores.values()), reverse=True
    )
    rows = csv.DictReader(body(researcher.get("/datasets/sample/leaderboard.csv")).splitlines())
    assert {entry["system"]: entry["f1@10"] for entry in rows}["tf"] == figure
    latex = command("leaderboard", "--dataset", dataset, "--format", "latex")
    assert re.search(rf"\ntf & (\\textbf{{)?{figure}", latex)
    assert figure in researcher.get("/datasets/sample/leaderboard/").text
    from_api = researcher.get("/api/v1/datasets/sample/leaderboard").json()["rows"]
    assert {entry["system"]: entry["scores"] for entry in from_api} == scores


def test_without_a_gold_it_says_how_to_get_one(make_dataset):
    make_dataset([row(0, caption="")])
    with pytest.raises(CommandError, match="Import captions, or freeze a campaign"):
        board_scores()


def test_the_papers_experiment_gives_the_rows_of_its_table_3(make_dataset, person, researcher):
    make_dataset([row(number, split="train" if number else "test") for number in range(3)])
    with pytest.raises(CommandError, match="needs a frozen campaign"):
        command("experiment", "--dataset", "sample")
    command("campaign", "create", "study", "--dataset", "sample")
    one, other = person(), person()
    for _ in range(3):
        one.tag(["bridge", "river", "station", "harbour", "steam engine"])
        other.tag(["snow", "bridge", "river", "valley", "winter", "stone"])
    command("campaign", "freeze", "study")

    table = json_command("experiment", "--dataset", "sample")
    systems = ["flickr", "wikipedia", "pam", "combined-svr", "title", "tfidf", "random"]
    assert [(entry["system"], entry["items"]) for entry in table["rows"]] == [
        (system, 3) for system in systems
    ]
    assert Run.objects.get(system="combined-svr").training == "folds"
    # Best is the first voter's 1 of 6, and oot the second's 2 of 5.
    upper_bound = table["upper_bound"]
    assert (upper_bound["best_p"], upper_bound["oot_p"]) == pytest.approx((100 / 6, 40))
    assert "best annotator" in researcher.get("/datasets/sample/leaderboard/").text

    researcher.post(f"/golds/{Gold.objects.first().pk}/experiment/")
    assert [run.system for run in Run.objects.filter(finished_at=None)] == systems[::-1]


def test_who_is_significantly_ahead_of_whom(make_dataset, tmp_path):
    dataset = make_dataset([row(number) for number in range(12)])
    for name, tag in {"good": "bridge", "twin": "bridges", "bad": "dog", "worse": "cat"}.items():
        (tmp_path / "a.csv").write_text(
            "id,tag\n" + "".join(f"item-{n},{tag}\n" for n in range(12))
        )
        command("submit", tmp_path / "a.csv", "--dataset", dataset, "--name", name)
    found = json_command("leaderboard", "--dataset", dataset)
    assert [entry["ahead_of"] for entry in found["rows"]] == [["bad", "worse"]] * 2 + [[]] * 2
    twins, unequal = found["comparisons"][:2]
    assert (twins["systems"], twins["p"]) == (["good", "twin"], 1)
    assert unequal["p_holm"] == pytest.approx(6 * unequal["p"])
    assert found["rows"][0]["intervals"]["f1@10"] == [50, 50]
    assert re.search(r"^twin +1 .* 3$", command("leaderboard", "--dataset", dataset), re.MULTILINE)


def test_reference_rows_and_signatures(campaign, person):
    person().tag(["bridge", "river", "station", "harbour", "steam engine"])
    person().tag(["snow", "bridge", "river", "valley", "winter", "stone"])
    command("campaign", "freeze", "study")
    command("run", "tf", "--dataset", "sample")
    found = json_command("leaderboard", "--dataset", "sample", "--averaging", "picture")
    oot = {entry["system"]: entry["scores"]["oot_r"] for entry in found["references"]}
    expected = {"upper bound": 40, "mean annotator": (40 + 100 / 3) / 2, "text ceiling": 100}
    assert oot == pytest.approx(expected)
    signature = "gold:study@1|split:all|key:3|profile:nouns-and-phrases|averaging:picture"
    assert found["rows"][0]["signature"] == signature
    assert found["rows"][0]["sizes"]["oot_r"] == 1

    [ceiling] = json_command("leaderboard", "--dataset", "sample", "--gold", "captions")[
        "references"
    ]
    # The text has “crossed” and “bridge”, but no locomotive.
    assert (ceiling["scores"]["p@10"], ceiling["scores"]["r@10"]) == pytest.approx((100, 200 / 3))


def test_a_new_gold_rescores_stored_runs(dataset, make_dataset):
    command("run", "tf", "--dataset", dataset)
    before = board_scores()["tf"]
    make_dataset([row(number) for number in range(4)])
    assert board_scores()["tf"]["r@10"] == pytest.approx(before["r@10"] * 3 / 4)
    assert board_scores("--gold", "captions@1")["tf"] == before


def test_the_page_takes_no_more_queries_for_more_systems(dataset, researcher):
    def queries(*systems):
        command("run", *systems, "--dataset", dataset)
        researcher.get("/datasets/sample/leaderboard/?averaging=word")
        with CaptureQueriesContext(connection) as captured:
            assert systems[0] in researcher.get("/datasets/sample/leaderboard/?averaging=word").text
        return len(captured)

    assert queries("tf", "lead") == queries("random", "title", "tfidf")


def test_the_latex_compiles(dataset, tmp_path):
    pdflatex = require(shutil.which("pdflatex"), "pdflatex")
    command("run", "tf", "illustrate-overlap", "--dataset", dataset)
    (tmp_path / "a.csv").write_text("id,tag\nitem-0,dog\n")
    command("submit", tmp_path / "a.csv", "--dataset", dataset, "--name", "naïve_β_模型")
    tables = command("leaderboard", "--dataset", dataset, "--format", "latex")
    paper = rf"\documentclass{{article}}\begin{{document}}{tables}\end{{document}}"
    (tmp_path / "paper.tex").write_text(paper, "utf-8")
    done = subprocess.run(
        [pdflatex, "-halt-on-error", "paper.tex"], cwd=tmp_path, capture_output=True
    )
    assert done.returncode == 0, done.stdout
