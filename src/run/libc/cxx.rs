//! The least of a C++ runtime: `new`, static guards and exceptions, by the Itanium ABI. There is no standard library.

use super::*;
use crate::run::fault::{Fault, FaultKind};
use crate::run::machine::Machine;

/// How many bases are searched for a handler's type.
const MAX_BASES: usize = 10_000;

pub const TABLE: Table = &[
    (
        "_Znwm _Znwj _Znam _Znaj _ZnwmRKSt9nothrow_t _ZnwjRKSt9nothrow_t _ZnamRKSt9nothrow_t _ZnajRKSt9nothrow_t",
        |call| {
            let plain = ["_Znam", "_Znaj", "_Znwm", "_Znwj"];
            match call.own_function(&plain[if call.name.starts_with(b"_Zna") { 0 } else { 2 }..])? {
                Some(own) => call.block_from(own, call.args).map(Reply::Pointer),
                None => new(call, 16),
            }
        },
    ),
    ("_ZdlPv _ZdlPvm _ZdlPvj _ZdaPv _ZdaPvm _ZdaPvj", |call| delete(call, ["_ZdaPv", "_ZdlPv"], 1)),
    ("_ZnwmSt11align_val_t _ZnwjSt11align_val_t _ZnamSt11align_val_t _ZnajSt11align_val_t", |call| {
        new(call, call.size(1)?)
    }),
    (
        "_ZdlPvSt11align_val_t _ZdlPvmSt11align_val_t _ZdlPvjSt11align_val_t \
         _ZdaPvSt11align_val_t _ZdaPvmSt11align_val_t _ZdaPvjSt11align_val_t",
        |call| delete(call, ["_ZdaPvSt11align_val_t", "_ZdlPvSt11align_val_t"], 2),
    ),
    ("__cxa_free_exception", |call| stdlib::free(call, Kind::New)),
    ("__cxa_guard_acquire", |call| Ok(Reply::Int((call.get(call.pointer(0)?, 1)? == 0).into()))),
    ("__cxa_guard_release", |call| call.put(call.pointer(0)?, 1, 1).map(|()| Reply::Void)),
    ("__cxa_guard_abort", |_| Ok(Reply::Void)),
    ("__cxa_pure_virtual", |_| {
        Fault::undefined("a pure virtual function is called").on_hardware(FaultKind::ABORT).into()
    }),
    ("_ZSt9terminatev __cxa_call_unexpected", |_| Fault::new(FaultKind::ABORT, "the program terminated").into()),
    ("__cxa_allocate_exception", |call| new(call, 16)),
    ("__cxa_throw", |call| {
        let (object, ty, destructor) = (call.pointer(0)?, call.pointer(1)?, call.pointer(2)?);
        let thrown = Thrown { object, ty, destructor, caught_as: object, handlers: 0, is_flying: true };
        call.library().exceptions.all.insert(object.bits, thrown);
        Err(call.machine.throw(object)?)
    }),
    ("__cxa_rethrow", |call| {
        let Some(&object) = call.library().exceptions.caught.last() else {
            return Fault::new(FaultKind::ABORT, "there is no exception").into();
        };
        call.machine.thrown(object)?.is_flying = true;
        Err(call.machine.throw(object)?)
    }),
    ("_Unwind_Resume", |call| Err(call.machine.unwind(call.pointer(0)?)?)),
    ("__cxa_get_exception_ptr", |call| Ok(Reply::Pointer(call.machine.thrown(call.pointer(0)?)?.caught_as))),
    ("__cxa_begin_catch", |call| {
        let thrown = call.machine.thrown(call.pointer(0)?)?;
        (thrown.handlers, thrown.is_flying) = (thrown.handlers + 1, false);
        let (object, caught_as) = (thrown.object, thrown.caught_as);
        call.library().exceptions.caught.push(object);
        Ok(Reply::Pointer(caught_as))
    }),
    ("__cxa_end_catch", end_catch),
];

struct Thrown {
    object: Slot,
    ty: Slot,
    destructor: Slot,
    /// The part of it that its handler asks for.
    caught_as: Slot,
    handlers: u32,
    is_flying: bool,
}

#[derive(Default)]
pub struct Exceptions {
    /// By address.
    all: HashMap<u64, Thrown>,
    /// That of each handler that is running.
    caught: Vec<Slot>,
}

fn new(call: &mut HostCall, align: u64) -> Flow<Reply> {
    let request = Request { size: call.size(0)?, align, kind: Kind::New, site: call.machine.site(), zeroed: false };
    if !align.is_power_of_two() {
        return Fault::undefined(format!("{align} is no alignment")).into();
    }
    call.memory().allocate(request).map(Reply::Pointer)
}

/// Each form leads to the program's `plain` one, for an array or else for any object, which takes `count` arguments.
fn delete(call: &mut HostCall, plain: [&str; 2], count: usize) -> Flow<Reply> {
    let Some(own) = call.own_function(&plain[usize::from(!call.name.starts_with(b"_Zda"))..])? else {
        return stdlib::free(call, Kind::New);
    };
    let args: Vec<Datum> = [call.args.first(), call.args.last()].into_iter().flatten().take(count).cloned().collect();
    call.machine.call_back(own, &args).map(|_| Reply::Void)
}

fn end_catch(call: &mut HostCall) -> Flow<Reply> {
    let Some(object) = call.library().exceptions.caught.pop() else { return Ok(Reply::Void) };
    let thrown = call.machine.thrown(object)?;
    thrown.handlers = thrown.handlers.saturating_sub(1);
    if thrown.handlers == 0 && !thrown.is_flying {
        let (destructor, site) = (thrown.destructor, call.machine.site());
        call.library().exceptions.all.remove(&object.bits);
        if destructor.bits != 0 {
            call.machine.call_back(destructor, &[Datum::pointer(object)])?;
        }
        call.memory().free(object, Kind::New, site)?;
    }
    Ok(Reply::Void)
}

impl Machine<'_> {
    fn thrown(&mut self, exception: Slot) -> Flow<&mut Thrown> {
        self.library
            .exceptions
            .all
            .get_mut(&exception.bits)
            .ok_or_else(|| Fault::undefined("the pointer is no exception that was thrown").into())
    }

    /// The name of the global that `pointer` is in.
    fn global_name(&self, pointer: Slot) -> &[u8] {
        let is_global = |kind| matches!(kind, Kind::Variable | Kind::Constant | Kind::Missing(_));
        let id =
            self.memory.object_of(pointer).filter(|own| is_global(own.kind)).and_then(|own| own.tag.site().global());
        id.and_then(|id| self.module.name_of(self.module.global(id))).unwrap_or_default()
    }

    /// Whether a handler for the type that is described at `wanted` takes `exception`.
    pub(in crate::run) fn is_caught_as(&mut self, exception: Slot, wanted: u64) -> Flow<bool> {
        let &mut Thrown { mut object, mut ty, .. } = self.thrown(exception)?;
        let (mut wanted, word) = (Slot::of(wanted), self.memory.pointer_bytes);
        // A pointer's handler gets its value. The description of what it points to follows a name and flags.
        let target_of = |ty: Slot| self.global_name(ty).strip_prefix(b"_ZTIP");
        match (target_of(ty), target_of(wanted)) {
            (None, Some(_)) if self.global_name(ty) == b"_ZTIDn" => (ty, object) = (wanted, Slot::ZERO),
            // A handler may add `const`, and may ask for `void`.
            (Some(thrown), Some(asked)) if asked.starts_with(b"K") || !thrown.starts_with(b"K") => {
                object = self.memory.pointer(object)?;
                let pointee = |ty: Slot| self.memory.pointer(ty.plus(3 * word)).ok();
                (ty, wanted) = match asked.strip_prefix(b"K").unwrap_or(asked) {
                    plain if plain == b"v" || plain == thrown => (wanted, wanted),
                    _ => pointee(ty).zip(pointee(wanted)).unwrap_or((ty, wanted)),
                };
            }
            _ => {}
        }
        let mut pending = vec![(ty, object)];
        for _ in 0..MAX_BASES {
            let Some((ty, object)) = pending.pop() else { break };
            if wanted.bits == 0 || wanted.bits == ty.bits {
                self.thrown(exception)?.caught_as = object;
                return Ok(true);
            }
            pending.extend(self.bases(ty, object)?);
        }
        Ok(false)
    }

    /// The public bases of the class that is described at `ty`, each with its place in `object`.
    fn bases(&self, ty: Slot, object: Slot) -> Flow<Vec<(Slot, Slot)>> {
        let (memory, word) = (&self.memory, self.memory.pointer_bytes);
        let number = |place: Slot, size: u64| {
            memory.word(place, size).map(|own| crate::run::host::signed(own.bits, size as u32 * 8))
        };
        match memory.pointer(ty).map_or(&[][..], |table| self.global_name(table)) {
            b"_ZTVN10__cxxabiv120__si_class_type_infoE" => Ok(vec![(memory.pointer(ty.plus(2 * word))?, object)]),
            b"_ZTVN10__cxxabiv121__vmi_class_type_infoE" => {
                let mut bases = Vec::new();
                for index in 0..number(ty.plus(2 * word + 4), 4)? as u64 {
                    let entry = ty.plus(2 * word + 8 + 2 * word * index);
                    let flags = number(entry.plus(word), word)?;
                    let (is_virtual, is_public, offset) = (flags & 1 != 0, flags & 2 != 0, (flags >> 8) as u64);
                    let place = match object.bits {
                        0 => object,
                        _ if is_virtual => object.plus(number(memory.pointer(object)?.plus(offset), word)? as u64),
                        _ => object.plus(offset),
                    };
                    bases.extend(is_public.then_some((memory.pointer(entry)?, place)));
                }
                Ok(bases)
            }
            _ => Ok(Vec::new()),
        }
    }
}
