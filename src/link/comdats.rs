//! Chooses among the comdats of one name.

use hashbrown::HashMap;

use super::{Input, Origin};
use crate::diagnostic::Diagnostic;
use crate::ir::*;
use crate::text::{constant_text, name_text};

/// What becomes of one input's comdat.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Choice {
    /// None of its name has been linked.
    First,
    Loses,
    Replaces,
    /// Both are `nodeduplicate`.
    Both,
}

/// The comdats that have been linked: the kind of each, and a member from the input that supplies it.
#[derive(Default)]
pub struct Comdats {
    linked: HashMap<Box<[u8]>, (ComdatKind, Origin)>,
    /// The kinds that the current input's comdats have if they are linked.
    kinds: HashMap<Symbol, ComdatKind>,
}

impl Comdats {
    pub fn kind(&self, name: &[u8]) -> Option<ComdatKind> {
        self.linked.get(name).map(|&(kind, _)| kind)
    }

    /// Notes that `member` of the current input's comdat `name` is linked.
    pub fn register(&mut self, inputs: &[Input], name: Symbol, member: Origin) {
        if let Some(kind) = self.kinds.remove(&name) {
            self.linked.insert(inputs[member.input].module.symbols.get(name).into(), (kind, member));
        }
    }

    pub fn forget(&mut self, module: &Module, name: Symbol) {
        self.linked.remove(module.symbols.get(name));
    }

    /// Moves on to input `index`, and decides on each of its comdats.
    pub fn choose(
        &mut self,
        inputs: &[Input],
        index: usize,
        messages: &mut Vec<Diagnostic>,
    ) -> HashMap<Symbol, Choice> {
        let module = &inputs[index].module;
        let members =
            module.order.iter().rev().filter_map(|&id| Some((module.global(id).comdat?, Origin { input: index, id })));
        let members: HashMap<Symbol, Origin> = members.collect();
        self.kinds.clear();
        let mut decide = |&(name, kind): &(Symbol, ComdatKind)| {
            let new = (kind, *members.get(&name)?);
            let choice = self.linked.get(module.symbols.get(name)).map_or(Choice::First, |&old| {
                compare(inputs, module.symbols.get(name), old, new).unwrap_or_else(|reason| {
                    let message = format!("the two comdats `{}` {reason}", name_text(module, '$', Name::Text(name)));
                    let error = Diagnostic::error(new.1.span(inputs), message);
                    messages.push(error.related(old.1.span(inputs), "a member of the first"));
                    Choice::Loses
                })
            });
            match choice {
                Choice::First => self.kinds.insert(name, kind),
                Choice::Replaces => self.kinds.insert(name, ComdatKind::Largest),
                Choice::Loses | Choice::Both => None,
            };
            Some((name, choice))
        };
        module.comdats.iter().filter_map(&mut decide).collect()
    }
}

/// Each side is a comdat's kind and a member. The error completes a sentence about the two.
fn compare(
    inputs: &[Input],
    name: &[u8],
    old: (ComdatKind, Origin),
    new: (ComdatKind, Origin),
) -> Result<Choice, String> {
    use ComdatKind::*;
    let leader = |member: Origin| {
        let module = &inputs[member.input].module;
        let id = module.find_named(name).map(|id| super::resolve::alias_base(module, id).unwrap_or(id));
        match id.map(|id| module.global(id)) {
            Some(Global {
                kind: GlobalKind::Variable(Variable { initializer: Some(value), .. }), value_type, ..
            }) => Ok((module.types.alloc_size(*value_type), module, *value)),
            _ => Err("are chosen by a variable of that name, and one has none".to_owned()),
        }
    };
    let size = |member| leader(member).map(|(size, ..)| size);
    let text = |member| leader(member).map(|(_, module, value)| constant_text(module, &module.constants, value));
    match (old.0, new.0) {
        (Any, Any) => Ok(Choice::Loses),
        (NoDeduplicate, NoDeduplicate) => Ok(Choice::Both),
        (Any | Largest, Any | Largest) => {
            Ok(if size(new.1)? > size(old.1)? { Choice::Replaces } else { Choice::Loses })
        }
        (SameSize, SameSize) if size(new.1)? != size(old.1)? => Err("must have the same size, and do not".into()),
        (ExactMatch, ExactMatch) if text(new.1)? != text(old.1)? => Err("must match exactly, and do not".into()),
        (SameSize, SameSize) | (ExactMatch, ExactMatch) => Ok(Choice::Loses),
        (first, second) => Err(format!("are of different kinds, `{}` and `{}`", first.name(), second.name())),
    }
}
