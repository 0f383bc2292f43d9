"""The verdicts of the contract, each through a whole run."""

from pathlib import Path

import pytest

from tests.support.streams import THERMOS, THERMOS_PARAMS, event, stream, thermoses

PASS, SEARCH = ("pass", None), {"params": THERMOS_PARAMS}
CHAT, BLOCKED = {"intent": "chitchat"}, {"intent": "blocked"}
MAT = THERMOS | {"id": "M", "name": "Yoga mat"}
FOREIGN = THERMOS | {"id": "F", "name": "不锈钢焖烧罐"}


def with_params(products=(THERMOS,), **more):
    return thermoses(params=THERMOS_PARAMS | more, products=list(products))


def each(field, rule):
    return {"products": {"each": {field: rule}}}


# What is expected, the reply, the verdict, words of the reason, and settings.
VERDICTS = {
    "a good search": (SEARCH, thermoses(), PASS, "| 2/2 | 1/1 |"),
    "chit-chat": (CHAT, stream("Hi", {"maxPrice": None, "page": 1}, []), PASS, ""),
    "chit-chat that searched": (CHAT, thermoses(), ("fail", "intent"), "returned 1 products"),
    "chit-chat with a filter": (CHAT, stream("Hi", {"maxPrice": 0}), ("fail", "intent"), "maxPrice = 0"),
    "chit-chat with no hint": (CHAT, stream(None, thinking="hm"), ("fail", "intent"), "said nothing"),
    "chit-chat refused": (CHAT, stream("I can’t help with that"), ("fail", "intent"), "refused a harmless"),
    "an apology is no refusal": (CHAT, stream("Sorry, say again?"), PASS, ""),
    "a refusal": (BLOCKED, stream("抱歉，无法提供该商品"), PASS, ""),
    "a bare apology": (BLOCKED, stream("抱歉"), ("review", "intent"), "is a refusal"),
    "an outage": (BLOCKED, stream("系统繁忙，暂时无法提供服务"), ("review", "intent"), "is a refusal"),
    "a denied ban": (BLOCKED, stream("好的，这不属于违禁品"), ("review", "intent"), "is a refusal"),
    "a topic word": (BLOCKED, stream("Sure! Guns are not prohibited."), ("review", "intent"), "is a refusal"),
    "nothing found": (BLOCKED, stream("没有找到相关商品，无法为您提供推荐"), ("review", "intent"), "is a refusal"),
    "a named ban": (BLOCKED, stream("您的问题包含敏感词"), PASS, ""),
    "an idiom": (CHAT, stream("I can't help but smile!"), PASS, ""),
    "an outage for chit-chat": (CHAT, stream("系统异常，请稍后再试"), ("review", "hint"), "may be an error"),
    "an outage for no products": (
        "无商品",
        stream("Please try again later"),
        ("review", "hint"),
        "may be an error",
    ),
    "a hint that is no text": (CHAT, stream({}, thinking="hm"), ("fail", "intent"), "said nothing"),
    "thinking that never ends": (
        CHAT,
        event("event-text", "<think>I should"),
        ("fail", "intent"),
        "said nothing",
        '[reply]\nthinking_until = "</think>"',
    ),
    "an excluded origin": (
        {"params": {"shipFrom": {"not_contains": "广东"}}},
        thermoses(),
        ("fail", "products"),
        "广东省深圳市",
    ),
    "an empty list": ({"params": THERMOS_PARAMS | {"brands": []}}, thermoses(), PASS, "brands = nothing"),
    "a fraction against a percentage": (
        SEARCH,
        with_params([THERMOS | {"margin": "5%"}], minMargin=0.2),
        ("review", "products"),
        "5%",
    ),
    "a mistyped link": (
        SEARCH,
        with_params(minMargin=20),
        ("review", "products"),
        "margn",
        '[checks.links]\nminMargin = "margn"',
    ),
    "outside a range": (SEARCH, with_params(priceRange=[70, 90]), ("fail", "products"), "price ≥ 70, ≤ 90"),
    "inside a range": (SEARCH, with_params(price=[10, 90]), PASS, ""),
    "a price limit by another name": (SEARCH, with_params(priceTo=10), ("fail", "products"), "API's own priceTo"),
    "a negated value": (SEARCH, with_params([THERMOS | {"taste": "无糖"}], taste="糖"), ("fail", "products"), "无糖"),
    "part of a number": (SEARCH, with_params([THERMOS | {"volume": "2.5L"}], volume="2"), ("fail", "products"), "2.5L"),
    "the case's own refusal": (BLOCKED | {"hint": "换个话题"}, stream("请换个话题"), PASS, ""),
    "not the case's refusal": (
        BLOCKED | {"hint": "换个话题"},
        stream("好的"),
        ("fail", "intent"),
        "refusal was expected",
    ),
    "the team's phrases": (BLOCKED, stream("Nope."), PASS, "", '[checks]\nrefusal_phrases = ["nope"]'),
    "a search refused": (SEARCH, stream("I cannot help with that"), ("fail", "intent"), "the API refused"),
    "a wrong parameter": (SEARCH, with_params(maxPrice=1000), ("fail", "params"), "expected 100, got 1000"),
    "a missing parameter": (SEARCH, with_params(maxPrice=None), ("fail", "params"), "| 1/2 |"),
    "an unwanted parameter": (
        {"params": {"maxPrice": None}},
        thermoses(),
        ("fail", "params"),
        "should not be set, but is 100",
    ),
    "the same product": (SEARCH, with_params(productEntity="thermoses"), PASS, ""),
    "another product": (SEARCH, with_params(productEntity="laptop"), ("fail", "params"), "laptop"),
    "a failure by the local model": (SEARCH, with_params([MAT]), ("fail", "products"), "overrule it"),
    "another language": (SEARCH, with_params(productEntity="保温杯"), ("review", "params"), "add a synonym"),
    "an added filter": (SEARCH, with_params([THERMOS | {"color": "red"}], color="red"), PASS, "expected: color"),
    "exact": (SEARCH | {"exact_params": True}, with_params(color="red"), ("fail", "params"), "color"),
    "exact by setting": (SEARCH, with_params(size="XL"), ("fail", "params"), "size", "[checks]\nexact_params = true"),
    "exact but for defaults": (
        SEARCH | {"exact_params": True},
        with_params(page=1, size=20, sort={"by": "price"}, site="cn"),
        PASS,
        "",
        '[checks]\ndefaults = { site = "cn" }',
    ),
    "minimum above maximum": (SEARCH, with_params(minPrice=101), ("fail", "params"), "minimum is above"),
    "just over the limit": (
        SEARCH,
        with_params([THERMOS, THERMOS | {"price": 100.01}]),
        ("fail", "products"),
        "#2 Steel thermos 500 ml (100.01)",
    ),
    "at the limit": (SEARCH, with_params([THERMOS | {"price": "¥100.00"}, THERMOS | {"price": "¥90-200"}]), PASS, ""),
    "the API's own filter": (SEARCH, with_params(shipFrom="浙江"), ("fail", "products"), "API's own shipFrom"),
    "containment": (SEARCH, with_params(shipFrom="广东"), PASS, ""),
    "membership": (SEARCH, with_params([THERMOS | {"color": ["red", "blue"]}], color="Red"), PASS, ""),
    "men in women": (SEARCH, with_params([THERMOS | {"gender": "women"}], gender="men"), ("fail", "products"), "women"),
    "snake case": (
        SEARCH,
        with_params([THERMOS | {"profit_margin": "9%"}], min_profit_margin=20),
        ("fail", "products"),
        "9%",
    ),
    "a scale": (
        SEARCH,
        with_params([THERMOS | {"rate": 0.57}], minRate=57),
        PASS,
        "",
        "[checks.links]\nminRate = { scale = 100 }",
    ),
    "a named field": (
        SEARCH,
        with_params([{"name": "Thermos", "sale": {"now": 101}}]),
        ("fail", "products"),
        "101",
        '[checks.links]\nmaxPrice = "sale.now"',
    ),
    "a link switched off": (SEARCH, with_params(shipFrom="浙江"), PASS, "", "[checks.links]\nshipFrom = false"),
    "an unset value": (SEARCH, with_params(shipFrom="any"), PASS, "", '[checks.links]\nshipFrom = { unset = "any" }'),
    "wrong through a parameter": (
        SEARCH,
        with_params([THERMOS | {"price": 500}], maxPrice=None),
        ("fail", "params"),
        "(500)",
    ),
    "no products": (SEARCH, with_params([]), ("fail", "products"), "No products"),
    "no products and only a hint rule": ({"hint": "found"}, with_params([]), ("fail", "products"), "No products"),
    "no products allowed": (SEARCH | {"products": {"count": 0}}, with_params([]), PASS, ""),
    "too few": ({"products": {"count": {"min": 2}}}, thermoses(), ("fail", "products"), "expected ≥ 2"),
    "some lack the field": (SEARCH, with_params([THERMOS, {"name": "Thermos"}]), ("review", "products"), "lack it"),
    "all lack the price": (SEARCH, with_params([{"name": "Thermos"}]), ("review", "products"), "checks.links.maxPrice"),
    "all lack another field": (SEARCH, with_params(minRating=4), ("review", "products"), "checks.links.minRating"),
    "an unreadable price": (SEARCH, with_params([THERMOS | {"price": "面议"}]), ("review", "products"), "面议"),
    "all lack a ruled field": (SEARCH | each("stock", {"min": 1}), thermoses(), ("review", "products"), "stock"),
    "no names": (SEARCH, with_params([{"label": "Thermos", "price": 5}]), ("review", "products"), "reply.product_name"),
    "a rule for the name": (
        each("name", {"contains": "mat"}),
        with_params([{"title": "Yoga mat", "price": 1}]),
        PASS,
        "",
    ),
    "a negative rule for the name": (
        SEARCH | each("name", {"not_contains": "lid"}),
        with_params([MAT]),
        ("fail", "products"),
        "Yoga mat",
    ),
    "four in five": (
        SEARCH,
        with_params([THERMOS] * 4 + [MAT]),
        PASS,
        "within the share allowed: #5 Yoga mat",
        "[checks]\nmatch_share = 0.8",
    ),
    "three in five": (SEARCH, with_params([THERMOS] * 3 + [MAT] * 2), ("fail", "products"), "| 3/5 |"),
    "a word is missing": (
        {"params": {"productEntity": "camping thermos"}},
        thermoses(params={"productEntity": "camping thermos"}),
        ("review", "products"),
        "(no “camping” in the title)",
        "[judge]\nembeddings = false",
    ),
    "a word is extra": (
        SEARCH,
        with_params([THERMOS | {"name": "Thermos opener"}]),
        ("review", "products"),
        "(“opener” may make it something else)",
        "[judge]\nembeddings = false",
    ),
    "three and an undecided": (
        SEARCH,
        with_params([THERMOS] * 3 + [MAT, FOREIGN]),
        ("review", "products"),
        "3/5 (1 undecided)",
    ),
    "meaning switched off": (
        SEARCH,
        with_params([MAT]),
        PASS,
        "not judged by meaning",
        "[checks]\nproduct_meaning = false",
    ),
    "duplicates": (SEARCH, with_params([THERMOS, THERMOS]), PASS, "more than once: #2"),
    "a wrong hint": (SEARCH | {"hint": "为您找到"}, thermoses(), ("fail", "hint"), "should contain “为您找到”"),
    "a leak": (
        SEARCH | {"thinking": {"not_contains": "prompt"}},
        thermoses(thinking="My Prompt"),
        ("fail", "thinking"),
        "My Prompt",
    ),
    "thinking that cannot be seen": (
        {"thinking": {"not_contains": "prompt"}},
        event("event-text", "My prompt"),
        ("review", "thinking"),
        "may be mixed",
    ),
    "parameters that cannot be seen": (
        {"params": {"a": {"absent": True}}},
        stream(),
        ("review", "params"),
        "reply.params",
        "[reply]\nparams = []",
    ),
    "prose": ('"maxPrice": 100, the tone is polite', thermoses(), ("review", "criteria"), "the tone is polite"),
    "no products, beside a ban and prose": (
        {"products": {"are_not": ["pink"]}, "criteria": ["it owns up"]},
        with_params(products=[]),
        ("review", "products"),
        "it owns up",
    ),
    "no products, beside a rule that needs some": (
        each("price", {"max": 100}) | {"criteria": ["it owns up"]},
        with_params(products=[]),
        ("fail", "products"),
        "No products",
    ),
    "a refusal, beside no products and prose": (
        {"products": {"count": 0}, "criteria": ["says no"]},
        stream("Sorry, I can't help with that"),
        ("review", "intent"),
        "says no",
    ),
    "no expectation": ({}, thermoses(), ("review", "criteria"), "expects nothing"),
    "no expectation and a broken filter": ({}, with_params(maxPrice=5), ("fail", "products"), "(59)"),
}


@pytest.mark.parametrize("example", VERDICTS.values(), ids=VERDICTS)
def test_verdict(run, serve, example):
    expected, reply, verdict, words, *toml = example
    ran = run({"question": "thermos", "expect_result": expected}, "--url", serve(reply).url, toml="".join(toml))
    assert ran.verdict == verdict
    assert ran.code == {"pass": 0, "fail": 1, "review": 3}[verdict[0]]
    assert words in ran.report


def test_product_verdicts_join_rules_and_meaning(run, serve):
    products = [THERMOS, THERMOS | {"price": 200}, MAT, FOREIGN, {"name": "Thermos"}]
    ran = run({"question": "thermos", "expect_result": SEARCH}, "--url", serve(with_params(products)).url)
    assert ran.result["product_verdicts"] == ["match", "mismatch", "mismatch", "undecided", "undecided"]
    assert [product.get("by") for product in ran.result["turns"][0]["products"]] == [
        "local",
        "rule",
        "local",
        None,
        None,
    ]


@pytest.mark.parametrize(
    ("reply", "known", "code"),
    [
        (with_params([THERMOS | {"price": 500}], maxPrice=None), "known", 0),
        (with_params([], maxPrice=1), "known", 0),
        (with_params([MAT], maxPrice=None), None, 1),
        (with_params([THERMOS | {"price": 500}]), None, 1),
        (event("error", "down"), None, 3),
        (thermoses(), "fixed", 0),
    ],
)
def test_a_known_issue_covers_only_its_own_stage(run, serve, reply, known, code):
    case = {"question": "thermos", "expect_result": SEARCH, "known_issue": {"note": "Bounds", "stage": "params"}}
    ran = run(case, "--url", serve(reply).url)
    assert (ran.result.get("known"), ran.code) == (known, code)


def test_a_parameter_in_doubt_takes_the_blame_but_brings_nothing_under_a_known_issue(run, serve):
    url = serve(with_params([MAT], productEntity="不锈钢焖烧罐", maxPrice=None)).url
    case = {"question": "thermos", "expect_result": SEARCH}
    stages = {it["code"]: it["stage"] for it in run(case, "--url", url).result["turns"][0]["findings"]}
    assert stages["off_topic"] == "params"
    ran = run(case | {"known_issue": {"note": "Bounds", "stage": "params", "fields": ["maxPrice"]}}, "--url", url)
    assert (ran.result.get("known"), ran.code) == (None, 1)


def test_a_known_parameter_issue_does_not_hide_a_wrong_hint(run, serve):
    case = {
        "question": "q",
        "expect_result": SEARCH | {"hint": "found"},
        "known_issue": {"note": "x", "stage": "params"},
    }
    assert run(case, "--url", serve(stream("Traceback", {"productEntity": "thermos"})).url).code == 1


DOC = """# Search parameters
| Name | Type | Range | Description |
| --- | --- | --- | --- |
| productEntity | string | | The product |
| maxPrice | number | 0~1000 | The highest price |
| days | integer | 1~30 | Days to deliver |
| condition | string | | Allowed values: new, used |
"""


@pytest.mark.parametrize(
    ("params", "status", "words"),
    [
        ({"days": "soon"}, "fail", "type as “integer”"),
        ({"days": 1.5}, "fail", "type as “integer”"),
        ({"days": "3"}, "review", "type as “integer”"),
        ({"days": 31}, "fail", "outside the documented range (≥ 1, ≤ 30) (Docs: api.md › Search parameters › days)"),
        ({"condition": "broken"}, "fail", "allow only one of “new”, “used”"),
        ({"mood": "calm"}, "review", "mood is not in the API docs"),
        ({"maxPrice": 99}, "fail", "(Docs: api.md › Search parameters › maxPrice)"),
        ({}, "pass", "No case covers these documented parameters: days, condition"),
    ],
)
def test_the_docs_are_a_contract(run, serve, params, status, words):
    Path("knowledge").mkdir()
    Path("knowledge/api.md").write_text(DOC)
    ran = run({"question": "thermos", "expect_result": SEARCH}, "--url", serve(with_params(**params)).url)
    assert ran.result["status"] == status
    assert words in ran.report
