"""What a backup guards against. tests/system/test_releases.py takes one from end to end."""

import json
import shutil
import threading
import zipfile

import pytest
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command
from django.db import connection

from accounts.models import User
from benchmarks.installation import wait_for
from common import locks, storage
from corpus.models import Dataset, Item
from knowledge.models import Knowledge
from picturable_server.backups import MANIFEST, tables
from tests.helpers import command

pytestmark = pytest.mark.django_db(transaction=True)


def elsewhere(action):
    """On another connection, as another process would."""

    def act():
        action()
        connection.close()

    thread = threading.Thread(target=act)
    thread.start()
    thread.join()


def everything():
    models = tables.tables_under(tables.applied_migrations())
    return {
        model._meta.db_table: list(model._base_manager.order_by("pk").values()) for model in models
    }


def wipe():
    call_command("flush", interactive=False)
    storage.delete_folder("")


def rewritten(path, changes):
    with zipfile.ZipFile(path) as archive:
        files = {name: archive.read(name) for name in archive.namelist()} | changes
    with zipfile.ZipFile(path.with_name("changed.zip"), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path.with_name("changed.zip")


def test_every_row_and_file_comes_back_and_no_id_comes_round_again(campaign, person, tmp_path):
    person().tag()
    command("campaign", "freeze", campaign)
    command("run", "lavrenko", "--dataset", "sample")
    deleted = Knowledge.objects.create(kind="phrases", sources=[]).pk
    Knowledge.objects.all().delete()
    rows, files = everything(), list(storage.names_under())
    command("backup", tmp_path / "a.zip")
    assert (tmp_path / "a.zip").stat().st_mode & 0o077 == 0
    with pytest.raises(CommandError, match="already holds data"):
        command("restore", tmp_path / "a.zip")

    wipe()
    command("restore", tmp_path / "a.zip")
    assert (everything(), list(storage.names_under())) == (rows, files)
    assert rows["corpus_picturefeatures"]
    assert Knowledge.objects.create(kind="phrases", sources=[]).pk > deleted


def test_writers_go_on_during_a_snapshot_and_stay_out_of_it():
    with tables.snapshot():
        assert not User.objects.exists()
        elsewhere(lambda: User.objects.create(username="late"))
        assert not User.objects.exists()
    assert User.objects.exists()


def test_no_file_is_deleted_from_under_a_backup(dataset, admin):
    files = list(storage.names_under("pictures"))
    deleting = threading.Thread(
        target=elsewhere, args=[lambda: admin.post("/datasets/sample/delete/")]
    )
    with locks.stored_files():
        deleting.start()
        wait_for(lambda: not Item.objects.exists())
        deleting.join(0.5)
        assert (deleting.is_alive(), list(storage.names_under("pictures"))) == (True, files)
    deleting.join()
    assert (Dataset.objects.exists(), list(storage.names_under("pictures"))) == (False, [])


def test_a_bad_backup_is_named_and_the_good_one_still_goes_in(dataset, tmp_path):
    good = tmp_path / "a.zip"
    command("backup", good)
    rows = everything()
    wipe()
    manifest = json.loads(zipfile.ZipFile(good).read(MANIFEST))
    manifest["migrations"].append(["corpus", "9999_to_come"])
    (tmp_path / "cut.zip").write_bytes(good.read_bytes()[:-100])
    with pytest.raises(CommandError, match="is cut short"):
        command("restore", tmp_path / "cut.zip")
    for changes, message in [
        ({MANIFEST: json.dumps(manifest)}, "from a later release"),
        ({"tables/corpus_picture.jsonl": ""}, "is damaged"),
        ({"tables/jobs_job.jsonl": "{"}, "is damaged"),
        ({"files/../outside": ""}, "is damaged"),
    ]:
        with pytest.raises(CommandError, match=message):
            command("restore", rewritten(good, changes))
        assert not Dataset.objects.exists()
    assert not (tmp_path / "outside").exists()
    command("restore", good)
    assert everything() == rows


def test_a_backup_that_was_unpacked_and_zipped_again_restores(dataset, tmp_path):
    command("backup", tmp_path / "a.zip")
    before = everything(), list(storage.names_under())
    wipe()
    shutil.unpack_archive(tmp_path / "a.zip", tmp_path / "unpacked/study")
    command("restore", shutil.make_archive(tmp_path / "again", "zip", tmp_path / "unpacked"))
    assert (everything(), list(storage.names_under())) == before


def test_a_slip_never_replaces_a_good_backup(dataset, tmp_path):
    good = tmp_path / "a.zip"
    command("backup", good)
    content = good.read_bytes()
    with pytest.raises(CommandError, match="is a folder"):
        command("backup", ".")

    default_storage.delete(dataset.items.first().picture.file_name("original"))
    with pytest.raises(CommandError, match="It lacks 1 of the pictures"):
        command("backup", tmp_path / "b.zip")
    assert zipfile.is_zipfile(tmp_path / "b.zip")
    storage.delete_folder("")
    with pytest.raises(CommandError, match="Check PICTURABLE_STORAGE"):
        command("backup", good)
    wipe()
    with pytest.raises(CommandError, match="nothing to back up"):
        command("backup", good)
    assert good.read_bytes() == content
