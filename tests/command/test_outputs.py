"""That no finished solve is lost or overwritten, and what a VTI file holds."""

import os
import re
import resource
import shutil
import subprocess
import unittest
from typing import Any

import numpy as np
from harness import COMMAND, Array, CommandTest, main, strict_json

SMALL = "--size 9x7 --rhs 1"
NOBODY = 65534


class Outputs(CommandTest):
    def limited(self, options: str, limit: int, value: int) -> subprocess.CompletedProcess[str]:
        return self.run_with(options, preexec_fn=lambda: resource.setrlimit(limit, (value, value)))

    def run_with(self, options: str, program: str = COMMAND, **how: Any) -> subprocess.CompletedProcess[str]:
        words = [program, "solve", "--engine=cpu", "--threads=1", "--compile=never", *options.split()]
        return subprocess.run(words, cwd=self.folder, capture_output=True, text=True, check=False, **how)

    def names(self) -> list[str]:
        return sorted(path.name for path in self.folder.iterdir())

    def vti(self, name: str) -> dict[str, Array]:
        head, data = (self.folder / name).read_bytes().split(b"\n_", 1)
        extent = re.findall(r'WholeExtent="0 (\d+) 0 (\d+) 0 (\d+)"', head.decode())[0]
        shape = [int(last) + 1 for last in reversed(extent)]
        arrays = {}
        for bits, title, offset in re.findall(r'Float(\d+)" Name="(\w+)".* offset="(\d+)"', head.decode()):
            start = int(offset) + 8
            length = int(np.frombuffer(data[start - 8 : start], np.uint64)[0])
            arrays[title] = np.frombuffer(data[start : start + length], f"float{bits}").reshape(*shape, -1)
        return arrays

    def test_one_file_under_two_names_is_refused(self) -> None:
        (self.folder / "sub").mkdir()
        (self.folder / "here").symlink_to(".")
        (self.folder / "sub/link.csv").symlink_to("../u.csv")
        (self.folder / "chain.csv").symlink_to(self.folder / "sub/link.csv")
        spellings = ["u.csv", "./u.csv", "sub/../u.csv", f"{self.folder}/u.csv", "here/u.csv", "chain.csv"]
        for exists in (False, True):
            if exists:
                (self.folder / "u.csv").write_text("old")
                os.link(self.folder / "u.csv", self.folder / "hard.csv")
                spellings.append("hard.csv")
            for other in spellings:
                self.refused(f"solve {SMALL} --out u.csv --history {other}", "--out u.csv name the same file")
                self.refused(f"solve {SMALL} --out {other} --out v.npy --out u.csv", "same file")
        self.solve(f"{SMALL} --out v.csv --history sub/v.csv")

    def test_standard_output_is_not_replaced(self) -> None:
        with (self.folder / "u.csv").open("w") as printed:
            words = [COMMAND, *f"solve {SMALL} --out u.csv".split()]
            done = subprocess.run(words, cwd=self.folder, stdout=printed, stderr=subprocess.PIPE, check=False)
        self.assertEqual(done.returncode, 2)
        self.assertIn(b"standard output", done.stderr)

    def test_only_a_solution_replaces_an_input_and_only_the_guess(self) -> None:
        np.savetxt(self.folder / "in.csv", np.eye(7, 9), delimiter=",")
        (self.folder / "link.csv").symlink_to("in.csv")
        for option in ("--k", "--c", "--rhs", "--fixed", "--init in.csv --k"):
            self.refused(f"solve {option} in.csv --out link.csv", "also an input")
        self.refused("solve --init link.csv --history in.csv", "also an input")
        self.solve("--init link.csv --out in.csv")

    def test_a_dangling_link_is_written_through(self) -> None:
        (self.folder / "sub").mkdir()
        (self.folder / "u.npy").symlink_to("sub/next.npy")
        (self.folder / "sub/next.npy").symlink_to("real.npy")
        self.solve(f"{SMALL} --out u.npy")
        self.assertTrue((self.folder / "u.npy").is_symlink() and (self.folder / "sub/next.npy").is_symlink())
        self.assertEqual(self.load("sub/real.npy").shape, (7, 9))
        (self.folder / "lost.npy").symlink_to("none/u.npy")
        (self.folder / "loop.npy").symlink_to("loop.npy")
        self.refused(f"solve {SMALL} --out lost.npy", "link to none/u.npy, whose folder does not exist")
        self.refused(f"solve {SMALL} --out loop.npy", "symbolic links")

    def test_a_limit_on_file_size_is_found_before_the_solve(self) -> None:
        for name in ("u.npy", "u.csv", "u.vti"):
            self.solve(f"--size 40x40 --rhs 1 --out {name}")
            size = (self.folder / name).stat().st_size
            (self.folder / name).write_text("old")
            options = f"--size 40x40 --rhs 1 --history h.csv --out {name}"
            done = self.limited(options, resource.RLIMIT_FSIZE, size - 1)
            self.assertEqual((done.returncode, done.stdout, self.names()), (1, "", [name]))
            self.assertRegex(done.stderr, f"{name}: .*needs room for .*limit on file size")
            self.assertEqual((self.folder / name).read_text(), "old")
            self.assertEqual(self.limited(options, resource.RLIMIT_FSIZE, 2 * size).returncode, 0)
            (self.folder / name).unlink()
            (self.folder / "h.csv").unlink()

    def test_a_disk_that_is_too_small_is_found_before_the_solve(self) -> None:
        self.refused(
            "solve --size 100000x100000x100000 --out u.npy", "needs room for .* PiB.* free", status=1
        )

    @unittest.skipUnless(os.geteuid() == 0, "only root can be two users")
    def test_the_right_to_replace_is_found_before_the_solve(self) -> None:
        program = str(shutil.copy(COMMAND, self.folder))
        (self.folder / "u.npy").write_text("old")
        for folder_mode, file_mode, status, cause in (
            (0o1777, 0o666, 2, "another user's"),
            (0o755, 0o666, 2, "folder"),
            (0o777, 0o644, 2, "Permission denied"),
            (0o777, 0o666, 0, ""),
        ):
            self.folder.chmod(folder_mode)
            (self.folder / "u.npy").chmod(file_mode)
            done = self.run_with(f"{SMALL} --out u.npy", program, user=NOBODY, group=NOBODY)
            self.assertEqual((done.returncode, bool(done.stdout)), (status, status == 0), done.stderr)
            self.assertIn(cause, done.stderr)

    def test_memory_for_the_outputs_is_found_before_the_solve(self) -> None:
        options = "--size 1500x1500 --rhs 1 --method sor --max-iterations 0"
        if self.limited(SMALL, resource.RLIMIT_AS, 1 << 32).returncode != 0:
            self.skipTest("a sanitizer maps more than any limit allows")
        low, high = 0, 1 << 12
        while high - low > 1:
            middle = (low + high) // 2
            solved = self.limited(options, resource.RLIMIT_AS, middle << 20).returncode == 3
            low, high = (low, middle) if solved else (middle, high)
        statuses = []
        for mebibytes in range(high + 1, high + 32, 5):
            done = self.limited(f"{options} --out u.npy", resource.RLIMIT_AS, mebibytes << 20)
            statuses.append(done.returncode)
            self.assertEqual(done.returncode, 3 if done.stdout else 1, done.stderr)
            if len(statuses) == 1:
                self.assertRegex(done.stderr, r"writing the outputs needs [\d.]+ MiB")
        self.assertEqual((statuses[0], statuses[-1]), (1, 3))

    def test_outputs_that_fail_leave_the_others_and_the_result(self) -> None:
        options = "--size 9x7 --rhs 1 --method jacobi --stop change --tol 1e-12 --out u.npy --history h.csv"
        (self.folder / "h.csv").write_text("old")
        done = self.limited(f"{options} --json", resource.RLIMIT_FSIZE, 2000)
        result = strict_json(done.stdout)
        self.assertEqual((done.returncode, result["reason"]), (1, "converged"))
        self.assertEqual(result["error"], "h.csv: cannot write: File too large")
        self.assertEqual(done.stderr, f"tailloop: {result['error']}\n")
        self.assertEqual((self.load("u.npy").shape, self.names()), ((7, 9), ["h.csv", "u.npy"]))
        self.assertEqual((self.folder / "h.csv").read_text(), "old")
        done = self.limited(options, resource.RLIMIT_FSIZE, 2000)
        self.assertEqual((done.returncode, re.findall(r"wrote +(\S+)", done.stdout)), (1, ["u.npy"]))

    def test_the_flux_through_layers_is_the_same_at_every_point(self) -> None:
        layers = np.array([1, 50, 2, 0.1, 7])
        h = 0.25
        walls = h * (1 / layers).sum()
        halves = h / 2 / layers[0], h / 2 / layers[-1]
        ends = {
            ("wall:3", "wall:1"): 2 / walls,
            ("fixed:3", "fixed:1"): 2 / (walls - sum(halves)),
            ("convective:4,1", "fixed:3"): -2 / (walls + 1 / 4 - halves[1]),
            ("flux:5", "convective:2,0"): 5,
            ("wall:0", "flux:5"): -5,
        }
        for axis, name in enumerate("xyz"):
            k = np.moveaxis(np.ones((3, 4, 1)) * layers, 2, 2 - axis)
            self.save("k.npy", k)
            spacing = ",".join(str(h if other == axis else 2) for other in range(3))
            for (low, high), flux in ends.items():
                sides = f"--bc all=insulated --bc {name}0={low} --bc {name}1={high}"
                self.solve(f"--k k.npy --spacing {spacing} {sides} --tol 1e-12 --out u.vti --out u.npy")
                arrays = self.vti("u.vti")
                self.assertEqual(list(arrays), ["u", "k", "flux"])
                np.testing.assert_array_equal(arrays["u"][..., 0], self.load("u.npy"))
                np.testing.assert_array_equal(arrays["k"][..., 0], k)
                np.testing.assert_allclose(arrays["flux"] - flux * np.eye(3)[axis], 0, atol=1e-7)

    def test_the_flux_through_pores_adds_up_to_the_solvers(self) -> None:
        levels = np.random.default_rng(1).choice(3, (33, 40), p=[0.15, 0.45, 0.4])
        self.save("levels.npy", levels)
        k = np.array([0, 1, 20])[levels]
        options = (
            "--k levels.npy --k-map 1=1,2=20 --spacing 2,3 --bc y1=periodic --bc x0=wall:1 --bc x1=wall:0"
        )
        for precision, error in (("f64", 1e-6), ("f32", 1e-2)):
            result = self.solve(f"{options} --precision {precision} --out u.vti")
            arrays = self.vti("u.vti")
            u, flux = arrays["u"][0, ..., 0], arrays["flux"][0]
            np.testing.assert_array_equal(arrays["k"][0, ..., 0], k)
            np.testing.assert_allclose(3 * flux[..., 0].sum(axis=0), result["flux"]["x0"], rtol=error)
            below = np.roll(k, 1, axis=0)
            faces = 2 * k * below / np.maximum(k + below, 1) * (np.roll(u, 1, axis=0) - u) / 3
            np.testing.assert_allclose(flux[..., 1], (faces + np.roll(faces, -1, axis=0)) / 2, atol=1e-6)
            self.assertFalse(flux[k == 0].any() or flux[..., 2].any())

    def test_a_number_for_k_is_in_the_vti_too(self) -> None:
        self.solve("--size 5x2 --k 3 --bc all=insulated --bc x0=fixed:4 --bc x1=fixed:0 --out u.vti")
        arrays = self.vti("u.vti")
        np.testing.assert_allclose([arrays["k"][..., 0], arrays["flux"][..., 0]], 3, rtol=1e-6)


if __name__ == "__main__":
    main()
