"""Do the hint's counts, prices and names agree with the reply?"""

from collections.abc import Iterator

from crew_tester.claims.claim import Claim
from crew_tester.claims.context import CheckContext
from crew_tester.claims.hint import Hint
from crew_tester.claims.sources.hint_counts import hint_counts_rightly
from crew_tester.claims.sources.hint_names import hint_names_only_the_products
from crew_tester.claims.sources.hint_prices import hint_quotes_true_prices


def hint_agrees_with_the_reply(context: CheckContext) -> Iterator[Claim]:
    hint = Hint(context)
    yield from hint_counts_rightly(hint)
    yield from hint_quotes_true_prices(hint)
    yield from hint_names_only_the_products(hint)
