"""A rule or a link that a model made, to confirm or overrule."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from crew_tester.base.text import fold
from crew_tester.judge.ledger import BusinessRule, Entry, FieldLink, Ledger, Part, SortLink, Wording
from crew_tester.runs.reports.words import Words
from crew_tester.runs.review.answers import about, reading
from crew_tester.runs.review.decisions.base import Decision, buttons
from crew_tester.runs.review.decisions.clauses import wording_for
from crew_tester.runs.review.decisions.links import link_entry, link_form
from crew_tester.runs.review.evidence import shown_reply
from crew_tester.runs.review.judged_run import JudgedTurn
from crew_tester.runs.review.messages import Card, Choice, Form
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

    @property
    def key(self) -> object:
        return self.entry.file, self.entry.key

    def card(self, words: Words) -> Card:
        entry = self.entry
        return Card(
            kind=words("kind.model_rule"),
            title=words("ask.model_rule", source=about(entry, words)),
            quote=reading(entry, words),
            notes=[words.labelled(words("tip.made_by", model=entry.model or words("by.llm")), entry.reason)],
            buttons=buttons(words, yes="confirm", no="overrule"),
            form=self._form(words),
            reply=shown_reply(self.turn, words),
        )

    def _form(self, words: Words) -> Form | None:
        entry, context = self.entry, self.turn.context
        if isinstance(entry, FieldLink):
            return link_form(entry.param, "", (entry.link and entry.link.field) or "", context, words)
        if isinstance(entry, SortLink):
            return link_form("", entry.code, (entry.order or "").removeprefix("-"), context, words)
        return rule_form(context, words) if isinstance(entry, Wording) else None

    def entries(self, choice: Choice, ledger: Ledger, words: Words) -> list[Entry]:
        entry = self.entry
        own: dict[str, Any] = {"by": "person", "model": "", "reason": ""}
        if choice.action in ("yes", "no"):
            return [entry.model_copy(update=own if choice.action == "yes" else own | self._withdrawn())]
        if isinstance(entry, Wording):
            clause = next(each for each in self.turn.context.expected.clauses if fold(each.wording) == entry.key[0])
            rules = rules_of(choice.conditions, self.turn.context, words)
            whole = clause.model_copy(update={"text": clause.wording})
            return [wording_for(whole, rules, not entry.within, self.turn, words)]
        form = self._form(words)
        assert form, "only a card with a form offers its action"
        param, code = (entry.param, "") if isinstance(entry, FieldLink) else ("", entry.key[0])
        return [link_entry(param, code, form, choice, ledger, words)]

    def _withdrawn(self) -> dict[str, Any]:
        """What leaves the matter as it was before the model spoke."""
        entry = self.entry
        if isinstance(entry, Wording):
            return {"parts": [Part(rules={"criteria": [entry.wording]})]}
        if isinstance(entry, BusinessRule):
            return {"rules": {}, "checks": [], "unless_words": [], "unless_params": [], "unless_absent": []}
        return {"link": None} if isinstance(entry, FieldLink) else {"order": None}
