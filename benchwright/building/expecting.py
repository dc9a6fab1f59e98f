"""Great Expectations, on a table whose cells are all text."""

import datetime
import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any

import great_expectations as gx
import pandas as pd
from great_expectations.data_context.types.base import ProgressBarsConfig
from great_expectations.expectations import registry

from benchwright.config.expectations import Expectation
from benchwright.errors import Problem, UserError, suggest
from benchwright.text import as_text, map_texts

_QUANTITIES = re.compile(
    r"values_to_be_between|creasing|z_scores|_(max|min|mean|median|sum|stdev|quantile)_|than_b|outliers"
)
_KEEPS_THE_FIRST = ("expect_column_values_to_be_unique", "expect_compound_columns_to_be_unique")
_NEED_A_DATABASE = ("query", "other_table", "unexpected_rows")
_NUMBER = re.compile(r"[-+]?(\d{1,3}(,\d{3})+|\d+)?(\.\d+)?([eE][-+]?\d+)?", re.ASCII)


def run_expectation(wanted: Expectation, columns: Mapping[str, Sequence[Any]]) -> tuple[bool, list[int], str | None]:
    """Whether it holds, the positions of the cases that fail it, and what was observed if it is about the whole."""
    expectation = _built(wanted)
    texts = {key: [None if value is None else as_text(value) for value in values] for key, values in columns.items()}
    frame = pd.DataFrame(texts, dtype=object)
    unreadable = _convert_quantities(wanted, expectation, frame)
    # Arrow's strings would bring another dialect of regular expressions, in which \w matches no Hangul.
    with pd.option_context("mode.string_storage", "python"):
        found = _batches().get_batch({"dataframe": frame}).validate(expectation, result_format="COMPLETE")
    if raised := next(_messages(found.exception_info), None):
        raise UserError(f"cannot be checked: {raised.strip().splitlines()[0]}")

    failing = sorted({*(found.result.get("unexpected_index_list") or []), *unreadable})
    holds = bool(found.success)
    if unreadable:
        judged = frame.index.isin(unreadable) | frame[wanted.keys].notna().all(axis=1)
        holds = holds and len(failing) <= (1 - getattr(expectation, "mostly", 1)) * judged.sum() + 1e-9
    if wanted.type in _KEEPS_THE_FIRST and wanted.on_fail == "drop":
        repeats = frame.loc[failing].duplicated(wanted.keys)
        failing = list(repeats.index[repeats])
    observed = found.to_json_dict()["result"].get("observed_value")
    return holds, [] if holds else list(map(int, failing)), None if observed is None else as_text(observed)


def _built(wanted: Expectation) -> Any:
    name, arguments = _without_like(wanted.type, wanted.arguments)
    known = registry.list_registered_expectation_implementations()
    if name not in known:
        raise UserError(
            Problem(f'Great Expectations has no "{name}". {suggest(name, known, "expectations")}', ("type",))
        )
    if any(part in name for part in _NEED_A_DATABASE):
        raise UserError(Problem("needs a SQL data source, and a benchmark is one table in memory.", ("type",)))
    kind = registry.get_expectation_impl(name)
    if wanted.on_fail == "drop" and not getattr(kind, "map_metric", None):
        raise UserError(Problem("this expectation names no cases to drop. Use stop or warn.", ("on_fail",)))
    if unknown := [argument for argument in arguments if argument not in kind.__fields__]:
        options = ["on_fail", *kind.__fields__]
        raise UserError(*(Problem(f"unknown option. {suggest(name, options, 'options')}", (name,)) for name in unknown))
    if "row_condition" in arguments:
        arguments.setdefault("condition_parser", "pandas")
    try:
        return kind(**arguments)
    except Exception as error:
        faults = error.errors() if hasattr(error, "errors") else [{"loc": ("__root__",), "msg": str(error)}]
        messages = {fault["loc"][0]: str(fault["msg"]).replace("field required", "is required") for fault in faults}
        problems = (Problem(f"{text.rstrip('.')}.", () if at == "__root__" else (at,)) for at, text in messages.items())
        raise UserError(*problems) from None


def _without_like(name: str, arguments: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """Great Expectations runs LIKE only on SQL databases, so the same pattern goes to it as a regular expression."""

    def regex(pattern: Any) -> str:
        escape = re.escape(str(arguments.get("escape", "")))
        parts = re.findall(f"{escape}.|." if escape else ".", str(pattern), re.DOTALL)
        return "(?s)^" + "".join({"%": ".*", "_": "."}.get(part) or re.escape(part[-1]) for part in parts) + r"\Z"

    if "like_pattern" not in name:
        return name, arguments
    translated = {
        key.replace("like_pattern", "regex"): map_texts(value, regex) if "like_pattern" in key else value
        for key, value in arguments.items()
        if key != "escape"
    }
    return name.replace("like_pattern", "regex"), translated


def _convert_quantities(wanted: Expectation, expectation: Any, frame: pd.DataFrame) -> set[int]:
    """As text, 9 is more than 10. Returns the cells that are no quantity, which would otherwise pass as blanks."""
    types = as_text([wanted.arguments.get("type_"), wanted.arguments.get("type_list")]).lower()
    if "int" in types or "float" in types:
        for key in wanted.keys:
            typed = [text if (number := _number(text)) is None else number for text in frame[key]]
            frame[key] = pd.Series(typed, dtype=object)
    if not _QUANTITIES.search(wanted.type):
        return set()
    bounds = [getattr(expectation, name, None) for name in ("min_value", "max_value")]
    unreadable: set[int] = set()
    for key in wanted.keys:
        converted: Any = pd.Series(list(map(_number, frame[key])), dtype=float)
        if any(isinstance(bound, datetime.date) for bound in bounds) or (
            converted.isna().all() and bounds == [None] * 2
        ):
            converted = pd.to_datetime(frame[key], format="ISO8601", errors="coerce", utc=True).dt.tz_localize(None)
        unreadable.update(frame.index[converted.isna() & frame[key].notna()])
        frame[key] = converted
    for name, bound in zip(("min_value", "max_value"), bounds, strict=True):
        if isinstance(bound, datetime.date):
            setattr(expectation, name, pd.Timestamp(bound).tz_localize(None).to_pydatetime())
    return unreadable


def _number(text: str | None) -> int | float | None:
    if not text or not _NUMBER.fullmatch(text := text.strip()) or not re.match(r"[-+]?\.?\d", text):
        return None
    text = text.replace(",", "")
    return int(text) if text.lstrip("+-").isdigit() and len(text) < 300 else float(text)


def _messages(info: Any) -> Iterator[str]:
    """Great Expectations keeps an exception in the result, either by itself or under each metric."""
    for entry in [info, *info.values()] if info else []:
        if hasattr(entry, "get") and entry.get("raised_exception"):
            yield str(entry.get("exception_message"))


@cache
def _batches() -> Any:
    logging.getLogger("great_expectations").setLevel(logging.CRITICAL)
    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    asset = context.data_sources.add_pandas("benchmark").add_dataframe_asset("cases")
    return asset.add_batch_definition_whole_dataframe("all")
