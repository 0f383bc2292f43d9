"""Runs whole suites with an LLM, then with no key on replies that are as right as before, then with it on new ones.

MODEL=... OPENAI_BASE_URL=... python -m benchmarks.llm_suites SUITE...

A suite is a folder with request.txt (a curl command for port 18731), knowledge/, cases.*, replies.json (the raw stream
for each question) and truth.json (verdict, stage, subjective and why, for each id).
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import tempfile
import zlib
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import httpx

from benchmarks.harness import CLEAN, COMMAND
from tests.support.llm import completion, kind_of
from tests.support.server import Call, Server

_SALES = re.compile(r'("\w*(?:sales|sold(?!_?out))\w*\\?" ?: ?)(\d+)', re.I)
_OF_THE_DAY = re.compile(r"price|cost|usd|pence|cent|sales|sold|stock|rat(?:e|ing)", re.I)
_STRING = re.compile(r'"((?:[^"\\]|\\.)*)"')
_DATA = re.compile(r"^(data: ?)?([{\[].*?)(?=\r?$)", re.M)
# One title in so many is new in the later run.
_NEW_EVERY = 5
_RUNS = ("first", "keyless", "later")


class CountingProxy:
    """Stands before the LLM's server, and counts what is sent to it."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.forwards_cases = True

    def __call__(self, call: Call) -> dict[str, Any] | None:
        request = call.json
        kind = kind_of(request)
        self.counts[f"{kind} calls"] += 1
        self.counts["characters"] += sum(len(message.get("content") or "") for message in request["messages"])
        if kind == "analyse" or (kind != "trial" and not self.forwards_cases):
            # No verdict is made up: the question stays undecided, and is not asked twice.
            return completion("", "length")
        url = f"{os.environ['OPENAI_BASE_URL'].rstrip('/')}/chat/completions"
        headers = {"Authorization": f"Bearer {os.environ.get('OPENAI_API_KEY', 'none')}"}
        response = httpx.post(url, json=request, headers=headers, timeout=None)
        call.reply(response.content, response.status_code, "application/json")
        return None


def strings_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value.strip()
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from strings_in(part)


def changed(raw: str, hint: str) -> str:
    """Every sales count is one higher, and the hint has a new opening. Neither changes a true verdict."""
    raw = _SALES.sub(lambda found: f"{found[1]}{int(found[2]) + 1}", raw)
    starts = [found for found in _STRING.finditer(raw) if found[1] and hint.startswith(_unescaped(found[0]))]
    if not starts:
        return raw
    at = max(starts, key=lambda found: len(found[1])).start(1)
    return raw[:at] + ("好的。" if re.search(r"[\u4e00-\u9fff]", hint) else "Okay. ") + raw[at:]


def restocked(raw: str, turn: dict[str, Any], reorder: bool) -> str:
    """Some products have new titles. With `reorder`, each moves up a place, and takes that place's price and stock."""
    products = (turn["exchange"].get("reply") or {}).get("products", [])
    titles = [product["name"] for product in turn.get("products", [])]
    new = {title: f"{title} II" for title in titles if zlib.crc32(title.encode()) % _NEW_EVERY == 0}

    def later(value: Any) -> Any:
        if isinstance(value, dict) and reorder and value in products:
            kept = {name: each for name, each in value.items() if _OF_THE_DAY.search(name)}
            value = products[(products.index(value) + 1) % len(products)] | kept
        if isinstance(value, dict):
            return {name: later(each) for name, each in value.items()}
        if isinstance(value, str):
            return new.get(value) or _DATA.sub(rewritten, value)
        return list(map(later, value)) if isinstance(value, list) else value

    def rewritten(line: re.Match[str]) -> str:
        try:
            return (line[1] or "") + json.dumps(later(json.loads(line[2])), ensure_ascii=False)
        except ValueError:
            return line[0]

    return _DATA.sub(rewritten, raw)


def _unescaped(quoted: str) -> str:
    try:
        return str(json.loads(quoted))
    except ValueError:
        return quoted


def play(suite: Path, work: Path, answer_again: bool) -> dict[str, Counter[str]]:
    replies = json.loads((suite / "replies.json").read_text("utf-8"))
    shutil.copytree(suite / "knowledge", work / "knowledge", copy_function=shutil.copyfile)

    def answer(call: Call) -> bytes:
        asked = [text for text in strings_in(call.json) if text in replies]
        return replies[asked[-1]].encode() if asked else b""

    with Server(answer) as api, Server(proxy := CountingProxy()) as llm:

        def run(name: str, with_llm: bool) -> dict[str, Any]:
            access = {"MODEL": os.environ["MODEL"], "OPENAI_BASE_URL": llm.url} if with_llm else {}
            _command(work, "run", next(suite.glob("cases.*")), "--out", name, "--concurrency", 64, **access)
            lines = (work / name / "results.jsonl").read_bytes().splitlines()
            return {result["id"]: result for result in map(json.loads, lines)}

        request = (suite / "request.txt").read_text("utf-8").replace("18731", str(api.server_port))
        (work / "request.txt").write_text(request, "utf-8")
        _command(work, "init", "--curl", "request.txt")
        with (work / "crew_tester.toml").open("a", encoding="utf-8") as settings:
            settings.write("\n[judge]\ntimeout = 3600\n")
        first = run("first", with_llm=True)
        counts = {"first": scored(suite, "first", first) + proxy.counts}
        turns = {question: turn for result in first.values() for question, turn in _turns_of(result)}
        for question in turns.keys() & replies.keys():
            hint = (turns[question]["exchange"].get("reply") or {}).get("hint", "")
            replies[question] = changed(replies[question], hint)
        before, keyless = dict(replies), run("keyless", with_llm=False)
        counts["keyless"] = scored(suite, "keyless", keyless) + Counter(differ=len(differing(suite, first, keyless)))
        sent = {question: turn for result in keyless.values() for question, turn in _turns_of(result)}
        replies |= {question: restocked(before[question], sent[question], True) for question in sent.keys() & before}
        # A case that a rule fails is asked less. So that the cost is not understated, the change must fail none.
        for name, result in run("restocked", with_llm=False).items():
            if result["status"] == "fail" and keyless[name]["status"] != "fail":
                replies |= {it: restocked(before[it], sent[it], False) for it, _ in _turns_of(result) if it in before}
        proxy.counts, proxy.forwards_cases = Counter(), answer_again
        counts["later"] = Counter(ran=len(run("later", with_llm=True))) + proxy.counts
    return counts


def _turns_of(result: dict[str, Any]) -> list[tuple[str, dict[str, Any]]]:
    return [(turn["exchange"]["question"].strip(), turn) for turn in result["turns"]]


def differing(suite: Path, first: dict[str, Any], keyless: dict[str, Any]) -> list[str]:
    """`learned/` covers products, and not the texts or criteria. A case may be left open only on those."""
    names = []
    for name, result in keyless.items():
        findings = (finding for turn in result["turns"] for finding in turn.get("findings", []))
        is_lost = any(
            each["outcome"] == "undecided" and each.get("products") and "answers" in each for each in findings
        )
        if result["status"] != first[name]["status"] and (result["status"] != "review" or is_lost):
            print(f"{suite.name} {name}: {first[name]['status']} with the LLM, which differs from {result['status']}")
            names.append(name)
    return names


def _command(work: Path, *arguments: Any, **environment: str) -> None:
    ended = subprocess.run(
        [*COMMAND, *map(str, arguments)], cwd=work, env=CLEAN | environment, input=b"", capture_output=True
    )
    if ended.returncode == 2:
        raise SystemExit((ended.stdout + ended.stderr).decode())


def scored(suite: Path, run: str, results: dict[str, Any]) -> Counter[str]:
    """A subjective case counts only when it is decided wrongly."""
    counts = Counter(ran=len(results))
    for name, true in json.loads((suite / "truth.json").read_text("utf-8")).items():
        result = results.get(name, {"status": "not run"})
        status = result["status"]
        kind = "right" if status == true["verdict"] else f"false {status}" if status in ("pass", "fail") else "open"
        if not true["subjective"] or kind.startswith("false"):
            counts.update(["cases", kind])
        if kind == "right" and status == "fail":
            counts.update(["caught"] + ["right stage"] * (result["stage"] == true["stage"]))
        if kind.startswith("false") or (kind == "open" and run == "first"):
            print(f"{suite.name} {run} {name}: {status}; truly {true['verdict']}: {true['why']}")
    return counts


def line(run: str, counts: Counter[str]) -> str:
    cases, parts = counts["cases"], []
    if cases:
        parts += [f"{counts['right'] / cases:.1%} of {cases} right", f"{1 - counts['open'] / cases:.1%} decided"]
        parts += [f"{name} {counts[name]}" for name in ("false pass", "false fail")]
        parts += [f"stage {counts['right stage']}/{counts['caught']}"]
    if run == "keyless":
        return ", ".join([*parts, f"{counts['differ']} differ from the first run in what learned/ covers"])
    parts += [f"{name} {counts[name]}" for name in ("analyst calls", "judge calls")]
    return ", ".join([*parts, f"{counts['characters'] / counts['ran']:,.0f} prompt characters a case"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("suites", nargs="+", type=Path)
    parser.add_argument("--answer-again", action="store_true", help="have the last run answered, and not only counted")
    options = parser.parse_args()
    if not {"MODEL", "OPENAI_BASE_URL"} <= os.environ.keys():
        parser.error("Set MODEL and OPENAI_BASE_URL.")
    root = Path(tempfile.mkdtemp(prefix="llm-suites-"))
    suites = [suite.resolve() for suite in options.suites]
    with ThreadPoolExecutor(len(suites)) as pool:
        played = list(pool.map(lambda suite: play(suite, root / suite.name, options.answer_again), suites))
    for run in _RUNS:
        for suite, counts in zip(suites, played, strict=True):
            print(f"{run}, {suite.name}: {line(run, counts[run])}")
        print(f"{run}, ALL: {line(run, sum((counts[run] for counts in played), Counter()))}")
    print(f"The runs are in {root}")
