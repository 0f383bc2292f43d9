"""What a model or a person settled, kept in the project's `learned/` folder."""

from crew_tester.learned.entries import BusinessRule, Entry, FieldLink, Part, SortLink, Verdict, Wording
from crew_tester.learned.store import FOLDER, Learned

__all__ = ["FOLDER", "BusinessRule", "Entry", "FieldLink", "Learned", "Part", "SortLink", "Verdict", "Wording"]
