"""Runs, times and counts commands on this machine."""

import os
import re
import subprocess
import tempfile
import time
from collections import namedtuple
from collections.abc import Callable
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
CACHE = ROOT / "target/bench"

Target = namedtuple("Target", "name triple cpu qemu")
TARGETS = {target.name: target for target in [
    Target("mips32", "mips-linux-gnu", "mips32r2", "qemu-mips"),
    Target("mipsel", "mipsel-linux-gnu", "mips32r2", "qemu-mipsel"),
    Target("x86", "i686-linux-gnu", "pentium4", None),
    Target("x86-64", "x86_64-linux-gnu", "x86-64", None),
]}

Usage = namedtuple("Usage", "seconds user_seconds mebibytes")
# A slow command is not repeated once it has taken this many seconds in all.
PATIENCE = 5


class CommandFailed(Exception):
    pass


def run(*words: object, **options: Any) -> subprocess.CompletedProcess[bytes]:
    """The finished process, which has succeeded."""
    words = list(map(str, words))
    try:
        process = subprocess.run(words, capture_output=True, **options)
    except FileNotFoundError:
        raise CommandFailed(f"{words[0]} is not installed") from None
    if process.returncode != 0:
        said = process.stderr.decode(errors="replace")[:2000]
        raise CommandFailed(f"status {process.returncode} from {' '.join(words)}\n{said}")
    return process


def kept(name: str, make: Callable[[Path], object]) -> Path:
    """A file in the cache. If it is missing, `make` writes it to the path that it is given."""
    path = CACHE / name
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as folder:
            make(Path(folder, path.name))
            os.replace(Path(folder, path.name), path)
    return path


def on_one_core(words: list[object]) -> list[object]:
    return ["taskset", "--cpu-list", max(os.sched_getaffinity(0)), *words]


def sample(words: list[object]) -> Usage:
    started = time.perf_counter()
    # GNU time reports the command's own peak; a child of Python would start from Python's.
    report = run("time", "--format=\n%U %M", *words).stderr.split()
    return Usage(time.perf_counter() - started, float(report[-2]), int(report[-1]) / 1024)


def usages(commands: list[list[object]], runs: int) -> list[Usage]:
    """The least wall time, user time and peak memory of each command. They take turns, so that a slow spell of the
    machine falls on all."""
    samples: list[list[Usage]] = [[] for _ in commands]
    for _ in range(runs):
        for words, taken in zip(commands, samples):
            if sum(each.seconds for each in taken) < PATIENCE:
                taken.append(sample(words))
    return [Usage(*map(min, zip(*taken))) for taken in samples]


def usage(words: list[object], runs: int, one_core: bool = False) -> Usage:
    return usages([on_one_core(words) if one_core else words], runs)[0]


def llc_flags(target: Target, level: int) -> list[str]:
    return [f"-mtriple={target.triple}", f"-mcpu={target.cpu}", "-relocation-model=pic", f"-O{level}"]


def assemble(target: Target, assembly: Path) -> Path:
    run(f"{target.triple}-gcc", "-c", assembly, "-o", assembly.with_suffix(".o"))
    return assembly.with_suffix(".o")


def link(target: Target, program: Path, *inputs: Path) -> Path:
    run(f"{target.triple}-gcc", "-static", "-O2", *inputs, "-o", program, "-lm", "-latomic")
    return program


def code_bytes(object_file: Path) -> int:
    rows = map(str.split, run("llvm-size-22", "-A", object_file).stdout.decode().splitlines())
    return sum(int(row[1]) for row in rows if row and row[0].startswith(".text"))


def frame_bytes(target: Target, object_file: Path) -> int:
    """The sum of the functions' stack frames. Code for MIPS has no unwind tables, so there it is read from the prologues."""
    if target.qemu:
        functions = run("llvm-objdump-22", "-d", object_file).stdout.decode().split(">:\n")
        size = r"addiu\s\$sp, \$sp, -(0x\w+)"
    else:
        functions = run("llvm-dwarfdump-22", "--eh-frame", object_file).stdout.decode().split(" FDE ")
        size = r"DW_CFA_def_cfa_offset: \+(\d+)"
    return sum(max((int(found, 0) for found in re.findall(size, function)), default=0) for function in functions)


def printed_by(target: Target, program: Path) -> bytes:
    return run(*filter(None, [target.qemu, program])).stdout


def instructions(qemu: str, words: list[object]) -> float:
    """How many million instructions a command executes under the emulator `qemu`."""
    major = int(re.search(rb"version (\d+)", run(qemu, "--version").stdout)[1])
    flags = ["-O2", "-shared", "-fPIC", f"-DPLUGIN_API={1 if major < 9 else 2}"]
    plugin = kept(f"counter-{major}.so", lambda path: run("gcc", *flags, HERE / "counter.c", "-o", path))
    return int(run(qemu, "-plugin", plugin, *words).stderr.rsplit(b"instructions:")[-1]) / 1e6


def run_costs(target: Target, programs: list[Path], runs: int) -> list[list[float]]:
    """For each program, its millions of instructions under qemu, whose own speed says little. Otherwise its
    milliseconds of user time in each round, where the programs take turns."""
    if target.qemu:
        return [[instructions(target.qemu, [program])] for program in programs]
    rounds = [[sample([program]).user_seconds * 1000 for program in programs] for _ in range(runs)]
    return list(map(list, zip(*rounds)))


def describe_machine() -> str:
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    llvm = re.search(r"LLVM version \S+", run("llc-22", "--version").stdout.decode())[0]
    return f"Measured on {processor[1] if processor else 'a processor'} with {len(os.sched_getaffinity(0))} cores; {llvm}."
