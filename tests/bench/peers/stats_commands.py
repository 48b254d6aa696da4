#!/usr/bin/env python3
"""What oncoloom-stats does, in pandas, NumPy and SciPy: stats_commands.py COMMAND OUT ARGUMENT..."""

import sys

import numpy as np
import pandas as pd
from scipy import special, stats


def read_matrix(path):
    table = pd.read_csv(path, sep="\t", index_col=0)
    return table.T if table.index.name == "gene" else table


def ranked(table):
    table["q"] = stats.false_discovery_control(table["p"].fillna(1))
    return table.sort_values("p")


def odds_ratios(table, a, b, c, d):
    cells = np.array([a, b, c, d], dtype=float)
    cells += 0.5 * (cells == 0).any(axis=0)
    ratio = cells[0] * cells[3] / (cells[1] * cells[2])
    margin = np.exp(stats.norm.ppf(0.975) * np.sqrt((1 / cells).sum(axis=0)))
    return table.assign(odds_ratio=ratio, ci_low=ratio / margin, ci_high=ratio * margin)


def enrich(list_path, sets_path, universe_path):
    universe = set(open(universe_path).read().split())
    listed = set(open(list_path).read().split()) & universe
    rows = []
    for line in open(sets_path):
        name, _, *genes = line.rstrip("\n").split("\t")
        if members := universe.intersection(genes):
            overlap = sorted(members & listed)
            rows.append((name, len(members), len(overlap), ",".join(overlap)))
    table = pd.DataFrame(rows, columns=["set", "size", "overlap", "genes"])
    a, size = table["overlap"], table["size"]
    table["p"] = stats.hypergeom.sf(a - 1, len(universe), size, len(listed))
    return ranked(odds_ratios(table, a, len(listed) - a, size - a, len(universe) - len(listed) - size + a))


def read_mutations(path, top):
    if ".maf" not in path:
        table = read_matrix(path)
        return table[table.sum().sort_index().nlargest(top).index]
    columns = ["Hugo_Symbol", "Variant_Classification", "Tumor_Sample_Barcode"]
    calls = pd.read_csv(path, sep="\t", usecols=columns, dtype="category")[columns]
    calls = calls[calls[columns[1]].str.contains("_Mutation|Frame_|Splice_Site|Start_Site")]
    genes, samples = calls[columns[0]].cat, calls[columns[2]].cat
    altered = np.zeros((len(samples.categories), len(genes.categories)), dtype=bool)
    altered[samples.codes, genes.codes] = True
    most = np.argsort(-altered.sum(axis=0), kind="stable")[:top]
    return pd.DataFrame(altered[:, most], columns=genes.categories[most])


def cooccur(path, top):
    table = read_mutations(path, int(top))
    x = table.to_numpy(np.float32)
    shared = (x.T @ x).astype(int)
    i, j = np.triu_indices(len(shared), 1)
    n, a, first, second = len(x), shared[i, j], shared[i, i], shared[j, j]
    # fisher_exact() takes one table at a time, so this sums the hypergeometric terms of many at once.
    factorials = special.gammaln(np.arange(n + 1) + 1)
    p = np.empty(len(a))
    for part in np.array_split(np.arange(len(a)), len(a) // 500 + 1):
        one, other = first[part, None], second[part, None]
        k = np.arange(np.minimum(one, other).max() + 1)
        cells = np.broadcast_arrays(k, one - k, other - k, n - one - other + k)
        logs = np.where(np.min(cells, axis=0) < 0, -np.inf, -sum(factorials[cell.clip(0, n)] for cell in cells))
        mass = np.exp(logs - logs.max(axis=1, keepdims=True))
        observed = mass[np.arange(len(part)), a[part], None]
        p[part] = mass.sum(axis=1, where=mass <= observed * (1 + 1e-7)) / mass.sum(axis=1)
    counts = {"both": a, "only_a": first - a, "only_b": second - a, "neither": n - first - second + a}
    pairs = pd.DataFrame({"feature_a": table.columns[i], "feature_b": table.columns[j], **counts, "p": p})
    return ranked(odds_ratios(pairs, *counts.values()))


def compare(path, groups_path, column):
    table = read_matrix(path)
    labels = pd.read_csv(groups_path, sep="\t", index_col=0)[column].reindex(table.index).to_numpy()
    x = np.ascontiguousarray(table.to_numpy().T)
    n = len(labels)
    ranks = stats.rankdata(x, axis=1)
    spread = ranks.var(axis=1) / (n - 1)
    groups = np.unique(labels)
    parts = []
    for group in groups[1:] if len(groups) == 2 else groups:
        own = labels == group
        pairs = own.sum() * (~own).sum()
        u = ranks @ own - own.sum() * (own.sum() + 1) / 2
        p = special.erfc(np.maximum(abs(u - pairs / 2) - 0.5, 0) / np.sqrt(2 * pairs * spread))
        medians = {"median_group": np.median(x[:, own], axis=1), "median_rest": np.median(x[:, ~own], axis=1)}
        parts.append(pd.DataFrame({"feature": table.columns, "group": group, **medians, "u": u, "p": p}))
    return ranked(pd.concat(parts))


def correlate(path, method, min_r="0"):
    table = read_matrix(path).sort_index(axis=1)
    i, j = np.triu_indices(table.shape[1], 1)
    if table.isna().any(axis=None):
        known = table.notna().to_numpy(float)
        r, n = table.corr(method).to_numpy()[i, j], (known.T @ known)[i, j].astype(int)
    else:
        x = stats.rankdata(table, axis=0) if method == "spearman" else table.to_numpy()
        r, n = np.corrcoef(x, rowvar=False)[i, j], len(table)
    p = 2 * special.stdtr(n - 2, -abs(r) * np.sqrt((n - 2) / (1 - r * r)))
    names = [pd.Categorical.from_codes(codes, table.columns) for codes in (i, j)]
    edges = ranked(pd.DataFrame({"feature_a": names[0], "feature_b": names[1], "n": n, "r": r, "p": p}))
    return edges[edges["r"].abs() >= float(min_r)]


if __name__ == "__main__":
    command = {"enrich": enrich, "cooccur": cooccur, "compare": compare, "correlate": correlate}[sys.argv[1]]
    command(*sys.argv[3:]).to_csv(sys.argv[2], sep="\t", index=False)
