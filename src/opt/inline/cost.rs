//! Whether inlining a call pays: the instructions that would be left of the callee once its arguments are known,
//! less those of the call, against a threshold that depends on where the call is.

use cranelift_entity::SecondaryMap;

use super::Outline;
use crate::analysis::{Facts, Loops};
use crate::edit::Editor;
use crate::ir::*;
use crate::opt::module::Finished;
use crate::opt::{Goal, cfg, limits};

/// What a call costs besides its arguments.
const CALL: i64 = 6;
/// A stack slot whose size is not fixed could pile up in a caller's loop.
const NEVER: i64 = 1 << 40;

/// How often a call is likely to run.
#[derive(Clone, Copy, PartialEq)]
pub enum Site {
    Cold,
    Plain,
    InLoop,
}

/// Most of a large loop, such as an interpreter's, does not run on any one turn.
fn is_in_small_loop(loops: &Loops, block: Block) -> bool {
    let id = loops.of(block.as_u32());
    id != Loops::ROOT && loops.nodes(id).len() <= limits::HOT_LOOP_BLOCKS
}

/// Each of `calls` that is still in a block, with its kind of site.
pub fn sites<'a>(editor: &'a Editor, calls: &'a [Inst]) -> impl Iterator<Item = (Inst, Site)> + 'a {
    let graph = editor.graph();
    let loops = graph.retreating_edges().next().map(|_| editor.loops());
    let mut is_warm = vec![false; graph.node_count()];
    for &node in graph.order() {
        let block = Block::from_u32(node);
        let is_warm_edge = |&from: &u32| {
            let (source, end) = (Block::from_u32(from), editor.terminator(Block::from_u32(from)));
            let weights =
                editor.branch_of(source).filter(|_| editor[end].attachments.len > 0).zip(editor.branch_weights(end));
            let is_rare = |((_, yes, _), [taken, skipped]): ((Value, Block, Block), [u32; 2])| {
                if yes == block { taken < skipped / 50 } else { skipped < taken / 50 }
            };
            is_warm[from as usize] && !weights.is_some_and(is_rare)
        };
        is_warm[node as usize] = block == editor.entry()
            || !editor[editor.leader(block)].op.is_pad() && graph.predecessors(node).iter().any(is_warm_edge);
    }
    calls.iter().filter_map(move |&call| {
        let block = editor.block_of(call)?;
        let next = if editor[call].op.is_terminator() { editor.successors(block).next()? } else { block };
        let site = match () {
            _ if !is_warm[block.as_u32() as usize] || cfg::is_dead_end(editor, next) && next != editor.entry() => {
                Site::Cold
            }
            _ if loops.as_ref().is_some_and(|loops| is_in_small_loop(loops, block)) => Site::InLoop,
            _ => Site::Plain,
        };
        Some((call, site))
    })
}

pub struct Verdict {
    cost: i64,
    /// `None` for a call that is `alwaysinline`.
    threshold: Option<i64>,
}

impl Verdict {
    pub fn forced(outline: &Outline) -> Verdict {
        Verdict { cost: outline.cost, threshold: None }
    }

    pub fn pays(&self) -> bool {
        self.threshold.is_none_or(|threshold| self.cost <= threshold)
    }
}

impl std::fmt::Display for Verdict {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.threshold {
            None => write!(out, "it is `alwaysinline`"),
            Some(_) if self.cost > NEVER / 2 => {
                write!(out, "its `alloca`s are large, or their size is not fixed")
            }
            Some(threshold) if self.pays() => write!(out, "it costs {}, and up to {threshold} pays here", self.cost),
            Some(threshold) => write!(out, "it costs more than {threshold}, which is the most that pays here"),
        }
    }
}

/// About how many machine instructions `inst` is.
fn cost_of(facts: Facts, inst: Inst) -> i64 {
    let (function, operands) = (facts.function, facts.function.operands(inst));
    match function[inst].op {
        Op::Phi | Op::Br | Op::Ret | Op::Unreachable | Op::Freeze | Op::ExtractValue | Op::InsertValue => 0,
        Op::Cast(CastOp::Trunc | CastOp::BitCast | CastOp::PtrToInt | CastOp::IntToPtr) => 0,
        Op::Cast(CastOp::ZExt | CastOp::SExt) => {
            operands[0].as_inst().is_none_or(|source| !matches!(function[source].op, Op::Load(_))).into()
        }
        Op::GetElementPtr { .. } => operands[1..].iter().any(|index| index.as_const().is_none()).into(),
        Op::Alloca { .. } if function.is_dynamic_slot(inst) => NEVER,
        Op::Alloca { .. } => 0,
        Op::Switch => (operands.len() as i64 / 2).min(8) + operands.len() as i64 / 4,
        Op::Call(_) | Op::Invoke(_) => match function.intrinsic(facts.module, inst) {
            Some(
                Intrinsic::LifetimeStart
                | Intrinsic::LifetimeEnd
                | Intrinsic::Assume
                | Intrinsic::ExperimentalNoaliasScopeDecl,
            ) => 0,
            Some(Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset) => 4,
            Some(_) => 1,
            None => CALL + function.call_args(inst).len() as i64,
        },
        _ => 1,
    }
}

pub fn of_body(facts: Facts, order: &[Block]) -> i64 {
    let (function, mut frame) = (facts.function, 0u64);
    let cost = order.iter().flat_map(|&block| function.insts_of(block)).fold(0, |sum, inst| {
        if let Op::Alloca { element, .. } = function[inst].op {
            frame = frame.saturating_add(facts.module.types.alloc_size(element));
        }
        (sum + cost_of(facts, inst)).min(NEVER)
    });
    if frame > limits::INLINED_FRAME_BYTES { NEVER } else { cost }
}

/// What is known of a value of the callee at one call.
#[derive(Clone, Default, PartialEq)]
enum Known {
    #[default]
    Nothing,
    Number(ApInt),
    Null,
    /// The address of a function or of another global.
    Global,
    /// A fixed place in one of the caller's slots, which may then be promoted.
    Slot,
}

fn known_constant(function: &Function, value: Value) -> Known {
    match function.constant(value) {
        Some(Constant::Int(number)) => Known::Number(number.clone()),
        Some(Constant::Zero) => Known::Null,
        Some(Constant::Global(_)) => Known::Global,
        _ => Known::Nothing,
    }
}

struct Estimate<'a> {
    facts: Facts<'a>,
    args: Vec<Known>,
    values: SecondaryMap<Inst, Known>,
    /// For each block that runs, the one successor that is left to it, if its branch is decided.
    exits: SecondaryMap<Block, Option<Option<Block>>>,
    is_passed: SecondaryMap<Block, bool>,
}

impl Estimate<'_> {
    fn known(&self, value: Value) -> Known {
        match value.kind() {
            ValueKind::Inst(inst) => self.values[inst].clone(),
            ValueKind::Param(index) => self.args[index as usize].clone(),
            _ => known_constant(self.facts.function, value),
        }
    }

    fn result(&self, inst: Inst, block: Block) -> Option<Known> {
        let (function, operands) = (self.facts.function, self.facts.function.operands(inst));
        let (Instruction { op, flags, ty, .. }, operand) =
            (&function[inst], |index: usize| self.known(operands[index]));
        let number = |index: usize| if let Known::Number(number) = operand(index) { Some(number) } else { None };
        let bit = |truth: bool| Known::Number(ApInt::new(1, truth.into()));
        Some(match *op {
            Op::Binary(op) => Known::Number(int_binary(op, *flags, &number(0)?, &number(1)?)?),
            Op::Cast(op @ (CastOp::Trunc | CastOp::ZExt | CastOp::SExt)) => {
                Known::Number(int_cast(op, *flags, &number(0)?, ty.int_bits()?)?)
            }
            Op::ICmp(predicate) => match (operand(0), operand(1)) {
                (Known::Number(left), Known::Number(right)) => bit(int_compare(predicate, &left, &right)),
                (Known::Null, Known::Null) => bit(predicate.holds(std::cmp::Ordering::Equal)),
                (Known::Global | Known::Slot, Known::Null) => bit(predicate == IntPredicate::Ne),
                _ => return None,
            },
            Op::Select => operand(if number(0)?.is_one() { 1 } else { 2 }),
            Op::GetElementPtr { .. } => (operand(0) == Known::Slot
                && (1..operands.len()).all(|index| number(index).is_some()))
            .then_some(Known::Slot)?,
            Op::Phi => {
                let is_open = |from: Block| {
                    !self.is_passed[from] || self.exits[from].is_some_and(|only| only.is_none_or(|only| only == block))
                };
                let mut values =
                    function.incoming(inst).filter(|&(_, from)| is_open(from)).map(|(value, _)| self.known(value));
                values.next().filter(|first| values.all(|value| value == *first))?
            }
            _ => return None,
        })
    }

    /// The cost of what runs, or else some cost above `most`.
    fn cost(&mut self, order: &[Block], most: i64) -> i64 {
        let (function, mut total) = (self.facts.function, 0);
        self.exits[order[0]] = Some(None);
        for &block in order {
            let runs = self.exits[block].is_some();
            for inst in function.insts_of(block).take_while(|_| runs) {
                if let Some(known) = self.result(inst, block) {
                    self.values[inst] = known;
                }
                let known = |index: usize| function.operands(inst).get(index).map(|&operand| self.known(operand));
                total += match (function[inst].op, known(0)) {
                    _ if self.values[inst] != Known::Nothing => 0,
                    (Op::Load(_), Some(Known::Slot)) | (Op::Select, Some(Known::Number(_))) => 0,
                    (Op::Store(_), _) if known(1) == Some(Known::Slot) => 0,
                    (Op::CondBr | Op::Switch, Some(Known::Number(tested))) => {
                        self.exits[block] = Some(function.target_for(inst, &tested));
                        0
                    }
                    (Op::Call(_) | Op::Invoke(_), Some(Known::Global)) if function.callee(inst).is_none() => -CALL,
                    _ => cost_of(self.facts, inst),
                };
            }
            self.is_passed[block] = true;
            if total > most {
                break;
            }
            let Some(only) = self.exits[block] else { continue };
            function
                .successors(block)
                .filter(|&to| only.is_none_or(|only| only == to))
                .for_each(|to| _ = self.exits[to].get_or_insert(None));
        }
        total
    }
}

pub fn weigh(editor: &Editor, call: Inst, site: Site, callee: &Finished, goal: Goal, is_only_call: bool) -> Verdict {
    let (kinds, outline, args) = (editor.facts().call_kinds(call), &callee.outline, editor.call_args(call));
    let usual = match goal {
        _ if site == Site::Cold || kinds.has(AttrKind::Cold) => limits::INLINE_COLD,
        Goal::Smallest => limits::INLINE_COLD,
        Goal::Small => limits::INLINE_SMALL,
        Goal::Speed if site == Site::InLoop => limits::INLINE_IN_LOOP,
        Goal::Speed if kinds.has(AttrKind::InlineHint) || outline.order.len() == 1 => limits::INLINE_HINTED,
        Goal::Speed => limits::INLINE_PLAIN,
    };
    let threshold = match site {
        _ if !is_only_call || kinds.has(AttrKind::Cold) => usual,
        Site::InLoop => limits::INLINE_ONLY_CALL_IN_LOOP,
        Site::Cold | Site::Plain => limits::INLINE_ONLY_CALL,
    };
    let saved = CALL + args.len() as i64;
    let known = |&arg: &Value| {
        let address = editor.type_of(arg).is_ptr().then(|| crate::opt::memory::Address::of(editor.facts(), arg));
        let root =
            address.filter(|address| address.constant_offset().is_some()).and_then(|address| address.root.as_inst());
        if root.is_some_and(|root| matches!(editor[root].op, Op::Alloca { .. })) {
            Known::Slot
        } else {
            known_constant(editor, arg)
        }
    };
    let mut cost = outline.cost;
    if cost - saved > threshold && cost <= limits::ESTIMATED_SHARE * (threshold + saved) {
        let args: Vec<Known> = args.iter().map(known).collect();
        if args.iter().any(|arg| *arg != Known::Nothing) {
            let (facts, values, exits, is_passed) = (
                Facts { module: editor.module, function: &callee.function },
                Default::default(),
                Default::default(),
                Default::default(),
            );
            cost = Estimate { facts, args, values, exits, is_passed }.cost(&outline.order, threshold + saved);
        }
    }
    Verdict { cost: cost - saved, threshold: Some(threshold) }
}
