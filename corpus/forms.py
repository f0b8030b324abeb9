"""The forms that import and crawl."""

import json
from collections.abc import Mapping
from typing import Any

from django import forms

from common.forms import LanguageField, contact_field, encoding_field
from common.labels import LABELS
from corpus.crawling.jobs import search_plan
from corpus.crawling.plan import MAX_PAGES, Plan, unique_lines
from picturable import names
from picturable.errors import Refusal
from picturable.formats.csv_files import HEADER_SEARCH_ROWS
from picturable.formats.datasets.entries import PAPER, Options
from picturable.formats.datasets.markup import MARKUPS
from picturable.formats.datasets.records import IMPORT_FIELDS
from picturable.formats.lines import DEFAULT_ENCODING
from picturable.formats.pages.items import PAPER_WORDS, SIZE_RULE


def _dataset_field(*, required: bool = True) -> forms.Field:
    return forms.CharField(
        max_length=names.MAX_LENGTH,
        required=required,
        help_text="A new name makes a new dataset. A known one adds the items that it lacks.",
    )


def _language_field() -> forms.Field:
    return LanguageField(help_text="For items that state none. If it is empty, each is detected.")


def _filter_field() -> forms.Field:
    return forms.BooleanField(
        label="Apply the rule of Leong et al.",
        required=False,
        help_text=f"Exactly one picture {SIZE_RULE}, and more than {PAPER_WORDS} words.",
    )


def _all_pictures_field() -> forms.Field:
    return forms.BooleanField(
        label="Take every picture of a web page’s article",
        required=False,
        help_text="Otherwise a page gives only its lead picture.",
    )


class ImportForm(forms.Form):
    file = forms.FileField(label="Or a file", help_text="Pictures, a table, or an archive of them.")
    # The preview checks the name, because an error on this page would lose the file.
    dataset = _dataset_field(required=False)


class PreviewForm(forms.Form):
    dataset = _dataset_field()
    encoding = encoding_field()
    language = _language_field()
    markup = forms.ChoiceField(
        label=LABELS["markup"],
        choices=[("", "plain text or HTML"), *MARKUPS.items()],
        required=False,
    )
    heading_row = forms.IntegerField(
        min_value=1,
        max_value=HEADER_SEARCH_ROWS,
        required=False,
        help_text="The row of a sheet that names its columns. If it is empty, it is looked for.",
    )
    allow_repeats = forms.BooleanField(
        required=False, help_text="Add items that the dataset has under other ids."
    )
    filter = _filter_field()
    all_pictures = _all_pictures_field()

    def clean_dataset(self) -> str:
        try:
            return names.checked_name(self.cleaned_data["dataset"])
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from None

    def has_mapping_for(self, columns: list[str]) -> bool:
        """Whether the form's choices are among these columns, which another encoding changes."""
        return "map-image" in self.data and self.data.get(
            "columns", json.dumps(columns)
        ) == json.dumps(columns)

    def options(self) -> Options:
        """Returns the import options.

        A field whose mapping is left empty is not imported, even if a column has its name.
        """
        given = {name: self.data.get(f"map-{name}") for name in IMPORT_FIELDS}
        return Options(
            {name: column for name, column in given.items() if column is not None},
            self.cleaned_data.get("encoding", DEFAULT_ENCODING),
            PAPER if self.cleaned_data.get("filter") else "",
            self.cleaned_data.get("language", ""),
            self.cleaned_data.get("markup", ""),
            all_pictures=self.cleaned_data.get("all_pictures", False),
            heading_row=self.cleaned_data.get("heading_row") or 0,
            allow_repeats=self.cleaned_data.get("allow_repeats", False),
        )

    def offer(self, columns: list[str], mapping: Mapping[str, str]) -> None:
        self.columns, self.columns_as_json = columns, json.dumps(columns)
        # The choices are redrawn only if they must be, or a choice made meanwhile would be lost.
        self.has_new_columns = self.data.get("columns") != self.columns_as_json
        self.mapping = [
            (name, name in ("id", "image", "text", "title", "caption", "split"), mapping.get(name))
            for name in IMPORT_FIELDS
        ]


class CrawlForm(forms.Form):
    way = forms.ChoiceField(
        choices=[
            ("addresses", "A list of addresses"),
            ("sitemap", "A sitemap or a feed"),
            ("mediawiki", "A search of Wikipedia, or of another MediaWiki"),
            ("searxng", "A search of the web, through your SearXNG"),
        ],
        initial="addresses",
        widget=forms.RadioSelect,
    )
    addresses = forms.CharField(
        required=False, widget=forms.Textarea({"rows": 6}), help_text="One page on each line."
    )
    sitemap = forms.CharField(required=False, help_text="Such as https://example.org/sitemap.xml")
    search_address = forms.CharField(
        label="Address of the search",
        required=False,
        help_text="A SearXNG's own, or a wiki's api.php. Empty means the English Wikipedia.",
    )
    words = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 3}),
        help_text="One search on each line, for one page each. Empty means frequent English words.",
    )
    dataset = _dataset_field()
    limit = forms.IntegerField(
        label="Stop when the dataset has",
        min_value=1,
        max_value=MAX_PAGES,
        required=False,
        help_text="Items. A search stops at 300 unless you say otherwise.",
    )
    language = _language_field()
    filter = _filter_field()
    all_pictures = _all_pictures_field()
    contact = contact_field()

    def clean(self) -> None:
        way = self.cleaned_data.get("way")
        if way in ("addresses", "sitemap") and self.cleaned_data.get(way) == "":
            self.add_error(way, f"Give the {way} to start from.")

    def plan(self) -> Plan:
        cleaned = self.cleaned_data
        if cleaned["way"] in ("addresses", "sitemap"):
            sitemap = cleaned["sitemap"] if cleaned["way"] == "sitemap" else ""
            return Plan(sitemap=sitemap, limit=cleaned["limit"])
        return search_plan(cleaned["way"], cleaned["search_address"], limit=cleaned["limit"])

    def lists(self) -> dict[str, Any]:
        """Returns the `addresses` or the `words` argument of `start_crawl`, if either applies."""
        way = self.cleaned_data["way"]
        if way == "sitemap":
            return {}
        name = "addresses" if way == "addresses" else "words"
        return {name: unique_lines(self.cleaned_data[name].splitlines())}

    def options(self) -> Options:
        cleaned = self.cleaned_data
        return Options(
            filter=PAPER if cleaned["filter"] else "",
            language=cleaned["language"],
            all_pictures=cleaned["all_pictures"],
        )
