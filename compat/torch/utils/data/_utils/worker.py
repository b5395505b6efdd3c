"""What a worker knows of itself."""

from compat._data.worker import WorkerInfo as WorkerInfo, get_worker_info as get_worker_info
from compat.torch._modules import complete

__getattr__ = complete(__name__)
