"""A review in progress: each request gets the next decision, after saving or taking back one."""

import threading
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.models.result import Result, worst_turn
from crew_tester.base.text import shorten
from crew_tester.judge.ledger import Entry
from crew_tester.runs.reports.reasons import turn_reasons
from crew_tester.runs.reports.words import Words
from crew_tester.runs.review import answers
from crew_tester.runs.review.agenda import agenda
from crew_tester.runs.review.decisions.base import Decision
from crew_tester.runs.review.decisions.verdicts import Products
from crew_tester.runs.review.history import History, Step
from crew_tester.runs.review.judged_run import SMALL_RUN, AttemptKey, JudgedRun
from crew_tester.runs.review.messages import Card, Choice, Option, Preview, View, Visit

_MOST_LINES = 5
_MOST_ANSWERS = 50


class Review:
    """All that lasts is in the project's files, so any number of pages and processes may work on one run."""

    def __init__(self, run: JudgedRun, learned: Path, words: Words) -> None:
        self.run, self.words = run, words
        self._learned, self._history = learned, History(learned)
        self._lock = threading.Lock()
        # By its action, the choice whose preview is still wanted.
        self._previewed: dict[str, Choice] = {}
        # For each decision, the numbers that its products were shown under.
        self._numbers: dict[str, dict[str, int]] = {}
        self._stamp, self._agenda = _stamp_of(learned), agenda(run)

    def visit(self, visit: Visit) -> View:
        with self._lock:
            before = self._results()
            stay, done, problem = visit.choice.decision if visit.choice else visit.showing, [], ""
            try:
                self._catch_up()
                if step := self._act(visit):
                    stay, done = step.decision, self._told(step)
                elif self.run.pending and visit.judge_more:
                    self.run.judge_more()
                    self._agenda = agenda(self.run)
            except CrewTesterError as error:
                problem = " ".join(error.problems)
            view = self._view(visit, stay)
            view.done, view.problem, view.news = done, problem, self._news(before)
            return view

    def preview(self, choice: Choice) -> Preview:
        """What a rule would be saved as, and what it would do to this run."""
        words, self._previewed[choice.action] = self.words, choice
        try:
            with self._lock:
                entries, waiting = self._entries(choice), self._agenda[choice.decision].cases
            cases: dict[str, set[str]] = {"pass": set(), "fail": set(), "review": set()}
            # In a large run this takes seconds, so it holds no lock, and gives way to a newer preview.
            for old, new in self.run.supposing(entries):
                if self._previewed.get(choice.action) is not choice and len(self.run.attempts) > SMALL_RUN:
                    return Preview()
                if new.status != old.status or (new.status == "review" and new.id in waiting):
                    cases.setdefault(new.status, set()).add(new.id)
        except CrewTesterError as error:
            return Preview(problem=" ".join(error.problems))
        counts = [words(f"effect.{it}", count=len(cases[it])) for it in ("pass", "fail", "review") if cases[it]]
        effect = words("effect.some", counts=words.joined(counts)) if counts else words("effect.none")
        return Preview(rule=words.joined((answers.reading(it, words) for it in entries), "semicolon"), effect=effect)

    def results(self) -> list[Result]:
        with self._lock:
            self._catch_up()
            self.run.judge(self.run.pending)
            return list(self._results().values())

    def _results(self) -> dict[AttemptKey, Result]:
        return {key: attempt.result for key, attempt in self.run.attempts.items()}

    def _catch_up(self) -> None:
        """With what another process, an editor or a `git pull` wrote."""
        if (stamp := _stamp_of(self._learned)) != self._stamp:
            self.run.reload()
            self._stamp, self._agenda = stamp, agenda(self.run)

    def _act(self, visit: Visit) -> Step | None:
        if visit.choice:
            return self._decide(visit.choice)
        if visit.withdraw:
            return self._withdraw(visit.withdraw)
        return self._turn(visit.turn) if visit.turn else None

    def _entries(self, choice: Choice) -> Sequence[Entry]:
        cases = self._agenda[choice.decision].cases if choice.decision in self._agenda else set()
        if behind := [key for key in self.run.pending if key[0] in cases]:
            self.run.judge(behind)
            self._agenda = agenda(self.run)
        decision = self._agenda.get(choice.decision)
        if not decision or not (saving := decision.card(self.run.ledger, self.words).saves.get(choice.action)):
            raise CrewTesterError(self.words("trouble.gone"))
        return saving(choice)

    def _decide(self, choice: Choice) -> Step:
        step = self._followed(self._history.save(self._entries(choice), choice.decision, self.run.ledger))
        if choice.action in ("rule", "remark", "confirm") and choice.decision in self._agenda:
            self._history.forget(self._followed(self._history.turn(step, self.run.ledger)))
            raise CrewTesterError(self.words("trouble.not_applied"))
        return step

    def _withdraw(self, answer: str) -> Step:
        """The decision that it opens again is the one to show."""
        if (entry := answers.found_by("", self.run.ledger, self.words).get(answer)) is None:
            raise CrewTesterError(self.words("trouble.gone"))
        sizes = {key: _size(decision) for key, decision in self._agenda.items()}
        step = self._followed(self._history.withdraw(entry, self.run.ledger))
        step.decision = next((key for key, each in self._agenda.items() if _size(each) > sizes.get(key, -1)), "")
        return step

    def _turn(self, step_id: str) -> Step:
        if step := next((each for each in self._history.next_steps() if each and each.id == step_id), None):
            return self._followed(self._history.turn(step, self.run.ledger))
        raise CrewTesterError(self.words("trouble.undo_gone"))

    def _followed(self, step: Step) -> Step:
        self._stamp, self._previewed = _stamp_of(self._learned), {}
        self.run.follow(step.entries)
        self._agenda = agenda(self.run)
        return step

    def _told(self, step: Step) -> list[str]:
        did, undid = ("saved", "undone") if step.changes[0].added else ("withdrawn", "restored")
        key = f"done.{undid if step.is_undone else did}"
        return self.words.cut([self.words(key, answer=answers.in_words(it, self.words)) for it in step.entries], 2)

    def _view(self, visit: Visit, stay: str | None) -> View:
        words, skipped, pending = self.words, set(visit.skipped), len(self.run.pending)
        needed = [decision for decision in self._agenda.values() if not decision.is_optional]
        due = list(self._agenda.values()) if visit.with_optional else needed
        current = self._agenda.get(stay or "") or next((each for each in due if each.id not in skipped), None)
        optional, (undo, redo) = len(self._agenda) - len(needed), self._history.next_steps()
        counts = Counter("known" if each.known == "known" else each.status for each in self._results().values())
        standings = ["review", "pass", "fail", *(standing for standing in ("error", "known") if counts[standing])]
        judging = words("progress.judging", count=pending) if pending else ""
        ending = words("progress.skipped" if needed else "progress.stuck" if counts["review"] else "progress.done")
        return View(
            totals=[Option(value=name, label=f"{words(f'standing.{name}')} {counts[name]}") for name in standings],
            progress=" · ".join(filter(None, [words("progress.left", count=len(needed)) if needed else "", judging])),
            is_judging=bool(pending),
            card=self._card(current) if current else None,
            ending=judging or ending,
            stuck=[] if pending else self._stuck(needed),
            undo=undo.id if undo else None,
            redo=redo.id if redo else None,
            has_skipped=any(each.id in skipped for each in due),
            optional=words("progress.optional", count=optional) if optional and not visit.with_optional else "",
            answers=[] if visit.search is None else self._answers(visit.search),
        )

    def _answers(self, search: str) -> list[Option]:
        found = list(answers.found_by(search, self.run.ledger, self.words).items())
        rows = [Option(value=key, label=answers.in_words(entry, self.words)) for key, entry in found[:_MOST_ANSWERS]]
        rest = self.words("more", count=len(found) - len(rows)) if found else self.words("progress.no_answers")
        return rows if found and len(rows) == len(found) else [*rows, Option(value="", label=rest)]

    def _card(self, decision: Decision) -> Card:
        card, reach = decision.card(self.run.ledger, self.words), max(decision.reach, len(decision.cases))
        card.id, card.reach = decision.id, self.words("progress.reach", count=reach) if reach > 1 else ""
        card.notes = list(filter(None, card.notes))
        numbers = self._numbers.setdefault(decision.id, {})
        for row in card.products:
            is_free = row.number and row.number not in numbers.values()
            after_all = max([len(decision.turn.context.names), *numbers.values()]) + 1
            row.number = numbers.setdefault(row.id, row.number if is_free else after_all)
        card.products.sort(key=lambda row: row.number)
        return card

    def _stuck(self, needed: list[Decision]) -> list[str]:
        """Cases in `review` with no reply that a person could judge."""
        waiting = {case for decision in needed for case in decision.cases}
        left = [each for each in self._results().values() if each.status == "review" and each.id not in waiting]
        return self._lines(left)

    def _news(self, before: dict[AttemptKey, Result]) -> list[str]:
        now = self._results()
        return self._lines([now[key] for key in now if key in before and before[key].status != now[key].status])

    def _lines(self, results: list[Result]) -> list[str]:
        words, lines = self.words, []
        for result in results[:_MOST_LINES]:
            reasons = turn_reasons(worst_turn(result.turns), words) if result.status != "pass" else []
            head = f"{words(f'standing.{result.status}')} · {result.id} · {shorten(result.question, 40)}"
            lines.append(words.labelled(head, shorten(reasons[0], 200) if reasons else ""))
        return lines + ([words("more", count=len(results) - _MOST_LINES)] if len(results) > _MOST_LINES else [])


def _size(decision: Decision) -> int:
    """How much it leaves open."""
    return len(decision.cases) + (len(decision.products) if isinstance(decision, Products) else 0)


def _stamp_of(folder: Path) -> dict[str, bytes]:
    """The bytes themselves, as two writes can share a size and a time."""
    try:
        return {path.name: path.read_bytes() for path in folder.glob("*.jsonl")}
    except OSError:
        return {}
