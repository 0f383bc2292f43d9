"""Are the products the kind of thing that was asked for?"""

import re
from collections.abc import Iterator
from dataclasses import replace

from crew_tester.base.language.negation import undenied
from crew_tester.base.models.case import Rule
from crew_tester.base.models.finding import BUILT_IN, LLM_TROUBLES, STRAY_GRADES, Answer, Search
from crew_tester.base.text import as_dialogue, fold, has_chinese
from crew_tester.base.values import as_number, as_text, equal
from crew_tester.claims.claim import Claim, note
from crew_tester.claims.context import CheckContext
from crew_tester.claims.tree import All, Count, Means, Satisfies, Test, each, none
from crew_tester.spec.profile import Param
from crew_tester.spec.profile.bindings import sole_field
from crew_tester.spec.profile.described import first_clause

_A_CODE = re.compile(r"[A-Z]{0,2}\d+")


def products_are_what_was_asked_for(context: CheckContext) -> Iterator[Claim]:
    expected = context.expected.of_products
    titles = ("name", *context.mapping.product_name)
    # In words, "titles hold 无糖" is one thing more, and does not say what the products are.
    name_has_rule = not context.expected.clauses and any(
        rule.is_positive for field, rule in expected.each.items() if field in titles
    )
    if not context.reply.products or context.forbids_search or name_has_rule or context.snapshot:
        return
    if not context.settings.product_meaning:
        yield note("products", "meaning_off")
        return
    if not all(context.names):
        yield Claim(each(Satisfies(context.title, bool)), "products", field="name")
    if not any(context.names):
        return
    stated = _stated(context)
    wanted = stated or as_dialogue(context.questions)
    words, questions = api_words(context), tuple(context.questions)
    is_by_a_code = not words and any(is_of_the_product(param, context) for param in context.reported)
    search = Search(questions, bool(stated), words, _other_filters(context), _is_reworded(context), is_by_a_code)
    is_it = context.asks_of_each("product", wanted, search)
    test: Test = Count(is_it, least=context.matches_needed)
    if "match_share" not in context.settings.model_fields_set and not expected.relevant:
        test = All([test, none(replace(is_it, read=_is_a_stray))])
    source = context.source(lambda said: said.of_products.relevant) if expected.relevant else BUILT_IN
    yield Claim(test, "products", "off_topic", source, expected=Rule(means=wanted))


def _is_a_stray(answer: Answer) -> bool | None:
    """One wrong product fails a reply, on the word of a person or an LLM. The share is for near misses."""
    is_turned_down = answer.holds is False
    if is_turned_down and answer.by == "llm" and answer.grade in STRAY_GRADES:
        return True
    is_ungraded = answer.by == "local" or (answer.by == "llm" and answer.grade is None)
    return None if (is_turned_down and is_ungraded) or answer.why in LLM_TROUBLES else answer.is_stray


def is_the_thing(context: CheckContext, wanted: str) -> Means:
    """Whether the product at hand is what a tester's words name, such as 无谷猫粮 or "Igloo coolers"."""
    # The shopper's words are another wording only of the product that was searched for.
    is_the_search = equal(wanted, _stated(context) or context.product_word)
    search = Search(tuple(context.questions), True, (), _other_filters(context)) if is_the_search else None
    return context.asks_of_each("product", wanted, search)


def api_words(context: CheckContext) -> tuple[str, ...]:
    word = context.product_word
    product = context.profile.param(context.product_param, word)
    texts = [" ".join(map(as_text, word))] if isinstance(word, list) else product.in_words(word)[::-1]
    categories = [
        text
        for param, value in context.reported.items()
        if _names_the_product(param, context)
        for text in param.in_words(value)
    ]
    # The narrowest category comes last.
    return tuple(dict.fromkeys(text for text in (*texts, *reversed(categories)) if not _A_CODE.fullmatch(text)))


def _other_filters(context: CheckContext) -> tuple[str, ...]:
    texts: list[str] = []
    for param, value in context.reported.items():
        if param.is_filter and param.role != "query" and not is_of_the_product(param, context):
            is_a_number = as_number(value) is not None and not isinstance(value, bool) and not param.codes
            texts += [as_text(value), *param.label.split()] if is_a_number else param.in_words(value)
            # 混合皮（含混油、混干）
            texts += re.findall(r"[^\W含]{2,}", param.code_words(value)) if has_chinese(param.code_words(value)) else []
    # A filter that was dropped or changed is still no part of the product's name.
    for param, value in context.reported_earlier.items():
        if param.is_filter and param.name != context.product_param and not _is_category(param):
            texts += [param.label, *param.in_words(value)] if context.reported.get(param) != value else []
    return tuple(filter(None, texts))


def _is_reworded(context: CheckContext) -> bool:
    """Only a filter that the products are held to counts, so that the word is checked after all."""
    asked = fold(" ".join(context.questions))
    return any(
        param.role in ("one_of", "all_of")
        and not _is_category(param)
        and sole_field(context.profile.bindings(param, context.fields))
        and (texts := param.in_words(value))
        and not any(next(undenied(fold(text), asked), None) for text in texts)
        for param, value in context.reported.items()
    )


def is_of_the_product(param: Param, context: CheckContext) -> bool:
    return param.name == context.product_param or _names_the_product(param, context)


def _names_the_product(param: Param, context: CheckContext) -> bool:
    """A category does, and so do words for the title."""
    is_a_class = _is_category(param) or param.name == context.profile.class_param
    return is_a_class or (param.subjects == {"title"} and param.role == "one_of")


def _is_category(param: Param) -> bool:
    return "category" in param.subjects and param.is_filter and not param.is_negated


def _stated(context: CheckContext) -> str:
    """The product that the case expects, if any."""
    rule = context.expected_params.get(context.product_param, Rule())
    understood = context.product_word
    if rule.one_of:
        return as_text(next((option for option in rule.one_of if equal(option, understood)), rule.one_of[0]))
    stated = " / ".join(map(as_text, rule.equals)) if isinstance(rule.equals, list) else rule.equals
    # A code such as 30 or TNR names nothing that a title has.
    is_a_code = not any(map(str.islower, as_text(stated)))
    in_words = is_a_code and first_clause(context.profile.param(context.product_param).code_words(stated))
    stated = None if _A_CODE.fullmatch(as_text(stated)) else stated
    return as_text(in_words or rule.means or stated or " ".join(rule.contains))
