"""Rewording advice about a command's options for readers who have a page or the API instead.

The library and the jobs do not know who will read a message, and a stored message is shown in all
three places. They therefore name the command's option, in one of the forms listed here.
"""

import re
from typing import NamedTuple


class Advice(NamedTuple):
    pattern: str
    on_a_page: str
    in_the_api: str


ADVICE = [
    Advice(r"with --encoding", "under “Encoding”", "in the field “encoding”"),
    Advice(r"with --contact", "under “Contact”", "in the field “contact”"),
    Advice(r"with --markup (\w+)", "with “Texts are written in” set to it", r"with markup=\1"),
    Advice(r"with --map (\w+)=\.", r"by choosing none for “\1” in the preview.", r"with map=\1=."),
    Advice(
        r"with --map (\w+)=FIELD", r"by choosing it for “\1” in the preview", r"with map=\1=FIELD"
    ),
    Advice(
        r"(?:with|as in) --map '?([^\s']+?)'?(?=\.$)",
        r"under “Column names”, as in \1",
        r"with map=\1",
    ),
    Advice(r"with --map", "under “Column names”", "in the field “map”"),
    Advice(r"--set (\w+)=(\w+)", r"\1 \2 under “Parameters”", r"the parameter \1=\2"),
    Advice(r"--folds", "“Cross-validate” ticked", "folds=true"),
]


def for_page(message: str) -> str:
    for advice in ADVICE:
        message = re.sub(advice.pattern, advice.on_a_page, message)
    return message


def for_api(message: str) -> str:
    for advice in ADVICE:
        message = re.sub(advice.pattern, advice.in_the_api, message)
    return message
