"""A state or a description as a model reads it. Apart, so that an encoder loads no judge."""

from decidedly.protocol.questions import Content, compact_json


def as_text(content: Content | None) -> str:
    if isinstance(content, dict):
        return "\n".join(f"{key}: {_inline(value)}" for key, value in content.items())
    if isinstance(content, list):
        return "\n".join(map(_inline, content))
    return (content or "").strip()


def _inline(value: object) -> str:
    return value if isinstance(value, str) else compact_json(value)
