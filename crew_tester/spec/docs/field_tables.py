"""Fields and codes from tables with Chinese or English headers."""

import html
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from crew_tester.base.formats.passages import Passage, Table, plain
from crew_tester.base.language.bounds import side_described
from crew_tester.base.language.caching import lazy_pattern
from crew_tester.base.language.names import says
from crew_tester.base.text import fold, has_chinese
from crew_tester.spec.docs import constraints
from crew_tester.spec.docs.cells import Cells, CodeFinder, field_of
from crew_tester.spec.docs.codes import Codes, is_open
from crew_tester.spec.docs.fields import Field, dotted

# The first pattern that a header cell holds names its column.
_COLUMNS = {
    "default": r"默认|缺省|default",
    "location": r"位置|^in$|location|请求类型|传参|param(?:eter)? ?type",
    "ignored": r"必|required|optional|mandatory|是否|可空|序号|^#$|版本|since|说法|问法|话术|长度|length|says",
    "target": r"对应|作用于|applies|maps",
    "example": r"示例|例子|举例|样例|例如|^参数值$|example|sample|e\.g",
    "type": r"类型|\b(?:data)?type\b|^schema$",
    "description": r"说明|描述|含义|释义|备注|意义|解释|用途|注释|其他信息"
    r"|desc|meaning|notes?\b|remark|comment|purpose|details|what|explanation",
    "values": r"取值|可选值|枚举|允许|范围|约束|限制|^值$"
    r"|allowed|values?\b|range|enum|options|constraint|restriction|limits|accept",
    "unit": r"单位|\bunits?\b",
    "minimum": r"^最小值?$|^下限$|^min(?:imum)?$",
    "maximum": r"^最大值?$|^上限$|^max(?:imum)?$",
    "label": r"中文|显示名|label|title",
    "name": r"参数|字段|名称|属性|变量|键|代码|英文|槽位|条件|筛选项|[入出]参"
    r"|param|field|name|key|property|attribute|argument|filter|slot",
}
_NAME = re.compile(r"[A-Za-z_$][\w-]*(?:[.:][A-Za-z_][\w-]*)*", re.A)
_INDENT = lazy_pattern(r"(?:[└├│┗┣┃─━—↳∟⌞»›>+|·•\s-]|_(?=[\s_])|\.(?=\.)|(?<=\.)\.)*")
# What stands between a row's labels, and what ends them.
_LABEL_LISTS = (("[/、]", r"[，,。;；:：]|\. "), (", ", r"[;:]|\. "))
_BLANK = lazy_pattern(r"[-—–/无\s]*|none|n/a", re.I)
_ELSEWHERE = lazy_pattern(r"header|cookie|path|请求头|路径", re.I)
_LOCATION = re.compile(r"query|body|header|cookie|path|form ?(?:data)?", re.I)
_VALUES_HEADER = lazy_pattern(r"(?:枚举|可选|取|参数|属性)?值|编码|代码|意图码?|value|code")


def split_table(table: Table) -> Iterator[Passage | Table]:
    """Word docs often put an operation's address, request and reply in one table. Each gets its own block."""
    rows = [table.header, *table.rows]
    starts = [at for at, row in enumerate(rows) if at and _is_field_header(row)]
    if not starts:
        yield table
        return
    for start, end in zip([0, *starts], [*starts, len(rows)], strict=True):
        part = rows[start:end]
        after: list[list[str]] = []
        # A row of one cell is the title of what follows.
        while len(part) > 1 and sum(map(bool, part[-1])) == 1:
            after.insert(0, part.pop())
        if start or _is_field_header(part[0]):
            yield replace(table, caption="" if start else table.caption, header=part[0], rows=part[1:])
        else:
            after = part + after
        if after:
            yield Passage(table.headings, "\n".join(map(as_line, after)))


def as_line(row: list[str]) -> str:
    return ": ".join(filter(None, row))


def read_fields(table: Table, find_codes: CodeFinder) -> list[Field]:
    """The fields of a table, without those sent as headers or in the path. None for a table of another kind."""
    fields: list[Field] = []
    # The depth and the name of each row above that may be a parent.
    parents: list[tuple[int, str]] = []
    rows = list(_named_rows(table))
    for at, (row, depth, names, cells) in enumerate(rows):
        parents = [parent for parent in parents if parent[0] < depth]
        prefix = parents[-1][1] if parents else ""
        names = [name if name.startswith(prefix) else prefix + name for name in names]
        has_children = at + 1 < len(rows) and rows[at + 1][1] > depth
        # Exports give the request's body a row and a name, which is never sent.
        is_body = not parents and _is_body(names, cells, has_children)
        if has_children and names:
            parents.append((depth, "" if is_body else f"{names[0]}."))
        if not (is_body and has_children) and not _ELSEWHERE.search(cells.get("location", "")):
            source = Passage(table.headings, table.written([row]))
            for name, own in zip(names, _shared_out(cells, len(names)), strict=True):
                fields.append(field_of("" if is_body else name, own, source, find_codes))
    return fields


def _shared_out(cells: Cells, count: int) -> list[Cells]:
    """A row for `price / listPrice` may label them in turn. Two bounds, or a wish and its opposite, share a label."""
    description = cells.get("description", "")
    for joint, end in _LABEL_LISTS if count > 1 else ():
        labels = re.split(end, description)[0]
        own = [label.strip() for label in re.split(rf"{joint}(?![^()（）]*[)）])", labels)]
        if len(own) == count and not any(side_described(label) or says("exclude", label) for label in own):
            return [cells | {"description": label + description.removeprefix(labels)} for label in own]
    return [cells] * count


def lists_codes(table: Table) -> bool:
    return len(table.header) > 1 and _VALUES_HEADER.fullmatch(fold(plain(table.header[0]))) is not None


def code_labels(table: Table) -> dict[str, str]:
    return {plain(row[0]).strip("\"'"): plain(row[1]) for row in table.rows if len(row) > 1}


def codes_in(tables: list[Table], name: str) -> Codes:
    """The codes in a table of their own, whose caption or heading has the field's name, or a section's number."""
    for table in tables:
        if lists_codes(table):
            heading = table.headings[-1] if table.headings else ""
            is_named = name in _NAME.findall(table.caption or heading) or _NAME.findall(heading) == [name]
            if is_named or heading.split()[:1] == [name]:
                labels = code_labels(table)
                return Codes(labels, closed=not is_open(" ".join([table.caption, heading, *labels])))
        elif values := [plain(row[1]) for row in table.rows if plain(row[0]) == name]:
            return Codes(dict.fromkeys(values, ""), closed=True)
    return Codes()


def is_code_table(table: Table) -> bool:
    """A table of one field's codes, or Apifox's table of every field's."""
    is_enum = "".join(table.headings[-1:]).lower() in ("枚举值", "enum", "enumerated values") and len(table.header) == 2
    return is_enum or lists_codes(table)


@lru_cache(maxsize=4096)
def _column(header: str) -> str | None:
    text = fold(plain(header))
    return next((column for column, pattern in _COLUMNS.items() if re.search(pattern, text)), None)


def _is_field_header(row: list[str]) -> bool:
    cells = [cell for cell in row if cell]
    # "name | string | 名称" is a field, so a header holds no lower-case name.
    if len(cells) < 2 or any(len(cell) > 24 or re.fullmatch(r"[`*]*[a-z][\w.]*[`*]*", cell, re.A) for cell in cells):
        return False
    columns = list(map(_column, cells))
    return "name" in columns and len(set(columns) - {None}) > 1 and columns.count(None) <= len(cells) // 4


def _is_body(names: list[str], cells: Cells, has_children: bool) -> bool:
    location = plain(cells.get("location", "")).lower()
    if names == ["body"]:
        return location == "body"
    # knife4j names it after its class, and repeats the class under "schema".
    types = plain(cells.get("type", "")).split("; ")
    return has_children and location in ("body", "query") and constraints.read_type(types[0], "") is None


def _names(cell: str) -> tuple[int, list[str]]:
    """How far a cell is indented, and its names: "└ minPrice / maxPrice", "maxPrice（最高价）"."""
    text = html.unescape(cell[:300]).replace("**", "")
    text = plain("^" + text)[1:]
    indent = _INDENT.match(text)
    assert indent is not None
    text = re.sub(r"[(（;].*|[*?]| (?:required|optional|必.|可选)$", "", text[indent.end() :], flags=re.I)
    names = [dotted(name.strip(' "')) for name in re.split(r"[/,，、]", text)]
    return len(indent[0].rstrip(" ")), names if all(map(_NAME.fullmatch, names)) else []


def _columns(table: Table) -> list[str | None]:
    """What each column holds. "参数类型" is a location in some exports and a type in others, so the cells decide."""
    columns = list(map(_column, table.header))
    for at, column in enumerate(columns):
        if column in ("type", "location"):
            cells = list(filter(None, (plain(row[at]) for row in table.rows)))
            if cells and all(map(_LOCATION.fullmatch, cells)):
                columns[at] = "location"
            elif any(constraints.read_type(cell, "") for cell in cells):
                columns[at] = "type"
    return columns


def _named_rows(table: Table) -> Iterator[tuple[list[str], int, list[str], Cells]]:
    """Each row with its depth, the names that it defines, and its cells by column."""
    columns = _columns(table)
    candidates = [at for at, column in enumerate(columns) if column == "name"]
    if is_code_table(table) or not candidates or len(set(columns) - {None}) < 2:
        return
    # Of "名称" and "字段", the one that holds identifiers has the names and the other their labels.
    named = max(candidates, key=lambda at: sum(bool(_names(row[at])[1]) for row in table.rows))
    for row in table.rows:
        cells: Cells = {
            "label": "".join(filter(has_chinese, re.findall(r"[(（](?!必|可选)(.+)[)）]", row[named][:200])))
        }
        for at, (column, cell) in enumerate(zip(columns, row, strict=True)):
            if column and at != named and not _BLANK.fullmatch(plain(cell)):
                key = "label" if column == "name" else column
                cells[key] = f"{cells[key]}; {cell}" if cells.get(key) else cell
        yield row, *_names(row[named]), cells
