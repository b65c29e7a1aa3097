"""Epochs of Adam on the same network, rows and batch size."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from benchmarks.harness import Case
from prestruct_core.network.layout import Block, Layout

Work = Callable[[], float]  # returns the mean squared error that training reached
RATE = 0.003


@dataclass(frozen=True)
class Job:
    widths: tuple[int, int, int]
    batch: int
    batches: int
    epochs: int
    blocks: int = 1  # each with its share of the inputs, units and outputs

    def layout(self) -> Layout:
        inputs, units, outputs = self.widths
        reads, feeds = (np.arange(n).reshape(self.blocks, -1).tolist() for n in (inputs, outputs))
        blocks = (
            Block(tuple(r), tuple(f), (units // self.blocks,)) for r, f in zip(reads, feeds, strict=True)
        )
        return Layout(inputs, outputs, tuple(blocks))

    def rows(self) -> tuple[np.ndarray, np.ndarray]:
        rng, (first, last) = np.random.default_rng(0), self.layout().masks()
        x = rng.standard_normal((self.batch * self.batches, self.widths[0]))
        slopes = rng.standard_normal((len(first), last.shape[1])) * (first @ last)
        y = np.sin(x @ (slopes / np.linalg.norm(slopes, axis=0)))
        return x.astype(np.float32), (y + 0.3 * rng.standard_normal(y.shape)).astype(np.float32)


def cases() -> list[Case]:
    jobs = {
        "3-8-2, batch 100": (Job((3, 8, 2), 100, 10, 300), 75),
        "20-64-4, batch 128": (Job((20, 64, 4), 128, 40, 50), 6),
        "100-256-8 with a quarter of its weights, batch 256": (Job((100, 256, 8), 256, 40, 20, 4), 3),
    }
    return [
        Case(
            f"{job.epochs} epochs of Adam, {name}",
            partial(_ours, job),
            {"PyTorch": partial(_torch, job)}
            | ({"scikit-learn": partial(_scikit_learn, job)} if job.blocks == 1 else {}),
            lambda ours, theirs: ours < 1.15 * theirs,
            target,
            "tanh, float32; answers agree when our training error is at most 15% above the peer's",
        )
        for name, (job, target) in jobs.items()
    ]


def _ours(job: Job) -> Work:
    from prestruct_core.network.descent import Adam, Descent
    from prestruct_core.network.engine import Engine, Head, pack_rows

    (x, y), layout = job.rows(), job.layout()
    heads: list[Head] = [(1, "squared")] * layout.n_targets

    def work() -> float:
        rng, engine = np.random.default_rng(0), Engine(layout, heads, job.batch)
        start = rng.uniform(-1, 1, layout.n_parameters) / np.sqrt(job.widths[0] + job.widths[1])
        descent = Descent(engine, start, pack_rows(x.T, y.T, heads, np.ones(len(x))), Adam(RATE), rng)
        return float(2 * descent.run(job.epochs)[-1].mean() / len(heads))

    return work


def _torch(job: Job) -> Work:
    import torch
    from torch.nn.functional import linear, mse_loss

    x, y = map(torch.from_numpy, job.rows())
    masks = [torch.from_numpy(mask.T.copy()).float() for mask in job.layout().masks()]

    def layer(values: torch.Tensor, own: torch.nn.Linear, mask: torch.Tensor) -> torch.Tensor:
        return linear(values, own.weight * mask if job.blocks > 1 else own.weight, own.bias)

    def work() -> float:
        torch.manual_seed(0)
        first, last = (torch.nn.Linear(*mask.T.shape) for mask in masks)
        optimiser = torch.optim.Adam([*first.parameters(), *last.parameters()], RATE, fused=True)
        for _ in range(job.epochs):
            order, total = torch.randperm(len(x)), 0.0
            for inputs, truth in zip(x[order].split(job.batch), y[order].split(job.batch), strict=True):
                optimiser.zero_grad()
                loss = mse_loss(layer(layer(inputs, first, masks[0]).tanh(), last, masks[1]), truth)
                loss.backward()
                optimiser.step()
                total += loss.item()
        return total / job.batches

    return work


def _scikit_learn(job: Job) -> Work:
    from sklearn.neural_network import MLPRegressor

    x, y = job.rows()
    settings = {"batch_size": job.batch, "learning_rate_init": RATE, "alpha": 0, "random_state": 0}
    model = MLPRegressor(
        hidden_layer_sizes=job.widths[1],
        activation="tanh",
        max_iter=job.epochs,
        n_iter_no_change=job.epochs,
        **settings,
    )

    def work() -> float:
        with warnings.catch_warnings(action="ignore"):
            return float(2 * model.fit(x, y).loss_)

    return work
