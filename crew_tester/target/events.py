"""From the bytes of a body to events: server-sent events, one JSON document, or JSON Lines."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from sseclient import SSEClient

from crew_tester.base.values import as_text
from crew_tester.target.faults import BrokenReplyError, html_error

MAX_NESTING = 64
UNNAMED = "message"
DONE = "[DONE]"
_BLANK = b"\xef\xbb\xbf \t\r\n"
_KIND_KEYS = ("subType", "sub_type", "msgType", "msg_type", "type", "kind")
_PAGE_BYTES = 200_000
_DATA_FIELD = re.compile(rb"^data:", re.M)
_EVENT_FIELD = re.compile(rb"^event:", re.M)
_SSE_FIELD = re.compile(rb"^(?:(?:data|event|id|retry)\b|:)", re.M)
_HEARTBEAT = re.compile(r"\W*(ping|pong|heart_?beat|keep[-_]?alive)\W*", re.I)
# LangGraph names a subgraph's events "values|search:<id>", with a new id each time.
_TASK_ID = re.compile(r":[0-9a-f-]{36}(?=\||$)")
_CODE_BLOCK = re.compile(r"```(?:json)?\n(.*)```", re.S)
_DECODER = json.JSONDecoder(strict=False, parse_constant=str)


@dataclass(frozen=True, slots=True)
class Event:
    # The `event:` line or, without one, the JSON field `type` or `event`.
    name: str
    text: str
    # The text as a JSON object or array, or else the text itself.
    value: Any
    # False for a last event that the stream broke off in.
    whole: bool = True
    # Whether it is a plain JSON body, and no part of a stream.
    document: bool = False
    # The name with its subtype, for a person who has to write the mapping.
    label: str = field(init=False, compare=False)

    def __post_init__(self) -> None:
        kinds = map(self.value.get, _KIND_KEYS) if isinstance(self.value, dict) else ()
        label = "/".join(dict.fromkeys([self.name, *(kind[:40] for kind in kinds if isinstance(kind, str))]))
        object.__setattr__(self, "label", label)

    @property
    def is_heartbeat(self) -> bool:
        return bool(_HEARTBEAT.fullmatch(self.name) or _HEARTBEAT.fullmatch(self.text))


def made_event(name: str, value: dict[str, Any]) -> Event:
    return Event(name, as_text(value), value)


def objects_in(events: Iterable[Event], *names: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """The JSON objects of the events with these names, each with its position."""
    return ((at, it.value) for at, it in enumerate(events) if it.name in names and isinstance(it.value, dict))


def parse_json(text: str) -> Any:
    """The object or array that `text` spells, or None."""
    if not text.lstrip().startswith(("{", "[")):
        return None
    try:
        value = _DECODER.decode(text)
    except RecursionError:
        raise BrokenReplyError("too_deep", str(MAX_NESTING)) from None
    except ValueError:
        return None
    if text.count("{") + text.count("[") > MAX_NESTING:
        refuse_deep(value)
    return value


def json_after_words(text: str) -> Any:
    """The object that a sentence ends with, as in `Calling search with {"q": "mug"}`, or None."""
    words, brace, rest = text.partition("{")
    # A piece of streamed JSON may end in an object too, after its key.
    is_a_sentence = words.strip() and '":' not in words
    return parse_json(brace + rest.rstrip("`.)。 \n")) if is_a_sentence else None


def unfenced(text: str) -> str:
    """Without the Markdown code block in which a chat shows JSON."""
    return found[1] if (found := _CODE_BLOCK.fullmatch(text.strip())) else text


def parse_documents(text: str) -> list[Any] | None:
    """The JSON documents that stand one after another in `text`, or None if one is broken."""
    documents, position = [], 0
    try:
        while start := re.compile(r"\S").search(text, position):
            value, position = _DECODER.raw_decode(text, start.start())
            refuse_deep(value)
            documents.append(value)
    except (ValueError, RecursionError):
        return None
    return documents


def refuse_deep(value: Any) -> None:
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(MAX_NESTING):
        children = chain.from_iterable(item.values() if isinstance(item, dict) else item for item in level)
        if not (level := [child for child in children if isinstance(child, dict | list)]):
            return
    raise BrokenReplyError("too_deep", str(MAX_NESTING))


def _event(name: str, text: str, whole: bool = True, document: bool = False) -> Event:
    value = parse_json(text)
    if name == UNNAMED and isinstance(value, dict):
        name = next((value[key] for key in ("event", "type") if isinstance(value.get(key), str)), name)
    if "|" in name:
        name = _TASK_ID.sub("", name)
    return Event(name, text, text if value is None else value, whole, document)


def _decode(data: bytes, charset: str) -> str:
    try:
        return data.decode(charset)
    except UnicodeError:
        raise BrokenReplyError("bad_encoding", charset) from None


class _Frames(SSEClient):
    """Adds what sseclient does not tell: that the last event was cut, and events that have a name but no data."""

    def __init__(self, chunks: Iterable[bytes], charset: str, keep_leading_space: bool) -> None:
        super().__init__(chunks, char_enc=charset)
        self._charset = charset
        self._keep_leading_space = keep_leading_space
        self.whole = True
        self.is_stream = False

    def _read(self) -> Iterator[bytes]:
        for frame in super()._read():  # type: ignore[misc]
            self.is_stream = self.is_stream or bool(_SSE_FIELD.search(frame))
            if frame.endswith(b"\n\n"):
                _decode(frame, self._charset)
            else:
                self.whole = all(line.startswith(b":") or not line.strip() for line in frame.splitlines())
            if _EVENT_FIELD.search(frame) and not _DATA_FIELD.search(frame):
                frame += b"\ndata:"
            yield _DATA_FIELD.sub(b"data: ", frame) if self._keep_leading_space else frame


def read_events(
    chunks: Iterable[bytes], *, charset: str = "utf-8", keep_leading_space: bool = False
) -> Iterator[Event]:
    """The kind of body is told from its first character, as content types are often wrong."""
    rest = iter(chunks)
    first = next((start for chunk in rest if (start := chunk.lstrip(_BLANK))), b"")
    body = chain([first], rest)
    if first.startswith(b"<"):
        raise html_error(read_start(body).decode(charset, "replace"))
    if first.startswith((b"{", b"[")):
        yield from _json_events(body, charset)
    elif first:
        frames = _Frames(body, charset, keep_leading_space)
        for event in frames.events():
            yield _event(event.event.strip(), event.data, frames.whole)
        if not frames.is_stream:
            raise BrokenReplyError("not_a_stream")
        if not frames.whole:
            raise BrokenReplyError("cut_event")


def read_start(chunks: Iterable[bytes]) -> bytes:
    """Enough of a page or an error body to tell what it says."""
    start = bytearray()
    for chunk in chunks:
        start += chunk
        if len(start) > _PAGE_BYTES:
            break
    return bytes(start[:_PAGE_BYTES])


def _json_events(chunks: Iterable[bytes], charset: str) -> Iterator[Event]:
    lines = _lines(chunks)
    first = next(lines)
    if parse_json(first.decode(charset, "replace")) is None:
        # One document over many lines.
        text = _decode(b"\n".join([first, *lines]), charset)
        if parse_json(text) is None:
            raise BrokenReplyError("broken_json", text)
        yield _event(UNNAMED, text, document=True)
        return
    filled = (line for line in lines if line.strip())
    second = next(filled, None)
    yield _event(UNNAMED, _decode(first, charset), document=second is None)
    for line in chain([second] if second else [], filled):
        event = _event(UNNAMED, _decode(line, charset).strip())
        if isinstance(event.value, str) and event.text != DONE and not event.is_heartbeat:
            raise BrokenReplyError("broken_json", event.text)
        yield event


def _lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    pending: list[bytes] = []
    for chunk in chunks:
        *ended, tail = chunk.split(b"\n")
        for part in ended:
            yield b"".join([*pending, part])
            pending = []
        pending.append(tail)
    yield b"".join(pending)
