//! Induction variables: a loop parameter that each turn advances by a constant.

use crate::codegen::table;
use hashbrown::HashMap;
use smallvec::SmallVec;

use super::{PerValue, has_open_end};
use crate::codegen::Flow;
use crate::codegen::lir::{Block, Builder, Func, Mem, Op, Value};

use crate::ir::IntPredicate;

/// The most variables that one counter may turn into.
const MAX_NEW_VARIABLES: usize = 5;
/// Larger loops are short of registers, and gain little.
const MAX_LOOP_BLOCKS: usize = 48;
const MAX_USES: usize = 256;

/// An edge, by its source and its index there.
type EdgeId = (Block, usize);

/// A loop that has one way in and one way round.
struct Shape {
    id: u32,
    header: Block,
    entry: EdgeId,
    latch: EdgeId,
}

fn shape(func: &Func, flow: &Flow, id: u32) -> Option<Shape> {
    let header = Block::from_u32(flow.loops.get(id).header);
    let sources: SmallVec<[Block; 3]> = flow.predecessors(header).take(3).collect();
    let edge = |inside: bool| {
        let from = *sources.iter().find(|from| flow.loops.contains(id, from.as_u32()) == inside)?;
        Some((from, func.blocks[from].edges.iter().position(|edge| edge.to == header)?))
    };
    (sources.len() == 2).then_some(Shape { id, header, entry: edge(false)?, latch: edge(true)? })
}

fn argument(func: &Func, (from, index): EdgeId, position: usize) -> Value {
    func.blocks[from].edges[index].args[position]
}

/// The next value and the step of the header's parameter at `position`, if it is an induction variable.
fn increment(func: &Func, shape: &Shape, position: usize) -> Option<(Value, i64)> {
    let next = argument(func, shape.latch, position);
    let (start, step) = func.as_binary_int(next, Op::Add)?;
    (start == func.blocks[shape.header].params[position]).then_some((next, step))
}

/// `base + scale * counter`, where the loop does not change `base`.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Line {
    base: Option<Value>,
    scale: i64,
}

const COUNTER: Line = Line { base: None, scale: 1 };

/// The values that are linear in one counter, and their uses by anything else.
#[derive(Default)]
struct Family {
    /// Each member's line, and the constant added to it.
    members: HashMap<Value, (Line, i64)>,
    /// How often members other than the counter's own offsets are computed.
    cost: f32,
    /// A node, and which of its arguments is a member.
    uses: Vec<(Value, usize)>,
}

/// Replaces `base + scale * counter` with a variable of its own, and the counter too if only the exit tests it.
/// Returns whether it changed anything.
pub fn reduce_strength(b: &mut Builder, flow: &Flow) -> bool {
    let (mut changed, mut escapes) = (false, None);
    for id in (1..flow.loops.loops.len() as u32).filter(|&id| flow.loops.get(id).places.len() <= MAX_LOOP_BLOCKS) {
        let Some(shape) = shape(&b.func, flow, id).filter(|shape| {
            has_open_end(&b.func, shape.entry.0)
                && has_open_end(&b.func, shape.latch.0)
                && b.func.blocks[shape.latch.0].landing_pad.is_none()
        }) else {
            continue;
        };
        for position in 0..b.func.blocks[shape.header].params.len().min(16) {
            let counter = b.func.blocks[shape.header].params[position];
            if let Some((next, step)) = increment(&b.func, &shape, position).filter(|_| b.ty(counter) == b.word) {
                let family = Family::find(b, flow, id, counter);
                if family.cost > 0.0 && family.uses.len() <= MAX_USES {
                    let escapes = escapes.get_or_insert_with(|| escaping_values(&b.func, flow));
                    let escapes = |value: Value| escapes[value] > u8::from(value == next);
                    changed |= family.reduce(b, flow, &shape, argument(&b.func, shape.entry, position), step, &escapes);
                }
            }
        }
    }
    changed
}

/// How often each value is used by an edge or from outside its loop.
fn escaping_values(func: &Func, flow: &Flow) -> PerValue<u8> {
    let mut escapes = table::<Value, u8>(func.nodes.len());
    for block in flow.order() {
        let data = &func.blocks[block];
        let is_outside = |arg: &&Value| !flow.loops.contains(flow.loop_of(func[**arg].block), block.as_u32());
        let distant = data.nodes.iter().flat_map(|&node| func.args(node)).filter(is_outside);
        distant
            .chain(data.edges.iter().flat_map(|edge| &edge.args))
            .for_each(|&arg| escapes[arg] = escapes[arg].saturating_add(1));
    }
    escapes
}

impl Family {
    fn find(b: &Builder, flow: &Flow, id: u32, counter: Value) -> Family {
        let (func, mut family) = (&b.func, Family::default());
        family.members.insert(counter, (COUNTER, 0));
        let is_invariant = |value: Value| !flow.loops.contains(id, func[value].block.as_u32());
        for block in flow.blocks_of(id) {
            for &node in &func.blocks[block].nodes {
                let args = func.args(node);
                let members = || {
                    args.iter()
                        .enumerate()
                        .filter(|&(_, &arg)| !is_invariant(arg))
                        .filter_map(|(index, arg)| Some((index, *family.members.get(arg)?)))
                };
                let Some((index, (line, offset))) = members().next() else { continue };
                let other = args.get(1 - index.min(1)).copied().filter(|&other| is_invariant(other));
                let scaled = |factor: i64| {
                    (Line { base: None, scale: line.scale.wrapping_mul(factor) }, offset.wrapping_mul(factor))
                };
                let (member, is_free) = match (func[node].op, other, other.and_then(|other| func.as_int(other))) {
                    (Op::Add, _, Some(constant)) => ((line, offset.wrapping_add(constant)), true),
                    (Op::Shl, _, Some(count)) if line.base.is_none() && index == 0 => {
                        (scaled(1 << count), b.isa.has_scaled_addresses() && count <= 3)
                    }
                    (Op::Mul, _, Some(factor)) if line.base.is_none() => (scaled(factor), false),
                    (Op::Add, Some(base), _) if line.base.is_none() => {
                        ((Line { base: Some(base), ..line }, offset), b.isa.has_scaled_addresses())
                    }
                    _ => {
                        let uses: SmallVec<[(Value, usize); 2]> = members().map(|(index, _)| (node, index)).collect();
                        family.uses.extend(uses);
                        continue;
                    }
                };
                family.members.insert(node, member);
                family.cost += if is_free { 0.0 } else { flow.frequency(block) };
            }
        }
        family
    }

    fn member(&self, func: &Func, (node, index): (Value, usize)) -> (Line, i64) {
        self.members[&func.arg(node, index)]
    }

    /// The test that ends the loop, if it is the counter's only use and `line` can stand in for the counter there.
    /// A scaled line repeats before the counter does. That is harmless only if the loop, having no other way out,
    /// would first have touched addresses all through memory.
    fn replaceable_test(
        &self,
        func: &Func,
        flow: &Flow,
        shape: &Shape,
        line: Line,
        step: i64,
    ) -> Option<(Value, usize)> {
        let mut direct = self.uses.iter().copied().filter(|&each| self.member(func, each).0 == COUNTER);
        let (test, index) = direct.next().filter(|_| direct.next().is_none())?;
        let is_equality = matches!(func[test].op, Op::Cmp(predicate) if predicate.is_equality());
        if !is_equality || flow.loops.contains(shape.id, func[func.arg(test, 1 - index)].block.as_u32()) {
            return None;
        }
        let is_access = |&(node, index): &(Value, usize)| {
            matches!((func[node].op, index), (Op::Load(_), 0) | (Op::Store(_), 1))
                && self.member(func, (node, index)).0 == line
                && flow.dominates(func[node].block, shape.latch.0)
        };
        let is_closed = |block: Block| {
            let stays = block == shape.latch.0
                || func.blocks[block].edges.iter().all(|edge| flow.loops.contains(shape.id, edge.to.as_u32()));
            stays
                && flow.loop_of(block) == shape.id
                && !func.blocks[block].nodes.iter().any(|&node| matches!(func[node].op, Op::Call(_) | Op::Asm(_)))
        };
        let on_equal = usize::from(func[test].op != Op::Cmp(IntPredicate::Eq));
        let ends_loop = func.args(func.terminator(shape.latch.0)) == [test]
            && func.blocks[shape.latch.0]
                .edges
                .get(on_equal)
                .is_some_and(|edge| !flow.loops.contains(shape.id, edge.to.as_u32()));
        let is_dense = line.scale.checked_mul(step).is_some_and(|stride| stride != 0 && stride.unsigned_abs() <= 4096);
        let sweeps =
            ends_loop && is_dense && self.uses.iter().any(is_access) && flow.blocks_of(shape.id).all(is_closed);
        (line.scale % 2 != 0 || sweeps).then_some((test, index))
    }

    fn reduce(
        &self,
        b: &mut Builder,
        flow: &Flow,
        shape: &Shape,
        start: Value,
        step: i64,
        escapes: &dyn Fn(Value) -> bool,
    ) -> bool {
        let mut lines: SmallVec<[Line; 8]> = SmallVec::new();
        for line in self.uses.iter().map(|&each| self.member(&b.func, each).0) {
            if line != COUNTER && !lines.contains(&line) && lines.len() <= MAX_NEW_VARIABLES {
                lines.push(line);
            }
        }
        let escaping = |is_counter: bool| {
            self.members.iter().any(|(&value, member)| (member.0 == COUNTER) == is_counter && escapes(value))
        };
        if lines.is_empty() || lines.len() > MAX_NEW_VARIABLES || escaping(false) {
            return false;
        }
        let test = lines
            .iter()
            .find_map(|&line| Some((line, self.replaceable_test(&b.func, flow, shape, line, step)?)))
            .filter(|_| !escaping(true));
        let counter_dies =
            test.is_some() || !escaping(true) && self.uses.iter().all(|&each| self.member(&b.func, each).0 != COUNTER);
        let turns = flow.frequency(shape.latch.0);
        let new_cost = turns * (lines.len() - usize::from(counter_dies)) as f32
            + 2.0 * flow.entries(shape.id) * lines.len() as f32;
        if new_cost >= self.cost {
            return false;
        }
        let variables: SmallVec<[(Value, Value); 8]> =
            lines.iter().map(|&line| add_variable(b, shape, line, start, step)).collect();
        let variable = |line: Line| {
            variables[lines.iter().position(|&other| other == line).expect("every used line has a variable")]
        };
        let members: Vec<(Line, i64)> = self.uses.iter().map(|&each| self.member(&b.func, each)).collect();
        for (&(node, index), (line, offset)) in self.uses.iter().zip(members) {
            if line != COUNTER {
                redirect(b, node, index, variable(line).0, offset);
            } else if let Some((line, _)) = test {
                // counter + offset == bound becomes next == line(bound - offset + step).
                let (bound, (current, next)) = (b.func.arg(node, 1 - index), variable(line));
                let at_end = b.func[node].block == shape.latch.0;
                let end = before_end(b, shape.entry.0, |b| {
                    let last = b.binary_int(Op::Add, bound, if at_end { step } else { 0 }.wrapping_sub(offset));
                    evaluate(b, line, last)
                });
                b.func.args_mut(node).copy_from_slice(&[if at_end { next } else { current }, end]);
            }
        }
        true
    }
}

/// Runs `build` with the builder just before the terminator of `block`.
fn before_end(b: &mut Builder, block: Block, build: impl FnOnce(&mut Builder) -> Value) -> Value {
    let terminator = b.func.blocks[block].nodes.pop().expect("a block ends in a terminator");
    b.origin = b.func[terminator].origin;
    b.switch_to(block);
    let value = build(b);
    b.func.blocks[block].nodes.push(terminator);
    value
}

fn evaluate(b: &mut Builder, line: Line, counter: Value) -> Value {
    let scaled = b.binary_int(Op::Mul, counter, line.scale);
    line.base.map_or(scaled, |base| b.binary(Op::Add, base, scaled))
}

/// Adds a parameter that follows `line`. Returns it, and its next value, which starts the latch.
fn add_variable(b: &mut Builder, shape: &Shape, line: Line, start: Value, step: i64) -> (Value, Value) {
    let first = before_end(b, shape.entry.0, |b| evaluate(b, line, start));
    let variable = b.add_param(shape.header, b.word);
    let stride = b.int(b.word, line.scale.wrapping_mul(step));
    b.origin = None.into();
    b.switch_to(shape.latch.0);
    let next = b.append(Op::Add, b.word, &[variable, stride]);
    b.func.blocks[shape.latch.0].nodes.rotate_right(1);
    for ((from, index), value) in [(shape.entry, first), (shape.latch, next)] {
        b.func.blocks[from].edges[index].args.push(value);
    }
    (variable, next)
}

/// Makes argument `index` of `node` be `variable + offset`.
pub(super) fn redirect(b: &mut Builder, node: Value, index: usize, variable: Value, offset: i64) {
    let mut value = variable;
    if offset != 0 && !shift_access(&mut b.func, node, index, offset) {
        let (block, constant) = (b.func[node].block, b.int(b.word, offset));
        b.origin = b.func[node].origin;
        b.switch_to(block);
        value = b.append(Op::Add, b.word, &[variable, constant]);
        let nodes = &mut b.func.blocks[block].nodes;
        let place = nodes.iter().position(|&other| other == node).expect("a node is in its block");
        nodes[place..].rotate_right(1);
    }
    b.func.args_mut(node)[index] = value;
}

/// `node` with `distance` added to its offset, if argument `index` is the address that it accesses.
fn shifted_access(func: &Func, node: Value, index: usize, distance: i64) -> Option<Op> {
    let shift =
        |mem: Mem| Some(Mem { offset: i16::try_from(distance.checked_add(mem.offset.into())?).ok()?.into(), ..mem });
    match (func[node].op, index) {
        (Op::Load(mem), 0) => shift(mem).map(Op::Load),
        (Op::Store(mem), 1) => shift(mem).map(Op::Store),
        _ => None,
    }
}

pub(super) fn can_shift_access(func: &Func, node: Value, index: usize, distance: i64) -> bool {
    shifted_access(func, node, index, distance).is_some()
}

fn shift_access(func: &mut Func, node: Value, index: usize, distance: i64) -> bool {
    shifted_access(func, node, index, distance).map(|op| func[node].op = op).is_some()
}

/// Keeps a parameter's old and next values from being live together, so that they can share a register. The
/// increment moves down to its first use, and the accesses after that go through the next value.
pub fn delay_increments(func: &mut Func, flow: &Flow) {
    let mut is_increment = PerValue::<bool>::new();
    let mut blocks: Vec<Block> = Vec::new();
    for edge in flow.order().flat_map(|block| &func.blocks[block].edges) {
        for &arg in &edge.args {
            if func.as_binary_int(arg, Op::Add).is_some_and(|(old, _)| func[old].op.is(Op::Param))
                && flow.loop_of(func[arg].block) != 0
            {
                is_increment[arg] = true;
                blocks.push(func[arg].block);
            }
        }
    }
    blocks.sort_unstable();
    blocks.dedup();
    for block in blocks {
        if !has_open_end(func, block) {
            continue;
        }
        let old_nodes = std::mem::take(&mut func.blocks[block].nodes);
        let mut nodes = Vec::with_capacity(old_nodes.len());
        let (mut waiting, mut done) = (SmallVec::<[Value; 8]>::new(), SmallVec::<[Value; 8]>::new());
        for (place, &node) in old_nodes.iter().enumerate() {
            if is_increment[node] && waiting.len() + done.len() < 8 {
                waiting.push(node);
                continue;
            }
            let is_due = |func: &Func, value: Value| place + 1 == old_nodes.len() || func.args(node).contains(&value);
            let start = done.len();
            done.extend(waiting.iter().copied().filter(|&value| is_due(func, value)));
            waiting.retain(|value| !done[start..].contains(value));
            nodes.extend(done[start..].iter().copied().chain([node]));
            for &next in &done {
                let (old, step) = func.as_binary_int(next, Op::Add).expect("an increment adds a constant");
                let index = func.args(node).len().wrapping_sub(1);
                if func.args(node).last() == Some(&old) && shift_access(func, node, index, step.wrapping_neg()) {
                    func.args_mut(node)[index] = next;
                }
            }
        }
        func.blocks[block].nodes = nodes;
    }
}
