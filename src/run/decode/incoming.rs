//! The value that a phi takes on an edge, in constant time however many edges it has.

use hashbrown::HashMap;

use crate::ir::*;

/// A phi with more edges than this is indexed.
const MAX_SCANNED_EDGES: usize = 16;

pub struct Incoming<'a> {
    function: &'a Function,
    long: HashMap<(Inst, Block), Value>,
}

impl<'a> Incoming<'a> {
    pub fn of(function: &'a Function) -> Incoming<'a> {
        let phis = function.order.iter().flat_map(|&block| function.phis(block));
        let long = phis.filter(|&phi| function.operands(phi).len() > 2 * MAX_SCANNED_EDGES);
        let entries = long.flat_map(|phi| function.incoming(phi).map(move |(value, from)| ((phi, from), value)));
        Incoming { function, long: entries.collect() }
    }

    pub fn value(&self, phi: Inst, from: Block) -> Value {
        self.long.get(&(phi, from)).copied().unwrap_or_else(|| self.function.incoming_from(phi, from))
    }
}
