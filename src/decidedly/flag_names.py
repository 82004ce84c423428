"""How the command line spells the settings that messages speak of."""

from decidedly.errors import Setting

# Every other flag is its setting's keyword, with dashes.
FLAGS = {
    "timeout_s": "--timeout",
    "requests_per_second": "--rate-limit",
    "usd_per_million_tokens": "--price",
    "max_context_tokens": "--max-context",
}


def as_flag(setting: Setting) -> str:
    """Name a setting as it is typed on the command line."""
    flag = FLAGS.get(setting.name) or f"--{setting.name.replace('_', '-')}"
    return f"{flag} {setting.value}" if setting.value else flag
