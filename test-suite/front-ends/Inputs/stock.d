// Classes, exceptions, ranges, closures, associative arrays, `real`, variadics, threads and fibers.
import core.atomic, core.thread, core.vararg;
import std.algorithm, std.array, std.conv, std.math, std.range, std.stdio;

interface Priced {
    double price() const;
}

class Part : Priced {
    string name;
    double cost;

    this(string name, double cost) {
        this.name = name;
        this.cost = cost;
    }

    double price() const { return cost; }
    override string toString() const { return name ~ "@" ~ price.to!string; }
}

class Kit : Part {
    Part[] parts;

    this(string name, Part[] parts...) {
        super(name, 0.5);
        this.parts = parts.dup;
    }

    override double price() const { return cost + parts.map!(part => part.price).sum; }
}

class Shortage : Exception {
    this(string what) { super("no " ~ what); }
}

struct Ticket {
    int number;
    ~this() { writeln("ticket ", number, " closed"); }
}

struct Pair {
    long whole;
    float part;

    Pair opBinary(string op)(Pair other) const {
        return Pair(mixin("whole" ~ op ~ "other.whole"), mixin("part" ~ op ~ "other.part"));
    }
}

int withdraw(ref int[string] shelf, string name) {
    auto ticket = Ticket(cast(int) name.length);
    scope (failure) writeln("could not take ", name);
    if (shelf.get(name, 0) == 0)
        throw new Shortage(name);
    return --shelf[name];
}

int delegate() counter(int step) {
    int total;
    return () => total += step;
}

double mixedSum(...) {
    double total = 0;
    foreach (type; _arguments)
        total += type == typeid(int) ? va_arg!int(_argptr) : va_arg!double(_argptr);
    return total;
}

int perThread = 5;
shared long everyone;

void main() {
    auto bolt = new Part("bolt", 0.25);
    Part[] parts = [new Kit("shelf", bolt, bolt, new Part("board", 12)), bolt, new Part("glue", 3.5)];
    writeln(parts.sort!((a, b) => a.price < b.price), " ", parts.count!(part => cast(Kit) part !is null));

    int[string] shelf = ["bolt": 1, "board": 4];
    foreach (name; ["bolt", "board", "bolt"]) {
        try
            writeln(withdraw(shelf, name));
        catch (Shortage shortage)
            writeln(shortage.msg);
        finally
            writeln("next");
    }

    auto next = counter(7);
    writeln(generate!(() => next()).take(5).array, iota(1, 60).filter!(n => n % 7 == 3).chunks(3));
    writeln(Pair(3, 1.5) * Pair(-4, 0.25) + Pair(1L << 40, 2), " ", mixedSum(1, 2.5, 3, 0.125));
    real third = parts.length / 9.0L;
    writefln("%.18f %.6f %d", third, sqrt(third) + exp(third), lround(third * 1000));
    int[16] squares = iota(16).map!(n => n * n).array;
    squares[] = squares[] * 3 - 1;
    writeln(squares[12 .. $], "Grüße".retro);

    auto worker = new Thread({ perThread += 10; everyone.atomicOp!"+="(perThread); });
    worker.start().join();
    auto fiber = new Fiber({ foreach (n; 0 .. 3) { everyone.atomicOp!"*="(2); Fiber.yield(); } });
    while (fiber.state != Fiber.State.TERM)
        fiber.call();
    writeln(perThread, " ", everyone.atomicLoad);
}
