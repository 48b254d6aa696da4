#!/usr/bin/env python3
"""oncoloom-cevae without its networks, in NumPy, SciPy and pandas: the rivals of cases/cevae.tsv.

    cevae_commands.py activity EXPRESSION GMT
    cevae_commands.py estimate MUTATIONS OUTCOMES [CANDIDATES]
    cevae_commands.py hits EFFECTS DRIVERS
    cevae_commands.py tables EFFECTS...
    cevae_commands.py inputs

Each prints the command's main table, or its chief columns. `estimate` draws other folds than ours, and takes the plain
influence function for its error. `inputs` writes the survey's expression and gene sets.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import linalg, special, stats


def read(path: str) -> pd.DataFrame:
    return pd.read_table(path, index_col=0).sort_index()


def activity(expression: str, gmt: str) -> pd.DataFrame:
    """For counts with samples in rows."""
    table = read(expression)
    table = table.loc[:, table.mean() >= 10].sort_index(axis=1)
    values = np.log2(np.ascontiguousarray(table.to_numpy().T) + 1)
    means = values.mean(1)
    units = values - means[:, None]
    units = (units / np.linalg.norm(units, axis=1, keepdims=True)).astype("f4")
    t = stats.t.isf(0.0005, len(table) - 2)
    cutoff, place = t / np.sqrt(len(table) - 2 + t * t), {gene: i for i, gene in enumerate(table.columns)}
    scores = {}
    for name, _, *genes in (line.split("\t") for line in Path(gmt).read_text().splitlines()):
        members = np.array(sorted({place[gene] for gene in genes if gene in place}))
        if len(members) < 2:
            continue
        own = units[members]
        r = np.abs(own @ own.T)
        np.fill_diagonal(r, 0)
        core = members[np.argsort(-(r * (r > cutoff)).sum(1, dtype="f8"), kind="stable")[: len(members) // 2]]
        scores[name] = means[core] @ values[core] / (means[core] @ means[core])
    return pd.DataFrame(scores, table.index).reset_index()


def propensity_model(x: np.ndarray, treated: np.ndarray, penalties: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Newton's method from `b`."""
    for _ in range(25):
        p = special.expit(x @ b)
        gradient, weighted = x.T @ (p - treated) + penalties * b, x * np.sqrt(p * (1 - p))[:, None]
        step = linalg.cho_solve(linalg.cho_factor(weighted.T @ weighted + np.diag(penalties)), gradient)
        b = b - step
        if step @ gradient < 2e-3:
            break
    return b


def aipw(treated: np.ndarray, burden: np.ndarray, proxies: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    n, count = proxies.shape
    x = np.column_stack([np.ones(n), (burden - burden.mean()) / burden.std(), proxies])
    design, scores = np.column_stack([treated, x]), np.empty_like(y)
    gram, moments = design.T @ design + np.diag([1e-6] * 3 + [count / 2] * count), design.T @ y
    fold_of = np.empty(n, int)
    fold_of[np.lexsort((np.random.default_rng(1).random(n), treated))] = np.arange(n) % 5
    penalties, b = np.array([1e-6, 0.25] + [count / 20] * count), np.zeros(count + 2)
    for fold in range(5):
        held = fold_of == fold
        b = propensity_model(x[~held], treated[~held], penalties, b)
        p, own = special.expit(x[held] @ b).clip(0.02, 0.98), design[held]
        model = linalg.cho_solve(linalg.cho_factor(gram - own.T @ own), moments - own.T @ y[held])
        scores[held] = model[0] + np.where(treated[held], 1 / p, -1 / (1 - p))[:, None] * (y[held] - own @ model)
    return scores.mean(0), scores.std(0) / np.sqrt(n)


def estimate(mutations: str, outcomes: str, candidates: str = "200") -> pd.DataFrame:
    outcome = read(outcomes)
    table = read(mutations).loc[outcome.index].sort_index(axis=1)
    rates = table.mean().sort_values(ascending=False, kind="stable")
    genes = rates.index[rates >= 0.01]
    common, burden, y = table[genes[:201]].astype(float), table.sum(axis=1).to_numpy(), outcome.to_numpy()
    ranks, n = stats.rankdata(y, axis=0), len(y)
    parts = []
    for gene in genes[: int(candidates)]:
        treated = table[gene].to_numpy(float)
        proxies = common.drop(columns=gene, errors="ignore").to_numpy()[:, :200]
        effect, se = aipw(treated, np.log1p(burden - treated), proxies, y - y.mean(0))
        carriers = treated.sum()
        z = (treated @ ranks - carriers * (n + 1) / 2) / np.sqrt(carriers * (n - carriers) * (n + 1) / 12)
        difference = treated @ y / carriers - (1 - treated) @ y / (n - carriers)
        columns = dict(outcome=outcome.columns, gene=gene, carriers=carriers, difference=difference, effect=effect)
        tests = dict(se=se, p=2 * special.ndtr(-np.abs(effect / se)), mann_whitney_p=2 * special.ndtr(-np.abs(z)))
        parts.append(pd.DataFrame(columns | tests))
    result = pd.concat(parts, ignore_index=True).sort_values(["outcome", "p"])
    scaled = result["p"] * len(parts) / (result.groupby("outcome").cumcount() + 1)
    return result.assign(q=scaled[::-1].groupby(result["outcome"]).cummin())


def hits(effects: str, drivers: str) -> pd.DataFrame:
    table = pd.read_table(effects, usecols=["outcome", "gene", "carriers", "p", "q", "mann_whitney_p"])
    table = table.sort_values("gene", kind="stable")
    table["driver"] = table["gene"].isin(Path(drivers).read_text().split())
    table["differs"] = table["mann_whitney_p"] < 0.05
    by_p = table.dropna(subset="p").sort_values("p", kind="stable")
    by_carriers = table.sort_values("carriers", ascending=False, kind="stable")
    parts = []
    for name, pool, chosen in (
        ("significant", by_p, by_p[by_p["q"] < 0.05]),
        ("top_p", by_p, by_p.groupby("outcome").head(10)),
        ("most_mutated", by_carriers, by_carriers.groupby("outcome").head(10)),
    ):
        own = chosen.groupby("outcome").agg(
            selected=("gene", "size"),
            mann_whitney=("differs", "sum"),
            drivers=("driver", "sum"),
            genes=("gene", ",".join),
        )
        own = own.join(pool.groupby("outcome").agg(candidates=("gene", "size"), known=("driver", "sum")))
        p = stats.hypergeom.sf(own["drivers"] - 1, own["candidates"], own["known"], own["selected"])
        parts.append(own.assign(selection=name, p=p))
    return pd.concat(parts).sort_index(kind="stable").reset_index()


def tables(*effects: str) -> pd.DataFrame:
    columns = "outcome gene carriers cevae cevae_seed_sd difference effect se ci_low ci_high p mann_whitney_p".split()
    table = pd.concat(pd.read_table(path, usecols=columns).assign(cohort=Path(path).stem) for path in effects)
    table = table.sort_values(["outcome", "cohort", "carriers", "gene"], ascending=[True, True, False, True])
    return table.groupby(["outcome", "cohort"]).head(10)


def inputs(samples: int = 1000, genes: int = 15000, sets: int = 2000) -> pd.DataFrame:
    """Writes expression.tsv, of counts that follow 20 factors, and sets.gmt, with 10 to 500 genes in a set."""
    random, names = np.random.default_rng(1), np.array([f"gene{j:05}" for j in range(genes)])
    sizes = np.exp(random.uniform(np.log(10), np.log(500), sets)).astype(int)
    lines = ("\t".join([f"set{s:04}", "random", *random.choice(names, size, False)]) for s, size in enumerate(sizes))
    Path("sets.gmt").write_text("\n".join(lines) + "\n")
    logs = random.normal(size=(samples, 20)) @ random.normal(0, 0.2, (20, genes)) + random.uniform(2, 11, genes)
    counts = np.exp2(logs + random.normal(0, 0.5, logs.shape)).astype(int)
    with open("expression.tsv", "w") as out:
        print("sample", *names, sep="\t", file=out)
        for i, row in enumerate(counts.tolist(), 1):
            print(f"tumour{i:04}", "\t".join(map(str, row)), sep="\t", file=out)
    return pd.DataFrame()


if __name__ == "__main__":
    commands = {f.__name__: f for f in (activity, estimate, hits, tables, inputs)}
    commands[sys.argv[1]](*sys.argv[2:]).to_csv(sys.stdout, sep="\t", index=False)
