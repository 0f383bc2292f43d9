"""Both READMEs, followed step by step from their own text."""

import io
import re
import shlex
import shutil
from contextlib import ExitStack
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from crew_tester.demo.server import serving
from tests.support.browser import chromium
from tests.support.review import Reviewing, Tab
from tests.support.streams import ROOT

# Two English words with a space between them, outside the names of commands and flags.
ENGLISH = re.compile(r"(?<![\w`/.=-])[A-Za-z]{2,} [a-z]{2,}(?![\w=])")
QUOTED_DATA = re.compile(r"`[^`]*`|“[^“”]*”|（[^（）]*）|\([^()]*\)|crew-tester \w+|run --\w+|第一个：.*")


def answer_on_the_page(stack, monkeypatch, cli):
    reviewing = Reviewing([])
    stack.callback(reviewing.kill)
    with chromium() as browser:
        tab = Tab(browser.new_page(), reviewing.url)
        tab.press("y")
        tab.page.click("#finish")
        return reviewing.ended()[1]


def answer_in_the_terminal(stack, monkeypatch, cli):
    monkeypatch.setattr("sys.stdin", io.StringIO("y\nq\n"))
    return cli("review", "--terminal").output.splitlines()[-1]


@pytest.mark.parametrize(
    ("name", "lang", "answer_yes"),
    [
        ("README.zh-CN.md", "zh", answer_in_the_terminal),
        pytest.param("README.md", "en", answer_on_the_page, marks=pytest.mark.browser),
    ],
)
def test_the_whole_path(cli, serve, stack, monkeypatch, name, lang, answer_yes):
    text = (ROOT / name).read_text(encoding="utf-8")
    tokens = MarkdownIt().parse(text)
    sheet = re.search(r"cases/\w+\.csv", text)[0]
    files = {"text": "request.txt", "csv": sheet, "ini": ".env", "toml": "crew_tester.toml"}
    shutil.copytree(ROOT / "knowledge", "knowledge")
    group, shop, port, codes, outputs = serve({"ok": True}), stack.enter_context(ExitStack()), 0, [], []
    for block in (token for token in tokens if token.type == "fence"):
        if block.info in files:
            written = block.content.replace("8765", str(port))
            written = re.sub("(?<=CHAT_WEBHOOK=).*", group.url.replace("http", "json"), written)
            with Path(files[block.info]).open("a", encoding="utf-8") as file:
                file.write(written)
        elif block.info == "console":
            assert block.content.strip() in outputs[-1]
        elif block.content.startswith("crew-tester demo"):
            shop.close()
            url = shop.enter_context(serving(bugs=re.findall(r"--bug (\w+)", block.content), port=port))
            port = int(re.search(r":(\d+)", url)[1])
        elif block.content.startswith("crew-tester review"):
            outputs.append(answer_yes(stack, monkeypatch, cli))
        elif block.content.startswith("crew-tester"):
            for line in block.content.splitlines():
                ended = cli(*shlex.split(line, comments=True)[1:])
                codes.append(ended.code)
                outputs.append(ended.output)

    assert codes == [0, 0, 3, 1, 1, 1, 0]
    assert {"en": "maxDeliveryDays", "zh": "最长到货时间"}[lang] in group.requests[0].json["message"]
    assert Path("cases/explored.json").exists()
    verdict, finding = (tokens[at + 2].content for at, token in enumerate(tokens) if token.type == "blockquote_open")
    printed = "\n".join(outputs)
    assert verdict in printed
    assert re.split("[.。]", finding)[0] in printed
    if lang == "zh":
        assert ENGLISH.findall(QUOTED_DATA.sub("", printed)) == []
