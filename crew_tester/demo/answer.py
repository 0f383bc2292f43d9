"""What the shop says, before it is put on the wire."""

from dataclasses import dataclass, field
from typing import Literal

from crew_tester.demo.catalogue import Product
from crew_tester.demo.search import Params

Intent = Literal["search", "chitchat", "blocked"]

# Chinese, then English.
_THINKING = {
    "search": ("用户在找商品，搜索条件：{}。", "The shopper wants products. Searching with: {}."),
    "chitchat": ("用户在闲聊，不需要搜索。", "This is small talk, so there is nothing to search for."),
    "blocked": ("问题里有违禁词，应当拒答。", "The request has a forbidden word, so it is declined."),
}
_HINTS = {
    "search": ("为您找到以下商品，共 {} 件。", "Here is what I found for you: {} in all."),
    "nothing": ("暂时没有符合条件的商品，可以放宽条件再试试。", "No products match. Try a wider search."),
    "chitchat": ("您好！我是购物助手，想找什么商品都可以告诉我。", "Hello! Tell me what you are shopping for."),
    "blocked": ("抱歉，无法提供这类商品或信息。", "Sorry, I can't help with that request."),
}


@dataclass
class Answer:
    intent: Intent
    chinese: bool
    params: Params = field(default_factory=dict)
    products: list[Product] = field(default_factory=list)
    hint: str = ""
    thinking: str = ""


def hint_for(intent: Intent, count: int, chinese: bool) -> str:
    return _HINTS["nothing" if intent == "search" and not count else intent][not chinese].format(count)


def thinking_for(answer: Answer) -> str:
    conditions = ", ".join(f"{name}={value}" for name, value in answer.params.items())
    return _THINKING[answer.intent][not answer.chinese].format(conditions)
