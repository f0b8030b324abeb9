"""Whatever an annotator reads has a translation into every language."""

import ast
import gettext
import re
import shutil
from contextlib import chdir
from pathlib import Path

import pytest
from django.conf import settings
from django.core.management import CommandError, call_command
from django.utils.translation import to_locale

from annotation.models import Campaign
from tests.conftest import Person
from tests.helpers import command, require

pytestmark = pytest.mark.any_database

ROOT = Path(__file__).parents[1]
LOCALES = [to_locale(code) for code, _ in settings.LANGUAGES if code != "en"]
ANNOTATORS_PAGES = [
    *("403_csrf", "404", "500", "refusal", "parts/copy", "parts/secret"),
    *(f"accounts/{name}" for name in ("account", "choose_password", "come_back", "sign_in")),
    *(
        f"annotation/{name}"
        for name in """complete consent crowd ended feedback invitation judge my_work not_complete
        questions recorded study_page tag way_out withdraw your_rights""".split()
    ),
]
ANNOTATORS_CODE = [
    *(f"work/{name}" for name in ("answers", "claims", "picks")),
    *(f"study/{name}" for name in ("consent", "steps", "withdrawal")),
    *(f"views/{name}" for name in ("joining", "judging", "study", "work")),
    *("people/admission", "people/joining", "api/work", "api/practice"),
]


def catalogue(path):
    with path.open("rb") as file:
        return gettext.GNUTranslations(file)._catalog


def marks_of(message):
    return sorted(re.findall(r"%\(\w+\)s|</?\w+>", message))


@pytest.mark.parametrize("domain", ["django", "djangojs"])
def test_every_marked_string_is_compiled_in_every_language(domain, tmp_path, settings):
    require(shutil.which("xgettext"), "GNU gettext")
    for folder in ("accounts", "annotation", "common", "static", "templates"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    (tmp_path / "locale").mkdir()
    settings.LOCALE_PATHS = [tmp_path / "locale"]
    with chdir(tmp_path):
        call_command("makemessages", locale=["es"], domain=domain, no_wrap=True, verbosity=0)
    extracted = (tmp_path / f"locale/es/LC_MESSAGES/{domain}.po").read_text("utf-8")
    quoted = re.findall(r'^msgid ((?:".*"\n)+)', extracted, re.MULTILINE)
    messages = {ast.literal_eval(f"({lines})") for lines in quoted} - {""}
    assert len(messages) > 30
    for locale in LOCALES:
        translated = catalogue(ROOT / f"locale/{locale}/LC_MESSAGES/{domain}.mo")
        assert messages - translated.keys() == set(), locale
        for message in messages:
            assert marks_of(translated[message]) == marks_of(message), (locale, message)


@pytest.mark.parametrize("name", ANNOTATORS_PAGES)
def test_a_template_has_no_unmarked_words(name):
    source = (ROOT / f"templates/{name}.html").read_text("utf-8")
    for pattern in (
        r"{% blocktranslate.*?endblocktranslate %}",
        r"{% block layout %}\w+",
        r'<span lang="en">.*?</span>',
        r"{[{%#].*?[}%#]}",
    ):
        source = re.sub(pattern, "", source)
    labels = re.findall(
        r'(?:alt|aria-label|placeholder|title|data-(?:busy|hint))="([^"]*)"', source
    )
    assert re.findall(r"[A-Za-z]+", " ".join([re.sub(r"<[^>]*>", "", source), *labels])) == []


def test_no_refusal_and_no_script_has_an_unmarked_sentence():
    unmarked = [
        argument.lineno
        for name in ANNOTATORS_CODE
        for node in ast.walk(ast.parse((ROOT / f"annotation/{name}.py").read_text("utf-8")))
        if isinstance(node, ast.Raise) and isinstance(node.exc, ast.Call)
        for argument in node.exc.args
        if re.match(r"f?['\"][^{]", ast.unparse(argument))
    ]
    for script in [*ROOT.glob("static/js/tagging/*.js"), ROOT / "static/js/judging.js"]:
        code = re.sub(r'gettext\(".*?"\)|//.*|/\*.*', "", script.read_text("utf-8"))
        unmarked += re.findall(r'["`][A-Z“][^"`\n]* [a-z]+[^"`\n]*["`]', code)
    assert unmarked == []


def test_the_campaign_sets_the_language_or_else_the_browser(campaign, join_crowd, admin):
    command("campaign", "create", "set", "--dataset=sample", "--page-language=zh")
    Campaign.objects.filter(name="set").update(crowd_secret="set")
    Campaign.objects.filter(name="study").update(crowd_secret="free")
    browser = Person()
    browser.defaults["HTTP_ACCEPT_LANGUAGE"] = admin.defaults["HTTP_ACCEPT_LANGUAGE"] = "de-AT,de"
    assert "Ihre Teilnahme-ID" in browser.get("/crowd/free/").text
    join_crowd(Campaign.named("set"), "p1", browser)
    assert "请看图片" in browser.get("/campaigns/set/tag/").text
    assert "未找到" in browser.get("/nowhere/").text
    assignment = browser.next("set").json()["assignment"]
    assert (
        "请至少选择 5"
        in browser.api(f"assignments/{assignment}/submit", {"tags": []}).json()["detail"]
    )
    assert "Ihre Teilnahme-ID" in browser.get("/crowd/free/").text

    assert "This field is required" in admin.post("/campaigns/set/items/").text
    with pytest.raises(CommandError, match=r"no translation named “fi”.*--page-language"):
        command("campaign", "create", "other", "--dataset=sample", "--page-language=fi")
