"""Run notebooks and save their outputs in place: python notebooks/regenerate.py [NOTEBOOK...]"""

import argparse
import tempfile
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbformat import NotebookNode

NOTEBOOKS = sorted(Path(__file__).parent.glob("*.ipynb"))


def is_blank(output: NotebookNode) -> bool:
    """Whether this is what a finished progress bar leaves. Only slow runs show one."""
    return "data" in output and not any(output.data.values())


def execute(notebook: NotebookNode) -> None:
    """Fill in the outputs. Whatever files the cells write go to a temporary folder."""
    with tempfile.TemporaryDirectory() as folder:
        NotebookClient(
            notebook,
            record_timing=False,
            coalesce_streams=True,
            resources={"metadata": {"path": folder}},
        ).execute()
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = [output for output in cell.outputs if not is_blank(output)]
    # The kernel adds its version, which would differ from machine to machine.
    notebook.metadata.language_info = {"name": "python"}


def regenerate(path: Path) -> None:
    """Replace a notebook's outputs. If a cell fails, the file stays as it was."""
    notebook = nbformat.read(path, as_version=4)
    execute(notebook)
    nbformat.write(notebook, path)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebooks", nargs="*", type=Path, default=NOTEBOOKS, help="default: all")
    for path in parser.parse_args().notebooks:
        if not path.is_file():
            parser.error(f"there is no notebook {path}")
        print(f"Running {path.name}", flush=True)
        regenerate(path)
