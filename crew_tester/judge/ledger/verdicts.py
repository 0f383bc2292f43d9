"""Answers on one value or one product, which hold wherever the same two meet."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product

from crew_tester.base.models.finding import EXACT_GRADE, FIT_KINDS, LABEL_KINDS, STRAY_GRADES, Answer, OpenQuestion
from crew_tester.base.text import as_dialogue, fold
from crew_tester.claims.matching import has_words
from crew_tester.judge.ledger import Ledger, Verdict
from crew_tester.judge.ledger.fingerprints import fingerprint

# Those that turn on one value or one product, and so come up again.
_KEPT_KINDS = ("product", "quality", "meaning", "refusal")


def settled(question: OpenQuestion, ledger: Ledger, counts: Callable[[Verdict], bool]) -> Answer | None:
    """A label, else a person's verdict, else a model's that `counts`."""
    if question.kind == "product" and not question.actual:
        return Answer(why="nameless")
    wordings = [question.expected]
    # An answer on the shopper's whole question is one on the product that it names too.
    if question.search and question.search.is_stated and has_words(question.search.questions[-1], question.expected):
        wordings.append(as_dialogue(question.search.questions))
    kind, title = LABEL_KINDS.get(question.kind), fold(question.actual)
    for words in wordings:
        if kind and (label := ledger.labels.find(kind, words, question.actual)):
            return Answer(holds=label.holds, by="label", grade=label.grade)
    if not (kept := ledger.on(Verdict, title)):
        return None
    rested_on = sorted(verdict.fields for verdict in kept if verdict.fields and question.prints)
    prints = [*(_print_of(fields, question) for fields in rested_on), question.facts, ""]
    scopes = product(dict.fromkeys([fold(question.within), ""]), map(fold, wordings), prints)
    verdict = ledger.find(Verdict, *((question.kind, words, title, facts, within) for within, words, facts in scopes))
    return _as_answer(verdict) if verdict and counts(verdict) and not _says_too_little(verdict, question) else None


def _print_of(fields: Sequence[str], question: OpenQuestion) -> str:
    prints = dict(question.prints)
    return fingerprint([question.basis, {name: prints.get(name) for name in fields}])


def _says_too_little(verdict: Verdict, question: OpenQuestion) -> bool:
    """A model's yes to "thermos" that names no question may not have seen that this shopper wants a red one."""
    is_on_other_words = question.search is not None and fold(verdict.expected) != fold(question.within)
    return _is_unscoped(verdict) and verdict.holds is not False and is_on_other_words


def _is_unscoped(verdict: Verdict) -> bool:
    """Such are those of the first releases, which also gave a blue product for a red one the grade of a near miss."""
    return verdict.by == "model" and verdict.ask == "product" and not verdict.within


def may_be_no_near_miss(verdict: Verdict) -> bool:
    return _is_unscoped(verdict) and verdict.holds is False and verdict.grade not in STRAY_GRADES


def _as_answer(verdict: Verdict) -> Answer:
    grade = EXACT_GRADE if verdict.holds and verdict.ask == "product" else verdict.grade
    if verdict.by == "person":
        return Answer(
            holds=verdict.holds, by="label", words=verdict.reason, grade=grade, is_stray=grade in STRAY_GRADES
        )
    doc, is_stray = next(iter(verdict.docs), None), None if may_be_no_near_miss(verdict) else False
    return Answer(holds=verdict.holds, by="llm", words=verdict.reason, grade=grade, doc=doc, is_stray=is_stray)


def to_keep(answers: Mapping[OpenQuestion, Answer], model: str, ledger: Ledger) -> Iterator[Verdict]:
    for question, answer in answers.items():
        if answer.by and question.kind in _KEPT_KINDS and question.actual.strip():
            yield _as_verdict(question, answer, model, ledger)


def _as_verdict(question: OpenQuestion, answer: Answer, model: str, ledger: Ledger) -> Verdict:
    fields = answer.fields or sorted(dict(question.prints))
    return Verdict(
        ask=question.kind,
        expected=question.expected,
        actual=question.actual,
        facts=_print_of(fields, question) if fields else question.facts,
        fields=fields,
        within=question.within,
        holds=answer.holds,
        grade=answer.grade,
        by="model",
        model=model,
        reason=answer.words,
        docs=ledger.resting_on([answer.doc] if answer.doc else []),
    )


def _fit_verdict(kind: str, questions: Sequence[str], ledger: Ledger) -> Verdict | None:
    return ledger.find(Verdict, (kind, "", fold(as_dialogue(questions)), "", ""))


def has_fault_on_record(questions: Sequence[str], ledger: Ledger) -> bool:
    verdicts = (_fit_verdict(kind, questions, ledger) for kind in FIT_KINDS if ledger.has(Verdict))
    return any(verdict and not verdict.holds for verdict in verdicts)


def faults_to_record(
    questions: Sequence[str], answers: Mapping[OpenQuestion, Answer], model: str, ledger: Ledger
) -> Iterator[Verdict]:
    """Kept by the shopper's questions, as the texts change with every run. A yes is kept only to clear a no."""
    asked = as_dialogue(questions)
    for question, answer in answers.items():
        if question.kind not in FIT_KINDS or answer.holds is None or not asked.strip():
            continue
        earlier = _fit_verdict(question.kind, questions, ledger)
        if answer.holds != (earlier.holds if earlier else True):
            yield _as_verdict(replace(question, actual=asked), answer, model, ledger)
