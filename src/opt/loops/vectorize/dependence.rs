//! The accesses of a loop: how many turns can run at once without exchanging two that touch the same bytes, and what
//! has to be checked before the loop to be sure of that.
//!
//! A vector loop moves an access ahead of another only if it comes earlier in the body, and belongs to a later turn of
//! the same vector. So that is the only kind of overlap that matters.

use std::ops::Range;

use super::{Candidate, Refusal, recipe};
use crate::edit::Editor;
use crate::ir::*;
use crate::opt::limits;
use crate::opt::loops::linear::Linear;
use crate::opt::memory::{Address, Aliasing, ModuleMemory, Place};

/// A load waits for a store that is nearer than this, unless it takes just what that wrote.
const FORWARDED_BYTES: i64 = 256;

/// What some accesses share, but for their offsets.
pub struct Stream {
    pub linear: Linear,
    /// The offsets of all their bytes.
    pub bytes: Range<i64>,
}

/// A load or a store.
pub struct Touch {
    pub inst: Inst,
    pub stream: usize,
    pub offset: i64,
    pub size: i64,
    /// `None` if it is no constant. Only a load that every turn makes can have such a step.
    pub step: Option<i64>,
    pub is_store: bool,
    pub is_conditional: bool,
}

/// What must hold for the vector loop to run. The numbers are those of streams.
#[derive(PartialEq)]
pub enum Check {
    /// Two streams have one step, and `second` on one turn is never between `low` and `high` bytes, exclusive, past
    /// `first` on a later turn of the same vector.
    Distance { first: usize, second: usize, low: i64, high: i64 },
    /// No byte of one is in the other, on any turns.
    Apart(usize, usize),
    /// All turns stay inside the root's object, which has this size.
    Inside(usize, u64),
    /// The term with this index does not wrap.
    Even(usize, usize),
}

pub struct Memory {
    pub streams: Vec<Stream>,
    /// In the order of the body.
    pub touches: Vec<Touch>,
    pub checks: Vec<Check>,
    pub most_lanes: u32,
}

impl Touch {
    /// Whether a vector's lanes lie side by side.
    pub fn is_consecutive(&self) -> bool {
        self.step.is_some_and(|step| step.abs() == self.size)
    }

    pub fn is_fixed(&self) -> bool {
        self.step == Some(0)
    }

    pub fn goes_down(&self) -> bool {
        self.step.is_some_and(|step| step < 0)
    }
}

impl Memory {
    pub fn of(editor: &Editor, module: &ModuleMemory, candidate: Candidate) -> Result<Memory, Refusal> {
        let (streams, touches, checks) = Default::default();
        let mut memory = Memory { streams, touches, checks, most_lanes: limits::LANES };
        for inst in candidate.shape.insts(editor).filter(|&inst| editor.facts().is_plain_access(inst)) {
            memory.add(editor, candidate, inst)?;
        }
        for index in 0..memory.touches.len() {
            if memory.touches[index].is_conditional {
                memory.make_harmless(editor, candidate, index)?;
            }
        }
        let mut aliasing = Aliasing::new(editor.module, module);
        let whole = |touch: &Touch| Place { size: Place::ANYWHERE, ..aliasing.place_of(editor, touch.inst) };
        let places: Vec<Place> = memory.touches.iter().map(whole).collect();
        for (second, place) in places.iter().enumerate() {
            for (first, earlier) in places[..second].iter().enumerate() {
                let [one, other] = [&memory.touches[first], &memory.touches[second]];
                if (one.is_store || other.is_store)
                    && (one.stream == other.stream || aliasing.may_alias(editor, earlier, place))
                {
                    memory.keep_in_order(first, second)?;
                }
            }
        }
        Ok(memory)
    }

    /// Whether some store has one address. The vector loop skips that, since the last turn overwrites it.
    pub fn has_fixed_store(&self) -> bool {
        self.touches.iter().any(|touch| touch.is_store && touch.is_fixed())
    }

    pub fn index_of(&self, access: Inst) -> usize {
        self.touches.iter().position(|touch| touch.inst == access).expect("every access is listed")
    }

    fn add(&mut self, editor: &Editor, candidate: Candidate, inst: Inst) -> Result<(), Refusal> {
        let (pointer, ty, is_store) = match *editor.operands(inst) {
            [value, pointer] => (pointer, editor.type_of(value), true),
            _ => (editor.operands(inst)[0], editor[inst].ty, false),
        };
        if ty == Type::I1 || !recipe::is_lane(ty) {
            return Err(recipe::NO_LANE);
        }
        let size = i64::from(editor.module.types.layout().scalar_bits(ty) / 8);
        let is_conditional = candidate.is_conditional(editor, inst);
        let (linear, offset) = Linear::of(editor, candidate, pointer)
            .filter(|(linear, _)| linear.stride.is_none() || !is_store && !is_conditional)
            .ok_or("an address does not move by a constant on each turn")?;
        let (step, stream) = (
            linear.stride.is_none().then_some(linear.step),
            self.streams.iter().position(|stream| stream.linear == linear),
        );
        let stream = stream.unwrap_or(self.streams.len());
        if stream == self.streams.len() {
            for (index, _) in linear.terms.iter().enumerate().filter(|(_, term)| term.step != 0) {
                self.require(Check::Even(stream, index))?;
            }
            self.streams.push(Stream { linear, bytes: offset..offset });
        }
        let bytes = &mut self.streams[stream].bytes;
        *bytes = bytes.start.min(offset)..bytes.end.max(offset + size);
        self.touches.push(Touch { inst, stream, offset, size, step, is_store, is_conditional });
        if self.touches.len() > limits::VECTORIZED_ACCESSES { Err("it has too many accesses") } else { Ok(()) }
    }

    fn require(&mut self, check: Check) -> Result<(), Refusal> {
        if !self.checks.contains(&check) {
            self.checks.push(check);
        }
        if self.checks.len() > limits::VECTOR_CHECKS { Err("too many of its arrays may overlap") } else { Ok(()) }
    }

    /// A conditional access is made in every lane, and a store then puts back what was there. That cannot fault, nor
    /// race with another thread, if each turn is sure to do as much to those bytes anyway.
    fn make_harmless(&mut self, editor: &Editor, candidate: Candidate, index: usize) -> Result<(), Refusal> {
        use AttrKind::{SanitizeAddress, SanitizeHwAddress, SanitizeMemTag, SanitizeMemory, SanitizeThread};
        const CHECKED: Kinds =
            Kinds::of(&[SanitizeAddress, SanitizeHwAddress, SanitizeMemTag, SanitizeMemory, SanitizeThread]);
        let own = &self.touches[index];
        let covers = |other: &&Touch| {
            (other.stream, other.offset, other.size) == (own.stream, own.offset, own.size)
                && (other.is_store || !own.is_store)
        };
        let mut covered: Vec<Block> =
            self.touches.iter().filter(covers).filter_map(|own| editor.block_of(own.inst)).collect();
        for &block in &candidate.shape.blocks[1..] {
            if editor.predecessors(block).iter().all(|from| covered.contains(from)) {
                covered.push(block);
            }
        }
        match (covered.contains(&candidate.latch), own.is_store) {
            (true, true) if own.is_consecutive() => return Ok(()),
            (true, false) => return Ok(()),
            (_, true) => return Err("it stores on only some turns"),
            (false, false) => {}
        }
        let facts = editor.facts();
        let root = Address { root: self.streams[own.stream].linear.root, terms: [None; 2], offset: 0 };
        let (size, _) = root
            .extent_of_root(facts)
            .filter(|(size, _)| {
                size.saturating_mul(self.streams[own.stream].linear.step.unsigned_abs().max(1)) < 1 << 30
            })
            .filter(|_| !editor.module.attr_kinds(facts.signature().fn_attrs).intersects(CHECKED))
            .ok_or("it loads on only some turns, and that could fault on the others")?;
        self.require(Check::Inside(own.stream, size))
    }

    fn keep_in_order(&mut self, first: usize, second: usize) -> Result<(), Refusal> {
        const DEPENDENT: Refusal = "a turn depends on memory that another has just touched";
        let [one, other] = [&self.touches[first], &self.touches[second]];
        let (first, second, ahead) = (one.stream, other.stream, one.offset - other.offset);
        let (mut low, mut high) = (ahead - other.size, ahead + one.size);
        let Some(step) = one.step.filter(|_| first == second || one.step == other.step && !one.is_fixed()) else {
            return self.require(Check::Apart(first.min(second), first.max(second)));
        };
        if first != second {
            self.checks.retain(|check| match *check {
                Check::Distance { first: a, second: b, low: least, high: most } if (a, b) == (first, second) => {
                    (low, high) = (low.min(least), high.max(most));
                    false
                }
                _ => true,
            });
            return self.require(Check::Distance { first, second, low, high });
        }
        let clashes = |&later: &u32| (low + 1..high).contains(&(-step * i64::from(later)));
        self.most_lanes = (1..self.most_lanes).find(clashes).unwrap_or(self.most_lanes);
        // How far the load trails the store.
        let lag = step.signum() * if one.is_store { ahead } else { -ahead };
        if one.is_store != other.is_store && one.is_consecutive() && (1..FORWARDED_BYTES).contains(&lag) {
            self.most_lanes = self.most_lanes.min((1 << lag.trailing_zeros()) / one.size as u32);
        }
        if self.most_lanes < 2 { Err(DEPENDENT) } else { Ok(()) }
    }
}
