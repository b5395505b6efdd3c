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
    r"nn.functional.(celu|hardsigmoid) .float64.* gradient 0 value:": (
        "torch rounds a constant of the gradient to float32"
    ),
    r"special.bessel_[jy][01] .float64.* output 0 value:": (
        "torch has seven right digits, by SciPy's values"
    ),
    r"nn.functional.fractional_max_pool3d .b?float16": "torch places the windows in 16 bits",
}


def reason_for(text):
    return next((reason for pattern, reason in KNOWN.items() if re.match(pattern, text)), None)
