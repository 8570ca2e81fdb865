//! `-internalize`

use hashbrown::HashSet;

use super::{Choice, Origin, Resolver, appending};
use crate::ir::*;

impl Resolver<'_> {
    /// Makes this input's definitions internal, but for those that something outside the IR may need.
    pub(super) fn internalize(&mut self) {
        let module = &self.input.module;
        let lists = self.out.by_name.get(&b"llvm.used"[..]).into_iter().flat_map(|&list| &self.out.slots[list].parts);
        let used = lists.flat_map(|&(list, _)| {
            let module = &self.inputs[list.input].module;
            let ids =
                appending::elements(module, list.id).filter_map(|(_, element)| module.constants.first_global(element?));
            ids.map(move |id| Origin { id, ..list })
        });
        let used: HashSet<usize> = used.filter_map(|origin| self.out.slot_of(origin)).collect();
        let own = module.order.iter().filter(|&&id| self.out.has_won(self.origin(id)));
        let own: Vec<(GlobalId, usize)> =
            own.filter_map(|&id| Some((id, self.out.slot_of(self.origin(id))?))).collect();
        let must_stay =
            |&(id, slot): &(GlobalId, usize)| used.contains(&slot) || module.must_stay_visible(module.global(id));
        let shared: HashSet<Symbol> =
            own.iter().filter(|own| must_stay(own)).filter_map(|own| module.global(own.0).comdat).collect();
        for &(id, slot) in own.iter().filter(|own| !must_stay(own)) {
            let global = module.global(id);
            if global.comdat.is_some_and(|comdat| shared.contains(&comdat)) {
                continue;
            }
            if let Some(name) = global.comdat.filter(|_| self.choice(id) != Some(Choice::Both)) {
                self.out.comdats.forget(module, name)
            }
            self.public_name(id).map(|name| self.out.by_name.remove(name));
            let slot = &mut self.out.slots[slot];
            (slot.visibility, slot.keeps_comdat) = (Visibility::Default, false);
            if !slot.linkage.is_local() {
                slot.linkage = Linkage::Internal;
            }
        }
    }
}
