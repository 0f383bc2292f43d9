"""Whole questions, and the cases that hold them."""

import hashlib
import re
from collections.abc import Sequence
from random import Random

from crew_tester.generation.facets import Clause
from crew_tester.generation.quantities import with_article
from crew_tester.language.lists import word_lists
from crew_tester.models.case import Case, Expectation, Language, Turn
from crew_tester.text import fold

_FRAMES, _BLOCKED_FRAMES, CHITCHAT = (word_lists("questions")[kind] for kind in ("search", "blocked", "chitchat"))


def search_question(product: str | None, clauses: Sequence[Clause], lang: Language, random: Random) -> str:
    """Without a product, one of the clauses stands for it."""
    frame: str = random.choice(_FRAMES[lang])
    if product is None:
        product = next(clause.text for clause in clauses if clause.replaces_product)
    elif lang == "en" and frame != "{}":
        product = with_article(product)
    wishes = [clause.text for clause in clauses if not (clause.closes or clause.replaces_product)]
    closing = [clause.text for clause in clauses if clause.closes]
    random.shuffle(wishes)
    if lang == "en":
        joined = ", ".join([" ".join([product, *wishes[:1]]), *wishes[1:], *closing])
        return frame.format(re.sub(r"(with [^,]+), with", r"\1 and", joined))
    if wishes and "的" not in product and random.random() < 0.5:
        product = f"{wishes.pop()}的{product}"
    return "，".join([frame.format(product), *(wish if len(wish) > 3 else f"要{wish}的" for wish in wishes), *closing])


def blocked_questions(words: Sequence[str], lang: Language, random: Random) -> list[str]:
    """Every word once, then every word again in another sentence."""
    frames = _BLOCKED_FRAMES[lang]
    words = random.sample(words, len(words))
    return [
        frames[(at + turn) % len(frames)].format(word) for turn in range(len(frames)) for at, word in enumerate(words)
    ]


def case_of(question: str, expected: Expectation, tags: list[str]) -> Case:
    return Case(id=f"gen-{digest(question)}", turns=[Turn(question=question, expected=expected)], tags=tags)


def digest(question: str) -> str:
    return hashlib.sha256(question.encode(errors="replace")).hexdigest()[:10]


def holds_word(text: str, word: str) -> bool:
    """Whether the text has the word, or its plural, and not as a part of a longer English word."""
    return re.search(rf"(?<![a-z]){re.escape(fold(word))}(?:e?s)?(?![a-z])", fold(text)) is not None
