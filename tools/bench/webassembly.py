"""WebAssembly beside wasmtime, which comes from PyPI."""

import os
import sys
import time
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path

import programs
from host import HERE, TARGETS, CommandFailed, kept, run
from sections import expect, heading, row, share

WASMTIME = "wasmtime==51.0.0"
# Lua needs longjmp, and SQLite's driver sorts in temporary files.
NAMES = ["zlib", "bzip2", "zstd"]


def wasmtime(step: str, module: Path) -> tuple[float, bytes]:
    """The seconds that the step takes, without Python's start, and what the module prints."""
    package = kept(WASMTIME, lambda path: run(sys.executable, "-m", "pip", "install", "--target", path, WASMTIME))
    done = run(sys.executable, HERE / "rival.py", step, module, env=os.environ | {"PYTHONPATH": str(package)})
    return float(done.stderr), done.stdout


def seconds(*words: object) -> float:
    started = time.perf_counter()
    run(*words)
    return time.perf_counter() - started


def alternate(runs: int, ours: Callable[[], float], theirs: Callable[[], float]) -> str:
    """The best time of each side. They take turns, so that a slow spell of the machine falls on both."""
    return share(*map(min, zip(*((ours(), theirs()) for _ in range(runs)))))


def section(flags: Namespace, scratch: Path) -> None:
    heading("WebAssembly", "Each cell is `irc-cc -O2` / wasmtime, for x86-64, in seconds of wall time on all cores.",
            ["Program", "Module KiB", "To an object", "Run"])
    cc, target, program = [flags.bin / "irc-cc", "-O2", "--target=x86_64-linux-gnu"], TARGETS["x86-64"], scratch / "wasm"
    for name in (name for name in flags.programs if name in NAMES):
        module = programs.wasm_module(name)
        run(*cc, module, "-o", program)
        printed = wasmtime("run", module)[1]
        if not printed:
            raise CommandFailed(f"no output from {name} under wasmtime")
        expect(target, program, printed, f"{name} through WebAssembly")
        compiling = alternate(flags.runs, lambda: seconds(*cc, "-c", module, "-o", scratch / "wasm.o"), lambda: wasmtime("compile", module)[0])
        running = alternate(flags.runs, lambda: seconds(program), lambda: wasmtime("run", module)[0])
        row(name, module.stat().st_size // 1024, compiling, running)
