"""Dry runs, the time model and the tuner."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, TypedDict

from ._description import Description, StepTime, description_from
from ._options import Options, request

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Machine(TypedDict, total=False):
    """What differs from `node`. Rates are in GB/s for each GPU, and latencies in microseconds."""

    node: Literal["h100", "a100"]
    copy_rate: float
    node_rate: float
    network_rate: float
    launch_latency: float
    node_latency: float
    network_latency: float
    message_latency: float
    gpus_a_node: int
    l2_mib: int
    multiprocessors: int
    shared_kib_an_sm: int


@dataclass(frozen=True)
class Timeline:
    steps: list[StepTime]
    milliseconds: float
    kernel_milliseconds: float


@dataclass(frozen=True)
class Estimate:
    description: Description
    total_bytes: int
    forward: Timeline
    inverse: Timeline


@dataclass(frozen=True)
class Trial:
    options: Options  # to make the same plan again
    milliseconds: float
    obstacle: str


@dataclass(frozen=True)
class Tuning:
    untuned: Trial
    best: Trial
    trials: list[Trial]
    out_of_time: bool
    summary: str


def describe(
    shape: Sequence[int], dtype: Any, ranks: int = 1, rank: int = 0, **options: Unpack[Options]
) -> Description:
    """What `rank` of `ranks` would hold, with no MPI, GPU or allocation."""
    return description_from(request(shape, dtype, None, options).describe(ranks, rank))


def estimate(
    shape: Sequence[int], dtype: Any, ranks: int = 1, machine: Machine | None = None, **options: Unpack[Options]
) -> Estimate:
    """What a transform would take on rank 0 of a stated machine, by the time model."""
    found = request(shape, dtype, None, options).estimate(ranks, dict(machine or {}))
    for timeline in found["forward"], found["inverse"]:
        timeline["steps"] = [StepTime(**step) for step in timeline["steps"]]
    forward, inverse = Timeline(**found["forward"]), Timeline(**found["inverse"])
    return Estimate(description_from(found["description"]), found["total_bytes"], forward, inverse)


def tune(shape: Sequence[int], dtype: Any, comm: Any, budget_seconds: float = 30, **options: Unpack[Options]) -> Tuning:
    """Collective. Times the choices that the options leave open, and saves the best in tuning_file, if given."""
    found = request(shape, dtype, comm, options).tune(budget_seconds)

    def trial(members: dict[str, Any]) -> Trial:
        members["options"] = {**options, **members["options"], "tuning_file": ""}
        return Trial(**members)

    trials = [trial(members) for members in found["trials"]]
    return Tuning(trial(found["untuned"]), trial(found["best"]), trials, found["out_of_time"], found["summary"])
