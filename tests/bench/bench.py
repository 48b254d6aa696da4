#!/usr/bin/env python3
"""Times each tool beside its peer, on the same files, settings and threads, and prints a TSV table.

`work` is the fitting alone: by the peer's own clock, which leaves out its start-up and warm-up, and by
run.json for ours, which leaves out only the reading and the scoring. `process` is the whole command.
"""

import argparse
import json
import shlex
import shutil
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import timing
from timing import Timing

PEERS = Path(__file__).resolve().parent / "peers"
Words = list[str | Path | int]
CAE_SHAPE: Words = ["--samples", 4768, "--features", 12309, "--factors", 64]
READ_CSV = """
import sys, time, pandas
start = time.perf_counter()
pandas.read_csv(sys.argv[1], sep="\\t", index_col=0)
print(time.perf_counter() - start)
"""


@dataclass
class Workload:
    name: str
    tool: str
    ours: Words
    peer: Words
    peer_seconds: Callable[[Any], float]
    clock: str = "units"


def run(command: Words) -> Timing:
    return timing.run(shlex.join(map(str, command)))


def simulate(args: argparse.Namespace, tool: str, flags: Words) -> Path:
    folder: Path = args.work / tool
    run([args.bin / f"oncoloom-{tool}", "simulate", "--quiet", "--dir", folder, *flags])
    return folder


def reported(key: str, times: int = 1) -> Callable[[Any], float]:
    return lambda report: float(report[key]) * times


def rinn(args: argparse.Namespace) -> Iterator[Workload]:
    made = simulate(args, "rinn", ["--samples", 5097, "--inputs", 372, "--outputs", 5259, "--pathways", 24])
    for hidden, batch, epochs in ((50, 135, 40), (100, 45, 20)):
        flags: Words = ["--sga", made / "sga.tsv", "--deg", made / "deg.tsv"]
        flags += ["--hidden", hidden, "--batch", batch, "--epochs", epochs]
        name = f"5,097 x 372 to 5,259, width {hidden}, batch {batch}, {epochs} epochs"
        yield Workload(name, "rinn", ["train", *flags], flags, reported("sec_per_epoch", epochs))


def vnn(args: argparse.Namespace) -> Iterator[Workload]:
    data, epochs = args.data / "vnn", 40
    files = {
        "--ontology": "drugcell_ont",
        "--genotypes": "cell2mutation",
        "--fingerprints": "drug2fingerprint",
        "--gene2id": "gene2ind",
        "--cell2id": "cell2ind",
        "--drug2id": "drug2ind",
        "--responses": "rebuilt/stad_train",
        "--test": "rebuilt/stad_test",
    }
    ours: Words = ["train", "--epochs", epochs]
    for flag, name in files.items():
        ours += [flag, data / f"{name}.txt.gz"]
    peer: Words = ["--data", data, "--distinct", "--epochs", epochs]
    yield Workload(f"stomach, batch 3,000, {epochs} epochs", "vnn", ours, peer, reported("seconds_per_epoch", epochs))


def cevae(args: argparse.Namespace) -> Iterator[Workload]:
    mutations, activity = (args.data / f"cevae/brca_{name}.tsv.gz" for name in ("mutations", "activity"))
    ours: Words = ["estimate", "--mutations", mutations, "--outcome", activity]
    ours += ["--column", "dna_replication", "--genes", "TP53", "--runs", 1]
    peer: Words = ["--mutations", mutations, "--activity", activity]
    yield Workload("BRCA TP53, one fit", "cevae", ours, peer, reported("seconds_per_fit"))


def cae_on(name: str, matrix: Path, k: int, epochs: int) -> Workload:
    ours: Words = ["select", "--matrix", matrix, "-k", k, "--epochs", epochs, "--runs", 1]
    peer: Words = ["--data", matrix, "--k", k, "--epochs", epochs]
    return Workload(f"{name}, k = {k}, {epochs} epochs", "cae", ours, peer, reported("seconds_per_epoch", epochs))


def cae(args: argparse.Namespace) -> Iterator[Workload]:
    made = simulate(args, "cae", CAE_SHAPE)
    yield cae_on("4,768 x 12,309", made / "matrix.tsv", 100, 4)


def cae_mirna(args: argparse.Namespace) -> Iterator[Workload]:
    yield cae_on("miRNA", args.data / "cae/tcga_mirna_tumour.tsv.gz", 40, 60)


def loa(args: argparse.Namespace) -> Iterator[Workload]:
    prefix = args.work / "cohort"
    run([sys.executable, PEERS / "loa.py", "--synthetic", 20, "--write", prefix, "--approaches", "ctrl-gla"])
    phenotypes = args.work / "phenotypes.tsv"
    phenotypes.write_text("FID\tIID\tPAT\tMAT\tSEX\tPHENO\n" + Path(f"{prefix}.fam").read_text())
    without_skipgram = ["gmf-nmf", "gmf-pca", "ctrl-gla", "ctrl-inv"]
    for name, approaches in (("all approaches", ["lcw-sg", *without_skipgram]), ("no SkipGram", without_skipgram)):
        ours: Words = ["modules", "--genotypes", f"{prefix}.bed", "--genes", f"{prefix}.genes.bed"]
        ours += ["--phenotypes", phenotypes, "--column", "PHENO", "--split", "alternate"]
        ours += ["--approaches", ",".join(approaches)]
        peer: Words = ["--bfile", prefix, "--genes", f"{prefix}.genes.bed", "--approaches", *approaches]
        yield Workload(f"33,159 samples, 20 genes, {name}", "loa", ours, peer, reported("seconds_total"), "total")


def reading(args: argparse.Namespace) -> list[str]:
    """Our whole process, which keeps one feature, against pandas' read_csv alone."""
    matrix, wanted = simulate(args, "cae", CAE_SHAPE) / "matrix.tsv", args.work / "one_feature.txt"
    wanted.write_text("gene00001\n")
    ours = run([args.bin / "oncoloom-prep", "matrix", matrix, "--feature-list", wanted, "--quiet"])
    peer = run([sys.executable, "-c", READ_CSV, matrix])
    name = f"reading 4,768 x 12,309, {matrix.stat().st_size / 1e6:.0f} MB"
    return row("prep", name, ours, ours.seconds, peer, float(peer.stdout))


def row(tool: str, name: str, ours: Timing, our_work: float, peer: Timing, peer_work: float) -> list[str]:
    times = [f"{our_work:.2f}", f"{peer_work:.2f}", f"{peer_work / our_work:.1f}", f"{peer.seconds / ours.seconds:.1f}"]
    return [tool, name, *times, f"{ours.megabytes:.0f}", f"{peer.megabytes:.0f}"]


def measure(args: argparse.Namespace, workload: Workload) -> list[str]:
    folder = args.work / "run"
    shutil.rmtree(folder, ignore_errors=True)
    threads: Words = ["--threads", args.threads]
    flags: Words = ["--preset", "paper", "--quiet", "--dir", folder, *threads]
    ours = run([args.bin / f"oncoloom-{workload.tool}", *workload.ours, *flags])
    peer = run([sys.executable, PEERS / f"{workload.tool}.py", *workload.peer, *threads])
    our_work = json.loads((folder / "run.json").read_text())["seconds"][workload.clock]
    return row(workload.tool, workload.name, ours, our_work, peer, workload.peer_seconds(json.loads(peer.stdout)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--bin", type=Path, required=True, help="where the executables are")
    parser.add_argument("--work", type=Path, required=True, help="a folder for the simulated inputs")
    parser.add_argument("--data", type=Path, required=True, help="the real data")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--only", nargs="+", metavar="TOOL", help="time only these")
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)

    print("tool\tworkload\twork_s\tpeer_work_s\twork_ratio\tprocess_ratio\tpeak_mb\tpeer_peak_mb", flush=True)
    for workloads in (rinn, vnn, cevae, cae, cae_mirna, loa):
        if args.only and workloads.__name__.split("_")[0] not in args.only:
            continue
        if workloads in (vnn, cevae, cae_mirna) and not args.data.is_dir():
            print(f"skipped {workloads.__name__}: set ONCOLOOM_DATA to the real data", file=sys.stderr)
            continue
        for workload in workloads(args):
            print("\t".join(measure(args, workload)), flush=True)
    if not args.only or "prep" in args.only:
        print("\t".join(reading(args)))


if __name__ == "__main__":
    main()
