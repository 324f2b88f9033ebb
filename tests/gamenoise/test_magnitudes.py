import pickle
from concurrent.futures import ThreadPoolExecutor

import mpmath

from gamenoise.magnitudes import few_digits, float_if_it_fits, working_precision


def test_only_a_value_beyond_floats_stays_an_mpf():
    with working_precision(100) as context:
        tiny, usual, huge = (float_if_it_fits(context.exp(power)) for power in (-720, 1, 720))
    assert (type(tiny), type(usual), type(huge)) == (mpmath.mpf, float, mpmath.mpf)
    assert few_digits(pickle.loads(pickle.dumps(huge))) == "4.9207e+312"


def test_threads_do_not_share_their_precision():
    def third(bits):
        with working_precision(bits) as context:
            return context.mpf(1) / 3

    with working_precision(200) as context, ThreadPoolExecutor(1) as pool:
        assert mpmath.mp.prec == 53
        assert pool.submit(third, 10).result().context is not context
        assert context.prec == 200
