"""The real programs: where their sources are, and what clang and llc make of them."""

import json
from collections import namedtuple
from pathlib import Path

from host import HERE, Target, kept, link, llc_flags, run

Program = namedtuple("Program", "crate version folder sources defines")
PROGRAMS = {
    "lua": Program("lua-src", "551.1.1", "lua-5.4.9", "*.c", ""),
    "sqlite": Program("libsqlite3-sys", "0.41.0", "sqlite3", "sqlite3.c", "SQLITE_THREADSAFE=0 SQLITE_OMIT_LOAD_EXTENSION"),
    "zlib": Program("libz-sys", "1.1.33", "src/zlib", "adler32.c crc32.c *compr*.c deflate.c inf*.c trees.c zutil.c", ""),
    "bzip2": Program("bzip2-sys", "0.1.13", "bzip2-1.0.8", "bzlib.c blocksort.c *compress.c huffman.c *table.c", ""),
    "zstd": Program("zstd-sys", "2.2.1", "zstd/lib", "common/*.c *compress/*.c",
                    "ZSTD_DISABLE_ASM ZSTD_NO_INTRINSICS DYNAMIC_BMI2=0 ZSTD_TRACE=0"),
}


def source_folder(program: Program) -> Path:
    """Has cargo download the crate, through an empty package that depends on it."""
    manifest = (f'[package]\nname = "fetch"\nedition = "2021"\n[lib]\npath = "Cargo.toml"\n[workspace]\n'
                f'[dependencies]\n{program.crate} = "={program.version}"\n')
    path = kept(f"crates/{program.crate}-{program.version}/Cargo.toml", lambda path: path.write_text(manifest))
    packages = json.loads(run("cargo", "metadata", "--format-version", 1, "--manifest-path", path).stdout)["packages"]
    (found,) = (package["manifest_path"] for package in packages if package["name"] == program.crate)
    return Path(found).parent / program.folder


def clang_inputs(name: str) -> tuple[list[str], list[Path]]:
    """The flags and the C files of a program and its driver."""
    program = PROGRAMS[name]
    folder = source_folder(program)
    files = [file for pattern in program.sources.split() for file in sorted(folder.glob(pattern))]
    return ["-w", f"-I{folder}", *(f"-D{name}" for name in program.defines.split())], [HERE / f"drivers/{name}.c", *files]


def parts(name: str, target: Target, level: int, debug: bool = False, raw: bool = False) -> list[Path]:
    """One module of IR for each of the program's files. If `raw`, none of LLVM's passes has seen it."""

    def make(folder: Path) -> None:
        flags, files = clang_inputs(name)
        flags += [f"--target={target.triple}", f"-march={target.cpu}", "-fPIE", f"-O{level}", *["-g"] * debug]
        flags += ["-Xclang", "-disable-llvm-passes"] * raw
        folder.mkdir()
        # Without this, every function of an -O0 module is closed to the passes.
        run("clang-22", *flags, "-Xclang", "-disable-O0-optnone", "-S", "-emit-llvm", *files, cwd=folder)

    return sorted(kept(f"{target.name}/{name}-O{level}{'-g' * debug}{'-raw' * raw}-parts", make).glob("*.ll"))


def module(name: str, target: Target, level: int, debug: bool = False, raw: bool = False) -> Path:
    """The program as one module of IR."""
    return kept(f"{target.name}/{name}-O{level}{'-g' * debug}{'-raw' * raw}.ll",
                lambda path: run("llvm-link-22", "-S", "-o", path, *parts(name, target, level, debug, raw)))


def ssa_module(name: str, target: Target) -> Path:
    """The -O0 module with its variables in registers, so that the front end's casts meet."""
    return kept(f"{target.name}/{name}-ssa.ll", lambda path: run("opt-22", "-S", "-passes=sroa", module(name, target, 0), "-o", path))


def copies(name: str, target: Target, count: int) -> Path:
    """A module that holds the program `count` times. Only the first copy is run."""

    def make(path: Path) -> None:
        private = ["-passes=internalize", "-internalize-public-api-list=main"]
        text = run("opt-22", "-S", *private, module(name, target, 2)).stdout
        parts = [path.with_name(f"{index}.ll") for index in range(count)]
        for index, part in enumerate(parts):
            part.write_bytes(text.replace(b"@main(", b"@main%d(" % index) if index else text)
        run("llvm-link-22", "-S", "-o", path, *parts)

    return kept(f"{target.name}/{name}-times-{count}.ll", make)


def llc_object(name: str, target: Target, level: int) -> Path:
    """llc writes the object itself, since GNU as does not take all of its MIPS assembly."""
    flags = [*llc_flags(target, level), "-filetype=obj"]
    return kept(f"{target.name}/{name}-O{level}.o", lambda path: run("llc-22", *flags, module(name, target, level), "-o", path))


def llc_program(name: str, target: Target, level: int) -> Path:
    return kept(f"{target.name}/{name}-O{level}", lambda path: link(target, path, llc_object(name, target, level)))


def wasm_module(name: str) -> Path:
    def make(path: Path) -> None:
        flags, files = clang_inputs(name)
        features = ["-mcpu=mvp", "-mbulk-memory", "-mnontrapping-fptoint", "-msign-ext"]
        run("clang-22", "--target=wasm32-wasi", "--sysroot=/usr", *features, "-O2", *flags, *files, "-o", path)

    return kept(f"{name}.wasm", make)
