"""An adapter that was written for the first release keeps working."""

from tests.helpers import ROOT, run_script


def test_a_whole_adapter_passes_the_table():
    code = """
        import random, compat
        from tests import first_adapter
        from tests.table import ROWS, Draw
        from tests.table.checks import check_values
        import json
        compat.register_backend("numpy", lambda: first_adapter)
        compat.set_backend("numpy")
        released = set(json.load(open("tests/public_api.json"))) - {"compat.erfinv"}
        names = [n for n in ROWS if f"compat.{n}" in released and not n.startswith("nn.")]
        for name in [*names, "nn.functional.softmax", "nn.functional.conv2d"]:
            for dtype in {"float64"} & set(ROWS[name].dtypes):
                check_values(ROWS[name], Draw(random.Random(0), dtype, smooth=True))
        print(len(names))
    """
    assert int(run_script(code, cwd=ROOT)) > 170


def test_a_kernel_of_a_composed_function_is_enough():
    code = """
        import numpy as np, compat
        from tests import first_adapter as whole
        from types import SimpleNamespace
        some = {key: getattr(whole, key) for key in ("native", "TYPES", "FLOATS", "dtypes", "nn")}
        adapter = SimpleNamespace(**some, reductions=SimpleNamespace(var=whole.reductions.var))
        compat.register_backend("numpy", lambda: adapter)
        compat.set_backend("numpy")
        x, F = np.array([-1.0, 3.0]), compat.nn.functional
        print(compat.var(x, correction=1), F.relu(x), F.softmax(x * 0, -1))
    """
    assert run_script(code, cwd=ROOT) == "8.0 [0. 3.] [0.5 0.5]"
