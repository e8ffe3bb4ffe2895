"""Bad usage and bad input get one line that names the cause, and nothing is lost."""

import numpy as np
from harness import CommandTest, main


class BadInput(CommandTest):
    def test_usage(self) -> None:
        self.refused("", "start with a command")
        self.refused("slove", 'unknown command "slove"')
        self.refused("info --size 3x3", "--size")
        self.refused("plan --size 9x9 --dot", "either --dot or --json")
        self.refused("solve", "give --size")

    def test_options(self) -> None:
        cases = {
            "--max-iter 5": "did you mean --max-iterations",
            "k.npy": "k.npy",
            "--tol": "--tol needs a value",
            "--out=": "--out needs a value",
            "--json=1": "takes no value",
            "--tol -1": "--tol -1: .*negative",
            "--tol 1,5": "--tol 1,5: expected a finite number",
            "--tol nan": "finite",
            "--max-iterations 1.5": "whole number",
            "--max-iterations 1e99": "whole number",
            "--check-every 0": "from 1",
            "--threads 0": "from 1",
            "--device -1": "from 0",
            "--time-limit 0": "above 0",
            "--method sor --omega 2": "between 0 and 2",
            "--omega 1.5": "needs --method sor",
            "--method gauss": "mgcg, cg, pt, sor or jacobi",
            "--stop count": "residual or change",
            "--stop change": "needs --tol",
            "--precision f16": "f64 or f32",
            "--engine gpu": "cdp",
            "--dot": "tailloop plan",
            "--spacing 0": "above 0",
            "--spacing 1,1,1": "3 numbers, but the grid is 2D",
            "--bc left=fixed": "SIDE",
            "--bc x0=wall": "wall:V",
            "--bc x0=convective:5": "convective:H,T",
            "--bc x0=insulated:1": "insulated",
            "--bc x0=fixed " * 65: "limit is 64",
            "--k-map 1=2": "array file",
            "--k-map 5..1=2": "low end first",
            "--k-map 1=-2": "negative",
            "--k-map 1..=2": "LO..HI=V",
            "--k-map " + "1=1," * 1024 + "1=1": "limit is 1024",
        }
        for options, cause in cases.items():
            self.refused(f"solve --size 9x9 {options}", cause)
        for size in ("9", "9x", "0x9", "-9x9", "9x9x9x9", "9.5x9", "99999999999999999999x9"):
            self.refused(f"solve --size {size}", "NXxNY")

    def test_problems(self) -> None:
        cases = {
            "--k -1": "negative",
            "--c inf": "finite",
            "--rhs nan": "finite",
            "--bc z0=insulated": "z0",
            "--bc x0=periodic --bc x1=insulated": "periodic",
            "--bc all=insulated --rhs 1": "no solution",
            "--size 2x9": "no free point",
        }
        for options, cause in cases.items():
            self.refused(f"solve --size 9x9 --out u.npy {options}", cause)

    def test_bad_values_are_named_by_point(self) -> None:
        for option, value in (
            ("--k", -1),
            ("--k", np.nan),
            ("--c", -1),
            ("--init", np.inf),
            ("--fixed", np.nan),
        ):
            values = np.ones((6, 9))
            values[4, 7] = value
            self.save("a.npy", values)
            self.refused(f"solve {option} a.npy", r"\b7\b.*\b4\b")

    def test_files(self) -> None:
        self.save("k.npy", np.ones((6, 9)))
        self.save("turned.npy", np.ones((9, 6)))
        self.save("line.npy", np.ones(9))
        (self.folder / "cut.npy").write_bytes((self.folder / "k.npy").read_bytes()[:-8])
        self.refused("solve --k none.npy", "--k: none.npy: .*No such file")
        self.refused(
            "solve --k k.npy --rhs turned.npy", "--rhs: turned.npy: its shape is 6x9, but that of --k is 9x6"
        )
        self.refused("solve --k k.npy --size 6x9", "that of --size is 6x9")
        self.refused("solve --k line.npy", "1 dimension")
        self.refused("solve --k cut.npy", "cut short")
        self.refused("""solve --k 'a"b\\\n\udcff.npy'""", "No such file")

    def test_outputs_are_probed_before_the_problem_is_looked_at(self) -> None:
        self.save("k.npy", -np.ones((6, 9)))
        self.refused("solve --k k.npy --out u.npy --out none/u.npy", "none/u.npy: .*folder does not exist")
        self.refused("solve --k k.npy --out u.txt", "must end in")
        self.refused("solve --k k.npy --history h.npy", "must end in")
        self.refused("solve --k k.npy --out ./k.npy", "also an input")
        self.refused("solve --k k.npy --out u.csv --history u.csv", "same file")
        self.refused("solve --size 5x5x5 --out u.csv", "2D grid")

    def test_a_size_that_cannot_fit_says_what_it_needs(self) -> None:
        self.refused("solve --size 100000x100000x100000", r"need.*\d", status=1)
        self.refused("solve --size 2000000000x2000000000x2000000000", r"need.*\d", status=1)


if __name__ == "__main__":
    main()
