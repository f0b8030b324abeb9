import pytest

from corpus.models import Item
from tests.helpers import json_command, row, write_source, zipped

pytestmark = pytest.mark.any_database

PLAIN = "Grey herons\n\nThe heron waits & fishes."
MARKED_UP = {
    "html": "<h2>Grey herons</h2><style>p {}</style>\n<p>The <b>her</b>on\nwaits &amp; fishes.</p>",
    "markdown": "## Grey herons\n\nThe **heron** [waits](hunting.md) & fishes. ![Egret](a.png)",
}


@pytest.mark.parametrize("markup", MARKED_UP)
def test_markup_becomes_text_and_without_the_option_it_is_reported(db, tmp_path, markup):
    text = MARKED_UP[markup]
    fields = {"title": "1. Herons &amp; eels", "caption": "A <i>heron</i>"}
    source = write_source(tmp_path, [row(0, text=text, image_offset=text.index("The"), **fields)])
    assert "warnings" not in json_command("import", source, "--dataset=a", "--markup", markup)
    item = Item.objects.get()
    assert (item.title, item.text, item.caption) == ("1. Herons & eels", PLAIN, "A heron")
    assert item.text[: item.image_offset] == "Grey herons"
    source = write_source(tmp_path, [row(0, text=text)])
    [warning] = json_command("import", source, "--dataset=b")["warnings"]
    assert warning.endswith(f"with the markup {markup}.")


def test_a_text_of_nothing_but_markup_is_rejected(db, tmp_path):
    source = write_source(tmp_path, [row(0), row(1, text="<!-- empty --><p> </p>")])
    [rejected] = json_command("import", source, "--dataset=a", "--markup=html")["rejected"]
    assert rejected["reason"] == "The text has nothing but markup."


def test_arithmetic_is_not_taken_for_markup(db, tmp_path):
    source = write_source(tmp_path, [row(0, text="If a<b and b>c, R&D gives 2**3 [see 4] (or 5).")])
    assert "warnings" not in json_command("import", source, "--dataset=a")


def test_the_preview_warns_until_the_markup_is_chosen(admin, tmp_path):
    write_source(tmp_path, [row(0, text=MARKED_UP["html"])])
    address = admin.post("/imports/new/", {"file": zipped(tmp_path)}).url
    assert "1 text looks like HTML" in admin.get(address).text
    page = admin.get(f"{address}&markup=html").text
    assert "looks like" not in page
    assert "The heron waits &amp; fishes." in page
