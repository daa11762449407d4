"""Follows docs/adding-a-catalog.md word for word, in a copy of the source."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
PACKAGES = ["catalink", "importer", "store", "records", "runtime", "tests"]


def test_the_guide_gives_a_catalog_that_passes_its_tests(tmp_path):
    guide = (ROOT / "docs/adding-a-catalog.md").read_text("utf-8")
    for name in PACKAGES:
        shutil.copytree(ROOT / name, tmp_path / name)
    for name, code in re.findall(r"```(?:toml|python)\n# (\S+)\n(.*?)```", guide, re.DOTALL):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        with (tmp_path / name).open("a", encoding="utf-8") as file:
            file.write(f"\n{code}")
    *arguments, selection = re.search(r"```sh\npython (.*)", guide)[1].split()

    done = subprocess.run(
        [sys.executable, *arguments, f"{selection} and every_record and sqlite", f"--basetemp={tmp_path / 'run'}"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        capture_output=True,
        text=True,
    )

    assert done.returncode == 0 and " passed" in done.stdout, done.stdout
