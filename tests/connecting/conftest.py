from pathlib import Path

import pytest


@pytest.fixture
def init(cli):
    """Runs `init --curl` on this command, in the working folder."""

    def call(command, *flags):
        Path("request.txt").write_text(command, encoding="utf-8")
        return cli("init", "--curl", "request.txt", *flags)

    return call
