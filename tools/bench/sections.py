"""The benchmark's sections. Each prints its tables. A program that prints a wrong answer ends the run."""

import platform
from argparse import Namespace
from collections import defaultdict, namedtuple
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from pathlib import Path
from statistics import geometric_mean, mean, median

import packages
import programs
from chart import draw
from editor import latencies
from host import (HERE, TARGETS, CommandFailed, Target, Usage, assemble, code_bytes, frame_bytes, instructions, link, llc_flags,
                  on_one_core, printed_by, run, run_costs, usage, usages)
from scale import CASES, generate

# `cost` has a figure for each round.
Figures = namedtuple("Figures", "one_core all_cores memory code cost")


def heading(title: str, about: str, columns: list[str]) -> None:
    print(f"\n### {title}\n\n{about}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def number(value: float) -> str:
    return f"{value:.0f}" if value >= 100 else f"{value:#.3g}".rstrip(".")


def pair(ours: float, theirs: float) -> str:
    return f"{number(ours)} / {number(theirs)}"


def speed(ours: float, theirs: float) -> str:
    return f"{pair(ours, theirs)} ({theirs / ours:.1f}x)"


def share(ours: float, theirs: float) -> str:
    return f"{pair(ours, theirs)} ({ours / theirs:.2f})"


def cost_share(ours: list[float], theirs: list[float]) -> str:
    """The best of each side. There is no ratio if each side won a round."""
    ratios = [a / b for a, b in zip(ours, theirs)]
    return f"{pair(min(ours), min(theirs))} (within noise)" if min(ratios) < 1 < max(ratios) else share(min(ours), min(theirs))


def expect(target: Target, program: Path, wanted: bytes, what: str) -> None:
    if printed_by(target, program) != wanted:
        raise CommandFailed(f"wrong output from {what} on {target.name}")


def race(flags: Namespace, ours: list[object], theirs: list[object]) -> list[Usage]:
    """irc on one core and on all, then LLVM, whose tools use one."""
    return usages([on_one_core(ours), ours, on_one_core(theirs)], flags.runs)


def figures_of(flags: Namespace, target: Target, what: str, times: list[Usage], objects: list[Path]) -> tuple[Figures, Figures]:
    """Both sides of a race that has made `objects`, whose programs must print the same."""
    one, every, llvm = times
    built = [link(target, code.with_suffix(""), code) for code in objects]
    expect(target, built[0], printed_by(target, built[1]), what)
    sizes, costs = [code_bytes(code) / 1024 for code in objects], run_costs(target, built, flags.runs)
    return (Figures(one.seconds, every.seconds, every.mebibytes, sizes[0], costs[0]),
            Figures(llvm.seconds, llvm.seconds, llvm.mebibytes, sizes[1], costs[1]))


def compare_back_ends(flags: Namespace, scratch: Path, name: str, target: Target, level: int) -> tuple[Figures, Figures]:
    arguments = [*llc_flags(target, level), "-filetype=obj", programs.module(name, target, level), "-o"]
    objects = [scratch / "irc.o", scratch / "llc.o"]
    times = race(flags, [flags.bin / "irc-llc", *arguments, objects[0]], ["llc-22", *arguments, objects[1]])
    return figures_of(flags, target, f"{name} -O{level}", times, objects)


def debugging(flags: Namespace, scratch: Path) -> None:
    target = TARGETS["x86-64"]
    heading("With debug information", "From x86-64 IR with -g to an object. Each cell is irc / llc, then the speed-up or irc's share.",
            ["Program", "One core, ms", "All cores, ms", "Memory, MiB"])
    for level, name in product(flags.levels, flags.programs):
        arguments = [*llc_flags(target, level), "-filetype=obj", programs.module(name, target, level, debug=True), "-o"]
        one, every, llc = race(flags, [flags.bin / "irc-llc", *arguments, scratch / "irc.o"], ["llc-22", *arguments, scratch / "llc.o"])
        run("llvm-dwarfdump-22", "--verify", "--quiet", scratch / "irc.o")
        row(f"{name} -O{level}", speed(1000 * one.seconds, 1000 * llc.seconds), speed(1000 * every.seconds, 1000 * llc.seconds),
            share(every.mebibytes, llc.mebibytes))


def cost_unit(target: Target) -> str:
    return "million instructions" if target.qemu else "ms of user time"


def mean_of(side: Sequence[Figures]) -> Figures:
    *singles, costs = zip(*side)
    return Figures(*map(geometric_mean, singles), [geometric_mean(one_round) for one_round in zip(*costs)])


def compare_all(flags: Namespace, target: Target, title: str, sides: str, compare: Callable[[str], tuple[Figures, Figures]]) -> list[Figures]:
    """Prints a row for each program, and returns the two sides' means."""
    heading(title, f"Each cell is {sides}, then the speed-up or irc's share.",
            ["Program", "Seconds, one core", "Seconds, all cores", "Peak MiB", "Code KiB", f"Run, {cost_unit(target)}"])

    def show(title: str, ours: Figures, theirs: Figures) -> None:
        row(title, *(cell(a, b) for cell, a, b in zip([speed, speed, share, share, cost_share], ours, theirs)))

    results = []
    for name in flags.programs:
        results.append(compare(name))
        show(name, *results[-1])
    means = [mean_of(side) for side in zip(*results)]
    show("Geometric mean", *means)
    return means


def back_end(flags: Namespace, scratch: Path) -> None:
    points = defaultdict(dict)
    for target, level in product(map(TARGETS.get, flags.targets), flags.levels):
        means = compare_all(flags, target, f"{target.name} at -O{level}", "irc-llc / llc",
                            lambda name: compare_back_ends(flags, scratch, name, target, level))
        for tool, mean in zip(["irc", "llc"], means):
            points[f"{target.name}: run cost, {cost_unit(target)}"][tool, level] = mean.one_core, min(mean.cost)
    flags.chart.write_text(draw(points))


def frames(flags: Namespace, scratch: Path) -> None:
    heading("Stack frames at -O2", "Each cell is irc-llc / llc, in KiB over all functions.", ["Program", *flags.targets])

    def both(name: str, target: Target) -> Iterator[float]:
        for llc in flags.bin / "irc-llc", "llc-22":
            run(llc, *llc_flags(target, 2), "-filetype=obj", programs.module(name, target, 2), "-o", scratch / "out.o")
            yield frame_bytes(target, scratch / "out.o") / 1024

    table = {name: [list(both(name, TARGETS[target])) for target in flags.targets] for name in flags.programs}
    table["In all"] = [list(map(sum, zip(*column))) for column in zip(*table.values())]
    for name, cells in table.items():
        row(name, *(share(*cell) for cell in cells))


def compare_optimizers(flags: Namespace, scratch: Path, name: str, target: Target) -> tuple[Figures, Figures]:
    arguments = ["-O2", "-S", programs.module(name, target, 2, raw=True), "-o"]
    times = race(flags, [flags.bin / "irc-opt", *arguments, scratch / "irc.ll"], ["opt-22", *arguments, scratch / "opt.ll"])
    run(flags.bin / "irc-llc", *llc_flags(target, 2), scratch / "irc.ll", "-o", scratch / "irc.s")
    run("llc-22", *llc_flags(target, 2), "-filetype=obj", scratch / "opt.ll", "-o", scratch / "llvm.o")
    objects = [assemble(target, scratch / "irc.s"), scratch / "llvm.o"]
    return figures_of(flags, target, f"{name} as irc-opt optimises it", times, objects)


def compare_compilers(flags: Namespace, scratch: Path, name: str, target: Target) -> tuple[Figures, Figures]:
    module, objects = programs.module(name, target, 2, raw=True), [scratch / "irc.o", scratch / "clang.o"]
    arguments = [f"--target={target.triple}", f"-march={target.cpu}", "-O2", "-fPIE", "-c", module, "-o"]
    times = race(flags, [flags.bin / "irc-cc", *arguments, objects[0]], ["clang-22", *arguments, objects[1]])
    return figures_of(flags, target, f"{name} as irc-cc compiles it", times, objects)


def compiler(flags: Namespace, scratch: Path) -> None:
    for target in map(TARGETS.get, flags.targets):
        compare_all(flags, target, f"From a front end's IR to an object for {target.name}", "irc-cc -O2 / clang -O2",
                    lambda name: compare_compilers(flags, scratch, name, target))


def builds(flags: Namespace, scratch: Path) -> None:
    heading(f"Whole builds at {packages.FLAGS}, with make {packages.JOBS}", "Each cell is irc-cc / clang, in seconds of one run.",
            ["Package", "Configure", "Build"])
    for name in flags.packages:
        ours = packages.build(name, flags.bin / "irc-cc", flags.bin / "irc-cxx", scratch)
        row(name, *map(speed, ours, packages.build(name, "clang-22", "clang++-22", scratch)))


def optimizer(flags: Namespace, scratch: Path) -> None:
    for target in map(TARGETS.get, flags.targets):
        compare_all(flags, target, f"Optimising for {target.name}", "irc-opt / opt",
                    lambda name: compare_optimizers(flags, scratch, name, target))


def middle_end(flags: Namespace, scratch: Path) -> None:
    heading("Reading and folding", "Each cell is irc-opt / opt. Folding races InstCombine, which does more than casts.",
            ["Program", "Job", "Input MB", "Seconds, one core", "Seconds, all cores", "Peak MiB"])
    for target, name in product(map(TARGETS.get, flags.targets), flags.programs):
        jobs = [("read, verify, print", programs.module(name, target, 2), "verify", "verify"),
                ("fold", programs.ssa_module(name, target), "fold-casts", "instcombine<no-verify-fixpoint>")]
        if name == "sqlite":
            jobs.append(("fold, with -g", programs.module(name, target, 2, debug=True), *jobs[-1][2:]))
        for job, module, ours, theirs in jobs:
            files = ["-S", module, "-o", scratch / "out.ll"]
            one, every, opt = race(flags, [flags.bin / "irc-opt", f"-passes={ours}", *files], ["opt-22", f"-passes={theirs}", *files])
            row(f"{name}, {target.name}", job, number(module.stat().st_size / 1e6), speed(one.seconds, opt.seconds),
                speed(every.seconds, opt.seconds), share(every.mebibytes, opt.mebibytes))


def linker(flags: Namespace, scratch: Path) -> None:
    heading("Linking", "Each cell is irc-link / llvm-link, from one text module for each source file to one text module.",
            ["Program", "Files", "Input MB", "Seconds, one core", "Seconds, all cores", "Peak MiB"])
    for target, name, debug in product(map(TARGETS.get, flags.targets), flags.programs, [False, True]):
        files = programs.parts(name, target, 2, debug)
        one, every, llvm = race(flags, [flags.bin / "irc-link", "-S", *files, "-o", scratch / "irc.ll"],
                                ["llvm-link-22", "-S", *files, "-o", scratch / "llvm.ll"])
        run(flags.bin / "irc-llc", *llc_flags(target, 2), scratch / "irc.ll", "-o", scratch / "irc.s")
        wanted = printed_by(target, programs.llc_program(name, target, 2))
        expect(target, link(target, scratch / "irc", scratch / "irc.s"), wanted, f"{name} as irc-link joins it")
        row(f"{name}{' -g' * debug}, {target.name}", len(files), number(sum(file.stat().st_size for file in files) / 1e6),
            speed(one.seconds, llvm.seconds), speed(every.seconds, llvm.seconds), share(every.mebibytes, llvm.mebibytes))


def interpreter(flags: Namespace, scratch: Path) -> None:
    """LLVM's interpreter lacks most of what the real programs call, so it gets a program of its own."""
    irc, lli = [flags.bin / "irc-run"], ["lli-22", "-force-interpreter"]
    heading("Interpreting", "Each cell is irc-run with its checks / `lli -force-interpreter`.", ["Level", "Seconds", "Peak MiB"])
    for level in flags.levels:
        module = scratch / "puzzles.ll"
        run("clang-22", f"-O{level}", "-fno-vectorize", "-fno-slp-vectorize", "-S", "-emit-llvm", HERE / "drivers/puzzles.c", "-o", module)
        if run(*irc, module).stdout != run(*lli, module).stdout:
            raise CommandFailed(f"wrong output from irc-run at -O{level}")
        ours, theirs = usages([on_one_core([*command, module]) for command in (irc, lli)], flags.runs)
        row(f"-O{level}", speed(ours.seconds, theirs.seconds), share(ours.mebibytes, theirs.mebibytes))
    heading("Interpreting real programs", "For x86-64, from clang's -O2.",
            ["Program", "Million instructions a second", "Seconds", "Times the native build's", "Peak MiB"])
    target = TARGETS["x86-64"]
    # SQLite's driver sorts in temporary files, through system calls that irc-run lacks.
    for name in (name for name in flags.programs if name != "sqlite"):
        module, native = programs.module(name, target, 2), programs.llc_program(name, target, 2)
        counted = run(*irc, "--profile", module)
        expect(target, native, counted.stdout, f"{name} under irc-run")
        steps, ours = int(counted.stderr.splitlines()[-1].split()[0]), usage([*irc, module], 1, one_core=True)
        row(name, *map(number, [steps / ours.seconds / 1e6, ours.seconds, ours.seconds / usage([native], flags.runs).seconds, ours.mebibytes]))


def language_server(flags: Namespace, scratch: Path) -> None:
    modules = {f"{name} -O{level}": programs.module(name, TARGETS["x86-64"], level) for name, level in product(["zlib", "bzip2"], flags.levels)}
    heading("The language server", "Milliseconds from an edit in the largest function to the answer: the median / the slowest.",
            ["Answer", *(f"{title}, {number(module.stat().st_size / 1e6)} MB" for title, module in modules.items())])
    columns = [latencies(flags.bin / "irc-lsp", module.read_text(), 4 * flags.runs) for module in modules.values()]
    for title in sorted(columns[0]):
        row(title, *(pair(median(column[title]), max(column[title])) for column in columns))


def scale_inputs(flags: Namespace, scratch: Path, case: str, target: Target) -> list[tuple[int, Path, bytes]]:
    """The size, module and right output of a case, at one size and at ten times that."""
    if case == "sqlite":
        wanted = printed_by(target, programs.llc_program(case, target, 2))
        return [(count, programs.copies(case, target, count), wanted) for count in (1, 10)]
    inputs = []
    for size in (int(CASES[case].size * flags.scale) // 10 * factor for factor in (1, 10)):
        module = scratch / f"case-{len(inputs)}.ll"
        with module.open("w") as file:
            inputs.append((size, module, b"%d\n" % generate(case, size, file)))
    return inputs


def growth(small: list[object], large: list[object], rounds: int) -> tuple[str, str]:
    """The time and memory cells for two commands, of which the second has ten times the work of the first.

    A round is ten runs of the first and one of the second, so that each has as long to meet a slow spell."""
    smalls, larges = [], []
    for _ in range(rounds):
        smalls.append(map(mean, zip(*(usage(small, 1, one_core=True) for _ in range(10)))))
        larges.append(usage(large, 1, one_core=True))
    first, second = (Usage(*map(min, zip(*samples))) for samples in (smalls, larges))
    return speed(first.seconds, second.seconds), speed(first.mebibytes, second.mebibytes)


def scale_jobs(flags: Namespace, scratch: Path) -> Iterator[tuple[str, Target, str, list[object], list[tuple[int, Path, bytes]]]]:
    """Each case with a target, a tool's title and command, and the two inputs."""
    for case, (index, target) in product(flags.cases, enumerate(map(TARGETS.get, flags.targets))):
        inputs = scale_inputs(flags, scratch, case, target)
        if index == 0:
            yield case, target, "irc-opt -O2", [flags.bin / "irc-opt", "-O2"], inputs
        for level in flags.levels:
            yield case, target, f"irc-llc -O{level}, {target.name}", [flags.bin / "irc-llc", *llc_flags(target, level)], inputs


def scale(flags: Namespace, scratch: Path) -> None:
    heading("Scale", "Each cell is the small input's figure / the large one's, on one core.",
            ["Case", "Sizes", "Tool", "Seconds", "Peak MiB"])
    for case, target, title, command, inputs in scale_jobs(flags, scratch):
        cells = growth(*([*command, module, "-o", scratch / f"{size}.s"] for size, module, _ in inputs), flags.runs)
        for size, _, wanted in inputs if title.startswith("irc-llc") else []:
            expect(target, link(target, scratch / "out", scratch / f"{size}.s"), wanted, f"{case} at size {size}")
        row(case, " / ".join(f"{size:,}" for size, *_ in inputs), title, *cells)


def work(flags: Namespace, scratch: Path) -> None:
    heading("Work", "What irc itself executes for the inputs of the scale section, small / large.",
            ["Case", "Tool", "Million instructions"])
    for case, _, title, command, inputs in scale_jobs(flags, scratch):
        commands = ([*command, "-j1", module, "-o", scratch / "out.s"] for _, module, _ in inputs)
        row(case, title, speed(*(instructions(f"qemu-{platform.machine()}", words) for words in commands)))
