from importlib.util import find_spec

import pytest
import yake

from picturable.errors import NoAnswer
from picturable.systems.base import Setup
from picturable.systems.catalogue import find_system
from picturable.systems.rivals.replies import tags_in
from picturable.text.profiles import Profile
from tests.helpers import TEXT, require
from tests.samples import document


def tags(name, given, profile=Profile.NOUNS_AND_PHRASES, **settings):
    return find_system(name)(Setup(profile), settings).tag([given])[0]


def test_yake_gives_its_librarys_keywords():
    expected = [keyword for keyword, _ in yake.KeywordExtractor(top=5).extract_keywords(TEXT)]
    assert tags("yake", document(TEXT), k=5) == expected


@pytest.mark.vision
def test_keybert_prefers_what_the_text_is_about():
    require(find_spec("keybert"), "make install-extras")
    given = document("On a Tuesday the volcano erupted, and lava ran from the crater to a shed.")
    assert set(tags("keybert", given, k=2)) == {"volcano", "lava"}
    assert tags("keybert", document("It is so.")) == []


def test_chance_draws_from_the_whole_text_wherever_the_picture_is():
    given = document("An otter, a heron, a heron, a heron and a beetle.", image_offset=0)
    draws = [tags("chance", given, k=1, seed=seed)[0] for seed in range(300)]
    counts = [draws.count(word) for word in ("otter", "heron", "beetle")]
    assert counts == pytest.approx([100] * 3, abs=25)


@pytest.mark.parametrize(
    "reply",
    [
        '["steam engine", "bridge"]',
        'Here are [2] tags:\n```json\n["steam engine", "bridge"]\n```',
        '{"tags": ["steam\\u0000 engine", "bridge", "1, 2"]}',
        '<think>Maybe ["river"]?</think>["steam engine", "bridge"]',
        'A draft: {"tags": ["river"]}</think>{"tags": ["steam engine", "bridge"]}',
    ],
)
def test_a_reply_is_json_after_any_thoughts(reply):
    assert tags_in(reply) == ["steam engine", "bridge"]


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "[]",
        '["I cannot help", "with that"]',
        "[" * 50_000,
        '["steam engine", "bri',
        "Tags: steam engine, bridge.",
        '<think>["river"]',
    ],
)
def test_nothing_else_is_taken_for_tags(reply):
    with pytest.raises(NoAnswer):
        tags_in(reply)
