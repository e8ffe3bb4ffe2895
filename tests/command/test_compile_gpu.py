"""The solvers' generated CUDA: run on the device model, and built for sm_90 where the build has CUDA."""

import os
import unittest

from harness import MODEL, CommandTest, Json, main, strict_json

HAS_TOOLKIT = bool(os.environ.get("TAILLOOP_MODEL_REAL_TOOLKIT"))


class OnTheModel(CommandTest):
    def test_each_solver_has_the_bytes_of_serial_from_one_launch(self) -> None:
        for engine, method in (
            ("cdp", "mgcg --size 700x5 --spacing 1,1000 --max-iterations 2"),
            ("graph", "cg --size 131x67 --max-iterations 3 --precision f32"),
            ("persistent", "pt --size 131x67 --max-iterations 21 --check-every 16"),
            ("graph", "sor --size 131x67 --max-iterations 11 --check-every 8"),
            ("cdp", "jacobi --size 131x67 --max-iterations 21 --check-every 16"),
        ):
            with self.subTest(method=method):
                problem = f"--rhs 1 --method {method}"
                expected = self.solve(f"{problem} --engine serial --out serial.npy", 3)
                result = self.solve(f"{problem} --engine {engine} --compile always --out u.npy", 3, MODEL)
                self.assertEqual((result["compiled"], result["host_launches"]), (True, 1))
                self.assertEqual(result["value"], expected["value"])
                self.assertEqual(self.load("u.npy").tobytes(), self.load("serial.npy").tobytes())


@unittest.skipUnless(HAS_TOOLKIT, "it needs NVRTC and nvJitLink")
class ForACard(CommandTest):
    def emit(self, options: str) -> Json:
        plan = strict_json(self.call(f"plan {options} --emit out --arch sm_90 --json").stdout)
        self.assertEqual((self.folder / "out/plan.cubin").read_bytes()[:4], b"\x7fELF")
        for kernel in plan["kernels"]:
            self.assertEqual(kernel["spill_bytes"], 0, kernel)
            self.assertIn(kernel["registers"], range(16, 129), kernel)
        self.assertGreater(len(plan["kernels"]), 1)
        loop: Json = plan["loops"][0]
        return loop

    def test_large_jacobi_does_four_sweeps_a_launch_whatever_its_cap(self) -> None:
        loop = self.emit("--size 8192x8192 --method jacobi --max-iterations 1001")
        self.assertGreaterEqual(loop["iterations_per_launch"], 4)

    def test_mgcg_takes_twenty_launches(self) -> None:
        loop = self.emit("--size 1024x1024")
        self.assertLessEqual(loop["launches_per_iteration"], 20)
        joined = [" ".join(launch["steps"]) for launch in loop["launches"] if launch.get("halos")]
        self.assertRegex(joined[0], "smooth.*defect.*restrict")


if __name__ == "__main__":
    main()
