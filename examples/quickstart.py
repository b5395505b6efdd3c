# /// script
# dependencies = ["scikit-learn"]
# ///
"""Train a small network on handwritten digits, on whichever framework is present.

The data is the UCI "Optical Recognition of Handwritten Digits" set by E. Alpaydin and C. Kaynak,
which scikit-learn ships.
"""

import argparse
import json
from pathlib import Path

from sklearn.datasets import load_digits

import compat
from compat.nn import functional

EPOCHS, BATCH, HIDDEN, RATE = 30, 64, 64, 0.3
TRAINING_IMAGES = 1400


def make_layer(inputs, outputs, generator):
    weight = compat.randn((outputs, inputs), generator=generator) * inputs**-0.5
    return {"weight": weight, "bias": compat.zeros(outputs)}


def predict(layers, images):
    hidden = compat.tanh(functional.linear(images, **layers[0]))
    return functional.linear(hidden, **layers[1])


def loss_of(layers, images, labels):
    return functional.cross_entropy(predict(layers, images), labels)


def train():
    """Return the mean loss of each epoch, and the accuracy on images held out."""
    generator = compat.Generator(0)  # the same numbers on every framework and device
    digits = load_digits()
    images = compat.asarray(digits.data / 16, dtype=compat.float32)
    labels = compat.asarray(digits.target, dtype=compat.int64)
    order = compat.randperm(len(digits.target), generator=generator)
    training, test = compat.split(order, size=TRAINING_IMAGES)

    def examples(rows):
        return compat.take(images, rows, axis=0), compat.take(labels, rows)

    layers = [make_layer(64, HIDDEN, generator), make_layer(HIDDEN, 10, generator)]
    loss_and_gradients = compat.autograd.value_and_grad(loss_of)
    losses = []
    for epoch in range(1, EPOCHS + 1):
        shuffled = compat.take(training, compat.randperm(TRAINING_IMAGES, generator=generator))
        batch_losses = []
        for rows in compat.split(shuffled, size=BATCH):
            loss, gradients = loss_and_gradients(layers, *examples(rows))
            for layer, gradient in zip(layers, gradients, strict=True):
                for name, value in layer.items():
                    compat.assign(value, value - RATE * gradient[name])
            batch_losses.append(loss)
        losses.append(float(compat.mean(compat.stack(batch_losses))))
        if epoch == 1 or epoch % 5 == 0:
            print(f"epoch {epoch:2}  loss {losses[-1]:.5f}")

    test_images, test_labels = examples(test)
    guesses = compat.argmax(predict(layers, test_images), axis=1)
    return losses, float(compat.mean(compat.equal(guesses, test_labels)))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--device", help="such as cpu or cuda:1 (default: the best one present)")
    parser.add_argument("--results", type=Path, help="also write the results to this JSON file")
    arguments = parser.parse_args()

    backend = compat.get_backend()
    with compat.use_device(arguments.device or compat.best_device()) as device:
        print(f"backend: {backend.name} {backend.version}")
        print(f"device: {device}")
        losses, accuracy = train()
    released = compat.empty_cache(device)
    print(f"test accuracy: {accuracy:.2%}")
    print(f"memory released: {released / 2**20:.2f} MiB")

    if arguments.results:
        results = {
            "backend": f"{backend.name} {backend.version}",
            "device": str(device),
            "losses": losses,
            "accuracy": accuracy,
            "released": released,
        }
        arguments.results.write_text(json.dumps(results))


if __name__ == "__main__":
    main()
