"""The learned rate, against simulated servers on a simulated clock."""

import random

import pytest
from simulated_time import bucket, simulate, window

LIMITS = {
    "small bucket": lambda: bucket(100, 10),
    "large bucket": lambda: bucket(100, 100),
    "fixed window": lambda: window(100, sliding=False),
    "sliding window": lambda: window(100, sliding=True),
}


@pytest.mark.parametrize("limit", LIMITS)
@pytest.mark.parametrize(("models", "retry_after"), [(1, 1), (2, None)])
def test_it_settles_near_a_rate_that_the_server_does_not_tell(limit, models, retry_after):
    seen = simulate(LIMITS[limit](), cases=4000 // models, models=models, retry_after=retry_after)
    assert seen.rate > 90
    assert seen.refused_share < 0.05


def test_it_follows_a_limit_that_is_lowered_and_raised_again():
    usual, lowered = bucket(100, 10), bucket(30, 3)
    seen = simulate(lambda now: (lowered if 10 < now < 40 else usual)(now), cases=5000)
    assert sum(15 < time < 40 for time in seen.accepted) > 0.9 * 30 * 25
    assert sum(55 < time < 65 for time in seen.accepted) > 0.9 * 100 * 10
    assert seen.refused_share < 0.05


@pytest.mark.parametrize("retry_after", [None, 1])
def test_it_recovers_after_a_minute_of_refusals(retry_after):
    seen = simulate(lambda now: not 1 < now < 61, cases=5000, retry_after=retry_after)
    assert len(seen.refused) < 150
    assert seen.accepted[-1] < 75


@pytest.mark.parametrize("share", [0.02, 0.1, 0.3])
def test_refusals_at_random_do_not_bring_it_to_a_crawl(share):
    chance = random.Random(1)
    seen = simulate(lambda now: chance.random() > share, cases=5000)
    assert seen.accepted[4500] - seen.accepted[3500] < 10
