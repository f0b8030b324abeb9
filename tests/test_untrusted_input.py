"""Users' text stays text in every download, and no upload is ever run."""

import csv
import io
import pickle
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from defusedxml import ElementTree
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError

import picturable
from corpus.models import Gold, Import
from knowledge.models import Knowledge
from tagging.models import Run
from tests.helpers import TEXT, body, command, picture, row

FORMULA = '=HYPERLINK("x")</rdf:li>&\\input{x}'


def test_no_download_holds_a_formula_or_markup(make_dataset, admin, tmp_path):
    make_dataset([row(0, id=FORMULA), row(1, id="other", image=FORMULA)], "données")
    command("campaign", "create", "study", "--dataset", "données")
    with (tmp_path / "a.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["id", "annotator", "tag"], [FORMULA] * 3])
    command("campaign", "import", "study", tmp_path / "a.csv")
    command("campaign", "freeze", "study")
    command("submit", tmp_path / "a.csv", "--dataset", "données", "--name", "mine")
    gold, run, batch = Gold.objects.first(), Run.objects.get(), Import.objects.get()

    for address in [
        "/campaigns/study/tags.csv",
        "/campaigns/study/people.csv",
        f"/golds/{gold.pk}/tags.csv",
        f"/runs/{run.pk}/tags.csv",
        f"/imports/{batch.pk}/rejected.csv",
    ]:
        response = admin.get(address)
        cells = [cell for line in csv.reader(io.StringIO(body(response))) for cell in line]
        assert any("HYPERLINK" in cell for cell in cells), address
        assert not any(cell.startswith("=") for cell in cells), address
        assert response["Content-Disposition"].isascii()
        assert response["X-Content-Type-Options"] == "nosniff"

    sidecars = zipfile.ZipFile(io.BytesIO(admin.get(f"/runs/{run.pk}/sidecars.zip").getvalue()))
    [xmp] = [sidecars.read(name) for name in sidecars.namelist() if name.endswith(".xmp")]
    keywords = ElementTree.fromstring(xmp).findall(".//{*}subject//{*}li")
    assert [found.text for found in keywords] == [FORMULA]
    # A name reaches LaTeX and headers, so it may hold nothing that either would act on.
    for name in (FORMULA, "two\r\nlines", "a%b", "line\n"):
        with pytest.raises(CommandError, match="will not do as a name"):
            command("submit", tmp_path / "a.csv", "--dataset", "données", "--name", name)


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_no_file_is_unpickled(campaign, admin, make_dataset, tmp_path):
    sprung = tmp_path / "sprung"
    trap = pickle.dumps(Trap(sprung))
    for suffix in ("pkl", "npy", "parquet", "jsonl", "zip"):
        file = tmp_path / f"trap.{suffix}"
        file.write_bytes(trap)
        for arguments in [
            ["import", file, "--dataset", "new"],
            ["submit", file, "--dataset", "sample", "--name", "mine"],
            ["campaign", "import", "study", file],
            *(["knowledge", "add", kind, file] for kind in Knowledge.Kind.values),
        ]:
            with pytest.raises(CommandError):
                command(*arguments)
    upload = {"image": SimpleUploadedFile("a.png", trap), "text": TEXT}
    assert admin.post("/api/v1/tag", upload).status_code == 422

    # A model folder may come from a stranger too.
    make_dataset([row(n, split="train" if n else "test") for n in range(12)], "learnt")
    command("run", "ranker", "--dataset", "learnt")
    command("export", "model", "ranker", tmp_path / "model", "--dataset", "learnt")
    for file in [found for found in (tmp_path / "model").rglob("*") if found.is_file()]:
        sound = file.read_bytes()
        file.write_bytes(trap)
        if file.suffix == ".npz":
            np.savez(file, **dict.fromkeys(np.load(io.BytesIO(sound)), np.array([Trap(sprung)])))
        with suppress(picturable.Refusal):
            picturable.tag(picture(), TEXT, model=tmp_path / "model", k=len(file.name))
        file.write_bytes(sound)
    assert not sprung.exists()
    pickle.loads(trap)
    assert sprung.exists()
