"""Entries of `learned/` in plain words: to propose one, to say what was saved, and to find one again."""

from contextlib import suppress

from pydantic import ValidationError

from crew_tester.base.models.case import Rule
from crew_tester.base.text import fold, shorten
from crew_tester.base.values import as_text
from crew_tester.judge.ledger import BusinessRule, Definition, Entry, FieldLink, Ledger, SortLink, Verdict, Wording
from crew_tester.judge.ledger.entries import KINDS, Ruling
from crew_tester.judge.ledger.entry_file import as_line
from crew_tester.judge.ledger.fingerprints import fingerprint
from crew_tester.runs.reports.business_rules import held_to
from crew_tester.runs.reports.words import Words
from crew_tester.runs.review.messages import Mark

NEAR_GRADE = 2


def mark_of(holds: bool, grade: int | None) -> Mark:
    return "yes" if holds else "near" if grade == NEAR_GRADE else "no"


def in_words(entry: Entry, words: Words) -> str:
    return words.aside(f"{about(entry, words)} ⇒ {reading(entry, words)}", entry.reason)


def about(entry: Entry, words: Words) -> str:
    match entry:
        case Wording():
            texts = [entry.wording]
        case BusinessRule():
            texts = [entry.rule]
        case Verdict():
            texts = [entry.expected, entry.actual]
        case Ruling():
            texts = [entry.question, _subject(entry, words)]
        case Definition():
            return entry.name
        case _:
            return entry.key[0]
    return " · ".join(words("quoted", text=shorten(text, 300)) for text in texts if text)


def _subject(ruling: Ruling, words: Words) -> str:
    """That of a doubt may end in its rule, as JSON."""
    *names, last = ruling.about.split(" | ")
    with suppress(ValidationError):
        last = words.stated(Rule.model_validate_json(last)) or last
    return " ".join([*names, last])


def reading(entry: Entry, words: Words) -> str:
    match entry:
        case Wording():
            lines = [words.written(part.rules) or words("expect.remark") for part in entry.parts]
        case BusinessRule():
            lines = [words("saved.waived")] if entry.waived else held_to(entry, words)
        case SortLink(order=str(order)):
            lines = [words("expect.order", order=words.order(order))]
        case FieldLink():
            lines = _of_a_link(entry, words)
        case Definition():
            lines = [entry.unit or "", entry.role or "", as_text(entry.codes or "")]
        case Verdict(holds=bool(holds)):
            yes_or_no = "button.yes" if holds else "button.no"
            lines = [words(f"label.{mark_of(holds, entry.grade)}" if entry.ask == "product" else yes_or_no)]
        case Ruling():
            parts = words.joined(part_name(part, words) for part in entry.ignores)
            lines = [words("button.fine" if entry.holds else "button.fault")]
            lines += [words("saved.ignores", parts=parts)] if parts else []
        case _:
            lines = []
    return words.joined(lines, "semicolon") or words("saved.open")


def _of_a_link(entry: FieldLink, words: Words) -> list[str]:
    if (link := entry.link) is None:
        return []
    if link.compare == "off" or not link.field:
        return [words.aside(words("button.unlinked"), words.joined(map(as_text, link.unset)))]
    rule = f"{link.field} {words.if_any(f'relation.link_{link.compare}')}".strip()
    scale = words("saved.scale", field=link.field, scale=words.value(link.scale)) if link.stated_scale else ""
    return [words("expect.each", rule=rule), scale]


def part_name(part: str, words: Words) -> str:
    whole, _, name = part.partition(".")
    if name and whole == "turns":
        return words("part.turns_one", name=part_name(name, words))
    if name and whole in ("params", "products"):
        return words(f"part.{whole}_one", name=name)
    return words.if_any(f"part.{part}") or part


def found_by(text: str, ledger: Ledger, words: Words) -> dict[str, Entry]:
    """People's answers that have every word of the text, each under an id."""
    wanted = fold(text).split()
    own = (entry for kind in KINDS for entry in ledger.entries(kind) if entry.by == "person")
    lines = ((entry, fold(in_words(entry, words))) for entry in own)
    return {fingerprint(as_line(entry)): entry for entry, line in lines if all(word in line for word in wanted)}
