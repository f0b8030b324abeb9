"""`llm` against a stand-in built from the documentation of the chat completions API."""

import json
import threading

import pytest
from django.core.management import CommandError

from corpus.datasets.deletion import start_deletion
from corpus.models import Dataset
from jobs import lifecycle
from picturable.systems.catalogue import catalogue
from picturable.systems.rivals import chat
from tagging.models import LlmReply, Run
from tests.helpers import TEXT, command, exported, finish_jobs, json_command, picture, row
from tests.servers import web_server

KEY = "sk-test-123"
RUN = ["run", "llm", "--dataset", "sample", "--set", "model=small"]


def completion(content, finish_reason="stop"):
    usage = {"prompt_tokens": 1000, "completion_tokens": 7, "total_tokens": 1007}
    message = {"role": "assistant", "content": content}
    choice = {"index": 0, "message": message, "finish_reason": finish_reason}
    return json.dumps({"object": "chat.completion", "choices": [choice], "usage": usage})


def failure(status, message, **headers):
    return status, headers, json.dumps({"error": {"message": message}})


@pytest.fixture
def server(make_dataset, monkeypatch):
    """It gives the answers in `server.next` first. None stands for a good answer."""
    make_dataset(
        [
            row(n, text=f"{TEXT} Part {n}.", caption=f"A secret{name}.", split=split)
            for n, (name, split) in enumerate([("ary", "train"), ("ion", "test"), ("or", "test")])
        ]
    )

    def answer(request):
        served.requests.append(json.loads(request.body))
        if request.headers["Authorization"] != f"Bearer {KEY}":
            return failure(401, f"Incorrect API key provided: {request.headers['Authorization']}")
        planned = served.next.pop(0) if served.next else None
        return planned() if callable(planned) else planned or completion('["steam engine", "the"]')

    with web_server(
        dict.fromkeys(["/v1/chat/completions", "/v1/chat/completions?v=2"], answer)
    ) as served:
        served.requests, served.next = [], []
        monkeypatch.setenv(chat.URL_VARIABLE, f"{served.url}/v1/")
        monkeypatch.setenv(chat.KEY_VARIABLE, KEY)
        monkeypatch.setattr(chat, "FIRST_PAUSE_SECONDS", 0)
        chat._refused.clear()
        yield served


def test_a_run_records_its_model_prompt_and_tokens_and_a_second_is_free(server, researcher):
    output = command(*RUN, "--set", "prompt=Name $k things for $5 in $language.", "--set", "k=4")
    assert "Requests: 3, with 3,000 tokens sent and 21 received." in output
    assert exported("run", "llm", "--dataset", "sample")[0]["tags"] == ["steam", "engine"]
    image, text = server.requests[0]["messages"][0]["content"]
    assert image["image_url"]["url"].startswith("data:image/jpeg;base64,")
    assert TEXT in text["text"]
    assert text["text"].endswith("Name 4 things for $5 in English.")
    assert "secret" not in json.dumps(server.requests)

    page = researcher.get(Run.objects.get().get_absolute_url()).text
    assert all(fact in page for fact in ("small", "Name $k things", "3,000 tokens sent"))
    assert KEY not in page
    assert server.host not in page

    again = command(*RUN, "--set", "prompt=Name $k things for $5 in $language.", "--set", "k=4")
    assert "Requests: 0," in again
    assert len(server.requests) == 3
    start_deletion(Dataset.objects.get())
    finish_jobs()
    assert not LlmReply.objects.exists()


@pytest.mark.any_database
def test_it_is_given_only_what_was_chosen(server):
    command(*RUN, "--set", "given=text")
    assert "base64" not in json.dumps(server.requests)
    server.requests.clear()
    command(*RUN, "--set", "given=picture")
    assert "base64" in json.dumps(server.requests)
    assert "bridge" not in json.dumps([one["messages"][0]["content"][1] for one in server.requests])


@pytest.mark.any_database
def test_examples_come_only_from_train(server):
    command(*RUN, "--set", "examples=1", "--set", "given=text")
    assert [request["messages"][1] for request in server.requests] == 2 * [
        {"role": "assistant", "content": '{"tags": ["secretary"]}'}
    ]
    with pytest.raises(CommandError, match="to show 2 examples, and 1 items have a gold"):
        command(*RUN, "--set", "examples=2")


@pytest.mark.any_database
def test_it_waits_out_a_rate_limit_and_repeats_after_a_fault(server):
    server.next = [failure(429, "Slow down", **{"Retry-After": 0.5}), failure(529, "Overloaded")]
    assert "Requests: 3," in command(*RUN)
    first, second, *_ = (time for _, time, _ in server.calls)
    assert second - first >= 0.5


@pytest.mark.parametrize(
    ("answers", "message"),
    [
        ([failure(429, "No quota left")] * 6, "answered 429: .*No quota left"),
        ([failure(429, "insufficient_quota")], "answered 429: .*insufficient_quota"),
        ([completion('["steam engine", "bri', "length")], "ran out of tokens"),
        ([completion(None, "length")], "ran out of tokens"),
        ([failure(400, "The context is too long")], "answered 400: .*too long"),
        ([(307, {"Location": "/elsewhere"}, "")], "answered 307"),
        (["<html>Welcome to the proxy</html>"], "no chat completion, but: <html>Welcome"),
        (['{"choices": []}'], "no chat completion"),
        ([lambda: threading.Event().wait(2) and None] * 2, "gave no answer in 0.5 seconds"),
    ],
)
def test_a_failure_is_reported_and_resuming_pays_for_nothing_twice(
    server, monkeypatch, answers, message
):
    monkeypatch.setattr(chat, "TIMEOUT_SECONDS", 0.5)
    server.next = [None, *answers]
    with pytest.raises(CommandError, match=message):
        command(*RUN)
    server.requests.clear()
    lifecycle.resume(Run.objects.get().job_id)
    finish_jobs()
    assert len(server.requests) == 2
    assert Run.objects.get().outputs.count() == 3
    assert Run.objects.get().cost_note().startswith("Requests: 3, with 3,000")


@pytest.mark.any_database
def test_a_refused_key_is_not_shown(server, monkeypatch):
    monkeypatch.setenv(chat.KEY_VARIABLE, "sk-wrong")
    with pytest.raises(CommandError, match=r"401: .*Incorrect API key provided: Bearer …"):
        command(*RUN)


@pytest.mark.any_database
def test_it_runs_only_by_name_and_only_where_an_admin_has_set_it_up(server, monkeypatch):
    few = {name: system for name, system in catalogue().items() if name in ("tf", "llm")}
    monkeypatch.setattr("evaluation.management.commands.run.catalogue", lambda: few)
    command("run", "all", "--dataset", "sample")
    assert [run.system for run in Run.objects.all()] == ["tf"]
    with pytest.raises(CommandError, match="no parameter “url”"):
        command(*RUN, "--set", f"url={server.url}")
    with pytest.raises(CommandError, match="llm needs a model"):
        command(*RUN[:-2])
    monkeypatch.delenv(chat.URL_VARIABLE)
    with pytest.raises(CommandError, match="needs an admin to set PICTURABLE_LLM_URL"):
        command(*RUN)
    assert server.requests == []


def test_one_picture_gets_phrases_and_is_paid_for_once(server, tmp_path):
    (tmp_path / "a.png").write_bytes(picture())
    (tmp_path / "a.txt").write_text(TEXT)
    asked = ["tag", tmp_path / "a.png", "--text", tmp_path / "a.txt"]
    assert json_command(*asked)["system"] == "auto"
    for _ in range(2):
        found = json_command(*asked, "--system", "llm", "--set", "model=small")
        assert found["tags"][0]["text"] == "steam engine"
    assert len(server.requests) == 1


@pytest.mark.any_database
def test_a_field_that_the_server_refuses_is_left_out(server, monkeypatch):
    monkeypatch.setenv(chat.URL_VARIABLE, f"{server.url}/v1?v=2")
    server.next = [
        failure(400, 'Invalid JSON payload received. Unknown name "seed": Cannot find field.'),
        failure(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead."),
    ]
    assert "Requests: 3," in command(*RUN, "--set", "omit=temperature")
    fields = {"model", "messages", "response_format", "max_completion_tokens"}
    assert [set(request) for request in server.requests[2:]] == [fields] * 3


def test_an_item_that_is_declined_gets_no_tags_and_stops_no_run(server, tmp_path):
    sorry = completion("I'm sorry, I can't help with that.")
    server.next = [failure(400, "content_filter"), sorry]
    command(*RUN)
    run = Run.objects.get()
    assert [len(tags) for tags in run.outputs.order_by("pk").values_list("tags", flat=True)] == [
        0,
        0,
        2,
    ]
    assert run.gaps_note.startswith("2 pictures have no tags. The last cause: The model gave no")

    server.next = [sorry] * 4
    with pytest.raises(CommandError, match="llm tagged no picture"):
        command(*RUN, "--set", "k=3")
    (tmp_path / "a.png").write_bytes(picture())
    (tmp_path / "a.txt").write_text(TEXT)
    with pytest.raises(CommandError, match="no list of tags"):
        command("tag", tmp_path / "a.png", "--system=llm", "--set=model=small", "--write")
    assert not list(tmp_path.glob("*.xmp"))
