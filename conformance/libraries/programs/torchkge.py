"""Knowledge graphs: training three embedding models with negative sampling, and ranking links."""

from functools import partial

import numpy as np
import pandas as pd
import torchkge
from torchkge import models, sampling

from ._common import trained

PINS = ["torchkge==0.17.7"]
ADOPT = ["torchkge"]
NEEDS = ["pandas", "tqdm"]


def _train(make):
    facts = pd.DataFrame(
        np.random.randint([12, 12, 3], size=(60, 3)), columns=["from", "to", "rel"]
    )
    graph = torchkge.KnowledgeGraph(facts)
    model, margin = make(8, graph.n_ent, graph.n_rel), torchkge.MarginLoss(0.5)
    sampler = sampling.BernoulliNegativeSampler(graph)
    batch = graph.head_idx, graph.tail_idx, graph.relations
    result = trained(model, lambda: margin(*model(*batch, *sampler.corrupt_batch(*batch))))
    ranking = torchkge.LinkPredictionEvaluator(model, graph)
    ranking.evaluate(16, verbose=False)
    return result, ranking.mrr()


PROGRAMS = {
    name: partial(_train, getattr(models, f"{name}Model")) for name in ("TransE", "ComplEx", "HolE")
}
