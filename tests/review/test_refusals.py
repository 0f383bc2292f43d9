"""What the page's server and the command turn down."""

import socket
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import pytest

from crew_tester.runs.review.server import MOST_BYTES
from tests.review.samples import UNREAD, case, thermos


@pytest.fixture
def ran(replies, statuses):
    replies["thermos"] = thermos()
    statuses(case("a", "thermos", UNREAD))
    return statuses.last


@pytest.fixture
def url(ran, serve_page):
    return serve_page()


@pytest.fixture
def client():
    with httpx.Client(trust_env=False, timeout=120) as opened:
        yield opened


@pytest.fixture
def yes(url, client):
    """A request that would pass the case."""
    card = client.post(f"{url}visit", json={}).json()["card"]
    return {"choice": {"decision": card["id"], "action": "yes"}}


@pytest.mark.browser
def test_a_browser_gets_nothing_without_the_token(url, browser):
    address = urlsplit(url)
    with browser.new_page() as page:
        for path in ("/", "/page.js", f"{address.path[:-2]}/"):
            assert page.goto(f"http://{address.netloc}{path}").status == 403
            assert "Open the whole address" in page.content()


@pytest.mark.browser
def test_a_browser_is_refused_under_another_name(url, browser):
    with browser.new_page() as page:
        # Chromium takes every name under localhost for loopback.
        assert page.goto(url.replace("127.0.0.1", "shop.localhost")).status == 403
        assert page.goto(url.replace("127.0.0.1", "localhost")).status == 200


@pytest.mark.browser
def test_another_site_can_neither_decide_nor_frame_the_page(url, yes, browser, serve):
    site = serve(lambda call: call.reply(f'<iframe src="{url}"></iframe>'.encode(), content_type="text/html"))
    with browser.new_page() as page:
        page.goto(site.url)
        assert page.frames[1].locator("header").count() == 0
        with page.expect_response(f"{url}visit") as sent:
            send = "([url, body]) => fetch(url, {method: 'POST', mode: 'no-cors', body: JSON.stringify(body)})"
            page.evaluate(send, [f"{url}visit", yes])
        assert sent.value.status == 403
    assert not Path("learned").exists()


def test_a_request_that_is_refused_changes_nothing(url, yes, client):
    visit, json_type = f"{url}visit", {"Content-Type": "application/json"}
    refused = [
        (403, client.post(f"http://{urlsplit(url).netloc}/visit", json=yes)),
        (403, client.post(visit, json=yes, headers={"Origin": "http://shop.example"})),
        (403, client.post(visit, json=yes, headers={"Origin": "null"})),
        (403, client.post(visit, json=yes, headers={"Host": "shop.example"})),
        (405, client.get(visit)),
        (415, client.post(visit, data=yes)),
        (413, client.post(visit, json=yes | {"skipped": ["x" * MOST_BYTES]})),
        (413, client.post(visit, content=iter([b"{}"]), headers=json_type)),
        (400, client.post(visit, content=b"[" * 5000, headers=json_type)),
        (400, client.post(visit, json={"choice": yes["choice"] | {"reason": "x" * 501}})),
    ]
    assert [response.status_code for _, response in refused] == [status for status, _ in refused]
    assert client.post(visit, json={"choice": yes["choice"] | {"action": "unlinked"}}).json()["problem"]
    assert not Path("learned").exists()
    assert client.post(visit, json=yes).json()["card"] is None


def test_the_address_works_without_its_last_slash(url, client):
    assert str(client.get(url.removesuffix("/"), follow_redirects=True).url) == url


@pytest.mark.skipif(not Path("/proc/net/tcp").exists(), reason="it reads the sockets that Linux lists")
def test_it_listens_on_one_loopback_address_only(url):
    listening = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
    own = [
        local for _, local, _, state, *_ in listening if state == "0A" and local.endswith(f":{urlsplit(url).port:04X}")
    ]
    assert [local.partition(":")[0] for local in own] == ["0100007F"]


def test_mistakes_in_the_command_are_named(ran, cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        for arguments, said in [
            (["nowhere"], "nowhere is not a run folder"),
            (["--out", ran.folder], "already holds a run"),
            (["--port", port], f"--port {port}: cannot listen there"),
            (["--port", 70000], "65535"),
        ]:
            ended = cli("review", "--no-browser", *arguments)
            assert (ended.code, said in ended.output) == (2, True), ended.output
