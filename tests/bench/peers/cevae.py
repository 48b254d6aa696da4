"""CEVAE in PyTorch: speed baseline and numeric oracle (maths in docs/cevae.md).

    cevae.py --mutations brca_mutations.tsv.gz --activity brca_activity.tsv.gz --gene TP53
    cevae.py --ihdp ihdp_01.tsv.gz
Prints one JSON line. One epoch is one shuffled pass over the training rows.
"""

import argparse
import json
import time

import pandas as pd
import torch
import torch.nn.functional as F
from torch import Tensor, nn

WIDTH, LATENT, PROXIES, DRAWS = 200, 20, 200, 100


def mlp(*sizes: int, linear_end: bool = True) -> nn.Sequential:
    layers: list[nn.Module] = []
    for fan_in, fan_out in zip(sizes, sizes[1:]):
        dense = nn.Linear(fan_in, fan_out)
        nn.init.xavier_normal_(dense.weight)
        nn.init.zeros_(dense.bias)
        layers += [dense, nn.ELU(inplace=True)]
    return nn.Sequential(*(layers[:-1] if linear_end else layers))


class Twin(nn.Module):
    """One network per arm. Each row visits its own arm only, except in a compiled graph."""

    def __init__(self, *sizes: int) -> None:
        super().__init__()
        self.wild, self.mutant = mlp(*sizes), mlp(*sizes)

    def forward(self, h: Tensor, m: Tensor) -> Tensor:
        if torch.compiler.is_compiling():
            return torch.where(m > 0, self.mutant(h), self.wild(h))
        order, k = m[:, 0].argsort(stable=True), int(m.sum())
        wild, mutant = h.index_select(0, order).split([len(h) - k, k])
        return torch.cat([self.wild(wild), self.mutant(mutant)]).index_select(0, order.argsort())


class Cevae(nn.Module):
    """The first `binary` columns of x are Bernoulli, the rest Gaussian. Constants are dropped."""

    def __init__(self, columns: int, binary: int, sampled: bool) -> None:
        super().__init__()
        w, self.binary, self.real, self.sampled = WIDTH, binary, columns - binary, sampled
        self.px, self.pm = mlp(LATENT, w, w, w, columns + self.real), mlp(LATENT, w, 1)
        self.py, self.qm = Twin(LATENT, w, w, w, 1), mlp(columns, w, 1)
        self.qy_trunk, self.qy = mlp(columns, w, w, linear_end=False), Twin(w, w, 1)
        self.qz_trunk, self.qz = mlp(columns + 1, w, w, linear_end=False), Twin(w, w, 2 * LATENT)

    def encode(self, x: Tensor, m: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
        mean, raw = self.qz(self.qz_trunk(torch.cat([x, y], 1)), m).chunk(2, 1)
        return mean, F.softplus(raw) + 1e-6

    def decoder_loss(self, z: Tensor, x: Tensor, m: Tensor, y: Tensor) -> Tensor:
        logit, mean, raw = self.px(z).split([self.binary, self.real, self.real], 1)
        loss = bce(logit, x[:, : self.binary]) + bce(self.pm(z), m) + sse(self.py(z, m), y)
        if self.real:
            sd = F.softplus(raw) + 1e-6
            loss = loss + sse(mean / sd, x[:, self.binary :] / sd) + sd.log().sum()
        return loss

    def forward(self, x: Tensor, m: Tensor, y: Tensor) -> Tensor:
        """Negative ELBO plus both auxiliary terms, summed over the batch."""
        logit, trunk = self.qm(x), self.qy_trunk(x)
        loss = bce(logit, m) + sse(self.qy(trunk, m), y)
        m_in, y_in = m, y
        if self.sampled:
            m_in = torch.bernoulli(logit.detach().sigmoid())
            y_in = self.qy(trunk, m_in) + torch.randn_like(y)
        mean, sd = self.encode(x, m_in, y_in)
        kl = (0.5 * (mean * mean + sd * sd - 1) - sd.log()).sum()
        return loss + kl + self.decoder_loss(mean + sd * torch.randn_like(sd), x, m, y)

    @torch.no_grad()
    def validation_loss(self, x: Tensor, m: Tensor, y: Tensor) -> float:
        mean, sd = self.encode(x, m, y)
        return float(self.decoder_loss(mean, x, m, y) + (0.5 * mean * mean - sd.log()).sum())

    @torch.no_grad()
    def effects(self, x: Tensor) -> Tensor:
        """Per-row effect under q(z|x); the observed m and y are not used."""
        p, trunk, total = self.qm(x).sigmoid(), self.qy_trunk(x), torch.zeros(len(x), 1)
        y0, y1 = self.qy.wild(trunk), self.qy.mutant(trunk)
        for _ in range(DRAWS):
            m = torch.bernoulli(p)
            mean, sd = self.encode(x, m, torch.where(m > 0, y1, y0) + torch.randn_like(p))
            z = mean + sd * torch.randn_like(sd)
            total += self.py.mutant(z) - self.py.wild(z)
        return total[:, 0] / DRAWS


def bce(logit: Tensor, target: Tensor) -> Tensor:
    return F.binary_cross_entropy_with_logits(logit, target, reduction="sum")


def sse(mean: Tensor, target: Tensor) -> Tensor:
    return 0.5 * (mean - target).square().sum()


def fit(x: Tensor, m: Tensor, y: Tensor, args: argparse.Namespace) -> tuple[Tensor, dict]:
    torch.manual_seed(args.seed)
    start, n = time.perf_counter(), len(x)
    binary = ((x == 0) | (x == 1)).all(0)
    x = torch.cat([x[:, binary], x[:, ~binary]], 1)
    train, valid, _ = torch.randperm(n).tensor_split([round(0.7 * n), round(0.8 * n)])
    scale = y[train].std(correction=0)
    data = x, m[:, None], ((y - y[train].mean()) / scale)[:, None]
    model = Cevae(x.shape[1], int(binary.sum()), args.encoder == "sampled")
    loss = torch.compile(model, dynamic=False) if args.compile else model
    adam = torch.optim.Adam(model.parameters(), lr=1e-3, weight_decay=1e-4, fused=True)
    held_out, best, best_epoch, state, laps = [d[valid] for d in data], float("inf"), 0, {}, []
    for epoch in range(1, args.epochs + 1):
        lap, rows = time.perf_counter(), train[torch.randperm(len(train))]
        for batch in zip(*(d[rows].split(args.batch) for d in data)):
            adam.zero_grad()
            loss(*batch).backward()
            adam.step()
        if (score := model.validation_loss(*held_out)) < best:
            best, best_epoch = score, epoch
            state = {name: value.clone() for name, value in model.state_dict().items()}
        laps.append(time.perf_counter() - lap)
        if args.patience and epoch - best_epoch >= args.patience:
            break
    model.load_state_dict(state)
    effects = model.effects(x) * scale
    report = {"n": n, "treated": int(m.sum()), "epochs": len(laps), "best_epoch": best_epoch}
    report["seconds_per_fit"] = time.perf_counter() - start
    report["seconds_per_epoch"] = sorted(laps)[len(laps) // 2]  # median: leaves out compilation
    report["naive"] = float(y[m > 0].mean() - y[m == 0].mean())
    return effects, report | {"ate": float(effects.mean())}


def load(args: argparse.Namespace) -> list[Tensor]:
    """Returns x, m, y and, for IHDP, the true per-row effect."""
    if args.ihdp:
        t = pd.read_table(args.ihdp, index_col=0)
        parts = [t.filter(regex=r"^x\d"), t["treatment"], t["y_factual"], t["mu1"] - t["mu0"]]
    else:
        y = pd.read_table(args.activity, index_col=0)[args.process]
        t = pd.read_table(args.mutations, index_col=0).loc[y.index]
        rate = t.drop(columns=args.gene).mean().sort_values(ascending=False, kind="stable")
        parts = [t[rate.index[rate >= 0.01][:PROXIES]], t[args.gene], y]
    return [torch.tensor(part.to_numpy("float32")) for part in parts]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--ihdp", help="table with treatment, y_factual, mu0, mu1, x1...")
    source.add_argument("--mutations", help="0/1 table, samples in rows")
    parser.add_argument("--activity", help="outcome table, samples in rows")
    parser.add_argument("--process", default="dna_replication", help="column of --activity")
    parser.add_argument("--gene", default="TP53")
    parser.add_argument("--encoder", choices=["observed", "sampled"], default="observed")
    parser.add_argument("--compile", action="store_true")
    for name, default in dict(threads=1, epochs=100, batch=100, seed=0, patience=0).items():
        parser.add_argument(f"--{name}", type=int, default=default, help="default %(default)s")
    args = parser.parse_args()
    if args.mutations and not args.activity:
        parser.error("--mutations needs --activity")
    torch.set_num_threads(args.threads)
    torch.set_flush_denormal(True)
    x, m, y, *truth = load(args)
    effects, report = fit(x, m, y, args)
    for true in truth:
        report["true_ate"] = float(true.mean())
        report["sqrt_pehe"] = float((effects - true).square().mean().sqrt())
    print(json.dumps(report))


if __name__ == "__main__":
    main()
