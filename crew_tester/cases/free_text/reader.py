"""Free-text expectations, turned into the structured written form. What is not surely a rule stays prose."""

import re
from dataclasses import dataclass, field
from typing import Any

from crew_tester.cases.free_text.fragments import KEY, Statement, read_fragment
from crew_tester.cases.free_text.phrases import is_by_meaning, is_lone_intent_word, read_stock
from crew_tester.cases.free_text.spans import NAME, Span, span_of
from crew_tester.cases.free_text.wording import HEAD, Topic, read_wording
from crew_tester.cases.place import Place, shown
from crew_tester.formats.json_text import JsonError, parse_value
from crew_tester.language.amounts import read_amount
from crew_tester.language.negation import NEGATION
from crew_tester.models.case import Expectation
from crew_tester.values import as_list

MAX_CHARS = 20_000

_STRUCTURED = re.compile(rf"""\{{\s*+["']?(?:{"|".join(Expectation.model_fields)})["']?\s*+:""")
_SENTENCE_END = re.compile(r"[;\n。]|(?<!\b[A-Z][a-z])(?<!\.[a-z])(?<!etc)\.(?= )")
_CLAUSE_START = re.compile(r"(?<=,)|(?<![并而])(?=[并而]?且)")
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


def structure(text: str, place: Place) -> dict[str, Any]:
    if len(text) > MAX_CHARS:
        place.report(f"longer than {MAX_CHARS:,} characters. Split the case, or write it as an object.")
        return {}
    text = text.strip()
    if text.startswith("{"):
        try:
            whole = parse_value(text)
        except JsonError as error:
            if _STRUCTURED.match(text) and text.count("{") != text.count("}"):
                place.report(str(error))
                return {}
        else:
            return whole if whole.keys() & Expectation.model_fields.keys() else {"params": whole}
    reader = _Reader(place)
    reader.read(span_of(text))
    return reader.written


@dataclass
class _Clause:
    """What a clause says by rule, and whether it says more than that."""

    said: list[dict[str, Any]] = field(default_factory=list)
    is_prose: bool = False
    # The prose denies or qualifies a rule, so the rules after it in the sentence are not sure either.
    is_hedged: bool = False


class _Reader:
    def __init__(self, place: Place) -> None:
        self.place = place
        self.written: dict[str, Any] = {}
        self.topic: Topic | None = None
        # The phrase that asks for comparison by meaning, and the parameters it is about: None for all.
        self.by_meaning: list[tuple[str, str | None]] = []

    def read(self, text: Span) -> None:
        start = 0
        for sentence in text.cut_at([end.end() for end in _SENTENCE_END.finditer(text.shape)]):
            heading = sentence.strip().shape
            # A line such as "不应出现：" governs all that follows it.
            if heading.endswith(":") and not heading.endswith('":') and _is_unsure(heading):
                self._add_prose(text[start:])
                break
            self._read_sentence(sentence)
            start += len(sentence.text)
        for phrase, key in self.by_meaning:
            params = self.written.get("params")
            only_hint = key is None and not params
            if not _soften(self.written if only_hint else {"params": params}, key) and (key or not self.written):
                self._merge({"criteria": [phrase]})

    def _read_sentence(self, sentence: Span) -> None:
        clauses = sentence.cut_at([start.start() for start in _CLAUSE_START.finditer(sentence.shape)])
        openings = [clause.strip(_MARKS).shape for clause in clauses]
        prose_start: int | None = None
        start, is_hedged = 0, False
        for clause, opening, following in zip(clauses, openings, [*openings[1:], ""], strict=True):
            is_hedged = is_hedged or bool(_CONDITION.search(opening) or _ALTERNATIVE.match(following))
            is_listed = prose_start is not None and is_lone_intent_word(opening)
            read = _Clause(is_prose=True) if is_hedged or is_listed else self._read_clause(clause.strip(_MARKS))
            is_hedged = is_hedged or read.is_hedged
            for said in read.said:
                self._merge(said)
            if read.is_prose and prose_start is None:
                prose_start = start
            elif read.said and not read.is_prose and prose_start is not None:
                self._add_prose(sentence[prose_start:start])
                prose_start = None
            start += len(clause.text)
        if prose_start is not None:
            self._add_prose(sentence[prose_start:])

    def _read_clause(self, clause: Span) -> _Clause:
        clause = _after_lead_in(clause)
        if not clause.has_words:
            return _Clause()
        earlier, self.topic = self.topic, None
        opening, *statements = clause.cut_at(_statement_starts(clause.shape))
        read = _Clause()
        if earlier and self._read_statement(opening, read, earlier):
            opening = opening[:0]
        if not self._read_remark(opening, read):
            if statements and _is_unsure(opening.shape):
                return _Clause(is_prose=True, is_hedged=True)
            read.is_prose = True
        for statement in statements:
            if not self._read_statement(statement, read, None):
                read.is_prose = True
            # `"a": 1 but not "b": 2`
            if read.is_prose and statement is not statements[-1] and _is_unsure(statement.shape):
                return _Clause(is_prose=True, is_hedged=True)
        return read

    def _read_statement(self, span: Span, read: _Clause, earlier: Topic | None) -> bool:
        statement: Statement | None
        if wording := read_wording(span, earlier):
            statement, self.topic = wording
        else:
            statement = read_fragment(span, self.place, after_prose=read.is_prose)
        if statement is None:
            return False
        said, rest = statement
        if rest.shape.lstrip().startswith("(") and is_by_meaning(rest.shape):
            _soften(said, None)
        elif not self._read_remark(rest, read):
            read.is_prose = True
        read.said.append(said)
        return True

    def _read_remark(self, span: Span, read: _Clause) -> bool:
        """Whether the span is nothing but stock phrases and words that join rules."""
        remark = _after_lead_in(span)
        if not remark.has_words:
            return True
        named = re.match(NAME, remark.shape)
        if is_by_meaning(remark.shape):
            self.by_meaning.append((remark.text, None))
        elif named and is_by_meaning(remark.shape[named.end() :]):
            self.by_meaning.append((remark.text, named[0]))
        elif stock := read_stock(remark.shape):
            read.said += stock
        else:
            return False
        return True

    def _add_prose(self, prose: Span) -> None:
        if prose.has_words:
            self._merge({"criteria": [prose.strip(_MARKS).text]})

    def _merge(self, said: dict[str, Any]) -> None:
        _merge(self.written, said, self.place)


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


def _merge(written: dict[str, Any], said: dict[str, Any], place: Place) -> None:
    for key, value in said.items():
        if key in ("contains", "not_contains", "criteria") and place.path.rpartition(".")[2] != "params":
            if not isinstance(written.setdefault(key, []), list):
                written[key] = [written[key]]
            written[key] += as_list(value)
        elif key not in written:
            written[key] = value
        elif isinstance(value, dict) and isinstance(written[key], dict):
            _merge(written[key], value, place.at(key))
        elif key in ("min", "max") and place.path.endswith("count") and type(value) is type(written[key]) is int:
            written[key] = (max if key == "min" else min)(written[key], value)
        elif written[key] != value or type(written[key]) is not type(value):
            place.at(key).report(f"is given as both {shown(written[key])} and {shown(value)}. Keep one.")
