"""Published results."""

import numpy as np
from harness import LONG, CommandTest, main, plate


class Published(CommandTest):
    def test_psc_plate(self) -> None:
        """mit-orcd/orcd-benchmarks, mpi-laplace"""
        self.save("plate.npy", plate(1002))
        places = [f"cpu --threads {threads}" for threads in (1, 2, 3)] + ["cpu --compile always"] + ["serial"] * LONG
        outputs = set()
        for place in places:
            result = self.solve(
                f"--init plate.npy --method jacobi --stop change --tol 0.01 --engine {place} --out u.npy"
            )
            self.assertEqual((result["iterations"], f"{result['value']:.6f}"), (3372, "0.009995"), place)
            outputs.add((self.folder / "u.npy").read_bytes())
        self.assertEqual(len(outputs), 1)

    def test_laplace2d(self) -> None:
        """PrincetonUniversity/hpc_beginning_workshop, openacc"""
        options = "--size 256x256 --bc x0=fixed:1 --method jacobi --stop change --tol 0 --max-iterations 1000"
        self.solve(f"{options} --history h.csv", status=3)
        history = self.history("h.csv")[::100]
        self.assertEqual(list(history[:, 0]), list(range(1, 1000, 100)))
        self.assertEqual(
            " ".join(f"{change:.6f}" for change in history[:, 1]),
            "0.250000 0.002397 0.001204 0.000804 0.000603 0.000483 0.000403 0.000345 0.000302 0.000269",
        )

    def test_nafems_t4(self) -> None:
        """Code_Aster case TPLP300 gives 18.25 on the right face at a height of 0.2."""
        sides = "--bc all=convective:750,0 --bc x0=insulated --bc y0=wall:100"
        self.solve(f"--size 120x200 --spacing 0.005 --k 52 {sides} --out u.npy")
        to_face = 2 * 52 / 0.005
        face = float(np.mean(self.load("u.npy")[39:41, -1])) * to_face / (to_face + 750)
        self.assertAlmostEqual(face, 18.2557, delta=1e-4)


if __name__ == "__main__":
    main()
