import csv
import io
import json

import pytest
from django.core.management import CommandError

from annotation.models import Assignment, Task
from corpus.models import Gold
from picturable.formats.tag_files.semeval import gold_line, parse_gold_line
from tests.helpers import (
    SHARED,
    TEXT,
    WORDS,
    body,
    command,
    exported,
    finish_jobs,
    json_command,
    needs_shared,
)


@pytest.fixture
def load(campaign, tmp_path):
    def load(name, content, *options, into="study"):
        (tmp_path / name).write_text(content, "utf-8", newline="")
        return json_command("campaign", "import", into, tmp_path / name, *options)

    return load


def export(file_format, campaign="study"):
    options = ["--dataset", "sample", "--campaign", campaign, "--format", file_format]
    return command("export", "annotations", *options)


def tags():
    answers = exported("annotations", "--dataset", "sample")
    return {answer["annotator"]: [tag["text"] for tag in answer["tags"]] for answer in answers}


def batch(answer_columns, *rows):
    """Like a real one, its rows lack the last two columns."""
    file = io.StringIO()
    head = ["HITId", "WorkerId", "AssignmentStatus", "WorkTimeInSeconds", "Input.image_url"]
    csv.writer(file, quoting=csv.QUOTE_ALL).writerows(
        [
            [*head, *answer_columns, "Approve", "Reject"],
            *(
                ["H1", worker, status, "42", "https://pictures.example/a/item-0.jpg", *answers]
                for worker, status, *answers in rows
            ),
        ]
    )
    return file.getvalue()


@pytest.mark.parametrize("file_format", ["jsonl", "csv", "semeval"])
def test_an_export_imports_back_and_twice_doubles_nothing(load, make_campaign, person, file_format):
    person(name="one").tag(["New York City", *WORDS])
    person(name="-two").tag(["Trains", *WORDS[:4]])
    make_campaign("copy")
    name, content = f"tags.{file_format}", export(file_format)
    assert load(name, content, into="copy") == {"added": 2, "unchanged": 0, "rejected": []}
    assert load(name, content, into="copy") == {"added": 0, "unchanged": 2, "rejected": []}
    assert export(file_format, "copy") == content


def test_semeval_gold_has_the_most_frequent_tag_first(campaign, person):
    person().tag(["snow", "valley", "winter", "steam engine", "Trains"])
    person().tag(["train", *WORDS[:4]])
    assert export("semeval").startswith("picture.n item-0 :: Trains 2;snow 1;valley 1;")


def test_semeval_lines_survive_awkward_ids_and_tags():
    counts = [("a;b", 2), ("100%", 1), ("route 66", 1)]
    assert parse_gold_line(gold_line("my photo\n", counts)) == ("my photo\n", counts)


def test_counts_say_nothing_of_agreement(load, researcher):
    load("a.gold", "\nany.n item-0 :: bridge 3;river 1;\r\n")
    figures = researcher.get("/campaigns/study/").context["figures"]
    assert (figures.answers, figures.pairwise, figures.alpha) == (3, None, None)


def test_tags_without_spans_are_found_in_the_text_or_kept_as_they_are(load):
    load("a.csv", "ID;Annotator;Tag\r\nitem-0;a;RIVER\r\nitem-1;a;snow\r\nitem-0;a;locomotive\r\n")
    start = TEXT.index("river")
    assert exported("annotations", "--dataset", "sample")[0]["tags"] == [
        {"text": "river", "start": start, "end": start + 5},
        {"text": "locomotive", "start": None, "end": None},
    ]


def test_bad_answers_are_reported_by_line_and_good_ones_go_in(load):
    def line(**changes):
        return json.dumps({"id": "item-0", "annotator": "a", "tags": ["river"]} | changes)

    lines_and_causes = [
        (line(), None),
        (line(id="item-9"), "no item with the id “item-9”"),
        (line(tags=["snow"]), "already answered otherwise"),
        (line(annotator="b", tags=[]), "this has 0"),
        (
            line(annotator="b", tags=[{"text": "dog", "start": 4, "end": 9}]),
            "has “steam”, not “dog”",
        ),
        (line(annotator="b", tags=5), "must be a list"),
        (line(annotator=""), "annotator is empty"),
        ('{"id": "item-0"}', "no 'annotator' field"),
    ]
    report = load("a.jsonl", "\n".join(text for text, _ in lines_and_causes))
    assert (report["added"], tags()) == (1, {"a": ["river"]})
    for number, rejected in enumerate(report["rejected"], start=2):
        assert rejected["where"] == f"a.jsonl, line {number}"
        assert lines_and_causes[number - 1][1] in rejected["reason"]
    assert len(report["rejected"]) == 7


def test_a_mechanical_turk_batch(load):
    content = batch(
        ["Answer.tag1", "Answer.tag10", "Answer.tag2"],
        ["W1", "Approved", "bridge", "snow", "river|New York, valley"],
        ["W2", "Submitted", "engine", "{}", ""],
        ["W3", "Rejected", "asdf", "", ""],
    )
    assert load("batch.csv", content, "--map", "id=Input.image_url")["added"] == 3
    assert tags() == {"W1": ["bridge", "river", "New York", "valley", "snow"], "W2": ["engine"]}
    assert (Assignment.objects.first().seconds, Task.objects.first().taken) == (42, 2)


def test_a_batch_with_json_answers_does_not_take_comments_for_tags(load, admin):
    form = [{"comment": "Fun!", "tags": {"bridge": True, "snow": False}, "tags_other": "river"}]
    content = batch(["Answer.taskAnswers"], ["W1", "Submitted", json.dumps(form)])
    with pytest.raises(CommandError, match="No row"):
        load("batch.csv", content, "--map", "id=Input.image_url")

    upload = io.BytesIO(content.encode())
    upload.name = "batch.csv"
    mapping = "id=Input.image_url, tags=Answer.tags*"
    job_page = admin.post("/campaigns/study/import/", {"file": upload, "mapping": mapping})[
        "Location"
    ]
    finish_jobs()
    assert admin.get(job_page).context["job"].report["added"] == 1
    assert tags() == {"W1": ["bridge", "river"]}


def test_model_labelled_tags_stay_marked_through_a_golds_export(load, make_campaign, researcher):
    load("a.csv", "id,annotator,tag\nitem-0,script,river\n", "--model-labelled")
    command("campaign", "freeze", "study")
    make_campaign("copy")
    load(
        "b.jsonl", body(researcher.get(f"/golds/{Gold.objects.first().pk}/tags.jsonl")), into="copy"
    )
    command("campaign", "freeze", "copy")
    assert [gold.origin for gold in Gold.objects.all()] == ["model", "model", "captions"]


@needs_shared
def test_the_layout_of_a_real_batch(make_dataset):
    make_dataset([{"id": "disgust_27", "image": "images/0.png", "text": TEXT}], "faces")
    command("campaign", "create", "faces", "--dataset", "faces")
    real = SHARED / "mturk-batch-results.csv"
    assert json_command("campaign", "import", "faces", real, "--map", "id=Input.image_url")["added"]
    answers = exported("annotations", "--dataset", "faces")
    assert [answer["tags"][0]["text"] for answer in answers] == ["neutral", "angry", "disgust"]


def test_an_imported_answer_counts_as_the_account_of_that_names(load, person):
    annotator = person(name="known")
    load("a.csv", "id,annotator,tag\nitem-0,known,river\n")
    assert annotator.next().json()["title"] == "Railway journey 1"


def span_of(word):
    return {"start": TEXT.index(word), "end": TEXT.index(word) + len(word), "labels": ["Tag"]}


def stored_tags():
    return [[tag.text for tag in answer.tags.all()] for answer in Assignment.objects.order_by("pk")]


@pytest.mark.any_database
def test_label_studios_csv_has_objects_and_spans_in_its_cells(load):
    cells = [{"choices": ["river", "snow"]}, {"text": ["river"]}, [span_of("bridge")], {"n": 1}]
    rows = (["item-0", f"p{n}", json.dumps(cell)] for n, cell in enumerate(cells))
    csv.writer(file := io.StringIO()).writerows([["id", "annotator", "label"], *rows])
    [rejected] = load("a.csv", file.getvalue(), "--map", "tags=label")["rejected"]
    assert rejected["reason"] == '“{"n": 1}” is not a list of tags.'
    assert stored_tags() == [["river", "snow"], ["river"], ["bridge"]]


@pytest.mark.any_database
def test_label_studios_json_export(load, tmp_path):
    results = [
        {"from_name": "words", "value": span_of("bridge")},
        {"from_name": "sharp", "value": {"choices": ["Yes"]}},
    ]
    annotations = [
        {"completed_by": {"id": 4, "email": "ann@example.org"}, "result": results},
        {"completed_by": 5, "result": [], "was_cancelled": True},
    ]
    export = json.dumps([{"id": 71, "data": {"id": "item-0"}, "annotations": annotations}])
    with pytest.raises(CommandError, match="these controls: sharp, words"):
        load("a.json", export)
    assert load("a.json", export, "--map", "tags=words")["added"] == 1
    assert stored_tags() == [["bridge"]]

    bare = {"id": "item-0", "annotator": "b", "tags": [span_of("river")]}
    assert load("b.jsonl", json.dumps(bare))["added"] == 1
    with pytest.raises(CommandError, match="A span has no text"):
        command("score", tmp_path / "b.jsonl", "--measure", "oot", tmp_path / "b.jsonl")
