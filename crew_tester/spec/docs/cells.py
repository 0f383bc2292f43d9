"""A field from what is written about it, cell by cell. List items and commented JSON are cut into the same cells."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from crew_tester.base.formats.passages import Passage, plain
from crew_tester.base.language.caching import lazy_pattern
from crew_tester.base.models.docs import Parameter, ParameterType
from crew_tester.spec.docs import constraints
from crew_tester.spec.docs.codes import Codes, read_codes
from crew_tester.spec.docs.fields import Field

# By column: label, type, description, target, values, unit, minimum, maximum, default, example.
Cells = dict[str, str]
# Finds the codes that the doc lists elsewhere for a name.
CodeFinder = Callable[[str], Codes]

_MAX_CELL_CHARS = 2000
_SEE_SECTION = lazy_pattern(r"(?:见|[Ss]ee(?: section)?) ?(\d+(?:\.\d+)+)")
_A_SWITCH = lazy_pattern(r"\btrue ?(?:/|or|或者?) ?false\b|^true(?: ?[:=]| ?[^\x00-\x7f])", re.I | re.A)
_FIELD_NAME = re.compile(r"[a-z]\w*(?:\.\w+)*", re.A)


def no_codes(name: str) -> Codes:
    return Codes()


def field_of(name: str, cells: Cells, source: Passage, find_codes: CodeFinder = no_codes) -> Field:
    cells = {column: cell[:_MAX_CELL_CHARS] for column, cell in cells.items() if cell}
    type_name = cells.get("type", "")
    description = "; ".join(cells[column] for column in ("label", "description") if column in cells)
    read = partial(_parameter, name, cells, find_codes)
    return Field(name, constraints.read_type(type_name, ""), description, source, read, type_name)


def _parameter(name: str, cells: Cells, find_codes: CodeFinder) -> Parameter:
    label, type_cell, values, prose = (cells.get(column, "") for column in ("label", "type", "values", "description"))
    kind = constraints.read_type(type_cell, f"{values} {prose}")
    if not type_cell and _A_SWITCH.search(plain(prose)):
        kind = "boolean"
    enum = "".join(re.findall(r"enum\W(.+?)[)>]?$", type_cell, re.I))
    readings = [read_codes(values, lists_values=True), read_codes(prose), read_codes(enum, lists_values=True)]
    readings += [read_codes(label), *map(find_codes, [name, *_SEE_SECTION.findall(f"{values} {prose}")])]
    codes = max(readings, key=lambda codes: (codes.closed, len(codes.labels)))
    unit = plain(cells.get("unit", "")) or constraints.read_unit(f"{label}; {prose}; {values}; {type_cell}")
    stated_default = plain(cells.get("default", ""))
    default = constraints.default_of(stated_default, kind) if stated_default else None
    default = constraints.read_default(f"{prose}; {values}", kind) if default is None else default
    ends = _range(cells) if kind in ("number", "integer", None) else (None, None)
    allowed = codes.allowed(kind, default, is_measured=bool(unit) or (ends != (None, None) and len(codes.labels) < 3))
    examples = _examples(cells, kind)
    glosses = constraints.read_glosses(f"{cells.get('example', '')}; {values}; {prose}", examples)
    # The product field that a column says it applies to, written as code so that it counts as a name.
    target = " ".join(f"`{name}`" for name in _FIELD_NAME.findall(plain(cells.get("target", ""))))
    return Parameter(
        name=name,
        type=kind,
        unit=unit,
        minimum=None if allowed else ends[0],
        maximum=None if allowed else ends[1],
        allowed=allowed,
        value_labels=glosses | codes.words(kind),
        examples=examples,
        default=default,
        description="; ".join(
            filter(None, (plain(label), plain(prose), target, stated_default and f"default: {stated_default}"))
        ),
        section="",
    )


def _range(cells: Cells) -> constraints.Range:
    ends = [constraints.typed(plain(cells.get(end, "")), "number") for end in ("minimum", "maximum")]
    if constraints.has_special_value(" ".join(cells.values())):
        return None, None
    if ends != [None, None]:
        return ends[0], ends[1]
    # Without a type, "max 50" may be a length.
    columns = ("values", "description", "type") if "type" in cells else ()
    ranges = (constraints.read_range(cells.get(column, "")) for column in columns)
    return next((found for found in ranges if found != (None, None)), (None, None))


def _examples(cells: Cells, kind: ParameterType | None) -> list[Any]:
    found = constraints.read_examples(cells.get("example", ""), kind)
    for column in ("values", "description"):
        found += constraints.examples_in(cells.get(column, ""), kind)
    return list(dict.fromkeys(found))
