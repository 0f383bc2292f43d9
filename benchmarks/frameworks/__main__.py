"""Real agent frameworks on loopback: from copied requests to verdicts, with no edit.

usage: python -m benchmarks.frameworks [--venvs FOLDER] [NAME...]
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmarks.frameworks import pages
from benchmarks.frameworks.cases import CASES, misreadings, shared_conversations
from benchmarks.frameworks.model import ScriptedModel
from benchmarks.harness import CLEAN, COMMAND, free_port, wait_for

APPS = Path(__file__).parent / "apps"
_NO_CALLS_HOME = {
    "LANGGRAPH_CLI_NO_ANALYTICS": "1",
    "LANGGRAPH_NO_VERSION_CHECK": "true",
    "LANGSMITH_TRACING": "false",
    "AGNO_TELEMETRY": "false",
    "GRADIO_ANALYTICS_ENABLED": "False",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "OTEL_SDK_DISABLED": "true",
    "DO_NOT_TRACK": "1",
}


@dataclass(frozen=True)
class Framework:
    venv: str
    packages: str
    # The port is added as its last word.
    command: str
    page: Callable[[pages.Page], None]


_GRADIO = ("gradio", "gradio==6.34.0 openai", "python gradio_app.py")
FRAMEWORKS = {
    "langgraph": Framework(
        "langgraph",
        "langgraph-cli[inmem]==0.4.40 langgraph-api==0.16.7 langchain langchain-openai",
        "langgraph dev --no-browser --no-reload --n-jobs-per-worker 8 --host 127.0.0.1 --port",
        pages.langgraph,
    ),
    "adk": Framework("adk", "google-adk==2.17.1 litellm", "adk api_server adk --host 127.0.0.1 --port", pages.adk),
    "agno": Framework("agno", "agno[os]==3.1.10 openai", "python agno_app.py", pages.agno),
    "a2a": Framework("a2a", "a2a-sdk[http-server]==1.4.1 uvicorn openai", "python a2a_app.py", pages.a2a),
    "gradio": Framework(*_GRADIO, pages.gradio),
    "gradio-api": Framework(*_GRADIO, pages.gradio_api),
}


def install(framework: Framework, venvs: Path) -> Path:
    """Returns the folder of its programs."""
    folder = venvs / framework.venv
    if not (done := folder / "installed.txt").exists() or done.read_text() != framework.packages:
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        pip = [folder / "bin" / "python", "-m", "pip", "--disable-pip-version-check", "install", "-q"]
        subprocess.run([*pip, *framework.packages.split()], check=True)
        done.write_text(framework.packages)
    return folder / "bin"


@contextmanager
def serving(command: str, programs: Path, model: ScriptedModel, work: Path) -> Iterator[str]:
    port = free_port()
    # The servers write beside their code.
    apps = shutil.copytree(APPS, work / "apps", dirs_exist_ok=True)
    program, *arguments = command.split()
    access = {"OPENAI_BASE_URL": model.url, "OPENAI_API_KEY": "scripted", "PYTHONPATH": str(apps)}
    with (
        (work / "server.log").open("wb") as log,
        subprocess.Popen(
            [programs / program, *arguments, str(port)],
            cwd=apps,
            env=CLEAN | _NO_CALLS_HOME | access,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        ) as process,
    ):
        try:
            wait_for(port, process, work / "server.log")
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()


def problems_of(copied: str, model: ScriptedModel, work: Path) -> list[str]:
    (work / "request.txt").write_text(copied, encoding="utf-8")
    (work / "suite.json").write_text(json.dumps([case.written for case in CASES]), encoding="utf-8")

    def command(*arguments: str) -> int:
        with (work / "console.log").open("ab") as log:
            return subprocess.run([*COMMAND, *arguments], cwd=work, env=CLEAN, stdout=log, stderr=log).returncode

    if command("init", "--curl", "request.txt"):
        return ["init failed"]
    model.conversations.clear()
    command("run", "cases/first.json", "suite.json", "--out", "out", "--retries", "0")
    results = [json.loads(line) for line in (work / "out" / "results.jsonl").read_bytes().splitlines()]
    return [*misreadings(results), *shared_conversations(model.conversations)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(FRAMEWORKS))
    parser.add_argument("--venvs", type=Path, default=Path(tempfile.gettempdir(), "crew-tester-frameworks"))
    options = parser.parse_args()
    if unknown := set(options.names) - FRAMEWORKS.keys():
        parser.error(f"no such framework: {', '.join(unknown)}")
    failed = 0
    for name in options.names or FRAMEWORKS:
        framework, work = FRAMEWORKS[name], Path(tempfile.mkdtemp(prefix=f"{name}-"))
        programs = install(framework, options.venvs.resolve())
        with ScriptedModel() as model, serving(framework.command, programs, model, work) as url:
            framework.page(page := pages.Page(url))
            problems = problems_of(page.copy_all(), model, work)
            model.shutdown()
        failed += bool(problems)
        print(f"{name}: {'; '.join(problems) or f'all {len(CASES) + 1} right, no conversation shared'} ({work})")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
