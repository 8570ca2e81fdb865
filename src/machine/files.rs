//! Source files and lines, from debug metadata.

use hashbrown::HashMap;

use crate::ir::{Function, GlobalId, Inst, Metadata, MetadataNode, Module, Symbol};

/// A place in the program's source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location {
    /// From 1, in the order of [`Files::paths`].
    pub file: u32,
    pub line: u32,
    pub column: u32,
}

/// The words of debug metadata, interned once.
struct Keys {
    dbg: Symbol,
    file: Symbol,
    filename: Symbol,
    directory: Symbol,
    line: Symbol,
    scope_line: Symbol,
}

/// The source files that code comes from, numbered from 1 in the order of the metadata.
#[derive(Default)]
pub struct Files {
    /// `None` for a module without debug information.
    keys: Option<Keys>,
    paths: Vec<Vec<u8>>,
    /// By directory and name, of which several pairs may make one path.
    numbers: HashMap<(Option<Symbol>, Symbol), u32>,
}

impl Keys {
    /// The directory and name of the file that holds `scope`.
    fn path(&self, module: &Module, scope: &MetadataNode) -> Option<(Option<Symbol>, Symbol)> {
        let file = module.node(scope.field(self.file)?)?;
        let string = |key| if let Metadata::String(text) = file.field(key)? { Some(*text) } else { None };
        Some((string(self.directory), string(self.filename)?))
    }
}

/// The assembler reads line numbers as signed, and line 0 means that there is none.
const MAX_LINE: u32 = 0x7fff_ffff;

fn number(node: &MetadataNode, key: Symbol) -> Option<u32> {
    let &Metadata::Int(value) = node.field(key)? else { return None };
    u32::try_from(value).ok().filter(|line| (1..=MAX_LINE).contains(line))
}

fn join(module: &Module, (directory, name): (Option<Symbol>, Symbol)) -> Vec<u8> {
    let name = module.symbols.get(name);
    let directory = directory.map_or(&[][..], |directory| module.symbols.get(directory));
    let is_whole = directory.is_empty() || name.starts_with(b"/");
    let mut path = if is_whole { name.to_vec() } else { [directory, name].join(&b'/') };
    path.retain(|&byte| byte != 0);
    if path.is_empty() { b"-".to_vec() } else { path }
}

impl Files {
    pub fn new(module: &Module) -> Files {
        let mut files = Files::default();
        let Some(dbg) = module.symbols.find(b"dbg") else { return files };
        let key = |word: &str| module.symbols.intern(word.as_bytes());
        let keys = Keys {
            dbg,
            file: key("file"),
            filename: key("filename"),
            directory: key("directory"),
            line: key("line"),
            scope_line: key("scopeLine"),
        };
        let mut by_path = HashMap::new();
        // The compile unit's file comes first, since the unit that irc writes is named after file 1.
        for kinds in [&["DICompileUnit"][..], &["DISubprogram", "DILexicalBlock", "DILexicalBlockFile"]] {
            let kinds: Vec<_> = kinds.iter().map(|kind| Some(key(kind))).collect();
            let scopes =
                module.metadata.iter().filter_map(|(_, node)| node.generic()).filter(|node| kinds.contains(&node.kind));
            for path in scopes.filter_map(|scope| keys.path(module, scope)) {
                files.numbers.entry(path).or_insert_with(|| {
                    *by_path.entry(join(module, path)).or_insert_with_key(|path| {
                        files.paths.push(path.clone());
                        files.paths.len() as u32
                    })
                });
            }
        }
        files.keys = Some(keys);
        files
    }

    /// Each file's path, in the order of their numbers.
    pub fn paths(&self) -> &[Vec<u8>] {
        &self.paths
    }

    pub fn subprogram<'a>(&self, module: &'a Module, id: GlobalId) -> Option<&'a MetadataNode> {
        let dbg = self.keys.as_ref()?.dbg;
        module.node(&module.global(id).attachments.iter().find(|attachment| attachment.kind == dbg)?.node)
    }

    fn file(&self, module: &Module, scope: &MetadataNode) -> Option<u32> {
        self.numbers.get(&self.keys.as_ref()?.path(module, scope)?).copied()
    }

    /// Where the body of a function opens.
    pub fn of_function(&self, module: &Module, id: GlobalId) -> Option<Location> {
        let (keys, subprogram) = (self.keys.as_ref()?, self.subprogram(module, id)?);
        let line = number(subprogram, keys.scope_line).or(number(subprogram, keys.line)).unwrap_or(1);
        Some(Location { file: self.file(module, subprogram)?, line, column: 0 })
    }

    pub fn of_inst(&self, module: &Module, function: &Function, inst: Inst) -> Option<Location> {
        let location = function.location(module, inst).filter(|location| (1..=MAX_LINE).contains(&location.line))?;
        let file = self.file(module, function.node(module, location.scope)?.generic()?)?;
        Some(Location { file, line: location.line, column: location.column.into() })
    }
}
