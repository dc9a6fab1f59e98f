import pytest
from scoring import answered, criterion, decomposed, outcome


def passes_for(response, labels, **keys):
    return [label for label in labels if outcome(answered(criterion("choice"), response, label, **keys))]


@pytest.mark.parametrize(
    "response",
    [
        "B",
        "b",
        "(B)",
        "B.",
        "**B**",
        "Ｂ",
        "B입니다.",
        "②",
        "B) Rome",
        "B. Vitamin C",
        "I think it is B.",
        "A good choice here is option B.",
        "The answer is (b). A would be too small.",
        "The correct answer is **B**, because C is too large.",
        "Answer:\nB\n\nA is too small, and C too large.",
        "B\n\nA. Too small.\nC. Too large.",
        "A is wrong. B is correct. C is too large.",
        "It is B, not C.",
        "Answer: A. No, wait. Final answer: B",
        r"A or C? \boxed{\text{B}}",
        '{"answer": "B", "why": "C is too large"}',
        "<think>A, or C</think>B",
    ],
)
def test_a_letter_is_found(response):
    assert passes_for(response, "ABCD") == ["B"]


@pytest.mark.parametrize(
    "response",
    [
        2,
        "②",
        "2번",
        "(2)",
        "정답: 2번",
        decomposed("정답은 2번입니다."),
        "정답은 2입니다",
        "답: ② 연 3.5%",
        "② ㄱ, ㄴ",
        "3가지 이유로 2번이 맞습니다.",
        "정답은 1번이 아니라 2번입니다.",
        "정답: ②\n① 너무 작다\n③ 너무 크다",
        "1번은 작고 3번은 큽니다. 2번이 정답입니다.",
        "B",
    ],
)
def test_a_number_is_found(response):
    assert passes_for(response, "1234") == ["2"]
    assert passes_for(response, "①②③④") == ["②"]


@pytest.mark.parametrize(
    "response", ["(나)", "나", "㉯", "정답: 나", "정답은 (나)입니다.", "나. 서울이다.", "(나)가 맞다."]
)
def test_a_syllable_is_found(response):
    assert passes_for(response, ["가", "(나)", "다", "라"]) == ["(나)"]


@pytest.mark.parametrize(
    "response",
    [
        "A B C D",
        "A, B, C, D.",
        "A/B",
        "A or (B)",
        "(A) or B",
        "a or b",
        "A\nB\nC\nD",
        "A. Paris\nB. Rome\nC. Oslo",
        "A. Paris B. Rome",
        "A) Perhaps, though B fits and C fits.",
        "Answer: A or B",
        "Answer: B. Or maybe C.",
        "Answer: A\nAnswer: B",
        "Answer:\nA. Paris\nB. Rome\nC. Oslo",
        "Answer: A. Paris B. Rome C. Oslo",
        "Answer:\nD\nC\nB\nA",
        "A or B is correct",
        "A is correct. B is correct.",
        "The answer is not B.",
        "A cat, I think.",
        "①②③④",
        "1,2,3,4",
        "1, 2번",
        "정답: 1번 또는 2번",
        "정답은 1 또는 2번입니다",
        "2번이나 3번",
        "정답:\n① 서울\n② 부산",
        "정답은 2번이 아닙니다.",
        "There are 2 reasons to refuse.",
        "(가), (나)",
        "가 또는 나",
        "가, 나, 다, 라",
        "둘 다.",
        "나는 모른다",
        "",
    ],
)
def test_a_response_that_settles_on_nothing_passes_for_nothing(response):
    assert passes_for(response, "ABCDI1234가나다라") == []


@pytest.mark.parametrize(
    "keys",
    [
        {"options": ["York", "New York", "Vitamin C"]},
        {"options": '["York", "New York", "Vitamin C"]'},
        {"options": {"A": "York", "B": "New York", "C": "Vitamin C"}},
        {"options": "A. York\nB. New York\nC. Vitamin C"},
        {"query": "Which? (A) York (B) New York (C) Vitamin C"},
    ],
)
def test_with_the_options_known_either_side_may_use_their_text(keys):
    for response in ("B", "It is new york.", "New York, not York"):
        assert passes_for(response, ["A", "B", "York", "New York"], **keys) == ["B", "New York"]
    assert passes_for("York or New York", "ABC", **keys) == []


def test_a_bare_number_is_an_options_text_and_not_a_letters_place():
    assert passes_for("4", "ABCD") == []
    assert passes_for("4", "ABCD", options=["3", "4", "5", "6"]) == ["B"]


@pytest.mark.parametrize(
    ("expected", "keys", "score"),
    [
        (["A", "B"], {}, 1),
        ("B. Rome", {}, 1),
        ("Rome", {}, "error"),
        ("0", {}, "error"),
        ("A, B", {}, "error"),
        ("E", {"options": ["x", "y"]}, "error"),
        ("1", {"options": ["4", "2", "1"]}, "error"),
    ],
)
def test_the_reference_must_name_one_option(expected, keys, score):
    assert outcome(answered(criterion("choice"), "B", expected, **keys)) == score
