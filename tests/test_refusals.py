"""Every reader of a refusal learns which field mends it, and a bug is never taken for a refusal."""

import ast
import io
import re
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse

from accounts import credentials
from accounts.models import User
from common.commands import PicturableCommand
from common.deletions import conflict_if_deleted
from corpus.datasets import surveys
from corpus.models import Dataset, Import
from jobs.models import Job
from picturable.errors import Conflict, Refusal
from tests.corpus.test_deleting import elsewhere
from tests.helpers import body, command, finish_jobs, row, write_source, zipped

ROOT = Path(__file__).parents[1]
IMPORTS = "/api/v1/datasets/sample/imports"


def upload(content, name):
    file = io.BytesIO(content)
    file.name = name
    return file


class Refusing(PicturableCommand):
    needs_database = False

    def add_arguments(self, parser):
        parser.add_argument("--set")
        actions = parser.add_subparsers(dest="action", required=True)
        actions.add_parser("add").add_argument("--search-address")
        actions.add_parser("remove").add_argument("name", nargs="?")

    def handle(self, *args, **options):
        raise self.error


@pytest.mark.parametrize(
    ("action", "field", "message"),
    [
        ("add", "search_address", "No. (Option: --search-address)"),
        ("add", "parameters", "No. (Option: --set)"),
        ("add", "", "No."),
        ("remove", "search_address", "No."),
        ("remove", "name", "No."),
    ],
)
def test_a_command_names_only_an_option_that_it_has(action, field, message):
    refusing = Refusing()
    refusing.error = Refusal("No.", field=field)
    with pytest.raises(CommandError, match=f"^{re.escape(message)}$"):
        call_command(refusing, action)


def test_only_a_command_names_an_option_in_a_refusal():
    apps = ["accounts", "annotation", "corpus", "evaluation", "knowledge", "picturable", "tagging"]
    texts = [
        part.value
        for app in apps
        for path in (ROOT / app).rglob("*.py")
        if "management" not in path.parts
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Raise)
        for part in ast.walk(node)
        if isinstance(part, ast.Constant) and isinstance(part.value, str)
    ]
    assert len(texts) > 100
    assert [text for text in texts if re.search(r"--\w", text)] == []


def test_the_api_gives_the_field_beside_the_detail(admin):
    answer = admin.post(IMPORTS, {"file": upload(b"", "a.csv"), "encoding": "morse"}).json()
    assert answer == {
        "detail": "“morse” is not an encoding. Try cp1252 or utf-16.",
        "field": "encoding",
    }


def test_a_failed_job_keeps_its_field(admin, tmp_path):
    rows = "".join(f"{number},a.png,A bridge.\n" for number in range(30))
    sheet = f"id,image,text\n{rows}x,a.png,A café.\n".encode("cp1252")
    job = admin.post(IMPORTS, {"file": upload(sheet, "a.csv")}).json()["job"]
    finish_jobs()
    assert admin.get(f"/api/v1/jobs/{job}").json()["field"] == "encoding"
    for address in (f"/jobs/{job}/", Import.objects.get().get_absolute_url()):
        assert "utf-16. (Field: “Encoding”)" in admin.get(address).text
    admin.post(f"/jobs/{job}/resume/")
    assert Job.objects.get(pk=job).labelled_error == ""

    (tmp_path / "a.csv").write_bytes(sheet)
    with pytest.raises(CommandError, match=r"utf-16\. \(Option: --encoding\)$"):
        command("import", tmp_path / "a.csv", "--dataset", "other")


def test_rejected_rows_and_warnings_keep_their_fields(admin, tmp_path, capsys):
    rows = [row(0, text="A **heron** waits."), row(1, language="fiction")]
    printed = command("import", write_source(tmp_path, rows), "--dataset", "sample")
    assert "as in “language=”. (Option: --map)" in printed
    assert "with the markup markdown. (Option: --markup)" in capsys.readouterr().err

    batch = Import.objects.get()
    page = admin.get(batch.get_absolute_url()).text
    assert "(Field: “Column names”)" in page
    assert "(Field: “Texts are written in”)" in page
    assert "(Field: “Column names”)" in body(admin.get(f"/imports/{batch.pk}/rejected.csv"))
    report = admin.get(f"/api/v1/imports/{batch.pk}").json()
    assert report["rejected"][0]["field"] == "map"
    assert report["warning_fields"] == {report["warnings"][0]: "markup"}


@pytest.mark.parametrize(
    ("address", "fields", "field"),
    [
        ("/people/", {"role": "admin"}, "name"),
        ("/imports/crawl/", {"way": "addresses", "addresses": "https://example.org/"}, "dataset"),
        ("/imports/crawl/", {"way": "sitemap", "dataset": "new"}, "sitemap"),
        ("/imports/crawl/", {"way": "searxng", "dataset": "new"}, "search_address"),
        ("/imports/crawl/", {"way": "mediawiki", "dataset": "new"}, "contact"),
    ],
)
def test_a_bad_value_comes_back_at_its_field(admin, address, fields, field):
    page = admin.post(address, fields | {field: "not so"})
    assert list(page.context["form"].errors) == [field]
    assert 'value="not so"' in page.text
    assert f'id="id_{field}_error"' in page.text
    assert not Job.objects.exists()


def test_a_bad_name_for_an_upload_is_mended_in_its_preview(admin, tmp_path):
    write_source(tmp_path, [row(0)])
    form = {"file": zipped(tmp_path), "dataset": "not so"}
    address = admin.post("/imports/new/", form).url
    for page in (admin.get(address), admin.post(address, {"dataset": "not so", "start": ""})):
        assert list(page.context["form"].errors) == ["dataset"]
        assert 'value="not so"' in page.text
    assert admin.post(address, {"dataset": "so", "start": ""}).url == "/datasets/so/"


def test_a_missing_row_is_a_conflict_only_if_it_was_expected_to_go(db):
    dataset = Dataset.objects.create(name="sample")
    with pytest.raises(Import.DoesNotExist), conflict_if_deleted(dataset):
        Import.objects.get()
    Dataset.objects.all().delete()
    with pytest.raises(Conflict, match="The dataset has just been"), conflict_if_deleted(dataset):
        Dataset.objects.get()


@pytest.mark.django_db(transaction=True)
def test_a_link_for_someone_who_is_being_removed_is_a_conflict(admin, person, monkeypatch):
    leaver = person().user

    def find_and_remove(model, pk):
        elsewhere(User.objects.filter(pk=pk).delete)
        return leaver

    monkeypatch.setattr("accounts.views.get_object_or_404", find_and_remove)
    assert admin.post(reverse("renew-password-link", args=[leaver.pk])).status_code == 409


def test_a_bug_that_misses_a_row_shows_with_its_traceback(admin, monkeypatch, tmp_path, caplog):
    def bug(*arguments):
        Dataset.objects.get(name="nothing")

    monkeypatch.setattr(credentials, "revoke_tokens", bug)
    with pytest.raises(Dataset.DoesNotExist):
        admin.post(reverse("revoke-tokens", args=[admin.user.pk]))
    with pytest.raises(Dataset.DoesNotExist):
        command("user", "revoke", admin.user.username)

    caplog.clear()
    monkeypatch.setattr(surveys, "survey", bug)
    with pytest.raises(CommandError, match="DoesNotExist"):
        command("import", write_source(tmp_path, [row(0)]), "--dataset", "sample")
    assert "in bug" in caplog.text
    assert "in bug" in Job.objects.get().traceback
