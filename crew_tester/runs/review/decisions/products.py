"""The products of one query, together."""

from dataclasses import dataclass, replace
from typing import Self

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.models.finding import EXACT_GRADE, Answer, Finding, OpenQuestion
from crew_tester.base.text import fold, shorten
from crew_tester.judge.ledger import Entry, Ledger, Verdict
from crew_tester.judge.ledger.facts import facts_for
from crew_tester.judge.ledger.fingerprints import fingerprint
from crew_tester.runs.reports.reasons import explanation
from crew_tester.runs.reports.words import Words, percent
from crew_tester.runs.review.answers import NEAR_GRADE, mark_of
from crew_tester.runs.review.decisions.base import Decision, buttons
from crew_tester.runs.review.decisions.findings import question_on
from crew_tester.runs.review.evidence import product_details, shown_reply
from crew_tester.runs.review.judged_run import JudgedTurn
from crew_tester.runs.review.messages import Card, Choice, Mark, ProductRow
from crew_tester.runs.review.suggestions import Suggestions

_GRADES: dict[Mark, int] = {"yes": EXACT_GRADE, "near": NEAR_GRADE, "no": 0}
# More would be answered without being read. The rest come on the next card.
_MOST_PRODUCTS = 20


@dataclass(frozen=True)
class Product:
    turn: JudgedTurn
    question: OpenQuestion
    answer: Answer

    @classmethod
    def asked_in(cls, turn: JudgedTurn, question: OpenQuestion) -> Self:
        facts = fingerprint(facts_for(question, turn.context))
        return cls(turn, replace(question, facts=facts), turn.answers[question])

    @property
    def id(self) -> str:
        return fingerprint([fold(self.question.actual), self.question.facts])


@dataclass
class Products(Decision):
    finding: Finding
    products: dict[str, Product]
    suggestions: Suggestions

    @property
    def _asked(self) -> OpenQuestion:
        return next(iter(self.products.values())).question

    @property
    def key(self) -> object:
        return self._asked.kind, fold(self._asked.expected)

    @property
    def size(self) -> int:
        return len(self.cases) + len(self.products)

    def absorb(self, other: Decision) -> None:
        super().absorb(other)
        if isinstance(other, Products):
            self.products |= {key: each for key, each in other.products.items() if key not in self.products}

    def card(self, words: Words) -> Card:
        rows = [self._row(product, words) for product in list(self.products.values())[:_MOST_PRODUCTS]]
        several = "_all" if len(rows) > 1 else ""
        keys = {"yes": f"match{several}", "no": f"wrong{several}", "near": f"near{several}"}
        title, quote = words("ask.products"), self._asked.expected
        if self._asked.kind == "quality":
            keys = {"yes": f"match{several}", "no": f"mismatch{several}"}
            title, quote = question_on(self.finding, words), ""
        keys |= {"suggested": "suggested"} if any(row.suggested for row in rows) else {}
        own = [product.question.product or 0 for product in self.products.values() if product.turn is self.turn]
        return Card(
            kind=words("kind.model_verdict" if self.is_optional else "kind.products"),
            title=title,
            quote=quote,
            notes=[self._what_a_miss_costs(words)],
            buttons=buttons(words, **keys),
            products=rows,
            reply=shown_reply(self.turn, words, own),
        )

    def _what_a_miss_costs(self, words: Words) -> str:
        context, expected = self.turn.context, self._asked.expected
        codes = {
            each.finding.code
            for each in self.turn.found
            if any(witness.question and witness.question.expected == expected for witness in each.witnesses)
        }
        if codes != {"off_topic"} or context.matches_needed == len(context.names):
            return words("tip.all_must_match")
        is_set = "match_share" in context.settings.model_fields_set
        return words("tip.share_decides" if is_set else "tip.wrong_fails", share=percent(context.settings.match_share))

    def _row(self, product: Product, words: Words) -> ProductRow:
        question, answer = product.question, product.answer
        row = ProductRow(
            id=product.id,
            number=(question.product or 0) + 1 if product.turn is self.turn else 0,
            title=question.actual,
            details=product_details(product.turn, question, words),
            note=explanation(answer, words, question.actual),
        )
        if answer.holds is not None:
            row.suggested = mark_of(answer.holds, answer.grade)
        elif example := self.suggestions.closest(question.expected, question.actual):
            is_the_same = fold(example.title) == fold(question.actual)
            like = words.value(shorten(example.query if is_the_same else example.title, 60))
            row.suggested, row.note = example.mark, words("tip.same" if is_the_same else "tip.like", like=like)
        return row

    def entries(self, choice: Choice, ledger: Ledger, words: Words) -> list[Entry]:
        """Only the products that the page showed, as more may have come up since."""
        if not choice.products or not self.products.keys() >= set(choice.products):
            raise CrewTesterError(words("trouble.gone"))
        entries: list[Entry] = []
        for product in (self.products[key] for key in choice.products):
            mark = choice.action if choice.action in ("yes", "no", "near") else self._row(product, words).suggested
            if mark is None:
                raise CrewTesterError(words("trouble.gone"))
            asked = product.question
            about = {"ask": asked.kind, "expected": asked.expected, "actual": asked.actual, "facts": asked.facts}
            entries.append(Verdict.model_validate(about | {"holds": mark == "yes", "grade": _GRADES[mark]}))
        return entries
