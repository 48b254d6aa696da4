#!/usr/bin/env python3
"""How well oncoloom-loa recovers effects planted afresh in real genotypes, and whether it stays calibrated.

A group is an index variant with the variants whose carriers overlap its own at a Jaccard index of at least the
linkage, if that makes four. A sample has a group when it carries more than half of it. Each trait has eight
effects in different genes: half of one group, and half of two nearly uncorrelated ones, which must both be had.
"""
import argparse
import gzip
import io
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

EFFECTS = 8
# For one group and for two: the range of the share that is exposed, and that of the odds ratio.
# The common effects are like those of the data's own planted trait.
KINDS = {"common": [((0.08, 0.25), (2.5, 4.0)), ((0.15, 0.27), (4.0, 6.0))],
         "weaker": [((0.05, 0.30), (2.5, 4.0))] * 2,
         "rare": [((0.01, 0.05), (5.0, 12.0))] * 2}
# The last counts, for a trait, the chromosomes that have a discovery but no effect.
MEASURES = ["found", "jaccard", "other_chromosomes"]
CONFOUNDED = {"AFR": 0.5, "AMR": 0.3}


@dataclass
class Gene:
    ids: NDArray[np.str_]
    carriers: NDArray[np.float32]

    def group(self, index: int, linkage: float) -> NDArray[np.intp]:
        shared = self.carriers @ self.carriers[index]
        return np.flatnonzero(shared >= linkage * (self.sizes + self.sizes[index] - shared))

    def has(self, group: NDArray[np.intp]) -> NDArray[np.bool_]:
        return self.carriers[group].mean(axis=0) > 0.5

    def __post_init__(self) -> None:
        self.sizes = self.carriers.sum(axis=1)


def read_genes(data: Path, work: Path, samples: int) -> dict[str, Gene]:
    raw = gzip.decompress((data / "kg.bed.gz").read_bytes())
    (work / "kg.bed").write_bytes(raw)
    for name in ("kg.bim", "kg.fam"):
        shutil.copy(data / name, work)
    bim = pd.read_csv(data / "kg.bim", sep="\t", header=None, dtype={0: str})
    bed = np.frombuffer(raw, np.uint8, offset=3).reshape(len(bim), -1)
    genes = {}
    for chromosome, start, end, name, *_ in map(str.split, (data / "genes.bed").read_text().splitlines()):
        rows = np.flatnonzero((bim[0] == chromosome) & (bim[3] > int(start)) & (bim[3] <= int(end)))
        low_bits = np.unpackbits(bed[rows], axis=1, bitorder="little")[:, :2 * samples:2]
        genes[name] = Gene(bim[1].to_numpy()[rows], (1 - low_bits).astype(np.float32))
    return genes


def draw_effect(gene: Gene, pair: bool, linkage: float, exposed: tuple[float, float],
                rng: np.random.Generator) -> tuple[set[str], NDArray[np.bool_]] | None:
    shares = gene.sizes / gene.carriers.shape[1]
    indices = np.flatnonzero((shares >= exposed[0]) & (shares <= (0.6 if pair else exposed[1])))
    for _ in range(30 if len(indices) else 0):
        groups = [gene.group(index, linkage) for index in rng.choice(indices, 2 if pair else 1)]
        if min(map(len, groups)) < 4:
            continue
        had = np.array([gene.has(group) for group in groups])
        both = had.all(axis=0)
        if exposed[0] <= both.mean() <= exposed[1] and not (pair and abs(np.corrcoef(had)[0, 1]) > 0.15):
            return set(gene.ids[np.concatenate(groups)]), both
    return None


def plant(genes: dict[str, Gene], kind: str, linkage: float,
          rng: np.random.Generator) -> tuple[dict[str, set[str]], NDArray[np.bool_]]:
    truth: dict[str, set[str]] = {}
    risks = []
    while len(truth) < EFFECTS:
        name = str(rng.choice(list(genes)))
        pair = len(truth) % 2 == 1
        exposed, odds_ratios = KINDS[kind][pair]
        if name not in truth and (effect := draw_effect(genes[name], pair, linkage, exposed, rng)):
            truth[name] = effect[0]
            risks.append(effect[1] * np.log(rng.uniform(*odds_ratios)))
    risk = np.sum(risks, axis=0) + rng.logistic(size=len(risks[0]))
    return truth, risk > np.quantile(risk, 0.7)


def find_modules(args: argparse.Namespace, work: Path, people: pd.DataFrame, cases: NDArray[np.bool_],
                 approaches: str, seed: int) -> pd.DataFrame:
    people.assign(trait=cases.astype(int)).to_csv(work / "trait.tsv", sep="\t", index=False)
    flags = {"genotypes": work / "kg.bed", "genes": args.data / "genes.bed", "phenotypes": work / "trait.tsv",
             "column": "trait", "approaches": approaches, "strata": args.strata, "seed": seed, "threads": 1}
    command = [args.tool, "modules", "--quiet", *(f"--{flag}={value}" for flag, value in flags.items())]
    return pd.read_csv(io.BytesIO(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout), sep="\t")


def recovered(modules: pd.DataFrame, truth: dict[str, set[str]]) -> list[dict[str, object]]:
    """For each effect and approach, the overlap with its gene's most significant module, or zero without one."""
    rows = []
    for approach, own in modules.groupby("approach"):
        best = own[own.q_test < 0.05].sort_values("p_test", kind="stable").groupby("gene").variants.first()
        elsewhere = {ids.split(":")[0] for ids in best} - {min(ids).split(":")[0] for ids in truth.values()}
        for number, (gene, planted) in enumerate(truth.items()):
            found = set(best[gene].split(",")) if gene in best else set()
            rows.append({"approach": approach, "blocks": 1 + number % 2, "found": bool(found),
                         "jaccard": len(found & planted) / len(found | planted),
                         "other_chromosomes": len(elsewhere)})
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--tool", default="oncoloom-loa")
    parser.add_argument("--data", type=Path, required=True, help="the 1000 Genomes loci: kg.bed.gz and its files")
    parser.add_argument("--linkages", type=float, nargs="*", default=[0.6, 0.7, 0.8, 0.9])
    parser.add_argument("--traits", type=int, default=8, help="for each kind and linkage")
    parser.add_argument("--nulls", type=int, default=30, help="traits of chance, and as many of ancestry alone")
    parser.add_argument("--approaches", default="blocks,gmf-pca")
    parser.add_argument("--strata", default="auto")
    parser.add_argument("--seed", type=int, default=2)
    args = parser.parse_args()
    rng = np.random.default_rng(args.seed)
    people = pd.read_csv(args.data / "pheno.tsv", sep="\t")[["IID", "super_pop"]]

    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        genes = read_genes(args.data, work, len(people))
        rows = []
        for kind, linkage, seed in ((k, x, s) for k in KINDS for x in args.linkages for s in range(args.traits)):
            truth, cases = plant(genes, kind, linkage, rng)
            modules = find_modules(args, work, people, cases, args.approaches, seed)
            rows += [{"kind": kind, "linkage": linkage, **row} for row in recovered(modules, truth)]
        for by in ([], ["linkage"], ["blocks"]) if rows else ():
            means = pd.DataFrame(rows).groupby(["kind", *by, "approach"])[MEASURES]
            print(means.mean().unstack().round(3).to_string(), end="\n\n")

        risks = {"null": 0.3, "confounded": people.super_pop.map(CONFOUNDED).fillna(0.2).to_numpy()}
        for name, risk in risks.items() if args.nulls else ():
            runs = [find_modules(args, work, people, rng.random(len(people)) < risk, "blocks", seed)
                    for seed in range(args.nulls)]
            p = pd.concat(runs).p_test
            print(f"{name}: {(p < 0.05).mean():.1%} of {len(p)} held-out p < 0.05 and {(p < 0.001).mean():.2%} < 0.001;"
                  f" {sum((run.q_test < 0.05).any() for run in runs)} of {len(runs)} traits have a discovery")


if __name__ == "__main__":
    main()
