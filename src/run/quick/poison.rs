//! Makes and passes on poison, in the steps where optimised code does so all the time.
//!
//! Passes move an instruction such as `lshr exact` above the test that guards it, and a `select` then drops its poison.

use super::{Ints, Quick};
use crate::run::site::Site;
use crate::run::value::{Cause, Origin, Reg, Slot};

/// Gives `step`, which its quick form has declined, a result of poison if it has one. False if it leaves the step.
#[inline(never)]
pub fn poison(step: &Quick, regs: &mut [Slot], site: Site) -> bool {
    let of = |op: &Ints, shift: u8| (op.to, shift, [(op.a, op.shift), (op.b, op.shift)]);
    let (to, shift, args): (Reg, u8, [(Reg, u8); 2]) = match step {
        Quick::Add(op) | Quick::Sub(op) | Quick::Mul(op) | Quick::And(op) | Quick::Or(op) | Quick::Xor(op) => {
            of(op, op.shift)
        }
        Quick::Shl(op) | Quick::LShr(op) | Quick::AShr(op) => of(op, op.shift),
        Quick::Equal(op, _) | Quick::Below(op, _) | Quick::Less(op, _) => of(op, 63),
        &Quick::Narrow { to, from, shifts: [from_shift, shift], .. }
        | &Quick::Signed { to, from, shifts: [from_shift, shift], .. } => (to, shift, [(from, from_shift); 2]),
        _ => return false,
    };
    let [a, b] = args.map(|(reg, shift)| (regs[reg as usize], u64::MAX >> shift));
    let tag = match [a, b].into_iter().find(|&(slot, all)| slot.bits & slot.unknown == all) {
        Some((slot, _)) => slot.tag,
        None if a.0.unknown | b.0.unknown != 0 => return false,
        // These forms decline known operands only if the result is poison.
        None => {
            let is_shift = matches!(step, Quick::Shl(_) | Quick::LShr(_) | Quick::AShr(_));
            let cause = if is_shift && b.0.bits >= u64::from(64 - shift) { Cause::Shift } else { Cause::BrokenFlag };
            Origin { cause, site }.into()
        }
    };
    regs[to as usize] = Slot { bits: u64::MAX >> shift, unknown: u64::MAX >> shift, tag };
    true
}
