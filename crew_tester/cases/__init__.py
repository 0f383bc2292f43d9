"""Reading, choosing and writing cases."""

from crew_tester.cases.identity import case_id
from crew_tester.cases.load import load_cases
from crew_tester.cases.selection import select_cases
from crew_tester.cases.write import append_cases, write_cases

__all__ = ["append_cases", "case_id", "load_cases", "select_cases", "write_cases"]
