"""`torch.distributions`: probability distributions, transforms and KL divergences."""

from compat.torch._modules import complete
from compat.torch.distributions import _divergences as _divergences
from compat.torch.distributions._base import (
    Distribution as Distribution,
    ExponentialFamily as ExponentialFamily,
)
from compat.torch.distributions._bounded import (
    ContinuousBernoulli as ContinuousBernoulli,
    VonMises as VonMises,
)
from compat.torch.distributions._categorical import (
    Categorical as Categorical,
    Multinomial as Multinomial,
    OneHotCategorical as OneHotCategorical,
    OneHotCategoricalStraightThrough as OneHotCategoricalStraightThrough,
)
from compat.torch.distributions._composite import (
    Independent as Independent,
    MixtureSameFamily as MixtureSameFamily,
    TransformedDistribution as TransformedDistribution,
)
from compat.torch.distributions._counts import (
    Bernoulli as Bernoulli,
    Binomial as Binomial,
    Geometric as Geometric,
    NegativeBinomial as NegativeBinomial,
    Poisson as Poisson,
)
from compat.torch.distributions._derived import (
    Gumbel as Gumbel,
    HalfCauchy as HalfCauchy,
    HalfNormal as HalfNormal,
    InverseGamma as InverseGamma,
    Kumaraswamy as Kumaraswamy,
    LogisticNormal as LogisticNormal,
    LogNormal as LogNormal,
    Pareto as Pareto,
    Weibull as Weibull,
)
from compat.torch.distributions._gamma_family import (
    Beta as Beta,
    Chi2 as Chi2,
    Dirichlet as Dirichlet,
    Exponential as Exponential,
    FisherSnedecor as FisherSnedecor,
    Gamma as Gamma,
)
from compat.torch.distributions._location_scale import (
    Cauchy as Cauchy,
    Laplace as Laplace,
    Normal as Normal,
    StudentT as StudentT,
    Uniform as Uniform,
)
from compat.torch.distributions._matrices import LKJCholesky as LKJCholesky, Wishart as Wishart
from compat.torch.distributions._multivariate import (
    LowRankMultivariateNormal as LowRankMultivariateNormal,
    MultivariateNormal as MultivariateNormal,
)
from compat.torch.distributions._scalar_maps import (
    AbsTransform as AbsTransform,
    AffineTransform as AffineTransform,
    CumulativeDistributionTransform as CumulativeDistributionTransform,
    ExpTransform as ExpTransform,
    PowerTransform as PowerTransform,
    SigmoidTransform as SigmoidTransform,
    SoftplusTransform as SoftplusTransform,
    TanhTransform as TanhTransform,
)
from compat.torch.distributions._vector_maps import (
    CorrCholeskyTransform as CorrCholeskyTransform,
    LowerCholeskyTransform as LowerCholeskyTransform,
    PositiveDefiniteTransform as PositiveDefiniteTransform,
    ReshapeTransform as ReshapeTransform,
    SoftmaxTransform as SoftmaxTransform,
    StickBreakingTransform as StickBreakingTransform,
)
from compat.torch.distributions.constraint_registry import (
    biject_to as biject_to,
    transform_to as transform_to,
)
from compat.torch.distributions.generalized_pareto import GeneralizedPareto as GeneralizedPareto
from compat.torch.distributions.kl import kl_divergence as kl_divergence, register_kl as register_kl
from compat.torch.distributions.relaxed_bernoulli import RelaxedBernoulli as RelaxedBernoulli
from compat.torch.distributions.relaxed_categorical import (
    RelaxedOneHotCategorical as RelaxedOneHotCategorical,
)
from compat.torch.distributions.transforms import (
    CatTransform as CatTransform,
    ComposeTransform as ComposeTransform,
    IndependentTransform as IndependentTransform,
    StackTransform as StackTransform,
    Transform as Transform,
    identity_transform as identity_transform,
)

__getattr__ = complete(__name__)
