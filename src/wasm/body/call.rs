//! Calls, parameters and results in either [`Convention`], and the adapters between the two.

use wasmparser::ValType;

use super::*;

impl<'a> Translator<'a> {
    /// The function's parameters, as values of their WebAssembly types.
    pub(super) fn receive_params(&mut self, ty: &FuncType, convention: Convention) -> Vec<Value> {
        let receive = |(index, &ty)| match ty {
            ValType::V128 if convention == Convention::C => self.load_shared(value_type(ty), Value::param(index)),
            _ => self.reinterpret(Value::param(index), value_type(ty)),
        };
        (0..).zip(ty.params()).map(receive).collect()
    }

    /// Pops `count` values, in the types that pass them.
    pub(super) fn pop_passed(&mut self, count: usize, convention: Convention) -> Vec<Value> {
        let mut values = self.pop_many(count);
        for value in &mut values {
            let ty = self.ir.type_of(*value);
            if ty.is_vector() && convention == Convention::C {
                let copy = self.ir.alloca(ty);
                self.store_shared(std::mem::replace(value, copy), copy);
            } else {
                *value = self.reinterpret(*value, self.skeleton.passed_type(ty, convention));
            }
        }
        values
    }

    /// Returns the top `count` values, as they are or in a struct.
    pub(super) fn return_values(&mut self, count: usize, convention: Convention) {
        let values = self.pop_passed(count, convention);
        if count <= 1 {
            return self.ir.ret(values.first().copied());
        }
        let empty = self.ir.poison(self.own_type().result);
        let whole = (0..).zip(values).fold(empty, |whole, (index, value)| self.ir.insert_value(whole, value, index));
        self.ir.ret(Some(whole));
    }

    pub(super) fn own_type(&self) -> &'a FunctionType {
        let module = self.ir.module;
        module.types.as_function(module.global(self.ir.function.id).value_type).expect("a function has a function type")
    }

    /// Calls `callee` on the top operands, and pushes its results. `ir_type` is `ty` in `convention`.
    fn call_pointer(&mut self, callee: Value, ty: &FuncType, ir_type: Type, convention: Convention) {
        let mut args = self.pop_passed(ty.params().len(), convention);
        let is_stored = convention.stores(ty.results());
        if is_stored {
            args.extend(ty.results().iter().map(|&result| self.ir.alloca(value_type(result))));
        }
        let returned = self.ir.call_pointer(ir_type, callee, &args);
        for (index, &result) in ty.results().iter().enumerate() {
            let value = match ty.results() {
                _ if is_stored => self.load_shared(value_type(result), args[ty.params().len() + index]),
                [_] => returned,
                _ => self.ir.extract_value(returned, index as u32),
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

    /// Pops an index, and returns the reference that `table` has there, which must be to a function of this type.
    pub(super) fn pop_reference(&mut self, type_index: u32, table: u32) -> Value {
        let ([index], record) = (self.pop(), self.skeleton.records.function);
        let slot = self.table_slot(table, index, Trap::UndefinedElement);
        let (reference, null) = (self.ir.load(Type::PTR, slot, None), self.ir.zero(Type::PTR));
        self.trap_if_compare(IntPredicate::Eq, reference, null, Trap::UninitializedElement);
        let found = self.load_field(record, reference, 1);
        let wanted = self.ir.global(self.skeleton.signatures[type_index as usize]);
        self.trap_if_compare(IntPredicate::Ne, found, wanted, Trap::TypeMismatch);
        reference
    }

    pub(super) fn call_indirect(&mut self, type_index: u32, table: u32) {
        let (reference, record) = (self.pop_reference(type_index, table), self.skeleton.records.function);
        let (code, ty) = (self.load_field(record, reference, 0), &self.skeleton.program.types[type_index as usize]);
        self.call_pointer(code, ty, self.skeleton.function_type(ty, Convention::Wasm), Convention::Wasm);
        self.reload_memory_extent();
    }

    /// The body of [`Job::Adapter`].
    pub(super) fn adapt(&mut self, function: u32, callee: GlobalId, convention: Convention) {
        let ty = self.skeleton.program.type_of_function(function);
        self.stack = self.receive_params(ty, convention);
        self.call_global(function, callee, if convention == Convention::C { Convention::Wasm } else { Convention::C });
        if !convention.stores(ty.results()) {
            return self.return_values(ty.results().len(), convention);
        }
        for (index, value) in (ty.params().len() as u32..).zip(self.pop_many(ty.results().len())) {
            self.store_shared(value, Value::param(index));
        }
        self.ir.ret(None);
    }
}
