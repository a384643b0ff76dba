"""Trains an unrolled gradient scheme for sparse-view CT, with the ray transform as a layer.

usage: learned_reconstruction.py [TRAINING STEPS]
"""

import sys
from importlib import import_module
from typing import Any

import tenspace as ts

torch = import_module("torch")

STAGES = 4

device = "cuda" if "cuda" in ts.devices() else "cpu"
images = ts.uniform_grid((32, 32), dtype="float32", device=device)
rays = ts.ray_transform(images, ts.ParallelBeam(ts.even_angles(10)))
project = rays.to_torch()
descend = (rays.H / ts.operator_norm(rays) ** 2).to_torch()


def random_phantom() -> Any:
    ellipses = [
        (value, (x - 0.5, y - 0.5), (0.1 + a / 3, 0.1 + b / 3), 3 * angle)
        for value, x, y, a, b, angle in torch.rand(4, 6).tolist()
    ]
    return torch.from_dlpack(ts.ellipse_phantom(images, ellipses))


def random_scans(count: int) -> tuple[Any, Any, Any]:
    """Phantoms, their noisy sinograms, and the filtered back-projections of those."""
    truth = torch.stack([random_phantom() for _ in range(count)])
    data = project(truth)
    data += 0.2 * torch.randn_like(data)
    starts = [torch.from_dlpack(ts.filtered_back_projection(rays, one)) for one in data]
    return truth, data, torch.stack(starts)


def reconstruct(stages: Any, data: Any, start: Any) -> Any:
    x = start
    for network in stages:
        step = descend(data - project(x))
        x = x + step + network(torch.stack([x, step], dim=1))[:, 0]
    return x


def main(steps: int) -> None:
    torch.manual_seed(0)
    nn = torch.nn
    stages = nn.ModuleList(
        nn.Sequential(nn.Conv2d(2, 8, 3, padding=1), nn.ReLU(), nn.Conv2d(8, 1, 3, padding=1))
        for _ in range(STAGES)
    ).to(device)
    optimizer = torch.optim.Adam(stages.parameters(), lr=5e-3)
    for _ in range(steps):
        truth, data, start = random_scans(4)
        optimizer.zero_grad()
        (reconstruct(stages, data, start) - truth).square().mean().backward()
        optimizer.step()

    truth, data, start = random_scans(16)
    with torch.no_grad():
        for name, result in [("FBP", start), ("learned", reconstruct(stages, data, start))]:
            print(f"{name}: relative error {(result - truth).norm() / truth.norm():.3f}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 300)
