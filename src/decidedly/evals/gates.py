"""Conditions that a run must meet in CI, and the JUnit file that shows them there."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from xml.etree import ElementTree

from decidedly.checks import quoted
from decidedly.errors import InputError, Naming, Setting
from decidedly.evals.arms import Arm
from decidedly.evals.comparing import compare_all
from decidedly.evals.printable import printable
from decidedly.evals.statistics import Share

BASELINE = Setting("baseline")


@dataclass(frozen=True)
class Gate:
    """A condition that was checked, with the setting that asked for it."""

    setting: Setting
    met: bool
    detail: str


@dataclass(frozen=True)
class Minimum:
    """The least that a figure may be: a share (0.85 or 85%), or a count above 1 (42)."""

    setting: Setting
    text: str  # as the user gave it
    least: float

    def check(self, share: Share, subject: str = "") -> Gate:
        """Return the gate that says whether a share reaches this minimum."""
        is_count = self.least > 1
        reached = share.passed if is_count else share.rate
        detail = f"{subject} {share} against a minimum of {self.text}".strip()
        return Gate(self.setting, reached >= self.least, detail)


def parse_minimum(setting: Setting, text: str | None) -> Minimum | None:
    """Return the minimum that a user gave for a setting, or None if they gave none."""
    if text is None:
        return None
    match = re.fullmatch(r"(\d*\.?\d+) ?(%?)", text.strip())
    if match:
        is_percentage = match[2] == "%"
        least = float(match[1]) / 100 if is_percentage else float(match[1])
        if least <= 1 or (least.is_integer() and not is_percentage):
            return Minimum(setting, text, least)
    raise InputError(setting, f" takes a share (0.85 or 85%) or a count (42), not {quoted(text)}.")


def check_arms(arms: Sequence[Arm], minimum: Minimum | None, baseline: Sequence[Arm]) -> list[Gate]:
    """Check that each arm reaches the minimum, and breaks no more baseline cases than it fixes."""
    gates = []
    if minimum:
        gates += [minimum.check(arm.score, arm.label) for arm in arms]
    if baseline:
        for comparison in compare_all(baseline, arms):
            changes = comparison.shared
            broke, fixed = len(changes.broke), len(changes.fixed)
            detail = (
                f"{comparison.b.label} broke {broke} and fixed {fixed} of "
                f"{changes.cases} shared cases"
            )
            gates.append(Gate(BASELINE, broke <= fixed, detail))
    return gates


def junit_xml(arms: Sequence[Arm], gates: Sequence[Gate], naming: Naming) -> str:
    """Return a JUnit document with a test for each case of each arm, and one for each gate."""
    root = ElementTree.Element("testsuites")
    for arm in arms:
        tests = [
            (result.id, result.passed, f"expected {result.expected}; got {result.given}")
            for result in arm.results
        ]
        root.append(_test_suite(f"{arm.suite}: {arm.label}", tests))
    if gates:
        tests = [(naming(gate.setting), gate.met, gate.detail) for gate in gates]
        root.append(_test_suite("gates", tests))
    ElementTree.indent(root)
    return printable(ElementTree.tostring(root, encoding="unicode")) + "\n"


def _test_suite(name: str, tests: Sequence[tuple[str, bool, str]]) -> ElementTree.Element:
    """Return a JUnit suite. Each test is its name, whether it passed, and what to say if not."""
    failures = sum(not passed for _, passed, _ in tests)
    suite = ElementTree.Element(
        "testsuite", name=name, tests=str(len(tests)), failures=str(failures)
    )
    for test_name, passed, message in tests:
        test = ElementTree.SubElement(suite, "testcase", classname=name, name=test_name)
        if not passed:
            ElementTree.SubElement(test, "failure", message=message)
    return suite
