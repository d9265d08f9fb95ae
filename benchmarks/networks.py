"""The two ready models on the bundled Fashion-MNIST, beside PyTorch with the same network, batches and steps."""

import numpy as np
from baselines import seconds
from results import Results

from losslab.core.io.opening import open_scene
from losslab.core.ml.convolution import Convolution, FractionalMaxPool, Reshape
from losslab.core.ml.layers import Linear, ReLU
from losslab.core.ml.residual import Residual
from losslab.core.scene import layers
from losslab.core.training import fit, metrics
from losslab.core.training.descent import draws


def in_pytorch(model, torch):
    """Return the same layers, with the same first weights."""
    nn = torch.nn

    def holding(module, W, b):
        module.load_state_dict({"weight": torch.tensor(W), "bias": torch.tensor(b)})
        return module

    def dense(W, b):
        return holding(nn.Linear(*W.shape[::-1]), W, b)

    class Block(nn.Sequential):
        def forward(self, x):
            return x + super().forward(x)

    modules, picture = [], None
    for layer in model.layers:
        match layer:
            case Reshape(shape=(height, width, channels)):
                modules.append(nn.Unflatten(1, (channels, height, width)))  # there is one channel, so no reordering
            case Reshape():
                modules.append(nn.Flatten())
            case Convolution(W, b, size):
                filters, picture = W.reshape(len(W), size, size, -1).transpose(0, 3, 1, 2), len(W)
                modules.append(holding(nn.Conv2d(filters.shape[1], len(W), size), filters, b))
            case FractionalMaxPool(ratio):
                modules.append(nn.FractionalMaxPool2d(2, output_ratio=1 / ratio + 1e-6))
            case Residual(W1, b1, W2, b2):
                modules.append(Block(dense(W1, b1), nn.ReLU(), dense(W2, b2)))
            case Linear(W, b):  # PyTorch flattens a picture channel by channel
                W, picture = W.reshape(len(W), -1, picture or 1).swapaxes(1, 2).reshape(W.shape), None
                modules.append(dense(W, b))
            case ReLU():
                modules.append(nn.ReLU())
    return nn.Sequential(*modules)


def pytorch_run(scene, x, y, torch):
    network, settings = in_pytorch(scene.model, torch), scene.optimizer
    weights, biases = ([each for each in network.parameters() if (each.ndim > 1) == flag] for flag in (True, False))
    groups = [{"params": weights, "weight_decay": 2 * scene.objective.lambda_}, {"params": biases}]
    optimizer = torch.optim.SGD(groups, settings.step_size, momentum=0.9)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, settings.step_share)
    for _, rows in zip(range(settings.iterations), map(torch.from_numpy, draws(scene)), strict=False):
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(network(x[rows]), y[rows]).backward()
        optimizer.step()
        schedule.step()
    return network


def compare(results: Results, name: str, scene, target: float, least: float, torch) -> None:
    data, ours, theirs = scene.data, [], []
    x, x_test = (torch.tensor(data.x(rows), dtype=torch.float32) for rows in (data.parts.train, data.parts.test))
    y, y_test = (data.dataset.y[rows].astype(np.int64) for rows in (data.parts.train, data.parts.test))
    baseline = seconds(lambda: theirs.append(pytorch_run(scene, x, torch.tensor(y), torch)), 2)
    results.faster(name, seconds(lambda: ours.append(fit.fit(scene).scene), 2), baseline, target, "s")
    with torch.no_grad():
        their_errors = np.mean(theirs[-1](x_test).argmax(dim=1).numpy() != y_test)
    errors = 1 - metrics.metrics_of(ours[-1], "test").accuracy
    results.at_most(f"{name}: test errors", 100 * errors, 100 - least, "%", f"PyTorch makes {their_errors:.1%}")


def measure(results: Results, cifar: str) -> None:
    try:
        import torch
    except ImportError:
        print("The networks are skipped, because PyTorch is not installed.")
        return
    scene = open_scene("fashion-mnist")
    compare(results, "A residual network", layers.with_ready(scene, "residual"), 2, 85, torch)
    conv = layers.set_hidden(layers.with_ready(scene, "conv"), fractional_pooling=True)
    compare(results, "A convolutional network with fractional pooling", conv, 1, 87, torch)
