"""A first guess at the `ingest` entry and the `map` section for a file, which a person then reviews."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchwright.benchmark.case import Role
from benchwright.benchmark.selection import end_of_cases
from benchwright.errors import UserError
from benchwright.tables.cells import Row, fold
from benchwright.tables.read import read_table
from benchwright.tables.table import Table
from benchwright.text import as_text

# Each key's usual headers, likeliest first. A plain `query` comes late, because beside a question it is the SQL.
_HEADERS: dict[tuple[Role, str], str] = {
    (
        "input",
        "query",
    ): "question, 질문, user question, user input, user query, 사용자 질문, 고객 질문, 질의, "
    "질문 내용, 질의문, 질의 내용, 자연어 질의, query, prompt, input, utterance, instruction, 문의, 문의 내용, "
    "발화, 입력, 문제, q",
    ("input", "history"): "history, chat history, conversation history, 대화 이력, 이전 대화, 대화 기록",
    ("input", "retrieved_context"): "retrieved context, retrieved contexts, retrieval context, 검색 결과, 검색 문서",
    ("reference", "expected_response"): "expected response, expected answer, expected output, golden answer, "
    "gold answer, reference answer, ground truth, 정답, 모범 답안, 모범 답변, 기대 답변, 예상 답변, 정답 답변, "
    "reference, expected, answer, 답변, 답변 내용, 답안, 답, a",
    ("reference", "reference_context"): "reference context, reference contexts, gold context, evidence, 근거, "
    "근거 문서, 참고 문서, 참조 문서, 정답 문서, context, contexts, passage, 지문, 문맥",
    ("reference", "expected_sql"): "expected sql, gold sql, golden sql, reference sql, gold query, 정답 sql, "
    "정답 쿼리, sql, sql query, 쿼리, query",
    ("reference", "expected_tools"): "expected tools, expected tool calls, expected tool, 기대 도구, 정답 도구",
}
# For headers with a word before them, such as 고객 문의 or Sample Question.
_ENDINGS = {
    "query": ("질문", "질의", "문의", "질문내용", "질의내용", "문의내용", "문의사항", "question", "questions"),
    "expected_response": ("정답", "답안", "답변", "답변내용", "answer", "answers"),
}
# Not "No." or "번호": those are row numbers, which change when someone inserts a row.
_IDS = "case id, id, test id, question id, qid, uid, 질문 id, 케이스 id, 식별자, 관리 번호"


@dataclass(frozen=True)
class Proposal:
    source: dict[str, Any]
    """The `ingest` entry. Its path is the one that was given."""
    key_map: dict[str, Any]
    notes: list[str]
    """Guesses to point out to the user."""


def propose(path: Path, *, sheet: str | None = None, header_row: int | None = None) -> Proposal:
    """Raises UserError for a file that cannot be read, and for one with two sheets that fit equally well."""
    known = [name for names in (*_HEADERS.values(), _IDS) for name in _spellings(names) if len(name) > 1]
    likely = _likely_headers(path, sheet, header_row)
    known += [name for names in likely.values() for name in names if _plain(name).endswith(sum(_ENDINGS.values(), ()))]
    with read_table(path, known, sheet=sheet, header_row=header_row) as table:
        rows = list(table.rows())
    source: dict[str, Any] = {"path": path.as_posix(), "sheet": table.sheet, "header_row": header_row}
    notes = []
    if unread := [name for name in likely if name and name != table.sheet]:
        notes.append(f'Only the sheet "{table.sheet}" is read, and not: {", ".join(unread)}. --sheet names another.')
    if rows and (end := end_of_cases(table, rows)) < rows[-1][0]:
        source["last_row"], rows = end, [row for row in rows if row[0] <= end]
        notes.append(
            f"What follows row {end} looks like totals or notes. last_row leaves it out, and rows added later."
        )
    key_map = _key_map(table, rows, notes)
    return Proposal({option: value for option, value in source.items() if value}, key_map, notes)


def _likely_headers(path: Path, sheet: str | None, header_row: int | None) -> dict[str | None, list[str]]:
    """Of each sheet that is not empty, going by the layout alone."""
    sheets: list[str | None] = [sheet]
    if sheet is None and path.suffix.lower() == ".xlsx" and path.is_file():
        from benchwright.tables.xlsx import sheet_names

        sheets = [*sheet_names(path)[0]]
    headers = {}
    for name in sheets:
        with suppress(UserError), read_table(path, [], sheet=name, header_row=header_row) as table:
            headers[table.sheet] = table.names
    return headers


def _key_map(table: Table, rows: list[Row], notes: list[str]) -> dict[str, Any]:
    free = {at: _plain(column) for at, column in enumerate(table.columns) if at not in table.unnamed}

    def take(names: str, endings: tuple[str, ...] = ()) -> int | None:
        fitting = [at for name in names.split(", ") for at in free if free[at] == _plain(name)]
        fitting = fitting or [at for ending in endings for at in free if free[at].endswith(ending)]
        if not fitting:
            return None
        chosen, *rest = dict.fromkeys(fitting)
        if rivals := [
            f'"{table.columns[at]}"' for at in rest if free[at] == free[chosen] or free[at].endswith(endings)
        ]:
            notes.append(f'"{table.columns[chosen]}" is mapped, and {" or ".join(rivals)} would fit too. Check it.')
        del free[chosen]
        return chosen

    key_map: dict[str, Any] = {"input": {}}
    for (role, key), names in _HEADERS.items():
        if key == "expected_response" and "q" not in map(_plain, table.columns):
            names = names.removesuffix(", a")
        if key == "expected_sql" and not _holds_sql(table, rows, "query"):
            names = names.removesuffix(", query")
        if (at := take(names, _ENDINGS.get(key, ()))) is not None:
            key_map.setdefault(role, {})[key] = table.columns[at]
    if (at := take(_IDS)) is not None and len({as_text(cells[at]).strip() for _, cells in rows} - {""}) == len(rows):
        key_map["id"] = table.columns[at]

    if "query" not in key_map["input"]:
        if not free:
            raise UserError(f"no column of {table.place} looks like a question. Add one, headed Question or 질문.")
        column = table.columns[max(free, key=lambda at: sum(len(as_text(cells[at])) for _, cells in rows))]
        key_map["input"]["query"] = column
        notes.append(f'No header is known as a question, so query is "{column}", the column with most text. Check it.')
    if "reference" not in key_map:
        notes.append("No header is known as a reference. If a column holds the right answers, map it under reference.")
    return key_map


def _spellings(names: str) -> list[str]:
    return [name.replace(" ", joint) for name in names.split(", ") for joint in (" ", "_", "-", "")]


def _plain(header: str) -> str:
    """Without spacing, punctuation or a remark in brackets: `질문 (필수)` is `질문`."""
    return re.sub(r"\(.*?\)|[\W_]", "", fold(header))


def _holds_sql(table: Table, rows: list[Row], header: str) -> bool:
    texts = (as_text(cells[at]) for at, name in enumerate(table.columns) if fold(name) == header for _, cells in rows)
    return any(re.match(r"\s*(select|with)\b.*\bfrom\b", text, re.IGNORECASE | re.DOTALL) for text in texts)
