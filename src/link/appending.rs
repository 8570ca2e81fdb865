//! Arrays with `appending` linkage, such as `@llvm.global_ctors`, whose elements come from every input.

use super::ids::Ids;
use super::types::Shapes;
use super::{Input, Origin};
use crate::diagnostic::Diagnostic;
use crate::ir::*;

/// Whether `id` lists constructors or destructors: a priority, a function, and since LLVM 3.5 the global it is for.
fn lists_constructors(module: &Module, id: GlobalId) -> bool {
    matches!(module.name_of(module.global(id)), Some(b"llvm.global_ctors" | b"llvm.global_dtors"))
}

fn value(module: &Module, id: GlobalId) -> Option<Const> {
    module.global(id).constants().next()
}

/// Each index of the array `id`, with its element if that can name a global.
pub fn elements(module: &Module, id: GlobalId) -> impl Iterator<Item = (u64, Option<Const>)> {
    let parts = value(module, id).map_or(&[][..], |value| module.constants.get(value).parts());
    let count = module.types.as_array(module.global(id).value_type).map_or(0, |(_, len)| len);
    (0..count.min(MAX_ELEMENTS)).map(|index| (index, parts.get(index as usize).copied()))
}

/// A `zeroinitializer` can stand for more elements than there is memory for.
const MAX_ELEMENTS: u64 = 1 << 24;

/// The global that an element of `id` is the constructor of.
pub fn key(module: &Module, id: GlobalId, element: Const) -> Option<GlobalId> {
    let &key = module.constants.get(element).parts().get(2).filter(|_| lists_constructors(module, id))?;
    module.constants.first_global(key)
}

/// Why `new` cannot be appended to `old`.
pub fn clash(inputs: &[Input], shapes: &mut Shapes, old: Origin, new: Origin) -> Option<Diagnostic> {
    let [first, second] = [old, new].map(|origin| origin.global(inputs));
    let module = |origin: Origin| &inputs[origin.input].module;
    let array = |origin: Origin| module(origin).types.as_array(origin.global(inputs).value_type);
    let mut element = |origin: Origin| array(origin).map(|(element, _)| shapes.of(inputs, origin.input, element));
    let section = |origin: Origin| origin.global(inputs).section.map(|name| module(origin).symbols.get(name));
    let is_constant = |global: &Global| matches!(&global.kind, GlobalKind::Variable(variable) if variable.constant);
    let differences = [
        (first.linkage != second.linkage, "linkage"),
        (element(old) != element(new) && !lists_constructors(module(new), new.id), "the type of the elements"),
        (is_constant(first) != is_constant(second), "being constant"),
        (first.align != second.align, "alignment"),
        (first.visibility != second.visibility, "visibility"),
        (first.unnamed_addr != second.unnamed_addr, "`unnamed_addr`"),
        (section(old) != section(new), "section"),
        (first.address_space != second.address_space, "address space"),
    ];
    let (_, what) = differences.into_iter().find(|&(differs, _)| differs)?;
    let message = format!("`{}` cannot be appended to the other one, since they differ in {what}", new.text(inputs));
    Some(Diagnostic::error(new.span(inputs), message).related(old.span(inputs), "the other one"))
}

/// An error for an array that is too long to be joined.
pub fn too_long(inputs: &[Input], part: Origin) -> Option<Diagnostic> {
    let (_, len) = inputs[part.input].module.types.as_array(part.global(inputs).value_type)?;
    let message = || format!("this `appending` array is longer than the limit of {MAX_ELEMENTS} elements");
    (len > MAX_ELEMENTS).then(|| Diagnostic::error(part.span(inputs), message()))
}

/// Copies the elements of the array `id` that are at `indices`.
pub fn import(import: &mut Importer<Ids>, from: &Module, to: &Module, id: GlobalId, indices: &[u64]) -> Vec<Const> {
    let Some(whole) = value(from, id) else { return Vec::new() };
    let parts = from.constants.get(whole).parts();
    let element = |&index: &u64| {
        let element = match parts.get(index as usize) {
            Some(&part) => import.constant(part),
            None => {
                let whole = import.constant(whole);
                import.to.element(&to.types, whole, index).expect("an array has an element at each index")
            }
        };
        if !lists_constructors(from, id) {
            return element;
        }
        let count = to.types.element_count(import.to.type_of(element)).unwrap_or(0);
        let mut fields: Vec<Const> =
            (0..count).filter_map(|field| import.to.element(&to.types, element, field)).collect();
        fields.resize(3, import.to.zero(Type::PTR));
        let ty = to.types.structure(&fields.iter().map(|&field| import.to.type_of(field)).collect::<Vec<_>>());
        import.to.aggregate(ty, &fields)
    };
    indices.iter().map(element).collect()
}
