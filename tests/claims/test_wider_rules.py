"""What a rule can say beyond one value, each against a right reply and a wrong one."""

import pytest

from tests.support import tea_shop
from tests.support.tea_shop import reply

PASS = ("pass", None)


@pytest.fixture
def ask(run, serve):
    """Asks one question for each reply. The expectation is about the last."""

    def call(expectation, *replies, rules=""):
        tea_shop.set_up("en", rules)
        questions = ["a teapot", "cheaper please"][: len(replies)]
        api = serve(lambda request: replies[questions.index(request.json["question"])])
        turns = [{"question": question} for question in questions]
        turns[0]["expect_result"] = {"intent": "search"}
        turns[-1]["expect_result"] = expectation
        return run({"turns": turns}, "--url", api.url)

    return call


def products(**rules):
    return {"products": rules}


@pytest.mark.parametrize(
    ("expectation", "right", "wrong", "stage"),
    [
        (products(order="-rating"), reply({"rating": 5}, {}), reply({}, {"rating": 5}), "params"),
        (products(order="salePrice"), reply({}, {}), reply({}, {"salePrice": 1}, sortBy="PRICE_ASC"), "products"),
        (products(none={"condition": "USED"}), reply({}), reply({}, {"condition": "USED"}), "products"),
        (products(some={"rating": {"above": 4.6}}), reply({}, {"rating": 4.7}), reply({}, {}), "products"),
        (products(unique=True), reply({}, {"name": "Alder clay teapot"}), reply({}, {"id": "t0"}), "products"),
        (products(compare="salePrice < listPrice"), reply({}), reply({"listPrice": 9900}), "products"),
        (products(are_not="Bosch"), reply({}, banBrands=["Bosch"]), reply({}, {"brand": "Bosch"}), "params"),
        ({"intent": "clarify"}, reply(hint="Which kind?", scene="ASK"), reply({}, hint="Which kind?"), "intent"),
        ({"intent_code": "CARE"}, reply(scene="CARE"), reply(scene="CHAT"), "intent"),
        (
            {"hint_agrees": True},
            reply({}, hint="I found 1 teapot."),
            reply({}, {}, {}, hint="I found 2 teapots."),
            "hint",
        ),
        ({"hint_agrees": True}, reply({}, hint="Prices start at $99."), reply({}, hint="From $59."), "hint"),
        ({"hint_agrees": True}, reply({}, hint="Down from $129."), reply({}, hint="Down from $199."), "hint"),
        ("No products, and it says so", reply(hint="Nothing matched."), reply(hint="Here is what I found!"), "hint"),
        ("brands=Alder", reply({}, brands=["Alder"]), reply({}, brands=["Alder", "Bosch"]), "params"),
    ],
)
def test_a_rule_passes_the_right_reply_and_fails_the_wrong_one(ask, expectation, right, wrong, stage):
    assert (ask(expectation, right).verdict, ask(expectation, wrong).verdict) == (PASS, ("fail", stage))


@pytest.mark.parametrize("kept", [["brands"], True, "The brand is still set"])
def test_a_parameter_is_kept_from_the_turn_before(ask, kept):
    expectation = kept if isinstance(kept, str) else {"kept": kept}
    first = reply({}, brands=["Alder"])
    assert ask(expectation, first, first).verdict == PASS
    assert ask(expectation, first, reply({})).verdict == ("fail", "params")


def test_nothing_to_keep_is_no_pass(ask):
    assert ask({"kept": ["brands"]}, reply({}), reply({})).verdict == ("review", "params")


@pytest.mark.parametrize(("price", "stage"), [({}, "params"), ({"max": 5000}, "products")])
def test_a_broken_limit_is_blamed_on_the_filter_only_when_the_api_did_not_ask_for_it(ask, price, stage):
    assert ask("Nothing over $50", reply({}, price=price)).verdict == ("fail", stage)


def test_products_within_a_limit_prove_little_when_the_api_searched_with_another(ask):
    assert ask("Nothing over $150", reply({"salePrice": 900}, price={"max": 1500})).verdict == ("review", "params")


def test_an_absent_word_proves_nothing_where_we_do_not_know_its_place(ask):
    assert ask(products(are_not="leaded"), reply({})).verdict == ("review", "products")


def test_validate_shows_each_clause_beside_its_reading(cli, workdir):
    tea_shop.set_up("en")
    sheet = "Test ID,User query,Expected Result\nA1,a teapot,Cheapest first. The spout is pretty.\nA2,hi,small talk\n"
    (workdir / "cases.csv").write_text(sheet)
    output = cli("validate", "cases.csv", "--show").output
    assert "Cheapest first ⇒ ordered by salePrice from low to high" in output.replace("Ordered", "ordered")
    assert "The spout is pretty. ⇒ not read" in output
    assert "1 of 2 cases will need a model or a person" in output
