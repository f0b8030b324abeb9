"""Path converters for URL patterns."""

from picturable.names import PATTERN


class NameConverter:
    """Matches the `<name:...>` part of a URL pattern."""

    regex = PATTERN

    def to_python(self, value: str) -> str:
        return value

    def to_url(self, value: str) -> str:
        return value
