"""A clause as tokens: the grammar's own words by kind, amounts, quotations, and all other words."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache
from itertools import pairwise

from crew_tester.base.language.amounts import Amount
from crew_tester.base.language.bounds import AFTER, BEFORE, RANGE_JOINTS
from crew_tester.base.language.intents import INTENT_WORDS
from crew_tester.base.language.lists import phrases, word_lists
from crew_tester.base.language.mentions import word_cuts
from crew_tester.base.language.names import SUBJECTS
from crew_tester.base.language.numbers import Number, numbers_in
from crew_tester.base.language.things import BRANDS
from crew_tester.base.language.units import Unit, spellings_of, unit_named
from crew_tester.base.text import has_chinese, name_parts
from crew_tester.cases.free_text.spans import NARROW, QUOTATION, unquote
from crew_tester.spec.profile.naming import Naming

_LISTS = word_lists("clauses")
_KINDS: dict[str, set[str]] = defaultdict(set)
for _kind, _words in (
    *((kind, phrases(words)) for kind, words in _LISTS["kinds"].items()),
    *((kind, phrases(words)) for kind, words in _LISTS["directions"].items()),
    *((f"{side}_price", phrases(words)) for side, words in _LISTS["price_ends"].items()),
    *INTENT_WORDS.items(),
    ("before", list(BEFORE)),
    ("after", list(AFTER)),
    ("to", RANGE_JOINTS),
):
    for _word in _words:
        _KINDS[_word].add(_kind)

_BOUNDS = [it for it in _KINDS if len(it) > 1 and _KINDS[it] & {"before", "after", "upper", "lower"}]
_SUBJECT_WORDS = {word for words in SUBJECTS.values() for word in words if len(word) > 1}
_LATIN_WORD = re.compile(r"[a-z_0-9]+(?:(?:[.'-](?=[a-z])|\.(?=\d)|(?<=\d)/(?=\d))[a-z_0-9]+)*")
_COUNTER = re.compile(r" ?[个件条款台张种本双套只瓶盒辆部](?![月小工装人])")
_GRADE = re.compile(r" ?[级匹档段号码]")
_SIGN = re.compile(r"([¥$£€]) ?")
# These are also the names of goods, or parts of them: "flip top", "birthday cards", "tea set".
_ALSO_WORDS = {"goods", "parameter", "sort", "unread", "message", "stray", "count", "title", "between"}


@dataclass
class Token:
    # In lower case, with plain punctuation.
    text: str
    start: int
    end: int
    kinds: set[str] = field(default_factory=set)
    amount: Amount | None = None


class _Phrases:
    """Looked up by their first character, as a pattern of so many is slow to compile."""

    def __init__(self, listed: Iterable[str]) -> None:
        self._by_first: dict[str, list[str]] = defaultdict(list)
        for phrase in sorted(filter(None, listed), key=len, reverse=True):
            self._by_first[phrase[0]].append(phrase)

    def at(self, text: str, start: int) -> str:
        """The longest that stands there, or "". One in Latin letters is never a part of a longer word."""
        if not _is_inside_a_word(text, start):
            for phrase in self._by_first.get(text[start : start + 1], ()):
                if text.startswith(phrase, start) and not _is_inside_a_word(text, start + len(phrase)):
                    return phrase
        return ""


def _is_inside_a_word(text: str, at: int) -> bool:
    return "a" <= text[at - 1 : at] <= "z" and "a" <= text[at : at + 1] <= "z"


class Lexer:
    def __init__(self, naming: Naming) -> None:
        self._naming = naming
        profile = naming.profile
        own = {phrase for phrase in (*naming.phrases, *BRANDS) if _may_be_kept_whole(phrase)}
        self._kept_whole = {*_SUBJECT_WORDS, *own}
        self._phrases = _Phrases({*_KINDS, *self._kept_whole})
        units = [each.unit for each in (*profile.params.values(), *naming.fields) if each.unit]
        self._own_units = {word: unit for unit in units for word in unit.spellings}
        self._units = _Phrases([*spellings_of(), *self._own_units, "p"])
        self.amounts_in = lru_cache(8)(self._amounts_in)

    def _amounts_in(self, text: str) -> list[Amount]:
        numbers = {number.start: number for number in numbers_in(text)}
        starts = (at for at in range(len(text)) if at in numbers or text[at] in "¥$£€半")
        return [token.amount for at in starts if (token := self._amount(text, at, numbers)) and token.amount]

    def tokens(self, text: str, questions: str) -> list[Token]:
        """`questions` is folded. It tells a word of the grammar from the same word in a product's name."""
        plain = "".join(char if len(char.lower()) != 1 else char.lower() for char in text.translate(NARROW))
        quotations = {found.start(): found.end() for found in re.finditer(QUOTATION, text)}
        numbers = {number.start: number for number in numbers_in(plain)}
        tokens: list[Token] = []
        at = 0
        while at < len(text):
            if plain[at].isspace():
                at += 1
                continue
            if at in quotations:
                tokens.append(Token(unquote(text[at : quotations[at]]), at, quotations[at], {"quotation"}))
            else:
                tokens.append(self._token(text, plain, at, numbers))
            at = tokens[-1].end
        _mend_chinese(tokens, plain, questions)
        for token in tokens:
            if token.kinds & _ALSO_WORDS and _is_in_a_name(token, tokens, questions):
                token.kinds.add("word")
        return tokens

    def _token(self, text: str, plain: str, at: int, numbers: dict[int, Number]) -> Token:
        """The longest reading wins."""
        phrase, latin = self._phrases.at(plain, at), _LATIN_WORD.match(plain, at)
        amount = self._amount(plain, at, numbers)
        end = max(at + len(phrase), latin.end() if latin else 0, at + 1)
        if amount and amount.end >= end and at + len(phrase) != amount.end:
            return amount
        # 只出现货 is 只, 出 and 现货.
        rival = self._phrases.at(plain, at + 1) if end == at + 2 and plain[at] in _KINDS else ""
        if len(rival) > 1 and rival in self._kept_whole:
            end = at + 1
        word = plain[at:end]
        kinds = set(_KINDS.get(word, ())) or {"word" if any(map(str.isalnum, word)) else "mark"}
        if word.isascii() and word[0].isalpha():
            kinds = self._to_this_api(text[at:end], kinds)
        return Token(word, at, end, kinds | ({"word"} if word in _SUBJECT_WORDS else set()))

    def _to_this_api(self, written: str, kinds: set[str]) -> set[str]:
        """What a word is when the API has a use of its own for it."""
        word = written.lower()
        if kinds != {"word"}:
            named = self._naming.named(written)
            is_a_param = named and any(each.is_called(word) for each in named.params) and not kinds & {"upper", "lower"}
            is_a_code = word in self._naming.codes and (written.isupper() or not kinds & {"not", "every", "has"})
            return kinds | {"word"} if is_a_param or is_a_code else kinds
        holder, _, step = word.rpartition(".")
        # `results.length` is no parameter.
        if (step == "length" or "goods" in _KINDS.get(holder, ())) and holder and not self._naming.named(written):
            return {"unread"}
        # The name of the API's tool, such as `search_catalog`.
        return {"search"} if "search" in name_parts(written) and not self._naming.named(written) else kinds

    def _amount(self, plain: str, at: int, numbers: dict[int, Number]) -> Token | None:
        sign = _SIGN.match(plain, at)
        start = sign.end() if sign else at
        number = numbers.get(start) or (Number(Decimal("0.5"), at, at + 1) if plain[at] == "半" else None)
        if number is None:
            return None
        counter, unit = (
            _COUNTER.match(plain, number.end),
            self._units.at(plain, after := number.end + plain.startswith(" ", number.end)),
        )
        end = after + len(unit) if unit else number.end
        if counter and end <= counter.end():
            return Token(plain[at : counter.end()], at, counter.end(), {"amount", "counted"}, _amount(number, None))
        # 三星 is a brand, and 一起 no number.
        if has_chinese(plain[start]) and unit in ("", "星") and number.value < 20:
            return None
        if not unit and (grade := _GRADE.match(plain, number.end)):
            return Token(plain[at : grade.end()], at, grade.end(), {"amount", "word"}, _amount(number, None))
        return Token(plain[at:end], at, end, {"amount"}, _amount(number, self._unit_named(sign[1] if sign else unit)))

    def _unit_named(self, word: str) -> Unit | None:
        return self._own_units.get(word) or unit_named("pence" if word == "p" else word)


def _amount(number: Number, unit: Unit | None) -> Amount:
    return Amount(number.value, number.value, unit)


def _may_be_kept_whole(phrase: str) -> bool:
    """Not a label such as 最低利润率, whose bound the grammar must see, nor an English one, which reads as a clause."""
    return has_chinese(phrase) and not any(bound in phrase for bound in _BOUNDS) and not any(map(str.isdecimal, phrase))


def _mend_chinese(tokens: list[Token], plain: str, questions: str) -> None:
    """A character is one of the grammar's words only when it is no part of another word, as 无 is of 无线."""
    doubtful = [
        (token, neighbour)
        for before, after in pairwise(tokens)
        for token, neighbour in ((before, after), (after, before))
        if len(token.text) == 1 and has_chinese(token.text) and "word" not in token.kinds
        if not _stands_apart(token, neighbour, plain, questions)
        if neighbour.kinds == {"word"} and len(neighbour.text) == 1 and before.end == after.start
    ]
    cuts = word_cuts(plain) if doubtful else set()
    for token, neighbour in doubtful:
        # In 都是无谷猫粮, the 无 belongs to the thing.
        opens_a_thing = (
            token.text == "无" and plain[: token.start].endswith(("是", "为")) and neighbour.start > token.start
        )
        if max(token.start, neighbour.start) not in cuts or opens_a_thing:
            token.kinds = (
                {"word"} if token.kinds & {"not", "has", "after", "every"} or opens_a_thing else token.kinds | {"word"}
            )


def _stands_apart(token: Token, neighbour: Token, plain: str, questions: str) -> bool:
    """As 含 does in 不含酒精, and in 含林氏 when the shopper said 林氏."""
    if neighbour.start < token.start:
        return False
    is_asked = plain[token.end : token.end + 2] in questions and plain[token.start : token.end + 1] not in questions
    return "has" in token.kinds and (is_asked or plain[: token.start].endswith("不"))


def _is_in_a_name(token: Token, tokens: list[Token], questions: str) -> bool:
    at = tokens.index(token)
    before, after = tokens[at - 1] if at else None, next(iter(tokens[at + 1 :]), None)
    pairs = [(before, token), (token, after)]
    return any(
        first and second and "word" in first.kinds | second.kinds
        and re.search(rf"{re.escape(first.text)} ?{re.escape(second.text.removesuffix('s'))}", questions)
        for first, second in pairs
    )  # fmt: skip
