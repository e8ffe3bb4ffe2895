"""Each option reaches the solver with the meaning that the manual gives it."""

import re
import shlex

import numpy as np
from harness import CommandTest, jacobi_sweep, main, plate, strict_json
from numpy.testing import assert_allclose, assert_array_equal


class Contract(CommandTest):
    def test_the_examples_in_the_help_run(self) -> None:
        for command in ("", "solve", "plan", "info"):
            example = self.call(f"{command} --help").stdout.split("Example:")[1].replace("\\\n", "")
            words = shlex.split(example.replace(".png", ".npy"))
            self.assertEqual(words[0], "tailloop")
            self.call(shlex.join(words[1:]))

    def test_version_and_info_agree(self) -> None:
        info = strict_json(self.call("info --json").stdout)
        self.assertEqual(self.call("--version").stdout, f"tailloop {info['version']}\n")
        text = self.call("info").stdout
        for engine in info["engines"]:
            self.assertRegex(text, f"{engine['name']} +{'usable' if engine['usable'] else 'not usable'}")
            line = f"--size 9x9 --rhs 1 --engine {engine['name']}"
            if engine["usable"]:
                self.assertEqual(self.solve(line)["engine"], engine["name"])
            else:
                self.refused(f"solve {line}", re.escape(engine["reason"]), status=1)

    def test_the_summary_is_short_and_a_pipe_gets_no_progress(self) -> None:
        done = self.call("solve --size 33x17 --rhs 1 --out u.npy")
        self.assertEqual(done.stderr, "")
        self.assertLess(len(done.stdout.splitlines()), 12)
        self.assertRegex(done.stdout, r"(?s)33x17.*converged.*u\.npy")

    def test_x_is_the_last_axis_and_spacing_is_per_axis(self) -> None:
        size, spacing = (5, 6, 7), (0.5, 2.0, 3.0)
        for axis, name in enumerate("xyz"):
            sides = f"--bc all=insulated --bc {name}0=wall:1 --bc {name}1=wall:0"
            result = self.solve(f"--size 5x6x7 --spacing 0.5,2,3 --k 4 {sides} --tol 1e-12 --out u.npy")
            u = np.moveaxis(self.load("u.npy"), 2 - axis, -1)
            assert_allclose(
                u, np.broadcast_to(1 - (np.arange(size[axis]) + 0.5) / size[axis], u.shape), atol=1e-9
            )
            lengths = np.multiply(size, spacing)
            self.assertAlmostEqual(result["flux"][f"{name}0"], 4 * lengths.prod() / lengths[axis] ** 2, 6)

    def test_every_kind_of_side_takes_its_numbers(self) -> None:
        sides = "--bc y0=periodic --bc x0=wall:9 --bc x0=flux:3 --bc x1=convective:2,10"
        result = self.solve(f"--size 8x5 {sides} --tol 1e-12 --out u.npy")
        assert_allclose(self.load("u.npy")[2], 10 + 3 / 2 + 3 * (7.5 - np.arange(8)))
        self.assertAlmostEqual(result["flux"]["x1"], -15)

    def test_the_later_held_side_wins_a_corner(self) -> None:
        self.solve("--size 5x5 --init 7 --bc y0=fixed:2 --bc x0=fixed:1 --bc y1=fixed:3 --out u.npy")
        u = self.load("u.npy")
        self.assertEqual((u[0, 0], u[0, 4], u[4, 0], u[2, 4]), (1, 2, 3, 7))

    def test_arrays_of_every_input_meet_the_discrete_equation(self) -> None:
        random = np.random.default_rng(1)
        k, c, f, guess = random.uniform(0.5, 2, (4, 7, 11))
        held = random.random((7, 11)) < 0.2
        for name, values in (("k", k), ("c", c), ("f", f), ("held", held * 0.25)):
            self.save(f"{name}.npy", values)
        np.savetxt(self.folder / "guess.txt", guess)
        for precision, dtype, bound in (("f64", np.float64, 1e-6), ("f32", np.float32, 1e-2)):
            inputs = "--k k.npy --c c.npy --rhs f.npy --init guess.txt --fixed held.npy --bc all=insulated"
            self.solve(f"{inputs} --precision {precision} --out u.npy --out u.csv")
            u = self.load("u.npy")
            self.assertEqual(u.dtype, dtype)
            assert_array_equal(np.loadtxt(self.folder / "u.csv", dtype, delimiter=","), u)
            assert_array_equal(u[held], guess[held].astype(dtype))
            residual = c * u - f
            for k_along, u_along, sums in ((k, u, residual), (k.T, u.T, residual.T)):
                flow = 2 / (1 / k_along[1:] + 1 / k_along[:-1]) * np.diff(u_along, axis=0)
                sums[1:] += flow
                sums[:-1] -= flow
            self.assertLess(np.abs(residual[~held]).max(), bound)

    def test_k_map_includes_its_ends_and_the_later_entry_wins(self) -> None:
        levels = np.tile([[0], [5], [3], [9], [6]], 4).astype(np.uint8)
        self.save("levels.npy", levels)
        sides = "--bc all=insulated --bc x0=wall:4 --bc x1=wall:0"
        result = self.solve(f"--k levels.npy --k-map 0..5=1,3=10,9=100 {sides} --tol 1e-12")
        self.assertAlmostEqual(result["flux"]["x0"], 1 + 1 + 10 + 100 + 0)

    def test_a_capped_solve_writes_its_last_iterate_and_goes_on_from_it(self) -> None:
        expected = plate(12)
        self.save("u.npy", expected)
        for cap in (0, 3, 4):
            result = self.solve(
                f"--init u.npy --method jacobi --tol 0 --max-iterations {cap} --out u.npy", status=3
            )
            self.assertEqual((result["reason"], result["iterations"]), ("max_iterations", cap))
            for _ in range(cap):
                expected = jacobi_sweep(expected)
            assert_allclose(self.load("u.npy"), expected, atol=1e-14)

    def test_omega_sets_the_pace_of_sor(self) -> None:
        slow, fast = (self.solve(f"--size 33x33 --rhs 1 --method sor --omega {omega}") for omega in (1, 1.8))
        self.assertLess(4 * fast["iterations"], slow["iterations"])

    def test_the_history_has_each_check(self) -> None:
        options = "--size 17x17 --rhs 1 --method jacobi --stop change --tol 1e-3 --check-every 10"
        result = self.solve(f"{options} --history h.csv")
        history = self.history("h.csv")
        assert_array_equal(history[:, 0], np.arange(10, result["iterations"] + 1, 10))
        self.assertEqual(history[-1, 1], result["value"])
        self.assertGreater(history[-2, 1], 1e-3)

    def test_the_time_limit_stops_a_solve(self) -> None:
        result = self.solve("--size 999x999 --rhs 1 --method jacobi --time-limit 0.05", status=3)
        self.assertEqual(result["reason"], "timed_out")

    def test_an_imbalance_is_warned_of_and_the_suggested_tolerance_cures_it(self) -> None:
        line = "solve --size 65x65 --bc x0=fixed:1 --method sor --json --tol"
        done = self.call(f"{line} 0.05")
        self.assertGreater(strict_json(done.stdout)["imbalance"], 1e-3)
        self.assertEqual(self.call(f"{line} {done.stderr.split('--tol')[1]}").stderr, "")

    def test_plan_has_three_formats_and_writes_nothing(self) -> None:
        line = "plan --size 300x300 --method cg --out u.npy"
        self.assertTrue(self.call(f"{line} --dot").stdout.startswith("digraph"))
        self.assertTrue(strict_json(self.call(f"{line} --json").stdout))
        self.assertNotEqual(self.call(line).stdout, self.call(f"{line} --no-fusion").stdout)
        self.assertEqual(list(self.folder.iterdir()), [])


if __name__ == "__main__":
    main()
