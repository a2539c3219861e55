"""Files as other programs write them, damaged ones, and what the command writes beside its values."""

from __future__ import annotations

import resource
import signal
import subprocess
import sys
import xml.etree.ElementTree as ET
from pathlib import Path

import h5py
import numpy as np
from command_case import ROOT, CommandCase, command, files_here, load, main, noise, save


def save_virtual(file: str, sources: dict[int, str], shape: tuple[int, ...]) -> None:
    """Index i of the first axis is the dataset /u of sources[i]."""
    layout = h5py.VirtualLayout(shape, "f8")
    for index, source in sources.items():
        layout[index] = h5py.VirtualSource(source, "u", shape[1:])
    with h5py.File(file, "w") as opened:
        opened.create_virtual_dataset("u", layout)


class Reading(CommandCase):
    def test_selections_of_a_plain_dataset_behind_a_user_block(self) -> None:
        values = noise(2, 3, 5, 6, 300)
        with h5py.File("in.h5", "w", userblock_size=512) as file:
            file["u"] = values
        self.gives("forward in.h5[1,2] out.h5", np.fft.rfftn(values[1, 2]), ranks=4)
        self.gives("forward in.h5[:,1,::-1,2:5,7:290] out.h5", np.fft.rfftn(values[:, 1, ::-1, 2:5, 7:290]))

    def test_pairs_on_a_trailing_axis(self) -> None:
        values = noise(2, 5, 6, 7, 2)
        save("in.h5", "little", values)
        save("in.h5", "big", values, dtype=">f8", chunks=(1, 2, 4, 3, 1), compression="gzip")
        joined = values[..., 0] + 1j * values[..., 1]
        self.gives("forward in.h5:little out.h5 --pairs", np.fft.fftn(joined))
        self.gives("inverse in.h5:big[1] out.h5 --pairs", np.fft.ifftn(joined[1]), ranks=3)
        self.refused("forward in.h5:big[...,0] new.h5 --pairs", "needs a last axis of length 2")

    def test_netcdf_scaling_and_coordinates(self) -> None:
        packed = (noise(4, 6, 5) * 30000).astype("i2")
        save("in.nc", "t", packed, {"scale_factor": np.float32(0.25), "add_offset": 280.0, "_FillValue": -32767})
        save("in.nc", "x", np.arange(5.0))
        with h5py.File("in.nc", "a") as file:
            file["x"].make_scale("x")
        self.gives("forward in.nc out.h5", np.fft.rfftn(packed * 0.25 + 280), ranks=2)

    def test_fill_values_are_counted_and_can_be_replaced(self) -> None:
        values = noise(4, 6, 5).astype("f4")
        marked, unwritten = values.copy(), values.copy()
        marked[3, 0, 1] = marked[2, 4, 3] = 1e20
        unwritten[1:] = 9.9692099683868690e36
        save("in.nc", "marked", marked, {"missing_value": 1e20})
        save("in.nc", "unwritten", unwritten, fillvalue=9.9692099683868690e36)
        self.refused("forward in.nc:marked out.h5", "mark missing data: 2 in all, the first at [2,4,3]", ranks=3)
        self.refused("spectrum in.nc:unwritten", "90 in all, the first at [1,0,0]")
        values[3, 0, 1] = values[2, 4, 3] = -2
        self.gives("forward in.nc:marked out.h5 --fill-with -2", np.fft.rfftn(values), tolerance=1e-6)

    def test_nan_and_infinity_are_counted(self) -> None:
        values = noise(6, 5, 4, imaginary=True)
        values[5, 0, 0], values[2, 4, 1], values[3, 3, 3] = np.nan, complex(0, np.inf), -np.inf
        save("in.h5", "u", values)
        cause = "NaN or infinity: 3 in all, the first at [2,4,1]"
        self.refused("derive in.h5 out.h5 --op d0", cause, ranks=3)
        self.refused("forward in.h5 out.h5 --refuse-nan --memory-limit 1500", cause)
        self.assertIn(cause, self.succeed("forward in.h5 out.h5 --quiet").stderr)
        self.gives("forward in.h5 out.h5 --fill-with 0", np.fft.fftn(np.nan_to_num(values, posinf=0, neginf=0)))

    def test_matlab_text_and_empties_are_no_fields(self) -> None:
        save("in.mat", "name", np.array([[104], [105]], "u2"), {"MATLAB_class": np.bytes_("char")})
        save("in.mat", "none", np.zeros(2, "u8"), {"MATLAB_class": np.bytes_("double"), "MATLAB_empty": 1})
        save("in.mat", "#refs#/a", noise(2, 2))
        save("in.mat", "a", noise(3, 4), {"MATLAB_class": np.bytes_("double")})
        self.gives("forward in.mat out.h5", np.fft.rfftn(noise(3, 4)))
        self.refused("forward in.mat:name new.h5", "is MATLAB text")
        self.refused("forward in.mat:none new.h5", "is an empty MATLAB array")

    def test_virtual_datasets(self) -> None:
        values = noise(3, 6, 5)
        Path("run").mkdir()
        for index in range(3):
            save(f"run/{index}.h5", "u", values[index])
        save("run/unwritten.h5", "u", None, shape=(6, 5), dtype="f8")
        save("run/small.h5", "u", values[2, :4])
        save("run/other.h5", "v", values[2])
        save_virtual("run/all.h5", {index: f"{index}.h5" for index in range(3)}, values.shape)
        self.gives("forward run/all.h5 out.h5", np.fft.rfftn(values), ranks=3)
        self.refused("forward run/all.h5 run/1.h5:u --overwrite", "is the input")
        for last, cause in {
            "gone.h5": "cannot open gone.h5",
            "unwritten.h5": "unwritten.h5:u was never written",
            "small.h5": "is only 4x5",
            "other.h5": "other.h5:u is missing",
            "": "30 of 90 points have no source",
        }.items():
            save_virtual("run/all.h5", {0: "0.h5", 1: "1.h5", **({2: last} if last else {})}, values.shape)
            self.refused("forward run/all.h5 new.h5", cause)
        self.gives("forward run/all.h5[:2] out.h5", np.fft.rfftn(values[:2]))

    def test_damaged_and_absurd_files(self) -> None:
        save("cut.h5", "u", noise(10, 14, 18))
        Path("cut.h5").write_bytes(Path("cut.h5").read_bytes()[:9000])
        self.refused("spectrum cut.h5", "truncated", ranks=2)
        save("spoilt.h5", "u", noise(10, 14, 18), chunks=(5, 7, 9), compression="gzip")
        Path("spoilt.h5").write_bytes(Path("spoilt.h5").read_bytes()[:-2000] + bytes(2000))
        self.refused("forward spoilt.h5 out.h5", "cannot read spoilt.h5:/u", ranks=2)
        save("odd.h5", "vast", None, shape=(1 << 16,) * 3, dtype="f4", chunks=(64, 64, 64))
        with h5py.File("odd.h5", "a") as file:
            file["dangling"] = h5py.ExternalLink("gone.h5", "u")
        self.refused("spectrum odd.h5:vast", "65536x65536x65536 real f32 needs")
        self.refused("forward odd.h5:vast out.h5 --memory-limit 1TiB", "65536x65536x65536 real f32 needs")
        self.refused("derive odd.h5:dangling out.h5 --op d0", "a link whose target is missing")

    def test_a_spectrum_of_format_1_still_opens(self) -> None:
        i, j, k = np.indices((4, 6, 5))
        self.gives(
            f"inverse '{ROOT}/tests/apps/format_1.h5' out.h5", (7 * i + 3 * j * j + 5 * k + i * j * k) % 11 - 5.0
        )
        self.assertIn("box 1,2,3; format 1", self.succeed("info out.h5").stdout)


class Writing(CommandCase):
    def test_compression_with_empty_ranks(self) -> None:
        save("in.h5", "u", noise(4, 6, 10))
        self.gives("forward in.h5 out.h5 --compress gzip --decomposition slab", np.fft.rfftn(noise(4, 6, 10)), ranks=7)

    def test_compression_in_chunks_that_the_end_cuts_short(self) -> None:
        self.succeed("generate plane-wave plain.h5 --shape 3x130x1100")
        self.succeed("generate plane-wave out.h5 --shape 3x130x1100 --compress 6", ranks=2)
        np.testing.assert_array_equal(load(), load("plain.h5"))
        with h5py.File("out.h5") as file:
            self.assertEqual((file["field"].compression_opts, file["field"].chunks), (6, (1, 119, 1100)))
        self.assertLess(Path("out.h5").stat().st_size, Path("plain.h5").stat().st_size)

    def test_a_kill_during_the_write_leaves_the_earlier_file(self) -> None:
        self.succeed("generate random out.h5 --shape 4")
        earlier = Path("out.h5").read_bytes()
        with subprocess.Popen(command("generate random out.h5 --shape 200 --overwrite --compress 9")) as job:
            while job.poll() is None and not any(path.stat().st_size for path in Path().glob("out.h5.partial-*")):
                pass
            job.kill()
        self.assertEqual(job.returncode, -signal.SIGKILL)
        self.assertEqual(Path("out.h5").read_bytes(), earlier)

    def test_an_output_with_no_room_leaves_the_earlier_file(self) -> None:
        self.succeed("generate random in.h5 --shape 4")
        self.succeed("generate random out.h5 --shape 4")
        before = files_here()
        done = subprocess.run(
            command("resample in.h5 out.h5 --shape 4x2048x2048 --overwrite"),
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100 << 20, 100 << 20)),
            capture_output=True,
            text=True,
        )
        self.assertEqual(done.returncode, 1)
        self.assertIn("File too large", done.stderr)
        self.assertTrue(files_here() == before)

    def test_the_sidecar_describes_the_field_and_keeps_names_as_text(self) -> None:
        save("in.h5", "u", noise(4, 6, 5, 3))
        line = "filter in.h5 'a&b.h5:/<u>' --cutoff 99 --components last --axis-order zyx --box 10,3,1 --xdmf"
        self.succeed(line, ranks=2)
        grid = ET.parse("a&b.xdmf").getroot()[0][0]
        self.assertEqual(grid[0].get("Dimensions"), "4 6 5")
        self.assertEqual(grid[1][1].text, "0.25 0.5 2")
        self.assertEqual((grid[2].get("AttributeType"), grid[2][0].text), ("Vector", "a&b.h5:/<u>"))
        self.succeed(line + " --overwrite")
        Path("a&b.xdmf").write_text("the user's own")
        self.refused(line + " --overwrite", "fleetfft did not write it")
        self.refused("forward in.h5[0] out.h5 --xdmf", "XDMF describes real")

    def test_only_rank_0_draws_the_bar_and_only_on_request_off_a_terminal(self) -> None:
        save("in.h5", "u", noise(4, 6, 5))
        self.assertEqual(self.succeed("forward in.h5 out.h5 --progress", ranks=3).stderr.count("plan      ["), 1)
        self.assertNotIn("%", self.succeed("forward in.h5 out.h5 --overwrite").stderr)


class Plotting(CommandCase):
    def plot(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run([sys.executable, ROOT / "scripts/plot.py", *arguments], capture_output=True, text=True)

    def test_a_spectrum_and_a_plane(self) -> None:
        save("$\\in{$.h5", "u", noise(2, 8, 6, 5))
        Path("e.csv").write_text(self.succeed("spectrum '$\\in{$.h5[0]'").stdout)
        for source, picture in {"e.csv": "e.png", "$\\in{$.h5:/u[1,...,::-1]": "u.png"}.items():
            self.assertEqual(self.plot(source, picture).returncode, 0, source)
            self.assertEqual(Path(picture).read_bytes()[:4], b"\x89PNG")
        self.assertIn("u.png exists", self.plot("e.csv", "u.png").stderr)


if __name__ == "__main__":
    main()
