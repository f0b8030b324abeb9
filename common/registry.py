"""How an app offers something to the apps below it, which may not import it.

The lower app declares a `Registry`. The upper app fills it in `ready()` of its `apps.py`, and
nowhere else, so importing a module never registers anything.
"""

from collections.abc import Iterator, Mapping
from typing import Generic, Protocol, TypeVar


class Named(Protocol):
    @property
    def name(self) -> str: ...


T = TypeVar("T", bound=Named)


class Registry(Mapping[str, T], Generic[T]):
    """Entries by name, in the order in which they were registered."""

    def __init__(self) -> None:
        self._entries: dict[str, T] = {}

    def register(self, *entries: T) -> None:
        for entry in entries:
            if self._entries.setdefault(entry.name, entry) != entry:
                raise ValueError(f"Two entries are registered as “{entry.name}”.")

    def __getitem__(self, name: str) -> T:
        return self._entries[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)
