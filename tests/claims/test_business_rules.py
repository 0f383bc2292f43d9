"""The docs' business rules: which sentences count, what a guess may do, and what reports say of them."""

import json
import re
import shutil
from pathlib import Path
from xml.etree.ElementTree import parse

import pytest
from openpyxl import load_workbook

from tests.support import tea_shop
from tests.support.tea_shop import reply

SEARCH = {"question": "a teapot", "expect_result": {"intent": "search"}}
SOLD_OUT, TWICE, TONE = "Sold out products are never returned.", "No product appears twice.", "The tone is warm."
REPEATED = reply({}, {"id": "t0"})
GUESSES = [
    (SOLD_OUT, reply({"stock": 0}), "no product is sold out"),
    ("A SKU appears once, to keep the list short.", REPEATED, "no duplicates"),
    ("In a search, the price is above zero.", reply({"salePrice": 0}), "no product costs 0"),
    (
        "Products whose condition is USED are never shown.",
        reply({"condition": "USED"}),
        "no product's condition = “USED”",
    ),
    ("condition 为 USED 的商品不返回。", reply({"condition": "USED"}), "no product's condition = “USED”"),
]


def document(*rules):
    tea_shop.set_up("en", "\n## Business rules\n\n" + "".join(f"- {rule}\n" for rule in rules))


def learn(*lines):
    Path("learned").mkdir(exist_ok=True)
    texts = (line if isinstance(line, str) else json.dumps(line) for line in lines)
    Path("learned/business-rules.jsonl").write_text("\n".join(texts), encoding="utf-8")


@pytest.fixture
def ask(run, serve):
    return lambda answer: run(SEARCH, "--url", serve(lambda _: answer).url, "--lang", "en")


def states(ran):
    return {rule["text"]: rule["state"] for rule in ran.info["business_rules"]}


def line_to_paste(cli, label):
    return re.search(rf"{label}: (\{{.*)", cli("validate", "--show", "--lang", "en").output)[1]


@pytest.fixture(autouse=True)
def cases(workdir):
    Path("cases").mkdir(exist_ok=True)
    Path("cases/c.json").write_text(json.dumps([SEARCH]))


@pytest.mark.parametrize(("sentence", "broken", "guess"), GUESSES)
def test_a_guess_gives_review_where_it_breaks_and_fails_once_it_is_confirmed(ask, cli, sentence, broken, guess):
    document(sentence)
    right, wrong = ask(reply({})), ask(broken)
    assert (right.verdict, wrong.verdict) == (("pass", None), ("review", "products"))
    assert f"The docs say “{sentence}” — we guess that this means “{guess}”, which 1 of" in wrong.output
    assert states(right) == {sentence: "unchecked"}
    learn(line_to_paste(cli, "Confirm"))
    wrong = ask(broken)
    assert (wrong.verdict, states(wrong)) == (("fail", "products"), {sentence: "checked"})
    assert sentence in wrong.output


def test_a_guess_that_cannot_be_tried_keeps_no_case_from_passing(ask):
    document(GUESSES[-1][0])
    assert ask(reply({"condition": None})).verdict == ("pass", None)


@pytest.mark.parametrize(
    ("sentence", "broken", "status"),
    [
        (TWICE, REPEATED, "fail"),
        ("同一个商品只出现一次。", REPEATED, "fail"),
        ("Every price is above zero.", reply({"salePrice": 0}), "fail"),
        (f"{TWICE} Bundles do repeat.", REPEATED, "review"),
        ("No product appears twice on the first page.", REPEATED, "review"),
        ("No product appears twice, unless it is sponsored.", REPEATED, "pass"),
    ],
)
def test_only_a_plain_sentence_that_stands_alone_fails_a_case(ask, sentence, broken, status):
    document(sentence)
    assert ask(broken).result["status"] == status


def test_a_waived_rule_is_neither_guessed_at_nor_counted(ask, cli):
    document(SOLD_OUT)
    learn(line_to_paste(cli, "Waive"))
    ran = ask(reply({"stock": 0}))
    assert (ran.verdict, states(ran)) == (("pass", None), {SOLD_OUT: "waived"})
    assert "Passed: every case passed\n" in ran.output


def test_each_sentence_is_a_rule_and_an_entry_on_a_whole_paragraph_still_applies(ask):
    paragraph = f"Nothing second-hand comes up. {SOLD_OUT}"
    document(paragraph)
    assert list(states(ask(reply({})))) == ["Nothing second-hand comes up.", SOLD_OUT]
    learn({"rule": paragraph, "rules": {"products": {"none": {"condition": "USED"}}}, "by": "model"})
    ran = ask(reply({"condition": "USED"}))
    assert (ran.result["status"], states(ran)) == ("fail", {paragraph: "checked", SOLD_OUT: "unchecked"})


def test_advice_to_the_caller_is_no_business_rule(ask):
    notes = [
        "The staging server must be booked ahead.",
        "Every call must carry the X-Key header. It is shown once.",
        "调用方必须缓存商品图片。",
        "Replies must follow these rules:",
        "A reply must never name a rival, e.g. Acme. That goes for nicknames too.",
        "无结果时必须回复“没找到。请换个词”。",
    ]
    tea_shop.set_up("en", "\n## Notes\n\n" + "\n\n".join(notes))
    kept = [
        "It is shown once.",
        "A reply must never name a rival, e.g. Acme.",
        "That goes for nicknames too.",
        notes[-1],
    ]
    assert list(states(ask(reply({})))) == kept


@pytest.mark.parametrize(
    ("entry", "problem"),
    [
        ({"waived": True, "checks": ["no_sold_out"]}, "only a person may waive"),
        ({"waived": True, "by": "model"}, "only a person may waive"),
        ({"checks": ["no_soldout"]}, "no_sold_out"),
    ],
)
def test_a_wrong_line_is_refused(cli, entry, problem):
    document(SOLD_OUT)
    learn({"rule": SOLD_OUT} | entry)
    output = cli("validate").output
    assert "business-rules.jsonl" in output
    assert problem in output


def test_every_report_counts_and_lists_the_rules_without_the_docs(ask, cli):
    document(TONE, SOLD_OUT, TWICE, "Ads come last.", "Gifts come first.")
    learn(
        {"rule": "Ads come last.", "waived": True, "reason": "no ads yet"}, {"rule": "Gifts come first.", "by": "model"}
    )
    ran = ask(reply({}))
    verdict = "Passed: every case passed; business rules not checked: 3 of 5"
    assert (ran.code, verdict in ran.output) == (0, True)
    shutil.rmtree("knowledge")
    shutil.rmtree("learned")
    (ran.folder / "report.html").unlink()
    cli("report", ran.folder)
    files = {name: (ran.folder / name).read_text(encoding="utf-8") for name in ("report.html", "summary.md")}
    cells = "\n".join(row[0] for row in load_workbook(ran.folder / "results.xlsx")["Summary"].values)
    properties = "\n".join(each.get("value") for each in parse(ran.folder / "junit.xml").iter("property"))
    assert verdict in files["summary.md"]
    for text in (ran.report, files["report.html"], cells, properties):
        for line in (
            verdict,
            TONE,
            "Gifts come first.",
            f"{SOLD_OUT} ⇒ only a guess",
            f"{TWICE} ⇒ no duplicates (read by code",
            "Ads come last. (no ads yet)",
        ):
            assert line in text
