"""A term as a sign, a number and powers, arranged as a person would: x (1 - x), not -x (x - 1)."""

from collections.abc import Collection
from typing import Any, NamedTuple, TypeAlias

import sympy

from gamenoise.symbolic.typesetting.glyphs import GREEK

# A base and its exponent.
Power: TypeAlias = tuple[Any, Any]

_ONE = sympy.S.One


class Product(NamedTuple):
    """`number` is a Rational or a Float."""

    number: Any
    powers: list[Power]


def has_minus_sign(term: Any) -> bool:
    first = term.args[0] if term.is_Mul else term
    return bool(first.p < 0 if first.is_Rational else first.is_Float and first.is_negative)


def as_product(term: Any) -> Product:
    factors = term.args if term.is_Mul else (term,)
    number = _ONE
    if factors[0].is_Rational or factors[0].is_Float:
        number, factors = factors[0], factors[1:]
    return Product(number, [factor.args if factor.is_Pow else (factor, _ONE) for factor in factors])


def arranged(product: Product, probabilities: Collection[str]) -> tuple[bool, Product]:
    """Whether the term gets a minus sign, and what follows it, whose number's sign is void."""
    powers = list(product.powers)
    is_negative = _turn_differences(powers, has_minus_sign(product.number), probabilities)
    number = _lower_roots(powers, product.number)
    if len(powers) > 1:
        powers.sort(key=_factor_order)
    return is_negative, Product(number, powers)


def term_order(product: Product) -> tuple[Any, ...]:
    """By rising degree, then functions, added before subtracted, then imaginary parts and O(x)."""
    monomial, degree = [], 0
    is_rest = is_imaginary = has_functions = False
    for base, exponent in product.powers:
        if base.is_Symbol and exponent.is_Integer:
            monomial.append((base.name, -exponent.p))
            degree += abs(exponent.p)
        else:
            is_rest |= base.is_Order
            is_imaginary |= base is sympy.I
            has_functions |= not (base.is_Atom and exponent.is_Integer)
    is_subtracted = has_functions and has_minus_sign(product.number)
    return is_rest, is_imaginary, has_functions, is_subtracted, degree, sorted(monomial)


def _factor_order(power: Power) -> tuple[int, Any]:
    """The imaginary unit, other numbers, Greek letters, Latin ones, sums, and then the rest."""
    base = power[0]
    if base.is_Symbol and base.is_commutative:
        return 2, (base.name.partition("_")[0] not in GREEK, base.name)
    if not base.is_commutative:
        return 4, 0
    if base.is_Atom:
        return int(base is not sympy.I), 0
    return (3, len(base.args)) if base.is_Add else (4, 0)


def _turn_differences(
    powers: list[Power], is_negative: bool, probabilities: Collection[str]
) -> bool:
    """Turn x - 1 into 1 - x, let another difference take up a minus, and tell if one is left."""
    spare = None
    for k, (base, exponent) in enumerate(powers):
        if not (base.is_Add and exponent.is_Integer):
            continue
        is_odd, minus_signs = exponent.p % 2 == 1, list(map(has_minus_sign, base.args))
        if all(minus_signs) or _is_complement(base, -1, probabilities):
            powers[k] = -base, exponent
            is_negative ^= is_odd
        elif is_odd and any(minus_signs) and _may_turn(base, probabilities):
            spare = k
    if not is_negative or spare is None:
        return is_negative
    base, exponent = powers[spare]
    powers[spare] = -base, exponent
    return False


def _may_turn(difference: Any, probabilities: Collection[str]) -> bool:
    """Not 1 - x, and not N - 2, which are positive as they stand."""
    constant = difference.args[0]
    if not (constant.is_Rational or constant.is_Float):
        return True
    return bool(constant >= -1) and not _is_complement(difference, 1, probabilities)


def _is_complement(total: Any, sign: int, probabilities: Collection[str]) -> bool:
    """Whether the sum, times the sign, is 1 or more less some probabilities."""
    constant, *terms = total.args
    return (
        constant.is_Rational
        and sign * constant.p >= constant.q
        and all(
            factor == -sign and part.is_Symbol and part.name in probabilities
            for factor, part in (term.as_coeff_Mul() for term in terms)
        )
    )


def _lower_roots(powers: list[Power], number: Any) -> Any:
    """Turn sqrt(3)/3 into 1/sqrt(3), and return the number that is left."""
    for k, (base, exponent) in enumerate(powers):
        is_root = exponent is sympy.S.Half and base.is_Integer and base.p > 0
        if is_root and number.is_Rational and number.q % base.p == 0:
            powers[k] = base, -exponent
            number = sympy.Rational(number.p, number.q // base.p)
    return number
