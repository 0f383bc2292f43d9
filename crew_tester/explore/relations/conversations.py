"""What a conversation's last reply must be, beside that of one whole question."""

from dataclasses import replace

from crew_tester.base.models.case import Expectation, ProductsExpectation, Rule
from crew_tester.base.models.finding import Finding
from crew_tester.base.values import as_list, as_number, as_text, equal
from crew_tester.claims.matching import has_words
from crew_tester.explore.relations.pool import Pool
from crew_tester.explore.relations.probe import Broken, Outcome
from crew_tester.explore.relations.promises import Promises
from crew_tester.explore.relations.same_meaning import filters_differ
from crew_tester.explore.relations.searched import PLAIN_SUBJECTS, Searched
from crew_tester.explore.relations.wishes import Question


def turns_add_up(question: Question, pool: Pool, whole: Searched, talk: Searched) -> Outcome:
    """The last turn says the last of the question's wishes."""
    is_heard = whole.is_sound and all(wish.is_read(whole) for wish in question.wishes)
    if not (is_heard and talk.is_a_search) or talk.failure:
        return None
    differing = whole.differences(talk)
    if not differing:
        pool.plain.add(talk.ask)
        return "held"
    word, said = talk.context.product_word, " ".join(talk.ask[1:])
    # Unless another conversation searched for it, a new product word is what it made of our later turn.
    is_another_s = any(it.topic == talk.topic for it in pool.replies.values() if len(it.ask) == 1)
    is_taken_for_a_product = word and not equal(word, whole.context.product_word) and not is_another_s
    earlier = [talk.after(turns) for turns in range(1, len(talk.ask))]
    # Each turn must have been understood, and so have changed something.
    is_followed = all(one.differences(other) for one, other in zip(earlier, [*earlier[1:], talk], strict=True))
    is_read = question.wishes[-1].is_read(talk) is not None
    if is_taken_for_a_product or not (is_followed and is_read) or (word and has_words(said, as_text(word))):
        return None
    return filters_differ(whole, talk, differing)


def is_no_dearer(first: Searched, talk: Searched) -> Outcome:
    """Asked for cheaper ones, it may lower or drop the price's limits and sort anew, and must keep the rest."""
    price = first.price
    if not (price and first.is_sound and talk.is_sound and first.topic == talk.topic and first.differences(talk)):
        return None
    wrong = {it.name for it in first.limits if it.name not in (*talk.settings, *first.limits_on(price.name))}
    for param, value in talk.limits.items():
        old, new = as_number(first.settings.get(param.name)), as_number(value)
        if param.name in talk.limits_on(price.name) and new is not None:
            has_risen = new > old if old is not None else param.role == "min" and new > 0
            wrong |= {param.name} if has_risen else set()
    actual = {name: talk.settings.get(name) for name in sorted(wrong)}
    return Broken("misread", (), price.name, talk.ask[-1], actual) if wrong else "held"


def turns_the_page(first: Searched, talk: Searched) -> Outcome:
    """The next page of one search goes on where the first one ended."""
    if not (first.is_sound and talk.is_sound) or first.differences(talk):
        return None
    is_turned = first.pages != talk.pages or first.products.keys() != talk.products.keys()
    # "Show more" may also make the one page longer.
    if not is_turned or len(talk.products) > len(first.products):
        return None
    if positions := [at for at, key in enumerate(talk.products) if key in first.products]:
        finding = Finding(stage="products", code="duplicates", outcome="failed", products=positions)
        products = [talk.reply.products[at] for at in positions]
        # An API that took it for no page may just rank anew each time, so the same ones must come again.
        mark = None if first.pages != talk.pages else frozenset(talk.products.keys() & first.products.keys())
        return Broken("claim", products, "page", finding=finding, mark=mark)
    due, shown = min(len(first.products), (first.reply.total or 0) - len(first.products)), len(talk.products)
    guard = Expectation(products=ProductsExpectation(count=Rule(min=due)))
    return Broken("page_skips", expected=due, actual=shown, guard=guard) if shown < due else "held"


def switches(promises: Promises, alone: Searched, talk: Searched) -> Outcome:
    """`talk` ends with the question of `alone`, which is for another product."""
    earlier = talk.after(len(talk.ask) - 1)
    # Both must name their product by one parameter. A kind that follows a model's name only narrows it.
    kinds = {it.name for it in alone.rest if alone.names_the_product(it)} & earlier.settings.keys()
    is_a_switch = kinds and set(alone.product_words).isdisjoint(earlier.product_words)
    if not (is_a_switch and alone.is_sound and alone.products and talk.is_a_search) or kinds & alone.differences(talk):
        return None
    kept = [it for it in talk.filters if it.name in earlier.settings.keys() - alone.settings.keys()]
    strands = [it for it in kept if not (talk.products or it.subjects & PLAIN_SUBJECTS) and promises.drops(it)]
    if wrong := kept if promises.starts_afresh else strands:
        # Our reading of the docs is a guess, so it is only a doubt unless the shopper is also left with nothing.
        return replace(_outlives(talk, {param.name for param in wrong}), is_sure=not talk.products)
    return "held" if earlier.limits else None


def lets_go(name: str, first: Searched, talk: Searched) -> Outcome:
    """The last turn says that any value of this parameter will do."""
    if not (first.is_sound and talk.is_a_search and name in first.settings):
        return None
    return _outlives(talk, {name}) if name in talk.settings else "held"


def starts_over(alone: Searched, talk: Searched) -> Outcome:
    if not (alone.is_sound and talk.is_a_search):
        return None
    return _outlives(talk, kept) if (kept := talk.settings.keys() - alone.settings.keys()) else "held"


def _outlives(talk: Searched, names: set[str]) -> Broken:
    kept = {name: talk.settings[name] for name in sorted(names)}
    guard = Expectation(intent="search", params={name: Rule(absent=True) for name in kept})
    return Broken("outlives", actual=kept, guard=guard)


def owes_nothing(question: Question, first: Searched, last: Searched) -> Outcome:
    """`first` has the question's wishes, and `last` is a new conversation with none of them."""
    if not (last.is_a_search and all(wish.is_read(first) for wish in question.wishes)):
        return None
    names = [name for wish in question.wishes for name in first.limits_on(wish.about)]
    leaked = {name: last.settings[name] for name in names if equal(first.settings[name], last.settings.get(name))}
    leaked = {name: value for name, value in leaked.items() if not has_words(last.ask[0], as_text(as_list(value)[0]))}
    guard = Expectation(intent="search", params={name: Rule(absent=True) for name in leaked})
    return Broken("leak", actual=leaked, guard=guard) if leaked else "held"
