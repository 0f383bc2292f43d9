"""Small chat pages, each with its server on loopback."""

import json
from pathlib import Path

import pytest

from tests.support.streams import THERMOS, thermoses

PRODUCTS = [THERMOS | {"id": f"P{n}", "name": f"Steel thermos {n}00 ml", "price": 40 + n} for n in range(3, 9)]
SHOW = """
const log = document.querySelector("#log"), box = document.querySelector("#box");
const add = (text) => log.appendChild(Object.assign(document.createElement("p"), { textContent: text }));
const card = (product) => add(`${product.name} ¥${product.price}`);
let show = (event) =>
  event.subType == "hint" ? add(event.content) : event.subType == "json_products" && event.data.forEach(card);
const take = (text) => [...text.matchAll(/^data:(.*)$/gm)].forEach((line) => show(JSON.parse(line[1])));
let ask = async (question) =>
  take(await (await fetch("/api", { method: "POST", body: JSON.stringify({ question }) })).text());
const submit = () => { add(box.value); ask(box.value); box.value = ""; };
box.onkeydown = (event) => { if (event.key == "Enter") { event.preventDefault(); submit(); } };
"""
BOXES = '<header><input type="search"></header><div id="log"></div><textarea id="box" placeholder="Ask me"></textarea>'


class Site:
    """`script` runs after the page's own, and may replace `ask` and `show`."""

    def __init__(self, serve, script="", body=BOXES):
        self.html = (
            f'<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,">{body}<script>{SHOW}{script}</script>'
        )
        self.reply = thermoses(products=PRODUCTS)
        self.routes = {"/": lambda call: self.page(call, self.html), "/api": lambda _: self.reply}
        self.server = serve(lambda call: self.routes.get(call.path.partition("?")[0], lambda _: {})(call))
        self.url = f"{self.server.url}/"

    @staticmethod
    def page(call, html, **headers):
        call.reply(html.encode(), content_type="text/html", **headers)

    def calls(self, path):
        return [call for call in self.server.requests if call.path.partition("?")[0] == path]

    def settle(self, request="", **page):
        """Writes the settings that `init` would."""
        keys = "\n".join(
            f"{key} = {json.dumps(value)}"
            for key, value in ({"input": "#box", "reply": "POST /api", "wait": 1} | page).items()
        )
        text = f'retries = 0\n[request]\nurl = "{self.url}"\n{request}\n[request.page]\n{keys}\n[reply]\nend = "done"\n'
        Path("crew_tester.toml").write_text(text, encoding="utf-8")
        return self


@pytest.fixture
def site(serve, workdir):
    return lambda *arguments, **options: Site(serve, *arguments, **options)


@pytest.fixture
def products():
    return PRODUCTS
