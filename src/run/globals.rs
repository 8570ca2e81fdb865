//! The addresses of globals, the values of constants, and the variables' first values.

use std::sync::OnceLock;

use hashbrown::HashMap;

use super::eval::{Evaluator, What, regroup};
use super::fault::{Fault, Flow, Halt};
use super::memory::{Kind, Memory, Request};
use super::site::Site;
use super::value::{Cause, Origin, Scalar, Slot, lanes, limbs, mask, scalars_of};
use crate::analysis::OffsetStep;
use crate::ir::*;
use crate::text::constant_text;

pub struct Globals<'p> {
    pub module: &'p Module,
    /// By global. An alias has none of its own.
    addresses: Vec<Slot>,
    /// Each alias, and its address once that has been worked out.
    aliases: HashMap<GlobalId, OnceLock<Slot>>,
    labels: HashMap<(GlobalId, Name), Slot>,
    pub is_checked: bool,
}

impl<'p> Globals<'p> {
    /// Gives every global an address. `supply` does so for a variable that is only declared, if the library has it.
    pub fn new(
        module: &'p Module,
        memory: &mut Memory,
        supply: impl Fn(&mut Memory, &'p Global) -> Flow<Option<Slot>>,
        is_callable: impl Fn(&'p Global) -> bool,
    ) -> Result<Globals<'p>, (Site, Halt)> {
        let addresses = vec![Slot::ZERO; module.global_count()];
        let mut globals = Globals {
            module,
            addresses,
            aliases: HashMap::new(),
            labels: HashMap::new(),
            is_checked: memory.is_checked,
        };
        for &id in &module.order {
            let (global, site) = (module.global(id), Site::of_global(id));
            let empty =
                |kind| Request { size: 0, align: global.align.map_or(1, Align::bytes), kind, site, zeroed: true };
            let is_weak = global.linkage == Linkage::ExternWeak;
            let request = match &global.kind {
                GlobalKind::Alias(_) => {
                    globals.aliases.insert(id, OnceLock::new());
                    continue;
                }
                GlobalKind::Variable(variable) if variable.initializer.is_some() => Request {
                    size: module.types.alloc_size(global.value_type),
                    align: global.align.unwrap_or(module.types.preferred_align(global.value_type)).bytes(),
                    ..empty(Kind::Variable)
                },
                GlobalKind::Variable(_) => match supply(memory, global).map_err(|halt| (site, halt))? {
                    None if !is_weak => empty(Kind::Missing(id)),
                    supplied => {
                        globals.addresses[id.as_u32() as usize] = supplied.unwrap_or(Slot::ZERO);
                        continue;
                    }
                },
                GlobalKind::Function(_) if is_weak && !is_callable(global) => continue,
                GlobalKind::Function(_) | GlobalKind::IFunc(_) => empty(Kind::Function(id)),
            };
            globals.addresses[id.as_u32() as usize] = memory.allocate(request).map_err(|halt| (site, halt))?;
            for &label in global.signature().map_or(&[][..], |signature| &signature.labels) {
                globals.labels.insert((id, label), memory.allocate(empty(Kind::Label)).map_err(|halt| (site, halt))?);
            }
        }
        for &id in &module.order {
            let Some(variable) = module.global(id).variable() else { continue };
            let (Some(value), site) = (variable.initializer, Site::of_global(id)) else { continue };
            let address = globals.addresses[id.as_u32() as usize];
            globals.initialize(memory, address, value, site).map_err(|halt| (site, halt))?;
            if variable.constant {
                memory.seal(address.tag);
            }
        }
        Ok(globals)
    }

    pub fn label(&self, function: GlobalId, label: Name) -> Slot {
        self.labels[&(function, label)]
    }

    pub fn address(&self, id: GlobalId) -> Flow<Slot> {
        match self.module.global(id).kind {
            GlobalKind::Alias(_) if let Some(&address) = self.aliases[&id].get() => Ok(address),
            GlobalKind::Alias(target) => {
                let address = self.constant(&self.module.constants, target, Site::of_global(id))?[0];
                Ok(*self.aliases[&id].get_or_init(|| address))
            }
            _ => Ok(self.addresses[id.as_u32() as usize]),
        }
    }

    /// Writes `value` to memory that is zero.
    fn initialize(&self, memory: &mut Memory, place: Slot, value: Const, site: Site) -> Flow<()> {
        let (types, pool) = (&self.module.types, &self.module.constants);
        let ty = pool.type_of(value);
        match pool.get(value) {
            Constant::Zero => Ok(()),
            Constant::Bytes(bytes) => memory.write_bytes(place, bytes),
            filler @ (Constant::Undef | Constant::Poison) => {
                memory.fill(place, self.filler(filler, 8, site).slots()[0], types.store_size(ty), 1)
            }
            Constant::Aggregate(parts) if !ty.is_vector() => {
                let stride = types.as_array(ty).map(|(element, _)| types.alloc_size(element));
                parts.iter().enumerate().try_for_each(|(index, &part)| {
                    let offset = stride.map_or_else(|| types.field_offset(ty, index), |stride| stride * index as u64);
                    self.initialize(memory, place.plus(offset), part, site)
                })
            }
            _ => memory.store(types, place, ty, 1, &self.constant(pool, value, site)?),
        }
    }

    fn filler(&self, constant: &Constant, width: u32, site: Site) -> Scalar {
        match constant {
            Constant::Undef if self.is_checked => Scalar::undefined(width, Origin { cause: Cause::Undef, site }.into()),
            Constant::Poison if self.is_checked => Scalar::poison(width, Origin { cause: Cause::Poison, site }.into()),
            _ => Scalar::of(ApInt::zero(width)),
        }
    }

    /// The slots of a constant that is used at `site`.
    pub fn constant(&self, pool: &Constants, value: Const, site: Site) -> Flow<Vec<Slot>> {
        let (types, ty) = (&self.module.types, pool.type_of(value));
        Ok(match pool.get(value) {
            Constant::Int(bits) | Constant::Float(bits) => Scalar::of(bits.clone()).slots().into_vec(),
            filler @ (Constant::Zero | Constant::Undef | Constant::Poison) => {
                let fill = |scalar| self.filler(filler, types.layout().scalar_bits(scalar), site).slots();
                scalars_of(types, ty).into_iter().flat_map(fill).collect()
            }
            Constant::Splat(lane) => self.constant(pool, *lane, site)?.repeat(lanes(ty) as usize),
            Constant::Aggregate(parts) => self.constants(pool, parts, site)?.concat(),
            Constant::Bytes(bytes) => bytes.iter().map(|&byte| Slot::of(byte.into())).collect(),
            Constant::Global(id) | Constant::DsoLocalEquivalent(id) | Constant::NoCfi(id) => vec![self.address(*id)?],
            Constant::BlockAddress { function, label } => vec![self.label(*function, *label)],
            Constant::Metadata(_) => Vec::new(),
            Constant::Expr(expression) => match self.expression(pool, expression, ty, site)? {
                Some(slots) => slots,
                None => return self.refuse(pool, value),
            },
            Constant::PtrAuth(_) | Constant::InlineAsm(_) => return self.refuse(pool, value),
        })
    }

    fn constants(&self, pool: &Constants, values: &[Const], site: Site) -> Flow<Vec<Vec<Slot>>> {
        values.iter().map(|&value| self.constant(pool, value, site)).collect()
    }

    fn refuse<T>(&self, pool: &Constants, value: Const) -> Flow<T> {
        Fault::unavailable(format!("irc-run cannot work out `{}`", constant_text(self.module, pool, value))).into()
    }

    fn expression(&self, pool: &Constants, expression: &ConstExpr, ty: Type, site: Site) -> Flow<Option<Vec<Slot>>> {
        let (layout, args) = (self.module.types.layout(), self.constants(pool, &expression.operands, site)?);
        let (from, width) = (pool.type_of(expression.operands[0]), layout.scalar_bits(ty));
        let mut result = vec![Slot::ZERO; limbs(width) * lanes(ty) as usize];
        if expression.op == Op::Cast(CastOp::BitCast) && bitcast_changes_size(from, ty, layout) {
            return Ok(None);
        } else if expression.op == Op::Cast(CastOp::BitCast) && !from.same_shape(ty) {
            regroup(&args[0], layout.scalar_bits(from), &mut result, width, layout.big_endian);
            return Ok(Some(result));
        }
        for lane in 0..lanes(ty) as usize {
            let scalar = |(slots, &operand): (&Vec<Slot>, &Const)| {
                let (ty, width) = (pool.type_of(operand), layout.scalar_bits(pool.type_of(operand)));
                Scalar::read(&slots[if ty.is_vector() { lane * limbs(width) } else { 0 }..], width)
            };
            let value = match expression.op {
                Op::GetElementPtr { source } => {
                    self.element_address(source, args.iter().zip(&expression.operands).map(scalar).collect())
                }
                op @ (Op::Binary(_) | Op::Cast(_) | Op::ICmp(_) | Op::FCmp(_) | Op::FNeg | Op::Select) => {
                    let scalars: Vec<Scalar> = args.iter().zip(&expression.operands).map(scalar).collect();
                    let evaluator = Evaluator { layout, site, is_checked: self.is_checked };
                    evaluator.evaluate(
                        What::Instruction(op),
                        expression.flags,
                        [from.scalar(), ty.scalar()],
                        &scalars,
                    )?
                }
                _ => return Ok(None),
            };
            value.write(&mut result[lane * limbs(width)..]);
        }
        Ok(Some(result))
    }

    fn element_address(&self, mut indexed: Type, operands: Vec<Scalar>) -> Scalar {
        let (base, width) = (&operands[0], operands[0].width());
        if let Some(unknown) = operands.iter().find(|operand| !operand.is_known()) {
            return Scalar::poison(width, unknown.tag);
        }
        let (types, mut address) = (&self.module.types, base.bits.word(0));
        for (position, index) in operands[1..].iter().enumerate() {
            let index = index.bits.sext_or_trunc(64).word(0);
            let step = OffsetStep::of(types, types.sizes(), &mut indexed, position, Some(index));
            address = address.wrapping_add(match step.expect("the indices are verified") {
                OffsetStep::Field(offset) => offset,
                OffsetStep::Stride(size) => size.wrapping_mul(index),
            });
        }
        Scalar { tag: base.tag, ..Scalar::of(ApInt::new(width, (address & mask(width)).into())) }
    }
}
