"""A finding that is answered for this reply: a doubt of the checks, or a question about the reply as a whole."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.models.finding import Answer, Finding
from crew_tester.base.text import as_dialogue
from crew_tester.judge.ledger import Entry, Ledger
from crew_tester.judge.ledger.entries import Ruling, Seen
from crew_tester.judge.ledger.fingerprints import fingerprint
from crew_tester.judge.ledger.reply_parts import changes, parts_in, seen_in
from crew_tester.judge.ledger.rulings import is_about, on_words, subject_of, title_path
from crew_tester.runs.reports.reasons import explanation, reason
from crew_tester.runs.reports.words import Words
from crew_tester.runs.review.answers import part_name
from crew_tester.runs.review.decisions.base import Decision, button, buttons
from crew_tester.runs.review.earlier import Earlier, part_label
from crew_tester.runs.review.evidence import shown_reply
from crew_tester.runs.review.messages import Button, Card, Choice, Option


def question_on(finding: Finding, words: Words) -> str:
    """Worded so that yes always means that the reply is right."""
    key = finding.code if words.has(f"ask.{finding.code}") else "doubt"
    wanted = words.rule(finding.expected, ["means"]) if finding.expected else ""
    return words(f"ask.{key}", wanted=wanted, field=finding.field or "")


def model_note(answer: Answer, words: Words) -> str:
    if answer.holds is None:
        return ""
    return words(
        "tip.model_said", answer=words("button.yes" if answer.holds else "button.no"), why=explanation(answer, words)
    )


@dataclass
class OpenFinding(Decision):
    # As the check gave it, and as the judges left it.
    finding: Finding
    found: Finding
    # The tester's words, when the answer is one on all of them. It then outlives our reading.
    words: str = field(default="", kw_only=True)
    # What people answered on any reply to this question.
    rulings: Sequence[Ruling] = field(default=(), kw_only=True)

    @cached_property
    def _about(self) -> Finding:
        return on_words(self.words) if self.words else self.finding

    @cached_property
    def _seen(self) -> Seen:
        return seen_in(self.turn.context, self.turn.exchange.raw, self._about)

    @cached_property
    def key(self) -> object:
        return self._ruling(True).key

    @cached_property
    def _earlier(self) -> Earlier | None:
        """The answer whose reply was most like this one."""
        context, title = self.turn.context, title_path(self.turn.context)
        own = [it for it in self.rulings if is_about(it, self._about, context) or is_about(it, self.finding, context)]
        found = [Earlier(it, changes(it.saw, self._seen, title, it.ignores) if it.saw else []) for it in own]
        return min(found, key=lambda it: (not it.changes, len(it.parts), len(it.changes)), default=None)

    @property
    def was_answered(self) -> bool:
        return self._earlier is not None

    def card(self, words: Words) -> Card:
        finding, is_a_doubt = self.finding, not words.has(f"ask.{self.finding.code}")
        is_a_statement = finding.code in ("criterion", "goal") and finding.expected
        is_explained = is_a_doubt or (self.found.proposal and not is_a_statement)
        doubt = reason(self.found, self.turn.result, words) if is_explained else ""
        card = Card(
            kind=words("kind.model_verdict" if self.is_optional else "kind.doubt" if is_a_doubt else "kind.reply"),
            title=question_on(finding, words),
            quote=(finding.expected.means or "") if is_a_statement and finding.expected else doubt,
            notes=[model_note(answer, words) for answer in self.found.answers[:1]],
            earlier=self._earlier.shown(self.turn.context, words) if self._earlier else None,
            buttons=self._yes_and_no(words, is_a_doubt),
            parts=self._part_options(words),
            takes_reason=True,
            reply=shown_reply(self.turn, words, self.found.products, finding.wording),
        )
        # With other products, it is another reply altogether.
        if (earlier := self._earlier) and earlier.changes and all(it.part != "products" for it in earlier.changes):
            parts = words.joined(part_name(part, words) for part in earlier.parts)
            card.buttons.append(button("again", words("button.again", parts=parts)))
        return card

    def _yes_and_no(self, words: Words, is_a_doubt: bool) -> list[Button]:
        if self.lasts:
            # Beside a guess, a bare yes could be taken for one to the guess.
            return buttons(words, yes="fine_here", no="fault_here")
        return buttons(words, yes="fine", no="fault") if is_a_doubt else buttons(words, yes="yes", no="no")

    def _part_options(self, words: Words) -> list[Option]:
        """All are ticked, unless a person left one out of the earlier answer."""
        context, ignores = self.turn.context, self._earlier.ruling.ignores if self._earlier else []
        parts = dict.fromkeys([*parts_in(self._seen, title_path(context)), *ignores])
        return [Option(value=it, label=part_label(it, context, words), chosen=it not in ignores) for it in parts]

    def entries(self, choice: Choice, ledger: Ledger, words: Words) -> list[Entry]:
        holds, why, ignores = choice.action == "yes", choice.reason, choice.ignores
        if choice.action == "again" and (earlier := self._earlier):
            holds, why, ignores = earlier.ruling.holds, why or earlier.ruling.reason, [*ignores, *earlier.parts]
        if {"hint", "thinking", "params", "products"} <= set(ignores):
            raise CrewTesterError(words("trouble.no_part"))
        return [self._ruling(holds).model_copy(update={"reason": why, "ignores": sorted(set(ignores))})]

    def _ruling(self, holds: bool) -> Ruling:
        return Ruling(
            question=as_dialogue(self.turn.context.questions),
            code=self._about.code,
            about=subject_of(self._about),
            holds=holds,
            seen=fingerprint(self._seen.model_dump()),
            saw=self._seen,
        )
