"""Times Benchwright beside a bare loop that makes the same calls and stores nothing."""

import argparse
import statistics
import sys

from workload import HERE, timed, workload


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", choices=["evaluate", "generate"])
    parser.add_argument("--cases", type=int, default=10_000)
    parser.add_argument("--in-flight", type=int, default=64)
    parser.add_argument("--litellm", action="store_true", help="Both sides call through LiteLLM.")
    parser.add_argument("--rounds", type=int, default=3)
    options, ratios = parser.parse_args(), []
    sizes = options.cases, options.in_flight, options.work
    with workload() as work:
        for _ in range(options.rounds):
            client = "litellm" if options.litellm else "aiohttp"
            floor = timed(sys.executable, HERE / "bare_loop.py", client, f"{work.url}/v1", *sizes).seconds
            ours = work.run(*sizes, litellm=options.litellm).seconds
            ratios.append(ours / floor)
            print(f"{options.cases:,} cases: bare loop {floor:.2f} s, Benchwright {ours:.2f} s, ratio {ratios[-1]:.2f}")
    print(f"Median ratio: {statistics.median(ratios):.2f}")


if __name__ == "__main__":
    main()
