"""What a user would write in place of oncoloom-vnn's predict, explain, combos, ontology and compare.

Usage: vnn_commands.py predict|rlipp MODEL SCREEN;  combos MODEL TARGETS;  go OBO GAF;  nest GMT;
       compare SCREEN SET TREES.  MODEL is a default model's file, and SCREEN a folder in DrugCell's format.
"""

import json
import sys
from collections import defaultdict
from graphlib import TopologicalSorter
from itertools import combinations, product
from pathlib import Path

import numpy as np
import pandas as pd

TYPES = {"F32": np.float32, "F64": np.float64, "I32": np.int32, "U32": np.uint32}


def show(table: pd.DataFrame) -> None:
    table.to_csv(sys.stdout, sep="\t", index=False)


def load_model(path: str) -> dict:
    raw = Path(path).read_bytes()
    start = 8 + int.from_bytes(raw[:8], "little")
    header = json.loads(raw[8:start])
    model = {key[5:]: json.loads(text) for key, text in header.pop("__metadata__").items() if key.startswith("list:")}
    for name, entry in header.items():
        first, end = entry["data_offsets"]
        model[name] = np.frombuffer(raw[start + first : start + end], TYPES[entry["dtype"]]).reshape(entry["shape"])
    return model


def index(screen: str, kind: str) -> pd.Index:
    return pd.Index(pd.read_csv(f"{screen}/{kind}2ind.txt.gz", sep="\t", header=None)[1])


def bits(screen: str, name: str) -> np.ndarray:
    return np.loadtxt(f"{screen}/{name}.txt.gz", np.uint8, delimiter=",")


def run_network(model: dict, screen: str) -> tuple[np.ndarray, list, list]:
    """For the screened cell lines: their genotypes, and each term's state and inputs, neurons x cell lines."""
    rows, columns = index(screen, "cell").get_indexer(model["cells"]), index(screen, "gene").get_indexer(model["genes"])
    x = bits(screen, "cell2mutation")[np.ix_(rows, columns)].T.astype(np.float32)
    direct, blocks = model["terms.direct"] * model["terms.gates"], model["terms.blocks"].reshape(-1, 6, 6)
    count = len(model["terms"])
    ends = [np.searchsorted(model[name][:, 0], np.arange(count + 1)) for name in ("gene_links", "child_links")]
    states, inputs = [], []
    for term in range(count):
        links, below = (slice(*end[term : term + 2]) for end in ends)
        own = slice(6 * term, 6 * term + 6)
        children, genes = model["child_links"][below, 1], model["gene_links"][links, 1]
        inputs.append(np.vstack([states[child] for child in children] + [x[genes]]))
        z = np.hstack([*blocks[below], direct[links].T]) @ inputs[-1] + model["terms.bias"][own]
        mean, variance = model["terms.running"][own].T[..., None]
        scale, shift, _ = model["terms.neurons"][own].T[..., None]
        states.append((np.tanh(z) - mean) / np.sqrt(variance + 1e-5) * scale + shift)
    return x, states, inputs


def predict(path: str, screen: str) -> None:
    model = load_model(path)
    predicted = model["readout"][:, :1] + model["readout"][:, 1:7] @ run_network(model, screen)[1][-1]
    pairs = pd.MultiIndex.from_product([model["cells"], model["drugs"]], names=["cell", "drug"])
    show(pd.Series(predicted.T.ravel(), pairs, name="predicted").reset_index())


def rlipp(path: str, screen: str) -> None:
    from scipy.stats import rankdata

    def centred(rows: np.ndarray) -> np.ndarray:
        return rows - rows.mean(1, keepdims=True, dtype=float)

    def unit_ranks(rows: np.ndarray) -> np.ndarray:
        ranks = centred(rankdata(rows.astype(np.float32), axis=1))  # rounding keeps like cell lines tied
        return ranks / np.linalg.norm(ranks, axis=1, keepdims=True)

    def spearman(features: np.ndarray) -> np.ndarray:
        features = centred(features)
        squares, loadings = np.linalg.eigh(features @ features.T)
        scores, squares = loadings[:, -6:].T @ features, squares[-6:]
        return (unit_ranks(y @ scores.T / (squares + 1e-3 * squares.sum() / 6) @ scores) * ranks).sum(1)

    model = load_model(path)
    x, states, inputs = run_network(model, screen)
    weights, has_evidence = model["readout"], model["evidence"][0, 2] > 0
    y = centred(weights[:, 8:] @ x[model["markers"][0]] if has_evidence else weights[:, 1:7] @ states[-1])
    ranks = unit_ranks(y)
    own, below = (np.concatenate([spearman(f) for f in features]) for features in (states, inputs))
    table = pd.MultiIndex.from_product([model["terms"], model["drugs"]], names=["term", "drug"]).to_frame(False)
    table = table.assign(rlipp=np.where(below >= 0.1, own / below, np.nan), rho_term=own, rho_children=below)
    show(table.sort_values(["drug", "rlipp"], ascending=[True, False]).groupby("drug").head(30))


def combos(path: str, targets: str) -> None:
    model = load_model(path)
    below = np.eye(len(model["terms"]), dtype=bool)
    has = np.zeros((len(below), len(model["genes"])), bool)
    has[tuple(model["gene_links"].T)] = True
    genes_below = has.copy()
    for term, child in model["child_links"]:
        below[term] |= below[child]
        genes_below[term] |= genes_below[child]
    sizes = genes_below.sum(1)
    meet = np.full(below.shape, np.inf)  # the size of the smallest term above two parallel ones
    for term in np.argsort(-sizes):
        meet[np.ix_(below[term], below[term])] = sizes[term]
    meet[below | below.T] = np.inf
    table = pd.read_csv(targets, sep="\t", names=["drug", "gene"]).query("gene in @model['genes']")
    drugs, genes = table.groupby("drug").gene.agg(frozenset), table.gene.unique()
    terms_of = [has[:, model["genes"].index(gene)] for gene in genes]
    nearest = np.array([meet[own].min(0) for own in terms_of])
    between = pd.DataFrame([nearest[:, own].min(1) for own in terms_of], genes, genes).stack().to_dict()
    rows = [
        (a, b, *min(((between[g, h], g, h) for g, h in product(first, second) if g != h)))
        for (a, first), (b, second) in combinations(drugs.items(), 2)
        if first != second
    ]
    pairs = pd.DataFrame(rows, columns=["drug_a", "drug_b", "ancestor_genes", "target_a", "target_b"])
    show(pairs[np.isfinite(pairs.ancestor_genes)].sort_values("ancestor_genes", kind="stable"))


def curate(children: dict[str, set], genes: dict[str, set]) -> None:
    """With our default thresholds."""
    roots = (set(children) | set(genes)) - set().union(*children.values())
    root = roots.pop() if len(roots) == 1 else "root"
    children[root] |= roots
    tops, descendants = {}, {}
    print("term\tmember\ttype")
    for term in TopologicalSorter(children).static_order():
        genes[term] = genes[term].union(*(genes[child] for child in children[term]))
        nearest = set().union(*(tops[child] for child in children[term]))
        deeper = set().union(*(descendants[child] for child in nearest))
        tops[term] = nearest = nearest - deeper
        if term == root or len(genes[term]) >= max([10] + [len(genes[child]) + 5 for child in nearest]):
            tops[term], descendants[term] = {term}, deeper | nearest
            own = genes[term].difference(*(genes[child] for child in nearest))
            sys.stdout.writelines([f"{term}\t{c}\tdefault\n" for c in nearest] + [f"{term}\t{g}\tgene\n" for g in own])


def go(obo: str, gaf: str) -> None:
    children, genes = defaultdict(set), defaultdict(set)
    for words in map(str.split, open(obo)):
        if words[:1] == ["id:"]:
            term = words[1]
        elif words[:1] == ["is_a:"]:
            children[words[1]].add(term)
    for fields in (line.split("\t", 5) for line in open(gaf) if line[0] != "!"):
        if not fields[3].startswith("NOT"):
            genes[fields[4]].add(fields[2])
    curate(children, genes)


def nest(gmt: str) -> None:
    children, genes, sets_of = defaultdict(set), defaultdict(set), defaultdict(set)
    for name, _, *members in (line.rstrip().split("\t") for line in open(gmt)):
        genes[name] = set(members)
        for gene in members:
            sets_of[gene].add(name)
    for name, members in genes.items():
        for other in set.intersection(*sorted((sets_of[gene] for gene in members), key=len)):
            if (len(genes[other]), other) > (len(members), name):
                children[other].add(name)
    curate(children, genes)


def compare(screen: str, name: str, trees: str) -> None:
    """Only the elastic net, at one penalty, and the forest."""
    from scipy import sparse
    from sklearn.ensemble import RandomForestRegressor
    from sklearn.linear_model import ElasticNet

    tables = [sparse.csr_matrix(bits(screen, table), dtype="f4") for table in ("cell2mutation", "drug2fingerprint")]

    def read(part: str) -> tuple:
        pairs = pd.read_csv(f"{screen}/{name}_{part}.txt.gz", sep="\t", header=None)
        rows = [index(screen, kind).get_indexer(pairs[k]) for k, kind in enumerate(("cell", "drug"))]
        return sparse.hstack([table[own] for table, own in zip(tables, rows)]).tocsc(), pairs[2]

    (x, y), (test_x, test_y) = read("train"), read("test")
    forest = RandomForestRegressor(int(trees), min_samples_leaf=5, max_features=1 / 3)
    for model in (ElasticNet(alpha=1e-4), forest):
        print(type(model).__name__, np.corrcoef(model.fit(x, y).predict(test_x), test_y)[0, 1], sep="\t")


if __name__ == "__main__":
    {f.__name__: f for f in (predict, rlipp, combos, go, nest, compare)}[sys.argv[1]](*sys.argv[2:])
