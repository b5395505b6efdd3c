"""Every public name of the top level but the dtypes. The modules behind them are private."""

from math import e as e, inf as inf, nan as nan, pi as pi
from typing import TYPE_CHECKING

# Not `from compat import ...`, which would ask the package for the names being loaded.
import compat.autograd as autograd
import compat.cuda as cuda
import compat.distributed as distributed
import compat.fft as fft
import compat.linalg as linalg
import compat.nn as nn
import compat.optim as optim
import compat.testing as testing
import compat.xpu as xpu
from compat._adopt.adopt import adopt as adopt
from compat._checkpoints.files import load as load, save as save
from compat._devices.accelerators import (
    best_device as best_device,
    device_count as device_count,
    device_properties as device_properties,
    synchronize as synchronize,
)
from compat._devices.amp import GradScaler as GradScaler, autocast as autocast
from compat._devices.placement import (
    default_device as default_device,
    device_of as device_of,
    set_default_device as set_default_device,
    to_device as to_device,
    use_device as use_device,
)
from compat._devices.spec import Device as Device
from compat._devices.streams import (
    Event as Event,
    Stream as Stream,
    current_stream as current_stream,
    use_stream as use_stream,
)
from compat._dtypes import default_dtype as default_dtype, set_default_dtype as set_default_dtype
from compat._errors import (
    BackendError as BackendError,
    CheckpointError as CheckpointError,
    CompatError as CompatError,
    CompatWarning as CompatWarning,
    DeviceError as DeviceError,
    GradError as GradError,
    UnsupportedError as UnsupportedError,
)
from compat._grad.backprop import backward as backward, grad as grad
from compat._grad.flags import (
    detach as detach,
    requires_grad as requires_grad,
    set_requires_grad as set_requires_grad,
    zero_grad as zero_grad,
)
from compat._grad.modes import (
    enable_grad as enable_grad,
    is_grad_enabled as is_grad_enabled,
    no_grad as no_grad,
    set_grad_enabled as set_grad_enabled,
)
from compat._interop.bridge import bridge as bridge
from compat._interop.convert import convert as convert
from compat._memory.oom import (
    is_oom as is_oom,
    retry_on_oom as retry_on_oom,
)
from compat._memory.stats import (
    empty_cache as empty_cache,
    max_memory_allocated as max_memory_allocated,
    max_memory_reserved as max_memory_reserved,
    mem_get_info as mem_get_info,
    memory_allocated as memory_allocated,
    memory_reserved as memory_reserved,
    memory_stats as memory_stats,
    memory_summary as memory_summary,
    reset_peak_memory_stats as reset_peak_memory_stats,
)
from compat._memory.tracking import track_memory as track_memory
from compat._ops.arithmetic import (
    floor_divide as floor_divide,
    nextafter as nextafter,
    pow as pow,
    remainder as remainder,
)
from compat._ops.checks import broadcast_shapes as broadcast_shapes
from compat._ops.complex_parts import conj as conj, imag as imag, real as real
from compat._ops.conversion import (
    asarray as asarray,
    assign as assign,
    contiguous as contiguous,
    data_ptr as data_ptr,
    from_dlpack as from_dlpack,
    to_numpy as to_numpy,
)
from compat._ops.copying import positive as positive
from compat._ops.creation import (
    arange as arange,
    empty as empty,
    empty_like as empty_like,
    eye as eye,
    full as full,
    full_like as full_like,
    linspace as linspace,
    ones as ones,
    ones_like as ones_like,
    zeros as zeros,
    zeros_like as zeros_like,
)
from compat._ops.datatypes import (
    __array_namespace_info__ as __array_namespace_info__,
    astype as astype,
    can_cast as can_cast,
    finfo as finfo,
    iinfo as iinfo,
    isdtype as isdtype,
    result_type as result_type,
)
from compat._ops.einsum import einsum as einsum
from compat._ops.elementwise import (
    abs as abs,
    acos as acos,
    acosh as acosh,
    add as add,
    asin as asin,
    asinh as asinh,
    atan as atan,
    atan2 as atan2,
    atanh as atanh,
    bitwise_and as bitwise_and,
    bitwise_invert as bitwise_invert,
    bitwise_left_shift as bitwise_left_shift,
    bitwise_or as bitwise_or,
    bitwise_right_shift as bitwise_right_shift,
    bitwise_xor as bitwise_xor,
    copysign as copysign,
    cos as cos,
    cosh as cosh,
    divide as divide,
    equal as equal,
    erf as erf,
    exp as exp,
    expm1 as expm1,
    greater as greater,
    greater_equal as greater_equal,
    hypot as hypot,
    isfinite as isfinite,
    isinf as isinf,
    isnan as isnan,
    less as less,
    less_equal as less_equal,
    log as log,
    log1p as log1p,
    log2 as log2,
    log10 as log10,
    logaddexp as logaddexp,
    maximum as maximum,
    minimum as minimum,
    multiply as multiply,
    negative as negative,
    not_equal as not_equal,
    reciprocal as reciprocal,
    rsqrt as rsqrt,
    sigmoid as sigmoid,
    sign as sign,
    signbit as signbit,
    sin as sin,
    sinh as sinh,
    sqrt as sqrt,
    square as square,
    subtract as subtract,
    tan as tan,
    tanh as tanh,
)
from compat._ops.indexing import (
    index_add as index_add,
    nonzero as nonzero,
    put_along_axis as put_along_axis,
    repeat as repeat,
    take as take,
    take_along_axis as take_along_axis,
)
from compat._ops.logic import (
    logical_and as logical_and,
    logical_not as logical_not,
    logical_or as logical_or,
    logical_xor as logical_xor,
)
from compat._ops.padding import pad as pad
from compat._ops.products import matmul as matmul, tensordot as tensordot, vecdot as vecdot
from compat._ops.random import (
    Generator as Generator,
    get_rng_state as get_rng_state,
    manual_seed as manual_seed,
    rand as rand,
    randint as randint,
    randn as randn,
    randperm as randperm,
    set_rng_state as set_rng_state,
)
from compat._ops.reductions import (
    all as all,
    allclose as allclose,
    any as any,
    argmax as argmax,
    argmin as argmin,
    count_nonzero as count_nonzero,
    cumulative_prod as cumulative_prod,
    cumulative_sum as cumulative_sum,
    diff as diff,
    logsumexp as logsumexp,
    max as max,
    mean as mean,
    min as min,
    prod as prod,
    std as std,
    sum as sum,
    var as var,
)
from compat._ops.rounding import ceil as ceil, floor as floor, round as round, trunc as trunc
from compat._ops.selection import clip as clip, where as where
from compat._ops.sets import (
    isin as isin,
    unique_all as unique_all,
    unique_counts as unique_counts,
    unique_inverse as unique_inverse,
    unique_values as unique_values,
)
from compat._ops.shapes import (
    broadcast_arrays as broadcast_arrays,
    broadcast_to as broadcast_to,
    concat as concat,
    expand_dims as expand_dims,
    flip as flip,
    matrix_transpose as matrix_transpose,
    meshgrid as meshgrid,
    moveaxis as moveaxis,
    permute_dims as permute_dims,
    reshape as reshape,
    roll as roll,
    split as split,
    squeeze as squeeze,
    stack as stack,
    tile as tile,
    tril as tril,
    triu as triu,
    unstack as unstack,
)
from compat._ops.sorting import (
    argsort as argsort,
    median as median,
    searchsorted as searchsorted,
    sort as sort,
    topk as topk,
)
from compat._ops.special import erfinv as erfinv
from compat._ops.torch_spellings import (
    cat as cat,
    clamp as clamp,
    device as device,
    from_numpy as from_numpy,
    gather as gather,
    index_select as index_select,
    permute as permute,
    tensor as tensor,
    unsqueeze as unsqueeze,
)
from compat._registry.dispatch import backend_of as backend_of, is_tensor as is_tensor
from compat._registry.loading import (
    Backend as Backend,
    available_backends as available_backends,
    register_backend as register_backend,
)
from compat._registry.selection import (
    get_backend as get_backend,
    set_backend as set_backend,
    use_backend as use_backend,
)

if TYPE_CHECKING:
    from compat._typing import Tensor as Tensor
else:
    from compat._registry.dispatch import Tensor as Tensor

newaxis = None
