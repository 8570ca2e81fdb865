//! Function bodies.

use super::Printer;
use crate::ir::*;

impl Printer<'_> {
    pub(super) fn definition(&mut self) {
        let (function, names) = self.body();
        let global = self.module.global(function.id);
        self.constants = &self.module.constants;
        self.text("define").header(global, global.signature().expect("a body belongs to a function"));
        self.attachments(" ", &global.attachments).text(" {");
        self.constants = &function.constants;
        for (index, &block) in function.order.iter().enumerate() {
            let data = &function.blocks[block];
            self.text("\n");
            if index > 0 || data.name.len > 0 || data.address_label.is_some() {
                names.write("", block.into(), self.out);
                self.text(":\n");
            }
            for inst in function.insts_of(block) {
                if function.has_records() {
                    function.records_before(inst).for_each(|(id, record)| self.record(id, record));
                }
                self.text("  ").instruction(inst);
                function[inst].location.map(|location| self.text(", !dbg ").reference(location));
                self.attachments(", ", function.attachments_of(inst)).text("\n");
            }
        }
        self.text("}\n");
    }

    #[inline]
    fn operands(&mut self, values: &[Value]) -> &mut Self {
        self.list(values, |printer, &value| printer.operand(value))
    }

    pub(super) fn instruction(&mut self, inst: Inst) {
        let function = self.body().0;
        let (Instruction { op, ty, flags, .. }, values) = (&function[inst], function.operands(inst));
        let (op, ty, flags) = (*op, *ty, *flags);
        if ty != Type::VOID {
            self.value(inst.into()).text(" = ");
        }
        match op {
            Op::Load(access) => {
                self.text("load").text_if(access.ordering.is_some(), " atomic").flags(flags).text(" ");
                self.ty(ty).text(", ").operand(values[0]).ordering(access).align(access.align)
            }
            Op::Store(access) => {
                self.text("store").text_if(access.ordering.is_some(), " atomic").flags(flags).text(" ");
                self.operands(values).ordering(access).align(access.align)
            }
            Op::Binary(_) | Op::ICmp(_) | Op::FCmp(_) => {
                self.opcode(op, flags).text(" ").operand(values[0]).text(", ").value(values[1])
            }
            Op::Cast(_) => self.opcode(op, flags).text(" ").operand(values[0]).text(" to ").ty(ty),
            Op::GetElementPtr { source } => self.opcode(op, flags).text(" ").ty(source).text(", ").operands(values),
            Op::Phi => {
                self.opcode(op, flags).text(" ").ty(ty).text_if(!values.is_empty(), " ");
                self.list(values.chunks_exact(2), |printer, edge| {
                    printer.text("[ ").value(edge[0]).text(", ").value(edge[1]).text(" ]")
                })
            }
            Op::Alloca { element, align } => {
                self.text("alloca ").text_if(flags.contains(Flags::INALLOCA), "inalloca ");
                self.text_if(flags.contains(Flags::SWIFTERROR), "swifterror ").ty(element);
                self.text_if(!values.is_empty(), ", ").operands(values).align(align);
                match ty.address_space() {
                    Some(space @ 1..) => self.text(", ").address_space(space),
                    _ => self,
                }
            }
            Op::Call(site) | Op::Invoke(site) | Op::CallBr(site) => self.call(inst, &function.calls[site]),
            Op::Ret if values.is_empty() => self.text("ret void"),
            Op::Unreachable => self.text("unreachable"),
            Op::Br
            | Op::CondBr
            | Op::Ret
            | Op::Select
            | Op::FNeg
            | Op::Freeze
            | Op::Resume
            | Op::ExtractElement
            | Op::InsertElement
            | Op::ShuffleVector => self.opcode(op, flags).text(" ").operands(values),
            Op::ExtractValue | Op::InsertValue => {
                let (values, indices) = values.split_at(if op == Op::ExtractValue { 1 } else { 2 });
                self.text(op.name())
                    .text(" ")
                    .operands(values)
                    .path(indices.iter().filter_map(|index| index.as_const()))
            }
            Op::VaArg => self.text("va_arg ").operand(values[0]).text(", ").ty(ty),
            Op::Switch => {
                self.text("switch ").operands(&values[..2]).text(" [");
                values[2..].chunks(2).for_each(|case| _ = self.text("\n    ").operands(case));
                self.text("\n  ]")
            }
            Op::IndirectBr => self.text("indirectbr ").operand(values[0]).text(", [").operands(&values[1..]).text("]"),
            Op::Fence(_) | Op::CmpXchg { .. } | Op::AtomicRmw(..) => self.atomic(op, flags, values),
            Op::LandingPad | Op::CatchPad | Op::CleanupPad | Op::CatchSwitch { .. } | Op::CatchRet | Op::CleanupRet => {
                self.exception_handling(inst, values)
            }
        };
    }

    #[inline]
    fn align(&mut self, align: Option<Align>) -> &mut Self {
        align.map(|align| self.text(", align ").number(align.bytes()));
        self
    }

    #[inline]
    fn ordering(&mut self, access: Access) -> &mut Self {
        access.scope.map(|scope| self.text(" syncscope(").string(scope).text(")"));
        access.ordering.map(|ordering| self.text(" ").text(ordering.name()));
        self
    }

    fn atomic(&mut self, op: Op, flags: Flags, values: &[Value]) -> &mut Self {
        self.text(op.name()).text_if(flags.contains(Flags::WEAK), " weak").flags(flags);
        match op {
            Op::CmpXchg { access, failure } => {
                self.text(" ").operands(values).ordering(access).text(" ").text(failure.name()).align(access.align)
            }
            Op::AtomicRmw(op, access) => {
                self.text(" ").text(op.name()).text(" ").operands(values).ordering(access).align(access.align)
            }
            Op::Fence(access) => self.ordering(access),
            _ => unreachable!("the caller passes an atomic instruction"),
        }
    }

    fn exception_handling(&mut self, inst: Inst, values: &[Value]) -> &mut Self {
        let function = self.body().0;
        let Instruction { op, ty, flags, .. } = function[inst];
        self.text(op.name());
        let unwind = match op {
            Op::LandingPad => {
                self.text(" ").ty(ty).text_if(flags.contains(Flags::CLEANUP), "\n          cleanup");
                for &clause in values {
                    let is_filter = function.type_of(clause).kind() == TypeKind::Array;
                    self.text(if is_filter { "\n          filter " } else { "\n          catch " }).operand(clause);
                }
                return self;
            }
            Op::CatchRet => return self.text(" from ").value(values[0]).text(" to ").operand(values[1]),
            Op::CleanupRet => {
                self.text(" from ").value(values[0]);
                values.get(1)
            }
            _ => {
                let (listed, unwind) =
                    values.split_at(values.len() - usize::from(op == Op::CatchSwitch { to_caller: false }));
                self.text(" within ").value(values[0]).text(" [").operands(&listed[1..]).text("]");
                if !op.is_terminator() {
                    return self;
                }
                unwind.first()
            }
        };
        match unwind {
            Some(&block) => self.text(" unwind ").operand(block),
            None => self.text(" unwind to caller"),
        }
    }

    fn call(&mut self, inst: Inst, site: &CallSite) -> &mut Self {
        let (function, types) = (self.body().0, &self.module.types);
        let (data, values) = (&function[inst], function.operands(inst));
        let (args, rest) = values[1..].split_at(site.arg_attrs.len as usize);
        let (mut bundled, rest) = rest.split_at(site.bundles.iter().map(|&(_, count)| count as usize).sum());
        self.wrapped = rest;
        let is_variadic = |ty| types.as_function(ty).is_some_and(|ty| ty.variadic);
        self.word(site.tail.map(TailKind::name))
            .opcode(data.op, data.flags)
            .convention(site.conv)
            .attributes(site.result_attrs);
        self.code_space(function.type_of(values[0]).address_space().unwrap_or(0)).text(" ");
        self.ty(if is_variadic(site.ty) { site.ty } else { data.ty }).text(" ").value(values[0]).text("(");
        self.list(args.iter().zip(&function.arg_attrs[site.arg_attrs.range()]), |printer, (&arg, &attrs)| {
            printer.ty(function.type_of(arg)).attributes(attrs).text(" ").value(arg)
        });
        let forwards = site.tail == Some(TailKind::MustTail) && is_variadic(self.module.global(function.id).value_type);
        self.ellipsis(forwards, args.len()).text(")").function_attributes(site.fn_attrs);
        if !site.bundles.is_empty() {
            self.text(" [ ").list(&site.bundles, |printer, &(tag, count)| {
                let own = bundled.split_off(..count as usize).unwrap_or_default();
                printer.string(tag).text("(").operands(own).text(")")
            });
            self.text(" ]");
        }
        let blocks = &rest[rest.iter().take_while(|value| value.as_block().is_none()).count()..];
        match data.op {
            Op::Invoke(_) => self.text("\n          to ").operand(blocks[0]).text(" unwind ").operand(blocks[1]),
            Op::CallBr(_) => {
                self.text("\n          to ").operand(blocks[0]).text(" [").operands(&blocks[1..]).text("]")
            }
            _ => self,
        }
    }
}
