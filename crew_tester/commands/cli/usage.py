"""`--help`, and mistakes in the flags. typer says these only in English, and wraps lines only at spaces."""

import re
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from crew_tester.base.messages import marked, tr

PROGRAM = "crew-tester"
_HELP = marked("Show this help.")
# A word of narrow characters, or one wide one, each with the punctuation that may not start a line.
_PIECE = re.compile(r"\s*(?:[!-~]+|\S)[，。；：、）”]*")


def program_help(commands: Mapping[str, str]) -> str:
    about = tr("Tests an AI product-search API, and says what broke in words that a product team can read.")
    flags = [("--lang zh|en", tr("The language of this help.")), ("-h, --help", tr(_HELP))]
    sections = {tr("Commands:"): [(name, tr(summary)) for name, summary in commands.items()], tr("Options:"): flags}
    return _page(tr("{program} COMMAND [OPTIONS]", program=PROGRAM), about, sections)


def command_help(name: str, summary: str, params: Sequence[Any]) -> str:
    arguments = [it for it in params if it.param_type_name == "argument"]
    flags = [*(_row(it) for it in params if it not in arguments), ("-h, --help", tr(_HELP))]
    shapes = [_written(it) if it.required else f"[{_written(it)}]" for it in arguments]
    sections = {tr("Arguments:"): list(map(_row, arguments)), tr("Options:"): flags}
    return _page(" ".join([PROGRAM, name, tr("[OPTIONS]"), *shapes]), tr(summary), sections)


def mistake(error: Exception, params: Sequence[Any]) -> str:
    """From the attributes of typer's error, as its classes are not public."""
    from crew_tester.base.text import did_you_mean

    flags = {flag: it for it in params if it.param_type_name == "option" for flag in (*it.opts, *it.secondary_opts)}
    flag = getattr(error, "option_name", "")
    if (param := getattr(error, "param", None) or flags.get(flag)) is None:
        return tr("There is no option {flag}.{advice}", flag=flag, advice=did_you_mean(flag, flags))
    written, about = _row(param)
    if type(error).__name__ == "MissingParameter":
        return tr("{written} is missing: {about}", written=written, about=about)
    if param.param_type_name == "option" and param.is_flag:
        return tr("{flag} takes no value.", flag=flag)
    return tr("{written} needs a valid value: {about}", written=written, about=about)


def _written(param: Any) -> str:
    if param.param_type_name == "argument":
        return f"{param.metavar}..." if param.nargs < 0 else str(param.metavar)
    return " / ".join([*param.opts, *param.secondary_opts]) + ("" if param.is_flag else f" {param.metavar}")


def _row(param: Any) -> tuple[str, str]:
    about = tr(param.help)
    if param.default is not None and not isinstance(param.default, bool):
        about = tr("{about} [default: {value}]", about=about, value=param.default)
    elif param.required and param.param_type_name == "option":
        about = tr("{about} [required]", about=about)
    return _written(param), about


def _page(shape: str, about: str, sections: Mapping[str, Sequence[tuple[str, str]]]) -> str:
    width = min(max(shutil.get_terminal_size().columns, 60), 100) - 1
    lines = [tr("Usage: {shape}", shape=shape), "", *(f"  {line}" for line in _wrapped(about, width - 2))]
    for heading, rows in sections.items():
        lines += ["", heading, *_table(rows, width)] if rows else []
    return "\n".join(lines)


def _table(rows: Sequence[tuple[str, str]], width: int) -> Iterator[str]:
    left = max(len(name) for name, _ in rows)
    for name, about in rows:
        for number, line in enumerate(_wrapped(about, width - left - 4)):
            yield f"  {'' if number else name:{left}}  {line}"


def _wrapped(text: str, width: int) -> Iterable[str]:
    lines = [""]
    for piece in _PIECE.findall(text):
        if lines[-1] and sum(1 if character.isascii() else 2 for character in lines[-1] + piece) > width:
            lines.append(piece.lstrip())
        else:
            lines[-1] += piece
    return lines
