"""Learning on a regular graph, around the state in which all players are alike."""

from gamenoise.symbolic.networks.homogeneous import HomogeneousTheory
from gamenoise.symbolic.networks.thresholds import CriticalRatio
from gamenoise.symbolic.typesetting.boxes import ABOUT, EQUALS, Scripts, name, row, word
from gamenoise.symbolic.typesetting.descriptions.notation import JACOBIAN, NOISE, SIZE
from gamenoise.symbolic.typesetting.writer import Writer


def describe_network(out: Writer, theory: HomogeneousTheory) -> None:
    out.introduce(theory.model)
    out.names.reserve([*theory.variables, theory.mu, theory.shared, *theory.degree.free_symbols])
    out.layout.probabilities |= {variable.name for variable in theory.variables}
    mu, degree = theory.mu, theory.degree
    out.say("In continuous time, a player with ", degree, " neighbours follows")
    out.statements(theory.node_equations)
    out.say("Players who start alike stay alike, and follow")
    out.statements(theory.equations)
    out.say("Their interior fixed point, for the map as for the flow, solves")
    out.statements(theory.conditions)
    out.explain(
        "A deviation along an eigenvector of the adjacency matrix, with the eigenvalue {mu}, has "
        "the following Jacobian in the flow. That of the map is larger by the identity.",
        mu=mu,
    )
    out.matrix(Scripts(JACOBIAN, out.box(mu)), theory.mode_jacobian)
    out.explain(
        "Two players with {shared} common neighbours see the same actions of these. {N} times the "
        "covariance of their steps in one update, where a player has {degree} in common with "
        "itself, is",
        shared=theory.shared,
        N=SIZE,
        degree=degree,
    )
    out.matrix(Scripts(NOISE, out.box(theory.shared)), theory.noise)
    if len(theory.variables) == 1:
        _thresholds(out, theory)


def describe_critical_ratio(out: Writer, ratio: CriticalRatio) -> None:
    out.explain(
        "The mode with the eigenvalue {mu} changes stability at {critical}, where the first "
        "strategy has the probability {x}.",
        mu=ratio.mu,
        critical=row(Scripts(name("r"), word("c")), EQUALS, out.box(ratio.value)),
        x=ratio.x,
    )


def _thresholds(out: Writer, theory: HomogeneousTheory) -> None:
    out.say("The mode ", theory.mu, " changes stability at the solution of")
    out.statements(theory.critical)
    out.say("The map also flips, with period 2, where")
    out.statements([theory.flip])
    if theory.degree != 1:
        out.say(
            "The extreme modes turn first. The largest eigenvalue is the degree, and on a large "
            "random regular graph the lowest is"
        )
        out.equations([(theory.mu, theory.large_graph_eigenvalue)], relation=ABOUT)
