"""What the words alone say about a title."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from crew_tester.judge.local.chinese_role import sold_things
from crew_tester.judge.local.title_role import SHORT_TITLE, role_of
from crew_tester.judge.local.verdict import LocalVerdict, Role, suspected
from crew_tester.judge.local.vocabulary import (
    ATTRIBUTES,
    BRANDS,
    CONTRASTS,
    EDIBLE_BRANDS,
    FOREIGN,
    IMPLIED_BY,
    KINDS,
    LOOKS,
    NOT_AFTER,
    PACKING,
    TITLE_NOT_BEFORE,
    families_in,
    families_of,
)
from crew_tester.judge.local.wanted import Wanted, read_wanted
from crew_tester.judge.local.words import PAUSE, Word, Words, keys, places, spell, split, stems

_FAR = 4
_WITH, _NO = Word("with", "with"), Word("no", "no")
_FOOD_AND_ITS_PACKING = {"food", "containers", "bags"}


@dataclass
class TitleMatch:
    wanted: Wanted
    title: Words
    details: Words = ()
    """The product's other fields, which may hold any word but its name."""

    def verdict(self) -> LocalVerdict | None:
        """None when the words leave it open, so that a model may look."""
        if not self.wanted.head or not any(word != PAUSE for word in self.title):
            return LocalVerdict(None, "unclear")
        is_foreign = self._other_language()
        conflict = self.negated() or self._other_number() or self._other_brand()
        if conflict and (self.role or not is_foreign):
            return conflict
        if self.role and self.role.name == "accessory":
            return LocalVerdict(False, "accessory", self.role.words)
        if self.role and self.role.name == "product" and not self.missing and self.exclusions_confirmed:
            return LocalVerdict(True, "all_words", self.found_words)
        return LocalVerdict(None, "other_language", self.open_words, self.is_suspect) if is_foreign else None

    @cached_property
    def role(self) -> Role | None:
        """None when the title lacks the name."""
        head = self.wanted.head
        if not places(head, self.title):
            return None
        role = role_of(head, self.wanted.phrase, self.title)
        may_be_the_brand = EDIBLE_BRANDS.at(head, 0) == head and self.families_offered - _FOOD_AND_ITS_PACKING
        return Role("doubtful", spell(head)) if may_be_the_brand and role.name != "accessory" else role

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
        return all(any(_denials(thing[:1], self.title)) for thing in self.wanted.excluded)

    @property
    def contrasts(self) -> bool:
        """The title has, say, another colour or size in place of the one asked for."""
        lacking = [word for term in self.missing for word in term]
        if {word.dimension for word in lacking if word.dimension} & {word.dimension for word in self.title}:
            return True
        return any(
            member[0] in lacking and not places(member, self.title) and any(group.scan(self.title))
            for group in CONTRASTS
            for _, member in group.scan(self.wanted.phrase)
        )

    @cached_property
    def families_offered(self) -> set[str]:
        return {family for kind in _kinds_in(self.title) for family in families_of(kind)}

    @property
    def is_suspect(self) -> bool:
        """It may well be an accessory or another kind of product."""
        if self.role:
            return self.role.name in ("doubtful", "accessory") or self.contrasts
        return self.offers_another_family or not self._other_language()

    @property
    def offers_another_family(self) -> bool:
        """The name is absent, and the title names known kinds of product, none of a family that was asked for."""
        kinds = [kind for kind in _kinds_in(self.title) if not PACKING.before(kind, len(kind))]
        unspaced = "".join(word.text for word in self.title)
        is_spaced_otherwise = any(len(term[0].key) > 2 and term[0].key in unspaced for term in self.missing)  # Ashtray.
        is_related = self.families_offered & families_in(self.wanted.phrase)
        return bool(kinds) and not (self.role or is_spaced_otherwise or is_related)

    def negated(self) -> LocalVerdict | None:
        """The title has what was excluded, or says that it lacks what was asked for."""
        for thing, is_sure in self.wanted.excluded.items():
            if has(thing, self.title, self.wanted.phrase):
                return _conflict(thing, is_sure and bool(self.role and places(thing, self.title, stems)))
        for term in self.wanted.terms:
            part = term[1:] if term[0].key in "带含有" and term[1:] else term
            denied = _denials(part, self.title)
            if denied and all(denied) and not any(TITLE_NOT_BEFORE.scan(self.wanted.phrase)):
                # An acne cream may well be an anti-acne cream.
                return _conflict(term, part != term or bool(places((_WITH, *term), self.wanted.phrase)))
        return None

    def _holds(self, term: Words) -> bool:
        if term == self.wanted.head:
            return self.role is not None
        if (signs := IMPLIED_BY.get(spell(term))) and any(signs.scan(self.title)):
            return True
        if (found := _places(term, self.title)) and not self._is_astray(term, found):
            # "Blue bag with red handle" is no red bag, and "Floor lamp with table" no table lamp.
            picks_the_kind = term[0] in LOOKS or (term == self.wanted.qualifier and term[0] in KINDS)
            name_at = min(places(self.wanted.head, self.title), default=0)
            is_of_an_extra = "with" in keys(self.title[name_at : found[0]]) and "with" not in keys(self.wanted.phrase)
            if not (picks_the_kind and is_of_an_extra) or places(term + self.wanted.head, self.title):
                return True
        is_a_bare_number = term[0].amount is not None and not term[0].dimension
        return not is_a_bare_number and not all(_denials(term, self.details))

    def _is_astray(self, term: Words, found: list[int]) -> bool:
        """The word that picks the kind is far from the name, as any two words may be in a long title."""
        if term != self.wanted.qualifier or term[0].amount is not None or term[0] in BRANDS or term[0] in ATTRIBUTES:
            return False
        gaps = [abs(at - name_at) for at in found for name_at in places(self.wanted.head, self.title)]
        return self.english and len(self.title) > SHORT_TITLE and min(gaps, default=0) > _FAR

    def _other_number(self) -> LocalVerdict | None:
        """Another amount in the same unit, or another number after the same word, as in "iPhone 14"."""
        for name, asked in pairwise((PAUSE, *self.wanted.phrase)):
            # The 6 of "6 x 50 ft" may be 6 ft.
            if asked.amount is None or _places((asked,), self.title) or split(asked.key)[0] in self.title:
                continue
            offered = [
                (before, word)
                for before, word in pairwise((PAUSE, *self.title))
                if word.amount is not None and word.dimension == asked.dimension
                if asked.dimension or (before.key == name.key and (name.chinese or len(name.key) > 1))
            ]
            # A tent for 3-5 is one for 4.
            is_a_range = any(before.key == "to" or (before.amount and not before.dimension) for before, _ in offered)
            sides = {(word.amount or 0) < asked.amount for _, word in offered}
            if len(sides) == 1 and not is_a_range:
                return LocalVerdict(False, "other_number", f"{offered[0][1].text} ≠ {asked.text}")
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
        if scripts == {"latin"} and not self.role and any(FOREIGN.scan((*self.title, *self.wanted.phrase))):
            return True
        lacking = {_script(term[0]) for term in self.missing if term[0].amount is None}
        return "other" in lacking or not lacking <= scripts or ("latin" in lacking and len(scripts) > 1)


def has(thing: Words, text: Words, asked: Words) -> bool:
    """The text has a word of the thing that was not also asked for, and denies none."""
    denials = [_denials(term, text) for term in read_wanted(thing).terms if all(_denials(term, asked))]
    return any(denials) and not any(map(any, denials)) and f"{thing[-1].key}less" not in keys(text)


def _conflict(words: Words, is_sure: bool) -> LocalVerdict:
    return LocalVerdict(False, "negated", spell(words)) if is_sure else suspected(spell(words))


def _kinds_in(title: Words) -> list[Words]:
    chinese = [word for _, word in sold_things(title) if families_of(word)]
    return chinese + [kind for _, kind in KINDS.scan(title) if not kind[0].chinese]


def _places(term: Words, text: Words) -> list[int]:
    """A number by its amount, and an English word by its stem."""
    if term[0].amount is not None:
        return [place for place, word in enumerate(text) if term[0].same_amount(word)]
    return places(term, text, stems)


def _denials(term: Words, text: Words) -> list[bool]:
    """For each mention of the term, whether it is denied, as in "no added sugar", "0% sugar" or "sugar-free"."""
    text = tuple(_NO if w.amount == 0 else w for w in text if w.key not in ("a", "an", "the", "any", "added"))
    return [bool(TITLE_NOT_BEFORE.before(text, at) or NOT_AFTER.at(text, at + 1)) for at in _places(term, text)]


def _script(word: Word) -> str:
    return "latin" if word.key.isascii() else "chinese" if word.chinese else "other"
