"""What a run keeps of the documented parameters, and which of them the cases put to the test."""

from collections.abc import Iterable, Mapping

from crew_tester.base.models.case import Expectation, ProductsExpectation, Rule
from crew_tester.base.models.run import Reach
from crew_tester.spec.profile import Param, Profile
from crew_tester.spec.profile.described import Described, first_clause


def reach_of(profile: Profile) -> dict[str, Reach]:
    """Stored with a run, as its reports are written without the docs."""
    reaches = {}
    for name in profile.docs.parameters:
        param, steps = profile.param(name), name.split(".")
        endings = (".".join(steps[at:]) for at in range(1, len(steps)))
        short_names = [ending for ending in endings if profile.path_of(ending, []) == name]
        fields = _bound_fields(param, profile) if name in profile.params else []
        if short_names or fields:
            reaches[name] = Reach(short_names=short_names, fields=fields, role=param.role)
    return reaches


def labels_of(profile: Profile) -> dict[str, str]:
    """The docs' words for each parameter and product field, also under the names that a case may use for it."""
    labels = {it.name: label for it in (*profile.fields, *profile.params.values()) if (label := _label(it))}
    short = {
        name: labels[whole] for whole, it in reach_of(profile).items() if whole in labels for name in it.short_names
    }
    return short | labels


def _label(described: Described) -> str:
    """A number's description may be a sentence and still name it: "the most that it may cost"."""
    return described.label or (first_clause(described.description) if described.kind == "number" else "")


def _bound_fields(param: Param, profile: Profile) -> list[str]:
    if not param.is_filter or param.link.compare == "off":
        return []
    sure = [binding for binding in profile.bindings(param, profile.fields) if not binding.is_guess]
    # A switch may follow from a comparison, and a rule on the price says nothing of "on sale".
    fields = [reading.field for binding in sure for reading in binding.readings if reading.other is None]
    return list(dict.fromkeys([*(field.name for field in fields), *("name" for field in fields if field.is_title)]))


def uncovered(documented: Iterable[str], reaches: Mapping[str, Reach], expected: Iterable[Expectation]) -> list[str]:
    """The documented parameters for which nothing expects a value, or holds the products to a like rule."""
    names: set[str] = set()
    limits: set[tuple[str, str]] = set()
    for each in expected:
        names.update(name for name, rule in each.params.items() if not rule.absent)
        limits.update(_limits(each.of_products))
    for name, reach in reaches.items():
        if names.intersection(reach.short_names) or any((field, reach.role) in limits for field in reach.fields):
            names.add(name)
    covered = {name.rsplit(".", depth)[0] for name in names for depth in range(name.count(".") + 1)}
    return [name for name in documented if name not in covered]


def _limits(products: ProductsExpectation) -> set[tuple[str, str]]:
    """Each field that all products are held to, with the roles of the filters that would do the same."""
    held = {(field, role) for field, rule in products.each.items() for role in _roles(rule)}
    return held | {(field, "exclude") for field, rule in products.none.items() if not rule.is_bounded}


def _roles(rule: Rule) -> list[str]:
    roles = ["exclude"] if rule.not_contains else []
    if (rule.min, rule.above) != (None, None):
        roles += ["min", "range"]
    if (rule.max, rule.below) != (None, None):
        roles += ["max", "range"]
    if rule.is_positive and not rule.is_bounded:
        roles += ["one_of", "all_of", "flag"]
    return roles
