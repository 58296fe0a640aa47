//! Finds what a name such as `Account.Withdrawn` means, and compiles each way of calling it once.

use std::path::Path;

use rustc_hash::FxHashMap;
use strict_analysis::hints::near_name;
use strict_analysis::sources::{FileId, Origin, Sources};
use strict_analysis::tree::FunctionId;
use strict_analysis::types::TypeId;
use strict_analysis::{Callable, Generics, Problem, Receiver};
use strict_driver::Runner;
use strict_project::report::problems::Problems;
use strict_workspace::{Part, library_files};

use crate::Error;
use crate::schema::Schema;

type Compiled<'a> = Result<FunctionId, Vec<Problem<'a>>>;

pub(crate) struct Overload<'a> {
    pub callable: Callable<'a>,
    /// By the receiver and the number of arguments. Failures are kept too, or each attempt would take more memory.
    compiled: Vec<((Receiver, usize), Compiled<'a>)>,
}

/// The names that have been called.
#[derive(Default)]
pub(crate) struct Methods<'a> {
    positions: FxHashMap<Box<str>, usize>,
    found: Vec<Result<Vec<Overload<'a>>, String>>,
}

impl<'a> Methods<'a> {
    /// There is at least one.
    #[inline]
    pub fn overloads(
        &mut self,
        name: &str,
        project: &Part,
        runner: &mut Runner<'a>,
    ) -> Result<&mut [Overload<'a>], Error> {
        let position = match self.positions.get(name) {
            Some(&known) => known,
            None => self.add(name, project, runner)?,
        };
        self.found[position].as_deref_mut().map_err(|reason| Error::UnknownName(reason.clone()))
    }

    #[cold]
    fn add(&mut self, name: &str, project: &Part, runner: &mut Runner<'a>) -> Result<usize, Error> {
        match find(name, project, runner) {
            // Reading types takes memory for good, so only such a name is kept when it is wrong.
            Err(reason) if !name.contains('(') => return Err(Error::UnknownName(reason)),
            found => self.found.push(found),
        }
        self.positions.insert(name.into(), self.found.len() - 1);
        Ok(self.found.len() - 1)
    }
}

fn find<'a>(name: &str, project: &Part, runner: &mut Runner<'a>) -> Result<Vec<Overload<'a>>, String> {
    let (owner, method) = name.rsplit_once('.').ok_or_else(|| format!("write `{name}` as `Type.Method`"))?;
    let (type_name, type_arguments) = split_brackets(owner);
    let (title, parameters) = if method.starts_with("to ") { (method, None) } else { split_brackets(method) };
    let (file, program) = (file_named(type_name, project)?, runner.program());
    // The library sees only itself.
    let is_own = project.files.source(file).origin == Origin::Project;
    let reader = project.covered.first().copied().filter(|_| !is_own).unwrap_or(file);
    let (mut generics, within) = (Generics::default(), |reason| format!("in `{name}`: {reason}"));
    if let Some(written) = type_arguments {
        let arguments = program.hosted_types(reader, written).map_err(within)?;
        generics.owner = Some(program.hosted_instance(file, &arguments).map_err(within)?);
    }
    if let Some(written) = parameters {
        generics.parameters = program.hosted_types(reader, written).map_err(within)?;
    }
    let found = program.callables(file, title, &generics);
    let found =
        found.map_err(|similar| hinted(format!("`{type_name}` has no method or constant `{title}`"), similar))?;
    if found.iter().all(|callable| callable.parameters.is_none()) {
        let headers = found.iter().map(|callable| callable.header).collect::<Vec<_>>().join("` or `");
        let rule = "write the arguments of a generic type and the types of generic parameters, and no others";
        let example = "as in `Stack(Text).Method` and `Type.Method(Texts)`";
        return Err(format!("`{name}` does not fit `{headers}`; {rule}, {example}"));
    }
    let typed = found.into_iter().filter(|callable| callable.parameters.is_some());
    Ok(typed.map(|callable| Overload { callable, compiled: Vec::new() }).collect())
}

/// `Stack(Text)` gives `Stack` and `Text`.
fn split_brackets(name: &str) -> (&str, Option<&str>) {
    let parts = name.strip_suffix(')').and_then(|open| open.split_once('('));
    parts.map_or((name, None), |(head, inside)| (head, Some(inside)))
}

fn hinted(message: String, hint: Option<String>) -> String {
    message + &hint.map(|hint| format!("; {hint}")).unwrap_or_default()
}

fn file_named(type_name: &str, project: &Part) -> Result<FileId, String> {
    match files_named(type_name, project)[..] {
        [only] => Ok(only),
        [] => {
            let names = project.covered.iter().map(|&file| project.files.source(file).name);
            Err(hinted(format!("there is no type `{type_name}`"), near_name(type_name, names)))
        }
        ref several => {
            let paths: Vec<_> = several.iter().map(|&file| project.files.source(file).path).collect();
            Err(format!("`{type_name}` may mean {}; put its folder before it", paths.join(" or ")))
        }
    }
}

/// The project's file at just that path, else its files whose paths end so, else the library's.
fn files_named(type_name: &str, project: &Part) -> Vec<FileId> {
    let (sources, wanted) = (&project.files, format!("{type_name}.strict"));
    let path = |file: &FileId| Path::new(sources.source(*file).path);
    let found: Vec<_> = project.covered.iter().copied().filter(|file| path(file).ends_with(&wanted)).collect();
    match found.iter().find(|file| path(file) == Path::new(&wanted)) {
        Some(&exact) => vec![exact],
        None if found.is_empty() => library_files().filter(|file| path(file).ends_with(&wanted)).collect(),
        None => found,
    }
}

impl<'a> Overload<'a> {
    #[inline]
    pub fn parameters(&self) -> &[(&'a str, TypeId)] {
        self.callable.parameters.as_deref().unwrap_or_default()
    }

    #[inline]
    pub fn takes(&self, arguments: usize) -> bool {
        (self.callable.required..=self.parameters().len()).contains(&arguments)
    }

    /// The loaded function that makes the call. The schema then knows the types of all that it takes.
    #[inline]
    pub fn function(
        &mut self,
        form: (Receiver, usize),
        (project, schema): (&Part, &mut Schema),
        runner: &mut Runner<'a>,
    ) -> Result<FunctionId, Error> {
        let position = self.compiled.iter().position(|(known, _)| *known == form);
        let position = position.unwrap_or_else(|| self.compile(form, project, schema, runner));
        self.compiled[position]
            .1
            .as_ref()
            .copied()
            .map_err(|problems| Error::of_report(Problems::report(problems, &project.files, "")))
    }

    #[cold]
    fn compile(
        &mut self,
        form: (Receiver, usize),
        project: &Part,
        schema: &mut Schema,
        runner: &mut Runner<'a>,
    ) -> usize {
        let (receiver, arguments) = form;
        let function = runner.program().hosted_call(&self.callable, receiver, arguments);
        let receiver = (receiver != Receiver::DefaultInstance).then_some(self.callable.owner);
        let types = self.parameters()[..arguments].iter().map(|&(_, ty)| ty).chain(receiver);
        let loaded = runner.load_or_explain(function).and_then(|()| schema.learn(types, project, runner));
        self.compiled.push((form, loaded.map(|()| function)));
        self.compiled.len() - 1
    }
}
