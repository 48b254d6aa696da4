#!/usr/bin/env python3
"""RINN / DNN in PyTorch: speed baseline and numeric oracle (maths: docs/rinn.md).

Trains on nine of ten shuffled folds, scores the tenth, prints one JSON line.
    rinn.py --sga tcga_sga.tsv.gz --deg tcga_deg.tsv.gz
    rinn.py --synthetic --epochs 12 --threads 1
"""

import argparse
import json
import time

import numpy as np
import pandas as pd
import torch
import torch.nn.functional as F
from scipy.stats import rankdata
from torch import Tensor, nn

ACTIVATIONS = {"softplus": F.softplus, "relu": F.relu, "sigmoid": torch.sigmoid}


class Net(nn.Module):
    """u: input -> every layer it feeds, side by side; v: hidden -> hidden; w: hidden -> output."""

    def __init__(self, d: int, g: int, h: int, layers: int, redundant: bool, activation: str):
        super().__init__()

        def he(fan_in, *shape):
            return torch.randn(*shape) * (2 / fan_in) ** 0.5

        fan_in, extra = (d + h, layers - 1) if redundant else (h, 0)
        self.u = nn.Parameter(torch.cat([he(d, d, h), he(fan_in, d, extra * h)], 1))
        self.v = nn.Parameter(he(fan_in, layers - 1, h, h))
        self.w = nn.Parameter(he(h, h, g))
        self.b = nn.Parameter(he(h, layers, h))
        self.c = nn.Parameter(he(g, g))
        self.phi = ACTIVATIONS[activation]

    def forward(self, x: Tensor) -> Tensor:
        fed = self.u.shape[1] // self.b.shape[1]
        drive = torch.addmm(self.b[:fed].flatten(), x, self.u).chunk(fed, 1) + self.b[fed:].unbind()
        h = self.phi(drive[0])
        for a, v in zip(drive[1:], self.v.unbind()):
            h = self.phi(torch.addmm(a, h, v))
        return torch.addmm(self.c, h, self.w)


def synthetic(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The paper's shape (5097 x 372 -> 5259), driven by 24 hidden OR pathways."""
    x = rng.random((5097, 372)) < 0.4 / np.arange(1, 373) ** 0.55
    active = x @ np.eye(24)[rng.integers(24, size=372)] > 0
    effect = rng.normal(0, 2, (24, 5259)) * (rng.random((24, 5259)) < 0.2)
    return x, rng.logistic(size=(5097, 5259)) < (active - active.mean(0)) @ effect - 1


def scores(logit: Tensor, y: Tensor) -> dict[str, float]:
    """Mean CEL; tie-aware AUROC and average precision, averaged over two-class columns."""
    cel = F.binary_cross_entropy_with_logits(logit.double(), y.double()).item()
    keep = y.amin(0) < y.amax(0)
    s, t = logit.T[keep].numpy(), y.T[keep].numpy() > 0
    n, pos = t.shape[1], t.sum(1)
    auroc = ((rankdata(s, axis=1) * t).sum(1) - pos * (pos + 1) / 2) / (pos * (n - pos))
    called = rankdata(-s, "max", axis=1)
    hits = rankdata(np.where(t, -s, np.inf), "max", axis=1)
    aupr = (t * hits / called).sum(1) / pos
    return {"cel": cel, "auroc": float(auroc.mean()), "aupr": float(aupr.mean())}


def arguments() -> argparse.Namespace:
    p = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    p.add_argument("--sga", help="binary inputs: TSV, samples in rows, id first")
    p.add_argument("--deg", help="binary outputs, same layout")
    p.add_argument("--synthetic", action="store_true", help="generate data of the paper's shape")
    p.add_argument("--model", choices=["rinn", "dnn"], default="rinn")
    p.add_argument("--activation", choices=ACTIVATIONS, default="softplus")
    p.add_argument("--layers", type=int, help="hidden layers (RINN 8, DNN 2)")
    p.add_argument("--fold", type=int, choices=range(10), default=0)
    for name, default in dict(threads=1, epochs=303, warmup=2, hidden=50, batch=135, lr=1e-3, l1=5e-6, seed=0).items():
        p.add_argument(f"--{name}", type=type(default), default=default, help=f"default {default}")
    p.add_argument("--compile", action="store_true", help="torch.compile the loss (needs a C++ compiler)")
    p.add_argument("--save", metavar="NPZ", help="write weights, validation rows and their logits")
    args = p.parse_args()
    if not args.synthetic and not (args.sga and args.deg):
        p.error("give --sga and --deg, or --synthetic")
    if not 0 <= args.warmup < args.epochs:
        p.error("--epochs must exceed --warmup")
    return args


def main() -> None:
    args = arguments()
    torch.set_num_threads(args.threads)
    torch.set_flush_denormal(True)
    torch.manual_seed(args.seed)
    rng = np.random.default_rng(args.seed)
    if args.synthetic:
        data = synthetic(rng)
    else:
        sga, deg = (pd.read_csv(path, sep="\t", index_col=0) for path in (args.sga, args.deg))
        data = sga.to_numpy(), deg.loc[sga.index].to_numpy()
    x, y = (torch.tensor(np.ascontiguousarray(m), dtype=torch.float32) for m in data)
    folds = list(torch.from_numpy(rng.permutation(len(x))).tensor_split(10))
    val, train = folds.pop(args.fold), torch.cat(folds)
    batch = min(args.batch, len(train))

    redundant = args.model == "rinn"
    net = Net(x.shape[1], y.shape[1], args.hidden, args.layers or (8 if redundant else 2), redundant, args.activation)
    weights = [w for w in (net.u, net.v, net.w) if w.numel()]
    adam = torch.optim.Adam(net.parameters(), args.lr, fused=True)

    def loss(rows: Tensor) -> Tensor:
        return F.binary_cross_entropy_with_logits(net(x.index_select(0, rows)), y.index_select(0, rows))

    def backward_eager(rows: Tensor) -> None:  # the loss value is never needed, only its gradient
        logit = net(x.index_select(0, rows))
        logit.backward(logit.detach().sigmoid().sub_(y.index_select(0, rows)).div_(logit.numel()))

    compiled = torch.compile(loss) if args.compile else None
    seconds = []
    for _ in range(args.epochs):
        start = time.perf_counter()
        for rows in train[torch.randperm(len(train))][: len(train) // batch * batch].split(batch):
            adam.zero_grad()
            compiled(rows).backward() if compiled else backward_eager(rows)
            for w in weights:
                w.grad.add_(w.detach().sign(), alpha=args.l1)
            adam.step()
        seconds.append(time.perf_counter() - start)

    with torch.no_grad():
        logit = net(x[val])
        prior = y[train].mean(0).logit(1e-6).expand_as(logit)
        print(
            json.dumps(
                {
                    "model": args.model,
                    "shape": [*x.shape, y.shape[1]],
                    "threads": args.threads,
                    "epochs": args.epochs,
                    "sec_per_epoch": float(np.median(seconds[args.warmup :])),
                    **scores(logit, y[val]),
                    "sum_abs_w": sum(w.double().abs().sum().item() for w in weights),
                    "prevalence_baseline": scores(prior, y[val]),
                }
            )
        )
        if args.save:
            np.savez(
                args.save, val=val.numpy(), logit=logit.numpy(), **{k: p.numpy() for k, p in net.state_dict().items()}
            )


if __name__ == "__main__":
    main()
