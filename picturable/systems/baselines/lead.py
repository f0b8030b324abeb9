"""The first words of the text. It is in neither paper."""

from picturable.systems.base import Document, Parameters, System


class Lead(System[Parameters]):
    name = "lead"
    summary = "The first words of the text."
    parameters_type = Parameters

    def rank(self, document: Document) -> list[str]:
        return self.profile.spellings(document.text)
