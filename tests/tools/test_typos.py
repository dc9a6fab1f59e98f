import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchwright.tools.similarity import plain
from benchwright.tools.typos import with_typos

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)


def every_typo(text):
    return set(with_typos(text, "seed", 500))


def test_latin_slips_are_neighbours_swaps_drops_and_doubles():
    assert every_typo("Up") == {"Yp", "Ip", "Hp", "Jp", "Uo", "Ul", "pU", "U", "UUp", "Upp"}


def test_hangul_slips_are_neighbours_on_the_keyboard_or_an_added_final():
    assert every_typo("개") == {"대", "새", "애", "래", "갸", "게", "가", "기", "갠", "갱", "갯"}


@pytest.mark.parametrize(("text", "slip"), [("있", "잇"), ("빵", "방"), ("예", "에"), ("금", "그"), ("제", "재")])
def test_hangul_slips_include_a_missed_shift_and_a_dropped_final(text, slip):
    assert slip in every_typo(text)


def test_other_scripts_get_a_swap_or_a_drop():
    assert every_typo("天气好") == {"气天好", "天好气", "天好", "天气"}
    assert every_typo("да") == {"ад", "д"}


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("금리가 {} 맞나요", "3.5%"),
        ("수수료 {} 맞나요", "1,000원"),
        ("매달 {} 넣어요", "50만 원"),
        ("만기는 {} 맞나요", "3월"),
        ("Is {} too much", "20kg"),
        ("Order {} is late", "AB-12x"),
        ("Open {} now", "https://example.com/help?topic=cards"),
        ("링크{} 열기", "http://intranet/help"),
        ("Open {} now", "www.example.com"),
        ("Write to {} now", "help.desk@example.com"),
        ("请问{}的利率", "12个月"),
        ("合同第{}的内容", "二十三条"),
    ],
)
def test_numbers_addresses_and_codes_are_left_alone(text, kept):
    variants = with_typos(text.format(kept), "seed", 60)
    assert variants
    assert [variant for variant in variants if kept not in variant] == []


@pytest.mark.parametrize("text", ["", "  ", "?!", "👍", "1,000원", "3.5%", "help@example.com", "I"])
def test_a_text_with_nothing_to_change_has_no_variants(text):
    assert with_typos(text, "seed", 3) == []


def test_a_longer_text_gets_more_slips_but_only_a_few():
    def slips(text):
        variants = with_typos(text, "seed", 20)
        return {sum(a != b for a, b in zip(text.split(), variant.split(), strict=True)) for variant in variants}

    assert slips("How do I reset my password?") == {1}
    assert max(slips("How do I reset my password? " * 30)) == 4


def test_the_seed_chooses_the_variants():
    text = "정기예금을 해지하면 어떻게 되나요?"
    assert with_typos(text, "one", 3) != with_typos(text, "two", 3)


def test_the_variants_are_the_same_everywhere():
    # Recorded once: a change here changes the version of every benchmark that has typos.
    assert with_typos("Reset my 비밀번호", "seed", 3) == ["Reset my 비및번호", "Rwset my 비밀번호", "Reset my 빈밀번호"]


@seeded
@given(st.text() | st.text("abZ 한글값1.北京", max_size=20), st.text(max_size=3), st.integers(0, 5))
def test_variants_are_distinct_and_asking_for_more_keeps_the_earlier_ones(text, seed, number):
    more = with_typos(text, seed, number + 1)
    assert more[:number] == with_typos(text, seed, number)
    assert len({plain(variant) for variant in [text, *more]}) == len(more) + 1


@seeded
@given(st.text(st.characters(min_codepoint=ord("가"), max_codepoint=ord("힣")), min_size=1, max_size=8))
def test_hangul_stays_whole_syllables(text):
    variants = with_typos(text, "seed", 2)
    assert len(variants) == 2
    for variant in variants:
        assert len(variant) == len(text)
        assert all(unicodedata.name(sign).startswith("HANGUL SYLLABLE") for sign in variant)
