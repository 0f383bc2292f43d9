"""What every report opens with: the verdict, the causes and the figures, as plain text."""

from dataclasses import asdict

from crew_tester.models.run import DEMO, Note
from crew_tester.reports.reasons import cause_title
from crew_tester.reports.rows import case_question
from crew_tester.reports.words import Words, percent
from crew_tester.runs.attempts import STANDINGS, CaseRecord, Cause
from crew_tester.runs.gates import Gate, State, gates, run_state
from crew_tester.runs.statistics import Rate, mean
from crew_tester.runs.summary import Summary

_MOST_LISTED = 20


def rate_text(rate: Rate) -> str:
    return f"{rate.passed}/{rate.total} = {percent(rate.share)} ({percent(rate.low)}–{percent(rate.high)})"


def cause_line(cause: Cause, records: list[CaseRecord], words: Words) -> str:
    example = words.value(case_question(records[0].case))
    return words("summary.cause", cause=cause_title(cause, words), count=len(records), example=example)


class Overview:
    def __init__(self, summary: Summary, words: Words) -> None:
        self.summary, self.words = summary, words
        self.state: State = run_state(summary)

    @property
    def banner(self) -> str:
        return self.words("note.demo") if self.summary.info.target == DEMO else ""

    @property
    def headline(self) -> str:
        rate = self.summary.overall.rate
        shares = {name: percent(getattr(rate, name)) for name in ("share", "low", "high")}
        verdict = self.words(f"summary.{self.state}")
        return self.words("summary.headline", verdict=verdict, passed=rate.passed, total=rate.total, **shares)

    @property
    def counts(self) -> str:
        totals = self.summary.totals
        shown = [standing for standing in ("pass", *STANDINGS[:-1]) if totals[standing]]
        return self.words.joined(f"{self.words(f'standing.{standing}')} {totals[standing]}" for standing in shown)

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
    def facts(self) -> list[tuple[str, str]]:
        """Labels with their values."""
        words, summary, info = self.words, self.summary, self.summary.info
        repeats = words("summary.repeat", cases=len(summary.records), repeat=info.repeat) if info.repeat > 1 else ""
        facts = {
            "counts": words.aside(self.counts, repeats),
            "flaky": str(sum(record.is_flaky for record in summary.records) or ""),
            "retries": str(sum(attempt.retries for attempt in summary.attempts) or ""),
            "gates": words.joined((self._gate(gate) for gate in gates(summary) if gate.kind != "every"), "semicolon"),
            "target": self.target,
            "judge": self.judge,
            "started": f"{info.started:%Y-%m-%d %H:%M:%S %z}",
        }
        return [(words(f"summary.{label}"), text) for label, text in facts.items() if text]

    def _gate(self, gate: Gate) -> str:
        def shown(value: float | None) -> str:
            if value is None:
                return "—"
            return f"{value:.3g}" if gate.kind in ("mean_score", "p95_seconds") else percent(value)

        stated = self.words(f"gate.{gate.kind}", needed=shown(gate.needed), actual=shown(gate.actual), tag=gate.tag)
        return self.words.aside(stated, self.words(f"gate.{gate.state}"))

    @property
    def causes(self) -> list[str]:
        lines = [cause_line(cause, cases, self.words) for cause, cases in self.summary.causes]
        if len(lines) > _MOST_LISTED:
            lines[_MOST_LISTED:] = [self.words("more", count=len(lines) - _MOST_LISTED)]
        return lines

    @property
    def notes(self) -> list[str]:
        info, summary = self.summary.info, self.summary
        stopped = info.stopped or ("unfinished" if info.finished is None else None)
        details = {
            "shard": "/".join(map(str, info.shard or ())),
            "uncovered": "" if info.shard else self.words.listed(summary.unasked, _MOST_LISTED),
            "untried": "" if info.shard else self.words.listed(summary.untried, _MOST_LISTED),
            "undecided": str(len(summary.undecided) or ""),
        }
        notes = [Note(code=stopped)] if stopped else []
        notes += [*summary.notes, *(Note(code=code, detail=detail) for code, detail in details.items() if detail)]
        return [self.words(f"note.{note.code}", detail=note.detail) for note in notes]

    def ranking(self, precision: float | None, ndcg: float | None) -> str:
        if precision is None or ndcg is None:
            return ""
        k = self.summary.settings.checks.top_k
        return self.words("summary.ranking", k=k, precision=f"{precision:.2f}", ndcg=f"{ndcg:.2f}")

    @property
    def figures(self) -> dict[str, list[str]]:
        """Lines under the key of their heading."""
        words, summary = self.words, self.summary
        attempts = summary.totals["attempts"]
        relevance = self.ranking(summary.overall.precision, summary.overall.ndcg)
        figures = {
            "by_intent": [
                words.labelled(words(f"intent.{name}"), rate_text(g.rate)) for name, g in summary.by_intent.items()
            ],
            "by_tag": [
                words.labelled(tag, words.joined([rate_text(g.rate), self.ranking(g.precision, g.ndcg)]))
                for tag, g in summary.by_tag.items()
            ],
            "by_stage": [
                words.labelled(words(f"stage.{stage}"), f"{count}/{attempts} = {percent(count / attempts)}")
                for stage, count in summary.by_stage.most_common()
            ],
            "params": [
                words.labelled(name, f"{right}/{expected} = {percent(right / expected)}")
                for name, (right, expected) in summary.param_accuracy.items()
            ],
            "relevance": [relevance] if relevance else [],
            "deciders": [f"{words(f'by.{by}')} {count}" for by, count in summary.deciders.most_common()],
            "scores": [
                words.labelled(name, f"{average:.1f} ({len(scores)}/{attempts})")
                for name, scores in summary.scores.items()
                if (average := mean(scores)) is not None
            ],
            "latency": [words.labelled(words(f"summary.{name}"), self._spread(name)) for name in summary.latency],
        }
        return {heading: lines for heading, lines in figures.items() if lines}

    def _spread(self, name: str) -> str:
        figures = asdict(self.summary.latency[name])
        count = figures.pop("count")
        return self.words("summary.spread", count=count, **{key: f"{value:.3f}" for key, value in figures.items()})
