"""Learning an owner's words, by `tag --learn` and in a collection."""

import numpy as np
import pytest
from django.core.management import CommandError

from picturable.systems.ranker.occasions import occasions_among
from tagging.corrections import learning
from tests.helpers import command, exported, json_command
from tests.photos import jpeg, listed, write_files, xmp

pytestmark = [pytest.mark.django_db, pytest.mark.any_database]

KINDS = {"heron": "wildlife", "tractor": "machinery"}


def photo(number, subject, *keywords):
    text = f"A {subject} stands by the {'fence gate hedge wall'.split()[number // 2 % 4]}."
    picture = jpeg(number, xmp=xmp(listed("subject", *keywords)))
    return {f"{subject}{number}.jpg": picture, f"{subject}{number}.txt": text}


@pytest.fixture
def folder(tmp_path):
    for number in range(24):
        subject = list(KINDS)[number % 2]
        occasion = ["Trip 2023", "holiday"] if subject == "heron" else []
        write_files(tmp_path, photo(number, subject, KINDS[subject], *occasion))
    return write_files(tmp_path, photo(98, "heron") | photo(99, "tractor"))


def assert_learnt(tags_of):
    heron, tractor = (set(tags_of[name]) for name in ("heron98.jpg", "tractor99.jpg"))
    assert ({"wildlife", "heron"} <= heron, {"machinery", "tractor"} <= tractor) == (True, True)
    assert heron.isdisjoint(["Trip 2023", "holiday", "machinery"])


def test_a_folder_teaches_its_words_but_not_its_occasions(folder, capsys):
    rows = json_command("tag", folder, "--learn")
    assert_learnt({row["file"]: [tag["text"] for tag in row["tags"]] for row in rows})
    said = capsys.readouterr().err
    assert "On 24 pictures that it did not learn from, it found 24 of your 48 keywords" in said


def test_a_collection_learns_once_for_new_pictures_too(folder, monkeypatch, capsys):
    new = {path: path.read_bytes() for path in folder.glob("tractor99.*")}
    for path in new:
        path.unlink()
    command("sync", folder, "--dataset", "photos")
    assert "it found 24 of your 48 keywords" in capsys.readouterr().err
    monkeypatch.setattr(learning, "learn", lambda *_, **__: pytest.fail("It learnt again."))
    command("sync", write_files(folder, new), "--dataset", "photos")
    rows = exported("tags", "--dataset", "photos")
    assert_learnt({f"{row['id']}.jpg": row["tags"] for row in rows})


def test_keywords_that_teach_nothing_change_nothing(tmp_path, capsys):
    for number in range(12):
        write_files(tmp_path, photo(number, "heron", f"frame {number}"))
        if number == 8:
            command("tag", tmp_path, "--learn")
            assert "It takes 10 pictures" in capsys.readouterr().err
    assert command("tag", tmp_path, "--learn") == command("tag", tmp_path)
    with pytest.raises(CommandError, match="does not go with --system"):
        command("tag", tmp_path, "--learn", "--system", "tf")


def test_a_keyword_whose_pictures_have_nothing_in_common_does_not_spread():
    groups = np.repeat(np.eye(8), 8, axis=0)
    pictures = groups + np.random.default_rng(0).normal(0, 0.05, groups.shape)
    golds = [{"zorp" if number < 8 else "blip": 1} for number in range(64)]
    for number in range(0, 64, 8):
        golds[number]["to print"] = 1
    assert occasions_among(golds, pictures) == {"to print"}
