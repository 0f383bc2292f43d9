"""The part that each search parameter plays."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from crew_tester.base.language.amounts import read_amount, read_range
from crew_tester.base.language.bounds import Side, side_described
from crew_tester.base.language.caching import lazy_pattern
from crew_tester.base.language.names import (
    ROLE_NAMES,
    USUAL_SIDES,
    is_metric,
    is_word,
    opens_with,
    plain_name,
    says,
    side_named,
    spaced,
)
from crew_tester.base.language.negation import has_denial
from crew_tester.base.settings.schema import Link
from crew_tester.base.text import fold, name_parts
from crew_tester.base.values import as_text, equal
from crew_tester.spec.profile.described import Described, first_clause

Role = Literal[
    "product", "min", "max", "range", "one_of", "all_of", "exclude", "flag", "query",
    "sort", "limit", "paging", "plumbing",
]  # fmt: skip
_NOT_FILTERS: set[Role] = {"sort", "limit", "paging", "plumbing"}
# Nobody asks for products without these.
_PERKS = {"stock", "promotion", "free_shipping"}
_NUMBERED_THINGS = {"category", "brand", "seller", "tag"}
A_DIRECTION = lazy_pattern(r"\b(?:a|de)sc|[升降正倒]序")
_AN_ORDER = lazy_pattern(rf"{A_DIRECTION.pattern}|[从由].到.|\bfirst\b|(?:low|high) to (?:low|high)")
_TWO_NUMBERS = re.compile(r"\[\d[\d.]* TO \d[\d.]*\]|\d+(?:\.\d+)?(?:[-,~_:]|\.\.)\d+(?:\.\d+)?")
_NO_LIMIT = lazy_pattern(
    r"(?<![\d.])(-?\d+)`? ?(?:表示|代表|为|means|=|for|:)? ?(?:不限|无限|no limit|unlimited|any\b)"
)
_LEAVES_OUT_THE_BOUND = lazy_pattern(r"不[包]?含(?:边界|等于|本数|该值)|开区间|(?<!in)\bexclusive\b|\bstrictly\b")
_IN_ENGLISH = lazy_pattern(
    r"(?:译|转|转换|归一化?|统一)[为成用]英文|(?:^|[,;。(])英文(?:标准名|小写|大写|名称?|单词)?(?:$|[,;。)])"
    r"|\b(?:in|to|into) english"
)
_LEFT_OVER = re.compile("(?:un(?:used|parsed|matched|recogni[sz]ed)|ignored)(?:terms|words|tokens|text)?$")
_KEEPS_OTHERS = lazy_pattern(r"原样|不翻译|中文|as is|untranslated|unchanged")


@dataclass(frozen=True, eq=False)
class Param(Described):
    # What the settings say of it.
    link: Link
    # Set for the product word, the API's intent, and what the settings say is no filter.
    given_role: Role | None = None
    # For one that only a query implies: the field that it limits.
    limited: str = ""

    @cached_property
    def role(self) -> Role:
        stated = self.link.compare
        if stated in (None, "off", "judged", "equals") or self.given_role == "plumbing":
            return self.given_role or self._role_beside_filters() or self.read_role
        return self.given_role or "one_of" if stated == "agrees" else stated

    @property
    def is_filter(self) -> bool:
        return self.role not in _NOT_FILTERS

    @property
    def is_own(self) -> bool:
        """Whether it is a plain parameter of the API, and neither a query nor a limit of one."""
        return not self.limited and self.role != "query"

    @property
    def words(self) -> list[str]:
        return super().words if self.is_filter and "title" not in self.subjects else []

    @cached_property
    def takes_ids(self) -> bool:
        is_numbered = self.kind == "number" or any(map(str.isdecimal, self.codes))
        is_named_so = "id" in self.named or bool(re.search(r"(?i:\bids?\b)|I[Dd]s?\b|编号", self.description, re.A))
        return is_named_so or (is_numbered and bool(self.subjects) and self.subjects <= _NUMBERED_THINGS)

    def _role_beside_filters(self) -> Role | None:
        steps = [plain_name(step) for step in self.name.split(".")]
        clause = first_clause(self.description)
        directions = [f"{spaced(code)} {words}" for code, words in self.codes.items()]
        is_direction = bool(directions) and all(map(A_DIRECTION.search, directions))
        is_direction |= (
            len(directions) > 2 and sum(bool(_AN_ORDER.search(it)) for it in directions) > len(directions) / 2
        )
        # `order.minQuantity` is no sort order.
        named_order = steps[-1] in ("order", "ordertype", "direction", "asc", "isasc") and self.kind != "list"
        if says("sort", f"{spaced(self.name)} {clause}") or is_direction or named_order:
            return "sort"
        if (
            steps[-1] in ROLE_NAMES["limit"]
            or says("limit", clause)
            or steps[-2:] in (["page", "size"], ["paging", "size"])
        ):
            return "limit"
        if not {steps[0], steps[-1]}.isdisjoint(ROLE_NAMES["page"]) or says("page", clause):
            return "paging"
        # The docs may know a latency as a quality of the goods.
        is_timing = is_metric(self.name) and not (self.doc and (self.side or self.link.field))
        # `include.brand` stands beside `exclude.brand`.
        is_wanted = steps[0] in ("include", "includes") and len(steps) > 1 and self.kind != "flag"
        # The shopper's words that became no filter. `unusedOnly` is a wish.
        is_left_over = self.kind == "list" and _LEFT_OVER.match(steps[-1])
        is_plumbing = (steps[0] in ROLE_NAMES["plumbing"] and not is_wanted) or is_timing or is_left_over
        return "plumbing" if is_plumbing else None

    @cached_property
    def read_role(self) -> Role:
        """The kind of filter that the docs and the name make it."""
        if self._is_flag():
            return "flag"
        if self.is_negated and self.kind != "date" and not self.side:
            return "exclude"
        if self._is_range():
            return "range"
        if self.side:
            return self.side
        return "all_of" if self.wants_all else "one_of"

    def _is_flag(self) -> bool:
        parts = name_parts(self.name.rpartition(".")[2])
        by_name = parts[:1] in (["is"], ["has"], ["only"]) or parts[-1:] in (["flag"], ["only"])
        by_words = "是否" in first_clause(self.description) or opens_with(
            "only", re.sub(r"^\W*1\W*", "", self.description)
        )
        # "Only this brand" takes a brand.
        by_words &= not (self.stated.type == "string" and self.subjects - _PERKS and "是否" not in self.description)
        answers = [words or code for code, words in self.codes.items()]
        by_codes = bool(answers) and all(is_word("yes", words) or is_word("no", words) for words in answers)
        by_codes = (
            by_codes
            or "true" in self.codes
            or (self.codes.keys() == {"0", "1"} and is_word("no_filter", self.codes["0"]))
        )
        is_small = len(self.codes) <= 2 and self.kind != "list" and not self.unit
        return self.kind == "flag" or by_codes or (is_small and (by_name or by_words) and not self.side)

    def _is_range(self) -> bool:
        if self.side and (self.kind in ("number", "date") or side_named(self.name)):
            return False
        is_scalar_number = self.doc is not None and self.doc.type in ("number", "integer")
        if is_scalar_number or self.stated.allowed:
            return False
        by_example = bool(self.range_examples) and bool(
            self.subjects & USUAL_SIDES.keys() or self.unit or says("range", self.description)
        )
        return by_example or says("range", f"{spaced(self.name)} {first_clause(self.description)}")

    @cached_property
    def range_examples(self) -> list[str]:
        """Texts in the docs that spell a range, such as `10,100`."""
        given = [example for example in self.stated.examples if isinstance(example, str)]
        return [text for text in (*given, *_TWO_NUMBERS.findall(self.description)) if read_range(text)]

    @cached_property
    def side(self) -> Side | None:
        """Codes and words have no sides: `shipFrom` and `lowSugar` are no bounds."""
        if self.kind in ("text", "flag", "list") or (
            self.doc and self.doc.type == "string" and self.doc.allowed and not side_named(self.name)
        ):
            return None
        # The description can overrule the name: minOrderQty may be 起订量上限.
        clause = first_clause(self.description)
        if ("上限" in clause) != ("下限" in clause):
            return "max" if "上限" in clause else "min"
        if named := side_named(self.name):
            return named
        if self.kind is None and not (self.unit or self.subjects & USUAL_SIDES.keys() or "几" in clause):
            return None
        is_budget = re.search(r"budget|radius|预算|半径|几\w{1,2}内", f"{spaced(self.name)} {clause}")
        # "最大 8" gives the parameter's own range.
        without_numbers = re.sub(
            r"(?:最[大小]值?|max(?:imum)?|min(?:imum)?|[≤≥<>]=?)\W{0,2}\d", "", fold(self.description)
        )
        return side_described(clause) or side_described(without_numbers) or ("max" if is_budget else None)

    @property
    def is_strict(self) -> bool:
        """Whether a product that is just at the bound breaks it."""
        return says("strict", spaced(self.name)) or bool(_LEAVES_OUT_THE_BOUND.search(fold(self.description)))

    @cached_property
    def is_negated(self) -> bool:
        clause = re.sub(r"^(?:是否|true\W*)", "", fold(first_clause(self.description)))
        parts = name_parts(self.name)
        # `batchNo` is a number.
        by_name = says("exclude", " ".join(parts[:-1] if parts[-1:] == ["no"] else parts))
        by_name = by_name or (len(parts) > 1 and parts[-1] == "out" and self.kind == "list")
        return (
            by_name or (self.kind != "flag" and opens_with("exclude", clause)) or bool(re.match("[要需]?排除", clause))
        )

    @cached_property
    def wants_all(self) -> bool | None:
        """Whether a product needs every value of a list. None when the docs do not say."""
        words = f"{spaced(self.name)} {self.description}"
        every = (
            says("all_of", words)
            or name_parts(self.name)[-1:] == ["all"]
            or bool(re.search(r"\bAND\b", self.description))
        )
        some = says("one_of", words) or bool(re.search(r"\bOR\b", self.description))
        return every if every != some else None

    @cached_property
    def language(self) -> Literal["english", "mostly english"] | None:
        """ "Mostly" when the docs let some words through untranslated."""
        text = fold(self.description)
        if not _IN_ENGLISH.search(text):
            return None
        return "mostly english" if _KEEPS_OTHERS.search(text) else "english"

    def is_unset(self, value: Any) -> bool:
        """Whether the settings or the docs say that this value means "no filter"."""
        if any(equal(value, unset) for unset in (*self.link.unset, *self._no_limits)):
            return True
        is_code = any(fold(code) == fold(as_text(value)) for code in self.codes)
        words = first_clause(self.code_words(value)) or as_text(value)
        return (
            is_code
            and self.role != "sort"
            and is_word("no_filter", words)
            and not has_denial(words.replace("不限", ""))
        )

    def in_own_unit(self, value: Any) -> Any:
        """100元 is 10000 to a parameter in 分. What cannot be converted stays as it is."""
        amount = read_amount(value, self.unit.kind) if self.unit and isinstance(value, str) else None
        scale = amount.unit.per(self.unit) if amount and amount.unit and self.unit else None
        if not (amount and scale) or amount.low != amount.high or self.stated.type == "string":
            return value
        number = amount.low * scale
        return int(number) if number == int(number) else float(number)

    def asks_nothing(self, value: Any) -> bool:
        """A switch that is off lets everything through, unless off is itself a wish, as "not on prescription" is."""
        if self.role != "flag" or self.is_on(value) is not False:
            return False
        is_one_way = self.is_negated or says("only", f"{spaced(self.name)} {self.description}")
        return is_one_way or bool(self.subjects & _PERKS)

    @cached_property
    def _no_limits(self) -> list[str]:
        return _NO_LIMIT.findall(fold(self.description))
