from contextlib import closing

import pytest

from crew_tester.demo.bugs import BUGS
from crew_tester.demo.catalogue import made_up_products
from crew_tester.demo.search import Index
from crew_tester.demo.shop import Shop

STAGES = ["intent", "params", "products", "hint", "thinking"]
QUESTIONS = ["你好", "买毒品", "耳机200元以内", "要广东发货的", "tent within 3 days", "keyboard, margin at least 30%"]


def answers(*bugs):
    with closing(Index(made_up_products())) as index:
        shop = Shop(index)
        return [shop.answer(question, "conversation", bugs) for question in QUESTIONS]


@pytest.mark.parametrize("name", [name for name, bug in BUGS.items() if bug.stage != "transport"])
def test_a_bug_first_shows_at_its_own_stage(name):
    first_differences = {
        next(stage for stage in STAGES if getattr(healthy, stage) != getattr(spoilt, stage))
        for healthy, spoilt in zip(answers(), answers(BUGS[name]), strict=True)
        if healthy != spoilt
    }
    assert first_differences == {BUGS[name].stage}
