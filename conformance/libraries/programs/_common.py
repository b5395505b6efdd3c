"""What the programs share. Like them it is plain torch code, and is adopted."""

import torch


def seed():
    torch.manual_seed(0)


def _tensors(tree):
    if isinstance(tree, dict):
        tree = list(tree.values())
    if isinstance(tree, (list, tuple)):
        return [x for branch in tree for x in _tensors(branch)]
    return [tree] if isinstance(tree, torch.Tensor) else []


def _weighted_sum(x):
    """Unequal weights, since the plain sum of a softmax or a norm has no gradient."""
    x = torch.view_as_real(x) if x.is_complex() else x
    return (x * torch.cos(torch.arange(x.numel(), dtype=x.dtype)).reshape(x.shape)).sum()


def with_gradients(outputs, *sources):
    """Return `outputs` with their gradients for each source: a tensor, or a module's parameters."""
    sum(_weighted_sum(x) for x in _tensors(outputs) if x.requires_grad).backward()
    gradients = {}
    for index, source in enumerate(sources):
        named = source.named_parameters() if isinstance(source, torch.nn.Module) else [("", source)]
        gradients.update({f"{index} {name}": x.grad for name, x in named})
    return {"outputs": outputs, "gradients": gradients}


def through(function, *inputs):
    """Return the result of a function or module, with gradients for all that is floating."""
    leaves = [x.requires_grad_() for x in _tensors(inputs) if x.is_floating_point()]
    modules = [function] if isinstance(function, torch.nn.Module) else []
    return with_gradients(function(*inputs), *leaves, *modules)


def trained(model, loss, steps=3, lr=0.05):
    """Return the losses of a few steps of SGD on `loss()`, the last gradients and the weights."""
    optimizer, losses = torch.optim.SGD(model.parameters(), lr=lr, momentum=0.9), []
    for _ in range(steps):
        optimizer.zero_grad()
        losses.append(loss())
        losses[-1].backward()
        optimizer.step()
    gradients = {name: x.grad for name, x in model.named_parameters()}
    return {"losses": losses, "gradients": gradients, "weights": weights(model)}


def weights(model):
    """All parameters as one vector, since a bias that stays zero on paper is rounding noise."""
    return torch.cat([x.detach().flatten() for x in model.parameters()])
