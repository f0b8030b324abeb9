"""Any span, own words, marks and "Nothing more fits", from the answer to the leaderboard."""

import pytest
from django.core.management import CommandError

import picturable
from annotation.models import Campaign
from corpus.models import Gold
from tests.helpers import TEXT, WORDS, body, command, exported, json_command, spans


@pytest.fixture
def open_campaign(dataset):
    command(
        "campaign", "create", "study", "--dataset", dataset, "--preset", "open", "--min-tags", 2
    )
    return Campaign.named("study")


def span(words, mark="shows"):
    return spans(TEXT, [words])[0] | {"mark": mark}


def own(text, mark="about"):
    return {"text": text, "mark": mark}


def send(who, *tags, **more):
    address = f"assignments/{who.next().json()['assignment']}/submit"
    return who.api(address, {"tags": list(tags), **more})


def test_the_papers_protocol_takes_none_of_it(campaign, person):
    who, five = person(), spans(TEXT, WORDS)
    assert "nor one of the phrases" in send(who, *five, span("crossed a stone")).json()["detail"]
    assert "only words of the text" in send(who, *five, own("travel")).json()["detail"]
    assert "at least 5" in send(who, *five[:2], nothing_more_fits=True).json()["detail"]
    assert send(who, *(tag | {"mark": "shows"} for tag in five)).status_code == 200
    assert "mark" not in exported("annotations", "--dataset", "sample")[0]["tags"][0]


@pytest.mark.parametrize(
    ("tag", "cause"),
    [
        (span("team engine"), "not a run of whole words"),
        (span("harbour.\nIt"), "in one paragraph"),
        (own("x" * 201), "at most 200 characters"),
        (own("?!"), "no letter or digit"),
        (own("a\x1bb"), "control character"),
        (own("travel", mark=""), "“travel” has no such mark"),
        (own("travel", mark="right"), "has no such mark"),
        (own("Bridges"), "“bridge” and “Bridges” count as one"),
        ({"start": 4, "mark": "shows"}, "a start and an end, or a text"),
    ],
)
@pytest.mark.any_database
def test_a_tag_against_the_rules_is_refused_with_the_cause(open_campaign, person, tag, cause):
    assert cause in send(person(), span("bridge"), tag).json()["detail"]


@pytest.mark.parametrize("file_format", ["jsonl", "csv"])
def test_own_words_have_no_offsets_and_import_back(open_campaign, person, tmp_path, file_format):
    assert send(person(), span("crossed a stone"), own(" =Slow   travel "), own("Snow")).json()
    [answer] = exported("annotations", "--dataset", "sample")
    assert answer["tags"][:2] == [
        {"text": "crossed a stone", "start": 17, "end": 32, "mark": "shows"},
        {"text": "=Slow travel", "start": None, "end": None, "mark": "about"},
    ]
    file = tmp_path / f"tags.{file_format}"
    file.write_text(command("export", "annotations", "--dataset=sample", "--format", file_format))
    assert json_command("campaign", "import", "study", file)["unchanged"] == 1
    assert file_format == "jsonl" or ",'=Slow travel," in file.read_text()


def test_the_gold_keeps_the_marks_and_either_part_is_scored(open_campaign, person, admin, tmp_path):
    who = person()
    send(who, span("steam engine"), own("travel"))
    send(who, span("bridge"), span("river"))
    command("campaign", "freeze", "study")
    gold = Gold.objects.first()
    assert gold.protocol.items() >= {"spans": "any", "own_words": True, "asks_marks": True}.items()
    assert "travel,,,about" in body(admin.get(f"/golds/{gold.pk}/tags.csv"))
    (tmp_path / "a.csv").write_text("id,tags\nitem-0,travel\nitem-1,bridge\n")
    command("submit", tmp_path / "a.csv", "--dataset", "sample", "--name", "mine")
    command("export", "release", tmp_path / "release", "--dataset", "sample")
    command("import", tmp_path / "release", "--dataset", "copy")
    assert picturable.load(tmp_path / "release").gold["item-0"] == [["steam engine", "travel"]]

    def recall(dataset, *options):
        [mine] = json_command("leaderboard", "--dataset", dataset, *options)["rows"]
        return round(mine["scores"]["r@10"]), mine["items"], "|mark:" in mine["signature"]

    for dataset in ("sample", "copy"):
        assert recall(dataset) == (50, 2, False)
        assert recall(dataset, "--mark", "shows") == (33, 2, True)
        assert recall(dataset, "--mark", "about") == (100, 1, True)
    assert "mark:about" in admin.get("/datasets/sample/leaderboard/?mark=about").text
    assert admin.get(f"/runs/{gold.dataset.runs.get().pk}/?mark=about").status_code == 200
    with pytest.raises(CommandError, match="No tag of captions@1 is marked"):
        recall("sample", "--gold", "captions", "--mark", "about")


def test_nothing_more_fits_and_those_who_say_so_often_get_a_sign(open_campaign, person, admin):
    lazy, careful = person(name="lazy"), person(name="careful")
    assert send(lazy, span("river")).status_code == 422
    for tags in ([], [span("river")], []):
        assert send(lazy, *tags, nothing_more_fits=True).status_code == 200
    for _ in range(2):
        send(careful, span("river"), span("snow"), nothing_more_fits=True)
    reasons = {
        row["annotator"]: row["reasons"] for row in json_command("campaign", "people", "study")
    }
    assert "Said “Nothing more fits” in 3 of 3 answers." in reasons["lazy"]
    assert "Nothing more" not in str(reasons["careful"])
    assert admin.get("/campaigns/study/").context["figures"].answers == 5
    assert "Froze the tags of 2 items" in command("campaign", "freeze", "study")
    assert (
        len(command("export", "annotations", "--dataset=sample", "--format=semeval").splitlines())
        == 2
    )
    assert json_command("leaderboard", "--dataset", "sample")["references"]


def test_suggestions_come_from_the_vocabulary_and_never_from_other_people(
    dataset, person, tmp_path
):
    (tmp_path / "terms.txt").write_text("Railway\n\t{railroad}\nRainbow\nBoat\n")
    command("knowledge", "add", "vocabulary", tmp_path / "terms.txt")
    options = ["--own-words", "--spans", "any", "--vocabulary", "terms.txt", "--min-tags", 1]
    command("campaign", "create", "study", "--dataset", dataset, *options)
    assert send(person(), {"text": "raisin"}).status_code == 200
    found = person().get("/api/v1/campaigns/study/terms?typed=rai&language=en").json()
    assert sorted(found["terms"]) == ["Railway", "Rainbow"]


def test_a_check_may_have_tags_that_only_these_rules_allow(open_campaign, admin):
    check = {"item": "item-1", "known_tags": "crossed a stone, travel"}
    assert admin.post("/campaigns/study/items/", check).status_code == 302
    Campaign.objects.update(own_words=False)
    assert "Nobody can pick “travel”" in admin.post("/campaigns/study/items/", check).text
