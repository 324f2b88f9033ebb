"""The linear process of the van Kampen expansion, and its stationary statistics."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations_with_replacement
from typing import Any

import sympy

from gamenoise.symbolic.algebra import implicit
from gamenoise.symbolic.algebra.blocks import Blocks, Split, closed_form, readable
from gamenoise.symbolic.algebra.decimals import DIGITS, Matrix
from gamenoise.symbolic.algebra.matrices import Rows, dot, product, resolvent, solve, transposed
from gamenoise.symbolic.algebra.polynomials import Poly, Ring, tidy, tidy_matrix
from gamenoise.symbolic.algebra.radicals import square_root
from gamenoise.symbolic.algebra.trees import leaves
from gamenoise.symbolic.linear import entries

# Above this dimension, exact numbers are too long to be of use.
EXACT_DIMENSION = 10
_WRITTEN_OUT_LAGS = 3


def wants_decimals(*matrices: Matrix) -> bool:
    """Whether these hold only numbers, from which exact results would be too long to use."""
    atoms = leaves(*(entry for matrix in matrices for entry in matrix.flat()))
    return not any(atom.is_Symbol for atom in atoms) and (
        matrices[0].rows > EXACT_DIMENSION
        or any(atom.is_Float or (atom.is_Rational and atom.q > 10**DIGITS) for atom in atoms)
    )


@dataclass(frozen=True)
class LinearProcess:
    """Delta changes by F Delta + zeta in a step of a map, or at that rate in a flow."""

    drift: Matrix
    noise: Matrix
    discrete: bool
    players: int

    @cached_property
    def covariance(self) -> Matrix:
        """The C of F C + C F^T + D = 0, with F C F^T added for a map."""
        if not any(self.noise.flat()):
            return self.noise
        matrices = self.drift, self.noise
        if (found := self._closed_form(self._covariance, matrices)) is not None:
            return found
        return self._implicit(entries.Covariance, [int(self.discrete)], *matrices)

    def spectrum(self, omega: sympy.Expr) -> Matrix:
        """G D G^+, where G = (s - F)^-1, and s is exp(i omega) - 1 for a map or i omega."""
        matrices = self.drift, self.noise
        if not wants_decimals(*matrices) or (
            self.drift.rows <= EXACT_DIMENSION and omega.free_symbols
        ):
            # Powers of sin(omega / 2), unlike those of cos(omega), do not cancel at low frequency.
            modulus = 4 * sympy.sin(omega / 2) ** 2 if self.discrete else omega**2
            parts = closed_form(self._spectrum, matrices, self.players, modulus)
            if parts is not None:
                turn = sympy.I * (sympy.sin(omega) if self.discrete else omega)
                return Matrix(parts[0] + parts[1].applyfunc(lambda entry: turn * entry))
        return self._implicit(entries.Spectrum, [int(self.discrete), omega], *matrices)

    def autocorrelation(self, lag: sympy.Expr) -> Matrix:
        """(1 + F)^lag C for a map and exp(F lag) C for a flow, where lag >= 0."""
        size = self.drift.rows
        if lag == 0:
            return self.covariance
        if self.discrete and lag.is_Integer and lag <= _WRITTEN_OUT_LAGS:
            return tidy_matrix((self.drift + sympy.eye(size)) * self.autocorrelation(lag - 1))
        split = Split([self.drift, self.noise], self.players)
        if split.size > 2 or (lag.is_number and wants_decimals(self.drift)):
            given = [int(self.discrete), lag], self.drift, self.noise
            return self._implicit(entries.Autocorrelation, *given)
        blocks = (map(Matrix, split.blocks(m.tolist())) for m in (self.drift, self.covariance))
        pairs = zip(*blocks, strict=True)
        parts = [self._propagated(tidy_matrix(F), tidy_matrix(C), lag) for F, C in pairs]
        return split.joined(
            lambda weights, i, j: sum(w * p[i, j] for w, p in zip(weights, parts, strict=True))
        )

    def mean_shift(self, curvature: Sequence[Matrix], bias: Matrix) -> Matrix:
        """The m of F m + tr(H C) / 2 + bias = 0."""
        covariance = self.covariance.flat()
        push = [
            -sympy.Add(*(h * c / 2 for h, c in zip(H.flat(), covariance, strict=True) if h), b)
            for H, b in zip(curvature, bias.flat(), strict=True)
        ]
        if not implicit.is_implicit(self.covariance):
            matrices = self.drift, Matrix.diag(*tidy(push))
            if not any(matrices[1].flat()):
                return Matrix([0] * len(push))
            if (found := self._closed_form(_shift, matrices)) is not None:
                return found
        return self._implicit(entries.Solution, push, self.drift)

    def _implicit(self, kind: type[implicit.Entry], *parts: Any) -> Matrix:
        return kind.matrix(self.drift.rows, *parts)

    def _closed_form(self, work: Callable[[Blocks], Matrix], matrices: Any) -> Matrix | None:
        return None if wants_decimals(*matrices) else closed_form(work, matrices, self.players)

    def _covariance(self, blocks: Blocks) -> Matrix:
        ring, (scale, noise_scale) = blocks.ring, blocks.denominators
        square = ring.product(scale, scale) if self.discrete else scale
        parts = []
        for drift, noise in blocks.parts:
            pairs = list(combinations_with_replacement(range(len(drift)), 2))
            operator = [self._lyapunov_row(ring, drift, scale, pair, pairs) for pair in pairs]
            tops, bottom = solve(ring, operator, [-noise[i][j] for i, j in pairs])
            found = {pair: ring.product(t, square) for pair, t in zip(pairs, tops, strict=True)}
            span = range(len(drift))
            rows = [[found[min(i, j), max(i, j)] for j in span] for i in span]
            parts.append((rows, ring.product(bottom, noise_scale)))
        return blocks.joined(parts)

    def _lyapunov_row(
        self, ring: Ring, drift: Rows, scale: Poly, place: tuple[int, int], pairs: list[Any]
    ) -> list[Poly]:
        """How each entry of C enters one entry of the equation, cleared of denominators."""
        (i, j), row = place, dict.fromkeys(pairs, ring.zero)
        for k, left in enumerate(drift[i]):
            for m, right in enumerate(drift[j]):
                term = left * int(m == j) + right * int(k == i)
                if self.discrete:
                    term = dot(ring, [term, left], [scale, right])
                row[min(k, m), max(k, m)] += term
        return list(row.values())

    def _spectrum(self, blocks: Blocks) -> tuple[Matrix, Matrix]:
        """The real part, and the imaginary part over Im s, as functions of W = |s|^2."""
        ring, (scale, noise_scale), W = blocks.ring, blocks.denominators, blocks.variable
        real = -W / 2 if self.discrete else ring.zero
        imaginary_squared = W - real * real
        even, odd = _complex_powers(ring, scale, real, imaginary_squared, blocks.split.size)

        def at_s(series: list[Rows], powers: list[Poly]) -> Rows:
            """Scale times one part of a polynomial in s whose coefficients are matrices."""
            by_entry = (zip(*rows, strict=True) for rows in zip(*series, strict=True))
            return [
                [ring.product(dot(ring, list(entry), powers[:-1]), scale) for entry in row]
                for row in by_entry
            ]

        real_parts, imaginary_parts = [], []
        for drift, noise in blocks.parts:
            # G = (P + i Im(s) Q) / (a + i Im(s) b).
            determinant, adjugate = resolvent(ring, drift)
            P, Q = at_s(adjugate, even), at_s(adjugate, odd)
            a, b = dot(ring, determinant, even), dot(ring, determinant, odd)
            bottom = ring.product(dot(ring, [a, b], [a, b * imaginary_squared]), noise_scale)
            PDP, QDQ, QDP = (
                product(ring, product(ring, left, noise), transposed(right))
                for left, right in ((P, P), (Q, Q), (Q, P))
            )
            real_parts.append((_sum(PDP, QDQ, imaginary_squared), bottom))
            imaginary_parts.append((_sum(QDP, transposed(QDP), -ring.one), bottom))
        return blocks.joined(real_parts), blocks.joined(imaginary_parts)

    def _propagated(self, drift: Matrix, covariance: Matrix, lag: sympy.Expr) -> Any:
        """A function of a block of size 1 or 2 is linear in it. Its eigenvalues are mean +- gap."""
        mean = tidy([drift.trace() / drift.rows])[0]
        traceless = tidy_matrix(drift - mean * sympy.eye(drift.rows))
        gap = square_root(tidy([(traceless * traceless)[0, 0]])[0])
        if self.discrete:
            even, odd = _power_weights(1 + mean, gap, lag)
        else:
            even = sympy.exp(mean * lag) * sympy.cosh(gap * lag)
            odd = sympy.exp(mean * lag) * (sympy.sinh(gap * lag) / gap if gap else lag)
        return even * covariance + odd * tidy_matrix(traceless * covariance)


def _complex_powers(
    ring: Ring, scale: Poly, real: Poly, imaginary_squared: Poly, highest: int
) -> tuple[list[Poly], list[Poly]]:
    """The real parts of the powers of scale * s, and their imaginary parts over Im s."""
    even, odd = [ring.one], [ring.zero]
    for _ in range(highest):
        a, b = ring.product(even[-1], scale), ring.product(odd[-1], scale)
        even.append(a * real - b * imaginary_squared)
        odd.append(a + b * real)
    return even, odd


def _power_weights(mean: Any, gap: Any, lag: Any) -> tuple[Any, Any]:
    """Half the sum of (mean +- gap)^lag, and half their difference over the gap."""
    if not gap:
        return mean**lag, lag * mean ** sympy.Max(lag - 1, 0)
    if gap.has(sympy.I):
        turn = gap / sympy.I
        decay, angle = (mean**2 + turn**2) ** (lag / 2), sympy.atan2(turn, mean)
        return decay * sympy.cos(angle * lag), decay * sympy.sin(angle * lag) / turn
    upper, lower = (mean + gap) ** lag, (mean - gap) ** lag
    return (upper + lower) / 2, (upper - lower) / (2 * gap)


def _sum(first: Rows, second: Rows, weight: Poly) -> Rows:
    rows = zip(first, second, strict=True)
    return [[a + b * weight for a, b in zip(*pair, strict=True)] for pair in rows]


def _shift(blocks: Blocks) -> Matrix:
    """Solve F m = b, where b is the diagonal of the second matrix. Like players shift alike."""
    ring, (scale, push_scale), (drift, push) = blocks.ring, blocks.denominators, blocks.parts[0]
    tops, bottom = solve(ring, drift, [row[k] for k, row in enumerate(push)])
    bottom = ring.product(bottom, push_scale)
    own = [readable(ring.expression(ring.product(top, scale), bottom)) for top in tops]
    return Matrix(own * blocks.split.players)
