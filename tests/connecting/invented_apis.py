"""Protocols invented after discovery was written, to be unlike those that it was written for."""

import json

from tests.connecting.apis import QUESTION, TOKEN, Api, command, new_id, pieces
from tests.support.streams import event


class JsonRpc(Api):
    """Notifications that share one shape, positional arguments, and a response as the end."""

    def curl(self, url):
        call = {"jsonrpc": "2.0", "id": 7, "method": "clerk.ask", "params": [{"room": None}, QUESTION]}
        return self.command(f"{url}/rpc", call)

    def respond(self, call):
        options, question = call.json["params"]
        room, said = self.resume(options["room"], question)
        notes = [("clerk/musing", piece) for piece in pieces(said.thinking)]
        if said.params:
            notes += [("clerk/sieve", said.params), *(("clerk/shelf", [product]) for product in said.products)]
        notes += [("clerk/voice", piece) for piece in pieces(said.hint)]
        for method, value in notes:
            yield event("", {"jsonrpc": "2.0", "method": method, "params": {"value": value}})
        outcome = {"error": {"code": -32000, "message": "Out of order"}} if said.fails else {"result": {"room": room}}
        yield event("", {"jsonrpc": "2.0", "id": 7} | outcome)


class Patches(Api):
    """Each line is a list of patches to one page, and the login travels in the body."""

    def admits(self, call):
        return call.json["caller"]["pass"] == TOKEN

    def curl(self, url):
        body = {"caller": {"pass": TOKEN, "city": "New York"}, "tab": f"tab-{new_id()}", "typed": QUESTION}
        return command(f"{url}/page", body)

    def respond(self, call):
        said = self.remember(call.json["tab"], call.json["typed"])
        patches = [("replace", "/state", "busy"), *(("append", "/margin", piece) for piece in pieces(said.thinking))]
        patches += [("append", "/bubble", piece) for piece in pieces(said.hint)]
        if said.params:
            patches += [("replace", "/chips", said.params), *(("add", "/grid/-", item) for item in said.products)]
        patches += [("replace", "/error", "Out of order")] * said.fails + [("replace", "/state", "idle")]
        return [json.dumps([{"op": op, "path": path, "value": value}]).encode() + b"\n" for op, path, value in patches]


class Widgets(Api):
    """GraphQL over SSE. Each event is the whole screen so far, as a list of widgets."""

    def curl(self, url):
        query = "subscription Shop($ask: AskInput!) { screen(ask: $ask) { visit widgets } }"
        body = {"operationName": "Shop", "query": query, "variables": {"ask": {"visit": None, "words": QUESTION}}}
        return self.command(f"{url}/graphql", body)

    def respond(self, call):
        ask = call.json["variables"]["ask"]
        visit, said = self.resume(ask["visit"], ask["words"])
        widgets = [{"__typename": "Banner", "copy": "Free delivery all this week"}]

        def screen():
            return event("next", {"data": {"screen": {"visit": visit, "widgets": widgets}}})

        for kind, text in [("Scratchpad", said.thinking), ("Bubble", said.hint)]:
            widgets.append({"__typename": kind, "copy": ""})
            for piece in pieces(text):
                widgets[-1]["copy"] += piece
                yield screen()
            if said.params and kind == "Scratchpad":
                edges = [{"cursor": f"c{at}", "node": product} for at, product in enumerate(said.products)]
                widgets += [{"__typename": "Chips", "applied": said.params}, {"__typename": "Shelf", "edges": edges}]
        if said.fails:
            yield event("next", {"errors": [{"message": "Out of order"}]})
        yield b"event: complete\ndata:\n\n"


INVENTED = [JsonRpc, Patches, Widgets]
