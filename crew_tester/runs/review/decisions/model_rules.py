"""A rule or a link that a model made, to confirm or overrule."""

from collections.abc import Iterator
from dataclasses import dataclass

from crew_tester.base.text import fold
from crew_tester.judge.ledger import BusinessRule, FieldLink, Ledger, Part, SortLink, Wording
from crew_tester.runs.reports.words import Words
from crew_tester.runs.review.answers import about, reading
from crew_tester.runs.review.decisions.base import Decision
from crew_tester.runs.review.decisions.clauses import wording_for
from crew_tester.runs.review.decisions.links import Linking
from crew_tester.runs.review.evidence import shown_reply
from crew_tester.runs.review.judged_run import JudgedTurn
from crew_tester.runs.review.messages import Card, Choice
from crew_tester.runs.review.rule_form import rule_form, rules_of

Made = Wording | FieldLink | SortLink | BusinessRule


def model_entries_for(turn: JudgedTurn, ledger: Ledger) -> Iterator[Made]:
    """Those that had a say in this turn."""
    context = turn.context
    found: list[Made | None] = [
        ledger.find(Wording, (fold(clause.wording), fold(clause.within)), (fold(clause.wording), ""))
        for clause in context.expected.clauses
        if clause.by == "model"
    ]
    if context.reply.products:
        links = (ledger.find(FieldLink, (name,)) for name in context.filters)
        found += [
            entry
            for entry in links
            if entry and entry.link and entry.link.field and entry.link == context.settings.links.get(entry.param, "")
        ]
        order = context.profile.order(context.reported)
        sort = ledger.find(SortLink, (order.code,)) if order else None
        found += [sort] if sort and sort.order == context.settings.sorts.get(sort.code, "") else []
    found += [entry for entry in ledger.in_force(BusinessRule) if entry.is_settled]
    return (entry for entry in found if entry and entry.by == "model")


@dataclass
class ModelRule(Decision):
    entry: Made

    def key(self) -> object:
        return self.entry.file, self.entry.key

    def card(self, ledger: Ledger, words: Words) -> Card:
        entry, context = self.entry, self.turn.context
        card = Card(
            kind=words("kind.model_rule"),
            title=words("ask.model_rule", source=about(entry, words)),
            quote=reading(entry, words),
            notes=[words.labelled(words("tip.made_by", model=entry.model or words("by.llm")), entry.reason)],
            reply=shown_reply(self.turn, words),
        )
        confirmed = entry.model_copy(update={"by": "person", "model": "", "reason": ""})
        card.offer("yes", words("button.confirm"), lambda _: [confirmed])
        card.offer("no", words("button.overrule"), lambda _: [_withdrawn(confirmed)])
        match entry:
            case FieldLink(param=param, link=link):
                Linking(param, "", ledger).offer_form(card, (link and link.field) or "", context, words)
            case SortLink(code=code, order=order):
                Linking("", code, ledger).offer_form(card, (order or "").removeprefix("-"), context, words)
            case Wording():
                card.offer_form(rule_form(context, words), lambda choice: [self._reworded(entry, choice, words)])
        return card

    def _reworded(self, entry: Wording, choice: Choice, words: Words) -> Wording:
        context = self.turn.context
        clause = next(each for each in context.expected.clauses if fold(each.wording) == entry.key[0])
        whole = clause.model_copy(update={"text": clause.wording})
        return wording_for(whole, rules_of(choice, context, words), entry.within, context, words)


def _withdrawn(entry: Made) -> Made:
    """It leaves the matter as it was before the model spoke."""
    if isinstance(entry, Wording):
        return entry.model_copy(update={"parts": [Part(rules={"criteria": [entry.wording]})]})
    if isinstance(entry, BusinessRule):
        return BusinessRule(rule=entry.rule, docs=entry.docs)
    return entry.model_copy(update={"link" if isinstance(entry, FieldLink) else "order": None})
