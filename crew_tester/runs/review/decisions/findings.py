"""A finding that is answered for this reply: a doubt of the checks, or a question about the reply as a whole."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.models.finding import Answer, Finding
from crew_tester.base.text import as_dialogue
from crew_tester.judge.ledger import Ledger
from crew_tester.judge.ledger.entries import Ruling
from crew_tester.judge.ledger.fingerprints import fingerprint
from crew_tester.judge.ledger.reply_parts import parts_in, seen_in
from crew_tester.judge.ledger.rulings import is_about, subject_of, title_path
from crew_tester.runs.reports.reasons import explanation, reason
from crew_tester.runs.reports.words import Words
from crew_tester.runs.review.answers import part_name
from crew_tester.runs.review.decisions.base import Decision
from crew_tester.runs.review.earlier import closest, part_label
from crew_tester.runs.review.evidence import shown_reply
from crew_tester.runs.review.messages import Card, Choice, Option


def question_on(finding: Finding, words: Words) -> str:
    """Worded so that yes always means that the reply is right."""
    key = finding.code if words.has(f"ask.{finding.code}") else "doubt"
    wanted = words.rule(finding.expected, ["means"]) if finding.expected else ""
    return words(f"ask.{key}", wanted=wanted, field=finding.field or "")


def model_note(answer: Answer, words: Words) -> str:
    said = words("button.yes" if answer.holds else "button.no")
    return "" if answer.holds is None else words("tip.model_said", answer=said, why=explanation(answer, words))


@dataclass
class OpenFinding(Decision):
    # As the check gave it, and as the judges left it.
    finding: Finding
    found: Finding
    # What the answer is kept under: the finding, or the tester's words, with which it outlives our reading.
    about: Finding
    # What people answered on any reply to this question.
    rulings: Sequence[Ruling]

    def __post_init__(self) -> None:
        context, about = self.turn.context, self.about
        self._saw = saw = seen_in(context, self.turn.exchange.raw, about)
        question, seen = as_dialogue(context.questions), fingerprint(saw.model_dump())
        self._yes = Ruling(question=question, code=about.code, about=subject_of(about), holds=True, seen=seen, saw=saw)
        own = [it for it in self.rulings if is_about(it, about, context) or is_about(it, self.finding, context)]
        self._earlier = closest(own, saw, title_path(context))
        self.was_answered = bool(own)

    def key(self) -> object:
        return self._yes.key

    def card(self, ledger: Ledger, words: Words) -> Card:
        finding, earlier, context = self.finding, self._earlier, self.turn.context

        def ruling(holds: bool, choice: Choice, why: str = "", lets_change: Sequence[str] = ()) -> list[Ruling]:
            ignores = sorted({*choice.ignores, *lets_change})
            if {"hint", "thinking", "params", "products"} <= set(ignores):
                raise CrewTesterError(words("trouble.no_part"))
            return [self._yes.model_copy(update={"holds": holds, "reason": choice.reason or why, "ignores": ignores})]

        is_a_doubt = not words.has(f"ask.{finding.code}")
        card = Card(
            kind=words("kind.model_verdict" if self.is_optional else "kind.doubt" if is_a_doubt else "kind.reply"),
            title=question_on(finding, words),
            notes=[model_note(answer, words) for answer in self.found.answers[:1]],
            earlier=earlier.shown(context, words) if earlier else None,
            parts=self._part_options(words),
            takes_reason=True,
            reply=shown_reply(self.turn, words, self.found.products, finding.wording),
        )
        if finding.code in ("criterion", "goal") and finding.expected:
            card.quote = finding.expected.means or ""
        elif is_a_doubt or self.found.proposal:
            card.quote = reason(self.found, self.turn.result, words)
        # Beside a guess, a bare yes could be taken for one to the guess.
        yes, no = ("fine_here", "fault_here") if self.lasts else ("fine", "fault") if is_a_doubt else ("yes", "no")
        card.offer("yes", words(f"button.{yes}"), partial(ruling, True))
        card.offer("no", words(f"button.{no}"), partial(ruling, False))
        # With other products, it is another reply altogether.
        if earlier and earlier.changes and all(change.part != "products" for change in earlier.changes):
            label = words("button.again", parts=words.joined(part_name(part, words) for part in earlier.parts))
            old = earlier.ruling
            card.offer("again", label, partial(ruling, old.holds, why=old.reason, lets_change=earlier.parts))
        return card

    def _part_options(self, words: Words) -> list[Option]:
        """All are ticked, unless a person left one out of the earlier answer."""
        context, ignores = self.turn.context, self._earlier.ruling.ignores if self._earlier else []
        parts = dict.fromkeys([*parts_in(self._saw, title_path(context)), *ignores])
        return [Option(value=it, label=part_label(it, context, words), chosen=it not in ignores) for it in parts]
