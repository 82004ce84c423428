"""Describes what the page is told when it loads: the models, the composers and the sample menu."""

from typing import Any

from decidedly.tasks.compose.catalogue import COMPOSERS, DEFAULT_COMPOSER
from decidedly.tasks.compose.composer import ComposerSettings
from decidedly.web.choice_view import describe_menu, reading_menu
from decidedly.web.page_models import PageModels, pending_downloads_mb

# Asked for something that a text does not give, these models tend to find it all the same.
_MODELS_THAT_MISS_ABSENCE = ("local:small", "local:medium")


def page_config(models: PageModels) -> dict[str, Any]:
    """Return the JSON from which the page builds its controls."""
    downloads_mb = pending_downloads_mb()
    return {
        "models": [
            {
                "name": name,
                "download_mb": downloads_mb.get(name),
                "misses_absence": model.name in _MODELS_THAT_MISS_ABSENCE,
            }
            for name, model in models.by_name.items()
        ],
        "default_models": models.defaults,
        "composers": {name: _controls(composer.settings) for name, composer in COMPOSERS.items()},
        "default_composer": DEFAULT_COMPOSER,
        "reading_menu": describe_menu(reading_menu()),
    }


def _controls(settings: type[ComposerSettings]) -> list[dict[str, Any]]:
    """Describe each setting as a form control, so that a new one appears on the page by itself."""
    controls = []
    for name, schema in settings.model_json_schema()["properties"].items():
        value_schema = schema.get("anyOf", [schema])[0]  # the other alternative, if any, is null
        is_boolean = value_schema["type"] == "boolean"
        controls.append(
            {
                "name": name,
                "description": schema["description"],
                "default": schema["default"],
                "type": value_schema["type"],
                "choices": [True, False] if is_boolean else value_schema.get("enum"),
            }
        )
    return controls
