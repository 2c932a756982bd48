"""The tutorials under settings that a reader has changed."""

import configparser
import re
from pathlib import Path

import matplotlib.pyplot as plt
import nbformat
import pytest

ROOT = Path(__file__).parents[2]
CHANGES = {
    "layers": "4",
    "depths": "[2, 4]",
    "methods": '{"forced": ForcedSelectiveInformation(), "plain": Conventional()}',
    "activation": '"relu"',
    "runs": "2",
    "steps": "2",
    "epochs": "3",
}
SECTIONS = {
    "crabs": "crabs",
    "wholesale": "wholesale",
    "human_resources": "hr",
    "own_rule": "own-rule",
    "trained_elsewhere": "elsewhere",
}


def change(section, folder):
    settings = configparser.ConfigParser(interpolation=None)
    settings.read(ROOT / "settings.ini", encoding="utf-8")
    settings[section].update(CHANGES)
    with (folder / "settings.ini").open("w", encoding="utf-8") as file:
        settings.write(file)


@pytest.mark.filterwarnings("ignore")  # of copied rows, and of networks that three epochs leave untrained
@pytest.mark.parametrize("tutorial", SECTIONS)
def test_a_tutorial_follows_other_settings_to_its_end(tutorial, shared, tmp_path, monkeypatch, capsys):
    change(SECTIONS[tutorial], tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("POTENTIAL_INFO_DATA", str(shared / "papers"))
    titles, names = set(), {"__name__": "__main__"}
    monkeypatch.setattr(plt, "show", lambda: (titles.update(ax.get_title() for ax in plt.gcf().axes), plt.close()))
    cells = nbformat.read(ROOT / "nbs" / "tutorials" / f"{tutorial}.ipynb", 4).cells
    code = "\n".join(cell.source for cell in cells if cell.cell_type == "code")

    exec(code, names)

    verdicts = re.findall(r"^(Holds|Does not hold): ", capsys.readouterr().out, re.MULTILINE)
    assert len(verdicts) == code.count("claim(")
    if tutorial == "trained_elsewhere":
        assert names["history"].architecture.sizes[1:] == (10, 10, 10, 10, 1)
    else:
        assert "Does not hold" in verdicts
        assert max(title for title in titles if title.startswith("layer ")) == "layer 5"
