"""What the words alone say about a title."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from crew_tester.judge.local.kinds import CATEGORIES, KINDS, families, families_in
from crew_tester.judge.local.title_role import Role, role_of
from crew_tester.judge.local.verdict import LocalVerdict
from crew_tester.judge.local.vocabulary import (
    ACCESSORIES,
    ATTRIBUTES,
    BRANDS,
    CONTRASTS,
    FILLER,
    FOREIGN,
    GIFTS,
    LOOKS,
    NOT_AFTER,
    TITLE_NOT_BEFORE,
)
from crew_tester.judge.local.wanted import Wanted
from crew_tester.judge.local.words import PAUSE, Word, Words, keys, places, spell, split

_SHORT_TITLE = 8


@dataclass
class TitleMatch:
    wanted: Wanted
    title: Words

    def __post_init__(self) -> None:
        self.title = _spaced_like(self.wanted.phrase, self.title)

    def verdict(self) -> LocalVerdict | None:
        """None when the words leave it open, so that a model may look."""
        if not self.wanted.head or not any(word != PAUSE for word in self.title):
            return LocalVerdict(None, "unclear")
        if conflict := self._negated() or self._other_number() or self._other_brand():
            return conflict if self.role or not self._other_language() else LocalVerdict(None, "other_language")
        if self.role and self.role.name == "accessory":
            return LocalVerdict(False, "accessory", self.role.words)
        if self.role and self.role.name == "product" and not self.missing and self.exclusions_confirmed:
            return LocalVerdict(True, "all_words", self.found_words)
        if self._other_language():
            return LocalVerdict(None, "other_language", self.open_words)
        names_a_gift = GIFTS.before(self.wanted.head, len(self.wanted.head))
        return LocalVerdict(None, "unclear", self.open_words) if names_a_gift else None

    @cached_property
    def head(self) -> Words:
        """The title's words for the thing that was asked for, or nothing."""
        head = self.wanted.head
        if not head or not head[0].chinese:
            return head if places(head, self.title) else ()
        pieces = self._pieces(head)
        endings = (head[cut:] for cut in range(len(head) - 1) if places(head[cut:], self.title))
        return next((piece for piece in reversed(pieces) if ATTRIBUTES.remove(piece)), None) or next(endings, ())

    @cached_property
    def role(self) -> Role | None:
        return role_of(self.head, self.wanted.phrase, self.title) if self.head else None

    @cached_property
    def missing(self) -> list[Words]:
        return [term for term in self.wanted.terms if not self._holds(term)]

    @property
    def english(self) -> bool:
        return all(word.key.isascii() for word in self.wanted.phrase + self.title)

    @property
    def found_words(self) -> str:
        return " ".join(spell(term) for term in self.wanted.terms if term not in self.missing)

    @property
    def open_words(self) -> str:
        """The words that keep this from being a match."""
        if self.missing:
            return " ".join(map(spell, self.missing))
        return (self.role.words if self.role else "") or " ".join(map(spell, self.wanted.excluded))

    @property
    def exclusions_confirmed(self) -> bool:
        """The title itself says that it is without each excluded thing."""
        return all(
            any(self._denied(place) for place in self._places(thing[0])) or f"{thing[0].key}less" in keys(self.title)
            for thing in self.wanted.excluded
        )

    @property
    def contrasts(self) -> bool:
        """The title has, say, another colour in place of the one asked for."""
        return any(term[0] in group and any(group.scan(self.title)) for term in self.missing for group in CONTRASTS)

    @property
    def another_kind(self) -> bool:
        """Both name a known kind of product, of different families, and the name asked for is absent."""
        head = self.wanted.head
        asked, offered = families(KINDS.before(head, len(head))), families_in(self.title)
        if self.head or families_in(self.wanted.phrase) & offered:
            return False
        if self.english and any(word.key.endswith(head[0].key) for word in self.title):  # An ashtray is a tray.
            return False
        if self.english and self.found_words and len(self.title) > _SHORT_TITLE:
            return False
        if head[0].chinese and not set(keys(head)) & set(keys(self.title)) and not CATEGORIES.before(head, len(head)):
            may_name_a_model = any(word.key.isascii() and word.key.isalpha() for word in self.title)
            return bool(offered or (asked and not may_name_a_model))
        return bool(asked and offered)

    def _holds(self, term: Words) -> bool:
        if term[0].chinese:
            return bool(self._pieces(term))
        if term == self.wanted.head:
            return bool(self.head)
        found = self._places(term[0])
        if found and term[0] in LOOKS and "with" not in keys(self.wanted.phrase):  # "Blue bag with red handle".
            return "with" not in keys(self.title[: found[0]]) or not any(LOOKS.scan(self.title[: found[0]]))
        return bool(found)

    def _places(self, word: Word) -> list[int]:
        if word.amount is not None:
            return [place for place, other in enumerate(self.title) if word.same_amount(other)]
        return [place for place, other in enumerate(self.title) if other.stem == word.stem]

    def _pieces(self, run: Words) -> list[Words]:
        """Stretches of the title that together spell a run of Chinese, or nothing if some part is absent."""
        if places(run, self.title):
            return [run]
        for cut in range(1, len(run)):
            first, last = run[:cut], run[cut:]
            if len(first) == 1 and first[0] not in ATTRIBUTES:
                continue
            found = places(last, self.title) if len(last) > 1 else self._closely_follows(first, last[0])
            if found and (pieces := self._pieces(first)):
                return [*pieces, last]
            if found:
                break
        return []

    def _closely_follows(self, first: Words, last: Word) -> bool:
        """保温水杯 is a 保温杯. 机 and 器 end too many names to count."""
        if (last not in KINDS and last not in ACCESSORIES) or last.key in "机器":
            return False
        gaps = (self.title[start + 2 : start + 5] for start in places(first[-2:], self.title))
        return any(last in gap and PAUSE not in gap[: gap.index(last)] for gap in gaps)

    def _denied(self, place: int) -> bool:
        start = place
        while start and self.title[start - 1].key in ("a", "an", "the", "any", "added"):
            start -= 1
        return bool(TITLE_NOT_BEFORE.before(self.title, start) or NOT_AFTER.at(self.title, place + 1))

    def _negated(self) -> LocalVerdict | None:
        for thing in self.wanted.excluded:
            spots = [places(thing, self.title)] if thing[0].chinese else [self._places(word) for word in thing]
            also_asked = bool(places(thing, self.wanted.phrase))
            if all(spots) and not also_asked and not any(self._denied(place) for spot in spots for place in spot):
                return LocalVerdict(False, "negated", spell(thing))
        for term in self.wanted.terms:
            starts = places(term[1:] if term[0].key in "带含有" and term[1:] else term, self.title)
            if starts and all(map(self._denied, starts)) and not any(TITLE_NOT_BEFORE.scan(self.wanted.phrase)):
                return LocalVerdict(False, "negated", spell(term))
        return None

    def _other_number(self) -> LocalVerdict | None:
        for before, asked in pairwise((PAUSE, *self.wanted.phrase)):
            if (
                asked.amount is None
                or self._places(asked)
                or Word(asked.key, asked.key, float(asked.key)) in self.title
            ):
                continue
            for previous, offered in pairwise((PAUSE, *self.title)):
                same_slot = bool(asked.dimension) or (previous.key == before.key and before != PAUSE)
                if offered.amount is not None and offered.dimension == asked.dimension and same_slot:
                    return LocalVerdict(False, "other_number", f"{offered.text} ≠ {asked.text}")
        return None

    def _other_brand(self) -> LocalVerdict | None:
        asked = [brand for _, brand in BRANDS.scan(self.wanted.phrase)]
        if not asked or any(places(brand, self.title) for brand in asked):
            return None
        for _, offered in BRANDS.scan(self.title):
            if offered[0].chinese == asked[0][0].chinese:
                return LocalVerdict(False, "other_brand", f"{spell(offered)} ≠ {spell(asked[0])}")
        return None

    def _other_language(self) -> bool:
        scripts = {_script(word) for word in self.title if word.amount is None and word != PAUSE}
        if scripts == {"latin"} and not self.head and any(FOREIGN.scan(self.title)):
            return True
        lacking = {_script(term[0]) for term in self.missing if term[0].amount is None}
        return "other" in lacking or not lacking <= scripts or ("latin" in lacking and len(scripts) > 1)


def _script(word: Word) -> str:
    return "latin" if word.key.isascii() else "chinese" if word.chinese else "other"


def _spaced_like(asked: Words, title: Words) -> Words:
    """The title with `lunchbag` or `lunch bag` written as the query writes it."""
    apart = {
        a.text + b.key: (a, b) for a, b in pairwise(asked) if a.text.isalpha() and not a.chinese and a not in FILLER
    }
    whole = set(keys(asked))
    spaced: list[Word] = []
    for word in title:
        if spaced and word.text.isalpha() and not word.chinese and spaced[-1].text + word.key in whole:
            spaced[-1:] = split(spaced[-1].text + word.text)
        else:
            spaced += apart.get(word.key, (word,))
    return tuple(spaced)
