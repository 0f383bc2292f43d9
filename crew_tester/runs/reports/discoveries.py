"""One thing that `explore` found, in words: its cause, what showed it, and how far it reaches."""

from dataclasses import dataclass
from typing import Any

from crew_tester.base.models.exploration import Discovery
from crew_tester.base.models.result import TurnResult
from crew_tester.base.text import shorten
from crew_tester.base.values import as_text, lookup
from crew_tester.base.wrappers import unwrapped
from crew_tester.runs.attempts import Cause, cause_shown_by
from crew_tester.runs.reports.causes import cause_title
from crew_tester.runs.reports.reasons import reason
from crew_tester.runs.reports.words import Words
from crew_tester.target.replay import replay

_NAMED_PRODUCTS = 2
_LISTED_PRODUCTS = 10
_FIELDS_LENGTH = 200
_HINT_LENGTH = 300


@dataclass(frozen=True)
class Side:
    """A conversation's last reply."""

    # By label. Two sides have the same labels.
    facts: dict[str, str]
    # The name, the fields, and whether it is at fault.
    products: list[tuple[str, str, bool]]
    curl: str


@dataclass(frozen=True)
class Told:
    discovery: Discovery
    words: Words

    @property
    def title(self) -> str:
        found, words = self.discovery, self.words
        trigger, last = found.trigger, found.sides[-1]
        if fault := last[-1].exchange.fault:
            title = cause_title("wrong", Cause("transport", fault.kind), words)
            title = title if trigger else words("explore.for", title=title, question=self._asked(last))
        elif found.finding:
            cause = cause_shown_by(found.finding)
            title = cause_title("wrong" if found.finding.outcome == "failed" else "open", cause, words)
            trigger = [name for name in trigger if name != cause.field]
        else:
            params = words.joined(found.actual, "and") if isinstance(found.actual, dict) else ""
            title = words(self._key("breach"), field=found.field, params=params)
            trigger = [name for name in trigger if name != found.field or found.breach != "misread"]
        if trigger:
            title = words("explore.when", title=title, names=words.joined(trigger, "and"))
        return words("explore.shared", title=title, values=words.value(found.shared)) if found.shared else title

    @property
    def sentence(self) -> str:
        found, words, turn = self.discovery, self.words, self.discovery.sides[-1][-1]
        last = self._asked(found.sides[-1])
        if fault := turn.exchange.fault:
            return words("shown.reply", last=last, reason=words.fault(fault))
        if found.finding:
            return words("shown.reply", last=last, reason=reason(found.finding, turn, words, briefly=True))
        # The two values are those of the first product.
        named = found.products[:1] if found.breach == "fact_differs" else found.products
        return words(
            self._key("shown"),
            first=self._asked(found.sides[0]),
            last=last,
            products=words.listed([words.value(title) for title in named], _NAMED_PRODUCTS),
            field=found.field,
            expected=words.value(found.expected),
            actual=words.value(found.actual),
        )

    @property
    def line(self) -> str:
        return self.words("explore.line", title=self.title, sentence=self.sentence)

    @property
    def reach(self) -> str:
        found, words = self.discovery, self.words
        searches = words("explore.searches", count=found.searches) if found.searches > found.touched else ""
        touched = words.aside(words("explore.touched", count=found.touched), searches)
        seen = words("explore.seen", seen=found.seen, repeats=found.repeats)
        return words("explore.reach", touched=touched, seen=seen) if found.touched else seen

    @property
    def sides(self) -> list[Side]:
        return [self._side(turns) for turns in self.discovery.sides]

    def _key(self, group: str) -> str:
        """The most particular wording. With one side, the catalogue or that reply alone is the witness."""
        found = self.discovery
        general = f"{group}.{found.breach}"
        keys = [f"{general}.{found.relation}", *([f"{general}.alone"] if len(found.sides) == 1 else [])]
        return next(filter(self.words.has, keys), general)

    def _asked(self, turns: list[TurnResult]) -> str:
        return " → ".join(self.words("quoted", text=shorten(turn.exchange.question)) for turn in turns)

    def _side(self, turns: list[TurnResult]) -> Side:
        found, words, turn = self.discovery, self.words, turns[-1]
        reply, fault = turn.exchange.reply, turn.exchange.fault
        is_last = turns is found.sides[-1]
        params = reply.params if reply else {}
        lacking = found.products if is_last and found.breach in ("missing", "passed_over") else []
        facts = {
            "explore.question": self._asked(turns),
            "summary.fault": words.fault(fault) if fault else "",
            "summary.parameters": words.parameters(params, briefly=True) if params else "",
            "summary.hint": shorten(reply.hint, _HINT_LENGTH) if reply else "",
            "explore.count": words.product_count(reply) if reply and not fault else "",
            "explore.lacking": words.listed([words.value(title) for title in lacking], _LISTED_PRODUCTS),
        }
        blamed = found.finding.products if found.finding and is_last else []
        products = []
        for at, (product, fields) in enumerate(zip(turn.products, reply.products if reply else [], strict=False)):
            is_at_fault = at in blamed if found.finding else product.name in found.products
            if is_at_fault or at < _LISTED_PRODUCTS:
                products.append(
                    (f"#{at + 1} {product.name}", self._fields(fields, product.name, is_at_fault), is_at_fault)
                )
        if unlisted := len(turn.products) - len(products):
            products.append((words("more", count=unlisted), "", False))
        labelled = {words(key): text for key, text in facts.items()}
        return Side(labelled, products, replay([turn.exchange for turn in turns]).script)

    def _fields(self, fields: dict[str, Any], title: str, is_at_fault: bool) -> str:
        """Those that the finding is about, and the rest of a product at fault."""
        found = self.discovery
        named = filter(None, [found.finding.field if found.finding else found.field, *found.shared])
        values = {name: lookup(fields, name) for name in named} | (unwrapped(fields) if is_at_fault else {})
        shown = (f"{name}: {as_text(value)}" for name, value in values.items() if value not in (None, title))
        return shorten(", ".join(shown), _FIELDS_LENGTH)
