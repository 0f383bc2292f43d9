"""A crewAI crew that tests a live AI product-search API."""
