//! The signatures of known intrinsics, and the arguments of theirs that must be constants.

use super::*;
use crate::text::global_text;

/// A result, then parameters, in the words that [`Matcher::matches`] takes. `!` marks a constant argument.
fn shape(intrinsic: Intrinsic, parameters: usize) -> Option<&'static str> {
    use Intrinsic::*;
    Some(match intrinsic {
        Acos | Asin | Atan | Canonicalize | Ceil | Cos | Cosh | Exp | Exp10 | Exp2 | Fabs | Floor | Log | Log10
        | Log2 | Nearbyint | Rint | Round | Roundeven | Sin | Sinh | Sqrt | Tan | Tanh | Trunc => "FLOAT FLOAT",
        Atan2 | Copysign | Maximum | Maximumnum | Maxnum | Minimum | Minimumnum | Minnum | Pow => "FLOAT FLOAT FLOAT",
        Fma | Fmuladd => "FLOAT FLOAT FLOAT FLOAT",
        Ldexp | Powi => "FLOAT FLOAT int",
        Modf | Sincos => "{FLOAT,FLOAT} FLOAT",
        Frexp => "{FLOAT,int} FLOAT",
        FptosiSat | FptouiSat | Llrint | Llround | Lrint | Lround => "int FLOAT",
        IsFpclass => "bool FLOAT i32!",
        Bitreverse | Bswap | Ctpop => "INT INT",
        Abs | Ctlz | Cttz => "INT INT i1!",
        Clmul | Pdep | Pext => "INT INT INT",
        MaskedSdiv | MaskedSrem | MaskedUdiv | MaskedUrem => "INT INT INT bool",
        Expect | SaddSat | Smax | Smin | SshlSat | SsubSat | UaddSat | Umax | Umin | UshlSat | UsubSat => "INT INT INT",
        ExpectWithProbability => "INT INT INT double!",
        Fshl | Fshr => "INT INT INT INT",
        Scmp | Ucmp => "int INT INT",
        SaddWithOverflow | SmulWithOverflow | SsubWithOverflow | UaddWithOverflow | UmulWithOverflow
        | UsubWithOverflow => "{INT,bool} INT INT",
        VectorReduceAdd | VectorReduceAnd | VectorReduceMul | VectorReduceOr | VectorReduceSmax | VectorReduceSmin
        | VectorReduceUmax | VectorReduceUmin | VectorReduceXor => "lane INT",
        VectorReduceFmax | VectorReduceFmaximum | VectorReduceFmin | VectorReduceFminimum => "lane FLOAT",
        VectorReduceFadd | VectorReduceFmul => "lane lane FLOAT",
        Memcpy | MemcpyInline | Memmove => "void ptr ptr int i1!",
        Memset | MemsetInline => "void ptr i8 int i1!",
        LifetimeEnd | LifetimeStart if parameters == 2 => "void i64 ptr",
        LifetimeEnd | LifetimeStart | Stackrestore | VaEnd | VaStart => "void ptr",
        ClearCache | VaCopy => "void ptr ptr",
        InvariantStart => "ptr i64! ptr",
        InvariantEnd => "void ptr i64! ptr",
        LaunderInvariantGroup | StripInvariantGroup | ThreadlocalAddress => "ptr ptr",
        Frameaddress | Returnaddress => "ptr i32!",
        Stacksave => "ptr",
        Objectsize => "int ptr i1! i1! i1!",
        Prefetch => "void ptr i32! i32! i32!",
        Ptrmask => "POINTER POINTER int",
        LoadRelative => "ptr ptr int",
        EhDwarfCfa => "ptr i32",
        AdjustTrampoline => "ptr ptr",
        InitTrampoline => "void ptr ptr ptr",
        EhSjljLongjmp => "void ptr",
        EhSjljSetjmp => "i32 ptr",
        X86Xgetbv => "i64 i32",
        EhTypeidFor => "i32 ptr",
        Assume | CondLoop => "void i1",
        IsConstant => "i1 any",
        Ubsantrap => "void i8!",
        Debugtrap | Donothing | Looptrap | Sideeffect | Trap | X86Sse2Pause => "void",
        ExperimentalNoaliasScopeDecl => "void metadata",
        Addressofreturnaddress | Stackaddress | ThreadPointer => "ptr",
        EhUnwindInit | ResetFpenv | ResetFpmode => "void",
        GetDynamicAreaOffset | GetFpenv | GetFpmode => "int",
        SetFpenv | SetFpmode => "void int",
        GetRounding => "i32",
        SetRounding => "void i32",
        Readcyclecounter | Readsteadycounter => "i64",
        ReadRegister | ReadVolatileRegister => "int metadata",
        WriteRegister => "void metadata int",
        ExperimentalMemsetPattern => "void ptr any int i1!",
        MemcpyElementUnorderedAtomic | MemmoveElementUnorderedAtomic => "void ptr ptr int i32!",
        MemsetElementUnorderedAtomic => "void ptr i8 int i32!",
        X86AtomicAddCc | X86AtomicAndCc | X86AtomicOrCc | X86AtomicSubCc | X86AtomicXorCc => "i8 ptr int i32!",
        _ => return None,
    })
}

/// The shape of a constrained intrinsic, with its strings.
fn constrained_shape(operation: Constrained) -> Option<String> {
    let plain = match operation {
        Constrained::Binary(_) => "FLOAT FLOAT FLOAT",
        Constrained::Cast(CastOp::FpToSi | CastOp::FpToUi) => "int FLOAT",
        Constrained::Cast(CastOp::SiToFp | CastOp::UiToFp) => "FLOAT int",
        Constrained::Cast(_) => "any FLOAT",
        Constrained::Compare { .. } => "bool FLOAT FLOAT",
        Constrained::Math(intrinsic) => shape(intrinsic, 0)?,
    };
    Some(plain.to_owned() + &" metadata".repeat(operation.strings()))
}

/// Matches types against the words of a shape. A word in capitals stands for one type throughout.
struct Matcher<'a> {
    types: &'a Types,
    chosen: Type,
}

impl Matcher<'_> {
    fn matches(&self, word: &str, ty: Type) -> bool {
        match word.trim_end_matches('!') {
            "INT" => ty == self.chosen && ty.int_bits().is_some(),
            "FLOAT" => ty == self.chosen && ty.float_type().is_some(),
            "POINTER" => ty == self.chosen && ty.address_space().is_some(),
            "int" => ty.int_bits().is_some() && (!ty.is_vector() || ty.same_shape(self.chosen)),
            "bool" => ty == self.chosen.with_scalar(Type::I1),
            "lane" => self.chosen.is_vector() && ty == self.chosen.scalar(),
            "ptr" => ty.is_ptr(),
            "void" => ty == Type::VOID,
            "double" => ty == Type::DOUBLE,
            "metadata" => ty == Type::METADATA,
            "any" => true,
            word => match word.strip_prefix('{').and_then(|inside| inside.strip_suffix('}')) {
                Some(inside) => self
                    .types
                    .struct_body(ty)
                    .is_some_and(|body| self.all_match(inside.split(','), body.fields.iter().copied())),
                None => ty.is_int() && word[1..].parse().ok() == ty.int_bits(),
            },
        }
    }

    fn all_match<'w>(&self, mut words: impl Iterator<Item = &'w str>, mut types: impl Iterator<Item = Type>) -> bool {
        types.all(|ty| words.next().is_some_and(|word| self.matches(word, ty))) && words.next().is_none()
    }
}

fn describe(shape: &str) -> String {
    let words: Vec<String> = shape.split(' ').map(|word| word.trim_end_matches('!').replace(',', ", ")).collect();
    let meanings = [
        ("INT", "INT is one integer or integer vector type"),
        ("FLOAT", "FLOAT is one floating-point or floating-point vector type"),
        ("POINTER", "POINTER is one pointer or pointer vector type"),
        ("int", "int is an integer of any width"),
        ("bool", "bool is an `i1` for each lane"),
        ("lane", "lane is the vector's element type"),
    ];
    let legend = meanings.iter().filter(|(word, _)| shape.contains(word)).map(|(_, meaning)| format!("; {meaning}"));
    format!("its type is `{} ({})`{}", words[0], words[1..].join(", "), legend.collect::<String>())
}

impl Checker<'_> {
    /// A call whose type is that of its callee, the known `intrinsic`.
    pub(super) fn intrinsic_call(&mut self, inst: Inst, callee: GlobalId, intrinsic: Intrinsic, ty: &FunctionType) {
        let (module, function) = (self.module, self.function);
        let is_call =
            matches!(function[inst].op, Op::Call(_)) || matches!(intrinsic, Intrinsic::Donothing | Intrinsic::Objc);
        self.require(is_call, inst, "this intrinsic cannot throw, so it is used with `call`");
        let operation =
            (intrinsic == Intrinsic::ExperimentalConstrained).then(|| Constrained::of(module, callee)).flatten();
        let constrained = operation.and_then(constrained_shape);
        let Some(shape) = constrained.as_deref().or_else(|| shape(intrinsic, ty.params.len())) else { return };
        let types = || std::iter::once(ty.result).chain(ty.params.iter().copied());
        let chosen = shape.split(' ').zip(types()).find(|(word, _)| word.starts_with(char::is_uppercase));
        let matcher = Matcher { types: &module.types, chosen: chosen.map_or(Type::VOID, |(_, ty)| ty) };
        if ty.variadic || !matcher.all_match(shape.split(' '), types()) {
            let global = module.global(callee);
            let message = format!(
                "`{}` cannot have the type `{}`",
                global_text(module, callee),
                self.report.show(global.value_type)
            );
            let error = Diagnostic::error(function.operand_span(inst, 0), message).note(describe(shape));
            return self.report.add(if global.span == Span::NOWHERE {
                error
            } else {
                error.related(global.span, "declared here")
            });
        }
        for (operand, _) in shape.split(' ').enumerate().filter(|(_, word)| word.ends_with('!')) {
            self.immediate(inst, operand);
        }
        match operation {
            Some(operation) => self.constrained_arguments(inst, operation, ty),
            None => self.intrinsic_arguments(inst, intrinsic, ty),
        }
    }

    fn constrained_arguments(&mut self, inst: Inst, operation: Constrained, ty: &FunctionType) {
        const MODES: &str =
            "round.dynamic round.tonearest round.downward round.upward round.towardzero round.tonearestaway";
        const PREDICATES: &str = "oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno";
        const EXCEPTIONS: &str = "fpexcept.ignore fpexcept.maytrap fpexcept.strict";
        let (module, function, args) = (self.module, self.function, self.function.call_args(inst));
        let choices = [EXCEPTIONS, if operation.rounds() { MODES } else { PREDICATES }];
        for (operand, words) in (1..=args.len()).rev().zip(&choices[..operation.strings()]) {
            let given = function.metadata(module, args[operand - 1]).and_then(Item::string);
            if !words.split(' ').any(|word| given == Some(word.as_bytes())) {
                let error = Diagnostic::error(
                    function[inst].span,
                    format!("argument {operand} is none of the strings that can stand there"),
                );
                self.report.add(error.note(format!("those are {}", words.replace(' ', ", "))));
            }
        }
        match operation {
            Constrained::Cast(op) if !cast_is_valid(op, ty.params[0], ty.result) => {
                self.require(false, inst, "the cast that this intrinsic stands for cannot have these types");
            }
            Constrained::Math(intrinsic) => self.intrinsic_arguments(inst, intrinsic, ty),
            _ => {}
        }
    }

    fn immediate(&mut self, inst: Inst, operand: usize) {
        let constant = self.function.constant(self.function.operands(inst)[operand]);
        let is_number = matches!(constant, Some(Constant::Int(_) | Constant::Float(_)));
        self.require_of(is_number, inst, operand, "this argument of the intrinsic must be a constant");
    }

    /// Of an intrinsic that irc does not know, there is only its declaration to go by.
    pub(super) fn unknown_intrinsic_call(&mut self, inst: Inst, global: &Global, signature: &Signature) {
        for (index, &set) in signature.param_attrs.iter().enumerate() {
            if self.module.has_attr(set, AttrKind::ImmArg) && !self.operand_type(inst, 1 + index).is_vector() {
                self.immediate(inst, 1 + index);
            }
        }
        let Name::Text(name) = global.name else { return };
        let name = String::from_utf8_lossy(self.module.symbols.get(name));
        let is_suffix = |part: &str| {
            part.starts_with(['i', 'f', 'p', 'v']) && part[1..].starts_with(|next: char| next.is_ascii_digit())
        };
        let stem = name.split('.').skip(1).take_while(|part| !is_suffix(part)).collect::<Vec<_>>().join(".");
        let is_slip = |known: &&Intrinsic| {
            known.name().len().abs_diff(stem.len()) <= 1 && strsim::osa_distance(known.name(), &stem) == 1
        };
        // The names of target-specific intrinsics have many parts, and none is a slip for a known one.
        if let Some(near) = Intrinsic::ALL.iter().filter(|_| !stem.contains('.')).find(is_slip) {
            let warning = Warning::UnknownIntrinsic
                .at(self.function.operand_span(inst, 0), format!("irc knows no intrinsic `llvm.{stem}`"));
            self.report.add(warning.note(format!("did you mean `llvm.{}`?", near.name())));
        }
    }

    fn intrinsic_arguments(&mut self, inst: Inst, intrinsic: Intrinsic, ty: &FunctionType) {
        let (function, args) = (self.function, self.function.call_args(inst));
        let below = |index: usize, limit: u64| function.as_int(args[index]).is_none_or(|value| value.word(0) < limit);
        let (holds, message) = match intrinsic {
            Intrinsic::Bswap => {
                (ty.result.int_bits().is_some_and(|bits| bits % 16 == 0), "`llvm.bswap` needs an even number of bytes")
            }
            Intrinsic::Prefetch => (
                below(1, 2) && below(2, 4) && below(3, 2),
                "`llvm.prefetch` takes 0 or 1, then a locality from 0 to 3, then 0 or 1",
            ),
            Intrinsic::MaskedSdiv | Intrinsic::MaskedSrem | Intrinsic::MaskedUdiv | Intrinsic::MaskedUrem => {
                (ty.result.is_vector(), "a masked division needs vectors")
            }
            Intrinsic::IsFpclass => (below(1, 1024), "`llvm.is.fpclass` takes a mask of ten bits"),
            Intrinsic::Scmp | Intrinsic::Ucmp => (
                ty.result.int_bits() > Some(1) && ty.result.same_shape(ty.params[0]),
                "a three-way comparison needs at least two bits for each lane",
            ),
            Intrinsic::FptosiSat
            | Intrinsic::FptouiSat
            | Intrinsic::Llrint
            | Intrinsic::Llround
            | Intrinsic::Lrint
            | Intrinsic::Lround => (
                ty.result.same_shape(ty.params[0]),
                "this conversion needs as many lanes in its result as in its argument",
            ),
            Intrinsic::Ptrmask => {
                let Some(pointer) = known_pointer(self.module, ty.result.address_space().unwrap_or(0)) else { return };
                (
                    ty.params[1] == ty.result.with_scalar(Type::int(pointer.index_bits)),
                    "`llvm.ptrmask` needs a mask as wide as an address, for each pointer",
                )
            }
            Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd if args.len() == 1 => {
                let is_alloca =
                    args[0].as_inst().is_some_and(|source| matches!(function[source].op, Op::Alloca { .. }));
                (
                    is_alloca || function.constant(args[0]) == Some(&Constant::Poison),
                    "a lifetime marker needs an `alloca`",
                )
            }
            Intrinsic::ThreadlocalAddress => {
                let is_local = matches!(function.constant(args[0]), Some(&Constant::Global(id)) if self.module.global(id).thread_local.is_some());
                (is_local, "`llvm.threadlocal.address` needs a `thread_local` global")
            }
            _ => return,
        };
        self.require(holds, inst, message);
    }
}
