"""Turning the free text of cases into rules, beside the profile. No text is an error: at worst it is a criterion."""

from collections.abc import Callable, Iterable, Mapping
from copy import deepcopy
from functools import cache

from crew_tester.base.models.case import EVERY_FILTER, Case, Clause, Expectation, ProductsExpectation, Rule
from crew_tester.base.text import as_dialogue, fold
from crew_tester.cases.expectations import read_structured
from crew_tester.cases.free_text.merging import Said, merge, settled
from crew_tester.spec.profile import Profile
from crew_tester.spec.profile.naming import Naming

# Given what the grammar read, the whole text and `Clause.within`, it returns what is expected after all.
Rereading = Callable[[Expectation, str, str], Expectation]


def understand(cases: Iterable[Case], profile: Profile, reread: Rereading | None = None) -> None:
    grammar = cache(lambda: _grammar(profile))
    for case in cases:
        for turn, text in enumerate(_texts(case)):
            if text is None:
                continue
            read = as_expectation(grammar()(text, questions_of(case, turn)), profile)
            within = _opening(case, turn) + text
            for clause in read.clauses:
                clause.within = within
            _put(case, turn, reread(read, text, within) if reread else read)


def _grammar(profile: Profile) -> Callable[[str, list[str]], list[Clause]]:
    """It is slow to import and to build, and cases that have only rules need none."""
    from crew_tester.cases.free_text.reader import Reader
    from crew_tester.cases.free_text.statement import Setting
    from crew_tester.cases.free_text.tokens import Lexer

    lexer = Lexer(naming := Naming(profile))
    return lambda text, asked: Reader(Setting(naming, lexer, fold(" ".join(asked))[:2000], len(asked) > 1)).read(text)


def questions_of(case: Case, turn: int) -> list[str]:
    return [each.question for each in case.turns[: turn + 1]] or [case.question]


def _opening(case: Case, turn: int) -> str:
    return f"{as_dialogue(questions_of(case, turn))} ⇒ "


def whole_text(case: Case, turn: int) -> str | None:
    """Of a turn whose free text has been read."""
    within = next((clause.within for clause in case.expectations[turn].clauses if clause.within), None)
    return within and within.removeprefix(_opening(case, turn))


def _put(case: Case, turn: int, read: Expectation) -> None:
    earlier = case.expectations[turn]
    if read.exact_params is None and not any("exact_params" in (clause.said or {}) for clause in earlier.clauses):
        read.exact_params = earlier.exact_params
    read.add_guards(beside_the_words(earlier))
    if case.turns:
        case.turns[turn].expected = read
    else:
        case.goal_expected = read


def beside_the_words(expected: Expectation) -> Expectation:
    """What a sheet's own columns added to the free text."""
    said = [expectation_of(clause) for clause in expected.clauses if expected.same_as or expected.of_products.include]
    include = [name for name in expected.of_products.include if all(name not in it.of_products.include for it in said)]
    same_as = [wording for wording in expected.same_as if all(wording not in it.same_as for it in said)]
    return Expectation(products=ProductsExpectation(include=include) if include else None, same_as=same_as)


def _texts(case: Case) -> list[str | None]:
    """The free text of each turn, or None where it has none."""
    if any(clause.said is not None for expected in case.expectations for clause in expected.clauses):
        return [whole_text(case, turn) for turn in range(len(case.expectations))]
    texts = [expected.clauses[0].text if expected.clauses else None for expected in case.expectations]
    # One text for a whole conversation may speak of every turn.
    if len(texts) > 1 and texts[-1] and not any(texts[:-1]) and all(each.is_empty for each in case.expectations[:-1]):
        from crew_tester.cases.free_text.turns import by_turn

        return list(by_turn(texts[-1], len(texts)))
    return texts


def as_expectation(clauses: list[Clause], profile: Profile) -> Expectation:
    expected, problems = combined(clauses, profile)
    if problems:
        # Of two clauses that clash, neither is sure.
        text = "; ".join(dict.fromkeys(clause.text for clause in clauses))
        clauses = [Clause(text=text, said={"criteria": [text]}, problem=problems[0], within=clauses[0].within)]
        expected = Expectation(criteria=[text])
    elif expected.is_empty and clauses:
        # Remarks, with no rule for them to be about.
        clauses = [clause.model_copy(update={"said": {"criteria": [clause.text]}}) for clause in clauses]
        expected = Expectation(criteria=[clause.text for clause in clauses])
    expected.clauses = clauses
    return expected


def combined(clauses: list[Clause], profile: Profile) -> tuple[Expectation, list[str]]:
    written: Said = {}
    clashes: list[str] = []
    for clause in sorted(clauses, key=lambda clause: clause.by is not None):
        if clause.said:
            clashes += merge(written, _without_repeats(clause.said, written) if clause.by else clause.said)
    expected, problems = read_structured(settled(written, profile.product_param))
    return expected, clashes + problems


def _without_repeats(said: Said, written: Said) -> Said:
    """A learned rule may say again, in another form, what the grammar has read. `5` is `{"equals": 5}`."""
    said = {key: deepcopy(value) for key, value in said.items() if value is not None}
    if said.get("kept") is True:
        said["kept"] = [EVERY_FILTER]
    so_far, _ = read_structured(written)
    products = so_far.of_products
    groups: list[tuple[Said, Mapping[str, Rule | None]]] = [(said.get("params", {}), so_far.params)]
    groups += [(said.get("products", {}).get(key) or {}, getattr(products, key)) for key in ("each", "none", "some")]
    groups += [(said.get("products", {}), {"count": products.count}), (said, {"intent_code": so_far.intent_code})]
    for rules, known in groups:
        for name in [name for name in rules if name in known]:
            alone, _ = read_structured({"products": {"each": {name: rules[name]}}})
            if alone.of_products.each == {name: known[name]}:
                del rules[name]
    return said


def expectation_of(clause: Clause) -> Expectation:
    """What one clause asks for by itself."""
    return read_structured(settled(clause.said or {}, None))[0]
