import gzip
import json

import pytest

from benchmarks.phrase_recall import phrase_recall
from picturable.text.analyser import analyse
from picturable.text.phrases import noun_phrases
from tests.helpers import SHARED, needs_shared


def offered(text, language="en"):
    [analysis] = analyse([text], language)
    return [analysis.spelling(span) for span in noun_phrases(analysis)]


@pytest.mark.parametrize(
    ("text", "phrases"),
    [
        ("The prime minister left.", ["prime minister"]),
        ("They met Prime Minister Tony Blair.", ["Prime Minister", "Tony Blair"]),
        ("In 300 BCE people were few.", []),
        ("At that time priests were rich.", []),
        ("Of course gold was rare.", []),
        ("Sudan remembers the war.", []),
        ("He joined the Bank of England.", ["Bank of England"]),
        ("They fought in World War II, in deep snow.", ["World War II", "deep snow"]),
        ("It fell after World War I.", ["World War I"]),
        ("It has a tall stone tower.", ["tall stone tower", "stone tower"]),
    ],
)
def test_whole_names_and_noun_phrases_are_offered_and_fragments_are_not(text, phrases):
    assert offered(text) == phrases


@needs_shared
def test_three_in_four_of_the_phrases_that_indexers_chose_are_on_offer():
    with gzip.open(SHARED / "keyphrases/inspec-test.jsonl.gz") as file:
        rows = [json.loads(line) for line in file][:150]
    found, present = phrase_recall(rows)
    assert found / present > 0.75
