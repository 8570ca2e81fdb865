//! Which registers are spoken for at each position, with fast questions about long ranges.

use crate::codegen::RegSet;

const CHUNK: usize = 32;
/// The lengths of the stretches that a long range is crossed in, the longer first.
const STRETCHES: [usize; 2] = [1024 * CHUNK, 32 * CHUNK];

/// A set of registers per position. Its tables are made when the first register is added.
#[derive(Default)]
pub struct Occupancy {
    positions: usize,
    cells: Vec<u64>,
    /// Per chunk of positions: the registers held anywhere in it, and those held throughout, which `cells` omits.
    anywhere: Vec<u64>,
    throughout: Vec<u64>,
    /// For each length of stretch, the registers held anywhere in each stretch that the function fills.
    stretches: [Vec<u64>; 2],
}

impl Occupancy {
    pub fn new(positions: usize) -> Occupancy {
        Occupancy { positions, ..Occupancy::default() }
    }

    pub fn add(&mut self, start: u32, end: u32, regs: RegSet) {
        if self.cells.is_empty() {
            let chunks = self.positions / CHUNK + 1;
            self.cells = vec![0; chunks * CHUNK];
            self.stretches = STRETCHES.map(|length| vec![0; chunks * CHUNK / length]);
            (self.anywhere, self.throughout) = (vec![0; chunks], vec![0; chunks]);
        }
        let (mut at, end) = (start as usize, end as usize);
        while at < end {
            let (chunk, stop) = (at / CHUNK, end.min((at / CHUNK + 1) * CHUNK));
            self.anywhere[chunk] |= regs.0;
            for (stretches, length) in self.stretches.iter_mut().zip(STRETCHES) {
                if let Some(stretch) = stretches.get_mut(at / length) {
                    *stretch |= regs.0;
                }
            }
            if stop - at == CHUNK {
                self.throughout[chunk] |= regs.0;
            } else {
                self.cells[at..stop].iter_mut().for_each(|cell| *cell |= regs.0);
            }
            at = stop;
        }
    }

    /// The registers held at any position from `start` to before `end`.
    #[inline]
    pub fn during(&self, start: u32, end: u32) -> RegSet {
        if self.cells.is_empty() { RegSet::EMPTY } else { self.search(start, end) }
    }

    fn search(&self, start: u32, end: u32) -> RegSet {
        let (mut at, end, mut regs) = (start as usize, end as usize, 0);
        while at < end {
            let fits = |length: usize| at.is_multiple_of(length) && at + length <= end;
            if fits(STRETCHES[1]) {
                let level = usize::from(!fits(STRETCHES[0]));
                (regs, at) = (regs | self.stretches[level][at / STRETCHES[level]], at + STRETCHES[level]);
                continue;
            }
            let (chunk, stop) = (at / CHUNK, end.min((at / CHUNK + 1) * CHUNK));
            if stop - at == CHUNK {
                regs |= self.anywhere[chunk];
            } else if self.anywhere[chunk] & !regs != 0 {
                regs = self.cells[at..stop].iter().fold(regs | self.throughout[chunk], |all, cell| all | cell);
            }
            at = stop;
        }
        RegSet(regs)
    }

    /// The registers held anywhere in `ranges`.
    pub fn across(&self, ranges: &[(u32, u32)]) -> RegSet {
        ranges.iter().fold(RegSet::EMPTY, |regs, &(start, end)| regs | self.during(start, end))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_of_any_length_sees_the_registers_that_overlap_it() {
        let mut rng = fastrand::Rng::with_seed(1);
        let positions = 3 * STRETCHES[0] as u32 + 100;
        let mut range = |longest: u32| {
            let start = rng.u32(..positions);
            (start, positions.min(start + 1 + (rng.u32(..longest) >> rng.u32(..8))))
        };
        let held: Vec<_> = (0..64).map(|_| range(3000)).collect();
        let mut occupancy = Occupancy::new(positions as usize);
        for (register, &(start, end)) in held.iter().enumerate() {
            occupancy.add(start, end, RegSet(1 << register));
        }
        for (start, end) in (0..2000).map(|_| range(positions)).chain([(0, positions)]) {
            let overlapping = held.iter().enumerate().filter(|(_, other)| other.0 < end && start < other.1);
            let expected: u64 = overlapping.map(|(register, _)| 1 << register).sum();
            assert_eq!(occupancy.during(start, end).0, expected, "{start}..{end}");
        }
    }
}
