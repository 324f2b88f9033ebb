import operator
from fractions import Fraction

import numpy as np
import pytest

from gamenoise.solvers.enclosure import krawczyk
from gamenoise.solvers.intervals import Interval


@pytest.mark.parametrize("operation", [operator.add, operator.sub, operator.mul, operator.truediv])
def test_bounds_hold_the_exact_result_through_overflow_and_underflow(operation):
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(2, 500)) * 10.0 ** rng.choice([-300, -160, 0, 160, 300], (2, 500))
    with np.errstate(all="ignore"):
        bounds = operation(Interval(a, a, slack=None), Interval(b, b, slack=None))
    for x, y, low, high in zip(a, b, bounds.low, bounds.high, strict=True):
        assert float(low) <= operation(Fraction(x), Fraction(y)) <= float(high)


def test_krawczyk_accepts_only_the_box_with_one_root_of_two():
    centres, radii = np.array([[1.4], [0.0], [3.0]]), np.array([[0.1], [2.0], [0.1]])
    slopes = 2 * Interval(centres - radii, centres + radii)
    image, reach, unique = krawczyk(centres, radii, Interval.of(centres) ** 2 - 2, slopes[:, None])
    assert unique.tolist() == [True, False, False]
    assert abs(image[0, 0] - 2**0.5) < reach[0, 0] < 0.01
