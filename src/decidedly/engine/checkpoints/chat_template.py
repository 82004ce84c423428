"""A checkpoint's chat template, rendered as transformers renders it, with thinking switched off."""

import json
from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, NoReturn

from jinja2 import TemplateError, nodes
from jinja2.ext import Extension, loopcontrols
from jinja2.parser import Parser
from jinja2.sandbox import ImmutableSandboxedEnvironment

from decidedly.errors import InputError
from decidedly.files.documents import read_json
from decidedly.files.text import read_text

_BASE_MODEL_TEMPLATE = (
    "{{ bos_token }}{% for turn in messages %}{{ turn.role }}:\n{{ turn.content }}\n\n{% endfor %}"
    "assistant:\n"
)
# Some templates tell the model the date. The real one would change answers from day to day.
_TODAY = datetime(2025, 7, 1)


class ChatTemplate:
    """The template in a checkpoint's folder, or a plain one for a base model, which has none."""

    def __init__(self, folder: Path) -> None:
        settings_file = folder / "tokenizer_config.json"
        settings = read_json(settings_file) if settings_file.exists() else {}
        source = _template_source(folder, settings)
        special_tokens = _special_tokens(settings)
        environment = ImmutableSandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, extensions=[loopcontrols, _Generation]
        )
        environment.filters["tojson"] = _to_json
        helpers = {"raise_exception": _refuse, "strftime_now": _TODAY.strftime}
        try:
            self._template = environment.from_string(source, globals={**special_tokens, **helpers})
        except TemplateError as error:
            raise InputError(f"The model's chat template is unusable: {error}") from error
        self.eos_token = special_tokens.get("eos_token", "")

    def render(self, messages: Sequence[Mapping[str, str]]) -> str:
        """Return the conversation as the model reads it, up to where its reply begins."""
        return self._template.render(
            messages=messages,
            tools=None,
            documents=None,
            add_generation_prompt=True,
            enable_thinking=False,
        )


def _template_source(folder: Path, settings: Mapping[str, Any]) -> str:
    """Return the template's text. Its own file comes before the tokenizer's settings."""
    own_file = folder / "chat_template.jinja"
    source = read_text(own_file) if own_file.exists() else settings.get("chat_template")
    if isinstance(source, list):
        source = {named.get("name"): named.get("template") for named in source}
    if isinstance(source, dict):
        source = source.get("default")
        if not source:
            raise InputError("The model has several chat templates, and none is named 'default'.")
    return source or _BASE_MODEL_TEMPLATE


def _special_tokens(settings: Mapping[str, Any]) -> dict[str, str]:
    """Return the texts of `bos_token` and its like, which a template may use as variables."""
    texts = {}
    for name, token in settings.items():
        if name.endswith("_token") and isinstance(token, dict):
            texts[name] = str(token["content"])
        elif name.endswith("_token") and isinstance(token, str):
            texts[name] = token
    return texts


class _Generation(Extension):
    """`{% generation %}` marks the assistant's text for training, and renders as its body."""

    tags = {"generation"}  # noqa: RUF012  (jinja declares it so)

    def parse(self, parser: Parser) -> nodes.Node:
        next(parser.stream)
        return nodes.Scope(parser.parse_statements(("name:endgeneration",), drop_needle=True))


def _refuse(message: str) -> NoReturn:
    raise TemplateError(message)


def _to_json(value: Any, **options: Any) -> str:
    """Return a value as JSON. Unlike Jinja's own filter, this does not escape HTML."""
    return json.dumps(value, **{"ensure_ascii": False, **options})
