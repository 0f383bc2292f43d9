"""For a case that expects nothing of its own: is the reply still the one that a person accepted?"""

from collections.abc import Iterator

from crew_tester.checks.filters import filters_in
from crew_tester.checks.scene import Outcome, Pending, Scene
from crew_tester.models.case import Rule
from crew_tester.models.finding import Finding, OpenQuestion
from crew_tester.text import fold
from crew_tester.values import as_text, equal, first_text


def reply_agrees_with_the_snapshot(scene: Scene) -> Iterator[Outcome]:
    if (accepted := scene.snapshot) is None:
        return
    before = filters_in(accepted.params, scene.settings)
    for name in dict.fromkeys([*before, *scene.filters]):
        old, new = before.get(name), scene.filters.get(name)
        if equal(old, new):
            continue
        rule = Rule(absent=True) if old is None else Rule(equals=old)
        finding = Finding(stage="params", code="snapshot", outcome="failed", field=name, expected=rule, actual=new)
        if scene.by_meaning(name) and old and new:
            yield Pending(finding, [OpenQuestion("meaning", scene.turn, as_text(old), as_text(new), name)])
        else:
            yield finding

    names = {first_text(product, scene.mapping.product_name) or as_text(product) for product in accepted.products}
    now = [name or as_text(product) for name, product in zip(scene.names, scene.reply.products, strict=True)]
    kept, most = len(names & set(now)), max(len(names), len(set(now)))
    strangers = [at for at, name in enumerate(now) if name not in names]
    if kept < scene.settings.match_share * most - 1e-9:
        yield Finding(
            stage="products", code="snapshot_products", outcome="failed", actual=f"{kept}/{most}", products=strangers
        )
    elif strangers:
        yield Finding(stage="products", code="snapshot_strangers", outcome="warning", products=strangers)

    if fold(accepted.hint) != fold(hint := scene.reply.hint):
        rule = Rule(means=accepted.hint)
        finding = Finding(stage="hint", code="snapshot", outcome="failed", field="hint", expected=rule, actual=hint)
        yield Pending(finding, [OpenQuestion("message", scene.turn, accepted.hint, hint, "hint")])
