"""Times near-duplicate removal as the rows double: `python benchmarks/near_duplicates.py`.

Linear work doubles with the rows, and quadratic work quadruples. One row in twenty is a planted near duplicate of an
earlier row. The others all differ in a word or a number, so any of them that is removed is counted as lost.
"""

import itertools
import random
import time
from collections.abc import Callable
from functools import partial

from benchwright.tools.similarity import Seen
from benchwright.tools.typos import with_typos

SIZES = (12_500, 25_000, 50_000)
LATIN = [a + b + c for a in "bdfgklmnprtv" for b in "aeiou" for c in "lmnr"]
HANGUL = [chr(code) for code in range(ord("가"), ord("힣"), 23)]
HAN = [chr(code) for code in range(0x6000, 0x6400)]


def words(rng: random.Random, signs: list[str], count: int) -> list[str]:
    return sorted({"".join(rng.choices(signs, k=3)) for _ in range(count)})


def varied(signs: list[str], rng: random.Random) -> Callable[[], str]:
    vocabulary = words(rng, signs, 20_000)
    rng.shuffle(vocabulary)
    zipf = list(itertools.accumulate(1 / rank for rank in range(1, len(vocabulary) + 1)))
    return lambda: " ".join(rng.choices(vocabulary, cum_weights=zipf, k=rng.randint(6, 14))) + "?"


def templated(pattern: str, signs: list[str], rng: random.Random) -> Callable[[], str]:
    fillings = words(rng, signs, 400)
    return lambda: pattern.format(*rng.sample(fillings, 2), number=rng.randrange(10**6))


KINDS: dict[str, Callable[[random.Random], Callable[[], str]]] = {
    "varied, Latin": partial(varied, LATIN),
    "varied, Hangul": partial(varied, HANGUL),
    "one pattern, English": partial(templated, "How much does shipping from {} to {} usually cost?", LATIN),
    "one pattern, Korean": partial(templated, "{} 지점에서 {} 상품을 중도에 해지하면 이자는 어떻게 되나요?", HANGUL),
    "one pattern, Chinese": partial(templated, "从{}到{}的快递费用是多少？", HAN),
    "one pattern, numbered": partial(templated, "Where is the parcel for order {number} right now?", LATIN),
}


def rows(kind: str, size: int) -> list[tuple[str, bool]]:
    """Each text, and whether it was planted."""
    rng = random.Random(kind)
    make = KINDS[kind](rng)
    distinct: dict[str, None] = {}
    while len(distinct) < size - size // 20:
        distinct[make()] = None
    texts = list(distinct)
    made = []
    for at, text in enumerate(texts, 1):
        made.append((text, False))
        if at % 19 == 0:
            origin = texts[rng.randrange(at)]
            made.append((with_typos(origin, str(at), 1)[0] if at % 2 else f"Please, {origin}", True))
    return made


def main() -> None:
    print(f"{'rows':<24}{'count':>8}{'seconds':>9}{'planted found':>16}{'lost':>6}")
    for kind, size in itertools.product(KINDS, SIZES):
        made = rows(kind, size)
        seen = Seen()
        start = time.perf_counter()
        removed = [planted for text, planted in made if seen.add(text) != "new"]
        seconds = time.perf_counter() - start
        found = f"{sum(removed)} of {sum(planted for _, planted in made)}"
        print(f"{kind:<24}{len(made):>8}{seconds:>9.2f}{found:>16}{removed.count(False):>6}", flush=True)


if __name__ == "__main__":
    main()
