"""The studies behind the figures in docs/cevae-accuracy.md. They take minutes, so CI does not run them.

    study.py --bin build/bin --data ../shared/data simulation permutation ihdp
Flags after `--` go to `oncoloom-cevae estimate`.
"""

import argparse
import io
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

COHORTS = ["brca", "kirc", "hnsc", "luad", "lihc", "lusc", "kirp", "blca"]


def tool(args: argparse.Namespace, command: str, *words: object) -> pd.DataFrame:
    extra = args.extra if command == "estimate" else []
    line = [args.bin / "oncoloom-cevae", command, "--quiet", "--threads", 1, *words, *extra]
    done = subprocess.run([str(word) for word in line], check=True, stdout=subprocess.PIPE, text=True)
    return pd.read_table(io.StringIO(done.stdout))


def simulation(args: argparse.Namespace, work: Path) -> None:
    """Coverage and bias where a hidden variable confounds the driver's effect."""
    for name, effect, logit in [("common", 0.5, -1), ("no effect", 0, -1), ("rare", 0.5, -4)]:
        rows = []
        for i in range(args.sets):
            data = work / f"{name} {i}"
            seed = args.seed + i + (args.sets if effect == 0 else 0)
            tool(args, "simulate", "--dir", data, "--seed", seed, "--effect", effect, "--driver-logit", logit)
            rows.append(tool(args, "estimate", "--mutations", data / "mutations.tsv", "--outcome", data / "outcome.tsv",
                             "--genes", "driver", "--seed", seed, "--runs", int(i < args.networks)))
        found = pd.concat(rows)
        tested = found[found.p.notna()]
        covered = ((tested.ci_low < effect) & (effect < tested.ci_high)).mean()
        biases = ", ".join(f"{column} {found[column].mean() - effect:.3f} ± {found[column].sem():.3f}"
                           for column in ("difference", "effect", "cevae"))
        print(f"{name}: {covered:.1%} of {len(tested)} intervals cover; bias of {biases}", flush=True)


def permutation(args: argparse.Namespace, work: Path) -> None:
    """The share of small p-values when real outcomes are shuffled among real tumours."""
    random = np.random.default_rng(args.seed)
    for cohort in COHORTS:
        real = pd.read_table(args.data / f"cevae/{cohort}_activity.tsv.gz", index_col=0)
        shuffled = {f"{name}.{i}": random.permutation(real[name]) for name in real for i in range(args.shuffles)}
        pd.DataFrame(shuffled, index=real.index).to_csv(work / "shuffled.tsv", sep="\t")
        found = pd.concat(
            tool(args, "estimate", "--mutations", args.data / f"cevae/{cohort}_{calls}.tsv.gz",
                 "--outcome", work / "shuffled.tsv", "--runs", 0, "--seed", args.seed)
            for calls in ("mutations", "nonsilent")).dropna(subset="p")
        small, rare = found.p < 0.05, found.carriers < 20
        outcomes = small.groupby(found.outcome.str.split(".").str[0]).mean()
        print(f"{cohort}: {small.mean():.1%} below 0.05, "
              f"{small[rare].mean():.1%} of {rare.sum()} with under 20 carriers, "
              f"{outcomes.min():.1%} to {outcomes.max():.1%} by outcome; {(found.p < 0.001).mean():.2%} below 0.001",
              flush=True)


def ihdp(args: argparse.Namespace, work: Path) -> None:
    """Errors against the true effects of IHDP's ten replications, over all rows."""
    rows = []
    for seed in range(args.seed, args.seed + args.repeats):
        for k in range(1, 11):
            table, run = args.data / f"cevae/ihdp_{k:02}.tsv.gz", work / f"ihdp {k} {seed}"
            found = tool(args, "estimate", "--table", table, "--treatment", "treatment", "--column", "y_factual",
                         "--proxies", "x*", "--seed", seed, "--dir", run).iloc[0]
            truth = pd.read_table(table, index_col=0).eval("mu1 - mu0")
            gaps = pd.read_table(run / "samples.tsv", index_col="sample").cevae - truth
            rows.append({"cevae ATE error": abs(gaps.mean()), "root PEHE": (gaps**2).mean() ** 0.5,
                         "effect ATE error": abs(found.effect - truth.mean()),
                         "covered": found.ci_low < truth.mean() < found.ci_high})
    print("IHDP:", ", ".join(f"{name} {value:.3f}" for name, value in pd.DataFrame(rows).mean().items()))


def main() -> None:
    studies = {study.__name__: study for study in (simulation, permutation, ihdp)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("studies", nargs="+", choices=studies)
    parser.add_argument("--bin", type=Path, default=Path("build/bin"))
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    for name, default in dict(seed=100000, sets=500, networks=100, shuffles=50, repeats=3).items():
        parser.add_argument(f"--{name}", type=int, default=default, help="default %(default)s")
    own = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    args = parser.parse_args(sys.argv[1:own], argparse.Namespace(extra=sys.argv[own + 1:]))
    with tempfile.TemporaryDirectory() as work:
        for name in args.studies:
            studies[name](args, Path(work))


if __name__ == "__main__":
    main()
