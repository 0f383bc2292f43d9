"""What a pattern of the grammar matched, and what its meaning may depend on."""

import re
from dataclasses import dataclass, field
from decimal import Decimal

from crew_tester.base.language.amounts import Amount
from crew_tester.base.language.things import is_borne_out
from crew_tester.base.language.units import FRACTION, PERCENT, UNITS
from crew_tester.base.text import fold
from crew_tester.base.values import is_plain_unit
from crew_tester.cases.free_text.merging import Said as Said
from crew_tester.cases.free_text.tokens import Lexer, Token
from crew_tester.spec.profile.described import Described
from crew_tester.spec.profile.measures import PLAIN
from crew_tester.spec.profile.naming import Named, Naming, code_among, code_named

STAR = UNITS["star"]
# A rating "out of 100", or "in tenths".
_ANOTHER_SCALE = re.compile(r"\d\d|tenth|[十百]分")
# What words say that give a reason or a gloss, and ask for nothing.
REMARK: Said = {"criteria": []}


class Reading(Said):
    """What words say, and how surely. `Clause` explains the two marks."""

    def __init__(self, said: Said, is_guess: bool, may_ask_less: bool = False, words: str = "") -> None:
        super().__init__(said)
        self.is_guess, self.may_ask_less, self.words = is_guess, may_ask_less, words


@dataclass
class Setting:
    """What a clause is read beside."""

    naming: Naming
    lexer: Lexer
    # The shopper's questions so far, folded.
    questions: str
    is_follow_up: bool = False
    # What was last named.
    subject: Named | None = None
    earlier: list[Said] = field(default_factory=list)

    def asked(self, amount: Amount) -> list[Amount]:
        """The shopper's own amounts that have the same number."""
        return [each for each in self.lexer.amounts_in(self.questions) if each.low == amount.low]

    def knows(self, words: str) -> bool:
        """Whether the docs or the shopper have these words."""
        return fold(words) in self.naming.phrases or is_borne_out(words, self.questions)


@dataclass
class Statement:
    setting: Setting
    # The whole text, which the tokens point into.
    text: str
    # All that it matched, with the words that were passed over before, between and after.
    tokens: list[Token]
    # By the pattern's element.
    parts: dict[str, list[Token]]
    names: list[Named]
    values: list[str]
    # Whether it is all of its clause.
    is_whole: bool
    # Set by whatever guesses while working out its meaning.
    is_guess: bool = False
    may_ask_less: bool = False
    # Set where more than the words bears out a name that they fit only in part.
    is_named_surely: bool = False

    def marked(self, said: Said) -> Reading:
        is_guess = self.is_guess or (any(named.is_guess for named in self.names) and not self.is_named_surely)
        words = "" if self.is_whole else self.text[self.tokens[0].start : self.tokens[-1].end]
        return Reading(said, is_guess, self.may_ask_less and is_guess == self.is_guess, words)

    def has(self, *kinds: str) -> bool:
        return any(not token.kinds.isdisjoint(kinds) for token in self.tokens)

    def says(self, *words: str) -> bool:
        return any(token.text in words for token in self.tokens)

    def matched(self, *kinds: str) -> list[Token]:
        """The tokens that the pattern's elements took: those of these kinds, or all."""
        taken = [token for tokens in self.parts.values() for token in tokens]
        return [token for token in taken if not kinds or not token.kinds.isdisjoint(kinds)]

    def passes_over(self, kind: str) -> bool:
        return any(kind in token.kinds for token in self.tokens if token not in self.matched())

    def written(self, part: str) -> str:
        tokens = self.parts[part]
        return self.text[tokens[0].start : tokens[-1].end]

    @property
    def is_denied(self) -> bool:
        return "not" in self.parts

    @property
    def is_value_first(self) -> bool:
        return self.parts["VALUES"][0].start < self.parts["NAME"][0].start

    @property
    def which(self) -> str:
        return "none" if self.is_denied else "some" if "some" in self.parts else "each"

    @property
    def name(self) -> Named | None:
        return self.names[0] if self.names else None

    @property
    def amounts(self) -> list[Amount]:
        return [token.amount for token in self.parts.get("amount", []) if token.amount]

    def code_for(self, described: Described, words: str) -> str | None:
        """The code that these words stand for. The start of a code's words only resembles it."""
        codes = self.setting.naming.codes_of(described)
        code = code_among(codes, words)
        self.is_guess |= code is not None and code_named(codes, words) is None
        return code

    def number_for(self, amount: Amount, described: Described, is_identifier: bool) -> int | float | None:
        """The amount in the unit of a parameter or a field. None when that cannot be told."""
        asked = self.setting.asked(amount)
        own, unit = described.unit, amount.unit
        if unit is None and is_identifier:
            return _plain(amount.low)
        unit = unit or next((each.unit for each in asked if each.unit and own and each.unit.per(own)), None)
        # 4.8分 of a rating are stars.
        unit = STAR if unit is UNITS["fen"] and "rating" in described.subjects else unit
        if unit and own:
            scale = unit.per(own)
            return _plain(amount.low * scale) if scale else None
        if unit:
            # 98% may be 98 or 0.98.
            is_in_stars = unit.kind == "rating" and not _ANOTHER_SCALE.search(described.description)
            is_plain = (is_plain_unit(unit) and unit not in (PERCENT, STAR)) or is_in_stars
            return _plain(amount.low) if is_plain else None
        if own == FRACTION:
            return _plain(amount.low) if amount.low <= 1 else None
        if own and own.kind in ("money", PLAIN) and own.size != 1 and amount.low:
            # Beside a price in cents, a bare number is sure only when it is the shopper's own.
            return _plain(amount.low / own.size) if asked else None
        return _plain(amount.low)


def _plain(number: Decimal) -> int | float:
    number = round(number, 6)
    return int(number) if number == int(number) else float(number)
