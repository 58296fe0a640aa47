//! Who calls a method without a result. A call shows that its lines are meant as code, and none that they are not.

use strict_syntax::Span;
use strict_syntax::ast::{Body, Expression};

use crate::checked::Problem;
use crate::declarations::File;
use crate::functions::Key;
use crate::program::Program;
use crate::sections::sorting::is_named;
use crate::sources::{FileId, Lookup, Origin, Reach};
use crate::tree::FunctionId;
use crate::walk::{bare_name, parts_in, parts_of};

impl<'a> Program<'a> {
    /// What is wrong with the function's calls of methods that hold tests alone, and of `Parsed` and `Usage`.
    pub(crate) fn problems_of_calls(&mut self, uses: &[FunctionId], problems: &mut Vec<Problem<'a>>) {
        for &used in uses {
            if let key @ (Key::Parsed(_) | Key::Usage(_)) = self.functions.key(used) {
                problems.extend_from_slice(self.problems_of(key));
            }
            if let Key::Method(key) = self.functions.key(used)
                && let Some(file) = self.file_of(key.owner).filter(|file| file.source.origin == Origin::Project)
                && file.method(key.method).result.is_none()
                && self.section(file, key.method).is_some_and(|it| it.holds_tests_alone && it.needs_review)
            {
                problems.extend_from_slice(self.problems_of(Key::Review(file.id, key.method)));
            }
        }
    }

    /// Whether code anywhere in the project calls the method. Slow tests have no sandbox, so before any lines run as
    /// such, it has to be clear that they are no code, whichever files are being tested.
    pub(crate) fn is_called(&mut self, home: &'a File<'a>, method: u32) -> bool {
        self.files_around(home).into_iter().any(|file| self.is_called_in(file, home, method))
    }

    /// Whether another method, in its tests or its code, may call this one. Judged by names alone.
    pub(crate) fn is_named_by_others(&mut self, home: &'a File<'a>, method: u32) -> bool {
        self.is_named_in(home.id, home, method)
            || self.is_asked_for_by_trait(home, home.method(method).name.text)
            || self.files_around(home).into_iter().any(|file| self.is_named_in(file, home, method))
    }

    fn is_named_in(&mut self, file: FileId, home: &'a File<'a>, method: u32) -> bool {
        if self.sources.source(file).origin != Origin::Project {
            return false;
        }
        let (file, name) = (self.file(file), home.method(method).name.text);
        // A file with a method of that name means its own by the bare name.
        let means_own = file.id != home.id && self.declared(file, name).method.is_some();
        let is_call = |part: &Expression| is_named(part, name) && !(means_own && bare_name(part).is_some());
        let mut others = (0..file.methods.len() as u32).filter(|&index| (file.id, index) != (home.id, method));
        others.any(|index| {
            let caller = self.whole_method(file, index);
            match caller.body {
                _ if !file.text(caller.span).contains(name) => false,
                Body::Expression(value) => parts_of(value).any(is_call),
                _ => parts_in(self.lines(file, index)).any(is_call),
            }
        })
    }

    /// The file, and all that it can name.
    fn files_around(&mut self, home: &'a File<'a>) -> Vec<FileId> {
        let mut files = vec![home.id];
        for name in self.sources.type_names(home.id) {
            for reach in [Reach::Near, Reach::Far] {
                match self.sources.find_type(home.id, name, reach) {
                    Lookup::Found(file) => files.push(file),
                    Lookup::Ambiguous(all) => files.extend(all),
                    Lookup::Missing => {}
                }
            }
        }
        files.sort_unstable();
        files.dedup();
        files
    }

    fn is_called_in(&mut self, file: FileId, home: &'a File<'a>, method: u32) -> bool {
        if self.sources.source(file).origin != Origin::Project {
            return false;
        }
        let (file, name) = (self.file(file), home.method(method).name.text);
        let owner = self.own_type(file);
        (0..file.methods.len() as u32).any(|index| {
            let caller = self.whole_method(file, index);
            if !file.text(Span { start: caller.name.span.end, ..caller.span }).contains(name) {
                return false;
            }
            // What a template calls depends on its types.
            if self.is_template(owner, index) {
                return true;
            }
            let function = self.plain_method(owner, index);
            let uses = self.check(function).map_or(&[][..], |checked| checked.function.uses);
            uses.iter().any(|&used| self.method_in(home.id, used) == Some(method))
        }) || (file.id == home.id && self.is_asked_for_by_trait(home, name))
    }

    fn is_asked_for_by_trait(&mut self, file: &'a File<'a>, name: &'a str) -> bool {
        let owner = self.own_type(file);
        self.members(owner).traits.iter().any(|&ty| self.own_methods(ty, name).is_some())
    }
}
