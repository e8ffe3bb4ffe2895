"""Results on other people's data, from the folder TAILLOOP_TEST_DATA. TAILLOOP_LONG_TESTS=1 adds the electrode."""

import os
import shlex
import unittest

from harness import LONG, CommandTest, main

DATA = os.environ.get("TAILLOOP_TEST_DATA", "")


def data(name: str) -> str:
    return shlex.quote(os.path.abspath(os.path.join(DATA, name)))


def across(axis: str) -> str:
    return f"--bc all=insulated --bc {axis}0=wall:1 --bc {axis}1=wall:0"


@unittest.skipUnless(DATA, "TAILLOOP_TEST_DATA is not set")
class PublishedData(CommandTest):
    def test_spe10_model_1(self) -> None:
        """The permeability of Christie and Blunt, on a section of 2500 by 50."""
        for axis, length_over_width, effective_k in (("x", 50, 119.6456), ("y", 1 / 50, 2.85001)):
            result = self.solve(f"--k {data('spe10_model1_permx.npy')} --spacing 25,2.5 {across(axis)}")
            self.assertAlmostEqual(
                result["flux"][f"{axis}0"] * length_over_width / effective_k, 1, delta=5e-6
            )
            self.assertLessEqual(result["iterations"], 25)

    def test_arrays_that_are_no_grid(self) -> None:
        self.refused(f"solve --k {data('npy/example_c64_little_endian_standard.npy')}", "complex")
        self.refused(f"solve --k {data('npy/linspace.npy')}", "shape")
        self.refused(f"solve --k {data('npy/win64python2.npy')}", "shape")

    if LONG:

        def test_electrode(self) -> None:
            """tldr-group/taufactor's overview gives a tortuosity of 2.077."""
            result = self.solve(f"--k {data('electrode.tiff')} --k-map 0=1 {across('z')}")
            self.assertAlmostEqual(0.449917 / (result["flux"]["z0"] / 256), 2.077, delta=0.002)
            self.assertLessEqual(result["iterations"], 100)


if __name__ == "__main__":
    main()
