"""What a product's category adds to its title."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile

from crew_tester.judge.local.chinese_role import is_accessory, sold_things
from crew_tester.judge.local.vocabulary import (
    ACCESSORIES,
    COMES_WITH,
    FORMS,
    MEANT_FOR,
    NOT_ACCESSORIES,
    SURE_ACCESSORIES,
)
from crew_tester.judge.local.words import PAUSE, Words, places, spell, split

_LEVELS = re.compile(r"[>›»|\n]| / ")
_SEVERAL = re.compile(r"[&/,，、和与及]|\band\b", re.IGNORECASE)


@dataclass(frozen=True)
class Listing:
    """A product as the API describes it."""

    title: str
    category: str = ""
    details: tuple[str, ...] = ()

    @cached_property
    def title_words(self) -> Words:
        return split(self.title)

    def without_form(self, asked: Words) -> "Listing":
        """Under 防晒, a 防晒霜 is a 防晒. Under toner, a toner cartridge is a toner."""
        kind, title = next(iter(self.kinds), ()), self.title_words
        forms = (FORMS.at(title, start + len(kind)) for start in (places(kind, title) if kind else ()))
        form = next((spell(form) for form in forms if form and not places(form, asked)), "")
        return replace(self, title=re.sub(re.escape(form), " ", self.title, flags=re.I)) if form else self

    @cached_property
    def other_words(self) -> Words:
        """Those of its other fields. A category of several things, such as 猫粮/狗粮, says nothing of this one."""
        texts = (*map(spell, self.kinds), *self.details)
        return tuple(word for text in texts for word in (*split(text), PAUSE))

    @cached_property
    def kinds(self) -> list[Words]:
        """The levels of its category that name one kind of thing, the narrowest first."""
        levels = reversed(_LEVELS.split(self.category))
        return [words for level in levels if not _SEVERAL.search(level) and (words := split(level))]

    def filed_as_accessory(self, asked: Words) -> str:
        """The category's word for that, unless an accessory is what was asked for."""
        if not self.kinds or any(ACCESSORIES.scan(asked)) or _SEVERAL.search(_LEVELS.split(self.category)[-1]):
            return ""
        return spell(SURE_ACCESSORIES.before(self.kinds[0], len(self.kinds[0])))

    def accessory_in_title(self, asked: Words) -> str:
        """A word that makes it one, whatever it is an accessory of."""
        title = self.title_words
        sold = tuple(takewhile(lambda word: word not in COMES_WITH, title))
        names = [word for _, word in sold_things(title) if is_accessory(word)]
        names += [
            name
            for place, name in ACCESSORIES.scan(sold)
            if not name[0].chinese
            and not NOT_ACCESSORIES.at(sold, place)
            and not NOT_ACCESSORIES.before(sold, place + 1)
        ]
        names += [link for _, link in MEANT_FOR.scan(sold) if link[0].key not in ("for", "fit")]
        return next((spell(name) for name in names if not places(name, asked)), "")
