"""The expectations' stage of a build."""

from collections.abc import Sequence
from functools import cache
from importlib.metadata import version

from benchwright.benchmark.case import CASE_ID
from benchwright.benchmark.table import CaseTable
from benchwright.building.report import ExpectationResult
from benchwright.config.expectations import Expectation
from benchwright.errors import Problem, UserError, collecting, suggest
from benchwright.store.builds import Builds
from benchwright.text import digest

REVISION = 2
"""Of how cells are handed to Great Expectations. Remembered results are of one revision."""

_library = cache(lambda: version("great_expectations"))


class Checks:
    """Results are remembered by content, so that an unchanged benchmark does not wait for the library's import."""

    def __init__(
        self, expectations: Sequence[tuple[int, Expectation]], table: CaseTable, store: Builds, *, final: bool
    ) -> None:
        self._expectations, self._table, self._store = expectations, table, store
        self._final = final
        """While cells are still to be made, nothing is dropped."""
        self.results: list[ExpectationResult] | None = None

    def run(self) -> list[ExpectationResult]:
        """In order, each on the cases that those before it left."""
        if self.results is None:
            problems: list[Problem] = []
            results = []
            for position, expectation in self._expectations:
                with collecting(problems, "validate", "expectations", position):
                    results.append(result := self._check(expectation))
                    if expectation.on_fail == "drop" and self._final:
                        self._table.leave_out(dict.fromkeys(result.cases, f"fails {result.expectation}"))
            if problems:
                raise UserError(*problems)
            self.results = results
        return self.results

    def _check(self, expectation: Expectation) -> ExpectationResult:
        columns = {CASE_ID: self._table.ids} | self._table.columns
        if unknown := [key for key in expectation.keys if key not in columns]:
            raise UserError(f'no key is named "{unknown[0]}". {suggest(unknown[0], columns, "keys")}')
        if expectation.keys and "row_condition" not in expectation.arguments:
            columns = {key: columns[key] for key in (CASE_ID, *expectation.keys)}
        asked = [expectation.type, expectation.on_fail, expectation.arguments]
        key = digest(
            [REVISION, _library(), asked, [[name, digest(values, 32)] for name, values in columns.items()]], 32
        )
        if remembered := self._store.validation(key):
            return ExpectationResult.model_validate_json(remembered)
        from benchwright.building.expecting import run_expectation

        holds, failing, observed = run_expectation(expectation, columns)
        cases = [self._table.ids[position] for position in failing]
        result = ExpectationResult(
            expectation=expectation.label, on_fail=expectation.on_fail, holds=holds, cases=cases, observed=observed
        )
        self._store.note_validation(key, result.model_dump_json())
        return result
