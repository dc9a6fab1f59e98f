import pytest
from scoring import criterion, decomposed, outcome, result


def score(retrieved, reference, **options):
    it = criterion("retrieval", **options)
    return outcome(result(it, {"retrieved_context": retrieved}, reference_context=reference))


@pytest.mark.parametrize(
    ("metric", "k", "expected"),
    [
        ("precision", None, 2 / 4),
        ("precision", 10, 2 / 10),
        ("recall", 2, 1 / 3),
        ("hit_rate", 1, 0),
        ("hit_rate", 2, 1),
        ("mrr", None, 1 / 2),
        ("map", None, (1 / 2 + 2 / 4) / 3),
        ("map", 2, 1 / 2 / 3),
        ("ndcg", None, (0.63093 + 0.43068) / (1 + 0.63093 + 0.5)),
        ("ndcg", 2, 0.63093 / (1 + 0.63093)),
    ],
)
def test_each_metric(metric, k, expected):
    assert score(["x", "a", "y", "b"], ["a", "b", "c"], metric=metric, k=k) == round(expected, 4)


@pytest.mark.parametrize(
    "reference", [[{"id": "a", "grade": 3}, {"id": "b", "grade": "1"}, {"id": "c", "grade": -1}], [{"a": 3, "b": 1}]]
)
def test_grades_are_gains_and_min_grade_decides_what_is_relevant(reference):
    assert score(["b", "a", "c"], reference, min_grade=2) == round((1 + 3 * 0.63093) / (3 + 0.63093), 4)
    assert score(["b", "a", "c"], reference, metric="mrr", min_grade=2) == 0.5


@pytest.mark.parametrize(
    ("retrieved", "reference", "options", "recall"),
    [
        (["a", "a"], ["a", "b"], {}, 0.5),
        (["a", "a", "b"], ["a", "b"], {"k": 2}, 0.5),
        (["a"], ["a", "a"], {}, 1),
        ('[7, "8"]', ["7", 8], {}, 1),
        (["7"], ["007"], {}, 0),
        ([decomposed("예금  금리\n")], ["예금 금리"], {}, 1),
        ([{"id": "a", "text": "one"}, {"id": "b", "text": "two"}], ["a", "two"], {}, 1),
        (["a", "one"], [{"id": "a", "text": "one"}, {"id": "b"}], {}, 0.5),
        ([{"id": "b", "text": "one"}], [{"id": "a", "text": "one"}], {}, 0),
        ([{"id": "b", "text": "one"}], [{"id": "a", "text": "one"}], {"by": "text"}, 1),
        ([{"page_content": "one"}, {"text": ""}], ["one"], {}, 1),
        ("", ["a"], {}, 0),
        ([{"url": "a"}], ["a"], {}, 0),
        (["a"], [], {}, "skipped"),
        (["a"], [{"id": "a", "grade": 0}], {}, "skipped"),
        ([{"text": "one"}], [{"id": "a"}], {}, "error"),
        (["a"], [{"id": "a", "grade": "high"}], {}, "error"),
        (["a"], [{"id": "a", "grade": 1}, {"id": "a", "grade": 2}], {}, "error"),
        (["a"], [{"text": "one"}], {"by": "id"}, "error"),
    ],
)
def test_documents_are_the_same_by_id_or_text_and_count_once(retrieved, reference, options, recall):
    assert score(retrieved, reference, metric="recall", **options) == recall


def test_a_list_that_is_not_json_is_not_taken_for_one_document():
    it = criterion("retrieval")
    assert "not valid JSON" in result(it, {"retrieved_context": "['d1']"}, reference_context=["d1"]).reason
    assert outcome(result(it, {"retrieved_context": ["d1"]}, reference_context=["d1, d2"])) == "error"
    assert outcome(result(it, {"retrieved_context": ["d3"]}, reference_context=["d1, d2"])) == 0
