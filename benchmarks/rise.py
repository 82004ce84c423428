"""Runs `eval choices` on a suite of SyberLabs/RISE, with our descriptions of its options or bare.

python benchmarks/rise.py FOLDER main --model local:large
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from decidedly.cli.main import main
from decidedly.files.documents import read_document

DESCRIPTIONS = Path(__file__).with_name("menus") / "rise-descriptions.yaml"
SUITES = {
    "main": ("cases", "options-candidate"),
    "look": ("look-cases", "look-options"),
    "phase": ("phase-cases", "phase-options"),
}


def described(options: dict[str, list[str]]) -> dict[str, object]:
    """Return a menu of RISE's bare options, with our description of each."""
    known = read_document(DESCRIPTIONS)
    menu: dict[str, object] = {}
    for field, values in options.items():
        about = {str(value): text for value, text in known[field]["values"].items()}
        menu[field] = known[field] | {"values": {value: about[value] for value in values}}
    return menu


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds RISE's jev-eval-*.json files")
    parser.add_argument("suite", choices=SUITES)
    parser.add_argument("--bare", action="store_true", help="offer the option names alone")
    arguments, flags = parser.parse_known_args()
    cases, options = (
        arguments.folder / f"jev-eval-{name}.json" for name in SUITES[arguments.suite]
    )
    with tempfile.TemporaryDirectory() as scratch:
        menu = options
        if not arguments.bare:
            menu = Path(scratch, "menu.json")
            menu.write_text(json.dumps(described(read_document(options))))
        sys.exit(main(["eval", "choices", "--cases", str(cases), "--options", str(menu), *flags]))
