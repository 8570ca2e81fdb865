//! Choosing a place for each operand of a statement, such that there are registers for them all.

use super::{Class, Constraint, Direction, Operand, Port, Syntax, Token};
use crate::codegen::lir::Ty;
use crate::codegen::{RegSet, RegisterFile};
use crate::ir::Type;

/// What the choice depends on, of one operand.
#[derive(Clone, Copy, Debug)]
pub struct Facts {
    /// The type of the value, which for an indirect operand is in memory.
    pub ty: Type,
    /// Its width; 0 for an aggregate.
    pub bits: u64,
    /// A constant's value, with the sign extended and with zeros.
    pub number: Option<(i64, u64)>,
    pub is_symbol: bool,
    /// Whether its memory is in the frame, or would be.
    pub in_frame: bool,
}

/// The place of one operand.
#[derive(Clone, Debug)]
pub struct Choice {
    /// For a tied input, its output's class.
    pub class: Class,
    /// The type as which the value is in `registers`.
    pub carrier: Type,
    /// What each word may be in, the low one first; for memory, its address, unless that is in the frame.
    pub registers: Vec<RegSet>,
    pub tie: Option<usize>,
}

/// A statement to be planned. Its constraints are those of the outputs and inputs.
pub struct Planner<'a> {
    pub syntax: &'a dyn Syntax,
    pub constraints: &'a [Constraint<'a>],
    pub facts: &'a [Facts],
    pub template: &'a [Token<'a>],
    pub available: RegisterFile,
    pub clobbers: RegSet,
    pub word: Ty,
    pub vector_bytes: u32,
}

impl Planner<'_> {
    /// The first alternative that works, with registers if there are enough and otherwise with memory where it is
    /// allowed. The error is that of the first attempt.
    pub fn plan(&self) -> Result<Vec<Choice>, String> {
        let alternatives = self.constraints.iter().map(|each| each.alternatives.len()).max().unwrap_or(1);
        let mut attempts =
            [false, true].into_iter().flat_map(|frugal| (0..alternatives).map(move |at| self.attempt(at, frugal)));
        attempts.next().expect("there is an alternative").or_else(|error| attempts.find_map(Result::ok).ok_or(error))
    }

    fn attempt(&self, alternative: usize, frugal: bool) -> Result<Vec<Choice>, String> {
        let mut choices: Vec<Choice> = Vec::new();
        for (index, constraint) in self.constraints.iter().enumerate() {
            choices.push(match constraint.tie(alternative) {
                Some(output) => self.tied(index, output, &choices)?,
                None => self.choose(index, alternative, frugal)?,
            });
        }
        self.deepen(alternative, &mut choices);
        self.apply_modifiers(&mut choices)?;
        self.share_registers(&mut choices)?;
        Ok(choices)
    }

    fn usable(&self) -> RegSet {
        self.available.classes[0] | self.available.classes[1]
    }

    fn misfit(&self, index: usize) -> String {
        format!("the constraint `{}` does not allow this operand", self.constraints[index].text)
    }

    fn tied(&self, index: usize, output: usize, choices: &[Choice]) -> Result<Choice, String> {
        let is_free = choices.iter().all(|earlier| earlier.tie != Some(output));
        let found = choices.get(output).filter(|_| is_free && self.constraints[output].direction == Direction::Output);
        let Some(choice) = found.filter(|_| self.constraints[index].direction == Direction::Input) else {
            return Err(format!(
                "the constraint `{}` names no output that is free to tie",
                self.constraints[index].text
            ));
        };
        let (own, theirs) = (self.facts[index], self.facts[output]);
        let fits = match &choice.class {
            Class::Staged(staged) if staged.load.is_empty() => false,
            Class::Staged(staged) if staged.carrier.is_empty() => own.ty == theirs.ty,
            Class::Memory { .. } => own.bits <= theirs.bits,
            _ => {
                own.bits > 0
                    && Some(own.bits) <= choice.carrier.primitive_bits().map(|bits| bits.max(self.word.bits().into()))
            }
        };
        if !fits {
            return Err(self.misfit(index));
        }
        Ok(Choice { tie: Some(output), registers: Vec::new(), ..choice.clone() })
    }

    fn choose(&self, index: usize, alternative: usize, frugal: bool) -> Result<Choice, String> {
        let (constraint, facts) = (&self.constraints[index], self.facts[index]);
        let codes = constraint.codes(alternative).iter();
        let reach = |class: Class| match class {
            Class::Registers(set) if set.len() == 1 && !set.intersects(self.usable()) => {
                self.syntax.staged(set.first()?, facts.ty)
            }
            class => Some(class),
        };
        let classes: Vec<Class> =
            codes.flat_map(|code| self.syntax.classes(code, facts.ty, 0)).filter_map(reach).collect();
        if classes.is_empty() {
            return Err(format!("the constraint `{}` is not supported on this target", constraint.text));
        }
        let is_tied = self.constraints.iter().any(|other| other.tie(alternative) == Some(index));
        let cost = |choice: &Choice| match choice.class {
            Class::Number(_) | Class::Symbol => 0,
            Class::Memory { .. } if frugal || constraint.indirect && !is_tied => 1,
            Class::Memory { .. } => 3,
            _ => 2,
        };
        let choices = classes.into_iter().filter_map(|class| self.fit(class, constraint, facts));
        choices.min_by_key(cost).ok_or_else(|| self.misfit(index))
    }

    /// The choice of `class`, if it can hold the operand.
    fn fit(&self, class: Class, constraint: &Constraint, facts: Facts) -> Option<Choice> {
        let (is_input, word) = (constraint.direction == Direction::Input, u64::from(self.word.bits()));
        let [integers, _] = self.available.classes;
        let address = Type::int(self.word.bits());
        let (carrier, registers) = match &class {
            Class::Registers(set) => self.carry(*set, facts.bits)?,
            Class::Pair(low, high) if (word + 1..=2 * word).contains(&facts.bits) => {
                (Type::int(2 * self.word.bits()), vec![(*low).into(), (*high).into()])
            }
            Class::Memory { any_offset: true } if facts.in_frame => (address, Vec::new()),
            Class::Memory { .. } => (address, vec![integers]),
            Class::Address if is_input && facts.bits == word => (address, vec![integers]),
            Class::Number(allows) if facts.number.is_some_and(|(signed, unsigned)| allows(signed, unsigned)) => {
                (facts.ty, Vec::new())
            }
            Class::Symbol if facts.is_symbol => (facts.ty, Vec::new()),
            Class::Staged(staged) if if is_input { &staged.load } else { &staged.store }.is_empty() => return None,
            Class::Staged(staged) if staged.carrier.is_empty() => (facts.ty, Vec::new()),
            Class::Staged(staged) => self.carry(staged.carrier, facts.bits).filter(|_| facts.bits <= word)?,
            _ => return None,
        };
        Some(Choice { class, carrier, registers, tie: None })
    }

    /// The type as which registers of `set` hold `bits`, and the set for each register that this takes.
    fn carry(&self, set: RegSet, bits: u64) -> Option<(Type, Vec<RegSet>)> {
        let word = self.word.bits();
        let (carrier, count) = match (set.intersects(self.available.classes[1]), bits) {
            (_, 0) => return None,
            (true, ..=32) => (Type::FLOAT, 1),
            (true, ..=64) => (Type::DOUBLE, 1),
            (true, ..=128) if self.vector_bytes >= 16 => (Type::vector(Type::I64, 2), 1),
            (true, ..=256) if self.vector_bytes >= 32 => (Type::vector(Type::I64, 4), 1),
            (false, ..=32) => (Type::I32, 1),
            (false, _) if bits <= word.into() => (Type::int(word), 1),
            (false, _) if bits <= (2 * word).into() && set.len() > 1 => (Type::int(2 * word), 2),
            _ => return None,
        };
        Some((carrier, vec![set; count]))
    }

    /// Puts each input that may be in any x87 register below those that name theirs.
    fn deepen(&self, alternative: usize, choices: &mut [Choice]) {
        let inputs = (0..choices.len()).filter(|&index| self.constraints[index].direction == Direction::Input);
        let stacked =
            inputs.filter(|&index| matches!(&choices[index].class, Class::Staged(staged) if staged.depth.is_some()));
        let (free, named): (Vec<_>, Vec<_>) =
            stacked.partition(|&index| self.constraints[index].codes(alternative) == ["f"]);
        for (depth, index) in (named.len()..8).zip(free) {
            choices[index].class = self.syntax.classes("f", self.facts[index].ty, depth as u8).remove(0);
        }
    }

    /// Checks the template's modifiers, some of which only some registers can obey.
    fn apply_modifiers(&self, choices: &mut [Choice]) -> Result<(), String> {
        for &token in self.template {
            let Token::Operand(written, modifier) = token else { continue };
            let Some(choice) = choices.get(written) else { continue };
            let (index, port) = (choice.tie.unwrap_or(written), Port::Input(0));
            let choice = &mut choices[index];
            let sample = match choice.class {
                Class::Registers(_) | Class::Pair(..) => {
                    Operand::Register { low: port, high: (choice.registers.len() > 1).then_some(port), bits: 0 }
                }
                Class::Memory { .. } | Class::Address => Operand::Memory(port),
                Class::Number(_) => Operand::Number(self.facts[index].number.map_or(0, |(signed, _)| signed)),
                Class::Symbol => Operand::Symbol(crate::codegen::lir::Sym::Label(0), 0),
                Class::Staged(_) => Operand::Name { text: String::new(), unique: false },
            };
            let allowed = self.syntax.modifier(modifier, &sample);
            let Some(allowed) = allowed.filter(|&allowed| choice.registers.iter().all(|set| set.intersects(allowed)))
            else {
                let (letter, text) = (char::from(modifier), self.constraints[written].text);
                return Err(format!(
                    "the modifier `{letter}` does not apply to operand {written}, whose constraint is `{text}`"
                ));
            };
            choice.registers.iter_mut().for_each(|set| *set &= allowed);
        }
        Ok(())
    }

    /// Finds a register for everything. If there are few to spare, it leaves the allocator no other choice.
    fn share_registers(&self, choices: &mut [Choice]) -> Result<(), String> {
        let usable = self.usable();
        let mut needs: Vec<(usize, usize)> = Vec::new();
        for (index, choice) in choices.iter_mut().enumerate() {
            for (word, set) in choice.registers.iter_mut().enumerate() {
                *set &= if set.len() == 1 { usable } else { usable - self.clobbers };
                needs.push((index, word));
            }
        }
        // Whether an operand holds its register when the statement starts, and when it ends.
        let phases = |choices: &[Choice], index: usize| {
            let is_memory = matches!(choices[index].class, Class::Memory { .. });
            let written = self.constraints[index].direction == Direction::Output && !is_memory;
            [!written || self.constraints[index].early || choices.iter().any(|other| other.tie == Some(index)), written]
        };
        needs.sort_by_key(|&(index, word)| (choices[index].registers[word].len(), phases(choices, index) != [true; 2]));
        let sizes = needs.iter().map(|&(index, word)| choices[index].registers[word].len() as usize);
        let is_tight = sizes.filter(|&size| size > 1).any(|size| size <= needs.len() + 1);
        let mut taken = [RegSet::EMPTY; 2];
        for &(index, word) in &needs {
            let held = phases(choices, index);
            let set = &mut choices[index].registers[word];
            let free = (0..2).filter(|&phase| held[phase]).fold(*set, |free, phase| free - taken[phase]);
            let Some(reg) = free.prefer(taken[0] | taken[1]).first() else {
                return Err(format!("no register is left for the constraint `{}`", self.constraints[index].text));
            };
            (0..2).filter(|&phase| held[phase]).for_each(|phase| taken[phase] |= reg);
            if is_tight {
                *set = reg.into();
            }
        }
        Ok(())
    }
}
