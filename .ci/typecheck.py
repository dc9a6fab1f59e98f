"""Runs mypy --strict, and proves that it read flows/ and tasks/: without their links it would pass in silence."""

import subprocess
import sys
from pathlib import Path

checked = subprocess.run([sys.executable, "-m", "mypy", "-v", "-p", "benchwright"], capture_output=True, text=True)
print(checked.stdout, end="")
sources = "\n".join(line for line in checked.stderr.splitlines() if "Found source" in line)
files = [file for folder in ("flows", "tasks") for file in Path(folder).rglob("*.py")]
if unseen := [str(file) for file in files if f"benchwright/{file}'" not in sources]:
    sys.exit(f"mypy did not read: {', '.join(unseen)}")
print(f"mypy read all {len(files)} files of flows/ and tasks/.")
sys.exit(checked.returncode or not files)
