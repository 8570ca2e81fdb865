//! The intrinsics that irc knows, by their names without `llvm.` and without type suffixes, and their effects.

use super::{BinaryOp, MemoryEffects, MemoryKind, ModRef, keywords};

const PURE: MemoryEffects = MemoryEffects::NONE;
/// It must stay where it is, but touches nothing that the program can see.
const MARKER: MemoryEffects = PURE.with(MemoryKind::Inaccessible, ModRef::ReadWrite);
const READS_ARGUMENTS: MemoryEffects = PURE.with(MemoryKind::Arguments, ModRef::Read);
const WRITES_ARGUMENTS: MemoryEffects = PURE.with(MemoryKind::Arguments, ModRef::Write);
const CHANGES_ARGUMENTS: MemoryEffects = PURE.with(MemoryKind::Arguments, ModRef::ReadWrite);
const READS: MemoryEffects = MemoryEffects::everywhere(ModRef::Read);
const WRITES: MemoryEffects = MemoryEffects::everywhere(ModRef::Write);
const ANY: MemoryEffects = MemoryEffects::ANY;
/// It uses the rounding mode or the exception flags, and the C library may do its work. Unlike a marker, it counts as a
/// write, so that two calls of a function that only reads the flags stay apart.
const FLOAT_STATE: MemoryEffects = MARKER.with(MemoryKind::Errno, ModRef::ReadWrite);

macro_rules! intrinsics {
    ($($variant:ident = $name:literal: $effects:ident,)*) => {
        keywords! {
            /// A known intrinsic. Calls to other `llvm.` functions are kept and printed, but not compiled.
            Intrinsic { $($variant = $name,)* }
        }

        impl Intrinsic {
            /// What a call does to memory, whatever its declaration says. None unwinds, and only one that may do
            /// anything can fail to return.
            pub fn effects(self) -> MemoryEffects {
                match self {
                    $(Self::$variant => $effects,)*
                }
            }
        }
    };
}

intrinsics! {
    Abs = "abs": PURE,
    Acos = "acos": PURE,
    Addressofreturnaddress = "addressofreturnaddress": ANY,
    AdjustTrampoline = "adjust.trampoline": READS_ARGUMENTS,
    AllowRuntimeCheck = "allow.runtime.check": MARKER,
    AllowUbsanCheck = "allow.ubsan.check": MARKER,
    Annotation = "annotation": MARKER,
    ArithmeticFence = "arithmetic.fence": PURE,
    Asin = "asin": PURE,
    Assume = "assume": MARKER,
    Atan = "atan": PURE,
    Atan2 = "atan2": PURE,
    Bitreverse = "bitreverse": PURE,
    Bswap = "bswap": PURE,
    Canonicalize = "canonicalize": PURE,
    Ceil = "ceil": PURE,
    ClearCache = "clear_cache": ANY,
    Clmul = "clmul": PURE,
    CodeviewAnnotation = "codeview.annotation": MARKER,
    CondLoop = "cond.loop": ANY,
    Copysign = "copysign": PURE,
    Cos = "cos": PURE,
    Cosh = "cosh": PURE,
    Ctlz = "ctlz": PURE,
    Ctpop = "ctpop": PURE,
    Cttz = "cttz": PURE,
    Debugtrap = "debugtrap": ANY,
    Donothing = "donothing": PURE,
    EhDwarfCfa = "eh.dwarf.cfa": ANY,
    EhSjljLongjmp = "eh.sjlj.longjmp": ANY,
    EhSjljSetjmp = "eh.sjlj.setjmp": ANY,
    EhTypeidFor = "eh.typeid.for": PURE,
    EhUnwindInit = "eh.unwind.init": ANY,
    Exp = "exp": PURE,
    Exp10 = "exp10": PURE,
    Exp2 = "exp2": PURE,
    Expect = "expect": PURE,
    ExpectWithProbability = "expect.with.probability": PURE,
    // A family: `Constrained` reads the rest of the name.
    ExperimentalConstrained = "experimental.constrained": FLOAT_STATE,
    ExperimentalMemsetPattern = "experimental.memset.pattern": ANY,
    ExperimentalNoaliasScopeDecl = "experimental.noalias.scope.decl": MARKER,
    Fabs = "fabs": PURE,
    FakeUse = "fake.use": MARKER,
    Floor = "floor": PURE,
    Fma = "fma": PURE,
    Fmuladd = "fmuladd": PURE,
    FptosiSat = "fptosi.sat": PURE,
    FptouiSat = "fptoui.sat": PURE,
    Frameaddress = "frameaddress": PURE,
    Frexp = "frexp": PURE,
    Fshl = "fshl": PURE,
    Fshr = "fshr": PURE,
    GetDynamicAreaOffset = "get.dynamic.area.offset": MARKER,
    GetFpenv = "get.fpenv": FLOAT_STATE,
    GetFpmode = "get.fpmode": FLOAT_STATE,
    GetRounding = "get.rounding": FLOAT_STATE,
    InitTrampoline = "init.trampoline": ANY,
    InvariantEnd = "invariant.end": CHANGES_ARGUMENTS,
    InvariantStart = "invariant.start": CHANGES_ARGUMENTS,
    IsConstant = "is.constant": PURE,
    IsFpclass = "is.fpclass": PURE,
    LaunderInvariantGroup = "launder.invariant.group": MARKER,
    Ldexp = "ldexp": PURE,
    LifetimeEnd = "lifetime.end": CHANGES_ARGUMENTS,
    LifetimeStart = "lifetime.start": CHANGES_ARGUMENTS,
    Llrint = "llrint": PURE,
    Llround = "llround": PURE,
    LoadRelative = "load.relative": READS_ARGUMENTS,
    Log = "log": PURE,
    Log10 = "log10": PURE,
    Log2 = "log2": PURE,
    Looptrap = "looptrap": ANY,
    Lrint = "lrint": PURE,
    Lround = "lround": PURE,
    MaskedCompressstore = "masked.compressstore": WRITES_ARGUMENTS,
    MaskedExpandload = "masked.expandload": READS_ARGUMENTS,
    MaskedGather = "masked.gather": READS,
    MaskedLoad = "masked.load": READS_ARGUMENTS,
    MaskedScatter = "masked.scatter": WRITES,
    // A division may trap, so it must not move to where it did not run.
    MaskedSdiv = "masked.sdiv": MARKER,
    MaskedSrem = "masked.srem": MARKER,
    MaskedStore = "masked.store": WRITES_ARGUMENTS,
    MaskedUdiv = "masked.udiv": MARKER,
    MaskedUrem = "masked.urem": MARKER,
    Maximum = "maximum": PURE,
    Maximumnum = "maximumnum": PURE,
    Maxnum = "maxnum": PURE,
    Memcpy = "memcpy": CHANGES_ARGUMENTS,
    MemcpyElementUnorderedAtomic = "memcpy.element.unordered.atomic": ANY,
    MemcpyInline = "memcpy.inline": CHANGES_ARGUMENTS,
    Memmove = "memmove": CHANGES_ARGUMENTS,
    MemmoveElementUnorderedAtomic = "memmove.element.unordered.atomic": ANY,
    Memset = "memset": WRITES_ARGUMENTS,
    MemsetElementUnorderedAtomic = "memset.element.unordered.atomic": ANY,
    MemsetInline = "memset.inline": WRITES_ARGUMENTS,
    Minimum = "minimum": PURE,
    Minimumnum = "minimumnum": PURE,
    Minnum = "minnum": PURE,
    Modf = "modf": PURE,
    Nearbyint = "nearbyint": PURE,
    // A family: each stands for a function of the Objective-C runtime.
    Objc = "objc": ANY,
    Objectsize = "objectsize": PURE,
    Pdep = "pdep": PURE,
    Pext = "pext": PURE,
    Pow = "pow": PURE,
    Powi = "powi": PURE,
    Prefetch = "prefetch": MARKER,
    Pseudoprobe = "pseudoprobe": MARKER,
    PtrAnnotation = "ptr.annotation": MARKER,
    Ptrmask = "ptrmask": PURE,
    ReadRegister = "read_register": ANY,
    ReadVolatileRegister = "read_volatile_register": ANY,
    Readcyclecounter = "readcyclecounter": ANY,
    Readsteadycounter = "readsteadycounter": ANY,
    ResetFpenv = "reset.fpenv": ANY,
    ResetFpmode = "reset.fpmode": ANY,
    Returnaddress = "returnaddress": PURE,
    Rint = "rint": PURE,
    Round = "round": PURE,
    Roundeven = "roundeven": PURE,
    SaddSat = "sadd.sat": PURE,
    SaddWithOverflow = "sadd.with.overflow": PURE,
    Scmp = "scmp": PURE,
    SetFpenv = "set.fpenv": ANY,
    SetFpmode = "set.fpmode": ANY,
    SetRounding = "set.rounding": ANY,
    Sideeffect = "sideeffect": MARKER,
    Sin = "sin": PURE,
    Sincos = "sincos": PURE,
    Sinh = "sinh": PURE,
    Smax = "smax": PURE,
    Smin = "smin": PURE,
    SmulWithOverflow = "smul.with.overflow": PURE,
    Sqrt = "sqrt": PURE,
    SshlSat = "sshl.sat": PURE,
    SsubSat = "ssub.sat": PURE,
    SsubWithOverflow = "ssub.with.overflow": PURE,
    Stackaddress = "stackaddress": ANY,
    Stackrestore = "stackrestore": ANY,
    Stacksave = "stacksave": ANY,
    StripInvariantGroup = "strip.invariant.group": PURE,
    Tan = "tan": PURE,
    Tanh = "tanh": PURE,
    // A coroutine may resume on another thread, so two calls need not agree.
    ThreadPointer = "thread.pointer": READS,
    ThreadlocalAddress = "threadlocal.address": READS,
    Trap = "trap": ANY,
    Trunc = "trunc": PURE,
    UaddSat = "uadd.sat": PURE,
    UaddWithOverflow = "uadd.with.overflow": PURE,
    Ubsantrap = "ubsantrap": ANY,
    Ucmp = "ucmp": PURE,
    Umax = "umax": PURE,
    Umin = "umin": PURE,
    UmulWithOverflow = "umul.with.overflow": PURE,
    UshlSat = "ushl.sat": PURE,
    UsubSat = "usub.sat": PURE,
    UsubWithOverflow = "usub.with.overflow": PURE,
    VaCopy = "va_copy": ANY,
    VaEnd = "va_end": ANY,
    VaStart = "va_start": ANY,
    VarAnnotation = "var.annotation": MARKER,
    VectorReduceAdd = "vector.reduce.add": PURE,
    VectorReduceAnd = "vector.reduce.and": PURE,
    VectorReduceFadd = "vector.reduce.fadd": PURE,
    VectorReduceFmax = "vector.reduce.fmax": PURE,
    VectorReduceFmaximum = "vector.reduce.fmaximum": PURE,
    VectorReduceFmin = "vector.reduce.fmin": PURE,
    VectorReduceFminimum = "vector.reduce.fminimum": PURE,
    VectorReduceFmul = "vector.reduce.fmul": PURE,
    VectorReduceMul = "vector.reduce.mul": PURE,
    VectorReduceOr = "vector.reduce.or": PURE,
    VectorReduceSmax = "vector.reduce.smax": PURE,
    VectorReduceSmin = "vector.reduce.smin": PURE,
    VectorReduceUmax = "vector.reduce.umax": PURE,
    VectorReduceUmin = "vector.reduce.umin": PURE,
    VectorReduceXor = "vector.reduce.xor": PURE,
    VectorReverse = "vector.reverse": PURE,
    WriteRegister = "write_register": ANY,
    X86AtomicAddCc = "x86.atomic.add.cc": ANY,
    X86AtomicAndCc = "x86.atomic.and.cc": ANY,
    X86AtomicOrCc = "x86.atomic.or.cc": ANY,
    X86AtomicSubCc = "x86.atomic.sub.cc": ANY,
    X86AtomicXorCc = "x86.atomic.xor.cc": ANY,
    X86Sse2Pause = "x86.sse2.pause": ANY,
    X86Xgetbv = "x86.xgetbv": ANY,
}

impl Intrinsic {
    /// What a masked division does in the lanes that are on.
    pub fn masked_division(self) -> Option<BinaryOp> {
        Some(match self {
            Self::MaskedSdiv => BinaryOp::SDiv,
            Self::MaskedSrem => BinaryOp::SRem,
            Self::MaskedUdiv => BinaryOp::UDiv,
            Self::MaskedUrem => BinaryOp::URem,
            _ => return None,
        })
    }

    /// The intrinsic that an earlier release of LLVM called `name`, with the same signature.
    fn formerly(name: &str) -> Option<Intrinsic> {
        Some(match name {
            "aarch64.thread.pointer" | "arm.thread.pointer" => Self::ThreadPointer,
            "experimental.vector.reverse" => Self::VectorReverse,
            "flt.rounds" => Self::GetRounding,
            "invariant.group.barrier" => Self::LaunderInvariantGroup,
            _ => return None,
        })
    }

    /// The intrinsic that a function called `name` is: the longest known name that only type suffixes follow.
    pub fn of_function(name: &[u8]) -> Option<Intrinsic> {
        let mut name = std::str::from_utf8(name.strip_prefix(b"llvm.")?).ok()?;
        // The vector reductions were experimental until LLVM 12.
        if let Some(rest) = name.strip_prefix("experimental.vector.reduce.") {
            let settled = rest
                .strip_prefix("v2.")
                .or(Some(rest).filter(|_| !rest.starts_with("fadd") && !rest.starts_with("fmul")))?;
            return Intrinsic::of_function(format!("llvm.vector.reduce.{settled}").as_bytes());
        }
        loop {
            if let Some(intrinsic) = Intrinsic::from_name(name).or_else(|| Intrinsic::formerly(name)) {
                return Some(intrinsic);
            }
            let (stem, suffix) = name.rsplit_once('.')?;
            if matches!(suffix, "atomic" | "pattern" | "scale" | "fix") {
                return None;
            }
            name = stem;
        }
    }
}
