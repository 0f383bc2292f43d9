"""A chat page must show the reply that it received, even a wrong one."""

from collections.abc import Iterator

from crew_tester.claims.claim import Claim
from crew_tester.claims.context import CheckContext


def page_shows_the_reply(context: CheckContext) -> Iterator[Claim]:
    if context.shown:
        # Its patterns are slow to compile, and most targets are no page.
        from crew_tester.claims.page.checks import faults_of

        yield from faults_of(context, context.shown)
