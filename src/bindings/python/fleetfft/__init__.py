"""Distributed FFTs on GPUs, for NumPy, CuPy and PyTorch arrays."""

from . import _core, steps
from ._core import rounded_shell_edges, two_thirds_cutoffs
from ._description import Description, StepTime
from ._layout import Layout
from ._numpy_style import clear_plan_cache, fftn, ifftn, irfftn, rfftn
from ._options import Options, Storage
from ._plans import Convolution, FieldConvolution, Operator, Plan, Shells, ShellSums
from ._tuning import Estimate, Machine, Timeline, Trial, Tuning, describe, estimate, tune

__version__ = _core.version()
__all__ = [
    "Convolution",
    "Description",
    "Estimate",
    "FieldConvolution",
    "Layout",
    "Machine",
    "Operator",
    "Options",
    "Plan",
    "ShellSums",
    "Shells",
    "StepTime",
    "Storage",
    "Timeline",
    "Trial",
    "Tuning",
    "clear_plan_cache",
    "describe",
    "estimate",
    "fftn",
    "ifftn",
    "irfftn",
    "rfftn",
    "rounded_shell_edges",
    "steps",
    "tune",
    "two_thirds_cutoffs",
]
