//! The intrinsics that irc knows, by their names without `llvm.` and without type suffixes.

use super::keywords;

keywords! {
    /// A known intrinsic. Calls to other `llvm.` functions are kept and printed, but not compiled.
    Intrinsic {
        Abs = "abs",
        Acos = "acos",
        Asin = "asin",
        Assume = "assume",
        Atan = "atan",
        Atan2 = "atan2",
        Bitreverse = "bitreverse",
        Bswap = "bswap",
        Canonicalize = "canonicalize",
        Ceil = "ceil",
        ClearCache = "clear_cache",
        Copysign = "copysign",
        Cos = "cos",
        Cosh = "cosh",
        Ctlz = "ctlz",
        Ctpop = "ctpop",
        Cttz = "cttz",
        Debugtrap = "debugtrap",
        Donothing = "donothing",
        EhTypeidFor = "eh.typeid.for",
        Exp = "exp",
        Exp10 = "exp10",
        Exp2 = "exp2",
        Expect = "expect",
        ExpectWithProbability = "expect.with.probability",
        ExperimentalNoaliasScopeDecl = "experimental.noalias.scope.decl",
        Fabs = "fabs",
        FakeUse = "fake.use",
        Floor = "floor",
        Fma = "fma",
        Fmuladd = "fmuladd",
        FptosiSat = "fptosi.sat",
        FptouiSat = "fptoui.sat",
        Frameaddress = "frameaddress",
        Frexp = "frexp",
        Fshl = "fshl",
        Fshr = "fshr",
        InvariantEnd = "invariant.end",
        InvariantStart = "invariant.start",
        IsConstant = "is.constant",
        IsFpclass = "is.fpclass",
        LaunderInvariantGroup = "launder.invariant.group",
        Ldexp = "ldexp",
        LifetimeEnd = "lifetime.end",
        LifetimeStart = "lifetime.start",
        Llrint = "llrint",
        Llround = "llround",
        LoadRelative = "load.relative",
        Log = "log",
        Log10 = "log10",
        Log2 = "log2",
        Lrint = "lrint",
        Lround = "lround",
        Maximum = "maximum",
        Maximumnum = "maximumnum",
        Maxnum = "maxnum",
        Memcpy = "memcpy",
        MemcpyInline = "memcpy.inline",
        Memmove = "memmove",
        Memset = "memset",
        MemsetInline = "memset.inline",
        Minimum = "minimum",
        Minimumnum = "minimumnum",
        Minnum = "minnum",
        Modf = "modf",
        Nearbyint = "nearbyint",
        Objectsize = "objectsize",
        Pow = "pow",
        Powi = "powi",
        Prefetch = "prefetch",
        Ptrmask = "ptrmask",
        Returnaddress = "returnaddress",
        Rint = "rint",
        Round = "round",
        Roundeven = "roundeven",
        SaddSat = "sadd.sat",
        SaddWithOverflow = "sadd.with.overflow",
        Scmp = "scmp",
        Sideeffect = "sideeffect",
        Sin = "sin",
        Sincos = "sincos",
        Sinh = "sinh",
        Smax = "smax",
        Smin = "smin",
        SmulWithOverflow = "smul.with.overflow",
        Sqrt = "sqrt",
        SshlSat = "sshl.sat",
        SsubSat = "ssub.sat",
        SsubWithOverflow = "ssub.with.overflow",
        Stackrestore = "stackrestore",
        Stacksave = "stacksave",
        StripInvariantGroup = "strip.invariant.group",
        Tan = "tan",
        Tanh = "tanh",
        ThreadlocalAddress = "threadlocal.address",
        Trap = "trap",
        Trunc = "trunc",
        UaddSat = "uadd.sat",
        UaddWithOverflow = "uadd.with.overflow",
        Ubsantrap = "ubsantrap",
        Ucmp = "ucmp",
        Umax = "umax",
        Umin = "umin",
        UmulWithOverflow = "umul.with.overflow",
        UshlSat = "ushl.sat",
        UsubSat = "usub.sat",
        UsubWithOverflow = "usub.with.overflow",
        VaCopy = "va_copy",
        VaEnd = "va_end",
        VaStart = "va_start",
        VectorReduceAdd = "vector.reduce.add",
        VectorReduceAnd = "vector.reduce.and",
        VectorReduceFadd = "vector.reduce.fadd",
        VectorReduceFmax = "vector.reduce.fmax",
        VectorReduceFmaximum = "vector.reduce.fmaximum",
        VectorReduceFmin = "vector.reduce.fmin",
        VectorReduceFminimum = "vector.reduce.fminimum",
        VectorReduceFmul = "vector.reduce.fmul",
        VectorReduceMul = "vector.reduce.mul",
        VectorReduceOr = "vector.reduce.or",
        VectorReduceSmax = "vector.reduce.smax",
        VectorReduceSmin = "vector.reduce.smin",
        VectorReduceUmax = "vector.reduce.umax",
        VectorReduceUmin = "vector.reduce.umin",
        VectorReduceXor = "vector.reduce.xor",
        X86Sse2Pause = "x86.sse2.pause",
        X86Xgetbv = "x86.xgetbv",
    }
}

impl Intrinsic {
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
            if let Some(intrinsic) = Intrinsic::from_name(name) {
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
