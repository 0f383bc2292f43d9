"""Free-text expectations, turned into the structured written form."""

from typing import Any

from crew_tester.cases.place import Place


def structure(text: str, place: Place) -> dict[str, Any]:
    return {"criteria": [text]} if text.strip() else {}
