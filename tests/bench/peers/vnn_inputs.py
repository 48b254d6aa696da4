"""Makes the inputs of cases/vnn.tsv. A screen is a folder in DrugCell's format, with a --config file for us."""

import argparse
import gzip
from pathlib import Path

import numpy as np

random = np.random.default_rng(1)
FILES = {
    "genotypes": "cell2mutation",
    "fingerprints": "drug2fingerprint",
    "gene2id": "gene2ind",
    "cell2id": "cell2ind",
    "drug2id": "drug2ind",
}


def write(path: Path, lines) -> None:
    with gzip.open(path, "wt", compresslevel=1) if path.suffix == ".gz" else path.open("w") as file:
        file.write("".join(f"{line}\n" for line in lines))


def write_bits(path: Path, bits: np.ndarray) -> None:
    text = np.full((len(bits), 2 * bits.shape[1]), ord(","), np.uint8)
    text[:, ::2], text[:, -1] = bits + ord("0"), ord("\n")
    path.write_bytes(gzip.compress(text.tobytes(), 1))


def hierarchy(terms: int, genes: int, each: int) -> tuple[list[tuple], list[tuple]]:
    """Term 0 is the root. A third of the terms have children, and half have a second parent."""
    links = {(int(random.integers(t // 3 + 1)), t) for t in range(1, terms) for _ in range(1 + t % 2)}
    sizes = np.minimum(genes, 1 + random.geometric(1 / each, terms))
    return sorted(links), [(t, g) for t in range(terms) for g in set(random.integers(genes, size=sizes[t]).tolist())]


def configure(folder: Path) -> None:
    write(folder / "tables", (f'{flag} = "{folder}/{name}.txt.gz"' for flag, name in FILES.items()))
    ontology = f'ontology = "{folder}/drugcell_ont.txt.gz"\n'
    (folder / "inputs").write_text((folder / "tables").read_text() + ontology)


def real(folder: Path, data: Path) -> None:
    for name in (*FILES.values(), "drugcell_ont"):
        (folder / f"{name}.txt.gz").symlink_to(data / f"{name}.txt.gz")
    for part in ("train", "test"):
        (folder / f"stad_{part}.txt.gz").symlink_to(data / f"rebuilt/stad_{part}.txt.gz")
    (folder / "all_train.txt.gz").symlink_to(data / "rebuilt/all.txt.gz")
    (folder / "all_test.txt.gz").symlink_to(data / "drugcell_test.txt.gz")
    configure(folder)


def screen(folder: Path, cells: int, drugs: int, terms: int, genes: int, pairs: int) -> None:
    links, annotations = hierarchy(terms, genes, 27)
    ontology = [f"T{a}\tT{b}\tdefault" for a, b in links] + [f"T{t}\tG{g}\tgene" for t, g in annotations]
    write(folder / "drugcell_ont.txt.gz", ontology)
    for kind, prefix, count in (("gene", "G", genes), ("cell", "C", cells), ("drug", "D", drugs)):
        write(folder / f"{kind}2ind.txt.gz", (f"{i}\t{prefix}{i}" for i in range(count)))
    rates = 0.02 * np.outer(*(random.lognormal(-0.5, 1, n).astype(np.float32) for n in (cells, genes)))
    mutations = random.random((cells, genes), np.float32) < rates
    bits = random.random((drugs, 2047), np.float32) < 0.03
    write_bits(folder / "cell2mutation.txt.gz", mutations)
    write_bits(folder / "drug2fingerprint.txt.gz", bits)
    cell, drug = np.divmod(random.choice(cells * drugs, pairs, replace=False), drugs)
    markers = np.argsort(-rates.mean(0))[:7]
    response = 0.8 + 0.1 * bits[:, :50].sum(1)[drug] - 0.2 * mutations[cell, markers[drug % 7]]
    response += random.normal(0, 0.05, cells)[cell] + random.normal(0, 0.05, pairs)
    lines = [f"C{c}\tD{d}\t{y:.4f}" for c, d, y in zip(cell.tolist(), drug.tolist(), response.tolist())]
    write(folder / "set_train.txt.gz", lines[pairs // 10 :])
    write(folder / "set_test.txt.gz", lines[: pairs // 10])
    targets = random.integers(min(genes, 500), size=(min(drugs, 1500), 2))
    write(folder / "targets.tsv", (f"D{d}\tG{g}" for d, own in enumerate(targets) for g in own))
    configure(folder)


def gene_ontology(folder: Path, terms: int, genes: int) -> None:
    links, annotations = hierarchy(terms, genes, 12)
    stanzas = [[f"[Term]\nid: GO:{t:07}\nname: process {t}\nnamespace: biological_process"] for t in range(terms)]
    for parent, child in links:
        stanzas[child].append(f"is_a: GO:{parent:07} ! process {parent}")
    write(folder / "go.obo", ("\n".join(stanza) + "\n" for stanza in stanzas))
    rest = "PMID:1\tIDA\t\tP\tprotein\t\tprotein\ttaxon:9606\t20240101\tUniProt\t\t"
    write(folder / "go.gaf", (f"UniProtKB\tP{g}\tG{g}\tinvolved_in\tGO:{t:07}\t{rest}" for t, g in annotations))
    sets = [set() for _ in range(terms)]
    for term, gene in annotations:
        sets[term].add(f"G{gene}")
    for parent, child in sorted(links, reverse=True):
        sets[parent] |= sets[child]
    write(folder / "sets.gmt", (f"S{t}\tna\t" + "\t".join(sorted(s)) for t, s in enumerate(sets) if len(s) <= 500))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--real", type=Path, help="DrugCell's files")
    parser.add_argument("--screen", type=int, nargs=5, metavar="N", help="cells, drugs, terms, genes and pairs")
    parser.add_argument("--go", type=int, nargs=2, metavar="N", help="terms and genes")
    args = parser.parse_args()
    args.folder.mkdir(exist_ok=True)
    if args.real:
        real(args.folder, args.real)
    if args.screen:
        screen(args.folder, *args.screen)
    if args.go:
        gene_ontology(args.folder, *args.go)


if __name__ == "__main__":
    main()
