"""Holds `compat.torch` to the test databases in the torch wheel: op_db, module_db and optim_db."""

import os

os.environ.setdefault("OMP_NUM_THREADS", "1")  # a thread pool does not survive a fork
