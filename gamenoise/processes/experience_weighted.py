"""Experience-weighted attraction learning at steady experience."""

from collections.abc import Mapping
from typing import ClassVar

from gamenoise.processes.learning import Learning
from gamenoise.processes.parameters import Parameter
from gamenoise.table import Table


class ExperienceWeighted(Learning):
    """`Learning` in which a strategy that was not played gets `delta` times its payoff.

    The steady experience divides every reinforcement alike, so it is part of beta.
    delta = 1 is `Learning`; delta = 0 reinforces only what was played.
    """

    parameters: ClassVar[Mapping[str, Parameter]] = {
        **Learning.parameters,
        "delta": Parameter("weight on forgone payoffs", high=1, per_player=True),
    }

    @property
    def name(self) -> str:
        return "experience-weighted attraction learning"

    @property
    def forgone_weight(self) -> Table:
        return self.table("delta")
