"""Both tutorials, followed step by step from their own text."""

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
QUOTED_DATA = re.compile(r"`[^`]*`|（[^（）]*）|\([^()]*\)|crew-tester \w+|run --\w+|第一个：.*")


def answer_yes(stack):
    reviewing = Reviewing([])
    stack.callback(reviewing.kill)
    with chromium() as browser:
        tab = Tab(browser.new_page(), reviewing.url)
        tab.press("y")
        tab.page.click("#finish")
        return reviewing.ended()[1]


@pytest.mark.browser
@pytest.mark.parametrize(("name", "lang"), [("tutorial.zh-CN.md", "zh"), ("tutorial.md", "en")])
def test_the_whole_path(cli, serve, stack, name, lang):
    text = (ROOT / "docs" / name).read_text(encoding="utf-8")
    sheet = re.search(r"cases/\w+\.csv", text)[0]
    files = {"text": "request.txt", "csv": sheet, "ini": ".env", "toml": "crew_tester.toml"}
    shutil.copytree(ROOT / "knowledge", "knowledge")
    group, shop, port, codes, outputs = serve({"ok": True}), stack.enter_context(ExitStack()), 0, [], []
    for block in (token for token in MarkdownIt().parse(text) if token.type == "fence"):
        if block.info in ("text", "csv", "ini", "toml"):
            written = block.content.replace("8765", str(port))
            written = re.sub("(?<=CHAT_WEBHOOK=).*", group.url.replace("http", "json"), written)
            with Path(files[block.info]).open("a", encoding="utf-8") as file:
                file.write(written)
        elif block.info == "console":
            assert block.content in outputs[-1]
        elif block.content.startswith("crew-tester demo"):
            shop.close()
            url = shop.enter_context(serving(bugs=re.findall(r"--bug (\w+)", block.content), port=port))
            port = int(re.search(r":(\d+)", url)[1])
        elif block.content.startswith("crew-tester review"):
            outputs.append(answer_yes(stack))
        elif block.content.startswith("crew-tester"):
            ended = cli(*shlex.split(block.content)[1:])
            codes.append(ended.code)
            outputs.append(ended.output)

    assert codes == [0, 0, 3, 0, 1, 1]
    assert {"en": "maxDeliveryDays", "zh": "最长到货时间"}[lang] in group.requests[0].json["message"]
    if lang == "zh":
        assert ENGLISH.findall(QUOTED_DATA.sub("", "\n".join(outputs))) == []
