//! The arguments of an inline assembly statement, and their conversion to the types that registers hold.

use super::*;
use crate::codegen::asm::{Constraint, Direction, Facts, Token, parse_template};

/// A limit on the operands of one statement, above gcc's 30.
const MAX_OPERANDS: usize = 100;

/// An output or an input, as the call gives it.
#[derive(Clone, Copy)]
pub(super) struct Argument {
    pub facts: Facts,
    /// The value of a direct input.
    pub value: Option<Val>,
    /// Where an indirect operand is.
    pub address: Option<Value>,
}

impl<'a> Legalizer<'a> {
    /// The template of a statement that has `operands`, its labels included.
    pub(super) fn template(&self, asm: &ir::InlineAsm, operands: usize) -> Result<Vec<Token<'a>>, String> {
        if operands > MAX_OPERANDS {
            return Err(format!("an assembly statement may have at most {MAX_OPERANDS} operands"));
        }
        let tokens = parse_template(self.module.symbols.get(asm.template), asm.intel_dialect).map_err(|text| {
            format!("`{}` in this template is no operand; write `$$` for a `$`", text.escape_ascii())
        })?;
        if asm.intel_dialect && !self.cx.abi.has_intel_dialect() {
            return Err("`inteldialect` is only for x86".into());
        }
        match tokens.iter().find(|token| matches!(token, Token::Operand(number, _) if *number >= operands)) {
            Some(Token::Operand(number, _)) => Err(format!("this statement has no operand `${number}`")),
            _ => Ok(tokens),
        }
    }

    /// What the call gives for each of `constraints`, which are outputs and inputs.
    pub(super) fn asm_arguments(&mut self, inst: Inst, constraints: &[Constraint]) -> Result<Vec<Argument>, String> {
        let function = self.function;
        let site = &function.calls[function[inst].op.call().expect("only calls hold assembly")];
        let mut args = function.call_args(inst).iter().zip(&function.arg_attrs[site.arg_attrs.range()]);
        let is_returned = |constraint: &Constraint| constraint.direction == Direction::Output && !constraint.indirect;
        let result = [function[inst].ty];
        let single = constraints.iter().filter(|constraint| is_returned(constraint)).count() == 1;
        let mut results = if single { &result[..] } else { self.fields(result[0]) }.iter();
        let mut arguments = Vec::new();
        for constraint in constraints {
            let missing = || format!("the constraint `{}` has no operand", constraint.text);
            arguments.push(if is_returned(constraint) {
                self.argument(*results.next().ok_or_else(missing)?, None, None)
            } else {
                let (&arg, &attrs) = args.next().ok_or_else(missing)?;
                let val = self.get(arg);
                if !constraint.indirect {
                    self.argument(val.ty, Some(val), None)
                } else if val.ty.is_ptr() {
                    let (ty, address) = (self.module.attr_type(attrs, AttrKind::ElementType), self.address_in(val));
                    self.argument(self.whole(ty.unwrap_or(Type::I8)), None, Some(address))
                } else {
                    return Err(format!("the constraint `{}` needs a pointer", constraint.text));
                }
            });
        }
        Ok(arguments)
    }

    /// The type as which a register holds all of the memory of a `ty`.
    fn whole(&self, ty: Type) -> Type {
        match self.types.store_size(ty) {
            size @ 1..=16 if ty.is_aggregate() => Type::int(8 * size as u32),
            _ => ty,
        }
    }

    fn argument(&self, ty: Type, value: Option<Val>, address: Option<Value>) -> Argument {
        let bits = u64::from(self.bits(ty)) * u64::from(ty.vector_len().unwrap_or(1));
        let scalar = value.filter(|_| (ty.is_int() || ty.is_ptr()) && bits <= 64);
        let number = scalar.and_then(|val| self.as_u64(val)).map(|unsigned| {
            let unused = if bits == 1 { 0 } else { 64 - bits };
            ((unsigned << unused) as i64 >> unused, unsigned)
        });
        let is_symbol =
            scalar.is_some_and(|val| val.count == 1 && matches!(self.b.func[val.one()].op, Op::Address(..)));
        let in_frame = match address {
            Some(address) => matches!(self.b.func[address].op, Op::Slot(..)),
            None => self.types.preferred_align(ty) <= self.cx.isa.stack_align(),
        };
        Argument { facts: Facts { ty, bits, number, is_symbol, in_frame }, value, address }
    }

    pub(super) fn argument_value(&mut self, argument: &Argument) -> Val {
        match (argument.value, argument.address) {
            (Some(val), _) => val,
            (None, Some(address)) => self.load(argument.facts.ty, self.memory(address, Align::ONE)),
            (None, None) => self.undef(argument.facts.ty),
        }
    }

    /// Memory that holds the operand: its own if that will do, or else a copy in the frame.
    pub(super) fn operand_memory(&mut self, argument: &Argument, in_frame: bool) -> Value {
        match argument.address {
            Some(address) if argument.facts.in_frame || !in_frame => address,
            _ => {
                let ty = argument.facts.ty;
                let room = if in_frame { self.scratch(self.types.alloc_size(ty) as u32) } else { self.room_for(ty) };
                if argument.value.is_some() || argument.address.is_some() {
                    let val = self.argument_value(argument);
                    self.store(val, self.on_stack(room));
                }
                room
            }
        }
    }

    /// The parts of an input as a `carrier`.
    pub(super) fn carried_parts(&mut self, argument: &Argument, carrier: Type) -> Parts {
        let val = self.argument_value(argument);
        let carried = self.reshape(val, carrier);
        self.parts(carried)
    }

    /// The value of type `ty` that has the low bits of `val`.
    pub(super) fn reshape(&mut self, val: Val, ty: Type) -> Val {
        if val.ty == ty {
            return val;
        }
        let (bits, wanted) = (self.encoding(val), self.encoding_type(ty));
        let resized = match self.bits(bits.ty).cmp(&self.bits(wanted)) {
            std::cmp::Ordering::Less => self.cast(CastOp::ZExt, Flags::empty(), bits, wanted),
            std::cmp::Ordering::Equal => bits,
            std::cmp::Ordering::Greater => self.cast(CastOp::Trunc, Flags::empty(), bits, wanted),
        };
        self.decode(resized, ty)
    }
}
