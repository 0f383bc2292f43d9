"""`expect_result`, from either written form to an `Expectation`."""

from typing import Any, get_args

from crew_tester.cases.free_text.reader import structure
from crew_tester.cases.place import Place
from crew_tester.cases.rules import read_count, read_rule, read_rules
from crew_tester.models.case import Expectation, Intent, ProductsExpectation, Rule

_KEYS = tuple(Expectation.model_fields)
_PRODUCT_KEYS = tuple(ProductsExpectation.model_fields)


def read_expectation(written: Any, place: Place) -> Expectation:
    if isinstance(written, list) and all(isinstance(line, str) for line in written):
        written = "\n".join(written)
    if isinstance(written, str):
        written = structure(written, place)
    fields = place.fields(written, _KEYS, ' A search parameter goes under "params".')
    texts = {key: read_rule(fields[key], place.at(key), "contains") for key in ("hint", "thinking") if key in fields}
    expected = Expectation(
        intent=place.at("intent").choice(fields.get("intent"), get_args(Intent)),
        params=read_rules(fields.get("params"), place.at("params")),
        exact_params=place.at("exact_params").flag(fields.get("exact_params")),
        products=_read_products(fields.get("products"), place.at("products")),
        hint=texts.get("hint"),
        thinking=texts.get("thinking"),
        criteria=place.at("criteria").texts(fields.get("criteria")),
    )
    if expected.intent in ("chitchat", "blocked"):
        # These intents already mean "no products".
        if expected.products and _is_zero(expected.products.count):
            expected.products = None
        if expected.params or expected.products:
            place.report(f"a {expected.intent} reply has no parameters or products. Remove them, or the intent.")
    return expected


def _read_products(written: Any, place: Place) -> ProductsExpectation | None:
    fields = place.fields(written, _PRODUCT_KEYS, ' A field of the products goes under "each".')
    count = read_count(fields["count"], place.at("count")) if "count" in fields else None
    each = read_rules(fields.get("each"), place.at("each"))
    if each and _is_zero(count):
        place.report('with a count of 0, "each" checks nothing. Remove one of them.')
    return ProductsExpectation(count=count, each=each) if count or each else None


def _is_zero(count: Rule | None) -> bool:
    return count is not None and 0 in (count.equals, count.max)
