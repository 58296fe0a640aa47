//! Methods, and the type `Main`.

use super::expressions::TypeTest;
use super::{Scope, Variable, Writer};
use crate::piece::Piece;
use crate::types::{Access, Domain, Effects, Input, Method, Receiver, RecordId, Type};

/// What `Run` calls.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Focus {
    Shorthands,
    Scene,
    LongLoop,
    Tables,
    FlatLists,
    Kernels,
    Vectors,
    Texts,
    Decimals,
    All,
}

impl Writer {
    pub(super) fn main(&mut self) -> Piece {
        let mut lines = vec![self.constant("Main")];
        lines.extend(self.mistaken_member("Main"));
        for _ in 0..self.random.usize(1..=3) {
            lines.push(self.any_method(None));
        }
        let mut scenes = Vec::new();
        // Most programs are about one thing, as several short ones try more combinations than a long one in its time.
        let focus = self.pick(&[
            Focus::Scene,
            Focus::Scene,
            Focus::Scene,
            Focus::LongLoop,
            Focus::Tables,
            Focus::FlatLists,
            Focus::FlatLists,
            Focus::Kernels,
            Focus::Kernels,
            Focus::Vectors,
            Focus::Vectors,
            Focus::Vectors,
            Focus::Tables,
            Focus::Texts,
            Focus::Shorthands,
            Focus::Shorthands,
            Focus::Decimals,
            Focus::All,
        ]);
        if matches!(focus, Focus::LongLoop | Focus::All) {
            scenes.push(self.long_loop());
        }
        if self.one_in(100) {
            scenes.push(self.endless_recursion());
        }
        if matches!(focus, Focus::Scene | Focus::All) {
            scenes.push(self.scene());
        }
        if focus == Focus::Shorthands {
            scenes.push(self.shorthand_scene());
        }
        let mut calls = Vec::new();
        for (method, text) in scenes {
            self.scope = Scope::new(None, Effects::Pure);
            calls.push((text, self.call_with(&method.name, Vec::new(), &method.parameters, 0)));
        }
        if matches!(focus, Focus::Tables | Focus::All) {
            calls.push(self.table_work());
        }
        if focus == Focus::FlatLists {
            calls.push(self.flat_work());
        }
        if focus == Focus::Kernels {
            calls.push(self.kernel_work());
        }
        if focus == Focus::Vectors {
            calls.push(self.vector_work());
        }
        if focus == Focus::Texts {
            calls.push(self.text_work());
        }
        if focus == Focus::Decimals {
            calls.push(self.decimal_work());
        }
        let mut run = Vec::new();
        for (text, call) in calls {
            lines.push(text);
            let outcome = self.name("outcome");
            let shown = format!("logger.Log({outcome}.Code.Take(300) + \" \" + ({outcome} to HashCode))");
            let caught = format!("let {outcome} = $0\nif {outcome} is Error\n\tlogger.Log({outcome} to Text)");
            run.push(Piece::new(format!("{caught}\nelse\n\t{shown}"), [call]).removable());
        }
        self.scope.effects = Effects::Mutates;
        if focus == Focus::All {
            run.push(self.statements(2, 1));
        }
        lines.push(Piece::new("Run\n\t$0\n\tlogger.Log(\"end\")", [Piece::lines(run)]));
        Piece::lines(lines)
    }

    pub(super) fn constant(&mut self, owner: &str) -> Piece {
        self.scope = Scope { rounds: 20, ..Scope::new(None, Effects::Pure) };
        let (kind, name) = (self.any_type(), self.name("Known"));
        let value = self.value(&kind);
        self.constants.push(Variable::new(&format!("{owner}.{name}"), &kind, Access::Fixed));
        // The -1 of a search is no position, unless a spelling has hidden where it came from. So both do.
        let value = if kind == Type::Number { Piece::new("Kit.Same($0)", [value]) } else { value };
        Piece::new(format!("constant {name} = $0"), [value]).removable()
    }

    pub(super) fn input(&mut self, stem: &str, kind: Type) -> Input {
        Input { name: self.name(stem), kind, access: Access::Fixed, domain: Domain::Any, default: None }
    }

    /// A member or a parameter as it is declared, perhaps with a default or a constraint.
    pub(super) fn declaration(&mut self, input: &mut Input) -> String {
        let Input { name, kind, domain, default, .. } = input;
        let constraint = match (&*kind, self.random.usize(..14)) {
            _ if *domain != Domain::Any => "",
            (Type::Number | Type::Text, 0..=3) => {
                let literal = if *kind == Type::Text { self.text_literal() } else { self.number_literal() };
                return format!("{name} = {}", default.insert(literal));
            }
            (Type::Number, 4) => " with value is not 5",
            (Type::Number, 5) => " with value.Bits is 32",
            (Type::Number, 6 | 7) => {
                *domain = Domain::Stepped;
                self.pick(&[" with Step 0.01", " with Step 1 Floor", " with Step 0.25 Ceiling and value < 140"])
            }
            (Type::List(element), 6) if **element == Type::Number => {
                return format!("{name} List(Number with value is not 5)");
            }
            (Type::Text | Type::List(_), 4 | 5) => " with Length is not 5",
            _ => "",
        };
        format!("{name} {kind}{constraint}")
    }

    pub(super) fn bring_into_scope(&mut self, input: &Input, access: Access) {
        self.scope.variables.push(match input.domain {
            Domain::Stepped => Variable::new(&format!("{} * 1", input.name), &input.kind, Access::Fixed),
            _ => Variable::new(&input.name, &input.kind, access),
        });
    }

    pub(super) fn enter_method(&mut self, owner: Option<RecordId>, instance: Access, effects: Effects) {
        self.scope = Scope { instance, ..Scope::new(owner, effects) };
        for member in owner.map(|owner| self.records[owner.0].members.clone()).unwrap_or_default() {
            self.bring_into_scope(&member, if instance == Access::Mutable { member.access } else { Access::Fixed });
        }
    }

    fn signature(&mut self, owner: Option<RecordId>, stem: &str) -> Method {
        let kinds: Vec<_> = (0..self.random.usize(1..=3)).map(|_| self.any_type()).collect();
        let parameters = kinds.into_iter().map(|kind| self.input("given", kind)).collect();
        let (name, result) = (self.name(stem), Some(self.any_type()));
        Method { owner, name, parameters, result, effects: Effects::Logs, receiver: Receiver::Read, cost: 0 }
    }

    /// Writes a method around the lines that `body` gives.
    fn define(&mut self, method: &mut Method, body: impl FnOnce(&mut Writer, &Method) -> Piece) -> Piece {
        let instance = if method.receiver == Receiver::Assigned { Access::Mutable } else { Access::Fixed };
        let effects = if method.effects == Effects::Pure { Effects::Pure } else { Effects::Mutates };
        self.enter_method(method.owner, instance, effects);
        let declared: Vec<_> = method.parameters.iter_mut().map(|parameter| self.declaration(parameter)).collect();
        method.parameters.iter().for_each(|parameter| self.bring_into_scope(parameter, Access::Fixed));
        self.scope.result = method.result.clone();
        self.scope
            .variables
            .extend(method.owner.map(|owner| Variable::new("value", &Type::Record(owner), Access::Fixed)));
        let mut header = format!("{}({})", method.name, declared.join(", "));
        if let Some(result) = &method.result {
            let arguments: Vec<_> = method.parameters.iter().map(|parameter| self.simplest(&parameter.kind)).collect();
            let call = format!("{}({})", method.name, arguments.join(", "));
            header += &format!(" {result}\n\t{}", self.test(method.owner, &call));
            header.extend(self.test_of_many_cases(method, arguments));
        }
        let body = body(self, method);
        method.cost = self.scope.cost;
        Piece::new(header + "\n\t$0", [body]).removable()
    }

    /// A test that a call gives the same twice, unless it fails.
    pub(super) fn test(&mut self, owner: Option<RecordId>, call: &str) -> String {
        let receiver = owner.map(|owner| self.simplest(&Type::Record(owner)) + ".").unwrap_or_default();
        repeatable(&format!("{receiver}{call}"))
    }

    /// Sometimes a table or a property, which varies the first argument.
    fn test_of_many_cases(&mut self, method: &Method, mut arguments: Vec<String>) -> Option<String> {
        let first = &method.parameters[0];
        if first.domain != Domain::Any || method.parameters.iter().any(|it| it.domain == Domain::Rounds) {
            return None;
        }
        let sample = self.name("sample");
        let header = match self.random.usize(..24) {
            0 => format!("for any {sample} {}", first.kind),
            1 => format!("for {sample} in ({0}, {0})", arguments[0]),
            _ => return None,
        };
        arguments[0] = sample;
        let call = format!("{}({})", method.name, arguments.join(", "));
        Some(format!("\n\t{header}\n\t\t{}", self.test(method.owner, &call)))
    }

    /// Each call holds a value when the stack overflows.
    fn endless_recursion(&mut self) -> (Method, Piece) {
        let mut method = self.signature(None, "Endless");
        let carried = self.input("carried", method.result.clone().expect("a signature has a result"));
        let (name, given, kind) = (&method.name, &carried.name, &carried.kind);
        let test = self.simplest(kind);
        let body = format!("let held = ({given}, {given})\n\tKit.First({name}(held(1), step + 1), held)");
        let header = format!("{name}({given} {kind}, step = 1) {kind}\n\t{name}({test}, 0).Code is not \"\"");
        let text = Piece::text(format!("{header}\n\tif step is 0\n\t\treturn {given}\n\t{body}")).removable();
        method.parameters = vec![carried];
        (method, text)
    }

    pub(super) fn any_method(&mut self, owner: Option<RecordId>) -> Piece {
        let mut method = self.signature(owner, "Compute");
        method.effects = self.pick(&[Effects::Pure, Effects::Logs]);
        let members = owner.iter().flat_map(|owner| &self.records[owner.0].members);
        if members.into_iter().any(|member| member.access == Access::Mutable) && !self.one_in(3) {
            method.receiver = Receiver::Assigned;
            method.result = method.result.filter(|_| !self.one_in(3));
        }
        let text = match method.result.clone().filter(|_| self.one_in(5)) {
            Some(kind) => {
                method.parameters = vec![self.input("depth", Type::Number), self.input("carried", kind.clone())];
                method.parameters[0].domain = Domain::Depth;
                self.define(&mut method, |writer, method| writer.recursion(method, &kind))
            }
            None => self.define(&mut method, |writer, _| {
                let count = writer.random.usize(..4);
                writer.body(count, 1)
            }),
        };
        self.methods.push(method);
        text
    }

    /// A method that `Run` calls, mostly of the statements that the second spelling writes out.
    fn shorthand_scene(&mut self) -> (Method, Piece) {
        let mut method = self.signature(None, "Scene");
        let text = self.define(&mut method, |writer, _| {
            let kind = writer.any_type();
            let mut lines = vec![writer.local(&kind, Access::Mutable).removable()];
            lines.extend((0..6).map(|_| writer.retry(|writer| writer.shorthand(1)).removable()));
            lines.push(writer.body(1, 1));
            Piece::lines(lines)
        });
        (method, text)
    }

    /// A long method that `Run` calls.
    fn scene(&mut self) -> (Method, Piece) {
        let mut method = self.signature(None, "Scene");
        let text = self.define(&mut method, |writer, _| {
            let record = writer.any_record().map_or(Type::Number, Type::Record);
            let kinds = [writer.any_type(), writer.any_type(), record];
            let locals = kinds.map(|kind| writer.local(&kind, Access::Mutable).removable());
            let count = writer.random.usize(3..8);
            Piece::lines([Piece::lines(locals), writer.body(count, 2)])
        });
        (method, text)
    }

    /// A method that is one long loop of independent rounds.
    fn long_loop(&mut self) -> (Method, Piece) {
        let (mut method, element) = (self.signature(None, "Long"), self.any_type());
        let kind =
            self.pick(&[Type::Number, Type::Number, Type::Number.list(), element.list(), Type::Text, Type::Boolean]);
        let rounds = Input { domain: Domain::Rounds, ..self.input("rounds", Type::Number) };
        let header = format!("for {}\n\t$0", rounds.name);
        method.parameters.push(rounds);
        (method.effects, method.result) = (Effects::Pure, Some(kind.clone()));
        let text = self.define(&mut method, |writer, _| {
            let fold = writer.fold(&kind, |writer, round| {
                writer.scope.rounds = 60;
                writer.scope.variables.extend(vec![Variable::new("index", &Type::Number, Access::Fixed); 3]);
                Piece::new(header, [writer.round(round)])
            });
            fold.expect("each of these types can be folded")
        });
        (method, text)
    }

    fn body(&mut self, count: usize, depth: usize) -> Piece {
        let mut lines = Vec::new();
        if self.scope.instance == Access::Mutable {
            lines.extend(self.update().map(Piece::removable));
        }
        lines.extend([self.statements(count, depth), self.log_variables()]);
        lines.push(match self.scope.result.clone() {
            Some(kind) => self.retry(|writer| writer.try_ending(&kind)),
            None => self.statements(1, 0),
        });
        Piece::lines(lines)
    }

    fn try_ending(&mut self, kind: &Type) -> Option<Piece> {
        let simplest = self.simplest(kind);
        let ending = match self.random.usize(..8) {
            0..=2 => self.fold(kind, |writer, round| writer.any_loop(|writer| writer.round(round)))?,
            3 => {
                let condition = self.value(&Type::Boolean);
                let [first, second] = [(); 2].map(|()| self.nested(|writer| writer.body(1, 0)));
                Piece::new("if $0\n\t$1\nelse\n\t$2", [condition, first, second])
            }
            4 if self.random.bool() => self.type_selector(kind)?,
            4 => self.selector(kind),
            _ => {
                let depth = self.depth();
                self.converting(kind, depth)
            }
        };
        Some(Piece::lines([ending]).reducible_to(simplest))
    }

    fn selector(&mut self, kind: &Type) -> Piece {
        let (subject, [one, two]) = match self.random.bool() {
            true => (self.value(&Type::Text), ["\"a\"", "\"Zoë\""]),
            false => (self.small_whole_number(1), ["Shade.Pale", "2"]),
        };
        let cases = format!("if $0 is\n\t{one} then $1\n\t{two} then $2\n{}$3", self.pick(&["\telse ", ""]));
        let name = self.name("subject");
        let chain = format!("let {name} = $0\nif {name} is {one}\n\t$1\nelse if {name} is {two}\n\t$2\nelse\n\t$3");
        // A call such as `local.Add(1)` could mean an update there.
        let [first, second, other] = [(); 3].map(|()| Piece::new("Kit.Same($0)", [self.expression(kind, 1)]));
        Piece::new(format!("{cases} ~ {chain}"), [subject, first, second, other])
    }

    fn type_selector(&mut self, kind: &Type) -> Option<Piece> {
        let (test, [held, other]) = self.under_guard(|writer| writer.expression(kind, 1))?;
        let TypeTest { subject, held: name } = test;
        let (cases, guard) = (format!("if $0 is\n\t{name} then $1"), format!("if $0 is {name}\n\treturn $1"));
        let rest = self.pick(&["\n\telse $2", "\n$2"]);
        Some(Piece::new(format!("{cases}{rest} ~ {guard}\n$2"), [subject, held, other]))
    }

    fn recursion(&mut self, method: &Method, kind: &Type) -> Piece {
        let (depth, carried) = (&method.parameters[0].name, &method.parameters[1]);
        self.scope.rounds = 5;
        let end = Piece::text(format!("if {depth} < 1\n\treturn {}", carried.name));
        let count = self.random.usize(..3);
        let work = self.statements(count, 1);
        let call = format!("{}({depth} - 1, $0)", method.name);
        let argument = self.argument(carried, 2);
        if self.random.bool() {
            return Piece::lines([end, work, Piece::new(format!("{call} ~ Kit.Same({call})"), [argument])]);
        }
        let inner = Piece::new(format!("let {} = {call}", self.declare("inner", kind, Access::Fixed)), [argument]);
        Piece::lines([end, work, inner, self.value(kind)])
    }
}

pub(super) fn repeatable(expression: &str) -> String {
    format!("{expression}.Code is {expression}.Code or {expression}.Code is Error")
}
