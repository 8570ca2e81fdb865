//! Tail calls, by the steps and pending calls that [`Tails`](crate::wasm::skeleton::Tails) declares.
//!
//! Where `musttail` is sure to compile, a step jumps straight to the next one instead.

use super::*;
use crate::wasm::skeleton::Resumption;

impl Translator<'_> {
    pub(super) fn tail_call(&mut self, callee: Callee) {
        let step = match callee {
            Callee::Direct(function) => self.ir.global(self.skeleton.declared_step(function)),
            Callee::Indirect { ty, table } => {
                let reference = self.pop_reference(ty, table);
                self.load_field(self.skeleton.records.function, reference, 2)
            }
        };
        let index = callee.type_index(self.skeleton.program);
        let ty = &self.skeleton.program.types[index as usize];
        let args = self.pop_passed(ty.params().len(), Convention::Wasm);
        if self.may_jump() && self.skeleton.function_type(ty, Convention::Wasm) == self.global_type(self.ir.function.id)
        {
            self.go_on_to(step, &args);
        } else {
            self.leave_pending(self.skeleton.tails.resumptions[&index], step, &args);
        }
        self.skipped = Some(0);
    }

    fn global_type(&self, id: GlobalId) -> Type {
        self.ir.module.global(id).value_type
    }

    /// Whether a call of this function's own type can be `musttail`. LLVM may return a struct through memory.
    fn may_jump(&self) -> bool {
        self.skeleton.target.has_tail_calls && !self.own_type().result.is_aggregate()
    }

    /// Returns what `step` does, which has this function's type.
    fn go_on_to(&mut self, step: Value, args: &[Value]) {
        let result = self.ir.call_pointer(self.global_type(self.ir.function.id), step, args);
        if let (Some((Op::Call(site), _)), true) = (self.definition(result), self.may_jump()) {
            self.ir.function.calls[site].tail = Some(TailKind::MustTail);
        }
        self.return_result(result);
    }

    fn return_result(&mut self, result: Value) {
        self.ir.ret((self.ir.type_of(result) != Type::VOID).then_some(result));
    }

    fn pending(&mut self) -> Value {
        self.ir.global(self.skeleton.tails.pending.expect("a module with tail calls has the variable"))
    }

    fn leave_pending(&mut self, Resumption { call, resume }: Resumption, step: Value, args: &[Value]) {
        let (record, call) = (self.global_type(call), self.ir.global(call));
        for (index, &value) in (0..).zip([step].iter().chain(args)) {
            let field = self.field(record, call, index);
            self.ir.store(value, field, None);
        }
        let (resume, pending, result) = (self.ir.global(resume), self.pending(), self.own_type().result);
        self.ir.store(resume, pending, None);
        let ignored = (result != Type::VOID).then(|| self.ir.zero(result));
        self.ir.ret(ignored);
    }

    /// The body of [`Job::Resume`].
    pub(super) fn resume_call(&mut self, index: u32) {
        let (ty, call) = (&self.skeleton.program.types[index as usize], self.skeleton.tails.resumptions[&index].call);
        let (record, call) = (self.global_type(call), self.ir.global(call));
        let fields: Vec<Value> =
            (0..=ty.params().len() as u64).map(|field| self.load_field(record, call, field)).collect();
        let result = self.ir.call_pointer(self.skeleton.function_type(ty, Convention::Wasm), fields[0], &fields[1..]);
        self.return_result(result);
    }

    fn params(&self) -> Vec<Value> {
        (0..self.ir.function.params.len() as u32).map(Value::param).collect()
    }

    /// The body of [`Job::Drive`].
    pub(super) fn drive(&mut self, step: GlobalId) {
        let (entry, first) = (self.ir.block(), self.ir.call(step, &self.params()));
        let [check, again, done] = ["check", "again", "done"].map(|name| self.ir.create_block(name));
        let (pending, null, ty) = (self.pending(), self.ir.zero(Type::PTR), self.own_type().result);
        self.ir.br(check);
        self.ir.enter(check);
        let resume = self.ir.load(Type::PTR, pending, None);
        let is_done = self.ir.icmp(IntPredicate::Eq, resume, null);
        self.ir.cond_br(is_done, done, again);
        self.ir.enter(again);
        self.ir.store(null, pending, None);
        let next = self.ir.call_pointer(self.ir.module.types.function(ty, &[], false), resume, &[]);
        self.ir.br(check);
        self.ir.enter(done);
        let last = (ty != Type::VOID).then(|| self.ir.phi(check, ty));
        if let Some(phi) = last {
            self.ir.set_incoming(phi, [(first, entry), (next, again)]);
        }
        self.ir.ret(last.map(Value::from));
    }

    /// The body of [`Job::Relay`].
    pub(super) fn relay(&mut self, preferred: Option<GlobalId>, callee: GlobalId) {
        let mut step = self.ir.global(callee);
        if let Some(preferred) = preferred {
            let (preferred, null) = (self.ir.global(preferred), self.ir.zero(Type::PTR));
            let is_missing = self.ir.icmp(IntPredicate::Eq, preferred, null);
            step = self.ir.select(is_missing, step, preferred);
        }
        self.go_on_to(step, &self.params());
    }
}
