"""A credit says who made a picture, and so has none of its keywords."""

import re

_AGENCY = r"(?:AFP|AP(?: Photo)?|Alamy|EPA|Flickr|Getty Images|REUTERS|Reuters|Shutterstock|dpa)"
_LABEL = r"(?:photo(?:graph)?|foto|credit|quelle|source)s?(?: [a-z])? ?:"
_LEAD = rf"(?:©|(?i:\b(?:{_LABEL}|fot\.|(?:photo(?:graph)?|picture|image) by\b)))"
_WORDS = r"[A-ZÀ-Þ][\w'’-]{0,30}(?: [A-ZÀ-Þ][\w'’-]{0,30}){0,3}"

CREDIT = re.compile(
    rf"\([^()\n]{{0,80}}(?:{_LEAD}|\b{_AGENCY}\b)[^()\n]{{0,200}}\)"
    rf"|{_LEAD} ?(?:\d{{4}} )?{_WORDS}(?: ?/ ?(?:{_AGENCY}|{_WORDS}))*"
    r"|\([^()\n]{0,60} - Tags:[^()\n]{0,200}\)"
    r"|\bCC[ -]BY(?:-[A-Z]{2})*"
    rf"|\b{_AGENCY} ?/ ?{_WORDS}"
    rf"|\b{_WORDS} ?/ ?{_AGENCY}\b"
)
