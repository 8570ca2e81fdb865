//! Error unions, tagged unions, packed structs, odd widths, vectors, hashing and containers.

const std = @import("std");

extern "c" fn puts(text: [*:0]const u8) c_int;

fn say(comptime format: []const u8, args: anytype) void {
    var buffer: [256]u8 = undefined;
    _ = puts((std.fmt.bufPrintZ(&buffer, format, args) catch unreachable).ptr);
}

/// The value, which the compiler cannot know.
fn hidden(comptime T: type, value: T) T {
    var copy = value;
    return @as(*volatile T, &copy).*;
}

const Op = union(enum) { push: i32, add, multiply, divide, repeat: struct { times: u8, back: u8 } };
const Fault = error{ Underflow, DivisionByZero, Overflow };

const Machine = struct {
    stack: [8]i32 = undefined,
    depth: usize = 0,

    fn pop(self: *Machine) Fault!i32 {
        if (self.depth == 0) return error.Underflow;
        self.depth -= 1;
        return self.stack[self.depth];
    }

    fn run(self: *Machine, code: []const Op) Fault!i32 {
        errdefer say("stopped at depth {d}", .{self.depth});
        var turns: u8 = 0;
        var next: usize = 0;
        while (next < code.len) : (next += 1) {
            const value = switch (code[next]) {
                .push => |number| number,
                .add => try self.pop() +| try self.pop(),
                .multiply => try std.math.mul(i32, try self.pop(), try self.pop()),
                .divide => try std.math.divFloor(i32, try self.pop(), try self.pop()),
                .repeat => |loop| {
                    turns += 1;
                    if (turns < loop.times) next -= loop.back + 1;
                    continue;
                },
            };
            self.stack[self.depth] = value;
            self.depth += 1;
        }
        return self.pop();
    }
};

const Header = packed struct(u24) { version: u3, urgent: bool, length: u13, offset: i7 };

fn collatz(n: u64, steps: u32) u32 {
    if (n == 1) return steps;
    return collatz(if (n % 2 == 0) n / 2 else 3 * n + 1, steps + 1);
}

fn countWords(allocator: std.mem.Allocator, text: []const u8) !void {
    var counts = std.StringHashMap(u32).init(allocator);
    defer counts.deinit();
    var words = std.mem.tokenizeAny(u8, text, " ,.");
    while (words.next()) |word| {
        const entry = try counts.getOrPutValue(word, 0);
        entry.value_ptr.* += 1;
    }
    const numbers = try allocator.alloc(u32, counts.count());
    defer allocator.free(numbers);
    var values = counts.valueIterator();
    for (numbers) |*number| number.* = values.next().?.*;
    std.mem.sort(u32, numbers, {}, std.sort.desc(u32));
    say("{any} {?d}", .{ numbers, std.mem.indexOf(u8, text, "question") });
}

export fn main() c_int {
    const programs = [_][]const Op{
        &.{ .{ .push = 3 }, .{ .push = 7 }, .multiply, .{ .repeat = .{ .times = 5, .back = 2 } } },
        &.{ .{ .push = 3 }, .{ .push = 700 }, .multiply, .{ .repeat = .{ .times = 9, .back = 2 } } },
        &.{ .{ .push = 0 }, .{ .push = 1 }, .divide },
        &.{ .{ .push = 1 }, .add },
    };
    for (programs) |code| {
        var machine = Machine{};
        if (machine.run(code)) |value| say("{d}", .{value}) else |fault| say("{s}", .{@errorName(fault)});
    }
    const header: Header = @bitCast(hidden(u24, 0xd2_5a_6d));
    say("{d} {} {d} {d}", .{ header.version, header.urgent, header.length, header.offset });
    const wide = hidden(u100, 1 << 90) / hidden(u100, 1_000_003);
    say("{d} {d} {x}", .{ wide, @popCount(wide), @byteSwap(@as(u48, @truncate(wide))) });

    const ramp = std.simd.iota(i16, 8) * @as(@Vector(8, i16), @splat(hidden(i16, -1234)));
    const mixed = @select(i16, ramp < std.simd.reverseOrder(ramp), ramp, ~ramp);
    say("{any} {d}", .{ mixed, @reduce(.Max, mixed) });
    say("{d:.5} {e}", .{ @sqrt(hidden(f64, 2)) * @floor(hidden(f64, 10.5)), hidden(f32, 1.5e-7) });
    say("{d} {x}", .{ collatz(hidden(u64, 837799), 0), std.hash.Crc32.hash("The quick brown fox") });
    countWords(std.heap.c_allocator, "to be, or not to be, that is the question. to ask it") catch return 1;
    return 0;
}
