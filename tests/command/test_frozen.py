"""Command lines of release 1.0. Scripts depend on them: add cases here, but change none."""

from harness import CommandTest, Json, main, strict_json

SOLVE_KEYS = {
    "engine": str,
    "method": str,
    "reason": str,
    "iterations": int,
    "value": float,
    "seconds": float,
    "host_launches": int,
    "device_launches": int,
    "flux": dict,
    "imbalance": float,
}


class Frozen(CommandTest):
    def check_keys(self, result: Json, keys: dict[str, type]) -> None:
        for key, kind in keys.items():
            self.assertIsInstance(result[key], kind, key)

    def test_defaults(self) -> None:
        result = self.solve("--size 17x9 --rhs 1")
        self.check_keys(result, SOLVE_KEYS)
        self.assertEqual((result["method"], result["reason"]), ("mgcg", "converged"))
        self.assertLessEqual(result["value"], 1e-8)
        self.assertEqual(set(result["flux"]), {"x0", "x1", "y0", "y1", "fixed"})
        self.assertAlmostEqual(sum(result["flux"].values()), -15 * 7, 4)

    def test_every_option(self) -> None:
        (self.folder / "k.csv").write_text("1,1,1,2\n1,2,1,2\n1,1,1,2\n")
        (self.folder / "held.csv").write_text("0,0,0,0\n0,1,0,0\n0,0,0,0\n")
        result = self.solve(
            "--size 4x3 --spacing 0.5,2 --k k.csv --k-map 0..1=3,2=0.5 --c 1 --rhs -2 --init 1 --fixed held.csv"
            " --bc all=periodic --bc x0=wall:1 --bc x1=convective:2,3 --method sor --omega 1.2 --stop change"
            " --tol 0 --max-iterations 2 --check-every 1 --time-limit 100 --precision f32 --engine cpu --device 0"
            " --threads 2 --out u.npy --out u.csv --out u.vti --history h.csv",
            status=3,
        )
        self.check_keys(result, SOLVE_KEYS)
        self.assertEqual(
            (result["engine"], result["reason"], result["iterations"]), ("cpu", "max_iterations", 2)
        )
        self.assertEqual((self.load("u.npy").shape, self.load("u.npy")[1, 1]), ((3, 4), 1))
        self.assertTrue((self.folder / "h.csv").read_text().startswith("iteration,value\n"))

    def test_every_method_in_3d(self) -> None:
        for method in ("jacobi", "sor", "pt", "cg", "mgcg"):
            result = self.solve(
                f"--size 5x4x6 --bc all=insulated --bc z0=flux:2 --bc z1=fixed:1 --method {method}"
            )
            self.assertEqual(set(result["flux"]), {"x0", "x1", "y0", "y1", "z0", "z1", "fixed"})
            self.assertAlmostEqual(result["flux"]["z1"], -40, 4)

    def test_info(self) -> None:
        info = strict_json(self.call("info --json").stdout)
        self.check_keys(info, {"version": str, "devices": list, "engines": list})
        for engine in info["engines"]:
            self.check_keys(engine, {"name": str, "usable": bool, "reason": str})
        names = {engine["name"] for engine in info["engines"]}
        self.assertLessEqual({"cdp", "graph", "persistent", "host", "cpu", "serial"}, names)


if __name__ == "__main__":
    main()
