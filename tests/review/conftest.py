"""The real command in a process of its own, and its page in real Chromium."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.process import COMMAND

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")


class Reviewing:
    """A running `crew-tester review`."""

    def __init__(self, arguments):
        command = [*COMMAND, "review", "--no-browser", *map(str, arguments)]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8")
        first_line = self.process.stdout.readline()
        assert "http://" in first_line, first_line + self.process.stdout.read()
        self.url = re.search(r"http://\S+", first_line)[0]

    def ended(self):
        output = self.process.communicate(timeout=120)[0]
        return self.process.returncode, output

    def kill(self):
        with self.process:
            self.process.kill()


class Tab:
    def __init__(self, page, url):
        self.page = page
        page.goto(url)
        self._wait()

    def _wait(self):
        expect(self.page.locator("body")).to_have_attribute("aria-busy", "false", timeout=120_000)

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self._wait()

    def click(self, selector):
        self.page.click(selector)
        self._wait()

    def text(self, selector):
        return "\n".join(self.page.locator(selector).all_inner_texts())

    @property
    def totals(self):
        pills = self.page.locator("header .total").all()
        counts = {pill.get_attribute("class").split()[-1]: int(pill.inner_text().split()[-1]) for pill in pills}
        return {standing: count for standing, count in counts.items() if count}

    def fill_form(self, *conditions):
        """Each is a field, a relation and a value. The form is sent at the end."""
        for number, (target, relation, value) in enumerate(conditions):
            if number >= self.page.locator(".condition").count():
                self.page.click("#add")
            row = self.page.locator(".condition").nth(number)
            row.locator("[name=target]").select_option(target)
            row.locator("[name=relation]").select_option(relation)
            if value is not None:
                row.locator("[name=value]").fill(value)
        self.click("[type=submit]")


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM and not os.environ.get("CI"):
        pytest.skip("browser tests need Chromium on the PATH")
    switches = [f"--disable-{name}" for name in ("background-networking", "component-update", "sync", "quic")]
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=CHROMIUM, args=switches) as opened:
        yield opened


@pytest.fixture
def start(workdir, stack):
    def call(*arguments):
        reviewing = Reviewing(arguments)
        stack.callback(reviewing.kill)
        return reviewing

    return call


@pytest.fixture
def open_tab(browser, stack):
    """No page may raise an error, or ask for anything outside its own address."""

    def call(url, width=1280):
        page = stack.enter_context(browser.new_page(viewport={"width": width, "height": 800}))
        page.on("pageerror", lambda error: troubles.append(error))
        page.on("request", lambda request: request.url.startswith(url) or troubles.append(request.url))
        return Tab(page, url)

    troubles = []
    yield call
    assert troubles == []


@pytest.fixture
def review(start, open_tab):
    """Opens the page for the latest run."""
    return lambda *arguments: open_tab(start(*arguments).url)


@pytest.fixture
def replies():
    """What the API answers, by question. A test fills it, and changes it between runs."""
    return {}


@pytest.fixture
def api(serve, replies):
    return serve(lambda call: replies[call.json["question"]])


@pytest.fixture
def statuses(run, api):
    """Runs the cases, or those of the run before, and gives each one's status."""

    def call(cases="given.json", *flags, **more):
        ran = run(cases, "--url", api.url, *flags, **more)
        call.last = ran
        return {name: line["status"] for name, line in ran.by_id.items()}

    return call


@pytest.fixture
def learned(workdir):
    def lines(name):
        path = Path("learned", f"{name}.jsonl")
        return [json.loads(line) for line in path.read_bytes().splitlines()] if path.exists() else []

    return lines
