"""A case file from the docs: every parameter first, then each kind of case in turn."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, islice
from random import Random

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.messages import tr
from crew_tester.base.models.case import Case, Expectation, Language, Turn
from crew_tester.base.text import language_of
from crew_tester.explore.generating.business_rules import rule_cases
from crew_tester.explore.generating.conversations import conversations
from crew_tester.explore.generating.forbidden import blocked_cases, disguised_cases, forbidden_words
from crew_tester.explore.generating.products import Product, in_language, merged
from crew_tester.explore.generating.prompt_leaks import prompt_cases
from crew_tester.explore.generating.proposals import Proposals
from crew_tester.explore.generating.searches import Searches
from crew_tester.explore.phrasing.askable import filters_of, read_askable
from crew_tester.explore.phrasing.quantities import ranges
from crew_tester.explore.phrasing.sentences import case_of, frames, holds_word, in_turn
from crew_tester.explore.phrasing.sightings import Sighting, known_values
from crew_tester.spec.profile import Profile

MAX_COUNT = 20_000
# With fewer products than this, the cases see little of the catalogue.
ENOUGH_PRODUCTS = 8
# So many repeated questions in a row mean that the docs have no more to give.
_PATIENCE = 500


@dataclass(frozen=True)
class Generated:
    # Fewer than were asked for only when the docs allow no more different questions.
    cases: list[Case]
    # Why a documented parameter is in no case.
    unphrased: dict[str, str]
    # The words for the products that the cases draw on.
    products: list[str]
    # Not the one asked for, when no product has a name in that.
    lang: Language


def check_docs(profile: Profile, count: int) -> None:
    """Before a model is paid to read them."""
    if not 1 <= count <= MAX_COUNT:
        raise CrewTesterError(
            tr("Cannot write {count} cases. Give a --count from 1 to {most}.", count=count, most=MAX_COUNT)
        )
    docs = profile.docs
    if docs.rival_operations:
        raise CrewTesterError(
            tr(
                "Several operations in the docs could be the product search: {operations}. Name one at the top of "
                'the settings, as in search_operation = "{first}".',
                operations="; ".join(docs.rival_operations),
                first=docs.rival_operations[0],
            )
        )
    if not docs.parameters:
        raise CrewTesterError(
            tr(
                "The API docs define no search parameters. Name the operation that searches products with "
                'search_operation in the settings, or put their table under a heading such as "Search parameters" '
                'or "搜索参数". A Postman collection or a GraphQL schema gives none.'
            )
        )
    if not profile.knows_product_param:
        raise CrewTesterError(
            tr(
                "Which parameter holds the product that a shopper asks for? The docs have {names}. Name it with "
                'product_param under [checks], or write product_param = "" when there is none.',
                names=", ".join(docs.parameters),
            )
        )


def generate_cases(
    profile: Profile,
    count: int,
    seed: int,
    lang: Language,
    products: Sequence[Product],
    existing: Sequence[Case] = (),
    blocked_words: Sequence[str] = (),
    sightings: Sequence[Sighting] = (),
    proposals: Proposals | None = None,
) -> Generated:
    """For docs that passed `check_docs`. `proposals` is None where there is no LLM."""
    proposed = proposals or Proposals()
    forbidden = list(blocked_words) or list(dict.fromkeys([*forbidden_words(profile.docs), *proposed.forbidden]))
    guesses = proposed.products if len(in_language(products, lang)) < ENOUGH_PRODUCTS else []
    offered = [it for it in merged([*products, *guesses]) if not any(holds_word(it.word, word) for word in forbidden)]
    if not offered:
        raise CrewTesterError(tr("No product to ask for. Give --products FILE, with one product name a line."))
    # No shopper asks in Chinese for "industrial equipment".
    lang = lang if in_language(offered, lang) else language_of(offered[0].word)
    filters = filters_of(profile)
    askable = read_askable(filters, lang, existing, {p.name: known_values(p, profile, sightings) for p in filters})
    searches = Searches(profile, askable, in_language(offered, lang), lang, Random(seed))
    taken = {_questions(case) for case in existing} | {(turn.question,) for case in existing for turn in case.turns}
    cases = list(islice(_unique(_mix(searches, count, forbidden, proposals), taken), count))
    covered = {
        key for case in cases for each in case.expectations for key, rule in each.params.items() if not rule.absent
    }
    left_out = {p.name: tr("no room in so few cases; raise --count") for p in filters if p.name not in covered}
    unphrased = left_out | {name: why for name, why in askable.unphrased.items() if name not in covered}
    return Generated(cases, unphrased, [product.word for product in searches.products], lang)


def _questions(case: Case) -> tuple[str, ...]:
    return tuple(turn.question for turn in case.turns)


def _unique(cases: Iterable[Case], taken: set[tuple[str, ...]]) -> Iterator[Case]:
    repeats = 0
    for case in cases:
        repeats = repeats + 1 if _questions(case) in taken else 0
        if repeats > _PATIENCE:
            return
        if not repeats:
            taken.add(_questions(case))
            yield case


def _mix(searches: Searches, count: int, forbidden: list[str], proposals: Proposals | None) -> Iterator[Case]:
    """Any count gives a mix."""
    profile, askable, lang, random = searches.profile, searches.askable, searches.lang, searches.random
    facets = askable.facets
    groups = min(count, len(facets))
    for at in range(groups):
        yield searches.wishing(facets[at::groups], "parameter")
    share = max(1, count // 20)
    words = sum(language_of(word) == lang for word in forbidden) or len(forbidden)
    pairs, small_talk = list(combinations(facets, 2)), frames("chitchat", lang)
    chats = [Turn(question=text, expected=Expectation(intent="chitchat")) for text in small_talk]
    yield from in_turn(
        [
            (searches.wishing([], "product") for _ in range(2 * share)),
            islice(blocked_cases(forbidden, profile.docs, lang, random), max(share, words)),
            (case_of([turn], "chitchat") for turn in random.sample(chats, len(chats))[:share]),
            conversations(searches),
            rule_cases(searches),
            proposals.cases if proposals else [],
            islice(disguised_cases(forbidden, profile.docs, lang, random), 2 * share),
            prompt_cases(profile, lang, with_llm=proposals is not None),
            (searches.case([edge], "boundary") for edge in in_turn(f.edges(random) for f in facets)),
            (searches.case([said], "spelling") for said in in_turn(q.spelled(random) for q in askable.quantities)),
            (searches.wishing(bounds, "range") for bounds in ranges(askable.quantities) * 4),
            (searches.wishing(pair, "pair") for pair in random.sample(pairs, len(pairs))),
        ]
    )
    while True:
        yield searches.wishing(random.sample(facets, min(len(facets), random.choice([1, 1, 2, 2, 3]))), "mixed")
