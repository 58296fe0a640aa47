//! The base types and the bundled packages, embedded as source text.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct File {
    /// The type that it defines.
    pub name: &'static str,
    /// Empty for a base type.
    pub package: &'static str,
    /// Such as `Strict/List.strict`.
    pub path: &'static str,
    pub text: &'static str,
}

/// The base types, sorted by name.
pub const BASE: &[File] = include!(concat!(env!("OUT_DIR"), "/base.rs"));

/// The types of all bundled packages, sorted by name.
pub const BUNDLED: &[File] = include!(concat!(env!("OUT_DIR"), "/bundled.rs"));

/// What the tests of a `Type` or `Type.Method` do not say. The language has no comments, so it stands in `notes.txt`.
pub fn notes() -> impl Iterator<Item = (&'static str, &'static str)> {
    include_str!("../notes.txt").lines().filter_map(|line| line.split_once(": "))
}

#[cfg(test)]
mod tests {
    use strict_abi::{BUILT_IN_ERRORS, Effect, Primitive};
    use strict_syntax::ast::Body;
    use strict_syntax::{parse_block, parse_outline};

    use super::*;

    #[test]
    fn files_can_be_found_by_binary_search() {
        for (files, name, path) in [(BASE, "List", "Strict/List.strict"), (BUNDLED, "Size", "Math/Size.strict")] {
            assert!(files.is_sorted_by(|left, right| left.name < right.name));
            assert_eq!(files[files.binary_search_by_key(&name, |file| file.name).unwrap()].path, path);
        }
    }

    #[test]
    fn every_line_parses() {
        let arena = bumpalo::Bump::new();
        for file in BASE.iter().chain(BUNDLED) {
            let outline = parse_outline(file.text, &arena);
            let mut trees = format!("{outline:?}");
            for method in outline.methods {
                if let Body::Block(block) = method.body {
                    trees += &format!("{:?}", parse_block(file.text, block, &arena));
                }
            }
            assert_eq!(trees.split("Diagnostic {").nth(1), None, "in {}", file.path);
        }
    }

    #[test]
    fn primitives_exist_and_are_marked_slow_when_they_are() {
        for file in BASE.iter().chain(BUNDLED) {
            let mut header = "";
            for line in file.text.lines() {
                if let Some(name) = line.strip_prefix("\tprimitive ") {
                    let primitive = Primitive::named(name).unwrap_or_else(|| panic!("{name} in {}", file.path));
                    assert_eq!(primitive.signature().effect == Effect::Slow, header.ends_with(" slow"), "{header}");
                } else if !line.starts_with('\t') {
                    header = line;
                }
            }
        }
    }

    #[test]
    fn errors_with_a_detail_have_built_in_names() {
        for file in BASE.iter().chain(BUNDLED) {
            let arguments = file.text.split("Error(\"").skip(1).filter_map(|rest| rest.split('"').next());
            for (name, _) in arguments.filter_map(|argument| argument.split_once(": ")) {
                assert!(BUILT_IN_ERRORS.contains(&name), "{name} in {}", file.path);
            }
        }
    }
}
