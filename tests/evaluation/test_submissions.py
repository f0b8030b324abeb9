import io
import json
import zipfile
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError
from django.db.models import F

from accounts.models import Role
from corpus.models import Dataset
from tagging.models import HiddenTestAttempt, Output, Run
from tests.helpers import board_scores, command, json_command, row

GOOD = '{"id": "007", "tags": ["bridge", "dog"]}\n{"id": "NA", "tags": ["locomotive"]}\n'


@pytest.fixture
def contest(make_dataset):
    ids = {"t": "train", "d": "dev", "007": "test", "NA": "test"}
    return make_dataset([row(n, id=name, split=ids[name]) for n, name in enumerate(ids)])


@pytest.fixture
def submit(contest, tmp_path):
    def send(content, file_name="mine.jsonl", *options, name="mine"):
        (tmp_path / file_name).write_bytes(content.encode())
        return json_command(
            "submit", tmp_path / file_name, "--dataset", contest, "--name", name, *options
        )

    return send


def upload(person, content=GOOD, name="mine"):
    fields = {"system": name, "file": SimpleUploadedFile("mine.jsonl", content.encode())}
    return person.post("/api/v1/datasets/sample/submissions", fields)


@pytest.mark.parametrize(
    ("file_name", "content"),
    [
        ("a.jsonl", "\ufeff" + GOOD.replace("\n", "\r\n\r\n")),
        ("a.csv", "id,tags\n007,bridge;dog\nNA,locomotive\n"),
        ("a.CSV", 'My run\n ID ;Tags\r\n007;"bridge, dog"\r\n;\r\nNA;locomotive\r\n'),
        ("a.tsv", "id\trank\ttag\n007\t2\tdog\nNA\t1\tlocomotive\n007\t1\tbridge\n"),
        ("a.oot", "picture.n 007 ::: bridge; dog;\r\npicture.n NA ::: locomotive"),
    ],
)
def test_every_format_gives_the_same_run(submit, file_name, content):
    assert submit(content, file_name)["warnings"] == []
    tags = dict(Output.objects.values_list("item__external_id", "tags"))
    assert tags == {"007": ["bridge", "dog"], "NA": ["locomotive"]}


def test_missing_items_cost_recall_and_a_repeated_tag_counts_once(submit):
    report = submit('\n{"id": "007", "tags": ["bridge", "Bridges"]}')
    assert report["warnings"] == [
        {"where": "mine.jsonl", "reason": "Missing items of test, which cost recall: 1 (NA)."},
        {"where": "mine.jsonl, line 2", "reason": "A repeated guess counts once."},
    ]
    assert (board_scores()["mine"]["p@10"], board_scores()["mine"]["r@10"]) == pytest.approx(
        (100, 100 / 6)
    )


def test_a_bad_file_names_each_line_and_stores_nothing(submit):
    bad = [{"id": "7", "tags": []}, {"id": "NA", "tags": []}, {"id": "d", "tags": 5}]
    with pytest.raises(CommandError) as refusal:
        submit(GOOD + "\n".join(map(json.dumps, [*bad, {"id": "d", "pictures": []}])))
    assert str(refusal.value).splitlines() == [
        "mine.jsonl, line 3: The dataset has no item “7”.",
        "mine.jsonl, line 4: The id “NA” was already given on line 2.",
        "mine.jsonl, line 5: The tags must be a list.",
        "mine.jsonl, line 6: This row is for illustration, and the submission for tagging.",
    ]
    assert not Run.objects.exists()


@pytest.mark.parametrize("system", ["tf", "illustrate-overlap"])
def test_an_exported_run_scores_the_same_when_it_is_submitted(contest, submit, system):
    command("run", system, "--dataset", contest)
    submit(command("export", "run", system, "--dataset", contest))
    assert board_scores()["mine"] == board_scores()[system]


def test_a_file_from_before_an_exclusion_is_still_taken(submit):
    command("dataset", "exclude", "sample", "NA")
    assert submit(GOOD)["items"] == 1


def test_an_upload_for_dev_does_not_replace_one_for_test(submit):
    submit(GOOD)
    on_test = board_scores()
    assert board_scores("--split", "dev") == {}
    submit('{"id": "d", "tags": ["bridge"]}')
    assert board_scores() == on_test
    assert board_scores("--split", "dev")["mine"]["p@10"] == 100


def test_illustration_from_a_semeval_file(submit):
    options = ["--task", "illustration", "--sees", "pixels"]
    submit("p.n 007 ::: NA;007\np.n NA ::: 007", "a.oot", *options)
    assert board_scores()["mine"] == {"top1": 0, "top5": 50, "mrr": 25}
    with pytest.raises(CommandError, match="line 1: “t” is not a picture of this text's split"):
        submit("p.n 007 ::: t", "a.oot", *options)


def test_a_name_belongs_to_whoever_took_it(contest, researcher, person):
    assert [upload(researcher).status_code for _ in range(2)] == [201, 409]
    assert upload(person(Role.RESEARCHER)).status_code == 409
    assert "built-in" in upload(researcher, name="tf").json()["detail"]


def test_the_page_shows_what_is_wrong_and_then_the_run(contest, researcher):
    def post(content):
        form = {"name": "mine", "file": SimpleUploadedFile("mine.jsonl", content.encode())}
        return researcher.post("/datasets/sample/submit/", form, follow=True).text

    assert "mine.jsonl, line 3: Not valid JSON" in post(GOOD + "oops")
    assert "mine is on the leaderboard" in post(GOOD)


@pytest.mark.parametrize("name", ["two words", "tf", "theirs"])
def test_a_bad_name_comes_back_at_its_field(contest, researcher, admin, name):
    upload(admin, name="theirs")
    form = {"name": name, "file": SimpleUploadedFile("mine.jsonl", GOOD.encode())}
    assert list(researcher.post("/datasets/sample/submit/", form).context["form"].errors) == [
        "name"
    ]
    assert upload(researcher, name=name).json()["field"] == "system"


def test_a_hidden_test_has_a_daily_quota_that_only_successes_use(
    contest, researcher, admin, person
):
    Dataset.objects.update(hides_test=True, daily_submissions=1)
    assert upload(researcher, "oops").status_code == 422
    assert "at least half" in upload(researcher, '{"id": "NA", "tags": []}').json()["detail"]
    assert upload(researcher, '{"id": "d", "tags": ["dog"]}').status_code == 201
    assert upload(researcher).status_code == 201
    assert upload(researcher, name="more").status_code == 429
    assert upload(person(Role.RESEARCHER), name="other").status_code == 201
    assert upload(admin, name="a").status_code == upload(admin, name="b").status_code == 201
    HiddenTestAttempt.objects.update(created_at=F("created_at") - timedelta(days=1))
    assert upload(researcher, name="next").status_code == 201


def test_inputs_are_what_a_built_in_system_is_given(contest, researcher):
    def first_row(address):
        archive = zipfile.ZipFile(io.BytesIO(researcher.get(address).getvalue()))
        found = json.loads(archive.read("items.jsonl").splitlines()[0])
        assert archive.read(found["image"]).startswith(b"\xff\xd8")
        return found

    given = first_row("/datasets/sample/inputs/test.zip")
    assert set(given) == {"id", "image", "title", "text", "image_offset", "split", "language"}
    assert "caption" in first_row("/api/v1/datasets/sample/inputs/train")
    assert "caption" in first_row("/datasets/sample/inputs/test.zip?captions")
