import io
import zipfile

import pytest
from django.core.management import CommandError

from accounts import people
from corpus.models import Dataset, Item
from knowledge.models import Knowledge
from tagging.corrections import edits, rows
from tagging.models import ItemTags, Run
from tests.helpers import command, exported, finish_jobs, row
from tests.photos import LIGHTROOM_LIST

TAB = "/datasets/sample/"


@pytest.fixture
def suggested(dataset, researcher):
    set_up(researcher)
    return list(dataset.items.all())


@pytest.fixture
def vocabulary(db, tmp_path):
    (tmp_path / "terms.txt").write_text(LIGHTROOM_LIST)
    command("knowledge", "add", "vocabulary", tmp_path / "terms.txt")
    return Knowledge.objects.get()


def set_up(person, **settings):
    assert person.post(TAB, settings).status_code == 302
    finish_jobs()


def check(person, item, tags, query="", **changes):
    address = f"/items/{item.pk}/tags/{query}"
    page = person.get(address).context
    form = {"tag": tags, "suggested": page["suggested"], "version": page["version"]}
    return person.post(address, form | changes)


def tags_of(item):
    return ItemTags.objects.get(item=item).tags


def undo(person):
    return person.post(f"{TAB}tags/undo/{person.get(TAB).context['last_correction'].pk}/")


def sidecar_in(response, name):
    archive = zipfile.ZipFile(io.BytesIO(response.getvalue()))
    return archive.read(f"sample-from-picturable/{name}").decode()


def test_a_check_is_recorded_leads_on_and_can_be_undone(suggested, researcher):
    first, second, _ = suggested
    offered = tags_of(first)
    response = check(researcher, first, offered[4::-1], new=" red  signal ")
    assert response.url == f"/items/{second.pk}/tags/"
    assert tags_of(first) == [*offered[4::-1], "red signal"]
    assert "researcher checked the tags" in researcher.get(f"/items/{first.pk}/tags/").text
    check(researcher, first, [])
    assert researcher.get(TAB).context["periods"] == [("1", round(500 / len(offered)))]

    undo(researcher)
    assert tags_of(first)[-1] == "red signal"
    undo(researcher)
    assert (tags_of(first), ItemTags.objects.get(item=first).is_checked) == (offered, False)


def test_two_people_do_not_overwrite_each_other_unseen(suggested, researcher, admin):
    check(admin, suggested[0], ["theirs"])
    response = check(researcher, suggested[0], ["mine"], version=0)
    assert "now has: theirs" in response.text
    assert 'value="mine" checked' in response.text
    researcher.post(f"{TAB}tags/undo/{edits.version_of(suggested[0])}/")
    assert tags_of(suggested[0]) == ["theirs"]


def test_corrections_outlast_new_runs_and_reach_every_download(suggested, researcher, admin):
    first, second, third = suggested
    check(researcher, first, ["red signal"])
    researcher.post(f"{TAB}tags/change/", {"tag": "holiday", "item": [second.pk]})
    researcher.post(f"{TAB}tags/change/", {"tag": "Rivers", "scope": "all", "remove": ""})
    command("run", "lead", "--dataset", "sample")
    set_up(researcher, run=Run.objects.get().pk)
    people.remove_user(researcher.user)

    assert tags_of(first) == ["red signal"]
    assert (tags_of(second)[0], tags_of(second)[-1]) == ("steam", "holiday")
    assert "river" not in tags_of(third)
    assert [line["checked"] for line in exported("tags", "--dataset", "sample")] == [1, 0, 0]
    for address in ("/datasets/sample/sidecars.zip", f"/runs/{Run.objects.get().pk}/sidecars.zip"):
        assert ">red signal<" in sidecar_in(admin.get(address), "images/0.png.xmp")
        assert ">holiday<" in sidecar_in(admin.get(address), "images/1.png.xmp")
    with pytest.raises(CommandError, match="have corrected tags"):
        command("dataset", "undo-import", "sample")
    admin.post("/datasets/sample/delete/")
    assert not Dataset.objects.exists()


def test_filters_and_the_least_certain_first(suggested, researcher):
    first, second, third = suggested
    check(researcher, first, ["signal"])
    ItemTags.objects.filter(item=third).update(certainty=0)

    def listed(query):
        return list(researcher.get(TAB + query).context["page"])

    assert listed("?tag=Signals") == listed("?show=checked") == [first]
    assert listed("?show=unchecked&order=uncertain") == [third, second]
    skip = researcher.get(f"/items/{third.pk}/tags/?order=uncertain").context["following"]
    assert skip == f"/items/{second.pk}/tags/?order=uncertain&skipped={third.pk}"
    assert check(researcher, second, [], f"?{skip.partition('?')[2]}").url.startswith(TAB)


def test_too_many_pictures_at_once_are_refused(suggested, researcher, monkeypatch):
    monkeypatch.setattr(edits, "MAX_PICTURES_AT_ONCE", 2)
    page = researcher.post(f"{TAB}tags/change/", {"tag": "a tag", "scope": "all"}, follow=True).text
    assert "At most 2 pictures" in page
    assert "a tag" not in tags_of(suggested[0])


def test_a_frozen_gold_is_marked_as_assisted(suggested, admin):
    check(admin, suggested[0], ["steam engine"])
    assert "assisted" in admin.post(f"{TAB}tags/freeze/", follow=True).text
    command("dataset", "default-gold", "sample", "assisted")
    command("run", "auto", "--dataset", "sample")
    assert "This gold is assisted" in admin.get("/datasets/sample/leaderboard/").text
    for output_format in ("table", "json", "latex", "csv"):
        assert "assisted" in command(
            "leaderboard", "--dataset", "sample", "--format", output_format
        )
    assert "assisted" in exported("gold", "--dataset", "sample")[0]["annotator"]


def test_corrections_train_the_ranker_but_hidden_ones_do_not(make_dataset, admin, researcher):
    dataset = make_dataset([row(n, split="test" if n < 10 else "train") for n in range(11)])
    *hidden, unchecked = dataset.items.all()
    set_up(admin)
    for item in hidden:
        check(admin, item, ["valley", "ocelot"])
    finish_jobs()
    assert set(tags_of(unchecked)) == {"valley", "ocelot"}

    Dataset.objects.update(hides_test=True)
    for _ in ("before the new suggestions", "after them"):
        assert "ocelot" not in researcher.get(TAB).text
        assert "ocelot" not in researcher.get(f"/items/{unchecked.pk}/tags/").text
        assert researcher.get(f"/items/{hidden[0].pk}/tags/").status_code == 404
        assert researcher.get("/datasets/sample/tags.jsonl").status_code == 403
        finish_jobs()
    assert [item for item, row, _ in researcher.get(TAB).context["cards"] if row] == [unchecked]
    for probe in ("q=ocelot", "tag=ocelot", "show=checked"):
        assert not researcher.get(f"{TAB}?{probe}").context["cards"]
        assert admin.get(f"{TAB}?{probe}").context["cards"]
    researcher.post(f"{TAB}tags/change/", {"tag": "planted", "scope": "all"})
    assert tags_of(hidden[0]) == ["valley", "ocelot"]


def test_a_vocabulary_shapes_suggestions_typing_and_the_download(dataset, vocabulary, admin):
    set_up(admin, vocabulary=vocabulary.pk, is_strict="on", blocked="port\r\n")
    item = Item.objects.first()
    assert set(tags_of(item)) == {"Locomotives", "Bridges"}
    terms = admin.get(f"{TAB}tags/terms.json?typed=Harb").json()["terms"]
    assert terms == [{"label": "Ports", "matched": "harbour"}]
    assert "not in the vocabulary" in check(admin, item, ["ocelot"]).text
    check(admin, item, ["harbours"])
    download = admin.get("/datasets/sample/sidecars.zip")
    assert ">Transport|Ports<" in sidecar_in(download, "images/0.png.xmp")
    assert admin.post(f"/knowledge/{vocabulary.pk}/delete/").status_code == 409


def test_a_run_uses_a_vocabulary_only_if_asked(dataset, vocabulary):
    def first_tags():
        return exported("run", "lead", "--dataset", "sample")[0]["tags"]

    command("run", "lead", "--dataset", "sample")
    assert "harbour" in first_tags()
    command(
        "run", "lead", "--dataset", "sample", "--vocabulary", "terms.txt", "--strict", "--replace"
    )
    assert first_tags() == ["Bridges", "Ports"]
    command(*Run.objects.first().command.split()[1:])
    assert first_tags() == ["Bridges", "Ports"]


def test_a_removal_from_many_is_counted_truly(suggested, researcher):
    def remove(tag):
        form = {"tag": tag, "scope": "all", "remove": ""}
        return researcher.post(f"{TAB}tags/change/", form, follow=True).text

    count = len(tags_of(suggested[0]))
    assert "None of these pictures has “rivver”" in remove("rivver")
    assert "Removed “river” from 3 pictures" in remove("river")
    check(researcher, suggested[0], tags_of(suggested[0]))
    assert researcher.get(TAB).context["periods"] == [("1", round(100 * (count - 1) / count))]


def change(person, tag, **form):
    return person.post(f"{TAB}tags/change/", {"tag": tag, "scope": "all", **form}, follow=True).text


def test_undo_counts_truly_and_has_a_redo(suggested, researcher):
    check(researcher, suggested[0], ["glass", "glasses"])
    check(researcher, suggested[1], ["glass"])
    assert "from 1 picture." in change(researcher, "glasses", remove="")
    assert tags_of(suggested[0]) == tags_of(suggested[1]) == ["glass"]
    last = edits.last_correction(suggested[0].dataset, researcher.user).pk
    assert "Undone, on 1 picture." in researcher.post(f"{TAB}tags/undo/{last}/", follow=True).text
    assert tags_of(suggested[0]) == ["glass", "glasses"]
    assert "Redone, on 1 picture." in researcher.post(f"{TAB}tags/redo/{last}/", follow=True).text
    assert tags_of(suggested[0]) == ["glass"]
    undo(researcher)
    change(researcher, "fog")
    assert "nothing to redo" in researcher.post(f"{TAB}tags/redo/{last}/", follow=True).text
    assert "were kept" not in researcher.get(TAB).text


def test_a_renaming_merges_and_reaches_later_pictures(suggested, researcher, make_dataset):
    check(researcher, suggested[0], ["river", "fog", "stream"])
    form = {"old": "river", "new": "stream"}
    assert "on 3 pictures" in researcher.post(f"{TAB}tags/rename/", form, follow=True).text
    assert tags_of(suggested[0]) == ["stream", "fog"]
    later = make_dataset([row(number) for number in range(4)]).items.last()
    researcher.get(TAB)
    finish_jobs()
    assert ("river" in tags_of(later), "stream" in tags_of(later)) == (False, True)
    undo(researcher)
    assert ("river" in tags_of(later), tags_of(suggested[0])[0]) == (True, "river")


def test_a_later_vocabulary_reaches_the_corrections(suggested, vocabulary, researcher):
    change(researcher, "harbours", item=suggested[0].pk, scope="ticked")
    change(researcher, "steam engine", remove="")
    set_up(researcher, vocabulary=vocabulary.pk)
    assert {"harbours", "Locomotives"}.isdisjoint(tags_of(suggested[0]))
    assert tags_of(suggested[0]).count("Ports") == 1


def test_pictures_that_come_after_an_applied_run_get_its_models_tags(make_dataset, researcher):
    make_dataset([row(number, split="train") for number in range(6)] + [row(6)], "teacher")
    command("run", "ranker", "--dataset", "teacher")
    make_dataset([row(0)])
    command("apply", "ranker", "--trained-on", "teacher", "--dataset", "sample")
    set_up(researcher, run=Run.objects.first().pk)
    first, later = make_dataset([row(0), row(1)]).items.all()
    researcher.get(TAB)
    finish_jobs()
    assert tags_of(later) == tags_of(first) != []


def test_the_way_back_leads_to_the_picture_just_saved(suggested, researcher):
    for query in ("?show=unchecked", "?show=unchecked&order=uncertain"):
        following = check(researcher, suggested[0], ["fog"], query).url
        previous = researcher.get(following).context["previous"]
        assert previous == f"/items/{suggested[0].pk}/tags/{query}"
        undo(researcher)


def test_a_change_to_many_does_not_replay_the_earlier_ones(suggested, researcher, monkeypatch):
    monkeypatch.setattr(rows, "corrections_by_item", None)
    assert "to 3 pictures" in change(researcher, "fog")


def test_a_merge_brings_no_rejected_tag_back(suggested, researcher):
    change(researcher, "river", remove="", scope="ticked", item=suggested[0].pk)
    researcher.post(f"{TAB}tags/rename/", {"old": "bridge", "new": "river"})
    assert ["river" in tags_of(item) for item in suggested] == [False, True, True]
    assert "bridge" not in researcher.get(f"/items/{suggested[1].pk}/tags/").context["suggested"]
