"""What the training gold says for a tag, beside the reasons of `auto`."""

from collections.abc import Mapping

MIN_SIMILARITY_OF_TEXTS = 0.2


def learnt_reasons(features: Mapping[str, float]) -> list[str]:
    if features.get("picture:in 5 golds", 0) > 0:
        return ["a tag of similar pictures"]
    if features["similar:in 5 golds"] > 0 and features["similar:nearest"] > MIN_SIMILARITY_OF_TEXTS:
        return ["a tag of similar texts"]
    return ["a tag in training"] if features["memory:in golds"] > 0 else []
