"""An answer that was given on another reply to the same question, and what has changed since."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from crew_tester.base.text import shorten
from crew_tester.base.values import as_text, is_blank, lookup
from crew_tester.claims.context import CheckContext
from crew_tester.judge.ledger.entries import Ruling, Seen
from crew_tester.judge.ledger.reply_parts import Change, changes
from crew_tester.runs.reports.words import Words
from crew_tester.runs.review import answers
from crew_tester.runs.review.messages import Changed, EarlierAnswer

_LONGEST_VALUE = 2000


@dataclass(frozen=True)
class Earlier:
    ruling: Ruling
    changes: list[Change]

    @property
    def parts(self) -> list[str]:
        """What changed only in another turn says nothing of this one."""
        own = [change.part for change in self.changes if not change.turn]
        return list(dict.fromkeys(it.part if it.part in own else f"turns.{it.part}" for it in self.changes))

    def shown(self, context: CheckContext, words: Words) -> EarlierAnswer:
        answer = words.aside(answers.reading(self.ruling, words), self.ruling.reason)
        if self.ruling.saw is None:
            return EarlierAnswer(answer=words("earlier.partly", answer=answer), changed=[])
        lines = defaultdict(list)
        for change in self.changes:
            where = " · ".join(shorten(name, 30) for name in (change.turn, change.product) if name)
            lines[change.part].append(words.labelled(where, _told(change, words)) if where else _told(change, words))
        changed = [Changed(part=part_label(part, context, words), lines=own) for part, own in lines.items()]
        return EarlierAnswer(answer=words("earlier.answer", answer=answer), changed=changed)


def closest(rulings: Iterable[Ruling], seen: Seen, title: str) -> Earlier | None:
    """The answer whose reply was most like this one."""
    found = [Earlier(it, changes(it.saw, seen, title, it.ignores) if it.saw else []) for it in rulings]
    return min(found, key=lambda it: (not it.changes, len(it.parts), len(it.changes)), default=None)


def part_label(part: str, context: CheckContext, words: Words) -> str:
    """With the docs' words for a parameter or a field."""
    whole, _, name = part.partition(".")
    if name and whole in ("params", "products"):
        param = context.param(name, lookup(context.reply.params, name))
        part = f"{whole}.{words.named(param if whole == 'params' else context.field_at(name))}"
    return answers.part_name(part, words)


def _told(change: Change, words: Words) -> str:
    if change.part == "raw":
        return words("earlier.changed")
    old, new = _value(change.old, words), _value(change.new, words)
    return words("earlier.products", old=old, new=new) if change.part == "products" else f"{old} → {new}"


def _value(value: Any, words: Words) -> str:
    if is_blank(value):
        return words("label.none")
    if isinstance(value, list):
        return shorten(words.joined(_value(item, words) for item in value), _LONGEST_VALUE)
    return shorten(as_text(value), _LONGEST_VALUE)
