"""A review in the terminal, with the page's cards and keys."""

import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, TypeVar

from pydantic import ValidationError

from crew_tester.base.text import fold
from crew_tester.commands.cli.console import say
from crew_tester.runs.review.messages import Card, Choice, Condition, Form, Option, Shown, View, Visit
from crew_tester.runs.review.review import Review

# A product's number, a key, and a reason or the words to search for.
_TYPED = re.compile(r"(?P<number>\d{1,9})? *(?P<key>[a-z])(?: +(?P<rest>.*))?", re.I)
_O = TypeVar("_O", bound=Option)


def in_the_terminal(review: Review) -> None:
    with suppress(EOFError):
        _Terminal(review).work()


class _Terminal:
    def __init__(self, review: Review) -> None:
        self._review, self._words = review, review.words
        self._place: dict[str, Any] = {"skipped": [], "with_optional": False}

    def work(self) -> None:
        view = self._visit()
        while True:
            self._show(view)
            while not (typed := _TYPED.fullmatch(self._ask(""))):
                say(self._words("terminal.unknown"), "red")
            key = typed["key"].upper()
            if key == "Q":
                return
            try:
                view = self._act(view, typed["number"], key, typed["rest"] or "") or view
            except ValidationError:
                say(self._words("terminal.too_long"), "red")

    def _ask(self, prompt: str) -> str:
        typed = input(f"{prompt}> ").strip()
        if not sys.stdin.isatty():
            say(typed)
        # A Chinese input method gives wide letters and digits.
        return typed if prompt else re.sub(r"^\d*\s*\S+\s*", lambda start: f"{fold(start[0])} ", typed).strip()

    def _visit(self, **more: Any) -> View:
        view = self._review.visit(Visit(**self._place, **more))
        for line in [*view.done, *view.news]:
            say(line, "green" if line in view.done else "dim")
        if view.problem:
            say(view.problem, "red")
        while view.card is None and view.is_judging and not view.problem:
            view = self._review.visit(Visit(**self._place, judge_more=True))
        return view

    def _act(self, view: View, number: str | None, key: str, rest: str) -> View | None:
        card = view.card
        if card and (action := next((it.action for it in card.buttons if it.key == key), None)):
            rows = [row for row in card.products if number is None or row.number == int(number)]
            if number and not rows:
                say(self._words("label.no_product", number=number), "red")
                return None
            products = [row.id for row in rows if action != "suggested" or row.suggested]
            return self._visit(choice=_choice(card, action=action, products=products, reason=rest))
        if card and card.form and key == "R":
            return self._fill_in(card, card.form)
        if step := {"U": view.undo, "Z": view.redo}.get(key):
            return self._visit(turn=step)
        if key == "F":
            found = self._review.visit(Visit(search=rest)).answers
            chosen = self._pick(found, self._words("terminal.change"))
            return self._visit(withdraw=chosen.value) if chosen else None
        if key == "S":
            self._place["skipped"] = [*self._place["skipped"], card.id] if card else []
        elif key == "O":
            self._place["with_optional"] = True
        else:
            say(self._words("terminal.unknown"), "red")
            return None
        return self._visit()

    def _pick(self, options: Sequence[_O], prompt: str) -> _O | None:
        numbered = {str(at): option for at, option in enumerate(options, 1) if option.value}
        for at, option in enumerate(options, 1):
            say(f"{at if option.value else '':>3}  {option.label}")
        while numbered and (typed := fold(self._ask(prompt))):
            if typed in numbered:
                return numbered[typed]
            say(self._words("terminal.number"), "red")
        return None

    def _fill_in(self, card: Card, form: Form) -> View | None:
        words = self._words
        say(words.labelled(form.title, form.note if form.action == "link" else ""), "bold")
        target = self._pick(form.targets, words("label.field"))
        if not target or not (relation := self._pick(target.relations, words("label.relation"))):
            return None
        values = [self._ask(words("label.scale"))] if form.action == "link" else []
        takes_values = form.action == "rule" and relation.value not in ("present", "absent")
        while takes_values and (value := self._ask(words("terminal.value"))):
            values.append(value)
        condition = Condition(target=target.value, relation=relation.value, values=values)
        choice = _choice(card, action=form.action, conditions=[condition])
        preview = self._review.preview(choice)
        say(preview.problem or f"{preview.rule}\n{preview.effect}", "red" if preview.problem else "yellow")
        is_wanted = not preview.problem and fold(self._ask(words("terminal.save"))) == "y"
        return self._visit(choice=choice) if is_wanted else None

    def _show(self, view: View) -> None:
        words, card = self._words, view.card
        say(f"\n── {' · '.join(filter(None, [*(total.label for total in view.totals), view.progress]))} ──", "bold")
        if card:
            self._show_card(card)
        else:
            say("\n".join([view.ending, *view.stuck]))
        others = {
            "R": card and card.form and card.form.title,
            "S": words("label.skip") if card else view.has_skipped and words("label.unskip"),
            "O": not card and view.optional,
            "U": view.undo and words("label.undo"),
            "Z": view.redo and words("label.redo"),
            "F": words("terminal.find"),
            "Q": words("label.finish"),
        }
        keys = [*((it.key, it.label) for it in (card.buttons if card else [])), *others.items()]
        say("  ".join(f"[{key}] {label}" for key, label in keys if label), "cyan")

    def _show_card(self, card: Card) -> None:
        words = self._words
        for reply in [*card.reply.turns, card.reply]:
            self._show_reply(reply)
        say(" · ".join(filter(None, [card.kind, card.reach])), "dim")
        say("\n  ".join(filter(None, [card.title, card.quote])), "bold")
        for line in [*card.notes, *(f"- {rule}" for rule in card.rules)]:
            say(line, "dim")
        for row in card.products:
            suggested = (
                words.labelled(words("label.suggested"), words(f"label.{row.suggested}")) if row.suggested else ""
            )
            say(f"{row.number:>3}  {words.aside(row.title, words.joined([row.note, suggested], 'semicolon'))}")
            say(f"     {row.details}", "dim")
        if len(card.products) > 1:
            say(words("terminal.pick", number=card.products[0].number), "dim")
        if card.earlier:
            say(card.earlier.answer, "yellow")
            for changed in card.earlier.changed:
                say("\n    ".join([f"  {changed.part}", *changed.lines]))
        if card.proposal:
            preview = self._review.preview(_choice(card, action="confirm"))
            say(
                f"{words.labelled(words('label.proposal'), card.proposal)}\n{preview.problem or preview.effect}",
                "yellow",
            )

    def _show_reply(self, reply: Shown) -> None:
        words = self._words
        for label, text in reply.facts:
            say(words.labelled(label, text.replace("\n", "\n    ")))
        for number, row in enumerate(reply.rows, 1):
            values = (words.labelled(*cell) for cell in zip(reply.columns[1:], row[1:], strict=True) if cell[1])
            say(f"{number:>3}  {''.join(row[:1])}")
            say(f"     {' · '.join(values)}", "dim")
        say()


def _choice(card: Card, **chosen: Any) -> Choice:
    """With the boxes as the page would have them."""
    ignores = [part.value for part in card.parts if not part.chosen]
    everywhere = bool(card.everywhere and card.everywhere.chosen)
    return Choice(decision=card.id, ignores=ignores, everywhere=everywhere, rules=card.rules, **chosen)
