//! Writes a query as SMT-LIB. Names follow the formula's shape, so that alike queries have the same text.

use std::fmt::{Display, Formatter, Result};

use hashbrown::HashMap;

use super::term::{Head, Marks, Sort, Term};

/// Asks whether `formula` can hold, and if so for the value of each of `wanted`, as `w0`, `w1` and so on.
pub struct Script<'a, 't> {
    /// Must hold for every value of the source's choices in it, if `quantified`.
    pub formula: Term<'t>,
    pub quantified: bool,
    pub wanted: &'a [Term<'t>],
}

impl Display for Sort {
    fn fmt(&self, out: &mut Formatter) -> Result {
        match self {
            Sort::Bool => write!(out, "Bool"),
            Sort::Bits(width) => write!(out, "(_ BitVec {width})"),
            Sort::Float(exponent, precision) => write!(out, "(_ FloatingPoint {exponent} {precision})"),
        }
    }
}

impl Display for Script<'_, '_> {
    fn fmt(&self, out: &mut Formatter) -> Result {
        let order = self.formula.terms.discover(&[&[self.formula], self.wanted].concat(), Marks::empty());
        let mut names = Names { terms: order.iter().map(|term| term.id).zip(0..).collect(), functions: HashMap::new() };
        let mut bound = String::new();
        for &term in &order {
            match term.head() {
                Head::Variable(..) if self.quantified && term.has(Marks::SOURCE) => {
                    bound += &format!("(t{} {})", names.of(term), term.sort());
                }
                Head::Variable(..) => writeln!(out, "(declare-const t{} {})", names.of(term), term.sort())?,
                Head::Opaque(_) => names.declare(out, term)?,
                _ => {}
            }
        }
        for (index, term) in self.wanted.iter().enumerate() {
            writeln!(out, "(declare-const w{index} {})", term.sort())?;
        }
        write!(out, "(assert ")?;
        let mut depth = 1;
        if !bound.is_empty() {
            write!(out, "(forall ({bound}) ")?;
            depth += 1;
        }
        for &term in order.iter().filter(|term| !matches!(term.head(), Head::Variable(..))) {
            write!(out, "(let ((t{} ", names.of(term))?;
            names.define(out, term)?;
            writeln!(out, "))")?;
            depth += 1;
        }
        write!(out, "(and t{}", names.of(self.formula))?;
        for (index, &term) in self.wanted.iter().enumerate() {
            write!(out, " (= w{index} t{})", names.of(term))?;
        }
        writeln!(out, "){}", ")".repeat(depth))
    }
}

struct Names<'t> {
    terms: HashMap<u32, u32>,
    functions: HashMap<(&'t Head, Vec<Sort>, Sort), usize>,
}

fn signature<'t>(term: Term<'t>) -> (&'t Head, Vec<Sort>, Sort) {
    (term.head(), term.operands().iter().map(|operand| operand.sort()).collect(), term.sort())
}

impl<'t> Names<'t> {
    fn of(&self, term: Term) -> u32 {
        self.terms[&term.id]
    }

    fn declare(&mut self, out: &mut Formatter, term: Term<'t>) -> Result {
        let (key, index) = (signature(term), self.functions.len());
        if self.functions.contains_key(&key) {
            return Ok(());
        }
        let params: Vec<_> = key.1.iter().map(Sort::to_string).collect();
        self.functions.insert(key, index);
        writeln!(out, "(declare-fun f{index} ({}) {})", params.join(" "), term.sort())
    }

    fn define(&self, out: &mut Formatter, term: Term<'t>) -> Result {
        let operands = term.operands();
        match (term.head(), term.sort()) {
            (Head::Bool(value), _) => return write!(out, "{value}"),
            (Head::Bits(value), _) => return write!(out, "(_ bv{} {})", value.to_big(), value.width()),
            (Head::Encode, _) => {
                let (float, nan) = (self.of(operands[0]), self.of(operands[1]));
                return write!(out, "(ite (fp.isNaN t{float}) t{nan} (fp.to_ieee_bv t{float}))");
            }
            (Head::Opaque(_), _) if operands.is_empty() => return write!(out, "f{}", self.functions[&signature(term)]),
            (Head::Opaque(_), _) => write!(out, "(f{}", self.functions[&signature(term)])?,
            (Head::Apply(name), _) => write!(out, "({name}")?,
            (Head::Extract(low), _) => write!(out, "((_ extract {} {low})", low + term.width() - 1)?,
            (Head::SignExtend, _) => write!(out, "((_ sign_extend {})", term.width() - operands[0].width())?,
            (Head::Decode, Sort::Float(e, p)) => write!(out, "((_ to_fp {e} {p})")?,
            (Head::Round, Sort::Float(e, p)) => write!(out, "((_ to_fp {e} {p}) RNE")?,
            (Head::RoundUnsigned, Sort::Float(e, p)) => write!(out, "((_ to_fp_unsigned {e} {p}) RNE")?,
            _ => panic!("variables are declared, and conversions give floats"),
        }
        for operand in operands {
            write!(out, " t{}", self.of(operand))?;
        }
        write!(out, ")")
    }
}
