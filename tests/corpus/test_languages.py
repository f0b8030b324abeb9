"""Items in several languages, from the import to the leaderboard."""

import json

import pytest
from django.core.management import CommandError

from corpus.models import Item
from tagging.models import Run
from tests.helpers import TEXT, command, exported, json_command, picture, row, write_source

GERMAN = (
    "Die Häuser der alten Stadt stehen am Fluss, und das Haus des Müllers hat einen roten Turm. "
    "Über die Brücke fahren Züge in die Berge."
)
SWAHILI = (
    "Simba na tembo wanaishi katika mbuga ya wanyama, na watalii wengi huja kuwaona kila mwaka "
    "wakati wa kiangazi."
)


def languages():
    return list(Item.objects.values_list("language", flat=True))


def tags_of(system):
    return [output["tags"] for output in exported("run", system, "--dataset", "sample")]


@pytest.fixture
def mixed(make_dataset):
    german = row(1, text=GERMAN, title="", caption="Ein Haus und die Türme")
    return make_dataset([row(0), german, row(2)])


@pytest.mark.any_database
def test_a_language_comes_from_the_field_or_the_option_or_else_is_detected(db, tmp_path):
    rows = [row(0, text=GERMAN), row(1, text=GERMAN, language="nl-BE"), row(2)]
    command("import", write_source(tmp_path, rows), "--dataset", "detected")
    command("import", write_source(tmp_path, rows), "--dataset", "stated", "--language", "German")
    assert languages() == ["de", "nl", "en", "de", "nl", "de"]
    assert exported("items", "--dataset", "detected")[1]["language"] == "nl"
    assert json_command("import", tmp_path, "--dataset", "stated")["unchanged"] == 3


@pytest.mark.any_database
def test_a_text_too_short_to_tell_takes_the_language_of_the_others(make_dataset):
    make_dataset([row(n, text=text, title="") for n, text in enumerate([GERMAN, "Hotel", "1914"])])
    assert languages() == ["de"] * 3


def test_a_row_with_no_such_language_is_rejected(db, tmp_path):
    source = write_source(tmp_path, [row(0), row(1, language="Python")])
    [rejected] = json_command("import", source, "--dataset", "sample")["rejected"]
    assert "ISO 639-1" in rejected["reason"]
    assert json_command("import", source, "--dataset", "sample", "--map", "language=")["added"] == 1


def test_tags_gold_and_scores_follow_each_items_language(mixed, researcher):
    command("run", "tf", "--dataset", mixed)
    english, german, _ = tags_of("tf")
    assert (english[0], german[0]) == ("Trains", "Häuser")
    assert {"die", "und", "der", "Haus"}.isdisjoint(german)
    mixed.all_items.exclude(language="de").update(is_excluded=True)
    assert json_command("leaderboard", "--dataset", mixed)["rows"][0]["scores"]["r@20"] == 100
    found = researcher.get(f"/runs/{Run.objects.get().pk}/answers/?tag=Haus").context["page"]
    assert len(found) == 1


def test_a_language_with_no_model_is_split_into_words_with_a_note(db, tmp_path, admin):
    source = write_source(tmp_path, [row(0, text=SWAHILI, title="")])
    [warning] = json_command("import", source, "--dataset", "sample")["warnings"]
    assert "no model for the language “sw”" in warning
    assert warning in admin.get("/datasets/sample/").text


@pytest.mark.any_database
def test_knowledge_serves_only_its_own_language(mixed, tmp_path, capsys):
    photos = [f"{pair}\tphoto{n}" for pair in ("Haus\tTurm", "See\tBoot") for n in range(5)]
    (tmp_path / "tags.tsv").write_text("\n".join(photos))
    added = command("knowledge", "add", "related-tags", tmp_path / "tags.tsv", "--language", "de")
    assert "(German)" in added
    assert "starter knowledge" in command("run", "flickr", "--dataset", mixed)
    choice = added.partition(":")[0]
    command("run", "flickr", "--dataset", mixed, "--knowledge", choice, "--name", "german")
    assert [tags[:1] for tags in tags_of("german")] == [[], ["Häuser"], []]
    assert "no answers for the items in English" in capsys.readouterr().err
    command("dataset", "exclude", mixed, "item-1")
    with pytest.raises(CommandError, match="sample is in English, and the knowledge"):
        command("run", "flickr", "--dataset", mixed, "--knowledge", choice)


@pytest.mark.any_database
def test_a_system_that_reads_only_english_says_so(make_dataset, monkeypatch):
    monkeypatch.delenv("PICTURABLE_SIGHT")
    dataset = make_dataset([row(0, text=GERMAN)])
    with pytest.raises(CommandError, match="reads only English, and sample is in German"):
        command("run", "illustrate-vision", "--dataset", dataset)


@pytest.mark.any_database
def test_a_model_is_not_used_for_a_language_that_it_never_saw(make_dataset, tmp_path):
    make_dataset([row(n, split="train" if n else "test") for n in range(6)])
    command("run", "ranker", "--dataset", "sample")
    (tmp_path / "picture.png").write_bytes(picture())

    def tagged(text, *options):
        (tmp_path / "story.txt").write_text(text, "utf-8")
        request = tmp_path / "picture.png", "--text", tmp_path / "story.txt", "--system", "ranker"
        return json_command("tag", *request, *options)

    assert tagged(TEXT)["system"] == "ranker"
    assert "is in German, which ranker of sample has not learnt" in tagged(GERMAN)["note"]
    assert tagged(GERMAN, "--language", "en")["system"] == "ranker"
    make_dataset([row(0, text=GERMAN)], "german")
    with pytest.raises(CommandError, match="german is in German"):
        command("apply", "ranker", "--trained-on", "sample", "--dataset", "german")


def test_annotators_forms_of_one_word_are_one_tag(make_dataset, person):
    make_dataset([row(0, text=GERMAN)])
    command("campaign", "create", "study", "--dataset", "sample")
    others = ["Stadt", "Fluss", "Turm", "Berge"]
    annotator = person()
    work = annotator.next().json()
    assert work["language"] == "de"
    assert "You have 4" in annotator.submit(work, ["Häuser", "Haus", *others[:3]]).text
    annotator.tag(["Häuser", *others])
    person().tag(["Haus", "roten Turm", *others[:3]])
    command("campaign", "freeze", "study")
    assert ":: Häuser 2;" in command("export", "gold", "--dataset", "sample", "--format", "semeval")


@pytest.mark.parametrize(("options", "score"), [([], 0), (["--language", "fr"], 100)])
def test_plain_files_are_scored_in_a_language(tmp_path, options, score):
    gold, answers = tmp_path / "gold.jsonl", tmp_path / "answers.jsonl"
    gold.write_text(json.dumps({"id": "a", "annotator": "x", "tags": ["chevaux"]}))
    answers.write_text(json.dumps({"id": "a", "tags": ["cheval"]}))
    assert json_command("score", gold, answers, *options)["recall"] == score


@pytest.mark.any_database
def test_a_wrong_language_is_corrected_in_place(make_dataset, admin):
    make_dataset([row(0, text=GERMAN, title="", caption="Die Türme", language="af")])
    command("run", "tf", "--dataset", "sample")
    assert "\nhaus\n" in (before := Run.objects.get().outputs.get().keys)
    command("dataset", "set-language", "sample", "German", "item-0")
    item = Item.objects.get()
    assert (item.language, item.dataset.default_gold.entries.get().votes) == ("de", [["Türme"]])
    assert Run.objects.get().outputs.get().keys != before
    admin.post(f"/items/{item.pk}/language/", {"language": "nl"})
    assert languages() == ["nl"]
