//! Source files and lines, from debug metadata.

use hashbrown::HashMap;

use super::vocabulary::{Di, DiKind, DiReader, Key, Vocabulary};
use crate::ir::{Function, GlobalId, Module, Symbol};

/// A place in the program's source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location {
    /// From 1, in the order of [`Files::paths`].
    pub file: u32,
    pub line: u32,
    pub column: u32,
}

/// The source files that the metadata names, numbered from 1 in its order.
#[derive(Default)]
pub struct Files {
    /// `None` for a module without debug information.
    words: Option<Vocabulary>,
    paths: Vec<Vec<u8>>,
    /// By directory and name, of which several pairs may make one path.
    numbers: HashMap<(Option<Symbol>, Symbol), u32>,
}

fn path_of(file: Di) -> Option<(Option<Symbol>, Symbol)> {
    Some((file.symbol(Key::Directory), file.symbol(Key::Filename)?))
}

/// The assembler reads line numbers as signed, and line 0 means that there is none.
pub fn is_line(line: u64) -> bool {
    (1..=0x7fff_ffff).contains(&line)
}

fn join(module: &Module, (directory, name): (Option<Symbol>, Symbol)) -> Vec<u8> {
    let name = module.symbols.get(name);
    let directory = directory.map_or(&[][..], |directory| module.symbols.get(directory));
    let is_whole = directory.is_empty() || name.starts_with(b"/");
    let directory = directory.strip_suffix(b"/").unwrap_or(directory);
    let mut path = if is_whole { name.to_vec() } else { [directory, name].join(&b'/') };
    path.retain(|&byte| byte != 0);
    if path.is_empty() { b"-".to_vec() } else { path }
}

impl Files {
    pub fn new(module: &Module) -> Files {
        let mut files = Files::default();
        let Some(words) = Vocabulary::of(module) else { return files };
        let (reader, mut by_path) = (DiReader { module, function: None, words: &words }, HashMap::new());
        let file_of = |node| match Di::kind(node)? {
            DiKind::File => Some(node),
            DiKind::Unit | DiKind::Subprogram | DiKind::Block | DiKind::BlockFile => {
                node.child(Key::File).filter(|file| file.id.is_none())
            }
            _ => None,
        };
        // The assembler names its line table after the first file.
        let first = units(reader).filter_map(|unit| unit.child(Key::File));
        let nodes = module.metadata.iter().filter_map(|(_, node)| node.generic());
        for path in first.chain(nodes.filter_map(|node| file_of(reader.wrap(node)))).filter_map(path_of) {
            files.numbers.entry(path).or_insert_with(|| {
                *by_path.entry(join(module, path)).or_insert_with_key(|path| {
                    files.paths.push(path.clone());
                    files.paths.len() as u32
                })
            });
        }
        files.words = Some(words);
        files
    }

    /// What reads the debug metadata, if there is any.
    pub fn reader<'a>(&'a self, module: &'a Module, function: Option<&'a Function>) -> Option<DiReader<'a>> {
        Some(DiReader { module, function, words: self.words.as_ref()? })
    }

    /// Each file's path, in the order of their numbers.
    pub fn paths(&self) -> &[Vec<u8>] {
        &self.paths
    }

    /// The number of the file that `node` is in.
    pub fn number(&self, node: Di) -> Option<u32> {
        self.numbers.get(&path_of(node.child(Key::File)?)?).copied()
    }

    /// What describes the function `id`, and where its body opens.
    pub fn of_function<'a>(&'a self, module: &'a Module, id: GlobalId) -> Option<(Di<'a>, Location)> {
        let reader = self.reader(module, None)?;
        let attached = module.global(id).attachments.iter().find(|attachment| attachment.kind == reader.words.dbg)?;
        let subprogram = reader.node(&attached.node).filter(|node| node.child(Key::Unit).is_some_and(is_wanted))?;
        let line = [Key::ScopeLine, Key::Line].map(|key| subprogram.unsigned(key)).into_iter().find(|&n| is_line(n));
        Some((subprogram, Location { file: self.number(subprogram)?, line: line.unwrap_or(1) as u32, column: 0 }))
    }
}

/// A unit may have locations only for the sake of messages.
fn is_wanted(unit: Di) -> bool {
    unit.number(Key::EmissionKind) != Some(0)
}

/// The compile units that a debugger is to be told about.
pub fn units(reader: DiReader<'_>) -> impl Iterator<Item = Di<'_>> {
    let module = reader.module;
    let lists = module.named_metadata.iter().filter(|named| module.symbols.get(named.name) == b"llvm.dbg.cu");
    lists.flat_map(|named| &named.nodes).filter_map(move |unit| reader.node(unit)).filter(|&unit| is_wanted(unit))
}
