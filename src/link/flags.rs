//! Merges `!llvm.module.flags`, each by the behaviour that it states.

use super::nodes::SharedNodes;
use crate::diagnostic::{Diagnostic, Severity, Span};
use crate::ir::*;

pub const LIST: &[u8] = b"llvm.module.flags";

const ERROR: u64 = 1;
const WARNING: u64 = 2;
const REQUIRE: u64 = 3;
const OVERRIDE: u64 = 4;
const APPEND: u64 = 5;
const APPEND_UNIQUE: u64 = 6;
const MAX: u64 = 7;
const MIN: u64 = 8;

/// How deep two values are compared, which a cycle of nodes would otherwise make endless.
const MAX_DEPTH: u32 = 6;

#[derive(Clone)]
pub struct Flag {
    behaviour: u64,
    pub key: Symbol,
    pub value: Metadata,
    /// The list that it is in.
    pub span: Span,
}

/// The flags of a verified module.
pub fn read(module: &Module) -> Vec<Flag> {
    let lists = module.named_metadata.iter().filter(|list| module.symbols.get(list.name) == LIST);
    let read_one = |(node, span)| {
        let [behaviour, key, value] = Item::new(module, None, node).tuple()?[..] else { return None };
        let &Metadata::String(name) = key.value else { return None };
        // Older releases gave these flags other behaviours.
        let behaviour = match (key.string()?, behaviour.int()?.word(0)) {
            (b"PIC Level", ERROR | MAX) => MIN,
            (b"PIE Level", ERROR) => MAX,
            (key, ERROR) if key == b"branch-target-enforcement" || key.starts_with(b"sign-return-address") => MIN,
            (b"cf-protection-branch" | b"cf-protection-return", OVERRIDE) => MIN,
            (_, stated) => stated,
        };
        Some(Flag { behaviour, key: name, value: value.value.clone(), span })
    };
    lists.flat_map(|list| list.nodes.iter().map(|node| (node, list.span))).filter_map(read_one).collect()
}

/// The flags of the result, whose nodes and constants are not in its module yet.
pub struct Merger<'a> {
    pub symbols: &'a Symbols,
    pub pool: &'a mut Constants,
    pub nodes: &'a mut SharedNodes,
    pub messages: &'a mut Vec<Diagnostic>,
}

impl Merger<'_> {
    /// The list of all flags, given those of each input.
    pub fn merge(&mut self, inputs: Vec<Vec<Flag>>) -> Option<NamedMetadata> {
        let (mut flags, mut requirements): (Vec<Flag>, Vec<Flag>) = Default::default();
        let inputs: Vec<_> = inputs.into_iter().filter(|flags| !flags.is_empty()).collect();
        for new in inputs.iter().flatten() {
            if new.behaviour == REQUIRE {
                let is_new = !requirements.iter().any(|old| self.are_equal(&old.value, &new.value, 0));
                requirements.extend(is_new.then(|| new.clone()));
            } else if let Some(old) = flags.iter_mut().find(|old| old.key == new.key) {
                self.join(old, new);
            } else {
                flags.push(new.clone());
            }
        }
        // An input that has flags, but not this one, counts as 0.
        for flag in flags.iter_mut().filter(|flag| flag.behaviour == MIN) {
            if let Metadata::Const(value) = &mut flag.value
                && inputs.iter().any(|own| own.iter().all(|other| other.key != flag.key))
            {
                *value = self.pool.zero(self.pool.type_of(*value));
            }
        }
        requirements.iter().for_each(|requirement| self.check(requirement, &flags));
        let span = inputs.first()?[0].span;
        let nodes = flags.into_iter().chain(requirements).map(|flag| {
            let behaviour = Metadata::Const(self.pool.int(Type::I32, flag.behaviour.into()));
            self.tuple(vec![behaviour, Metadata::String(flag.key), flag.value])
        });
        Some(NamedMetadata { nodes: nodes.collect(), name: self.symbols.intern(LIST), span })
    }

    fn tuple(&mut self, items: Vec<Metadata>) -> Metadata {
        Metadata::Ref(self.nodes.intern(Node::Generic(Box::new(MetadataNode::tuple(items)))))
    }

    fn join(&mut self, old: &mut Flag, new: &Flag) {
        let behaviours = [old.behaviour, new.behaviour];
        let differ = !self.are_equal(&old.value, &new.value, 0);
        match behaviours {
            [ERROR, ERROR] | [OVERRIDE, OVERRIDE] if differ => {
                self.report(Severity::Error, "different values", old, new)
            }
            [OVERRIDE, _] | [ERROR, ERROR] => {}
            [_, OVERRIDE] => *old = new.clone(),
            [WARNING, WARNING] | [WARNING | MAX, WARNING | MAX] | [WARNING | MIN, WARNING | MIN] => {
                if differ && behaviours.contains(&WARNING) {
                    self.report(Severity::Warning, "different values", old, new);
                }
                let order = self.int(&new.value).zip(self.int(&old.value)).map(|(new, old)| new.cmp(&old));
                old.behaviour = old.behaviour.max(new.behaviour);
                if order
                    .is_some_and(|order| old.behaviour == MAX && order.is_gt() || old.behaviour == MIN && order.is_lt())
                {
                    old.value = new.value.clone();
                }
            }
            [APPEND, APPEND] | [APPEND_UNIQUE, APPEND_UNIQUE] => {
                let mut items = self.items(&old.value);
                for item in self.items(&new.value) {
                    if old.behaviour == APPEND || !items.iter().any(|other| self.are_equal(other, &item, 0)) {
                        items.push(item);
                    }
                }
                old.value = self.tuple(items);
            }
            _ => self.report(Severity::Error, "different behaviours", old, new),
        }
    }

    fn check(&mut self, requirement: &Flag, flags: &[Flag]) {
        let [Metadata::String(key), value] = &self.items(&requirement.value)[..] else { return };
        let found = flags.iter().find(|flag| flag.key == *key);
        if !found.is_some_and(|flag| self.are_equal(&flag.value, value, 0)) {
            let name = self.symbols.get(*key).escape_ascii();
            let error =
                Diagnostic::error(requirement.span, format!("the module flag \"{name}\" must be {}", self.show(value)));
            self.messages
                .push(found.into_iter().fold(error, |error, flag| error.related(flag.span, self.describe(flag))));
        }
    }

    fn report(&mut self, severity: Severity, what: &str, old: &Flag, new: &Flag) {
        let message = format!("the module flag \"{}\" has {what}", self.symbols.get(new.key).escape_ascii());
        let found = Diagnostic::new(severity, message).at(new.span, self.describe(new));
        self.messages.push(found.related(old.span, self.describe(old)));
    }

    fn describe(&self, flag: &Flag) -> String {
        format!("here it is {}, with behaviour {}", self.show(&flag.value), flag.behaviour)
    }

    fn show(&self, value: &Metadata) -> String {
        match (value, self.int(value)) {
            (_, Some(number)) => number.to_string(),
            (Metadata::String(text), _) => format!("\"{}\"", self.symbols.get(*text).escape_ascii()),
            _ => "a node".into(),
        }
    }

    fn int(&self, value: &Metadata) -> Option<u64> {
        if let Metadata::Const(constant) = value { self.pool.as_int(*constant)?.to_u64() } else { None }
    }

    fn node<'v>(&'v self, value: &'v Metadata) -> Option<&'v MetadataNode> {
        match value {
            Metadata::Ref(id) => self.nodes.nodes.get(*id)?.generic(),
            Metadata::Node(node) => Some(node),
            _ => None,
        }
    }

    fn items(&self, value: &Metadata) -> Vec<Metadata> {
        self.node(value).iter().flat_map(|node| &node.fields).map(|(_, item)| item.clone()).collect()
    }

    /// A node that is written in place equals a numbered one with the same operands.
    fn are_equal(&self, first: &Metadata, second: &Metadata, depth: u32) -> bool {
        first == second
            || depth < MAX_DEPTH
                && self.node(first).zip(self.node(second)).is_some_and(|(first, second)| {
                    let mut pairs = first.fields.iter().zip(&second.fields);
                    (first.kind, first.fields.len()) == (second.kind, second.fields.len())
                        && pairs.all(|(own, other)| self.are_equal(&own.1, &other.1, depth + 1))
                })
    }
}
