"""Fields from list items, such as "- `minPrice` (number, optional): the lowest price", and from JSON examples."""

import re
from dataclasses import dataclass, field

from crew_tester.base.formats.json_examples import Example
from crew_tester.base.formats.passages import Passage, plain
from crew_tester.base.language.caching import lazy_pattern
from crew_tester.spec.docs import constraints
from crew_tester.spec.docs.cells import Cells, CodeFinder, field_of
from crew_tester.spec.docs.fields import Field, dotted

_ITEM = lazy_pattern(
    r"(?P<indent>\s*)(?P<bullet>(?:[-*+•]|\d+[.)、]) *(?<![*]))?(?P<mark>[`*]*)"
    r"(?P<name>[A-Za-z_][\w.\\\[\]-]*(?: ?[/,、] ?[`*]*[A-Za-z_][\w.]*|[`*]+(?= ?[/,、] ?[`*]))*)(?:=[^`\s]*)?\??[`*]*"
    r"(?P<rest>.*)",
    re.A,
)
_AFTER_NAME = lazy_pattern(r"\s*(?:[:：(（\[\t]|[-–—=]+>? |//|[^\x00-\x7f])|\s{2,}")
_NEXT_FIELD = lazy_pattern(r"(?<!`)[,，、;；] ?(?=`[a-z])(?![^(（]*[)）])")
_TYPE = lazy_pattern(
    r"(?:(?:array|list)(?: of \w+|<\w+>|\[\w+\])?|string|str|integer|int(?:32|64)?|long|number|float|double"
    r"|(?:big)?decimal|boolean|bool|object|date)(?:\[\])?(?![\w-])|字符串|整[数型]|数字|布尔值?|数组|对象",
    re.I | re.A,
)
_REQUIREDNESS = lazy_pattern(r"(?:optional|required|可选|选填|非?必[填选须传需])(?=$|[\s,，;；)）\]:：.。])", re.I)
_FACT = lazy_pattern(
    r"(type|类型|description|说明|描述|required|必填|default|默认值?|examples?|示例)\W*[:：]\W?\s*(.*)", re.I
)
_EMPHASIS = re.compile(r"^ _([a-z][a-z ,]{2,40})_(?!\w)")
_BOUND = re.compile(r"min|max|from|to|[gl]te?", re.I)
_PUNCTUATION = " \t:：,，;；-–—/|*_"


@dataclass
class Item:
    indent: int
    names: list[str]
    # What follows the names.
    words: str
    line: str
    below: list[str] = field(default_factory=list)


def read_item(line: str, *, bare: bool = False) -> Item | None:
    """The field that a line defines, if it is shaped like one. `bare` says that a name alone on its line counts."""
    found = _ITEM.match(line[:2000].replace("\xa0", " "))
    if found is None:
        return None
    rest, quoted = _EMPHASIS.sub(r"(\1)", found["rest"]), "`" in found["mark"]
    if found["bullet"]:
        alone = not rest.strip() and found["name"][0].islower()
        defines = quoted or alone or _AFTER_NAME.match(rest) or _TYPE.match(rest.lstrip(" `*_"))
    else:
        defines = not found["name"][0].isupper() and (
            _AFTER_NAME.match(rest) or _TYPE.match(rest.lstrip(" `*_")) or (bare and not rest.strip())
        )
    if not defines or rest.startswith("://"):
        return None
    names = [dotted(name.strip(" `*").replace("\\", "")) for name in re.split(r"[/,、]", found["name"])]
    return Item(len(found["indent"].expandtabs(4)), names, rest, line.strip())


def split_item(item: Item) -> list[Item]:
    """A line may run through several fields: "`sku` 编号，`price` 售价（分），`stock` 库存"."""
    # In "sku、price（元）、stock" the bracket is of one name alone.
    if len(run := items_in_line(re.split(r"。|\.(?: |$)", item.line)[0])) > len(item.names):
        return run
    pieces = [read_item(piece) for piece in _NEXT_FIELD.split(item.line)]
    items = [piece for piece in pieces if piece and piece.words.strip(_PUNCTUATION) and "`" not in piece.words]
    return items if len(items) == len(pieces) > 1 and item.line.startswith("`") else [item]


def items_in_line(text: str) -> list[Item]:
    """The fields in "page, size, keyword（关键词）"."""
    pieces = re.split(r"[,，、](?![^(（]*[)）])", text[:500])
    found = [re.fullmatch(r"\s*`?([a-z]\w*)`?\s*([(（].*[)）])?\s*", piece, re.A) for piece in pieces]
    is_list = all(found) and (len(found) > 1 or "`" in text)
    return [Item(0, [piece[1]], piece[2] or "", text) for piece in found if piece and is_list]


def list_fields(items: list[Item], headings: tuple[str, ...], find_codes: CodeFinder, prefix: str = "") -> list[Field]:
    """The items' fields. Lines below an item are its own fields when it is an object, and else say more about it."""
    fields: list[Field] = []
    for item in items:
        cells = _cells(item.words)
        children = _nested(item.below)
        if not _are_fields(children, cells):
            children = []
            for line in item.below:
                _add_line(cells, line)
        source = Passage(headings, "\n".join([item.line, *([] if children else item.below)]))
        if children:
            cells["type"] = cells.get("type") or "object"
        fields += [field_of(prefix + name, cells, source, find_codes) for name in item.names]
        fields += list_fields(children, headings, find_codes, f"{prefix}{item.names[0]}.")
    return fields


def example_fields(example: Example, headings: tuple[str, ...], find_codes: CodeFinder) -> list[Field]:
    """Each key, described by its comment. A value shows no more than a type, or names one."""
    fields = []
    for key in example.keys.values():
        cells = _cells(key.comment)
        named = _TYPE.match(key.value.strip("\"'"))
        cells["type"] = cells.get("type") or (named[0] if named else key.kind)
        source = Passage(headings, f"{key.path}: {key.value} {key.comment}".strip())
        fields.append(field_of(key.path, cells, source, find_codes))
    return fields


def _nested(lines: list[str]) -> list[Item]:
    items: list[Item] = []
    for line in lines:
        item = read_item(line)
        if item and (not items or item.indent <= items[0].indent):
            items.append(item)
        elif items:
            items[-1].below.append(line)
    return items


def _are_fields(children: list[Item], parent: Cells) -> bool:
    if not children or all(_FACT.match(plain(child.line).lstrip("-*+ ")) for child in children):
        return False
    kind = constraints.read_type(parent.get("type", ""), "")
    typed = any(_cells(child.words).get("type") or _BOUND.fullmatch(child.names[0]) for child in children)
    says_object = re.search(r"对象|列表|数组|信息|\b(?:object|list|array)\b", parent["description"], re.I)
    only_holds = not parent["description"] and all("`" in child.line for child in children)
    if kind is None:
        return only_holds or typed or says_object is not None
    return kind == "object" or (kind == "array" and typed)


def _add_line(cells: Cells, line: str) -> None:
    text = line.strip().lstrip("-*+• ")
    fact = _FACT.match(text.replace("**", ""))
    if fact and fact[1].lower() in ("type", "类型"):
        cells["type"] = fact[2]
    elif not fact or fact[1].lower() not in ("required", "必填"):
        words = fact[2] if fact and fact[1].lower() in ("description", "说明", "描述") else text
        cells["description"] = "<br>".join(filter(None, (cells["description"], words)))


def _cells(words: str) -> Cells:
    """The type, and the words without it and without "optional"."""
    cells: Cells = {}
    notes: list[str] = []
    words = words.strip(_PUNCTUATION)
    while True:
        if bracket := re.match(r"[(（\[]([^()（）]{0,200}?)[)）\]](?![\])])", words):
            note = _REQUIREDNESS.sub("", bracket[1]).strip(_PUNCTUATION + "`")
            if named := _TYPE.match(note):
                cells["type"], note = named[0], note[named.end() :]
            notes.append(note.strip(_PUNCTUATION + "`"))
            words = words[bracket.end() :]
        elif (named := _TYPE.match(words.lstrip("`"))) and "type" not in cells and not _runs_on(words, named.end()):
            cells["type"], words = named[0], words.lstrip("`")[named.end() :].removeprefix("`")
        elif required := _REQUIREDNESS.match(words):
            words = words[required.end() :]
        else:
            break
        words = words.strip(_PUNCTUATION + ".。")
    cells["description"] = "; ".join(filter(None, [words, *notes]))
    return cells


def _runs_on(words: str, end: int) -> bool:
    """In "Number of items" and "数字越大越好" the first word is no type."""
    return re.match(r" [a-z]" if words[0].isascii() else r"\w", words[end:]) is not None and not words[0].islower()
