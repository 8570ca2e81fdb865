//! Inline assembly: moving each operand to the place that its constraint chose, and back.

use super::asm_argument::Argument;
use super::control::block_operand;
use super::*;
use crate::codegen::RegSet;
use crate::codegen::asm::{
    Choice, Class, Constraint, Direction, Facts, Operand, Piece, Planner, Port, Staged, Token, is_blank,
    parse_constraints, parse_template,
};
use crate::codegen::lir::{AsmOutput, Case};

/// The `Asm` node under construction.
#[derive(Default)]
struct Statement {
    asm: lir::Asm,
    inputs: Vec<Value>,
    results: Vec<Ty>,
    /// For each operand, what holds it: its place, or the carrier of a staged place.
    holders: Vec<Operand>,
    /// For each operand that is held in memory, the address.
    addresses: Vec<Option<Value>>,
}

impl Statement {
    fn input(&mut self, value: Value, allowed: RegSet) -> Port {
        self.inputs.push(value);
        self.asm.inputs.push(allowed);
        Port::Input(self.inputs.len() as u8 - 1)
    }

    fn output(&mut self, ty: Ty, allowed: RegSet, early: bool) -> Port {
        self.results.push(ty);
        self.asm.outputs.push(AsmOutput { allowed, early, tied: None });
        Port::Output(self.results.len() as u8 - 1)
    }

    /// Appends `tokens`, whose operand numbers are indices into `operands`.
    fn expand(&mut self, tokens: &[Token], operands: &[Operand], private_prefix: &str) {
        self.asm.pieces.extend(tokens.iter().map(|token| match *token {
            Token::Text(text) => Piece::Text(text.to_vec()),
            Token::Operand(index, modifier) => Piece::Operand(operands[index].clone(), modifier),
            Token::Unique => Piece::Unique,
            Token::PrivatePrefix => Piece::Text(private_prefix.into()),
        }));
    }

    /// Appends a line of the target's own, unless it is empty.
    fn line(&mut self, template: &str, operands: &[Operand]) {
        if !template.is_empty() {
            let template = format!("\n\t{template}\n\t");
            let tokens = parse_template(template.as_bytes(), false).expect("a target's own templates are well formed");
            self.expand(&tokens, operands, "");
        }
    }

    /// Appends a line in which `$0` is the carrier of the staged operand `index`.
    fn copy(&mut self, template: &str, index: usize) {
        self.line(template, &[self.holders[index].clone()]);
    }
}

/// What front ends list as clobbered on any target, though it is no register that holds a value.
const STATES: [&str; 6] = ["memory", "cc", "flags", "dirflag", "fpsr", "redzone"];

fn output_ports(holder: &Operand) -> impl Iterator<Item = usize> + use<> {
    let ports = if let Operand::Register { low, high, .. } = *holder { [Some(low), high] } else { [None; 2] };
    ports.into_iter().filter_map(|port| if let Port::Output(index) = port? { Some(index.into()) } else { None })
}

/// Whether `template` makes no code, whatever its operands are.
fn makes_no_code(template: &[Token]) -> bool {
    is_blank(
        &template
            .iter()
            .flat_map(|token| if let Token::Text(text) = token { *text } else { b"x" })
            .copied()
            .collect::<Vec<_>>(),
    )
}

impl Legalizer<'_> {
    /// A call of inline assembly.
    pub(super) fn inline_asm(&mut self, inst: Inst, asm: &ir::InlineAsm) -> Val {
        match self.checked_asm(inst, asm, 0) {
            Some((result, _)) => result,
            None => self.undef(self.function[inst].ty),
        }
    }

    /// `callbr`. The statement jumps to labels of its own, which say in a register where to go next.
    pub(super) fn asm_goto(&mut self, inst: Inst, from: ir::Block) {
        let operands = self.function.operands(inst);
        let Some(ir::Constant::InlineAsm(asm)) = self.function.constant(operands[0]) else {
            return self.refuse("a `callbr` of anything but inline assembly");
        };
        let targets = &operands[operands.iter().take_while(|operand| operand.as_block().is_none()).count()..];
        let Some((result, exit)) = self.checked_asm(inst, asm, targets.len() - 1) else { return };
        self.results[inst.index()] = result;
        let mut edges: Vec<Edge> = targets.iter().map(|&target| self.edge(from, block_operand(target))).collect();
        let Some(exit) = exit else { return self.b.jump(edges.remove(0)) };
        let mut cases: Vec<Case> = (1..edges.len() as u32).map(|edge| Case { value: edge.into(), edge }).collect();
        self.b.switch(exit, &mut cases, &edges, edges.first());
    }

    fn checked_asm(&mut self, inst: Inst, asm: &ir::InlineAsm, labels: usize) -> Option<(Val, Option<Value>)> {
        let span = self.span();
        self.statement(inst, asm, labels).map_err(|message| self.error = Some(Diagnostic::error(span, message))).ok()
    }

    /// The statement's result and, if it has labels, the number of the one that it took.
    fn statement(&mut self, inst: Inst, asm: &ir::InlineAsm, labels: usize) -> Result<(Val, Option<Value>), String> {
        if asm.unwind && matches!(self.function[inst].op, ir::Op::Invoke(_)) {
            return Err("cannot compile an `invoke` of inline assembly that unwinds".into());
        }
        let syntax = self.cx.abi;
        let text = String::from_utf8_lossy(self.module.symbols.get(asm.constraints));
        let mut constraints =
            parse_constraints(&text).map_err(|entry| format!("the constraint `{entry}` is malformed"))?;
        let clobbered: Vec<&str> = constraints
            .extract_if(.., |each| matches!(each.direction, Direction::Clobber | Direction::Label))
            .filter_map(|each| each.codes(0).first()?.strip_prefix('{')?.strip_suffix('}'))
            .collect();
        let template = self.template(asm, constraints.len() + labels)?;
        let mut clobbers = RegSet::EMPTY;
        for name in clobbered.iter().map(|name| name.to_ascii_lowercase()).filter(|name| !STATES.contains(&&**name)) {
            clobbers |= syntax.registers_named(&name).ok_or_else(|| {
                format!("this statement clobbers `{}`, which is no register of the target", name.escape_debug())
            })?;
        }
        let saved = self.reserved_among(clobbers, &constraints);
        let mut available = syntax.available(self.b.func.reserves_frame_pointer);
        clobbers &= available.classes[0] | available.classes[1];
        let mut arguments = self.asm_arguments(inst, &constraints)?;
        // Saving moves the stack pointer, and the frame pointer may be what is overwritten.
        arguments.iter_mut().for_each(|argument| argument.facts.in_frame &= saved.is_empty());
        let facts: Vec<Facts> = arguments.iter().map(|argument| argument.facts).collect();
        let (word, vector_bytes) = (self.b.word, self.cx.isa.vector_bytes());
        let planner = Planner {
            syntax,
            constraints: &constraints,
            facts: &facts,
            template: &template,
            available,
            clobbers,
            word,
            vector_bytes,
        };
        let choices = planner.plan()?;

        let mut statement = Statement::default();
        (statement.asm.clobbers, statement.asm.aligns_stack) = (clobbers, asm.align_stack);
        self.b.func.no_red_zone |= asm.align_stack;
        for ((constraint, argument), choice) in constraints.iter().zip(&arguments).zip(&choices) {
            self.place_operand(&mut statement, constraint, argument, choice);
        }
        let staged = |direction| {
            let places = choices.iter().enumerate().filter(|&(index, _)| constraints[index].direction == direction);
            let mut places: Vec<(usize, &Staged)> = places
                .filter_map(
                    |(index, choice)| {
                        if let Class::Staged(staged) = &choice.class { Some((index, staged)) } else { None }
                    },
                )
                .collect();
            places.sort_by_key(|(_, staged)| staged.depth);
            places
        };
        let (inputs, outputs) = (staged(Direction::Input), staged(Direction::Output));
        // With no code of its own, a statement leaves each tied operand in its holder and takes no label. Only an
        // output that reads a staged place needs any instruction.
        let is_tied = |&(output, _): &(usize, &Staged)| choices.iter().any(|choice| choice.tie == Some(output));
        statement.asm.is_blank = makes_no_code(&template) && outputs.iter().all(is_tied);
        let mut exit = None;
        if statement.asm.is_blank {
            self.asm_body(&mut statement, &template, &choices, asm.intel_dialect, labels);
        } else {
            // The x87 places go through the frame, so their lines stand outside the saving.
            let [save, restore] = if saved.is_empty() { Default::default() } else { syntax.save_and_restore(saved) };
            let in_registers =
                |places: &[(usize, &Staged)]| places.partition_point(|(_, staged)| staged.depth.is_none());
            let (early, late) = (in_registers(&inputs), in_registers(&outputs));
            inputs[early..].iter().rev().for_each(|&(index, staged)| statement.copy(&staged.load, index));
            statement.line(&save, &[]);
            inputs[..early].iter().rev().for_each(|&(index, staged)| statement.copy(&staged.load, index));
            self.asm_body(&mut statement, &template, &choices, asm.intel_dialect, labels);
            available.classes[0] -= statement
                .asm
                .outputs
                .iter()
                .filter(|each| each.allowed.len() == 1)
                .fold(clobbers, |set, each| set | each.allowed);
            exit = (labels > 0).then(|| self.asm_exits(&mut statement, labels, available.classes[0])).transpose()?;
            outputs[..late].iter().for_each(|&(index, staged)| statement.copy(&staged.store, index));
            statement.line(&restore, &[]);
            outputs[late..].iter().for_each(|&(index, staged)| statement.copy(&staged.store, index));
            // A statement pops the x87 inputs that it ties to an output or clobbers, and leaves the rest.
            for &(_, staged) in inputs.iter().filter(|(index, _)| choices[*index].tie.is_none()) {
                let is_popped =
                    |depth| clobbered.iter().any(|name| *name == format!("st({depth})") || depth == 0 && *name == "st");
                if staged.depth.is_some_and(|depth| !is_popped(depth)) {
                    statement.line(syntax.discard(), &[]);
                }
            }
        }

        let node = self.emit_statement(std::mem::take(&mut statement.asm), &statement.results, &statement.inputs);
        let mut results = Vec::new();
        for index in (0..choices.len()).filter(|&index| constraints[index].direction == Direction::Output) {
            results.extend(self.take_output(&statement, node, index, &arguments[index], &choices[index]));
        }
        Ok((self.concat(self.function[inst].ty, &results), exit.map(|index| node.result(index))))
    }

    /// The reserved registers that a statement clobbers or names as operands, and so must have saved around it.
    fn reserved_among(&self, clobbers: RegSet, operands: &[Constraint]) -> RegSet {
        let (syntax, func) = (self.cx.abi, &self.b.func);
        let codes = operands.iter().flat_map(|operand| operand.alternatives.iter().flatten());
        let names = codes.filter_map(|code| code.strip_prefix('{')?.strip_suffix('}'));
        let named = names.filter_map(|name| syntax.registers_named(&name.to_ascii_lowercase()));
        let uses_gp = self.cx.options.pic || self.cx.options.small_data_bytes > 0;
        let reserved = syntax.reserved(func.reserves_frame_pointer, uses_gp);
        if func.naked { RegSet::EMPTY } else { named.fold(clobbers, |all, set| all | set) & reserved }
    }

    pub(super) fn emit_statement(&mut self, asm: lir::Asm, results: &[Ty], inputs: &[Value]) -> Value {
        self.b.func.asms.push(asm);
        self.b.multi(Op::Asm(self.b.func.asms.len() as u32 - 1), results, inputs)
    }

    fn asm_body(&self, statement: &mut Statement, template: &[Token], choices: &[Choice], intel: bool, labels: usize) {
        let prefix = self.cx.symbols.style.private_prefix();
        let places = choices.iter().zip(&statement.holders).map(|(choice, holder)| match &choice.class {
            Class::Staged(staged) => Operand::Name { text: staged.name.clone(), unique: false },
            _ => holder.clone(),
        });
        let exits = (1..=labels).map(|number| Operand::Name { text: format!("{prefix}{number}.exit"), unique: true });
        let operands: Vec<Operand> = places.chain(exits).collect();
        statement.asm.pieces.extend(intel.then_some(Piece::Intel(true)));
        statement.expand(template, &operands, prefix);
        statement.asm.pieces.extend(intel.then_some(Piece::Intel(false)));
    }

    /// Defines the labels of a `callbr`, and gives the output that says which was taken.
    fn asm_exits(&self, statement: &mut Statement, labels: usize, free: RegSet) -> Result<usize, String> {
        if free.is_empty() {
            return Err("no register is left to say which label this statement took".into());
        }
        let exit = Operand::Register { low: statement.output(Ty::I32, free, false), high: None, bits: 32 };
        let label = |number| format!("{}{number}.exit${{:uid}}", self.cx.symbols.style.private_prefix());
        for number in 0..=labels {
            let (jump, next) = (self.cx.abi.set_and_jump(number, &label(0)), (number + 1) % (labels + 1));
            statement.line(&format!("{jump}\n{}:", label(next)), std::slice::from_ref(&exit));
        }
        Ok(statement.results.len() - 1)
    }

    fn place_operand(
        &mut self,
        statement: &mut Statement,
        constraint: &Constraint,
        argument: &Argument,
        choice: &Choice,
    ) {
        let in_memory = match &choice.class {
            Class::Staged(staged) => staged.carrier.is_empty(),
            class => matches!(class, Class::Memory { .. }),
        };
        let mut address = None;
        let holder = match (&choice.class, choice.tie) {
            (_, Some(output)) => {
                self.tie_operand(statement, argument, choice, output);
                statement.holders[output].clone()
            }
            _ if in_memory => {
                let at = *address.insert(self.operand_memory(argument, choice.registers.is_empty()));
                match (choice.registers.first(), self.b.func[at].op) {
                    (Some(&allowed), _) => Operand::Memory(statement.input(at, allowed)),
                    (None, Op::Slot(slot, offset)) => Operand::Slot(slot, offset),
                    _ => unreachable!("memory that needs no register is in the frame"),
                }
            }
            (Class::Number(_), _) => Operand::Number(argument.facts.number.expect("the planner saw a number").0),
            (Class::Symbol, _) => {
                let Some(Op::Address(sym, offset)) = argument.value.map(|val| self.b.func[val.one()].op) else {
                    unreachable!("the planner saw a symbol")
                };
                Operand::Symbol(sym, offset)
            }
            (class, _) => {
                let ports: Vec<Port> = if constraint.direction == Direction::Output {
                    let part = self.shape(choice.carrier).0;
                    choice.registers.iter().map(|&allowed| statement.output(part, allowed, constraint.early)).collect()
                } else {
                    let parts = self.carried_parts(argument, choice.carrier);
                    parts
                        .iter()
                        .zip(&choice.registers)
                        .map(|(&part, &allowed)| statement.input(part, allowed))
                        .collect()
                };
                match class {
                    Class::Address => Operand::Memory(ports[0]),
                    _ => Operand::Register {
                        low: ports[0],
                        high: ports.get(1).copied(),
                        bits: argument.facts.bits as u32,
                    },
                }
            }
        };
        statement.holders.push(holder);
        statement.addresses.push(address);
    }

    /// Puts an input in the place of `output`.
    fn tie_operand(&mut self, statement: &mut Statement, argument: &Argument, choice: &Choice, output: usize) {
        if let Some(address) = statement.addresses[output] {
            let val = self.argument_value(argument);
            return self.store(val, self.memory(address, Align::ONE));
        }
        let parts = self.carried_parts(argument, choice.carrier);
        for (index, mut part) in output_ports(&statement.holders[output]).zip(parts) {
            let AsmOutput { allowed, early, .. } = statement.asm.outputs[index];
            if early {
                // Another input with the same value must not share the register, so this one becomes a new value.
                let outputs = vec![AsmOutput { allowed, early: false, tied: Some(0) }];
                let copy = lir::Asm { inputs: vec![allowed], outputs, ..lir::Asm::default() };
                part = self.emit_statement(copy, &[self.b.ty(part)], &[part]);
            }
            statement.asm.outputs[index] =
                AsmOutput { allowed, early: false, tied: Some(statement.inputs.len() as u8) };
            statement.input(part, allowed);
        }
    }

    /// The value of a direct output. An indirect one is stored.
    fn take_output(
        &mut self,
        statement: &Statement,
        node: Value,
        index: usize,
        argument: &Argument,
        choice: &Choice,
    ) -> Option<Val> {
        let val = match statement.addresses[index] {
            address @ Some(_) if address == argument.address => return None,
            Some(address) => self.load(argument.facts.ty, self.memory(address, Align::ONE)),
            None => {
                let parts: Parts = output_ports(&statement.holders[index]).map(|port| node.result(port)).collect();
                let carried = self.val(choice.carrier, &parts);
                self.reshape(carried, argument.facts.ty)
            }
        };
        let Some(address) = argument.address else { return Some(val) };
        self.store(val, self.memory(address, Align::ONE));
        None
    }
}
