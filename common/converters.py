"""Converters for the parts of an address."""

from picturable.names import PATTERN


class NameConverter:
    """The `<name:...>` part of an address."""

    regex = PATTERN

    def to_python(self, value: str) -> str:
        return value

    def to_url(self, value: str) -> str:
        return value
