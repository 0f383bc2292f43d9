"""What a statement about the products means."""

import re
from typing import Any

from crew_tester.base.language.amounts import Amount
from crew_tester.base.language.bounds import AFTER, BEFORE, Bound, Side
from crew_tester.base.language.names import subjects_in, terms_of
from crew_tester.base.language.negation import undenied
from crew_tester.base.language.things import PRONOUNS, is_a_kind_of_product, is_a_quality
from crew_tester.base.language.units import unit_named
from crew_tester.base.text import fold
from crew_tester.cases.free_text import about_params
from crew_tester.cases.free_text.about_params import is_about_params
from crew_tester.cases.free_text.statement import Said, Setting, Statement
from crew_tester.spec.profile import Field
from crew_tester.spec.profile.measures import PLAIN
from crew_tester.spec.profile.naming import Named

_OPPOSITE: dict[Side, Side] = {"min": "max", "max": "min"}
_SIGNS = {("max", True): "<", ("max", False): "<=", ("min", True): ">", ("min", False): ">="}


def _rule(which: str, field: Field, rule: Any) -> Said:
    return {"products": {which: {field.short_name or field.name: rule}}}


def _bound(statement: Statement) -> Bound:
    """With its denial taken in: "none over 60" is "at most 60"."""
    parts = statement.parts
    bound = BEFORE[parts["before"][0].text] if "before" in parts else AFTER[parts["after"][0].text]
    if not statement.is_denied:
        return bound
    # "Nothing of 60 or more" is below 60, but 不能有60元以上的 lets 60 in.
    return Bound(
        _OPPOSITE[bound.side], strict=not bound.strict and "after" in parts and parts["after"][0].text.isascii()
    )


def _measured(statement: Statement) -> Named | None:
    """What of the products an amount is of: as named, or else the price for a sum of money."""
    if statement.passes_over("parameter"):
        return None
    if named := statement.name:
        return None if named.is_identifier and is_about_params(statement, named) else named
    price, last = statement.setting.naming.price, statement.setting.subject
    is_money = any(amount.unit and amount.unit.kind == "money" for amount in statement.amounts)
    if price is None or not is_money:
        return None
    # In "postage is over $2 and under $5", the second sum is no price.
    if last and last.field is not price.field and _is_a_sum(last):
        return None
    return price


def _is_a_sum(named: Named) -> bool:
    return any(each and each.unit and each.unit.kind == "money" for each in (named.field, *named.params))


def _limited(statement: Statement, named: Named | None, limits: dict[str, Amount], which: str = "each") -> Said | None:
    if named is None or (field := named.field) is None or field.kind not in ("number", None) or field.is_title:
        return None
    # "The cheapest is at least 75" is about every product, and "the cheapest is under 75" is not.
    if statement.has("max_price") or (statement.has("min_price") and not limits.keys() <= {"min", "above"}):
        return None
    rule = {word: statement.number_for(amount, field, named.is_identifier) for word, amount in limits.items()}
    # Its parameter is in cents or in tenths of a star, and nothing says that the field is not.
    is_scaled = any(
        param.unit and param.unit.size != 1 and param.unit.kind in ("money", PLAIN) for param in named.params
    )
    if None in rule.values() or (field.unit is None and is_scaled and not named.is_identifier):
        return None
    # The one field that has these words and this kind of unit is the one.
    statement.is_named_surely = all(amount.unit and field.unit for amount in limits.values())
    return _rule("some" if "some" in statement.parts else which, field, rule)


def is_bounded(statement: Statement) -> Said | None:
    bound, (amount,) = _bound(statement), statement.amounts
    # Whether the shopper's own "under 50" takes in 50 is for the API's docs to say.
    is_strict = bound.strict and not statement.setting.asked(amount)
    word = {"max": "below", "min": "above"}[bound.side] if is_strict else bound.side
    # "The filter is price <= 50."
    if statement.name and statement.passes_over("parameter") and not statement.has("every", "goods", "show", "not"):
        return about_params.has_limit(statement, statement.name, bound.side)
    named = _measured(statement)
    # A better rank is a lower one, and 含运费 is a total.
    is_by_merit = any(re.search("better|worse", token.text) for token in statement.matched("before", "after"))
    if statement.says("含", "including") or (
        is_by_merit and not (named and named.field and "rating" in named.field.subjects)
    ):
        return None
    return _limited(statement, named, {word: amount})


def is_in_range(statement: Statement) -> Said | None:
    low, high = statement.amounts
    # The 万 of 1-2万 may be of both numbers.
    is_shortened = re.search(r"\d ?[kw万千]", statement.parts["amount"][1].text) and low.low * 100 <= high.low
    if is_shortened or low.low > high.low or ("and" in statement.parts and not statement.has("between")):
        return None
    limits = {"min": low._replace(unit=low.unit or high.unit), "max": high._replace(unit=high.unit or low.unit)}
    return _limited(statement, _measured(statement), limits)


def has_an_end(statement: Statement) -> Said | None:
    """价格上限100 and "min rating 4" are about the parameter, if there is one."""
    named, (amount,) = statement.name, statement.amounts
    side: Side = "max" if "upper" in statement.parts else "min"
    if named is None:
        return None
    of_params = None if statement.has("goods", "show") else about_params.has_limit(statement, named, side)
    return of_params or _limited(statement, named, {side: amount})


def has_one_at_the_limit(statement: Statement) -> Said | None:
    """ "The one at exactly £30 is still there", where the shopper named £30."""
    (amount,) = statement.amounts
    if not statement.setting.asked(amount) or statement.has("every") or statement.says("就"):
        return None
    return _limited(statement, _measured(statement), {"equals": amount}, "some")


def has_value(statement: Statement) -> Said | None:
    named = statement.names[0]
    # In `US 8 -> ukSize "12"`, what stands before the name is not its value.
    if statement.is_value_first and statement.says("->", "=>", "→", ":"):
        return None
    if is_about_params(statement, named):
        return about_params.has_value(statement, named)
    field = named.field
    if field is None or field.is_title:
        return None
    # In "shoes with straps", "shoes" is no name for `shoeType`.
    if statement.setting.naming.is_the_class(field) and is_a_kind_of_product(statement.written("NAME")):
        return None
    if field.kind != "number" or all(statement.code_for(field, words) for words in statement.values):
        return _with_values(statement, field)
    # The code of 2段 need not be 2.
    statement.is_guess |= len(field.codes) > 1 and not (field.unit or named.is_identifier)
    first, *others = statement.parts["VALUES"]
    number = statement.number_for(first.amount, field, named.is_identifier) if first.amount and not others else None
    # A sum beside the price is more often its limit.
    is_a_limit = "price" in field.subjects and not statement.has("every", "exactly", "some")
    return None if number is None or is_a_limit else _rule(statement.which, field, number)


def holds_values(statement: Statement) -> Said | None:
    naming = statement.setting.naming
    if "title" in statement.parts:
        return _with_values(statement, naming.title) if naming.title else None
    named = naming.named(naming.profile.product_param or "") if "keyword" in statement.parts else statement.name
    if named is None:
        return None
    field = named.field
    # Only the parameter is a list of brands.
    is_the_list = (
        field and field.kind != "list" and not field.is_title and any(param.kind == "list" for param in named.params)
    )
    if is_about_params(statement, named) or (is_the_list and not statement.has("goods", "every", "show")):
        return about_params.holds_values(statement, named)
    return _with_values(statement, field) if field and field.kind != "number" else None


def _with_values(statement: Statement, field: Field) -> Said | None:
    codes = {words: statement.code_for(field, words) for words in statement.values}
    if field.kind == "flag" or not all(code or _could_be_a_value(words, statement) for words, code in codes.items()):
        return None
    # The L of "L available" is no state of the stock.
    statement.is_guess |= len(field.codes) > 2 and None in codes.values()
    if not (field.is_title or statement.is_guess or statement.matched("quotation") or all(codes.values())):
        # "Real leather" and the 德国 of 德国牌子 describe a value, which the field may give in other words.
        is_a_phrase = any(re.search(r" [a-z\d]", words) for words in codes)
        statement.may_ask_less |= is_a_phrase or ("NAME" in statement.parts and statement.is_value_first)
    values = [code or words for words, code in codes.items()]
    # A list of tags can have all of several values, and a brand can only be one of them.
    is_a_list = field.kind == "list" or field.is_title
    is_all_of = is_a_list and len(values) > 1 and not statement.matched("or") and not statement.is_denied
    return _rule(statement.which, field, {"contains" if is_all_of else "named": values})


def _could_be_a_value(words: str, statement: Statement) -> bool:
    is_given = statement.matched("quotation") or (words.isascii() and words[0].isupper())
    if is_given or (not _is_a_subject(words) and statement.setting.knows(words)):
        return True
    # Other words are a value if every product has them.
    statement.is_guess = statement.may_ask_less = True
    return not statement.is_denied and statement.has("every", "is")


def is_switched(statement: Statement) -> Said | None:
    """都包邮, "nothing out of stock"."""
    reading = statement.setting.naming.switch(statement.written("WORDS"))
    if reading is None or reading.other or statement.has("parameter"):
        return None
    statement.is_guess |= statement.setting.naming.is_unsure_switch(statement.written("WORDS"), reading.field)
    field, which = reading.field, "some" if "some" in statement.parts else "each"
    is_on = (reading.compare in ("on", "has")) != statement.is_denied
    if reading.code:
        return _rule(which if is_on else "none", field, {"named": [reading.code]})
    if field.kind == "number" and len(field.codes) < 2:
        return _rule(which, field, {"above": 0} if is_on else {"max": 0})
    states = {code: field.is_on(code) for code in field.codes}
    if states and None not in states.values():
        return _rule(which, field, {"one_of": [code for code, state in states.items() if state is is_on]})
    return _rule(which, field, is_on)


def is_a_thing(statement: Statement) -> Said | None:
    """都是键盘, 不能出现二手的, "only Lasko or Dreo"."""
    setting, values = statement.setting, statement.values
    is_of_all = statement.is_denied or statement.has("every")
    is_said = is_of_all or statement.has("some", "show", "goods", "keep")
    if statement.passes_over("parameter") or not (is_said or _are_just_what_was_asked(statement)):
        return None
    # "Tents are shown" does not say that nothing else is. "Tents and poles are shown" asks for some of each.
    statement.may_ask_less = not (is_of_all or "some" in statement.parts)
    if statement.may_ask_less and len(values) > 1 and not statement.matched("or"):
        return None
    fields = {setting.naming.field_with_code(words) for words in values}
    if len(fields) == 1 and (field := fields.pop()):
        statement.is_guess = statement.may_ask_less
        return _with_values(statement, field)
    is_the_list = all("goods" in token.kinds for token in statement.parts["VALUES"])
    if "some" in statement.parts or is_the_list or not statement.matched("word", "quotation"):
        return None
    if not all(_names_a_thing(words, setting) for words in values):
        return None
    if statement.is_denied:
        return {"products": {"are_not": values}}
    if "has" in statement.parts or all(map(is_a_quality, values)):
        return {"products": {"have": values}} if is_of_all and not statement.matched("or") else None
    # "27-inch + USB-C" are not alternatives.
    return None if statement.says("+") else {"products": {"are": [" / ".join(values)]}}


def may_be_a_thing(statement: Statement) -> Said | None:
    """应该出尤克里里. Words that every product has are a thing, whatever we know of them."""
    if not (statement.is_whole and statement.has("every", "show") and len(statement.values) == 1):
        return None
    statement.is_guess = statement.may_ask_less = True
    return None if statement.passes_over("parameter") else {"products": {"have": statement.values}}


def _are_just_what_was_asked(statement: Statement) -> bool:
    """As "pink roses" is, for a shopper who asked for them and did not rule them out."""
    is_alone = statement.tokens == statement.parts["VALUES"] and len(statement.values) == 1
    return is_alone and next(undenied(fold(statement.values[0]), statement.setting.questions), None) is not None


def is_a_thing_with(statement: Statement) -> Said | None:
    """水壶均为红色, "fans come with a remote"."""
    thing, values = statement.written("WORDS"), statement.values
    is_said = "has" in statement.parts or (statement.has("every") and all(map(is_a_quality, values)))
    if not (is_said and is_a_kind_of_product(thing)) or statement.matched("or") or statement.passes_over("parameter"):
        return None
    is_known = all(_names_a_thing(words, statement.setting) for words in (thing, *values))
    # It does not say that nothing else is shown.
    statement.may_ask_less = True
    return {"products": {"are": [thing], "have": values}} if is_known else None


def _is_a_subject(words: str) -> bool:
    """As 预算 and "brand" are, even if the shopper said them."""
    terms = terms_of(words)
    return bool(terms) and len(subjects_in(terms)) == len(terms)


def _names_a_thing(words: str, setting: Setting) -> bool:
    if (len(words) < 2 and not is_a_kind_of_product(words)) or _is_a_subject(words) or fold(words) in PRONOUNS:
        return False
    is_a_name = setting.naming.named(words) and fold(words) not in setting.questions
    # "US 8" is a value, of we do not know what.
    is_a_value = re.search(r"\d", words) and not re.search(r"[a-z]{3}|[\u3400-\u9fff]", fold(words))
    return not (is_a_name or is_a_value or unit_named(words)) and setting.knows(words)


def has_no_stray(statement: Statement) -> Said | None:
    """不能有键帽等配件. In "no parts or refurbished ones", the second need not be a stray."""
    statement.is_guess |= bool(statement.values) and not statement.matched("such_as", "other")
    return {"products": {"relevant": True}}


def compares_fields(statement: Statement) -> Said | None:
    first, second = (named.field for named in statement.names)
    if first is None or second is None or first is second:
        return None
    bound = BEFORE[statement.parts["before"][0].text]
    side, strict = (_OPPOSITE[bound.side], not bound.strict) if statement.is_denied else bound
    return {"products": {"compare": [f"{first.name} {_SIGNS[side, strict]} {second.name}"]}}


def is_ordered(statement: Statement) -> Said | None:
    named = statement.name or statement.setting.naming.price
    field = named.field if named else None
    if field is None or field.kind not in ("number", "date", None) or field.is_title:
        return None
    # In "cheapest to priciest", the first one tells.
    direction = next(kind for kind in statement.parts if kind in ("ascending", "descending", "min_price", "max_price"))
    return {"products": {"order": f"-{field.name}" if direction in ("descending", "max_price") else field.name}}


def is_counted(statement: Statement) -> Said | None:
    (amount,), parts = statement.amounts, statement.parts
    number, is_bounded = int(amount.low), "before" in parts or "after" in parts
    # 3款 by itself, for a shopper who asked for three. 3本 may be what a pack holds.
    is_as_asked = statement.is_whole and statement.setting.asked(amount) and parts["amount"][0].text.endswith("款")
    has_counter = statement.matched("counted") and (
        is_bounded or is_as_asked or statement.has("show", "goods", "exactly")
    )
    if amount.unit or amount.low != number or not ("goods" in parts or "count" in parts or has_counter):
        return None
    if not is_bounded:
        return None if statement.is_denied else {"products": {"count": {"equals": number}}}
    side, is_strict = _bound(statement)
    if is_strict:
        number += 1 if side == "min" else -1
    return {"products": {"count": {side: number}}}


def has_none_or_some(statement: Statement) -> Said | None:
    """无商品, 列表为空, "results come back"."""
    is_none = statement.is_denied != ("absent" in statement.parts)
    is_said = statement.is_denied or statement.has("absent", "show", "has", "some")
    if not is_said or statement.has("parameter") or (statement.says("只", "only", "仅") and not is_none):
        return None
    return {"products": {"count": {"equals": 0} if is_none else {"min": 1}}}


def is_unique(statement: Statement) -> Said | None:
    return {"products": {"unique": True}} if statement.is_denied == ("duplicate" in statement.parts) else None
