"""One small shop behind many protocols. Each checks its login, and holds a conversation by its own means."""

import json
import re
import shlex
import uuid
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlsplit

QUESTION = "I need a thermos under 100"
TOKEN = "tk9Xa7Lm2Qp5Zr8Vb4Nc"
STOCK = {
    "thermos": [("Steel thermos 500 ml", 59), ("Kids thermos with straw", 35.5), ("Large thermos 1 l", 89)],
    "backpack": [("Canvas backpack", 120), ("Hiking backpack 40 l", 260), ("School backpack", 70)],
}


@dataclass
class Answer:
    thinking: str
    hint: str
    # Both are None for chit-chat.
    params: dict | None = None
    products: list | None = None
    # The protocol's own error follows the text.
    fails: bool = False


def answer(questions):
    """A later question keeps the product of an earlier one."""
    last = questions[-1]
    if last in ("hello", "break"):
        return Answer("This is small talk, so no search.", "Hello there, what can I find?", fails=last == "break")
    kind = next(kind for question in reversed(questions) for kind in STOCK if kind in question)
    limit = int(re.search(r"\d+", last)[0])
    products = [
        {"itemNo": f"{kind[0].upper()}{at}", "title": title, "salePrice": price}
        for at, (title, price) in enumerate(STOCK[kind], start=1)
        if price <= limit
    ]
    thinking = f"The shopper wants a {kind} for at most {limit}."
    return Answer(
        thinking, f"I found {len(products)} good ones for you.", {"keyword": kind, "maxPrice": limit}, products
    )


def pieces(text, size=7):
    return [text[at : at + size] for at in range(0, len(text), size)]


def growing(text):
    return [text[: at + 7] for at in range(0, len(text), 7)]


def new_id():
    return str(uuid.uuid4())


def query_of(call):
    return dict(parse_qsl(urlsplit(call.path).query, keep_blank_values=True))


def command(url, body=None, *options):
    data = ["-H", "Content-Type: application/json", "--data-raw", json.dumps(body, ensure_ascii=False)] if body else []
    return shlex.join(["curl", url, *options, *data])


class Api:
    """A protocol gives `curl(url)`, and `respond(call)` with the chunks of its reply."""

    login = ("Authorization", f"Bearer {TOKEN}")
    preset = "none"
    has_thinking = True
    has_end = True

    def __init__(self):
        self.conversations = {}

    def __call__(self, call):
        if not self.admits(call):
            return call.reply({"message": "Unauthorized"}, 401)
        response = self.respond(call)
        return response if isinstance(response, dict) else list(response)

    def admits(self, call):
        return call.headers[self.login[0]] == self.login[1]

    def command(self, url, body=None, *options):
        return command(url, body, "-H", ": ".join(self.login), *options)

    def remember(self, conversation, question):
        self.conversations.setdefault(conversation, []).append(question)
        return answer(self.conversations[conversation])

    def resume(self, conversation, question):
        """For ids that the server makes: one that it never gave out is a KeyError."""
        if not conversation:
            self.conversations[conversation := new_id()] = []
        self.conversations[conversation].append(question)
        return conversation, answer(self.conversations[conversation])
