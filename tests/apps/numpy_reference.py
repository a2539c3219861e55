"""What the subcommands on physical fields should give, by NumPy and SciPy."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import scipy.fft
import scipy.signal

Array = Any


def wavenumbers(shape: Sequence[int], box: Sequence[float], odd: bool = False) -> Array:
    """For an `odd` derivative, each axis's Nyquist mode has none."""
    lines = [2 * np.pi * np.fft.fftfreq(n, length / n) for n, length in zip(shape, box)]
    for line in lines:
        if odd and len(line) % 2 == 0:
            line[len(line) // 2] = 0
    return np.array(np.meshgrid(*lines, indexing="ij"))


def multiplied(field: Array, factors: Array) -> Array:
    result = np.fft.ifftn(np.fft.fftn(field) * factors)
    return result if np.iscomplexobj(field) else result.real


def gradient(field: Array, box: Sequence[float]) -> Array:
    return np.array([multiplied(field, 1j * k) for k in wavenumbers(field.shape, box, odd=True)])


def divergence(vector: Array, box: Sequence[float]) -> Array:
    return sum(gradient(component, box)[axis] for axis, component in enumerate(vector))


def curl(vector: Array, box: Sequence[float]) -> Array:
    d = [gradient(component, box) for component in vector]
    if len(vector) == 2:
        return d[1][0] - d[0][1]
    return np.array([d[2][1] - d[1][2], d[0][2] - d[2][0], d[1][0] - d[0][1]])


def inverse_of(values: Array) -> Array:
    return np.divide(1, values, out=np.zeros_like(values), where=values != 0)


def projection(vector: Array, box: Sequence[float]) -> Array:
    squares = (wavenumbers(vector.shape[1:], box, odd=True) ** 2).sum(axis=0)
    return vector - gradient(multiplied(divergence(vector, box), -inverse_of(squares)), box)


def poisson(field: Array, box: Sequence[float], boundaries: Sequence[str], fd2: bool) -> Array:
    transforms = {
        "periodic": (scipy.fft.fft, scipy.fft.ifft, {}, lambda n: 2 * np.pi * np.fft.fftfreq(n)),
        "neumann": (scipy.fft.dct, scipy.fft.idct, {}, lambda n: np.pi * np.arange(n) / n),
        "dirichlet": (scipy.fft.dst, scipy.fft.idst, {}, lambda n: np.pi * (np.arange(n) + 1) / n),
        "neumann-dirichlet": (scipy.fft.dct, scipy.fft.idct, {"type": 4}, lambda n: np.pi * (np.arange(n) + 0.5) / n),
    }
    lines = []
    for axis, (n, length, boundary) in enumerate(zip(field.shape, box, boundaries)):
        forward, _, kind, angles = transforms[boundary]
        field = forward(field, axis=axis, **kind)
        lines.append(-(((2 * np.sin(angles(n) / 2) if fd2 else angles(n)) * n / length) ** 2))
    field = field * inverse_of(sum(np.meshgrid(*lines, indexing="ij")))
    for axis, boundary in enumerate(boundaries):
        _, inverse, kind, _ = transforms[boundary]
        field = inverse(field, axis=axis, **kind)
    return field.real


def resampled(field: Array, shape: Sequence[int]) -> Array:
    for axis, length in enumerate(shape):
        field = scipy.signal.resample(field, length, axis=axis)
    return field


def shell_sums(values: Array, box: Sequence[float], edges: Array) -> Array:
    """Of one value for each mode of a full spectrum."""
    magnitudes = np.linalg.norm(wavenumbers(values.shape, box), axis=0) * (1 + 1e-13)
    shells = np.digitize(magnitudes, edges)
    return np.array([values[shells == shell].sum() for shell in range(1, len(edges))])


def amplitudes(field: Array) -> Array:
    return np.fft.fftn(field, norm="forward")
