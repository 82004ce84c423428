"""Conditions that a run must meet in CI, and the JUnit file that shows them there."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from xml.etree import ElementTree

from decidedly.checks import quoted
from decidedly.errors import InputError
from decidedly.evals.arms import Arm
from decidedly.evals.comparing import compare_all
from decidedly.evals.printable import printable
from decidedly.evals.statistics import Share


@dataclass(frozen=True)
class Gate:
    name: str
    met: bool
    detail: str


@dataclass(frozen=True)
class Minimum:
    """The least that a figure may be: a share (0.85 or 85%), or a count above 1 (42)."""

    flag: str
    text: str
    least: float
    is_count: bool

    @classmethod
    def parse(cls, flag: str, text: str | None) -> "Minimum | None":
        if text is None:
            return None
        if match := re.fullmatch(r"(\d*\.?\d+) ?(%?)", text.strip()):
            least = float(match[1]) / (100 if match[2] else 1)
            if least <= 1 or (least.is_integer() and not match[2]):
                return cls(flag, text, least, is_count=least > 1)
        raise InputError(f"{flag} takes a share (0.85 or 85%) or a count (42), not {quoted(text)}.")

    def check(self, share: Share, of: str = "") -> Gate:
        reached = share.passed if self.is_count else share.rate
        detail = f"{of} {share} against a minimum of {self.text}".strip()
        return Gate(self.flag, reached >= self.least, detail)


def usual_gates(arms: Sequence[Arm], least: Minimum | None, baseline: Sequence[Arm]) -> list[Gate]:
    """Each arm reaches the minimum, and breaks no more of the baseline's cases than it fixes."""
    comparisons = compare_all(baseline, arms) if baseline else []
    return [least.check(arm.score, arm.label) for arm in arms if least] + [
        Gate(
            "--baseline",
            len(each.broke) <= len(each.fixed),
            f"{each.b.label} broke {len(each.broke)} and fixed {len(each.fixed)} of "
            f"{each.shared} shared cases",
        )
        for each in comparisons
    ]


def junit(arms: Sequence[Arm], gates: Sequence[Gate]) -> str:
    suites = [
        (
            f"{arm.suite}: {arm.label}",
            [
                (it.id, None if it.passed else f"expected {it.expected}; got {it.given}")
                for it in arm.outcomes
            ],
        )
        for arm in arms
    ]
    if gates:
        suites.append(("gates", [(it.name, None if it.met else it.detail) for it in gates]))
    root = ElementTree.Element("testsuites")
    for name, cases in suites:
        failures = sum(failure is not None for _, failure in cases)
        suite = ElementTree.SubElement(
            root, "testsuite", name=name, tests=str(len(cases)), failures=str(failures)
        )
        for case, failure in cases:
            element = ElementTree.SubElement(suite, "testcase", classname=name, name=case)
            if failure is not None:
                ElementTree.SubElement(element, "failure", message=failure)
    ElementTree.indent(root)
    return printable(ElementTree.tostring(root, encoding="unicode")) + "\n"
