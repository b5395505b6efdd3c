"""The differences from torch that are known, each with its reason."""

import re

_AT_NAN = "max.binary|min.binary|maximum|minimum|nextafter|special.i1e?|"
_AT_NAN += "nn.functional.([cs]?elu|softshrink|hardshrink|hardtanh|relu6)"

# Patterns of "entry [group] label kind: detail".
KNOWN = {
    rf"({_AT_NAN}) .* gradient . value at NaN|(\S+mish|digamma) .* expected nan, .* at -inf": (
        "where the result is NaN, the gradient is up to the framework's kernel"
    ),
    r"polar .* gradient 0 value: .* at (-|0.0,)": (
        "for a length of 0 or less, torch's gradient contradicts finite differences"
    ),
    r"(kthvalue|mode|msort|topk) .*(output 1|float16.* gradient 0) value": (
        "torch leaves open which of equal values it picks"
    ),
    r"digamma .* gradient 0 value: .*inf at -\d+\.0 ": "at a pole, torch's slope is rounding noise",
    r"nn.functional.poisson_nll_loss .* gradient 1 value: expected nan": (
        "at a target of 0, torch differentiates Stirling's term although it leaves it out"
    ),
    r"nn.(Transformer|Multihead|functional.multi_head|GRU)\w* .bfloat16.* gradient \d+ value": (
        "16-bit rounding grows through many steps, which wider dtypes get right"
    ),
    r"special.(log_ndtr|erfcx) .* gradient 0 value.*, got (?!nan).* at -?(\d{4}|\S+e\+|inf)": (
        "far out, torch's formula for the gradient cancels or overflows"
    ),
    r"signal.windows.kaiser .*: expected (0.0|nan)": "torch overflows at a beta of 100",
    r"(fmod|remainder|__rmod__) .float64.* gradient . value: .* at .*0\.001\b": (
        "torch rounds a quotient just below a whole number up, in the gradient but not in the value"
    ),
    r"as_strided_scatter .* gradient 0 value": (
        "torch's gradient contradicts finite differences: it goes to the overwritten elements"
    ),
    r"_segment_reduce.\w+ .* gradient 0 value: expected -": (
        "torch shares a gradient among equal extremes only if it is positive"
    ),
    r"special.zeta .* output 0 value: expected nan, got -?inf": (
        "torch adds two terms that overflow with opposite signs, of which one is far larger"
    ),
    r"special.zeta .* output 0 value: expected nan, got 0.0 at 1e\+20": (
        "torch's correction terms overflow, where the sum is 0"
    ),
    r"fft.ihfft[2n] .float32 out.* output 0 value: expected 0j": (
        "with one axis, torch leaves `out` unwritten"
    ),
}

# Entries that torch computes to single precision in float64 too. They are held to that.
INEXACT = {
    r"nn.functional.(celu|hardsigmoid)|nn.CELU|nn.Hardsigmoid": (
        "torch rounds a constant of the gradient to float32"
    ),
    r"special.bessel_[jy][01]": "torch has about six right digits, by SciPy's values",
}


def reason_for(text, patterns=KNOWN):
    return next((reason for pattern, reason in patterns.items() if re.match(pattern, text)), None)
