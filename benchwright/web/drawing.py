"""The templates, and what they may call. Everything that they print is escaped."""

import json
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from benchwright.benchmark.origin import in_words
from benchwright.evaluation.trace_tree import trace_tree
from benchwright.report import building, comparing, details, rows, trace, wording
from benchwright.results import trace_id
from benchwright.store.run import Run
from benchwright.text import as_text, clip, count, digest, whole
from benchwright.web.charts import Scale
from benchwright.web.marking import excerpts, mark, mark_sql

STATIC = Path(__file__).with_name("static")


def url(path: str, /, **query: Any) -> str:
    given = {name: value for name, value in query.items() if value not in (None, "", False)}
    return f"{path}?{urlencode(given, safe='/')}" if given else path


def draw(template: str, /, **values: Any) -> bytes:
    return _templates().get_template(template).render(values).encode(errors="replace")


def compile_templates() -> None:
    for name in _templates().list_templates():
        _templates().get_template(name)


def _laid_out(value: Any) -> str:
    """A list or mapping gets a line for each item."""
    return json.dumps(value, ensure_ascii=False, indent=2) if isinstance(value, list | dict) else as_text(value)


def _reference_sql(run: Run, criterion: str) -> str | None:
    """The key that holds a criterion's expected SQL, if it compares queries."""
    if run.definitions[criterion].type != "sql_result":
        return None
    options = run.config.get("evaluate", {}).get("criteria", {}).get(criterion, {})
    return str((options.get("keys") or {}).get("expected_sql", "expected_sql"))


def _when(moment: datetime) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M}"


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=FileSystemLoader(STATIC.with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters |= {
        "text": as_text,
        "brief": wording.brief,
        "clip": clip,
        "counted": count,
        "figure": rows.figure,
        "laid_out": _laid_out,
        "number": "{:,}".format,
        "origin": in_words,
        "pair": lambda value: (value, value),
        "when": _when,
        "whole": whole,
        "words": wording.words,
    }
    templates.globals |= {
        "assets": digest([file.read_text("utf-8") for file in sorted(STATIC.iterdir())], 8),
        "building": building,
        "comparing": comparing,
        "details": details,
        "excerpts": excerpts,
        "mark": mark,
        "mark_sql": mark_sql,
        "reference_sql": _reference_sql,
        "rows": rows,
        "Scale": Scale,
        "trace": trace,
        "trace_id": trace_id,
        "trace_tree": trace_tree,
        "url": url,
        "wording": wording,
    }
    return templates
