"""`review`: a person settles what a run left open. Neither the API nor an LLM is called."""

import threading
from collections.abc import Callable
from contextlib import chdir, suppress
from pathlib import Path

from crew_tester.base.settings.project import Options
from crew_tester.commands.inputs import learned_folder
from crew_tester.commands.publishing import PublishedRun
from crew_tester.commands.saved_run import SavedRun, verdicts_in
from crew_tester.runs.folder import RESULTS, RunFolder, heads_in, refuse_used
from crew_tester.runs.reports.words import Words
from crew_tester.runs.review.judged_run import JudgedRun
from crew_tester.runs.review.review import Review
from crew_tester.runs.review.server import serving


def review(options: Options, run: str, out: Path | None, work: Callable[[Review], None]) -> PublishedRun | None:
    """`work` returns when the person has finished. None says that the run's own reports still stand."""
    home = learned_folder(options.config).parent
    if home == Path() or not options.config or not options.config.exists():
        return _review(options, run, out, work, Path())
    has_runs = run == "latest" and heads_in(home / RESULTS)
    folder = RunFolder.open(has_runs[-1][0] if has_runs else run)
    if (used := folder.info.options.get("config")) and Path(used).resolve() == options.config.resolve():
        # It was run from here, so this is where its cases and docs are.
        return _review(options, str(folder.path), out, work, Path())
    paths = {name: path.resolve() for name in ("config", "knowledge") if (path := getattr(options, name))}
    run, out = str(folder.path.resolve()), out.resolve() if out else None
    with chdir(home := home.resolve()):
        return _review(options.model_copy(update=paths), run, out, work, home)


def _review(
    options: Options, run: str, out: Path | None, work: Callable[[Review], None], start: Path
) -> PublishedRun | None:
    saved = SavedRun(options, run, start)
    refuse_used(out)
    judged = JudgedRun(saved.inputs, saved.as_first_judged, by_llm=saved.folder.info.judge == "llm")
    session = Review(judged, saved.learned, Words(saved.lang))
    with suppress(KeyboardInterrupt):
        work(session)
    results = session.results()
    now, then = ({(it.id, it.attempt): verdicts_in(it) for it in each} for each in (results, saved.results))
    is_same = now == then and saved.business_rules == saved.folder.info.business_rules
    return saved.write(results, out) if out or not is_same else None


def on_a_page(port: int, opened: Callable[[str, Words], None], session: Review) -> None:
    finished = threading.Event()
    with serving(session, port, finished) as url:
        opened(url, session.words)
        # On Windows, Ctrl-C does not end a wait that has no limit.
        while not finished.wait(0.2):
            pass
