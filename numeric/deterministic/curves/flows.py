"""The curves of fixed points of a flow that varies with a parameter, and the modes along them."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from gamenoise.numeric.deterministic.equations.derivatives import STEP, second_derivative
from gamenoise.numeric.deterministic.equations.dynamics import Dynamics
from gamenoise.numeric.deterministic.equations.models import Varying
from gamenoise.numeric.deterministic.equations.simplices import Matrix
from gamenoise.numeric.deterministic.linear.growth import Leading, rates
from gamenoise.numeric.deterministic.zeros.newton import solve
from gamenoise.solvers.bifurcations import Crossing, Kind, Modes, Watcher
from gamenoise.solvers.continuation import Curves, Node, bordered
from gamenoise.solvers.newton import ROUNDING
from gamenoise.table import Floats

# A smaller probability is none: along a curve, and at a start that is a multiple zero.
_ABSENT, _TRACE = 1e-12, 1e-5
# A singular value, or a quadratic term, below this share of its neighbours is zero.
_NIL = 1e-7
# How far from a branch point the other curves are looked for, and may be found.
_SWITCH, _FURTHEST = 0.02, 0.4
# The parameter stays put along a curve whose tangent has less than this of it.
_UPRIGHT = 1e-11


class FlowCurves(Curves):
    """The fixed points of `flows(value)`."""

    def __init__(self, flows: Varying, low: float, high: float, unit: float, stride: float) -> None:
        self.flows, self._last = flows, flows(high)
        self.space = self._last.space
        super().__init__(self._last.logit[self.space.free].tolist(), low, high, unit, stride)

    def state(self, place: Floats) -> Floats:
        return self._last.state(place[..., :-1])

    def linearised(self, place: Floats, normal: Floats) -> tuple[Floats, Floats, float]:
        flow, x, drift, slope = self._evaluated(place)
        if normal[-1] and self._is_still(flow, drift, slope, place[-1]):
            # This is a branch however singular the Jacobian is, and no step can stray from it.
            return 0 * place, np.append(0 * drift, 1 / normal[-1]), np.sign(normal[-1])
        if self.space.large:
            return _sparse_bordered(flow.jacobian(x), slope, normal, drift)
        jacobian, drift = self._kept_on_face(flow, x, drift)
        return bordered(jacobian, slope, normal, drift)

    def is_on_one(self, place: Floats) -> bool:
        """Whether a fixed point is on a single curve, and not in a family of more dimensions."""
        if self.is_interior:
            return True
        flow, x, drift, slope = self._evaluated(place)
        jacobian = self._kept_on_face(flow, x, drift)[0]
        slopes = np.column_stack((jacobian, slope / self.weights(place)[-1]))
        sizes = np.linalg.svd(slopes, compute_uv=False)
        is_regular = sizes[-1] > _NIL * min(sizes[0], flow.scale)
        return bool(is_regular) or self._is_still(flow, drift, slope, place[-1])

    def is_upright(self, node: Node) -> bool:
        """Whether the parameter stays put, so that the curve is a family at this one value."""
        return self.progress(node) < _UPRIGHT

    def offshoots(self, crossing: Crossing) -> Iterator[Node]:
        """Nodes of the other curves through a branch point."""
        count, place = len(crossing.directions), crossing.place
        if not count:
            return
        mixtures = np.vstack((np.eye(count), -np.eye(count)))
        if count > 1:
            drawn = np.random.default_rng(0).normal(size=(8 * count, count))
            mixtures = np.vstack((mixtures, drawn))
        for aside in mixtures @ crossing.directions:
            # In a plane that the known curve runs along, only another curve can be met.
            aside -= crossing.tangent * (self.normal(place, crossing.tangent) @ aside)
            aside *= _SWITCH / self.distance(place, place + aside)
            normal = self.normal(place, aside)
            node = self.corrected(place + aside, normal, patient=True)
            if node and not (self.is_interior or self.space.large):
                node = self.corrected(self._on_face(node.place), normal)
            if node and self.holds(node.place) and self.distance(place, node.place) < _FURTHEST:
                yield node

    def _on_face(self, place: Floats) -> Floats:
        """Without the traces that Newton's method leaves of a neutral strategy that is absent."""
        flow, x = self.flows(place[-1]), self.state(place)
        absent = flow.invariant & ~flow.logit & (abs(x) < _TRACE)
        traces = np.linalg.pinv(self.space.embedding[absent]) @ x[absent]
        moved: Floats = place - np.append(traces, 0)
        return moved

    def _kept_on_face(self, flow: Dynamics, x: Floats, drift: Floats) -> tuple[Floats, Floats]:
        """The Jacobian and the drift if absent strategies decayed; neutral, they are singular."""
        jacobian = flow.jacobian(x)
        if self.is_interior:
            return jacobian, drift
        absent = flow.invariant & ~flow.logit & (abs(x) < _ABSENT)
        rows = self.space.embedding[absent]
        back = np.linalg.pinv(rows)
        return (
            jacobian - back @ (rows @ jacobian + flow.scale * rows),
            drift - back @ (rows @ drift + flow.scale * x[absent]),
        )

    def _evaluated(self, place: Floats) -> tuple[Dynamics, Floats, Floats, Floats]:
        """The flow, the state, the drift and its derivative by the parameter."""
        x = self.state(place)
        drift = self.flows(place[-1] + 1j * STEP).balance(place[:-1], x)
        return self.flows(place[-1]), x, drift.real, drift.imag / STEP

    def _is_still(self, flow: Dynamics, drift: Floats, slope: Floats, value: float) -> bool:
        change = max(self.unit, abs(value)) * abs(slope).max()
        return bool(max(abs(drift).max(), change) <= ROUNDING * flow.scale)


class FlowWatcher(Watcher):
    """The modes of `dynamics(value)`, which is the flow of the curves or a map that has it."""

    curves: FlowCurves

    def __init__(self, curves: FlowCurves, dynamics: Varying) -> None:
        super().__init__(curves, dynamics(curves.high).time == "discrete", curves.space.large)
        self.dynamics, self._leading = dynamics, Leading()

    def modes(self, place: Floats) -> Modes:
        dynamics = self.dynamics(place[-1])
        eigenvalues = self._leading(dynamics, self.curves.state(place))
        return Modes(eigenvalues, rates(eigenvalues, dynamics.time), dynamics.scale)

    def branching(self, crossing: Crossing, repeats: int, speed: float) -> Crossing:
        dynamics, y = self.dynamics(crossing.place[-1]), crossing.place[:-1]
        left, right = self._null_vectors(dynamics, y, repeats)
        crossing = crossing._replace(
            kind=_kind(dynamics, y, left, right, speed), directions=np.pad(right, [(0, 0), (0, 1)])
        )
        may_be_family = crossing.kind == "pitchfork" and not self.sparse
        if may_be_family and any(map(self.curves.is_upright, self.curves.offshoots(crossing))):
            return crossing._replace(kind="branch point")
        return crossing

    def _null_vectors(self, dynamics: Dynamics, y: Floats, least: int) -> tuple[Floats, Floats]:
        """The left and the right ones of the Jacobian, as rows."""
        jacobian = dynamics.jacobian(dynamics.state(y))
        if self.sparse:
            return self._leading.mode(jacobian.T), self._leading.mode(jacobian)
        left, sizes, right = np.linalg.svd(jacobian)
        null = sizes <= max(sizes[-least], _NIL * min(sizes[0], dynamics.scale))
        return left.T[null], right[null]


def _kind(dynamics: Dynamics, y: Floats, left: Floats, right: Floats, speed: float) -> Kind:
    """Two curves cross. Without a quadratic term along the null mode, the other one turns back."""
    # The left and the right vector of a defective eigenvalue are at right angles.
    if len(right) != 1 or abs(overlap := left[0] @ right[0]) < 10 * _NIL:
        return "branch point"
    longest = abs(right).max()
    bend = left[0] @ second_derivative(dynamics.drift, y, right / longest)[0] * longest / overlap
    rounding = 1e-10 * dynamics.scale  # that of a second derivative
    return "transcritical" if abs(bend) > _NIL * speed + rounding else "pitchfork"


def _sparse_bordered(
    jacobian: Matrix, slope: Floats, normal: Floats, drift: Floats
) -> tuple[Floats, Floats, float]:
    """`bordered` without a determinant: the sign is that of the heading."""
    border = normal[np.newaxis] * (np.linalg.norm(slope) or 1) / np.linalg.norm(normal)
    blocks: list[list[Matrix]] = [
        [jacobian, slope[:, np.newaxis]],
        [border[:, :-1], border[:, -1:]],
    ]
    matrix: Matrix = sparse.block_array(blocks, format="csr")
    change, tangent = solve(matrix, np.append(drift, 0)), solve(matrix, np.append(0 * drift, 1))
    return change, tangent, np.sign(normal[-1])
