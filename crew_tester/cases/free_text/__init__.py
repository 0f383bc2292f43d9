"""The grammar of expectations that are written in words."""
