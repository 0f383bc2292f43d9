"""`junit.xml`: one test for each attempt."""

from collections import Counter
from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from crew_tester.runs.attempts import Attempt
from crew_tester.runs.reports.overview import Overview
from crew_tester.runs.reports.rows import Row, result_reasons
from crew_tester.runs.reports.words import printable
from crew_tester.target.replay import replay

# CI shows a skipped test as green, so an attempt with no verdict is an error of its own type.
_ELEMENTS = {"fail": "failure", "error": "error", "review": "error", "not_run": "error", "known": "skipped"}


def junit(overview: Overview, rows: Sequence[Row]) -> Iterator[str]:
    properties = Element("properties")
    stated = {"verdict": overview.headline, "target": overview.banner or overview.target, "judge": overview.judge}
    stated |= {heading: "\n".join(lines) for heading, lines in overview.rules.items()}
    for name, value in stated.items():
        SubElement(properties, "property", name=name, value=printable(value))
    # Kept as text, which takes a fifth of an element's memory.
    tests: list[str] = []
    kinds: Counter[str] = Counter()
    for row in rows:
        attempts = {attempt.number: attempt for attempt in row.record.attempts}
        for number in range(1, row.record.planned + 1):
            test = _test(row, number, attempts.get(number), overview)
            kinds.update(child.tag for child in test)
            tests.append(_in_the_suite(test))
    counts = f'tests="{len(tests)}" failures="{kinds["failure"]}" errors="{kinds["error"]}"'
    started = f"{overview.summary.info.started:%Y-%m-%dT%H:%M:%S}"
    yield from ('<?xml version="1.0" encoding="UTF-8"?>', f"<testsuites {counts}>")
    yield f'  <testsuite name="crew_tester" timestamp="{started}" {counts} skipped="{kinds["skipped"]}">'
    yield from (_in_the_suite(properties), *tests, "  </testsuite>", "</testsuites>")


def _in_the_suite(element: Element) -> str:
    indent(element, level=2)
    return "    " + tostring(element, encoding="unicode")


def _test(row: Row, number: int, attempt: Attempt | None, overview: Overview) -> Element:
    record = row.record
    name = f"{record.id} #{number}: {row.question}" if record.planned > 1 else f"{record.id}: {row.question}"
    seconds = sum(timing.total or 0 for timing in attempt.timings) if attempt else 0
    test = Element(
        "testcase",
        classname=printable(record.tags[0] if record.tags else "cases"),
        name=printable(name),
        time=f"{seconds:.3f}",
    )
    standing = attempt.standing if attempt else "not_run"
    worsening = row.worsening if row.worsening and row.worsening.attempt is attempt else None
    if worsening and row.shift == "regressed":
        # Also a collapse, in which every check holds, and a known issue that fails in a new way.
        standing = "fail"
    if standing in _ELEMENTS:
        lines = [overview.words("cell.not_run")]
        if attempt:
            result = overview.summary.folder.result_at(attempt.offset)
            lines = result_reasons(result, record.case, overview.words, worsening)
            lines.append(replay([turn.exchange for turn in result.turns]).script)
        detail = SubElement(test, _ELEMENTS[standing], type=standing, message=printable(lines[0]))
        detail.text = printable("\n".join(lines))
    return test
