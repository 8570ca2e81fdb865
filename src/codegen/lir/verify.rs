//! Checks the low-level IR against what [`Op`] says of it, for `-verify-machineinstrs`.
//!
//! Only blocks that can run are checked: no later phase looks at the others.

use cranelift_entity::SecondaryMap;

use super::*;
use crate::analysis::Dominators;
use crate::codegen::Isa;
use crate::ir::FloatPredicate;

/// The first broken rule of `func`, with its place.
pub fn verify(func: &Func, isa: &dyn Isa) -> Result<(), String> {
    let graph = func.graph();
    let blocks = || graph.order().iter().map(|&block| Block(block));
    let mut checker = Checker { func, isa, dominators: Dominators::new(&graph), places: SecondaryMap::new() };
    for block in blocks() {
        checker.place_nodes(block).map_err(|why| format!("{block} {why}"))?;
    }
    for block in blocks() {
        for &value in &func.blocks[block].nodes {
            checker.node(value).map_err(|why| format!("in {block}, {} {why}", checker.describe(value)))?;
        }
        for (index, edge) in func.blocks[block].edges.iter().enumerate() {
            checker.edge(block, index, edge).map_err(|why| format!("the edge from {block} to {} {why}", edge.to))?;
        }
    }
    Ok(())
}

type Verdict = Result<(), &'static str>;

fn require(holds: bool, otherwise: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(otherwise) }
}

struct Checker<'a> {
    func: &'a Func,
    isa: &'a dyn Isa,
    dominators: Dominators,
    /// Where each value is defined in its block: 0 for a parameter, and from 1 for the nodes.
    places: SecondaryMap<Value, Option<usize>>,
}

impl Checker<'_> {
    fn place_nodes(&mut self, block: Block) -> Verdict {
        let (func, data) = (self.func, &self.func.blocks[block]);
        require(!data.nodes.is_empty(), "has no terminator")?;
        require(block != Block::ENTRY || data.params.is_empty(), "is the entry, and has parameters")?;
        require(data.params.iter().all(|&param| func[param].op == Op::Param), "has a parameter that is no `Param`")?;
        for (value, place) in data.params.iter().map(|&param| (param, 0)).chain(data.nodes.iter().copied().zip(1..)) {
            for result in (0..func.result_count(value).max(1)).map(|index| value.result(index)) {
                require(func[result].block == block, "holds a node that names another block")?;
                require(self.places[result].replace(place).is_none(), "holds a node twice")?;
            }
        }
        Ok(())
    }

    fn node(&self, value: Value) -> Verdict {
        let (func, Node { op, ty, block, .. }) = (self.func, self.func[value]);
        let (data, place) = (&func.blocks[block], self.places[value].expect("the block's nodes have places"));
        func.args(value).iter().try_for_each(|&arg| self.is_defined(arg, block, place))?;
        let (args, results) = (self.arg_types(value), self.result_types(value));
        require(
            args.iter().chain(&results).all(|&ty| self.has_registers_for(op, ty)),
            "has a type that the target lacks",
        )?;
        require(self.is_well_typed(op, &args, &results), "has the wrong arguments or results")?;
        let legal_for = if matches!(
            op,
            Op::Store(_) | Op::MaskedStore | Op::CmpWide(_) | Op::Vector(VectorOp::Signs | VectorOp::Extract(_))
        ) {
            args[0]
        } else {
            ty
        };
        require(!is_optional(op) || self.isa.is_legal(op, legal_for), "is not legal on this target")?;
        let edges = data.edges.len();
        let has_its_edges = match op {
            Op::Jump => edges == 1,
            Op::Branch | Op::Invoke => edges == 2,
            Op::Table(run) => func.tables[run.range()].iter().all(|&entry| (entry as usize) < edges),
            Op::IndirectJump => true,
            Op::Return(_) | Op::TailCall(_) | Op::Unreachable => edges == 0,
            Op::Receive(_) if place != 1 || block != Block::ENTRY && data.landing_pad.is_none() => {
                return Err("is not first in the entry or a landing pad");
            }
            _ => return require(place < data.nodes.len(), "ends its block, and is no terminator"),
        };
        require(place == data.nodes.len(), "is a terminator in the middle of its block")?;
        require(has_its_edges, "has the wrong number of edges")
    }

    /// The rule of each operation, given the types of its arguments and results.
    fn is_well_typed(&self, op: Op, args: &[Ty], results: &[Ty]) -> bool {
        use Ty::{F32, F64, I32, I64};
        let (func, word) = (self.func, self.isa.word());
        let (ty, first) = (*results.first().unwrap_or(&Ty::None), *args.first().unwrap_or(&Ty::None));
        let is = |wanted_args: &[Ty], wanted_results: &[Ty]| args == wanted_args && results == wanted_results;
        let has_floats = ty.is_float() || ty.has_float_lanes();
        let holds = |ty: Ty, bytes: u8| bytes.is_power_of_two() && u32::from(bytes) <= ty.bytes();
        let calls = |id: CallId| first == word && args.len() == 1 + func.calls[id].arg_regs.len();
        match op {
            // These are never among a block's nodes.
            Op::Int(_) | Op::Float(_) | Op::Address(..) | Op::Slot(..) | Op::Undef | Op::Param | Op::Result => false,
            Op::Receive(id) => args.is_empty() && results.len() == func.calls[id].result_regs.len(),

            Op::Add | Op::Sub | Op::Mul | Op::And | Op::Or | Op::Xor => ty.is_int() && is(&[ty, ty], &[ty]),
            Op::Shl | Op::LShr | Op::AShr | Op::RotateRight => ty.is_int() && is(&[ty, I32], &[ty]),
            Op::FunnelLeft | Op::FunnelRight => ty.is_int() && is(&[ty, ty, I32], &[ty]),
            Op::MulWide { .. } | Op::DivRem { .. } => ty.is_int() && is(&[ty, ty], &[ty, ty]),
            Op::AddWide | Op::SubWide => is(&[word; 4], &[word, word]),
            Op::CmpWide(_) => is(&[word; 4], &[I32]),
            Op::AddOverflow { .. } | Op::SubOverflow { .. } | Op::MulOverflow { .. } => {
                ty.is_int() && is(&[ty, ty], &[ty, I32])
            }
            Op::LeadingZeros { .. } | Op::TrailingZeros { .. } | Op::CountOnes | Op::ByteSwap => {
                ty.is_int() && is(&[ty], &[ty])
            }
            Op::SignExtend(bits) => ty.is_int() && matches!((bits, ty), (8 | 16, _) | (32, I64)) && is(&[ty], &[ty]),
            Op::Widen { .. } => is(&[I32], &[I64]),
            Op::Narrow => is(&[I64], &[I32]),
            Op::Cmp(_) => first.is_int() && is(&[first, first], &[I32]),
            Op::FCmp(FloatPredicate::True | FloatPredicate::False) => false,
            Op::FCmp(_) => first.is_float() && is(&[first, first], &[I32]),
            Op::Select => is(&[I32, ty, ty], &[ty]),

            Op::FAdd | Op::FSub | Op::FMul | Op::FDiv => has_floats && is(&[ty, ty], &[ty]),
            Op::FSqrt | Op::FNeg | Op::FAbs | Op::FRound(_) => has_floats && is(&[ty], &[ty]),
            Op::Fma => has_floats && is(&[ty; 3], &[ty]),
            Op::FConvert => is(&[F32], &[F64]) || is(&[F64], &[F32]),
            Op::IntToFloat => first.is_int() && ty.is_float() && is(&[first], &[ty]),
            Op::FloatToInt => first.is_float() && ty.is_int() && is(&[first], &[ty]),
            Op::Bitcast => first.bytes() == ty.bytes() && is(&[first], &[ty]),
            Op::MakeDouble => word == I32 && is(&[I32, I32], &[F64]),
            Op::DoubleHalf { .. } => word == I32 && is(&[F64], &[I32]),
            Op::Vector(op) => results.len() == 1 && is_well_typed_vector(op, args, ty),

            Op::Pin => is(&[ty], &[ty]),
            Op::Segment(_) => is(&[word], &[word]),
            Op::State(op) => op.is_well_typed(word, args, results),
            Op::Load(mem) => holds(ty, mem.bytes) && is(&[word], &[ty]),
            Op::Store(mem) => holds(first, mem.bytes) && is(&[first, word], &[]),
            Op::CompareSwap(bytes) => ty.is_int() && holds(ty, bytes) && is(&[word, ty, ty], &[ty]),
            Op::MaskedLoad => ty.is_vector() && is(&[word, ty], &[ty]),
            Op::MaskedStore => first.is_vector() && is(&[first, word, first], &[]),
            Op::CompareSwapWide => is(&[word; 5], &[word, word]),
            Op::AtomicRmw(_, bytes) => ty.is_int() && holds(ty, bytes) && is(&[word, ty], &[ty]),
            Op::X87(X87Op::Compare(..)) => is(&[word; 2], &[I32]),
            Op::X87(X87Op::Convert { .. } | X87Op::Sqrt(_)) => is(&[word; 2], &[]),
            Op::X87(_) => is(&[word; 3], &[]),
            Op::Alloca => is(&[word], &[word]),
            Op::SetJump => func.frame_pointer && is(&[word], &[I32]),
            Op::LongJump => is(&[word], &[]),
            Op::FrameAddress => func.frame_pointer && is(&[], &[word]),
            Op::ThreadAddress(..) | Op::StackPointer | Op::ReturnAddress | Op::ReturnSlot | Op::StackGuard => {
                is(&[], &[word])
            }
            Op::Prefetch { .. } | Op::SetStackPointer => is(&[word], &[]),
            Op::Fence(_) | Op::Trap | Op::DebugTrap => is(&[], &[]),
            Op::Native(_, kind) => kind != NativeKind::Condition || results == [I32],
            Op::Call(id) => calls(id) && results.len() == func.calls[id].result_regs.len(),
            Op::Asm(index) => {
                let asm = &func.asms[index as usize];
                args.len() == asm.inputs.len() && results.len() == asm.outputs.len()
            }

            Op::Jump | Op::Invoke | Op::Unreachable => is(&[], &[]),
            Op::Branch => is(&[I32], &[]),
            Op::Table(_) | Op::IndirectJump => is(&[word], &[]),
            Op::Return(id) => args.len() == func.calls[id].arg_regs.len() && results.is_empty(),
            Op::TailCall(id) => calls(id) && results.is_empty(),
        }
    }

    fn edge(&self, from: Block, index: usize, edge: &Edge) -> Verdict {
        let (func, target) = (self.func, &self.func.blocks[edge.to]);
        require(edge.to != Block::ENTRY, "enters the entry")?;
        let unwinds = func[func.terminator(from)].op == Op::Invoke && index == 1;
        require(unwinds == target.landing_pad.is_some(), "must lead to a landing pad exactly if it unwinds")?;
        edge.args.iter().try_for_each(|&arg| self.is_defined(arg, from, usize::MAX))?;
        let type_of = |&value: &Value| func[value].ty;
        require(edge.args.iter().map(type_of).eq(target.params.iter().map(type_of)), "does not fit the parameters")
    }

    /// Whether `value` is there for a use at `place` in `block`.
    fn is_defined(&self, value: Value, block: Block, place: usize) -> Verdict {
        let Node { op, ty, block: home, .. } = self.func[value];
        let is_well_formed = match op {
            Op::Int(constant) => ty.is_int() && ty.wrap(constant) == constant,
            Op::Float(_) => ty.is_float(),
            Op::Address(..) | Op::Slot(..) => ty == self.isa.word(),
            _ => ty != Ty::None,
        };
        require(is_well_formed, "uses a value whose type does not fit it")?;
        let dominates =
            |defined| if home == block { defined < place } else { self.dominators.dominates(home.0, block.0) };
        require(op.is_floating() || self.places[value].is_some_and(dominates), "uses a value that does not dominate it")
    }

    fn has_registers_for(&self, op: Op, ty: Ty) -> bool {
        use Op::{Call, DoubleHalf, MakeDouble, Receive, TailCall};
        match ty {
            // Two `float` arguments may share a register pair, even where no `double` can be computed.
            Ty::F64 if matches!(op, MakeDouble | DoubleHalf { .. } | Call(_) | TailCall(_) | Receive(_)) => {
                self.isa.has_float_registers(Ty::F32)
            }
            Ty::None => false,
            Ty::I32 => true,
            Ty::I64 => self.isa.word() == Ty::I64,
            Ty::F32 | Ty::F64 => self.isa.has_float_registers(ty),
            _ => ty.bytes() <= self.isa.vector_bytes(),
        }
    }

    fn arg_types(&self, value: Value) -> SmallVec<[Ty; 8]> {
        self.func.args(value).iter().map(|&arg| self.func[arg].ty).collect()
    }

    fn result_types(&self, value: Value) -> SmallVec<[Ty; 8]> {
        (0..self.func.result_count(value)).map(|index| self.func[value.result(index)].ty).collect()
    }

    fn describe(&self, value: Value) -> String {
        let (op, args) = (self.func[value].op, self.func.args(value));
        format!("{value} = {op:?} {args:?}, from {:?} to {:?},", self.arg_types(value), self.result_types(value))
    }
}

/// A vector argument may have any vector type, since the node's own gives the lanes.
fn is_well_typed_vector(op: VectorOp, args: &[Ty], ty: Ty) -> bool {
    use VectorOp::*;
    let sized = |count: usize, bytes: u32| args.len() == count && args.iter().all(|arg| arg.bytes() == bytes);
    let (vectors, is_vector) = (|count: usize| sized(count, ty.bytes()), matches!(args, [one] if one.is_vector()));
    let lane = ty.lane_bytes();
    match op {
        Extract(index) => sized(1, 16) && !ty.is_vector() && u32::from(index) < args[0].lane_count(),
        Signs => is_vector && ty == Ty::I32 && args[0].lane_bytes() != 2,
        _ if !ty.is_vector() => false,
        Build => sized(ty.lane_count() as usize, lane.max(4)),
        Insert(index) => {
            matches!(args, [vector, new] if vector.bytes() == 16 && new.bytes() == lane.max(4))
                && u32::from(index) < ty.lane_count()
        }
        Half { .. } => sized(1, 32) && !ty.is_wide(),
        Join => sized(2, 16) && ty.is_wide(),
        Broadcast | HalfToFloat => sized(1, 16),
        Extend { from, .. } => sized(1, 16) && u32::from(from) < lane,
        IntToFloat | FloatToInt | FConvert | FloatToHalf => is_vector,
        Shl | LShr | AShr => matches!(args, [vector, Ty::I32] if vector.bytes() == ty.bytes()),
        PermuteQwords(_) | Abs | ShiftBytes(_) | Shuffle(_) | ShuffleHalf { .. } => vectors(1),
        BlendBySign => vectors(3),
        _ => vectors(2),
    }
}

/// Whether `op` may appear only where [`Isa::is_legal`] says so.
fn is_optional(op: Op) -> bool {
    use Op::*;
    match op {
        Load(mem) | Store(mem) => !mem.is_aligned(),
        Segment(_) | State(_) => true,
        RotateRight | FunnelLeft | FunnelRight | AddWide | SubWide | CmpWide(_) => true,
        AddOverflow { .. } | SubOverflow { .. } | MulOverflow { .. } => true,
        LeadingZeros { .. } | TrailingZeros { .. } | CountOnes | ByteSwap | FSqrt | FNeg | FAbs => true,
        CompareSwap(_) | AtomicRmw(..) | Prefetch { .. } | X87(_) | StackGuard | Vector(_) | FRound(_) | Fma => true,
        CompareSwapWide | Table(_) | MaskedLoad | MaskedStore | SetJump | LongJump => true,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::codegen::optimize;
    use crate::diagnostic::Timer;

    /// A 32-bit target with floats and nothing optional.
    struct Plain;

    impl Isa for Plain {
        fn word(&self) -> Ty {
            Ty::I32
        }
        fn stack_align(&self) -> Align {
            Align::from_log2(3)
        }
        fn has_float_registers(&self, _: Ty) -> bool {
            true
        }
        fn vector_bytes(&self) -> u32 {
            0
        }
        fn is_strongly_ordered(&self) -> bool {
            false
        }
        fn is_legal(&self, _: Op, _: Ty) -> bool {
            false
        }
    }

    const LEFT: Block = Block(1);
    const RIGHT: Block = Block(2);
    const JOIN: Block = Block(3);

    /// Two arms that each pass a sum to the block where they join, which stores it.
    fn diamond() -> Func {
        let mut b = Builder::new(&Plain, 0);
        let [left, right, join] = [(); 3].map(|()| b.create_block());
        let input = b.append(Op::StackPointer, Ty::I32, &[]);
        let condition = b.cmp_int(ir::IntPredicate::Eq, input, 0);
        b.branch(condition, Edge::new(left, &[]), Edge::new(right, &[]));
        for arm in [left, right] {
            b.switch_to(arm);
            let sum = b.append(Op::Add, Ty::I32, &[input, input]);
            b.jump(Edge::new(join, &[sum]));
        }
        b.switch_to(join);
        let param = b.add_param(join, Ty::I32);
        b.store(Mem::new(4), param, input);
        b.terminate(Op::Unreachable, &[], []);
        b.func
    }

    fn first(func: &mut Func, block: Block) -> &mut Node {
        let value = func.blocks[block].nodes[0];
        &mut func[value]
    }

    /// Makes the first node of `block` use the first node of `source`.
    fn use_first(func: &mut Func, block: Block, source: Block) {
        let (user, used) = (func.blocks[block].nodes[0], func.blocks[source].nodes[0]);
        func.args_mut(user)[0] = used;
    }

    #[test]
    fn each_kind_of_damage_is_found() {
        type Damage = fn(&mut Func);
        let cases: [(Damage, &str); 15] = [
            (|func| first(func, LEFT).op = Op::FAdd, "wrong arguments"),
            (|func| first(func, LEFT).op = Op::Select, "wrong arguments"),
            (|func| first(func, LEFT).op = Op::MulWide { signed: true }, "wrong arguments or results"),
            (|func| first(func, LEFT).op = Op::RotateRight, "not legal"),
            (|func| first(func, LEFT).ty = Ty::I64, "the target lacks"),
            (|func| first(func, LEFT).block = RIGHT, "names another block"),
            (|func| use_first(func, JOIN, LEFT), "does not dominate"),
            (|func| use_first(func, LEFT, LEFT), "does not dominate"),
            (|func| _ = func.blocks[LEFT].nodes.remove(0), "does not dominate"),
            (|func| _ = func.blocks[LEFT].nodes.pop(), "is no terminator"),
            (|func| func.blocks[JOIN].nodes.reverse(), "in the middle"),
            (|func| func.blocks[JOIN].nodes.clear(), "has no terminator"),
            (|func| _ = func.blocks[Block::ENTRY].edges.pop(), "number of edges"),
            (|func| func.blocks[LEFT].edges[0].args.clear(), "does not fit the parameters"),
            (|func| func.blocks[LEFT].edges[0] = Edge::new(Block::ENTRY, &[]), "enters the entry"),
        ];
        assert_eq!(verify(&diamond(), &Plain), Ok(()));
        for (damage, message) in cases {
            let mut func = diamond();
            damage(&mut func);
            let verdict = verify(&func, &Plain);
            assert!(verdict.as_ref().is_err_and(|why| why.contains(message)), "{message}: {verdict:?}");
        }
    }

    #[test]
    #[should_panic(expected = "broken after legalisation")]
    fn the_back_end_stops_at_damage() {
        let mut func = diamond();
        use_first(&mut func, JOIN, LEFT);
        optimize::run(&mut func, &Plain, false, true, &mut Timer::new(false));
    }
}
