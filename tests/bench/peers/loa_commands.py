#!/usr/bin/env python3
"""What a user would write in place of oncoloom-loa's other commands, on top of loa.py, and the survey's inputs.

  cohort PREFIX SAMPLES GENES WIDTH   a null cohort of 405 x GENES mostly rare variants, in genes of WIDTH
  fields PREFIX                       its variants as a VCF with the fields of a sequencing study, on stdout
  network PREFIX GENES PHENOTYPES COLUMN GENE
  score PREFIX RUN PHENOTYPES COLUMN  unstratified, for all the accepted modules in a run directory
  matrix FILE                         only reads a variants x samples table
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd


def cohort(prefix: str, samples: str, genes: str, width: str) -> None:
    import loa

    _, ids, _, fam = loa.synthetic(int(genes), prefix, int(samples), int(samples) // 10)
    fam[["IID", "PHENO"]].to_csv(prefix + ".tsv", sep="\t", index=False)
    starts = range(0, len(ids), int(width))
    Path(prefix + ".genes.bed").write_text("".join(f"1\t{s}\t{s + int(width)}\tG{s}\n" for s in starts))


def fields(prefix: str) -> None:
    import loa

    bed, ids, _, fam = loa.read_cohort(prefix, prefix + ".genes.bed", None)
    rng, kinds = np.random.default_rng(1), 300
    depths = rng.poisson(15, (kinds, 2))
    texts = [
        f"{call}:{a},{b}:{a + b}:{min(99, 3 * a)}:0,{3 * a},{30 * a + b}"
        for call in ["1/1", "./.", "0/1", "0/0"]
        for a, b in depths
    ]
    texts = np.array(texts, object)
    print("##fileformat=VCFv4.2\n##contig=<ID=1>")
    for field in ["GT,Number=1,Type=String", "AD,Number=R", "DP,Number=1", "GQ,Number=1", "PL,Number=G"]:
        print(f'##FORMAT=<ID={field}{"" if "Type" in field else ",Type=Integer"},Description="">')
    print("#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT", *fam.IID, sep="\t")
    for position, (name, row) in enumerate(zip(ids, bed), 1):
        codes = loa.CODES[row].ravel()[: len(fam)]
        calls = "\t".join(texts[codes * kinds + rng.integers(kinds, size=len(fam))])
        print(f"1\t{position}\t{name}\tA\tC\t.\tPASS\t.\tGT:AD:DP:GQ:PL\t{calls}")


def network(prefix: str, genes: str, phenotypes: str, column: str, gene: str) -> None:
    import loa

    bed, ids, rows, fam = loa.read_cohort(prefix, genes, phenotypes)
    carriers = loa.CARRIER.take(bed[rows[gene]]).view(np.uint8)
    case, control = (carriers.take(np.flatnonzero(fam[column] == code)[1::2], axis=1) for code in "21")
    kept = case.any(axis=1) | control.any(axis=1)
    matrix = loa.loa_matrix(case[kept].astype(np.float32), control[kept].astype(np.float32), 0.01)
    points = loa.embed(matrix, "gmf-pca", 0, 0)
    table = pd.DataFrame({"variant": ids[rows[gene]][kept], "module": loa.cluster(points, 10) + 1})
    table.assign(dim1=points[:, 0], dim2=points[:, 1]).to_csv(sys.stdout, sep="\t", index=False)


def score(prefix: str, run: str, phenotypes: str, column: str) -> None:
    import loa

    bed, ids, _, fam = loa.read_cohort(prefix, "/dev/null", phenotypes)
    modules = pd.read_csv(f"{run}/modules.tsv", sep="\t").dropna(subset="q_test")
    trained = pd.read_csv(f"{run}/variants.tsv", sep="\t").drop_duplicates("variant").set_index("variant")
    training = (pd.read_csv(f"{run}/samples.tsv", sep="\t").half == "train").sum()
    carried, row_of = trained.train_carriers.to_dict(), dict(zip(ids, range(len(ids))))
    classes = [(fam[column] == code).to_numpy() for code in "21"]

    def more_than(variants: list[str], threshold: int) -> np.ndarray:
        carriers = loa.CARRIER.take(bed[[row_of[v] for v in variants]]).view(np.uint8)
        return carriers[:, : len(fam)].sum(axis=0, dtype=np.int32) > threshold

    counts = []
    for approach, listed, second in zip(modules.approach, modules.variants, modules.second_block):
        variants = listed.split(",")
        if approach == "blocks":
            split = len(variants) - (len(second.split(",")) if isinstance(second, str) else 0)
            blocks = filter(None, (variants[:split], variants[split:]))
            active = np.all([more_than(block, len(block) // 2) for block in blocks], axis=0)
        else:
            active = more_than(variants, 0 if approach == "ctrl-inv" else sum(map(carried.get, variants)) // training)
        counts.append([np.count_nonzero(active & members) for members in classes])
    table = modules[["approach", "gene", "module"]].copy()
    table[["active_cases", "active_controls"]] = counts
    table["p"] = loa.upper_tail(np.array(counts)[:, None], np.array([[members.sum() for members in classes]]))
    table["q"] = table.groupby("approach").p.transform(loa.stats.false_discovery_control)
    table.to_csv(sys.stdout, sep="\t", index=False)


def matrix(path: str) -> None:
    print(pd.read_csv(path, sep="\t", index_col=0, low_memory=False).shape)


if __name__ == "__main__":
    commands = {command.__name__: command for command in (cohort, fields, network, score, matrix)}
    if len(sys.argv) < 2 or sys.argv[1] not in commands:
        sys.exit(__doc__)
    commands[sys.argv[1]](*sys.argv[2:])
