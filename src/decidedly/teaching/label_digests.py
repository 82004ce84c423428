"""Remembers which texts a taught file was taught on, in the store of the machine that taught it.

With these hashes one can test whether a text was among the labels, so they are not in the file.
"""

from collections.abc import Iterable

from decidedly.running.store import DAY_S, WorkStore, key_of
from decidedly.teaching.features.texts import text_digest

_NAMESPACE = "labels"
_LIFETIME_S = 365 * DAY_S  # from when they were last used


def remember_labels(checksum: str, texts: Iterable[str]) -> None:
    """Store a hash of each labelled text of the taught file that has this checksum."""
    digests = " ".join(sorted({text_digest(text).hex() for text in texts}))
    with WorkStore.open() as store:
        store.namespace(_NAMESPACE).put({key_of(checksum): digests.encode()}, _LIFETIME_S)


def recall_labels(checksum: str) -> frozenset[str]:
    """Return the hashes of a taught file's labels, in hex, or none if it was taught elsewhere."""
    with WorkStore.open() as store:
        stored = store.namespace(_NAMESPACE).get(key_of(checksum), _LIFETIME_S)
    return frozenset(stored.value.decode().split()) if stored else frozenset()
