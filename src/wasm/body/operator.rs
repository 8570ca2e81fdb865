//! Sends each operator to the code that translates it.

use wasmparser::Operator::{self, *};

use super::{Callee, Translator, VALID, shape};
use crate::ir::{BinaryOp, CastOp, FloatPredicate, IntPredicate, Intrinsic, Type, Value};
use crate::wasm::decode::Initializer;

impl Translator<'_> {
    pub(super) fn operator(&mut self, operator: &Operator) {
        if let Some(depth) = self.skipped {
            return self.skip(operator, depth);
        }
        match *operator {
            Nop => {}
            Unreachable => self.unreachable(),
            Block { blockty } => self.open_block(blockty),
            Loop { blockty } => self.open_loop(blockty),
            If { blockty } => self.open_if(blockty),
            Else => self.open_else(),
            End => self.close(),
            Br { relative_depth } => self.branch(relative_depth),
            BrIf { relative_depth } => self.branch_if(relative_depth),
            BrTable { ref targets } => self.branch_table(targets),
            Return => self.leave_function(),
            Call { function_index } => self.call(function_index),
            CallIndirect { type_index, table_index } => self.call_indirect(type_index, table_index),
            ReturnCall { function_index } => self.tail_call(Callee::Direct(function_index)),
            ReturnCallIndirect { type_index, table_index } => {
                self.tail_call(Callee::Indirect { ty: type_index, table: table_index });
            }
            Drop => {
                self.pop::<1>();
            }
            LocalSet { local_index } => {
                let [value] = self.pop();
                self.variables.set(&mut self.ir, local_index, value);
            }
            LocalTee { local_index } => self.variables.set(&mut self.ir, local_index, *self.stack.last().expect(VALID)),
            GlobalSet { global_index } => {
                let [value] = self.pop();
                self.set_global(global_index, value);
            }
            I32Store8 { memarg } | I64Store8 { memarg } => self.store(memarg, Type::I8),
            I32Store16 { memarg } | I64Store16 { memarg } => self.store(memarg, Type::I16),
            I32Store { memarg } | I64Store32 { memarg } => self.store(memarg, Type::I32),
            I64Store { memarg } => self.store(memarg, Type::I64),
            F32Store { memarg } => self.store(memarg, Type::FLOAT),
            F64Store { memarg } => self.store(memarg, Type::DOUBLE),
            V128Store { memarg } => self.store(memarg, shape(Type::I32)),
            V128Store8Lane { memarg, lane } => self.store_lane(memarg, Type::I8, lane),
            V128Store16Lane { memarg, lane } => self.store_lane(memarg, Type::I16, lane),
            V128Store32Lane { memarg, lane } => self.store_lane(memarg, Type::I32, lane),
            V128Store64Lane { memarg, lane } => self.store_lane(memarg, Type::I64, lane),
            MemoryCopy { dst_mem, src_mem } => self.memory_copy(dst_mem, src_mem),
            MemoryFill { mem } => self.memory_fill(mem),
            MemoryInit { data_index, mem } => self.memory_init(mem, self.skeleton.data[data_index as usize]),
            DataDrop { data_index } => self.drop_segment(self.skeleton.data[data_index as usize]),
            TableSet { table } => self.table_set(table),
            TableFill { table } => self.table_fill(table),
            TableCopy { dst_table, src_table } => self.table_copy(dst_table, src_table),
            TableInit { elem_index, table } => self.table_init(table, self.skeleton.elements[elem_index as usize]),
            ElemDrop { elem_index } => self.drop_segment(self.skeleton.elements[elem_index as usize]),
            _ => {
                let result = self.read(operator);
                self.push(result);
            }
        }
    }

    /// The operators that give one value: first those that read the instance's state.
    fn read(&mut self, operator: &Operator) -> Value {
        match *operator {
            LocalGet { local_index } => self.variables.get(&mut self.ir, local_index),
            I32Load { memarg } => self.load(memarg, Type::I32),
            I64Load { memarg } => self.load(memarg, Type::I64),
            F32Load { memarg } => self.load(memarg, Type::FLOAT),
            F64Load { memarg } => self.load(memarg, Type::DOUBLE),
            I32Load8S { memarg } => self.load_extended(memarg, Type::I8, CastOp::SExt, Type::I32),
            I32Load8U { memarg } => self.load_extended(memarg, Type::I8, CastOp::ZExt, Type::I32),
            I32Load16S { memarg } => self.load_extended(memarg, Type::I16, CastOp::SExt, Type::I32),
            I32Load16U { memarg } => self.load_extended(memarg, Type::I16, CastOp::ZExt, Type::I32),
            I64Load8S { memarg } => self.load_extended(memarg, Type::I8, CastOp::SExt, Type::I64),
            I64Load8U { memarg } => self.load_extended(memarg, Type::I8, CastOp::ZExt, Type::I64),
            I64Load16S { memarg } => self.load_extended(memarg, Type::I16, CastOp::SExt, Type::I64),
            I64Load16U { memarg } => self.load_extended(memarg, Type::I16, CastOp::ZExt, Type::I64),
            I64Load32S { memarg } => self.load_extended(memarg, Type::I32, CastOp::SExt, Type::I64),
            I64Load32U { memarg } => self.load_extended(memarg, Type::I32, CastOp::ZExt, Type::I64),
            MemorySize { mem } => self.memory_size(mem),
            MemoryGrow { mem } => self.memory_grow(mem),
            TableGet { table } => self.table_get(table),
            TableSize { table } => self.table_size(table),
            TableGrow { table } => self.table_grow(table),
            _ => match Initializer::of(operator) {
                Some(simple) => self.evaluate(simple),
                None => self.compute(operator),
            },
        }
    }

    fn compute(&mut self, operator: &Operator) -> Value {
        match operator {
            Select | TypedSelect { .. } => self.select(),
            I32Add | I64Add => self.binary(BinaryOp::Add),
            I32Sub | I64Sub => self.binary(BinaryOp::Sub),
            I32Mul | I64Mul => self.binary(BinaryOp::Mul),
            I32And | I64And => self.binary(BinaryOp::And),
            I32Or | I64Or => self.binary(BinaryOp::Or),
            I32Xor | I64Xor => self.binary(BinaryOp::Xor),
            I32DivS | I64DivS => self.divide(BinaryOp::SDiv),
            I32DivU | I64DivU => self.divide(BinaryOp::UDiv),
            I32RemS | I64RemS => self.divide(BinaryOp::SRem),
            I32RemU | I64RemU => self.divide(BinaryOp::URem),
            I32Shl | I64Shl => self.shift(BinaryOp::Shl),
            I32ShrS | I64ShrS => self.shift(BinaryOp::AShr),
            I32ShrU | I64ShrU => self.shift(BinaryOp::LShr),
            I32Rotl | I64Rotl => self.rotate(Intrinsic::Fshl),
            I32Rotr | I64Rotr => self.rotate(Intrinsic::Fshr),
            I32Clz | I64Clz => self.apply_to_any(Intrinsic::Ctlz),
            I32Ctz | I64Ctz => self.apply_to_any(Intrinsic::Cttz),
            I32Popcnt | I64Popcnt => self.apply::<1>(Intrinsic::Ctpop),
            I32Eqz | I64Eqz | RefIsNull => self.is_zero(),
            I32Eq | I64Eq => self.compare(IntPredicate::Eq),
            I32Ne | I64Ne => self.compare(IntPredicate::Ne),
            I32LtS | I64LtS => self.compare(IntPredicate::Slt),
            I32LtU | I64LtU => self.compare(IntPredicate::Ult),
            I32GtS | I64GtS => self.compare(IntPredicate::Sgt),
            I32GtU | I64GtU => self.compare(IntPredicate::Ugt),
            I32LeS | I64LeS => self.compare(IntPredicate::Sle),
            I32LeU | I64LeU => self.compare(IntPredicate::Ule),
            I32GeS | I64GeS => self.compare(IntPredicate::Sge),
            I32GeU | I64GeU => self.compare(IntPredicate::Uge),
            F32Add | F64Add => self.arithmetic(BinaryOp::FAdd),
            F32Sub | F64Sub => self.arithmetic(BinaryOp::FSub),
            F32Mul | F64Mul => self.arithmetic(BinaryOp::FMul),
            F32Div | F64Div => self.arithmetic(BinaryOp::FDiv),
            F32Sqrt | F64Sqrt => self.square_root(),
            F32Neg | F64Neg => self.negate(),
            F32Abs | F64Abs => self.apply::<1>(Intrinsic::Fabs),
            F32Copysign | F64Copysign => self.apply::<2>(Intrinsic::Copysign),
            F32Min | F64Min => self.extreme(FloatPredicate::Olt, BinaryOp::Or),
            F32Max | F64Max => self.extreme(FloatPredicate::Ogt, BinaryOp::And),
            F32Ceil | F64Ceil => self.round(Intrinsic::Ceil),
            F32Floor | F64Floor => self.round(Intrinsic::Floor),
            F32Trunc | F64Trunc => self.round(Intrinsic::Trunc),
            F32Nearest | F64Nearest => self.round(Intrinsic::Rint),
            F32Eq | F64Eq => self.compare_floats(FloatPredicate::Oeq),
            F32Ne | F64Ne => self.compare_floats(FloatPredicate::Une),
            F32Lt | F64Lt => self.compare_floats(FloatPredicate::Olt),
            F32Gt | F64Gt => self.compare_floats(FloatPredicate::Ogt),
            F32Le | F64Le => self.compare_floats(FloatPredicate::Ole),
            F32Ge | F64Ge => self.compare_floats(FloatPredicate::Oge),
            _ => self.convert(operator),
        }
    }

    fn convert(&mut self, operator: &Operator) -> Value {
        match operator {
            I32WrapI64 => self.cast(CastOp::Trunc, Type::I32),
            I64ExtendI32S => self.cast(CastOp::SExt, Type::I64),
            I64ExtendI32U => self.cast(CastOp::ZExt, Type::I64),
            I32Extend8S | I64Extend8S => self.extend_sign(Type::I8),
            I32Extend16S | I64Extend16S => self.extend_sign(Type::I16),
            I64Extend32S => self.extend_sign(Type::I32),
            I32TruncF32S | I32TruncF64S => self.truncate(CastOp::FpToSi, Type::I32),
            I32TruncF32U | I32TruncF64U => self.truncate(CastOp::FpToUi, Type::I32),
            I64TruncF32S | I64TruncF64S => self.truncate(CastOp::FpToSi, Type::I64),
            I64TruncF32U | I64TruncF64U => self.truncate(CastOp::FpToUi, Type::I64),
            I32TruncSatF32S | I32TruncSatF64S => self.saturate(Intrinsic::FptosiSat, Type::I32),
            I32TruncSatF32U | I32TruncSatF64U => self.saturate(Intrinsic::FptouiSat, Type::I32),
            I64TruncSatF32S | I64TruncSatF64S => self.saturate(Intrinsic::FptosiSat, Type::I64),
            I64TruncSatF32U | I64TruncSatF64U => self.saturate(Intrinsic::FptouiSat, Type::I64),
            F32ConvertI32S | F32ConvertI64S => self.cast(CastOp::SiToFp, Type::FLOAT),
            F32ConvertI32U | F32ConvertI64U => self.cast(CastOp::UiToFp, Type::FLOAT),
            F64ConvertI32S | F64ConvertI64S => self.cast(CastOp::SiToFp, Type::DOUBLE),
            F64ConvertI32U | F64ConvertI64U => self.cast(CastOp::UiToFp, Type::DOUBLE),
            F32DemoteF64 => self.change_precision(CastOp::FpTrunc, Type::FLOAT),
            F64PromoteF32 => self.change_precision(CastOp::FpExt, Type::DOUBLE),
            I32ReinterpretF32 => self.cast(CastOp::BitCast, Type::I32),
            I64ReinterpretF64 => self.cast(CastOp::BitCast, Type::I64),
            F32ReinterpretI32 => self.cast(CastOp::BitCast, Type::FLOAT),
            F64ReinterpretI64 => self.cast(CastOp::BitCast, Type::DOUBLE),
            _ => self.simd(operator),
        }
    }
}
