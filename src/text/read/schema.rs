//! The fields of each specialised metadata node, such as `!DILocation(...)`.

use std::sync::LazyLock;

use hashbrown::HashMap;

use super::*;
use crate::text::suggesting;

/// Each kind's fields. `name:class` says what a field holds, and a field without a class holds metadata or `null`.
/// A `*` marks a field that must be given, and `-` one that only old releases had.
#[rustfmt::skip]
const KINDS: &[(&str, &str)] = &[
    ("DIAssignID", ""),
    ("DIBasicType", "tag:DW_TAG name:text size align:u32 num_extra_inhabitants:u32 dataSize:u32 encoding:DW_ATE flags:DIFlag"),
    ("DICommonBlock", "*scope declaration name:text file line:u32"),
    ("DICompileUnit", "*file:node language:DW_LANG sourceLanguageName:DW_LNAME sourceLanguageVersion:u32 producer:text \
      isOptimized:bool flags:text runtimeVersion:u32 splitDebugFilename:text emissionKind:word enums retainedTypes globals \
      imports macros dwoId:u64 splitDebugInlining:bool debugInfoForProfiling:bool nameTableKind:word \
      rangesBaseAddress:bool sysroot:text sdk:text -subprograms -gnuPubnames"),
    ("DICompositeType", "*tag:DW_TAG name:text file line:u32 scope baseType size align:u32 offset flags:DIFlag elements \
      runtimeLang:DW_LANG enumKind:DW_APPLE_ENUM_KIND vtableHolder templateParams identifier:text discriminator \
      dataLocation associated allocated rank annotations num_extra_inhabitants:u32 specification bitStride"),
    ("DIDerivedType", "*tag:DW_TAG name:text file line:u32 scope *baseType size align:u32 offset flags:DIFlag extraData \
      dwarfAddressSpace:u32 annotations ptrAuthKey:u32 ptrAuthIsAddressDiscriminated:bool ptrAuthExtraDiscriminator:u16 \
      ptrAuthIsaPointer:bool ptrAuthAuthenticatesNullValues:bool"),
    ("DIEnumerator", "*name:text *value:int isUnsigned:bool"),
    ("DIFile", "*filename:text *directory:text checksumkind:CSK checksum:text source:text"),
    ("DIFixedPointType", "tag:DW_TAG name:text size align:u32 encoding:DW_ATE flags:DIFlag kind:word factor:int \
      numerator:int denominator:int"),
    ("DIGenericSubrange", "count lowerBound upperBound stride"),
    ("DIGlobalVariable", "name:text scope linkageName:text file line:u32 type isLocal:bool isDefinition:bool templateParams \
      declaration align:u32 annotations -variable -expr"),
    ("DIGlobalVariableExpression", "*var expr"),
    ("DIImportedEntity", "*tag:DW_TAG *scope entity file line:u32 name:text elements"),
    ("DILabel", "*scope:node *name:text *file *line:u32 column:u16 isArtificial:bool coroSuspendIdx:u32"),
    ("DILexicalBlock", "*scope:node file line:u32 column:u16"),
    ("DILexicalBlockFile", "*scope:node file *discriminator:u32"),
    ("DILocalVariable", "*scope:node name:text arg:u16 file line:u32 type flags:DIFlag align:u32 annotations -tag"),
    ("DILocation", "line:u32 column:u16 *scope:node inlinedAt isImplicitCode:bool atomGroup:u64 atomRank:u16"),
    ("DIMacro", "*type:DW_MACINFO line:u32 *name:text value:text"),
    ("DIMacroFile", "type:DW_MACINFO line:u32 *file nodes"),
    ("DIModule", "*scope *name:text configMacros:text includePath:text apinotes:text file line:u32 isDecl:bool -isysroot \
      -sysroot"),
    ("DINamespace", "*scope name:text exportSymbols:bool -file -line"),
    ("DIObjCProperty", "name:text file line:u32 setter:text getter:text attributes:u32 type"),
    ("DIStringType", "tag:DW_TAG name:text stringLength stringLengthExpression stringLocationExpression size align:u32 \
      encoding:DW_ATE"),
    ("DISubprogram", "scope name:text linkageName:text file line:u32 type isLocal:bool isDefinition:bool scopeLine:u32 \
      containingType virtuality:DW_VIRTUALITY virtualIndex:u32 thisAdjustment:int flags:DIFlag spFlags:DISPFlag \
      isOptimized:bool unit templateParams declaration retainedNodes thrownTypes annotations targetFuncName:text \
      keyInstructions:bool variables -function"),
    ("DISubrange", "count lowerBound upperBound stride"),
    ("DISubrangeType", "name:text file line:u32 scope baseType size align:u32 flags:DIFlag lowerBound upperBound stride bias"),
    ("DISubroutineType", "flags:DIFlag cc:DW_CC *types"),
    ("DITemplateTypeParameter", "name:text *type defaulted:bool"),
    ("DITemplateValueParameter", "tag:DW_TAG name:text type defaulted:bool *value"),
    ("GenericDINode", "*tag:DW_TAG header:text operands"),
];

/// Fields that hold metadata, or else a number.
const MAY_BE_NUMBERS: [&str; 9] =
    ["size", "offset", "count", "lowerBound", "upperBound", "stride", "rank", "bias", "bitStride"];

#[derive(Clone, Copy)]
enum Class {
    Metadata {
        or_number: bool,
    },
    Node,
    Text,
    Bool,
    Int,
    Unsigned(u32),
    /// A number, or words with this prefix.
    Words(&'static str),
}

struct Field {
    name: &'static str,
    class: Class,
    required: bool,
    obsolete: bool,
}

fn parse_field(entry: &'static str) -> Field {
    let (name, class) =
        entry.trim_start_matches(['*', '-']).split_once(':').unwrap_or((entry.trim_start_matches(['*', '-']), ""));
    let class = match class {
        "" => Class::Metadata { or_number: MAY_BE_NUMBERS.contains(&name) },
        "node" => Class::Node,
        "text" => Class::Text,
        "bool" => Class::Bool,
        "int" => Class::Int,
        "u16" => Class::Unsigned(16),
        "u32" => Class::Unsigned(32),
        "u64" => Class::Unsigned(64),
        "word" => Class::Words(""),
        prefix => Class::Words(prefix),
    };
    Field { name, class, required: entry.starts_with('*'), obsolete: entry.starts_with('-') }
}

static SCHEMA: LazyLock<HashMap<&[u8], Vec<Field>>> = LazyLock::new(|| {
    KINDS.iter().map(|(kind, fields)| (kind.as_bytes(), fields.split_whitespace().map(parse_field).collect())).collect()
});

/// Whether a string in this field is written `"text"`, and not as the metadata `!"text"`.
pub fn is_text_field(kind: &[u8], name: &[u8]) -> bool {
    let field = SCHEMA.get(kind).and_then(|fields| fields.iter().find(|field| field.name.as_bytes() == name));
    field.is_some_and(|field| matches!(field.class, Class::Text))
}

impl Class {
    /// What the field needs, if `value` is not that.
    fn unmet_by(self, symbols: &Symbols, value: &Metadata) -> Option<String> {
        let word = if let Metadata::Word(word) = value {
            std::str::from_utf8(symbols.get(*word)).unwrap_or_default()
        } else {
            ""
        };
        let is_number = |word: &str| word.starts_with(|first: char| first.is_ascii_digit() || first == '-');
        let number = if let Metadata::Int(number) = value { Some(i128::from(*number)) } else { word.parse().ok() };
        let is_metadata = !matches!(value, Metadata::Int(_) | Metadata::Word(_));
        let (holds, need) = match self {
            Class::Metadata { or_number } => (is_metadata || or_number && number.is_some(), "metadata, such as `!0`"),
            Class::Node => (is_metadata && *value != Metadata::Null, "a node, such as `!0`"),
            Class::Text => (matches!(value, Metadata::String(_)), "a string"),
            Class::Bool => (matches!(word, "true" | "false"), "`true` or `false`"),
            Class::Int => (number.is_some() || is_number(word), "an integer"),
            Class::Unsigned(bits) if number.is_some_and(|number| number >> bits == 0) => return None,
            Class::Unsigned(bits) => return Some(format!("an unsigned number of at most {bits} bits")),
            Class::Words(prefix) => {
                let is_words =
                    !word.is_empty() && word.split(" | ").all(|word| word.starts_with(prefix) || is_number(word));
                return (!is_words && number.is_none_or(|number| number >> 32 != 0))
                    .then(|| format!("a number, or a name that starts with `{prefix}`"));
            }
        };
        (!holds).then(|| need.into())
    }
}

impl Reader<'_> {
    /// Checks the fields of `node`, whose kind is written at `at`, and brings old ones up to date.
    pub(super) fn check_fields(&mut self, node: &mut MetadataNode, kind: &[u8], places: &[u32], at: u32) {
        match (kind, SCHEMA.get(kind)) {
            (_, Some(schema)) => self.check_named_fields(node, schema, places, at),
            (b"DIExpression" | b"DIArgList", _) => {
                let is_right = |(name, value): &(Option<Symbol>, Metadata)| match value {
                    _ if name.is_some() => false,
                    Metadata::Const(_) | Metadata::Operand(_) => kind == b"DIArgList",
                    Metadata::Word(word) => {
                        kind != b"DIArgList"
                            && matches!(
                                self.module.symbols.get(*word),
                                [b'D', b'W', b'_', b'O' | b'A', b'P' | b'T', ..] | [b'0'..=b'9', ..]
                            )
                    }
                    _ => kind != b"DIArgList" && matches!(value, Metadata::Int(0..)),
                };
                if let Some(index) = node.fields.iter().position(|field| !is_right(field)) {
                    self.error(
                        places[index],
                        if kind == b"DIArgList" {
                            "expected a typed value"
                        } else {
                            "expected a `DW_OP_` name or an unsigned number"
                        },
                    );
                }
            }
            _ => {
                let word = self.spelling(at);
                let error = Diagnostic::error(Span::token_at(at), format!("`{word}` is not a kind of metadata node"));
                let kinds = KINDS.iter().map(|(kind, _)| *kind).chain(["DIExpression", "DIArgList"]);
                self.report(suggesting(error, &word, kinds.map(|kind| format!("!{kind}"))));
            }
        }
    }

    fn check_named_fields(&mut self, node: &mut MetadataNode, schema: &[Field], places: &[u32], at: u32) {
        let (mut seen, mut is_old) = (0u64, false);
        for ((name, value), &place) in node.fields.iter().zip(places) {
            let Some(name) = name.map(|name| self.module.symbols.get(name)) else {
                return self.error(place, "expected a field's name and a colon");
            };
            let Some(index) = schema.iter().position(|field| field.name.as_bytes() == name) else {
                let word = self.spelling(place);
                let error =
                    Diagnostic::error(Span::token_at(place), format!("`{}` has no field `{word}`", self.spelling(at)));
                return self.report(suggesting(
                    error,
                    &word,
                    schema.iter().filter(|field| !field.obsolete).map(|field| field.name),
                ));
            };
            let field = &schema[index];
            if seen >> index & 1 != 0 {
                return self.error(place, format!("the field `{}` is given twice", field.name));
            } else if let Some(need) = field.class.unmet_by(&self.module.symbols, value).filter(|_| !field.obsolete) {
                return self.error(place, format!("the field `{}` needs {need}", field.name));
            }
            seen |= 1 << index;
            is_old |= field.obsolete || field.name == "variables";
        }
        if let Some((field, _)) = schema.iter().zip(0..).find(|(field, index)| field.required && seen >> index & 1 == 0)
        {
            self.error(at, format!("`{}` needs the field `{}`", self.spelling(at), field.name));
        } else if is_old {
            self.upgrade_fields(node, schema);
        }
    }

    /// Drops the fields that are gone, and gives `variables` the name that it has had since LLVM 7.
    fn upgrade_fields(&mut self, node: &mut MetadataNode, schema: &[Field]) {
        let symbols = &self.module.symbols;
        let fields =
            std::mem::take(&mut node.fields).into_iter().filter_map(|(name, value)| match symbols.get(name?) {
                b"variables" => Some((Some(symbols.intern(b"retainedNodes")), value)),
                text if schema.iter().any(|field| field.obsolete && field.name.as_bytes() == text) => None,
                _ => Some((name, value)),
            });
        node.fields = fields.collect();
        // LLVM 3.7 did not mark these as `distinct`.
        node.distinct = must_be_distinct(symbols, node);
    }
}

/// Whether `node` is a compile unit, an assignment or the definition of a subprogram.
pub(super) fn must_be_distinct(symbols: &Symbols, node: &MetadataNode) -> bool {
    let word = |name: &[u8]| match node.field(symbols.find(name)?) {
        Some(Metadata::Word(word)) => Some(symbols.get(*word)),
        Some(_) => Some(&[][..]),
        None => None,
    };
    match node.kind.map(|kind| symbols.get(kind)) {
        Some(b"DICompileUnit" | b"DIAssignID") => true,
        Some(b"DISubprogram") => match word(b"spFlags") {
            Some(flags) => memchr::memmem::find(flags, b"DISPFlagDefinition").is_some(),
            None => word(b"isDefinition") != Some(b"false"),
        },
        _ => false,
    }
}
