"""wasmtime's side of the WebAssembly benchmark, run by a Python that has its package.

`rival.py compile MODULE` and `rival.py run MODULE` print, on standard error, the seconds that the step alone takes."""

import sys
import time
from pathlib import Path

import wasmtime

step, binary = sys.argv[1], Path(sys.argv[2]).read_bytes()
engine = wasmtime.Engine()
started = time.perf_counter()
module = wasmtime.Module(engine, binary)
if step == "run":
    store, linker, system = wasmtime.Store(engine), wasmtime.Linker(engine), wasmtime.WasiConfig()
    system.inherit_stdout()
    store.set_wasi(system)
    linker.define_wasi()
    started = time.perf_counter()
    linker.instantiate(store, module).exports(store)["_start"](store)
print(time.perf_counter() - started, file=sys.stderr)
