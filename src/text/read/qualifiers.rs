//! Linkage, visibility and the other words that go before a global's type.

use super::*;
use crate::text::suggesting;

impl Reader<'_> {
    #[inline]
    pub(in crate::text) fn qualify(&mut self, qualifier: Qualifier, at: u32) {
        self.qualifiers.push((qualifier, at));
    }

    /// `thread_local(model)` or `riscv_vls_cc(bits)`.
    pub(in crate::text) fn qualify_with(&mut self, qualifier: Qualifier, argument: Span, at: u32) {
        let word = self.lossy(argument);
        let refined = match qualifier {
            Qualifier::ThreadLocal(_) => TlsModel::from_name(&word)
                .filter(|&model| model != TlsModel::GeneralDynamic)
                .map(Qualifier::ThreadLocal),
            Qualifier::Convention(CallingConv::RISCV_VLS) => {
                let bits = word.parse().ok().filter(|bits: &u32| bits.is_power_of_two() && (32..=65536).contains(bits));
                bits.map(|bits| Qualifier::Convention(CallingConv(CallingConv::RISCV_VLS.0 + bits.ilog2() - 7)))
            }
            _ => None,
        };
        if refined.is_none() {
            let error = Diagnostic::error(argument, format!("`{}` cannot take `{word}`", self.spelling(at)));
            self.report(suggesting(error, &word, TlsModel::ALL[1..].iter().map(|model| model.name())));
        }
        self.qualify(refined.unwrap_or(qualifier), at);
    }

    pub(in crate::text) fn numbered_convention(&mut self, number: u64, at: u32) {
        let number = self.small_count(number, at);
        self.qualify(Qualifier::Convention(CallingConv(number)), at);
    }

    /// Whether a linkage that makes a variable a declaration is pending.
    pub(super) fn is_marked_external(&self) -> bool {
        self.qualifiers
            .iter()
            .any(|(word, _)| matches!(word, Qualifier::Linkage(Linkage::External | Linkage::ExternWeak)))
    }

    /// Gives the pending qualifiers to the global that is being read.
    pub(super) fn apply_qualifiers(&mut self) {
        let mut qualifiers = std::mem::take(&mut self.qualifiers);
        for (index, &(qualifier, at)) in qualifiers.iter().enumerate() {
            let same_kind =
                |(other, _): &&(Qualifier, u32)| std::mem::discriminant(other) == std::mem::discriminant(&qualifier);
            if let Some(&(_, first)) = qualifiers[..index].iter().find(same_kind) {
                let message =
                    format!("`{}` cannot be used together with `{}`", self.spelling(at), self.spelling(first));
                self.error(at, message);
                break;
            } else if !apply(self.current(), qualifier) {
                let what = self.current().kind.noun();
                self.error(at, format!("{what} cannot be marked `{}`", self.spelling(at)));
            }
        }
        qualifiers.clear();
        self.qualifiers = qualifiers;
    }
}

/// Returns false if no global of this kind takes the qualifier.
fn apply(global: &mut Global, qualifier: Qualifier) -> bool {
    match (qualifier, &mut global.kind) {
        (Qualifier::Linkage(linkage), _) => global.linkage = linkage,
        (Qualifier::Visibility(visibility), _) => global.visibility = visibility,
        (Qualifier::Dll(storage), _) => global.dll_storage = Some(storage),
        (Qualifier::DsoLocal(local), _) => global.dso_local = local,
        (Qualifier::UnnamedAddr(promise), _) => global.unnamed_addr = Some(promise),
        (Qualifier::Space(space), GlobalKind::Variable(_) | GlobalKind::Function(_)) => global.address_space = space,
        (Qualifier::Convention(conv), GlobalKind::Function(signature)) => signature.conv = conv,
        (Qualifier::ThreadLocal(_), GlobalKind::Function(_)) => return false,
        (Qualifier::ThreadLocal(model), _) => global.thread_local = Some(model),
        (Qualifier::ExternallyInitialized, GlobalKind::Variable(variable)) => variable.externally_initialized = true,
        _ => return false,
    }
    true
}
