"""The notebooks run in a real kernel, and their saved outputs are fit to publish."""

import json
import re
import runpy
from importlib.util import find_spec
from pathlib import Path

import nbformat
import pytest
from nbclient.exceptions import CellExecutionError

FOLDER = Path(__file__).parents[1] / "notebooks"
SCRIPT = runpy.run_path(str(FOLDER / "regenerate.py"))
SMALL = "GAMES, ROUNDS, TO_FIT, TO_RANK, EPOCHS, BOTS_TO_FIT = 1, 40, 4, 2, 1, None"
MACHINE_PATH = re.compile(r"/(home|Users|root|tmp|var|work|opt|usr)/|site-packages|\b[A-Z]:\\\\\w")

# What each notebook shows at any size.
SHOWN = {
    "1_quick_start": ["against 4 opponents", "<picture>", "Kaggle would accept"],
    "2_the_layers": ["to the best", "clearly behind", "Hedge.top_share", "Kaggle would accept"],
    "3_write_your_own": ["Difference in adjusted score", "only_when_sure", "Kaggle would accept"],
    "4_study_a_loss": ["its account is exact", "<picture>", "Difference in adjusted score"],
    "5_counter_public_bots": ["plays at random", "against mixer", "Kaggle would accept"],
    "6_bring_your_own_model": ["LSTM, focus 15", "less that", "Kaggle would accept"],
}
each_notebook = pytest.mark.parametrize("name", SHOWN)


def read(name):
    return nbformat.read(FOLDER / f"{name}.ipynb", as_version=4)


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def outputs(notebook):
    return [output for cell in code_cells(notebook) for output in cell.outputs]


def without_pictures(value):
    """As JSON, less the base64 in which any text may turn up."""
    return re.sub(r"iVBORw0KGgo[\w+/=]+", "<picture>", json.dumps(value))


def assert_clean_outputs(name, notebook):
    assert [o for o in outputs(notebook) if "traceback" in o or o.get("name") == "stderr"] == []
    text = without_pictures(outputs(notebook))
    assert [expected for expected in SHOWN[name] if expected not in text] == []
    assert "It wrote to stderr" not in text
    assert not MACHINE_PATH.search(without_pictures(notebook))


def test_every_notebook_is_tested():
    assert [path.stem for path in SCRIPT["NOTEBOOKS"]] == list(SHOWN)


@each_notebook
def test_runs_at_a_small_size(name):
    notebook = read(name)
    if "import torch" in json.dumps(notebook) and not find_spec("torch"):
        pytest.skip("PyTorch is not installed")
    (size,) = (cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", []))
    size.source = SMALL
    SCRIPT["execute"](notebook)
    assert_clean_outputs(name, notebook)


@each_notebook
def test_saved_outputs_come_from_one_clean_run(name):
    notebook = read(name)
    nbformat.validate(notebook)
    cells = code_cells(notebook)
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    assert all(set(cell.metadata) <= {"tags"} for cell in cells)
    assert_clean_outputs(name, notebook)


@each_notebook
def test_links_lead_to_files(name):
    prose = "\n".join(cell.source for cell in read(name).cells if cell.cell_type == "markdown")
    links = re.findall(r"\]\(([^)#]+)", prose)
    assert links
    assert [link for link in links if not (FOLDER / link).is_file()] == []


def test_the_saved_loss_is_real_and_so_is_its_fix():
    text = without_pictures(outputs(read("4_study_a_loss")))
    assert re.search(r"Score +[\d.]+ +\(95% interval [\d.]+ to 0\.[0-4]", text)
    assert "The best row to add is Counter(meta_fix)" in text
    assert "league:45 beat" in text
    assert "fixed is better than modest" in text


def test_the_saved_idea_screens_well_and_is_dropped_live():
    text = without_pictures(outputs(read("2_the_layers")))
    assert text.index("Hedge(") < text.index("TopRows")
    assert re.search(r"Hedge\([\d., ]+\) +dropped", text)
    assert "Mixer leads" in text


def test_regenerating_changes_only_the_outputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = tmp_path / "small.ipynb"
    cell = nbformat.v4.new_code_cell("open('stray.txt', 'w').close()\n6 * 7")
    nbformat.write(nbformat.v4.new_notebook(cells=[cell]), path)
    SCRIPT["regenerate"](path)
    saved = nbformat.read(path, as_version=4)
    assert saved.cells[0].outputs[0].data == {"text/plain": "42"}
    assert saved.cells[0].metadata == {}
    assert list(tmp_path.iterdir()) == [path]

    saved.cells[0].source = "1 / 0"
    nbformat.write(saved, path)
    before = path.read_bytes()
    with pytest.raises(CellExecutionError):
        SCRIPT["regenerate"](path)
    assert path.read_bytes() == before
