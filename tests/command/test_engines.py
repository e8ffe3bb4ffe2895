"""The command on the device model: every engine gives the bytes of serial, from one host launch."""

from harness import MODEL, CommandTest, main, plate, strict_json


class Engines(CommandTest):
    def check_engines(self, options: str) -> None:
        expected = self.solve(f"{options} --engine serial --out serial.npy")
        self.assertGreater(expected["iterations"], 1)
        for engine in strict_json(self.call("info --json", program=MODEL).stdout)["engines"]:
            name = engine["name"]
            if not engine["usable"]:
                self.assertEqual(name, "cdp", "only cdp can be left out of a build")
                continue
            with self.subTest(engine=name):
                result = self.solve(f"{options} --engine {name} --out u.npy", program=MODEL)
                for key in ("reason", "iterations", "value", "flux"):
                    self.assertEqual(result[key], expected[key])
                self.assertEqual(
                    (self.folder / "u.npy").read_bytes(), (self.folder / "serial.npy").read_bytes()
                )
                if name in ("cdp", "graph", "persistent"):
                    self.assertEqual(result["host_launches"], 1)
                if name == "host":
                    self.assertGreaterEqual(result["host_launches"], result["iterations"])

    def test_a_small_plate(self) -> None:
        self.save("plate.npy", plate(37))
        self.check_engines("--init plate.npy --method jacobi --stop change --tol 0.01")

    def test_the_default_method(self) -> None:
        self.check_engines("--size 23x19 --rhs 1 --bc x0=insulated")


if __name__ == "__main__":
    main()
