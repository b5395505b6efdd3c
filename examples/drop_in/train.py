"""Train a network to tell which way the stripes of a noisy image run."""

import math

import torch
from model import Net
from torch import nn
from torch.utils.data import DataLoader, TensorDataset, random_split

CLASSES, EPOCHS = 4, 5


def stripes(count):
    labels = torch.randint(CLASSES, (count,))
    angles = (labels * math.pi / CLASSES)[:, None, None]
    rows, columns = torch.meshgrid(torch.arange(8), torch.arange(8), indexing="ij")
    phases = torch.rand(count, 1, 1) * 2 * math.pi
    images = torch.sin(1.5 * (rows * angles.cos() + columns * angles.sin()) + phases)
    images += 0.5 * torch.randn_like(images)
    images[images.abs() < 0.1] = 0
    return TensorDataset(images.unsqueeze(1), labels)


def main():
    torch.manual_seed(0)
    device = torch.accelerator.current_accelerator() if torch.accelerator.is_available() else "cpu"
    training, held_out = random_split(stripes(1000), [0.8, 0.2])
    model = Net(CLASSES).to(device)
    optimizer = torch.optim.AdamW(model.parameters(), lr=0.01)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, EPOCHS)
    criterion = nn.CrossEntropyLoss()

    for epoch in range(1, EPOCHS + 1):
        total = 0.0
        for images, labels in DataLoader(training, batch_size=50, shuffle=True):
            loss = criterion(model(images.to(device)), labels.to(device))
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            total += loss.item() * len(labels)
        schedule.step()
        print(f"loss, epoch {epoch}: {total / len(training):.6f}")

    model.eval()
    right = 0
    with torch.no_grad():
        for images, labels in DataLoader(held_out, batch_size=100):
            right += (model(images.to(device)).argmax(dim=1).cpu() == labels).sum().item()
    print(f"test accuracy: {right / len(held_out):.2%}")


if __name__ == "__main__":
    main()
