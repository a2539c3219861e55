#!/usr/bin/env python3
"""Fits the weights of the cost model that ranks tilings, to the timings of measure_tilings.py.

Only the order of a pass's tilings matters, so each time counts relative to the fastest of its pass. Terms are added one
by one, for as long as they help on shapes that are left out in turn. A fifth of the shapes takes no part in any of
that, and gives the accuracy that is printed.
"""

from __future__ import annotations

import argparse
import re
import zlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from measure_tilings import ROOT, Timings, add_common_arguments, ask, read_timings
from numpy.typing import NDArray
from scipy.optimize import nnls

TERMS = ROOT / "src/plan/cost/tile_terms.hpp"
FOLDS = 5  # the shapes of fold 0 are held out
LEAST_GAIN = 0.005  # of the squared error, for a term to earn its place
HEADER = """\
// The weights of the cost model. scripts/fit_tilings.py writes this file from the timings in apps/tilings/h100.csv.
#pragma once

#include "plan/cost/tile_terms.hpp"

namespace fleetfft::tuning {{

// clang-format off
inline constexpr std::array<Terms, kModelCount> kWeights{{
{}}};
// clang-format on

}}  // namespace fleetfft::tuning
"""

Vector = NDArray[np.float64]


@dataclass
class TimedPass:
    """Each array has a row for each of the pass's tilings."""

    fold: int
    slowdowns: Vector  # against the fastest
    unfitted: Vector
    terms: Vector

    def equations(self) -> tuple[Vector, Vector]:
        """Slow tilings count for less, as it does not matter how slow they are."""
        trust = self.slowdowns**-2
        both = np.column_stack([self.terms, self.slowdowns - self.unfitted])
        both = (both - np.average(both, axis=0, weights=trust**2)) * trust[:, None] / np.sqrt(len(trust))
        return both[:, :-1], both[:, -1]

    def loss(self, weights: Vector) -> float:
        """The slowdown of the tiling that these weights choose."""
        return float(self.slowdowns[np.argmin(self.terms @ weights + self.unfitted)])


def enumerators(name: str) -> list[str]:
    """But for the last, which counts the others."""
    body = re.sub("//.*", "", TERMS.read_text()).split(f"enum {name}")[1].split("}")[0]
    return re.findall(r"\w+", body)[:-1]


def passes_by_model(program: Path, timings: Timings) -> dict[int, list[TimedPass]]:
    """Tilings that the planner no longer offers are left out."""
    rows: dict[tuple[int, str, str], dict[str, list[float]]] = defaultdict(dict)
    for job in sorted({job for job, _, _ in timings}):
        wanted = [f"{name},{tiling}" for its_job, name, tiling in timings if its_job == job]
        for name, tiling, model, *costs in ask(program, "terms", job, *wanted):
            rows[int(model), job, name].setdefault(tiling, [timings[job, name, tiling], *map(float, costs)])
    passes = defaultdict(list)
    for (model_number, job, _), tilings in rows.items():
        table = np.array(list(tilings.values()))
        fold = zlib.crc32(job.split("/")[1].encode()) % FOLDS
        if len(table) > 1:
            passes[model_number].append(TimedPass(fold, table[:, 0] / table[:, 0].min(), table[:, 1], table[:, 2:]))
    return passes


def fit(passes: Sequence[TimedPass]) -> Vector:
    systems = [one.equations() for one in passes]
    terms, times = np.vstack([left for left, _ in systems]), np.concatenate([right for _, right in systems])
    folds = np.concatenate([np.full(len(one.slowdowns), one.fold) for one in passes])

    def solve(chosen: list[int], rows: NDArray[np.bool_]) -> Vector:
        weights = np.zeros(terms.shape[1])
        weights[chosen] = nnls(terms[rows][:, chosen], times[rows])[0]
        return weights

    def error(chosen: list[int]) -> float:
        return sum(np.sum((terms @ solve(chosen, folds != fold) - times)[folds == fold] ** 2) for fold in set(folds))

    chosen: list[int] = []
    least = float(np.sum(times**2))
    while len(chosen) < terms.shape[1]:
        remaining, term = min((error([*chosen, term]), term) for term in range(terms.shape[1]) if term not in chosen)
        if remaining > (1 - LEAST_GAIN) * least:
            break
        chosen, least = [*chosen, term], remaining
    return solve(chosen, np.full(len(times), True)).round(3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--output", type=Path, default=TERMS.with_name("tile_weights.hpp"), help="default: in src/")
    add_common_arguments(parser)
    options = parser.parse_args()
    passes = passes_by_model(options.program, read_timings(options.data))
    text = ""
    for number, model in enumerate(enumerators("CostModel")):
        weights = fit([one for one in passes[number] if one.fold != 0])
        losses = [one.loss(weights) for one in passes[number] if one.fold == 0]
        mean = np.exp(np.mean(np.log(losses)))
        print(f"{model}: on {len(losses)} held-out passes, its choice takes {mean:.3f} times the fastest tiling's time")
        named = zip(enumerators("CostTerm"), weights)
        lines = "".join(f"        {{{term}, {weight:g}}},\n" for term, weight in named if weight)
        text += f"    weights_of({{  // {model}\n{lines}    }}),\n"
    options.output.write_text(HEADER.format(text))


if __name__ == "__main__":
    main()
