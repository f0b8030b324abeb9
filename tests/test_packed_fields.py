from hypothesis import given
from hypothesis import strategies as st

from annotation.models.fields import CandidatesField
from corpus.models.fields import TokensField
from picturable.text.analysis import Analysis, Token

triples = st.lists(st.tuples(*[st.integers(0, 10**6)] * 3))


@given(triples)
def test_candidates_come_back_as_they_were(candidates):
    assert CandidatesField.unpack(CandidatesField.pack(candidates)) == candidates


@given(triples)
def test_tokens_come_back_as_they_were(numbers):
    tokens = [Token(start, end, "NOUN", "鷺", False, sentence) for start, end, sentence in numbers]
    columns = Analysis("", tokens).to_json()
    assert TokensField.unpack(TokensField.pack(columns)) == columns
