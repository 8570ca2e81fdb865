//! The part of the [`Folder`] that rules build through.
//!
//! Whatever is built is simplified at once, by the rules that never cost anything, so a rule need not look for
//! constants or cancelling casts in what it makes. Nothing enters the function until the proposal is committed.

use std::cmp::Ordering;

use smallvec::SmallVec;

use super::{Folder, Node};
use crate::ir::*;

/// A proposed instruction.
pub struct Built {
    pub inst: Inst,
    /// The instruction before which it goes.
    pub place: Inst,
    /// The instruction whose attachments it takes, if it does that one's job.
    pub model: Option<Inst>,
    /// What it calls. The callee is declared only if the proposal is kept.
    pub intrinsic: Option<Intrinsic>,
    /// Whether the proposal's result needs it.
    pub live: bool,
}

/// How deep simplifying a new instruction may go in building and simplifying others.
const MAX_NESTING: u32 = 3;

impl Folder<'_, '_> {
    fn create(&mut self, op: Op, flags: Flags, ty: Type, operands: &[Value]) -> Value {
        let inst = self.function.create_for(self.root, op, ty, operands);
        self.function.set_flags(inst, flags);
        self.built.push(Built { inst, place: self.place, model: None, intrinsic: None, live: false });
        inst.into()
    }

    /// An instruction, or a simpler value that refines it.
    pub fn build(&mut self, op: Op, flags: Flags, ty: Type, operands: &[Value]) -> Value {
        if let Some(constant) = self.evaluate(op, flags, ty, operands) {
            return constant;
        }
        let is_twin = |built: &&Built| {
            let data = &self.function[built.inst];
            built.place == self.place
                && (data.ty, data.flags, data.op) == (ty, flags, op)
                && self.function.operands(built.inst) == operands
        };
        let twin = self.built.iter().rev().take(8).find(is_twin).map(|built| built.inst.into());
        let value = twin.unwrap_or_else(|| self.create(op, flags, ty, operands));
        let Some(node) = self.node(value).filter(|_| self.nesting < MAX_NESTING) else { return value };
        self.nesting += 1;
        let simpler = self.dispatch.rules_for(&node, true).iter().find_map(|rule| (rule.apply)(self, &node));
        self.nesting -= 1;
        simpler.unwrap_or(value)
    }

    /// An instruction that does the job of `node` on other operands, and keeps what is attached to it.
    pub fn rebuild(&mut self, node: Node, flags: Flags, ty: Type, operands: &[Value]) -> Value {
        if let Some(intrinsic) = node.intrinsic {
            return self.intrinsic(intrinsic, flags, operands);
        }
        let slot = self.built.len();
        let value = self.build(node.op, flags, ty, operands);
        if let Some(built) = self.built.get_mut(slot).filter(|built| self.function[built.inst].op == node.op) {
            built.model = node.value.as_inst();
        }
        value
    }

    /// Builds just before the definition of `value`, so that work stays in the block that did it.
    pub fn at<T>(&mut self, value: Value, build: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.place;
        self.place = value.as_inst().filter(|_| !self.is_new(value)).unwrap_or(outer);
        let result = build(self);
        self.place = outer;
        result
    }

    /// A phi beside `phi` whose values `change` makes from the old ones, each at the end of the block it comes from.
    pub fn map_phi(
        &mut self,
        phi: Node,
        ty: Type,
        mut change: impl FnMut(&mut Self, Value) -> Option<Value>,
    ) -> Option<Value> {
        let old = self.can_rebuild_phi(phi).then(|| self.operands(phi))?;
        let mut new: SmallVec<[Value; 8]> = SmallVec::new();
        for pair in old.chunks_exact(2) {
            let earlier = new.chunks_exact(2).find(|earlier| earlier[1] == pair[1]).map(|earlier| earlier[0]);
            let end = self.function.last(pair[1].as_block()?)?;
            let value = earlier.or_else(|| self.at(end.into(), |cx| change(cx, pair[0])))?;
            // Nothing can come between these and the edge, or before a `catchswitch`.
            if self.is_new(value) && (pair[0] == end.into() || matches!(self.function[end].op, Op::CatchSwitch { .. }))
            {
                return None;
            }
            new.extend([value, pair[1]]);
        }
        Some(self.at(phi.value, |cx| cx.build(Op::Phi, Flags::empty(), ty, &new)))
    }

    /// The value of an instruction whose operands are all constants.
    #[inline]
    pub fn evaluate(&mut self, op: Op, flags: Flags, ty: Type, operands: &[Value]) -> Option<Value> {
        operands.first()?.as_const()?;
        let constants: SmallVec<[Const; 4]> =
            operands.iter().map(|operand| operand.as_const()).collect::<Option<_>>()?;
        let result = self.function.pool().evaluate(&self.module.types, op, flags, ty, &constants)?;
        (!self.flushes || !self.flushes_any(op, constants.into_iter().chain([result]))).then(|| result.into())
    }

    /// `node` as a constant expression, if its operands are all constants.
    pub fn expression(&mut self, node: Node) -> Option<Value> {
        let operands = self.operands(node).iter().map(|operand| operand.as_const()).collect::<Option<_>>()?;
        let flags = if matches!(node.op, Op::Cast(_)) { Flags::empty() } else { node.flags };
        let expr = ConstExpr { op: node.op, flags, operands, in_range: None };
        Some(self.function.pool().intern(node.ty, Constant::Expr(Box::new(expr))).into())
    }

    /// A vector constant with its undef lanes set to its first number, if it has both.
    pub fn without_undef_lanes(&mut self, vector: Value) -> Option<Value> {
        let Constant::Aggregate(lanes) = self.function.constant(vector)? else { return None };
        let pool = &self.function.constants;
        let number = *lanes.iter().find(|&&lane| matches!(pool.get(lane), Constant::Int(_) | Constant::Float(_)))?;
        let filled: Vec<Const> =
            lanes.iter().map(|&lane| if *pool.get(lane) == Constant::Undef { number } else { lane }).collect();
        let ty = self.ty(vector);
        (filled[..] != lanes[..]).then(|| self.function.pool().aggregate(ty, &filled).into())
    }

    /// The integer or float, or the vector of them, whose lanes are encoded as `bits`.
    pub fn number(&mut self, ty: Type, bits: ApInt) -> Value {
        self.function.pool().number(ty, bits).into()
    }

    pub fn int(&mut self, ty: Type, value: i128) -> Value {
        self.function.pool().int(ty, value).into()
    }

    pub fn null(&mut self, ty: Type) -> Value {
        self.function.pool().zero(ty).into()
    }

    pub fn poison(&mut self, ty: Type) -> Value {
        self.function.pool().intern(ty, Constant::Poison).into()
    }

    pub fn cast(&mut self, op: CastOp, source: Value, to: Type) -> Value {
        self.flagged_cast(op, Flags::empty(), source, to)
    }

    /// A cast, or `source` itself if it has the type already.
    pub fn flagged_cast(&mut self, op: CastOp, flags: Flags, source: Value, to: Type) -> Value {
        if self.ty(source) == to { source } else { self.build(Op::Cast(op), flags, to, &[source]) }
    }

    /// `source` truncated to `to`, or extended to it by `ext`.
    pub fn resize(&mut self, ext: CastOp, source: Value, to: Type) -> Value {
        match to.scalar_bits().cmp(&Some(self.width(source))) {
            Ordering::Less => self.cast(CastOp::Trunc, source, to),
            _ => self.cast(ext, source, to),
        }
    }

    pub fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        self.flagged_binary(op, Flags::empty(), left, right)
    }

    pub fn flagged_binary(&mut self, op: BinaryOp, flags: Flags, left: Value, right: Value) -> Value {
        self.build(Op::Binary(op), flags, self.ty(left), &[left, right])
    }

    pub fn binary_int(&mut self, op: BinaryOp, left: Value, right: ApInt) -> Value {
        let right = self.number(self.ty(left), right);
        self.binary(op, left, right)
    }

    pub fn shift(&mut self, op: BinaryOp, shifted: Value, count: u32) -> Value {
        if count == 0 { shifted } else { self.binary_int(op, shifted, ApInt::new(self.width(shifted), count.into())) }
    }

    /// The lowest `count` bits of `value`.
    pub fn low_bits(&mut self, value: Value, count: u32) -> Value {
        self.binary_int(BinaryOp::And, value, ApInt::low_bits(self.width(value), count))
    }

    pub fn not(&mut self, value: Value) -> Value {
        self.binary_int(BinaryOp::Xor, value, ApInt::all_ones(self.width(value)))
    }

    pub fn icmp(&mut self, predicate: IntPredicate, left: Value, right: Value) -> Value {
        self.build(Op::ICmp(predicate), Flags::empty(), self.ty(left).with_scalar(Type::I1), &[left, right])
    }

    pub fn icmp_int(&mut self, predicate: IntPredicate, left: Value, right: ApInt) -> Value {
        let right = self.number(self.ty(left), right);
        self.icmp(predicate, left, right)
    }

    pub fn fcmp(&mut self, predicate: FloatPredicate, flags: Flags, left: Value, right: Value) -> Value {
        self.build(Op::FCmp(predicate), flags, self.ty(left).with_scalar(Type::I1), &[left, right])
    }

    pub fn select(&mut self, condition: Value, yes: Value, no: Value) -> Value {
        self.build(Op::Select, Flags::empty(), self.ty(yes), &[condition, yes, no])
    }

    pub fn extract_lane(&mut self, vector: Value, lane: u32) -> Value {
        let index = self.int(Type::I64, lane.into());
        self.build(Op::ExtractElement, Flags::empty(), self.ty(vector).scalar(), &[vector, index])
    }

    pub fn insert_lane(&mut self, vector: Value, element: Value, lane: u32) -> Value {
        let index = self.int(Type::I64, lane.into());
        self.build(Op::InsertElement, Flags::empty(), self.ty(vector), &[vector, element, index])
    }

    /// A shuffle of fixed vectors that picks `lanes`, with `None` for poison.
    pub fn shuffle(&mut self, left: Value, right: Value, lanes: &[Option<u32>]) -> Value {
        let pool = self.function.pool();
        let pick = |lane: &Option<u32>| match *lane {
            Some(lane) => pool.int(Type::I32, lane.into()),
            None => pool.intern(Type::I32, Constant::Poison),
        };
        let picks: Vec<Const> = lanes.iter().map(pick).collect();
        let mask = pool.aggregate(Type::vector(Type::I32, picks.len() as u32), &picks);
        let ty = Type::vector(self.ty(left).scalar(), picks.len() as u32);
        self.build(Op::ShuffleVector, Flags::empty(), ty, &[left, right, mask.into()])
    }

    /// A call to an intrinsic whose result and name have the type of its first argument.
    pub fn intrinsic(&mut self, intrinsic: Intrinsic, flags: Flags, args: &[Value]) -> Value {
        let params: SmallVec<[Type; 3]> = args.iter().map(|&arg| self.ty(arg)).collect();
        let site = self.function.plain_call_site(self.module.types.function(params[0], &params, false), args.len());
        let operands: SmallVec<[Value; 4]> = [self.poison(Type::PTR)].iter().chain(args).copied().collect();
        let call = self.create(Op::Call(site), flags, params[0], &operands);
        self.built.last_mut().expect("the call was just built").intrinsic = Some(intrinsic);
        call
    }
}
