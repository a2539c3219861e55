#!/usr/bin/env python3
"""Times tilings of the kernels of each job on one Hopper GPU, and adds them to the data that fit_tilings.py fits.

A job is named as in poisson/320x448x640/real/f32; apps/tilings/jobs.cpp lists the kinds of work. With no jobs given,
it takes those that the data has. A tiling that is timed again gets its new time.
"""

from __future__ import annotations

import argparse
import csv
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

ROOT = Path(__file__).parents[1]
DATA = ROOT / "apps/tilings/h100.csv"
PROGRAM = ROOT / "build/bin/tilings"
COLUMNS = ("job", "pass", "tiling", "ms")
PLACES = (0, 1, 2, 4, 7, 11, 16, 23, 32, 45, 64)  # in the present model's order, whose neighbours are often alike
LEAST_MS = 0.01  # a shorter pass is mostly its launch

Timings = dict[tuple[str, str, str], float]  # by job, pass and tiling


def read_timings(path: Path) -> Timings:
    with path.open(newline="") as file:
        return {(row["job"], row["pass"], row["tiling"]): float(row["ms"]) for row in csv.DictReader(file)}


def write_timings(path: Path, timings: Timings) -> None:
    with path.open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([COLUMNS, *((*key, ms) for key, ms in sorted(timings.items()))])


def ask(program: Path, verb: str, job: str, *arguments: object) -> list[list[str]]:
    """The rows that the program prints."""
    command = [str(program), verb, job, *map(str, arguments)]
    return list(csv.reader(subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()))


def add_common_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--program", type=Path, default=PROGRAM, help="default: build/bin/tilings")
    parser.add_argument("--data", type=Path, default=DATA, help="default: apps/tilings/h100.csv")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("jobs", nargs="*")
    parser.add_argument("--places", type=int, nargs="+", default=PLACES, help="which tilings; 0 is the model's choice")
    add_common_arguments(parser)
    options = parser.parse_args()
    timings = read_timings(options.data) if options.data.exists() else {}
    jobs = options.jobs or sorted({job for job, _, _ in timings})

    # Compiling takes most of the time, so the other cores do that while one job at a time is timed.
    with ThreadPoolExecutor(max(1, len(os.sched_getaffinity(0)) // 2)) as pool:
        compiling = {pool.submit(ask, options.program, "compile", job, *options.places): job for job in jobs}
        for compiled in as_completed(compiling):
            job = compiling[compiled]
            compiled.result()
            for name, tiling, ms in ask(options.program, "time", job, *options.places):
                if float(ms) >= LEAST_MS:
                    timings[job, name, tiling] = float(ms)
            write_timings(options.data, timings)
            print(job, flush=True)


if __name__ == "__main__":
    main()
