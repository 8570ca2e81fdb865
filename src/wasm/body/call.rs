//! Calls, parameters and results in either [`Convention`], and the adapters between the two.

use super::*;

impl Translator<'_> {
    /// The function's parameters, as values of their WebAssembly types.
    pub(super) fn receive_params(&mut self, ty: &FuncType) -> Vec<Value> {
        (0..).zip(ty.params()).map(|(index, &ty)| self.reinterpret(Value::param(index), value_type(ty))).collect()
    }

    /// Pops `count` values, in the types that pass them.
    fn pop_passed(&mut self, count: usize, convention: Convention) -> Vec<Value> {
        let mut values = self.pop_many(count);
        for value in &mut values {
            *value = self.reinterpret(*value, self.skeleton.passed_type(self.ir.type_of(*value), convention));
        }
        values
    }

    /// Returns the top `count` values.
    pub(super) fn return_values(&mut self, count: usize, convention: Convention) {
        let values = self.pop_passed(count, convention);
        let result = match convention {
            _ if count <= 1 => values.first().copied(),
            Convention::Wasm => {
                let fields: Vec<Type> = values.iter().map(|&value| self.ir.type_of(value)).collect();
                let empty = self.ir.poison(self.ir.module.types.structure(&fields));
                Some((0..).zip(values).fold(empty, |whole, (index, value)| self.ir.insert_value(whole, value, index)))
            }
            Convention::C => {
                for (index, value) in (self.ir.function.params.len() - count..).zip(values) {
                    self.ir.store(value, Value::param(index as u32), None);
                }
                None
            }
        };
        self.ir.ret(result);
    }

    /// Calls `callee` on the top operands, and pushes its results. `ir_type` is `ty` in `convention`.
    fn call_pointer(&mut self, callee: Value, ty: &FuncType, ir_type: Type, convention: Convention) {
        let mut args = self.pop_passed(ty.params().len(), convention);
        let several = ty.results().len() > 1;
        if several && convention == Convention::C {
            args.extend(ty.results().iter().map(|&result| self.ir.alloca(value_type(result))));
        }
        let returned = self.ir.call_pointer(ir_type, callee, &args);
        for (index, &result) in ty.results().iter().enumerate() {
            let value = match convention {
                _ if !several => returned,
                Convention::Wasm => self.ir.extract_value(returned, index as u32),
                Convention::C => self.ir.load(value_type(result), args[ty.params().len() + index], None),
            };
            let value = self.reinterpret(value, value_type(result));
            self.push(value);
        }
    }

    pub(super) fn call_global(&mut self, function: u32, callee: GlobalId, convention: Convention) {
        let (pointer, ir_type) = (self.ir.global(callee), self.ir.module.global(callee).value_type);
        self.call_pointer(pointer, self.skeleton.program.type_of_function(function), ir_type, convention);
    }

    pub(super) fn call(&mut self, function: u32) {
        self.call_global(function, self.skeleton.functions[function as usize], Convention::Wasm);
        if self.skeleton.grows[function as usize] {
            self.reload_memory_extent();
        }
    }

    pub(super) fn call_indirect(&mut self, type_index: u32, table: u32) {
        let ([index], record) = (self.pop(), self.skeleton.records.function);
        let slot = self.table_slot(table, index, Trap::UndefinedElement);
        let (reference, null) = (self.ir.load(Type::PTR, slot, None), self.ir.zero(Type::PTR));
        self.trap_if_compare(IntPredicate::Eq, reference, null, Trap::UninitializedElement);
        let found = self.load_field(record, reference, 1);
        let wanted = self.ir.global(self.skeleton.signatures[type_index as usize]);
        self.trap_if_compare(IntPredicate::Ne, found, wanted, Trap::TypeMismatch);
        let (code, ty) = (self.load_field(record, reference, 0), &self.skeleton.program.types[type_index as usize]);
        self.call_pointer(code, ty, self.skeleton.function_type(ty, Convention::Wasm), Convention::Wasm);
        self.reload_memory_extent();
    }

    /// The body of [`Job::Adapter`].
    pub(super) fn adapt(&mut self, function: u32, callee: GlobalId, convention: Convention) {
        let ty = self.skeleton.program.type_of_function(function);
        self.stack = self.receive_params(ty);
        self.call_global(function, callee, if convention == Convention::C { Convention::Wasm } else { Convention::C });
        self.return_values(ty.results().len(), convention);
    }
}
