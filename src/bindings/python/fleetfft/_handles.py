"""What all kinds of plans share: a handle of the extension, streams, and the checks of a call's arrays."""

from __future__ import annotations

import itertools
import weakref
from collections.abc import Sequence
from typing import TYPE_CHECKING

from . import _core
from ._description import Description, StepTime
from ._dlpack import Loan, is_foreign, readable
from ._layout import Layout, dense_strides, has_strides, span
from ._libraries import (
    Array,
    Library,
    address_of_stream,
    is_recorded,
    library_of,
    name_of_device,
)

if TYPE_CHECKING:
    from typing_extensions import Self

Steps = _core.Step | Sequence[_core.Step]

# A compiled PyTorch graph can hold numbers but no objects, so it names its plans by these keys.
PLANS: weakref.WeakValueDictionary[int, _ArrayPlan] = weakref.WeakValueDictionary()
_KEYS = itertools.count()


def _list_of(steps: Steps) -> Sequence[_core.Step]:
    return [steps] if isinstance(steps, _core.Step) else steps


def _address_or_none(stream: object) -> int | None:
    return None if stream is None else address_of_stream(stream)


def _library_of_operand(operand: Array) -> Library:
    return library_of(operand[0] if isinstance(operand, (tuple, list)) else operand, "input")


class _AnyPlan:
    description: Description

    def __init__(self, handle: _core.Handle) -> None:
        self._hold(handle)

    def _hold(self, handle: _core.Handle) -> None:
        self._handle = handle
        self._last_stream = 0
        self._stored: dict[int, Array] = {}  # by their numbers
        self._writes_input = handle.may_overwrite_input()
        self.description = handle.description()

    @classmethod
    def _holding(cls, handle: _core.Handle) -> Self:
        plan = cls.__new__(cls)
        plan._hold(handle)
        return plan

    def __repr__(self) -> str:
        return f"<fleetfft.{type(self).__name__} on {self.summary()}>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        # An exception may be this rank's alone, and closing would wait for the others.
        if error_type is None:
            self.close()

    def summary(self) -> str:
        """One line that names the back end, grid and transport."""
        return self._handle.summary()

    def close(self) -> None:
        """Collective. Waits for the plan's work and frees its memory. Dropping a plan waits for no other rank."""
        self._handle.close()

    def _stream_for(self, array: Array, stream: object) -> int:
        if stream is None:
            stream = _library_of_operand(array).current_stream(self.description.device)
        self._last_stream = address_of_stream(stream)
        self._last_stream_owner = stream  # CuPy destroys a stream with its object, and later calls may wait for it
        return self._last_stream

    def _check_not_written(self, array: Array) -> None:
        kind: type = type(array)
        if self._writes_input and is_foreign(kind):
            raise ValueError(f"a plan made with overwrite_input may write to its input, so it takes no {kind.__name__}")


class _QueuedPlan(_AnyPlan):
    """A plan whose calls return before their work is done."""

    def synchronize(self) -> None:
        """Waits for the stream of the last call."""
        self._handle.synchronize(self._last_stream)


class _ArrayPlan(_QueuedPlan):
    """A plan that maps an input array to an output array."""

    _shift: float | None = None  # of the step that set_shift() changes, if there is one
    _adds = False  # whether a call adds to its output
    _hides_state = False  # whether a call reads or writes what a compiled graph cannot see

    def _hold(self, handle: _core.Handle) -> None:
        super()._hold(handle)
        self._key = next(_KEYS)
        PLANS[self._key] = self
        # These are plain values, because torch.compile reads them.
        layouts = self.description.input, self.description.output
        self._ends = tuple((layout.local_shape, layout.dtype) for layout in layouts)
        self._is_split = any(layout.split for layout in layouts)
        self._obstacle_to_gradients = "only transforms and linear operators have them"

    def _layouts(self, forward: bool | None) -> tuple[Layout, Layout]:
        """Those of a call's input and output."""
        description = self.description
        return (description.output, description.input) if forward is False else (description.input, description.output)

    def _prepare(self, forward: bool | None, array: Array, out: Array, stream: object) -> tuple[Array, _core._Call]:
        """Checks the arrays, and returns the output, which is new if `out` is None, and the call for the handle."""
        source, target = self._layouts(forward)
        addresses = source._addresses(array, "input", written=self._writes_input)
        if out is None:
            out, written = target._empty_with_addresses(_library_of_operand(array))
        else:
            written = target._addresses(out, "output", written=True)
        return out, (forward, addresses, written, self._stream_for(array, stream))

    def _check_has_output(self, out: Array | None) -> None:
        if self._adds and out is None:
            raise ValueError("the operator was planned with `adds`, so a call needs `out`")

    def _execute(self, forward: bool | None, array: Array, out: Array | None, stream: object) -> Array:
        self._check_has_output(out)
        if not is_recorded(array):
            return self._launch(forward, array, out, stream)
        from ._autograd import outside_graphs, record_plan

        if out is None and stream is None and not self._is_split:
            return record_plan(self, forward, array)
        return outside_graphs(self._launch)(forward, array, out, stream)

    def _launch(self, forward: bool | None, array: Array, out: Array | None, stream: object) -> Array:
        kind: type = type(array)
        if is_foreign(kind):
            return self._launch_on_loan(forward, array, out, stream)
        out, call = self._prepare(forward, array, out, stream)
        self._handle.execute(call)
        return out

    def _launch_on_loan(self, forward: bool | None, array: Array, out: Array | None, stream: object) -> Array:
        self._check_not_written(array)
        with Loan(array, _address_or_none(stream)) as loan:
            result = self._layouts(forward)[1]._empty(loan.library) if out is None else out
            self._launch(forward, loan.array, result, stream)
        return loan.in_owners_library(result) if out is None else out

    def _profile(
        self, forward: bool | None, array: Array, out: Array, kernels_only: bool, stream: object
    ) -> list[StepTime]:
        self._check_has_output(out)
        self._check_not_written(array)
        with readable(array, _address_or_none(stream)) as given:
            out, call = self._prepare(forward, given, out, stream)
            return self._handle.profile(call, kernels_only)


class _WorkspacePlan(_AnyPlan):
    """A plan whose workspace the caller may provide."""

    def set_workspace(self, workspace: Array) -> None:
        """Gives a plan made with caller_workspace any contiguous array of at least description.workspace_bytes."""
        view = library_of(workspace, "workspace").view(workspace)
        item_bytes = workspace.itemsize
        if view.device != self.description.device:
            raise ValueError(f"the workspace is on {name_of_device(view.device)}, and the plan is not")
        if not view.writable or not has_strides(view, dense_strides(view.shape, item_bytes)):
            raise ValueError("the workspace must be contiguous and writable")
        if view.dtype == "object":
            raise TypeError("the workspace has dtype object; it must hold numbers")
        self._handle.set_workspace(view.address, span(view.shape, view.strides, item_bytes))
        self._workspace = workspace


class _PlanOfSteps(_WorkspacePlan):
    """A plan whose steps may read stored arrays and parameters."""

    def _hold(self, handle: _core.Handle) -> None:
        super()._hold(handle)
        self._stored_layouts = tuple(handle.stored_layouts())

    @property
    def stored_layouts(self) -> tuple[Layout, ...]:
        """The layout of each array that the steps read, in the order of the steps."""
        return self._stored_layouts

    def set_stored(self, factors: Array, array: int = 0) -> None:
        """Sets one of the arrays that `stored` steps and user code read. It is kept by reference, and not copied."""
        if not 0 <= array < len(self._stored_layouts):
            raise ValueError(f"there is no stored array {array}; the steps read {len(self._stored_layouts)}")
        with readable(factors) as given:
            self._handle.set_stored(self._stored_layouts[array]._addresses(given, "array of factors")[0], array)
        self._stored[array] = given

    def set_parameters(self, parameters: Sequence[float]) -> None:
        """Sets the numbers, up to 32, that user code finds in at.parameters."""
        self._handle.set_parameters(parameters)


class _Applied(_ArrayPlan):
    @property
    def input_layout(self) -> Layout:
        """This rank's part of the input."""
        return self.description.input

    @property
    def output_layout(self) -> Layout:
        """This rank's part of the output."""
        return self.description.output

    def __call__(self, array: Array, out: Array | None = None, *, stream: object = None) -> Array:
        """Returns the result: `out`, or a new array. The stream is by default the array library's current one."""
        return self._execute(None, array, out, stream)
