//! Sparse conditional constant propagation: assumes that no block runs and that every value is a constant until it is
//! shown otherwise, and so finds the constants that go round loops.

use cranelift_entity::{EntitySet, SecondaryMap};
use hashbrown::HashSet;
use smallvec::SmallVec;

use crate::edit::Editor;
use crate::ir::*;
use crate::opt::{Context, cfg, dce, limits};

#[derive(Clone, Copy, Default, PartialEq)]
enum Level {
    #[default]
    Unseen,
    Constant(Const),
    Varying,
}

#[derive(Default)]
struct Solver {
    levels: SecondaryMap<Inst, Level>,
    running: EntitySet<Block>,
    edges: HashSet<(Block, Block)>,
    pending: Vec<Inst>,
}

impl Solver {
    fn level(&self, editor: &Editor, value: Value) -> Level {
        match (value.kind(), editor.constant(value)) {
            (ValueKind::Inst(inst), _) => self.levels[inst],
            (ValueKind::Const(constant), Some(own)) if !matches!(own, Constant::Undef | Constant::Poison) => {
                Level::Constant(constant)
            }
            _ => Level::Varying,
        }
    }

    fn open(&mut self, editor: &Editor, from: Block, to: Block) {
        if self.running.insert(to) {
            self.pending.extend(std::iter::successors(editor.last(to), |&inst| editor.previous(inst)));
        } else if !self.edges.contains(&(from, to)) {
            self.pending.extend(editor.phis(to).filter(|&phi| self.levels[phi] != Level::Varying));
        }
        self.edges.insert((from, to));
    }

    fn evaluate(&self, editor: &mut Editor, inst: Inst, block: Block) -> Level {
        let Instruction { op, flags, ty, .. } = editor[inst];
        if matches!(op, Op::Phi) && editor.operands(inst).len() <= 2 * limits::EDGES_PER_BLOCK {
            let open = editor.incoming(inst).filter(|&(_, from)| self.edges.contains(&(from, block)));
            let levels = open.map(|(value, _)| self.level(editor, value)).filter(|&level| level != Level::Unseen);
            return levels.reduce(|one, other| if one == other { one } else { Level::Varying }).unwrap_or_default();
        }
        if !matches!(
            op,
            Op::Binary(_) | Op::ICmp(_) | Op::Select | Op::Cast(CastOp::Trunc | CastOp::ZExt | CastOp::SExt)
        ) || !ty.is_int()
        {
            return Level::Varying;
        }
        let mut constants: SmallVec<[Const; 3]> = SmallVec::new();
        for &operand in editor.operands(inst) {
            match self.level(editor, operand) {
                Level::Constant(constant) => constants.push(constant),
                other => return other,
            }
        }
        let types = &editor.module.types;
        let result = editor.pool().evaluate(types, op, flags, ty, &constants);
        result.map_or(Level::Varying, |result| self.level(editor, result.into()))
    }

    fn visit(&mut self, editor: &mut Editor, inst: Inst, block: Block) {
        if editor[inst].op.is_terminator() {
            let tested = matches!(editor[inst].op, Op::CondBr | Op::Switch)
                .then(|| self.level(editor, editor.operands(inst)[0]));
            let only = match tested {
                Some(Level::Unseen) => return,
                Some(Level::Constant(value)) => {
                    editor.constants.as_int(value).and_then(|value| editor.target_for(inst, value))
                }
                _ => None,
            };
            editor
                .successors(block)
                .filter(|&to| only.is_none_or(|only| only == to))
                .for_each(|to| self.open(editor, block, to));
        }
        let level =
            if self.levels[inst] == Level::Varying { Level::Varying } else { self.evaluate(editor, inst, block) };
        if std::mem::replace(&mut self.levels[inst], level) != level {
            self.pending.extend(editor.users(inst.into()));
        }
    }
}

pub fn run(cx: &mut Context) {
    let (editor, mut solver) = (&mut cx.editor, Solver::default());
    solver.open(editor, editor.entry(), editor.entry());
    while let Some(inst) = solver.pending.pop() {
        if let Some(block) = editor.block_of(inst).filter(|&block| solver.running.contains(block)) {
            solver.visit(editor, inst, block);
        }
    }
    for (inst, &level) in solver.levels.iter() {
        if let Level::Constant(constant) = level {
            editor.replace(inst, constant.into());
            cx.log.count("Number of instructions found to be constant", 1);
        }
    }
    cfg::prune(cx);
    dce::run(cx);
}
