"""Defines the flags that several commands share, in groups that each arrive as one value."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import wraps
from typing import Annotated, Any, TypeAlias

import typer

from decidedly.checks import quoted
from decidedly.errors import DecidedlyError, InputError, Naming
from decidedly.flag_names import as_flag
from decidedly.models.model import Model
from decidedly.running.budget import SINGLE_CAP, TABLE_CAP, Budget

Command: TypeAlias = Callable[..., None]


@dataclass(frozen=True)
class Group:
    """Marks a parameter whose value `build` makes from flags of its own.

    `redeclared` gives another annotation to some of those flags, by the name of their parameter,
    for a command that spells or describes them in its own way.
    """

    build: Callable[..., object]
    redeclared: Mapping[str, object] = field(default_factory=dict)


def _with_groups(command: Callable[..., Any]) -> Callable[..., Any]:
    """Return the command as Typer needs it, with each `Group` spread into its flags."""
    flat: list[inspect.Parameter] = []
    groups: dict[str, Callable[..., object]] = {}
    for parameter in inspect.signature(command).parameters.values():
        marks = getattr(parameter.annotation, "__metadata__", ())
        if marks and isinstance(marks[0], Group):
            groups[parameter.name] = build = _with_groups(marks[0].build)
            flat += [
                flag.replace(annotation=marks[0].redeclared.get(name, flag.annotation))
                for name, flag in inspect.signature(build).parameters.items()
            ]
        else:
            flat.append(parameter)

    @wraps(command)
    def call(**values: object) -> object:
        built = {
            name: build(**{flag: values.pop(flag) for flag in inspect.signature(build).parameters})
            for name, build in groups.items()
        }
        return command(**values, **built)

    by_name = [parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY) for parameter in flat]
    call.__signature__ = inspect.Signature(by_name)  # type: ignore[attr-defined]
    call.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    return call


def command(
    app: typer.Typer, panel: str | None = None, naming: Naming = as_flag
) -> Callable[[Command], Command]:
    """Add a function to `app` as a command, listed in `--help` under `panel`.

    The errors that end the command name its settings by `naming`.
    """

    def register(function: Command) -> Command:
        with_flags = _with_groups(function)

        @wraps(with_flags)
        def run(**values: object) -> None:
            try:
                with_flags(**values)
            except DecidedlyError as error:
                error.args = (error.worded(naming),)
                raise

        app.command(rich_help_panel=panel)(run)
        return function

    return register


def option(name: str, metavar: str, help: str, panel: str | None = None) -> Any:
    return typer.Option(name, metavar=metavar, help=help, rich_help_panel=panel, show_default=False)


def _connection(
    base_url: Annotated[
        str | None, option("--base-url", "URL", "The server's address.", "Model")
    ] = None,
    key_env: Annotated[
        str | None,
        option("--key-env", "NAME", "The variable that holds the server's key.", "Model"),
    ] = None,
    timeout: Annotated[
        float | None,
        option("--timeout", "SECONDS", "Wait for a reply: 10 on Jev, else 120.", "Model"),
    ] = None,
    max_options: Annotated[
        int | None,
        option("--max-options", "N", "The server's cap on options in a Choice.", "Model"),
    ] = None,
    max_questions: Annotated[
        int | None, option("--max-questions", "N", "Its cap on questions in a request.", "Model")
    ] = None,
    max_context: Annotated[
        int | None,
        option("--max-context", "N", "Its cap on a state's tokens; 32,000 by default.", "Model"),
    ] = None,
    max_reply_tokens: Annotated[
        int | None,
        option("--max-reply-tokens", "N", "A chat model's cap, reasoning included.", "Model"),
    ] = None,
    rate_limit: Annotated[
        float | None, option("--rate-limit", "N", "Requests a second; 20 by default.", "Model")
    ] = None,
    slots: Annotated[
        int | None,
        option(
            "--slots", "N", "Calls at once to a model's server; 4, or 2 on llama.cpp:.", "Model"
        ),
    ] = None,
    price: Annotated[
        float | None,
        option("--price", "USD", "For a million input tokens. Only Jev's is known.", "Model"),
    ] = None,
    like_jev: Annotated[
        bool,
        option("--like-jev", "", "Give a local model Jev's rounding, limits and billing.", "Model"),
    ] = False,
) -> Model:
    return Model(
        base_url=base_url,
        key_env=key_env,
        timeout_s=timeout,
        max_options=max_options,
        max_questions=max_questions,
        max_context_tokens=max_context,
        max_reply_tokens=max_reply_tokens,
        requests_per_second=rate_limit,
        usd_per_million_tokens=price,
        like_jev=like_jev,
        slots=slots,
    )


# A Model with every flag but its name, for commands that take several names.
ConnectionFlags: TypeAlias = Annotated[Model, Group(_connection)]

MODEL_HELP = (
    "local:small, local:medium, local:large, local:xlarge, local:REPO, local:FOLDER, "
    "llama.cpp:FILE_OR_REPO, ollama:NAME, jev, openai:NAME, systemone:NAME or logprobs:NAME. "
    "By default jev if TYPESAFE_API_KEY is set, else local."
)


def build_model(
    *,
    model_name: Annotated[str | None, option("--model", "MODEL", MODEL_HELP, "Model")] = None,
    connection: ConnectionFlags,
) -> Model:
    """Return the model that `--model` and the connection's flags describe."""
    return replace(connection, name=model_name)


def _budget(
    max_requests: Annotated[
        int | None, option("--max-requests", "N", "Send at most this many.", "Budget")
    ] = None,
    max_tokens: Annotated[
        int | None, option("--max-tokens", "N", "Input tokens in all.", "Budget")
    ] = None,
    max_seconds: Annotated[
        float | None,
        option("--max-seconds", "SECONDS", "Time, once the model is loaded.", "Budget"),
    ] = None,
    max_cost: Annotated[
        float | None,
        option(
            "--max-cost",
            "USD",
            f"At a known price {SINGLE_CAP.usd:.2f} by default, "
            f"and {TABLE_CAP.usd:.2f} for a table.",
            "Budget",
        ),
    ] = None,
) -> Budget:
    return Budget(max_requests, max_tokens, max_seconds, max_cost)


ModelFlags: TypeAlias = Annotated[Model, Group(build_model)]
BudgetFlags: TypeAlias = Annotated[Budget, Group(_budget)]
ThinkFlag: TypeAlias = Annotated[
    bool, option("--think", "", "Reason briefly before each answer, and give the reason.", "Model")
]
JsonFlag: TypeAlias = Annotated[bool, option("--json", "", "Print one JSON object.")]


def named_values(pairs: list[str] | None, flag: str) -> dict[str, str]:
    """Return the values of a repeated `FLAG NAME=VALUE`, by name."""
    values = {}
    for pair in pairs or []:
        name, equals, value = pair.partition("=")
        if not equals or not name.strip():
            raise InputError(f"{flag} takes NAME=VALUE, not {quoted(pair)}.")
        values[name.strip()] = value
    return values
