"""test_emitted.py EMIT_SLABS  reads the sm_90 code of the slabs example's compiled plan."""

import json
import shutil
import subprocess
import sys
import tempfile

from sass import code


def main() -> int:
    if not shutil.which("cuobjdump") or not shutil.which("nvdisasm"):
        print("cuobjdump and nvdisasm are needed")
        return 77
    with tempfile.TemporaryDirectory() as folder:
        plan = json.loads(subprocess.run([sys.argv[1], folder], capture_output=True, check=True).stdout)
        _, kernel = plan["kernels"]
        instructions = code(f"{folder}/plan.cubin", kernel["name"])
    print(kernel)
    assert all(each["spill_bytes"] == 0 for each in plan["kernels"])
    assert plan["loops"][0]["iterations_per_launch"] >= 200
    jumps = [(int(each.operands[-1], 16), each.address) for each in instructions if each.opcode.startswith("BRA")]
    loops = [[each for each in instructions if start <= each.address <= end] for start, end in jumps if start < end]
    innermost = [loop for loop in loops if not any(other != loop and set(other) < set(loop) for other in loops)]
    repeats = [loop for loop in innermost if any(each.opcode.startswith("DADD") for each in loop)]
    assert len(repeats) >= 9, "each of the nine kinds of point has a loop over the repeats"
    assert not [each for loop in repeats for each in loop if each.is_load or each.opcode.startswith("ST")]
    loads, stores = (
        sum(each.opcode.split(".")[0] in names for each in instructions) for names in (("LD", "LDG"), ("ST", "STG"))
    )
    print(f"{loads} loads and {stores} stores for nine kinds of point")
    assert 3 <= loads <= 9 * 3 and 2 <= stores <= 9 * 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
