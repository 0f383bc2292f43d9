"""What the docs tell of a reply's events, where the one reply that `init` sees does not."""

import re
from collections.abc import Collection

from crew_tester.base.settings.connection import Selector
from crew_tester.spec.docs import ApiDocs
from crew_tester.target.discovery.texts import THINKING
from crew_tester.target.likeness import named

_ROW = re.compile(r"^\| *`?([\w.-]+)`? *\|(.*)", re.M | re.A)
_KEY = re.compile(r"`(\w+)`", re.A)


def documented_thinking(docs: ApiDocs, seen: Collection[str]) -> Selector | None:
    """An API may think aloud for only some questions. `seen` names the sample's events, which mark their table."""
    for table in re.split(r"\n(?!\|)", "\n\n".join(section.text for section in docs.sections)):
        rows = dict(_ROW.findall(table))
        others = {event: words for event, words in rows.items() if event not in seen}
        for event, words in others.items() if len(rows) - len(others) > 1 else ():
            if named(f"{event} {words}", THINKING) and len(keys := _KEY.findall(words)) == 1:
                return Selector(event=event, path=keys[0])
    return None
