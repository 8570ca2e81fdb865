//! Between the library's types, constants and attributes, which stand alone, and those of one module.

use std::sync::{Mutex, MutexGuard};

use hashbrown::HashMap;

use super::{Attribute, Constant, Type, TypeKind};
use crate::ir::{self, ApFloat, ApInt, CastOp, Compound, Const, Constants, FloatType, Name, Op, StructBody};
use crate::text::{attribute_text, constant_text, limits, read_attribute, type_text};

/// The types that have been converted for one module, both ways.
#[derive(Default)]
pub struct TypePairs(Mutex<(HashMap<ir::Type, Type>, HashMap<Type, ir::Type>)>);

fn lossy(module: &ir::Module, symbol: ir::Symbol) -> String {
    String::from_utf8_lossy(module.symbols.get(symbol)).into()
}

impl TypePairs {
    fn lock(&self) -> MutexGuard<'_, (HashMap<ir::Type, Type>, HashMap<Type, ir::Type>)> {
        self.0.lock().expect("no thread panics while it looks a type up")
    }

    fn add(&self, inner: ir::Type, outer: Type) {
        let (outers, inners) = &mut *self.lock();
        outers.insert(inner, outer);
        inners.insert(outer, inner);
    }

    /// `None` for `void`.
    pub fn read_result(&self, module: &ir::Module, ty: ir::Type) -> Option<Type> {
        (ty != ir::Type::VOID).then(|| self.read(module, ty))
    }

    pub fn read(&self, module: &ir::Module, ty: ir::Type) -> Type {
        if let Some(known) = Type::of_plain(ty).or_else(|| self.lock().0.get(&ty).copied()) {
            return known;
        }
        let all = |types: &[ir::Type]| types.iter().map(|&part| self.read(module, part)).collect();
        let name = match module.types.compound(ty) {
            Some(Compound::Named(Name::Text(text))) => Some(lossy(module, *text)),
            Some(Compound::Named(Name::Number(number))) => Some(number.to_string()),
            _ => None,
        };
        let outer = Type::made(match (module.types.compound(ty), module.types.struct_body(ty), name) {
            (_, Some(body), name) => TypeKind::Struct { name, fields: all(&body.fields), packed: body.packed },
            (_, None, Some(name)) => TypeKind::Opaque(name),
            (Some(&Compound::Array { element, len }), ..) => {
                TypeKind::Array { element: self.read(module, element), len }
            }
            (Some(Compound::Function(own)), ..) => {
                let result = self.read_result(module, own.result);
                TypeKind::Function { result, parameters: all(&own.params), variadic: own.variadic }
            }
            _ => TypeKind::Other(type_text(module, ty)),
        });
        self.add(ty, outer);
        outer
    }

    pub fn write_result(&self, module: &mut ir::Module, ty: Option<Type>) -> Result<ir::Type, String> {
        ty.map_or(Ok(ir::Type::VOID), |ty| self.write(module, ty))
    }

    /// `ty` in `module`, which gets any named struct that it lacks.
    pub fn write(&self, module: &mut ir::Module, ty: Type) -> Result<ir::Type, String> {
        if let Some(known) = ty.plain().or_else(|| self.lock().1.get(&ty).copied()) {
            return Ok(known);
        } else if module.types.count() >= limits::TYPES {
            return Err(format!("the module has more types than the limit of {}", limits::TYPES));
        }
        let all = |module: &mut ir::Module, types: &[Type]| -> Result<Box<[ir::Type]>, String> {
            types.iter().map(|&part| self.write(module, part)).collect()
        };
        let inner = match ty.kind() {
            TypeKind::Array { element, len } => {
                self.write(module, element).map(|element| module.types.array(element, len))?
            }
            TypeKind::Struct { name, fields, packed } => {
                let body = StructBody { fields: all(module, &fields)?, packed };
                match name {
                    Some(name) => named(module, &name, Some(body))?,
                    None => module.types.intern(&Compound::Struct(body)),
                }
            }
            TypeKind::Opaque(name) => named(module, &name, None)?,
            TypeKind::Function { result, parameters, variadic } => {
                let (result, params) = (self.write_result(module, result)?, all(module, &parameters)?);
                module.types.function(result, &params, variadic)
            }
            TypeKind::Invalid(rule) => return Err(rule.into()),
            _ => return Err(format!("the type `{ty}` cannot be built")),
        };
        // A struct that has fields is read with them, even if it was named without.
        if !matches!(ty.kind(), TypeKind::Opaque(_)) {
            self.add(inner, ty);
        }
        Ok(inner)
    }

    /// Like [`TypePairs::write`], for a type that values can have.
    pub fn write_sized(&self, module: &mut ir::Module, ty: Type) -> Result<ir::Type, String> {
        let inner = self.write(module, ty)?;
        if module.types.is_sized(inner) { Ok(inner) } else { Err(format!("`{ty}` has no size, so no value has it")) }
    }

    pub fn read_constant(&self, module: &ir::Module, pool: &Constants, id: Const) -> Constant {
        let (inner, value) = (pool.type_of(id), pool.get(id));
        let ty = self.read(module, inner);
        let one = |&part: &Const| self.read_constant(module, pool, part);
        let known = match value {
            ir::Constant::Int(bit) if bit.width() == 1 => Some(Constant::Int(ty, bit.word(0).into())),
            ir::Constant::Int(int) => int.to_i128().map(|int| Constant::Int(ty, int)),
            ir::Constant::Float(bits) => bits.to_u128().map(|bits| {
                let float = match inner.float_type() {
                    Some(FloatType::Float) => f32::from_bits(bits as u32).into(),
                    Some(FloatType::Double) => f64::from_bits(bits as u64),
                    _ => f64::NAN,
                };
                if float.is_nan() { Constant::Bits(ty, bits) } else { Constant::Float(ty, float) }
            }),
            ir::Constant::Zero => Some(Constant::Zero(ty)),
            ir::Constant::Undef => Some(Constant::Undef(ty)),
            ir::Constant::Poison => Some(Constant::Poison(ty)),
            ir::Constant::Bytes(bytes) => Some(Constant::Bytes(bytes.to_vec())),
            ir::Constant::Splat(lane) => Some(Constant::Splat(ty, Box::new(one(lane)))),
            ir::Constant::Aggregate(parts) => Some(Constant::Aggregate(ty, parts.iter().map(one).collect())),
            ir::Constant::Global(global) => {
                module.name_of(module.global(*global)).and_then(|name| str::from_utf8(name).ok()).map(Constant::address)
            }
            ir::Constant::Expr(expression) => match (expression.op, &expression.operands[..]) {
                (Op::Cast(op), [source]) => Some(Constant::Cast(op, Box::new(one(source)), ty)),
                (Op::GetElementPtr { source }, parts) => {
                    Some(Constant::ElementPointer(self.read(module, source), parts.iter().map(one).collect()))
                }
                _ => None,
            },
            ir::Constant::Metadata(_) => Some(Constant::Other(ty, "metadata".into())),
            _ => None,
        };
        known.unwrap_or_else(|| Constant::Other(ty, constant_text(module, pool, id)))
    }

    pub fn read_attribute(&self, module: &ir::Module, attribute: ir::Attribute) -> Attribute {
        match (attribute, attribute.kind()) {
            (ir::Attribute::String(key, value), _) => {
                Attribute::String(lossy(module, key), value.map(|value| lossy(module, value)).unwrap_or_default())
            }
            (ir::Attribute::Flag(kind), _) => Attribute::Keyword(kind),
            (ir::Attribute::Type(kind, ty), _) => Attribute::Type(kind, self.read(module, ty)),
            (ir::Attribute::Int(kind, number), _) => Attribute::Argument(kind, number.to_string()),
            (_, kind) => {
                let (kind, text) = (kind.expect("only a string has no keyword"), attribute_text(module, attribute));
                Attribute::Argument(kind, text[kind.name().len() + 1..text.len() - 1].into())
            }
        }
    }

    pub fn write_attribute(&self, module: &mut ir::Module, attribute: &Attribute) -> Result<ir::Attribute, String> {
        let (kind, written) = match attribute {
            Attribute::Keyword(kind) => (kind, read_attribute(module, *kind, None)),
            Attribute::Argument(kind, text) => (kind, read_attribute(module, *kind, Some(text))),
            Attribute::Type(kind, ty) => {
                (kind, Some(ir::Attribute::Type(*kind, self.write(module, *ty)?)).filter(|_| kind.takes_type()))
            }
            Attribute::String(key, value) => {
                let [key, text] = [key, value].map(|text| module.symbols.intern(text.as_bytes()));
                return Ok(ir::Attribute::String(key, Some(text).filter(|_| !value.is_empty())));
            }
        };
        written.ok_or_else(|| format!("`{attribute:?}` is not how `{}` is written", kind.name()))
    }
}

fn named(module: &mut ir::Module, text: &str, body: Option<StructBody>) -> Result<ir::Type, String> {
    let name = Name::Text(module.symbols.intern(text.as_bytes()));
    if let Some(&old) = module.type_names.get(&name) {
        let holds_itself =
            |body: &StructBody| body.fields.iter().any(|&field| module.types.contains(field, &|part| part == old));
        let is_opaque = old.kind() == ir::TypeKind::Struct && module.types.struct_body(old).is_none();
        if let Some(body) = body.clone().filter(|body| is_opaque && !holds_itself(body)) {
            module.types.set_body(old, body);
            // Whatever holds it may have a size now.
            module.types.set_layout(module.types.layout().clone());
        }
        let is_same = body.is_none() || module.types.struct_body(old) == body.as_ref();
        return if is_same {
            Ok(old)
        } else {
            Err(format!("the module already has another type that is called `%{text}`"))
        };
    }
    let ty = module.types.intern(&Compound::Named(name));
    body.map(|body| module.types.set_body(ty, body));
    module.type_names.insert(name, ty);
    module.named_types.push(ty);
    Ok(ty)
}

/// Puts constants into one pool.
pub struct ConstantWriter<'a> {
    pub module: &'a mut ir::Module,
    pub types: &'a TypePairs,
    pub pool: &'a mut Constants,
}

impl ConstantWriter<'_> {
    /// `depth` is how many constants `constant` is inside.
    pub fn write(&mut self, constant: &Constant, depth: u32) -> Result<Const, String> {
        if depth + 2 >= limits::NESTING {
            return Err(format!("the constant nests deeper than the limit of {}", limits::NESTING));
        }
        let mut sized = |ty: &Type| self.types.write_sized(self.module, *ty);
        let format =
            |ty: ir::Type, outer| ty.float_type().ok_or_else(|| format!("`{outer}` is not a floating-point type"));
        Ok(match constant {
            Constant::Int(ty, value) => match sized(ty)? {
                inner if inner.int_bits().is_some() => self.pool.int(inner, *value),
                _ => return Err(format!("`{ty}` is not an integer type")),
            },
            Constant::Float(ty, value) => {
                let inner = sized(ty)?;
                self.pool.number(inner, ApFloat::from_f64(*value).convert(format(inner, ty)?).0.encoding())
            }
            Constant::Bits(ty, bits) => {
                let inner = sized(ty)?;
                self.pool.number(inner, ApInt::new(format(inner, ty)?.bits(), *bits))
            }
            Constant::Zero(ty) => sized(ty).map(|ty| self.pool.zero(ty))?,
            Constant::Undef(ty) => sized(ty).map(|ty| self.pool.intern(ty, ir::Constant::Undef))?,
            Constant::Poison(ty) => sized(ty).map(|ty| self.pool.intern(ty, ir::Constant::Poison))?,
            Constant::Bytes(bytes) => {
                self.pool.bytes(self.module.types.array(ir::Type::I8, bytes.len() as u64), bytes[..].into())
            }
            Constant::Splat(ty, lane) => {
                let (inner, lane) = (sized(ty)?, self.write(lane, depth + 1)?);
                if !inner.is_vector() || inner.scalar() != self.pool.type_of(lane) {
                    return Err(format!(
                        "`{ty}` is not a vector of `{}`",
                        type_text(self.module, self.pool.type_of(lane))
                    ));
                }
                self.pool.splat(inner, lane)
            }
            Constant::Aggregate(ty, elements) => self.aggregate(*ty, elements, depth)?,
            Constant::Address(name) => {
                let id =
                    self.module.find_named(name.as_bytes()).ok_or_else(|| format!("the module has no `@{name}`"))?;
                self.pool.intern(ir::Type::ptr(self.module.global(id).address_space), ir::Constant::Global(id))
            }
            Constant::ElementPointer(_, parts) if parts.is_empty() => {
                return Err("`getelementptr` needs a pointer".into());
            }
            Constant::ElementPointer(source, parts) => {
                let source = sized(source)?;
                self.expression(Op::GetElementPtr { source }, ir::Type::VOID, parts, depth)?
            }
            Constant::Cast(op, source, to) => {
                use CastOp::*;
                if !matches!(op, Trunc | PtrToInt | IntToPtr | BitCast | AddrSpaceCast) {
                    return Err(format!("`{}` is an instruction, and no constant", op.name()));
                }
                let to = sized(to)?;
                self.expression(Op::Cast(*op), to, std::slice::from_ref(source), depth)?
            }
            Constant::Other(_, text) => return Err(format!("the constant `{text}` can be read, but not built")),
        })
    }

    fn all(&mut self, parts: &[Constant], depth: u32) -> Result<Vec<Const>, String> {
        parts.iter().map(|part| self.write(part, depth + 1)).collect()
    }

    fn aggregate(&mut self, ty: Type, elements: &[Constant], depth: u32) -> Result<Const, String> {
        let (inner, parts) = (self.types.write_sized(self.module, ty)?, self.all(elements, depth)?);
        let types = &self.module.types;
        if types.element_count(inner) != Some(parts.len() as u64) || inner.is_scalable() {
            return Err(format!("`{ty}` is not an array, struct or vector of {} elements", parts.len()));
        }
        match (0..).zip(&parts).find(|&(index, &part)| types.element(inner, index) != Some(self.pool.type_of(part))) {
            Some((index, &part)) => Err(format!(
                "element {index} of `{ty}` cannot be `{}`",
                type_text(self.module, self.pool.type_of(part))
            )),
            None => Ok(self.pool.aggregate(inner, &parts)),
        }
    }

    fn expression(&mut self, op: Op, stated: ir::Type, parts: &[Constant], depth: u32) -> Result<Const, String> {
        let operands = self.all(parts, depth)?;
        let get = |index: usize| (operands[index].into(), self.pool.type_of(operands[index]));
        let ty = ir::Operands { types: &self.module.types, constants: self.pool, count: operands.len(), get }
            .result_type(op, stated)
            .map_err(|fault| format!("`{}` {}", op.name(), fault.rule))?;
        let expression = ir::ConstExpr { op, flags: ir::Flags::empty(), operands: operands.into(), in_range: None };
        Ok(self.pool.intern(ty, ir::Constant::Expr(Box::new(expression))))
    }
}
