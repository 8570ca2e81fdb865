//! The names that a builder gives to what it makes. Each knows its maker, so using one elsewhere is an error.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::ir;

/// One builder, or one open body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Owner(u64);

impl Owner {
    /// Of what a call that was a misuse returned.
    pub const BROKEN: Owner = Owner(0);
    /// Of what was read from a module that is not being changed.
    pub const READER: Owner = Owner(1);

    pub fn new() -> Owner {
        static NEXT: AtomicU64 = AtomicU64::new(2);
        Owner(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// A variable, function or alias of one [`Builder`](super::Builder).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GlobalRef(pub(super) Owner, pub(super) ir::GlobalId);

/// A function of one [`Builder`](super::Builder).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FunctionRef(pub(super) GlobalRef);

impl From<FunctionRef> for GlobalRef {
    fn from(function: FunctionRef) -> GlobalRef {
        function.0
    }
}

/// A parameter, a constant or an instruction of one [`Body`](super::Body).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value(pub(super) Owner, pub(super) ir::Value);

/// A block of one [`Body`](super::Body).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label(pub(super) Owner, pub(super) ir::Block);

/// What a call returns after a misuse, so that its caller can go on to the end and get the error there.
pub(super) trait Broken {
    fn broken() -> Self;
}

impl Broken for () {
    fn broken() {}
}

impl Broken for GlobalRef {
    fn broken() -> GlobalRef {
        GlobalRef(Owner::BROKEN, ir::GlobalId::from_u32(0))
    }
}

impl Broken for FunctionRef {
    fn broken() -> FunctionRef {
        FunctionRef(GlobalRef::broken())
    }
}

impl Broken for Value {
    fn broken() -> Value {
        Value(Owner::BROKEN, ir::Value::param(0))
    }
}

impl Broken for Label {
    fn broken() -> Label {
        Label(Owner::BROKEN, ir::Block::from_u32(0))
    }
}

/// A caller that expects a result may unwrap it.
impl<T: Broken> Broken for Option<T> {
    fn broken() -> Option<T> {
        Some(T::broken())
    }
}
