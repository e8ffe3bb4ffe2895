"""Runs the command in a scratch folder, and checks on every call what scripts rely on."""

import json
import os
import shlex
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

COMMAND = os.environ["TAILLOOP"]
MODEL = os.environ["TAILLOOP_MODEL"]
LONG = bool(os.environ.get("TAILLOOP_LONG_TESTS"))

Json = dict[str, Any]
Array = NDArray[Any]


def strict_json(text: str) -> Json:
    def refuse(word: str) -> None:
        raise ValueError(f"{word} is not JSON")

    result: Json = json.loads(text, parse_constant=refuse)
    return result


def plate(points: int) -> Array:
    """The heated plate of the Pittsburgh Supercomputing Center's Laplace exercise."""
    u = np.zeros((points, points))
    u[:, -1] = u[-1, :] = 0.1 * np.arange(points)
    return u


def jacobi_sweep(u: Array) -> Array:
    after = u.copy()
    after[1:-1, 1:-1] = (u[1:-1, 2:] + u[1:-1, :-2] + u[2:, 1:-1] + u[:-2, 1:-1]) / 4
    return after


class CommandTest(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def save(self, name: str, values: Array) -> None:
        np.save(self.folder / name, values)

    def load(self, name: str) -> Array:
        values: Array = np.load(self.folder / name)
        return values

    def history(self, name: str) -> Array:
        return np.loadtxt(self.folder / name, delimiter=",", skiprows=1, ndmin=2)

    def call(self, line: str, status: int = 0, program: str = COMMAND) -> subprocess.CompletedProcess[str]:
        words = [program, *shlex.split(line)]
        done = subprocess.run(
            words, cwd=self.folder, capture_output=True, text=True, errors="replace", check=False
        )
        self.assertEqual(done.returncode, status, f"{line}\n{done.stdout}{done.stderr}")
        return done

    def solve(self, options: str, status: int = 0, program: str = COMMAND) -> Json:
        return strict_json(self.call(f"solve --json {options}", status, program).stdout)

    def refused(self, line: str, cause: str, status: int = 2) -> None:
        """One line names the cause, the JSON says the same, and no file appears."""
        with self.subTest(line=line[:100]):
            before = sorted(self.folder.iterdir())
            done = self.call(f"{line} --json", status)
            self.assertRegex(done.stderr, r"\Atailloop: [^\n]+\n\Z")
            self.assertRegex(done.stderr, cause)
            self.assertEqual(strict_json(done.stdout), {"error": done.stderr[len("tailloop: ") : -1]})
            self.assertEqual(sorted(self.folder.iterdir()), before)


def main() -> None:
    result = unittest.main(exit=False, verbosity=2).result
    sys.exit(1 if not result.wasSuccessful() else 77 if result.skipped else 0)
