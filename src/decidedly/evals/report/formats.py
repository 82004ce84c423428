"""Writes a report's sections as HTML, Markdown or CSV."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from decidedly.evals.printable import printable
from decidedly.evals.report.case_list import CaseList
from decidedly.evals.report.sections import Section
from decidedly.tables.formats.delimited import inert

_CASE_COLUMNS = ("suite", "model", "variant", "id", "passed", "case", "expected", "given")
_MARKDOWN_SYNTAX = re.compile(r"[\\`*_\[\]<>|&~$#@]|:(?=//)|(?<=www)\.")


def as_html(sections: Sequence[Section]) -> str:
    """Return the report as one page, with no script and nothing to fetch."""
    import jinja2

    from decidedly.evals.report.charts import draw_charts

    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, ""),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    page = templates.get_template("report.html")
    return printable(page.render(sections=sections, charts=draw_charts, list_cases=CaseList.of))


def as_markdown(sections: Sequence[Section]) -> str:
    """Return the winners, the figures and the misses as Markdown."""
    blocks = ["# Evaluation report"]
    for section in sections:
        blocks += _markdown_blocks(section)
    return printable("\n\n".join(block for block in blocks if block)) + "\n"


def _markdown_blocks(section: Section) -> list[str]:
    blocks = [f"## {section.suite.title}"]
    for ranking in section.headlines:
        opening = f"On {ranking.name}: " if ranking.name else ""
        blocks.append(_escaped(opening + ranking.verdict))
    for table in section.tables:
        blocks += [_markdown_table(table.header, table.rows), _escaped(table.caption)]
    blocks += [_escaped(note) for note in section.notes]
    blocks.append("\n".join(f"- {term}: {meaning}" for term, meaning in section.terms().items()))
    misses = [
        (arm.label, result.id, result.text, result.expected, result.given)
        for arm in section.arms
        for result in arm.results
        if not result.passed
    ]
    if misses:
        header = ["run", "id", "case", "expected", "given"]
        blocks += ["### Misses", _markdown_table(header, misses)]
    return blocks


def _markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = (header, ["---"] * len(header), *rows)
    return "\n".join(f"| {' | '.join(map(_escaped, cells))} |" for cells in lines)


def _escaped(text: str) -> str:
    """Return a text on one line, with a backslash before whatever Markdown would act on."""
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", " ".join(text.split()))


def as_csv(sections: Sequence[Section]) -> str:
    """Return a table with a row for every sample of every case."""
    file = io.StringIO()
    file.write("\ufeff")  # without it, Excel does not read UTF-8
    writer = csv.writer(file)
    writer.writerow(_CASE_COLUMNS)
    for section in sections:
        for arm in section.arms:
            for result in arm.results:
                passed = "1" if result.passed else "0"
                cells = [arm.suite, arm.model, arm.variant, result.id, passed]
                cells += [result.text, result.expected, result.given]
                writer.writerow(inert(printable(cell)) for cell in cells)
    return file.getvalue()
