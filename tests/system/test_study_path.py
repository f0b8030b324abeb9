"""A participant's whole path in a browser, with a reload at each step."""

import gettext
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.helpers import row, write_source
from tests.installations import installation
from tests.system.conftest import (
    PHONE,
    assert_accessible,
    follow,
    make_crowd_link,
    press,
    word,
)

OWN_WORDS = "<b>slow</b> travel"
TEXTS = {
    "instructions": "Look **closely**:\n\n- first\n- second\n\n![An example](item:item-2)",
    "consent-text": "# About this study\n\nWe store your tags.",
    "questions-before": "Your age? | under 30 | older",
    "questions-after": "Any remarks?",
}
LOCALE = Path(__file__).parents[2] / "locale"
# Everything that a person could read or hear, apart from the dataset's text and the instructions.
EVERY_TEXT = """() => {
    const page = document.documentElement.cloneNode(true);
    const own = "script, noscript, #text, .markdown > :not([dir], .help), [role=status]";
    page.querySelectorAll(own).forEach((part) => part.remove());
    page.querySelectorAll("*").forEach((one) => one.replaceChildren(" ", ...one.childNodes, " "));
    const names = ["alt", "aria-label", "placeholder", "title", "data-hint", "data-busy"];
    const labelsOf = (part) => names.map((name) => part.getAttribute(name));
    const labels = [...page.querySelectorAll("*")].flatMap(labelsOf);
    return [page.textContent, ...labels].join(" ");
}"""
# These are the words of the admin, of the dataset and of the person.
CONTENT = [
    *("Picturable", "study", "C0DE", "Railway journey", "Your age?", "under 30", "older"),
    *(
        "Any remarks?",
        OWN_WORDS,
        "crossed a stone",
        "river",
        "snow",
        "Locomotive",
        "coast",
        "Spain",
    ),
]

pytestmark = pytest.mark.any_database


@pytest.fixture(scope="module")
def site():
    with installation() as made:
        made.run("import", write_source(made.folder, list(map(row, range(3)))), "--dataset=sample")
        (made.folder / "terms.txt").write_text("Locomotive\nSailing boat\n")
        made.run("knowledge", "add", "vocabulary", "terms.txt")
        for name, text in TEXTS.items():
            (made.folder / name).write_text(text)
        options = ["--preset=open", "--vocabulary=terms.txt", "--cap=1", "--pass-mark=100"]
        texts = (f"--{name}={name}" for name in TEXTS)
        made.run("campaign", "create", "study", "--dataset=sample", *options, *texts)
        made.serve("--no-worker")
        yield made


@pytest.fixture(scope="module")
def study(site, browser):
    """The crowd link, and the admin's cookies."""
    with browser.new_context(base_url=site.url) as context:
        admin = context.new_page()
        link = make_crowd_link(admin, site, cap=1)
        admin.get_by_label("Campaign", exact=True).get_by_text("More").click()
        follow(admin, "Practice")
        admin.get_by_label("Item id").fill("item-0")
        admin.get_by_label("Known tags").fill("river, crossed a stone, snow")
        press(admin, "Add")
        return link, context.storage_state()


class Mouse:
    options = {}

    def __init__(self, page):
        self.page = page

    def says(self, message):
        return message

    def check_page(self):
        # Scrolling may leave any control half under the picture, which stays in view.
        self.page.evaluate("scrollTo(0, 0)")
        assert_accessible(self.page)

    def use(self, control):
        control.click()

    def activate(self, role, name):
        self.use(self.page.get_by_role(role, name=self.says(name), exact=True))

    def type(self, field, text):
        self.use(field)
        self.page.keyboard.type(text)

    def pick(self, spelling):
        self.use(word(self.page, spelling))

    def pick_run(self, first, *between, last):
        word(self.page, first).drag_to(word(self.page, last))

    def add_own(self, typed, shown):
        self.type(self.page.locator("#finder"), typed)
        self.use(self.page.get_by_role("option", name=shown))


class Spanish(Mouse):
    """Someone on a phone, whose browser is set to their language."""

    language = "es"
    options = PHONE | {"color_scheme": "dark", "locale": "es-MX"}

    def __init__(self, page):
        super().__init__(page)
        self.catalogue = {}
        for domain in ("django", "djangojs"):
            self.catalogue |= gettext.translation(domain, LOCALE, [self.language])._catalog

    def says(self, message):
        return self.catalogue.get(message, message)

    def check_page(self):
        super().check_page()
        shown = re.sub(r"http\S+", "", self.page.evaluate(EVERY_TEXT))
        for content in CONTENT:
            shown = shown.replace(content, " ")
        words = set(re.findall(r"[^\W\d_]{2,}", shown.lower()))
        allowed = set(
            re.findall(r"\w+", re.sub(r"%\(\w+\)s", "", " ".join(self.catalogue.values())).lower())
        )
        assert words - allowed == set(), self.page.url

    def use(self, control):
        control.tap()

    def pick_run(self, first, *between, last):
        self.activate("button", "Pick a run of words")
        self.pick(first)
        self.pick(last)


class Arabic(Spanish):
    language = "ar"
    options = PHONE | {"locale": "ar-EG"}

    def check_page(self):
        super().check_page()
        assert self.page.evaluate("getComputedStyle(document.body).direction") == "rtl"


class Keyboard(Mouse):
    def reach(self, control):
        for _ in range(40):
            if control.evaluate("node => node === document.activeElement"):
                return
            self.page.keyboard.press("Tab")
        pytest.fail(f"Tab never reaches {control}")

    def use(self, control):
        self.reach(control)
        is_box = control.get_attribute("type") in ("radio", "checkbox")
        self.page.keyboard.press("Space" if is_box else "Enter")

    def type(self, field, text):
        self.reach(field)
        self.page.keyboard.type(text)

    def pick(self, spelling):
        self.page.keyboard.type(f"{spelling}\n")

    def pick_run(self, first, *between, last):
        self.pick(" ".join([first, *between, last[:2]]))

    def add_own(self, typed, shown):
        self.page.keyboard.type(typed)
        option = self.page.get_by_role("option", name=shown)
        while option.get_attribute("aria-selected") != "true":
            self.page.keyboard.press("ArrowDown")
        self.page.keyboard.press("Enter")


def arrive(person, heading):
    shown = person.page.get_by_role("heading", level=1)
    expect(shown).to_have_text(person.says(heading))
    person.page.reload()
    expect(shown).to_have_text(person.says(heading))
    person.check_page()


def tag(person, title):
    page = person.page
    arrive(person, title)
    person.pick("river")
    person.pick_run("crossed", "a", last="stone")
    person.add_own(OWN_WORDS, person.says("your own words"))
    person.add_own("loco", f"Locomotive ({person.says('suggested')})")
    for place in (1, 2):
        person.use(page.locator("#chosen .mark").nth(place))
    arrive(person, title)
    picks = ["river", "crossed a stone", OWN_WORDS, "Locomotive"]
    expect(page.locator("#chosen .tag")).to_have_text(picks)
    for chip in page.locator("#chosen li").all():
        expect(chip).to_be_in_viewport(ratio=0.99)
    person.type(page.locator("#finder"), "coast, Spain")
    person.activate("button", "Submit")


def take_part(person):
    page = person.page
    arrive(person, "Tag pictures")
    person.activate("button", "Start")
    arrive(person, "Consent to take part")
    expect(page.locator("main img")).to_have_count(0)
    person.activate("button", "I agree")
    arrive(person, "Before you start")
    person.activate("radio", "under 30")
    person.activate("button", "Go on")
    expect(page.get_by_alt_text("An example")).to_be_attached()
    tag(person, "Railway journey 0")
    arrive(person, "Well done")
    person.activate("link", "Go on")
    tag(person, "Railway journey 1")


def finish(person):
    arrive(person, "Before you go")
    person.type(person.page.get_by_label("Any remarks?"), OWN_WORDS)
    person.activate("button", "Go on")
    arrive(person, "Thank you")
    expect(person.page.get_by_text("C0DE", exact=True)).to_be_visible()


@pytest.mark.parametrize("kind", [Keyboard, Spanish, Arabic], ids=lambda kind: kind.__name__)
def test_from_the_crowd_link_to_the_code_and_out_again(site, study, open_page, kind):
    link = study[0].replace("{{%PROLIFIC_PID%}}", kind.__name__)
    person = kind(open_page(link, **kind.options))
    take_part(person)
    finish(person)
    [answer] = site.export("annotations", "--dataset=sample")
    assert [list(tag.values()) for tag in answer["tags"]] == [
        ["river", 50, 55, "shows"],
        ["crossed a stone", 17, 32, "about"],
        [OWN_WORDS, None, None, "about"],
        ["Locomotive", None, None, "shows"],
        ["coast", None, None, "shows"],
        ["Spain", None, None, "shows"],
    ]
    answers = site.run("export", "questionnaires", "--dataset=sample", "--campaign=study")
    assert f"crowd:{kind.__name__},after,Any remarks?,{OWN_WORDS}" in answers

    person.activate("link", "Withdraw from the study")
    arrive(person, "Withdraw from this study?")
    person.activate("button", "Withdraw and delete my answers")
    arrive(person, "Thank you for your time")
    assert site.export("annotations", "--dataset=sample") == []


def test_an_admin_previews_the_same_path(site, study, open_page):
    page = open_page("/campaigns/study/", storage_state=study[1])
    follow(page, "Preview")
    take_part(Mouse(page))
    finish(Mouse(page))
    assert "admin" not in site.run("export", "consents", "--dataset=sample", "--campaign=study")
    assert site.export("annotations", "--dataset=sample") == []
