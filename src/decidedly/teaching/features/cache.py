"""Keeps what models have computed for `teach`, so that teaching again pays only for new texts.

Keys are hashes and values are numbers, so no text is stored.
"""

from collections.abc import Iterable, Mapping

from decidedly.running.store import MONTH_S, WorkStore, key_of


def cache_key(*parts: object) -> bytes:
    """Return the key of a value, given everything that decides that value."""
    return key_of(parts)


class FeatureCache:
    """A map from keys to bytes, held in memory for one run and in the store between runs."""

    def __init__(self, store: WorkStore) -> None:
        self._values: dict[bytes, bytes] = {}
        self._stored = store.namespace("features")

    def __getitem__(self, key: bytes) -> bytes:
        """Return a value that was stored in this run, or that `missing` has found in the store."""
        return self._values[key]

    def missing(self, keys: Iterable[bytes]) -> list[bytes]:
        """Look the keys up, and return those that have no value, each once and in order."""
        unknown = [key for key in dict.fromkeys(keys) if key not in self._values]
        for key in unknown:
            if stored := self._stored.get(key, MONTH_S):
                self._values[key] = stored.value
        return [key for key in unknown if key not in self._values]

    def store(self, values: Mapping[bytes, bytes]) -> None:
        """Keep these values until they have been unused for a month."""
        self._values.update(values)
        self._stored.put(values, MONTH_S)
