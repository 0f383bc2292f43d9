"""Splitting and searching the API docs, and the parameters they define."""

from crew_tester.knowledge.api_docs import ApiDocs
from crew_tester.knowledge.loading import load_docs

__all__ = ["ApiDocs", "load_docs"]
