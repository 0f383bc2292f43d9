"""Running the real command, and servers for it, each in a process of its own."""

import json
import os
import re
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[1]
COMMAND = [sys.executable, "-m", "crew_tester"]
# None of the developer's own keys or addresses, and bytecode cached as on a user's machine.
_LEFT_OUT = ("SEARCH_API", "OPENAI", "MODEL", "PYTHONDONTWRITEBYTECODE")
CLEAN = {name: value for name, value in os.environ.items() if not name.startswith(_LEFT_OUT)}
_SECONDS_TO_START = 180


@dataclass(frozen=True)
class Cost:
    code: int
    wall: float
    cpu: float
    mebibytes: float


def measure(arguments: list[Any], folder: Path, **environment: str) -> Cost:
    """POSIX only, as it reads the child's resource use."""
    start = time.monotonic()
    with subprocess.Popen(
        list(map(str, arguments)), cwd=folder, env=CLEAN | environment, stdout=subprocess.DEVNULL
    ) as process:
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode == 2:
        raise SystemExit(f"could not start: {arguments}")
    peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Cost(process.returncode, time.monotonic() - start, usage.ru_utime + usage.ru_stime, peak)


@contextmanager
def server(*arguments: Any, folder: Path = ROOT) -> Iterator[str]:
    """Yields the first address that the process prints."""
    with subprocess.Popen(list(map(str, arguments)), stdout=subprocess.PIPE, env=CLEAN, cwd=folder) as process:
        try:
            assert process.stdout
            yield re.findall(r"http://\S+", process.stdout.readline().decode())[0]
        finally:
            process.terminate()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as free:
        return int(free.getsockname()[1])


def wait_for(port: int, process: subprocess.Popen[bytes], log: Path) -> None:
    """Until the server that was just started listens."""
    deadline = time.monotonic() + _SECONDS_TO_START
    while process.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.3)
    raise SystemExit(f"The server did not start. See {log}.")


def results(run: Path) -> list[dict[str, Any]]:
    with (run / "results.jsonl").open("rb") as lines:
        return [
            {key: result.get(key) for key in ("id", "attempt", "status", "stage", "known", "retries")}
            for result in map(json.loads, lines)
        ]
