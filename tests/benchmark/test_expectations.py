import subprocess
import sys

import pytest

from benchwright.building.expecting import run_expectation
from benchwright.config.document import parse
from benchwright.config.expectations import Expectation

NOT_NULL = {"type": "expect_column_values_to_not_be_null", "column": "expected_response"}


@pytest.fixture
def expect(project):
    pairs = [("a", "1"), ("b", ""), ("a", "2"), ("a", "3")]
    project.cases([{"query": query, "expected_response": answer} for query, answer in pairs])

    def expect(*expectations, exit=0):
        project.benchmark(validate={"expectations": list(expectations)})
        return project.build(exit=exit)

    return expect


def test_stop_lists_the_cases_stores_no_version_and_evaluates_nothing(project, expect, prefect_api, server):
    stopped = expect(NOT_NULL, exit=1)
    assert (stopped.json["build"]["expectations"][0]["cases"], stopped.rows) == (["c1"], {})
    assert prefect_api.artifacts(stopped.json["url"])["demo-expectations"][0]["Failing"] == "1 case: c1"
    assert project.cli("versions", "demo.yaml", "--json").json["versions"] == []
    project.config({"app": {"type": "http", "url": server.url}}, validate={"expectations": [NOT_NULL]})
    ended = project.cli("run", "demo.yaml")
    assert (ended.exit, "1 case: c1" in ended.out, server.seen) == (1, True, [])
    project.edit("--set", "c1", "expected_response", "mended")
    project.build()


def test_drop_keeps_the_first_duplicate_and_warn_keeps_all(expect):
    unique = {"type": "expect_column_values_to_be_unique", "column": "query", "on_fail": "drop"}
    built = expect(unique, NOT_NULL | {"on_fail": "warn"}, {"type": "expect_table_row_count_to_equal", "value": 2})
    assert list(built.rows) == ["c0", "c1"]
    assert [case["case_id"] for case in built.json["build"]["left_out"]] == ["c2", "c3"]
    assert [result["holds"] for result in built.json["build"]["expectations"]] == [False, False, True]


@pytest.mark.parametrize(
    ("expectation", "cause"),
    [
        (
            NOT_NULL | {"type": "expect_column_values_to_not_be_nul"},
            'Did you mean "expect_column_values_to_not_be_null"?',
        ),
        (NOT_NULL | {"column": "expected"}, 'no key is named "expected"'),
        (NOT_NULL | {"mostley": 0.5}, 'mostley: unknown option. Did you mean "mostly"?'),
        (NOT_NULL | {"row_condition": "qeury == 1"}, 'row_condition: no key is named "qeury"'),
        (NOT_NULL | {"row_condition": "query = 1"}, "row_condition: cannot be checked"),
        (NOT_NULL | {"row_condition": "query"}, "not true or false"),
        (NOT_NULL | {"mostly": 2}, "expectations.0.mostly:"),
        ({"type": NOT_NULL["type"]}, "column: is required"),
        (NOT_NULL | {"type": "expect_column_values_to_match_regex", "regex": "("}, "cannot be checked"),
        ({"type": "expect_table_row_count_to_equal", "value": 1, "on_fail": "drop"}, "no cases to drop"),
    ],
)
def test_a_wrong_expectation_is_a_config_error(project, expect, expectation, cause):
    assert cause in expect(expectation, exit=2).err
    assert not project.workspace.exists()


def test_an_unchanged_benchmark_does_not_import_the_library(project, expect):
    expect(NOT_NULL | {"on_fail": "warn"})
    command = [sys.executable, "-X", "importtime", "-m", "benchwright", "check", "demo.yaml"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert ("1 case: c1" in done.stdout, "great_expectations" in done.stderr) == (True, False)


def test_with_no_config_a_build_warns_of_what_is_seldom_meant(project):
    pairs = [("a", "1"), ("a", "1"), ("b", "1"), ("b", "2"), ("", "3")]
    project.cases([{"query": query, "expected_response": answer} for query, answer in pairs])
    project.benchmark()
    assert project.build().json["warnings"] == [
        "1 duplicate case: c1 = c0",
        "1 input with conflicting references: c2 / c3",
        "1 case with empty inputs: c4",
    ]


@pytest.mark.parametrize(
    ("options", "cells", "failing"),
    [
        ("values_to_be_between, min_value: 2, max_value: 1500", ["10", "1,200", "1", "many", None], [2, 3]),
        ("values_to_be_between, min_value: 2, mostly: 0.5", ["10", "many"], None),
        ("values_to_be_between, min_value: 2024-01-01", ["2024-03-01", "2023-12-31T09:00:00", "soon"], [1, 2]),
        ("values_to_be_increasing", ["9", "10", "2"], [2]),
        ("values_to_be_in_set, value_set: [1, 007, true, 금리]", ["1", "007", "true", "금리", "7"], [4]),
        ("values_to_match_regex, regex: '^\\w+(?=\\?)'", ["금리?", "금리"], [1]),
        ("values_to_match_like_pattern, like_pattern: '금_%.'", ["금리다.", "금.", "금리다"], [1, 2]),
        ("values_to_be_of_type, type_: int", ["12", "1.5", "x"], [1, 2]),
        ("value_lengths_to_be_between, max_value: 3", ["007", "0007"], [1]),
        ("values_to_match_json_schema, json_schema: {type: array, minItems: 2}", [["a", "b"], ["a"]], [1]),
        ("values_to_not_be_null, row_condition: 'case_id==\"0\"'", [None, None], [0]),
        ("mean_to_be_between, min_value: 9, max_value: 10", ["9", "10"], None),
        ("max_to_be_between, max_value: 9", ["9", "10"], []),
        ("distinct_values_to_equal_set, value_set: [1, 2]", ["1", "2", "1"], None),
        ("distinct_values_to_be_in_set, value_set: [1, 2]", ["1", "3", None], [1]),
        ("proportion_of_unique_values_to_be_between, min_value: 1", ["a", "b"], None),
        ("proportion_of_non_null_values_to_be_between, min_value: 0.5, max_value: 0.5", ["a", None], None),
        ("value_lengths_to_be_between, min_value: 1, max_value: 2", [["long text"], [], ["a", "b", "c"], None], [1, 2]),
        ("values_to_be_of_type, type_: list", [["a"], "a", None], [1]),
        ("values_to_be_in_type_list, type_list: [str]", [["a"], "a"], [0]),
        ("values_to_be_between, min_value: 3.5, max_value: 3.5", ["3.5%", "3.5 %", "$3.50", "-$3.50", "3.5x"], [3, 4]),
        ("values_to_be_between, min_value: 12, max_value: 12000", ["12,000원", "₩12,000", "12만원", "₩"], [2, 3]),
        ("mean_to_be_between, min_value: 1", ["many"], [0]),
        ("values_to_match_json_schema, json_schema: {type: object}", ["{}", "plain", None, "[]"], [1, 3]),
        (
            "kl_divergence_to_be_less_than, threshold: 0.1, partition_object: {values: [1, true], weights: [0.5, 0.5]}",
            ["1", "true"],
            None,
        ),
        (
            "kl_divergence_to_be_less_than, threshold: 0.1, partition_object: {bins: [0, 10, 20], weights: [0.5, 0.5]}",
            ["9", "10"],
            None,
        ),
    ],
)
def test_text_cells_are_checked_as_what_they_stand_for(options, cells, failing):
    wanted = Expectation.model_validate(parse(f"{{column: it, type: expect_column_{options}}}", "test").data)
    holds, cases, _ = run_expectation(wanted, {"case_id": list(map(str, range(len(cells)))), "it": cells})
    assert (None if holds else cases) == failing


@pytest.mark.parametrize(
    ("condition", "chosen"),
    [
        ("lv==3", [0, 1]),
        ('lv=="3"', [0]),
        ("lv>5", [2]),
        ("lv>99", []),
        ("lv>-1 & lv<5 | lv.isna()", [0, 1, 3]),
        ("lv in [10, 4]", [2]),
        ("lv.between(4, 11)", [2]),
        ("lv * 2 > 10", [2]),
        ("lv > `최소 등급`", [2]),
        ('lv.str.len() > 2 and done != "a&b"', [1]),
        ('lv.str.contains("1")', [2]),
        ('~lv.str.contains("3")', [2, 3]),
        ('done >= "T"', [0, 2]),
        ("done == True", [0, 2]),
        ({"type": "comparison", "column": {"name": "최소 등급"}, "operator": "NOT_IN", "parameter": [9]}, [0, 3]),
        ({"type": "or", "conditions": [{"type": "nullity", "column": {"name": "lv"}, "is_null": True}]}, [3]),
        ('col("lv") > 5', [2]),
    ],
)
def test_a_condition_reads_a_key_as_what_it_is_compared_with_and_spares_the_other_cases(condition, chosen):
    options = {"type": "expect_column_values_to_be_between", "column": "it", "min_value": 1, "row_condition": condition}
    parser = {"condition_parser": "great_expectations"} if "col(" in condition else {}
    columns = {
        "it": ["0", "many", "0", "many"],
        "lv": ["3", "3.0", "10", None],
        "최소 등급": ["4", "9", "9", "1"],
        "done": ["TRUE", "FALSE", "true", None],
    }
    assert run_expectation(Expectation(**options, **parser), columns)[:2] == (not chosen, chosen)


def test_a_failure_says_what_the_ids_do_not(project, expect):
    on_query = {"column": "query", "on_fail": "warn"}
    built = expect(
        on_query | {"type": "expect_column_values_to_be_between", "min_value": 1},
        on_query | {"type": "expect_column_distinct_values_to_be_in_set", "value_set": ["a"]},
        on_query | {"type": "expect_column_distinct_values_to_contain_set", "value_set": ["z"]},
    )
    assert [result["observed"] for result in built.json["build"]["expectations"]] == [
        'a number cannot be read from 4 cases, as in "a"',
        'unexpected ["b"]',
        'missing ["z"]',
    ]
    assert "unexpected" in project.cli("check", "demo.yaml").out


def test_a_build_says_when_it_wrote_no_file_and_when_it_left_no_case(expect):
    assert "built.jsonl was not written" in expect(NOT_NULL, exit=1).json["warnings"][-1]
    nothing = {"type": "expect_column_values_to_be_null", "column": "query", "on_fail": "drop"}
    assert expect(nothing).json["warnings"] == ["Every case was left out, so the benchmark is empty."]
