//! The checks of what reads or writes memory.

use super::Linter;
use super::values::{Known, Object, declared_callee};
use crate::diagnostic::Diagnostic;
use crate::ir::*;
use crate::opt::memory::Address;
use crate::text::global_text;

/// Further from null than this, an offset is taken for an address that is meant.
const NULL_PAGE: i32 = 4096;

/// One range of memory that an instruction touches.
struct Touch {
    pointer: Value,
    bytes: u64,
    align: Align,
    writes: bool,
}

fn bytes(count: u64) -> String {
    format!("{count} byte{}", if count == 1 { "" } else { "s" })
}

impl Linter<'_> {
    /// A load, a store or an atomic operation.
    pub(super) fn access(&self, inst: Inst) -> Option<Diagnostic> {
        let editor = self.editor;
        let (access, pointer, ty, writes) = match (editor[inst].op, editor.operands(inst)) {
            (Op::Load(access), &[pointer]) => (access, pointer, editor[inst].ty, false),
            // LLVM's passes write `unreachable` in this way where they may not change the control flow.
            (Op::Store(_), &[value, pointer])
                if editor.type_of(value) == Type::I1 && editor.constant(pointer) == Some(&Constant::Poison) =>
            {
                return None;
            }
            (Op::Store(access), &[value, pointer])
            | (Op::AtomicRmw(_, access) | Op::CmpXchg { access, .. }, &[pointer, value, ..]) => {
                (access, pointer, editor.type_of(value), true)
            }
            _ => return None,
        };
        (!editor.module.types.holds_scalable(ty)).then_some(())?;
        let (bytes, align) = (self.sizes.store_size(ty), access.align.unwrap_or_else(|| self.sizes.align(ty)));
        // A vectoriser gives even a loop over a tiny array a version for many turns, behind a test that never passes.
        if let Known::Pointer(object, _) = self.values.get(pointer)
            && ty.is_vector()
            && editor.block_of(inst) != Some(editor.entry())
            && self.values.size(object).is_some_and(|size| size < bytes)
        {
            return None;
        }
        self.touch(inst, Touch { pointer, bytes, align, writes })
    }

    /// A call of `memcpy`, `memmove` or `memset`, as an intrinsic or the C library's, with a known length.
    pub(super) fn block_operation(&self, call: Inst) -> Option<Diagnostic> {
        let (editor, module) = (self.editor, self.editor.module);
        let intrinsic = editor.intrinsic(module, call);
        let (reads, must_be_apart) = match (intrinsic, declared_callee(editor.facts(), call)?) {
            (Some(Intrinsic::Memcpy | Intrinsic::MemcpyInline), _) | (None, b"memcpy") => (true, true),
            (Some(Intrinsic::Memmove), _) | (None, b"memmove") => (true, false),
            (Some(Intrinsic::Memset | Intrinsic::MemsetInline), _) | (None, b"memset") => (false, false),
            _ => return None,
        };
        let &[to, from, length, ..] = editor.call_args(call) else { return None };
        let length = self.values.get(length).to_u64()?;
        let touch = |index: usize, pointer: Value| {
            let align = module.attr_align(editor.attrs_of_args(call)[index], AttrKind::Align).unwrap_or_default();
            let touch = Touch { pointer, bytes: length, align, writes: index == 0 };
            editor.type_of(pointer).is_ptr().then(|| self.touch(call, touch))?
        };
        touch(0, to).or_else(|| reads.then(|| touch(1, from))?).or_else(|| {
            // A block may be copied onto itself, as an assignment of a struct does.
            let distance =
                self.distance(to, from).filter(|distance| must_be_apart && (1..length).contains(distance))?;
            let what = format!("this `memcpy` of {} has its ends only {} apart", bytes(length), bytes(distance));
            Some(self.undefined(call, what).note("`memmove` copies blocks that overlap"))
        })
    }

    /// How far apart two pointers into one object are.
    fn distance(&self, one: Value, other: Value) -> Option<u64> {
        let facts = self.editor.facts();
        match (self.values.get(one), self.values.get(other)) {
            (Known::Pointer(first, Some(left)), Known::Pointer(second, Some(right))) if first == second => {
                Some(left.abs_diff(right).into())
            }
            _ => Some(Address::of(facts, one).distance_from(&Address::of(facts, other))?.unsigned_abs()),
        }
    }

    fn touch(&self, inst: Inst, Touch { pointer, bytes: count, align, writes }: Touch) -> Option<Diagnostic> {
        let verb = if writes { "writes" } else { "reads" };
        let (object, offset) = match self.values.get(pointer) {
            _ if count == 0 => return None,
            Known::Pointer(object, offset) => (object, offset),
            other => return Some(self.undefined(inst, format!("this {verb} through {}", other.filler()?))),
        };
        let (name, size) = (self.name(object), self.values.size(object));
        let what = match object {
            // A volatile access may reach a device, or be meant to trap.
            Object::Null => {
                let is_plain = !self.editor[inst].flags.contains(Flags::VOLATILE);
                let is_near = (0..NULL_PAGE).contains(&offset?);
                (is_plain && is_near && self.null_is_invalid(self.editor.type_of(pointer))).then_some(())?;
                format!("this {verb} through a null pointer")
            }
            Object::Global(id) if writes && let Some(noun) = self.unwritable(id) => {
                format!("this writes to {name}, which is {noun}")
            }
            _ if let Some(size) = size.filter(|&size| !fits(offset, count, size)) => {
                let place = offset.map(|offset| format!("at offset {offset} ")).unwrap_or_default();
                format!("this {verb} {} {place}of {name}, which has {}", bytes(count), bytes(size))
            }
            _ => {
                let (offset, certain) = (offset?, align.min(self.values.align(object)));
                (i64::from(offset) % certain.bytes() as i64 != 0).then_some(())?;
                format!("this {verb} at offset {offset} of {name}, which is not aligned to {}", bytes(align.bytes()))
            }
        };
        Some(self.pointing_at(object, self.undefined(inst, what)))
    }

    fn unwritable(&self, id: GlobalId) -> Option<&'static str> {
        match &self.editor.module.global(id).kind {
            GlobalKind::Function(_) => Some("a function"),
            GlobalKind::Variable(variable) if variable.constant => Some("a constant"),
            _ => None,
        }
    }

    /// What a message calls `object`.
    pub(super) fn name(&self, object: Object) -> String {
        match object {
            Object::Null => "null".into(),
            Object::Slot(_) => "a stack slot".into(),
            Object::Heap(_) => "a heap block".into(),
            Object::Global(id) => format!("`{}`", global_text(self.editor.module, id)),
        }
    }

    /// Adds to `warning` where `object` comes from.
    pub(super) fn pointing_at(&self, object: Object, warning: Diagnostic) -> Diagnostic {
        match object {
            Object::Null => warning,
            Object::Slot(inst) | Object::Heap(inst) => warning.related(self.span(inst), "allocated here"),
            Object::Global(id) => warning.related(self.editor.module.global(id).span, "declared here"),
        }
    }
}

/// Whether `count` bytes at `offset`, or at some offset if that is unknown, are within `size`.
fn fits(offset: Option<i32>, count: u64, size: u64) -> bool {
    u64::try_from(offset.unwrap_or(0)).is_ok_and(|start| start.saturating_add(count) <= size)
}
