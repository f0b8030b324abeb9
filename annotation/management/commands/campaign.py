from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.files import File
from django.template.defaultfilters import pluralize

from annotation.campaigns import actions as campaign_actions
from annotation.campaigns import freezing
from annotation.campaigns.preparation import new_campaign, start_campaign
from annotation.models import Campaign
from annotation.tag_files.jobs import start_tag_import
from common.commands import (
    PicturableCommand,
    add_encoding_option,
    add_format_option,
    add_pairs_option,
)
from corpus.models import Dataset, Split
from corpus.orders import ITEM_ORDERS
from jobs.foreground import complete
from picturable.files import open_file

SETTING_TYPES = {
    "annotators_per_item": int,
    "min_tags": int,
    "min_approval": float,
    "min_reviewed": int,
    "lease_minutes": float,
    "cap": int,
    "pool_depth": int,
}


class Command(PicturableCommand):
    help = "Create, pause or freeze a campaign, or import tags into one."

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
        for name, value_type in SETTING_TYPES.items():
            default = getattr(Campaign(), name)
            flag = f"--{name.replace('_', '-')}"
            create.add_argument(
                flag,
                type=value_type,
                metavar="N",
                help=f"default: {default or 'none'}",
            )
        action("pause", "hand out no more work")
        action("resume", "hand out work again")
        action("freeze", "make a gold of the same name from all tags that are not rejected")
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
            gold = freezing.freeze(campaign)
            self.stdout.write(
                f"Froze the tags of {gold.size:,} item{pluralize(gold.size)} as {gold}."
            )
        else:
            campaign_actions.set_paused(campaign, action == "pause")
            self.stdout.write(f"{campaign} is {'paused' if campaign.is_paused else 'open'}.")

    def create(self, name: str, options: dict[str, Any]) -> None:
        given = (setting for setting in (*SETTING_TYPES, "judges") if options[setting] is not None)
        settings = {setting: options[setting] for setting in given}
        campaign = new_campaign(Dataset.named(options["dataset"]), name=name, **settings)
        sample = {name: options[name] for name in ("split", "limit", "order")}
        complete(start_campaign(campaign, **sample, foreground=True))
        phrases = (
            "" if campaign.is_judging else f" Its phrases come from {campaign.protocol['phrases']}."
        )
        self.stdout.write(f"{campaign} is open, with {campaign.tasks.count():,} items.{phrases}")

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
