"""Numbers as people write them: 1,299, 2k, 1.5万, 两百, 一百五."""

import re
from decimal import Decimal

_DIGITS = dict(zip("零一二三四五六七八九", range(10), strict=True)) | {"两": 2, "〇": 0}
_SCALES = {"十": 10, "百": 100, "千": 1000, "k": 1000, "万": 10_000}
_CHINESE_DIGIT = f"[{''.join(_DIGITS)}]"

_FIGURES = r"(?:\d{1,3}(?:,\d{3}){1,3}(?!\d)|\d{1,12})(?:\.\d{1,6})?"
NUMBER = (
    rf"(?:{_FIGURES}(?:\s?(?:k(?![a-z])|[百千万])(?:\d[百千]?(?![\d.%天]))?)?(?!\d)"
    rf"|(?!百分之)(?:{_CHINESE_DIGIT}|[十百千万](?!分之)){{1,12}}(?:点{_CHINESE_DIGIT}{{1,4}}[千万]?)?)"
)
_PIECE = re.compile(rf"{_FIGURES}|{_CHINESE_DIGIT}|[{''.join(_SCALES)}]")
_DECIMALS = re.compile(f"点({_CHINESE_DIGIT}+)(.?)")


def value_of(written: str) -> Decimal:
    """The value of text that matches NUMBER."""
    if decimals := _DECIMALS.search(written):
        fraction = Decimal("0." + "".join(str(_DIGITS[digit]) for digit in decimals[1]))
        return (value_of(written[: decimals.start()]) + fraction) * _SCALES.get(decimals[2], 1)
    total = pending = Decimal(0)
    last_scale = 10
    for piece in _PIECE.findall(written.lower()):
        if piece == "万":
            total, pending, last_scale = ((total + pending) or Decimal(1)) * 10_000, Decimal(0), 10_000
        elif piece in _SCALES:
            last_scale = _SCALES[piece]
            total, pending = total + (pending or 1) * last_scale, Decimal(0)
        else:
            pending = Decimal(_DIGITS.get(piece, piece.replace(",", "")))
            last_scale = last_scale if pending else 10
    # A last digit stands one place below the scale before it: 一百五 is 150, but 一百零五 is 105.
    return total + pending * (last_scale // 10)


def range_of(low: str, high: str) -> tuple[Decimal, Decimal]:
    """Both ends of a range. In 1到2万 the scale belongs to both; in 500到2万 it does not."""
    start, end = value_of(low), value_of(high)
    scale = _SCALES.get(high[-1].lower(), 1)
    if start < 10 and start * scale < end:
        start *= scale
    return min(start, end), max(start, end)


def plain(number: Decimal | float) -> int | float:
    return int(number) if number == int(number) else float(number)
