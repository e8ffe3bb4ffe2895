"""Reads the sm_90 code of a linked program through cuobjdump, since only the linker knows its final form."""

import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache


@dataclass(frozen=True)
class Instruction:
    address: int
    guarded: bool
    opcode: str
    operands: tuple[str, ...]

    @property
    def is_load(self) -> bool:
        """From memory. A constant at a fixed place is an argument, and one at a computed place is not."""
        name = self.opcode.split(".")[0]
        computed = name in ("LDC", "ULDC") and re.search(r"\]\[U?R\d", self.operands[1]) is not None
        return computed or name in ("LD", "LDG", "LDL", "LDS")

    def results(self) -> set[str]:
        first = re.fullmatch(r"(U?R)(\d+)", self.operands[0]) if self.operands else None
        if not first:
            return set()
        width = 4 if ".128" in self.opcode else 2 if re.search(r"\.64|\.WIDE|^D", self.opcode) else 1
        return {f"{first[1]}{int(first[2]) + i}" for i in range(width)}

    def sources(self) -> set[str]:
        return set(re.findall(r"\bU?R\d+|SR_TID", " ".join(self.operands[1:])))


@cache
def dump(program: str, option: str) -> str:
    command = ["cuobjdump", "-arch", "sm_90", option, program]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def registers(program: str) -> dict[str, int]:
    """Of each kernel, with all that it calls."""
    found = re.findall(r"Function (\S+):\s+REG:([1-9]\d*)", dump(program, "-res-usage"))
    return {name: int(count) for name, count in found}


def externs(program: str) -> dict[str, list[str]]:
    """What the driver is told that each function refers to."""
    sections = re.split(r"^\.nv\.info\.(?=\S+$)", dump(program, "-elf"), flags=re.MULTILINE)[1:]
    lists = {section.split()[0]: re.findall(r"externs:(.*)", section) for section in sections}
    return {name: re.findall(r"(\S+)\(0x", " ".join(lines)) for name, lines in lists.items()}


def code(program: str, function: str) -> list[Instruction]:
    command = ["cuobjdump", "-arch", "sm_90", "-sass", "-fun", function, program]
    text = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    lines = re.findall(r"/\*([0-9a-f]{4,})\*/\s+(@\S+\s+)?([A-Z][\w.]*)\s*([^;]*);", text)
    return [
        Instruction(int(address, 16), bool(guard), opcode, tuple(part.strip() for part in rest.split(",")))
        for address, guard, opcode, rest in lines
    ]


def ways_to_first_field_load(instructions: list[Instruction]) -> Iterator[tuple[int, bool]]:
    """For each path from the entry to a load whose address depends on the thread: the instructions before
    that load, and whether the address also depends on an earlier load."""
    pending: list[tuple[int, int, set[str], set[str]]] = [(0, 0, {"SR_TID"}, set())]
    while pending:
        index, count, by_thread, by_load = pending.pop()
        here = instructions[index]
        if here.is_load and here.sources() & by_thread:
            yield count, bool(here.sources() & by_load)
            continue
        replaced = set() if here.guarded else here.results()
        by_thread = by_thread | here.results() if here.sources() & by_thread else by_thread - replaced
        by_load = by_load | here.results() if here.is_load or here.sources() & by_load else by_load - replaced
        ends = here.opcode.startswith(("EXIT", "CALL", "BAR", "SHFL"))
        jumps = here.opcode.startswith("BRA")
        if jumps and int(here.operands[-1], 16) > here.address:
            pending.append((int(here.operands[-1], 16) // 16, count + 1, by_thread, by_load))
        if here.guarded or not (ends or jumps) or len(here.operands) > 1 and jumps:
            pending.append((index + 1, count + 1, by_thread, by_load))
