"""Which events carry the hint and the thinking, and which spell JSON in fragments."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from crew_tester.base.settings.connection import Selector
from crew_tester.target.discovery.selectors import Stream
from crew_tester.target.discovery.slots import Slot, literal, step, walk
from crew_tester.target.events import parse_documents
from crew_tester.target.likeness import (
    holds_text,
    is_expression,
    is_prose,
    is_sentence,
    is_status_line,
    named,
    names_a_tool,
    tool_notice,
    topics,
)
from crew_tester.target.retelling import retells, told_once

THINKING = r"think\w*|thoughts?|reason(ing|er)?|rationale|analysis|plan(ning)?|cot|思考|推理|分析"
ENDING = "done|end|ended|finish|finished|stop|complete|completed|final|last|eof|eos|over|close|closed|bye|结束|完成"
_ANSWER = "hint|answer|reply|say|speech|summary|response|assistant|tip|回答|回复|提示"
_ASIDE = (
    r"status|progress|loading|log|debug|title|suggest\w*|follow|followup|related|disclaimer|notice|footer|label"
    "|name|user|human|inputs?|query|question|system|prompt|tool"
)
_ACKNOWLEDGEMENT = re.compile(r".{0,12}(成功|success\w*|\bok)\W*", re.I)
# Every text block of a list counts. Of a list of messages only the last does: the others are earlier turns.
_LAST_BLOCK = re.compile(r"\((?!.*'(?:assistant|ai|bot|model)')([^()]*)\)\[-1\]([\w.]+)")
_OPENING = "start|begin|first"
SENTINEL = re.compile(r"\s*\"?([\[<_]+[\w|/ ]+[\]>_]+|DONE|END|EOF)\"?\s*")


@dataclass(frozen=True)
class Channel:
    """The strings at one place in one kind of event."""

    slots: list[Slot]
    # The tag values that its events share.
    kind: str
    # Conditions that keep out the notices in its place.
    guards: tuple[str, ...] = ()

    @cached_property
    def pieces(self) -> list[str]:
        return [slot.value for slot in self.slots]

    @cached_property
    def is_cumulative(self) -> bool:
        return len(self.pieces) > 1 and all(retells(earlier, later) for earlier, later in pairwise(self.pieces))

    @cached_property
    def is_repeated_whole(self) -> bool:
        """A word may come twice by chance, but hardly a third of the text."""
        return 3 * len(told_once(self.pieces)) < 2 * len("".join(self.pieces))

    @property
    def is_streamed(self) -> bool:
        return len(set(self.pieces)) > 1

    @cached_property
    def text(self) -> str:
        if self.is_cumulative:
            return self.pieces[-1]
        return told_once(self.pieces) if self.is_repeated_whole else "".join(self.pieces)

    @cached_property
    def documents(self) -> list[Slot]:
        """The slots of the JSON that its pieces spell."""
        if not self.text.lstrip().startswith(("{", "[")) or self.is_cumulative:
            return []
        first = self.slots[0]
        roots = [
            Slot(first.at, first.event, "@", value, pieces=tuple(self.slots))
            for value in parse_documents(self.text) or []
        ]
        return [slot for root in roots for slot in walk(root)]

    def is_named(self, words: str) -> bool:
        return named(f"{self.slots[0].label} {self.kind}", words)

    @property
    def is_aside(self) -> bool:
        return self.is_named(_ASIDE) and not self.is_named(_ANSWER)

    @property
    def has_key_of_a_text(self) -> bool:
        key = self.slots[0].key
        return not key or holds_text(key) or named(key, f"{THINKING}|{_ANSWER}")

    def selectors(self, stream: Stream) -> list[Selector]:
        first, last = self.slots[0], stream.events[-1]
        guards = [f"@ != '{last.text}'"] if first.path == "@" and SENTINEL.fullmatch(last.text) else []
        selector = stream.selector(self.slots, *guards, *self.guards)
        if (block := _LAST_BLOCK.fullmatch(selector.path)) and "[-1]" not in (selector.when or ""):
            selector.path = f"join('', {block[1]}{block[2]})"
        selector.mode = "replace" if self.is_cumulative else "retold" if self.is_repeated_whole else "append"
        return [selector]


def opening_piece(channels: list[Channel], hint: Channel) -> Channel | None:
    """The hint's first words, where they come in an event of their own kind."""
    first = hint.slots[0]
    for channel in channels:
        slot = channel.slots[-1]
        is_just_before = len(channel.slots) == 1 and (slot.at, slot.key) == (first.at - 1, first.key)
        is_new = not (is_status_line(channel.text) or hint.text.startswith(channel.text))
        if is_just_before and is_new and channel.is_named(_OPENING) and not channel.is_named(THINKING):
            return channel
    return None


def channels_of(stream: Stream) -> list[Channel]:
    columns: dict[tuple[str, str], list[Slot]] = defaultdict(list)
    for slot in stream.slots:
        is_end = slot.at == len(stream.events) - 1 and slot.path == "@" and SENTINEL.fullmatch(slot.event.text)
        if isinstance(slot.value, str) and slot.value and not is_end:
            columns[slot.event.name, slot.path].append(slot)
    return [channel for column in columns.values() for channel in _split(stream, column)]


def _notices(column: list[Slot]) -> dict[Slot, str]:
    """The lines that say that a tool is being called, each with a condition that only other text meets."""
    if named(column[0].label, THINKING):
        return {}
    by_field = {
        slot: f"!({step(slot.parent.path, key)})"
        for slot in column
        if slot.parent and isinstance(slot.parent.value, dict) and holds_text(slot.key)
        for key, value in slot.parent.value.items()
        if names_a_tool(key, value)
    }
    openings = ((slot, tool_notice(slot.value)) for slot in column)
    by_words = {slot: f"!starts_with({slot.path} || '', {literal(words)})" for slot, words in openings if words}
    # A field that every piece has tells none from another.
    return by_words | (by_field if len(by_field) < len(column) else {})


def _split(stream: Stream, column: list[Slot]) -> Iterator[Channel]:
    """One place may carry several texts, told apart by a tag, and notices that are no text."""
    notices = _notices(column)
    if not (column := [slot for slot in column if slot not in notices]):
        return
    tags = [{tag.path: tag for tag in stream.tags_beside(slot)} for slot in column]
    groups = [list(range(len(column)))]
    for path in dict.fromkeys(path for beside in tags for path in beside):
        values = [beside[path].value if path in beside else None for beside in tags]
        if _tells_texts_apart(path, values):
            groups = [[at for at, value in enumerate(values) if value == kind] for kind in dict.fromkeys(values)]
            break
    for members in groups:
        first, last = tags[members[0]], tags[members[-1]]
        shared = [tag for path, tag in first.items() if path in last and tag.value == last[path].value]
        kind = " ".join(tag.key if tag.value is True else str(tag.value) for tag in shared)
        yield Channel([column[at] for at in members], kind, tuple(dict.fromkeys(notices.values())))


def _tells_texts_apart(path: str, values: list[object]) -> bool:
    if not 1 < len(set(values)) <= 8:
        return False
    if named(f"{path} {' '.join(map(str, set(values)))}", THINKING) and not named(path, "finish|stop"):
        return True
    # A tag that only marks the first or the last piece is no kind.
    marks_last = len(set(values[:-1])) == 1 and (
        not isinstance(values[-1], str) or named(f"{path} {values[-1]}", ENDING)
    )
    is_flag_of_first = len(set(values[1:])) == 1 and not isinstance(values[0], str) and not isinstance(values[1], str)
    marks_first = is_flag_of_first or set(values[1:]) == {None} or any(named(str(value), _OPENING) for value in values)
    return not (marks_last or marks_first)


def hint_and_thinking(channels: list[Channel], question: str) -> tuple[Channel | None, Channel | None]:
    """Of the two main texts the later is the hint, unless their names say otherwise."""
    distinct = _distinct_texts([channel for channel in channels if _is_spoken(channel, question)])
    thoughts = [channel for channel in distinct if channel.is_named(THINKING)]
    others = [channel for channel in distinct if channel not in thoughts]
    main = [channel for channel in others if not channel.is_aside]
    answers = [channel for channel in main if channel.is_named(_ANSWER) and not channel.is_named(_ASIDE)]
    likely = answers[:1] or main[: 1 if thoughts else 2] or others[:1]
    hint = max(likely, key=lambda channel: _start(channel, channels), default=None)
    earlier = [channel for channel in main if hint and _start(channel, channels) < _start(hint, channels)]
    earlier = [channel for channel in earlier if channel.is_streamed or is_sentence(channel.text)]
    return hint, next(iter(thoughts + earlier), None)


def _distinct_texts(channels: list[Channel]) -> list[Channel]:
    """Streamed texts first, then the longest. One that only repeats another is left out."""
    wholes = [channel for channel in channels if not channel.is_streamed]
    channels = [channel for channel in channels if not any(_is_revised_by(channel, whole) for whole in wholes)]
    streamed = [channel.text.strip() for channel in channels if channel.is_streamed]
    distinct: dict[str, Channel] = {}
    for channel in sorted(channels, key=lambda channel: (not channel.is_streamed, -len(channel.text))):
        if channel.is_streamed or not any(text in channel.text for text in streamed):
            distinct.setdefault(channel.text.strip(), channel)
    return list(distinct.values())


def _is_revised_by(draft: Channel, whole: Channel) -> bool:
    if not draft.is_streamed or whole.slots[0].at < draft.slots[-1].at:
        return False
    earlier, later = draft.text.strip(), whole.text.strip()
    return earlier != later and len(later) < 1.25 * len(earlier) and retells(earlier, later)


def _start(channel: Channel, channels: list[Channel]) -> tuple[int, int]:
    return channel.slots[0].at, channels.index(channel)


def _is_spoken(channel: Channel, question: str) -> bool:
    text = channel.text.strip()
    if channel.documents or text == question.strip() or (not channel.is_streamed and _ACKNOWLEDGEMENT.fullmatch(text)):
        return False
    slot = channel.slots[0]
    around = frozenset().union(*(topics(above.key) for above in slot.lineage))
    is_half_of_the_arguments = "tool" in around and "params" in topics(slot.key)
    is_of_the_search = "params" in around | topics(slot.event.name) or "filter" in topics(slot.key)
    is_a_parameter = is_of_the_search and not (channel.is_streamed or channel.has_key_of_a_text)
    is_progress = all(map(is_status_line, channel.pieces)) and not channel.is_named(f"{THINKING}|{_ANSWER}")
    is_data = is_half_of_the_arguments or is_a_parameter or is_expression(slot.key, text)
    return is_prose(text) and "plumbing" not in around and not (is_data or is_progress)
