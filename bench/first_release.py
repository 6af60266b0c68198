"""The champion of the first release, as a yardstick."""

import subprocess
import sys
import tempfile
from pathlib import Path

from bench.figure import STORE

FIRST_RELEASE = "9d41474"
EXPORT = "import sys, agent, meta; agent.export(meta.champion(), sys.argv[1])"


def first_champion() -> Path:
    """Its Kaggle file, exported by that release's own code from the project's git history."""
    file = STORE.with_name("first_champion.py").resolve()
    if not file.exists():
        file.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory() as folder:
            archive = subprocess.check_output(["git", "archive", FIRST_RELEASE])
            subprocess.run(["tar", "x", "-C", folder], input=archive, check=True)
            subprocess.run([sys.executable, "-c", EXPORT, file], cwd=folder, check=True)
    return file
