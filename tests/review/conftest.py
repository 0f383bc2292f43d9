"""The review page, in real Chromium."""

import json
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.support.browser import chromium
from tests.support.review import Reviewing, Tab, reviewing_here


@pytest.fixture(scope="module")
def browser():
    with chromium() as opened:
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

    def call(url, width=1280, pauses=False):
        page = stack.enter_context(browser.new_page(viewport={"width": width, "height": 800}))
        page.on("pageerror", lambda error: troubles.append(error))
        page.on("request", lambda request: request.url.startswith(url) or troubles.append(request.url))
        return Tab(page, url, pauses)

    troubles = []
    yield call
    assert troubles == []


@pytest.fixture
def serve_page(workdir):
    """Serves the latest run's page from this process, which saves the seconds of a start, and gives its address."""
    with ExitStack() as pages:
        yield lambda run="latest": pages.enter_context(reviewing_here(run))


@pytest.fixture
def review(serve_page, open_tab):
    """Opens the page for the latest run."""
    return lambda *run: open_tab(serve_page(*run))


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
