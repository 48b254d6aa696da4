#!/usr/bin/env python3
"""The quickest PyTorch that we can write for many fits on one GPU, at the papers' shapes, on random data.

The models are stacked into batched TF32 products and share each batch. Widths are rounded up to multiples of four,
which cuBLAS needs for its quickest kernels. The loss and Adam are compiled, and a step is one CUDA graph.
Prints one JSON line: the seconds that a whole fit costs, from the pace of its steps.
"""

import argparse
import json
import time
from collections.abc import Callable
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

Layer = tuple[Tensor, Tensor]


class Stack:
    """The weights of all the models, with Adam."""

    def __init__(self, args: argparse.Namespace, rate: float, l2: float = 0) -> None:
        self.models, self.rate, self.l2, self.compiled = args.models, rate, l2, not args.eager
        self.weights: list[Tensor] = []
        self.l1: list[float] = []

    def matrix(self, rows: int, cols: int, sd: float, l1: float = 0) -> Tensor:
        self.weights.append((torch.randn(self.models, rows, cols) * sd).requires_grad_())
        self.l1.append(l1)
        return self.weights[-1]

    def layers(self, *widths: int, l1: float = 0) -> list[Layer]:
        shapes = zip(widths, widths[1:])
        return [(self.matrix(i, o, (2 / (i + o)) ** 0.5, l1), self.matrix(1, o, 0)) for i, o in shapes]

    def compile(self, function: Callable[..., Any]) -> Callable[..., Any]:
        return torch.compile(function, dynamic=False) if self.compiled else function

    def trainer(self, loss_of: Callable[[Tensor], Tensor], samples: int, batch: int) -> Callable[[], object]:
        moments = [(torch.zeros_like(w), torch.zeros_like(w)) for w in self.weights]
        steps = torch.zeros(())

        def adam(gradients: tuple[Tensor, ...]) -> None:
            correction = (1 - 0.999 ** steps.add_(1)).sqrt()
            rate = self.rate * correction / (1 - 0.9**steps)
            for w, g, (m, v), l1 in zip(self.weights, gradients, moments, self.l1):
                g = g + self.l2 * w + l1 * w.sign()
                w.sub_(rate * m.lerp_(g, 0.1) / (v.lerp_(g * g, 0.001).sqrt() + 1e-8 * correction))

        loss, update = self.compile(loss_of), self.compile(adam)

        def step() -> None:
            gradients = torch.autograd.grad(loss(torch.randint(samples, (batch,))), self.weights)
            with torch.no_grad():
                update(gradients)

        return step


def seconds(work: Callable[[], object], repeats: int = 20) -> float:
    """For one call, replayed as a CUDA graph."""
    stream = torch.cuda.Stream()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        work()
        work()
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph, stream=stream):
        work()
    laps = []
    for _ in range(3):
        start = time.perf_counter()
        for _ in range(repeats):
            graph.replay()
        torch.cuda.synchronize()
        laps.append((time.perf_counter() - start) / repeats)
    return min(laps)


def through(layers: list[Layer], h: Tensor, activate_last: bool = False) -> Tensor:
    for i, (w, b) in enumerate(layers):
        h = torch.bmm(h.expand(len(w), *h.shape[-2:]), w) + b
        if activate_last or i + 1 < len(layers):
            h = F.elu(h)
    return h


def cross_entropy(logits: Tensor, targets: Tensor) -> Tensor:
    return (F.softplus(logits) - targets * logits).sum()


def rinn(args: argparse.Namespace) -> float:
    samples, inputs, outputs, hidden, depth, batch, l1 = 4587, 372, 5260, 52, 8, 135, 5e-6
    x, y = torch.rand(samples, inputs) < 0.04, torch.rand(samples, outputs) < 0.3
    stack = Stack(args, 1e-3)
    feeds = [stack.layers(inputs, hidden, l1=l1) for _ in range(depth)]
    steps = [stack.matrix(hidden, hidden, 0.07, l1) for _ in range(depth - 1)]
    last = stack.layers(hidden, outputs, l1=l1)

    class Loss(torch.autograd.Function):
        """Only the gradient is needed, so the logits are overwritten with it."""

        @staticmethod
        def forward(context: Any, logits: Tensor, targets: Tensor) -> Tensor:
            context.save_for_backward((logits.sigmoid() - targets.float()) / (batch * outputs))
            return logits.new_zeros(())

        @staticmethod
        def backward(context: Any, _: Tensor) -> tuple[Tensor, None]:
            return context.saved_tensors[0], None

    def loss(rows: Tensor) -> Tensor:
        own = x[rows].float()
        h = F.softplus(through(feeds[0], own))
        for feed, v in zip(feeds[1:], steps):
            h = F.softplus(through(feed, own) + torch.bmm(h, v))
        return Loss.apply(through(last, h), y[rows])

    return 303 * (samples // batch) * seconds(stack.trainer(loss, samples, batch))


def cevae(args: argparse.Namespace) -> float:
    samples, training, held, width, latent = 861, 603, 86, 200, 20
    x, y = (torch.rand(samples, width) < 0.03).float(), torch.randn(samples, 1)
    m = torch.rand(args.models, samples, 1) < 0.1
    stack = Stack(args, 1e-3, 1e-4)
    px, pm = stack.layers(latent, width, width, width, width), stack.layers(latent, width, 1)
    qm, qy_trunk, qz_trunk = (stack.layers(width, width, last) for last in (1, width, width))
    from_y = stack.matrix(1, width, 0.07)
    qy, qz, py = (
        [stack.layers(*widths) for _ in range(2)]
        for widths in ((width, width, 1), (width, width, 2 * latent), (latent, width, width, width, 1))
    )

    def twin(arms: list[list[Layer]], h: Tensor, treated: Tensor) -> Tensor:
        return torch.where(treated, through(arms[1], h), through(arms[0], h))

    def encode(drive: Tensor, treated: Tensor, outcome: Tensor) -> tuple[Tensor, Tensor]:
        mean, raw = twin(qz, through(qz_trunk[1:], F.elu(drive + outcome * from_y), True), treated).chunk(2, 2)
        return mean, F.softplus(raw) + 1e-6

    def elbo(rows: Tensor) -> Tensor:
        mean, sd = encode(through(qz_trunk[:1], x[rows]), m[:, rows], y[rows])
        z = mean + sd * torch.randn_like(sd)
        fit = cross_entropy(through(px, z), x[rows]) + cross_entropy(through(pm, z), m[:, rows])
        divergence = (0.5 * (mean * mean + sd * sd - 1) - sd.log()).sum()
        return fit + divergence + 0.5 * (twin(py, z, m[:, rows]) - y[rows]).square().sum()

    def loss(rows: Tensor) -> Tensor:
        expected = twin(qy, through(qy_trunk, x[rows], True), m[:, rows])
        return elbo(rows) + cross_entropy(through(qm, x[rows]), m[:, rows]) + 0.5 * (expected - y[rows]).square().sum()

    def draw(propensity: Tensor, expected: list[Tensor], drive: Tensor) -> Tensor:
        treated = torch.rand_like(propensity) < propensity
        mean, sd = encode(drive, treated, torch.where(treated, *expected) + torch.randn_like(propensity))
        z = mean + sd * torch.randn_like(sd)
        return through(py[1], z) - through(py[0], z)

    # Seven equal batches, and no time for keeping the best epoch's weights.
    step = seconds(stack.trainer(loss, training, -(-training // 7)))
    with torch.no_grad():
        rows, trunk = torch.arange(held), through(qy_trunk, x, True)
        given = through(qm, x).sigmoid(), [through(arm, trunk) for arm in qy[::-1]], through(qz_trunk[:1], x)
        validate, one_draw = stack.compile(elbo), stack.compile(draw)
        return 100 * (7 * step + seconds(lambda: validate(rows))) + 100 * seconds(lambda: one_draw(*given), 3)


def cae(args: argparse.Namespace) -> float:
    samples, features, nodes, hidden, batch = 3814, 12312, 100, 300, 16
    x, temperature = torch.rand(samples, features), torch.ones(())
    stack = Stack(args, 2e-3)
    logits, decoder = stack.matrix(nodes, features, 0.013), stack.layers(nodes, hidden, hidden, features)

    def loss(rows: Tensor) -> Tensor:
        noise = -(-torch.rand_like(logits).clamp_min(1e-7).log()).log()
        h = torch.bmm(x[rows].expand(args.models, -1, -1), torch.softmax((logits + noise) / temperature, 2).mT)
        for layer in decoder[:2]:
            h = F.dropout(F.leaky_relu(through([layer], h), 0.1), 0.1)
        return (through(decoder[2:], h) - x[rows]).square().sum() / (batch * features)

    return 300 * -(-samples // batch) * seconds(stack.trainer(loss, samples, batch))


def main() -> None:
    methods = {method.__name__: method for method in (rinn, cevae, cae)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("method", choices=methods)
    parser.add_argument("--models", type=int, default=100, help="how many are stacked")
    parser.add_argument("--eager", action="store_true", help="leave out torch.compile")
    args = parser.parse_args()
    torch.set_default_device("cuda")
    torch.set_float32_matmul_precision("high")
    print(json.dumps({"method": args.method, "seconds_per_fit": methods[args.method](args) / args.models}))


if __name__ == "__main__":
    main()
