//! What each integer and pointer is on every run, and which blocks can run at all.
//!
//! This is conditional constant propagation in which a pointer is an object and an offset. Every value starts as
//! [`Known::Nothing`] and only widens, and a block counts only once an edge into it can be taken.

use cranelift_entity::{EntitySet, SecondaryMap};
use hashbrown::HashSet;
use smallvec::SmallVec;

use crate::analysis::{Facts, Graph, OffsetStep};
use crate::ir::*;
use crate::opt::limits;

/// What a pointer points into.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Object {
    Null,
    Slot(Inst),
    Global(GlobalId),
    /// What this call of `malloc`, `calloc` or `realloc` gave, which may be null.
    Heap(Inst),
}

#[derive(Clone, Default, PartialEq, Eq)]
pub enum Known {
    /// No run has been found that computes it.
    #[default]
    Nothing,
    Undef,
    Poison,
    Int(ApInt),
    /// An offset fits in 32 bits, so that it is the same on every target.
    Pointer(Object, Option<i32>),
    /// A pointer as an integer.
    Address(Object, i32),
    Anything,
}

impl Known {
    pub const NULL: Known = Known::Pointer(Object::Null, Some(0));

    /// `undef` or `poison`, if it is one of those.
    pub fn filler(&self) -> Option<&'static str> {
        match self {
            Known::Undef => Some("undef"),
            Known::Poison => Some("poison"),
            _ => None,
        }
    }

    pub fn to_u64(&self) -> Option<u64> {
        if let Known::Int(number) = self { number.to_u64() } else { None }
    }

    /// What holds of a value that is either this or `other`.
    fn or(self, other: Known) -> Known {
        match (self, other) {
            (Known::Nothing, only) | (only, Known::Nothing) => only,
            (one, other) if one == other => one,
            (Known::Undef | Known::Poison, Known::Undef | Known::Poison) => Known::Undef,
            (Known::Pointer(one, _), Known::Pointer(other, _)) if one == other => Known::Pointer(one, None),
            _ => Known::Anything,
        }
    }
}

/// The instructions of `block`, up to any call that never returns.
pub fn until_stopped(facts: Facts<'_>, block: Block) -> impl Iterator<Item = Inst> {
    let mut has_stopped = false;
    facts.function.insts_of(block).take_while(move |&inst| {
        let stops = matches!(facts.function[inst].op, Op::Call(_)) && never_returns(facts, inst);
        !std::mem::replace(&mut has_stopped, stops)
    })
}

/// Simple front ends declare the C library's endings without `noreturn`.
fn never_returns(facts: Facts, call: Inst) -> bool {
    facts.call_facts(call).promises.contains(Promises::NO_RETURN)
        || matches!(declared_callee(facts, call), Some(b"exit" | b"_exit" | b"_Exit" | b"abort"))
}

/// The name of the function that `call` calls, if the module only declares it, and with the call's type.
pub fn declared_callee(facts: Facts<'_>, call: Inst) -> Option<&[u8]> {
    facts.callee_signature(call).filter(|callee| !callee.defined)?;
    facts.module.name_of(facts.module.global(facts.function.callee(call)?))
}

pub struct Values<'a> {
    facts: Facts<'a>,
    sizes: Sizes<'a>,
    known: SecondaryMap<Inst, Known>,
    reached: EntitySet<Block>,
    edges: HashSet<(Block, Block)>,
}

impl<'a> Values<'a> {
    /// `None` if the values do not settle within the budget.
    pub fn of(facts: Facts<'a>, sizes: Sizes<'a>) -> Option<Values<'a>> {
        let (known, reached, edges) = Default::default();
        let (mut values, graph) = (Values { facts, sizes, known, reached, edges }, Graph::of(facts.function));
        values.reached.insert(facts.function.entry());
        for _ in 0..limits::LINT_SWEEPS {
            if !graph.order().iter().fold(false, |changed, &node| values.visit(Block::from_u32(node)) | changed) {
                return Some(values);
            }
        }
        None
    }

    pub fn reaches(&self, block: Block) -> bool {
        self.reached.contains(block)
    }

    /// The instructions that may run.
    pub fn running(&self) -> impl Iterator<Item = Inst> {
        let blocks = self.facts.function.order.iter().filter(|&&block| self.reaches(block));
        blocks.flat_map(|&block| until_stopped(self.facts, block))
    }

    pub fn get(&self, value: Value) -> Known {
        if let Some(inst) = value.as_inst() {
            return self.known[inst].clone();
        }
        let function = self.facts.function;
        match function.constant(value) {
            Some(Constant::Undef) => Known::Undef,
            Some(Constant::Poison) => Known::Poison,
            Some(Constant::Int(number)) => Known::Int(number.clone()),
            Some(Constant::Zero) if function.type_of(value).is_ptr() => Known::NULL,
            Some(&Constant::Global(id)) => {
                let global = self.facts.module.global(id);
                let is_object = matches!(global.kind, GlobalKind::Variable(_) | GlobalKind::Function(_))
                    && global.linkage != Linkage::ExternWeak;
                if is_object { Known::Pointer(Object::Global(id), Some(0)) } else { Known::Anything }
            }
            Some(Constant::Expr(expr)) => {
                let operands: SmallVec<[Value; 4]> = expr.operands.iter().map(|&operand| operand.into()).collect();
                self.compute(expr.op, expr.flags, function.type_of(value), &operands)
            }
            _ => Known::Anything,
        }
    }

    /// The size of `object` in bytes, if that is certain.
    pub fn size(&self, object: Object) -> Option<u64> {
        let (Facts { module, function }, sizes) = (self.facts, self.sizes);
        let size_of = |ty: Type| (!module.types.holds_scalable(ty)).then(|| sizes.alloc_size(ty));
        let times = |each: u64, counts: &[Value]| {
            counts.iter().try_fold(each, |product, &count| product.checked_mul(self.get(count).to_u64()?))
        };
        match object {
            Object::Null => None,
            Object::Slot(slot) => {
                let Op::Alloca { element, .. } = function[slot].op else { unreachable!("a slot is an `alloca`") };
                times(size_of(element)?, function.operands(slot))
            }
            Object::Heap(call) => times(1, self.allocated_factors(call)?),
            // The linker may put the variables of a named section together, to be read as one table.
            Object::Global(id) => {
                let global = module.global(id);
                global
                    .variable()?
                    .initializer
                    .filter(|_| !module.is_interposable(global) && global.section.is_none())?;
                size_of(global.value_type)
            }
        }
    }

    /// An alignment that `object` is sure to have.
    pub fn align(&self, object: Object) -> Align {
        match object {
            Object::Slot(slot) if let Op::Alloca { element, align } = self.facts.function[slot].op => {
                align.unwrap_or_else(|| self.sizes.align(element))
            }
            Object::Global(id) => {
                let global = self.facts.module.global(id);
                let natural = || global.variable()?.initializer.map(|_| self.sizes.align(global.value_type));
                global.variable().and(global.align).or_else(natural).unwrap_or_default()
            }
            Object::Heap(_) if self.size(object) >= Some(8) => Align::from_log2(3),
            _ => Align::ONE,
        }
    }

    /// The arguments whose product is the size of what `call` allocates, if it is the C library's and allocates.
    fn allocated_factors(&self, call: Inst) -> Option<&'a [Value]> {
        match (declared_callee(self.facts, call)?, self.facts.function.call_args(call)) {
            (b"malloc", factors @ [_]) | (b"calloc", factors @ [_, _]) => Some(factors),
            (b"realloc", [_, size]) => Some(std::slice::from_ref(size)),
            _ => None,
        }
    }

    /// Says whether it found out more.
    fn visit(&mut self, block: Block) -> bool {
        if !self.reaches(block) {
            return false;
        }
        let (function, mut changed) = (self.facts.function, false);
        for inst in until_stopped(self.facts, block) {
            if function[inst].ty != Type::VOID && self.known[inst] != Known::Anything {
                let wider = self.known[inst].clone().or(self.evaluate(inst, block));
                changed |= wider != self.known[inst];
                self.known[inst] = wider;
            }
            if function[inst].op.is_terminator() {
                let only = self.only_target(inst);
                for target in function.successors(block).filter(|&target| only.is_none_or(|only| only == target)) {
                    self.reached.insert(target);
                    changed |= self.edges.insert((block, target));
                }
            }
        }
        changed
    }

    /// The one block that the terminator `end` goes to, if the values rule out its others.
    fn only_target(&self, end: Inst) -> Option<Block> {
        let (function, operands) = (self.facts.function, self.facts.function.operands(end));
        match function[end].op {
            Op::CondBr | Op::Switch if let Known::Int(tested) = self.get(operands[0]) => {
                function.target_for(end, &tested)
            }
            Op::Invoke(_) if never_returns(self.facts, end) => operands.last()?.as_block(),
            _ => None,
        }
    }

    fn evaluate(&self, inst: Inst, block: Block) -> Known {
        let function = self.facts.function;
        let Instruction { op, flags, ty, .. } = function[inst];
        match op {
            Op::Phi => {
                let taken = function.incoming(inst).filter(|&(_, from)| self.edges.contains(&(from, block)));
                taken.fold(Known::Nothing, |all, (value, _)| all.or(self.get(value)))
            }
            Op::Alloca { .. } => Known::Pointer(Object::Slot(inst), Some(0)),
            Op::Call(_) | Op::Invoke(_) => match function.intrinsic(self.facts.module, inst) {
                Some(Intrinsic::Expect | Intrinsic::ThreadlocalAddress) => self.get(function.call_args(inst)[0]),
                _ if ty.is_ptr() && self.allocated_factors(inst).is_some() => {
                    Known::Pointer(Object::Heap(inst), Some(0))
                }
                _ => Known::Anything,
            },
            _ => self.compute(op, flags, ty, function.operands(inst)),
        }
    }

    /// An operation that has no effect. One that is itself at fault gives anything, so that it gets the only warning.
    fn compute(&self, op: Op, flags: Flags, ty: Type, operands: &[Value]) -> Known {
        let operand = |index: usize| self.get(operands[index]);
        let known = match op {
            Op::Binary(op) => self.binary(op, flags, operand(0), operand(1)),
            Op::Cast(op) => cast(op, flags, operand(0), ty),
            Op::ICmp(predicate) => self.compare(predicate, operand(0), operand(1)),
            Op::GetElementPtr { source } if ty.is_ptr() => self.step(source, operands),
            Op::Select => Some(match operand(0) {
                Known::Poison => Known::Poison,
                Known::Int(condition) => operand(if condition.is_one() { 1 } else { 2 }),
                _ => operand(1).or(operand(2)),
            }),
            Op::Freeze => Some(operand(0)).filter(|known| matches!(known, Known::Int(_) | Known::Pointer(_, Some(0)))),
            _ => None,
        };
        known.unwrap_or(Known::Anything)
    }

    fn binary(&self, op: BinaryOp, flags: Flags, left: Known, right: Known) -> Option<Known> {
        use BinaryOp::*;
        Some(match (op, left, right) {
            (_, Known::Int(left), Known::Int(right)) => Known::Int(int_binary(op, flags, &left, &right)?),
            (UDiv | SDiv | URem | SRem, _, Known::Undef | Known::Poison) => return None,
            (_, Known::Poison, _) | (_, _, Known::Poison) => Known::Poison,
            (Add | Sub | Xor, Known::Undef, _) | (Add | Sub | Xor, _, Known::Undef) => Known::Undef,
            // Code tests an address in this way before it relies on its alignment.
            (And, Known::Address(object, offset), Known::Int(mask)) if mask.to_u64()? < self.align(object).bytes() => {
                Known::Int(mask.and(&ApInt::signed(mask.width(), offset.into())))
            }
            (URem, Known::Address(object, offset), Known::Int(unit))
                if unit.is_power_of_two() && unit.to_u64()? <= self.align(object).bytes() =>
            {
                Known::Int(ApInt::signed(unit.width(), offset.into()).urem(&unit)?)
            }
            (And | Mul, Known::Int(all), _) | (And | Mul, _, Known::Int(all)) if all.is_zero() => Known::Int(all),
            (Or, Known::Int(all), _) | (Or, _, Known::Int(all)) if all.is_all_ones() => Known::Int(all),
            _ => return None,
        })
    }

    fn compare(&self, predicate: IntPredicate, left: Known, right: Known) -> Option<Known> {
        let holds = match (left, right) {
            (Known::Poison, _) | (_, Known::Poison) => return Some(Known::Poison),
            (Known::Undef, _) | (_, Known::Undef) if predicate.is_equality() => return Some(Known::Undef),
            // An order is open unless the other side is the least or the greatest number.
            (Known::Undef, Known::Int(bound)) => return is_open(predicate, &bound).then_some(Known::Undef),
            (Known::Int(bound), Known::Undef) => return is_open(predicate.swapped(), &bound).then_some(Known::Undef),
            (Known::Int(left), Known::Int(right)) => int_compare(predicate, &left, &right),
            (Known::Pointer(one, Some(left)), Known::Pointer(other, Some(right))) if one == other => {
                let is_ordered = !predicate.is_signed() && left.min(right) >= 0;
                (predicate.is_equality() || is_ordered).then(|| predicate.holds(left.cmp(&right)))?
            }
            (Known::Pointer(one, Some(0)), Known::Pointer(other, Some(0))) if predicate.is_equality() => {
                are_apart(one, other).then_some(predicate == IntPredicate::Ne)?
            }
            _ => return None,
        };
        Some(Known::Int(ApInt::new(1, holds.into())))
    }

    /// A `getelementptr`.
    fn step(&self, source: Type, operands: &[Value]) -> Option<Known> {
        let indices: SmallVec<[Known; 4]> = operands[1..].iter().map(|&index| self.get(index)).collect();
        let (object, start) = match self.get(operands[0]) {
            _ if indices.contains(&Known::Poison) => return Some(Known::Poison),
            filler @ (Known::Undef | Known::Poison) => return Some(filler),
            Known::Pointer(object, start) => (object, start),
            _ => return None,
        };
        let add = |sum: i32, (step, index): (OffsetStep, &Known)| match (step, index) {
            (OffsetStep::Field(bytes), _) => sum.checked_add(bytes.try_into().ok()?),
            (OffsetStep::Stride(size), Known::Int(index)) => {
                sum.checked_add(i32::try_from(index.to_i64()?).ok()?.checked_mul(size.try_into().ok()?)?)
            }
            _ => None,
        };
        let steps = self.facts.steps_under(self.sizes, source, &operands[1..]);
        let offset = steps.zip(start).and_then(|(steps, start)| steps.into_iter().zip(&indices).try_fold(start, add));
        Some(Known::Pointer(object, offset))
    }
}

fn cast(op: CastOp, flags: Flags, source: Known, to: Type) -> Option<Known> {
    use CastOp::*;
    Some(match (op, source) {
        (_, Known::Poison) => Known::Poison,
        (Trunc | BitCast | PtrToInt | IntToPtr, Known::Undef) => Known::Undef,
        (Trunc | ZExt | SExt, Known::Int(number)) => Known::Int(int_cast(op, flags, &number, to.int_bits()?)?),
        (BitCast, pointer @ Known::Pointer(..)) if to.is_ptr() => pointer,
        (PtrToInt, Known::Pointer(Object::Null, Some(0))) => Known::Int(ApInt::zero(to.int_bits()?)),
        (PtrToInt, Known::Pointer(object, Some(offset))) => Known::Address(object, offset),
        (IntToPtr, Known::Int(address)) if address.is_zero() => Known::NULL,
        _ => return None,
    })
}

/// Whether two objects start at different addresses. Constants may be merged, slots may share their room, and an
/// allocation may fail.
fn are_apart(one: Object, other: Object) -> bool {
    std::mem::discriminant(&one) != std::mem::discriminant(&other)
        && !matches!((one, other), (Object::Null, Object::Heap(_)) | (Object::Heap(_), Object::Null))
}

/// Whether `x predicate bound` holds for some `x` and not for others.
fn is_open(predicate: IntPredicate, bound: &ApInt) -> bool {
    let least = if predicate.is_signed() { ApInt::signed_min(bound.width()) } else { ApInt::zero(bound.width()) };
    int_compare(predicate, &least, bound) != int_compare(predicate, &least.not(), bound)
}
