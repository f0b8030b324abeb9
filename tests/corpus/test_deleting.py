"""Deleting something while something else uses it, and undoing an import."""

import threading

import pytest
from django.core.files.storage import default_storage
from django.core.management import CommandError
from django.db import connection

from accounts import people
from annotation.people import admission
from common import storage
from corpus.ingest.items import PendingItems
from corpus.ingest.jobs import import_path
from corpus.models import Dataset, Import, Picture
from jobs import lifecycle
from jobs.models import Job
from knowledge.models import Knowledge
from picturable.formats.datasets.entries import Options
from tests.helpers import command, finish_jobs, json_command, row, write_source


def elsewhere(action):
    """Runs the action to its end on another connection, as another process would."""
    results = []

    def run():
        try:
            results.append(action())
        finally:
            connection.close()

    thread = threading.Thread(target=run)
    thread.start()
    thread.join()
    return results[0]


def before_saving(monkeypatch, action):
    """Runs the action when an import has stored its pictures, and has not yet saved their items."""
    save, results = PendingItems.save, []

    def interrupted(self, **options):
        results.append(elsewhere(action))
        save(self, **options)

    monkeypatch.setattr(PendingItems, "save", interrupted)
    return results


def stored_digests():
    return {name.split("/")[-1].partition(".")[0] for name in storage.names_under("pictures")}


@pytest.mark.django_db(transaction=True)
def test_a_dataset_can_be_deleted_while_another_imports_its_pictures(
    make_dataset, admin, monkeypatch
):
    make_dataset([row(0), row(1), row(2, id="only-in-a")], "a")
    deletions = before_saving(monkeypatch, lambda: admin.post("/datasets/a/delete/"))
    other = make_dataset([row(0), row(1)], "b")
    assert [response.status_code for response in deletions] == [302]
    for item in other.items.all():
        assert admin.get(item.picture.display_url).status_code == 200
    assert stored_digests() == {item.picture_id for item in other.items.all()}


@pytest.mark.django_db(transaction=True)
def test_a_cancelled_import_keeps_its_dataset_until_it_has_stopped(admin, monkeypatch, tmp_path):
    job = import_path(write_source(tmp_path, [row(0), row(1)]), "a", Options())

    def cancel_and_delete():
        lifecycle.cancel(job.pk)
        return admin.post("/datasets/a/delete/")

    deletions = before_saving(monkeypatch, cancel_and_delete)
    finish_jobs()
    assert "It is stopping" in deletions[0].text
    assert admin.post("/datasets/a/delete/").status_code == 302
    assert (stored_digests(), Picture.objects.count()) == (set(), 0)


def test_the_picture_of_a_rejected_row_is_not_kept(make_dataset):
    make_dataset([row(0, id="first")])
    dataset = make_dataset([row(0, id="second", text="A bridge."), row(1, id="first")])
    assert Import.objects.latest("pk").rejected.count() == 1
    assert stored_digests() == {item.picture_id for item in dataset.items.all()}


def test_importing_again_repairs_a_missing_file(make_dataset, admin):
    picture = make_dataset([row(0)]).items.get().picture
    default_storage.delete(picture.file_name("display"))
    assert "Import it again" in admin.get(picture.display_url).text
    make_dataset([row(0)])
    assert admin.get(picture.display_url).status_code == 200


def test_a_dataset_stays_while_its_model_is_applied(make_dataset, admin):
    make_dataset([row(0, split="train"), row(1, split="test")], "source")
    make_dataset([row(0)], "target")
    command("run", "lavrenko", "--dataset", "source")
    request = {"system": "lavrenko", "trained_on": "source"}
    job = admin.api("datasets/target/applications", request).json()["job"]
    assert "“Run lavrenko on target”" in admin.post("/datasets/source/delete/").text

    lifecycle.cancel(job)
    assert admin.post("/datasets/source/delete/").status_code == 302
    lifecycle.resume(job)
    finish_jobs()
    assert Job.objects.get(pk=job).error == "The model that this run applies has been deleted."


def test_knowledge_stays_while_a_run_uses_it(dataset, admin, tmp_path):
    (tmp_path / "counts.tsv").write_text("the\t900\nbridge\t40\n")
    command("knowledge", "add", "frequencies", tmp_path / "counts.tsv")
    admin.api("datasets/sample/runs", {"system": "tfidf"})
    address = f"/knowledge/{Knowledge.objects.get().pk}/delete/"
    assert admin.post(address).status_code == 409
    finish_jobs()
    assert admin.post(address).status_code == 302


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("has_worked", [False, True])
def test_a_user_who_is_removed_during_next_is_refused(campaign, person, monkeypatch, has_worked):
    annotator = person(name="leaver")
    if has_worked:
        annotator.tag()

    def remove(campaign, user):
        monkeypatch.undo()
        elsewhere(lambda: people.remove_user(people.find_user("leaver")))

    monkeypatch.setattr(admission, "check_member", remove)
    response = annotator.next()
    assert (response.status_code, response.json()["detail"]) == (
        403,
        "Your account has been removed.",
    )


@pytest.mark.django_db(transaction=True)
def test_a_campaign_that_is_deleted_during_an_invitation_is_a_conflict(
    make_campaign, person, monkeypatch
):
    campaign, guest = make_campaign(invitation_secret="s"), person()
    annotator = admission.annotator_of(guest.user)
    monkeypatch.setattr(
        admission, "annotator_of", lambda user: elsewhere(campaign.delete) and annotator
    )
    assert guest.post("/join/s/").status_code == 409


class TestUndo:
    @pytest.fixture
    def doubled(self, make_dataset):
        make_dataset([row(0), row(1)])
        return make_dataset([*(row(n, id=f"copy-{n}", text="A bridge.") for n in (0, 1)), row(2)])

    def undo(self, admin):
        return admin.post(f"/imports/{Import.objects.latest('pk').pk}/undo/", follow=True).text

    def test_it_warns_of_known_pictures_and_restores_the_dataset(self, doubled, admin):
        assert "2 of the 3 new ids" in admin.get("/datasets/sample/").text
        assert "3 deleted" in self.undo(admin)
        assert [item.external_id for item in doubled.all_items] == ["item-0", "item-1"]
        assert [(str(gold), gold.size) for gold in doubled.golds.all()] == [("captions@1", 2)]
        assert len(stored_digests()) == 2
        assert json_command("dataset", "statistics", "sample")["items"] == 2

    def test_a_golds_version_number_is_not_used_again(self, doubled, admin, make_dataset):
        self.undo(admin)
        assert (
            str(make_dataset([row(0, id="again", text="A bridge.")]).golds.first()) == "captions@3"
        )

    def test_the_warning_outlasts_an_import_that_adds_nothing(self, doubled, admin, make_dataset):
        make_dataset([row(0)])
        assert "2 of the 3 new ids" in admin.get("/datasets/sample/").text

    def test_the_command_undoes_one_import_after_another(self, doubled):
        command("dataset", "undo-import", "sample")
        command("dataset", "undo-import", "sample")
        assert not Dataset.named("sample").all_items.exists()
        with pytest.raises(CommandError, match="No import has added anything"):
            command("dataset", "undo-import", "sample")

    @pytest.mark.parametrize(
        ("use", "message"),
        [
            (["run", "tf"], "tf has been run since"),
            (["campaign", "create", "study"], "A campaign has some of these items"),
        ],
    )
    def test_it_is_refused_once_the_items_are_in_use(self, doubled, admin, use, message):
        command(*use, "--dataset", "sample")
        assert message in self.undo(admin)
        assert (doubled.items.count(), doubled.golds.count()) == (5, 2)
