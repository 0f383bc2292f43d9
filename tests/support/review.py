"""`review`, in a process of its own or in this one, and its page."""

import re
import subprocess
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from functools import partial

import httpx

from crew_tester.base.settings.project import Options
from crew_tester.commands.review import on_a_page, review
from tests.support.process import COMMAND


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


@contextmanager
def reviewing_here(run):
    opened = Future()
    with ThreadPoolExecutor(1) as pool:
        serving = pool.submit(
            review, Options(), str(run), None, partial(on_a_page, 0, lambda url, _: opened.set_result(url))
        )
        url = next(as_completed([opened, serving])).result()
        try:
            yield url
        finally:
            if not serving.done():
                httpx.post(f"{url}finish", json={}, trust_env=False, verify=False)
        serving.result()


class Tab:
    def __init__(self, page, url, pauses=False):
        self.page = page
        if not pauses:
            # The page waits after each answer, for a person's sake.
            page.add_init_script("const wait = setTimeout; window.setTimeout = (work) => wait(work, 0)")
        page.goto(url)
        self._wait()

    def _wait(self):
        self.page.wait_for_function("() => !document.querySelector('[aria-busy=true]')", timeout=120_000)

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self._wait()

    def type(self, text):
        self.page.keyboard.type(text)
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
                for at, each in enumerate(value if isinstance(value, list) else [value]):
                    if at:
                        row.locator(".another").click()
                    row.locator("[name=value]").nth(at).fill(each)
        self.click("[type=submit]")
