"""Times a run of 20 cases, and the commands that only read. Each figure is the median of five."""

import json
import statistics

from workload import BENCHWRIGHT, timed, workload


def main() -> None:
    with workload() as work:
        print(f"run, with the Prefect server up: {statistics.median(work.run(20).seconds for _ in range(5)):.2f} s")
        baseline = json.loads(timed(*BENCHWRIGHT, "show", "latest", "--json").printed)["id"]
        restarts = [timed(*BENCHWRIGHT, "stop") and timed(*BENCHWRIGHT, "run", "timing.yaml") for _ in range(5)]
        print(f"run, which starts it again: {statistics.median(ran.seconds for ran in restarts):.2f} s")
        timed(*BENCHWRIGHT, "stop")
        for command in (["--help"], ["runs"], ["show", "latest"], ["compare", baseline, "latest"]):
            print(f"{command[0]}: {statistics.median(timed(*BENCHWRIGHT, *command).seconds for _ in range(5)):.2f} s")


if __name__ == "__main__":
    main()
