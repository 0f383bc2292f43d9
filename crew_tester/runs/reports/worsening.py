"""What newly goes wrong in a case, apart from its old failures, with the baseline's reply beside today's."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from crew_tester.base.models.result import TurnResult, worst_turn
from crew_tester.base.text import fold, shorten
from crew_tester.base.values import lookup
from crew_tester.runs.attempts import Attempt, CaseRecord, failure_of
from crew_tester.runs.comparison import CaseChange, Comparison, Difference
from crew_tester.runs.reports.reasons import brief_reason, turn_reasons
from crew_tester.runs.reports.words import Words
from crew_tester.runs.trial import COLLAPSE, Trial

_MOST_VALUES = 3
_NAME_LENGTH = 40
# What it is, what it was, and what it is now.
Contrast = tuple[str, str, str]


@dataclass(frozen=True)
class Worsening:
    attempt: Attempt
    # The first turn with a new failure, and that failure briefly.
    turn: int
    cause: str
    # The new failures in full, by turn.
    reasons: dict[int, list[str]]
    # The case's verdict first, then the parts of that turn's reply that differ.
    contrasts: list[Contrast]
    # How sure it is, and what to do.
    remarks: list[str]

    def lines(self, words: Words) -> list[str]:
        """The verdict now is the cause, which stands before these."""
        (_, was, _), *parts = self.contrasts
        changes = [words.labelled(label, f"{before} → {now}") for label, before, now in parts]
        return [*changes, words.labelled(words("compare.before"), was)]


def worsening_of(record: CaseRecord, comparison: Comparison | None, words: Words) -> Worsening | None:
    if comparison is None:
        return None
    change = comparison.by_id[record.id]
    trial, new = change.trial, change.new_failures
    if not (trial and change.attempts and new):
        return None
    old, attempt = comparison.result_before(trial.before, change.attempts[0]), change.attempts[1]
    turns = comparison.current.folder.result_at(attempt.offset).turns
    narrowed = {at: _with_only_new(turns[at], at, change) for at in sorted({failure.turn for failure in new})}
    lost = {it.turn: _collapse(it.turn, attempt, trial, words) for it, cause in new.items() if cause == COLLAPSE}
    at = next(failure.turn for failure, cause in new.items() if cause == change.cause)
    cause = lost.get(at) or brief_reason(narrowed[at], trial.after.case.known_issue, words)
    was = words.labelled(words(f"standing.{old.known or old.status}"), brief_reason(worst_turn(old.turns), None, words))
    difference = next((it for it in change.differences if it.turn == at), None)
    parts = _contrasts(old.turns[at], narrowed[at], difference, words) if at < len(old.turns) else []
    return Worsening(
        attempt=attempt,
        turn=at,
        cause=cause,
        reasons={n: [lost[n]] if n in lost else turn_reasons(turn, words) for n, turn in narrowed.items()},
        contrasts=[(words("sheet.verdict"), was, words.labelled(words(f"standing.{attempt.standing}"), cause)), *parts],
        remarks=list(_remarks(change, trial, comparison, words)),
    )


def accept_command(comparison: Comparison, case_id: str) -> str:
    """A run that is worse as a whole can only be accepted as a whole."""
    only = [] if comparison.whole.is_noisier else ["--id", case_id]
    return shlex.join(["crew-tester", "accept", comparison.current.folder.path.as_posix(), *only])


def _with_only_new(turn: TurnResult, at: int, change: CaseChange) -> TurnResult:
    new = change.new_failures
    findings = [it for it in turn.findings if it.outcome != "failed" or failure_of(at, it) in new]
    return turn.model_copy(update={"findings": findings})


def _collapse(turn: int, attempt: Attempt, trial: Trial, words: Words) -> str:
    size = next(size for size in trial.collapsed(attempt) if size.turn == turn)
    return words(f"compare.lost_{size.of}", before=trial.usual_sizes[size], after=attempt.sizes[size])


def _contrasts(old: TurnResult, new: TurnResult, difference: Difference | None, words: Words) -> Iterator[Contrast]:
    before, now = old.exchange.reply, new.exchange.reply
    if before is None or now is None or old.exchange.fault or new.exchange.fault:
        return
    for name, values in difference.params.items() if difference else ():
        yield name, words.value(values[0]), words.value(values[1])
    failed = [finding for finding in new.findings if finding.outcome == "failed"]
    for field, positions in {it.field: it.products for it in failed if it.field and it.products}.items():
        sides = before.products, [now.products[at] for at in positions]
        was, is_now = (_values(side, field, words) for side in sides)
        if was != is_now:
            yield field, was, is_now
    if _products(old, words) != _products(new, words):
        yield words("summary.product_list"), _products(old, words), _products(new, words)
    is_about_the_hint = any(finding.field == "hint" or "hint" in finding.code for finding in failed)
    if fold(before.hint) != fold(now.hint) and (is_about_the_hint or (difference and not difference.same_hint)):
        yield words("summary.hint"), words.value(before.hint), words.value(now.hint)


def _values(products: list[dict[str, Any]], field: str, words: Words) -> str:
    values = dict.fromkeys(words.value(lookup(product, field)) for product in products)
    return words.listed(list(values), _MOST_VALUES) or words("nothing")


def _products(turn: TurnResult, words: Words) -> str:
    names = [shorten(product.name, _NAME_LENGTH) for product in turn.products]
    count = words.product_count(turn.exchange.reply) if turn.exchange.reply else ""
    return words.aside(count, words.listed(names, _MOST_VALUES))


def _remarks(change: CaseChange, trial: Trial, comparison: Comparison, words: Words) -> Iterator[str]:
    if trial.tally.attempts > 1:
        yield words("compare.seen", count=trial.tally.failures, total=trial.tally.attempts)
    elif not trial.is_crash:
        yield words("compare.seen_once")
    if trial.is_chance_overruled and change.shift == "regressed":
        yield words("compare.overruled")
    if change.cause == COLLAPSE and change.shift == "regressed":
        yield words("console.accept", command=accept_command(comparison, trial.after.id))
