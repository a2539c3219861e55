"""The fitter of the cost model, on times that are made from known weights. Usage: fit_tilings_test.py TILINGS"""

import sys
import unittest
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[2] / "scripts"))
from fit_tilings import FOLDS, TimedPass, enumerators, fit, passes_by_model
from measure_tilings import ask

PROGRAM = Path(sys.argv.pop(1))


class Fit(unittest.TestCase):
    def test_it_finds_the_terms_that_matter_and_drops_the_others(self):
        random = np.random.default_rng(1)
        weights = np.array([0.2, 0, 0, 0.05, 0, 0.1])
        passes = []
        for number in range(100):
            terms, unfitted = random.random((10, 6)), 0.1 * random.random(10)
            costs = terms @ weights + unfitted + 0.002 * random.standard_normal(10)
            passes.append(TimedPass(number % FOLDS, 1 + costs - costs.min(), unfitted, terms))
        found = fit(passes)
        np.testing.assert_allclose(found, weights, atol=0.002)
        np.testing.assert_array_equal(found == 0, weights == 0)

    def test_timings_meet_the_planners_terms(self):
        job = "poisson/96x100x120/real/f32"
        offered = {(name, tiling) for name, tiling, *_ in ask(PROGRAM, "terms", job)}
        name = min(offered)[0]
        tilings = sorted(tiling for its_name, tiling in offered if its_name == name)[:3]
        timings = {(job, name, tiling): ms for tiling, ms in zip([*tilings, "no longer offered"], (4, 2, 3, 1))}
        ((timed,),) = passes_by_model(PROGRAM, timings).values()
        self.assertEqual(sorted(timed.slowdowns), [1, 1.5, 2])
        self.assertEqual(timed.terms.shape, (3, len(enumerators("CostTerm"))))


if __name__ == "__main__":
    unittest.main()
