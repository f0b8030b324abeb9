import pytest

from annotation.models import Assignment, Tag, Task
from tests.helpers import TEXT, WORDS, command, exported, row, spans


@pytest.fixture
def annotator(person):
    return person()


@pytest.fixture
def work(campaign, annotator):
    return annotator.next().json()


def test_tags_are_exported_in_their_order_under_the_users_name(work, annotator):
    words = ["New York City", "York", "steam engine", "snow", "Trains"]
    annotator.submit(work, words)
    tags = [{"text": word, **span} for word, span in zip(words, spans(TEXT, words), strict=True)]
    assert exported("annotations", "--dataset", "sample") == [
        {"id": "item-0", "annotator": "annotator1", "tags": tags}
    ]


@pytest.mark.parametrize(
    ("tags", "reason"),
    [
        ([], "at least 5 different tags. You have 0"),
        (spans(TEXT, [*WORDS[:3], "Trains", "train"]), "You have 4"),
        (spans(TEXT, [*WORDS, "engine crossed"]), "“engine crossed” is neither a word"),
        (spans(TEXT, [*WORDS, "ridge"]), "“ridge” is neither a word"),
        (spans(TEXT, [*WORDS, "It was"]), "“It was” is neither a word"),
        ([{"start": -5, "end": 3}], "not inside the text"),
        ([{"start": 4, "end": 10**6}], "not inside the text"),
        ([{"start": "4", "end": 9}], "tags.0.start"),
        (["engine"], "tags.0 must be an object"),
        ([{"start": 4, "end": 9}] * 101, "at most 100"),
    ],
)
def test_the_server_checks_every_span(work, annotator, tags, reason):
    response = annotator.api(f"assignments/{work['assignment']}/submit", {"tags": tags})
    assert response.status_code == 422
    assert reason in response.json()["detail"]
    assert not Tag.objects.exists()
    assert annotator.submit(work).status_code == 200


def test_a_resend_changes_nothing(work, annotator):
    annotator.submit(work)
    before = list(Assignment.objects.values()), list(Tag.objects.values())
    assert annotator.submit(work).status_code == 200
    assert annotator.submit(work, WORDS[::-1]).status_code == 409
    assert (
        annotator.api(f"assignments/{work['assignment']}/skip", {"reason": "x"}).status_code == 409
    )
    assert (list(Assignment.objects.values()), list(Tag.objects.values())) == before


def test_nobody_answers_for_someone_else(work, admin):
    assert admin.submit(work).status_code == 404


def test_offsets_count_code_points_past_emoji_accents_and_line_ends(make_dataset, annotator):
    text = "👩‍🔬 A cafe\u0301 in Zürich.\r\nThe 𝒳 engine,\rbridge, river and station."
    command("campaign", "create", "study", "--dataset", make_dataset([row(0, text=text)]))
    words = ["cafe\u0301", "Zürich", "engine", "bridge", "station"]
    stored = annotator.tag(words)["text"]
    [answer] = exported("annotations", "--dataset", "sample")
    assert [stored[tag["start"] : tag["end"]] for tag in answer["tags"]] == words
    assert [tag["text"] for tag in answer["tags"]] == words


def test_a_skipped_item_goes_to_others_and_not_back(make_campaign, annotator, person):
    make_campaign(annotators_per_item=1)
    skipped = annotator.next().json()
    address = f"assignments/{skipped['assignment']}/skip"
    assert annotator.api(address, {"reason": " "}).status_code == 422
    for _ in range(2):
        assert annotator.api(address, {"reason": "Too few words."}).status_code == 200
    assert Task.objects.first().taken == 0
    assert annotator.submit(skipped).status_code == 409
    assert annotator.next().json()["title"] != skipped["title"]
    assert person().next().json()["title"] == skipped["title"]


def test_an_annotator_receives_nothing_that_gives_the_answer_away(make_dataset, person):
    secrets = {name: f"secret-{name}" for name in ("id", "caption", "alt", "credit", "source_url")}
    dataset = make_dataset([row(0, **secrets, note="secret-note")])
    command("campaign", "create", "study", "--dataset", dataset)
    command("run", "tf", "--dataset", dataset)
    before = person().tag()

    second = person()
    response = second.next()
    work = response.json()
    assert work == before | {"assignment": work["assignment"]}
    picture = second.get(work["picture"])
    pages = [second.get(address).text for address in ("/work/", "/campaigns/study/tag/")]
    received = " ".join([response.text, str(picture.headers), *pages])
    assert picture.status_code == 200
    assert "secret" not in received
    assert "0.png" not in received
