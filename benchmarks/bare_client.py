"""The floor for `benchmarks.speed`: httpx reading the same streams and doing nothing with them.

python -m benchmarks.bare_client CASES URL CONCURRENCY
"""

import json
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx


def main(cases: str, url: str, concurrency: str) -> None:
    with httpx.Client(timeout=60, trust_env=False, limits=httpx.Limits(max_connections=None)) as client:

        def read(case: dict[str, str]) -> None:
            client.post(
                url, json={"conversationId": str(uuid.uuid4()), "question": case["question"]}
            ).raise_for_status()

        with ThreadPoolExecutor(int(concurrency)) as pool:
            list(pool.map(read, json.loads(Path(cases).read_bytes())))


if __name__ == "__main__":
    main(*sys.argv[1:])
