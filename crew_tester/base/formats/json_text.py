"""Reading JSON as people type it. Comments and trailing commas are forgiven; nothing is ever completed."""

import json
import math
import re
from collections import Counter
from typing import Any

from crew_tester.base.messages import marked, tr
from crew_tester.base.text import shorten

MAX_DEPTH = 32
# json5 takes some seconds for this much.
MAX_JSON5_CHARS = 1_000_000

_STRING = r""""(?:[^"\\]++|\\.)*+"?|'(?:[^'\\]++|\\.)*+'?"""
_COMMENT = re.compile(rf"{_STRING}|//[^\n]*+|/\*.*?(?:\*/|\Z)", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*+[\]}}])", re.DOTALL)
_UP_TO_A_MARK = re.compile(rf"""(?:[^"'\[\]{{}},]++|{_STRING})*+(.?)""", re.DOTALL)
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")


class JsonError(ValueError):
    def __init__(self, message: str, line: int = 0) -> None:
        """A mistake with no line is in a value, and leaves the text after it readable."""
        super().__init__(message)
        self.line = line


def parse_value(text: str) -> Any:
    return Document(text).parse()


class Document:
    """A text whose list is found before it is parsed, so that a long one can be read item by item.

    The list is the outermost value, or stands under `list_key` in that.
    """

    def __init__(self, text: str, list_key: str | None = None) -> None:
        # With comments turned into spaces, so that offsets hold for both.
        self.bare = _COMMENT.sub(self._blank, text) if "//" in text or "/*" in text else text
        # Where the list's two brackets stand, and the commas between them. Empty if there is no whole list.
        self.cuts = self._cuts(list_key)

    def parse(self, start: int = 0, end: int | None = None) -> Any:
        text = self.bare[start:end]
        if re.search(r",\s*+[\]}]", text):
            text = _TRAILING_COMMA.sub(lambda found: found[1] or " ", text)
        try:
            value = _DECODER.decode(text)
        except json.JSONDecodeError as error:
            if end is None:
                _refuse_misplaced_end(error)
            value = self._parse_json5(text, start, error.pos)
        return _whole_characters(value) if _SURROGATE_ESCAPE.search(text) else value

    @staticmethod
    def _blank(token: re.Match[str]) -> str:
        if token[0].startswith("/*") and not token[0][2:].endswith("*/"):
            raise JsonError(tr("a comment is never closed. End it with */."), _line_at(token.string, token.start()))
        return re.sub(r"[^\n]", " ", token[0]) if token[0][0] == "/" else token[0]

    def _cuts(self, list_key: str | None) -> list[int]:
        cuts: list[int] = []
        depth, list_depth, is_closed = 0, None, False
        for found in _UP_TO_A_MARK.finditer(self.bare):
            mark = found[1]
            if mark in ("[", "{"):
                depth += 1
                if depth > MAX_DEPTH:
                    message = tr("nested more than {depth} deep. Flatten it.", depth=MAX_DEPTH)
                    raise JsonError(message, _line_at(self.bare, found.end()))
                if not cuts and mark == "[" and (depth == 1 or (depth == 2 and _key_before(found[0]) == list_key)):
                    cuts, list_depth = [found.start(1)], depth
            elif mark:
                if depth == list_depth and not is_closed:
                    cuts.append(found.start(1))
                    is_closed = mark != ","
                depth -= mark != ","
        return cuts if is_closed else []

    def _parse_json5(self, text: str, start: int, mistake_at: int) -> Any:
        if len(self.bare) <= MAX_JSON5_CHARS:
            import json5

            try:
                return json5.loads(text, **_OPTIONS)
            except JsonError:
                raise
            except (ValueError, RecursionError) as error:
                if place := re.match(r"<string>:(\d+) .* column (\d+)", str(error), re.DOTALL):
                    mistake_at = (
                        sum(len(line) + 1 for line in text.split("\n")[: int(place[1]) - 1]) + int(place[2]) - 1
                    )
        at = start + mistake_at
        before, after = self.bare[:at].rpartition("\n")[2], self.bare[at : at + 16].partition("\n")[0]
        message = marked(
            "not JSON at column {column}, near `{near}`. "
            "Look for a missing comma, quote or bracket, or a full-width one; write a quote inside text as "
            '\\".'
        )
        raise JsonError(
            tr(message, column=len(before) + 1, near=(before[-15:] + after).strip()), _line_at(self.bare, at)
        )


def _key_before(opening: str) -> str:
    return opening.strip("\"':[ \t\n")


def _line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def _refuse_misplaced_end(error: json.JSONDecodeError) -> None:
    if error.pos >= len(error.doc.rstrip()) or error.msg.startswith("Unterminated string"):
        message = marked(
            "at column {column}, the JSON is cut short. Restore the rest, or close the open quotes and brackets."
        )
        raise JsonError(tr(message, column=error.colno), error.lineno)
    if error.msg == "Extra data" and error.doc[error.pos] == "{":
        raise JsonError(
            tr("more JSON follows the end. Put it all in one [...], or end the name in .jsonl."), error.lineno
        )


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    built = dict(pairs)
    if len(built) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise JsonError(tr('the key "{key}" stands twice in one object. Keep one.', key=shorten(key)))
    return built


def _finite(literal: str) -> float:
    if not math.isfinite(number := float(literal)):
        raise JsonError(
            tr("{number} is not a usable number. Write an ordinary one, or quote it.", number=shorten(literal, 20))
        )
    return number


def _whole(literal: str) -> int:
    _finite(literal)
    return int(literal)


def _whole_characters(value: Any) -> Any:
    """json5 leaves the two halves of an escaped emoji apart, and half of one cannot be sent."""
    try:
        return json.loads(json.dumps(value, ensure_ascii=False).encode("utf-16", "surrogatepass").decode("utf-16"))
    except UnicodeError as error:
        raise JsonError(tr("a \\ud... escape is half of a character. Type the character itself.")) from error


_OPTIONS: dict[str, Any] = {
    "strict": False,
    "object_pairs_hook": _object,
    "parse_float": _finite,
    "parse_constant": _finite,
}
_DECODER = json.JSONDecoder(parse_int=_whole, **_OPTIONS)
