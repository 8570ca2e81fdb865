//! Constants, and the instructions that only compute.

use super::{Attempt, Body, require};
use crate::api::convert::ConstantWriter;
use crate::api::*;
use crate::ir::{self, Op};

impl Body<'_> {
    pub(super) fn own_constant(&mut self, constant: &Constant) -> Attempt<ir::Value> {
        let (module, types) = (&mut self.builder.module, &self.builder.types);
        Ok(ConstantWriter { module, types, pool: &mut self.function.constants }.write(constant, 0)?.into())
    }

    pub(super) fn own_address(&mut self, id: ir::GlobalId) -> ir::Value {
        let ty = ir::Type::ptr(self.builder.module.global(id).address_space);
        self.function.constants.intern(ty, ir::Constant::Global(id)).into()
    }

    pub(super) fn index(&mut self, index: u32) -> ir::Value {
        self.function.constants.int(ir::Type::I32, index.into()).into()
    }

    #[track_caller]
    fn constant_for(&mut self, method: &'static str, constant: &Constant) -> Value {
        self.attempt(method, |body| body.own_constant(constant).map(|value| body.wrap(value)))
    }

    /// Any constant.
    #[track_caller]
    pub fn constant(&mut self, constant: &Constant) -> Value {
        self.constant_for("Body::constant", constant)
    }

    /// An integer constant, wrapped to the width of `ty`. A vector type gets it in every lane.
    #[track_caller]
    pub fn int(&mut self, ty: Type, value: i128) -> Value {
        self.constant_for("Body::int", &Constant::Int(ty, value))
    }

    /// A `float` constant.
    #[track_caller]
    pub fn float(&mut self, value: f32) -> Value {
        self.constant_for("Body::float", &Constant::Bits(Type::FLOAT, value.to_bits().into()))
    }

    /// A `double` constant.
    #[track_caller]
    pub fn double(&mut self, value: f64) -> Value {
        self.constant_for("Body::double", &Constant::Bits(Type::DOUBLE, value.to_bits().into()))
    }

    /// The address of a function or a variable.
    #[track_caller]
    pub fn address(&mut self, global: impl Into<GlobalRef>) -> Value {
        self.attempt("Body::address", |body| {
            let address = body.own_address(body.builder.own(global.into())?);
            Ok(body.wrap(address))
        })
    }

    /// The address of the function or variable `@name`, if the module has one.
    #[track_caller]
    pub fn address_of(&mut self, name: &str) -> Option<Value> {
        Some(self.address(self.builder.find(name)?))
    }

    /// The address of a new constant that holds `text` and a zero byte.
    #[track_caller]
    pub fn string(&mut self, text: &str) -> Value {
        self.attempt("Body::string", |body| {
            let GlobalRef(_, id) = body.builder.add_string(text)?;
            let address = body.own_address(id);
            Ok(body.wrap(address))
        })
    }

    /// `add`, `fmul` and the like.
    #[track_caller]
    pub fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        self.attempt("Body::binary", |body| body.emit_on(Op::Binary(op), &[left, right]))
    }

    /// `fneg`
    #[track_caller]
    pub fn fneg(&mut self, value: Value) -> Value {
        self.attempt("Body::fneg", |body| body.emit_on(Op::FNeg, &[value]))
    }

    /// `zext`, `sitofp` and the like.
    #[track_caller]
    pub fn cast(&mut self, op: CastOp, source: Value, to: Type) -> Value {
        self.attempt("Body::cast", |body| {
            let to = body.sized(to)?;
            body.emit(Op::Cast(op), to, &[body.operand(source)?])
        })
    }

    /// `icmp`
    #[track_caller]
    pub fn icmp(&mut self, predicate: IntPredicate, left: Value, right: Value) -> Value {
        self.attempt("Body::icmp", |body| body.emit_on(Op::ICmp(predicate), &[left, right]))
    }

    /// `fcmp`
    #[track_caller]
    pub fn fcmp(&mut self, predicate: FloatPredicate, left: Value, right: Value) -> Value {
        self.attempt("Body::fcmp", |body| body.emit_on(Op::FCmp(predicate), &[left, right]))
    }

    /// `select`
    #[track_caller]
    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.attempt("Body::select", |body| body.emit_on(Op::Select, &[condition, if_true, if_false]))
    }

    /// `freeze`
    #[track_caller]
    pub fn freeze(&mut self, value: Value) -> Value {
        self.attempt("Body::freeze", |body| body.emit_on(Op::Freeze, &[value]))
    }

    /// `extractvalue`: one field or element of a struct or an array that is a value.
    #[track_caller]
    pub fn extract_value(&mut self, aggregate: Value, index: u32) -> Value {
        self.attempt("Body::extract_value", |body| {
            let operands = [body.operand(aggregate)?, body.index(index)];
            body.emit(Op::ExtractValue, ir::Type::VOID, &operands)
        })
    }

    /// `insertvalue`: `aggregate` with one field or element replaced. Start from a [`Constant::Poison`].
    #[track_caller]
    pub fn insert_value(&mut self, aggregate: Value, element: Value, index: u32) -> Value {
        self.attempt("Body::insert_value", |body| {
            let operands = [body.operand(aggregate)?, body.operand(element)?, body.index(index)];
            body.emit(Op::InsertValue, ir::Type::VOID, &operands)
        })
    }

    /// `extractelement`
    #[track_caller]
    pub fn extract_element(&mut self, vector: Value, index: Value) -> Value {
        self.attempt("Body::extract_element", |body| body.emit_on(Op::ExtractElement, &[vector, index]))
    }

    /// `insertelement`
    #[track_caller]
    pub fn insert_element(&mut self, vector: Value, element: Value, index: Value) -> Value {
        self.attempt("Body::insert_element", |body| body.emit_on(Op::InsertElement, &[vector, element, index]))
    }

    /// `shufflevector`: the lanes with these numbers, where those of `right` follow those of `left`.
    #[track_caller]
    pub fn shuffle(&mut self, left: Value, right: Value, lanes: &[u32]) -> Value {
        self.attempt("Body::shuffle", |body| {
            let picks = lanes.iter().map(|&lane| Constant::Int(Type::I32, lane.into())).collect();
            let mask = Constant::Aggregate(Type::vector(Type::I32, lanes.len().try_into().unwrap_or(0)), picks);
            let operands = [body.operand(left)?, body.operand(right)?, body.own_constant(&mask)?];
            body.emit(Op::ShuffleVector, ir::Type::VOID, &operands)
        })
    }

    /// Gives an instruction just these flags, such as `Flags::NSW`, `Flags::INBOUNDS` or `Flags::VOLATILE`.
    #[track_caller]
    pub fn set_flags(&mut self, instruction: Value, flags: Flags) {
        self.attempt("Body::set_flags", |body| {
            let inst = body.changing(instruction)?;
            let ir::Instruction { op, ty, .. } = body.function[inst];
            let extra = flags - body.builder.module.types.allowed_flags(op, ty);
            require(extra.is_empty(), &format!("this `{}` cannot take `{extra:?}`", op.name()))?;
            body.function[inst].flags = flags;
            Ok(())
        })
    }
}
