"""What a run must share with the one that it continues."""

import hashlib
import json
from collections.abc import Mapping

from decidedly.errors import InputError, Setting


def fingerprint(content: object) -> str:
    """Stands for inputs that a file must not hold, but that a resumed run must share."""
    return hashlib.sha256(json.dumps(content, default=repr).encode()).hexdigest()[:16]


def check_same_run(source: object, then: Mapping[str, object], now: Mapping[str, object]) -> None:
    for name, value in now.items():
        if then.get(name) != value:
            raise InputError(
                f"{source} cannot be resumed: that run differs from this one in its {name}. "
                "Repeat its command, or name another ",
                Setting("output"),
                ".",
            )
