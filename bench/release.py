"""Running the same script on this code and on an earlier release, side by side."""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

RELEASE = "b6a4fa3"
PROJECT = Path(__file__).parents[1]


def here_and_in_release(script: str, *arguments: object) -> list[str]:
    """What the script prints in each. The release comes from git's history.

    They run at the same time, so that both meet the same load.
    """

    def output(tree: Path) -> str:
        settings = {"PYTHONPATH": str(tree), "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        command = [sys.executable, "-c", script, *map(str, arguments)]
        return subprocess.check_output(command, cwd=tree, env=os.environ | settings, text=True)

    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor() as threads:
        archive = subprocess.check_output(["git", "archive", RELEASE], cwd=PROJECT)
        subprocess.run(["tar", "x", "-C", folder], input=archive, check=True)
        return list(threads.map(output, (PROJECT, Path(folder))))
