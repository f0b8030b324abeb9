"""A sheet is read in one way, by the preview and by the import, and loses no row unseen."""

import io

import pytest
from django.core.management import CommandError
from openpyxl import Workbook

from corpus.datasets.exports import exported_zip
from corpus.models import Dataset, Import, Item
from picturable.formats.datasets.guessing import guess_mapping
from tests.helpers import command, finish_jobs, json_command, picture, zipped

pytestmark = pytest.mark.any_database

STORIES = ["A heron waits for fish below the weir.", "Żuraw stoi nad brzegiem rzeki."]


def sheet(folder, lines, name="sheet.csv", encoding="utf-8"):
    folder.mkdir(exist_ok=True)
    for number in range(3):
        (folder / f"{number}.png").write_bytes(picture(number))
    if name.endswith(".xlsx"):
        book = Workbook()
        for line in lines:
            book.active.append(line.split(","))
        book.create_sheet("More").append(["2.png"])
        book.save(folder / name)
    else:
        (folder / name).write_text("\n".join(lines), encoding)
    return folder


def previewed(admin, file, query=""):
    address = admin.post("/imports/new/", {"file": file, "dataset": "d"}).url
    return address, admin.get(address + query).context


def start(admin, address, shown, **changes):
    """Presses Import, with the form as the preview showed it."""
    form = shown["form"]
    chosen = {f"map-{name}": column or "" for name, _, column in form.mapping}
    response = admin.post(address, {**form.data, **chosen, "start": "", **changes})
    finish_jobs()
    return response


@pytest.mark.parametrize("name", ["sheet.csv", "sheet.xlsx"])
def test_a_row_that_looks_like_a_heading_is_an_item(admin, tmp_path, name):
    lines = ["Our birds", "Ref,Scan,Type,Story", f"a,0.png,Map,{STORIES[0]}", "b,1.png,Photo,Crane"]
    address, shown = previewed(admin, zipped(sheet(tmp_path, lines, name)))
    assert (shown["heading"].number, shown["form"].columns) == (2, ["Ref", "Scan", "Type", "Story"])
    start(admin, address, shown)
    assert [item.external_id for item in Item.objects.all()] == ["0.png", "1.png"]
    above, *unread = Import.objects.get().warnings
    assert above == f"The heading of {name} is row 2. Row 1 above it was not read."
    assert any("were not: More." in warning for warning in unread) == name.endswith("xlsx")


def test_the_heading_can_be_chosen_and_an_item_is_never_taken_for_it(db, tmp_path):
    lines = ["Made by,Ann,in May", "scan,text", "0.png,'-ish' is a suffix"]
    arguments = "import", sheet(tmp_path, lines), "--dataset=d", "--map=image=scan"
    assert json_command(*arguments, "--heading-row=2")["added"] == 1
    assert Item.objects.get().text == "'-ish' is a suffix"
    sheet(tmp_path, ["0.png,Photo", "1.png,Map"])
    with pytest.raises(CommandError, match=r"Row 1 of sheet\.csv names a picture"):
        command(*arguments)


def test_the_import_stores_what_the_preview_showed(admin, tmp_path):
    lines = ["Image,Story,Caption", *(f"{n}.png,{STORIES[n]},Plate {n}" for n in range(2))]
    address, shown = previewed(admin, zipped(sheet(tmp_path, lines)))
    assert shown["form"].columns == ["Image", "Story", "Caption"]
    start(admin, address, shown)
    records = [sample.record for sample in shown["preview"].samples]
    assert (
        list(Item.objects.values_list("external_id", "text", "caption"))
        == [(record.id, record.text, record.caption) for record in records]
        == [(f"{n}.png", STORIES[n], f"Plate {n}") for n in range(2)]
    )


def test_import_more_remembers_reads_new_columns_and_takes_the_export(admin, tmp_path):
    first = sheet(tmp_path / "a", ["Ref,Image,Story", f"a,0.png,{STORIES[1]}"], encoding="cp1250")
    options = "--map=id=Ref", "--map=text=Story", "--encoding=windows-1250", "--markup=markdown"
    command("import", first, "--dataset=d", *options)
    lines = ["Ref,Image,Story,Caption,Licence", f"b,1.png,**{STORIES[1]}**,Crane,CC0"]
    start(admin, *previewed(admin, zipped(sheet(tmp_path / "b", lines, encoding="cp1250"))))
    item = Item.objects.get(external_id="b")
    assert (item.text, item.caption, item.license) == (STORIES[1], "Crane", "CC0")

    export = io.BytesIO(b"".join(exported_zip(Dataset.named("d"))))
    export.name = "export.zip"
    start(admin, *previewed(admin, export))
    assert Import.objects.latest("pk").report() == {"added": 0, "unchanged": 2, "rejected": []}
    assert admin.get("/datasets/d/imports/").text.count("Undo this import") == 2


def test_an_import_that_would_double_the_dataset_asks_first(admin, tmp_path):
    source = sheet(tmp_path, ["ref,image,text", f"a,0.png,{STORIES[0]}"])
    command("import", source, "--dataset=d", "--map=id=ref")
    with pytest.raises(CommandError):
        command("import", source, "--dataset=d")
    assert "under another id" in Import.objects.latest("pk").rejected.get().reason
    address, shown = previewed(admin, zipped(source))
    assert "there twice" in start(admin, address, shown, **{"map-id": ""}).text
    assert Item.objects.count() == 1
    start(admin, address, shown, **{"map-id": "", "allow_repeats": "on"})
    assert Item.objects.count() == 2


def test_a_notice_or_keywords_are_not_guessed_to_be_the_text():
    rows = [
        {
            "Image": "a.png",
            "Caption": story,
            "Use": "For editorial use only, and never for resale in any country",
        }
        | {"Keywords": f"bird, water, river bank, grey heron, morning, fish, weir, reed, {n}"}
        for n, story in enumerate([*STORIES, "A crane."])
    ]
    assert guess_mapping(rows) == {"image": "Image", "text": "Caption"}
