//! Values as they are written, and the constants that they are once their type is known.

use smallvec::SmallVec;

use super::*;
use crate::text::token::Literal;
use crate::text::{declaration_text, float_text, names_like, replacing, suggesting};

/// A value whose type is not yet known. A list's items are on the operand stack, from the place given.
#[derive(Clone, Copy, Debug)]
pub enum Raw {
    Local(Ident),
    Global(Ident),
    Int(i64),
    WideInt(Span),
    Float(Span),
    Literal(Literal),
    Bytes(Span),
    Array(Option<u32>),
    /// The flag says whether it is packed.
    Struct(Option<u32>, bool),
    Vector(u32),
    Splat(u32),
    /// A constant that gives its own type.
    Const(Const),
    /// A constant that takes the address space that it is given.
    Address(Const),
}

impl Reader<'_> {
    #[inline]
    pub(super) fn push(&mut self, value: Value, ty: Type, at: u32) -> u32 {
        self.operands.push(Operand { value, ty, at });
        self.operands.len() as u32 - 1
    }

    pub(super) fn pop(&mut self) -> Operand {
        self.operands.pop().expect("the grammar has just pushed an operand")
    }

    #[inline]
    pub(in crate::text) fn push_value(&mut self, ty: Type, raw: Raw, at: u32) -> u32 {
        match raw {
            Raw::Local(name) => self.push_local(ty, name, at),
            _ => {
                let constant = self.constant(ty, raw, at);
                self.push(constant.into(), ty, at)
            }
        }
    }

    /// An operand that is one token, which ends at `end`.
    #[inline]
    pub(in crate::text) fn push_typed(&mut self, typed: Typed, end: u32) -> u32 {
        match typed.value(end) {
            (Atom::Local(name), at) => self.push_local(typed.ty(), name, at),
            (Atom::Int(value), at) => self.push_value(typed.ty(), Raw::Int(value), at),
        }
    }

    #[cold]
    pub(super) fn stand_in(&mut self, ty: Type) -> Const {
        self.function.constants.intern(ty, Constant::Poison)
    }

    /// The constant that `operand` must be.
    pub(super) fn as_constant(&mut self, operand: Operand) -> Const {
        operand.value.as_const().unwrap_or_else(|| {
            let message = format!("`{}` is not a constant, so it cannot be part of one", self.spelling(operand.at));
            let note = "build the value with instructions, such as `insertvalue`, `insertelement` or `getelementptr`";
            self.report(Diagnostic::error(Span::token_at(operand.at), message).note(note));
            self.stand_in(operand.ty)
        })
    }

    pub(super) fn pop_constant(&mut self) -> Const {
        let operand = self.pop();
        self.as_constant(operand)
    }

    /// Takes the operands from `start` off the stack, as constants.
    pub(super) fn take_constants(&mut self, start: usize) -> SmallVec<[Const; 8]> {
        let constants = (start..self.operands.len()).map(|index| self.as_constant(self.operands[index])).collect();
        self.operands.truncate(start);
        constants
    }

    #[inline]
    pub(super) fn constant(&mut self, ty: Type, raw: Raw, at: u32) -> Const {
        match raw {
            Raw::Int(value) if ty.is_int() && ty.int_bits() <= Some(limits::WIDE_BITS) => {
                let bits = ty.int_bits().unwrap_or(u32::MAX);
                if bits < 64 && !(-1 << (bits - 1)..=(u64::MAX >> (64 - bits)) as i64).contains(&value) {
                    self.check_integer_fits(&value.into(), ty, at);
                }
                self.function.constants.int(ty, value.into())
            }
            _ => self.other_constant(ty, raw, at).unwrap_or_else(|| self.stand_in(ty)),
        }
    }

    #[inline(never)]
    fn other_constant(&mut self, ty: Type, raw: Raw, at: u32) -> Option<Const> {
        let constant = match (raw, ty.kind()) {
            (Raw::Global(name), TypeKind::Ptr(_)) => Constant::Global(self.global_of_type(name, ty, at)?),
            (Raw::Int(value), TypeKind::Int(bits) | TypeKind::Byte(bits)) => {
                return Some(self.integer(ty, bits, &value.into(), at));
            }
            (Raw::WideInt(span), TypeKind::Int(bits) | TypeKind::Byte(bits)) => {
                let value = self.wide_integer(span);
                return Some(self.integer(ty, bits, &value, at));
            }
            (Raw::Float(span), TypeKind::Float(format)) => {
                Constant::Float(ApInt::new(format.bits(), self.float_bits(format, span)))
            }
            (Raw::Literal(literal), _) => {
                return self.literal(ty, literal, at).or_else(|| self.wrong_type(ty, raw, at));
            }
            (Raw::Const(constant), _) if self.function.constants.type_of(constant) == ty => return Some(constant),
            (Raw::Address(constant), TypeKind::Ptr(_)) => self.function.constants.get(constant).clone(),
            (Raw::Bytes(span), _) => return self.string_constant(ty, span, at),
            (Raw::Array(start) | Raw::Struct(start, _), _) => return self.aggregate(ty, raw, start, at),
            (Raw::Vector(start) | Raw::Splat(start), _) => return self.aggregate(ty, raw, Some(start), at),
            (Raw::Local(_), _) => {
                self.error(at, format!("`{}` is a local name, and this is outside any function", self.spelling(at)));
                return None;
            }
            _ => return self.wrong_type(ty, raw, at),
        };
        Some(self.function.constants.intern(ty, constant))
    }

    fn integer(&mut self, ty: Type, bits: u32, value: &num_bigint::BigInt, at: u32) -> Const {
        if bits > limits::WIDE_BITS {
            self.wide_bytes += u64::from(bits / 8);
            if self.wide_bytes > limits::WIDE_BYTES {
                let (bits, mebibytes) = (limits::WIDE_BITS, limits::WIDE_BYTES >> 20);
                self.error(
                    at,
                    format!("the constants of more than {bits} bits pass the limit of {mebibytes} MiB here"),
                );
                return self.stand_in(ty);
            }
        }
        self.check_integer_fits(value, ty, at);
        self.function.constants.number(ty, ApInt::from_big(bits, value))
    }

    fn literal(&mut self, ty: Type, literal: Literal, at: u32) -> Option<Const> {
        self.needs_fields(ty, at);
        let constants = &mut self.function.constants;
        let is_value = !matches!(ty.kind(), TypeKind::Label | TypeKind::Function);
        Some(match literal {
            Literal::True | Literal::False if ty == Type::I1 => constants.int(ty, (literal == Literal::True).into()),
            Literal::Null if ty.is_ptr() => constants.zero(ty),
            Literal::None if ty == Type::TOKEN => constants.zero(ty),
            Literal::Zero if is_value && ty != Type::X86_AMX => constants.zero(ty),
            Literal::Undef if is_value => constants.intern(ty, Constant::Undef),
            Literal::Poison if is_value => constants.intern(ty, Constant::Poison),
            _ => return None,
        })
    }

    #[cold]
    fn wrong_type(&mut self, ty: Type, raw: Raw, at: u32) -> Option<Const> {
        let (word, wanted) = (self.spelling(at), self.show(ty));
        let found = match raw {
            Raw::Global(_) => format!("`{word}` is the address of a global, so its type is `ptr`"),
            Raw::Int(_) | Raw::WideInt(_) => format!("`{word}` is an integer"),
            Raw::Float(_) => format!("`{word}` is a floating-point number"),
            Raw::Literal(Literal::True | Literal::False) => format!("`{word}` is an `i1`"),
            Raw::Literal(Literal::Null) | Raw::Address(_) => format!("`{word}` is a pointer"),
            Raw::Literal(Literal::None) => "`none` is a token".into(),
            Raw::Array(_) | Raw::Bytes(_) => "this is an array".into(),
            Raw::Struct(_, true) => "this is a packed struct".into(),
            Raw::Struct(..) => "this is a struct that is not packed".into(),
            Raw::Vector(_) | Raw::Splat(_) => "this is a vector".into(),
            Raw::Const(constant) => format!("this has type `{}`", self.show(self.function.constants.type_of(constant))),
            _ => format!("`{word}` cannot have that type"),
        };
        let error = Diagnostic::error(Span::token_at(at), format!("expected a value of type `{wanted}`, but {found}"));
        let error = match self.meant_value(ty, raw, &word) {
            Some(text) if matches!(raw, Raw::Float(_)) && text.starts_with('u') => {
                replacing(error.note(format!("a hexadecimal integer is written `{text}`")), text)
            }
            Some(text) => replacing(error.note(format!("write `{text}`")), text),
            None => self.advice_on_value(ty, raw, &word, at).into_iter().fold(error, Diagnostic::note),
        };
        self.report(error);
        None
    }

    /// The constant of type `ty` that `raw`, which is spelled `word`, was surely meant to be.
    fn meant_value(&self, ty: Type, raw: Raw, word: &str) -> Option<String> {
        Some(match (raw, ty.kind()) {
            (Raw::Int(value), TypeKind::Float(format)) => {
                let (float, exact) = ApFloat::from_int(format, &ApInt::signed(64, value.into()), true);
                if exact && format.bits() <= 64 { format!("{value}.0") } else { float_text(float) }
            }
            (Raw::Float(_), TypeKind::Int(_)) if word.starts_with("0x") && !word.contains('.') => format!("u{word}"),
            (Raw::Int(0), TypeKind::Ptr(_)) => "null".into(),
            (
                Raw::Int(0) | Raw::Literal(Literal::Null),
                TypeKind::Array | TypeKind::Struct | TypeKind::Vector { .. },
            ) => "zeroinitializer".into(),
            (Raw::Literal(Literal::Null | Literal::False), TypeKind::Int(_)) => "0".into(),
            (Raw::Literal(Literal::True), TypeKind::Int(_)) => "1".into(),
            _ => return None,
        })
    }

    fn advice_on_value(&self, ty: Type, raw: Raw, word: &str, at: u32) -> Option<String> {
        let wanted = self.show(ty);
        let computes = || self.opcode_before(at).is_some_and(|opcode| matches!(opcode, Token::Binary(_)));
        Some(match (raw, ty.kind()) {
            (Raw::Int(value), TypeKind::Ptr(_)) if computes() => {
                format!("a pointer is moved by `getelementptr`, as in `getelementptr i8, ptr %p, i32 {value}`")
            }
            (Raw::Int(value), TypeKind::Ptr(_)) => format!("write `inttoptr (i64 {value} to {wanted})`"),
            (_, TypeKind::Label) => "a block is named with `%`, as in `label %next`".into(),
            (Raw::Struct(..), TypeKind::Array) => "an array's elements go in square brackets: `[i32 1, i32 2]`".into(),
            (Raw::Array(_), TypeKind::Struct) => "a struct's fields go in braces: `{ i32 1, i32 2 }`".into(),
            (Raw::Global(_), _) if self.in_body() => {
                format!("to get the value that it holds, use `load {wanted}, ptr {word}`")
            }
            (Raw::Global(_), _) => {
                "an initial value cannot read another global: repeat its value, or copy it when the program starts"
                    .into()
            }
            _ => return None,
        })
    }

    fn aggregate(&mut self, ty: Type, raw: Raw, start: Option<u32>, at: u32) -> Option<Const> {
        let start = start.map_or(self.operands.len(), |start| start as usize);
        let fits = self.check_elements(ty, raw, start, at);
        let elements = self.take_constants(start);
        let constants = &mut self.function.constants;
        fits.map(|()| match raw {
            Raw::Splat(_) => constants.splat(ty, elements[0]),
            Raw::Array(None) => constants.intern(ty, Constant::Poison),
            _ => constants.aggregate(ty, &elements),
        })
    }

    fn check_elements(&mut self, ty: Type, raw: Raw, start: usize, at: u32) -> Option<()> {
        let types = &self.module.types;
        let same_kind = match raw {
            Raw::Array(_) => ty.kind() == TypeKind::Array,
            Raw::Struct(_, packed) => types.struct_body(ty).is_some_and(|body| body.packed == packed),
            Raw::Vector(_) => ty.is_vector() && !ty.is_scalable(),
            _ => ty.is_vector(),
        };
        if ty.kind() == TypeKind::Struct && types.struct_body(ty).is_none() {
            self.error(
                at,
                format!("the fields of `{}` must be defined before a constant can list them", self.show(ty)),
            );
            return None;
        } else if !same_kind {
            return self.wrong_type(ty, raw, at).map(drop);
        }
        let (given, wanted) = ((self.operands.len() - start) as u64, types.element_count(ty)?);
        if given != wanted && !matches!(raw, Raw::Splat(_)) {
            self.error(at, format!("`{}` has {wanted} elements, but this constant has {given}", self.show(ty)));
            return None;
        }
        let mut elements =
            self.operands[start..].iter().zip(0..).map(|(operand, index)| (operand, types.element(ty, index)));
        let Some((&operand, wanted)) = elements.find(|(operand, wanted)| Some(operand.ty) != *wanted) else {
            return Some(());
        };
        let (found, wanted) = (self.show(operand.ty), self.show(wanted?));
        self.error(
            operand.at,
            format!("this element has type `{found}`, but `{}` needs `{wanted}` here", self.show(ty)),
        );
        None
    }

    /// The global called `name`. In a skeleton it may be defined later.
    pub(super) fn global(&mut self, name: Ident, at: u32) -> Option<GlobalId> {
        let name = self.name(name);
        let known = self.module.find_global(name);
        if known.is_none() && !self.in_body() {
            return Some(self.promise_global(name, at));
        } else if known.is_none() && self.is_listening() {
            self.report(self.undefined_global(at));
        }
        known
    }

    pub(super) fn undefined_global(&self, at: u32) -> Diagnostic {
        let (module, word) = (&*self.module, self.spelling(at));
        let error = Diagnostic::error(Span::token_at(at), format!("`{word}` is not defined"));
        if let (Token::Global(name), _) = token_at(self.source, at)
            && self.type_of_local(name).is_some()
        {
            return replacing(
                error.note(format!("did you mean the local `%{}`?", &word[1..])),
                format!("%{}", &word[1..]),
            );
        }
        let prototype = Prototype::all().find(|&(name, _)| name == &word[1..]);
        if let Some(line) = prototype.and_then(|(name, own)| declaration_text(module, name, own, module.c_widths(None)))
        {
            let error = error.note(format!("to use the C library's, add the line `{line}`"));
            let header = self.in_body().then(|| self.line_start(module.global(self.function.id).span.start));
            return header.into_iter().fold(error, |error, start| error.fix(Fix::insert(start, format!("{line}\n"))));
        }
        let known = names_like(module, &word, module.order.iter().map(|&id| module.global(id).name));
        suggesting(error, &word, known)
            .note("what another module defines needs a `declare` or an `external global` line")
    }

    fn global_of_type(&mut self, name: Ident, ty: Type, at: u32) -> Option<GlobalId> {
        let id = self.global(name, at)?;
        if self.in_body() || !self.top.promised.contains_key(&id) {
            self.check_address_space(id, ty, at);
        } else {
            self.top.early_uses.push((id, ty, at));
        }
        Some(id)
    }

    pub(super) fn check_address_space(&mut self, id: GlobalId, ty: Type, at: u32) {
        if Type::ptr(self.module.global(id).address_space) != ty {
            self.wrong_address_space(id, ty, at);
        }
    }

    #[cold]
    fn wrong_address_space(&mut self, id: GlobalId, ty: Type, at: u32) {
        let global = self.module.global(id);
        let (word, actual) = (self.spelling(at), self.show(Type::ptr(global.address_space)));
        let message = format!("`{word}` has type `{actual}`, but is used as `{}`", self.show(ty));
        self.report(Diagnostic::error(Span::token_at(at), message).related(global.span, "defined here"));
    }
}
