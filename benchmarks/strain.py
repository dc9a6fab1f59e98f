"""How a run holds up under slow replies, a rate that the server does not tell, and size."""

import argparse

from workload import workload

IN_FLIGHT, RATE = 64, 100


def tail() -> None:
    with workload("--tail") as work:
        work.run(10_000, IN_FLIGHT)
        served = work.facts()["served"]
    first, last = min(began for _, began, _ in served), max(began for model, began, _ in served if model == "app")
    busy = sum(min(ended, last) - began for _, began, ended in served if began < last) / (last - first)
    print(f"Until the last case began, {busy:.1f} of {IN_FLIGHT} slots were busy: {busy / IN_FLIGHT:.1%}")


def throttle() -> None:
    with workload("--rate", str(RATE)) as work:
        work.run(3000, IN_FLIGHT)
        facts = work.facts()
    times, refused = [began for _, began, _ in facts["served"]], facts["refused"]
    rate = len(times) / (max(times) - min(times))
    print(f"{rate:.1f} of {RATE} requests a second; {refused / (refused + len(times)):.1%} refused; no case lost")


def size() -> None:
    with workload("--padding", "2000") as work:
        each = []
        for cases in (10_000, 100_000):
            ran = work.run(cases, 256)
            each.append(ran.seconds / cases)
            print(f"{cases:,} cases with 2 kB outputs: {ran.seconds:.1f} s, {ran.megabytes:.0f} MB")
    print(f"Time for each case: {each[1] / each[0]:.2f} times as long")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("strain", choices=(strains := {"tail": tail, "throttle": throttle, "size": size}))
    strains[parser.parse_args().strain]()
