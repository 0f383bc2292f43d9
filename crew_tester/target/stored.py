"""Reading a stored reply's raw text again."""

from crew_tester.base.models.exchange import Exchange, Reply
from crew_tester.base.settings.connection import ReplySettings
from crew_tester.base.settings.secrets import Secrets
from crew_tester.target.events import read_events
from crew_tester.target.faults import BrokenReplyError
from crew_tester.target.reading import ReplyReader
from crew_tester.target.totals import SIZES
from crew_tester.target.unread import Taken


def with_unread(exchange: Exchange, settings: ReplySettings) -> Exchange:
    """Accounts for the events and finds the total anew: older runs did not, and the settings may have changed."""
    if exchange.fault or not (stored := exchange.reply):
        return exchange
    reader = ReplyReader(settings, question=exchange.question)
    try:
        reader.read(read_events([exchange.raw.encode()], keep_leading_space=settings.keep_leading_space))
    except BrokenReplyError:
        # Masking can break an event, and the mapping may be another now. What was found then still stands.
        if exchange.unread:
            return exchange
    again = reader.reply(stored.conversation_id, Secrets({}))
    if again and again.products == stored.products:
        stored = stored.model_copy(update={name: getattr(again, name) for name in SIZES})
    # The stored reply is what gets judged, so what only today's mapping reads is still unread.
    unread = reader.unread(None if again == stored else _taken(stored))
    return exchange.model_copy(update={"unread": unread, "reply": stored})


def _taken(reply: Reply) -> Taken:
    params = [reply.params] if reply.params else []
    return Taken([reply.hint], [reply.thinking], params, [reply.products] if reply.products else [])
