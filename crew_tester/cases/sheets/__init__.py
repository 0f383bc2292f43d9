"""Cases in the rows of a spreadsheet, under our headers or a team's own."""

from crew_tester.cases.sheets.reader import SheetReader

__all__ = ["SheetReader"]
