//! Chooses the size of each branch and of each run of padding in one function.
//!
//! The code is encoded once, with *gaps* left out for those. Every branch starts short, and grows if it does not
//! reach. That moves others, so the walk repeats until nothing changes.

use crate::ir::Align;
use crate::machine::Label;

/// Each walk may push one more branch out of reach. After this many, all that are left are made long.
const MAX_WALKS: usize = 32;
pub const SHORT_BRANCH_BYTES: u32 = 2;

/// A point in the code before the gaps have sizes.
#[derive(Clone, Copy, Default)]
pub struct Mark {
    /// The bytes before it, without the gaps.
    pub offset: u32,
    /// How many gaps come before it.
    pub gaps: u32,
}

/// A branch's opcode before a displacement of one byte, and before one of four.
pub struct Branch {
    pub short: u8,
    pub long: &'static [u8],
}

pub enum Filling {
    Branch(&'static Branch, Label),
    Padding(Align),
}

pub struct Gap {
    pub offset: u32,
    pub filling: Filling,
    pub size: u32,
}

/// Sizes the gaps. Returns, for each count of gaps, how many bytes that many take.
pub fn relax(gaps: &mut [Gap], mark_of: impl Fn(Label) -> Mark) -> Vec<u32> {
    let mut shifts = vec![0; gaps.len() + 1];
    let paddings_before: Vec<u32> = (gaps.iter().map(|gap| matches!(gap.filling, Filling::Padding(_))).chain([false]))
        .scan(0, |count, pads| Some(std::mem::replace(count, *count + u32::from(pads))))
        .collect();
    for walk in 0.. {
        let (mut shift, mut changed) = (0, walk == 0);
        for (index, gap) in gaps.iter_mut().enumerate() {
            let growth = i64::from(shift) - i64::from(std::mem::replace(&mut shifts[index], shift));
            let here = gap.offset + shift;
            let size = match gap.filling {
                Filling::Padding(align) => (align.round_up(here.into()) - u64::from(here)) as u32,
                // The first walk only finds where everything is.
                Filling::Branch(..) if walk == 0 || gap.size != SHORT_BRANCH_BYTES => gap.size,
                Filling::Branch(branch, label) => {
                    let (mark, end) = (mark_of(label), i64::from(here + SHORT_BRANCH_BYTES));
                    let mut target = i64::from(mark.offset + shifts[mark.gaps as usize]);
                    // A later label has yet to move in this walk, unless padding on the way takes up the growth.
                    if mark.gaps as usize > index {
                        let is_padded = paddings_before[mark.gaps as usize] != paddings_before[index];
                        target = (target + if is_padded { growth.min(0) } else { growth }).max(end);
                    }
                    let reaches = i8::try_from(target - end).is_ok() && walk < MAX_WALKS;
                    if reaches { SHORT_BRANCH_BYTES } else { branch.long.len() as u32 + 4 }
                }
            };
            changed |= std::mem::replace(&mut gap.size, size) != size;
            shift += size;
        }
        shifts[gaps.len()] = shift;
        if !changed {
            break;
        }
    }
    shifts
}
