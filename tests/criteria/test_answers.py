import pytest
from scoring import answered, criterion, decomposed, outcome

from benchwright.criteria.textual import excerpt


@pytest.mark.parametrize(
    ("expected", "response", "score"),
    [
        (["Seoul", "서울"], decomposed("서울"), 1),
        ('["Seoul", "서울"]', " Seoul\n", 1),
        ('["Seoul", "서울"]', "Seoul, 서울", 0),
        ('["a", "b"]', '["a", "b"]', 1),
        (["a", "b"], '["a","b"]', 1),
        ('["a","b"]', ["a", "b"], 1),
        (["a", "b"], '["b", "a"]', 0),
        ([1969, "1969년"], "1969", 1),
        ("[1, 2, 3]", "1", 0),
        ([1, 2, 3], "[1,2,3]", 1),
        (["a", ""], "", 0),
        ([], "[]", 1),
        ("[공지] 금리", "[공지] 금리", 1),
    ],
)
def test_exact_match_takes_any_acceptable_answer_or_the_whole_list(expected, response, score):
    assert outcome(answered(criterion("exact_match"), response, expected)) == score


def test_without_alternatives_one_item_is_not_the_array():
    it = criterion("exact_match", alternatives=False)
    assert [outcome(answered(it, response, '["a", "b"]')) for response in ("a", '["a", "b"]')] == [0, 1]


def test_contains_looks_for_any_acceptable_answer():
    it = criterion("contains")
    assert [outcome(answered(it, response, ["Seoul", "서울"])) for response in ("서울입니다", "부산")] == [1, 0]


def test_the_judge_is_told_that_a_list_holds_alternatives(project, server, judged):
    judged([{"query": "q", "expected_response": answer} for answer in ('["Seoul", "서울"]', "Busan")])
    project.run()
    prompts = "".join(seen.prompt for seen in server.judged)
    assert (prompts.count("<acceptable-"), prompts.count("<expected-")) == (1, 1)


def test_an_excerpt_never_holds_half_a_key():
    assert excerpt("the key is sk-0123456789abcdef", 20) == "the key is …"


@pytest.mark.parametrize(
    ("expected", "response", "score"),
    [
        ("the Eiffel Tower", "Eiffel tower!", 1),
        ("red green blue", "red red", 0.4),
        ("U.S.", "US", 1),
        ("A", "a", 1),
        ("3.5", "35", 0),
        ("-5", "5", 0),
        ("1,200원", "1200 원입니다", 1),
        ("서울", decomposed("서울입니다."), 1),
        ("대한민국의 수도는 서울이다", "서울이 대한민국 수도입니다", 1),
        ("고양이", "고양이가", 1),
        ("물", "물을", 1),
        ("API", "API를", 1),
        ("3만", "3", 0.6667),
        ("정의", "정도", 0),
        ("국가", "국", 0),
        ("東京都", "東京", 0.8),
        (["New York City", "NYC"], "nyc", 1),
        (["cat", "dog"], "cat dog", 0.6667),
        (["cat", "dog"], '["cat", "dog"]', 1),
        ("cat", "<think>dog or cat</think>cat", 1),
        ("cat", "", 0),
        ("?!", "cat", "error"),
    ],
)
def test_token_f1(expected, response, score):
    assert outcome(answered(criterion("token_f1"), response, expected)) == score


@pytest.mark.parametrize(("options", "score"), [({"unit": "character"}, 0.8), ({"metric": "recall"}, 0)])
def test_characters_forgive_spacing(options, score):
    assert outcome(answered(criterion("token_f1", **options), "기준 금리 인상", "기준금리")) == score
