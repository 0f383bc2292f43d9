"""What every report opens with: the verdict, the counts and the causes, as plain text."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from crew_tester.base.models.run import DEMO, Note
from crew_tester.base.text import shorten
from crew_tester.runs.attempts import OPEN, CaseRecord, Cause
from crew_tester.runs.baseline import name_of_baseline
from crew_tester.runs.comparison import SHIFTS, Comparison, Shift
from crew_tester.runs.conclusion import conclude_run
from crew_tester.runs.gates import RATE_GATES, Gate, gates
from crew_tester.runs.reports.business_rules import rule_lists
from crew_tester.runs.reports.causes import CauseGroup, CauseKind, cause_groups
from crew_tester.runs.reports.certainty import certainty_lines
from crew_tester.runs.reports.figures import figures
from crew_tester.runs.reports.rows import case_question
from crew_tester.runs.reports.verdict import gate_text, headline
from crew_tester.runs.reports.words import Words, percent
from crew_tester.runs.summary import Group, Summary, by_cause, group_of

_MOST_LISTED = 20
_QUESTION_LENGTH = 60


class Overview:
    def __init__(
        self, summary: Summary, words: Words, comparison: Comparison | None = None, unwritten: int = 0
    ) -> None:
        """`unwritten` is the number of the run's files that could not be written."""
        self.summary, self.words, self.comparison = summary, words, comparison
        self.conclusion = conclude_run(summary, comparison, unwritten)

    @property
    def banner(self) -> str:
        return self.words("note.demo") if self.summary.info.target == DEMO else ""

    @property
    def headline(self) -> str:
        unchecked = self.words(
            "ground.rules_unchecked", count=self.unchecked_rules, total=len(self.summary.info.business_rules)
        )
        verdict = headline(self.conclusion, len(self.summary.records), self.words)
        return self.words.joined([verdict, unchecked], "semicolon") if self.unchecked_rules else verdict

    @property
    def unchecked_rules(self) -> int:
        return sum(rule.state == "unchecked" for rule in self.summary.info.business_rules)

    @property
    def rules(self) -> dict[str, list[str]]:
        return rule_lists(self.summary.info, self.words)

    @property
    def tally(self) -> list[tuple[str, int, str]]:
        """The cases that passed, showed the API wrong, or have no verdict: a key, the count and what it is made of."""
        words, overall, cases = self.words, self.summary.overall, self.summary.cases
        changes = self.comparison.having("flaky") if self.comparison else []
        among = {"known": cases["known"], "flaky": sum(it.after.standing == "fail" for it in changes if it.after)}
        return [
            ("passed", overall.passed, words("tally.fixed", count=cases["fixed"]) if cases["fixed"] else ""),
            (
                "wrong",
                overall.wrong,
                words.joined(words(f"tally.{key}", count=count) for key, count in among.items() if count),
            ),
            ("open", overall.open, words.joined(f"{words(f'standing.{it}')} {cases[it]}" for it in OPEN if cases[it])),
        ]

    @property
    def counts(self) -> str:
        words = self.words
        parts = [words.aside(f"{words(f'tally.{kind}')} {count}", among) for kind, count, among in self.tally]
        return words.labelled(words("tally.cases", count=len(self.summary.records)), words.joined(parts))

    @property
    def rate(self) -> str:
        """While cases have no verdict, no one share is true, so both ends are given."""
        overall = self.summary.overall
        if not overall.open:
            return self.words("tally.rate", share=percent(overall.passed / overall.size))
        if overall.open == overall.size:
            return ""
        low, high = (percent(count / overall.size) for count in (overall.passed, overall.passed + overall.open))
        return self.words("tally.span", low=low, high=high, count=overall.open)

    @property
    def shifts(self) -> list[tuple[Shift, int]]:
        """How many cases moved in each way since the baseline."""
        comparison = self.comparison
        return [(shift, count) for shift in SHIFTS if comparison and (count := len(comparison.having(shift)))]

    @property
    def changes(self) -> str:
        if not self.comparison:
            return ""
        counts = self.words.joined(
            (f"{self.words(f'shift.{shift}')} {count}" for shift, count in self.shifts), "semicolon"
        )
        return self.words.labelled(self.baseline_title, counts)

    @property
    def baseline_title(self) -> str:
        comparison = self.comparison
        return self.words("compare.since", baseline=name_of_baseline(comparison.baseline)) if comparison else ""

    @cached_property
    def before(self) -> Group | None:
        """The baseline's cases, but for those that this run left out."""
        records = [change.before for change in self.comparison.changes if change.before] if self.comparison else []
        return group_of(records) if records else None

    @cached_property
    def certainty(self) -> list[str]:
        return list(certainty_lines(self.comparison, self.words)) if self.comparison else []

    def _groups(self, kind: CauseKind, causes: Iterable[tuple[Cause, list[CaseRecord]]]) -> list[CauseGroup]:
        return cause_groups(kind, causes, self.words, self.summary.info.labels)

    @cached_property
    def regressions(self) -> list[CauseGroup]:
        return self._groups("regressed", self.comparison.regressions if self.comparison else [])

    @cached_property
    def causes(self) -> list[CauseGroup]:
        """With a baseline, only of the old failures."""
        records = self.comparison.old_failures if self.comparison else self.summary.records
        return self._groups("wrong", by_cause((it.cause, it) for it in records if it.standing == "fail"))

    @cached_property
    def doubts(self) -> list[CauseGroup]:
        unsure = ((it.cause, it) for it in self.summary.records if it.standing in ("error", "review"))
        return self._groups("open", by_cause(unsure))

    @cached_property
    def flakes(self) -> dict[str, tuple[str, str]]:
        """Each case that newly fails at times, by id: its question, and how often it went wrong in what way."""
        words, found = self.words, {}
        for change in self.comparison.having("flaky") if self.comparison else []:
            if change.trial:
                record, (failures, attempts) = change.trial.after, change.trial.tally
                how = words.labelled(
                    words("compare.flaked", count=failures, total=attempts), self._title(change.cause, record)
                )
                found[record.id] = shorten(case_question(record.case), _QUESTION_LENGTH), how
        return found

    @cached_property
    def fixes(self) -> dict[str, tuple[str, str]]:
        """Each case that was fixed, by id: its question, and what was wrong."""
        found = {}
        for record in (it.before for it in self.comparison.having("fixed") if it.before) if self.comparison else []:
            was = self.words.labelled(self.words("compare.before"), self._title(record.cause, record))
            found[record.id] = shorten(case_question(record.case), _QUESTION_LENGTH), was
        return found

    def _title(self, cause: Cause | None, record: CaseRecord) -> str:
        return self._groups("wrong", [(cause, [record])])[0].title if cause else ""

    @property
    def baseline_facts(self) -> list[tuple[str, str]]:
        """Which build the baseline is, and how its speed compares."""
        if not self.comparison:
            return []
        words, baseline = self.words, Overview(self.comparison.baseline[-1], self.words)
        other_target = "" if baseline.target == self.target else baseline.target
        facts = [(words("compare.baseline"), words.joined([other_target, baseline.started]))]
        before, now = (it.summary.latency.get("total") for it in (baseline, self))
        if before and now:
            facts.append((words("compare.median"), f"{before.median:.2f} → {now.median:.2f}"))
        return facts

    def flake_lines(self, most: int = _MOST_LISTED) -> list[str]:
        words = self.words
        return words.cut([words.aside(words.value(question), how) for question, how in self.flakes.values()], most)

    @property
    def sections(self) -> dict[str, list[CauseGroup]]:
        """The three lists of causes, by the key of their heading."""
        wrong = "old_causes" if self.comparison else "causes"
        found = {"regressions": self.regressions, wrong: self.causes, "doubts": self.doubts}
        return {heading: groups for heading, groups in found.items() if groups}

    def lines(self, groups: Sequence[CauseGroup], most: int = _MOST_LISTED) -> list[str]:
        return self.words.cut([group.line for group in groups], most)

    @property
    def target(self) -> str:
        info = self.summary.info
        address = self.words("summary.demo") if info.target == DEMO else info.target
        return self.words.aside(address, info.settings.get("target") or "")

    @property
    def judge(self) -> str:
        words, info, usage = self.words, self.summary.info, self.summary.info.usage
        if info.judge == "local":
            return words("summary.local")
        spent = words(
            "summary.usage",
            calls=usage.calls,
            input=usage.input_tokens,
            output=usage.output_tokens,
            cached=usage.cached,
        )
        cost = "" if self.summary.cost is None else words("summary.cost", cost=f"{self.summary.cost:.4f}")
        return words.aside(words("summary.llm", model=info.model), words.joined([spent, cost]))

    @property
    def started(self) -> str:
        return f"{self.summary.info.started:%Y-%m-%d %H:%M:%S %z}"

    @property
    def facts(self) -> list[tuple[str, str]]:
        """Labels with their values."""
        words, summary, info = self.words, self.summary, self.summary.info
        facts = {
            "repeat": str(info.repeat) if info.repeat > 1 else "",
            # Against a baseline they are counted among the changes.
            "flaky": "" if self.flakes else str(sum(record.is_flaky for record in summary.records) or ""),
            "retries": str(sum(attempt.retries for attempt in summary.attempts) or ""),
            "gates": words.joined((self._gate(gate) for gate in gates(summary) if gate.kind != "every"), "semicolon"),
            "target": self.target,
            "judge": self.judge,
            "started": self.started,
        }
        return [(words(f"summary.{label}"), text) for label, text in facts.items() if text]

    def _gate(self, gate: Gate) -> str:
        state = "unused" if self.comparison and gate.kind in RATE_GATES else gate.state
        # Says why a gate's rate is not that of the cases.
        differences = {"attempts": self.summary.info.repeat > 1, "known": self.summary.totals["known"]}
        asides = [state, *(key for key, applies in differences.items() if applies and gate.kind in RATE_GATES)]
        return self.words.aside(
            gate_text(gate, self.words), self.words.joined((self.words(f"gate.{it}") for it in asides), "semicolon")
        )

    @property
    def notes(self) -> list[str]:
        info, summary = self.summary.info, self.summary
        details = {
            "baseline_lost": "" if self.comparison else info.options.get("baseline"),
            "shard": "/".join(map(str, info.shard or ())),
            "uncovered": "" if info.is_part else self.words.listed(summary.unasked, _MOST_LISTED),
            "untried": "" if info.is_part else self.words.listed(summary.untried, _MOST_LISTED),
            "undecided": str(len(summary.undecided) or ""),
        }
        notes = [Note(code=summary.stopped)] if summary.stopped else []
        notes += [*summary.notes, *(Note(code=code, detail=detail) for code, detail in details.items() if detail)]
        notes += [Note(code=f"rules_unchecked_{info.judge}")] if self.unchecked_rules else []
        return [self.words(f"note.{note.code}", detail=note.detail) for note in notes]

    @cached_property
    def figures(self) -> dict[str, list[str]]:
        return figures(self.summary, self.words)
