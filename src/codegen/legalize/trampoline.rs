//! `llvm.init.trampoline`, which writes code that calls a function with a value for its `nest` parameter.

use super::passing::{Passing, registers};
use super::*;
use crate::codegen::RegSet;
use crate::codegen::abi::{Marks, Piece};

impl<'a> Legalizer<'a> {
    fn named_function(&self, value: ir::Value) -> Option<(&'a ir::Signature, &'a ir::FunctionType)> {
        let &ir::Constant::Global(id) = self.function.constant(value)? else { return None };
        let global = self.module.global(id);
        Some((global.signature()?, self.types.as_function(global.value_type)?))
    }

    /// `args` are the memory for the code, the function `target`, and the value.
    pub(super) fn init_trampoline(&mut self, target: ir::Value, args: &[Val]) -> Option<Val> {
        let Some((signature, ty)) = self.named_function(target) else {
            return Some(self.refuse_value("a trampoline to anything but a function's name", Type::VOID));
        };
        let mut params: Vec<_> =
            ty.params.iter().zip(&signature.param_attrs).map(|(&ty, &set)| (ty, self.passing(&[set]))).collect();
        if !params.iter().any(|(_, passing)| passing.marks.contains(Marks::NEST)) {
            params.push((Type::PTR, Passing { marks: Marks::NEST, ..Passing::default() }));
        }
        let layout = self.lay_out(signature.conv, ty.variadic, (ty.result, Marks::empty()), params.into_iter());
        let (nests, others): (Vec<_>, Vec<_>) = layout.args.iter().partition(|item| item.marks.contains(Marks::NEST));
        let arguments = registers(&others).fold(RegSet::EMPTY, |set, (reg, _)| set | reg);
        let chain = *nests.first()?.place.regs.first()?;
        if arguments.contains(chain) {
            return Some(self.refuse_value(
                "a trampoline to a function whose `inreg` arguments take the `nest` register",
                Type::VOID,
            ));
        }
        let [code, function, value] = [0, 1, 2].map(|index| self.address_in(args[index]));
        let (word, mut offset) = (self.b.word.bytes(), 0);
        for piece in self.cx.abi.trampoline(chain, arguments)? {
            let (part, bytes) = match piece {
                Piece::Byte(byte) => (self.b.int(Ty::I32, byte.into()), 1),
                Piece::Chain => (value, word),
                Piece::Function => (function, word),
                Piece::Distance => {
                    let end = self.b.binary_int(Op::Add, code, (offset + word).into());
                    (self.b.binary(Op::Sub, function, end), word)
                }
            };
            self.store_part(part, bytes, self.memory(code, Align::ONE).at(offset));
            offset += bytes;
        }
        self.cx.symbols.note_written_code();
        Some(Val::VOID)
    }
}
