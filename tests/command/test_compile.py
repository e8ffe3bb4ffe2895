"""--compile, the cache, --emit and --engine fastest on the CPU."""

import os
import subprocess
from pathlib import Path
from unittest import mock

from harness import COMMAND, CommandTest, main, strict_json

SMALL = "--size 67x45 --rhs 1 --method jacobi --max-iterations 70 --engine cpu"
# Long enough for auto to look in the cache, and far too short for it to build.
LONGER = "--size 67x45 --rhs 1 --method jacobi --stop change --tol 0 --bc x0=periodic --max-iterations 1e12"
LONGER += " --bc y0=flux:1 --bc y1=convective:1e-9,0 --time-limit 0.7 --engine cpu"


class Compile(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.cache = self.folder / "a cache; $(exit 1)"
        self.enterContext(mock.patch.dict(os.environ, TAILLOOP_CACHE=str(self.cache)))

    def entries(self) -> list[Path]:
        return sorted(self.cache.iterdir())

    def test_every_method_has_the_bytes_of_never(self) -> None:
        for options in ("mgcg --size 70x9", "cg --size 9x8x7 --precision f32", "sor --size 37x9", "pt --size 300x4"):
            with self.subTest(options=options):
                problem = f"--rhs 1 --engine cpu --method {options}"
                never = self.solve(f"{problem} --compile never --out never.npy")
                always = self.solve(f"{problem} --compile always --out always.npy")
                self.assertEqual((never["compiled"], never["compile_seconds"]), (False, 0))
                self.assertEqual((always["compiled"], always["iterations"]), (True, never["iterations"]))
                self.assertLessEqual(always["compile_seconds"], always["setup_seconds"])
                self.assertEqual(self.load("always.npy").tobytes(), self.load("never.npy").tobytes())

    def test_a_short_solve_starts_no_compiler_and_writes_no_file(self) -> None:
        self.assertRegex(self.solve(SMALL, 3)["compile_note"], "repays only")
        self.assertFalse(self.cache.exists())

    def test_eight_processes_fill_one_cache_and_a_new_source_needs_no_build(self) -> None:
        words = [COMMAND, "solve", "--json", "--compile", "always", *SMALL.split()]
        running = [subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) for _ in range(8)]
        results = [strict_json(process.communicate()[0]) for process in running]
        self.assertEqual({(result["compiled"], result["value"]) for result in results}, {(True, results[0]["value"])})
        self.assertEqual(len(self.entries()), 1)
        self.assertEqual(self.cache.stat().st_mode & 0o777, 0o700)
        again = self.solve(f"{SMALL} --compile always --rhs 2", 3)
        self.assertEqual(again["compile_note"], "it was in the cache")

    def test_auto_takes_up_cached_code_during_a_run_and_says_what_is_wrong_with_it(self) -> None:
        self.call(f"plan {LONGER} --compile always")
        self.assertEqual(self.solve(LONGER, 3)["compile_note"], "it was in the cache")
        (entry,) = self.entries()
        whole = entry.read_bytes()
        for damaged in (b"", whole[:4000], whole[:5000] + bytes([whole[5000] ^ 1]) + whole[5001:]):
            entry.write_bytes(damaged)
            result = self.solve(LONGER, 3)
            self.assertFalse(result["compiled"])
            self.assertRegex(result["compile_note"], "damaged")
        entry.write_bytes(whole[:-1])
        self.assertRegex(self.call(f"plan {LONGER} --compile always").stdout, "\ncompiled: .*damaged")

    def test_without_its_tools_auto_says_why_and_always_fails(self) -> None:
        (self.folder / "file").touch()
        (self.folder / "open").mkdir()
        (self.folder / "open").chmod(0o777)
        for variable, value, cause in (
            ("CC", "no-such-cc", 'no C compiler "no-such-cc"'),
            ("TAILLOOP_CACHE", "file/cache", "cache is unusable.*file/cache"),
            ("TAILLOOP_CACHE", "open", "can be written by other users"),
        ):
            with mock.patch.dict(os.environ, {variable: value}):
                result = self.solve(LONGER, 3)
                self.assertFalse(result["compiled"])
                self.assertRegex(result["compile_note"], cause)
                self.refused(f"solve {SMALL} --compile always", cause, 1)
        self.cache.mkdir(0o700)
        for compiler, cause in (("false", "C compiler failed"), ("true", "wrote nothing")):
            with mock.patch.dict(os.environ, CC=compiler):
                self.refused(f"solve {SMALL} --compile always", cause, 1)
        self.assertEqual(self.entries(), [])
        self.refused(f"solve {SMALL} --compile always --engine serial", "serial", 1)

    def test_the_cache_drops_its_oldest_entries_and_nothing_else(self) -> None:
        self.cache.mkdir(0o700)
        for age, name in enumerate(("notes.txt", "old.tlcache", "new.tlcache")):
            with open(self.cache / name, "wb") as sparse:
                sparse.truncate(200 << 20)
            os.utime(self.cache / name, (age, age))
        self.solve(f"{SMALL} --compile always", 3)
        self.assertEqual([entry.name for entry in self.entries() if len(entry.name) < 32], ["new.tlcache", "notes.txt"])

    def test_the_emitted_source_stands_alone(self) -> None:
        plan = strict_json(self.call(f"plan {SMALL} --json --emit 'new/a folder'").stdout)
        self.assertEqual(plan["engine"], "cpu")
        folder = self.folder / "new/a folder"
        self.assertRegex((folder / "plan.c").read_text(), r"/\* solve_average_2d_f64 \*/")
        subprocess.run(["cc", "-fsyntax-only", "-I.", "plan.c"], cwd=folder, check=True)

    def test_fastest_names_the_engine_that_ran(self) -> None:
        expected = self.solve(SMALL, 3)
        result = self.solve(f"{SMALL} --engine fastest", 3)
        self.assertIn(result["engine"], ("cdp", "graph", "persistent", "cpu"))
        self.assertEqual(result["value"], expected["value"])
        self.assertRegex(self.call(f"plan {SMALL} --engine fastest").stdout, "fastest in an earlier measurement")

    def test_bad_usage(self) -> None:
        self.refused(f"solve {SMALL} --compile yes", "never, auto or always")
        self.refused(f"solve {SMALL} --emit here", "option of tailloop plan")
        self.refused(f"plan {SMALL} --arch sm_90", "needs --emit")
        self.refused(f"plan {SMALL} --emit here --arch hopper", "such as sm_90")
        self.refused(f"plan {SMALL} --emit here --arch sm_90", "cpu engine has no generated code for a card")


if __name__ == "__main__":
    main()
