#!/usr/bin/env python3
"""Times `fleetfft forward` and `spectrum` from file to file, beside plain I/O and an h5py + CuPy script.

Every file stays in the page cache, and nothing is flushed. Plain I/O is timed inside this process; the other jobs are
whole processes, start-up included. The first round warms the caches and is left out.
"""

from __future__ import annotations

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

BLOCK_BYTES = 8 << 20
Jobs = dict[str, Callable[[], "int | None"]]  # by name; a job that is a process returns its peak memory

CUPY_FORWARD = """
import sys, cupy, h5py
with h5py.File(sys.argv[1]) as file:
    spectrum = cupy.fft.rfftn(cupy.asarray(file["field"][...]))
with h5py.File(sys.argv[2], "w") as file:
    file["field"] = spectrum.get()
"""

CUPY_SPECTRUM = """
import sys, cupy, h5py
with h5py.File(sys.argv[1]) as file:
    field = cupy.asarray(file["field"][...])
n = len(field)
energy = abs(cupy.fft.rfftn(field, norm="forward")) ** 2
energy[..., 0] /= 2
if n % 2 == 0:
    energy[..., -1] /= 2
k, half = cupy.fft.fftfreq(n, 1 / n).astype("f4"), cupy.fft.rfftfreq(n, 1 / n).astype("f4")
shell = (cupy.sqrt(k[:, None, None] ** 2 + k[:, None] ** 2 + half**2) + 0.5).astype("i4")
print(cupy.bincount(shell.ravel(), energy.ravel()).get())
"""


def plain_io(sources: list[Path], target: Path, output_bytes: int) -> None:
    block = memoryview(bytearray(BLOCK_BYTES))
    for source in sources:
        with source.open("rb", buffering=0) as file:
            while file.readinto(block):
                pass
    with target.open("wb", buffering=0) as file:
        while output_bytes > 0:
            output_bytes -= file.write(block[:output_bytes])


def run(*command: str | Path) -> int:
    """Returns the process's peak resident bytes."""
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        sys.exit(f"{command[0]} failed with status {process.returncode}")
    return usage.ru_maxrss << 10


def measure(jobs: Jobs, output: Path, repeats: int) -> None:
    seconds: dict[str, list[float]] = {name: [] for name in jobs}
    peaks: dict[str, int | None] = {}
    for _ in range(1 + repeats):
        for name, job in jobs.items():
            start = time.perf_counter()
            peaks[name] = job()
            seconds[name].append(time.perf_counter() - start)
            output.unlink(missing_ok=True)
    for name, (_, *times) in seconds.items():
        memory = f"  {peak / 2**20:6.0f} MiB" if (peak := peaks[name]) else ""
        print(f"{name:22} {statistics.median(times):6.2f} s  ({min(times):.2f} to {max(times):.2f}){memory}")


def whole_field_jobs(options: argparse.Namespace, source: Path, target: Path) -> Jobs:
    side = options.side
    jobs: Jobs = {
        "read": lambda: plain_io([source], target, 0),
        "read and write": lambda: plain_io([source], target, side * side * (side // 2 + 1) * 8),
        "fleetfft forward": lambda: run(options.fleetfft, "forward", source, target),
        "fleetfft spectrum": lambda: run(options.fleetfft, "spectrum", source),
    }
    if not options.no_cupy:
        jobs["h5py + CuPy forward"] = lambda: run(sys.executable, "-c", CUPY_FORWARD, source, target)
        jobs["h5py + CuPy spectrum"] = lambda: run(sys.executable, "-c", CUPY_SPECTRUM, source)
    return jobs


def streamed_jobs(options: argparse.Namespace, source: Path, target: Path) -> Jobs:
    def streamed(*arguments: str | Path) -> Callable[[], int]:
        return lambda: run(options.fleetfft, *arguments, "--memory-limit", options.memory_limit)

    return {
        "streamed forward": streamed("forward", source, target),
        "streamed spectrum": streamed("spectrum", source),
        "streamed laplacian": streamed("derive", source, target, "--op", "laplacian"),
        "streamed gradient": streamed("derive", source, target, "--op", "gradient"),
        "write one field": lambda: plain_io([], target, options.side**3 * 4),
    }


def series_jobs(options: argparse.Namespace, sources: list[Path], target: Path) -> Jobs:
    pattern = sources[0].with_name("in_*.h5")
    return {
        "read": lambda: plain_io(sources, target, 0),
        "spectrum --each": lambda: run(options.fleetfft, "spectrum", pattern, "--each", "files"),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--fleetfft", default="build/bin/fleetfft", help="the program (default: %(default)s)")
    parser.add_argument("--side", type=int, default=1024, help="side of the real f32 cube (default: %(default)s)")
    parser.add_argument("--folder", type=Path, help="where the files go (default: the temporary folder)")
    parser.add_argument("--repeats", type=int, default=3, help="timed rounds (default: %(default)s)")
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--no-cupy", action="store_true", help="leave out the h5py + CuPy scripts")
    choice.add_argument("--memory-limit", metavar="BYTES", help="time jobs that are streamed within this limit instead")
    choice.add_argument("--snapshots", type=int, default=1, help="time `spectrum --each` over this many files instead")
    options = parser.parse_args()
    if options.repeats < 1 or options.snapshots < 1:
        parser.error("--repeats and --snapshots must be at least 1")

    with tempfile.TemporaryDirectory(dir=options.folder) as folder:
        sources, target = [Path(folder, f"in_{index}.h5") for index in range(options.snapshots)], Path(folder, "out.h5")
        run(options.fleetfft, "generate", "random", sources[0], "--shape", str(options.side), "--precision", "f32")
        for source in sources[1:]:
            shutil.copyfile(sources[0], source)
        if options.snapshots > 1:
            jobs = series_jobs(options, sources, target)
        else:
            jobs = (streamed_jobs if options.memory_limit else whole_field_jobs)(options, sources[0], target)
        measure(jobs, target, options.repeats)


if __name__ == "__main__":
    main()
