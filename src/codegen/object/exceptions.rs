//! The table that a personality routine reads to find a function's landing pads: the Itanium C++ ABI's LSDA.
//!
//! The function's code is cut into regions, a new one at each call that unwinds to another place than the call before
//! it. A region lists its landing pad's clauses as a chain of actions, each the number that the pad receives as its
//! selector: positive for a caught type, negative for a filter, and zero for a cleanup.

use hashbrown::HashMap;

use super::sections::{Kind, base_global};
use super::{CodeModel, Text, Writer};
use crate::codegen::lir::Block;
use crate::ir::{Const, Constant, Flags, Function, GlobalId, Inst, Module, Op};

/// A way to hold an address as a distance, `DW_EH_PE_pcrel`, which needs no relocation at load time.
struct Encoding {
    bytes: u64,
    direct: &'static str,
    /// With `DW_EH_PE_indirect`.
    indirect: &'static str,
}

const SDATA4: Encoding = Encoding { bytes: 4, direct: "0x1b", indirect: "0x9b" };
const SDATA8: Encoding = Encoding { bytes: 8, direct: "0x1c", indirect: "0x9c" };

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

fn push_leb128(out: &mut Vec<u8>, mut value: i64, signed: bool) {
    let last = if signed { -64..64 } else { 0..128 };
    while !last.contains(&value) {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8 & 0x7f);
}

impl Actions {
    fn filter(&mut self, types: Vec<u32>) -> i64 {
        *self.known_filters.entry(types).or_insert_with_key(|types| {
            let selector = -1 - self.filters.len() as i64;
            types.iter().chain(&[0]).for_each(|&ty| push_leb128(&mut self.filters, ty.into(), false));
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
                push_leb128(&mut self.records, selector, true);
                let distance = if next == 0 { 0 } else { i64::from(next) - 1 - self.records.len() as i64 };
                push_leb128(&mut self.records, distance, true);
                entry
            })
        })
    }
}

/// What a [`Writer`] gathers for a function that has an exception table.
pub(super) struct Regions {
    personality: GlobalId,
    /// Where each region's calls unwind to. Region `n` starts at the label `site<n>`, and the first at the entry.
    pads: Vec<Option<(Block, Inst)>>,
    /// Where the text of the current call starts.
    call_start: usize,
}

impl Regions {
    pub fn new(personality: GlobalId) -> Regions {
        Regions { personality, pads: Vec::new(), call_start: 0 }
    }
}

impl Writer<'_> {
    /// Comes before a call that may unwind.
    pub fn begin_call(&mut self) {
        if let Some(regions) = &mut self.regions {
            regions.call_start = self.out.len();
        }
    }

    /// Comes after that call and its delay slot, with the block and the `landingpad` that it unwinds to.
    pub fn end_call(&mut self, landing_pad: Option<(Block, Inst)>) {
        let Some(regions) = self.regions.as_mut().filter(|regions| regions.pads.last() != Some(&landing_pad)) else {
            return;
        };
        let (number, start, end) = (regions.pads.len() as u32, regions.call_start, self.out.len());
        regions.pads.push(landing_pad);
        if number > 0 {
            self.local("site", number).text(":\n");
            self.out[start..].rotate_left(end - start);
        }
    }

    fn encoding(&self) -> Encoding {
        if self.symbols.code_model == CodeModel::Large { SDATA8 } else { SDATA4 }
    }

    /// Follows `.cfi_startproc`.
    pub(super) fn name_personality(&mut self) {
        let Some(regions) = &self.regions else { return };
        let Encoding { direct, indirect, .. } = self.encoding();
        let (personality, table) = if self.symbols.style.relative_cfi { (indirect, direct) } else { ("0x80", "0") };
        self.symbols
            .pointer_label(regions.personality, self.out.put("\t.cfi_personality\t").put(personality).put(", "));
        self.text("\n\t.cfi_lsda\t").text(table).text(", ").local("lsda", 0).text("\n");
        self.local("site", 0).text(":\n");
    }

    /// Follows the function's last instruction.
    pub(super) fn exception_table(&mut self) {
        let Some(mut regions) = self.regions.take() else { return };
        if regions.pads.is_empty() {
            regions.pads.push(None);
        }
        let (table, encoding) = (TypeTable::new(self.module, self.function), self.encoding());
        self.local("site", regions.pads.len() as u32).text(":\n");
        self.symbols.sections.beside(self.module, self.function.id, Kind::ExceptionTable).enter(&mut self.out);
        self.text("\t.p2align\t2\n").local("lsda", 0).text(":\n\t.byte\t0xff, ").text(encoding.indirect).text("\n");
        self.distance("lsda", 4, 1).local("lsda", 1).text(":\n\t.byte\t1\n");
        self.distance("lsda", 3, 2).local("lsda", 2).text(":\n");
        let actions = self.call_sites(&regions, &table);
        self.local("lsda", 3).text(":\n").byte_lines(&actions.records);
        // The entries stay unaligned: padding would depend on the size of the distance that spans it.
        for ty in table.types.iter().rev() {
            self.out.put(self.symbols.style.directive(encoding.bytes));
            if let Some(id) = *ty {
                self.symbols.pointer_label(id, &mut self.out);
            }
            self.text(if ty.is_some() { "-.\n" } else { "0\n" });
        }
        self.local("lsda", 4).text(":\n").byte_lines(&actions.filters);
    }

    fn call_sites(&mut self, regions: &Regions, table: &TypeTable) -> Actions {
        let mut actions = Actions::default();
        for (number, pad) in (0..).zip(&regions.pads) {
            self.distance("site", number, 0).distance("site", number + 1, number).text("\t.uleb128\t");
            match *pad {
                Some((block, inst)) => {
                    let action = actions.of_pad(self.module, self.function, table, inst);
                    self.label(block).text("-").local("site", 0).text(", ").int(action.into()).text("\n")
                }
                None => self.text("0, 0\n"),
            };
        }
        actions
    }

    fn distance(&mut self, tag: &str, to: u32, from: u32) -> &mut Self {
        self.text("\t.uleb128\t").local(tag, to).text("-").local(tag, from).text("\n")
    }

    fn byte_lines(&mut self, bytes: &[u8]) {
        super::data::write_bytes(bytes, &mut self.out);
    }
}
