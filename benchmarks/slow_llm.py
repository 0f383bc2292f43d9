"""The tests' scripted LLM with a second of latency, for `benchmarks.speed`."""

import time

from tests.support.llm import ScriptedLlm
from tests.support.server import Server

if __name__ == "__main__":
    llm = ScriptedLlm()
    llm.gate = lambda _: time.sleep(1)
    with Server(llm) as running:
        print(f"{running.url}/v1", flush=True)
        time.sleep(3600)
