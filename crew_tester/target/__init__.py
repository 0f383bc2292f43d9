"""Asking the API, reading a stream into a reply, and discovering a mapping."""
