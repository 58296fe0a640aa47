//! Finds values for a new test with the generators of properties, and real types for the traits among them.

use bumpalo::Bump;
use rustc_hash::FxHashMap;
use strict_analysis::Subject;
use strict_analysis::sources::{FileId, Lookup, Reach, Sources};
use strict_driver::Runner;
use strict_project::access::sandbox;
use strict_syntax::Span;
use strict_syntax::lexer::{Lexer, TokenKind};
use strict_testing::mutation::{Example, example_call};
use strict_workspace::Files;

/// A call of the method. One that `is_new` is preferred.
pub(super) fn generated_call(
    files: &Files,
    file: FileId,
    method: u32,
    is_new: &dyn Fn(&str) -> bool,
) -> Option<String> {
    let arena = Bump::new();
    let mut runner = Runner::for_tests(files, &arena, sandbox::for_file(files, file));
    let function = runner.program().plain_function(file, Subject::Method(method));
    if let Some(example) = example_call(&mut runner, function, &|example| !example.has_mocks && is_new(&example.call)) {
        return Some(example.call);
    }
    let call = example_call(&mut runner, function, &|example| example.has_mocks)?.call;
    let implementations = implementations(files, &mut runner, file);
    let (mut real, mut copied, mut instances) = (String::new(), 0, FxHashMap::default());
    let tokens: Vec<_> = Lexer::new(&call, Span::of(0..call.len())).collect();
    for four in tokens.array_windows::<4>() {
        let [name, .., close] = four;
        let name_text = name.span.text(&call);
        let is_mock =
            four.map(|token| token.kind) == [TokenKind::Name, TokenKind::Open, TokenKind::Number, TokenKind::Close];
        let Some(types) = implementations.get(name_text).filter(|_| is_mock) else { continue };
        let instance = instances.entry(name_text).or_insert_with(|| instance_of_any(&mut runner, types));
        real.extend([&call[copied..name.span.start as usize], instance.as_ref()?]);
        copied = close.span.end as usize;
    }
    (copied > 0).then(|| real + &call[copied..])
}

/// For the name of each trait, the types that implement it, those with the fewest members first.
fn implementations<'f>(files: &'f Files, runner: &mut Runner, from: FileId) -> FxHashMap<&'f str, Vec<FileId>> {
    let goes_by_its_name = |&file: &FileId| {
        let mut lookups =
            [Reach::Near, Reach::Far].into_iter().map(|reach| files.find_type(from, files.name(file), reach));
        lookups.find(|lookup| *lookup != Lookup::Missing) == Some(Lookup::Found(file))
    };
    let mut types = files.project_files();
    types.retain(goes_by_its_name);
    types.sort_by_cached_key(|&file| (runner.program().composition(file).stored_members.len(), files.shown(file)));
    let mut implementations = FxHashMap::<_, Vec<_>>::default();
    for file in types {
        for implemented in runner.program().composition(file).traits.into_iter().filter(goes_by_its_name) {
            implementations.entry(files.name(implemented)).or_default().push(file);
        }
    }
    implementations
}

/// An instance of the first of the types that can do without a trait.
fn instance_of_any(runner: &mut Runner, types: &[FileId]) -> Option<String> {
    types.iter().find_map(|&file| {
        runner.program().outline(file).methods.first()?;
        let function = runner.program().plain_function(file, Subject::Method(0));
        let Example { instance, .. } = example_call(runner, function, &|example| !example.has_mocks)?;
        Some(instance)
    })
}
