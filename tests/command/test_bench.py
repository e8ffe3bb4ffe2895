"""The benchmark's rows and its verification. Times are only checked to be there."""

import os
from unittest import mock

from harness import COMMAND, MODEL, CommandTest, Json, main, strict_json

GPU_ENGINES = {"cdp", "graph", "persistent", "host"}
GPU_BASELINES = {"baseline-sync", "baseline-queued", "baseline-graph"}


class Bench(CommandTest):
    def rows(self, options: str, program: str = COMMAND) -> dict[str, Json]:
        report = strict_json(self.call(f"bench --json --runs 1 --compile never {options}", program=program).stdout)
        self.assertGreater(report["machine"]["threads"], 0)
        for row in report["rows"]:
            self.assertIs(row["verified"], True, row)
            self.assertGreater(row["us_per_iteration"], 0)
            self.assertEqual(row["spread"], 0)
        return {f"{row['workload']} {row['variant']}": row for row in report["rows"]}

    def test_every_cpu_variant_agrees(self) -> None:
        rows = self.rows("--only cpu --size 131x37 --iterations 8")
        variants = {"baseline-openmp", "cpu", "serial"}
        expected = {f"{work} {way}" for work in ("slabs", "jacobi", "cg", "cavity", "stokes") for way in variants}
        self.assertEqual(set(rows), expected | {"slabs baseline-fused", "vcycle cpu", "vcycle serial"})
        self.assertEqual(rows["slabs baseline-openmp"]["launches_per_iteration"], 2 + 10 + 3)
        self.assertLessEqual(rows["slabs cpu"]["launches_per_iteration"], 1)
        self.assertEqual(rows["jacobi cpu"]["size"], "131x37")

    def test_compiled_rows_agree_and_are_left_out_with_no_compiler(self) -> None:
        options = "--only cpu --size 131x37 --iterations 8 --compile auto"
        rows = self.rows(f"slabs cavity stokes {options}")
        self.assertLessEqual({"slabs cpu-compiled", "cavity cpu-compiled", "stokes cpu-compiled"}, set(rows))
        self.assertIn("stokes graph-compiled", self.rows("stokes --engine graph --size 97x89 --iterations 2 --compile auto", MODEL))
        with mock.patch.dict(os.environ, CC="no-such-cc"):
            self.assertEqual(set(self.rows(f"jacobi {options} --engine cpu")), {"jacobi baseline-openmp", "jacobi cpu"})

    def test_additions_agree_and_are_timed_against_the_plain_loop(self) -> None:
        for size in ("67x45", "37x9x33"):
            rows = self.rows(f"additions --engine cpu --size {size} --iterations 50")
            self.assertEqual(len(rows), 2 * 14)
            for name, row in rows.items():
                self.assertEqual(row["of_plain_time"] is not None, "+" in name and name.endswith(" cpu"), name)
        self.assertEqual(set(self.rows("scalars --engine cpu --iterations 999")), {"scalars baseline-c", "scalars cpu"})

    def test_lattice_agrees(self) -> None:
        self.assertEqual(len(self.rows("lattice --only cpu --size 67x23 --iterations 4")), 3)
        self.assertEqual(set(self.rows("lattice --engine cdp --size 37x23 --iterations 2", MODEL)), {"lattice cdp"})

    def test_3d_agrees(self) -> None:
        rows = self.rows("--only cpu --size 19x11x13 --iterations 6")
        self.assertEqual({row["workload"] for row in rows.values()}, {"jacobi", "vcycle"})

    def test_every_gpu_variant_agrees_on_the_model(self) -> None:
        rows = self.rows("--only gpu --size 37x23 --iterations 4", MODEL)
        for work, variants in {
            "slabs": GPU_ENGINES | GPU_BASELINES | {"baseline-fused-kernel"},
            "jacobi": GPU_ENGINES | GPU_BASELINES,
            "cg": GPU_ENGINES | GPU_BASELINES,
            "vcycle": GPU_ENGINES | GPU_BASELINES,
            "cavity": GPU_ENGINES | GPU_BASELINES,
            "stokes": GPU_ENGINES,
            "three-kernels": GPU_ENGINES - {"persistent"} | GPU_BASELINES,
        }.items():
            self.assertEqual({row["variant"] for row in rows.values() if row["workload"] == work}, variants)

    def test_the_hand_written_cycle_converges_on_any_grid(self) -> None:
        for size in ("86x67", "4x4", "300x5", "24x19x27"):
            rows = self.rows(f"vcycle --engine host --size {size} --iterations 8", MODEL)
            self.assertEqual({row["variant"] for row in rows.values()}, GPU_BASELINES | {"host"})

    def test_an_engine_that_fails_loses_only_its_own_rows(self) -> None:
        with mock.patch.dict(os.environ, TAILLOOP_MODEL_NO_CDP="1"):
            done = self.call("bench jacobi cg --compile never --json --only gpu --size 37x23 --iterations 4 --runs 1", 1, MODEL)
        self.assertRegex(done.stderr, "cdp failed at jacobi: .*refused")
        rows = {(row["workload"], row["variant"]) for row in strict_json(done.stdout)["rows"] if row["verified"]}
        others = GPU_ENGINES - {"cdp"} | GPU_BASELINES
        self.assertEqual(rows, {(work, variant) for work in ("jacobi", "cg") for variant in others})

    def test_table_and_plot(self) -> None:
        table = self.call("bench jacobi --only cpu --size 32x32 --runs 1 --plot speed.png").stdout
        self.assertRegex(table, r"jacobi +32x32 +baseline-openmp .* 1\.00x")
        self.assertEqual((self.folder / "speed.png").read_bytes()[1:4], b"PNG")

    def test_options_are_read_as_solve_reads_them(self) -> None:
        rows = strict_json(self.call("bench jacobi --json --only=cpu --size 16X16 --iterations 1e1 --runs 1").stdout)
        self.assertEqual({row["size"] for row in rows["rows"]}, {"16x16"})

    def test_bad_usage(self) -> None:
        self.refused("bench waves", 'unknown workload "waves"')
        self.refused("bench --runs 0", "--runs 0: expected a whole number")
        self.refused("bench --size 3x3", "at least 4 points")
        self.refused("bench slabs --size 8x8x8", "no 3D size")
        self.refused("bench --engine fast", "fast")
        self.refused("bench --engine cpu --only gpu", "GPU|leaves")
        self.refused("bench --fast 1", 'unknown option "--fast"')
        self.refused("bench --plot missing/speed.png", "missing/speed.png")
        self.refused("bench three-kernels --only cpu", "needs a GPU")


if __name__ == "__main__":
    main()
