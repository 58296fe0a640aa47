//! Finds what a name such as `Account.Withdrawn` means, and compiles each way of calling it once.

use std::path::Path;

use strict_analysis::hints::near_name;
use strict_analysis::sources::FileId;
use strict_analysis::tree::FunctionId;
use strict_analysis::types::TypeId;
use strict_analysis::{Callable, Problem, Receiver};
use strict_project::Hosted;
use strict_testing::Runner;

use crate::Error;
use crate::schema::Schema;

type Compiled<'a> = Result<FunctionId, Vec<Problem<'a>>>;

pub(crate) struct Overload<'a> {
    pub callable: Callable<'a>,
    /// By the receiver and the number of arguments. Failures are kept too, or each attempt would take more memory.
    compiled: Vec<((Receiver, usize), Compiled<'a>)>,
}

/// Those that are not generic, of which there is at least one.
pub(crate) fn overloads<'a>(name: &str, project: &Hosted, runner: &mut Runner<'a>) -> Result<Vec<Overload<'a>>, Error> {
    let unknown = |message: String, similar: Option<String>| {
        Error::UnknownName(message + &similar.map(|similar| format!("; {similar}")).unwrap_or_default())
    };
    let (type_name, title) =
        name.rsplit_once('.').ok_or_else(|| unknown(format!("write `{name}` as `Type.Method`"), None))?;
    let file = match files_named(type_name, project)[..] {
        [only] => only,
        [] => {
            let names = project.files().iter().map(|&file| project.sources().source(file).name);
            return Err(unknown(format!("there is no type `{type_name}`"), near_name(type_name, names)));
        }
        ref several => {
            let paths: Vec<_> = several.iter().map(|&file| project.sources().source(file).path).collect();
            return Err(unknown(
                format!("`{type_name}` may mean {}; put its folder before it", paths.join(" or ")),
                None,
            ));
        }
    };
    let found = runner.program().callables(file, title);
    let mut found =
        found.map_err(|similar| unknown(format!("`{type_name}` has no method or constant `{title}`"), similar))?;
    found.retain(|callable| callable.parameters.is_some());
    if found.is_empty() {
        return Err(unknown(
            format!("`{name}` is generic; call it from a method whose parameters have exact types"),
            None,
        ));
    }
    Ok(found.into_iter().map(|callable| Overload { callable, compiled: Vec::new() }).collect())
}

/// The project's file at just that path, else its files whose paths end so, else the library's.
fn files_named(type_name: &str, project: &Hosted) -> Vec<FileId> {
    let (sources, wanted) = (project.sources(), format!("{type_name}.strict"));
    let path = |file: &FileId| Path::new(sources.source(*file).path);
    let found: Vec<_> = project.files().iter().copied().filter(|file| path(file).ends_with(&wanted)).collect();
    match found.iter().find(|file| path(file) == Path::new(&wanted)) {
        Some(&exact) => vec![exact],
        None if found.is_empty() => project.library_files().filter(|file| path(file).ends_with(&wanted)).collect(),
        None => found,
    }
}

impl<'a> Overload<'a> {
    pub fn parameters(&self) -> &[(&'a str, TypeId)] {
        self.callable.parameters.as_deref().unwrap_or_default()
    }

    pub fn takes(&self, arguments: usize) -> bool {
        (self.callable.required..=self.parameters().len()).contains(&arguments)
    }

    /// The loaded function that makes the call. The schema then knows the types of all that it takes.
    #[inline]
    pub fn function(
        &mut self,
        form: (Receiver, usize),
        (project, schema): (&Hosted, &mut Schema),
        runner: &mut Runner<'a>,
    ) -> Result<FunctionId, Error> {
        let position = self.compiled.iter().position(|(known, _)| *known == form);
        let position = position.unwrap_or_else(|| self.compile(form, project, schema, runner));
        self.compiled[position].1.as_ref().copied().map_err(|problems| Error::of_report(project.report(problems)))
    }

    #[cold]
    fn compile(
        &mut self,
        form: (Receiver, usize),
        project: &Hosted,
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
