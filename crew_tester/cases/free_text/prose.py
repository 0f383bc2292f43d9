"""Reading a stretch of prose by the grammar, as many of its pieces at a time as make one clause."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise

from crew_tester.base.language.negation import NEGATION, has_denial
from crew_tester.base.text import fold
from crew_tester.cases.free_text.grammar import is_light, is_unsure, read_tokens
from crew_tester.cases.free_text.phrases import is_remark
from crew_tester.cases.free_text.statement import Said, Setting
from crew_tester.cases.free_text.tokens import Token

_EXCEPTION = re.compile(r"除外|例外|除了|\b(?:except|apart from|aside from|excluding)\b")
_DENIES_A_LIST = re.compile(rf"^(?:{NEGATION}|avoid\b)")
_MARKS = (",", ":", "(", ")")
_MOST_PIECES = 6
_LONGEST_SENTENCE = 500


@dataclass
class Piece:
    text: str
    # None when it was not read, and empty for a remark.
    said: list[Said] | None


def read_prose(text: str, setting: Setting, needs_start: bool = False) -> list[Piece]:
    """`needs_start` is for text after words that were not read, whose list it may go on with."""
    if len(text) > _LONGEST_SENTENCE:
        return [Piece(text, None)]
    tokens = setting.lexer.tokens(text, setting.questions)
    marks = [at for at, token in enumerate(tokens) if _parts_pieces(token, text)]
    spans = [(start + 1, end) for start, end in pairwise([-1, *marks, len(tokens)]) if end > start + 1]
    pieces: list[Piece] = []
    is_denied = False
    while spans:
        start = spans[0][0]
        is_aside = bool(start and pieces) and tokens[start - 1].text == "("
        taken, said = 1, None
        for count in range(1 if is_aside else min(len(spans), _MOST_PIECES), 0, -1):
            clause = tokens[start : spans[count - 1][1]]
            if is_aside:
                said = _read_aside(text, clause, setting, is_denied)
            elif read := _read_clause(text, clause, setting, needs_start):
                taken, (said, needs_start) = count, read
                is_denied = needs_start and any("not" in token.kinds for token in clause)
                break
        end, spans = spans[taken - 1][1], spans[taken:]
        pieces.append(Piece(_whole(text, tokens, start, end), said))
        setting.earlier += said or []
        if said is None:
            needs_start = True
            # Words in brackets may change the rule before them.
            if is_aside:
                pieces[-2].said = None
    return _settled(pieces, text, tokens)


def _parts_pieces(token: Token, text: str) -> bool:
    """An arrow says "so" after a remark."""
    is_after_a_remark = token.text in ("->", "→", "=>") and is_remark(text[: token.start])
    return is_after_a_remark or (token.text in _MARKS and "quotation" not in token.kinds)


def _settled(pieces: list[Piece], text: str, tokens: list[Token]) -> list[Piece]:
    """With what the pieces that were not read do to the others."""
    for piece, following in pairwise(pieces):
        # "Avoid jokes, small talk, and ads" goes on denying.
        goes_on_denying = _DENIES_A_LIST.search(fold(piece.text)) and not has_denial(fold(following.text))
        is_after_an_aside = text[: text.rfind(following.text)].rstrip().endswith((")", "）"))
        if piece.said is None and (goes_on_denying or is_after_an_aside):
            following.said = None
    unread = fold(" ".join(piece.text for piece in pieces if piece.said is None))
    is_qualified = unread and (_EXCEPTION.search(unread) or is_unsure(tokens))
    return [Piece(text, None)] if is_qualified else pieces


def _whole(text: str, tokens: list[Token], start: int, end: int) -> str:
    """With the bracket that closes one of its own."""
    is_open = sum((token.text == "(") - (token.text == ")") for token in tokens[start:end]) > 0
    return text[tokens[start].start : tokens[min(end + is_open, len(tokens)) - 1].end]


def _is_remark(text: str, tokens: list[Token]) -> bool:
    return is_remark(text[tokens[0].start : tokens[-1].end])


def _read_clause(text: str, tokens: list[Token], setting: Setting, needs_start: bool) -> tuple[list[Said], bool] | None:
    if read := read_tokens(text, tokens, setting, needs_start):
        return read
    # "Results:" and the 的商品 after a bracket ask for nothing. 结果正确 by itself does.
    is_heading = re.match(r" *[:：] *\S", text[tokens[-1].end :])
    is_tail = text[: tokens[0].start].rstrip().endswith((")", "）"))
    is_padding = all(is_light(token) and "keep" not in token.kinds for token in tokens) and (is_heading or is_tail)
    return ([], needs_start) if is_padding or _is_remark(text, tokens) else None


def _read_aside(text: str, tokens: list[Token], setting: Setting, is_denied: bool) -> list[Said] | None:
    """Words in brackets are a remark, or say one thing more."""
    if _is_remark(text, tokens):
        return []
    has_own_denial = any("not" in token.kinds for token in tokens)
    if is_denied and not has_own_denial:
        tokens = [replace(tokens[0], text="not", kinds={"not"}, amount=None, end=tokens[0].start), *tokens]
    read = read_tokens(text, tokens, setting, needs_start=False)
    return read[0] if read else None
