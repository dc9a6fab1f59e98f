"""The numbers that texts stand for."""

import re

_NUMBER = re.compile(r"[-+]?(?=\.?\d)(\d{1,3}(,\d{3})+|\d+)?(\.\d+)?([eE][-+]?\d+)?", re.ASCII)
# Only units that leave the number as it is: 12만원 is not 12.
_WITH_UNIT = re.compile(r"([-+]?)[$€£¥￥₩￦]? ?(.*?) ?[%％원엔円€]?")


def number(text: str | None) -> int | float | None:
    if not text or not _NUMBER.fullmatch(text := text.strip()):
        return None
    text = text.replace(",", "")
    return int(text) if text.lstrip("+-").isdigit() and len(text) < 300 else float(text)


def quantity(text: str | None) -> int | float | None:
    """The number as a spreadsheet shows it, without its unit: 3.5 for `3.5%`, and -12000 for `-₩12,000`."""
    found = _WITH_UNIT.fullmatch(" ".join((text or "").replace("−", "-").split()))
    return number(found[1] + found[2]) if found else None
