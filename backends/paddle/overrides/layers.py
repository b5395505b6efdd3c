"""Has `to_static(full_graph=True)` run the layers that compute with sizes as they are.

Its rewriting would turn an unknown batch size into a traced value, where they expect -1.
"""

import paddle

from compat._models.layers import batchnorm, conv, reshaping, rnn

for _layer in (
    reshaping.Flatten,
    reshaping.Unflatten,
    batchnorm._InstanceNorm,
    conv._ConvTranspose,
    rnn.RNNBase,
):
    paddle.jit.not_to_static(_layer.forward)
