"""An `se_a` model of `deepmd.pt`: energies, forces, virials and the gradients of a force loss."""

import torch
from deepmd.env import SHARED_LIB_DIR

from ._common import with_gradients

try:
    from deepmd.pt.model.model import get_model
except RuntimeError:  # real torch refuses the wheel's operators, which are built for another one
    torch.ops.loaded_libraries.add(str((SHARED_LIB_DIR / "libdeepmd_op_pt.so").resolve()))
    from deepmd.pt.model.model import get_model

PINS = ["deepmd-kit==3.2.0", "einops==0.8.2", "e3nn==0.5.9", "opt-einsum-fx==0.1.4"]
ADOPT = ["deepmd", "e3nn", "opt_einsum_fx"]
NEEDS = [
    "array-api-compat",
    "dargs",
    "h5py",
    "lmdb",
    "mendeleev",
    "ml-dtypes",
    "msgpack",
    "mpich",
    "pyyaml",
    "scipy",
    "wcmatch",
]
HIGHER_ORDER = True


def _model():
    descriptor = {"sel": [8, 12], "rcut": 3.0, "rcut_smth": 0.5, "neuron": [4, 8], "axis_neuron": 2}
    return get_model(
        {
            "type_map": ["O", "H"],
            "descriptor": {"type": "se_e2_a", "seed": 1, **descriptor},
            "fitting_net": {"neuron": [8, 8], "seed": 1},
        }
    )


def _frames():
    box = 5 * torch.eye(3, dtype=torch.float64).reshape(1, 9).repeat(2, 1)
    types = torch.tensor([[0, 1, 1, 0, 1, 1]] * 2)
    return 5 * torch.rand(2, 6, 3, dtype=torch.float64), types, box


def energies_and_forces():
    return _model().eval()(*_frames(), do_atomic_virial=True)


def force_loss():
    model = _model()
    found = model(*_frames())
    loss = (found["force"] - torch.randn_like(found["force"])).square().mean()
    return with_gradients([loss, found["energy"]], model)
