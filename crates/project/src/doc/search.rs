//! Finds what `Type`, `Type.Method` or a method's name alone refers to.

use bumpalo::Bump;
use strict_analysis::Program;
use strict_analysis::hints::{foreign_method, near_name};
use strict_analysis::sources::{FileId, Lookup, Reach, Sources};

use super::{Reference, TypeDoc};

#[derive(Debug, thiserror::Error)]
#[error("{message}; {hint}")]
pub struct NotFound {
    message: String,
    hint: String,
}

impl Reference {
    /// Each type that has what the query names, with only that in it. There is at least one.
    pub fn find(&self, query: &str) -> Result<Vec<TypeDoc>, NotFound> {
        let (type_name, part) = query.split_once('.').map_or((query, None), |(ty, part)| (ty, Some(part)));
        // `List(Number)` is documented as List.
        let type_name = type_name.split_once('(').map_or(type_name, |(generic, _)| generic);
        let here = self.files.add_unsaved("Query", "<query>", "");
        let mut files = self.files_named(here, type_name);
        if files.is_empty() && type_name.strip_suffix('s').is_some_and(|one| !self.files_named(here, one).is_empty()) {
            files.extend(self.files.base_type("List"));
        }
        let arena = Bump::new();
        let mut program = Program::new(&self.files, &arena);
        let mut describe = |file| TypeDoc::of(&self.files, &mut program, file);
        let mut types: Vec<_> = files.into_iter().map(&mut describe).collect();
        let Some(first) = types.first() else {
            let found = if part.is_none() { with_only(&self.types(), query) } else { Vec::new() };
            let what = if part.is_none() { "type or method" } else { "type" };
            let missing = || NotFound::new(format!("there is no {what}"), "", type_name, self.files.type_names(here));
            return if found.is_empty() { Err(missing()) } else { Ok(found) };
        };
        let Some(part) = part else { return Ok(types.into_iter().map(TypeDoc::public).collect()) };
        let lenders: &[&str] = if first.name == "Text" { &["List", "Any"] } else { &["Any"] };
        let mut found = with_only(&types, part);
        for lender in lenders.iter().filter_map(|name| self.files.base_type(name)) {
            if found.is_empty() {
                types.push(describe(lender));
                found = with_only(&types, part);
            }
        }
        if found.is_empty() {
            let offered = types.into_iter().flat_map(|ty| ty.public().methods).map(|method| method.name);
            let offered: Vec<_> = offered.collect();
            return Err(NotFound::new(format!("{type_name} has no member or method"), type_name, part, &offered));
        }
        Ok(found)
    }

    fn files_named(&self, here: FileId, name: &str) -> Vec<FileId> {
        let lookup = match name.rsplit_once('/') {
            Some((package, name)) => self.files.find_in_package(here, package, name),
            None => match self.files.find_type(here, name, Reach::Near) {
                Lookup::Missing => self.files.find_type(here, name, Reach::Far),
                found => found,
            },
        };
        lookup.candidates().to_vec()
    }
}

/// `to` stands for all conversions.
fn with_only(types: &[TypeDoc], name: &str) -> Vec<TypeDoc> {
    let narrowed = types.iter().cloned().map(|mut ty| {
        ty.note = None;
        ty.members.retain(|member| member.name == name);
        ty.methods.retain(|method| method.name == name || method.name.split(' ').next() == Some(name));
        ty
    });
    narrowed.filter(|ty| !ty.members.is_empty() || !ty.methods.is_empty()).collect()
}

impl NotFound {
    fn new(lack: String, owner: &str, name: &str, known: &[String]) -> NotFound {
        let hint = near_name(name, known).or_else(|| foreign_method(owner, name).map(String::from));
        let hint = hint.unwrap_or_else(|| "`strict doc` lists the types, and `strict doc <Type>` its methods".into());
        NotFound { message: format!("{lack} `{name}`"), hint }
    }
}
