//! A search gives -1 when it finds nothing, and as a position that would mean the last element. So where the result
//! of a search is used as a position, it is checked.

use strict_abi::Primitive;
use strict_syntax::ast::{Expression, ExpressionKind, MemberKind, StatementKind};

use crate::body::Checker;
use crate::body::calls::Chosen;
use crate::body::calls::arguments::Bound;
use crate::declarations::File;
use crate::functions::Key;
use crate::sources::Origin;
use crate::tree::{Callee, Kind, LocalId, Node, Steps};
use crate::types::TypeId;
use crate::walk::{bare_name, parts_in, statements_in, value_lines};

const SEARCHES: [&str; 3] = ["Index", "IndexOf", "LastIndexOf"];
/// The methods of lists and texts whose parameter of this name is a position.
const POSITIONS: [(&str, &str); 11] = [
    ("IndexOf", "startIndex"),
    ("Insert", "position"),
    ("RemoveAt", "position"),
    ("Skip", "count"),
    ("Slice", "count"),
    ("Slice", "start"),
    ("StartsWith", "start"),
    ("Substring", "length"),
    ("Substring", "start"),
    ("SwapRemoved", "position"),
    ("Take", "count"),
];
/// How many locals and methods a result is followed through.
const FARTHEST: u32 = 8;

impl<'a> Checker<'_, 'a> {
    /// Remembers what a local is given, if that could come from a search.
    pub fn note_search_result(&mut self, local: LocalId, value: Node<'a>) {
        let is_candidate = match value.kind {
            Kind::Primitive(primitive, _) => is_search(primitive),
            Kind::Local(other) => self.scope.found.contains_key(&other),
            Kind::Call(..) | Kind::Constant(_) | Kind::If(_) | Kind::Block(_) => true,
            _ => false,
        };
        if is_candidate && value.ty == TypeId::NUMBER {
            let values = self.scope.found.entry(local).or_default();
            if values.len() < FARTHEST as usize {
                values.push(value);
            }
        }
    }

    /// The position, which fails if it is a search's -1.
    pub fn found_position(&mut self, position: Node<'a>) -> Node<'a> {
        let mut fuel = FARTHEST * FARTHEST;
        if self.file.source.origin != Origin::Project || !self.may_be_not_found(position, &mut fuel) {
            return position;
        }
        let mut steps = Steps::new();
        let name = format!("IndexOutOfRange: {} is -1, as its search found nothing", self.quoted(position.span));
        let position = self.kept(position, &mut steps);
        steps.push(self.tree.when(self.tree.same_number(position, self.tree.number(-1.0)), self.tree.fail(&name)));
        Node { span: position.span, ..self.tree.after(steps, position) }
    }

    pub fn check_positions(&mut self, chosen: Chosen<'a>, bound: &mut Bound<'a>) {
        for (parameter, argument) in bound {
            let mut fuel = FARTHEST * FARTHEST;
            if self.may_be_not_found(*argument, &mut fuel) && self.is_used_as_position(chosen, *parameter) {
                *argument = self.found_position(*argument);
            }
        }
    }

    /// A parameter of the project's own is one if its method uses it as an index, and never compares it.
    fn is_used_as_position(&mut self, chosen: Chosen<'a>, parameter: u32) -> bool {
        let (file, name) = (chosen.file, chosen.signature.parameters[parameter as usize].name);
        match (file.source.origin, file.source.name) {
            (Origin::Base, "List" | "Text") => return POSITIONS.contains(&(file.method(chosen.index).name.text, name)),
            (Origin::Project, _) => {}
            _ => return false,
        }
        let is_parameter = |part: &Expression| matches!(part.kind, ExpressionKind::Name(written) if written == name);
        let is_comparison = |part: &Expression| match part.kind {
            ExpressionKind::Binary(operator, _, sides) => operator.is_comparison() && sides.iter().any(is_parameter),
            _ => false,
        };
        let lines = self.program.lines_with_defaults(file, chosen.index);
        if parts_in(lines).any(is_comparison)
            || statements_in(lines).any(|line| matches!(line.kind, StatementKind::Select(on, _) if is_parameter(on)))
        {
            return false;
        }
        parts_in(lines).any(|part| match part.kind {
            ExpressionKind::Apply(callee, [first, ..]) if is_parameter(&first.value) => match callee.kind {
                ExpressionKind::Dot(_, method) => POSITIONS.iter().any(|&(known, _)| known == method.text),
                ExpressionKind::Name(applied) => {
                    let declared = self.program.declared(file, applied);
                    let is_input = chosen.signature.parameters.iter().any(|other| other.name == applied);
                    let member = declared.member.filter(|&member| file.member(member).kind != MemberKind::Constant);
                    is_input || (member.is_some() && declared.method.is_none())
                }
                _ => false,
            },
            _ => false,
        })
    }

    fn may_be_not_found(&mut self, value: Node<'a>, fuel: &mut u32) -> bool {
        if *fuel == 0 || value.ty != TypeId::NUMBER {
            return false;
        }
        *fuel -= 1;
        match value.kind {
            Kind::Primitive(primitive, _) => is_search(primitive),
            Kind::Block([.., last]) => self.may_be_not_found(*last, fuel),
            Kind::If([_, then, otherwise]) => {
                self.may_be_not_found(*then, fuel) || self.may_be_not_found(*otherwise, fuel)
            }
            Kind::Constant(id) => {
                let value = self.program.check(id).map(|checked| *checked.function.body);
                value.is_some_and(|value| matches!(value.kind, Kind::Primitive(primitive, _) if is_search(primitive)))
            }
            Kind::Local(local) => {
                let values = self.scope.found.get(&local).cloned().unwrap_or_default();
                values.into_iter().any(|value| self.may_be_not_found(value, fuel))
            }
            Kind::Call(Callee::Function(id), _) => {
                let Key::Method(key) = self.program.functions.key(id) else { return false };
                self.program.file_of(key.owner).is_some_and(|file| self.gives_search_result(file, key.method, fuel))
            }
            _ => false,
        }
    }

    /// Judged by the names in the method, which may be in the middle of being checked itself.
    fn gives_search_result(&mut self, file: &'a File<'a>, index: u32, fuel: &mut u32) -> bool {
        let method = file.method(index);
        if SEARCHES.contains(&method.name.text) {
            return true;
        }
        if file.source.origin != Origin::Project {
            return false;
        }
        let (mut results, mut locals) = (Vec::from_iter(method.body.expression()), Vec::new());
        let lines = self.program.lines(file, index);
        if let Some(last) = lines.last().filter(|last| !matches!(last.kind, StatementKind::For(_))) {
            results.extend(value_lines(std::slice::from_ref(last)));
        }
        for statement in statements_in(lines) {
            match statement.kind {
                StatementKind::Return(value) => results.extend(value),
                StatementKind::Declare(_, name, value) => locals.push((name.text, value)),
                StatementKind::Assign(&Expression { kind: ExpressionKind::Name(name), .. }, value) => {
                    locals.push((name, value))
                }
                _ => {}
            }
        }
        while let Some(result) = results.pop().filter(|_| *fuel > 0) {
            *fuel -= 1;
            match (result.kind, bare_name(result)) {
                (ExpressionKind::Group(inner), _) => results.push(inner),
                (ExpressionKind::Conditional([_, then, otherwise]), _) => results.extend([then, otherwise]),
                (ExpressionKind::Apply(Expression { kind: ExpressionKind::Dot(_, name), .. }, _), _)
                    if SEARCHES.contains(&name.text) =>
                {
                    return true;
                }
                (_, Some(name)) => {
                    results.extend(locals.extract_if(.., |&mut (local, _)| local == name).map(|(_, value)| value));
                    let mut own = file.overloads(self.program.declared(file, name).method);
                    if SEARCHES.contains(&name) || own.any(|own| self.gives_search_result(file, own, fuel)) {
                        return true;
                    }
                }
                _ => {}
            }
        }
        false
    }
}

fn is_search(primitive: Primitive) -> bool {
    matches!(primitive, Primitive::ListIndex | Primitive::TextIndexOf | Primitive::TextLastIndexOf)
}
