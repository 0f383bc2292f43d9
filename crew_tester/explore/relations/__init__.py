"""`explore`: what must hold between the replies to related questions."""
