"""Reading the files that a team hands over: a search log, an export of products, a list of words."""
