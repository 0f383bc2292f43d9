"""The operations of a doc that is written for people, found by reading it from top to bottom."""

import re
from dataclasses import dataclass, field, replace
from urllib.parse import parse_qsl

from crew_tester.base.formats.json_examples import read_example
from crew_tester.base.formats.passages import Passage, Table, plain
from crew_tester.base.language.caching import lazy_pattern
from crew_tester.spec.docs import field_lists, field_tables
from crew_tester.spec.docs.cells import CodeFinder, field_of
from crew_tester.spec.docs.field_lists import Item
from crew_tester.spec.docs.fields import Doc, Field, FieldGroup, Operation, Side, dotted
from crew_tester.spec.docs.labels import Route, is_part, read_route, route_in_heading, split_label
from crew_tester.spec.docs.nesting import nest_groups
from crew_tester.spec.docs.search_fields import says_products, says_search
from crew_tester.spec.docs.words import WORD, says

_JSON_START = re.compile(r"[\s>*-]*(?:data: ?)?(?=\{(?![%{])|\[\s*(?:\{|$))")
_INTERFACE = re.compile(r"\s*(?:export )?(?:interface|type) (\w+)[\w ]{0,60}=? ?(?=\{)")
_FENCE = re.compile(r"[\s>]*(?:```|~~~)\s*([\w+#-]*)")
_DATA_LANGUAGES = lazy_pattern(
    r"|json.?|js|javascript|ts|typescript|http|text|txt|plain(?:text)?|bash|shell|sh|ya?ml", re.I
)
_NAMES_FIELDS = lazy_pattern(
    r"参数|字段|[入出]参|示例|[返响][回应](?:结果|数据|值|如下)|\b(?:param(?:eter)?|field|filter|response)s?\b", re.I
)
_ENVELOPE = {"code", "data", "msg", "errno", "errmsg", "success", "total"}
_MAX_LABEL_CHARS = 40
_MAX_LINE_CHARS = 500


@dataclass
class _Scope:
    """What stands under one heading, with the parts below it. It may turn out to be an operation."""

    operation: Operation
    # Whether a label within it says that a table or a list is a request.
    has_request: bool = False
    code_tables: list[Table] = field(default_factory=list)


def read_outline(name: str, blocks: list[Passage | Table]) -> Doc:
    """`name` is the file's, and is the first heading of every block."""
    reader = _Reader(name, blocks)
    for block in blocks:
        reader.read(block)
    doc = Doc(list(blocks))
    for scope in reader.scopes:
        found, above = scope.operation, doc.operations[-1] if doc.operations else None
        if found.path or scope.has_request:
            doc.operations.append(found)
        elif above and found.headings[: len(above.headings)] == above.headings:
            above.groups += found.groups
            above.blocks += found.blocks
        else:
            doc.loose += found.groups
    for operation in doc.operations:
        _settle_sides(operation)
    nest_groups(doc)
    return doc


def _settle_sides(operation: Operation) -> None:
    """Unlabelled, the request comes before the reply, and a GET has no JSON of its own."""
    after_reply = False
    for group in operation.groups:
        if group.side is None and group.is_example:
            group.side = "response" if operation.method == "GET" or operation.on("request") else "request"
        elif group.side is None:
            is_reply = after_reply or (bool(operation.on("request")) and any(map(says_products, group.contexts[:3])))
            group.side = "response" if is_reply else "request"
        after_reply = after_reply or group.side == "response"


class _Reader:
    def __init__(self, name: str, blocks: list[Passage | Table]) -> None:
        self.scopes = [_Scope(Operation((name,)))]
        self._code_tables = [block for block in blocks if isinstance(block, Table) and field_tables.lists_codes(block)]
        self._headings: tuple[str, ...] = (name,)
        self._side: Side | None = None
        # The last label or heading, and the last line that may be the title of an operation without a heading.
        self._label = ""
        self._title = ""
        self._items: list[Item] = []

    @property
    def _operation(self) -> Operation:
        return self.scopes[-1].operation

    def read(self, block: Passage | Table) -> None:
        if block.headings != self._headings:
            self._enter(block.headings)
        self._operation.blocks.append(block)
        for part in field_tables.split_table(block) if isinstance(block, Table) else [block]:
            if isinstance(part, Table):
                self._read_table(part)
            else:
                self._read_prose(part.text)

    def _enter(self, headings: tuple[str, ...]) -> None:
        first_new = next((at for at in range(len(headings)) if headings[: at + 1] != self._headings[: at + 1]), -1)
        first_new %= len(headings)
        self._headings, self._title = headings, ""
        for at in range(max(first_new, 1), len(headings)):
            route = route_in_heading(headings[at])
            if route.path or not is_part(headings[at]):
                self.scopes.append(_Scope(Operation(headings[: at + 1], route.method)))
                self._side, self._label = None, ""
                self._take_route(route)
        for heading in headings[1:]:
            if is_part(heading) or (heading == headings[-1] and says(heading, "parameters")):
                self._take_label(heading)
        self._label = headings[-1]

    def _take_label(self, label: str) -> None:
        self._label = label
        if says(label, "response") or re.match(r"(?:请求|查询)?(?:成功|结果)|[2-5]\d\d\b", label):
            self._side = "response"
        elif says(label, "request"):
            self._side = "request"
        elif says(label, "parameters") and not says_search(label):
            # A bare "参数说明" after the reply's example explains that example.
            has_request = any(not group.is_example for group in self._operation.on("request"))
            in_reply = any(is_part(heading) and says(heading, "response") for heading in self._headings[1:])
            self._side = "response" if in_reply or (self._side == "response" and has_request) else "request"

    def _take_route(self, route: Route) -> None:
        current = self._operation
        if route.is_example and current.path and not route.path.endswith(current.path):
            return
        if route.path and current.path and not route.is_example and self._is_another(route):
            headings = (*self._headings, self._title) if self._title else self._headings
            self.scopes.append(_Scope(Operation(headings)))
            self._side, current = None, self._operation
        if not current.path:
            current.path, current.summary = route.path, current.summary or self._title
            current.is_only_shown = route.is_example
        elif route.path and not route.is_example:
            current.is_only_shown = False
        current.method = current.method or route.method
        self._title = "" if route.path else self._title
        if route.query and route.path.endswith(current.path):
            source = Passage(self._headings, f"{route.path}?{route.query}")
            names = [dotted(name) for name, _ in parse_qsl(route.query[:_MAX_LINE_CHARS], keep_blank_values=True)]
            fields = [field_of(name, {}, source, self._find_codes()) for name in names]
            current.groups.append(FieldGroup([""], fields, "request", is_example=True))

    def _is_another(self, route: Route) -> bool:
        current = self._operation
        same_path = route.path.endswith(current.path) or current.path.endswith(route.path)
        same_method = not route.method or route.method == (current.method or route.method)
        return not (same_path and same_method) and (bool(self._title) or not says(self._label, "example"))

    def _find_codes(self) -> CodeFinder:
        # The tables come below the fields, and are all in the list by the time that a field is read.
        near = self.scopes[-1].code_tables
        return lambda name: field_tables.codes_in([*near, *self._code_tables], name)

    def _read_table(self, table: Table) -> None:
        if self._explains_a_field(table):
            table = replace(table, header=["value", *table.header[1:]])
        if field_tables.is_code_table(table):
            self.scopes[-1].code_tables.append(table)
            return
        fields = field_tables.read_fields(table, self._find_codes())
        first = plain(table.header[0])
        if fields and says(first, "request", "response"):
            self._take_label(first)
        if fields:
            self._add(fields, [first, re.split(r"[。.]\s*(?=\S)", table.caption)[-1]])
        elif len(table.header) == 2 and is_part(plain(table.rows[0][0] if table.rows else first)):
            self._read_prose("\n".join(map(field_tables.as_line, [table.header, *table.rows])))
        elif len(table.rows) == 1 and says(" ".join(table.header), "address"):
            # The address and the method, each under its label.
            columns = zip(table.header, table.rows[0], strict=True)
            self._read_prose("\n".join(field_tables.as_line(list(column)) for column in columns))

    def _explains_a_field(self, table: Table) -> bool:
        """Whether it has only names and words, under a title such as "sort 的取值" that names a plain field above."""
        title = table.caption or (table.headings[-1] if len(table.headings) > len(self._operation.headings) else "")
        named = set(WORD.findall(title)) if len(table.header) == 2 and len(title) < 30 else set()
        above = (found for group in self._operation.groups[-3:] for found in group.fields if not group.is_example)
        return any(found.name in named and found.kind in ("string", "integer") for found in above)

    def _add(self, fields: list[Field], contexts: list[str], *, is_example: bool = False) -> None:
        if not fields or (says(self._label, "aside") and is_part(self._label)):
            return
        side = self._side
        if is_example and len(_ENVELOPE & {field.name for field in fields}) > 1:
            side = "response"
        contexts = [*contexts, self._label, *reversed(self._headings[1:])]
        self._operation.groups.append(FieldGroup(contexts, fields, side, is_example))
        is_labelled = self._label != self._operation.title
        self.scopes[-1].has_request |= side == "request" and is_labelled and not is_example

    def _read_prose(self, text: str) -> None:
        start = 0
        language: str | None = None
        above = ""
        while start < len(text):
            end = text.find("\n", start) % (len(text) + 1)
            line = text[start:end]
            if fence := _FENCE.match(line):
                language = fence[1] if language is None else None
            elif language and not _DATA_LANGUAGES.fullmatch(language):
                pass
            elif opening := _JSON_START.match(line):
                end = self._read_json(text, start + opening.end())
            elif language and (opening := _INTERFACE.match(line)):
                end = self._read_json(text, start + opening.end(), interface=opening[1])
            elif self._defines_the_item(above, line):
                self._items[-1].below.append(line)
            elif line.strip():
                self._read_line(line, language)
            above = line
            start = end + 1
        self._end_list()

    def _defines_the_item(self, above: str, line: str) -> bool:
        """In a definition list, a name in bold has its description on the next line."""
        is_term = bool(self._items) and self._items[-1].line == above.strip() and above.startswith("**")
        return is_term and bool(line.strip()) and not line.startswith(("**", "#", "-", "|"))

    def _read_json(self, text: str, start: int, interface: str = "") -> int:
        self._end_list()
        fence = text.find("```", start)
        example = read_example(text, start, len(text) if fence < 0 else fence)
        fields = field_lists.example_fields(example, self._headings, self._find_codes())
        self._add(fields, [interface] if interface else [], is_example=not interface)
        return example.end - 1

    def _read_line(self, line: str, language: str | None) -> None:
        if self._items and len(line.expandtabs(4)) - len(line.expandtabs(4).lstrip()) > self._items[0].indent + 1:
            self._items[-1].below.append(line)
            return
        text = plain(line[:_MAX_LINE_CHARS])
        label, value = split_label(text)
        is_prose = language in (None, "", "text", "txt")
        item = field_lists.read_item(line, bare=is_part(self._label) and self._side == "request") if is_prose else None
        route = read_route(text, announced=says(self._label, "address") and is_part(self._label))
        # "- **Body**:" is a label, while "- `type`" and "- filterType: 类型" are fields.
        is_field = item is not None and (f"`{label}`" in line or (label[:1].islower() and bool(value)))
        is_label = is_part(label) and not is_field
        if item and not is_label and route == Route() and self._expects_fields():
            self._items += field_lists.split_item(item) if says_products(self._label) else [item]
            return
        self._end_list()
        if route != Route():
            self._take_route(route)
        elif not is_prose:
            return
        elif is_label:
            self._read_label(label, value)
        elif language is None:
            self._read_sentence(text, label, value)

    def _read_label(self, label: str, value: str) -> None:
        items = field_lists.items_in_line(value) if says(label, "parameters") else []
        if not value or items or says(label, "request", "response", "parameters", "example"):
            self._take_label(label)
        elif re.search(r"描述|说明|名称|功能|description|summary", label, re.I):
            self._operation.summary = self._operation.summary or value
        self._items = items
        self._end_list()

    def _read_sentence(self, text: str, label: str, value: str) -> None:
        announces = text.endswith((":", "：")) or (len(text) <= _MAX_LABEL_CHARS and not text.endswith((".", "。")))
        if announces and not value and _NAMES_FIELDS.search(label):
            self._take_label(label)
        elif announces and not value:
            self._title = label
        if self._operation.path and not self._operation.groups:
            self._operation.summary = self._operation.summary or label

    def _expects_fields(self) -> bool:
        """Whether a list here is one of fields, and not of features or steps."""
        named = says(self._label, "request", "response", "parameters") or re.search("字段|[Ff]ields", self._label)
        is_first = self._operation.path and not self._operation.groups
        return bool(named or is_first or says_search(self._label) or says_products(self._label))

    def _end_list(self) -> None:
        items, self._items = self._items, []
        self._add(field_lists.list_fields(items, self._headings, self._find_codes()), [])
