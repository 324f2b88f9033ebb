from .chains.distribution import Distribution as Distribution
from .chains.fixation import fixation_probability as fixation_probability
from .chains.stationary import rare_mutation_limit as rare_mutation_limit
from .chains.stationary import stationary_distribution as stationary_distribution
from .simulation.ensemble import Ensemble as Ensemble
from .simulation.ensemble import simulate as simulate
from .simulation.passage_result import PassageTime as PassageTime
