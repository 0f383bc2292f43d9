"""A doubtful link in the profile: which field a parameter limits, or which a sort code orders by."""

import math
from dataclasses import dataclass
from statistics import median
from typing import Any

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.models.finding import Finding
from crew_tester.base.settings.schema import Link
from crew_tester.base.values import as_span, as_text
from crew_tester.claims.context import CheckContext
from crew_tester.judge.ledger import Entry, FieldLink, Ledger, SortLink
from crew_tester.runs.reports.words import Words
from crew_tester.runs.review.answers import reading
from crew_tester.runs.review.decisions.findings import OpenFinding
from crew_tester.runs.review.messages import Card, Choice, Form, Target
from crew_tester.runs.review.rule_form import chosen_target, number_in, relations
from crew_tester.spec.profile import Reading

_OF_AN_ORDER = ("order_in_doubt", "reported_order")
_WITH_A_GUESS = ("link_in_doubt", "scale_in_doubt")
_OF_A_LINK = (*_WITH_A_GUESS, "not_checkable", "no_linked_field", "meaning_in_doubt", "other_currency")
_COMPARES = ("max", "min", "range", "agrees", "all_of", "exclude", "flag")
_AS_STATED = {"one_of": "agrees", "on": "flag"}
_SCALES = (0.001, 0.01, 1, 100, 1000)


def is_about_a_link(finding: Finding, context: CheckContext) -> bool:
    """A doubt that outlives a stated link can only be answered for its reply."""
    if finding.code in _OF_AN_ORDER:
        return _sort_code(finding) not in context.settings.sorts
    return finding.code in _OF_A_LINK and finding.param is not None and finding.param not in context.settings.links


def _sort_code(finding: Finding) -> str:
    return as_text(finding.expected.equals) if finding.code in _OF_AN_ORDER and finding.expected else ""


@dataclass(frozen=True)
class Linking:
    """Giving a field to a sort `code`, or else to the parameter."""

    param: str
    code: str
    ledger: Ledger

    def entry(self, field: str, relation: str, scale: float | None = None) -> Entry:
        docs = self.ledger.resting_on(filter(None, [self.param, field]))
        if self.code:
            return SortLink(code=self.code, order=f"-{field}" if relation == "descending" else field, docs=docs)
        stated = {"field": field, "compare": relation.removeprefix("link_")} | ({"scale": scale} if scale else {})
        return FieldLink(param=self.param, link=Link.model_validate(stated), docs=docs)

    def with_no_field(self) -> Entry:
        # The other codes of an order are still checked.
        known = self.ledger.find(FieldLink, (self.param,))
        unset = [*(known.link.unset if known and known.link else []), self.code]
        link = Link(unset=unset) if self.code else Link(compare="off")
        return FieldLink(param=self.param, link=link, docs=self.ledger.resting_on([self.param]))

    def offer_form(self, card: Card, guess: str, context: CheckContext, words: Words) -> None:
        def save(choice: Choice) -> list[Entry]:
            if len(choice.conditions) != 1:
                raise CrewTesterError(words("trouble.no_field"))
            (condition,) = choice.conditions
            field, written = chosen_target(condition, targets, words).value, "".join(condition.values[:1]).strip()
            scale = number_in(written, words("label.scale"), words) if written else None
            if scale is not None and scale <= 0:
                raise CrewTesterError(words("trouble.scale"))
            return [self.entry(field, condition.relation, scale)]

        param = context.profile.param(self.param, context.filters.get(self.param))
        # A number whose docs name no side is as likely a limit, so nothing is proposed.
        role = "agrees" if param.role == "one_of" and param.kind != "number" else param.role
        names = ["ascending", "descending"] if self.code else [f"link_{name}" for name in _COMPARES]
        suited = relations(names, words, chosen=f"link_{role}")
        targets = [
            Target(value=field.name, label=words.named(field), chosen=field.name == guess, group="", relations=suited)
            for field in context.fields
            if field.is_present
        ]
        title = words("form.order" if self.code else "form.link", param=self.param, code=words.value(self.code))
        note = "" if self.code else words("form.link_note")
        card.offer_form(Form(action="order" if self.code else "link", title=title, note=note, targets=targets), save)


@dataclass
class DoubtfulLink(OpenFinding):
    def __post_init__(self) -> None:
        super().__post_init__()
        self.family, self.lasts = f"{self.finding.param} = {_sort_code(self.finding)}", True

    def card(self, ledger: Ledger, words: Words) -> Card:
        card, context = super().card(ledger, words), self.turn.context
        linking = Linking(self.finding.param or "", code := _sort_code(self.finding), ledger)
        param, readings = context.profile.param(linking.param), self._readings(linking)
        card.kind, card.notes = words("kind.link"), [card.quote, words("tip.link")]
        card.title = words("ask.order" if code else "ask.link", param=words.named(param), code=words.value(code))
        card.quote = words.labelled(words("cell.docs"), param.description) if param.description else ""
        card.offer("unlinked", words("button.unlinked"), lambda _: [linking.with_no_field()])
        # "Below the list price" is about the price, but a link to the price cannot say it.
        field = "" if any(each.other or each.code for each in readings) else self.finding.field or ""
        linking.offer_form(card, field.split(" / ")[0], context, words)
        if guess := self._guess(linking, readings):
            card.proposal = reading(guess, words)
            card.offer("confirm", words("button.confirm_rule"), lambda _: [guess])
        return card

    def _readings(self, linking: Linking) -> list[Reading]:
        context, profile = self.turn.context, self.turn.context.profile
        if linking.code:
            order = profile.order(context.reported)
            binding = profile.order_binding(order, context.fields) if order else None
            return list(binding.readings) if binding else []
        param = context.param(linking.param, context.filters.get(linking.param))
        return [each for binding in profile.bindings(param, context.fields) for each in binding.readings]

    def _guess(self, linking: Linking, readings: list[Reading]) -> Entry | None:
        """With several readings there is none, but an order has a usual direction."""
        if len({each.field for each in readings}) != 1 or not (field := readings[0].field).is_present:
            return None
        context, compare = self.turn.context, _AS_STATED.get(readings[0].compare, readings[0].compare)
        if linking.code:
            return linking.entry(field.name, compare)
        if len(readings) > 1 or self.finding.code not in _WITH_A_GUESS or compare not in _COMPARES:
            return None
        if self.finding.code == "link_in_doubt":
            return linking.entry(field.name, compare)
        scale = _likeliest_scale(context.values_of(field.name), context.filters.get(linking.param))
        return linking.entry(field.name, compare, scale) if scale else None


def _likeliest_scale(values: list[Any], limit: Any) -> float | None:
    """The one that brings the products closest to the limit."""
    sizes = [float(span[0]) for value in values if (span := as_span(value)) and span[0] > 0]
    if not sizes or not (bound := as_span(limit)) or bound[0] <= 0:
        return None
    return min(_SCALES, key=lambda scale: abs(math.log(scale * median(sizes) / float(bound[0]))))
