"""What oncoloom-cae's analyses do, in NumPy, scikit-learn and the PyTorch peer. Each prints a TSV table.

Slow imports are made only by the commands that need them.
"""

import argparse
import itertools
import json
import sys

import numpy as np
import pandas as pd

PENALTY = 0.1


def read(path: str) -> pd.DataFrame:
    return pd.read_csv(path, sep="\t", index_col=0)


def scaled(x: np.ndarray, fit: np.ndarray) -> np.ndarray:
    span = np.ptp(x[fit], axis=0)
    return np.ascontiguousarray((x - x[fit].mean(0)) / np.where(span > 0, span, np.inf))


def split(rows: np.ndarray, share: float = 0.2) -> list[np.ndarray]:
    return np.split(np.random.default_rng(1).permutation(rows), [len(rows) - round(share * len(rows))])


def greedy(x: np.ndarray, k: int) -> list[int]:
    """Through the smaller of the two Gram matrices, with a rank-one update of the gains for each pick."""
    wide = x.shape[1] > len(x)
    square = x @ x.T if wide else x.T @ x
    own = np.einsum("ij,ij->j", x, x).astype(float) + PENALTY
    shared = (np.einsum("ij,ij->j", square @ x, x) if wide else np.einsum("ij,ij->j", square, square)).astype(float)
    plain, cross, picks = np.zeros((k, len(own))), np.zeros((k, len(own))), []
    for t in range(k):
        picks.append(j := int(np.argmax(shared / own)))
        c, q = np.stack([x[:, j], square @ x[:, j]]) @ x if wide else (square[j], square @ square[j])
        plain[t] = (c - plain[:t, j] @ plain[:t]) / own[j] ** 0.5
        q = q - plain[:t, j] @ cross[:t] - cross[:t, j] @ plain[:t]
        cross[t] = q / own[j] ** 0.5 - plain[t] * shared[j] / own[j] / 2
        shared -= 2 * plain[t] * cross[t]
        own = np.maximum(own - plain[t] ** 2, PENALTY)
        shared[j] = -np.inf
    return picks


def error(fit: np.ndarray, held: np.ndarray, picks) -> float:
    z = fit[:, picks]
    coefficients = np.linalg.solve(z.T @ z + PENALTY * np.eye(len(picks), dtype=np.float32), z.T @ fit)
    return float(np.mean((held[:, picks] @ coefficients - held) ** 2, dtype=float))


def baselines(fit: np.ndarray, k: int) -> dict:
    chance = np.random.default_rng(1).permutation(fit.shape[1])
    return {"greedy": greedy(fit, k), "variance": np.argsort(-fit.var(0))[:k], "random": chance[:k]}


def network(fit: np.ndarray, a: argparse.Namespace, **setting) -> np.ndarray:
    import torch
    from cae import train

    torch.set_flush_denormal(True)
    published = dict(hidden=300, lr=0.002, batch=16, eps=1e-7, start_temp=10.0, end_temp=0.1)
    plain = dict(k=a.k, epochs=a.epochs, rank=0, compile=False, logit_lr=0, stop_after=0)
    logits = train(torch.from_numpy(fit), argparse.Namespace(**published | plain | setting))[0]
    return np.unique(logits.argmax(1).numpy())


def evaluate(a: argparse.Namespace) -> None:
    from sklearn.manifold import TSNE
    from sklearn.model_selection import cross_val_score
    from sklearn.svm import SVC

    table = read(a.matrix)
    fit, held = split(np.arange(len(table)))
    x = scaled(table.to_numpy(np.float32), fit)
    y = read(a.labels).loc[table.index].iloc[:, 0].to_numpy(str) if a.labels else None
    listed = table.columns.get_indexer(pd.read_csv(a.feature_list, sep="\t")["feature"])
    training = x[fit]
    for name, picks in ({"list": listed} | baselines(training, len(listed))).items():
        accuracy = "NA" if y is None else cross_val_score(SVC(kernel="linear"), x[:, picks], y, cv=5).mean()
        print(name, error(training, x[held], picks), accuracy, sep="\t")
    if a.tsne:
        np.savetxt(sys.stdout, TSNE().fit_transform(x[: a.tsne, listed]), delimiter="\t")


def compare(a: argparse.Namespace) -> None:
    """The rivals that scikit-learn has, and the three baselines."""
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.linear_model import Lasso
    from sklearn.model_selection import StratifiedKFold
    from sklearn.svm import SVC

    def lasso(x: np.ndarray, y: np.ndarray) -> np.ndarray:
        indicators = pd.get_dummies(y).to_numpy(np.float32)
        model = Lasso(np.abs(x.T @ indicators).max() / len(x), warm_start=True, precompute=len(x) > x.shape[1])
        sums = np.zeros(x.shape[1])
        while np.count_nonzero(sums) < a.k:
            model.alpha *= 0.95
            sums = np.abs(model.fit(x, indicators).coef_).sum(0)
        return np.argsort(-sums)[: a.k]

    def eliminate(x: np.ndarray, y: np.ndarray) -> np.ndarray:
        left = np.arange(x.shape[1])
        while len(left) > a.k:
            squares = (SVC(kernel="linear").fit(x[:, left], y).coef_ ** 2).sum(0)
            left = left[np.argsort(-squares)[: max(a.k, len(left) * 9 // 10)]]
        return left

    table = read(a.matrix)
    y = read(a.labels).loc[table.index].iloc[:, 0].to_numpy(str)
    scores = []
    for fit, held in StratifiedKFold(a.folds, shuffle=True, random_state=1).split(y, y):
        x = scaled(table.to_numpy(np.float32), fit)
        z = x[fit]
        forest = np.argsort(-RandomForestClassifier().fit(z, y[fit]).feature_importances_)[: a.k]
        panels = {"lasso": lasso(z, y[fit]), "forest": forest, "svm-rfe": eliminate(z, y[fit])} | baselines(z, a.k)
        for name, picks in panels.items():
            accuracy = SVC(kernel="linear").fit(z[:, picks], y[fit]).score(x[held][:, picks], y[held])
            scores.append((name, error(z, x[held], picks), accuracy))
    means = pd.DataFrame(scores, columns=["selector", "held_out_mse", "accuracy"]).groupby("selector").mean()
    means.to_csv(sys.stdout, sep="\t")


def tune(a: argparse.Namespace) -> None:
    x = read(a.matrix).to_numpy(np.float32)
    fit, validation = split(split(np.arange(len(x)))[0])
    x = scaled(x, fit)
    for hidden, lr in itertools.product(map(int, a.hidden.split(",")), map(float, a.lr.split(","))):
        print(hidden, lr, error(x[fit], x[validation], network(x[fit], a, hidden=hidden, lr=lr)), sep="\t")


def overlap(a: argparse.Namespace) -> None:
    def shared(first: np.ndarray, second: np.ndarray) -> int:
        return len(np.intersect1d(first, second))

    panels = []
    for path in (a.tumour, a.normal):
        x = read(path).to_numpy(np.float32)
        fit = split(np.arange(len(x)))[0]
        own = [network(scaled(x, rows)[rows], a) for rows in (fit, fit, *split(np.arange(len(x)), 0.5))]
        print(path, shared(*own[:2]), shared(*own[2:]), sep="\t")
        panels.append(own[0])
    print("both", shared(*panels), sep="\t")


def reconstruct(a: argparse.Namespace) -> None:
    raw = np.fromfile(a.model, np.uint8)
    start = 8 + int(raw[:8].view("<u8")[0])
    header = json.loads(raw[8:start].tobytes())
    lows, spans, means, coefficients = (
        raw[start:][slice(*header[name]["data_offsets"])].view("<f4").reshape(header[name]["shape"])
        for name in ("lows", "spans", "means", "coefficients")
    )
    features, panel = (pd.Index(json.loads(header["__metadata__"]["list:" + name])) for name in ("features", "panel"))
    measured, at = read(a.matrix)[panel], features.get_indexer(panel)
    z = (measured.to_numpy(np.float32) - lows[:, at]) / spans[:, at] - means[:, at]
    profiles = (z @ coefficients + means) * spans + lows
    profiles[:, at] = measured
    line = "\t%.7g" * len(features) + "\n"  # several times faster than pandas' to_csv
    print("sample", *features, sep="\t")
    for sample, row in zip(measured.index, profiles):
        sys.stdout.write(sample + line % tuple(row.tolist()))


def main() -> None:
    commands = {command.__name__: command for command in (evaluate, compare, tune, overlap, reconstruct)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", choices=commands)
    for flag in ("matrix", "labels", "feature-list", "tumour", "normal", "model", "hidden", "lr"):
        parser.add_argument("--" + flag)
    for flag in ("-k", "--epochs", "--folds", "--tsne"):
        parser.add_argument(flag, type=int)
    args = parser.parse_args()
    commands[args.command](args)


if __name__ == "__main__":
    main()
