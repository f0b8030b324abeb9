from argparse import ArgumentParser
from typing import Any

from common.commands import PicturableCommand, add_pairs_option, positive
from common.deletions import conflict_if_deleted
from corpus.datasets.reanalysis import finish_reanalysis
from corpus.golds.versions import find_gold
from corpus.models import Dataset, Gold, Split
from evaluation.scores.scopes import Choices
from evaluation.scores.scopes.fitting import why_unscored
from evaluation.tuning import search as tuning
from jobs.foreground import Foreground, complete
from knowledge.stored import find_vocabulary
from picturable.errors import Refusal
from picturable.formats.text_tables import text_table
from picturable.systems.base import VOCABULARY
from picturable.systems.catalogue import catalogue
from picturable.text.languages import note_on_missing_models
from tagging.models import Run
from tagging.runs.jobs import start_run
from tagging.runs.plan import Design, plan_runs, unmet_need
from tagging.runs.steps import run_of
from tagging.runs.tasks import TASKS


class Command(PicturableCommand):
    help = "Tag or illustrate a dataset with one or more systems."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "systems", nargs="+", metavar="SYSTEM", help=f"{', '.join(catalogue())}, or all"
        )
        parser.add_argument("--dataset", required=True)
        parser.add_argument(
            "--gold",
            help="sets the profile, and is what systems learn from (default: the dataset's)",
        )
        parser.add_argument("--train-gold", metavar="GOLD", help="learn from this one instead")
        parser.add_argument("--name", default="", help="of its row on the leaderboard")
        parser.add_argument("--replace", action="store_true", help="your row of that name")
        parser.add_argument(
            "--seeds",
            type=positive,
            default=1,
            metavar="N",
            help="for their mean and deviation",
        )
        parser.add_argument("--split", choices=Split.values, default="", help="tag only this one")
        parser.add_argument(
            "--limit", type=positive, metavar="N", help="tag only the first N items"
        )
        add_pairs_option(parser, "--set", "NAME=VALUE", "a parameter, for each system that has it")
        add_pairs_option(
            parser, "--knowledge", "KIND=NUMBER", "a source other than the newest, or starter"
        )
        parser.add_argument("--vocabulary", help="the number or name of an added vocabulary")
        parser.add_argument(
            "--strict", action="store_true", help="give only the vocabulary's terms"
        )
        parser.add_argument(
            "--folds", action="store_true", help="cross-validate even if there is a train split"
        )
        add_pairs_option(
            parser, "--tune", "NAME=A,B,C", "try these values on dev, and run with the best"
        )
        parser.add_argument("--tune-for", metavar="MEASURE", help="default: the leaderboard's")

    def handle(self, *args: Any, systems: list[str], **options: Any) -> None:
        dataset = Dataset.named(options["dataset"])
        finish_reanalysis(dataset)
        gold = find_gold(dataset, options["gold"])
        train_gold = find_gold(dataset, options["train_gold"]) if options["train_gold"] else None
        chosen = {name: options[name] for name in ("name", "seeds", "split", "limit")}
        design = Design(**chosen, train_gold=train_gold)
        settings, sources = dict(options["set"]), dict(options["knowledge"])
        if options["vocabulary"]:
            sources[VOCABULARY] = str(find_vocabulary(options["vocabulary"]).pk)
        if note := note_on_missing_models(dataset.languages):
            self.stderr.write(f"WARNING: {note}")
        if options["tune"] or options["tune_for"]:
            if len(systems) > 1 or "all" in systems or options["folds"]:
                raise Refusal("--tune takes one system, and works on the splits, without --folds.")
            if options["strict"]:
                raise Refusal("--tune does not work with --strict. Tune first, and then run.")
            job = tuning.start_search(
                dataset,
                systems[0],
                gold,
                {name: tuning.values_of(values) for name, values in options["tune"]},
                settings,
                measure=options["tune_for"],
                sources=sources,
                design=design,
                replace=options["replace"],
                foreground=True,
            )
            complete(job)
            self._report_trials(run_of(job))
            self._report(run_of(job), design.name)
            return
        runnable = self._runnable_systems(dataset, gold) if "all" in systems else []
        names = [name for given in systems for name in (runnable if given == "all" else [given])]
        runs = plan_runs(
            dataset,
            names,
            gold,
            settings,
            sources=sources,
            folds=options["folds"],
            is_strict=options["strict"],
            design=design,
        )
        with Foreground() as foreground:
            for run in runs:
                foreground.complete(start_run(run, replace=options["replace"], foreground=True))
                self._report(run, design.name)

    def _runnable_systems(self, dataset: Dataset, gold: Gold | None) -> list[str]:
        needs = {
            name: "may cost money, so it runs only when it is named"
            if system.may_cost_money
            else unmet_need(system, dataset, gold)
            for name, system in catalogue().items()
        }
        for name, need in needs.items():
            if need:
                self.stderr.write(f"Passing over {name}: it {need}.")
        return [name for name, need in needs.items() if not need]

    def _report(self, run: Run, wanted: str) -> None:
        starters = "; ".join(run.starter_sources)
        note = f" It used starter knowledge: {starters}." if starters else ""
        verb = TASKS[run.task].past_tense
        seed = f" with seed {run.parameters['seed']}" if run.series else ""
        with conflict_if_deleted(run):
            run.refresh_from_db(fields=["unread_languages", "textless_count", "no_answer_reason"])
        count = run.answers.count() - run.textless_count
        self.stdout.write(f"{run.label} {verb} {count:,} items{seed}.{note}")
        if run.name not in ("", wanted) and run == run.seeds[0]:
            self.stderr.write(f"The row is called {run.name}, so that it replaces no other.", str)
        if cost := run.cost_note():
            self.stdout.write(cost)
        if run.gaps_note:
            self.stderr.write(f"WARNING: {run.gaps_note}")
        if run.gold and (reason := why_unscored(run, Choices(split=run.split))):
            self.stderr.write(f"{run.label} has no row on the default leaderboard. {reason}")

    def _report_trials(self, run: Run) -> None:
        trials = list(run.search.trials.order_by("-score", "pk"))
        header = [*dict(trials[0].settings), f"{run.search.measure} on dev"]
        rows = [
            [*map(str, dict(trial.settings).values()), f"{trial.score:.2f}"] for trial in trials
        ]
        self.stdout.write(f"{text_table([header, *rows])}\n\nWith the first of these:")
