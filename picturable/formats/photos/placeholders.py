"""Telling what a camera or a program has written from what a person has."""

import re

_DEFAULT = re.compile(
    r"""
      (?:[A-Z]{2,}\ ){0,3}
        (?:DIGITAL\ (?:STILL\ )?CAM(?:ERA)? | Digital\ (?:Still\ ?)?Camera
          | CAMERA\ PICTURES? | DSC)
    | SAMSUNG(?:\ [A-Z]+)? | <[^<>]{1,60}> | Exif_JPEG\w* | DCIM[\\/].*
    | (?i: default | copyright,? | untitled | screenshot | my\ beautiful\ picture
        | (?:img|dsc[fn]?|pxl|dji|gopr|sam|pict|p)[_-]?\d[\d_-]{3,30}
        | \S+\.(?:jpe?g|png|tiff?|heic))
    """,
    re.VERBOSE,
)
# Huawei's phones store the mode in which a picture was taken.
_MODE = re.compile(
    r"(?:oz|[rq])?(?:nor|hdr(?:pl)?|sdr|dav|mde|btr|cof|edf|fbt|ptr|bst|bty|mon|nfd|rbt|smart)"
    r"(?:[_ ]?(?:soft|vivi|mono|WO|[A-Z]{2,3}))?"
)
_NO_CAPTION = re.compile(
    r"""
      ^(?i:(?:file\ )?(?:[a-z]{3,10}ed|written|made|shot)\ (?:by|from|in|on|using|with))
        \ (?:the\ )?(?:GIMP|(?:[A-Z]|i[A-Z]|\w+\.\w)\S*(?:\ [A-Z\d]\S*)*\.?$)
    | [={}<>@\\_©] | \bv\d+\.\d | \d\.\d+\.\d | (?:\w:\ ?[\d(-].*){2}
    | (?i:^(?:creator:|file\ source:|copyright\b) | rights\ reserved | \b(?:jpe?g|png|encoder)\b)
    """,
    re.VERBOSE | re.DOTALL,
)
MAX_COMMENT_LENGTH = 2000


def is_placeholder(text: str) -> bool:
    """Whether a camera wrote this where its owner had set nothing."""
    return bool(_DEFAULT.fullmatch(text.strip(" .")) or _MODE.fullmatch(text.strip()))


def is_a_caption(comment: str) -> bool:
    """Programs keep their names and settings in a comment, so it counts only if it is prose."""
    # A program's name, such as "Adobe ImageReady", has a capital on every word.
    has_words = any(word.islower() for word in comment.split()[1:]) or not comment.isascii()
    is_text = len(comment) <= MAX_COMMENT_LENGTH and " ".join(comment.split()).isprintable()
    return has_words and is_text and "\ufffd" not in comment and not _NO_CAPTION.search(comment)
