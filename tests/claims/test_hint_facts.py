"""What a hint says of its reply is checked, though the case asks nothing of it. The hints are model-written."""

import pytest

from tests.support.streams import DONE, event, stream

KETTLES = [
    {"id": "K1", "name": "Alder Glass Kettle 1.7 L", "price": 24.99},
    {"id": "K2", "name": "Birch Steel Kettle", "price": 39},
    {"id": "K3", "name": "Cedar 2 Cup Travel Kettle", "price": 68},
]
CUPS = [
    {"id": "B1", "name": "沐川316不锈钢保温杯", "price": 59},
    {"id": "B2", "name": "北屿儿童保温杯", "price": 89.9},
    {"id": "B3", "name": "禾小厨3件套保温杯", "price": 129},
]
# A hint, or a hint with the API's total.
RIGHT = [
    "I found 3 kettles.",
    "Here are three kettles for you",
    ("I found 20 kettles.", 20),
    ("Here are 3 kettles.", 20),
    ("Showing 3 of 20 results.", 20),
    ("I found over 100 kettles. Here are the top 3 picks.", 140),
    "I found 3 kettles, and 2 options are cordless.",
    "My top 2 picks are the first ones.",
    "Here are 2 tips for descaling.",
    "I found 2 glass kettles and 1 steel kettle.",
    "There are 4 colours to choose from.",
    "Each has a 2 year warranty.",
    "Buy 5 items and delivery is on us.",
    "These boil 8 cups in 4 minutes.",
    "Here are 1.7 litre kettles.",
    "All under $70.",
    "Prices range from $25 to $68.",
    "They cost between $24.99 and $68.",
    "Prices start at $24.99.",
    "Two of them are under $40.",
    "Most are around $40.",
    "The most expensive is $68.",
    "Delivery is $4.95, or free on orders over $75.",
    "Use code TEA for $10 off.",
    "You save $12 today.",
    "If you can stretch to $150, I have more.",
    "Want to see some under $20?",
    "I had nothing under $15, so here are the closest.",
    "The Birch Steel Kettle is $39, and the Alder Glass Kettle 1.7 L is $25.",
    "1. **Birch Steel Kettle** - $39\n2. **Cedar 2 Cup Travel Kettle** - $68",
    "The Birch Steel Kettle and the Cedar 2 Cup Travel Kettle cost $39 and $68.",
    "It is $39 for the Birch Steel Kettle and $68 for the Cedar 2 Cup Travel Kettle.",
    "The Birch Steel Kettle is $29 cheaper.",
    "I recommend the Birch.",
    "The Birch Steel Kettle is sturdy, but the travel one is $68.",
    "I searched 1,200 products and these fit best.",
    "The Cedar Travel Kettle packs small.",
    "- **Best Value Kettle**: Birch Steel Kettle",
    "- **Material**: steel lasts longer\n- **Size**: think of your household",
    "They ship from New York before Black Friday. See Help > My Orders.",
    "We do not stock the Smeg Retro Kettle.",
    "Hi! Here is what I found",
    "Here you are",
    "These are the kettles you asked for",
    "Take a look:",
    "A good call (really)!",
    "为您找到3款保温杯。",
    ("为您找到20款保温杯，先看前3款。下面的商品59元起。", 20),
    "为您推荐以下保温杯",
    "为您挑了一款适合孩子的，也有成人用的。",
    "为您找到三款保温杯，其中2款包邮。",
    "都是2024款，买5件打8折。",
    "价格在59到129元之间。",
    "都在130元以内。",
    "满99元包邮，不满收8元运费。",
    "下单可领20元优惠券。",
    "如果预算提高到300元，选择更多。",
    "北屿儿童保温杯售价89.9元，沐川316不锈钢保温杯售价59元。",
    "59元的沐川316不锈钢保温杯，129元的禾小厨3件套保温杯，都不错。",
    "推荐北屿的保温杯。",
    "为您推荐高性价比保温杯，看看吧",
    "已为您搜索。有需要随时找我哦",
    "1. **容量**：通勤选500毫升\n2. **材质**：316更耐用",
]
WRONG = [
    "I found 2 kettles.",
    "2 results found.",
    ("I found 12 kettles.", 20),
    ("I found 30 lovely products.", 20),
    ("Here are 5 kettles.", 3),
    "Here is what I found, all under $50.",
    "I found 3 kettles over $30.",
    "Prices start at $15.",
    "All three are less than $50.",
    "I recommend the Birch Steel Kettle at $29.99 and it boils fast.",
    "Prices range from $30 to $50.",
    "The cheapest is $39.",
    "The Birch Steel Kettle is $68.",
    "1. **Birch Steel Kettle** ($45)",
    "The Birch Steel Kettle is $39 and the Cedar 2 Cup Travel Kettle is $39.",
    "为您找到2款保温杯。",
    ("共找到50个商品。", 20),
    "这些保温杯都在100元以内。",
    "为您找到100元以上的保温杯。",
    "价格在60到100元之间。",
    "39元起。",
    "北屿儿童保温杯售价59元，沐川316不锈钢保温杯售价89.9元。",
]
DOUBTFUL = [
    "I found 20 kettles.",
    "I found 2 kettles that are cordless.",
    "I picked 2 kettles.",
    ("Showing 3 of 50 results.", 20),
    "Only $19 today.",
    "The cordless ones are all under $30.",
    ("Prices start at $15.", 20),
    "1. **Smeg Retro Kettle**, a classic\n2. **Dualit Dome Kettle**, quiet",
    "I recommend the Fellow Stagg.",
    "The Breville BKE820 is the quietest.",
    "The Oxo Brew kettle pours best.",
    'Let me look. <tool_call>{"name": "search"}</tool_call> Here you go.',
    'search_products(query="kettle")',
    'Calling search with {"query": "kettle"}',
    "[TOOL_CALLS] search",
    "<function=search>kettle</function>",
    "Here are some kettles that are",
    "These are good for tea, and",
    "I like the glass one (it shows the wat",
    "Here are some electric ket",
    "These all boil fast. The glass one also looks goo",
    "为您找到8款保温杯。",
    "为您找到2款带茶隔的保温杯。",
    "今天只要19元。",
    "为您推荐：\n1. **松岚真空保温杯**，很轻",
    "首选虎牌MMZ保温杯。",
    "为您找到以下保温",
    "为您找到3款保温杯，价格分别是",
    "这几款都很保温，而且",
    "这几款都很保温。第一款的内胆采用",
    "<｜tool▁calls▁begin｜>搜索",
]


def found(products, params, hint="Here you are.", **beside):
    listed = event("event-json", {"subType": "json_products", "data": products} | beside)
    return stream(hint=hint, params=params, end=b"") + listed + DONE


@pytest.fixture
def judged(run, serve):
    """For each question and its reply, the status and the stage. The case asks only for some products."""

    def call(pairs, *flags):
        server = serve(lambda call: pairs[int(call.json["agentType"])][1])
        expected = {"products": {"count": {"min": 1}, "each": {"name": {"matches": "."}}}}
        cases = [
            {"id": f"c{at}", "agentType": str(at), "question": question, "expect_result": expected}
            for at, (question, _) in enumerate(pairs)
        ]
        results = run(cases, "--url", server.url, *flags).by_id
        return [(results[case["id"]]["status"], results[case["id"]]["stage"]) for case in cases]

    return call


def searched(row):
    hint, total = row if isinstance(row, tuple) else (row, None)
    word, products = ("kettle", KETTLES) if hint.isascii() else ("保温杯", CUPS)
    return word, found(products, {"productEntity": word}, hint, total=total)


@pytest.mark.parametrize(
    ("hints", "verdict"), [(RIGHT, ("pass", None)), (WRONG, ("fail", "hint")), (DOUBTFUL, ("review", "hint"))]
)
def test_a_hint_fails_only_when_it_is_plainly_wrong_and_passes_only_when_it_agrees(judged, hints, verdict):
    verdicts = judged(list(map(searched, hints)))
    assert [(hint, got) for hint, got in zip(hints, verdicts, strict=True) if got != verdict] == []


def test_prices_that_may_be_in_cents_do_not_fail_a_hint(judged):
    in_cents = [product | {"price": round(product["price"] * 100)} for product in KETTLES]
    hints = ["The Birch Steel Kettle is $39.", "All under $70."]
    pairs = [("kettle", found(in_cents, {"productEntity": "kettle"}, hint)) for hint in hints]
    assert judged(pairs) == [("pass", None), ("review", "hint")]


def test_a_hint_that_misquotes_the_limit_of_the_search_is_a_question(judged):
    params = {"productEntity": "kettle", "maxPrice": 80}
    hints = ["Here are kettles under $80.", "They are all under $70.", "Here are kettles under $800."]
    pairs = [("kettle under $80", found(KETTLES, params, hint)) for hint in hints]
    assert judged(pairs) == [("pass", None), ("pass", None), ("review", "hint")]


def test_a_bound_that_the_api_turned_round_does_not_pass(judged):
    rows = [
        ("kettle under $20", {"minPrice": 20}, "fail"),
        ("kettle over 100", {"maxPrice": 100}, "fail"),
        ("20元以内的kettle", {"minPrice": 20}, "fail"),
        ("kettle rated above 4", {"maxRating": 4}, "review"),
        ("kettle under $100", {"maxPrice": 100}, "pass"),
        ("kettle, no more than $100", {"maxPrice": 100}, "pass"),
        ("kettle, I don't want to spend over $100", {"maxPrice": 100}, "pass"),
        ("kettle, over $100 is too much", {"maxPrice": 100}, "pass"),
        ("kettle，不要100元以上的", {"maxPrice": 100}, "pass"),
        ("kettle under 20 cm, at least $20", {"minPrice": 20}, "pass"),
    ]
    rated = [product | {"rating": 4} for product in KETTLES]
    pairs = [(question, found(rated, {"productEntity": "kettle"} | params)) for question, params, _ in rows]
    assert judged(pairs) == [(status, None if status == "pass" else "params") for *_, status in rows]


def test_the_reason_gives_the_words_the_count_and_the_total(run, serve):
    _, reply = searched(("I found 12 kettles.", 20))
    ran = run({"question": "kettle", "expect_result": {"intent": "search"}}, "--url", serve(reply).url)
    assert "i found 12 kettles”, but 3 products came, of 20 in all" in ran.report
    assert "3 (of 20 in all)" in ran.read("info_gather_task_result.md")


@pytest.mark.parametrize(
    ("hint", "status"),
    [
        ("First up is the Birch Steel Kettle, priced at $49.", "fail"),
        ("First up is the Birch Steel Kettle, priced at $39.", "pass"),
        ("The Birch Steel Kettle is down from $49.", "pass"),
        ("The Birch Steel Kettle, $49, now $39.", "pass"),
    ],
)
def test_a_former_price_is_not_given_as_the_price(run, serve, hint, status):
    products = [kettle | {"listPrice": kettle["price"] + 10} for kettle in KETTLES]
    reply = stream(params={"keyword": "kettle"}, products=products, hint=hint)
    ran = run({"question": "kettles", "expect_result": {"intent": "search"}}, "--url", serve(reply).url)
    assert ran.result["status"] == status
