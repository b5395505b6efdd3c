"""Makes the checkout's `backends/` folder importable as `compat.backends`.

A wheel holds that folder in place of this file.
"""

import os

__path__ = [os.path.join(os.path.dirname(os.path.dirname(os.path.abspath(__file__))), "backends")]
