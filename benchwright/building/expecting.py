"""Great Expectations, on a table whose cells are all text."""

import datetime
import json
import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any

import great_expectations as gx
import pandas as pd
from great_expectations.data_context.types.base import ProgressBarsConfig
from great_expectations.expectations import registry

from benchwright.building.conditions import rows_where
from benchwright.building.quantities import number, quantity
from benchwright.config.expectations import Expectation
from benchwright.errors import Problem, UserError, suggest
from benchwright.text import as_text, clip, count, map_texts

_QUANTITIES = re.compile(
    r"column_values_to_be_between|creasing|z_scores|_(max|min|mean|median|sum|stdev|quantile)_|than_b|outliers"
)
_KEEPS_THE_FIRST = ("expect_column_values_to_be_unique", "expect_compound_columns_to_be_unique")
_NEED_A_DATABASE = ("query", "other_table", "unexpected_rows")


def run_expectation(wanted: Expectation, columns: Mapping[str, Sequence[Any]]) -> tuple[bool, list[int], str | None]:
    """Whether it holds, the positions of the cases that fail it, and what was observed."""
    expectation = _built(wanted)
    # Arrow's strings would bring another dialect of regular expressions, in which \w matches no Hangul.
    with pd.option_context("mode.string_storage", "python"):
        texts = pd.DataFrame(
            {key: [None if value is None else as_text(value) for value in values] for key, values in columns.items()},
            dtype=object,
        )
        if condition := getattr(expectation, "row_condition", None):
            texts, expectation.row_condition = rows_where(condition, texts), None
        frame, needed = _as_needed(wanted, expectation, texts, columns)
        found = _batches().get_batch({"dataframe": frame}).validate(expectation, result_format="COMPLETE")
    if raised := next(_messages(found.exception_info), None):
        raise UserError(f"cannot be checked: {raised.strip().splitlines()[0]}")

    result, holds = found.to_json_dict()["result"], bool(found.success)
    failing, observed = set(result.get("unexpected_index_list") or []), _observed(result)
    if wanted.type.endswith(("distinct_values_to_be_in_set", "distinct_values_to_equal_set")):
        values = frame[wanted.keys[0]].dropna()
        failing = set(values.index[~values.isin(expectation.value_set or [])])
    # A cell that could not be read went to the library as a blank, which passes.
    if unreadable := {at: key for key in wanted.keys for at in frame.index[frame[key].isna() & texts[key].notna()]}:
        failing.update(unreadable)
        judged = frame.index.isin(list(unreadable)) | frame[wanted.keys].notna().all(axis=1)
        holds = holds and len(failing) <= (1 - getattr(expectation, "mostly", 1)) * judged.sum() + 1e-9
        example = clip(str(texts.loc[min(unreadable), unreadable[min(unreadable)]]), 40)
        fault = f'{needed} cannot be read from {count(len(unreadable), "case")}, as in "{example}"'
        observed = f"{observed}; {fault}" if observed else fault
    if wanted.type in _KEEPS_THE_FIRST and wanted.on_fail == "drop":
        repeats = frame.loc[sorted(failing)].duplicated(wanted.keys)
        failing = set(repeats.index[repeats])
    return holds, [] if holds else sorted(map(int, failing)), observed


def _observed(result: dict[str, Any]) -> str | None:
    if result.get("observed_value") is not None:
        return as_text(result["observed_value"])
    if "unexpected_index_list" in result:
        return None
    lists = {"unexpected": result.get("partial_unexpected_list"), "missing": result.get("partial_missing_list")}
    return ", ".join(f"{name} {as_text(values)}" for name, values in lists.items() if values) or None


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


def _as_needed(
    wanted: Expectation, expectation: Any, texts: pd.DataFrame, columns: Mapping[str, Sequence[Any]]
) -> tuple[pd.DataFrame, str]:
    """The cells as the kind of value that the expectation is about, and that kind's name. The unreadable are blank."""
    frame = texts.copy()
    if _QUANTITIES.search(wanted.type) or "bins" in (getattr(expectation, "partition_object", None) or ()):
        return frame, _convert_quantities(wanted, expectation, frame)
    types = as_text([wanted.arguments.get("type_"), wanted.arguments.get("type_list")]).lower()

    def converted(value: Any) -> Any:
        if "json_schema" in wanted.type:
            return as_text(value) if _is_json(as_text(value)) else None
        if "value_lengths" in wanted.type and isinstance(value, list | dict):
            return "x" * len(value)  # The library measures only texts.
        if isinstance(value, str) and ("int" in types or "float" in types):
            return value if (read := number(value)) is None else read
        return value

    if re.search("json_schema|value_lengths|_type", wanted.type):
        for key in wanted.keys:
            frame[key] = pd.Series([converted(columns[key][at]) for at in frame.index], frame.index, dtype=object)
    return frame, "JSON"


def _convert_quantities(wanted: Expectation, expectation: Any, frame: pd.DataFrame) -> str:
    """As text, 9 is more than 10."""
    bounds = [getattr(expectation, name, None) for name in ("min_value", "max_value")]
    needed = "a number"
    for key in wanted.keys:
        converted: Any = frame[key].map(quantity).astype(float)
        has_dates = any(isinstance(bound, datetime.date) for bound in bounds)
        if has_dates or (converted.isna().all() and bounds == [None] * 2):
            dates = pd.to_datetime(frame[key], format="ISO8601", errors="coerce", utc=True).dt.tz_localize(None)
            if has_dates or dates.notna().any():
                converted, needed = dates, "an ISO date"
        frame[key] = converted
    for name, bound in zip(("min_value", "max_value"), bounds, strict=True):
        if isinstance(bound, datetime.date):
            setattr(expectation, name, pd.Timestamp(bound).tz_localize(None).to_pydatetime())
    return needed


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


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
