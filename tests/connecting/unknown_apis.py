"""Protocols that no preset fits, one for each kind of stream that discovery sets out to read."""

import json
from urllib.parse import parse_qsl, quote, unquote

from tests.connecting.apis import QUESTION, TOKEN, Api, answer, command, growing, new_id, pieces, query_of
from tests.support.streams import event


class Nameless(Api):
    """No name in it says what a thing is for."""

    def curl(self, url):
        return self.command(f"{url}/x", {"a": {"b": QUESTION}, "k": new_id(), "v": "2.1"})

    def respond(self, call):
        said = self.remember(call.json["k"], call.json["a"]["b"])
        events = [{"c": "k1", "d": piece} for piece in pieces(said.thinking)]
        events += [{"c": "k2", "d": said.params}, {"c": "k3", "d": said.products}] * bool(said.params)
        events += [{"c": "k4", "d": piece} for piece in pieces(said.hint)]
        return [event("", data) for data in [*events, {"error": "Out of order"} if said.fails else {"c": "k9"}]]


class PlainTokens(Api):
    """A GET with the token in its query, and words with no space after `data:`."""

    def admits(self, call):
        return query_of(call)["access_token"] == TOKEN

    def curl(self, url):
        return command(f"{url}/sse?sid={new_id()}&q={quote(QUESTION)}&access_token={TOKEN}")

    def respond(self, call):
        said = self.remember(query_of(call)["sid"], query_of(call)["q"])
        yield from (event("", piece) for piece in pieces(f"<think>{said.thinking}</think>{said.hint}", 5))
        if said.params:
            yield event("parsed", said.params) + event("cards", said.products)
        yield event("error", "Out of order") if said.fails else event("", "[DONE]")


class JsonLines(Api):
    """A form, cumulative text, one product to a line, and a flag on the last."""

    def curl(self, url):
        return self.command(f"{url}/ask", None, "--data-urlencode", f"text={QUESTION}", "-d", "dialog=")

    def respond(self, call):
        form = dict(parse_qsl(call.body.decode(), keep_blank_values=True))
        conversation, said = self.resume(form["dialog"], form["text"])
        lines = [{"why": text} for text in growing(said.thinking)]
        if said.params:
            lines += [{"understood": said.params}, *({"one": product} for product in said.products)]
        lines += [{"words": text} for text in growing(said.hint)]
        lines = [line | {"dialog": conversation, "more": True} for line in lines]
        lines += [{"dialog": conversation, "more": False, "error": "Out of order" if said.fails else None}]
        return [json.dumps(line).encode() + b"\n" for line in lines]


class PlainJson(Api):
    """One document, whose code for success is 1. The question is in the path and the id in a header."""

    has_end = False

    def curl(self, url):
        return self.command(f"{url}/find/{quote(QUESTION)}", None, "-H", f"X-Session-Id: {new_id()}")

    def respond(self, call):
        said = self.remember(call.headers["X-Session-Id"], unquote(call.path.removeprefix("/find/")))
        facets = [{"name": "Steel", "count": 2}, {"name": "Glass", "count": 1}]
        found = {"cond": said.params, "page": {"rows": said.products, "facets": facets}} if said.params else {}
        data = {"reasoning": said.thinking, "text": said.hint} | found
        return {"code": 7 if said.fails else 1, "msg": "Out of order" if said.fails else "操作成功", "data": data}


class RepeatedWhole(Api):
    """JSON inside strings both ways, numbered kinds, and the hint again whole on its last event."""

    def curl(self, url):
        payload = json.dumps({"utterance": QUESTION, "history": []})
        return self.command(f"{url}/gateway", {"api": "shop.search", "requestId": new_id(), "payload": payload})

    def respond(self, call):
        assert self.conversations.setdefault(call.json["requestId"], call) is call
        payload = json.loads(call.json["payload"])
        said = answer([*(message["content"] for message in payload["history"][::2]), payload["utterance"]])
        events = [(1, piece, False) for piece in pieces(said.thinking)]
        events += [(2, json.dumps(said.params), False), (3, json.dumps(said.products), False)] * bool(said.params)
        events += [*((4, piece, False) for piece in pieces(said.hint)), (4, said.hint, True)]
        for at, (kind, body, over) in enumerate(events):
            outcome = {"code": 500, "msg": "Out of order"} if over and said.fails else {"code": 0}
            yield event("", outcome | {"seq": at, "data": {"msgType": kind, "body": body, "over": over}})


UNKNOWN = [Nameless, PlainTokens, JsonLines, PlainJson, RepeatedWhole]
