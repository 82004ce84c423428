"""What the SDK's variables make of `jev`. They are read here so that the SDK need not be loaded."""

import os

ADDRESS_ENV = "TYPESAFE_BASE_URL"
LATEST = "jev-latest"


def default_jev() -> str:
    """Return the served name that a bare `jev` stands for."""
    return os.environ.get("TYPESAFE_DEFAULT_MODEL", "").strip() or LATEST


def jev_named(version: str) -> str:
    """Return the served name of a version such as 1.14.0, or the default if it is empty."""
    return f"jev-{version.removeprefix('jev-')}" if version else default_jev()
