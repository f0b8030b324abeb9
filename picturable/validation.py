"""Saying in plain words what pydantic found wrong with a value."""

from collections.abc import Mapping
from typing import Any

WANTED_BY_ERROR = {
    "int_parsing": "a whole number",
    "int_from_float": "a whole number",
    "int_type": "a whole number",
    "float_parsing": "a number",
    "float_type": "a number",
    "finite_number": "a finite number",
    "bool_parsing": "true or false",
    "bool_type": "true or false",
    "string_type": "text",
    "list_type": "a list",
    "dict_type": "an object",
    "model_type": "an object",
    "greater_than": "more than {gt}",
    "greater_than_equal": "at least {ge}",
    "less_than": "less than {lt}",
    "less_than_equal": "at most {le}",
    "literal_error": "{expected}",
    "string_too_long": "at most {max_length} characters long",
    "too_long": "a list of at most {max_length}",
}


def requirement_of(*problems: Mapping[str, Any]) -> str:
    """Returns words to follow a field's name. A field of several types has a problem for each."""
    if problems[0]["type"] == "missing":
        return "is missing"
    wanted = [
        WANTED_BY_ERROR[problem["type"]].format_map(problem.get("ctx", {}))
        for problem in problems
        if problem["type"] in WANTED_BY_ERROR
    ]
    return f"must be {', or '.join(wanted)}" if wanted else "is not valid"
