"""Free text, cut into clauses. Each is read as `key: value` or as the hint's wording, else by the grammar."""

import re
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, TypeGuard

from crew_tester.base.language.amounts import read_amount
from crew_tester.base.language.negation import NEGATION
from crew_tester.base.language.things import is_a_kind_of_product
from crew_tester.base.models.case import Clause
from crew_tester.base.text import fold
from crew_tester.cases.free_text.fragments import KEY, Fragment, read_fragment, read_object
from crew_tester.cases.free_text.grammar import is_light
from crew_tester.cases.free_text.merging import merge, settled
from crew_tester.cases.free_text.phrases import is_by_meaning, read_guard
from crew_tester.cases.free_text.prose import Piece, read_prose
from crew_tester.cases.free_text.spans import NAME, Span, span_of
from crew_tester.cases.free_text.statement import Reading, Said, Setting
from crew_tester.cases.free_text.wording import HEAD, Topic, read_wording

_SENTENCE_END = re.compile(r"[;\n。]|(?<!\b[A-Z][a-z])(?<!\.[a-z])(?<!etc)(?<![mM]ax)(?<![mM]in)(?<!approx)\.(?= )")
_CLAUSE_START = re.compile(r"(?<=,)|(?<![并而])(?=[并而]?且)")
# `min=max=1800`
_CHAIN = re.compile(rf"({NAME}) ?= ?({NAME}) ?= ?(\d[\d.]*+)")
# `brands: Bosch, Alder`
_PROPER_NAME = r"[A-Z][\w&'-]{0,30}+(?: [A-Z][\w&'-]{0,30}+){0,3}+"
_BARE_LIST = re.compile(
    rf"(?P<key>{NAME})(?P<sign> ?[:=] ?)(?P<names>{_PROPER_NAME}(?:, ?{_PROPER_NAME}){{1,9}})(?! *[\w=:'-])"
)
_SETS_THE_SCENE = re.compile(r"(?:GIVEN|WHEN|Given|When) [^,]*")
_THEN = re.compile(r"^ *(?:THEN|Then) ", re.MULTILINE)
_MARKS = " \n,;。"
# Words that lead into a rule and add nothing to it.
_LEAD_IN = re.compile(
    r"(?:[ {}()\[\]*:&、-]|[并而]?且|并|同时|以及|和|确保|(?:期望|预期)(?:结果)?"
    r"|(?:搜索)?参数(?:映射)?中?应?(?:包含|[为是有])?|应?(?:解析|识别|提取)出"
    r"|(?:and|also|with|expect(?:ed|s)?(?: result)?|(?:search )?parameters(?: are| include)?)\b"
    r"|params *+:(?! *+\{))*+",
    re.IGNORECASE,
)
_HEDGE = re.compile(rf"{NEGATION}|[勿或除]|禁止|避免|可以|可能|比如|例如|\b(?:or|may|can|avoid)\b", re.I)
_CONDITION = re.compile(
    r"^(?:如果|假如|若|除非|否则|(?:if|when|unless|otherwise)\b)|(?:时|时候|的话|情况下):?$", re.IGNORECASE
)
_ALTERNATIVE = re.compile(r'(?:或|or\b)(?! *+")', re.IGNORECASE)


@dataclass
class _Clause:
    """What a clause says by `key: value` or by wording, and whether it says more than that."""

    said: list[Said] = field(default_factory=list)
    is_prose: bool = False
    # The prose denies or qualifies a rule, so the rules after it in the sentence are not sure either.
    is_hedged: bool = False
    is_conditional: bool = False
    problem: str = ""


class Reader:
    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        self.problems: list[str] = []
        self.clauses: list[Clause] = []
        self.topic: Topic | None = None
        # The phrase that asks for comparison by meaning, and the parameters it is about: None for all.
        self.by_meaning: list[tuple[str, str | None]] = []

    def read(self, written: str) -> list[Clause]:
        if whole := read_object(written, self.setting):
            return [Clause(text=written, said=whole)]
        listed = _BARE_LIST.sub(lambda found: _in_brackets(found, self.setting), _CHAIN.sub(r"\1=\3, \2=\3", written))
        text, start = span_of(listed.replace(" THEN ", "\nTHEN ")), 0
        for sentence in text.cut_at([end.end() for end in _SENTENCE_END.finditer(text.shape)]):
            heading = sentence.strip().shape
            # A line such as "不应出现：" governs all that follows it.
            if heading.endswith(":") and not heading.endswith('":') and _is_unsure(heading):
                self._add_criterion(text[start:])
                break
            if _SETS_THE_SCENE.fullmatch(sentence.strip(_MARKS).shape) and _THEN.search(text.shape, start):
                self._add(sentence.strip(_MARKS).text, [])
            elif guard := read_guard(sentence.strip(_MARKS)):
                # Its list may have commas, which would part it into clauses.
                self._add(sentence.strip(_MARKS).text, [guard])
            else:
                self._read_sentence(sentence)
            start += len(sentence.text)
        said = [clause.said for clause in self.clauses if clause.said]
        for phrase, key in self.by_meaning:
            has_params = key is not None or any("params" in each for each in said)
            softened = [_soften(each, key) for each in said if "params" in each or not has_params]
            if not any(softened) and (key or not said):
                self.clauses.append(Clause(text=phrase, said={"criteria": [phrase]}))
        return self.clauses

    def _read_sentence(self, sentence: Span) -> None:
        spans = sentence.cut_at([start.start() for start in _CLAUSE_START.finditer(sentence.shape)])
        openings = [span.strip(_MARKS).shape for span in spans]
        clauses: list[tuple[Span, _Clause]] = []
        is_hedged = False
        for span, opening, following in zip(spans, openings, [*openings[1:], ""], strict=True):
            is_hedged = is_hedged or bool(_CONDITION.search(opening) or _is_alternative(opening, following))
            read = _Clause(is_prose=True, is_conditional=True) if is_hedged else self._read_clause(span.strip(_MARKS))
            read.problem = self.problems.pop() if self.problems else ""
            is_hedged = is_hedged or read.is_hedged
            clauses.append((span, read))
        for is_prose, group in groupby(clauses, lambda clause: clause[1].is_prose):
            run = list(group)
            if is_prose:
                self._read_prose(run)
            else:
                for span, read in run:
                    self._add(span.strip(_MARKS).text, read.said)

    def _read_prose(self, run: list[tuple[Span, _Clause]]) -> None:
        prose = Span(*("".join(getattr(span, side) for span, _ in run) for side in ("text", "shape"))).strip(_MARKS)
        is_conditional, text = any(read.is_conditional for _, read in run), prose.text.rstrip(".。")
        pieces = [Piece(text, None)] if is_conditional else read_prose(text, self.setting)
        is_read = all(piece.said is not None for piece in pieces)
        for piece in pieces:
            # The whole sentence is otherwise a question, so a guess at a piece of it would only be one more.
            said = [each for each in piece.said or [] if is_read or not _is_a_guess(each)]
            if said or piece.said == []:
                self._add(piece.text, said)
        if not is_read:
            for span, read in run:
                if read.said and not any(piece.said for piece in pieces):
                    self._add(span.strip(_MARKS).text, read.said)
            self._add_criterion(prose, next((read.problem for _, read in run if read.problem), ""))

    def _add(self, text: str, said: list[Said]) -> None:
        if not any(map(str.isalnum, text)):
            return
        self.setting.earlier += said
        together: Said = {}
        if clashes := [clash for each in said if not _is_unsure_reading(each) for clash in merge(together, each)]:
            self.clauses.append(Clause(text=text, said={"criteria": [text]}, problem=clashes[0]))
            return
        unsure = list(filter(_is_unsure_reading, said))
        if len(unsure) < len(said) or not said:
            self.clauses.append(Clause(text=text, said=together))
        self.clauses += [_unsure_clause((len(said) > 1 and each.words) or text, each) for each in unsure]

    def _add_criterion(self, prose: Span, problem: str = "") -> None:
        if prose.has_words:
            text = prose.strip(_MARKS).text
            self.clauses.append(Clause(text=text, said={"criteria": [text]}, problem=problem))

    def _read_clause(self, clause: Span) -> _Clause:
        clause = _after_lead_in(clause)
        if not clause.has_words:
            return _Clause()
        earlier, self.topic = self.topic, None
        if guard := read_guard(clause):
            return _Clause([guard])
        opening, *statements = clause.cut_at(_statement_starts(clause.shape))
        read = _Clause()
        if earlier and self._read_statement(opening, read, earlier):
            opening = opening[:0]
        if statements and _is_unsure(opening.shape):
            return _Clause(is_prose=True, is_hedged=True)
        if not self._read_remark(opening, read, is_alone=not statements):
            read.is_prose = True
        for statement in statements:
            if not self._read_statement(statement, read, None):
                read.is_prose = True
            # `"a": 1 but not "b": 2`
            if read.is_prose and statement is not statements[-1] and _is_unsure(statement.shape):
                return _Clause(is_prose=True, is_hedged=True)
        return read

    def _read_statement(self, span: Span, read: _Clause, earlier: Topic | None) -> bool:
        statement: Fragment | None
        if wording := read_wording(span, earlier):
            statement, self.topic = wording
        else:
            statement = read_fragment(span, self.setting, self.problems, after_prose=read.is_prose)
        if statement is None:
            return False
        said, rest = statement
        if rest.shape.lstrip().startswith("(") and is_by_meaning(rest.shape):
            _soften(said, None)
        elif not self._read_remark(rest, read):
            read.is_prose = True
        read.said.append(said)
        name = next(iter(said.get("params", ())), None)
        self.setting.subject = self.setting.naming.named(name) if name else self.setting.subject
        return True

    def _read_remark(self, span: Span, read: _Clause, is_alone: bool = False) -> bool:
        """Whether the words beside a statement are accounted for. A clause with no statement is prose."""
        remark = _after_lead_in(span)
        if not remark.has_words:
            return True
        named = re.match(NAME, remark.shape)
        if is_by_meaning(remark.shape):
            self.by_meaning.append((remark.text, None))
        elif named and is_by_meaning(remark.shape[named.end() :]):
            self.by_meaning.append((remark.text, named[0]))
        elif is_alone:
            return False
        elif not self._is_padding(remark.text.rstrip(".。")):
            pieces = read_prose(remark.text.rstrip(".。"), self.setting, needs_start=True)
            if any(piece.said is None for piece in pieces):
                return False
            read.said += [said for piece in pieces for said in piece.said or []]
        return True

    def _is_padding(self, text: str) -> bool:
        """As in `inStock=true is sent in filters`."""
        tokens = self.setting.lexer.tokens(text, "")
        return all(is_light(token) and token.kinds.isdisjoint({"goods", "every"}) for token in tokens)


def _is_a_guess(said: Said) -> TypeGuard[Reading]:
    return isinstance(said, Reading) and said.is_guess


def _is_unsure_reading(said: Said) -> TypeGuard[Reading]:
    return isinstance(said, Reading) and (said.is_guess or said.may_ask_less)


def _unsure_clause(text: str, reading: Reading) -> Clause:
    said, guess = ({"criteria": [text]}, settled(reading, None)) if reading.is_guess else (dict(reading), None)
    return Clause(text=text, said=said, guess=guess, may_ask_less=reading.may_ask_less)


def _in_brackets(found: re.Match[str], setting: Setting) -> str:
    """Its commas part no clauses if the parameter takes a list, and the shopper said each name."""
    named = setting.naming.named(found["key"])
    takes_a_list = named and len(named.params) == 1 and named.params[0].kind in ("list", None)
    names = [fold(name) for name in found["names"].split(",")]
    are_values = all(name in setting.questions and not is_a_kind_of_product(name) for name in names)
    return f"{found['key']}{found['sign']}[{found['names']}]" if takes_a_list and are_values else found[0]


def _is_alternative(opening: str, following: str) -> bool:
    """The "or" of a list of three, "A, B, or C", leaves the sentence sure."""
    return _ALTERNATIVE.match(following) is not None and (len(opening.split()) > 1 or not opening.isascii())


def _after_lead_in(span: Span) -> Span:
    lead_in = _LEAD_IN.match(span.shape)
    return span[lead_in.end() :] if lead_in else span


def _is_unsure(shape: str) -> bool:
    return bool(_HEDGE.search(shape) or _CONDITION.search(shape.strip()))


def _statement_starts(shape: str) -> list[int]:
    heads = {head.start(): True for head in HEAD.finditer(shape)}
    keys = {key.start(): key[0].startswith('"') for key in KEY.finditer(shape)}
    starts, in_wording = [], False
    for start, is_sure in sorted((keys | heads).items()):
        # In `hint contains price: 5`, the colon is part of the wording.
        if is_sure or not in_wording:
            starts.append(start)
            in_wording = start in heads
    return starts


def _soften(written: dict[str, Any], only: str | None) -> bool:
    """Turns text that must be equal, or the one wording of a hint, into `means`. Says whether there was any."""
    params = written.get("params")
    if isinstance(params, dict):
        texts = [key for key, value in params.items() if _is_wording(value)]
        softened = {key: {"means": params[key]} for key in texts if only in (None, key)}
        params.update(softened)
        return bool(softened)
    for subject in ("hint", "thinking"):
        rule = written.get(subject)
        if isinstance(rule, dict) and isinstance(rule.get("contains"), list) and len(rule["contains"]) == 1:
            rule["means"] = rule.pop("contains")[0]
            return True
    return False


def _is_wording(value: Any) -> bool:
    return isinstance(value, str) and any(map(str.isalpha, value)) and not read_amount(value)
