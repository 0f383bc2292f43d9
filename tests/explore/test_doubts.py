"""What rests on a guess of ours is a doubt, and fails nothing."""

from datetime import UTC, datetime

import pytest

from crew_tester.base.models.case import Expectation
from crew_tester.base.models.exchange import Exchange, Reply
from crew_tester.base.models.result import TurnResult
from crew_tester.base.settings.schema import CheckSettings
from crew_tester.explore.relations.conversations import switches
from crew_tester.explore.relations.other_meaning import swaps
from crew_tester.explore.relations.promises import promises_in
from crew_tester.explore.relations.searched import Searched
from crew_tester.spec.docs import load_docs
from crew_tester.spec.profile import Profile
from tests.support import lamp_shop

RUG = lamp_shop.PRODUCTS[12]


def profile_with(folder, docs):
    (folder / "api.md").write_text(docs, encoding="utf-8")
    return Profile(CheckSettings(product_param="category"), load_docs(folder))


def searched(profile, *turns):
    """Each turn is a question, the reported parameters and the products."""
    results = []
    for question, params, products in turns:
        reply = Reply(conversation_id=None, thinking="", hint="", params=params, products=products)
        exchange = Exchange(question=question, fetched_at=datetime.now(UTC), reply=reply)
        results.append(TurnResult(expected=Expectation(), exchange=exchange, status="pass", stage=None, findings=[]))
    return Searched(tuple(turn[0] for turn in turns), results, profile)


@pytest.mark.parametrize(("shown", "is_sure"), [([RUG], False), ([], True)])
def test_a_filter_that_outlives_its_product_is_sure_only_if_nothing_is_found(tmp_path, shown, is_sure):
    profile = profile_with(tmp_path, lamp_shop.DOCS)
    alone = searched(profile, ("rugs", {"category": "rug"}, [RUG]))
    first = "lamps by Arlo", {"category": "lamp", "brands": ["Arlo"]}, lamp_shop.PRODUCTS[:1]
    talk = searched(profile, first, ("rugs", {"category": "rug", "brands": ["Arlo"]}, shown))
    broken = switches(promises_in(profile.docs), alone, talk)
    assert (broken.breach, broken.is_sure) == ("outlives", is_sure)


@pytest.mark.parametrize(
    ("field", "shown", "is_sure"), [("width", 9, True), ("borderWidth", 8, True), ("borderWidth", 9, False)]
)
def test_another_value_is_surely_misread_only_if_the_docs_or_the_reply_show_its_link(tmp_path, field, shown, is_sure):
    docs = lamp_shop.DOCS.replace("| sort |", "| width | number | |\n| sort |") + f"| {field} | number | |\n"
    profile = profile_with(tmp_path, docs)
    reply = {"category": "rug", "width": 8}, [RUG | {field: shown}]
    first = searched(profile, ("rugs, width 8", *reply))
    (probe,) = swaps(first, [RUG | {field: 8.5}])
    broken = probe.check(first, searched(profile, ("rugs, width 8.5", *reply)))
    assert (probe.asks[-1], broken.breach, broken.is_sure) == (("rugs, width 8.5",), "misread", is_sure)
