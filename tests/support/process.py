"""The real command, in a process of its own."""

import os
import subprocess
import sys
import time

COMMAND = [sys.executable, "-m", "crew_tester"]


def command(*arguments, program=COMMAND, **environment):
    return subprocess.run(
        [*program, *map(str, arguments)], capture_output=True, env=os.environ | environment, timeout=120, check=False
    )


def wait_until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
