"""Settings that contradict the docs. The settings still count, but a person should look."""

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal

from crew_tester.base.models.run import Note
from crew_tester.base.settings.schema import CheckSettings, Link
from crew_tester.spec.profile.bindings import topic_of
from crew_tester.spec.profile.fields import Field
from crew_tester.spec.profile.matching import Fit, best_fields
from crew_tester.spec.profile.params import Param
from crew_tester.spec.profile.profile import Profile


def known_scale(param: Param, field: Field) -> Decimal | None:
    if param.limited == field.name:
        return Decimal(1)
    return field.unit.per(param.unit) if field.unit and param.unit else None


def scale_of(param: Param, field: Field) -> Decimal | None:
    """The link's own, else that of the units."""
    return param.link.stated_scale or known_scale(param, field)


def conflicts(profile: Profile) -> Iterator[Note]:
    for name, link in profile.settings.links.items():
        param = profile.params.get(name) or profile.param(name)
        if link.compare != "off":
            for found in _of_link(param, profile):
                yield Note(code="setting_conflict", detail=f"checks.links.{name}: {found}")
    if "product_param" in profile.settings.model_fields_set:
        documented = Profile(CheckSettings(), profile.docs)
        if documented.knows_product_param and profile.product_param != documented.product_param:
            detail = f"checks.product_param = {profile.product_param} ≠ {documented.product_param}"
            yield Note(code="setting_conflict", detail=detail)


def _of_link(param: Param, profile: Profile) -> Iterator[str]:
    """Each as the setting's value against the docs'."""
    link = param.link
    role = replace(param, link=Link()).role
    if param.doc and {link.compare, role} == {"min", "max"}:
        yield f"compare = {link.compare} ≠ {role}"
    documented, fit = best_fields(topic_of(param), [field for field in profile.fields if field.doc])
    named = link.field or ""
    is_documented = any(field.is_called(named) or named.endswith(f".{field.name}") for field in documented)
    if named and param.doc and fit >= Fit.SAME and not is_documented:
        yield f"field = {link.field} ≠ {documented[0].name}"
    for binding in profile.bindings(param, profile.fields):
        scale = known_scale(param, binding.readings[0].field)
        if link.stated_scale and scale and scale != link.stated_scale:
            yield f"scale = {link.scale:g} ≠ {float(scale):g}"
