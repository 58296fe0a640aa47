//! The protocol's revisions. The older ones open with `initialize`; in the newest, each request names its own.

use serde_json::{Value, json};

use crate::answer::shortened;

/// The newest first. Those with a handshake differ in nothing that an older client would not pass over.
pub(crate) const VERSIONS: &[&str] =
    &["2026-07-28", "2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05", "2024-10-07"];
const WITH_HANDSHAKE: &[&str] = VERSIONS.split_at(1).1;
const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";
const CAPABILITIES_KEY: &str = "io.modelcontextprotocol/clientCapabilities";
/// The tools change only with the binary.
const CACHE_MILLISECONDS: u32 = 3_600_000;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Revision {
    #[default]
    Handshake,
    Stateless,
}

pub(crate) enum Mismatch {
    Malformed(String),
    Unsupported(String),
}

impl Revision {
    pub fn of_request(method: &str, parameters: &Value) -> Result<Revision, Mismatch> {
        let (version, capabilities) = (&parameters["_meta"][VERSION_KEY], &parameters["_meta"][CAPABILITIES_KEY]);
        if version.is_null() && capabilities.is_null() && method != "server/discover" {
            return Ok(Revision::Handshake);
        }
        let lacks = |key: &str, form: &str| Mismatch::Malformed(format!("`_meta` must have `{key}`, as {form}"));
        match version.as_str() {
            None => Err(lacks(VERSION_KEY, "a string")),
            Some(version) if !VERSIONS.contains(&version) => Err(Mismatch::Unsupported(shortened(version, 100))),
            Some(version) if WITH_HANDSHAKE.contains(&version) && method != "server/discover" => {
                Ok(Revision::Handshake)
            }
            Some(_) if !capabilities.is_object() => Err(lacks(CAPABILITIES_KEY, "an object")),
            Some(_) => Ok(Revision::Stateless),
        }
    }

    /// Adds what each result of this revision has.
    pub fn completed(self, mut result: Value) -> Value {
        if self == Revision::Stateless {
            result["resultType"] = "complete".into();
            result["_meta"]["io.modelcontextprotocol/serverInfo"] = server_info();
        }
        result
    }

    /// For a result that is the same for all users and projects.
    pub fn cacheable(self, mut result: Value) -> Value {
        if self == Revision::Stateless {
            result["ttlMs"] = CACHE_MILLISECONDS.into();
            result["cacheScope"] = "public".into();
        }
        result
    }
}

/// The version that `initialize` answers with.
pub(crate) fn agreed(wanted: &str) -> &str {
    if WITH_HANDSHAKE.contains(&wanted) { wanted } else { WITH_HANDSHAKE[0] }
}

pub(crate) fn server_info() -> Value {
    json!({ "name": "strict", "title": "Strict", "version": env!("CARGO_PKG_VERSION") })
}
