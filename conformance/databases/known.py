"""The differences from torch that are known, each with its reason."""

import re

# Patterns of "entry [group] label kind: detail".
KNOWN = {
    r"(kthvalue|mode|topk) .* output 1 value": "torch leaves open which of equal values it names",
    r"as_strided_scatter .* gradient 0 value": (
        "torch's gradient contradicts finite differences: it goes to the overwritten elements"
    ),
    r"fft.ihfft[2n] .float32 out.* output 0 value: expected 0j": (
        "with one axis, torch leaves `out` unwritten"
    ),
    r"nn.functional.fractional_max_pool3d .b?float16": "torch places the windows in 16 bits",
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
