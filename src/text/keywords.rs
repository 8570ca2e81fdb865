//! Every keyword, and the token that it is.

use std::sync::LazyLock;

use foldhash::fast::FixedState;
use hashbrown::HashMap;

use super::token::{ATOMIC, Literal, Predicate, Qualifier, Token};
use crate::ir::*;

/// The words of each flag, in the order in which they are printed. `fast` stands for the seven after it.
#[rustfmt::skip]
pub const FLAG_WORDS: [(&str, Flags); 17] = [
    ("inbounds", Flags::INBOUNDS), ("nusw", Flags::NUSW), ("nuw", Flags::NUW), ("nsw", Flags::NSW),
    ("exact", Flags::EXACT), ("disjoint", Flags::DISJOINT), ("nneg", Flags::NNEG), ("samesign", Flags::SAMESIGN),
    ("fast", Flags::FAST), ("reassoc", Flags::REASSOC), ("nnan", Flags::NNAN), ("ninf", Flags::NINF),
    ("nsz", Flags::NSZ), ("arcp", Flags::ARCP), ("contract", Flags::CONTRACT), ("afn", Flags::AFN),
    ("volatile", Flags::VOLATILE),
];

#[rustfmt::skip]
const SINGLE_WORDS: &[(&str, Token)] = &[
    ("addrspace", Token::AddrSpace), ("alias", Token::Alias(false)), ("align", Token::Align), ("alloca", Token::Alloca),
    ("asm", Token::Asm), ("atomic", Token::Flag(ATOMIC)), ("atomicrmw", Token::AtomicRmw),
    ("attributes", Token::Attributes), ("blockaddress", Token::BlockAddress), ("c", Token::C), ("call", Token::Call),
    ("callbr", Token::CallBr), ("caller", Token::Caller), ("catch", Token::Clause(false)),
    ("catchpad", Token::Pad(&Op::CatchPad)), ("catchret", Token::CatchRet), ("catchswitch", Token::CatchSwitch),
    ("cc", Token::Cc), ("cleanup", Token::Cleanup), ("cleanuppad", Token::Pad(&Op::CleanupPad)),
    ("cleanupret", Token::CleanupRet), ("cmpxchg", Token::CmpXchg), ("code_model", Token::Placement),
    ("comdat", Token::ComdatWord), ("constant", Token::Variable(true)), ("datalayout", Token::DataLayout),
    ("declare", Token::Declare), ("define", Token::Define), ("deplibs", Token::DepLibs), ("distinct", Token::Distinct),
    ("dso_local", Token::Qualifier(Qualifier::DsoLocal(true))), ("dso_local_equivalent", Token::FunctionAlias(false)),
    ("dso_preemptable", Token::Qualifier(Qualifier::DsoLocal(false))),
    ("externally_initialized", Token::Qualifier(Qualifier::ExternallyInitialized)), ("fcmp", Token::Compare(true)),
    ("fence", Token::Fence), ("filter", Token::Clause(true)), ("from", Token::From), ("gc", Token::Placement),
    ("getelementptr", Token::GetElementPtr), ("global", Token::Variable(false)), ("icmp", Token::Compare(false)),
    ("ifunc", Token::Alias(true)), ("indirectbr", Token::IndirectBr), ("inrange", Token::InRange),
    ("inteldialect", Token::AsmFlag), ("invoke", Token::Invoke), ("label", Token::Primitive(Type::LABEL)),
    ("landingpad", Token::LandingPad), ("load", Token::Load), ("metadata", Token::Metadata), ("module", Token::Module),
    ("no_cfi", Token::FunctionAlias(true)), ("opaque", Token::Opaque), ("partition", Token::Placement),
    ("personality", Token::FunctionConstant), ("phi", Token::Phi), ("prefix", Token::FunctionConstant),
    ("prologue", Token::FunctionConstant), ("ptr", Token::Ptr), ("ptrauth", Token::PtrAuth), ("ret", Token::Ret),
    ("section", Token::Placement), ("sideeffect", Token::AsmFlag), ("singlethread", Token::SingleThread),
    ("source_filename", Token::SourceFilename), ("splat", Token::Splat), ("store", Token::Store),
    ("switch", Token::Switch), ("syncscope", Token::SyncScope), ("target", Token::Target),
    ("thread_local", Token::Qualifier(Qualifier::ThreadLocal(TlsModel::GeneralDynamic))), ("to", Token::To),
    ("token", Token::Primitive(Type::TOKEN)), ("triple", Token::Triple), ("type", Token::Type),
    ("unreachable", Token::Unreachable), ("unwind", Token::Unwind), ("uselistorder", Token::UseListOrder),
    ("uselistorder_bb", Token::UseListOrderBb), ("va_arg", Token::VaArg), ("void", Token::Void),
    ("vscale", Token::VScale), ("within", Token::Within), ("x", Token::X), ("x86_amx", Token::Primitive(Type::X86_AMX)),
    ("x86_mmx", Token::Primitive(Type::vector(Type::I64, 1))),
];

#[rustfmt::skip]
const LISTED_OPCODES: &[Op] = &[
    Op::Br, Op::ExtractElement, Op::ExtractValue, Op::FNeg, Op::Freeze, Op::InsertElement, Op::InsertValue, Op::Resume,
    Op::Select, Op::ShuffleVector,
];

/// Every keyword. Where a word is listed twice, the later meaning holds.
pub fn all() -> Vec<(&'static str, Token)> {
    let mut words = Vec::new();
    macro_rules! family {
        ($family:ty, $token:expr) => {
            words.extend(<$family>::ALL.iter().map(|&member| (member.name(), $token(member))))
        };
    }
    family!(AttrKind, |kind: AttrKind| if kind.takes_type() {
        Token::TypeAttribute(kind)
    } else {
        Token::Attribute(kind)
    });
    family!(IntPredicate, |predicate: IntPredicate| Token::Predicate(Predicate::of_word(predicate.name())));
    family!(FloatPredicate, |predicate: FloatPredicate| Token::Predicate(Predicate::of_word(predicate.name())));
    family!(Literal, Token::Literal);
    family!(BinaryOp, Token::Binary);
    family!(CastOp, Token::Cast);
    family!(AtomicOrdering, Token::Ordering);
    family!(TailKind, Token::Tail);
    family!(FloatType, |format| Token::Primitive(Type::float(format)));
    family!(Linkage, |linkage| Token::Qualifier(Qualifier::Linkage(linkage)));
    family!(Visibility, |visibility| Token::Qualifier(Qualifier::Visibility(visibility)));
    family!(DllStorage, |storage| Token::Qualifier(Qualifier::Dll(storage)));
    family!(UnnamedAddr, |promise| Token::Qualifier(Qualifier::UnnamedAddr(promise)));
    let convention = |number| Token::Qualifier(Qualifier::Convention(CallingConv(number)));
    words.extend(CallingConv::NAMES.iter().map(|&(word, number)| (word, convention(number))));
    words.extend(FLAG_WORDS.map(|(word, flags)| (word, Token::Flag(flags))));
    words.extend(LISTED_OPCODES.iter().map(|op| (op.name(), Token::Opcode(op))));
    words.extend(SINGLE_WORDS);
    words
}

/// The token that `word` is.
#[inline]
pub fn token(word: &[u8]) -> Token {
    static TABLE: LazyLock<HashMap<&[u8], Token, FixedState>> =
        LazyLock::new(|| all().into_iter().map(|(word, token)| (word.as_bytes(), token)).collect());
    TABLE.get(word).copied().unwrap_or(Token::Word)
}
