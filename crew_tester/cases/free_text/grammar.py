"""Fitting the patterns to a clause. It is read only when every one of its tokens is accounted for."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from crew_tester.base.text import fold
from crew_tester.cases.free_text.patterns import PATTERNS
from crew_tester.cases.free_text.statement import REMARK, Reading, Said, Setting, Statement
from crew_tester.cases.free_text.tokens import Token
from crew_tester.spec.profile.naming import Named

_MOST_TOKENS = 60
_LIGHT = {"filler", "allowing", "is", "every", "goods", "show", "parameter", "keep", "between"}
# With one of these, a statement stands by itself, and is no further item of a list that was denied.
_OWN_START = {"not", "every", "show", "goods", "is", "parameter", "keep", "say", "message", "sort", "count", "first"}
_OWN_START |= {"ascending", "descending", "search", "chitchat", "blocked", "clarify", "unique", "exactly"}
_LONGEST_NAME, _LONGEST_VALUE, _LONGEST_LIST = 10, 14, 6
# A clause that would take more tries than this is left to a reader.
_MOST_TRIES = 20_000


class _Element(NamedTuple):
    kinds: list[str]
    is_optional: bool


class _Part(NamedTuple):
    """The tokens that one element took."""

    kind: str
    start: int
    end: int
    name: Named | None = None
    values: tuple[str, ...] = ()


_COMPILED = [
    ([_Element(part.rstrip("?").split("|"), part.endswith("?")) for part in pattern.split()], meaning)
    for pattern, meaning in PATTERNS
]


def is_light(token: Token) -> bool:
    return not token.kinds.isdisjoint(_LIGHT)


def read_tokens(text: str, tokens: list[Token], setting: Setting, needs_start: bool) -> tuple[list[Said], bool] | None:
    """What the tokens say, and whether what follows could be a further item of their last statement."""
    is_cut = sum((token.text in ("[", "{")) - (token.text in ("]", "}")) for token in tokens) != 0
    if len(tokens) > _MOST_TOKENS or is_cut or is_unsure(tokens):
        return None
    tokens = tokens[1:] if len(tokens) > 1 and tokens[0].text == "and" else tokens
    read = _Parser(text, tokens).read(0, setting, needs_start) or _read_as_of_all(text, tokens, setting, needs_start)
    return read and ([said for said in read[0] if said is not REMARK], read[1])


def _read_as_of_all(
    text: str, tokens: list[Token], setting: Setting, needs_start: bool
) -> tuple[list[Said], bool] | None:
    """ "Every tent is rated at least 4" holds if every product is. If only some are, the others may be no tents."""
    start = next((at for at, token in enumerate(tokens) if not is_light(token)), 0)
    if not any(token.kinds & {"every", "show"} for token in tokens[:start]):
        return None
    for end in range(start + 1, len(tokens)):
        words = fold(text[tokens[start].start : tokens[end - 1].end]).removesuffix("s")
        if "word" not in tokens[end - 1].kinds or words not in setting.questions or setting.naming.named(words):
            return None
        rest = [*tokens[:start], *tokens[end:]]
        if (read := _Parser(text, rest).read(0, setting, needs_start)) and len(read[0]) == 1:
            (said,) = read[0]
            if isinstance(said, Reading) and list(said.get("products", ())) == ["each"]:
                return [Reading(said, said.is_guess, may_ask_less=not said.is_guess)], read[1]
    return None


def is_unsure(tokens: list[Token]) -> bool:
    """Whether they only allow something, or ask for it on a condition."""
    for at, token in enumerate(tokens):
        # "None may cost more" is a rule, and "what it can do" allows nothing.
        is_plain = any("not" in earlier.kinds or earlier.text == "what" for earlier in tokens[:at])
        # 没货就空着
        is_a_condition = token.text == "就" and any(not is_light(it) and "and" not in it.kinds for it in tokens[:at])
        # 不能都是 denies less than 都不能是.
        is_partly_denied = "every" in token.kinds and _last_that_tells(tokens[:at]) >= {"not"}
        if (
            "unsure" in token.kinds
            or is_a_condition
            or is_partly_denied
            or ("allowing" in token.kinds and not is_plain)
        ):
            return True
    return False


def _last_that_tells(tokens: list[Token]) -> set[str]:
    return next((token.kinds for token in reversed(tokens) if token.kinds.isdisjoint({"filler", "is"})), set())


class _Parser:
    def __init__(self, text: str, tokens: list[Token]) -> None:
        self._text, self._tokens, self._tries = text, tokens, 0
        kinds = {"NAME", "VALUES", "WORDS", "PHRASE"}.union(*(token.kinds for token in tokens))
        self._light = _LIGHT | ({"earlier"} if kinds & {"keep", "absent"} else set())
        self._patterns = [
            (elements, meaning)
            for elements, meaning in _COMPILED
            if all(it.is_optional or not kinds.isdisjoint(it.kinds) for it in elements)
        ]

    def read(self, start: int, setting: Setting, needs_start: bool) -> tuple[list[Said], bool] | None:
        for statement, said, end in self._statements(start, setting):
            following = end
            while following < len(self._tokens) and self._is_joint(following):
                following += 1
            is_last = following == len(self._tokens)
            if needs_start and not _stands_by_itself(statement, said):
                continue
            # With no joint between them, two rules may be one: "no Nike shoes over $50".
            if following == end and not is_last and (statement.is_denied or said.keys().isdisjoint({"intent", "says"})):
                continue
            is_open = "says" in said or (statement.is_denied and "products" in said and not statement.amounts)
            after = replace(setting, earlier=[*setting.earlier, said], subject=statement.name or setting.subject)
            if rest := ([], is_open) if is_last else self.read(following, after, is_open):
                setting.subject = after.subject
                return [said, *rest[0]], rest[1]
        return None

    def _is_joint(self, at: int) -> bool:
        return "and" in self._tokens[at].kinds or self._tokens[at].text in ("/", "|")

    def _statements(self, start: int, setting: Setting) -> Iterator[tuple[Statement, Said, int]]:
        for elements, meaning in self._patterns:
            for fit in self._fit(elements, start, setting):
                parts: dict[str, list[Token]] = {}
                for part in fit:
                    parts.setdefault(part.kind, []).extend(self._tokens[part.start : part.end])
                names, values = [it.name for it in fit if it.name], [value for it in fit for value in it.values]
                denials, last = parts.get("not", []), self._tokens[fit[-1].end - 1]
                # "Without" denies what follows it, and never what went before.
                if len(denials) > 1 or (last in denials and "instead" in last.kinds):
                    continue
                # The words that are passed over at the end belong to this statement, or open the next.
                for end in reversed(list(self._skips(fit[-1].end))):
                    if end < len(self._tokens) and end != fit[-1].end and not self._is_joint(end):
                        continue
                    own, is_whole = self._tokens[start:end], (start, end) == (0, len(self._tokens))
                    statement = Statement(setting, self._text, own, parts, names, values, is_whole)
                    if said := meaning(statement):
                        yield statement, said if said is REMARK else statement.marked(said), end

    def _skips(self, at: int) -> Iterator[int]:
        yield at
        while at < len(self._tokens) and not self._tokens[at].kinds.isdisjoint(self._light):
            at += 1
            yield at

    def _fit(self, elements: list[_Element], start: int, setting: Setting) -> Iterator[list[_Part]]:
        if not elements:
            yield []
            return
        element, *rest = elements
        for at in self._skips(start):
            self._tries += 1
            if at == len(self._tokens) or self._tries > _MOST_TRIES:
                break
            for part in self._take(element.kinds, at, setting):
                yield from ([part, *others] for others in self._fit(rest, part.end, setting))
        if element.is_optional:
            yield from self._fit(rest, start, setting)

    def _take(self, kinds: list[str], at: int, setting: Setting) -> Iterable[_Part]:
        match kinds[0]:
            case "NAME":
                ends = self._word_ends(at, _LONGEST_NAME, {"word", "count", "title"})
                return [
                    _Part("NAME", at, end, it) for end in ends if (it := setting.naming.named(self._written(at, end)))
                ]
            case "WORDS":
                return [_Part("WORDS", at, end) for end in self._word_ends(at, _LONGEST_NAME, {"word"})]
            case "VALUES":
                lists = self._lists(at, setting.questions, _LONGEST_LIST)
                return (_Part("VALUES", at, end, values=tuple(values)) for end, values in lists)
            case "PHRASE":
                return [
                    _Part("PHRASE", at, end) for end in range(at + 1, len(self._tokens) + 1) if self._ends_a_phrase(end)
                ]
        return [_Part(kind, at, at + 1) for kind in kinds if kind in self._tokens[at].kinds][:1]

    def _ends_a_phrase(self, at: int) -> bool:
        stops = {"and", "not", "blocked", "chitchat"}
        return at == len(self._tokens) or not self._tokens[at].kinds.isdisjoint(stops)

    def _written(self, start: int, end: int) -> str:
        return self._text[self._tokens[start].start : self._tokens[end - 1].end]

    def _word_ends(self, start: int, longest: int, kinds: set[str]) -> list[int]:
        """Where a run of words from here can end, the furthest first. Filler may stand inside it."""
        ends = []
        for at, token in enumerate(self._tokens[start : start + longest], start):
            if not token.kinds.isdisjoint(kinds) and (at > start or token.kinds != {"count"}):
                ends.append(at + 1)
            elif at == start or "filler" not in token.kinds or not token.text.isalnum():
                break
        return ends[::-1]

    def _lists(self, start: int, questions: str, most: int) -> Iterator[tuple[int, list[str]]]:
        for end, value in self._values(start, questions):
            following = end
            while following < len(self._tokens) and self._tokens[following].kinds & {"and", "or"}:
                following += 1
            # Chinese has a comma of its own for lists.
            if following > end and most > 1 and self._text[self._tokens[end].start] != "，":
                for at in self._skips(following):
                    if at < len(self._tokens) and all("filler" in token.kinds for token in self._tokens[following:at]):
                        yield from ((last, [value, *rest]) for last, rest in self._lists(at, questions, most - 1))
            yield end, [value]

    def _values(self, start: int, questions: str) -> Iterator[tuple[int, str]]:
        if "quotation" in self._tokens[start].kinds:
            yield start + 1, self._tokens[start].text
        for end in self._word_ends(start, _LONGEST_VALUE, {"word", "amount"}):
            words = self._written(start, end)
            has_filler = any(token.kinds.isdisjoint({"word", "amount"}) for token in self._tokens[start:end])
            # 出 of 出猫粮 may be a part of a word, and is none here.
            ends = (self._tokens[start], self._tokens[end - 1]) if end > start + 1 else ()
            has_filler |= any(len(token.text) == 1 and is_light(token) for token in ends)
            if not has_filler or fold(words) in questions:
                yield end, words


def _stands_by_itself(statement: Statement, said: Said) -> bool:
    return statement.has(*_OWN_START) or "params" in said or bool(statement.names and statement.amounts)
