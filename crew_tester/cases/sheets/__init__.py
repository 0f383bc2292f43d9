"""Cases in the rows of a spreadsheet, under our headers or a team's own."""
