"""The learned rate, against simulated servers on a simulated clock."""

import random

from benchwright.models.pace import Pace


def simulate(admits, seconds, wait=None):
    """A client that could send a thousand requests a second. Returns the times of those accepted and refused."""
    pace, now, accepted, refused = Pace(None, None), 0.0, [], []
    while now < seconds:
        now += max(0.001, pace.delay(now))
        pace.sent(now, 0)
        if admits(now):
            accepted.append(now)
            pace.accepted(now, 0)
        else:
            refused.append(now)
            pace.refused(now, wait)
    return accepted, refused


def bucket(rate):
    state = {"tokens": rate, "time": 0}

    def admits(now):
        state["tokens"], state["time"] = min(rate, state["tokens"] + (now - state["time"]) * rate), now
        admitted = state["tokens"] >= 1
        state["tokens"] -= admitted
        return admitted

    return admits


def test_it_settles_near_a_rate_that_the_server_does_not_tell():
    accepted, refused = simulate(bucket(100), 120)
    assert len(accepted) > 0.9 * 100 * 120
    assert len(refused) < 0.05 * len(accepted)


def test_it_recovers_after_a_minute_of_refusals():
    accepted, refused = simulate(lambda now: not 5 < now < 65, 90, wait=1)
    assert len(refused) < 100
    assert sum(time > 85 for time in accepted) > 4000


def test_refusals_at_random_do_not_bring_it_to_a_crawl():
    chance = random.Random(1)
    accepted, _ = simulate(lambda now: chance.random() > 0.2, 60)
    assert sum(time > 50 for time in accepted) > 1000
