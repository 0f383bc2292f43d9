"""What a person saw when they answered for one reply, and which parts of it have changed since."""

from collections import Counter
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from crew_tester.base.language.names import is_metric, plain_name
from crew_tester.base.models.exchange import Reply
from crew_tester.base.models.finding import Code, Finding
from crew_tester.base.text import name_parts
from crew_tester.base.values import as_text, flatten, is_blank
from crew_tester.claims.context import CheckContext
from crew_tester.judge.ledger.entries import Seen, SeenReply
from crew_tester.judge.ledger.fingerprints import fingerprint
from crew_tester.spec.profile import Profile

_TRACE_IDS = ("traceid", "requestid")
# What was not read shows in no part but the stream itself.
_OF_THE_STREAM: set[Code] = {"unread", "param_unmapped", "params_unseen", "text_unmapped", "intent_code_unseen"}


class Change(NamedTuple):
    # As a ruling's `ignores` names it: "hint", "params.sort", "products.price".
    part: str
    old: Any
    new: Any
    # The title of the product that it is in.
    product: str = ""
    # The question of the other turn that it is in.
    turn: str = ""


def other_turns(context: CheckContext, wording: str) -> list[tuple[str, Reply]]:
    """The earlier ones and those of another wording, each with its question."""
    others = [(other.question, other.reply) for other in context.others.get(wording, ()) if other.reply]
    return [*zip(context.questions, context.before, strict=False), *others]


def seen_in(context: CheckContext, raw: str, finding: Finding) -> Seen:
    reply = context.reply
    is_told_elsewhere = finding.products or finding.actual in (reply.hint, reply.thinking)
    besides = {
        "intent": context.intent_code,
        "doubt": None if is_told_elsewhere else finding.actual,
        "raw": fingerprint(raw) if context.unread or finding.code in _OF_THE_STREAM else None,
        "page": context.shown.text if context.shown and finding.stage == "page" else None,
    }
    return Seen(
        reply=_seen("", reply, context.profile),
        turns=[_seen(question, other, context.profile) for question, other in other_turns(context, finding.wording)],
        besides={part: value for part, value in besides.items() if not is_blank(value)},
    )


def _seen(question: str, reply: Reply, profile: Profile) -> SeenReply:
    def without_trace_ids(values: dict[str, Any]) -> dict[str, Any]:
        return {path: it for path, it in flatten(values) if plain_name(path.rpartition(".")[2]) not in _TRACE_IDS}

    def is_plumbing(name: str, value: Any) -> bool:
        """A latency or an id may also be what the shopper asked for."""
        return (is_metric(name) or name_parts(name)[-1:] == ["id"]) and profile.param(name, value).role == "plumbing"

    return SeenReply(
        question=question,
        hint=reply.hint,
        thinking=reply.thinking,
        params={name: it for name, it in without_trace_ids(reply.params).items() if not is_plumbing(name, it)},
        total=reply.total,
        products=list(map(without_trace_ids, reply.products)),
    )


def parts_in(seen: Seen, title: str) -> list[str]:
    """Those that a person can leave out of an answer. `title` is the field by which products are told apart."""
    reply = seen.reply
    fields = dict.fromkeys(path for product in reply.products for path in product if path != title)
    parts = ["hint", "thinking", "params", *(f"params.{name}" for name in reply.params)]
    parts += ["products", "order", "total", *(f"products.{path}" for path in fields)]
    return [*parts, *(["turns"] if seen.turns else []), *seen.besides]


def changes(old: Seen, new: Seen, title: str, ignores: Collection[str] = ()) -> list[Change]:
    found = [*_in_reply(old.reply, new.reply, title), *_in_values("", old.besides, new.besides)]
    if len(old.turns) != len(new.turns):
        found.append(Change("turns", len(old.turns), len(new.turns)))
    for then, now in zip(old.turns, new.turns, strict=False):
        found += [change._replace(turn=now.question) for change in _in_reply(then, now, title)]
    return [change for change in found if not _is_ignored(change, ignores)]


def _is_ignored(change: Change, ignores: Collection[str]) -> bool:
    whole = "products" if change.part in ("order", "total") else change.part.partition(".")[0]
    names = [change.part, whole, *(["turns", f"turns.{change.part}"] if change.turn else [])]
    return any(name in ignores for name in names)


def _in_reply(old: SeenReply, new: SeenReply, title: str) -> Iterator[Change]:
    yield from _in_values("", *(it.model_dump(include={"hint", "thinking", "total"}) for it in (old, new)))
    yield from _in_values("params.", old.params, new.params)
    then, now = _by_title(old, title), _by_title(new, title)
    if then.keys() != now.keys():
        yield Change("products", [key[0] for key in then if key not in now], [key[0] for key in now if key not in then])
    kept = [key for key in now if key in then]
    if (order_then := [key for key in then if key in now]) != kept:
        yield Change("order", [name for name, _ in order_then], [name for name, _ in kept])
    for key in kept:
        yield from (change._replace(product=key[0]) for change in _in_values("products.", then[key], now[key]))


def _by_title(reply: SeenReply, title: str) -> dict[tuple[str, int], dict[str, Any]]:
    times: Counter[str] = Counter()
    products = {}
    for product in reply.products:
        name = as_text(product.get(title, ""))
        times[name] += 1
        products[name, times[name]] = product
    return products


def _in_values(prefix: str, old: dict[str, Any], new: dict[str, Any]) -> Iterator[Change]:
    for name in old | new:
        # To Python, 1 is True.
        if fingerprint(old.get(name)) != fingerprint(new.get(name)):
            yield Change(prefix + name, old.get(name), new.get(name))
