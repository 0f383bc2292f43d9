"""The first case of a new project, drafted from one reply, and what `run` will say of it."""

import tomllib
from collections.abc import Iterator
from datetime import datetime

from crew_tester.base.messages import spoken, tr
from crew_tester.base.models.case import Case, Expectation, Turn
from crew_tester.base.settings.file import SETTINGS_FILE, checked_settings
from crew_tester.claims.context import CheckContext
from crew_tester.claims.findings import Found
from crew_tester.claims.sources import claims_on
from crew_tester.claims.verdict import evaluated, with_answers
from crew_tester.judge.local import LocalJudge, Synonyms
from crew_tester.runs.reports.profile import param_line
from crew_tester.runs.reports.words import Words
from crew_tester.spec.docs import ApiDocs
from crew_tester.spec.profile import Profile
from crew_tester.spec.profile.sample import Sample
from crew_tester.target.discovery.draft import draft_expectation
from crew_tester.target.discovery.settings_text import settings_text
from crew_tester.target.discovery.summary import Discovery
from crew_tester.target.mapping import with_preset

_SAMPLE_PRODUCTS = 3


class FirstReply:
    def __init__(self, found: Discovery, docs: ApiDocs) -> None:
        self.found, question, reply = found, found.question, found.sample.reply
        self.settings_text = settings_text(found.request | {"reply": found.sample.table, "checks": found.sample.checks})
        self.sample = Sample(by="init", params=reply.params, products=reply.products[:_SAMPLE_PRODUCTS])
        settings = checked_settings(tomllib.loads(self.settings_text), f"{SETTINGS_FILE}: ")
        mapping = with_preset(settings.reply)
        profile = Profile(settings.checks, docs, self.sample, mapping.product_name)
        expected = draft_expectation(reply, mapping, profile) if found.sample.is_proved else Expectation()
        # An id made from the question would be the same as that of a team's own case that asks it.
        self.case = Case(id="first", turns=[Turn(question=question, expected=expected)])
        self.context = CheckContext(
            [question], expected, reply, datetime.now().astimezone(), profile, mapping, shown=found.shown
        )


def filter_lines(context: CheckContext) -> list[str]:
    filters = [param for param in context.reported if param.is_filter and param.name != context.product_param]
    words = Words(spoken())
    lines = [f"  {words.labelled(param.name, param_line(param, context.profile, words))}" for param in filters]
    return (
        [tr("Products are held to these filters, and `validate --show` prints the others:"), *lines]
        if lines and context.reply.products
        else []
    )


def outlook(first: FirstReply) -> Iterator[str]:
    """What `run` will say of the first case, if the API answers as it just did."""
    context = first.context
    if not first.found.sample.is_proved:
        yield tr(
            "The first case expects nothing, so it will be `review`: the settings do not read all of this "
            "reply. Mend them, then draft a case with `crew-tester ask QUESTION --save FILE`."
        )
        return
    if context.expected.is_empty:
        yield tr(
            "The first case expects nothing, so it will be `review`: no parameters or products were found to check."
        )
        return
    each = context.expected.products.each if context.expected.products else {}
    if each:
        yield tr(
            'The first case expects what this reply said, with "{word}" in every name. Check that this is right.',
            word=each["name"].contains[0],
        )
    else:
        yield tr("The first case expects what this reply said. Check that this is right.")
    for found in with_answers(evaluated(claims_on(context), context), {}, context):
        if doubt := _doubt(found, context.settings.match_share):
            yield doubt


def _doubt(found: Found, share: float) -> str | None:
    finding = found.finding
    if questions := [witness.question for witness in found.witnesses if witness.question]:
        wanted, names = questions[0].expected, [question.actual for question in questions]
        matches = sum(verdict.holds is True for verdict in LocalJudge(None, Synonyms()).products(wanted, names))
        if finding.stage != "products" or matches >= share * len(names):
            return None
        return tr(
            'It may be `review` or `fail`: by their words, only {matches} of {total} products are "{wanted}". '
            "If they are right, name them in synonyms.txt, or use an LLM judge.",
            matches=matches,
            total=len(names),
            wanted=wanted,
        )
    words, field = Words(spoken()), finding.field
    if finding.stage == "page":
        cause = words(f"cause.{finding.code}", field=field)
        return tr(
            "It will not pass, because of the page: {cause}. If that is by design, see [request.page].", cause=cause
        )
    place = (
        words.aside(field, finding.param)
        if field and finding.param
        else finding.param or words(f"stage.{finding.stage}")
    )
    if finding.outcome == "failed":
        return tr(
            'It will fail on "{place}": the reply breaks its own parameters, or checks.links needs that link.',
            place=place,
        )
    if finding.outcome == "undecided":
        return tr(
            'It will be `review`: "{place}" cannot be checked. See checks.links and reply.product_name.', place=place
        )
    return None
