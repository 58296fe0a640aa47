//! Lists what files declare, from their outlines alone.

use bumpalo::Bump;
use strict_analysis::Program;
use strict_analysis::index::Nature;
use strict_analysis::sources::{FileId, Sources};
use strict_syntax::Span;
use strict_syntax::ast::MemberKind;
use strict_workspace::Files;

use crate::{Kind, Navigator, Place};

#[derive(Clone, Debug)]
pub struct Symbol {
    pub name: String,
    pub kind: Kind,
    /// The type that declares it. Empty for a type.
    pub owner: String,
    /// The line that declares it. Empty for a type.
    pub declaration: String,
    /// Of the name.
    pub place: Place,
    pub whole: Span,
}

impl Navigator<'_> {
    /// The file's type, then its members and methods.
    pub fn symbols(&self) -> Vec<Symbol> {
        symbols_of(self.files, self.file, &Bump::new(), |_| true)
    }
}

impl Symbol {
    /// The project's symbols whose names the query abbreviates. The best come first.
    pub fn search(files: &Files, query: &str) -> Vec<Symbol> {
        let (query, mut arena, mut found) = (query.to_ascii_lowercase(), Bump::new(), Vec::new());
        for file in files.project_files() {
            found.extend(symbols_of(files, file, &arena, |name| abbreviates(&query, name)));
            arena.reset();
        }
        found.sort_by_cached_key(|symbol| {
            let start = symbol.name.to_ascii_lowercase().find(&query).unwrap_or(usize::MAX);
            (start, symbol.name.len(), files.source(symbol.place.file).path, symbol.place.span)
        });
        found
    }
}

/// Whether the name holds the typed letters in order, whatever their case.
pub fn abbreviates(typed: &str, name: &str) -> bool {
    let mut letters = name.chars();
    typed.chars().all(|wanted| letters.any(|letter| letter.eq_ignore_ascii_case(&wanted)))
}

fn symbols_of(files: &Files, file: FileId, arena: &Bump, is_wanted: impl Fn(&str) -> bool) -> Vec<Symbol> {
    let mut program = Program::new(files, arena);
    let (source, outline) = (program.source(file), program.outline(file));
    let mut symbols = Vec::new();
    let mut add = |name: &str, kind, owner: &str, [span, line, whole]: [Span; 3]| {
        if is_wanted(name) {
            let (declaration, place) = (line.text(source.text).into(), Place { file, span });
            symbols.push(Symbol { name: name.into(), kind, owner: owner.into(), declaration, place, whole });
        }
    };
    let whole = Span::of(0..source.text.len());
    add(source.name, program.nature(file).into(), "", [Span::default(), Span::default(), whole]);
    for member in outline.members {
        let kind = if member.kind == MemberKind::Constant { Kind::Constant } else { Kind::Member };
        add(member.declaration.name.text, kind, source.name, [member.declaration.name.span, member.span, member.span]);
    }
    for (method, place) in outline.methods.iter().zip(program.method_places(file)) {
        add(place.name, Kind::Method, source.name, [method.name.span, method.header, method.span]);
    }
    symbols
}

impl From<Nature> for Kind {
    fn from(nature: Nature) -> Kind {
        match nature {
            Nature::Record => Kind::Type,
            Nature::Trait => Kind::Trait,
            Nature::Constants => Kind::Enum,
        }
    }
}
