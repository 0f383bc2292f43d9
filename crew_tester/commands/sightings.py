"""The searches that found products in a project's sample reply and its latest runs."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.models.run import DEMO
from crew_tester.base.settings.project import Project
from crew_tester.explore.phrasing.sightings import Sighting
from crew_tester.runs.folder import INFO_FILE, RESULTS, RunFolder
from crew_tester.spec.profile import Profile
from crew_tester.spec.profile.sample import read_sample

_RUNS = 5
_MOST = 1000


def sightings(project: Project, profile: Profile) -> list[Sighting]:
    sample = read_sample()
    found = [Sighting("", sample.params, sample.products)] if sample.products else []
    from_runs = (sighting for folder in islice(_runs(project, profile), _RUNS) for sighting in _searches(folder))
    return found + list(islice(from_runs, _MOST))


def _runs(project: Project, profile: Profile) -> Iterator[RunFolder]:
    """Of this API, the newest first. Its address may differ between stages, so its parameters tell."""
    names = profile.docs.parameters.keys()
    for file in sorted(RESULTS.glob(f"*/{INFO_FILE}"), key=lambda file: (file.stat().st_mtime, file), reverse=True):
        with suppress(CrewTesterError):
            folder = RunFolder.open(file.parent)
            is_another_shop = folder.info.target == DEMO and project.settings.request.url is not None
            if 2 * len(names & set(folder.info.documented)) > len(names) and not is_another_shop:
                yield folder


def _searches(folder: RunFolder) -> Iterator[Sighting]:
    """A damaged run gives what it can. A reply that failed, or with no product known to match, may have misread."""
    with suppress(CrewTesterError):
        for _, result in folder.results():
            turn = result.turns[0]
            matches = turn.status == "review" and any(product.verdict == "match" for product in turn.products)
            if (reply := turn.exchange.reply) and reply.products and (turn.status == "pass" or matches):
                yield Sighting(turn.exchange.question, reply.params, reply.products)
