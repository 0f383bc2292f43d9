"""Writing down what came back, with secrets masked."""

from crew_tester.models.exchange import Exchange
from crew_tester.settings.secrets import Secrets
from crew_tester.target.http import Body
from crew_tester.target.reading import ReplyReader
from crew_tester.target.request import Conversation
from crew_tester.target.split_secrets import events_spelling_secrets
from crew_tester.text import shorten, whole_characters


def record(exchange: Exchange, body: Body, reader: ReplyReader, conversation: Conversation, secrets: Secrets) -> None:
    """`secrets` are the run's together with the conversation's."""
    raw = body.received.decode(body.charset, "replace")
    for data in events_spelling_secrets(reader.events, secrets):
        raw = raw.replace(f"data:{data}", "data:***").replace(f"data: {data}", "data: ***")
        raw = raw.replace(data, "***") if data.startswith("{") else raw
    exchange.raw = secrets.mask_cut(raw)
    exchange.reply = reader.reply(conversation.id, secrets)
    # The rest of the run does not know a case's own secrets, so those stay masked even for the rules.
    if secrets and (unmasked := reader.reply(conversation.id, Secrets(conversation.secrets))) != exchange.reply:
        exchange.unmasked = unmasked
    exchange.timing, exchange.events, exchange.untyped_text = reader.timing, reader.marks, reader.untyped_text
    exchange.unread = [] if exchange.fault else reader.unread()
    for unread in exchange.unread:
        unread.event = readable(unread.event, secrets)
    for mark in exchange.events:
        mark.name = readable(mark.name, secrets)
    if fault := exchange.fault:
        fault.detail = readable(exchange.raw if fault.kind == "not_a_stream" else fault.detail, secrets)


def readable(text: str, secrets: Secrets) -> str:
    # Masked first: a secret that is cut short is no longer found.
    return shorten(whole_characters(secrets.mask_cut(text)), 300)
