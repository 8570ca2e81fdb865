"""Generates modules that are large in one way each, and works out the number that each must print.

As a command, `scale.py CASE SIZE FILE` writes the module and prints that number."""

import sys
from collections import namedtuple
from collections.abc import Callable
from typing import TextIO

Emit = Callable[[str], object]

MASK = 2**32 - 1
# What `@work` is called with. It is loaded from a volatile variable, so that nothing folds.
START = 12345

FRAME = f"""@format = private constant [4 x i8] c"%u\\0A\\00"
@start = global i32 {START}
declare i32 @printf(ptr, ...)
define i32 @main() {{
  %x = load volatile i32, ptr @start
  %result = call i32 @work(i32 %x)
  call i32 (ptr, ...) @printf(ptr @format, i32 %result)
  ret i32 0
}}
"""


def blocks(size: int, emit: Emit) -> int:
    """A chain of branches and joins, inside a loop whose back edge spans them all."""
    count = size // 2
    emit("define i32 @work(i32 %x) {\nentry:\n br label %top\ntop:")
    emit(f" %v0 = phi i32 [%x, %entry], [%v{count}, %j{count}]\n %again = phi i1 [true, %entry], [false, %j{count}]")
    emit(" br label %j0\nj0:")
    for i in range(count):
        emit(f" %c{i} = icmp slt i32 %v{i}, 0\n br i1 %c{i}, label %j{i + 1}, label %t{i}\nt{i}:\n %m{i} = mul i32 %v{i}, 5")
        emit(f" br label %j{i + 1}\nj{i + 1}:\n %p{i} = phi i32 [%v{i}, %j{i}], [%m{i}, %t{i}]")
        emit(f" %v{i + 1} = add i32 %p{i}, {i * 40503 & 0xFFFFFFF}")
    emit(f" br i1 %again, label %top, label %end\nend:\n ret i32 %v{count}\n}}")
    value = START
    for i in [*range(count)] * 2:
        value = (value if value >> 31 else value * 5) + (i * 40503 & 0xFFFFFFF) & MASK
    return value


def instructions(size: int, emit: Emit) -> int:
    """One block, in which each instruction uses the two before it."""
    operations = [("add", int.__add__), ("xor", int.__xor__), ("sub", int.__sub__), ("add", int.__add__), ("xor", int.__xor__)]
    emit("define i32 @work(i32 %0) {\nentry:\n %1 = mul i32 %0, %0")
    before, last = START, START * START
    for i in range(2, size):
        name, apply = operations[i % 5]
        operand, value = (i % 997, i % 997) if i % 7 == 0 else (f"%{i - 2}", before)
        emit(f" %{i} = {name} i32 %{i - 1}, {operand}")
        before, last = last, apply(last, value) & MASK
    emit(f" ret i32 %{size - 1}\n}}")
    return last


def cases(size: int, emit: Emit) -> int:
    """A switch with dense and sparse stretches, tried on every value in its range."""
    keys = [i if i < size // 2 else i * 5 for i in range(size)]
    emit("define i32 @work(i32 %x) {\nentry:\n br label %top\ntop:\n %i = phi i32 [0, %entry], [%next, %join]")
    emit(" %sum = phi i32 [%x, %entry], [%new, %join]\n switch i32 %i, label %join [")
    emit("\n".join(f"  i32 {key}, label %c{key}" for key in keys) + "\n ]")
    emit("\n".join(f"c{key}:\n %r{key} = xor i32 %sum, {key}\n br label %join" for key in keys))
    emit("join:\n %r = phi i32 [%sum, %top], " + ", ".join(f"[%r{key}, %c{key}]" for key in keys))
    emit(f" %new = mul i32 %r, 3\n %next = add i32 %i, 1\n %more = icmp ult i32 %next, {size * 5}")
    emit(" br i1 %more, label %top, label %end\nend:\n ret i32 %new\n}")
    value, known = START, set(keys)
    for i in range(size * 5):
        value = (value ^ i if i in known else value) * 3 & MASK
    return value


def casts(size: int, emit: Emit) -> int:
    """A chain of casts that keeps a small number as it is."""
    ring = [("zext", "i64"), ("trunc", "i16"), ("sext", "i32"), ("bitcast", "float"), ("bitcast", "i32")]
    emit("define i32 @work(i32 %0) {\nentry:")
    count, source = size // 5 * 5, "i32"
    for i in range(count):
        name, target = ring[i % 5]
        emit(f" %{i + 1} = {name} {source} %{i} to {target}")
        source = target
    emit(f" ret i32 %{count}\n}}")
    return START


def many_globals(size: int, emit: Emit) -> int:
    """Exported variables, each read once, by functions of a hundred loads."""
    emit("\n".join(f"@g{i} = global i32 {i}" for i in range(size)))
    starts = range(0, size, 100)
    for start in starts:
        end = min(start + 100, size)
        emit(f"define i32 @f{start}(i32 %s{start}) {{")
        emit("\n".join(f" %l{i} = load i32, ptr @g{i}\n %s{i + 1} = add i32 %s{i}, %l{i}" for i in range(start, end)))
        emit(f" ret i32 %s{end}\n}}")
    emit("define i32 @work(i32 %s0) {")
    emit("\n".join(f" %s{i + 1} = call i32 @f{start}(i32 %s{i})" for i, start in enumerate(starts)))
    emit(f" ret i32 %s{len(starts)}\n}}")
    return START + sum(range(size)) & MASK


def live_values(size: int, emit: Emit) -> int:
    """Values that are all defined before a loop, and all used after it in the opposite order."""
    emit("define i32 @work(i32 %v0) {\nentry:")
    emit("\n".join(f" %l{i} = load volatile i32, ptr @start\n %v{i + 1} = add i32 %v{i}, %l{i}" for i in range(size)))
    emit(" br label %spin\nspin:\n %s0 = phi i32 [0, %entry], [%n, %spin]\n %n = add i32 %s0, 1")
    emit(" %more = icmp ult i32 %s0, 3\n br i1 %more, label %spin, label %end\nend:")
    emit("\n".join(f" %m{i} = mul i32 %s{i}, 3\n %s{i + 1} = xor i32 %m{i}, %v{size - i}" for i in range(size)))
    emit(f" ret i32 %s{size}\n}}")
    value = 3
    for i in range(size):
        value = (value * 3 ^ START * (size - i + 1)) & MASK
    return value


def crowded_blocks(size: int, emit: Emit) -> int:
    """Values, half of them phis, that are each live through all the blocks after their own, in a loop of two turns."""
    emit("define i32 @work(i32 %x) {\nentry:\n br label %top\ntop:")
    emit(f" %v0 = phi i32 [%x, %entry], [%s{size}, %j{size}]\n %again = phi i1 [true, %entry], [false, %j{size}]\n br label %j0\nj0:")
    for i in range(size):
        emit(f" %c{i} = icmp slt i32 %v{i}, 0\n br i1 %c{i}, label %j{i + 1}, label %t{i}\nt{i}:")
        emit(f" %l{i} = load volatile i32, ptr @start\n br label %j{i + 1}\nj{i + 1}:")
        emit(f" %p{i} = phi i32 [%v{i}, %j{i}], [%l{i}, %t{i}]\n %v{i + 1} = mul i32 %p{i}, {2 * i + 400_001}")
    emit(" %s0 = load volatile i32, ptr @start")
    emit("\n".join(f" %m{i} = xor i32 %s{i}, %p{i}\n %s{i + 1} = add i32 %m{i}, %v{i + 1}" for i in range(size)))
    emit(f" br i1 %again, label %top, label %end\nend:\n ret i32 %s{size}\n}}")
    total = START
    for _ in range(2):
        value, total = total, START
        for i in range(size):
            chosen = value if value >> 31 else START
            value = chosen * (2 * i + 400_001) & MASK
            total = (total ^ chosen) + value & MASK
    return total


def fields(size: int, emit: Emit) -> int:
    """A struct and a vector that are built a member at a time, and then taken apart."""
    vector = f"<{size} x i32>"
    emit(f"%T = type {{{', '.join(['i32'] * size)}}}\ndefine i32 @work(i32 %s0) {{")
    for i in range(size):
        emit(f" %m{i} = mul i32 %s0, {i + 2}\n %a{i} = insertvalue %T {f'%a{i - 1}' if i else 'poison'}, i32 %m{i}, {i}")
        emit(f" %b{i} = insertelement {vector} {f'%b{i - 1}' if i else 'poison'}, i32 %m{i}, i32 {size - 1 - i}")
    for i in range(size):
        emit(f" %e{i} = extractvalue %T %a{size - 1}, {i}\n %f{i} = extractelement {vector} %b{size - 1}, i32 {i}")
        emit(f" %t{i} = xor i32 %s{i}, %e{i}\n %s{i + 1} = add i32 %t{i}, %f{i}")
    emit(f" ret i32 %s{size}\n}}")
    value = START
    for i in range(size):
        value = (value ^ START * (i + 2)) + START * (size + 1 - i) & MASK
    return value


def nest(size: int, emit: Emit) -> int:
    """Loops inside one another, each with a variable of its own in a stack slot. The outermost takes three turns."""
    emit("define i32 @work(i32 %x) {\nentry:")
    emit("\n".join(f" %a{i} = alloca i32\n store i32 {i}, ptr %a{i}" for i in range(size)))
    emit("\n".join(f" br label %h{i}\nh{i}:" for i in range(size)))
    for i in reversed(range(size)):
        emit(f" %v{i} = load i32, ptr %a{i}\n %n{i} = add i32 %v{i}, %x\n store i32 %n{i}, ptr %a{i}")
        emit(f" %c{i} = icmp ult i32 %n{i}, {START if i else 3 * START}\n br i1 %c{i}, label %h{i}, label %l{i}\nl{i}:")
    emit(f" ret i32 %n{size - 1}\n}}")
    return size - 1 + 3 * START


def rotation(size: int, emit: Emit) -> int:
    """Phis that trade values on each of a loop's three turns back: half of them in pairs, and half in one long cycle."""
    half = size // 4 * 2
    source = [i ^ 1 if i < half else half + (i - half - 1) % (size - half) for i in range(size)]
    emit("define i32 @work(i32 %s0) {\nentry:")
    emit("\n".join(f" %a{i} = mul i32 %s0, {i + 2}" for i in range(size)))
    emit(" br label %top\ntop:\n %i = phi i32 [0, %entry], [%next, %top]")
    emit("\n".join(f" %v{i} = phi i32 [%a{i}, %entry], [%v{source[i]}, %top]" for i in range(size)))
    emit(" %next = add i32 %i, 1\n %more = icmp ult i32 %i, 3\n br i1 %more, label %top, label %end\nend:")
    emit("\n".join(f" %m{i} = mul i32 %s{i}, 3\n %s{i + 1} = xor i32 %m{i}, %v{i}" for i in range(size)))
    emit(f" ret i32 %s{size}\n}}")
    value = START
    for i in range(size):
        value = (value * 3 ^ START * (source[source[source[i]]] + 2)) & MASK
    return value


Case = namedtuple("Case", "size write")
CASES = {
    "blocks": Case(200_000, blocks),
    "instructions": Case(1_000_000, instructions),
    "cases": Case(100_000, cases),
    "casts": Case(1_000_000, casts),
    "globals": Case(100_000, many_globals),
    "live": Case(10_000, live_values),
    "crowd": Case(20_000, crowded_blocks),
    "fields": Case(20_000, fields),
    "nest": Case(20_000, nest),
    "rotation": Case(20_000, rotation),
}


def generate(case: str, size: int, file: TextIO) -> int:
    file.write(FRAME)
    return CASES[case].write(size, lambda text: file.write(text + "\n"))


if __name__ == "__main__":
    with open(sys.argv[3], "w") as output:
        print(generate(sys.argv[1], int(sys.argv[2]), output))
