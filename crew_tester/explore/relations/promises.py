"""What the docs say, in so many words, of how questions are understood."""

import re
from dataclasses import dataclass

from crew_tester.base.language.lists import word_lists
from crew_tester.base.language.names import spaced
from crew_tester.base.language.negation import has_denial
from crew_tester.base.text import fold
from crew_tester.claims.matching import has_words
from crew_tester.spec.docs import ApiDocs
from crew_tester.spec.profile import Param

_WORDS = {name: re.compile(pattern) for name, pattern in word_lists("questions")["in_docs"].items()}
_ARROW = re.compile(r"""([\w'-]+(?: [\w'-]+){0,2})[`"”]? ?(?:→|->|=>) ?[`"“]?([\w'-]+(?: [\w'-]+){0,2})""")
_QUOTED = re.compile(r"""["“「]([^"“”「」]{1,40})["”」]""")


@dataclass(frozen=True)
class Promises:
    # The sentence that says which filters end when the shopper turns to another product.
    on_a_switch: str
    # With nothing that fits, it may show what comes close.
    may_relax: bool
    # Each word for a product, with the one that it stands for.
    synonyms: list[tuple[str, str]]
    # Shoppers' words that the docs quote.
    phrases: set[str]

    @property
    def starts_afresh(self) -> bool:
        return bool(_WORDS["all"].search(self.on_a_switch)) and not _WORDS["kept"].search(self.on_a_switch)

    def drops(self, param: Param) -> bool:
        """On a switch: no clause keeps it, and one names it or ends all the rest."""
        clauses, names = re.split("[,;]", self.on_a_switch), [spaced(param.name), param.name, *param.words]
        naming = [clause for clause in clauses if any(has_words(clause, name) for name in names)]
        if naming:
            return all(_WORDS["dropped"].search(it) and not _WORDS["kept"].search(it) for it in naming)
        return bool(_WORDS["all"].search(self.on_a_switch))

    def quotes(self, phrase: str) -> bool:
        return fold(phrase) in self.phrases


def promises_in(docs: ApiDocs) -> Promises:
    lines = [fold(line) for section in docs.sections for line in section.text.splitlines()]
    sentences = [sentence for line in lines for sentence in re.split(r"。|\. ", line)]
    clauses = [clause for sentence in sentences for clause in re.split("[,;]", sentence)]
    arrows = (found for sentence in sentences for found in _ARROW.findall(sentence))
    switching = (it for it in sentences if (found := _WORDS["switch"].search(it)) and _ends_filters(it[found.end() :]))
    return Promises(
        next(switching, ""),
        any((found := _WORDS["relax"].search(it)) and not has_denial(it[: found.start()]) for it in clauses),
        # A Chinese word has no space in it, so what stands before one only leads in.
        [(word if word.isascii() else word.split()[-1], meant) for word, meant in arrows],
        {phrase for line in lines for quoted in _QUOTED.findall(line) for phrase in quoted.split("/")},
    )


def _ends_filters(text: str) -> bool:
    found = _WORDS["dropped"].search(text)
    return found is not None and not has_denial(text[: found.start()])
