"""Plain text in the report's language. Each format escapes it for itself."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from crew_tester.base.messages import catalogue
from crew_tester.base.models.case import EVERY_FILTER, Basis, Clause, Expectation, Language, ProductsExpectation, Rule
from crew_tester.base.models.exchange import Fault, Reply
from crew_tester.base.text import shorten
from crew_tester.base.values import as_text, flatten, is_blank
from crew_tester.cases.expectations import read_structured
from crew_tester.cases.free_text.understanding import expectation_of
from crew_tester.spec.profile.described import Described
from crew_tester.spec.queries.places import queries_in
from crew_tester.spec.queries.tree import Query, outline

# What no terminal, XML file or spreadsheet takes as text, and the marks that reverse the text around them.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
# As Linux, macOS and Windows say them. Their numbers differ, and a run may be reported on another system.
_NETWORK_REASONS = {
    "refused": r"\[Errno \d+\] Connection refused|\[WinError 10061\].*",
    "reset": r"\[Errno \d+\] Connection reset by peer|\[WinError 10054\].*",
    "unreachable": r"\[Errno \d+\] (Network is unreachable|No route to host)|\[WinError 100(51|65)\].*",
    "unknown_host": r"\[Errno -?\d+\] (Name or service|nodename nor|Temporary failure in name|getaddrinfo).*",
}
_RELATIONS = {"=": "is", "like": "like", "words": "words", "exists": "exists"}
_SIGNS = {"<=": "≤", ">=": "≥"}


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", text)


def percent(share: float) -> str:
    """Never rounded to 100% or 0% when it is not."""
    return f"{share:.0%}" if share in (0, 1) else f"{min(max(share, 0.001), 0.999):.1%}".replace(".0%", "%")


class Words:
    def __init__(self, lang: Language) -> None:
        self.lang = lang
        self._catalogue = catalogue(lang)

    def __call__(self, key: str, /, **values: object) -> str:
        return self._catalogue[key].format_map(values)

    def has(self, key: str) -> bool:
        return key in self._catalogue

    def if_any(self, key: str) -> str:
        return self._catalogue.get(key, "")

    def columns(self, key: str) -> list[str]:
        return self._catalogue[key].split("|")

    def group(self, name: str) -> dict[str, str]:
        """For a page's script to fill in."""
        start = f"{name}."
        return {key.removeprefix(start): text for key, text in self._catalogue.items() if key.startswith(start)}

    def labelled(self, label: str, text: str) -> str:
        return self("labelled", label=label, text=text) if text else label

    def aside(self, text: str, aside: str) -> str:
        return self("aside", text=text, aside=aside) if aside else text

    def with_basis(self, text: str, basis: Basis) -> str:
        return f"{text} [{self(f'basis.{basis}')}]"

    def joined(self, items: Iterable[str], separator: str = "comma") -> str:
        return self(separator).join(filter(None, items))

    def cut(self, items: Sequence[str], most: int) -> list[str]:
        return [*items[:most], *([self("more", count=len(items) - most)] if len(items) > most else [])]

    def listed(self, items: Sequence[str], most: int, separator: str = "comma") -> str:
        return self.joined(self.cut(items, most), separator)

    def value(self, value: Any) -> str:
        if is_blank(value):
            return self("nothing")
        if isinstance(value, str):
            return self("quoted", text=shorten(value))
        if isinstance(value, dict):
            return shorten(self.joined(f"{key} = {self.value(item)}" for key, item in value.items()), 300)
        return str(int(value)) if isinstance(value, float) and value.is_integer() else shorten(as_text(value))

    def rule(self, rule: Rule, bare: Sequence[str] = ()) -> str:
        """`bare` names the parts for which the value is enough, as the sentence around it says the rest."""
        parts = []
        for name, stated in vars(rule).items():
            if stated is None or (stated == [] and name != "equals"):
                continue
            if name == "absent":
                parts.append(self("rule.absent" if stated else "rule.present"))
                continue
            several = name in ("one_of", "contains", "not_contains", "named")
            value = (
                self.joined(map(self.value, stated), "or" if name == "named" else "comma")
                if several
                else self.value(stated)
            )
            parts.append(value if name in bare else self(f"rule.{name}", value=value))
        return self.joined(parts)

    def other(self, wording: str) -> str:
        return self("summary.other", wording=self.value(wording))

    def product_count(self, reply: Reply) -> str:
        shown = len(reply.products)
        return str(shown) if reply.total is None else self("summary.of_total", shown=shown, total=reply.total)

    def expectation(self, expected: Expectation) -> list[str]:
        """Where a model or a person read some of the tester's words, those stand beside the rules that they became."""
        lines = self._rules(expected)
        for clause in (clause for clause in expected.clauses if clause.by):
            own = self._rules(expectation_of(clause))
            lines = [line for line in lines if line not in own]
            lines.append(f"{self('quoted', text=clause.text)} ⇒ {self.reading(clause)}")
        return lines

    def written(self, rules: dict[str, Any]) -> str:
        """Rules in the structured written form."""
        return self.joined(self._rules(read_structured(rules)[0]), "semicolon")

    def reading(self, clause: Clause) -> str:
        rules = self.joined(self._rules(expectation_of(clause)), "semicolon") or self("expect.remark")
        return self.aside(rules, self(f"expect.read_by_{clause.by}"))

    def _rules(self, expected: Expectation) -> list[str]:
        lines = [self(f"intent.{expected.intent}")] if expected.intent else []
        lines += [self("expect.intent_code", rule=self.stated(expected.intent_code))] if expected.intent_code else []
        lines += [f"{name} {self.stated(rule)}" for name, rule in expected.params.items()]
        lines += [self("expect.exact")] if expected.exact_params else []
        lines += [
            self("expect.kept_all" if name == EVERY_FILTER else "expect.kept", name=name) for name in expected.kept
        ]
        lines += self._of_products(expected.products) if expected.products else []
        for part, rule in (("hint", expected.hint), ("thinking", expected.thinking)):
            lines += [self(f"expect.{part}", rule=self.stated(rule))] if rule else []
        lines += [self("expect.says", words=described) for described in expected.says]
        lines += [self("expect.hint_agrees")] if expected.hint_agrees else []
        lines += [self("expect.same_as", wording=self.value(wording)) for wording in expected.same_as]
        return lines + expected.criteria

    def _of_products(self, products: ProductsExpectation) -> list[str]:
        lines = [self("expect.count", rule=self.stated(products.count))] if products.count else []
        lines += [self("expect.each", rule=self.conditions({name: rule})) for name, rule in products.each.items()]
        for which, rules in (("none", products.none), ("some", products.some)):
            lines += [self(f"expect.{which}", rule=self.conditions(rules))] if rules else []
        for which in ("include", "are", "are_not", "have"):
            lines += [self(f"expect.{which}", thing=self.value(thing)) for thing in getattr(products, which)]
        lines += [self("expect.compare", comparison=comparison) for comparison in products.compare]
        lines += [self("expect.order", order=self.order(products.order))] if products.order else []
        return lines + [self(f"expect.{name}") for name in ("relevant", "unique") if getattr(products, name)]

    def conditions(self, rules: Mapping[str, Rule]) -> str:
        """That one product meets together."""
        return self.joined((f"{name} {self.stated(rule)}" for name, rule in rules.items()), "and")

    def parameters(self, params: dict[str, Any], briefly: bool = False) -> str:
        """A query in words, and then all of them as they were sent."""
        queries = [self.query(query) for query in queries_in(params).values()]
        return self.joined([*queries, self.value(dict(flatten(params))) if briefly else as_text(params)], "semicolon")

    def query(self, query: Query) -> str:
        keywords = self("query.keywords", value=self.value(query.keywords)) if query.keywords else ""
        order = self.order("-" * query.sort.descending + query.sort.field) if query.sort else ""
        return self.joined([keywords, self.filter(outline(query.filter)), order])

    def filter(self, part: Sequence[Any], is_inside: bool = False) -> str:
        """From its outline."""
        match part:
            case ["and" | "or" as joint, *parts]:
                text = self.joined((self.filter(each, is_inside=True) for each in parts), f"query.{joint}")
                return f"({text})" if is_inside and len(parts) > 1 else text
            case ["not", ["=" | "like" | "words" | "exists" as relation, field, value]]:
                return self(f"query.not_{_RELATIONS[relation]}", field=field, value=self.value(value))
            case ["not", inner]:
                return self("query.not", filter=self.filter(inner))
            case ["unread", text]:
                return self("query.unread", value=self.value(text))
        relation, field, value = part
        if relation in _RELATIONS:
            return self(f"query.{_RELATIONS[relation]}", field=field, value=self.value(value))
        return f"{field} {_SIGNS.get(relation, relation)} {self.value(value)}"

    def order(self, order: str) -> str:
        return self("expect.descending" if order.startswith("-") else "expect.ascending", field=order.removeprefix("-"))

    def stated(self, rule: Rule) -> str:
        return ("" if rule.equals is None and rule.date is None else "= ") + self.rule(rule)

    def named(self, described: Described) -> str:
        """A parameter or field with the docs' words for it, and the unit in which its numbers are."""
        unit = described.unit if described.kind in ("number", None) else None
        spelled = (*(unit.zh if self.lang == "zh" else unit.en), unit.symbol)[0] if unit else ""
        return self.aside(described.name, self.joined([described.label, "" if spelled in described.label else spelled]))

    def fault(self, fault: Fault) -> str:
        detail = fault.detail
        # In the other kinds, such words are the server's own, and so evidence.
        if fault.kind in ("refused", "cut_socket", "proxy"):
            for reason, said in _NETWORK_REASONS.items():
                detail = re.sub(said, self(f"network.{reason}"), detail)
        said = self.labelled(self(f"fault.{fault.kind}"), detail)
        return self.labelled(self("cell.repeatable"), said) if fault.is_repeatable else said
