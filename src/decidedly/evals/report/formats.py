"""Writes a report's sections as HTML, Markdown or CSV."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from decidedly.evals.printable import printable
from decidedly.evals.report.cases import cases_of
from decidedly.evals.report.sections import Section
from decidedly.tables.output import inert

_CASE_COLUMNS = ("suite", "model", "variant", "id", "passed", "case", "expected", "given")
_MARKDOWN_SYNTAX = re.compile(r"[\\`*_\[\]<>|&~$#@]|:(?=//)|(?<=www)\.")


def as_html(sections: Sequence[Section]) -> str:
    """One file, with no script and nothing to fetch."""
    import jinja2

    from decidedly.evals.report.charts import charts

    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, ""),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    page = templates.get_template("report.html")
    return printable(page.render(sections=sections, charts=charts, cases_of=cases_of))


def as_markdown(sections: Sequence[Section]) -> str:
    """The winners, the figures and the misses."""
    blocks = ["# Evaluation report"]
    for section in sections:
        blocks.append(f"## {section.suite.title}")
        blocks += (
            _escaped(f"On {it.name}: {it.verdict}" if it.name else it.verdict)
            for it in section.standings
        )
        for table in section.tables:
            blocks += [_markdown_table(table.header, table.rows), _escaped(table.caption)]
        blocks += map(_escaped, section.notes())
        blocks.append("\n".join(f"- {term}: {it}" for term, it in section.terms().items()))
        misses = [
            (arm.label, it.id, it.asked, it.expected, it.given)
            for arm in section.arms
            for it in arm.outcomes
            if not it.passed
        ]
        if misses:
            header = ["run", "id", "case", "expected", "given"]
            blocks += ["### Misses", _markdown_table(header, misses)]
    return printable("\n\n".join(filter(None, blocks))) + "\n"


def _markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = (header, ["---"] * len(header), *rows)
    return "\n".join(f"| {' | '.join(map(_escaped, cells))} |" for cells in lines)


def _escaped(text: str) -> str:
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", " ".join(text.split()))


def as_csv(sections: Sequence[Section]) -> str:
    """A row for every sample of every case."""
    file = io.StringIO()
    file.write("\ufeff")  # without it, Excel does not read UTF-8
    writer = csv.writer(file)
    writer.writerow(_CASE_COLUMNS)
    for arm in (arm for section in sections for arm in section.arms):
        for it in arm.outcomes:
            run = (arm.suite, arm.model, arm.variant)
            cells = (*run, it.id, str(int(it.passed)), it.asked, it.expected, it.given)
            writer.writerow(inert(printable(cell)) for cell in cells)
    return file.getvalue()
