"""Applying what a person answered about one reply. It settles what is undecided and overrules an LLM, but no rule."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from operator import attrgetter

from crew_tester.base.models.case import Clause, Rule
from crew_tester.base.models.exchange import Exchange
from crew_tester.base.models.finding import Answer, Finding, current_code
from crew_tester.base.models.result import TurnResult
from crew_tester.base.models.rewriting import rewritten
from crew_tester.base.text import as_dialogue, fold
from crew_tester.base.values import as_text
from crew_tester.claims.claim import Claim
from crew_tester.claims.context import CheckContext
from crew_tester.claims.evaluate import Answers
from crew_tester.claims.findings import Found
from crew_tester.claims.sources.criteria import digest
from crew_tester.claims.tree import NEVER, UNKNOWN
from crew_tester.claims.verdict import Evaluated, judged_turn, with_answers
from crew_tester.judge.ledger import Ledger
from crew_tester.judge.ledger.clauses import Said, about_clauses
from crew_tester.judge.ledger.entries import Ruling
from crew_tester.judge.ledger.older_rulings import covers_the_reply
from crew_tester.judge.ledger.reply_parts import changes, seen_in

TurnJudge = Callable[[CheckContext, Exchange, Evaluated, Answers, Ledger], TurnResult]


def ruled_turn(
    context: CheckContext,
    exchange: Exchange,
    claims: Evaluated,
    answers: Answers,
    ledger: Ledger,
    mask: Callable[[str], str] = str,
) -> TurnResult:
    found = ruled(with_answers(claims, answers, context), context, exchange.raw, ledger, mask)
    return judged_turn(context, exchange, found, answers)


def ruled(
    found: list[Found], context: CheckContext, raw: str, ledger: Ledger, mask: Callable[[str], str] = str
) -> list[Found]:
    """The person saw the reply as it was stored, so an answer is looked up with `mask` over its secrets."""
    rulings = ledger.on(Ruling, mask(as_dialogue(context.questions)))
    clauses = rewritten(context.expected.clauses, mask) if rulings or ledger.labels else []
    labels = ledger.labels.on("meaning", mask(digest(context))) if clauses and ledger.labels else []
    if not (rulings or labels):
        return found
    parts = {name: getattr(context, name) for name in ("questions", "reply", "before", "others", "shown")}
    shown = replace(context, **{name: rewritten(part, mask) for name, part in parts.items()})
    said = [Said(label.query, label.holds) for label in labels]
    said += [Said(it.about, it.holds, it.reason) for it in rulings if _lasts(it, on_words(it.about), shown, raw)]
    answered = about_clauses(said, clauses)
    settled = []
    for each in found:
        is_open = each.finding.outcome == "undecided" or each.finding.by == "llm"
        asked = rewritten(as_asked(each), mask) if is_open else None
        answer = asked and (_on_the_finding(asked, rulings, shown, raw) or _on_its_words(asked, answered))
        if answer:
            each = _settled(each, answer)
        elif asked and asked.by == "llm":
            each = _unless_disputed(each, asked, rulings, shown)
        settled.append(each)
    settled += _faults_left(answered, settled)
    return [*settled, *_faults_to_confirm(rulings, clauses, settled)]


def on_words(words: str) -> Finding:
    """What an answer on the tester's words is about, however we read them."""
    return Finding(stage="criteria", code="criterion", outcome="undecided", expected=Rule(means=words))


def as_asked(found: Found) -> Finding:
    """Without what a judge's answer changed in it."""
    scored = {"code": "score", "actual": None} if found.claim.code == "score" else {}
    return found.finding.model_copy(update={"stage": found.claim.stage, **scored})


def subject_of(finding: Finding) -> str:
    """What tells a finding from the others of its code, in words that a person can read in the file."""
    stated = finding.expected.model_dump(exclude_defaults=True) if finding.expected else {}
    stated |= {name: rule.model_dump(exclude_defaults=True) for name, rule in finding.conditions.items()}
    rule = stated["means"] if list(stated) == ["means"] else as_text(stated) if stated else ""
    return " | ".join(filter(None, [finding.wording, finding.param, finding.field, rule]))


def is_about(ruling: Ruling, finding: Finding, context: CheckContext) -> bool:
    # An answer may name a field with its wrapper.
    sent = " / ".join(context.field_at(name).sent_as for name in (finding.field or "").split(" / "))
    subjects = subject_of(finding), subject_of(finding.model_copy(update={"field": sent}))
    return current_code(ruling.code) == finding.code and ruling.about in subjects


def title_path(context: CheckContext) -> str:
    return context.field_at("name").sent_as


def _lasts(ruling: Ruling, finding: Finding, context: CheckContext, raw: str) -> bool:
    if not is_about(ruling, finding, context):
        return False
    if ruling.saw is None:
        return covers_the_reply(ruling, context, raw, finding)
    return not changes(ruling.saw, seen_in(context, raw, finding), title_path(context), ruling.ignores)


def _on_the_finding(finding: Finding, rulings: Sequence[Ruling], context: CheckContext, raw: str) -> Said | None:
    lasting = [Said(it.about, it.holds, it.reason) for it in rulings if _lasts(it, finding, context, raw)]
    # Two answers may rest on different parts. If they disagree, the fault counts.
    return min(lasting, key=attrgetter("holds"), default=None)


def _on_its_words(finding: Finding, answered: Mapping[str, Said]) -> Said | None:
    """A no on several clauses does not say which of them is at fault."""
    words = fold(finding.source.words) if finding.source.origin in ("case", "param") else ""
    said = answered.get(words)
    return said if said and (said.holds or fold(said.words) in words) else None


def _unless_disputed(found: Found, asked: Finding, rulings: Sequence[Ruling], context: CheckContext) -> Found:
    """Where people have only ever overruled the LLM, a change in the reply does not give it the last word."""
    subjects = asked, on_words(found.words)
    earlier = {it.holds for it in rulings if any(is_about(it, subject, context) for subject in subjects)}
    if earlier != {asked.outcome != "held"}:
        return found
    answers = [answer.model_copy(update={"why": "disputed"}) for answer in found.finding.answers]
    return found._replace(finding=asked.model_copy(update={"outcome": "undecided", "by": None, "answers": answers}))


def _faults_left(answered: Mapping[str, Said], found: Sequence[Found]) -> Iterator[Found]:
    """Words that a person found untrue fail the reply, also when our reading of them now holds."""
    failed = {fold(each.finding.source.words) for each in found if each.finding.outcome == "failed"}
    told = {said for words, said in answered.items() if words in failed}
    for said in dict.fromkeys(answered.values()):
        if not said.holds and said not in told:
            yield _settled(Found(Claim(NEVER, "criteria"), on_words(said.words), ()), said)


def _faults_to_confirm(rulings: Sequence[Ruling], clauses: Sequence[Clause], found: Sequence[Found]) -> Iterator[Found]:
    """An older no that rested on some parts is asked once more, also when our reading of its words now holds."""
    answered = {ruling.about for ruling in rulings if ruling.saw}
    raised = {fold(each.finding.source.words) for each in found if each.finding.outcome in ("failed", "undecided")}
    raised |= {fold(subject_of(each.finding)) for each in found}
    for words in sorted({it.about for it in rulings if it.code == "criterion" and not it.holds} - answered):
        own = about_clauses([Said(words, holds=False)], clauses)
        if own and raised.isdisjoint([fold(words), *own]):
            yield Found(Claim(UNKNOWN, "criteria"), on_words(words), ())


def _settled(found: Found, said: Said) -> Found:
    finding = as_asked(found)
    answer = Answer(holds=said.holds, by="label", why=None if said.holds else "ruled", words=said.reason)
    finding.outcome, finding.by, finding.proposal = "held" if said.holds else "failed", "label", None
    finding.products = [] if said.holds else finding.products
    finding.answers = [answer] * max(len(finding.products), 1)
    return found._replace(finding=finding, witnesses=[it._replace(holds=said.holds) for it in found.witnesses])
