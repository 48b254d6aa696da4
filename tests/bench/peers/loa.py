#!/usr/bin/env python3
"""LOA networks and intragenic modules (Kim et al. 2022): speed baseline and numeric oracle; see docs/loa.md.

  loa.py --bfile P --genes G.bed [--pheno T.tsv --column NAME [--strata NAME]] [--out modules.tsv]
  loa.py --synthetic N_GENES [--write P]
Phenotypes: 1 control, 2 case, else missing. --seed 0 splits by alternating in .fam order; other seeds shuffle.
"""

import argparse
import gzip
import json
import time
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import reduce
from pathlib import Path

import numpy as np
import pandas as pd
from gensim.models import Word2Vec
from numpy.typing import NDArray as Arr
from scipy import special, stats
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import cdist
from sklearn.decomposition import NMF, PCA
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

APPROACHES = ["lcw-sg", "gmf-nmf", "gmf-pca", "ctrl-gla", "ctrl-inv"]
CODES = np.arange(256)[:, None] >> np.arange(0, 8, 2) & 3  # 0 A1/A1, 1 missing, 2 A1/A2, 3 A2/A2
CARRIER = (CODES % 2 == 0).astype(np.uint8).view(np.uint32).ravel()  # one bed byte -> four 0/1 bytes
SECONDS: dict[str, float] = defaultdict(float)
Cohort = tuple[Arr, Arr, dict[str, Arr], pd.DataFrame]  # bed rows, variant IDs, gene -> rows, samples


@contextmanager
def stage(name: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    SECONDS[name] += time.perf_counter() - start


def read_cohort(prefix: str, genes_bed: str, pheno: str | None) -> Cohort:
    fam = pd.read_csv(prefix + ".fam", sep=r"\s+", dtype=str, names=["FID", "IID", "PAT", "MAT", "SEX", "PHENO"])
    if pheno:
        fam = fam[["IID"]].merge(pd.read_csv(pheno, sep="\t", dtype=str), on="IID", how="left", validate="1:1")
    bim = pd.read_csv(prefix + ".bim", sep=r"\s+", header=None, dtype={0: str})
    raw = (
        np.memmap(prefix + ".bed", np.uint8, "r")
        if Path(prefix + ".bed").exists()
        else np.frombuffer(gzip.decompress(Path(prefix + ".bed.gz").read_bytes()), np.uint8)
    )
    if bytes(raw[:3]) != b"\x6c\x1b\x01":
        raise SystemExit("not a variant-major PLINK bed file")
    by_chrom = {c.removeprefix("chr"): p.sort_values(kind="stable") for c, p in bim[3].groupby(bim[0])}
    genes = {}
    for chrom, start, end, name, *_ in map(str.split, Path(genes_bed).read_text().splitlines()):
        if (pos := by_chrom.get(chrom.removeprefix("chr"))) is not None:
            genes[name] = pos.index.to_numpy()[slice(*pos.searchsorted([int(start), int(end)], "right"))]
    return raw[3:].reshape(len(bim), (len(fam) + 3) // 4), bim[1].to_numpy(), genes, fam


def synthetic(n_genes: int, prefix: str | None, n: int = 33159, cases: int = 3181) -> Cohort:
    """Null cohort. A haplotype is a leaf of a 16-level tree, a variant a clade (1/f spectrum), with recombination."""
    rng, width = np.random.default_rng(1), (n + 3) // 4
    sizes = rng.permutation(np.exp(stats.norm.ppf((np.arange(n_genes) + 0.5) / n_genes)))  # log-normal, sigma 1
    ends = np.cumsum(np.maximum(1, np.rint(sizes * 405 / sizes.mean())).astype(int))
    genes = {f"G{g}": rows for g, rows in enumerate(np.split(np.arange(ends[-1]), ends[:-1]))}
    bed = np.empty((ends[-1], width), np.uint8)
    for rows in genes.values():
        leaf = (rng.random(8 * width) ** 1.5 * 65536).astype(np.uint16)
        pool = rng.choice(leaf, 6)  # lineages that many variants share: strong LD
        for block in np.array_split(rows, len(rows) // 20 + 1):
            leaf[rng.integers(len(leaf), size=len(leaf) // 50)] = rng.choice(leaf, len(leaf) // 50)
            anchor = np.where(rng.random(len(block)) < 0.5, rng.choice(pool, len(block)), rng.choice(leaf, len(block)))
            alt = (leaf ^ anchor[:, None]) < (1 << rng.integers(16, size=(len(block), 1))).astype(np.uint16)
            code = np.array([3, 2, 0], np.uint8)[alt.reshape(len(block), 2, -1).sum(1, dtype=np.uint8)]
            code[:, n:] = 0
            bed[block] = code[:, 0::4] | code[:, 1::4] << 2 | code[:, 2::4] << 4 | code[:, 3::4] << 6
    ids = np.array([f"v{i + 1}" for i in range(len(bed))])
    fam = pd.DataFrame(
        {
            "FID": "0",
            "IID": [f"s{i}" for i in range(n)],
            "PAT": "0",
            "MAT": "0",
            "SEX": "1",
            "PHENO": np.where(rng.permutation(n) < cases, "2", "1"),
        }
    )
    if prefix:
        Path(prefix + ".bed").write_bytes(b"\x6c\x1b\x01" + bed.tobytes())
        Path(prefix + ".bim").write_text("".join(f"1\t{v}\t0\t{v[1:]}\tC\tA\n" for v in ids))
        Path(prefix + ".genes.bed").write_text("".join(f"1\t{r[0]}\t{r[-1] + 1}\t{g}\n" for g, r in genes.items()))
        fam.to_csv(prefix + ".fam", sep="\t", header=False, index=False)
    return bed, ids, genes, fam


def loa_matrix(case: Arr, control: Arr, eps: float) -> Arr:
    """ln((J_case + eps) / (J_control + eps)); 0 where a union is empty. Inputs: variants x samples, 0/1 float32."""

    def jaccard(x: Arr) -> Arr:
        both = (x @ x.T).astype(np.float64)  # BLAS syrk; exact below 2^24 samples
        with np.errstate(invalid="ignore"):
            return both / (np.add.outer(both.diagonal(), both.diagonal()) - both) + eps

    ratio = jaccard(case) / jaccard(control)
    ratio[np.isnan(ratio)] = 1.0
    return np.log(ratio, out=ratio)


def embed(loa: Arr, approach: str, seed: int, sg_dim: int) -> Arr:
    m = len(loa)
    if approach == "gmf-pca":
        return PCA(2, svd_solver="arpack" if m > 60 else "full", random_state=0).fit_transform(loa)
    if approach == "gmf-nmf":
        return NMF(2, init="nndsvda", solver="cd", tol=1e-4, max_iter=200, random_state=0).fit_transform(np.exp(loa))
    rng, weight = np.random.default_rng(seed), np.maximum(loa, 0.0)
    weight[~weight.any(axis=1)] = 1.0  # a node without positive edges jumps anywhere
    np.fill_diagonal(weight, 0.0)
    cdf = weight.cumsum(axis=1)
    cdf = (cdf / cdf[:, -1:] + np.arange(m)[:, None]).ravel()  # row i spans (i, i + 1]: one search serves all rows
    walks = [np.concatenate([rng.permutation(m) for _ in range(10)])]
    for _ in range(9):
        walks.append(np.minimum(cdf.searchsorted(walks[-1] + rng.random(10 * m), "right") - walks[-1] * m, m - 1))
    model = Word2Vec(
        np.stack(walks, 1).tolist(),
        vector_size=sg_dim,
        window=5,
        sg=1,
        negative=5,
        sample=0,
        min_count=1,
        epochs=5,
        workers=1,
        seed=seed,
    )
    return model.wv.vectors[[model.wv.key_to_index[i] for i in range(m)]].astype(np.float64)


def cluster(points: Arr, k_max: int) -> Arr:
    """Ward tree cut where the mean silhouette peaks; distances are summed once, for the finest cut."""
    m, tree = len(points), linkage(points, "ward")
    k_top = min(k_max, m - 1, 1 + int((tree[:, 2] > 1e-9 * tree[-1, 2]).sum()))  # never split coincident points
    cuts = [fcluster(tree, k, "maxclust") - 1 for k in range(2, k_top + 1)]
    cuts, best, best_score = [c for c in cuts if c.max() > 0], np.zeros(m, int), -np.inf
    if not cuts:
        return best
    fine, rows, first = np.eye(cuts[-1].max() + 1)[cuts[-1]], np.arange(m), np.unique(cuts[-1], return_index=True)[1]
    fine_sums = np.vstack([cdist(points[i : i + 256], points) @ fine for i in range(0, m, 256)])
    for labels in cuts:
        size = np.bincount(labels)
        sums = fine_sums @ np.eye(len(size))[labels[first]]
        a = sums[rows, labels] / np.maximum(size[labels] - 1, 1)
        sums[rows, labels] = np.inf
        b = (sums / size).min(axis=1)
        if (score := np.where(size[labels] > 1, (b - a) / np.maximum(a, b), 0.0).mean()) > best_score + 1e-12:
            best, best_score = labels, score
    return pd.factorize(best)[0]  # modules numbered by their first variant


def upper_tail(counts: Arr, sizes: Arr) -> Arr:
    """Exact P(active cases >= observed) given each stratum's margins: one-sided Fisher for one stratum.
    counts: tests x strata x (active cases, active controls); sizes: strata x (cases, controls)."""
    tables, inverse = np.unique(np.c_[counts[:, :, 0].sum(1), counts.sum(2)], axis=0, return_inverse=True)
    lf = special.gammaln(np.arange(sizes.sum() + 1) + 1.0)

    def pmf(active: int, n1: int, n0: int) -> Arr:
        x = np.arange(max(0, active - n0), min(active, n1) + 1)
        log = -(lf[x] + lf[n1 - x] + lf[active - x] + lf[n0 - active + x])
        return np.concatenate([np.zeros(x[0]), (p := np.exp(log - log.max())) / p.sum()])

    tails = [reduce(np.convolve, map(pmf, t[1:], *sizes.T))[t[0] :].sum() for t in tables]
    return np.minimum(1.0, tails)[inverse.ravel()]


def analyse(cohort: Cohort, opt: argparse.Namespace) -> pd.DataFrame:
    bed, ids, genes, fam = cohort
    strata = pd.factorize(fam[opt.strata])[0] if opt.strata else np.zeros(len(fam), int)
    cells = [np.flatnonzero((fam[opt.column] == v) & (strata == s)) for v in "21" for s in range(strata.max() + 1)]
    cells = [np.random.default_rng([opt.seed, i]).permutation(c) if opt.seed else c for i, c in enumerate(cells)]
    halves = [[c[1::2] for c in cells], [c[0::2] for c in cells]]  # training, test; columns run cases, then controls
    sizes = [np.array([len(c) for c in half]) for half in halves]
    n_case, columns = sizes[0][: len(cells) // 2].sum(), [np.concatenate(half) for half in halves]
    meta, counts = [], [[], []]
    for gene, rows in genes.items():
        with stage("decode"):
            carriers = CARRIER.take(bed[rows]).view(np.uint8)
            x = [carriers.take(c, axis=1) for c in columns]
            keep = x[0].sum(axis=1, dtype=np.int32) >= max(1, opt.min_freq * len(columns[0]))
            x, names, m = [h[keep] for h in x], ids[rows][keep], int(keep.sum())
        if not 0 < m <= opt.max_variants:
            continue
        if m >= 3 and any(not a.startswith("ctrl") for a in opt.approaches):
            with stage("loa"):
                loa = loa_matrix(x[0][:, :n_case].astype(np.float32), x[0][:, n_case:].astype(np.float32), opt.eps)
        for approach in opt.approaches:
            labels = np.arange(m) if approach == "ctrl-inv" else np.zeros(m, int)
            if not approach.startswith("ctrl") and m >= 3 and loa.any():
                with stage(approach):
                    points = embed(loa, approach, opt.seed, opt.sg_dim)
                with stage("cluster"):
                    labels = cluster(points, opt.k_max)
            with stage("activation"):
                members = np.split(np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels))[:-1])
                meta += [(approach, gene, k + 1, len(v), ",".join(names[v])) for k, v in enumerate(members)]
                for h, size, out in zip(x, sizes, counts):
                    if approach != "ctrl-inv":  # active: carries more of the module than this half's mean
                        load = np.stack([h[v].sum(axis=0, dtype=np.int32) for v in members])
                        h = load > load.sum(axis=1, keepdims=True) // load.shape[1]
                    out.append(np.stack([p.sum(1, dtype=np.int32) for p in np.split(h, size.cumsum()[:-1], axis=1)], 1))
    with stage("test"):
        result = pd.DataFrame(meta, columns=["approach", "gene", "module", "size", "variants"])
        for name, size, out in zip(["train", "test"], sizes, counts):
            table = np.vstack(out).reshape(len(result), 2, -1).transpose(0, 2, 1)
            result[[f"{name}_active_cases", f"{name}_active_controls"]] = table.sum(axis=1)
            result[f"p_{name}"] = upper_tail(table, size.reshape(2, -1).T)
        accepted = result[result.p_train < 0.05].groupby("approach").p_test
        result["q_test"] = accepted.transform(stats.false_discovery_control) if len(accepted) else np.nan
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ["--bfile", "--genes", "--pheno", "--strata", "--out", "--write"]:
        parser.add_argument(name)
    for name, default in [
        ("--column", "PHENO"),
        ("--synthetic", 0),
        ("--eps", 0.01),
        ("--k-max", 10),
        ("--sg-dim", 64),
        ("--min-freq", 0.0),
        ("--max-variants", 10**9),
        ("--threads", 1),
        ("--seed", 0),
    ]:
        parser.add_argument(name, type=type(default), default=default, help="default %(default)s")
    parser.add_argument("--approaches", nargs="+", choices=APPROACHES, default=APPROACHES)
    opt = parser.parse_args()
    if not opt.synthetic and not (opt.bfile and opt.genes):
        parser.error("give --bfile and --genes, or --synthetic")
    warnings.simplefilter("ignore", ConvergenceWarning)
    with threadpool_limits(opt.threads):
        with stage("simulate" if opt.synthetic else "read"):
            cohort = (
                synthetic(opt.synthetic, opt.write) if opt.synthetic else read_cohort(opt.bfile, opt.genes, opt.pheno)
            )
        result = analyse(cohort, opt)
    if opt.out:
        result.to_csv(opt.out, sep="\t", index=False, float_format="%.10g", na_rep="NA")
    table = {}
    for approach, r in result.groupby("approach", sort=False):
        accepted, again = int((r.p_train < 0.05).sum()), int(((r.p_train < 0.05) & (r.p_test < 0.05)).sum())
        table[approach] = {
            "candidates": len(r),
            "accepted": accepted,
            "acceptance_rate": accepted / len(r),
            "reproduced": again,
            "reproduction_rate": again / accepted if accepted else None,
            "held_out_fdr_5pct": int((r.q_test < 0.05).sum()),
        }
    print(
        json.dumps(
            {
                "samples": len(cohort[3]),
                "genes": result.gene.nunique(),
                "table": table,
                "seconds": SECONDS,
                "seconds_total": sum(v for k, v in SECONDS.items() if k != "simulate"),
            },
            indent=1,
        )
    )


if __name__ == "__main__":
    main()
