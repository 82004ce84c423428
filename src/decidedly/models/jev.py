"""What the SDK's variables make of `jev`. They are read here so that the SDK need not be loaded."""

import os

ADDRESS_ENV = "TYPESAFE_BASE_URL"
LATEST = "jev-latest"


def moved_address() -> str | None:
    return os.environ.get(ADDRESS_ENV, "").strip() or None


def default_jev() -> str:
    return os.environ.get("TYPESAFE_DEFAULT_MODEL", "").strip() or LATEST


def jev_named(version: str) -> str:
    return f"jev-{version.removeprefix('jev-')}" if version else default_jev()
