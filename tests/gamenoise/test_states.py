import numpy as np
import pandas as pd
import pytest

from gamenoise import GameNoiseError
from gamenoise.states import nearest_counts, read_state, read_states

UNEVEN = [[0.5, 0.5], [0.25, 0.25, 0.5]]
FLAT = [0.5, 0.5, 0.25, 0.25, 0.5]


@pytest.mark.parametrize("state", [UNEVEN, FLAT, np.array(FLAT), list(map(pd.Series, UNEVEN))])
@pytest.mark.parametrize("read", [read_state, read_states])
def test_a_state_may_be_nested_or_flat(read, state):
    assert read(state, (2, 3)).tolist() == FLAT


@pytest.mark.parametrize("stack", [[UNEVEN] * 2, [FLAT] * 2, np.array([FLAT] * 2)])
def test_a_stack_has_one_row_for_each_state(stack):
    assert read_states(stack, (2, 3)).tolist() == [FLAT] * 2


def test_one_vector_stands_for_every_player():
    assert read_state([0.25, 0.75], (2, 2)).tolist() == [0.25, 0.75] * 2


@pytest.mark.parametrize(
    ("state", "shape"),
    [
        ([[0.5, 0.6]] * 2, (2, 2)),
        ([[1.5, -0.5]] * 2, (2, 2)),
        ([[0.5, 0.5]] * 3, (2, 2)),
        ([0.25] * 4, (2, 2)),
        (0.5, (2, 2)),
        (np.zeros((0, 4)), (2, 2)),
        (UNEVEN[::-1], (2, 3)),
        ([0.5, 0.5], (2, 3)),
        (pd.DataFrame([[0.5, 0.5]] * 2), (2, 3)),
        ([FLAT, FLAT[::-1]], (2, 3)),
    ],
)
@pytest.mark.parametrize("read", [read_state, read_states])
def test_states_off_the_simplex_are_refused(read, state, shape):
    with pytest.raises(GameNoiseError):
        read(state, shape)


def test_a_start_between_lattice_points_takes_the_nearest():
    assert nearest_counts(read_state(["1/3"] * 3, (3,)), (3,), 100).tolist() == [34, 33, 33]
    assert nearest_counts(read_state([0.29, 0.71], (2,)), (2,), 100).tolist() == [29, 71]
