"""Random arrays, drawn on the GPU by a seeded counter-based generator."""

from ...lazy import explain_missing_names
from .generator import Generator, default_rng
from .shared import rand, randint, randn, seed
from .shared import shared_generator as _shared

beta = _shared.beta
binomial = _shared.binomial
chisquare = _shared.chisquare
choice = _shared.choice
dirichlet = _shared.dirichlet
exponential = _shared.exponential
gamma = _shared.gamma
geometric = _shared.geometric
gumbel = _shared.gumbel
integers = _shared.integers
laplace = _shared.laplace
logistic = _shared.logistic
lognormal = _shared.lognormal
multivariate_normal = _shared.multivariate_normal
normal = _shared.normal
permutation = _shared.permutation
poisson = _shared.poisson
random = _shared.random
shuffle = _shared.shuffle
standard_cauchy = _shared.standard_cauchy
standard_exponential = _shared.standard_exponential
standard_normal = _shared.standard_normal
standard_t = _shared.standard_t
uniform = _shared.uniform

__all__ = [
    "Generator",
    "beta",
    "binomial",
    "chisquare",
    "choice",
    "default_rng",
    "dirichlet",
    "exponential",
    "gamma",
    "geometric",
    "gumbel",
    "integers",
    "laplace",
    "logistic",
    "lognormal",
    "multivariate_normal",
    "normal",
    "permutation",
    "poisson",
    "rand",
    "randint",
    "randn",
    "random",
    "seed",
    "shuffle",
    "standard_cauchy",
    "standard_exponential",
    "standard_normal",
    "standard_t",
    "uniform",
]

explain_missing_names(__name__, "numpy.random")
