//! Terms, shared in one arena so that equal terms have one id. A term's operands have smaller ids than it has.

use std::cell::{Cell, RefCell};

use bitflags::bitflags;
use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;

use crate::ir::ApInt;

/// The type of a term.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sort {
    Bool,
    Bits(u32),
    /// An IEEE number with one NaN: the width of the exponent, and the precision.
    Float(u32, u32),
}

impl Sort {
    /// Whether both are float sorts, and every number of `narrow` is one of this sort.
    pub fn contains(self, narrow: Sort) -> bool {
        matches!((self, narrow), (Sort::Float(e, p), Sort::Float(f, q)) if e >= f && p >= q)
    }
}

bitflags! {
    /// What a term contains, at any depth.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Marks: u8 {
        const VARIABLE = 1;
        /// A choice that the source makes.
        const SOURCE = 1 << 1;
        /// A choice that the target makes.
        const TARGET = 1 << 2;
        /// A choice that is made afresh at each use.
        const UNDEF = 1 << 3;
        /// A choice that `freeze` made once for all uses.
        const FROZEN = 1 << 4;
        /// A choice that floating-point arithmetic leaves open, such as a NaN's sign.
        const LOOSE = 1 << 5;
        /// A function of which only the name is known, or the choice of whether to use one.
        const OPAQUE = 1 << 6;
        const FLOAT = 1 << 7;
    }
}

/// What a choice is about. Choices of one origin tend to correspond between source and target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    /// An undef input, by the id of the variable that holds it when it is defined.
    Input(u32),
    Named(&'static str),
}

/// A value that one side may pick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Choice {
    /// Which side picks, and when.
    pub marks: Marks,
    pub origin: Origin,
}

/// What a term does with its operands.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Head {
    Bool(bool),
    Bits(ApInt),
    /// A serial number; an input unless it is a choice.
    Variable(u32, Option<Choice>),
    /// An SMT-LIB function, with its rounding mode if it takes one.
    Apply(&'static str),
    /// Bits from this position up.
    Extract(u32),
    SignExtend,
    /// The float that some bits encode.
    Decode,
    /// The bits of a float, or the second operand if it is NaN.
    Encode,
    /// The nearest float to another float, or to a signed integer.
    Round,
    /// The nearest float to an unsigned integer.
    RoundUnsigned,
    /// An unknown function, with the words that explain it to the user.
    Opaque(String),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Node {
    pub head: Head,
    operands: SmallVec<[u32; 3]>,
    sort: Sort,
    marks: Marks,
}

impl Node {
    pub fn new(head: Head, operands: &[Term], sort: Sort) -> Node {
        let mut marks = match &head {
            Head::Variable(_, choice) => Marks::VARIABLE | choice.map_or(Marks::empty(), |choice| choice.marks),
            Head::Opaque(_) => Marks::OPAQUE,
            _ if matches!(sort, Sort::Float(..)) => Marks::FLOAT,
            _ => Marks::empty(),
        };
        marks.extend(operands.iter().map(|operand| operand.node().marks));
        Node { head, operands: operands.iter().map(|operand| operand.id).collect(), sort, marks }
    }
}

/// The arena of one proof.
#[derive(Default)]
pub struct Terms {
    nodes: boxcar::Vec<Node>,
    ids: RefCell<HashMap<Node, u32>>,
    /// What each node that an identity applies to came to, and how many identities are being applied.
    pub(super) simplified: RefCell<HashMap<Node, u32>>,
    pub(super) depth: Cell<u32>,
}

/// A term of some [`Terms`]. `==` compares identity; [`Term::equals`] builds the equation.
#[derive(Clone, Copy)]
pub struct Term<'t> {
    pub(super) terms: &'t Terms,
    pub(super) id: u32,
}

impl PartialEq for Term<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Terms {
    pub fn count(&self) -> usize {
        self.nodes.count()
    }

    /// The term exactly as given; [`Terms::make`] simplifies first.
    pub(super) fn intern(&self, head: Head, operands: &[Term], sort: Sort) -> Term<'_> {
        self.add(Node::new(head, operands, sort))
    }

    pub(super) fn add(&self, node: Node) -> Term<'_> {
        let id = *self.ids.borrow_mut().entry(node).or_insert_with_key(|node| self.nodes.push(node.clone()) as u32);
        Term { terms: self, id }
    }

    pub fn bool(&self, value: bool) -> Term<'_> {
        self.intern(Head::Bool(value), &[], Sort::Bool)
    }

    pub fn constant(&self, value: ApInt) -> Term<'_> {
        let sort = Sort::Bits(value.width());
        self.intern(Head::Bits(value), &[], sort)
    }

    /// `value`, wrapped or sign-extended to `width` bits.
    pub fn int(&self, width: u32, value: i128) -> Term<'_> {
        self.constant(ApInt::signed(width, value))
    }

    /// A new variable: an input, or else `choice`.
    pub fn variable(&self, sort: Sort, choice: Option<Choice>) -> Term<'_> {
        self.intern(Head::Variable(self.count() as u32, choice), &[], sort)
    }

    /// The result of a function that is known only by `name`, and is the same wherever that name is used.
    pub fn opaque<'t>(&'t self, name: String, operands: &[Term<'t>], sort: Sort) -> Term<'t> {
        self.intern(Head::Opaque(name), operands, sort)
    }

    /// The terms within `roots` that have all of `marks`, operands before their users.
    pub fn within<'t>(&'t self, roots: &[Term<'t>], marks: Marks) -> Vec<Term<'t>> {
        let mut found = self.discover(roots, marks);
        found.sort_unstable_by_key(|term| term.id);
        found
    }

    /// Like [`Terms::within`], in an order that depends on the shape of `roots` and not on ids.
    pub(super) fn discover<'t>(&'t self, roots: &[Term<'t>], marks: Marks) -> Vec<Term<'t>> {
        let (mut seen, mut found) = (HashSet::new(), Vec::new());
        let mut stack: Vec<_> = roots.iter().rev().map(|&root| (root, false)).collect();
        while let Some((term, expanded)) = stack.pop() {
            if expanded {
                found.push(term);
            } else if term.has(marks) && seen.insert(term.id) {
                stack.push((term, true));
                stack.extend(term.operands().into_iter().map(|operand| (operand, false)));
            }
        }
        found
    }

    /// The variables within `roots` that have all of `marks`, oldest first.
    pub fn variables<'t>(&'t self, roots: &[Term<'t>], marks: Marks) -> Vec<Term<'t>> {
        let mut found = self.within(roots, marks | Marks::VARIABLE);
        found.retain(|term| matches!(term.head(), Head::Variable(..)));
        found
    }

    /// `roots` with `replace` applied once to each variable that has all of `marks`.
    pub fn substitute<'t>(
        &'t self,
        roots: &[Term<'t>],
        marks: Marks,
        mut replace: impl FnMut(Term<'t>) -> Term<'t>,
    ) -> Vec<Term<'t>> {
        let mut new = HashMap::new();
        let image = |new: &HashMap<u32, Term<'t>>, term: Term<'t>| new.get(&term.id).copied().unwrap_or(term);
        for term in self.within(roots, marks | Marks::VARIABLE) {
            let replacement = if let Head::Variable(..) = term.head() {
                replace(term)
            } else {
                let operands: SmallVec<[_; 3]> = term.operands().iter().map(|&operand| image(&new, operand)).collect();
                self.make(term.head().clone(), &operands, term.sort())
            };
            new.insert(term.id, replacement);
        }
        roots.iter().map(|&root| image(&new, root)).collect()
    }
}

impl<'t> Term<'t> {
    fn node(self) -> &'t Node {
        &self.terms.nodes[self.id as usize]
    }

    pub(super) fn head(self) -> &'t Head {
        &self.node().head
    }

    pub(super) fn operands(self) -> SmallVec<[Term<'t>; 3]> {
        self.node().operands.iter().map(|&id| Term { terms: self.terms, id }).collect()
    }

    pub(super) fn operand(self, index: usize) -> Term<'t> {
        Term { terms: self.terms, id: self.node().operands[index] }
    }

    pub fn terms(self) -> &'t Terms {
        self.terms
    }

    pub fn id(self) -> u32 {
        self.id
    }

    pub fn sort(self) -> Sort {
        self.node().sort
    }

    pub fn width(self) -> u32 {
        let Sort::Bits(width) = self.sort() else { panic!("only bit vectors are asked for their width") };
        width
    }

    /// Whether the term contains all of `marks`.
    pub fn has(self, marks: Marks) -> bool {
        self.node().marks.contains(marks)
    }

    pub fn as_bool(self) -> Option<bool> {
        if let Head::Bool(value) = self.head() { Some(*value) } else { None }
    }

    pub fn as_constant(self) -> Option<&'t ApInt> {
        if let Head::Bits(value) = self.head() { Some(value) } else { None }
    }

    pub fn as_choice(self) -> Option<Choice> {
        if let Head::Variable(_, choice) = self.head() { *choice } else { None }
    }

    /// The float and the NaN that [`Term::encode`] made these bits from.
    pub fn as_encoded(self) -> Option<(Term<'t>, Term<'t>)> {
        (*self.head() == Head::Encode).then(|| (self.operand(0), self.operand(1)))
    }

    /// The narrower float that this float is an exact copy of.
    pub fn as_widened(self) -> Option<Term<'t>> {
        let source = (*self.head() == Head::Round).then(|| self.operand(0))?;
        self.sort().contains(source.sort()).then_some(source)
    }

    /// One value that this choice can take, made of inputs and constants.
    pub fn default_choice(self) -> Term<'t> {
        match (self.as_choice().map(|choice| choice.origin), self.sort()) {
            (Some(Origin::Input(id)), _) => Term { terms: self.terms, id },
            (_, Sort::Bool) => self.terms.bool(false),
            _ => self.like(0),
        }
    }

    /// What the first unknown function within the term stands for.
    pub fn approximation(self) -> Option<&'t str> {
        self.terms.within(&[self], Marks::OPAQUE).into_iter().find_map(|term| match term.head() {
            Head::Opaque(name) => Some(name.as_str()),
            _ => None,
        })
    }
}
