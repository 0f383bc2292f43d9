"""Questions about one product, text or value. An answer holds wherever the same two meet."""

from dataclasses import dataclass
from functools import partial

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.models.finding import EXACT_GRADE, Finding, OpenQuestion
from crew_tester.base.text import fold, shorten
from crew_tester.judge.ledger import Ledger, Verdict
from crew_tester.judge.ledger.facts import facts_for
from crew_tester.judge.ledger.fingerprints import fingerprint
from crew_tester.runs.reports.reasons import explanation
from crew_tester.runs.reports.words import Words, percent
from crew_tester.runs.review.answers import NEAR_GRADE, mark_of
from crew_tester.runs.review.decisions.base import Decision
from crew_tester.runs.review.decisions.findings import model_note, question_on
from crew_tester.runs.review.evidence import product_details, shown_reply
from crew_tester.runs.review.messages import Card, Choice, Mark, ProductRow
from crew_tester.runs.review.suggestions import Suggestions

_GRADES: dict[Mark, int] = {"yes": EXACT_GRADE, "near": NEAR_GRADE, "no": 0}
# More would be answered without being read. The rest come on the next card.
_MOST_PRODUCTS = 20


@dataclass
class TextQuestion(Decision):
    finding: Finding
    asked: OpenQuestion

    def key(self) -> object:
        return self.asked.kind, fold(self.asked.expected), fold(self.asked.actual)

    def card(self, ledger: Ledger, words: Words) -> Card:
        asked = self.asked
        card = Card(
            kind=words("kind.model_verdict" if self.is_optional else "kind.text"),
            title=question_on(self.finding, words),
            quote=asked.actual,
            notes=[model_note(self.turn.answers[asked], words), words("tip.same_text")],
            takes_reason=True,
            reply=shown_reply(self.turn, words, [] if asked.product is None else [asked.product]),
        )
        verdict = partial(Verdict, ask=asked.kind, expected=asked.expected, actual=asked.actual)
        card.offer("yes", words("button.yes"), lambda choice: [verdict(holds=True, reason=choice.reason)])
        card.offer("no", words("button.no"), lambda choice: [verdict(holds=False, reason=choice.reason)])
        return card


@dataclass
class Products(Decision):
    """Those of one query, together."""

    finding: Finding
    asked: OpenQuestion
    suggestions: Suggestions

    def __post_init__(self) -> None:
        facts = fingerprint(facts_for(self.asked, self.turn.context))
        self.products = {fingerprint([fold(self.asked.actual), facts]): (self.turn, self.asked, facts)}

    def key(self) -> object:
        return self.asked.kind, fold(self.asked.expected)

    def card(self, ledger: Ledger, words: Words) -> Card:
        def verdicts(choice: Choice) -> list[Verdict]:
            """Only for the products that the page showed, as more may have come up since."""
            if not choice.products or not self.products.keys() >= set(choice.products):
                raise CrewTesterError(words("trouble.gone"))
            return [self._verdict(product, choice, words) for product in choice.products]

        rows = [self._row(product, words) for product in list(self.products)[:_MOST_PRODUCTS]]
        own = [asked.product or 0 for turn, asked, _ in self.products.values() if turn is self.turn]
        is_a_quality, several = self.asked.kind == "quality", "_all" if len(rows) > 1 else ""
        card = Card(
            kind=words("kind.model_verdict" if self.is_optional else "kind.products"),
            title=question_on(self.finding, words) if is_a_quality else words("ask.products"),
            quote="" if is_a_quality else self.asked.expected,
            notes=[self._what_a_miss_costs(words)],
            products=rows,
            reply=shown_reply(self.turn, words, own),
        )
        card.offer("yes", words(f"button.match{several}"), verdicts)
        card.offer("no", words(f"button.mismatch{several}" if is_a_quality else f"button.wrong{several}"), verdicts)
        if not is_a_quality:
            card.offer("near", words(f"button.near{several}"), verdicts)
        if any(row.suggested for row in rows):
            card.offer("suggested", words("button.suggested"), verdicts)
        return card

    def _what_a_miss_costs(self, words: Words) -> str:
        context = self.turn.context
        codes = {
            each.finding.code
            for each in self.turn.found
            if any(it.question and it.question.expected == self.asked.expected for it in each.witnesses)
        }
        if codes != {"off_topic"} or context.matches_needed == len(context.names):
            return words("tip.all_must_match")
        is_set = "match_share" in context.settings.model_fields_set
        return words("tip.share_decides" if is_set else "tip.wrong_fails", share=percent(context.settings.match_share))

    def _row(self, product: str, words: Words) -> ProductRow:
        turn, asked, _ = self.products[product]
        answer = turn.answers[asked]
        row = ProductRow(
            id=product,
            number=(asked.product or 0) + 1 if turn is self.turn else 0,
            title=asked.actual,
            details=product_details(turn, asked, words),
            note=explanation(answer, words, asked.actual),
        )
        if answer.holds is not None:
            row.suggested = mark_of(answer.holds, answer.grade)
        elif example := self.suggestions.closest(asked.expected, asked.actual):
            is_the_same = fold(example.title) == fold(asked.actual)
            like = words.value(shorten(example.query if is_the_same else example.title, 60))
            row.suggested, row.note = example.mark, words("tip.same" if is_the_same else "tip.like", like=like)
        return row

    def _verdict(self, product: str, choice: Choice, words: Words) -> Verdict:
        _, asked, facts = self.products[product]
        mark = choice.action if choice.action in ("yes", "no", "near") else self._row(product, words).suggested
        if mark is None:
            raise CrewTesterError(words("trouble.gone"))
        about = {"ask": asked.kind, "expected": asked.expected, "actual": asked.actual, "facts": facts}
        return Verdict.model_validate(about | {"holds": mark == "yes", "grade": _GRADES[mark]})
