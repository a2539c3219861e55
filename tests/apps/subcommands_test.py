"""The subcommands on physical fields, and streaming, against NumPy and SciPy."""

from __future__ import annotations

import numpy as np
import numpy_reference as reference
import scipy.fft
import scipy.signal
import scipy.special
from command_case import CommandCase, load, main, noise, save

BOX = (3.0, 7.5, 2 * np.pi)
IN_BOX = " --box 3,7.5,2pi"
SCALAR = noise(12, 9, 10)
VECTOR = noise(3, 10, 12, 7)


class Fields(CommandCase):
    def setUp(self) -> None:
        super().setUp()
        save("s.h5", "s", SCALAR)
        save("v.h5", "v", VECTOR)
        save("zyxc.h5", "v", VECTOR.T)


class Derive(Fields):
    def test_scalars(self) -> None:
        gradient = reference.gradient(SCALAR, BOX)
        for axis in range(3):
            self.gives(f"derive s.h5 out.h5 --op d{axis}" + IN_BOX, gradient[axis], ranks=axis + 1)
        self.gives("derive s.h5 out.h5 --op DX --axis-order ZYX --box 2pi,7.5,3", gradient[2])
        squares = (reference.wavenumbers(SCALAR.shape, BOX) ** 2).sum(axis=0)
        laplacian = reference.multiplied(SCALAR, -squares)
        self.gives("derive s.h5 out.h5 --op laplacian --precision f32 --grid 2x2" + IN_BOX, laplacian, 4, 1e-6)
        self.gives("derive s.h5 out.h5 --op gradient" + IN_BOX, gradient, ranks=3)
        # The result records its box and its components.
        self.succeed("derive out.h5 again.h5 --op divergence")
        self.assert_close(load("again.h5"), reference.divergence(gradient, BOX))

    def test_components_first_last_and_apart(self) -> None:
        curl = reference.curl(VECTOR, BOX)
        self.gives("derive v.h5 out.h5 --op curl --components 0" + IN_BOX, curl, ranks=2)
        self.gives("derive zyxc.h5 out.h5 --op curl --components last --axis-order zyx" + IN_BOX, curl.T, ranks=4)
        self.gives("derive v.h5[0] out.h5 --op curl --with v.h5[1] --with v.h5[2]" + IN_BOX, curl, ranks=3)
        self.gives("derive zyxc.h5 out.h5 --op project --axis-order zyxc" + IN_BOX, reference.projection(VECTOR, BOX).T)
        self.assertIn("was taken for x", self.succeed("derive zyxc.h5 guess.h5 --op curl --components last").stderr)
        save("middle.h5", "v", VECTOR.transpose(2, 0, 1, 3))
        divergence = reference.divergence(VECTOR, BOX).transpose(1, 0, 2)
        self.gives("derive middle.h5 out.h5 --op divergence --axis-order ycxz" + IN_BOX, divergence, ranks=5)

    def test_planes_lines_and_complex_fields(self) -> None:
        plane, line = noise(2, 9, 8, imaginary=True), noise(50)
        save("in.h5", "plane", plane)
        save("in.h5", "line", line)
        self.gives("derive in.h5:plane out.h5 --op curl --components 0 --box 1,2", reference.curl(plane, (1, 2)), 3)
        self.gives("derive in.h5:line out.h5 --op d0 --box 5", reference.gradient(line, (5,))[0], ranks=2)

    def test_refusals(self) -> None:
        self.refused("derive v.h5 out.h5 --op curl", "name theirs with --components", ranks=2)
        self.refused("derive s.h5 out.h5 --op curl", "a component for each of the 3")
        self.refused("derive s.h5[0] out.h5 --op d2", "the axes of s.h5:/s[0] are 0 to 1")
        self.refused("derive s.h5 out.h5 --op d0 --axis-order xxy", "name each stored axis once")
        self.refused("derive s.h5 out.h5 --op curl --with v.h5[0]", "is 10x12x7, but")
        self.refused("derive s.h5 s.h5:s --op d0 --overwrite", "is the input")
        self.succeed("forward s.h5 modes.h5")
        self.refused("derive modes.h5 out.h5 --op d0", "is a spectrum")


class Poisson(Fields):
    def test_boundaries_and_operators(self) -> None:
        for ranks, boundaries, operator in (
            (3, "periodic,periodic,periodic", "spectral"),
            (4, "neumann,periodic,dirichlet", "fd2"),
            (1, "neumann-dirichlet,neumann,periodic", "spectral"),
        ):
            solution = reference.poisson(SCALAR, BOX, boundaries.split(","), operator == "fd2")
            line = f"poisson s.h5 out.h5 --boundary {boundaries} --operator {operator}" + IN_BOX
            summary = self.gives(line, solution, ranks)
            self.assertEqual(f"less its mean {SCALAR.mean():.6g} " in summary, "dirichlet" not in boundaries, summary)
        line = reference.poisson(SCALAR[0, 0], (2,), ["dirichlet"], False)
        self.gives("poisson s.h5[0,0] out.h5 --boundary dirichlet --box 2", line)
        self.refused("poisson s.h5 new.h5 --boundary neumann,periodic", "--boundary has 2 entries")

    def test_a_stretched_axis(self) -> None:
        faces = 5 + np.tanh(np.linspace(-1.5, 1.5, 10))
        widths, steps = np.diff(faces)[:, None], np.diff(faces[1:] + faces[:-1])[:, None] / 2
        u = SCALAR - (SCALAR * widths).mean() / widths.mean()
        slopes = np.pad(np.diff(u, axis=1) / steps, ((0, 0), (1, 1), (0, 0)))
        k = reference.wavenumbers(u.shape, BOX)
        source = np.diff(slopes, axis=1) / widths + reference.multiplied(u, -(k[0] ** 2) - k[2] ** 2)
        save("in.h5", "f", source + 1000)
        save("grid.h5", "y", faces[None, :, None])
        save("grid.h5", "falling", faces[::-1])
        walls = " --boundary periodic,neumann,periodic --faces grid.h5:"
        for ranks, flags in (1, ""), (3, " --faces-axis y"), (1, " --memory-limit 4KiB"), (3, " --memory-limit 3KiB"):
            line = f"poisson in.h5 out.h5{walls}y --box 3,{faces[-1] - faces[0]},2pi{flags}"
            self.assertIn("less its mean 1000 ", self.gives(line, u, ranks, tolerance=1e-11))
        self.refused(f"poisson in.h5 new.h5{walls}y" + IN_BOX, "the faces span")
        self.refused(f"poisson in.h5 new.h5{walls}falling", "must be finite and increase", ranks=2)
        self.refused(f"poisson in.h5 new.h5{walls}y --faces-axis 0", "need 13")
        self.refused(f"poisson in.h5[:9] new.h5{walls}y", "--faces-axis")
        self.refused(f"poisson in.h5 grid.h5{walls}y --overwrite", "input")

    def test_free_space_around_a_gaussian(self) -> None:
        shape, box, sigma = (32, 35, 38), (1, 1.1, 1.2), 0.07
        lines = [(np.arange(n) + 0.5) * length / n - 0.51 for n, length in zip(shape, box)]
        r = np.linalg.norm(np.meshgrid(*lines, indexing="ij"), axis=0)
        save("in.h5", "f", np.exp(-(r**2) / (2 * sigma**2)) / (2 * np.pi * sigma**2) ** 1.5)
        potential = -scipy.special.erf(r / (sigma * np.sqrt(2))) / (4 * np.pi * r)
        self.gives("poisson in.h5 out.h5 --boundary free --box 1,1.1,1.2", potential, ranks=2, tolerance=1e-2)


class Filter(Fields):
    def test_kinds(self) -> None:
        k = reference.wavenumbers(SCALAR.shape, BOX)
        squares = (k**2).sum(axis=0)
        for ranks, flags, factors in (
            (1, "--cutoff 4", squares <= 16),
            (3, "--kind gaussian --width 0.7", np.exp(-squares * 0.7**2 / 24)),
            (2, "--kind Box --width pi/4", np.sinc(k / 8).prod(axis=0)),
            (1, "--cutoff 3 --axes 0,2", k[0] ** 2 + k[2] ** 2 <= 9.001),
        ):
            self.gives(f"filter s.h5 out.h5 {flags}" + IN_BOX, reference.multiplied(SCALAR, factors), ranks)
        self.refused("filter s.h5 new.h5", "give the filter's scale once")


class Resample(Fields):
    def test_finer_and_coarser(self) -> None:
        self.gives("resample s.h5 out.h5 --shape 17x6x14", reference.resampled(SCALAR, (17, 6, 14)), ranks=3)
        self.gives("resample s.h5[0,0] out.h5 --shape 7", reference.resampled(SCALAR[0, 0], (7,)), ranks=2)
        self.gives("resample zyxc.h5 out.h5 --shape 8 --components -1", reference.resampled(VECTOR.T, (8, 8, 8)), 4)
        self.gives("resample s.h5[:1] out.h5 --shape 4x9x1", reference.resampled(SCALAR[:1], (4, 9, 1)), ranks=3)
        self.refused("resample s.h5 new.h5 --shape 100000", "PiB per rank")


class Convolve(Fields):
    def test_modes_in_three_dimensions(self) -> None:
        kernel = noise(4, 3, 5)
        save("k.h5", "k", kernel)
        for ranks, mode in enumerate(("full", "same", "valid"), 1):
            self.gives(f"convolve s.h5 k.h5 out.h5 --mode {mode}", scipy.signal.convolve(SCALAR, kernel, mode), ranks)
        circular = reference.multiplied(SCALAR, np.fft.fftn(kernel, SCALAR.shape, (0, 1, 2)))
        self.gives("convolve s.h5 k.h5 out.h5 --mode circular", circular, ranks=4)

    def test_a_complex_kernel_on_a_stack_of_planes(self) -> None:
        kernel = noise(4, 3, imaginary=True)
        save("k.h5", "k", kernel)
        correlation = scipy.signal.correlate(SCALAR, kernel[:, None, :], "same")
        self.gives("convolve s.h5 k.h5 out.h5 --axes 0,2 --correlate --mode same", correlation, ranks=3)
        self.gives("convolve s.h5[0] k.h5 out.h5", scipy.signal.convolve(SCALAR[0], kernel))


class Spectrum(Fields):
    def test_energy_of_a_vector_sums_to_the_mean(self) -> None:
        table = self.table("spectrum zyxc.h5 --components last --axis-order zyx" + IN_BOX, ranks=4)
        self.assertEqual(table.dtype.names[:3], ("k", "energy", "modes"))
        unit = 2 * np.pi / 3
        edges = (np.arange(len(table) + 1) - 0.5) * unit
        energy = sum(abs(reference.amplitudes(component)) ** 2 for component in VECTOR) / 2
        self.assert_close(table["k"], np.arange(len(table)) * unit)
        self.assert_close(table["energy"], reference.shell_sums(energy, BOX, edges))
        np.testing.assert_array_equal(table["modes"], reference.shell_sums(np.ones(energy.shape), BOX, edges))
        self.assertAlmostEqual(table["energy"].sum(), (VECTOR**2).sum(axis=0).mean() / 2, 13)

    def test_taylor_green_lies_in_shell_2(self) -> None:
        for component in range(2):
            self.succeed(f"generate taylor-green {component}.h5 --shape 8 --component {component}")
        table = self.table("spectrum 0.h5 --with 1.h5")
        self.assert_close(table["energy"], np.eye(8)[2] / 8)
        self.assertEqual(list(table["modes"]), [1, 18, 62, 98, 171, 128, 33, 1])

    def test_a_mode_on_an_edge_is_in_the_upper_bin_in_any_precision(self) -> None:
        self.succeed("generate plane-wave wave.h5 --shape 16 --mode 3,4,0 --precision f32 --box 1000")
        for ranks, precision in ((1, "f32"), (3, "f32"), (4, "f64")):
            table = self.table(f"spectrum wave.h5 --power --precision {precision}", ranks)
            self.assert_close(table["power"] * table["modes"], np.eye(len(table))[5] * 1000**3 / 2, 1e-6)
        table = self.table("spectrum wave.h5[::2,::2,::2] --power", ranks=3)
        self.assertEqual(list(table["modes"]), [1, 26, 66, 158, 159, 89, 13])

    def test_cross_power_with_chosen_edges_and_mass_assignment(self) -> None:
        other = np.roll(SCALAR, 1, axis=2) + noise(9, 10, 12).transpose(2, 0, 1) + 3
        save("o.h5", "o", other)
        edges = [0, 1.5, 2, 4.25, 9]
        table = self.table("spectrum s.h5 --cross o.h5 --power --bins 0,1.5,2,4.25,9 --window CIC" + IN_BOX, ranks=3)
        window = np.sinc(reference.wavenumbers(SCALAR.shape, 2 * np.pi * np.array(SCALAR.shape))).prod(axis=0) ** 2
        products = reference.amplitudes(SCALAR) * reference.amplitudes(other).conj() / window**2
        products[0, 0, 0] = 0
        modes = reference.shell_sums(np.ones(SCALAR.shape), BOX, edges)
        magnitudes = np.linalg.norm(reference.wavenumbers(SCALAR.shape, BOX), axis=0)
        self.assert_close(table["power"], reference.shell_sums(products, BOX, edges).real * np.prod(BOX) / modes)
        self.assert_close(table["k"], reference.shell_sums(magnitudes, BOX, edges) / modes)

    def test_cross_spectrum_of_complex_lines(self) -> None:
        a, b = noise(2, 15, imaginary=True)
        save("in.h5", "ab", [a, b])
        table = self.table("spectrum in.h5[0] --cross in.h5[1] --bins log:3", ranks=2)
        edges = 7.5 ** (np.arange(4) / 3)
        sums = reference.shell_sums(reference.amplitudes(a) * reference.amplitudes(b).conj(), (2 * np.pi,), edges)
        self.assert_close(table["energy"] + 1j * table["energy_imag"], sums / 2)

    def test_a_windowed_cutout_along_two_axes(self) -> None:
        table = self.table("spectrum zyxc.h5 --components last --axes 0,2 --window hann --bins 4" + IN_BOX, ranks=3)
        window = np.outer(*(scipy.signal.get_window("hann", n) for n in (7, 10)))
        planes = VECTOR.T.transpose(1, 3, 0, 2).reshape(-1, 7, 10)
        energy = sum(abs(reference.amplitudes((plane - plane.mean()) * window)) ** 2 for plane in planes)
        edges = np.linspace(0, 5, 5)
        self.assert_close(table["energy"], reference.shell_sums(energy, BOX[::2], edges) / (window**2).mean() / 2 / 12)
        np.testing.assert_array_equal(table["modes"], reference.shell_sums(np.ones((7, 10)), BOX[::2], edges))

    def test_refusals(self) -> None:
        self.refused("spectrum s.h5 --bins 0,2,1", "rising edges")
        self.refused("spectrum s.h5 --bins 999999999", "the most is")
        self.refused("spectrum s.h5 --window hamming", "give hann")
        self.refused("spectrum s.h5 --cross v.h5[0]", "of --cross is 10x12x7", ranks=2)


class Streaming(Fields):
    def streams(self, line: str, expected: np.ndarray, ranks: int, limit: str = "3KiB") -> None:
        self.assertIn("streamed from host memory", self.gives(f"{line} --memory-limit {limit}", expected, ranks))

    def test_transforms(self) -> None:
        self.streams("forward s.h5 out.h5 --norm ortho", np.fft.rfftn(SCALAR, norm="ortho"), ranks=1, limit="9kB")
        self.streams("forward s.h5 out.h5 --axes 2,0 --lengths 8,15", np.fft.rfftn(SCALAR, (8, 15), (2, 0)), ranks=2)
        self.streams("forward zyxc.h5 out.h5 --kinds dct2", scipy.fft.dctn(VECTOR.T), ranks=3, limit="4K")
        self.streams("forward v.h5 out.h5 --axes 2", np.fft.rfft(VECTOR, axis=2), ranks=2)
        modes = noise(12, 9, 6, imaginary=True)
        save("modes.h5", "m", modes)
        self.streams("inverse modes.h5 out.h5 --real-length 11", np.fft.irfftn(modes, (12, 9, 11), (0, 1, 2)), ranks=3)

    def test_operators(self) -> None:
        line = "derive zyxc.h5 out.h5 --op curl --axis-order zyxc" + IN_BOX
        self.streams(line, reference.curl(VECTOR, BOX).T, ranks=3, limit="6KiB")
        self.streams("derive s.h5 out.h5 --op gradient" + IN_BOX, reference.gradient(SCALAR, BOX), 2, "6KiB")
        self.streams("derive s.h5 out.h5 --op d0" + IN_BOX, reference.gradient(SCALAR, BOX)[0], ranks=2)
        self.streams("poisson s.h5 out.h5" + IN_BOX, reference.poisson(SCALAR, BOX, ["periodic"] * 3, False), ranks=1)
        self.streams("resample s.h5 out.h5 --shape 16x6x10", reference.resampled(SCALAR, (16, 6, 10)), ranks=3)

    def test_walls(self) -> None:
        for ranks, walls in (1, "neumann,periodic,dirichlet"), (3, "periodic,neumann,neumann"), (2, "neumann"):
            expected = reference.poisson(SCALAR, BOX, (walls.split(",") * 3)[:3], True)
            self.streams(f"poisson s.h5 out.h5 --boundary {walls} --operator fd2" + IN_BOX, expected, ranks)

    def test_a_stretched_axis_that_is_solved_in_parts(self) -> None:
        save("long.h5", "f", noise(4, 1100, 6))
        save("grid.h5", "y", np.tanh(np.linspace(-1, 1, 1101)))
        line = "poisson long.h5 out.h5 --faces grid.h5:y --boundary neumann"
        self.succeed(line + " --overwrite")
        self.assertIn("streamed", self.gives(line + " --memory-limit 64KiB", load(), 3, 1e-11))

    def test_convolutions(self) -> None:
        kernel, taps, bank = noise(3, 2, 4, imaginary=True), noise(6), noise(12, 9, 3)
        for name, values in ("k", kernel), ("taps", taps), ("bank", bank), ("long", SCALAR.ravel() + 1e3):
            save(f"{name}.h5", name, values)
        for ranks, mode in enumerate(("full", "same", "valid"), 1):
            line = f"convolve s.h5 k.h5 out.h5 --mode {mode}"
            self.streams(line, scipy.signal.convolve(SCALAR, kernel, mode), ranks, "24KiB")
            self.streams(line + " --correlate", scipy.signal.correlate(SCALAR, kernel, mode), 4 - ranks, "16KiB")
            self.streams(
                f"convolve long.h5 taps.h5 out.h5 --mode {mode}", np.convolve(SCALAR.ravel() + 1e3, taps, mode), ranks
            )
        self.streams("convolve s.h5 bank.h5 out.h5", scipy.signal.fftconvolve(SCALAR, bank, axes=2), 2, "8KiB")
        modes = np.fft.fftn(kernel, SCALAR.shape, (0, 1, 2))
        for flag, factors in ("", modes), (" --correlate", modes.conj()):
            circular = np.fft.ifftn(np.fft.fftn(SCALAR) * factors)
            self.streams("convolve s.h5 k.h5 out.h5 --mode circular" + flag, circular, 3, "16KiB")

    def test_the_removed_mean_is_reported(self) -> None:
        summary = self.succeed("poisson s.h5 out.h5 --memory-limit 3KiB", ranks=3).stderr
        self.assertIn(f"less its mean {SCALAR.mean():.6g}", summary)

    def test_spectrum(self) -> None:
        line = "spectrum zyxc.h5 --components last --cross zyxc.h5[::-1] --window hann" + IN_BOX
        self.assert_close(self.table(line + " --memory-limit 8KiB", ranks=3)["energy"], self.table(line)["energy"])

    def test_refusals(self) -> None:
        self.refused("forward s.h5 out.h5 --memory-limit 1KiB", "its thinnest slab, 1x9x10, needs", ranks=2)
        self.refused("poisson s.h5 out.h5 --boundary free --memory-limit 3KiB", "a free boundary cannot be streamed")
        self.refused("convolve s.h5 s.h5[1:] out.h5 --memory-limit 3KiB", "leaves no room for the field")
        self.refused("forward s.h5 out.h5 --memory-limit lots", "--memory-limit")


if __name__ == "__main__":
    main()
