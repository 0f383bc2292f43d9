"""The Chromium that is installed, kept from calling anywhere."""

import os
import shutil
from contextlib import closing, contextmanager

import pytest
from playwright.sync_api import sync_playwright

BROWSER = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]

needs_browser = pytest.mark.skipif(
    not BROWSER and not os.environ.get("CI"), reason="browser tests need Chromium on the PATH"
)


@contextmanager
def chromium():
    with (
        sync_playwright() as playwright,
        closing(playwright.chromium.launch(executable_path=BROWSER, args=QUIET)) as browser,
    ):
        yield browser
