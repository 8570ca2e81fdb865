//! Intrinsics that plain IR can spell out, and that few programs use.
//!
//! The legaliser does not know them, and no other code pays to look for them. A function that it refuses comes here,
//! and is compiled again if it calls any. Each rewrite checks only as much of the types as it needs to make its
//! instructions, and the verifier then judges those.

mod fixed;
mod lanes;
mod old_x86;
mod predicated;

use crate::diagnostic::Diagnostic;
use crate::edit::{Editor, Emitter};
use crate::ir::*;
use crate::verify::verify_function;

/// Some rewrites make a few instructions for each lane, or for each pair of lanes.
const MAX_LANES: u32 = 1024;

/// A copy of `function` with such calls spelled out. If it has none, `refusal` stands, or a clearer error.
#[cold]
pub fn rewritten(module: &Module, function: &Function, refusal: Diagnostic) -> Result<Function, Diagnostic> {
    let named = |inst: Inst| {
        let name = module.name_of(module.global(function.callee(inst)?))?.strip_prefix(b"llvm.")?;
        Some((inst, str::from_utf8(name).ok()?))
    };
    let calls: Vec<(Inst, &str)> = function.all_insts().filter_map(named).collect();
    if let Some(&(call, name)) = calls.iter().find(|(_, name)| name.starts_with("coro.")) {
        let error =
            Diagnostic::error(function[call].span, format!("cannot compile the coroutine intrinsic `llvm.{name}`"));
        return Err(
            error.note("LLVM's coroutine passes lower these: run `opt -O0` on the module, or let clang run its passes")
        );
    }
    let (mut copy, mut is_changed) = (function.clone(), false);
    let mut editor = Editor::new(module, &mut copy);
    for &(call, name) in calls.iter().filter(|&&(call, _)| matches!(function[call].op, Op::Call(_))) {
        let (ty, args) = (editor[call].ty, editor.call_args(call).to_vec());
        let fits = |ty: Type| !ty.is_scalable() && ty.vector_len().is_none_or(|len| len <= MAX_LANES);
        if !fits(ty) || !args.iter().all(|&arg| fits(editor.type_of(arg))) {
            continue;
        }
        let mut rewriter = Rewriter { call, ty, out: editor.before(call) };
        if let Some(result) =
            rewriter.any(stem(name), &args).filter(|&result| ty == Type::VOID || editor.type_of(result) == ty)
        {
            editor.replace(call, result);
            is_changed = true;
        }
    }
    if !is_changed {
        return Err(refusal);
    }
    let Some(mistake) = verify_function(module, &copy).into_iter().find(Diagnostic::is_error) else { return Ok(copy) };
    let start = mistake.span().map(|span| span.start);
    Err(match calls.iter().rfind(|&&(call, _)| Some(function[call].span.start) <= start) {
        Some(&(call, name)) => {
            Diagnostic::error(function[call].span, format!("cannot compile `llvm.{name}` with these types"))
        }
        None => refusal,
    })
}

/// An intrinsic's name without its type suffixes.
fn stem(name: &str) -> &str {
    let is_type = |part: &str| {
        let size = part.strip_prefix("bf").or_else(|| part.strip_prefix(['f', 'i', 'p', 'v']));
        size.is_some_and(|size| size.starts_with(|first: char| first.is_ascii_digit()))
    };
    let length: usize = name.split('.').take_while(|part| !is_type(part)).map(|part| part.len() + 1).sum();
    &name[..length.saturating_sub(1)]
}

/// Spells out one call. A method that gives `None` does not know the name, or not with these arguments. For a call with
/// no result, it may give any value.
struct Rewriter<'e, 'f> {
    out: Emitter<'e, 'f>,
    call: Inst,
    ty: Type,
}

impl Rewriter<'_, '_> {
    fn any(&mut self, name: &str, args: &[Value]) -> Option<Value> {
        const HALF: Type = Type::float(FloatType::Half);
        let name = name.strip_prefix("experimental.").unwrap_or(name);
        Some(match (name, args) {
            ("convert.to.fp16", &[value]) => {
                let half = self.cast(CastOp::FpTrunc, value, HALF);
                self.cast(CastOp::BitCast, half, self.ty)
            }
            ("convert.from.fp16", &[bits]) => {
                let half = self.cast(CastOp::BitCast, bits, HALF);
                self.cast(CastOp::FpExt, half, self.ty)
            }
            // No collector that irc serves has barriers.
            ("gcread", &[_, place]) => self.out.load(self.ty, place, None).into(),
            ("gcwrite", &[value, _, place]) => self.out.store(value, place, None).into(),
            // The IR that has this also has its own check of the slot.
            ("stackprotector", &[secret, slot]) => {
                self.out.instruction(Op::Store(Access::default()), Flags::VOLATILE, Type::VOID, &[secret, slot]).into()
            }
            ("stackprotectorcheck", &[guard]) if self.ty == Type::VOID => guard,
            // Only a pass over the whole program could tell otherwise, and llc gives the same answer.
            ("type.test" | "public.type.test", [_, _]) | ("widenable.condition", []) => self.int(Type::I1, 1)?,
            _ if let Some(name) = name.strip_prefix("x86.") => self.old_x86(name, args)?,
            _ if let Some(name) = name.strip_prefix("vp.") => self.predicated(name, args)?,
            _ => self.fixed_point(name, args).or_else(|| self.on_lanes(name, args))?,
        })
    }

    fn type_of(&self, value: Value) -> Type {
        self.out.editor.type_of(value)
    }

    fn len(&self, vector: Value) -> Option<u32> {
        self.type_of(vector).vector_len()
    }

    fn immediate(&self, value: Value) -> Option<u32> {
        self.out.editor.as_int(value)?.to_u64()?.try_into().ok()
    }

    /// A constant, in each lane if `ty` has lanes.
    fn int(&mut self, ty: Type, value: i128) -> Option<Value> {
        ty.int_bits().map(|_| self.out.editor.int(ty, value))
    }

    fn op(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        self.out.instruction(op, Flags::empty(), ty, operands).into()
    }

    fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        self.op(Op::Binary(op), self.type_of(left), &[left, right])
    }

    fn binary_int(&mut self, op: BinaryOp, left: Value, right: i128) -> Option<Value> {
        let right = self.int(self.type_of(left), right)?;
        Some(self.binary(op, left, right))
    }

    fn compare(&mut self, predicate: IntPredicate, left: Value, right: Value) -> Value {
        self.op(Op::ICmp(predicate), self.type_of(left).with_scalar(Type::I1), &[left, right])
    }

    fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.op(Op::Select, self.type_of(if_true), &[condition, if_true, if_false])
    }

    fn cast(&mut self, op: CastOp, value: Value, ty: Type) -> Value {
        if self.type_of(value) == ty { value } else { self.op(Op::Cast(op), ty, &[value]) }
    }

    /// An integer or its lanes, truncated to `ty` or extended to it by `extension`.
    fn resize(&mut self, extension: CastOp, value: Value, ty: Type) -> Value {
        self.cast(if ty.int_bits() < self.type_of(value).int_bits() { CastOp::Trunc } else { extension }, value, ty)
    }

    /// Calls an intrinsic that the legaliser knows. The callee is declared for this one type, and is listed nowhere.
    fn intrinsic(&mut self, intrinsic: Intrinsic, ty: Type, args: &[Value]) -> Value {
        self.call_named(intrinsic.name(), ty, args)
    }

    fn call_named(&mut self, name: &str, ty: Type, args: &[Value]) -> Value {
        let (module, params) = (self.out.editor.module, args.iter().map(|&arg| self.type_of(arg)).collect::<Vec<_>>());
        let signature = module.types.function(ty, &params, false);
        let callee = module.imply_intrinsic(module.symbols.intern(format!("llvm.{name}").as_bytes()), signature);
        let callee = self.out.editor.pool().intern(Type::PTR, Constant::Global(callee)).into();
        let site = self.out.editor.plain_call_site(signature, args.len());
        self.op(Op::Call(site), ty, &[&[callee], args].concat())
    }

    fn poison(&mut self, ty: Type) -> Value {
        self.out.editor.pool().intern(ty, Constant::Poison).into()
    }

    /// The constant vector of these integers, each of type `element`.
    fn numbers(&mut self, element: Type, numbers: impl Iterator<Item = u32>) -> Option<Value> {
        let lanes: Vec<Const> =
            numbers.map(|number| self.int(element, number.into())?.as_const()).collect::<Option<_>>()?;
        let ty = (element.is_int() && !lanes.is_empty()).then(|| Type::vector(element, lanes.len() as u32))?;
        Some(self.out.editor.pool().aggregate(ty, &lanes).into())
    }

    /// The `len` lanes that `source` picks for each, from those of `first` and then `second`.
    fn shuffle(&mut self, first: Value, second: Value, len: u32, source: impl Fn(u32) -> u32) -> Option<Value> {
        self.len(first)?;
        let mask = self.numbers(Type::I32, (0..len).map(source))?;
        Some(self.op(Op::ShuffleVector, Type::vector(self.type_of(first).scalar(), len), &[first, second, mask]))
    }

    fn lane(&mut self, vector: Value, index: u32) -> Value {
        let index = self.out.editor.int(Type::I32, index.into());
        self.op(Op::ExtractElement, self.type_of(vector).scalar(), &[vector, index])
    }

    fn with_first_lane(&mut self, vector: Value, lane: Value) -> Value {
        let first = self.out.editor.int(Type::I32, 0);
        self.op(Op::InsertElement, self.type_of(vector), &[vector, lane, first])
    }

    fn splat(&mut self, scalar: Value, len: u32) -> Option<Value> {
        let ty = Some(self.type_of(scalar)).filter(|ty| ty.is_int() || ty.is_float() || ty.is_ptr())?;
        let empty = self.poison(Type::vector(ty, len));
        let first = self.with_first_lane(empty, scalar);
        self.shuffle(first, first, len, |_| 0)
    }
}
