"""Values that are outside a list in the docs."""

from datetime import UTC, datetime

import pytest

from crew_tester.base.models.case import Expectation, ProductsExpectation, Rule
from crew_tester.base.models.docs import Parameter, Section
from crew_tester.base.models.exchange import Reply
from crew_tester.base.settings.connection import ReplySettings
from crew_tester.base.settings.schema import CheckSettings
from crew_tester.claims.context import CheckContext
from crew_tester.claims.sources.contract import params_obey_the_docs
from crew_tester.spec.docs import ApiDocs
from crew_tester.spec.profile import Profile
from crew_tester.target.mapping import with_preset

DOCUMENTED = [
    Parameter(name="brand", section="Filters", allowed=["Alder", "Birch"]),
    Parameter(name="colour", section="Filters", allowed=["RD", "BL"], value_labels={"RD": "red", "BL": "blue"}),
    Parameter(name="maxPrice", section="Filters", allowed=["inclusive", "pence"]),
    Parameter(name="minStars", section="Filters", allowed=[3, 4]),
]
DOCS = ApiDocs([Section(title="Filters", text="")], {parameter.name: parameter for parameter in DOCUMENTED})
PROFILE = Profile(CheckSettings(), DOCS)


@pytest.mark.parametrize(
    ("question", "params", "wanted", "shown", "outcomes"),
    [
        ("Cedar mugs", {"brand": "Cedar"}, 0, 0, ["undecided"]),
        ("Alder or Cedar mugs", {"brand": ["Alder", "Cedar"]}, 0, 0, ["undecided"]),
        ("Cedar mugs", {"brand": "Cedar"}, 0, 1, ["failed"]),
        ("Cedar mugs", {"brand": "Cedar"}, 1, 0, ["failed"]),
        ("mugs", {"brand": "Cedar"}, 0, 0, ["failed"]),
        ("red mugs", {"colour": "red"}, 0, 0, ["failed"]),
        ("mugs under 20", {"maxPrice": 20}, 1, 1, []),
        ("mugs with 2 stars", {"minStars": 2}, 1, 1, ["failed"]),
    ],
)
def test_a_value_outside_the_list(question, params, wanted, shown, outcomes):
    reply = Reply(conversation_id=None, thinking="", hint="", params=params, products=[{"name": "Mug"}] * shown)
    expected = Expectation(products=ProductsExpectation(count=Rule(equals=wanted)))
    context = CheckContext([question], expected, reply, datetime.now(UTC), PROFILE, with_preset(ReplySettings()))
    broken = [claim for claim in params_obey_the_docs(context) if context.holds(claim.test) is False]
    assert [claim.when_broken for claim in broken if claim.code == "unknown_value"] == outcomes
