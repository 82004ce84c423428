"""What the page may ask for: a closed list of models, and the composers with their settings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from decidedly.checks import quoted
from decidedly.errors import InputError
from decidedly.models.built_in import BUILT_IN, DOWNLOAD_MB
from decidedly.models.installed import installed_models
from decidedly.models.keys import JEV_KEY, find_key
from decidedly.models.model import Model, models_named
from decidedly.models.resolving import ResolvedModel, resolve
from decidedly.tasks.compose.catalogue import COMPOSERS, DEFAULT_COMPOSER
from decidedly.tasks.compose.composer import ComposerSettings

# Asked for something that a text does not give, these tend to find it all the same.
_MISSING_ABSENCE = ("local:small", "local:medium")


@dataclass(frozen=True)
class PageModels:
    """The page knows models by name alone; their addresses and keys stay here."""

    models: dict[str, ResolvedModel]
    to_compose: str
    to_judge: str

    @classmethod
    def of(cls, names: Sequence[str], connection: Model) -> "PageModels":
        """The named models, the first of them preferred, and then the built-in ones."""
        given = [resolve(model, needs="choices") for model in models_named(names, connection)]
        preferred = given[0] if given else connection
        composing = resolve(preferred, "compose", needs="choices")
        judging = resolve(preferred, "judge", needs="choices")
        built_in = [f"local:{size}" for size in BUILT_IN] + (["jev"] if find_key(JEV_KEY) else [])
        price = connection.usd_per_million_tokens
        models = {name: resolve(Model(name, usd_per_million_tokens=price)) for name in built_in}
        models |= {model.name: model for model in (*given, composing, judging)}
        return cls(models, composing.name, judging.name)

    def judging_with(self, taught: ResolvedModel) -> "PageModels":
        """The untaught model stays on offer, to compare with."""
        name = f"{taught.name} (taught)"
        return replace(self, models={**self.models, name: taught}, to_judge=name)

    def model(self, name: str) -> ResolvedModel:
        if name not in self.models:
            raise InputError(
                f"{quoted(name)} is not on offer; there are {', '.join(self.models)}. "
                "Add another with `decidedly ui --model`."
            )
        return self.models[name]

    def described(self) -> dict[str, Any]:
        to_fetch = {
            each.name: DOWNLOAD_MB.get(each.name.removeprefix("local:"))
            for each in installed_models()
            if not (each.built_bytes or each.download_bytes)
        }
        return {
            "models": [
                {
                    "name": name,
                    "download_mb": to_fetch.get(name),
                    "misses_absence": model.name in _MISSING_ABSENCE,
                }
                for name, model in self.models.items()
            ],
            "to_compose": self.to_compose,
            "to_judge": self.to_judge,
            "composers": {name: _controls(each.settings) for name, each in COMPOSERS.items()},
            "composer": DEFAULT_COMPOSER,
        }


def _controls(settings: type[ComposerSettings]) -> list[dict[str, Any]]:
    """Each setting as a form needs it, so that a new one appears in the page by itself."""
    controls = []
    for name, schema in settings.model_json_schema()["properties"].items():
        shape = schema.get("anyOf", [schema])[0]  # the other, if any, is null
        controls.append(
            {
                "name": name,
                "description": schema["description"],
                "default": schema["default"],
                "type": shape["type"],
                "choices": [True, False] if shape["type"] == "boolean" else shape.get("enum"),
            }
        )
    return controls
