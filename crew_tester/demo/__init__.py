"""The demo shop: a small search API to try the tester on. It shares no code with the tester, and so no bug."""

from pathlib import Path


class DemoError(Exception):
    """The shop cannot start. The message names the place and the fix."""


def project_dir() -> Path:
    """The folder that holds the demo's cases/ and knowledge/."""
    here = Path(__file__).resolve().parent
    packaged = here / "project"
    return packaged if packaged.is_dir() else here.parents[1]
