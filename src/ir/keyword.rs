//! Enums whose variants are spelled by one word each.

/// Defines an enum with `ALL`, `name`, `push_to` and `from_name`, from a list of `Variant = "spelling"`.
macro_rules! keywords {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident = $word:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum $name {
            $(#[doc = concat!("`", $word, "`")] $(#[$variant_doc])* $variant,)*
        }

        #[allow(dead_code, reason = "not every enum is both parsed and listed")]
        impl $name {
            /// Every variant, in declaration order.
            pub const ALL: &'static [Self] = &[$(Self::$variant,)*];

            /// The spelling in text.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)*
                }
            }

            /// Appends the spelling to `out`.
            #[inline]
            pub(crate) fn push_to(self, out: &mut Vec<u8>) {
                use $crate::buffer::{STRIDE, push_prefix};
                const PADDED: &[&str] = &[$(concat!($word, "                "),)*];
                let padded = PADDED[self as usize];
                push_prefix(out, padded.as_bytes(), padded.len() - STRIDE);
            }

            /// The variant with this spelling.
            pub fn from_name(word: &str) -> Option<Self> {
                match word {
                    $($word => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

pub(crate) use keywords;
