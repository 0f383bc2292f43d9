"""What the words alone say about a title."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, takewhile

from crew_tester.judge.local.chinese_role import families_of, sold_things
from crew_tester.judge.local.kinds import CATEGORIES, KINDS, LOOSE_FAMILIES, families_in
from crew_tester.judge.local.segments import segments
from crew_tester.judge.local.title_role import names_a_thing, role_of
from crew_tester.judge.local.verdict import LocalVerdict, Role
from crew_tester.judge.local.vocabulary import (
    ACCESSORIES,
    ATTRIBUTES,
    BRANDS,
    CONTRASTS,
    COUNTED,
    EDIBLE_BRANDS,
    FILLER,
    FOREIGN,
    GIFTS,
    IMPLIED_BY,
    LOOKS,
    NOT_AFTER,
    SIZES,
    SPECIES,
    TITLE_NOT_BEFORE,
)
from crew_tester.judge.local.wanted import Wanted
from crew_tester.judge.local.words import PAUSE, Word, Words, keys, places, spell, split

_SHORT_TITLE = 8
_FOOD_AND_ITS_PACKING = {"food", "containers", "bags"}


@dataclass
class TitleMatch:
    wanted: Wanted
    title: Words
    details: Words = ()
    """The product's other fields, which may hold any word but its name."""

    def __post_init__(self) -> None:
        self.title = _spaced_like(self.wanted.phrase, self.title)

    def verdict(self) -> LocalVerdict | None:
        """None when the words leave it open, so that a model may look."""
        if not self.wanted.head or not any(word != PAUSE for word in self.title):
            return LocalVerdict(None, "unclear")
        if (
            conflict := self.negated()
            or self._other_number()
            or self._other_size()
            or self._other_brand()
            or self._other_species()
        ):
            return conflict if self.role or not self._other_language() else LocalVerdict(None, "other_language")
        if self.role and self.role.name == "accessory":
            return LocalVerdict(False, "accessory", self.role.words)
        if self.role and self.role.name == "product" and not self.missing and self.exclusions_confirmed:
            return LocalVerdict(True, "all_words", self.found_words)
        if self._other_language():
            return LocalVerdict(None, "other_language", self.open_words, self.is_suspect)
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
        if not self.head:
            return None
        role = role_of(self.head, self.wanted.phrase, self.title)
        may_be_the_brand = EDIBLE_BRANDS.at(self.head, 0) == self.head and self.families_offered - _FOOD_AND_ITS_PACKING
        return Role("doubtful", spell(self.head)) if may_be_the_brand and role.name != "accessory" else role

    @cached_property
    def missing(self) -> list[Words]:
        lacking = [term for term in self.wanted.terms if not self._holds(term)]
        if not lacking or not self.details:
            return lacking
        fields = TitleMatch(self.wanted, self.details)
        return [term for term in lacking if term == self.wanted.head or not fields._affirms(term)]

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
        lacking = [
            (group, member)
            for group in CONTRASTS
            for _, member in group.scan(self.wanted.phrase)
            if any(member[0] in term for term in self.missing)
            and not (member[0].chinese and places(member, self.title))
        ]
        return any(any(group.scan(self.title)) for group, _ in lacking)

    @cached_property
    def families_offered(self) -> set[str]:
        chinese = {family for _, word in sold_things(self.title) for family in families_of(word)}
        return chinese | families_in(tuple(word for word in self.title if not word.chinese))

    @property
    def is_suspect(self) -> bool:
        """It has a sign of being an accessory or another kind of product, short of proof."""
        if self.role:
            return self.role.name in ("doubtful", "accessory") or self.contrasts
        if self._names_a_category or self._other_language():
            return self.another_kind
        asked = self.wanted.head
        # A 冰霸杯 may be a 保温杯 if it says 保温 too.
        shares_a_word = self.found_words or (len(asked) > 2 and places(asked[:2], self.title))
        if shares_a_word and families_of(asked) & self.families_offered & LOOSE_FAMILIES:
            return self.contrasts
        return self.contrasts or bool(self.families_offered) or any(map(names_a_thing, segments(self.title)))

    @property
    def _names_a_category(self) -> bool:
        return bool(CATEGORIES.before(self.wanted.head, len(self.wanted.head)))

    @property
    def another_kind(self) -> bool:
        """Both name a known kind of product, of different families, and the name asked for is absent."""
        head = self.wanted.head
        asked, offered = families_of(head), self.families_offered
        if self.head or families_in(self.wanted.phrase) & offered:
            return False
        if self.english and any(word.key.endswith(head[0].key) for word in self.title):  # An ashtray is a tray.
            return False
        if self.english and self.found_words and len(self.title) > _SHORT_TITLE:
            return False
        return bool(asked and offered) and not self._names_a_category

    def _affirms(self, term: Words) -> bool:
        starts = places(term, self.title) if term[0].chinese else self._places(term[0])
        return any(not self._denied(start) for start in starts) and (term[0].amount is None or bool(term[0].dimension))

    def _holds(self, term: Words) -> bool:
        if (signs := IMPLIED_BY.get(spell(term))) and any(signs.scan(self.title)):
            return True
        if term[0].chinese:
            return bool(self._pieces(term))
        if term == self.wanted.head:
            return bool(self.head)
        found = self._places(term[0])
        if found and (counts := self._counts_like(term[0])):
            return any(term[0].same_amount(count) for count in counts)
        if found and term == self.wanted.qualifier and term[0] in KINDS and self.head:  # "Floor lamp with table".
            return "with" not in keys(self.title[places(self.head, self.title)[0] : found[0]])
        if found and term[0] in LOOKS and "with" not in keys(self.wanted.phrase):  # "Blue bag with red handle".
            return "with" not in keys(self.title[: found[0]]) or not any(LOOKS.scan(self.title[: found[0]]))
        return bool(found)

    def _places(self, word: Word) -> list[int]:
        if word.amount is not None:
            return [place for place, other in enumerate(self.title) if word.same_amount(other)]
        return [place for place, other in enumerate(self.title) if other.stem == word.stem]

    def _counts_like(self, number: Word) -> list[Word]:
        """The title's numbers for what this one counts: 2 in "2 person tent, 4 stakes" for "4 person tent"."""
        counted = next((after for word, after in pairwise(self.wanted.phrase) if word == number), PAUSE)
        if number.amount is None or number.dimension or counted not in COUNTED:
            return []
        counts: list[Word] = []
        for place in self._places(counted):
            counts += takewhile(lambda word: word.amount is not None, reversed(self.title[:place]))
        return [count for count in counts if not count.dimension]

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

    def negated(self) -> LocalVerdict | None:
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
            counts = self._counts_like(asked)
            if counts and not _spans(counts, asked):
                return LocalVerdict(False, "other_number", f"{counts[0].text} ≠ {asked.text}")
            if (
                asked.amount is None
                or counts
                or self._places(asked)
                or Word(asked.key, asked.key, float(asked.key)) in self.title
            ):
                continue
            if self._in_a_range(asked):
                continue
            for previous, offered in pairwise((PAUSE, *self.title)):
                same_slot = bool(asked.dimension) or _of_one_series((before, asked), (previous, offered))
                if offered.amount is not None and offered.dimension == asked.dimension and same_slot:
                    if previous.amount is not None and not previous.dimension and _spans([previous, offered], asked):
                        break
                    return LocalVerdict(False, "other_number", f"{offered.text} ≠ {asked.text}")
        return None

    def _in_a_range(self, asked: Word) -> bool:
        """What fits "1.5 inch to 2.25 inch" fits 2 inch."""
        numbers = [word for word in self.title if word.key != "to"]
        return bool(asked.dimension) and any(
            low.dimension == high.dimension == asked.dimension and _spans([low, high], asked)
            for low, high in pairwise(numbers)
        )

    def _other_size(self) -> LocalVerdict | None:
        asked = [term[0] for term in self.missing if term[0] in SIZES]
        # A letter beside a number is part of a model's name.
        beside = zip((PAUSE, *self.title), self.title, (*self.title[1:], PAUSE), strict=False)
        offered = [
            word
            for _, word, after in beside
            if word in SIZES and (after.amount is None or len(word.key) > 1 or not self.english)
        ]
        if asked and len(offered) == 1 and self.head:
            return LocalVerdict(False, "other_number", f"{offered[0].text} ≠ {asked[0].text}")
        return None

    def _other_species(self) -> LocalVerdict | None:
        asked = [word for term in self.missing for word in term if word in SPECIES]
        offered = [word for word in self.title if word in SPECIES and asked and word.chinese == asked[0].chinese]
        if offered and asked[0].key not in keys(offered) and self.wanted.head[-1].key in keys(self.title):
            return LocalVerdict(False, "unrelated", self.open_words)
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
        if scripts == {"latin"} and not self.head and any(FOREIGN.scan((*self.title, *self.wanted.phrase))):
            return True
        lacking = {_script(term[0]) for term in self.missing if term[0].amount is None}
        return "other" in lacking or not lacking <= scripts or ("latin" in lacking and len(scripts) > 1)


def _of_one_series(asked: tuple[Word, Word], offered: tuple[Word, Word]) -> bool:
    """Each is a word and its number. S23 and S24 are of one series; X710 and the x4 of a socket are not."""
    (name, number), (other_name, other_number) = asked, offered
    if name == PAUSE or name.key != other_name.key:
        return False
    return name.chinese or len(name.key) > 1 or len(number.text) == len(other_number.text)


def _spans(numbers: list[Word], asked: Word) -> bool:
    """A tent for 3-5 is one for 4."""
    values = [float(number.key) for number in numbers]
    return min(values) <= float(asked.key) <= max(values)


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
