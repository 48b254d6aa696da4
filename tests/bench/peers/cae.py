"""Concrete autoencoder in PyTorch: speed baseline and numeric oracle. Prints one JSON line.

One try with the mrCAE settings (no restart with doubled epochs); see docs/cae.md.
  python cae.py --data X.tsv.gz --labels labels.tsv.gz --baselines
  python cae.py --synthetic --stop-after 4      # timing at the paper's shape
"""

import argparse
import json
import time

import numpy as np
import pandas as pd
import torch
from sklearn.model_selection import StratifiedKFold, cross_val_score, train_test_split
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits
from torch import Tensor, nn


class Cae(nn.Module):
    def __init__(self, d: int, k: int, hidden: int, outputs: int) -> None:
        super().__init__()
        std = (2 / (k + d)) ** 0.5 / 0.87962566  # Keras' Glorot normal is cut at two sigma
        self.logits = nn.Parameter(nn.init.trunc_normal_(torch.empty(k, d), 0, std, -2 * std, 2 * std))
        self.decoder = nn.Sequential(
            nn.Linear(k, hidden),
            nn.LeakyReLU(0.1),
            nn.Dropout(0.1),
            nn.Linear(hidden, hidden),
            nn.LeakyReLU(0.1),
            nn.Dropout(0.1),
            nn.Linear(hidden, outputs),
        )
        for layer in self.decoder[::3]:
            nn.init.xavier_uniform_(layer.weight)
            nn.init.zeros_(layer.bias)

    def forward(self, x: Tensor, target: Tensor, u: Tensor, temperature: Tensor) -> Tensor:
        """Loss of one batch; u holds k x d uniforms shared by the whole batch."""
        weights = torch.softmax((self.logits - u.log().neg_().log_()) / temperature, dim=1)
        return nn.functional.mse_loss(self.decoder(x @ weights.T), target)


def train(x: Tensor, a: argparse.Namespace) -> tuple[Tensor, list[float], float]:
    """Returns the logits, the seconds each epoch took and the last epoch's mean loss."""
    n, d = x.shape
    target, outputs = x, d
    if a.rank:  # principal-component scores, scaled so that their mean square is comparable
        centred = x - x.mean(0)
        basis = torch.linalg.svd(centred, full_matrices=False).Vh[: a.rank]
        target, outputs = centred @ basis.T * (len(basis) / d) ** 0.5, len(basis)
    model = Cae(d, a.k, a.hidden, outputs)
    loss_of = torch.compile(model, dynamic=False) if a.compile else model
    groups = [{"params": model.decoder.parameters()}, {"params": [model.logits], "lr": a.logit_lr or a.lr}]
    adam = torch.optim.Adam(groups, lr=a.lr, eps=a.eps, fused=True)
    decay = (a.end_temp / a.start_temp) ** (1 / (a.epochs * -(-n // a.batch)))
    temperature, u, step, seconds, total = torch.zeros(()), torch.empty(a.k, d), 0, [], 0.0
    for _ in range(a.stop_after or a.epochs):
        start, total = time.perf_counter(), 0.0
        for rows in torch.randperm(n).split(a.batch):
            step += 1
            temperature.fill_(max(a.end_temp, a.start_temp * decay**step))
            batch = x[rows]
            loss = loss_of(batch, target[rows] if a.rank else batch, u.uniform_(1e-7, 1), temperature)
            adam.zero_grad()
            loss.backward()
            adam.step()
            total += loss.item() * len(rows) / n
        seconds.append(time.perf_counter() - start)
    return model.logits.detach(), seconds, total


def residual_picks(x: np.ndarray, k: int, greedy: bool) -> np.ndarray:
    """Greedy column-subset selection (largest fall in total error), else pivoted QR (largest residual)."""
    centred = x.astype(np.float64) - x.mean(0)
    gram, picks = centred.T @ centred, []
    floor = 1e-10 * gram.diagonal().max()
    for _ in range(k):
        own = gram.diagonal().copy()
        if own.max() <= floor:
            break
        score = np.einsum("ij,ij->i", gram, gram) / np.maximum(own, floor) if greedy else own
        picks.append(j := int(np.where(own > floor, score, -1).argmax()))
        gram -= np.outer(gram[j], gram[j] / own[j])
    return np.array(picks)


def judge(picks: np.ndarray, fit: np.ndarray, held: np.ndarray, y: np.ndarray | None) -> dict[str, float]:
    """Held-out ridge error (penalty 0.1) and 5-fold linear-SVM accuracy; y lists fit rows first."""
    picks, mean = np.unique(picks), fit.mean(0, dtype=np.float64)
    z = fit[:, picks] - mean[picks]
    coef = np.linalg.solve(z.T @ z + 0.1 * np.eye(len(picks)), z.T @ (fit - mean))
    error = (held[:, picks] - mean[picks]) @ coef + mean - held
    result = {"distinct": len(picks), "ridge_mse": round(float(np.mean(error**2)), 6)}
    if y is not None:
        folds = StratifiedKFold(5, shuffle=True, random_state=0)
        scores = cross_val_score(SVC(kernel="linear"), np.vstack([fit[:, picks], held[:, picks]]), y, cv=folds)
        result["svm_accuracy"] = round(float(scores.mean()), 4)
    return result


def load(a: argparse.Namespace) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
    """Fixed 80/20 split (stratified if labelled), min-max scaled on the training part."""
    y = None
    if a.synthetic:
        rng = np.random.default_rng(0)
        x = rng.standard_normal((4768, 64), np.float32) @ rng.standard_normal((64, 12309), np.float32) / 8
        x = np.maximum(x + rng.standard_normal(x.shape, np.float32), 0)
    else:
        table = pd.read_csv(a.data, sep="\t", index_col=0)
        x = table.to_numpy(np.float32)
        if a.labels:
            y = pd.read_csv(a.labels, sep="\t", index_col=0).loc[table.index].iloc[:, 0].to_numpy(str)
    fit, held = train_test_split(np.arange(len(x)), test_size=0.2, stratify=y, random_state=0)
    low, span = x[fit].min(0), np.ptp(x[fit], axis=0)
    x = np.ascontiguousarray(np.divide(x - low, span, out=np.zeros_like(x), where=span > 0))
    return x[fit], x[held], None if y is None else y[np.r_[fit, held]]


def main() -> None:
    p = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    source = p.add_mutually_exclusive_group(required=True)
    source.add_argument("--data", help="TSV, samples in rows, first column the id")
    source.add_argument("--synthetic", action="store_true", help="random 4768 x 12309 matrix")
    p.add_argument("--labels", help="TSV of id and class")
    for name, default in dict(
        threads=1, epochs=300, k=100, batch=16, seed=0, hidden=300, lr=0.002, eps=1e-7, start_temp=10.0, end_temp=0.1
    ).items():
        p.add_argument("--" + name.replace("_", "-"), type=type(default), default=default, help=f"default {default}")
    p.add_argument("--logit-lr", type=float, default=0, help="separate learning rate for the selector")
    p.add_argument("--stop-after", type=int, default=0, help="run only this many epochs of the schedule")
    p.add_argument("--rank", type=int, default=0, help="reconstruct this many principal components instead")
    p.add_argument("--compile", action="store_true", help="use torch.compile")
    p.add_argument("--baselines", action="store_true", help="also judge cheap selectors (d x d memory)")
    a = p.parse_args()
    torch.set_flush_denormal(True)
    torch.set_num_threads(a.threads)
    threadpool_limits(a.threads)
    torch.manual_seed(a.seed)
    fit, held, y = load(a)
    logits, seconds, loss = train(torch.from_numpy(fit), a)
    picks = logits.argmax(1).numpy()
    out = {
        "train_shape": fit.shape,
        "epochs_run": len(seconds),
        "threads": a.threads,
        "batch": a.batch,
        "seconds_per_epoch": round(float(np.median(seconds[1:] or seconds)), 4),
        "train_loss": round(loss, 6),
        "mean_max": round(logits.softmax(1).amax(1).mean().item(), 4),
        **judge(picks, fit, held, y),
    }
    if a.baselines:
        rivals = {
            "random": np.random.default_rng(a.seed).permutation(fit.shape[1])[: a.k],
            "variance": np.argsort(-fit.var(0), kind="stable")[: a.k],
            "pivoted_qr": residual_picks(fit, a.k, False),
            "greedy": residual_picks(fit, a.k, True),
        }
        out |= {name: judge(chosen, fit, held, y) for name, chosen in rivals.items()}
    print(json.dumps(out | {"selected": picks.tolist()}))


if __name__ == "__main__":
    main()
