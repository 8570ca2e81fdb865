//! Which registers are spoken for at each position, with fast questions about long ranges.

use crate::codegen::RegSet;

const CHUNK: usize = 32;
const STRETCH: usize = 64 * CHUNK;

/// A set of registers per position. Its tables are made when the first register is added.
#[derive(Default)]
pub struct Occupancy {
    positions: usize,
    cells: Vec<u64>,
    /// Per chunk of positions: the registers held anywhere in it, and those held throughout, which `cells` omits.
    anywhere: Vec<u64>,
    throughout: Vec<u64>,
    /// The registers held anywhere in each stretch of chunks.
    stretches: Vec<u64>,
}

impl Occupancy {
    pub fn new(positions: usize) -> Occupancy {
        Occupancy { positions, ..Occupancy::default() }
    }

    pub fn add(&mut self, start: u32, end: u32, regs: RegSet) {
        if self.cells.is_empty() {
            let chunks = self.positions / CHUNK + 1;
            (self.cells, self.stretches) = (vec![0; chunks * CHUNK], vec![0; self.positions / STRETCH + 1]);
            (self.anywhere, self.throughout) = (vec![0; chunks], vec![0; chunks]);
        }
        let (mut at, end) = (start as usize, end as usize);
        while at < end {
            let (chunk, stop) = (at / CHUNK, end.min((at / CHUNK + 1) * CHUNK));
            self.anywhere[chunk] |= regs.0;
            self.stretches[at / STRETCH] |= regs.0;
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
            if at.is_multiple_of(STRETCH) && at + STRETCH <= end {
                (regs, at) = (regs | self.stretches[at / STRETCH], at + STRETCH);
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
