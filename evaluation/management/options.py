"""The options by which commands choose how runs are scored."""

from argparse import ArgumentParser

from common.commands import positive
from picturable.formats.tag_files.answer import MEANING_MARKS
from picturable.measures.matching import Match
from picturable.measures.top_k import Averaging


def add_match_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--match",
        choices=list(map(str, Match)),
        help="also credit shared words, or similar meanings (default: exact)",
    )


def add_rows_option(parser: ArgumentParser) -> None:
    parser.add_argument("--rows", nargs="+", metavar="NAME", help="only these, in this order")


def add_scope_options(parser: ArgumentParser) -> None:
    parser.add_argument("--gold", help="NAME or NAME@VERSION (default: the dataset's default gold)")
    parser.add_argument(
        "--split", help="test, dev, train or all (default: test if there is one, else all)"
    )
    parser.add_argument(
        "--averaging", choices=list(map(str, Averaging)), help="of top K (default: pooled)"
    )
    add_match_option(parser)
    parser.add_argument("--k", type=positive, help="a K beside 10, 15 and 20")
    parser.add_argument(
        "--judged", metavar="NAME@VERSION,…", help="judgments, or none (default: the chosen ones)"
    )
    parser.add_argument(
        "--mark", choices=MEANING_MARKS, help="only the gold tags that people marked so"
    )
