"""The functions behind weight norm."""

from tests.table.rows import FLOAT, call, torch_row

torch_row("torch.norm_except_dim", lambda d: call(d.array((2, 3, 2)), 2, 1), FLOAT)
torch_row("torch._weight_norm", lambda d: call(d.array((2, 3, 2)), d.array((1, 3, 1)), 1), FLOAT)
