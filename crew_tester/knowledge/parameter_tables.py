"""Search parameters from tables with Chinese or English headers."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from crew_tester.knowledge import constraints
from crew_tester.knowledge.codes import Codes, is_open, read_codes
from crew_tester.knowledge.passages import Passage, Table, plain
from crew_tester.knowledge.search_fields import INTENT, says_products, search_fields
from crew_tester.models.docs import Parameter, ParameterType
from crew_tester.text import fold, has_chinese

# The first pattern that a header cell holds names its column.
_COLUMNS = {
    "default": r"默认|缺省|default",
    "ignored": r"必|required|optional|序号|位置|^in$|^#$|版本|since|说法|问法|话术"
    r"|对应|作用于|applies|maps|says",
    "example": r"示例|例子|举例|样例|例如|example|sample|e\.g",
    "type": r"类型|\btype\b",
    "description": r"说明|描述|含义|释义|备注|意义|解释|用途"
    r"|description|meaning|notes?\b|remark|comment|purpose|details|what",
    "values": r"取值|可选值|枚举|允许|范围|约束|限制|^值$"
    r"|allowed|values?\b|range|enum|options|constraint|limits|accept",
    "unit": r"单位|\bunits?\b",
    "minimum": r"^最小值?$|^下限$|^min(?:imum)?$",
    "maximum": r"^最大值?$|^上限$|^max(?:imum)?$",
    "label": r"中文|显示名|label|title",
    "name": r"参数|字段|名称|属性|变量|键|英文|槽位|条件|筛选项"
    r"|param|field|name|key|property|attribute|argument|filter|slot",
}
_MAX_CELL_CHARS = 2000
_NAME = re.compile(r"[A-Za-z_][\w-]*(?:\.[A-Za-z_]\w*)*", re.A)
_CHILD_MARK = re.compile(r"^(?:[└├│─↳»>+|·-]|&[en][mnb]sp;|\s)+")

Cells = dict[str, str]


def is_header(row: list[str]) -> bool:
    return sum(len(cell) <= 16 and _column(cell) is not None for cell in row) > len(row) / 2


def read_tables(blocks: Iterable[Passage | Table]) -> Iterator[Passage]:
    """The blocks as passages. A search parameter's row is a passage of its own, under the table's header."""
    blocks = list(blocks)
    value_tables = [block for block in blocks if isinstance(block, Table) and _lists_values(block)]
    for block in blocks:
        if isinstance(block, Passage):
            yield block
            continue
        rows = [] if _lists_values(block) else _named_rows(block)
        contexts = [block.header[0], re.split(r"[。.]\s*(?=\S)", block.caption)[-1], *reversed(block.headings)]
        wanted = search_fields(contexts, {name: " ".join(cells.values()) for names, cells in rows for name in names})
        if not wanted:
            fields = tuple(_parameter(name, cells, value_tables) for names, cells in rows for name in names)
            holds_products = any(map(says_products, contexts[:3]))
            intent = _intent(block, value_tables)
            for passage in block.passages():
                yield replace(passage, product_fields=fields if holds_products else (), intent=intent)
            continue
        for row, (names, cells) in zip(block.rows, rows, strict=True):
            parameters = tuple(_parameter(wanted[name], cells, value_tables) for name in names if name in wanted)
            yield Passage((*block.headings, ", ".join(names) or plain(row[0])[:40]), block.written([row]), parameters)


def _intent(table: Table, value_tables: list[Table]) -> Parameter | None:
    if _lists_values(table):
        names = filter(INTENT.fullmatch, _NAME.findall(" ".join([table.caption, *table.headings[-1:]])))
        kind = "integer" if all(plain(row[0]).isdecimal() for row in table.rows) else "string"
        return next((_parameter(name, {"label": "", "type": kind}, [table]) for name in names), None)
    for cell in (cell for row in table.rows for cell in row):
        for name, values in re.findall(r"(\w+) ?[(（]([^()（）]+)[)）]", plain(cell), re.A):
            if INTENT.fullmatch(name):
                return _parameter(name, {"label": "", "values": values}, value_tables)
    return None


def _column(header: str) -> str | None:
    text = fold(plain(header))
    return next((column for column, pattern in _COLUMNS.items() if re.search(pattern, text)), None)


def _names(cell: str) -> list[str]:
    """The names in a cell such as "minPrice / maxPrice" or "maxPrice（最高价）"."""
    text = re.sub(r"[(（].*|\[\]|[*?]", "", plain(_CHILD_MARK.sub("", cell[:200])))
    names = [name.strip() for name in re.split(r"[/,，、;]", text)]
    return names if all(map(_NAME.fullmatch, names)) else []


def _named_rows(table: Table) -> list[tuple[list[str], Cells]]:
    """For each row, the names that it defines and its cells by column. Empty for a table of another kind."""
    columns = [_column(cell) for cell in table.header]
    candidates = [index for index, column in enumerate(columns) if column == "name"]
    if not candidates or not {"type", "description", "label", "values"} & set(columns):
        return []
    # Of "名称" and "字段", the one that holds identifiers has the names and the other their labels.
    at = max(candidates, key=lambda index: sum(bool(_names(row[index])) for row in table.rows))
    rows: list[tuple[list[str], Cells]] = []
    parent = ""
    for row in ([cell[:_MAX_CELL_CHARS] for cell in row] for row in table.rows):
        cells: Cells = {"label": "".join(filter(has_chinese, re.findall(r"[(（](?!必|可选)(.+)[)）]", row[at])))}
        for index, (column, cell) in enumerate(zip(columns, row, strict=True)):
            if column and index != at and plain(cell).strip("-—–/无"):
                key = "label" if column == "name" else column
                cells[key] = f"{cells[key]}; {cell}" if cells.get(key) else cell
        names = _names(row[at])
        if parent and _CHILD_MARK.match(row[at]):
            names = [name if "." in name else f"{parent}.{name}" for name in names]
        else:
            parent = names[0] if names and constraints.read_type(cells.get("type", ""), "") == "object" else ""
        rows.append((names, cells))
    return rows


def _parameter(name: str, cells: Cells, value_tables: list[Table]) -> Parameter:
    type_cell, values, prose = (cells.get(column, "") for column in ("type", "values", "description"))
    kind = constraints.read_type(type_cell, f"{values} {prose}")
    enum = "".join(re.findall(r"enum\W(.+?)[)>]?$", type_cell, re.I))
    readings = [read_codes(values, lists_values=True), read_codes(prose), read_codes(enum, lists_values=True)]
    readings.append(_codes_from(value_tables, name))
    codes = max(readings, key=lambda codes: (codes.closed, len(codes.labels)))
    choices = {code: label for code, label in codes.labels.items() if constraints.typed(code, kind) is not None}
    allowed = [constraints.typed(code, kind) for code in choices] if codes.closed and choices == codes.labels else []
    if kind == "boolean" or (kind in ("number", "integer") and _is_scale(choices, cells)):
        allowed = []
    low, high = _range(cells) if kind in ("number", "integer") and not allowed else (None, None)
    unit = plain(cells.get("unit", "")) or constraints.read_unit(f"{cells['label']}; {prose}; {values}; {type_cell}")
    default = f"default: {plain(cells['default'])}" if "default" in cells else ""
    examples = _examples(cells, kind)
    labels = constraints.read_glosses(f"{cells.get('example', '')}; {values}; {prose}", examples)
    labels |= {value: label for value, label in choices.items() if label}
    return Parameter(
        name=name,
        type=kind,
        unit=unit,
        minimum=low,
        maximum=high,
        allowed=allowed,
        value_labels=labels,
        examples=examples,
        default=constraints.default_of(plain(cells["default"]), kind)
        if "default" in cells
        else constraints.read_default(f"{prose}; {values}", kind),
        description="; ".join(filter(None, (plain(cells["label"]), plain(prose), default))),
        section="",
    )


def _is_scale(choices: dict[str, str], cells: Cells) -> bool:
    """Whether numbers such as "0 表示不限，1 表示当天" explain points of a quantity, and are not all of its values."""
    measured = "unit" in cells or constraints.read_unit(cells.get("description", "")) is not None
    return all(choices.values()) and (measured or constraints.read_range(cells.get("values", "")) != (None, None))


def _range(cells: Cells) -> constraints.Range:
    ends = [constraints.typed(plain(cells.get(end, "")), "number") for end in ("minimum", "maximum")]
    if constraints.has_special_value(" ".join(cells.values())):
        return None, None
    if ends != [None, None]:
        return ends[0], ends[1]
    ranges = (constraints.read_range(cells.get(column, "")) for column in ("values", "description", "type"))
    return next((found for found in ranges if found != (None, None)), (None, None))


def _examples(cells: Cells, kind: ParameterType | None) -> list[Any]:
    found = constraints.read_examples(cells.get("example", ""), kind)
    for column in ("values", "description"):
        found += constraints.examples_in(cells.get(column, ""), kind)
    return list(dict.fromkeys(found))


def _lists_values(table: Table) -> bool:
    first = fold(plain(table.header[0]))
    return len(table.header) > 1 and re.fullmatch(r"(?:枚举|可选|取|参数)?值|编码|代码|value|code", first) is not None


def _codes_from(value_tables: list[Table], name: str) -> Codes:
    """The values in a table of their own, whose caption or heading names the parameter."""
    for table in value_tables:
        heading = table.headings[-1] if table.headings else ""
        if name in _NAME.findall(table.caption or heading) or _NAME.findall(heading) == [name]:
            choices = {plain(row[0]).strip("\"'"): plain(row[1]) for row in table.rows}
            return Codes(choices, closed=not is_open(" ".join([table.caption, heading, *choices])))
    return Codes()
