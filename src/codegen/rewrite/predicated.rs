//! `llvm.vp.*`: vector operations that end in a mask and a count of lanes.
//!
//! A lane that is off is poison in the result, so most are the plain operation.

use super::*;

impl Rewriter<'_, '_> {
    pub(super) fn predicated(&mut self, name: &str, args: &[Value]) -> Option<Value> {
        if let ("select" | "merge", &[mask, if_true, if_false, count]) = (name, args) {
            let mask = self.active(mask, count)?;
            return Some(self.select(mask, if_true, if_false));
        }
        let &[ref operands @ .., mask, count] = args else { return None };
        let (mask, ty) = (self.active(mask, count)?, self.ty);
        Some(match (name, operands) {
            ("load" | "gather", &[pointer]) => {
                let rest = self.poison(ty);
                self.masked(
                    if name == "load" { Intrinsic::MaskedLoad } else { Intrinsic::MaskedGather },
                    &[pointer, mask, rest],
                    0,
                )
            }
            ("store" | "scatter", &[value, pointer]) => self.masked(
                if name == "store" { Intrinsic::MaskedStore } else { Intrinsic::MaskedScatter },
                &[value, pointer, mask],
                1,
            ),
            ("sdiv" | "udiv" | "srem" | "urem", &[left, right]) => {
                self.call_named(&format!("masked.{name}"), ty, &[left, right, mask])
            }
            ("icmp" | "fcmp", &[left, right, predicate]) => {
                let word =
                    str::from_utf8(self.out.editor.metadata(self.out.editor.module, predicate)?.string()?).ok()?;
                let op = if name == "icmp" {
                    Op::ICmp(IntPredicate::from_name(word)?)
                } else {
                    Op::FCmp(FloatPredicate::from_name(word)?)
                };
                self.op(op, ty, &[left, right])
            }
            ("cttz.elts", &[vector, _]) => {
                let zero = self.int(self.type_of(vector), 0)?;
                let set = self.compare(IntPredicate::Ne, vector, zero);
                let set = self.binary(BinaryOp::And, set, mask);
                let before = self.lanes_before_first(set, Type::I32)?;
                let least = self.intrinsic(Intrinsic::Umin, Type::I32, &[before, count]);
                self.resize(CastOp::ZExt, least, ty)
            }
            ("fneg", &[value]) => self.op(Op::FNeg, ty, &[value]),
            (_, &[start, vector]) if let Some(step) = name.strip_prefix("reduce.") => {
                self.reduce(step, start, vector, mask)?
            }
            (_, &[left, right]) if let Some(op) = BinaryOp::from_name(name) => self.binary(op, left, right),
            (_, &[value]) if let Some(op) = CastOp::from_name(name) => self.cast(op, value, ty),
            _ => {
                let plain = if name == "roundtozero" { Some(Intrinsic::Trunc) } else { Intrinsic::from_name(name) };
                self.intrinsic(plain.filter(|plain| plain.effects() == MemoryEffects::NONE)?, ty, operands)
            }
        })
    }

    /// The lanes that are on in `mask`, among the first `count`.
    fn active(&mut self, mask: Value, count: Value) -> Option<Value> {
        let first = self.first_lanes(count, self.len(mask)?)?;
        Some(self.binary(BinaryOp::And, mask, first))
    }

    /// A masked access, whose argument `pointer` keeps the attributes that it has in the call.
    fn masked(&mut self, intrinsic: Intrinsic, args: &[Value], pointer: usize) -> Value {
        let (access, editor) = (self.intrinsic(intrinsic, self.ty, args), &mut self.out.editor);
        let inst = access.as_inst().expect("a call is an instruction");
        let stated = editor.attrs_of_args(self.call)[pointer];
        let attrs = (0..args.len()).map(|index| if index == pointer { stated } else { AttrSet::EMPTY });
        let site = editor.create_call_site(editor.site(inst).clone(), attrs);
        editor.set_op(inst, Op::Call(site));
        access
    }

    /// Takes in each lane that is on, in order.
    fn reduce(&mut self, step: &str, start: Value, vector: Value, mask: Value) -> Option<Value> {
        let extreme = match step {
            "fmax" => Some(Intrinsic::Maxnum),
            "fmin" => Some(Intrinsic::Minnum),
            "fmaximum" => Some(Intrinsic::Maximum),
            "fminimum" => Some(Intrinsic::Minimum),
            _ => Intrinsic::from_name(step),
        };
        (0..self.len(vector)?).try_fold(start, |total, index| {
            let (is_on, lane) = (self.lane(mask, index), self.lane(vector, index));
            let next = match BinaryOp::from_name(step) {
                Some(op) => self.binary(op, total, lane),
                None => self.intrinsic(extreme?, self.ty, &[total, lane]),
            };
            Some(self.select(is_on, next, total))
        })
    }
}
