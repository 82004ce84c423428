"""The closed list of models that the page may use."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from decidedly.checks import quoted
from decidedly.errors import InputError
from decidedly.models.built_in import BUILT_IN, DOWNLOAD_MB
from decidedly.models.installed import installed_models
from decidedly.models.keys import JEV_KEY, find_key
from decidedly.models.model import Model, models_named
from decidedly.models.resolving import ResolvedModel, resolve


@dataclass(frozen=True)
class PageModels:
    """The page's models. The browser knows only their names; addresses and keys stay here."""

    by_name: dict[str, ResolvedModel]
    defaults: dict[str, str]  # a name for each purpose: "compose", "ground" and "judge"
    learn: bool | None = None  # whether tables are learned from, if the user has chosen

    @classmethod
    def of(cls, names: Sequence[str], connection: Model) -> "PageModels":
        """Return the built-in models and the named ones, of which the first is the default."""
        named = [resolve(model, needs="choices") for model in models_named(names, connection)]
        preferred = named[0] if named else connection
        composing = resolve(preferred, "compose", needs="choices")
        judging = resolve(preferred, "judge", needs="choices")
        built_in = [f"local:{size}" for size in BUILT_IN]
        if find_key(JEV_KEY):
            built_in.append("jev")
        price = connection.usd_per_million_tokens
        by_name = {name: resolve(Model(name, usd_per_million_tokens=price)) for name in built_in}
        by_name |= {model.name: model for model in (*named, composing, judging)}
        # Telling what a text leaves out takes the judging model, as it does on the command line.
        defaults = {"compose": composing.name, "ground": judging.name, "judge": judging.name}
        return cls(by_name, defaults)

    def with_taught_judge(self, taught: ResolvedModel) -> "PageModels":
        """Add a taught model as the default judge. The untaught one stays, to compare with."""
        name = f"{taught.name} (taught)"
        by_name, defaults = {**self.by_name, name: taught}, {**self.defaults, "judge": name}
        return replace(self, by_name=by_name, defaults=defaults)

    def find(self, name: str) -> ResolvedModel:
        """Return the model that the page names, or refuse a name that is not on the list."""
        if name not in self.by_name:
            raise InputError(
                f"{quoted(name)} is not available; there are {', '.join(self.by_name)}. "
                "Add another with `decidedly ui --model`."
            )
        return self.by_name[name]


def pending_downloads_mb() -> dict[str, int]:
    """Return the download size of each built-in model that is not on this machine yet."""
    sizes = {f"local:{size}": megabytes for size, megabytes in DOWNLOAD_MB.items()}
    return {
        model.name: sizes[model.name]
        for model in installed_models()
        if model.name in sizes and not (model.built_bytes or model.download_bytes)
    }
