import ast
from pathlib import Path

import networkx
import numpy as np
import pytest

from gamenoise import GameNoiseError, figures
from gamenoise.figures import cubic_graph, learning_escape


def test_one_figure_is_written_with_its_verdicts(tmp_path):
    result = figures.reproduce(tmp_path, "fixation-9")
    assert result.verdict == "agree"
    assert [path.name for path in result.paths] == [
        "fixation-9.png",
        "fixation-9.pdf",
        "verdicts.md",
    ]
    assert result.paths[0].read_bytes().startswith(b"\x89PNG")
    assert str(result) in result.paths[-1].read_text()


def test_the_line_of_eq_13_goes_through_the_simulated_times():
    figure, _ = learning_escape.draw()
    (ax,) = figure.axes
    theory = [line.get_ydata()[3:] for line in ax.lines if line.get_label() == "Eq. 13"]
    measured = [bars[0].get_ydata()[3:].astype(float) for bars in ax.containers]
    # Each mean of 1000 runs has a standard error of at most 2%.
    assert np.array(theory) == pytest.approx(np.array(measured), rel=0.07)


def test_the_graph_is_that_of_the_paper(fig8_graph):
    assert networkx.utils.edges_equal(cubic_graph.GRAPH.edges, fig8_graph.edges)


@pytest.mark.parametrize("script", figures.FIGURES.values())
def test_scripts_use_the_public_interface_alone(script):
    tree = ast.parse(Path(figures.__file__).with_name(f"{script}.py").read_text())
    modules = {node.module for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)}
    own = {name for name in modules if name.startswith("gamenoise") and ".figures." not in name}
    assert own == {"gamenoise"}


def test_refusals_come_before_any_work(tmp_path):
    with pytest.raises(GameNoiseError, match="Did you mean 'noise-4'"):
        figures.reproduce(tmp_path, "noise4")
    (tmp_path / "noise-4.pdf").write_text("mine")
    with pytest.raises(GameNoiseError, match="did not write it"):
        figures.reproduce(tmp_path)
    assert not (tmp_path / "fixation-1.png").exists()
