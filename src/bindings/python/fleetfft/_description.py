"""What a plan says about itself."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ._layout import Layout


@dataclass(frozen=True)
class Description:
    """One rank's view of a plan."""

    input: Layout  # a transform's field
    output: Layout  # a transform's spectrum
    stored: Layout  # stored factors, filters, a kernel, or the other spectrum of cross shells
    precision: str
    grid: tuple[int, int]
    workspace_bytes: int
    mapped_bytes: int
    wire_bytes: int
    read_bytes: int
    written_bytes: int
    points: int  # this and the scales: of transforms only
    forward_scale: float
    inverse_scale: float
    backend: str
    transport: str
    row_transport: str
    device: int
    ranks_share_a_gpu: bool


@dataclass(frozen=True)
class StepTime:
    name: str
    exchange: bool
    milliseconds: float
    start: float


def description_from(members: dict[str, Any]) -> Description:
    for role in ("input", "output", "stored"):
        members[role] = Layout(**members[role], precision=members["precision"], device=members["device"])
    return Description(**members)
