"""The judge that needs no key: it decides clear cases and leaves the rest undecided."""

from crew_tester.judge.local.judge import LocalJudge
from crew_tester.judge.local.listing import Listing
from crew_tester.judge.local.synonyms import Synonyms, read_synonyms
from crew_tester.judge.local.verdict import LocalVerdict

__all__ = ["Listing", "LocalJudge", "LocalVerdict", "Synonyms", "read_synonyms"]
