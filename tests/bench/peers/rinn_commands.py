#!/usr/bin/env python3
"""What oncoloom-rinn does with a trained model, in NumPy and pandas: the rivals of cases/rinn.tsv.

    rinn_commands.py predict RUN SGA
    rinn_commands.py evaluate RUN SGA DEG [COVARIATES]
    rinn_commands.py signatures|graph RUN
    rinn_commands.py shared-nodes RUN GMT

`graph` reads the weights, as `--reading weights` does. Each prints the command's main table, or its chief columns.
"""

import json
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

DTYPES = {"F32": "<f4", "F64": "<f8", "I32": "<i4"}
ACTIVATIONS = {
    "softplus": lambda z: np.logaddexp(0, z),
    "relu": lambda z: np.maximum(0, z),
    "sigmoid": lambda z: 1 / (1 + np.exp(-z)),
}


class Model(dict):
    """A RINN's tensors, and its metadata."""

    def __init__(self, path: Path):
        data = path.read_bytes()
        start = 8 + int.from_bytes(data[:8], "little")
        header = json.loads(data[8:start])
        self.meta = header.pop("__metadata__")
        for name, entry in header.items():
            first, last = entry["data_offsets"]
            values = np.frombuffer(data[start + first : start + last], DTYPES[entry["dtype"]])
            self[name] = values.reshape(entry["shape"])
        self.inputs, self.outputs = (np.array(self.list(name)) for name in ("inputs", "outputs"))
        self.layers, self.hidden = int(self.meta["layers"]), int(self.meta["hidden"])

    def list(self, name: str) -> list[str]:
        return json.loads(self.meta["list:" + name])

    def encode(self, sheet: pd.DataFrame) -> np.ndarray:
        columns = [np.empty((len(sheet), 0))]
        for name, (mean, sd) in zip(self.list("covariates"), self["covariate_scaling"]):
            levels, values = self.list("levels." + name), sheet[[name]].to_numpy()
            columns.append(values == levels if levels else (values - mean) / sd)
        return np.hstack(columns).astype("f4")

    def logits(self, x: np.ndarray, covariates: np.ndarray) -> np.ndarray:
        drives = x @ self["input.bits"] + self["input.bias"]
        if covariates.size:
            drives += covariates @ self["input.weights"]
        activate = ACTIVATIONS[self.meta["activation"]]
        first, *rest = np.split(drives, self.layers, axis=1)
        state = activate(first)
        for layer, drive in enumerate(rest, 2):
            state = activate(drive + state @ self[f"hidden.{layer}"])
        return np.hstack([state, covariates]) @ self["output.weights"] + self["output.bias"]


def models_of(run: str, most: int) -> list[Model]:
    paths = sorted(Path(run).glob("models/*.safetensors")) or [Path(run, "model.safetensors")]
    return [Model(path) for path in paths[:most]]


def read(path: str) -> pd.DataFrame:
    return pd.read_table(path, index_col=0)


def predict(run: str, sga: str) -> pd.DataFrame:
    model, x = models_of(run, 1)[0], read(sga).sort_index()
    logits = model.logits(x[model.inputs].to_numpy("f4"), model.encode(x))
    return pd.DataFrame(ACTIVATIONS["sigmoid"](logits), x.index, model.outputs).reset_index()


def scores(logits: np.ndarray, y: np.ndarray) -> list[float]:
    """Cross-entropy, and the genes' mean AUROC and average precision, from one sort."""
    cel = (np.logaddexp(0, logits) - y * logits).mean(dtype="f8")
    ranked = y.any(0) & ~y.all(0)
    logits, y = np.ascontiguousarray(-logits.T[ranked]), y.T[ranked]
    order = logits.argsort(1)
    logits, y = np.take_along_axis(logits, order, 1), np.take_along_axis(y, order, 1)
    n = y.shape[1]
    ends = np.diff(logits, append=np.inf) != 0
    last = np.minimum.accumulate(np.where(ends, np.arange(n), n)[:, ::-1], 1)[:, ::-1]
    first = np.maximum.accumulate(np.where(np.roll(ends, 1, 1), np.arange(n), 0), 1)
    hits, ones = np.take_along_axis(y.cumsum(1), last, 1), y.sum(1)
    auroc = (((n - (first + last) / 2) * y).sum(1) - ones * (ones + 1) / 2) / (ones * (n - ones))
    return [cel, auroc.mean(), ((y * hits / (last + 1)).sum(1) / ones).mean()]


def logistic(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Newton's method for all genes at once, with a ridge of 0.1."""
    i, j = np.nonzero(np.tril(np.abs(x).T @ np.abs(x)))
    products, b = x[:, i] * x[:, j], np.zeros((x.shape[1], y.shape[1]), "f4")
    for _ in range(25):
        p = ACTIVATIONS["sigmoid"](x @ b)
        hessians = np.zeros((y.shape[1], len(b), len(b)))
        hessians[:, i, j] = hessians[:, j, i] = (p * (1 - p)).T @ products
        gradient = x.T @ (p - y) + 0.1 * b
        step = np.linalg.solve(hessians + 0.1 * np.eye(len(b)), gradient.T[..., None])[..., 0].T
        b -= step
        if (step * gradient).sum(0).max() < 1e-3:
            break
    return b


def votes(distances: np.ndarray, y: np.ndarray, k: int) -> np.ndarray:
    """Ties share the last places."""
    limit = np.partition(distances, k - 1, 1)[:, k - 1, None]
    nearer, tied = distances < limit, distances == limit
    share = ((k - nearer.sum(1)) / tied.sum(1)).astype("f4")
    return (nearer + tied * share[:, None]) @ y


def evaluate(run: str, sga: str, deg: str, covariates: str = "") -> pd.DataFrame:
    model, roles = models_of(run, 1)[0], read(f"{run}/samples.tsv")
    x = read(sga).loc[roles.index, model.inputs].to_numpy("f4")
    y = read(deg).loc[roles.index, model.outputs].to_numpy("f4")
    z = model.encode(read(covariates).loc[roles.index] if covariates else roles)
    test = (roles["role"] == "test").to_numpy()
    seen = y[~test]
    logits = {"rinn": model.logits(x[test], z[test])}
    if covariates:
        design = np.hstack([np.ones((len(z), 1), "f4"), z])
        logits["covariates"] = design[test] @ logistic(design[~test], seen)
    prior = (seen.sum(0) + 0.5) / (len(seen) + 1)
    shared = x[test] @ x[~test].T
    either = x[test].sum(1)[:, None] + x[~test].sum(1) - shared
    chances = {
        "knn_jaccard": (votes((either - shared) / np.maximum(1, either), seen, 45) + prior) / 46,
        "knn_euclidean": (votes(either - shared, seen, 21) + prior) / 22,
        "prevalence": np.broadcast_to(prior, y[test].shape),
        "random": np.random.default_rng(1).uniform(1e-7, 1 - 1e-7, y[test].shape).astype("f4"),
    }
    logits |= {name: np.log(p / (1 - p)) for name, p in chances.items()}
    rows = [[name, *scores(values, y[test] > 0)] for name, values in logits.items()]
    return pd.DataFrame(rows, columns=["model", "cel", "auroc", "aupr"])


def signatures(run: str) -> pd.DataFrame:
    models = models_of(run, 3)
    genes = np.flatnonzero(np.any([model["input.bits"].any(1) for model in models], 0))
    weights = [model["input.bits"][genes][:, model["input.bits"].any(0)] for model in models]
    joint = np.hstack([w / np.maximum(np.linalg.norm(w, axis=1, keepdims=True), 1e-30) for w in weights])
    parts = []
    for first in range(0, len(genes), 1024):
        cosines = joint[first : first + 1024] @ joint.T
        own = np.arange(len(cosines))
        cosines[own, first + own] = -np.inf
        for rank in (1, 2, 3):
            best = cosines.argmax(1)
            names = (models[0].inputs[genes[which]] for which in (first + own, best))
            parts.append(pd.DataFrame(dict(zip(("gene", "neighbour"), names), rank=rank, cosine=cosines[own, best])))
            cosines[own, best] = -np.inf
    table = pd.concat(parts).sort_values(["gene", "rank"])
    return table.assign(cosine=table["cosine"] / len(models))


def cut(model: Model, chosen: np.ndarray) -> tuple[float, list[np.ndarray]]:
    """The threshold that leaves 300 edges, and each hidden layer's best paths from the chosen inputs."""
    entering = np.abs(model["input.bits"][chosen])
    widths, levels = [], [entering[entering >= 0.1]]
    for layer, own in enumerate(np.split(entering.max(0), model.layers), 1):
        if widths:
            paths = np.minimum(widths[-1][:, None], np.abs(model[f"hidden.{layer}"]))
            levels.append(paths.ravel())
            own = np.maximum(own, paths.max(0))
        widths.append(own)
    best = np.sort(np.concatenate(levels))[::-1][:301]
    kept = best[best > best[300]] if len(best) > 300 else []
    return max(0.1, kept[-1] if len(kept) else 0), widths


def graph(run: str) -> pd.DataFrame:
    model = models_of(run, 1)[0]
    threshold, widths = cut(model, np.arange(len(model.inputs)))
    units = [np.array([f"h{layer + 1}.{j + 1}" for j in range(model.hidden)]) for layer in range(model.layers)]
    blocks = [(model.inputs, np.concatenate(units), model["input.bits"])]
    onward = [model[f"hidden.{layer}"] for layer in range(2, model.layers + 1)] + [model["output.weights"]]
    for names, targets, weights, width in zip(units, units[1:] + [model.outputs], onward, widths):
        blocks.append((names, targets, weights[: model.hidden] * (width >= threshold)[:, None]))
    parts = []
    for names, targets, weights in blocks:
        i, j = np.nonzero(np.abs(weights) >= threshold)
        parts.append(pd.DataFrame({"from": names[i], "to": targets[j], "weight": weights[i, j]}))
    return pd.concat(parts)


def shared_nodes(run: str, gmt: str, controls: int = 1000) -> pd.DataFrame:
    """With controls drawn evenly, as `--match none` does."""
    models, random = models_of(run, 10), np.random.default_rng(1)
    inputs = pd.Index(models[0].inputs)
    lines = (line.split("\t") for line in Path(gmt).read_text().splitlines())
    pathways = {name: np.flatnonzero(inputs.isin(genes)) for name, _, *genes in lines}
    chosen = np.unique(np.concatenate(list(pathways.values())))
    others = np.setdiff1d(np.arange(len(inputs)), chosen)
    reach = []
    for model in models:
        threshold = cut(model, chosen)[0]
        above = np.split(np.abs(model["input.bits"]) >= threshold, model.layers, axis=1)
        for layer in range(1, model.layers):
            above[layer] |= above[layer - 1].astype("f4") @ (np.abs(model[f"hidden.{layer + 1}"]) >= threshold) > 0
        reach.append(np.hstack(above)[:, np.hstack(above).sum(0) > 1])

    def labels(genes: np.ndarray) -> Counter:
        parts = (above[genes] for above in reach)
        return Counter(label for part in parts for label in {unit.tobytes() for unit in part.T[part.sum(0) > 1]})

    rows = []
    for name, genes in pathways.items():
        found, best = labels(genes), np.zeros((len(genes) + 1, controls))
        for control in range(controls if found else 0):
            for label, count in labels(random.choice(others, len(genes), replace=False)).items():
                best[label.count(1), control] = max(best[label.count(1), control], count)
        for label, count in found.items():
            own, members = best[label.count(1)], ",".join(inputs[genes[np.frombuffer(label, bool)]])
            rows.append([name, members, count, own.mean(), (1 + (own >= count).sum()) / (1 + controls)])
    return pd.DataFrame(rows, columns=["pathway", "label", "models", "control_mean", "p"]).sort_values("p")


if __name__ == "__main__":
    commands = {f.__name__.replace("_", "-"): f for f in (predict, evaluate, signatures, graph, shared_nodes)}
    commands[sys.argv[1]](*sys.argv[2:]).to_csv(sys.stdout, sep="\t", index=False)
