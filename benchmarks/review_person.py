"""A scripted person at the review page. It reads what the page shows, and answers with its keys.

Written answers look like {"CASE": {"WORDS ON THE CARD": "yes", "A PRODUCT'S TITLE": "near"}}, where an answer is
"yes", "no", "near", "remark", or the rows of a form: [["each:price", "max", "50"]]. Where there is none, the person
answers yes for a case that truly passes and no for one that truly fails. A guess is confirmed, any other unchecked
business rule is waived, and an earlier answer that is shown beside what changed is given again.
"""

from collections import Counter
from pathlib import Path
from typing import Any

from playwright.sync_api import Page

KEYS = {"yes": "y", "no": "n", "near": "c", "remark": "m"}
MOST_DECISIONS = 500


class Person:
    def __init__(self, truth: dict[str, Any], written: dict[str, dict[str, Any]], pictures: Path | None) -> None:
        self._truth, self._written, self._pictures = truth, written, pictures
        # Every save counts as one, also that of a single product.
        self.decisions: Counter[str] = Counter()
        self.sources: Counter[str] = Counter()

    def work_through(self, page: Page) -> None:
        while self.decisions.total() < MOST_DECISIONS:
            page.wait_for_selector("body[aria-busy=false]")
            page.wait_for_selector("#effect[aria-busy=true]", state="detached")
            if problem := page.inner_text("#problem"):
                raise SystemExit(f"the page refused an answer: {problem}")
            self._take_a_picture(page)
            if page.locator("#card").count() == 0:
                return
            case = page.locator("#reply dd").first.inner_text()
            is_about_products = page.locator("#products").count() > 0
            self.decisions[self._label_products(page, case) if is_about_products else self._answer(page, case)] += 1

    def _take_a_picture(self, page: Page) -> None:
        if self._pictures:
            path = self._pictures / f"{self.decisions.total() + 1:02}.png"
            page.screenshot(path=path, full_page=True)
            path.with_suffix(".txt").write_text(page.inner_text("main"), "utf-8")

    def _opinion(self, case: str, shown: str) -> tuple[Any, str]:
        for words, answer in self._written.get(case, {}).items():
            if words in shown:
                return answer, "answers"
        return "yes" if self._truth[case]["verdict"] == "pass" else "no", "truth"

    def _answer(self, page: Page, case: str) -> str:
        if page.locator("#earlier dd").count() and page.locator("#again").count():
            page.keyboard.press("i")
            return "the same again"
        if page.locator("#confirm:enabled").count():
            page.keyboard.press("k")
            return "guess"
        if page.locator("#waive").count():
            page.keyboard.press("v" if page.locator("#waive_all").count() else "w")
            return "waiver"
        answer, source = self._opinion(case, " ".join(page.locator("#card h2, #card blockquote").all_inner_texts()))
        self.sources[source] += 1
        if isinstance(answer, str):
            page.keyboard.press(KEYS[answer])
            return "remark" if answer == "remark" else "yes or no"
        page.keyboard.press("r")
        for number, (target, relation, value) in enumerate(answer):
            if number:
                page.click("#add")
            row = page.locator(".condition").nth(number)
            row.locator("[name=target]").select_option(target)
            row.locator("[name=relation]").select_option(relation)
            if value:
                row.locator("[name=value]").fill(value)
        page.click("[type=submit]")
        return "form"

    def _label_products(self, page: Page, case: str) -> str:
        opinions = [self._opinion(case, title) for title in page.locator("#products .title").all_inner_texts()]
        marks = [mark for mark, _ in opinions]
        self.sources["truth" if any(source == "truth" for _, source in opinions) else "answers"] += 1
        if len(set(marks)) == 1:
            page.keyboard.press(KEYS[marks[0]])
        else:
            # The odd ones out come first, and then one key does for the rest.
            odd = min(marks, key=marks.count)
            page.locator("#products li").nth(marks.index(odd)).locator(f"button.{odd}").click()
        return "products"
