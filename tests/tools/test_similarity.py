import os
import subprocess
import sys
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchwright.tools.similarity import Seen, plain

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("How do I pay?", "  how do i PAY "),
        ("가입할 수 있나요?", "가입 할수있나요~"),
        ("ＡＴＭ　３．５％", "atm 3.5%"),
        ("예금 café", unicodedata.normalize("NFD", "예금 café")),
        ("Straße", "STRASSE"),
        ("1,000원", "1000 원"),
        ("It costs 5.", "it costs 5"),
        ("COVID-19", "covid 19"),
        ("−5", "-5"),
        ("can’t", "can't"),
        ("pass\u200bword", "password"),
        ("北京，天气？", "北京天气"),
    ],
)
def test_a_difference_of_form_alone_is_a_duplicate(first, second):
    assert plain(first) == plain(second)
    assert Seen([first]).add(second) == "duplicate"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("3.5", "35"),
        ("-5", "5"),
        (".5", "5"),
        ("1 2", "12"),
        ("3~5일", "35일"),
        ("10²", "102"),
        ("6 / 2", "6 * 2"),
        ("5%", "5"),
        ("$5", "€5"),
        ("x > y", "x < y"),
        ("x != y", "x = y"),
        ("C++", "C#"),
        ("???", "!!!"),
        ("...", ""),
        ("👍", "👎"),
        ("कल", "काल"),
    ],
)
def test_signs_that_carry_meaning_are_kept(first, second):
    assert plain(first) != plain(second)
    assert Seen([first]).add(second) == "new"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("적금은 얼마부터 가입할 수 있나요?", "적금은 얼마부터 가입할 수 있습니까?"),
        ("수수료는 얼마인가요?", "수수료가 얼마예요?"),
        ("카드를 재발급할 수 있나요?", "혹시 카드 재발급 할수 있어요?"),
        ("해지하면 어떻게 되나요?", "해지하면 어떻게 됩니까?"),
        ("해지 방법 알려줘", "해지 방법을 알려 주세요"),
        ("우대 금리가 무엇인가요?", "우대 금리가 뭐예요?"),
        ("고양이 보험이 있나요?", "고양이가 보험이 있나요?"),
        ("비밀번호를 바꾸고 싶어요", "비밀번허를 바꾸고 싶어요"),
        ("결제가 안 되나요?", "결재가 안 되나요?"),
        ("이자는 언제 나오나요?", "이자는 언제 나오나여?"),
        ("How do I reset my password?", "How do I reset my pasword?"),
        ("How do I reset my password?", "How do I reset my passwrod, please?"),
        ("How do I reset my password?", "How dp I reset my password?"),
        ("Where is the invoice?", "Where is teh invoice?"),
        ("Can I export my report?", "Can I just export my reports?"),
        (
            "Which documents are needed to open a separate business account?",
            "Which documnets are needed to open a seperate business account?",
        ),
        ("北京今天的天气怎么样？", "请问北京今天的天气怎么样呢？"),
        ("北京今天的天气怎么样？", "北京今天的天气么怎样？"),
        ("手数料はいくらですか", "手数料がいくらでしょうか"),
        ("Как изменить пароль?", "Как изменить паорль?"),
    ],
)
def test_an_ending_a_particle_a_typo_or_a_filler_makes_a_near_duplicate(first, second):
    assert Seen([first]).add(second) == "near_duplicate"
    assert Seen([second]).add(first) == "near_duplicate"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("1월 매출", "2월 매출"),
        ("삼월 매출", "사월 매출"),
        ("Question 17", "Question 18"),
        ("Question 17", "Question 71"),
        ("Is the limit eight days?", "Is the limit eighty days?"),
        ("Who was Henry VIII?", "Who was Henry XVIII?"),
        ("请解释合同第二十条的内容", "请解释合同第十二条的内容"),
        ("What is the weather in Seoul?", "What is the weather in Busan?"),
        ("What is the capital of Iran?", "What is the capital of Iraq?"),
        ("Can I insure my car?", "Can I insure my cat?"),
        ("How do I lock my card?", "How do I block my card?"),
        ("Why can I sign in?", "Why can't I sign in?"),
        ("Flights from Seoul to Busan", "Flights from Busan to Seoul"),
        ("예금을 해지하면 어떻게 되나요?", "적금을 해지하면 어떻게 되나요?"),
        ("해외에서 결제가 되나요?", "해외에서 결제가 안 되나요?"),
        ("서울에서 가는 기차", "서울까지 가는 기차"),
        ("해지는 어떻게 하나요?", "해지는 어떻게 되나요?"),
        ("물가 정보", "물 정보"),
        ("北京今天的天气怎么样？", "南京今天的天气怎么样？"),
        ("这张卡可以退款", "这张卡不可以退款"),
        ("Hello", "Thanks"),
    ],
)
def test_another_number_or_content_word_makes_a_new_text(first, second):
    assert Seen([first]).add(second) == "new"
    assert Seen([second]).add(first) == "new"


def test_two_spellings_that_are_both_in_use_are_two_words():
    seen = Seen(["입금 내역 조회", "입금 한도", "임금 인상률"])
    assert seen.add("임금 내역 조회") == "new"


def test_a_typo_in_one_old_row_does_not_become_a_word():
    seen = Seen(["shippng is slow", *(f"shipping of order {number}" for number in range(100))])
    assert seen.add("shippng of order 7") == "near_duplicate"


def test_only_a_new_text_is_kept():
    seen = Seen()
    texts = ["Reset my password", "Reset my pasword", "Reset my pasword", "reset my password!"]
    assert [seen.add(text) for text in texts] == ["new", "near_duplicate", "near_duplicate", "duplicate"]


def test_old_rows_are_all_kept_even_if_they_repeat_each_other():
    assert Seen(iter(["Reset my password", "Reset my pasword"])).add("Reset my pasword") == "duplicate"


def test_rows_of_one_pattern_are_all_new():
    seen = Seen()
    assert {seen.add(f"주문 {number}번은 언제 도착하나요?") for number in range(1000)} == {"new"}


def test_the_verdicts_do_not_depend_on_the_hash_seed():
    script = (
        "from benchwright.tools.similarity import Seen; seen = Seen();"
        "print(*(seen.add(text) for text in ['my invoice', 'my invocie', 'My invoice!', 'my voice']))"
    )
    for seed in "12":
        env = os.environ | {"PYTHONHASHSEED": seed}
        printed = subprocess.check_output([sys.executable, "-c", script], env=env, text=True)
        assert printed.split() == ["new", "near_duplicate", "duplicate", "new"]


@seeded
@given(st.text())
def test_any_text_is_new_once_and_then_a_duplicate(text):
    seen = Seen()
    assert [seen.add(text), seen.add(unicodedata.normalize("NFD", text))] == ["new", "duplicate"]


@seeded
@given(st.text("abc 가는를北京"), st.lists(st.integers(), min_size=2, max_size=2, unique=True))
def test_texts_with_different_numbers_never_match(text, numbers):
    first, second = (f"{text} {number} {text}" for number in numbers)
    assert Seen([first]).add(second) == "new"
