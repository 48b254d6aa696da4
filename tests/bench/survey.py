#!/usr/bin/env python3
"""Times every command as a whole process, beside what a user would otherwise run, and prints a TSV table.

The cases are in cases/TOOL.tsv, as lines of bash. They run in order in one folder, with the tools on the PATH,
$PYTHON this interpreter, $PEERS the peers' folder, $DATA the real data and $THREADS the threads for a peer.

  input  what the table calls the input. A line without one only makes files, and is not timed
  ours   the command. A file in [brackets] is also given through a pipe, in a second run
  rival  what the table calls the rival, if there is one
  peer   its command. It is stopped once it has taken five times as long as ours, and five seconds
"""

import argparse
import csv
import os
import re
import sys
from pathlib import Path

from timing import Timing, run

HERE = Path(__file__).resolve().parent
BRACKETED = re.compile(r"\[([^\s\]]+)\]")


def best(script: str, limit: float = 3600) -> Timing:
    """Short commands are tried three times, as their times are the noisiest."""
    timings = [run(script, limit)]
    if timings[0].seconds < 0.2:
        timings += [run(script, limit) for _ in range(2)]
    return min(timings, key=lambda timing: timing.seconds)


def measure(case: dict[str, str], args: argparse.Namespace) -> list[str]:
    command = f"{case['ours']} --threads {args.threads}"
    ours = best(BRACKETED.sub(r"\1", command))
    piped = best(BRACKETED.sub(r"<(cat \1)", command)) if BRACKETED.search(command) and not args.quick else None
    row = [" ".join(command.removeprefix("oncoloom-").split()[:2]), case["input"], f"{ours.seconds:.3g}"]
    row += [f"{ours.cpu_seconds:.3g}", f"{piped.seconds:.3g}" if piped else "NA", f"{ours.megabytes:.0f}"]
    if not case["peer"] or args.quick:
        return row + ["NA"] * 5
    peer = best(case["peer"], max(5, 5 * ours.seconds))
    over = ">" if peer.stopped else ""
    row += [case["rival"], f"{over}{peer.seconds:.3g}", f"{over}{peer.cpu_seconds:.3g}", f"{over}{peer.megabytes:.0f}"]
    return row + [f"{over}{peer.seconds / ours.seconds:.1f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--bin", type=Path, required=True, help="where the executables are")
    parser.add_argument("--work", type=Path, required=True, help="a folder for the inputs, which are made once")
    parser.add_argument("--data", type=Path, required=True, help="the real data")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--only", nargs="+", metavar="TOOL", help="time only these")
    parser.add_argument("--match", default="", metavar="REGEX", help="time only the lines that match")
    parser.add_argument("--quick", action="store_true", help="leave out the pipes and the rivals")
    args = parser.parse_args()
    os.environ["PATH"] = f"{args.bin.resolve()}:{os.environ['PATH']}"
    os.environ.update(PYTHON=sys.executable, PEERS=str(HERE / "peers"), DATA=str(args.data.resolve()))
    for variable in ("THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ[variable] = str(args.threads)
    work = args.work.resolve()

    print("command\tinput\tseconds\tcpu_s\tpiped_s\tpeak_mb\trival\trival_s\trival_cpu_s\trival_mb\tratio", flush=True)
    for cases in sorted((HERE / "cases").glob("*.tsv")):
        if args.only and cases.stem not in args.only:
            continue
        (work / cases.stem).mkdir(parents=True, exist_ok=True)
        os.chdir(work / cases.stem)
        made = Path("made.txt")
        made.touch()
        for case in csv.DictReader(cases.read_text().splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE, restval=""):
            if case["input"] and re.search(args.match, "\t".join(case.values())):
                print("\t".join(measure(case, args)), flush=True)
            elif not case["input"] and case["ours"] not in made.read_text().splitlines():
                run(case["ours"])
                made.write_text(made.read_text() + case["ours"] + "\n")


if __name__ == "__main__":
    main()
