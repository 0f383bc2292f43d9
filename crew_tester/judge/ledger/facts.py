"""What a product is, apart from what changes from day to day. A verdict on it lasts as long as these do."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from crew_tester.base.language.lists import any_of, word_lists
from crew_tester.base.language.names import spaced, subjects_in, terms_of
from crew_tester.base.models.finding import OpenQuestion
from crew_tester.base.text import as_dialogue, fold, name_parts
from crew_tester.base.values import as_list, flatten, is_blank, lookup
from crew_tester.claims.context import CheckContext
from crew_tester.claims.matching import has_words
from crew_tester.judge.ledger.fingerprints import fingerprint
from crew_tester.spec.profile import Field
from crew_tester.spec.profile.described import first_clause

_PRICES = {"price", "former_price", "cost_price", "shipping_fee", "free_shipping", "promotion"}
_PASSING = [_PRICES, {"stock", "sold_out"}, {"sales"}, {"rating", "reviews"}, {"delivery", "distance"}, {"created"}]
_IDENTIFIERS = {"id", "sku", "ref", "url", "link", "image", "images", "img", "pic", "slug"}
_NOT_A_QUALITY = {"id", "sku", "url", "link", "image", "img", "pic", "slug", "reason"}
_OF_THE_LIST = {"reason", "rank", "position"}


def lasting_facts(product: dict[str, Any], fields: Sequence[Field], asked: str = "") -> dict[str, Any]:
    """Without price, stock, sales and the like, unless `asked` speaks of them."""
    spoken_of = subjects_in(terms_of(asked))
    passing = {subject for group in _PASSING if group.isdisjoint(spoken_of) for subject in group}
    title_first = sorted(fields, key=lambda field: not field.is_title)
    kept = [field.sent_as for field in title_first if field.is_present and not _is_passing(field, passing)]
    return {name: value for name in kept if not is_blank(value := lookup(product, name))}


def _is_passing(field: Field, passing: set[str]) -> bool:
    if field.is_title:
        return False
    is_money = field.is_money or (field.unit is not None and field.unit.kind == "money")
    subjects = field.subjects | {"price" if is_money else _counter_in(field)}
    return bool(subjects & passing) or is_identifier(field) or not _OF_THE_LIST.isdisjoint(name_parts(field.name))


def _counter_in(field: Field) -> str | None:
    """`orders_90d` counts sales, and `supply` is the stock when its codes are "in stock" and "sold out"."""
    codes = " ".join(f"{spaced(code)} {words}" for code, words in (field.codes or field.listed).items())
    if field.kind != "list" and _words_for("stock").search(fold(codes)):
        return "stock"
    called = fold(f"{spaced(field.name)} {first_clause(field.description)}")
    return "sales" if field.kind == "number" and _words_for("sales").search(called) else None


@cache
def _words_for(counter: str) -> re.Pattern[str]:
    return re.compile(any_of(word_lists("reply_parts")["fields"][counter]))


def is_identifier(field: Field) -> bool:
    return not field.is_title and not field.codes and not _IDENTIFIERS.isdisjoint(name_parts(field.name)[-1:])


def facts_for(question: OpenQuestion, context: CheckContext) -> dict[str, Any]:
    """A shopper's question may name a price, which other checks hold the products to."""
    asked = "" if question.search else question.expected
    return lasting_facts(context.reply.products[question.product or 0], context.fields, asked)


def with_descriptions(
    questions: Sequence[OpenQuestion], context: CheckContext, needs_facts: bool
) -> list[OpenQuestion]:
    """A question about a product gets what the judges go by, beside its title."""
    fields = [field for field in context.fields if field.is_present and not field.is_title] if questions else []
    classes = (context.product_param, context.profile.class_param)
    categories = [field for field in fields if "category" in field.subjects or field.name in classes]
    others = [field for field in fields if field not in categories and _describes_the_product(field)]

    def described(question: OpenQuestion) -> OpenQuestion:
        product = context.reply.products[question.product or 0]
        if question.kind == "product" and question.field is None:
            category, details = (_in_words(product, group) for group in (categories, others))
            question = replace(question, category=" > ".join(category), details=details)
        if not needs_facts:
            return question
        question = replace(question, facts=fingerprint(facts_for(question, context)))
        if question.kind == "product":
            return replace(question, within=as_dialogue(context.questions))
        ids = {field.sent_as for field in context.fields if is_identifier(field)}
        prints = tuple((path, fingerprint(value)) for path, value in flatten(product) if path not in ids)
        return replace(question, prints=prints, basis=_basis(question.expected, product, context.fields))

    return [described(question) if question.is_about_a_product else question for question in questions]


def _basis(quality: str, product: dict[str, Any], fields: Sequence[Field]) -> str:
    """A verdict also rests on the fields that its words speak of, and on there being no new one."""
    lasting = lasting_facts(product, fields)
    spoken_of = {
        name: value
        for name, value in lasting_facts(product, fields, quality).items()
        if name not in lasting or any(isinstance(item, str) and has_words(quality, item) for item in as_list(value))
    }
    return fingerprint([sorted(lasting), spoken_of])


def _in_words(product: dict[str, Any], fields: Sequence[Field]) -> tuple[str, ...]:
    return tuple(text for field in fields for text in field.in_words(lookup(product, field.name)))


def _describes_the_product(field: Field) -> bool:
    """A seller's name or a link may hold any word."""
    is_a_text = field.kind in ("text", "list", "flag") or bool(field.codes) or "size" in field.subjects
    return is_a_text and "seller" not in field.subjects and not _NOT_A_QUALITY & set(name_parts(field.name))
