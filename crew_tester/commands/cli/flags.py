"""The flags that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Context, Option

from crew_tester.base.messages import marked

if TYPE_CHECKING:
    from crew_tester.base.settings.project import Options, Project

Cases = Annotated[list[Path] | None, Argument(metavar="CASES", help=marked("Case files or folders. [default: cases/]"))]
Url = Annotated[str | None, Option(metavar="URL", help=marked("The search API. [default: SEARCH_API_URL]"))]
Target = Annotated[
    str | None, Option(metavar="NAME", help=marked("A target in the settings file, or demo for the demo shop."))
]
Config = Annotated[Path | None, Option(metavar="FILE", help=marked("The settings file. [default: crew_tester.toml]"))]
Knowledge = Annotated[Path | None, Option(metavar="DIR", help=marked("The API docs. [default: knowledge/]"))]
Out = Annotated[Path | None, Option(metavar="DIR", help=marked("The folder to write. [default: results/<time>]"))]
Concurrency = Annotated[int | None, Option(metavar="N", help=marked("Cases at once. [default: 4]"))]
Timeout = Annotated[float | None, Option(metavar="SECONDS", help=marked("For one whole reply. [default: 60]"))]
Rate = Annotated[float | None, Option(metavar="N", help=marked("At most this many requests a second."))]
Judge = Annotated[
    Literal["auto", "local", "llm"] | None,
    Option(
        metavar="auto|local|llm",
        case_sensitive=False,
        help=marked("auto takes the LLM when MODEL or OPENAI_API_KEY is set."),
    ),
]
Lang = Annotated[
    Literal["zh", "en"] | None,
    Option(
        metavar="zh|en",
        case_sensitive=False,
        help=marked("The language of messages and reports. [default: that of most questions]"),
    ),
]
Tags = Annotated[
    list[str] | None, Option("--tag", metavar="TAG", help=marked("Only cases with this tag. May be repeated."))
]
Ids = Annotated[list[str] | None, Option("--id", metavar="ID", help=marked("Only this case. May be repeated."))]
Baseline = Annotated[
    str | None, Option(metavar="RUN", help=marked("Compare with this run; old failures do not count."))
]
Notify = Annotated[bool, Option("--notify", help=marked("Send the summary to the addresses under [notify]."))]
Yes = Annotated[bool, Option("--yes", help=marked("Send to a production target without asking."))]


def options_of(context: Context) -> "Options":
    """The flags of the running command that stand over settings."""
    from crew_tester.base.settings.project import Options

    given: dict[str, Any] = context.params
    return Options.model_validate({name: given[name] for name in Options.model_fields if name in given})


def project_of(context: Context) -> "Project":
    from crew_tester.base.settings.project import Project

    return Project(options_of(context))
