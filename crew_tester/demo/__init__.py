"""The demo shop: a small search API to try the tester on. It shares no code with the tester, and so no bug."""

from pathlib import Path

# Named here because in a checkout the folder that holds them may have been filled with a team's own.
CASE_FILES = (
    "chitchat-and-blocked.json",
    "conversations.json",
    "known-issues.json",
    "search-en.json",
    "search-zh.json",
)


class DemoError(Exception):
    """The shop cannot start. The `{names}` of its English are kept apart, so that the command line can translate it."""

    def __init__(self, english: str, /, **values: object) -> None:
        super().__init__(english.format_map(values))
        self.english, self.values = english, values


def project_dir() -> Path:
    """The folder that holds the demo's cases/ and knowledge/."""
    here = Path(__file__).resolve().parent
    packaged = here / "project"
    return packaged if packaged.is_dir() else here.parents[1]
