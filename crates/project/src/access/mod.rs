//! What code may reach of the outside world: in a test, under a host, and when run for someone else.

pub(crate) mod confinement;
pub(crate) mod grants;
pub mod sandbox;
pub(crate) mod test_host;
