from argparse import ArgumentParser, BooleanOptionalAction
from pathlib import Path
from typing import Any

from django.core.files import File
from django.template.defaultfilters import pluralize

from annotation.campaigns import actions as campaign_actions
from annotation.campaigns import freezing
from annotation.campaigns.preparation import start_campaign
from annotation.campaigns.settings import PRESETS, new_campaign
from annotation.campaigns.synonyms import suggestions_for
from annotation.campaigns.votes import VoteRules
from annotation.models import Annotator, Campaign
from annotation.review import exclusions
from annotation.statistics.annotators import annotator_rows
from annotation.statistics.cache import count
from annotation.tag_files.jobs import start_tag_import
from common.commands import (
    PicturableCommand,
    add_encoding_option,
    add_format_option,
    add_pairs_option,
    text_from,
)
from corpus.models import Dataset, Split
from corpus.orders import ITEM_ORDERS
from jobs.foreground import complete
from knowledge.stored import find_vocabulary
from picturable.errors import NotFound
from picturable.files import open_file

SETTING_TYPES = {
    "annotators_per_item": int,
    "min_tags": int,
    "min_approval": float,
    "min_reviewed": int,
    "lease_minutes": float,
    "cap": int,
    "pool_depth": int,
    "pass_mark": int,
    "max_failed_checks": int,
    "pay_rate": str,
}
SWITCHES = {
    "own_words": "people may type tags that are not in the text",
    "asks_marks": "people mark each tag “shows” or “is about”",
    "allows_fewer": "people may say that nothing more fits",
}
TEXTS = {
    "instructions": "in Markdown",
    "consent_text": "in Markdown; people must agree before they see a picture",
    "questions_before": "one a line, with any choices after bars",
    "questions_after": "likewise",
}


class Command(PicturableCommand):
    help = "Create, pause or freeze a campaign, review its people, or import tags into it."
    field_aliases = {"judges": "judge"}

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)

        def action(name: str, description: str) -> ArgumentParser:
            subparser: ArgumentParser = actions.add_parser(name, help=description)
            subparser.add_argument("name")
            return subparser

        create = action("create", "open a campaign to every annotator account")
        create.add_argument("--dataset", required=True)
        create.add_argument("--split", choices=Split.values, default="")
        create.add_argument("--limit", type=int, metavar="N", help="only the first N items")
        create.add_argument(
            "--order", choices=ITEM_ORDERS, default="", help="default: the dataset's"
        )
        create.add_argument(
            "--judge",
            dest="judges",
            nargs="+",
            metavar="RUN",
            help="have people mark these runs' tags right or wrong",
        )
        _add_settings(create)
        action("pause", "hand out no more work")
        action("resume", "hand out work again")
        people = action("people", "list who took part, the most doubtful first, with the reasons")
        add_format_option(people, "table", "json")
        exclude = action("exclude", "pay these people, but leave them out of the gold")
        exclude.add_argument("annotators", nargs="+", metavar="ANNOTATOR")
        exclude.add_argument(
            "--reason", default="", help="the gold records it (default: the signs)"
        )
        action("include", "undo `exclude`").add_argument(
            "annotators", nargs="+", metavar="ANNOTATOR"
        )
        action("synonyms", "suggest lines for the file of `freeze --synonyms`")
        freeze = action("freeze", "make a gold of the same name from the answers that count")
        freeze.add_argument(
            "--min-votes", type=int, default=1, metavar="N", help="that a tag needs (default: 1)"
        )
        freeze.add_argument(
            "--synonyms", metavar="FILE", help="tags to merge: a group a line, with commas between"
        )
        add_encoding_option(freeze)
        freeze.add_argument(
            "--default",
            action=BooleanOptionalAction,
            help="whether scores then use it when none is named (without this: if it is the "
            "default's next version, or the dataset's first from a campaign)",
        )
        importing = action("import", "add tags that were collected elsewhere")
        importing.add_argument(
            "file", type=Path, help=".jsonl, .csv, or SemEval gold (.semeval, .gold)"
        )
        add_pairs_option(importing, "--map", "FIELD=YOURS", "your column for id, annotator or tags")
        add_encoding_option(importing)
        importing.add_argument(
            "--model-labelled", action="store_true", help="the tags come from a model or a script"
        )
        add_format_option(importing, "table", "json")

    def handle(self, *args: Any, action: str, name: str, **options: Any) -> None:
        if action == "create":
            self.create(name, options)
            return
        campaign = Campaign.named(name)
        if action == "import":
            self.import_tags(campaign, options)
        elif action == "freeze":
            self.freeze(campaign, options)
        elif action == "synonyms":
            for suggestion in suggestions_for(campaign):
                self.stdout.write(suggestion.line)
        elif action == "people":
            self.list_people(campaign, options["format"])
        elif action == "exclude":
            self.exclude(
                campaign, _annotators_named(campaign, options["annotators"]), options["reason"]
            )
        elif action == "include":
            for annotator in _annotators_named(campaign, options["annotators"]):
                self.stdout.write(f"{annotator}: {exclusions.include_person(campaign, annotator)}")
        else:
            campaign_actions.set_paused(campaign, action == "pause")
            self.stdout.write(f"{campaign} is {'paused' if campaign.is_paused else 'open'}.")

    def create(self, name: str, options: dict[str, Any]) -> None:
        plain = (
            *SETTING_TYPES,
            *SWITCHES,
            "judges",
            "preset",
            "spans",
            "pay_unit",
            "decline_url",
            "page_language",
        )
        settings = {setting: options[setting] for setting in plain if options[setting] is not None}
        for setting in TEXTS:
            if file := options[setting]:
                settings[setting] = "\n".join(
                    text_from(file, options["encoding"]).splitlines()
                ).strip()
        if options["vocabulary"]:
            settings["vocabulary"] = find_vocabulary(options["vocabulary"])
        copy = Campaign.named(options["copy"]) if options["copy"] else None
        campaign = new_campaign(Dataset.named(options["dataset"]), copy=copy, name=name, **settings)
        sample = {name: options[name] for name in ("split", "limit", "order")}
        complete(start_campaign(campaign, **sample, copy=copy, foreground=True))
        campaign.refresh_from_db()
        self.stdout.write(
            f"{campaign} is open, with {campaign.size:,} items. {campaign.kind.source}"
        )
        if campaign.not_copied:
            self.stderr.write(
                "These checks or practice pictures were not copied, as this campaign lacks their "
                f"items or does not allow their tags: {', '.join(campaign.not_copied)}.",
                str,
            )

    def freeze(self, campaign: Campaign, options: dict[str, Any]) -> None:
        synonyms = (
            text_from(options["synonyms"], options["encoding"]) if options["synonyms"] else ""
        )
        rules = VoteRules(options["min_votes"], synonyms)
        frozen = freezing.freeze(campaign, as_default=options["default"], rules=rules)
        self.stdout.write(
            f"Froze the tags of {frozen.size:,} item{pluralize(frozen.size)} as {frozen}."
        )
        self.stdout.write(campaign.kind.default_note(frozen))

    def list_people(self, campaign: Campaign, output_format: str) -> None:
        rows = annotator_rows(campaign, list(campaign.annotators()), count(campaign).records)
        rows.sort(key=lambda row: row.doubt, reverse=True)
        if output_format == "json":
            self.write_json([row.as_json() for row in rows])
            return
        for row in rows:
            is_excluded = row.enrolment and row.enrolment.exclusion_reason
            answers = f"{row.answers:,} answer{pluralize(row.answers)}"
            self.stdout.write(f"{row.annotator}: {answers}{', left out' if is_excluded else ''}")
            for reason in row.reasons:
                self.stdout.write(f"    {reason}")

    def exclude(self, campaign: Campaign, annotators: list[Annotator], reason: str) -> None:
        records = {} if reason else count(campaign).records
        for row in annotator_rows(campaign, annotators, records):
            given = reason or ", ".join(row.sign_labels)
            left_out = exclusions.exclude_person(campaign, row.annotator, given)
            self.stdout.write(exclusions.summary_of(row.annotator, left_out))

    def import_tags(self, campaign: Campaign, options: dict[str, Any]) -> None:
        with open_file(options["file"]) as file:
            job = start_tag_import(
                campaign,
                File(file),
                mapping=dict(options["map"]),
                encoding=options["encoding"],
                model_labelled=options["model_labelled"],
                foreground=True,
            )
        complete(job)
        self.write_report(job.report, options["format"])


def _annotators_named(campaign: Campaign, wanted: list[str]) -> list[Annotator]:
    """Finds people by their names in exports. A participant's bare id will do too."""
    everyone = list(campaign.annotators())
    known = {person.label: person for person in everyone} | {
        str(person): person for person in everyone
    }
    for name in wanted:
        if not name or name not in known:
            raise NotFound(f"{campaign} has nobody named “{name}”.")
    return list(dict.fromkeys(known[name] for name in wanted))


def _add_settings(parser: ArgumentParser) -> None:
    def add(setting: str, **options: Any) -> None:
        parser.add_argument(f"--{setting.replace('_', '-')}", **options)

    add("preset", choices=PRESETS, help="the paper's protocol (the default), or open tagging")
    add("copy", metavar="CAMPAIGN", help="take its settings, checks and practice pictures")
    add("spans", choices=Campaign.Spans.values, help="what people may pick (default: offered)")
    add("vocabulary", help="the number or name of an added one, suggested for own words")
    for setting, description in SWITCHES.items():
        add(setting, action=BooleanOptionalAction, help=description)
    for setting, description in TEXTS.items():
        add(setting, metavar="FILE", help=description)
    add_encoding_option(parser)
    add("page_language", metavar="CODE", help="such as es (default: each person's browser's)")
    add("decline_url", metavar="URL", help="where those go who do not take part")
    for setting, value_type in SETTING_TYPES.items():
        default = getattr(Campaign(), setting)
        add(setting, type=value_type, metavar="N", help=f"default: {default or 'none'}")
    add("pay_unit", choices=Campaign.PayUnit.values, help="default: picture")
