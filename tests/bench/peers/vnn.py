"""DrugCell with ParsVNN's proximal pruning: speed baseline and numeric oracle.

--style terms   one module per term, dense masked gene layer (how the method is run today)
--style levels  all terms of a level at once, sparse gene layer
--distinct      each branch runs once per distinct cell or drug (same result)
Activations are laid out [unit, neuron, row]. The maths is in docs/vnn.md.
"""

import argparse
import gzip
import json
import statistics
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

WIDTH, DRUG_WIDTHS, AUX_WEIGHT, STEP, DECAY = 6, (100, 50, 6), 0.2, 1e-3, 1e-3
Graph = dict[str, list]


def rows(path: Path, sep: str = "\t") -> list[list[str]]:
    with gzip.open(path, "rt") as lines:
        return [line.rstrip().split(sep) for line in lines]


def draw(fan_in: int, *shape: int) -> nn.Parameter:
    return nn.Parameter((torch.rand(shape, dtype=torch.float32) * 2 - 1) * 0.1 / fan_in**0.5)


class Units(nn.Module):
    """n parallel units: tanh, batch norm, and a scalar head each."""

    def __init__(self, n: int, width: int) -> None:
        super().__init__()
        self.norm = nn.BatchNorm1d(n * width)
        nn.init.constant_(self.norm.weight, 0.1)
        self.v, self.b, self.s, self.c = draw(width, n, 1, width), draw(width, n, 1), draw(1, n, 1), draw(1, n, 1)

    def forward(self, z: Tensor, count: Tensor | None) -> tuple[Tensor, Tensor]:
        t, norm = torch.tanh(z).flatten(0, 1), self.norm
        if count is None or not self.training:
            h = norm(t[None]).view_as(z)
        else:
            total = count.sum()
            mean = t @ count / total
            t = t - mean[:, None]
            var = t.square() @ count / total
            norm.running_mean.lerp_(mean.detach(), norm.momentum)
            norm.running_var.lerp_(var.detach() * total / (total - 1), norm.momentum)
            h = (t * (norm.weight * (var + norm.eps).rsqrt())[:, None] + norm.bias[:, None]).view_as(z)
        return h, torch.tanh(torch.bmm(self.v, h)[:, 0] + self.b) * self.s + self.c


class Level(nn.Module):
    """Terms whose children all come earlier. `gene` and `direct` have a row per annotation."""

    def __init__(self, terms: list[str], children: Graph, genes: Graph, index: dict[str, int]) -> None:
        super().__init__()
        fan_in = torch.tensor([WIDTH * len(children[t]) + len(genes[t]) for t in terms])
        links = [(i, index[c]) for i, t in enumerate(terms) for c in children[t]]
        notes = [(i, g) for i, t in enumerate(terms) for g in genes[t]]
        self.parent, self.source = torch.tensor(links, dtype=torch.long).view(-1, 2).T
        self.owner, self.column = torch.tensor(notes, dtype=torch.long).view(-1, 2).T
        self.gene = draw(1, len(notes))  # Net rescales this by the number of genes.
        self.direct = nn.Parameter(draw(1, len(notes), WIDTH) / fan_in[self.owner, None].sqrt())
        self.edge = nn.Parameter(draw(1, len(links), WIDTH, WIDTH) / fan_in[self.parent, None, None].sqrt())
        self.n, self.units = len(terms), Units(len(terms), WIDTH)
        sizes = torch.bincount(self.owner, minlength=self.n).repeat(WIDTH)
        self.bag_start, self.bag_column = sizes.cumsum(0) - sizes, self.column.repeat(WIDTH)

    def forward(self, x: Tensor, below: list[Tensor], count: Tensor | None) -> tuple[Tensor, Tensor]:
        values = (self.direct.T * self.gene).flatten()
        z = F.embedding_bag(self.bag_column, x, self.bag_start, mode="sum", per_sample_weights=values)
        z = z.view(WIDTH, self.n, -1).transpose(0, 1).contiguous()
        if len(self.source):
            z = z.index_add(0, self.parent, torch.bmm(self.edge, torch.cat(below).index_select(0, self.source)))
        return self.units(z, count)


class Term(nn.Module):
    """Term i of a level as its own module, starting from the same weights."""

    def __init__(self, level: Level, i: int, n_genes: int) -> None:
        super().__init__()
        mine, links = level.owner == i, level.parent == i
        self.column, self.source, self.n = level.column[mine], level.source[links], 1
        self.parent, self.owner = torch.zeros_like(self.source), torch.zeros_like(self.column)
        mask = F.one_hot(self.column, n_genes).float() if mine.any() else torch.zeros(0, n_genes)
        self.gene = nn.Parameter(mask * level.gene[mine, None])
        self.gene.register_hook(lambda grad: grad * mask)
        self.direct, self.edge = nn.Parameter(level.direct[mine]), nn.Parameter(level.edge[links])
        with torch.random.fork_rng():
            self.units = Units(1, WIDTH)
        for name in "vbsc":
            getattr(self.units, name).data.copy_(getattr(level.units, name)[i : i + 1])

    def forward(self, x: Tensor, below: list[Tensor], count: Tensor | None) -> tuple[Tensor, Tensor]:
        inputs = torch.cat([below[c][0] for c in self.source.tolist()] + [self.gene @ x])
        weight = torch.cat([self.edge.transpose(0, 1).flatten(1), self.direct.T], 1)
        return self.units((weight @ inputs)[None], count)


class Net(nn.Module):
    def __init__(self, data: Path, style: str, distinct: bool) -> None:
        super().__init__()
        gene_index = {name: int(i) for i, name in rows(data / "gene2ind.txt.gz")}
        children, genes = defaultdict(list), defaultdict(list)
        for term, member, kind in rows(data / "drugcell_ont.txt.gz"):
            if kind == "default":
                children[term].append(member)
            elif member in gene_index:
                genes[term].append(gene_index[member])
        self.cells, self.drugs = (
            torch.tensor(np.loadtxt(data / name, np.float32, delimiter=","))
            for name in ("cell2mutation.txt.gz", "drug2fingerprint.txt.gz")
        )
        self.distinct, self.blocks, self.index = distinct, nn.ModuleList(), {}
        left = sorted({*children, *genes})
        while left:
            ready = [t for t in left if all(c in self.index for c in children[t])]
            if not ready:
                raise ValueError(f"the ontology has a cycle or an empty term below {left[0]}")
            level = Level(ready, children, genes, self.index)
            level.gene.data /= len(gene_index) ** 0.5
            self.blocks += [level] if style == "levels" else [Term(level, i, len(gene_index)) for i in range(level.n)]
            self.index |= {t: len(self.index) + i for i, t in enumerate(ready)}
            left = [t for t in left if t not in self.index]
        shapes = [*zip((self.drugs.shape[1], *DRUG_WIDTHS), DRUG_WIDTHS), (WIDTH + DRUG_WIDTHS[-1], WIDTH)]
        self.weight = nn.ParameterList(draw(i, o, i) for i, o in shapes)
        self.bias = nn.ParameterList(draw(i, o, 1) for i, o in shapes)
        self.dense = nn.ModuleList(Units(1, o) for _, o in shapes)

    def forward(self, cell: Tensor, drug: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
        """Returns the predictions and the loss."""

        def group(ids: Tensor) -> tuple[Tensor, Tensor | slice, Tensor | None]:
            if not self.distinct:
                return ids, slice(None), None
            ids, back, count = ids.unique(return_inverse=True, return_counts=True)
            return ids, back, count.to(y.dtype)

        def head_loss(out: Tensor, back: Tensor | slice, count: Tensor | None) -> Tensor:
            if count is None:
                return F.mse_loss(out, y.expand_as(out), reduction="sum") / len(y)
            mean = torch.zeros_like(count).index_add(0, back, y) / count
            return (((out - mean).square() @ count).sum() + len(out) * (y - mean[back]).square().sum()) / len(y)

        ids, back, count = group(cell)
        x, states, aux = self.cells[ids].T.to(y.dtype).contiguous(), [], 0
        for block in self.blocks:
            h, out = block(x, states, count)
            states.append(h)
            aux = aux + head_loss(out, back, count)
        root = states[-1][0][:, back]
        ids, back, count = group(drug)
        h = self.drugs[ids].T.to(y.dtype)
        for k in range(len(DRUG_WIDTHS)):
            (h,), out = self.dense[k]((self.weight[k] @ h + self.bias[k])[None], count)
            aux = aux + head_loss(out, back, count)
        _, (out,) = self.dense[-1]((self.weight[-1] @ torch.cat([root, h[:, back]]) + self.bias[-1])[None], None)
        return out, F.mse_loss(out, y) + AUX_WEIGHT * aux

    @torch.no_grad()
    def proximal_step(self, l0: float, group_lasso: float) -> None:
        for name, p in self.named_parameters():
            if p.numel() == 0:
                continue
            p.sub_(p.grad, alpha=STEP)
            if name.endswith(".gene"):
                p.mul_(p.abs() >= (2 * l0 * STEP) ** 0.5)
            elif name.endswith(".edge"):
                p.mul_((1 - group_lasso * STEP / p.norm(dim=(1, 2), keepdim=True).clamp(min=1e-30)).clamp(min=0))
            else:
                p.div_(1 + (DECAY if name.endswith(".direct") else 2 * DECAY * STEP))

    def survivors(self) -> tuple[int, int]:
        """Terms the root still reaches, and genes with a non-zero link to one of them."""
        end, genes = len(self.index), set()
        live = torch.arange(end) == end - 1
        for block in reversed(self.blocks):
            end -= block.n
            live[block.source[live[end + block.parent] & block.edge.flatten(1).any(1)]] = True
            linked = block.gene.any(1) if block.gene.dim() == 2 else block.gene != 0
            genes.update(block.column[live[end + block.owner] & linked].tolist())
        return int(live.sum()), len(genes)


def triples(data: Path, name: str) -> list[Tensor]:
    cells, drugs = ({key: int(i) for i, key in rows(data / f"{kind}2ind.txt.gz")} for kind in ("cell", "drug"))
    return [torch.tensor(c) for c in zip(*((cells[c], drugs[d], float(y)) for c, d, y in rows(data / name)))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, help="folder of the DrugCell files")
    parser.add_argument("--style", choices=("terms", "levels"), default="levels")
    parser.add_argument("--distinct", action="store_true")
    for flag, default, text in (
        ("set", "rebuilt/stad", "prefix of the _train and _test files"),
        ("threads", 1, ""),
        ("seed", 1, ""),
        ("batch", 3000, ""),
        ("lr", 1e-3, "Adam's rate"),
        ("epochs", 2, "Adam epochs before pruning"),
        ("steps", 0, "stop after this many steps, 0 for no limit"),
        ("rounds", 0, "prune-then-retrain rounds"),
        ("round-epochs", 10, "epochs in each half of a round"),
        ("l0", 1e-3, "lambda"),
        ("group-lasso", 0.5, "eta"),
    ):
        parser.add_argument(f"--{flag}", type=type(default), default=default, help=f"{text} [{default}]")
    args = parser.parse_args()
    torch.set_num_threads(args.threads)
    torch.manual_seed(args.seed)
    train, test = (triples(args.data, f"{args.set}_{part}.txt.gz") for part in ("train", "test"))
    batches = list(zip(*(column.split(args.batch) for column in train)))
    net, times = Net(args.data, args.style, args.distinct), defaultdict(list)
    for phase, epochs in [("adam", args.epochs)] + [(p, args.round_epochs) for p in ("prune", "retrain")] * args.rounds:
        adam = torch.optim.Adam(net.parameters(), args.lr, betas=(0.9, 0.99), eps=1e-5, fused=args.style == "levels")
        frozen = [(p, p == 0) for b in net.blocks for p in (b.gene, b.edge) if phase == "retrain" and p.numel()]
        for batch in (batches * epochs)[: args.steps - sum(map(len, times.values())) if args.steps else None]:
            start = time.perf_counter()
            net.zero_grad()
            net(*batch)[1].backward()
            for p, zero in frozen:
                p.grad.masked_fill_(zero, 0)
            net.proximal_step(args.l0, args.group_lasso) if phase == "prune" else adam.step()
            times[phase].append((time.perf_counter() - start, len(batch[0])))
    with torch.no_grad():
        predicted = torch.cat([net.eval()(*batch)[0] for batch in zip(*(c.split(args.batch) for c in test))])
    # The first step is warm-up; short final batches would flatter the figure.
    step = {phase: statistics.median([s for s, n in t[1:] if n == t[0][1]] or [t[0][0]]) for phase, t in times.items()}
    warm, (terms, genes) = [s for s, _ in times["adam"][len(batches) :]], net.survivors()
    epoch = statistics.mean(warm) * len(batches) if warm else step["adam"] * len(train[0]) / len(batches[0][0])
    # Running variances start at 1, so after a few steps the predictions can still be constant.
    pearson = float(np.corrcoef(predicted, test[2])[0, 1]) if predicted.max() > predicted.min() else None
    print(
        json.dumps(
            {
                "style": args.style,
                "distinct": args.distinct,
                "threads": args.threads,
                "batch": args.batch,
                "seconds_per_step": step["adam"],
                "seconds_per_prune_step": step.get("prune"),
                "seconds_per_epoch": epoch,
                "epoch_extrapolated": not warm,
                "terms_left": terms,
                "genes_left": genes,
                "test_pearson": pearson,
            }
        )
    )


if __name__ == "__main__":
    main()
