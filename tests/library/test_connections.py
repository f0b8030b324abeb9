"""`connect` against a server that has no front, and so answers 202 itself."""

import json

import pytest

import picturable
from picturable.errors import Conflict
from picturable.tickets import TICKET_HEADER
from tests.servers import web_server

ROUTE = "/api/v1/datasets/d/leaderboard"
ACCEPTED = [(202, {TICKET_HEADER: ticket}, "{}") for ticket in ("first", "second")]


def test_it_asks_again_with_each_ticket_until_the_answer_comes():
    replies = iter([*ACCEPTED, json.dumps({"rows": ["tf"]})])
    with web_server({ROUTE: lambda request: next(replies)}) as server:
        assert picturable.connect(server.url, "token", "d").leaderboard() == {"rows": ["tf"]}
    assert [headers[TICKET_HEADER] for *_, headers in server.calls] == [None, "first", "second"]


def test_a_job_that_is_cancelled_meanwhile_is_a_refusal():
    replies = iter([*ACCEPTED, (409, {}, json.dumps({"detail": "It was cancelled."}))])
    with (
        web_server({ROUTE: lambda request: next(replies)}) as server,
        pytest.raises(Conflict, match="It was cancelled"),
    ):
        picturable.connect(server.url, "token", "d").leaderboard()
