"""Rulings that have `parts` and only a fingerprint of those. One decides only if it is known to cover the reply."""

from crew_tester.base.models.finding import Finding
from crew_tester.base.values import as_text, lookup
from crew_tester.claims.context import CheckContext
from crew_tester.judge.ledger.entries import Ruling
from crew_tester.judge.ledger.fingerprints import fingerprint


def covers_the_reply(ruling: Ruling, context: CheckContext, raw: str, finding: Finding) -> bool:
    """Whether it rests on the stream or on every part, and these are as they were. None rests on an earlier turn."""
    reply, parts = context.reply, set(ruling.parts)
    has_every_part = parts >= {"hint", "params", "products", "order"} and ("thinking" in parts or not reply.thinking)
    if context.before or not (has_every_part or parts == {"raw"}):
        return False
    params = {param.name: value for param, value in context.reported.items() if param.role != "plumbing"}
    whole = {
        "hint": reply.hint,
        "thinking": reply.thinking,
        "params": [context.intent_code, params, {}],
        "products": len(reply.products),
        "raw": raw,
    }
    named = (finding.field or "").split(" / ") if finding.stage == "products" else []
    paths = sorted(field.sent_as for field in context.fields if has_every_part or any(map(field.is_at, named)))
    values = [{path: it for path in paths if (it := lookup(product, path)) is not None} for product in reply.products]
    rows = [as_text(row) for row in values if row]
    own = None if finding.products else finding.actual
    if finding.stage == "page" and context.shown:
        own = [context.shown.text, finding.products, finding.actual]
    seen = {part: value for part, value in whole.items() if part in parts}
    return ruling.seen == fingerprint([seen, [*rows, *context.names] if has_every_part else sorted(rows), own])
