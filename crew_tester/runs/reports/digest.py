"""`summary.md`: the verdict and its main causes, short enough for a chat message or a merge request."""

from collections.abc import Iterator
from dataclasses import dataclass

from crew_tester.base.text import shorten
from crew_tester.runs.reports.markup import bullet, escape
from crew_tester.runs.reports.overview import Overview
from crew_tester.runs.reports.words import printable

ICONS = {"met": "✅", "missed": "❌", "unsettled": "⚠️"}
# WeCom takes 2,048 bytes a message, the least of the services, and a link may follow.
MOST_BYTES = 1700
_LINE_LENGTH = 160


@dataclass(frozen=True)
class Digest:
    title: str
    verdict: str
    counts: list[str]
    causes: dict[str, list[str]]
    source: list[str]

    def markdown(self) -> Iterator[str]:
        yield from (f"### {self.title}", "", f"**{_unmentioned(escape(self.verdict))}**", "")
        yield from (_unmentioned(bullet(line)) for line in self.counts + self.source)
        for heading, lines in self.causes.items():
            yield from ("", f"**{heading}**", "", *(_unmentioned(bullet(line)) for line in lines))

    def text(self) -> str:
        """For chat services, each of which has a Markdown of its own."""
        parts = [[self.title, self.verdict, *self.counts]]
        parts += [[heading, *(f"- {line}" for line in lines)] for heading, lines in self.causes.items()]
        text = "\n\n".join("\n".join(" ".join(line.split()) for line in part) for part in [*parts, self.source])
        # Feishu and WeCom read <at> and <a> even in plain text.
        return _unmentioned(printable(text)).replace("<", "＜")


def digest(overview: Overview) -> Digest:
    for most in (3, 2, 1):
        if len((found := _digest(overview, most)).text().encode()) <= MOST_BYTES:
            return found
    return _digest(overview, 0)


def _digest(overview: Overview, most: int) -> Digest:
    words = overview.words
    # Old failures are not news, so they are counted and not listed.
    old = sum(len(group.records) for group in overview.sections.get("old_causes", []))
    still_failing = words("summary.still_failing", count=old, total=len(overview.summary.records)) if old else ""
    sections = {heading: groups for heading, groups in overview.sections.items() if most and heading != "old_causes"}
    causes = {words(f"summary.{heading}"): overview.lines(groups, most) for heading, groups in sections.items()}
    if most and overview.flakes:
        causes[words("summary.flakes")] = overview.flake_lines(most)
    counts = [still_failing, overview.counts, overview.rate, overview.changes, *overview.certainty]
    source = {"target": overview.target, "report": str(overview.summary.folder.path)}
    return Digest(
        title=words("summary.title"),
        verdict=f"{ICONS[overview.conclusion.state]} {overview.headline}",
        counts=list(filter(None, counts)),
        causes=causes,
        source=[words.labelled(words(f"summary.{key}"), shorten(text, _LINE_LENGTH)) for key, text in source.items()],
    )


def _unmentioned(text: str) -> str:
    """A question with "@all" in it must call nobody."""
    return text.replace("@", "@\u2060")
