"""Shell commands that hold a recorded conversation again, from its first turn and under a new id.

Under the old id the server would remember the earlier turns, or have forgotten the conversation altogether.
"""

import re
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from crew_tester.base.models.exchange import Exchange
from crew_tester.base.settings.secrets import MASK

# A shorter value would also be found where it is a price or a page.
_SHORTEST_ID = 4
_PLAIN_ID = re.compile(rf"[\w.:-]{{{_SHORTEST_ID},}}", re.ASCII)
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_KEY_AND_VALUE = re.compile(r'"(\w+)" *: *(?="?([\w.:-]+))', re.ASCII)
_QUOTED = re.compile(r"""('[^']*'|"[^"]*")""")


@dataclass(frozen=True)
class Replay:
    script: str
    # The conversation ids that the script states, with spaces between them. Those that the server makes are not here.
    new_id: str = ""

    @property
    def secrets(self) -> list[str]:
        """The variables to set first. The shell fills in only what is in double quotes, and the script sets some."""
        filled = " ".join(word for word in _QUOTED.findall(self.script) if word.startswith('"'))
        own = re.findall(r"^(\w+)=\$\(", self.script, re.MULTILINE)
        return [f"${name}" for name in dict.fromkeys(re.findall(r"\$(\w+)", filled)) if name not in own]


def key_of(value: str, reply: str) -> str | None:
    """The JSON key under which a reply first has this value, if it is also that key's first value."""
    if not _PLAIN_ID.fullmatch(value) or value not in reply:
        return None
    earlier = set()
    for found in _KEY_AND_VALUE.finditer(reply):
        key, held = found.groups()
        if held == value:
            return None if key in earlier else key
        if not held.startswith("null"):
            earlier.add(key)
    return None


def replay(exchanges: Sequence[Exchange]) -> Replay:
    old_id = next((it.reply.conversation_id for it in exchanges if it.reply and it.reply.conversation_id), "")
    requests = list(_requests(exchanges, old_id))
    is_ours = _is_made_by_us(old_id, exchanges)
    # The same for each report of a run, so that two reports can be compared.
    new_id = str(uuid.UUID(bytes=uuid.uuid5(uuid.NAMESPACE_URL, old_id).bytes, version=4)) if is_ours else ""
    variables: dict[str, str] = {}
    lines = []
    for at, (recorded, gave) in enumerate(requests):
        command = _with_variables(recorded.replace(old_id, new_id) if is_ours else recorded, variables)
        needed = {
            key: value
            for key, value in gave.items()
            if value not in variables
            and _as_written(value) not in recorded
            and any(_as_written(value) in later for later, _ in requests[at + 1 :])
        }
        lines.append(f'reply=$({command}); printf "%s\\n" "$reply"' if needed else command)
        for key, value in needed.items():
            mask = MASK.fullmatch(value)
            name = mask[1] if mask else variables.setdefault(value, f"id{len(variables) + 1}")
            lines.append(f"{name}=$({_reading(key)})")
    others = [replay(conversation) for exchange in exchanges for conversation in exchange.others.values()]
    scripts, ids = ["\n".join(lines), *(it.script for it in others)], [new_id, *(it.new_id for it in others)]
    return Replay("\n\n".join(filter(None, scripts)), " ".join(filter(None, ids)))


def _as_written(value: str) -> str:
    """A command has a secret as its variable."""
    return MASK.sub(r'$\1"', value)


def _requests(exchanges: Sequence[Exchange], conversation_id: str) -> Iterator[tuple[str, dict[str, str]]]:
    """Each command, with what its reply gave."""
    for exchange in exchanges:
        question = exchange.curl
        for step in exchange.steps:
            yield step.curl, step.gave
            question = question.removeprefix(step.curl).removeprefix(" && ")
        if question:
            key = key_of(conversation_id, exchange.raw)
            yield question, {key: conversation_id} if key else {}


def _is_made_by_us(conversation_id: str, exchanges: Sequence[Exchange]) -> bool:
    """Then the first question has it, and no step before it gave it."""
    if not (exchanges and _UUID.fullmatch(conversation_id) and conversation_id in exchanges[0].curl):
        return False
    return not any(
        conversation_id in step.gave.values() and conversation_id not in step.curl for step in exchanges[0].steps
    )


def _reading(key: str) -> str:
    """With the tools that every shell has. Without jq, as the reply may be a stream of events."""
    pattern = f'"{key}" *: *"?[A-Za-z0-9_.:-]+'
    return f"""printf %s "$reply" | grep -oE '{pattern}' | grep -v ': *null' | head -n 1 | sed -E 's/^[^:]*: *"?//'"""


def _with_variables(command: str, variables: dict[str, str]) -> str:
    pieces = _QUOTED.split(command)
    for value, name in variables.items():
        whole = re.compile(rf"(?<![\w-]){re.escape(value)}(?![\w-])", re.ASCII)
        pieces = [whole.sub(f"""'"${name}"'""" if it.startswith("'") else f"${{{name}}}", it) for it in pieces]
    return "".join(pieces)
