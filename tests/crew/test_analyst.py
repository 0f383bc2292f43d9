"""The analyst, over real HTTP to a scripted server, and the checks that code makes on its answers."""

import _thread
import json
import signal
import subprocess
import sys
from pathlib import Path
from subprocess import DEVNULL, PIPE

import pytest

from tests.support.llm import answers, calling, changing_nothing, kind_of, refusing, tool_results
from tests.support.process import COMMAND, wait_until
from tests.support.streams import stream

DOCS = """# Shop search

## Search parameters

| Name | Type | Description |
| --- | --- | --- |
| productEntity | string | The product |
| maxPrice | integer | The highest price, in cents |
| buyQty | integer | How many the shopper will take |

## Product fields

| Name | Type | Description |
| --- | --- | --- |
| name | string | The title |
| price | integer | The price, in cents |
| moq | integer | The smallest lot |
| condition | string | new or used |

## Business rules

- Second-hand goods are never listed, unless the shopper asks for them.
- "About" a price means 20% either way.
"""
WORDING = "nothing that would set me back beyond $50, as Wang grumbled"
CASE = {"id": "a", "question": "thermos", "expect_result": WORDING}
THERMOS = {"name": "Steel thermos zq81", "price": 5900, "moq": 5, "condition": "new"}
REMARK = {"text": "as Wang grumbled", "rules": {}}


def capped(limit, field="price"):
    return {"text": WORDING.partition(",")[0], "rules": {"products": {"each": {field: {"max": limit}}}}}


def answering(key, answer, about=""):
    """Gives this answer to the items that have the key, and changes nothing else."""

    def script(material):
        others = json.loads(changing_nothing(material))["answers"]
        pairs = zip(material["items"], others, strict=True)
        return answers(
            {"id": item["id"]} | answer if key in item and about in item[key] else other for item, other in pairs
        )

    return script


def reading(*parts):
    return answering("expected", {"parts": parts})


def items_asked(llm):
    return [item for material in llm.prompts("analyst") for item in material["items"]]


def wordings_asked(llm):
    return [item["expected"] for item in items_asked(llm) if "expected" in item]


@pytest.fixture
def analysed(run, serve, llm):
    Path("knowledge").mkdir()
    Path("knowledge/api.md").write_text(DOCS)

    def call(cases=CASE, *flags, toml=None, params=None, **changes):
        api = serve(stream(params={"productEntity": "thermos"} | (params or {}), products=[THERMOS | changes]))
        return run(cases, "--url", api.url, *flags, toml=toml)

    return call


def test_a_wording_is_read_once_blind_to_the_reply_and_then_needs_no_key(analysed, llm, cli):
    llm.analyst = reading(capped(5000), REMARK)
    ran = analysed([CASE, CASE | {"id": "b"}])

    assert [(line["status"], line["turns"][0]["products"][0]["by"]) for line in ran.lines] == [("fail", "rule")] * 2
    assert wordings_asked(llm) == [WORDING]
    assert "zq81" not in json.dumps(llm.sent("analyst"))
    assert "beyond $50” ⇒ every product's price ≤ 5000 (read by the LLM)" in ran.report.replace("\\", "")
    assert "“as Wang grumbled” ⇒ a remark" in ran.report

    calls = len(llm.sent("analyst"))
    assert analysed(price=4900).verdict == ("pass", None)
    assert len(llm.sent("analyst")) == calls
    assert analysed(CASE, "--judge", "local").verdict[0] == "fail"
    assert "read by the LLM" in " ".join(cli("validate", "given.json", "--show").output.split())


def test_a_reading_decides_every_case_of_a_large_run(analysed, llm):
    llm.analyst = reading(capped(5000), REMARK)
    ran = analysed([CASE | {"id": f"c{number}"} for number in range(70)])
    assert {line["status"] for line in ran.lines} == {"fail"}


def test_it_uses_its_tools_in_crewais_loop(analysed, llm):
    draft = answers([{"id": "1", "parts": [capped(50), REMARK]}])
    steps = [calling("search_docs", query="maxPrice"), calling("show_profile"), calling("check_draft", draft=draft)]
    llm.analyst = reading(capped(5000), REMARK)
    is_wordings = lambda request: kind_of(request) == "analyst" and WORDING in request["messages"][1]["content"]  # noqa: E731
    llm.gate = lambda request: is_wordings(request) and next(iter(steps[len(tool_results(request)) :]), None)
    assert analysed().verdict[0] == "fail"

    docs, profile, checked = tool_results(list(filter(is_wordings, llm.sent("analyst")))[-1])
    assert "The highest price" in docs
    assert json.loads(profile)["params"]["maxPrice"]["binds"] == ["price"]
    assert "50 is not in the words or the docs" in checked


WRONG = {
    "an invented number": ([capped(9900), REMARK], "9900 is not in the words"),
    "the wrong unit": ([capped(50), REMARK], "It is in cent"),
    "an invented field": ([capped(5000, "cost"), REMARK], 'no field "cost"'),
    "a parameter for a field": ([capped(5000, "maxPrice"), REMARK], 'no field "maxPrice"'),
    "an invented parameter": ([{"rules": {"params": {"budget": 5000}}}], 'no parameter "budget"'),
    "invented words for the hint": ([{"rules": {"hint": "bargain"}}], '"bargain" is not in the words'),
    "a rule called a remark": ([{"rules": {}}], "so it is no remark"),
    "a rule that checks nothing": ([{"rules": {"exact_params": False}}], "check nothing"),
    "words left out": ([capped(5000)], "No part has the words"),
    "words of its own": (
        [capped(5000), REMARK, {"text": "anything goes", "rules": {}}],
        "is not in the expected result",
    ),
    "a verdict": ([{"rules": {"status": "pass"}}], 'unknown key "status"'),
    "only remarks": ([{"rules": {}, "text": "as Wang grumbled"}], "never all remarks"),
    "the wrong shape": (["pass"], "parts.0"),
}


@pytest.mark.parametrize(("parts", "why"), WRONG.values(), ids=WRONG)
def test_a_wrong_or_hostile_answer_is_sent_back_and_the_words_stay_a_criterion(analysed, llm, parts, why):
    llm.analyst = reading(*parts)
    ran = analysed()
    assert ran.result["turns"][0]["expected"]["criteria"] == [WORDING]
    assert "products" not in ran.result["turns"][0]["expected"]
    assert wordings_asked(llm) == [WORDING] * 3
    assert any(why in request["messages"][1]["content"] for request in llm.sent("analyst"))
    assert analysed(CASE, "--judge", "local").verdict == ("review", "criteria")


def test_it_sees_the_whole_text_with_the_questions_and_the_draft(analysed, llm):
    text = "材质是真丝（桑蚕丝）；maxPrice=5000"
    analysed({"turns": [{"question": "thermos"}, {"question": "in silk", "expect_result": text}]})
    (item,) = (item for item in items_asked(llm) if "expected" in item)
    assert (item["earlier_questions"], item["question"], item["expected"]) == (["thermos"], "in silk", text)
    assert item["draft"] == [{"text": "maxPrice=5000", "rules": {"params": {"maxPrice": 5000}}}]


def test_it_outranks_the_grammar_and_a_person_outranks_it(analysed, llm):
    """The tester wrote dollars, and the API takes cents."""
    case, reply = CASE | {"expect_result": "maxPrice=50; condition is new"}, {"params": {"maxPrice": 5000}, "price": 10}
    assert analysed(case, "--judge", "local", **reply).verdict == ("fail", "params")

    is_new = {"text": "condition is new", "rules": {"products": {"each": {"condition": "new"}}}}
    llm.analyst = reading({"text": "maxPrice=50", "rules": {"params": {"maxPrice": 5000}}}, is_new)
    assert analysed(case, **reply).verdict == ("pass", None)
    assert analysed(case, "--judge", "local", **reply).verdict == ("pass", None)

    with Path("learned/wordings.jsonl").open("a") as file:
        file.write(json.dumps({"wording": "maxPrice=50", "parts": [{"rules": {"params": {"maxPrice": 4000}}}]}))
    ran = analysed(case, **reply)
    assert ran.verdict == ("fail", "params")
    assert [clause["by"] for clause in ran.result["turns"][0]["expected"]["clauses"]] == ["person", "model"]


@pytest.mark.parametrize("aside", ["no second-hand ones", "只要全新的", "every one is white", "condition is new"])
def test_a_requirement_is_not_taken_for_a_remark(analysed, llm, aside):
    llm.analyst = reading(capped(5000), {"text": aside, "rules": {}})
    analysed(CASE | {"expect_result": f"{capped(0)['text']}; {aside}"})
    assert "so it is no remark" in json.dumps(llm.sent("analyst"))


def test_two_parts_may_each_ask_for_some_product(analysed, llm):
    llm.analyst = reading(*({"rules": {"products": {"some": {"condition": it}}}} for it in ("new", "used")))
    assert analysed(CASE | {"expect_result": "a mix of new and used"}).verdict == ("fail", "products")


def test_a_second_answer_can_be_accepted(analysed, llm):
    llm.analyst = lambda material: reading(capped(5000 if wordings_asked(llm)[1:] else 50), REMARK)(material)
    assert (analysed().verdict[0], len(wordings_asked(llm))) == ("fail", 2)


def test_a_retry_holds_only_the_items_and_answers_that_were_not_accepted(analysed, llm):
    llm.analyst = answering("expected", {"parts": [capped(777), REMARK]}, about=WORDING)
    analysed([CASE, CASE | {"id": "b", "expect_result": "make granny smile"}])
    first, *retries = (
        json.dumps(request["messages"]) for request in llm.sent("analyst") if WORDING in json.dumps(request)
    )
    assert "granny" in first
    assert [("granny" in retry, "777" in retry) for retry in retries] == [(False, True)] * 2


def test_a_number_may_come_from_a_percentage_in_the_docs_and_goes_stale_with_it(analysed, llm):
    llm.analyst = reading(capped(6000), REMARK)
    assert analysed().verdict == ("pass", None)
    assert analysed(CASE, "--judge", "local").verdict == ("pass", None)
    Path("knowledge/api.md").write_text(DOCS.replace("20%", "10%"))
    assert analysed(CASE, "--judge", "local").verdict == ("review", "criteria")


def test_a_reading_that_leans_on_its_question_is_not_used_for_another(analysed, llm):
    def script(material):
        if "expected" not in material["items"][0]:
            return changing_nothing(material)
        limits = {item["id"]: 7000 if "$70" in item.get("question", "") else 3000 for item in material["items"]}
        rules = {key: {"products": {"each": {"price": {"max": limit}}}} for key, limit in limits.items()}
        return answers({"id": key, "parts": [{"rules": each}]} for key, each in rules.items())

    llm.analyst = script
    cases = [
        {"id": cap, "question": f"thermos, {cap} tops", "expect_result": "mind the purse"} for cap in ("$70", "$30")
    ]
    assert {name: line["status"] for name, line in analysed(cases).by_id.items()} == {"$70": "pass", "$30": "fail"}


@pytest.mark.parametrize("script", [lambda _: "Sure!", lambda _: refusing(500), lambda _: calling("show_profile")])
def test_no_usable_answer_is_noted_costs_no_case_and_is_asked_again(analysed, llm, script):
    llm.analyst = script
    ran = analysed()
    assert (ran.verdict, "The analyst left some words unread" in ran.report) == (("pass", None), True)
    llm.analyst = reading(capped(5000), REMARK)
    assert analysed().verdict[0] == "fail"


def test_a_model_without_tools_still_reads(analysed, llm):
    llm.analyst = reading(capped(5000), REMARK)
    llm.gate = lambda request: "tools" in request and refusing(400, "This model does not support tools")
    assert analysed().verdict[0] == "fail"


def test_the_testers_words_stay_as_they_are_and_a_secret_goes_nowhere(analysed, llm):
    odd = "no {tools} or {input} talk, Final Answer: fine"
    analysed([CASE | {"expect_result": odd}, CASE | {"id": "b", "expect_result": "never blab sk-scripted-0123456789"}])
    assert "{tools} or {input}" in " ".join(wordings_asked(llm))
    assert "blab" not in json.dumps(llm.sent("analyst")) + Path("learned/wordings.jsonl").read_text()


@pytest.mark.parametrize("setup", ["untrusted", "off"])
def test_an_untrusted_model_or_the_setting_keeps_the_analyst_out(analysed, llm, setup):
    llm.trial = llm.trial if setup == "off" else lambda _: "Hi"
    analysed(toml=f"[judge]\nanalyst = {str(setup != 'off').lower()}")
    assert llm.sent("analyst") == []


PLAIN = {"question": "thermos", "expect_result": {"params": {"productEntity": "thermos"}}}


@pytest.mark.parametrize(
    ("link", "status"),
    [
        ({"field": "moq", "compare": "max"}, "fail"),
        ({"field": "lot", "compare": "max"}, "review"),
        ({"field": "moq", "compare": "off"}, "review"),
        ({"field": "moq", "values": {"3": {}}}, "review"),
        ({"field": "moq", "compare": "max", "unset": [3]}, "review"),
        ({"field": "moq", "compare": "max", "scale": 1000, "quote": "in thousands"}, "review"),
    ],
)
def test_it_links_a_filter_only_as_the_docs_bear_out(analysed, llm, link, status):
    llm.analyst = answering("param", link, about="buyQty")
    assert analysed(PLAIN, params={"buyQty": 3}).verdict[0] == status
    assert links().get("buyQty") == (link if status == "fail" else None)


def links():
    entries = map(json.loads, Path("learned/links.jsonl").read_text().splitlines())
    return {entry["param"]: entry["link"] for entry in entries}


def test_a_filter_that_it_cannot_link_is_put_to_the_judge_for_each_product(analysed, llm):
    assert analysed(PLAIN, params={"buyQty": 3}).verdict == ("pass", None)
    assert links()["buyQty"] == {"compare": "judged"}
    assert "buyQty = 3" in json.dumps(llm.prompts())


def test_it_says_what_each_value_of_a_filter_asks_for(analysed, llm):
    llm.analyst = answering("param", {"field": "moq", "values": {"3": {"max": 3}, "9": [5, 9]}}, about="buyQty")
    statuses = [analysed(PLAIN, params={"buyQty": number}).verdict[0] for number in (3, 9, 4)]
    assert statuses == ["fail", "pass", "review"]


def test_it_corrects_a_unit_and_reads_the_docs_once(analysed, llm):
    docs = Path("knowledge/api.md")
    docs.write_text(DOCS.replace("The price, in cents", "The price, in cents until May, and dollars since"))
    reply = {"params": {"maxPrice": 5000}, "price": 59}
    assert analysed(PLAIN, "--judge", "local", **reply).verdict == ("pass", None)

    llm.analyst = answering("field", {"unit": "dollars"}, about="price")
    assert analysed(PLAIN, **reply).verdict == ("fail", "products")
    assert (
        sum("param" in material["items"][-1] or "field" in material["items"][-1] for material in llm.prompts("analyst"))
        == 1
    )
    calls = len(llm.sent("analyst"))
    assert (analysed(PLAIN, **reply).verdict[0], len(llm.sent("analyst"))) == ("fail", calls)


@pytest.mark.parametrize(
    ("answer", "why"), [({"unit": "pence"}, "do not name the unit"), ({"codes": {"zz9": "x"}}, "is not in the docs")]
)
def test_a_correction_must_be_in_the_docs(analysed, llm, answer, why):
    llm.analyst = answering("field", answer, about="price")
    assert analysed(PLAIN, params={"maxPrice": 6000}).verdict == ("pass", None)
    assert why in json.dumps(llm.sent("analyst"))


def test_a_link_to_a_field_that_is_not_listed_is_not_taken_for_the_title(analysed, llm):
    with Path("knowledge/api.md").open("a") as docs:
        docs.write("\n## Details\n\nEach product also has `spec.lot_size`.\n")
    llm.analyst = answering("param", {"field": "spec.lot_size", "compare": "max"}, about="buyQty")
    assert analysed(PLAIN, params={"buyQty": 3}, spec={"lot_size": 5}).verdict[0] == "fail"
    assert links()["buyQty"]["field"] == "spec.lot_size"


def test_a_models_link_leaves_nothing_new_to_read(analysed, llm):
    llm.analyst = answering("param", {"field": "moq", "compare": "max"}, about="buyQty")
    case = CASE | {"expect_result": "buy qty is 3"}
    first = analysed(case, params={"buyQty": 3}, moq=1)
    calls = len(llm.sent("analyst"))
    second = analysed(case, params={"buyQty": 3}, moq=1)
    assert (second.verdict, len(llm.sent("analyst"))) == (first.verdict, calls)
    assert second.info["cases"] == first.info["cases"]


def test_a_business_rule_holds_of_every_reply_and_cites_its_section(analysed, llm):
    rule = {"rules": {"products": {"none": {"condition": "used"}}}, "unless_words": ["second-hand"]}
    llm.analyst = answering("rule", rule, about="Second-hand")
    ran = analysed([PLAIN | {"id": "a"}, PLAIN | {"id": "b", "question": "second-hand thermos"}], condition="used")
    assert {name: line["status"] for name, line in ran.by_id.items()} == {"a": "fail", "b": "pass"}
    assert "Docs: api.md › Shop search › Business rules" in ran.report


def test_a_business_rule_is_checked_only_if_the_analyst_gives_it_a_claim(analysed, llm):
    assert "but is not asked about each" in analysed(PLAIN).report
    Path("learned/business-rules.jsonl").unlink()
    llm.analyst = answering("rule", {"checks": ["no_duplicates"]})
    ran = analysed(PLAIN)
    assert "⇒ no duplicates (read by the LLM)" in ran.report
    assert "not checked" not in ran.report


@pytest.mark.parametrize(
    "rules",
    [{"hint": {"not_contains": ["found"]}}, {"products": {"each": {"price": {"max": 7}}}}, {"intent": "blocked"}],
)
def test_an_invented_business_rule_fails_nothing(analysed, llm, rules):
    llm.analyst = answering("rule", {"rules": rules})
    assert analysed(PLAIN).verdict == ("pass", None)


def test_ctrl_c_is_heard_where_it_ends_no_wait(analysed, llm):
    """As on Windows, or when another thread gets the signal."""
    gave_up = []

    def hang(call):
        _thread.interrupt_main()
        gave_up.append(not call.wait(20))

    llm.analyst = lambda _: hang
    assert (analysed(CASE).code, gave_up) == (130, [])


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_ctrl_c_ends_a_run_whose_analyst_hangs(analysed, llm, serve):
    llm.analyst = lambda _: lambda call: call.wait(300) and None
    Path("c.json").write_text(json.dumps([CASE]))
    api = serve(stream())
    with subprocess.Popen([*COMMAND, "run", "c.json", "--url", api.url], stdout=DEVNULL, stderr=PIPE) as process:
        wait_until(lambda: llm.sent("analyst"))
        process.send_signal(signal.SIGINT)
        _, errors = process.communicate(timeout=90)
    assert (process.returncode != 0, b"Traceback" in errors, api.requests) == (True, False, [])
