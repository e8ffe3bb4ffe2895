"""Runs clang-tidy once on each file of a build: tidy.py BUILD_DIRECTORY JOBS.

Left to itself, clang-tidy checks a file again for each target that compiles it.
"""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def check(database: Path, file: str) -> bool:
    command = ["clang-tidy", "--quiet", "-p", str(database), file]
    # The analyser finds nothing in GoogleTest's macros, and takes minutes over them.
    if file.endswith(".cpp") and "TEST" in Path(file).read_text():
        command.append("--checks=-clang-analyzer-*")
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(result.stdout + result.stderr, flush=True)
    return result.returncode == 0


def is_repeat(file: str) -> bool:
    """Every steps file is checked as the model compiles it, and the examples' also cover the CPU's macros."""
    return file.endswith((".gpu.c", "library_files.c")) or (file.endswith(".cpu.c") and "/examples/" not in file)


def main() -> int:
    build, jobs = Path(sys.argv[1]), int(sys.argv[2])
    commands = json.loads((build / "compile_commands.json").read_text())
    entries = {entry["file"]: entry for entry in commands if not is_repeat(entry["file"])}
    database = build / "tidy"
    database.mkdir(exist_ok=True)
    (database / "compile_commands.json").write_text(json.dumps(list(entries.values())))
    with ThreadPoolExecutor(jobs) as pool:
        passed = list(pool.map(lambda file: check(database, file), entries))
    print(f"clang-tidy: {passed.count(False)} of {len(passed)} files have findings")
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
