//! The table that a personality routine reads to find a function's landing pads: the Itanium C++ ABI's LSDA.
//!
//! The function's code is cut into regions, a new one at each call that unwinds to another place than the call before
//! it. A region lists its landing pad's clauses as a chain of actions, each the number that the pad receives as its
//! selector: positive for a caught type, negative for a filter, and zero for a cleanup.

use gimli::leb128::write::Leb128;
use hashbrown::HashMap;

use super::lir::Block;
use crate::ir::{Align, Const, Constant, Flags, Function, GlobalId, Inst, Module, Op};
use crate::machine::globals::base_global;
use crate::machine::{Base, Data, Kind, Label, Personality, Symbols, Table, Tag};

/// The types that one function's landing pads name, numbered from 1. `None` is the null that matches every type.
pub struct TypeTable {
    types: Vec<Option<GlobalId>>,
    numbers: HashMap<Option<GlobalId>, u32>,
}

/// The types that a clause lists if it is a filter.
fn filter_types(module: &Module, function: &Function, clause: Const) -> Option<Vec<Option<GlobalId>>> {
    let (_, len) = module.types.as_array(function.constants.type_of(clause))?;
    Some(match function.constants.get(clause) {
        Constant::Aggregate(types) => types.iter().map(|&ty| base_global(&function.constants, ty)).collect(),
        _ => vec![None; len.min(1) as usize],
    })
}

fn clauses(function: &Function, pad: Inst) -> impl Iterator<Item = Const> + '_ {
    function.operands(pad).iter().map(|clause| clause.as_const().expect("a landing pad's clauses are constants"))
}

impl TypeTable {
    pub fn new(module: &Module, function: &Function) -> TypeTable {
        let mut table = TypeTable { types: Vec::new(), numbers: HashMap::new() };
        for pad in function.all_insts().filter(|&inst| function[inst].op == Op::LandingPad) {
            for clause in clauses(function, pad) {
                match filter_types(module, function, clause) {
                    Some(types) => types.into_iter().for_each(|ty| table.add(ty)),
                    None => table.add(base_global(&function.constants, clause)),
                }
            }
        }
        table
    }

    fn add(&mut self, ty: Option<GlobalId>) {
        self.numbers.entry(ty).or_insert_with(|| {
            self.types.push(ty);
            self.types.len() as u32
        });
    }

    /// `llvm.eh.typeid.for` of `type_info`, a constant of the function. A type that no pad names gets a number of its
    /// own, which no selector equals.
    pub fn id(&self, function: &Function, type_info: Const) -> u32 {
        let ty = base_global(&function.constants, type_info);
        let unused = || self.types.len() as u32 + 1 + ty.map_or(0, |id| id.as_u32() + 1);
        self.numbers.get(&ty).copied().unwrap_or_else(unused)
    }
}

/// The action table, and the lists of types that its filters refer to.
#[derive(Default)]
struct Actions {
    records: Vec<u8>,
    filters: Vec<u8>,
    /// One more than the offset of each record, by its selector and the same number for the record that follows it.
    known: HashMap<(i64, u32), u32>,
    known_filters: HashMap<Vec<u32>, i64>,
}

impl Actions {
    fn filter(&mut self, types: Vec<u32>) -> i64 {
        *self.known_filters.entry(types).or_insert_with_key(|types| {
            let selector = -1 - self.filters.len() as i64;
            types.iter().chain(&[0]).for_each(|&ty| self.filters.extend(Leb128::unsigned(ty.into()).bytes()));
            selector
        })
    }

    /// The call-site table's entry for the clauses of `pad`.
    fn of_pad(&mut self, module: &Module, function: &Function, table: &TypeTable, pad: Inst) -> u32 {
        let mut selectors: Vec<i64> = clauses(function, pad)
            .map(|clause| match filter_types(module, function, clause) {
                Some(types) => self.filter(types.iter().map(|ty| table.numbers[ty]).collect()),
                None => table.id(function, clause).into(),
            })
            .collect();
        if !selectors.is_empty() && function[pad].flags.contains(Flags::CLEANUP) {
            selectors.push(0);
        }
        selectors.into_iter().rev().fold(0, |next, selector| {
            *self.known.entry((selector, next)).or_insert_with(|| {
                let entry = self.records.len() as u32 + 1;
                self.records.extend(Leb128::signed(selector).bytes());
                let distance = if next == 0 { 0 } else { i64::from(next) - 1 - self.records.len() as i64 };
                self.records.extend(Leb128::signed(distance).bytes());
                entry
            })
        })
    }
}

/// The block that a call unwinds to, and its `landingpad`.
pub type Pad = Option<(Block, Inst)>;

/// The table of a function whose regions unwind to `pads`. Region `n` runs from site `n` to site `n + 1`.
pub fn table(module: &Module, symbols: &Symbols, function: &Function, personality: Personality, pads: &[Pad]) -> Table {
    let (types, mut actions) = (TypeTable::new(module, function), Actions::default());
    let site = |number: u32| Label::new(Tag::Site, number);
    let [start, header_end, sites, sites_end, types_end] =
        [0, 1, 2, 3, 4].map(|part| Label::new(Tag::Exceptions, part));
    let mut data = Data::new(symbols.style.big_endian);
    data.label(start).bytes(&[gimli::DW_EH_PE_omit.0, personality.pointer_encoding().0]);
    data.distance(types_end, header_end).label(header_end).bytes(&[gimli::DW_EH_PE_uleb128.0]);
    data.distance(sites_end, sites).label(sites);
    for (number, pad) in (0..).zip(pads) {
        data.distance(site(number), site(0)).distance(site(number + 1), site(number));
        match *pad {
            Some((block, inst)) => {
                let action = Leb128::unsigned(actions.of_pad(module, function, &types, inst).into());
                data.distance(block.into(), site(0)).bytes(action.bytes())
            }
            None => data.bytes(&[0, 0]),
        };
    }
    data.label(sites_end).bytes(&actions.records);
    // The entries stay unaligned: padding would depend on the size of the distance that spans it.
    for ty in types.types.iter().rev() {
        match *ty {
            Some(id) => data.place(symbols.pointer_to(id), Base::Here, personality.distance_bytes),
            None => data.number(0, personality.distance_bytes),
        };
    }
    data.label(types_end).bytes(&actions.filters);
    Table { kind: Kind::ExceptionTable, align: Align::from_log2(2), data }
}
