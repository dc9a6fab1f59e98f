import unicodedata

import pytest


@pytest.fixture
def score(project):
    def score(criterion, pairs, exit=0):
        project.cases([{"query": f"q{n}", "expected_response": pair[0]} for n, pair in enumerate(pairs)])
        project.config({"app": project.recorded("app", [pair[1] for pair in pairs])}, {"it": criterion})
        project.run(exit=exit)
        rows = project.results()
        assert all(row["reason"] for row in rows)
        return [row["status"] if row["score"] is None else row["score"] for row in rows]

    return score


def decomposed(text):
    return unicodedata.normalize("NFD", text)


def test_exact_match_forgives_only_outer_space_and_how_hangul_is_composed(score):
    pairs = [("금리", decomposed("금리")), ("a", " a\n"), ("a", "A"), ("00123", "123"), ("a", ""), ("", "a")]
    assert score({"type": "exact_match"}, pairs) == [1, 1, 0, 0, 0, "skipped"]


def test_ignore_case(score):
    assert score({"type": "exact_match", "ignore_case": True}, [("Seoul", "SEOUL")]) == [1]


def test_contains_needs_each_value_to_the_letter(score):
    pairs = [("", decomposed("금리 {{7*7}}")), ("", "금리 49"), ("", "{{7*7}}")]
    assert score({"type": "contains", "value": ["금리", "{{7*7}}"]}, pairs) == [1, 0, 0]


def test_contains_without_a_value_looks_for_the_expected_response(score):
    assert score({"type": "contains"}, [("Paris", "In Paris."), ("Rome", "In Paris."), ("", "x")]) == [1, 0, "skipped"]


def test_regex_searches_anywhere(score):
    assert score({"type": "regex", "pattern": r"\d+원"}, [("", decomposed("총 500원")), ("", "원")]) == [1, 0]


def test_a_pattern_that_backtracks_for_ever_is_an_error(score):
    assert score({"type": "regex", "pattern": "^(a|aa)+$"}, [("", "a" * 80 + "!"), ("", "aa")], exit=3) == ["error", 1]


def test_where_and_keys_choose_the_cases_and_what_is_read(project):
    project.cases([{"query": "q", "gold": "a", "kind": kind} for kind in ("short", "long", "01")])
    criterion = {"type": "exact_match", "keys": {"expected_response": "gold", "response": "text"}}
    target = project.recorded("app", ["a", "a", "b"], "text")
    project.config({"app": target}, {"it": criterion | {"where": {"kind": ["short", "01"]}}}, reference="gold")
    project.run()
    assert [row["score"] for row in project.results()] == [1, None, 0]


def test_a_plugin_registers_as_a_built_in_criterion_does(project):
    project.write(
        "plugin/brief.py",
        """
from benchwright.criteria.base import Criterion
from benchwright.results import passed

class Brief(Criterion):
    most: int

    async def score(self, subject):
        length = len(self.output(subject.outputs, "response"))
        return passed(self.most / length >= 1, f"{length} letters.")
""",
    )
    project.write("plugin/brief-1.dist-info/METADATA", "Name: brief\nVersion: 1\n")
    project.write("plugin/brief-1.dist-info/entry_points.txt", "[benchwright.criteria]\nbrief = brief:Brief\n")
    project.setenv(PYTHONPATH=str(project.path / "plugin"))
    project.cases(3)
    project.config({"app": project.recorded("app", ["ab", "abcd", ""])}, {"it": {"type": "brief", "most": 3}})
    assert project.process("run", "demo.yaml").exit == 3
    rows = project.results()
    assert [row["score"] for row in rows] == [1, 0, None]
    assert rows[2]["reason"].startswith("ZeroDivisionError")
