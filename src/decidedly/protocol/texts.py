"""Turns a state or a description into the text that a model reads."""

from decidedly.protocol.questions import Content, compact_json


def as_text(content: Content | None) -> str:
    """Return content as text, with a line for each entry of an object or item of a list."""
    if isinstance(content, dict):
        return "\n".join(f"{key}: {_inline(value)}" for key, value in content.items())
    if isinstance(content, list):
        return "\n".join(map(_inline, content))
    return (content or "").strip()


def _inline(value: object) -> str:
    return value if isinstance(value, str) else compact_json(value)
