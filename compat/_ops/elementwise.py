"""The common elementwise functions in one place, for the code that is composed of them."""

from compat._ops.algebra import (
    abs as abs,
    add as add,
    copysign as copysign,
    divide as divide,
    hypot as hypot,
    multiply as multiply,
    negative as negative,
    reciprocal as reciprocal,
    rsqrt as rsqrt,
    sign as sign,
    sqrt as sqrt,
    square as square,
    subtract as subtract,
)
from compat._ops.bits import (
    bitwise_and as bitwise_and,
    bitwise_invert as bitwise_invert,
    bitwise_left_shift as bitwise_left_shift,
    bitwise_or as bitwise_or,
    bitwise_right_shift as bitwise_right_shift,
    bitwise_xor as bitwise_xor,
)
from compat._ops.comparisons import (
    equal as equal,
    greater as greater,
    greater_equal as greater_equal,
    isfinite as isfinite,
    isinf as isinf,
    isnan as isnan,
    less as less,
    less_equal as less_equal,
    not_equal as not_equal,
    signbit as signbit,
)
from compat._ops.exponentials import (
    exp as exp,
    expm1 as expm1,
    log as log,
    log1p as log1p,
    log2 as log2,
    log10 as log10,
    logaddexp as logaddexp,
    sigmoid as sigmoid,
)
from compat._ops.selection import maximum as maximum, minimum as minimum
from compat._ops.special import erf as erf, erfinv as erfinv
from compat._ops.trigonometry import (
    acos as acos,
    acosh as acosh,
    asin as asin,
    asinh as asinh,
    atan as atan,
    atan2 as atan2,
    atanh as atanh,
    cos as cos,
    cosh as cosh,
    sin as sin,
    sinh as sinh,
    tan as tan,
    tanh as tanh,
)
