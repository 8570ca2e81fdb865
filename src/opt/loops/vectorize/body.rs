//! Emits one vector loop from a recipe.

use smallvec::SmallVec;

use super::Plan;
use super::dependence::Touch;
use super::phis::Carried;
use super::recipe::{Make, Row, held_as};
use crate::edit::{Editor, Emitter};
use crate::ir::*;

/// One vector loop, whose blocks have their terminators.
pub struct Stage<'a> {
    pub plan: &'a Plan,
    pub lanes: u32,
    /// The address of each stream on the first turn of the scalar loop.
    pub starts: &'a [Value],
    pub before: Block,
    pub body: Block,
    pub after: Block,
    /// How many turns are done before it.
    pub done: Value,
    /// The phis that each turn moves on, and by how much.
    pub stepped: Vec<(Inst, i64)>,
    /// Each stream's address on the vector's first turn, and on the others if its step is no constant.
    pub pointers: Vec<Vec<Value>>,
}

fn constant_vector(editor: &mut Editor, element: Type, lanes: impl Iterator<Item = i64>) -> Value {
    let lanes: Vec<Const> = lanes.map(|lane| editor.pool().int(element, lane.into())).collect();
    editor.pool().aggregate(Type::vector(element, lanes.len() as u32), &lanes).into()
}

fn poison(editor: &mut Editor, ty: Type) -> Value {
    editor.pool().intern(ty, Constant::Poison).into()
}

/// The lanes of `first` and then of `second` that `order` names.
fn shuffle(emit: &mut Emitter, first: Value, second: Option<Value>, order: impl Iterator<Item = i64>) -> Value {
    let ty = emit.editor.type_of(first);
    let (second, mask) =
        (second.unwrap_or_else(|| poison(emit.editor, ty)), constant_vector(emit.editor, Type::I32, order));
    emit.op(Op::ShuffleVector, Flags::empty(), ty, &[first, second, mask])
}

fn with_lane(emit: &mut Emitter, vector: Value, lane: u32, scalar: Value) -> Value {
    let (ty, lane) = (emit.editor.type_of(vector), emit.editor.int(Type::I32, lane.into()));
    emit.op(Op::InsertElement, Flags::empty(), ty, &[vector, scalar, lane])
}

fn lane_of(emit: &mut Emitter, vector: Value, lane: u32) -> Value {
    let (ty, lane) = (emit.editor.type_of(vector), emit.editor.int(Type::I32, lane.into()));
    emit.op(Op::ExtractElement, Flags::empty(), ty.scalar(), &[vector, lane])
}

impl Stage<'_> {
    /// Takes the values that the carried phis start with. Returns those that they end with, and how many turns are done
    /// at the end of the body.
    pub fn emit(mut self, editor: &mut Editor, carried: &[Value]) -> (Vec<Value>, Value) {
        let Plan { recipe, phis, .. } = self.plan;
        let turn = self.stepping(editor, self.done, 1);
        let (emit, mut vectors) = (&mut editor.at_end(self.before), Vec::new());
        let carried: Vec<Value> =
            carried.iter().map(|&own| emit.cast(CastOp::SExt, own, held_as(emit.editor.type_of(own)))).collect();
        for (own, &start) in phis.carried.iter().zip(&carried) {
            let start = self.first_vector(&mut editor.at_end(self.before), own, start);
            vectors.push(editor.add_phi(self.body, own.phi, editor.type_of(start), &[start, self.before.into()]));
        }
        let mut values: Vec<Value> = Vec::with_capacity(recipe.rows.len());
        for row in &recipe.rows {
            let args: SmallVec<[Value; 3]> = row.args.iter().map(|&arg| values[arg]).collect();
            let emit = &mut editor.at_end(if row.is_fixed { self.before } else { self.body });
            values.push(self.row(if row.is_fixed { emit } else { emit.located_at(row.model) }, row, &args, &vectors));
        }
        for &(phi, step) in &self.stepped {
            let next = editor.at_end(self.body).binary_int(
                BinaryOp::Add,
                phi.into(),
                i128::from(step) * i128::from(self.lanes),
            );
            editor.add_incoming(phi, next, self.body);
        }
        let ends =
            phis.carried.iter().zip(vectors).zip(&recipe.nexts).zip(carried).map(|(((own, phi), &next), start)| {
                editor.add_incoming(phi, values[next], self.body);
                let (ty, emit) = (editor[own.phi].ty, &mut editor.at_end(self.after));
                let last = self.last_value(emit, own, start, values[next]);
                emit.cast(CastOp::Trunc, last, ty)
            });
        (ends.collect(), editor.incoming_from(turn, self.body))
    }

    /// A phi that each turn of the scalar loop moves on by `step`.
    fn stepping(&mut self, editor: &mut Editor, start: Value, step: i64) -> Inst {
        let phi = editor.add_phi(
            self.body,
            editor.terminator(self.body),
            editor.type_of(start),
            &[start, self.before.into()],
        );
        self.stepped.push((phi, step));
        phi
    }

    /// How far an address with this step has moved since the scalar loop's first turn. An x86 address can scale the
    /// count of turns by 1, 2, 4 or 8; any other step gets a counter of its own.
    fn travel(&mut self, emit: &mut Emitter, step: i64) -> Value {
        if matches!(step, 1 | 2 | 4 | 8) {
            return emit.binary_int(BinaryOp::Mul, self.stepped[0].0.into(), step.into());
        }
        let known = self.stepped.iter().find(|&&(phi, own)| own == step && !emit.editor[phi].ty.is_vector());
        let phi = known.map(|known| known.0).unwrap_or_else(|| {
            let start = emit.editor.at_end(self.before).binary_int(BinaryOp::Mul, self.done, step.into());
            self.stepping(emit.editor, start, step)
        });
        phi.into()
    }

    fn splat(&self, emit: &mut Emitter, scalar: Value) -> Value {
        let ty = Type::vector(emit.editor.type_of(scalar), self.lanes);
        if let (Some(Constant::Int(_) | Constant::Float(_)), Some(number)) =
            (emit.editor.constant(scalar), scalar.as_const())
        {
            return emit.editor.pool().splat(ty, number).into();
        }
        let empty = poison(emit.editor, ty);
        let first = with_lane(emit, empty, 0, scalar);
        shuffle(emit, first, None, (0..self.lanes).map(|_| 0))
    }

    /// A minimum and its kin may count their start in every lane. Other reductions take it in at the end.
    fn first_vector(&self, emit: &mut Emitter, carried: &Carried, start: Value) -> Value {
        let ty = emit.editor.type_of(start);
        let neutral = match carried.reduction {
            Some(Intrinsic::VectorReduceAdd | Intrinsic::VectorReduceXor) => 0,
            Some(Intrinsic::VectorReduceMul) => 1,
            Some(Intrinsic::VectorReduceFadd) if ty == Type::FLOAT => (-0f32).to_bits().into(),
            Some(Intrinsic::VectorReduceFadd) => (-0f64).to_bits(),
            Some(Intrinsic::VectorReduceFmul) if ty == Type::FLOAT => 1f32.to_bits().into(),
            Some(Intrinsic::VectorReduceFmul) => 1f64.to_bits(),
            _ => return self.splat(emit, start),
        };
        let bits = emit.editor.module.types.layout().scalar_bits(ty);
        emit.editor.pool().number(Type::vector(ty, self.lanes), ApInt::new(bits, neutral.into())).into()
    }

    fn last_value(&self, emit: &mut Emitter, carried: &Carried, start: Value, vector: Value) -> Value {
        use Intrinsic::*;
        let Some(reduction) = carried.reduction else { return lane_of(emit, vector, self.lanes - 1) };
        let (ty, has_start) = (emit.editor.type_of(vector), matches!(reduction, VectorReduceFadd | VectorReduceFmul));
        let call = emit.intrinsic(reduction, &[ty], ty.scalar(), &[start, vector][usize::from(!has_start)..]);
        // A total that no step has touched may be anything, even what the steps' other flags rule out.
        if ty.scalar().is_float() {
            emit.editor.set_flags(call, carried.flags & if has_start { Flags::REASSOC } else { Flags::NSZ });
        }
        match reduction {
            VectorReduceAdd => emit.binary(BinaryOp::Add, call.into(), start),
            VectorReduceXor => emit.binary(BinaryOp::Xor, call.into(), start),
            VectorReduceMul => emit.binary(BinaryOp::Mul, call.into(), start),
            _ => call.into(),
        }
    }

    /// The lane of each turn of a vector, and equally the turn of each lane.
    fn order(&self) -> impl Iterator<Item = u32> + use<> {
        let (lanes, is_mirrored) = (self.lanes, self.plan.recipe.is_mirrored);
        (0..lanes).map(move |turn| if is_mirrored { lanes - 1 - turn } else { turn })
    }

    fn row(&mut self, emit: &mut Emitter, row: &Row, args: &[Value], carried: &[Inst]) -> Value {
        let (ty, lanes) = (Type::vector(row.ty, self.lanes), i64::from(self.lanes));
        match row.make {
            Make::Splat(value) => {
                let scalar = emit.cast(CastOp::Trunc, value, row.ty);
                self.splat(emit, scalar)
            }
            Make::Number(number) => emit.editor.int(ty, number.into()),
            Make::Counter(index) => self.counter(emit.editor, index, row.ty),
            Make::Carried(index) if args.is_empty() => carried[index].into(),
            Make::Carried(index) => shuffle(emit, carried[index].into(), Some(args[0]), lanes - 1..2 * lanes - 1),
            Make::Load(touch) => self.load(emit, &self.plan.memory.touches[touch], ty),
            Make::Store(touch) => self.store(emit, &self.plan.memory.touches[touch], args[0]),
            Make::Op(op) => emit.op(op, row.flags, ty, args),
            Make::Call(intrinsic) => {
                // These say whether their extreme case is poison.
                let has_switch = matches!(intrinsic, Intrinsic::Abs | Intrinsic::Ctlz | Intrinsic::Cttz);
                let switch = has_switch.then(|| emit.editor.int(Type::I1, 0));
                let args: SmallVec<[Value; 3]> = args.iter().copied().chain(switch).collect();
                let call = emit.intrinsic(intrinsic, &[ty], ty, &args);
                emit.editor.set_flags(call, row.flags);
                call.into()
            }
        }
    }

    fn counter(&mut self, editor: &mut Editor, index: usize, element: Type) -> Value {
        let (counter, emit) = (self.plan.phis.counters[index], &mut editor.at_end(self.before));
        let first = counter.after(emit, self.done);
        let first = emit.cast(CastOp::Trunc, first, element);
        let first = self.splat(emit, first);
        let steps =
            constant_vector(emit.editor, element, self.order().map(|turn| counter.step.wrapping_mul(turn.into())));
        let start = emit.binary(BinaryOp::Add, first, steps);
        self.stepping(editor, start, counter.step).into()
    }

    /// The address of `touch`, `later` turns after the first of the vector.
    fn address(&mut self, emit: &mut Emitter, touch: &Touch, later: u32) -> Value {
        if self.pointers[touch.stream].is_empty() {
            self.pointers[touch.stream] = self.pointers_of(emit, touch);
        }
        let pointers = &self.pointers[touch.stream];
        match touch.step {
            Some(step) => emit.offset(pointers[0], touch.offset + step * i64::from(later)),
            None => emit.offset(pointers[later as usize], touch.offset),
        }
    }

    fn pointers_of(&mut self, emit: &mut Emitter, touch: &Touch) -> Vec<Value> {
        let past = |emit: &mut Emitter, pointer: Value, bytes: Value| {
            emit.op(Op::GetElementPtr { source: Type::I8 }, Flags::empty(), Type::PTR, &[pointer, bytes])
        };
        let start = self.starts[touch.stream];
        if let Some(step) = touch.step {
            let travel = (step != 0).then(|| self.travel(emit, step));
            return vec![travel.map_or(start, |travel| past(emit, start, travel))];
        }
        // Stepping from lane to lane needs no register for each multiple of the stride.
        let stride = self.plan.memory.streams[touch.stream].linear.emit_step(&mut emit.editor.at_end(self.before));
        let travel = emit.binary(BinaryOp::Mul, self.stepped[0].0.into(), stride);
        let mut pointers = vec![past(emit, start, travel)];
        (1..self.lanes as usize).for_each(|turn| pointers.push(past(emit, pointers[turn - 1], stride)));
        pointers
    }

    /// Loads a `ty`, or stores `value`. An access that may never run promises nothing of its address or its type.
    fn access(&mut self, emit: &mut Emitter, touch: &Touch, later: u32, ty: Type, value: Option<Value>) -> Value {
        let (Op::Load(own) | Op::Store(own)) = emit.editor[touch.inst].op else { unreachable!("a touch is an access") };
        let align = own.align.unwrap_or_else(|| emit.editor.module.types.most(|sizes| sizes.align(ty.scalar())));
        let align = Some(if touch.is_conditional { Align::ONE } else { align });
        let pointer = self.address(emit, touch, later);
        let access = match value {
            Some(value) => emit.store(value, pointer, align),
            None => emit.load(ty, pointer, align),
        };
        let is_tag = |pair: &&Attachment| emit.editor.module.symbols.get(pair.kind) == b"tbaa";
        if let Some(tag) = emit.editor.attachments_of(touch.inst).iter().find(is_tag).filter(|_| !touch.is_conditional)
        {
            emit.editor.set_attachment(access, tag.clone());
        }
        access.into()
    }

    /// Turns a vector in the order of memory into one in the order of the lanes, or back.
    fn reorder(&self, emit: &mut Emitter, touch: &Touch, vector: Value) -> Value {
        let is_in_order = touch.goes_down() == self.plan.recipe.is_mirrored;
        if is_in_order { vector } else { shuffle(emit, vector, None, (0..self.lanes.into()).rev()) }
    }

    /// The turn that has the lowest address.
    fn lowest(&self, touch: &Touch) -> u32 {
        if touch.goes_down() { self.lanes - 1 } else { 0 }
    }

    fn load(&mut self, emit: &mut Emitter, touch: &Touch, ty: Type) -> Value {
        if touch.is_fixed() {
            let scalar = self.access(emit, touch, 0, ty.scalar(), None);
            return self.splat(emit, scalar);
        }
        if touch.is_consecutive() {
            let vector = self.access(emit, touch, self.lowest(touch), ty, None);
            return self.reorder(emit, touch, vector);
        }
        (0..).zip(self.order()).fold(poison(emit.editor, ty), |vector, (lane, turn)| {
            let scalar = self.access(emit, touch, turn, ty.scalar(), None);
            with_lane(emit, vector, lane, scalar)
        })
    }

    fn store(&mut self, emit: &mut Emitter, touch: &Touch, vector: Value) -> Value {
        let ty = emit.editor.type_of(vector);
        if touch.is_consecutive() {
            let vector = self.reorder(emit, touch, vector);
            return self.access(emit, touch, self.lowest(touch), ty, Some(vector));
        }
        for (turn, lane) in (0..).zip(self.order()) {
            let scalar = lane_of(emit, vector, lane);
            self.access(emit, touch, turn, ty, Some(scalar));
        }
        vector
    }
}
