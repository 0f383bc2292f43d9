"""Clauses, the whole questions that they make, and the cases that hold those."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from random import Random
from typing import TypeVar

from crew_tester.base.language.lists import word_lists
from crew_tester.base.models.case import GENERATED, Case, Language, Rule, Turn
from crew_tester.base.text import fold

MODEL_WRITTEN = "model-written"
RULE = "rule"
T = TypeVar("T")


@dataclass(frozen=True)
class Clause:
    """One wish in words. Chinese text can stand before "的" and the product; English text can follow the product."""

    text: str
    params: dict[str, Rule]
    # An instruction such as a sort order, which only fits at the end.
    closes: bool = False
    # A category, which a product picked at random would contradict.
    replaces_product: bool = False


def frames(kind: str, lang: Language) -> list[str]:
    return list(word_lists("questions")[kind][lang])


def search_question(product: str | None, clauses: Sequence[Clause], lang: Language, random: Random) -> str:
    """Without a product, one of the clauses stands for it."""
    frame = random.choice(frames("search", lang))
    if product is None:
        product = next(clause.text for clause in clauses if clause.replaces_product)
    elif lang == "en" and frame != "{}":
        product = with_article(product)
    wishes = [clause.text for clause in clauses if not (clause.closes or clause.replaces_product)]
    closing = [clause.text for clause in clauses if clause.closes]
    random.shuffle(wishes)
    if lang == "en":
        joined = ", ".join([" ".join([product, *wishes[:1]]), *wishes[1:], *closing])
        joined = re.sub(r"(but not .+), but not", r"\1 and not", joined)
        return frame.format(re.sub(r"(with [^,]+), with", r"\1 and", joined))
    if wishes and "的" not in product and _can_lead(wishes[-1], frame) and random.random() < 0.5:
        product = f"{wishes.pop()}的{product}"
    return "，".join([frame.format(product), *map(_standing_alone, wishes), *closing])


def _can_lead(wish: str, frame: str) -> bool:
    """An umbrella has no 预算, and 要不超过 may be read as "or else, over"."""
    return not wish.startswith(("预算", "不要")) and "要不" not in frame.format(wish)


def _standing_alone(wish: str) -> str:
    return f"{wish}的" if wish.startswith("不要") else wish if len(wish) > 3 else f"要{wish}的"


def with_article(noun: str) -> str:
    """With its article: "a rating", but "headphones" and "furniture"."""
    uncounted = re.search(
        r"(?<![osu])s$|(?:ery|ware|wear|iture|ipment|food|ology|clothing|paper|luggage|\bart|decor|gear)$", noun, re.I
    )
    return noun if uncounted else f"{'an' if re.match('[aeio]|u[mp]|un[^i]', noun, re.I) else 'a'} {noun}"


def case_of(turns: list[Turn], *tags: str, description: str = "") -> Case:
    return Case(id=id_of(turns), turns=turns, tags=[GENERATED, *tags], description=description)


def id_of(turns: list[Turn]) -> str:
    return "gen-" + digest("\n".join(turn.question for turn in turns))


def digest(question: str) -> str:
    return hashlib.sha256(question.encode(errors="replace")).hexdigest()[:10]


def holds_word(text: str, word: str) -> bool:
    """Whether the text has the word, or its plural, and not as a part of a longer English word."""
    return re.search(rf"(?<![a-z]){re.escape(fold(word))}(?:e?s)?(?![a-z])", fold(text)) is not None


def in_turn(lists: Iterable[Iterable[T]]) -> Iterator[T]:
    """The first of each list, then the second of each."""
    return (item for round_ in zip_longest(*lists) for item in round_ if item)
