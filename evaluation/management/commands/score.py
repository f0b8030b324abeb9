from argparse import ArgumentParser
from collections import defaultdict
from pathlib import Path
from typing import Any

from common.commands import (
    PicturableCommand,
    add_encoding_option,
    add_format_option,
    add_language_option,
    positive,
)
from evaluation.management.options import add_match_option
from picturable import names
from picturable.errors import Refusal, Rejection
from picturable.experiments.releases import load
from picturable.experiments.results import Evaluation
from picturable.experiments.scoring import evaluate
from picturable.files import open_file
from picturable.formats.answer_files import BadFile, read_entries
from picturable.formats.csv_files import place
from picturable.formats.lines import decoded_lines
from picturable.formats.releases.card import scores_table
from picturable.formats.tag_files.answer import WRONG
from picturable.formats.tag_files.readers import read_answers
from picturable.measures import semeval, top_k
from picturable.measures.matching import Match
from picturable.measures.semeval import Result
from picturable.measures.votes import Votes
from picturable.text.languages import ENGLISH


class Command(PicturableCommand):
    help = "Score a file of answers against a file of gold tags, or compute a release's table."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "gold", type=Path, metavar="GOLD", help="JSON Lines, CSV or SemEval, or a release alone"
        )
        # With nargs="?", argparse would refuse an option between the two files.
        answers = parser.add_argument(
            "answers", type=Path, metavar="ANSWERS", help="the same three, or none for a release"
        )
        answers.required = False
        parser.add_argument("--measure", help="best (the default), oot or f1@K, as in f1@10")
        add_match_option(parser)
        parser.add_argument(
            "--semeval", action="store_true", help="do exactly as the SemEval-2007 scorer does"
        )
        parser.add_argument("--top", type=positive, help="take only so many guesses")
        add_language_option(parser, "of the tags (default: en)", ENGLISH)
        add_encoding_option(parser)
        add_format_option(parser, "text", "json")

    def handle(self, *args: Any, gold: Path, answers: Path | None, **options: Any) -> None:
        self.top, self.encoding = options["top"], options["encoding"]
        self.language, self.match = options["language"] or ENGLISH, options["match"]
        self.is_json = options["format"] == "json"
        measure = options["measure"] or "best"
        if answers is None:
            if options["measure"] or options["semeval"] or self.top:
                raise Refusal("Give a file of answers. A release alone takes only --match.")
            self._release_table(gold)
            return
        is_top_k = measure.partition("@")[0] in ("p", "r", "f1") and top_k.cutoff_of(measure)
        if not is_top_k and measure not in semeval.SEPARATORS:
            raise names.not_found("measure", measure, ["best", "oot", "f1@K with K up to 1,000"])
        if options["semeval"] and (is_top_k or Match.named(self.match) is not Match.EXACT):
            raise Refusal("SemEval's scorer has only best and oot, with exact matching.")
        if is_top_k:
            self._top_k(gold, answers, measure)
            return
        result = (self._official if options["semeval"] else self._by_key)(gold, answers, measure)
        if self.is_json:
            self.write_json(result._asdict())
        else:
            self.stdout.write("\n".join(result.lines(measure)))

    def _release_table(self, folder: Path) -> None:
        if folder.is_file() and folder.suffix.casefold() != ".zip":
            raise Refusal("Give a file of answers after the gold.")
        release = load(folder)
        if not release.runs:
            raise Refusal(f"{folder} has no runs to score.")
        table = release.table(match=self.match)
        if self.is_json:
            self.write_json({"rows": [{"name": name, **row} for name, row in table.items()]})
        else:
            self.stdout.write(scores_table(table, release.manifest.measures))

    def _top_k(self, gold_path: Path, answers_path: Path, measure: str) -> None:
        k = top_k.cutoff_of(measure)
        measures = {"precision": f"p@{k}", "recall": f"r@{k}", "f1": f"f1@{k}"}
        scores = self._evaluate(gold_path, answers_path, list(measures.values())).scores
        result = {heading: scores[name] for heading, name in measures.items()}
        if self.is_json:
            self.write_json(result)
        else:
            self.stdout.write(", ".join(f"{name} = {score:.2f}" for name, score in result.items()))

    def _official(self, gold_path: Path, answers_path: Path, measure: str) -> Result:
        gold = semeval.read_gold(self._lines(gold_path), gold_path.name)
        if not gold:
            raise Refusal(f"{gold_path.name} has no item that the scorer counts.")
        read = semeval.read_answers(self._lines(answers_path), answers_path.name, measure)
        answers = {item: guesses[: self.top] for item, guesses in read.items()}
        if measure == "oot" and (count := semeval.lines_with_repeats(gold, answers)):
            warning = f"WARNING OOT file contains duplicates on {count} lines"
            (self.stderr if self.is_json else self.stdout).write(warning)
        return semeval.score(gold, answers, measure)

    def _evaluate(self, gold_path: Path, answers_path: Path, measures: list[str]) -> Evaluation:
        gold = self._votes(gold_path)
        with open_file(answers_path) as file:
            entries, problems = read_entries(file, answers_path.name, self.encoding)
        if problems:
            raise BadFile(problems)
        if unknown := [entry for entry in entries if entry.id not in gold]:
            first = place(answers_path.name, unknown[0].line)
            self.stderr.write(f"Ids that the gold lacks: {len(unknown):,}. The first: {first}.")
        answers = {entry.id: entry.guesses[: self.top] for entry in entries}
        return evaluate(gold, answers, measures, match=self.match, language=self.language)

    def _by_key(self, gold_path: Path, answers_path: Path, measure: str) -> Result:
        measures = [f"{measure}_{name}" for name in ("p", "r", "mode_p", "mode_r")]
        result = self._evaluate(gold_path, answers_path, measures)
        p, r, mode_p, mode_r = (result.scores.get(name, 0) for name in measures)
        attempted, items, mode_attempted, mode_items = (
            result.sizes.get(name, 0) for name in measures
        )
        return Result(items, attempted, p, r, mode_items, mode_attempted, mode_p, mode_r)

    def _votes(self, path: Path) -> dict[str, Votes]:
        with open_file(path) as file:
            read = list(read_answers(file, path.name, {}, self.encoding, else_semeval=True))
        votes: defaultdict[str, dict[str, list[str]]] = defaultdict(dict)
        problems = []
        for row in read:
            if isinstance(row, Rejection):
                problems.append(row)
                continue
            where, answer = row
            if any(not tag.text and tag.end for tag in answer.tags):
                reason = "A span has no text. Import the file into a campaign, which has the texts."
                problems.append(Rejection(where, reason))
            elif answer.annotator in votes[answer.id]:
                problems.append(Rejection(where, f"“{answer.id}” has these votes already."))
            else:
                votes[answer.id][answer.annotator] = [
                    tag.text for tag in answer.tags if tag.mark != WRONG
                ]
        if problems:
            raise BadFile(problems)
        if not any(tags for voters in votes.values() for tags in voters.values()):
            raise Refusal(f"{path.name} has no gold tags.")
        return {item: list(voters.values()) for item, voters in votes.items()}

    def _lines(self, path: Path) -> list[str]:
        with open_file(path) as file:
            return list(decoded_lines(file, path.name, self.encoding))
