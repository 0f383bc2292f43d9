"""Putting the documented parameters and rules into a shopper's words, for `generate` and `explore` alike."""
