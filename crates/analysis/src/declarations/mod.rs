//! What files declare: types, their members and the signatures of their methods. No method body is needed here.

mod file;
mod lookup;
mod members;
pub(crate) mod precedence;
mod primitives;
mod signature;
pub(crate) mod storage;
mod type_names;

pub(crate) use file::{BodyKind, Builtin, File, FileKind, FileTable, MethodHeader};
pub(crate) use lookup::{FORWARDING_LEVELS, Found, Item};
pub(crate) use members::Members;
pub(crate) use signature::{Parameter, Signature, Wanted};
pub use type_names::capitalised;
pub(crate) use type_names::is_capitalised;
pub(crate) use type_names::{Named, Template, TypeScope, Unresolved};
