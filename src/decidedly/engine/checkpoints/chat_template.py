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
    def __init__(self, folder: Path) -> None:
        config_file, own_file = folder / "tokenizer_config.json", folder / "chat_template.jinja"
        config = read_json(config_file) if config_file.exists() else {}
        source = read_text(own_file) if own_file.exists() else config.get("chat_template")
        if isinstance(source, list):
            source = {each.get("name"): each.get("template") for each in source}
        if isinstance(source, dict) and not (source := source.get("default")):
            raise InputError("The model has several chat templates, and none is named 'default'.")
        marks = {
            name: str(mark["content"] if isinstance(mark, dict) else mark)
            for name, mark in config.items()
            if name.endswith("_token") and isinstance(mark, str | dict)
        }
        environment = ImmutableSandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, extensions=[loopcontrols, _Generation]
        )
        environment.filters["tojson"] = _to_json
        helpers = {"raise_exception": _refuse, "strftime_now": _TODAY.strftime}
        try:
            self._template = environment.from_string(
                source or _BASE_MODEL_TEMPLATE, globals={**marks, **helpers}
            )
        except TemplateError as error:
            raise InputError(f"The model's chat template is unusable: {error}") from error
        self.eos_token = marks.get("eos_token", "")

    def render(self, messages: Sequence[Mapping[str, str]]) -> str:
        """The conversation, and what leads to the reply."""
        return self._template.render(
            messages=messages,
            tools=None,
            documents=None,
            add_generation_prompt=True,
            enable_thinking=False,
        )


class _Generation(Extension):
    """`{% generation %}` marks the assistant's text for training, and renders as its body."""

    tags = {"generation"}  # noqa: RUF012  (jinja declares it so)

    def parse(self, parser: Parser) -> nodes.Node:
        next(parser.stream)
        return nodes.Scope(parser.parse_statements(("name:endgeneration",), drop_needle=True))


def _refuse(message: str) -> NoReturn:
    raise TemplateError(message)


def _to_json(value: Any, **options: Any) -> str:
    """Jinja's own filter escapes HTML."""
    return json.dumps(value, **{"ensure_ascii": False, **options})
