"""Where a rank's points lie, and the arrays that hold them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from types import ModuleType

import numpy

from . import _core
from ._libraries import Array, Library, Shape, View, library_for, library_of, name_of_device
from ._options import DTYPES

_WIDEST_ELEMENT = 16


def dense_strides(shape: Shape, item_bytes: int) -> Shape:
    return tuple(item_bytes * math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


def has_strides(view: View, strides: Shape) -> bool:
    """Compares strides, but not on an axis of one point or in an empty array, where they do not matter."""
    if view.strides == strides or 0 in view.shape:
        return True
    return all(length == 1 or a == b for length, a, b in zip(view.shape, view.strides, strides))


def span(shape: Shape, strides: Shape, item_bytes: int) -> int:
    """The bytes from an array's first element to the end of its last."""
    return 0 if 0 in shape else item_bytes + sum((length - 1) * stride for length, stride in zip(shape, strides))


@dataclass(frozen=True)
class Layout:
    """One rank's part of an array. Strides and the origin count complex numbers, or reals in a real or split array."""

    shape: Shape  # the shape of the whole array as stored; this rank has the indices [begin, end)
    begin: Shape
    end: Shape
    strides: Shape
    origin: int
    fields: int
    field_stride: int
    halved_axis: int | None
    real: bool
    split: bool
    bytes: int
    period: Shape  # wavenumbers() computes the modes of a spectrum from these three
    mode_shift: tuple[float, ...]
    mode_unit: tuple[float, ...]
    precision: str
    device: int  # -1 for the host

    @property
    def slices(self) -> tuple[slice, ...]:
        """Slices that pick this rank's part from a whole field: whole[layout.slices]."""
        return tuple(slice(begin, end) for begin, end in zip(self.begin, self.end))

    @cached_property
    def local_shape(self) -> Shape:
        """The shape of this rank's array. Several fields add a first axis, and complex32 adds a last axis of 2."""
        return self._with_extra_axes(self.fields, [end - begin for begin, end in zip(self.begin, self.end)], 2)

    @cached_property
    def dtype(self) -> str:
        """The name of the dtype that this rank's array must have."""
        real, complex_ = DTYPES[self.precision]
        return real if self.real or self.split or self._is_pairs else complex_

    def indices(self, library: ModuleType | None = None) -> list[Array]:
        """For each axis, this rank's global indices, shaped to broadcast."""
        return self._open_grid([numpy.arange(begin, end) for begin, end in zip(self.begin, self.end)], library)

    def wavenumbers(self, box: Sequence[float] = (), library: ModuleType | None = None) -> list[Array]:
        """For each axis, the wavenumbers that the steps use in a box with these lengths, shaped to broadcast.

        With no box, each length is 2 pi. They are 0 in a field, and on an axis that is not transformed.
        """
        lines = [numpy.empty(end - begin) for begin, end in zip(self.begin, self.end)]
        for axis, line in enumerate(lines):
            _core.write_wavenumbers(self, axis, box, line.ctypes.data)
        return self._open_grid([line.astype(DTYPES[self.precision][0]) for line in lines], library)

    def empty(self, library: ModuleType | None = None) -> Array:
        """An uninitialised array with this layout, or a pair if it is split. `library` is numpy, cupy or torch."""
        return self._empty(library_for(library, self.device))

    def _empty(self, library: Library) -> Array:
        if self._is_dense and not self.split:
            return library.empty(self.local_shape, self.dtype, self.device)
        return self._laid_over(self._allocate(library), library)

    def _empty_with_addresses(self, library: Library) -> tuple[Array, tuple[int, int]]:
        """A new dense array needs none of the checks, which take as long as a launch."""
        array = self._empty(library)
        is_plain = self._is_dense and not self.split
        return array, (library.address(array), 0) if is_plain else self._addresses(array, "output")

    def _allocate(self, library: Library) -> list[Array]:
        whole_elements = (self.bytes // _WIDEST_ELEMENT + 1) * _WIDEST_ELEMENT
        return [library.empty((whole_elements,), "uint8", self.device) for _ in range(1 + self.split)]

    def _laid_over(self, memory: list[Array], library: Library) -> Array:
        offset = 0 if 0 in self.local_shape else self._origin_bytes
        parts = [library.strided(part, self.dtype, self.local_shape, self._byte_strides, offset) for part in memory]
        return tuple(parts) if self.split else parts[0]

    def _addresses(self, array: Array, role: str, written: bool = False) -> tuple[int, int]:
        """The buffer's address, and that of the imaginary parts or 0. Raises unless the array lies as planned."""
        if not self.split:
            return self._address(array, role, written), 0
        if not isinstance(array, (tuple, list)) or len(array) != 2:
            raise TypeError(f"the {role} was planned split, so give it as (real parts, imaginary parts)")
        return self._address(array[0], role, written), self._address(array[1], role, written)

    def _address(self, array: Array, role: str, written: bool) -> int:
        library = library_of(array, role)
        view = library.view(array)
        if view.dtype != self.dtype:
            raise TypeError(f"the {role} has dtype {view.dtype}; the plan needs {self.dtype}")
        if view.device != self.device:
            raise ValueError(f"the {role} is on {name_of_device(view.device)}; the plan runs on {self._place}")
        if view.shape != self.local_shape:
            raise ValueError(f"the {role} has shape {view.shape}; this rank's part has {self.local_shape}")
        if not has_strides(view, self._byte_strides):
            raise ValueError(
                f"the {role} has strides of {view.strides} bytes; the plan needs {self._byte_strides}. "
                "Copy it, or plan with its strides."
            )
        if written and not view.writable:
            why = ", and a plan made with overwrite_input may write to it" if role == "input" else ""
            raise ValueError(f"the {role} is read-only{why}")
        return view.address if self._fills_its_buffer else self._buffer_around(view, library.allocation(array), role)

    def _buffer_around(self, view: View, allocation: range, role: str) -> int:
        start = allocation.start if 0 in view.shape else view.address - self._origin_bytes
        if start < allocation.start or start + self.bytes > allocation.stop:
            raise ValueError(
                f"the {role} must lie {self._origin_bytes} bytes into a buffer of {self.bytes}, "
                "as an array that the plan makes does"
            )
        return start

    def _open_grid(self, lines: list[Array], module: ModuleType | None) -> list[Array]:
        library = library_for(module, self.device)
        return [library.from_numpy(line, self.device) for line in numpy.meshgrid(*lines, indexing="ij", sparse=True)]

    def _with_extra_axes(self, for_fields: int, for_axes: Sequence[int], for_pairs: int) -> Shape:
        return (for_fields,) * (self.fields > 1) + tuple(for_axes) + (for_pairs,) * self._is_pairs

    @property
    def _place(self) -> str:
        return name_of_device(self.device)

    @property
    def _is_pairs(self) -> bool:
        """Whether complex numbers are pairs of float16, because NumPy and CuPy have no complex32."""
        return self.precision == "f16" and not self.real and not self.split

    @cached_property
    def _item_bytes(self) -> int:
        return numpy.dtype(self.dtype).itemsize

    @property
    def _element_bytes(self) -> int:
        return self._item_bytes * (1 + self._is_pairs)

    @property
    def _origin_bytes(self) -> int:
        return self.origin * self._element_bytes

    @cached_property
    def _byte_strides(self) -> Shape:
        size = self._element_bytes
        return self._with_extra_axes(self.field_stride * size, [step * size for step in self.strides], self._item_bytes)

    @cached_property
    def _fills_its_buffer(self) -> bool:
        return self.bytes == span(self.local_shape, self._byte_strides, self._item_bytes)

    @cached_property
    def _is_dense(self) -> bool:
        return self._fills_its_buffer and self._byte_strides == dense_strides(self.local_shape, self._item_bytes)
