"""Two criteria that count a report's sources, standing where rubrics would."""

import re


def cited(case: dict) -> list[str]:
    return re.findall(r"According to (.+?),", case["outputs"]["response"])


def breadth(case: dict) -> dict:
    return {"score": min(1, len(cited(case)) / 4), "reason": f"It draws on {len(cited(case))} sources."}


def attribution(case: dict) -> dict:
    named = [source for source in cited(case) if re.search(r"\(\d{4}\)", source)]
    reason = f"{len(named)} of its {len(cited(case))} sources have a name and a date."
    return {"score": len(named) / max(1, len(cited(case))), "reason": reason}
