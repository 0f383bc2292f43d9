"""One-question cases for the business rules that code can read. Each has the docs' sentence as its description."""

import re
from collections.abc import Iterator

from crew_tester.base.language.amounts import read_amount
from crew_tester.base.language.stance import NOTHING_FOUND
from crew_tester.base.models.case import Case, Expectation, Rule, Turn
from crew_tester.base.text import fold, language_of
from crew_tester.explore.generating.searches import Searches
from crew_tester.explore.phrasing.prose import FOUND, found_in, rule_sentences, sentences, stating
from crew_tester.explore.phrasing.quantities import Quantity, ranges
from crew_tester.explore.phrasing.sentences import RULE, Clause, case_of, frames

_WORDING_LENGTH = range(6, 60)
# A hint in English may quote a Chinese title further on.
_IN_LANGUAGE = {"zh": r"[\u4e00-\u9fff]", "en": r"^[^\u4e00-\u9fff]*[A-Za-z]{2}"}


def rule_cases(searches: Searches) -> Iterator[Case]:
    said = rule_sentences(searches.profile.docs)
    for read in (_about_a_price, _set_phrases, _nothing_matches):
        for sentence, clause in read(searches, said):
            yield searches.case([clause], RULE, description=sentence)
    for sentence, question in _too_vague(searches, said):
        turn = Turn(question=question, expected=Expectation(intent="clarify"))
        yield case_of([turn], RULE, "clarify", description=sentence)
    stocked = [product for product in searches.products if not product.is_guess]
    for sentence, rule in _wording_of_hints(searches, said) if stocked else []:
        case = searches.case([], RULE, product=searches.random.choice(stocked), description=sentence)
        case.turns[0].expected.hint = rule
        yield case


def _prices(searches: Searches) -> list[Quantity]:
    return [found for found in searches.askable.quantities if found.parameter.subjects == {"price"}]


def _about_a_price(searches: Searches, said: list[str]) -> Iterator[tuple[str, Clause]]:
    """“100元左右”按上下浮动 20% 处理."""
    for sentence, found in found_in("about", said):
        is_even = len(set(re.findall(r"(\d+) ?%", fold(sentence)))) == 1
        for low, high in ranges(_prices(searches)) if is_even else []:
            if clause := low.around(high, int(found[1]), searches.random):
                yield sentence, clause


def _set_phrases(searches: Searches, said: list[str]) -> Iterator[tuple[str, Clause]]:
    """“一件代发”时 maxMoq 取 1, and “一周”按 7 天计."""
    params = {fold(name): name for name in searches.profile.params}
    for sentence, found in found_in("quoted", said):
        phrase, rest = found[1], found.string[found.end() :]
        # "XX 元" and "$X" are patterns, and nothing that a shopper says.
        if language_of(phrase) != searches.lang or re.search(r"(?<![a-z])(?:x+|n)(?![a-z])", phrase):
            continue
        if (sets := FOUND["sets"].match(rest)) and sets[1] in params:
            value = float(sets[2]) if "." in sets[2] else int(sets[2])
            yield sentence, Clause(phrase, {params[sets[1]]: Rule(equals=value)}, closes=searches.lang == "en")
        elif (counts := FOUND["counts_as"].match(rest)) and (amount := read_amount(counts[1])) and amount.unit:
            alike = [it for it in searches.askable.quantities if it.unit == amount.unit and it.parameter.side == "max"]
            if alike and alike[0].fits(float(amount.low)):
                bare = re.sub(r"[以之]?内$|^within ", "", phrase)
                yield sentence, alike[0].saying(float(amount.low), searches.random, words=bare)


def _nothing_matches(searches: Searches, said: list[str]) -> Iterator[tuple[str, Clause]]:
    """Next to nothing is this cheap, so an API that widens the search breaks the limit."""
    if sentence := stating("never_relaxes", said):
        for price in _prices(searches):
            if price.parameter.side == "max" and price.fits(1):
                yield sentence, price.saying(1, searches.random)


def _too_vague(searches: Searches, said: list[str]) -> Iterator[tuple[str, str]]:
    # A table of intents states this as often as a rule does.
    everywhere = [sentence for section in searches.profile.docs.sections for sentence in sentences(section.text)]
    if sentence := stating("asks_when_vague", said + everywhere):
        yield from ((sentence.strip("| "), question) for question in frames("vague", searches.lang))
    for sentence, found in found_in("asks_back", said):
        phrases = FOUND["quoted"].findall(found[1])
        yield from ((sentence, phrase) for phrase in phrases if language_of(phrase) == searches.lang)


def _wording_of_hints(searches: Searches, said: list[str]) -> Iterator[tuple[str, Rule]]:
    for sentence, found in found_in("banned_wording", said):
        yield sentence, Rule(not_contains=FOUND["quoted"].findall(found[1]))
    if promise := stating("same_language", said):
        yield promise, Rule(matches=_IN_LANGUAGE[searches.lang])
    # The docs' words for an empty result, which a search that must find something may not use.
    for line in (line for section in searches.profile.docs.sections for line in sentences(section.text)):
        texts = [cell.strip() for cell in line.split("|")[2:]] + FOUND["quoted"].findall(line)
        wordings = [text for text in texts if len(text) in _WORDING_LENGTH and NOTHING_FOUND.match(fold(text))]
        if wordings := [text for text in wordings if language_of(text) == searches.lang]:
            yield line, Rule(not_contains=wordings)
