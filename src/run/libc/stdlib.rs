//! The heap, sorting, random numbers, the environment, `setjmp`, and the ways to end.

use std::collections::VecDeque;

use super::*;
use crate::ir::Type;
use crate::run::fault::{Fault, FaultKind, Halt};
use crate::run::host::signed;
use crate::run::memory::Intent;
use crate::run::value::{Slots, limbs, mask, scalars_of};

/// What `malloc` aligns to.
const ALIGN: u64 = 16;

pub const TABLE: Table = &[
    ("malloc", |call| allocate(call, call.size(0)?, ALIGN, false).map(Reply::Pointer)),
    ("calloc", |call| allocate(call, call.size(0)?.saturating_mul(call.size(1)?), ALIGN, true).map(Reply::Pointer)),
    ("aligned_alloc memalign", |call| allocate(call, call.size(1)?, call.size(0)?, false).map(Reply::Pointer)),
    ("posix_memalign", |call| {
        let (place, align) = (call.pointer(0)?, call.size(1)?);
        match allocate(call, call.size(2)?, align, false)? {
            Slot::ZERO => Ok(Reply::Int(call.errno()?.into())),
            block => call.memory().set_pointer(place, block).map(|()| Reply::Int(0)),
        }
    }),
    ("realloc", |call| reallocate(call, call.pointer(0)?, call.size(1)?).map(Reply::Pointer)),
    ("reallocarray", |call| {
        reallocate(call, call.pointer(0)?, call.size(1)?.saturating_mul(call.size(2)?)).map(Reply::Pointer)
    }),
    ("free", |call| free(call, Kind::Heap)),
    ("abs", |call| Ok(Reply::Int(call.int(0)?.wrapping_abs().into()))),
    ("labs llabs imaxabs", |call| Ok(Reply::Int(call.long(0)?.wrapping_abs()))),
    ("div", |call| divide(call, 4)),
    ("ldiv", |call| divide(call, call.long_bytes())),
    ("lldiv imaxdiv", |call| divide(call, 8)),
    ("rand random", |call| Ok(Reply::Int(call.library().random.next().into()))),
    ("srand srandom", |call| {
        call.library().random = Random::new(call.int(0)?);
        Ok(Reply::Void)
    }),
    ("qsort", sort),
    ("bsearch", search),
    ("getenv secure_getenv", |call| {
        let (name, environment) = ([call.string(0)?, b"="].concat(), &call.machine.options.environment);
        let Some(index) = environment.iter().rposition(|entry| entry.starts_with(&name)) else {
            return Ok(Reply::NULL);
        };
        let place = call.library().environment.plus(index as u64 * call.memory().pointer_bytes);
        Ok(Reply::Pointer(call.memory().pointer(place)?.plus(name.len() as u64)))
    }),
    ("setlocale", |call| {
        let is_ours = call.pointer(1)?.bits == 0 || matches!(call.string(1)?, b"" | b"C" | b"POSIX");
        if is_ours { call.static_text("C") } else { Ok(Reply::NULL) }
    }),
    ("localeconv", |call| {
        // Ten strings, of which the first is the decimal point, and then numbers that all say "not given".
        call.cached("locale", |memory| {
            let (texts, size) = (object(memory, b".\0")?, memory.pointer_bytes);
            let locale = object(memory, &vec![i8::MAX as u8; 10 * size as usize + 16])?;
            (0..10)
                .try_for_each(|index| memory.set_pointer(locale.plus(index * size), texts.plus(index.min(1))))
                .map(|()| locale)
        })
    }),
    ("setjmp _setjmp sigsetjmp __sigsetjmp", |call| call.machine.set_jump(call.pointer(0)?).map(|()| Reply::Int(0))),
    ("longjmp _longjmp siglongjmp", |call| Err(call.machine.long_jump(call.pointer(0)?, call.int(1)?)?)),
    ("atexit", |call| at_exit(call, Vec::new())),
    ("__cxa_atexit __cxa_thread_atexit", |call| at_exit(call, vec![Datum::pointer(call.pointer(1)?)])),
    ("exit", |call| call.machine.exit(call.int(0)?).map(|never| match never {})),
    ("_exit _Exit quick_exit", |call| Err(Halt::Exit(call.int(0)?))),
    ("abort", |_| Fault::new(FaultKind::ABORT, "the program aborted").into()),
    ("__assert_fail _assert", |call| failed_assertion(call, [0, 1, 2])),
    ("__assert_rtn", |call| failed_assertion(call, [3, 1, 2])),
];

/// Null for a size that no C library would try, or an alignment that is none.
fn allocate(call: &mut HostCall, size: u64, align: u64, zeroed: bool) -> Flow<Slot> {
    if !align.is_power_of_two() {
        return call.set_errno(errno::INVALID).map(|()| Slot::ZERO);
    }
    let Some(request) = request(call, size)? else { return Ok(Slot::ZERO) };
    call.memory().allocate(Request { align, zeroed, ..request })
}

fn request(call: &mut HostCall, size: u64) -> Flow<Option<Request>> {
    if size > mask((call.memory().pointer_bytes as u32 * 8 - 1).min(40)) {
        return call.set_errno(errno::NO_MEMORY).map(|()| None);
    }
    Ok(Some(Request { size, align: ALIGN, kind: Kind::Heap, site: call.machine.site(), zeroed: false }))
}

pub fn reallocate(call: &mut HostCall, old: Slot, size: u64) -> Flow<Slot> {
    let Some(request) = request(call, size)? else { return Ok(Slot::ZERO) };
    match (old.bits, size) {
        (0, _) => call.memory().allocate(request),
        (_, 0) => call.memory().free(old, Kind::Heap, request.site).map(|()| Slot::ZERO),
        _ => call.memory().resize(old, request),
    }
}

pub fn free(call: &mut HostCall, kind: Kind) -> Flow<Reply> {
    let (block, site) = (call.pointer(0)?, call.machine.site());
    if block.bits != 0 {
        call.memory().free(block, kind, site)?;
    }
    Ok(Reply::Void)
}

/// Gives a struct of two numbers of `size` bytes: through a first argument, or else as whatever type the ABI makes it.
fn divide(call: &mut HostCall, size: u64) -> Flow<Reply> {
    let (first, types, site) =
        (usize::from(call.result == Type::VOID), &call.machine.module.types, call.machine.site());
    let (dividend, divisor) = (call.long(first)?, call.long(first + 1)?);
    let quotient =
        dividend.checked_div(divisor).filter(|&quotient| signed(quotient as u64, 8 * size as u32) == quotient);
    let Some(quotient) = quotient else {
        return Fault::undefined(format!("{dividend} is divided by {divisor}"))
            .on_hardware(FaultKind::ARITHMETIC)
            .into();
    };
    let own = call.memory().allocate(Request { size: 2 * size, align: 1, kind: Kind::Stack, site, zeroed: false })?;
    let place = if first == 1 { call.pointer(0)? } else { own };
    call.put(place, size, quotient)?;
    call.put(place.plus(size), size, dividend % divisor)?;
    let count = scalars_of(types, call.result).into_iter().map(|ty| limbs(types.layout().scalar_bits(ty))).sum();
    let mut slots = Slots::from_elem(Slot::ZERO, count);
    if count > 0 {
        call.machine.memory.load(types, own, call.result, 1, &mut slots)?;
    }
    call.memory().release(own.tag, site);
    Ok(Reply::Value(slots))
}

fn at_exit(call: &mut HostCall, args: Vec<Datum>) -> Flow<Reply> {
    /// As many as C promises would be 32.
    const MAX_HANDLERS: usize = 1 << 20;
    let (function, handlers) = (call.pointer(0)?, &mut call.library().exit_handlers);
    Ok(Reply::Int(if handlers.len() < MAX_HANDLERS {
        handlers.push(Handler { function, args });
        0
    } else {
        -1
    }))
}

/// The indices are those of the arguments that hold the condition, the file and the line.
fn failed_assertion(call: &mut HostCall, [condition, file, line]: [usize; 3]) -> Flow<Reply> {
    let (condition, file) =
        (String::from_utf8_lossy(call.string(condition)?), String::from_utf8_lossy(call.string(file)?));
    Fault::new(FaultKind::ABORT, format!("{file}:{}: the assertion `{condition}` failed", call.int(line)?)).into()
}

/// What the program's `function` says of the order of two elements.
fn order(call: &mut HostCall, function: Slot, one: Slot, other: Slot) -> Flow<i64> {
    let result = call.machine.call_back(function, &[Datum::pointer(one), Datum::pointer(other)])?;
    let (slot, width) = call.word_of(&result, || "the comparison's result".into(), "an integer")?;
    Ok(signed(crate::run::fault::known(slot, "the comparison's result")?, width))
}

/// A merge sort, like glibc's, so that equal elements keep their order.
fn sort(call: &mut HostCall) -> Flow<Reply> {
    let (array, count, size, function) = (call.pointer(0)?, call.size(1)?, call.size(2)?, call.pointer(3)?);
    let total = call.memory().locate(array, count.saturating_mul(size), 1, Intent::Write)?.len() as u64;
    let mut indices: Vec<u32> = (0..if total == 0 { 0 } else { count as u32 }).collect();
    let element = |index: u32| array.plus(u64::from(index) * size);
    merge_sort(&mut indices, &mut |one, other| Ok(order(call, function, element(one), element(other))? <= 0))?;
    let (site, memory) = (call.machine.site(), call.memory());
    let copy = memory.allocate(Request { size: total, align: ALIGN, kind: Kind::Stack, site, zeroed: false })?;
    memory.copy(copy, array, total)?;
    (0..).zip(indices).try_for_each(|(to, from)| memory.copy(element(to), copy.plus(u64::from(from) * size), size))?;
    memory.release(copy.tag, site);
    Ok(Reply::Void)
}

/// The standard library's sorts cannot stop at a fault, and may panic if the order is not a total one.
fn merge_sort(items: &mut [u32], is_ordered: &mut impl FnMut(u32, u32) -> Flow<bool>) -> Flow<()> {
    if items.len() < 2 {
        return Ok(());
    }
    let (mut next, mut right) = (0, items.len() / 2);
    merge_sort(&mut items[..right], is_ordered)?;
    merge_sort(&mut items[right..], is_ordered)?;
    let first_half = items[..right].to_vec();
    for left in first_half {
        while right < items.len() && !is_ordered(left, items[right])? {
            items[next] = items[right];
            (next, right) = (next + 1, right + 1);
        }
        items[next] = left;
        next += 1;
    }
    Ok(())
}

fn search(call: &mut HostCall) -> Flow<Reply> {
    let (key, array, size, function) = (call.pointer(0)?, call.pointer(1)?, call.size(3)?, call.pointer(4)?);
    let mut range = 0..call.size(2)?;
    while !range.is_empty() {
        let middle = range.start.midpoint(range.end);
        let element = array.plus(middle.wrapping_mul(size));
        match order(call, function, key, element)? {
            0 => return Ok(Reply::Pointer(element)),
            ..0 => range.end = middle,
            _ => range.start = middle + 1,
        }
    }
    Ok(Reply::NULL)
}

/// glibc's sequence: each number is the sum of the 31st and the 3rd before it.
pub struct Random(VecDeque<u32>);

impl Random {
    pub fn new(seed: i32) -> Random {
        let next = |&word: &i32| Some((16807 * i64::from(word)).rem_euclid(i32::MAX.into()) as i32);
        let words = std::iter::successors(Some(if seed == 0 { 1 } else { seed }), next).map(|word| word as u32);
        let mut random = Random(words.take(31).collect());
        random.0.rotate_left(3);
        (0..310).for_each(|_| _ = random.next());
        random
    }

    fn next(&mut self) -> u32 {
        let sum = self.0[0].wrapping_add(self.0[28]);
        self.0.pop_front();
        self.0.push_back(sum);
        sum >> 1
    }
}
