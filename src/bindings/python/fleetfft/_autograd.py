"""Makes jobs and plans operations of PyTorch. Each is linear, so its gradient is the same operation's adjoint.

Eager calls go through an autograd.Function, which costs less than a registered operation and keeps its plan alive.
Compiled graphs need registered operations. The adjoints stay inside those, so that a graph which PyTorch has cached on
disk holds nothing that belongs to one plan.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from typing import Any

import torch
from torch import Tensor

from ._adjoints import Axis, Weights, weights_of
from ._handles import PLANS, _ArrayPlan
from ._jobs import SWAPPED_NORMS, Job
from ._layout import Layout
from ._libraries import HOST, library_for, needs_gradient
from ._operators import Operator
from ._plan_cache import run
from ._plans import Plan

LinearMap = Callable[[Tensor, "Tensor | None", bool], Tensor]  # takes the input, the stored factors and `adjoint`

_TORCH = library_for(torch, HOST)


def _along(axis: int, factors: Any, x: Tensor) -> Tensor:
    """The factors, shaped to broadcast along an axis of x that counts from the end."""
    return torch.as_tensor(factors, dtype=x.real.dtype, device=x.device).reshape(-1, *[1] * (-1 - axis))


def _between(before: Weights, opposite: Callable[[Tensor], Tensor], after: Weights, x: Tensor, early: bool) -> Tensor:
    """Multiplies by the weights `before`, applies `opposite`, and divides by the weights `after`.

    `early` scales the input rather than the result, and must be the same on all ranks. It is set where the input is a
    spectrum, which is no larger than its field and often needs a copy anyway.
    """
    scale = before.scale / after.scale
    first, last = (scale, 1) if early else (1, scale)
    if before.planes or first != 1:
        x = x * first
    for axis, index, factor in before.planes:
        x.select(axis, index).mul_(factor)
    for axis, factors in before.lines:
        x = x * _along(axis, factors, x)
    result = opposite(x)
    if last != 1:
        result.mul_(last)
    for axis, index, factor in after.planes:
        result.select(axis, index).div_(factor)
    for axis, factors in after.lines:
        result.div_(_along(axis, factors, result))
    return result


@functools.lru_cache(maxsize=256)
def _opposite_job(job: Job) -> tuple[Weights, Job, Weights]:
    def axes(shape: Sequence[int]) -> list[Axis]:
        return [
            Axis(axis - len(shape), job.kind, length, -1, job.real and axis == job.axes[-1], range(shape[axis]))
            for axis, length in zip(job.axes, job.lengths)
        ]

    field = weights_of("field", axes(job.field), job.orthogonal)
    spectrum = weights_of("spectrum", axes(job.spectrum), job.orthogonal)
    opposite = job._replace(forward=not job.forward, norm=SWAPPED_NORMS[job.norm])  # which has this job's scale
    return (spectrum, opposite, field) if job.forward else (field, opposite, spectrum)


def _apply_job(job: Job, x: Tensor, _factors: Tensor | None, adjoint: bool) -> Tensor:
    if not adjoint:
        return run(job, _TORCH.resolved(x), _TORCH)
    before, opposite, after = _opposite_job(job)
    return _between(before, lambda given: run(opposite, _TORCH.resolved(given), _TORCH), after, x, job.forward)


def _laid_out(x: Tensor, layout: Layout, written: bool) -> Tensor:
    """The tensor, or a copy that lies as planned. PyTorch chooses the strides of gradients, and may use them again."""
    if (x.shape, x.dtype, x.get_device()) != (layout.local_shape, getattr(torch, layout.dtype), layout.device):
        return x  # for the plan to refuse
    if layout._is_dense and not written and x.is_contiguous() and x.data_ptr() % 16 == 0:
        return _TORCH.resolved(x)
    return layout._empty(_TORCH).copy_(x)


@contextmanager
def _as_recorded(operator: Operator, factors: Tensor | None, shift: float | None) -> Iterator[None]:
    """Lends the operator the factors and the shift of the recorded call, which the caller may have replaced since."""
    with ExitStack() as afterwards:
        if factors is not None:
            if 0 in operator._stored:
                afterwards.callback(operator.set_stored, operator._stored[0])
            operator.set_stored(_laid_out(factors, operator.stored_layout, False))
        if shift is not None and operator._shift is not None and shift != operator._shift:
            afterwards.callback(operator.set_shift, operator._shift)
            operator.set_shift(shift)
        yield


def _call(plan: _ArrayPlan, forward: bool | None, factors: Tensor | None, shift: float | None, x: Tensor) -> Tensor:
    x = _laid_out(x, plan._layouts(forward)[0], plan._writes_input)
    with _as_recorded(plan, factors, shift) if isinstance(plan, Operator) else nullcontext():
        result = plan._launch(forward, x, None, None)
    return result if result._base is None else result.detach()  # autograd forbids changes to a view made here


def _apply_plan(
    plan: _ArrayPlan, forward: bool | None, shift: float | None, x: Tensor, factors: Tensor | None, adjoint: bool
) -> Tensor:
    if adjoint and isinstance(plan, Plan):
        after, before = plan._weights if forward else plan._weights[::-1]
        return _between(before, functools.partial(_call, plan, not forward, None, None), after, x, bool(forward))
    if not adjoint or not isinstance(plan, Operator):
        return _call(plan, forward, factors, shift, x)
    if (weights := plan._solver_weights) is not None:
        return _between(weights, functools.partial(_call, plan, None, None, shift), weights, x, False)
    for operator, opposite in plan._opposites:
        call = functools.partial(_call, operator, None, factors if opposite.reads_stored else None, shift)
        x = _between(opposite.before, call, opposite.after, x, opposite.takes_spectrum)
        if opposite.turns:
            x = torch.stack((-x[1], x[0]))
    return x


class _Linear(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(ctx: Any, x: Tensor, factors: Tensor | None, adjoint: bool, apply: LinearMap) -> Tensor:
        ctx.adjoint, ctx.linear_map = adjoint, apply
        if factors is not None:
            ctx.save_for_backward(factors)
            ctx.save_for_forward(factors)
        return apply(x, factors, adjoint)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None, None]:
        (factors,) = ctx.saved_tensors or (None,)
        if needs_gradient(gradient):  # for a derivative of higher order
            return _Linear.apply(gradient, factors, not ctx.adjoint, ctx.linear_map), None, None, None
        return ctx.linear_map(gradient, factors, not ctx.adjoint), None, None, None

    @staticmethod
    def jvp(ctx: Any, tangent: Tensor, *_: object) -> Tensor:
        (factors,) = ctx.saved_tensors or (None,)
        return _Linear.apply(tangent, factors, ctx.adjoint, ctx.linear_map)


def _register(name: str, parameters: str, map_for: Callable[..., LinearMap]) -> None:
    """Registers fleetfft::name. Its first arguments are the map's and the result's, and `parameters` name the map."""

    def apply(x: Tensor, factors: Tensor | None, adjoint: bool, shape: Any, dtype: Any, *arguments: Any) -> Tensor:
        result = map_for(*arguments)(x, factors, adjoint)
        is_dense = result.is_contiguous() and result.storage_offset() == 0
        return result if is_dense else result.clone(memory_format=torch.contiguous_format)

    def remember(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
        x, factors, adjoint, _, _, *arguments = inputs
        ctx.save_for_backward(factors)
        ctx.arguments = not adjoint, x.shape, x.dtype, *arguments

    def backward(ctx: Any, gradient: Tensor) -> tuple[Any, ...]:
        return operation(gradient, *ctx.saved_tensors, *ctx.arguments), *[None] * (1 + len(ctx.arguments))

    schema = f"(Tensor x, Tensor? factors, bool adjoint, SymInt[] shape, ScalarType dtype, {parameters}) -> Tensor"
    operation = torch.library.custom_op(f"fleetfft::{name}", apply, mutates_args=(), schema=schema)
    operation.register_fake(lambda x, factors, adjoint, shape, dtype, *arguments: x.new_empty(shape, dtype=dtype))
    operation.register_autograd(backward, setup_context=remember)


def _map_of_job(*members: Any) -> LinearMap:
    return functools.partial(_apply_job, Job._make(tuple(m) if isinstance(m, list) else m for m in members))


def _map_of_plan(key: int, forward: bool | None, shift: float | None) -> LinearMap:
    if key not in PLANS:
        raise RuntimeError("a compiled graph calls a plan that was dropped; keep it until backward() is done")
    return functools.partial(_apply_plan, PLANS[key], forward, shift)


_register(
    "job",
    "bool forward, bool real, bool conjugates, str kind, str norm, bool orthogonal, "
    "int[] axes, SymInt[] lengths, SymInt[] field, SymInt[] spectrum",
    _map_of_job,
)
_register("plan", "SymInt key, bool? forward, float? shift", _map_of_plan)


def outside_graphs(function: Callable[..., Any]) -> Any:
    """The function, for a call that is no operation. torch.compile would trace through its caches, and plan anew."""
    return torch.compiler.disable(function) if torch.compiler.is_compiling() else function


def record_job(job: Job, x: Tensor) -> Tensor:
    takes, gives = job.dtypes(str(x.dtype).removeprefix("torch."))
    x = x.to(getattr(torch, takes))
    if torch.compiler.is_compiling():
        return torch.ops.fleetfft.job(x, None, False, job.output_shape, getattr(torch, gives), *job)
    return _Linear.apply(x, None, False, functools.partial(_apply_job, job))


def record_plan(plan: _ArrayPlan, forward: bool | None, x: Tensor) -> Tensor:
    factors = torch.as_tensor(plan._stored[0], device=x.device) if 0 in plan._stored else None
    if plan._obstacle_to_gradients and needs_gradient(x):
        raise ValueError(
            f"a tensor requires gradients, which this {type(plan).__name__} cannot give: "
            f"{plan._obstacle_to_gradients}. detach() the tensor if it needs none."
        )
    if factors is not None and needs_gradient(factors):
        raise ValueError("the stored factors require gradients, which an operator gives only for its input")
    if plan._hides_state:
        return outside_graphs(plan._launch)(forward, x, None, None)
    if torch.compiler.is_compiling():
        shape, dtype = plan._ends[0 if forward is False else 1]
        return torch.ops.fleetfft.plan(x, factors, False, shape, getattr(torch, dtype), plan._key, forward, plan._shift)
    return _Linear.apply(x, factors, False, functools.partial(_apply_plan, plan, forward, plan._shift))
