#!/usr/bin/env python3
"""Times --device cuda beside PyTorch on the same GPU, at the papers' shapes, and prints a TSV table.

Our time is the whole command's. PyTorch's is the fitting alone: the peer with one model at a time, and
peers/stacked.py. Where a fit is cut short, its time is scaled up to the paper's epochs.
"""

import argparse
import json
import sys
from collections.abc import Iterator
from dataclasses import dataclass

from bench import CAE_SHAPE, PEERS, RINN_SHAPE, Words, add_paths, run, simulate


@dataclass
class Study:
    tool: str
    ours: Words
    fits: float  # in the command, counting one that is cut short by its share
    peer: Words
    peer_clock: str
    peer_times: int
    stacked: int
    paper_fits: int


def studies(args: argparse.Namespace) -> Iterator[Study]:
    made = simulate(args, "rinn", RINN_SHAPE)
    inputs: Words = ["--sga", made / "sga.tsv", "--deg", made / "deg.tsv"]
    setting: Words = ["--arch", "rinn", "--layers", 8, "--hidden", 50, "--batch", 135, "--epochs", 303]
    ours: Words = ["search", *inputs, *setting, "--activation", "softplus", "--trials", 132, "--folds", 3]
    yield Study("rinn", ours, 396, [*inputs, "--epochs", 12], "sec_per_epoch", 303, 200, 69000)

    mutations, activity = (args.data / f"cevae/brca_{name}.tsv.gz" for name in ("mutations", "activity"))
    ours = ["estimate", "--mutations", mutations, "--outcome", activity, "--runs", 3]
    inputs = ["--mutations", mutations, "--activity", activity]
    yield Study("cevae", ours, 2400, inputs, "seconds_per_fit", 1, 200, 4500)

    matrix = simulate(args, "cae", CAE_SHAPE) / "matrix.tsv"
    ours = ["select", "--matrix", matrix, "-k", 100, "--runs", 100, "--epochs", 24]
    yield Study("cae", ours, 100 * 24 / 300, ["--synthetic", "--stop-after", 5], "seconds_per_epoch", 300, 100, 100)


def measure(args: argparse.Namespace, study: Study) -> list[str]:
    command: Words = [args.bin / f"oncoloom-{study.tool}", *study.ours, "--preset", "paper", "--device", "cuda"]
    ours = run(command).seconds / study.fits
    peer = run([sys.executable, PEERS / f"{study.tool}.py", *study.peer, "--device", "cuda"])
    alone = json.loads(peer.stdout)[study.peer_clock] * study.peer_times
    stack = run([sys.executable, PEERS / "stacked.py", study.tool, "--models", study.stacked])
    stacked = json.loads(stack.stdout)["seconds_per_fit"]
    figures = [60 / ours, 60 / alone, 60 / stacked, alone / ours, stacked / ours, study.paper_fits * ours / 60]
    return [study.tool, *(f"{figure:.4g}" for figure in figures)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add_paths(parser)
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    print("tool\tfits_a_minute\tpeer\tstacked\tpeer_ratio\tstacked_ratio\tstudy_minutes", flush=True)
    for study in studies(args):
        if not args.only or study.tool in args.only:
            print("\t".join(measure(args, study)), flush=True)


if __name__ == "__main__":
    main()
