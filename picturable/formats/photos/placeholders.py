"""Telling what a camera or a program has written from what a person has."""

import re

_DEFAULT = re.compile(
    r"""
      (?:(?!an?\ |the\ |my\ |old\ )\S+\ ){0,2}
        (?:digital\ (?:still\ )?cam(?:era)? | camera\ pictures? | dsc)
    | dcim[\\/].* | default | copyright,? | untitled | screenshot | my\ beautiful\ picture
    | (?:img|dsc[fn]?|pxl|dji|gopr|sam|pict|p)[ _-]?\d[\d_-]{3,30} | \S+\.(?:jpe?g|png|tiff?|heic)
    """,
    re.IGNORECASE | re.VERBOSE,
)
# Huawei's phones store the mode in which a picture was taken.
_MODE = re.compile(
    r"(?:oz|[rq])?(?:nor|hdr(?:pl)?|sdr|dav|mde|btr|cof|edf|fbt|ptr|bst|bty|mon|nfd|rbt|smart)"
    r"(?:[_ ]?(?:soft|vivi|mono|WO|[A-Z]{2,3}))?"
)
_BY_A_PROGRAM = re.compile(
    r"""
      ^(?:\w+\ )?(?:compress|convert|creat|edit|export|generat|optimi[sz]|process|resiz|sav|scann)ed
        \ (?:by|from|in|on|using|with)\b
    | ^(?:file\ written|made\ with|shot\ on|creator:|file\ source:|software:)
    | [={}<>@\\_] | \bv?\d+\.\d+ | \(r\) | \b(?:jpe?g|png|inc|ltd|encoder|user\ comments?)\b
    | (?:\w:\ ?[\d(-].*){2}
    """,
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)
MAX_COMMENT_LENGTH = 2000


def is_placeholder(text: str) -> bool:
    """Whether a camera wrote this where its owner had set nothing."""
    return bool(_DEFAULT.fullmatch(text.strip(" .<>")) or _MODE.fullmatch(text.strip()))


def is_a_caption(comment: str) -> bool:
    """Programs keep their names and settings in a comment, so it counts only if it is prose."""
    has_words = len(comment.split()) > 1 or not comment.isascii()
    is_text = len(comment) <= MAX_COMMENT_LENGTH and " ".join(comment.split()).isprintable()
    return has_words and is_text and "\ufffd" not in comment and not _BY_A_PROGRAM.search(comment)
