"""Fails if a wheel lacks one of the package's files, or installs anything outside `benchwright`."""

import sys
import zipfile
from pathlib import Path

checkout = Path(__file__).parent.parent
packed = {name for name in zipfile.ZipFile(sys.argv[1]).namelist() if ".dist-info/" not in name}
wanted = {
    f"{installed}/{file.relative_to(checkout / folder)}"
    for folder, installed in {
        "benchwright": "benchwright",
        "flows": "benchwright/flows",
        "tasks": "benchwright/tasks",
    }.items()
    for file in (checkout / folder).rglob("*")
    if file.is_file() and "__pycache__" not in file.parts
}
if wrong := sorted(wanted - packed) + [name for name in packed if not name.startswith("benchwright/")]:
    sys.exit(f"Missing from the wheel, or outside its package: {', '.join(wrong)}")
