import pytest
from scoring import answered, criterion, decomposed, outcome


def score(response, expected, **options):
    return outcome(answered(criterion("numeric", **options), response, expected))


@pytest.mark.parametrize(
    ("response", "expected"),
    [
        (1200, "1,200"),
        ("총 1,200원입니다.", "1200"),
        ("１，２００", "1200"),
        (decomposed("3만 5천 원"), "35000"),
        ("3만5000원", "35,000원"),
        ("3만 5,000원입니다", "35000"),
        ("1.2억", "120000000"),
        ("1억 2,000만 원", "1.2억"),
        ("2조 3천5백억", "2350000000000"),
        ("5천만", "50000000"),
        ("삼만 오천 원입니다", "35000"),
        ("만 원", "10000"),
        ("천만 원", "10000000"),
        ("만 19세부터", "19"),
        ("제3조", "3"),
        ("조건은 5개입니다", "5"),
        ("연 3.5%입니다", "3.5%"),
        ("3.5 퍼센트", "3.5"),
        ("0.035", "3.5%"),
        ("3.5%", "0.035"),
        ("-$5.50", "-5.5"),
        ("−5", "-5"),
        ("- 5", "5"),
        ("–5", "-5"),
        ("영하 5도", "-5"),
        ("It is negative 5.", "-5"),
        ("$5m", "5000000"),
        ("5m", "5"),
        ("5 억입니다", "500000000"),
        ("√2 ≈ 1.414", "1.414"),
        (r"30^\circ", "30"),
        ("5 m²", "5"),
        ("19세 미만", "19세 미만"),
        ("작년의 3보다 많은 5입니다", "5"),
        ("$1.2 million", "1200000"),
        ("5k", "5000"),
        ("1e5", "100000"),
        ("1.5 × 10^3", "1500"),
        ("1/2", ".5"),
        ("1 1/2", "1.5"),
        ("4분의 1", "0.25"),
        (r"Of 8, that is $\boxed{\frac{3}{4}}$.", "0.75"),
        (0.1 + 0.2, "0.3"),
        ("9 * 2 = 18", "18"),
        ("She has 9 eggs at $2.\n#### 18", "18"),
        ("She has 9 eggs. **The answer is 18.** It took 2 steps.", "18"),
        ("The answer is 18, because 9 were sold at 2 each.", "18"),
        ("Answer: 17. Wait, 9 twice. Final answer: 18", "18"),
        ("3개씩 6명이므로\n정답: 18", "18"),
        ("5가 아니라 7입니다", "7"),
        ("<think>3 or 4?</think>4", "4"),
        ('{"answer": 18, "confidence": 0.9}', "18"),
        ("2024년 매출은 1,200원입니다[1].", "1200"),
        ("In 2024, GPT-4 cost $30.", "30"),
        ("12개월 금리는 3.5%입니다", "3.5%"),
        ("3회", "3번"),
        ("7", [5, 7]),
        ("7", '["5", "7"]'),
    ],
)
def test_a_number_is_read_however_it_is_written(response, expected):
    assert score(response, expected) == 1


@pytest.mark.parametrize(
    "response",
    [
        "3 or 4",
        "3, 4",
        "3,4",
        "3-4",
        "3~4원",
        "3 또는 4원",
        "The answer is 3 or 4.",
        "The answer is 3. Or maybe 4.",
        "Answer: 3\nAnswer: 4",
        "Answer:\n3\n4",
        "Answer:\n- 3 eggs\n- 4 eggs",
        r"\boxed{3} \boxed{4}",
        "It is not 3 and not 4.",
        "<think>3",
        "3^10",
        "√3",
        r"\boxed{\frac{\sqrt{3}}{4}}",
        "4π",
        "less than 3",
        "4원 미만",
        "Anything except 3",
        "I do not know.",
        "",
    ],
)
def test_a_response_that_settles_on_nothing_passes_for_nothing(response):
    assert [score(response, expected) for expected in ("3", "4", "4원", [3, 4])] == [0, 0, 0, 0]


@pytest.mark.parametrize(
    ("response", "expected", "options", "right"),
    [
        ("1234567890123456789", "1234567890123456788", {}, 0),
        ("$1,200", "1,200원", {}, 0),
        ("3.5%p", "3.5%", {}, 0),
        ("0.035%", "3.5%", {}, 0),
        ("3만 4만", "70000", {}, 0),
        ("5", "-5", {}, 0),
        ("3.14", "3.1416", {}, 0),
        ("3.14", "3.15", {"tolerance": 0.01}, 1),
        ("3.13", "3.15", {"tolerance": 0.01}, 0),
        ("-99", "-100", {"relative_tolerance": 0.01}, 1),
        ("98", "100", {"relative_tolerance": 0.01}, 0),
        ("9 eggs make 18", "18", {"pick": "last"}, 1),
        ("9 eggs make 18", "18", {"pick": "first"}, 0),
        ("9 eggs <n>18</n>", "18", {"pattern": "<n>(.*?)</n>"}, 1),
        ("18", "18", {"pattern": "<n>(.*?)</n>"}, 0),
        ("1/0", "1", {}, 0),
        ("5", "many", {}, "error"),
        ("2", r"\sqrt{2}", {}, "error"),
        ("5", "5 or 6", {}, "error"),
    ],
)
def test_values_units_and_options(response, expected, options, right):
    assert score(response, expected, **options) == right
