//! Tells the index what names turned out to mean. Callers ask `is_indexing` first, so that it costs nothing when off.

use strict_syntax::ast::{Argument, Name, Statement};
use strict_syntax::{Rule, Span};

use crate::body::Checker;
use crate::body::calls::{CallSite, Chosen};
use crate::body::expressions::names::Meaning;
use crate::body::scope::{Binding, BindingKind};
use crate::body::statements::Tail;
use crate::declarations::{File, Found, Item};
use crate::index::{Ambiguity, MethodIndex, Note, Target, TargetKind, Usage, Winner, is_operation};
use crate::tree::{FunctionKind, Kind, Node};
use crate::types::TypeId;

impl<'a> Checker<'_, 'a> {
    #[cold]
    pub fn note(&mut self, note: Note) {
        self.program.recorder.add(self.file.id, note, self.function.id.filter(|_| self.function.is_template));
    }

    #[cold]
    pub fn note_binding(&mut self, binding: Binding, span: Span, usage: Usage) {
        let kind =
            if matches!(binding.kind, BindingKind::Parameter) { TargetKind::Parameter } else { TargetKind::Local };
        let target = Target { file: self.file.id, span: binding.name.span, kind };
        let ty = self.tree.locals.get(binding.local.0 as usize).copied().unwrap_or(TypeId::NEVER);
        self.note(Note::Name { span, target, ty, usage });
    }

    /// A bare name. Fields and methods are noted where they are used.
    #[cold]
    pub fn note_meaning(&mut self, meaning: Meaning<'a>, call: CallSite<'a>) {
        match meaning {
            Meaning::Binding(position) => {
                self.note_binding(self.scope.bindings()[position], call.name.span, Usage::Read)
            }
            Meaning::Type(named) => self.program.note_type(self.file, call.name, named),
            Meaning::Own(found) => {
                if let Found { item: Item::Constant(member), path: [] } = found {
                    self.note_constant(self.file, member, call.name.span);
                }
                self.note_ambiguity(Winner::Type, call);
            }
            Meaning::OfElement(..) => _ = self.note_ambiguity(Winner::Element, call),
            Meaning::Unresolved(_) => self.survey_bare_name(call.name),
            _ => {}
        }
    }

    fn note_ambiguity(&mut self, winner: Winner, call: CallSite<'a>) -> Option<()> {
        let (name, element) = (call.name.text, self.current_element()?);
        let Meaning::OfElement(_, offered) = self.offered_by(element, name, call.arguments)? else { return None };
        let instance = Node { ty: self.owner, ..element };
        let Meaning::OfElement(_, own) = self.offered_by(instance, name, call.arguments)? else { return None };
        let (of_element, of_type) = (self.target_of(element.ty, offered)?, self.target_of(self.owner, own)?);
        let (loops, is_guarded) = (self.loops.depth() as u32, self.is_guarded(name));
        self.note(Note::Ambiguity(Ambiguity { span: call.name.span, winner, of_element, of_type, loops, is_guarded }));
        Some(())
    }

    /// Tuples and the insides of lists and texts have no declaration.
    pub fn target_of(&mut self, ty: TypeId, found: Found) -> Option<Target> {
        let holder = self.holder_type(ty, found);
        let file = self.program.file_of(holder)?;
        let (name, kind) = match found.item {
            Item::Field(position) => {
                let member = self.program.members(holder).fields[position as usize].member;
                (file.members.get(member as usize)?.declaration.name, TargetKind::Member(member))
            }
            Item::Constant(member) => (file.member(member).declaration.name, TargetKind::Constant(member)),
            Item::Methods(first) | Item::CharacterMethods(first) => {
                (file.method(first).name, TargetKind::Method(first))
            }
            Item::Elements | Item::Characters => return None,
        };
        Some(Target { file: file.id, span: name.span, kind })
    }

    #[cold]
    pub fn note_field(&mut self, record: TypeId, position: u32, span: Span, usage: Usage) {
        if let Some(target) = self.target_of(record, Found { path: &[], item: Item::Field(position) }) {
            let ty = self.program.members(record).fields[position as usize].ty;
            self.note(Note::Name { span, target, ty, usage });
        }
    }

    #[cold]
    pub fn note_constant(&mut self, file: &'a File<'a>, member: u32, span: Span) {
        let ty = self.preview(|checker| checker.constant(file, member)).ty;
        let kind = TargetKind::Constant(member);
        let target = Target { file: file.id, span: file.member(member).declaration.name.span, kind };
        self.note(Note::Name { span, target, ty, usage: Usage::Read });
    }

    #[cold]
    pub fn note_call(&mut self, chosen: Chosen<'a>, call: CallSite<'a>, ty: TypeId) {
        let (method, file) = (chosen.file.method(chosen.index), chosen.file.id);
        let target = Target { file, span: method.name.span, kind: TargetKind::Method(chosen.index) };
        self.note(Note::Name { span: call.name.span, target, ty, usage: Usage::Read });
        self.note_labels(chosen, call.arguments.iter().filter_map(|argument| argument.name));
    }

    /// A call of a method that is called by an operator, a keyword or brackets, and never by a name.
    #[cold]
    pub fn note_operation(&mut self, chosen: Chosen<'a>) {
        let name = chosen.file.method(chosen.index).name;
        if is_operation(name.text) {
            let target = Target { file: chosen.file.id, span: name.span, kind: TargetKind::Method(chosen.index) };
            self.program.recorder.operations.entry(self.file.id).or_default().push((self.tree.span, target));
        }
    }

    #[cold]
    pub fn note_labels(&mut self, chosen: Chosen<'a>, labels: impl Iterator<Item = &'a Name<'a>>) {
        let (method, file) = (chosen.file.method(chosen.index), chosen.file.id);
        for label in labels {
            let mut parameters = method.parameters.iter().zip(chosen.signature.parameters);
            let Some((declared, parameter)) = parameters.find(|(_, parameter)| parameter.name == label.text) else {
                continue;
            };
            let target = Target { file, span: declared.name.span, kind: TargetKind::Parameter };
            let ty = parameter.wanted.or_unknown();
            self.note(Note::Name { span: label.span, target, ty, usage: Usage::Label });
        }
    }

    /// The named arguments of a constructor.
    #[cold]
    pub fn note_member_labels(&mut self, ty: TypeId, arguments: &[Argument<'a>]) {
        for label in arguments.iter().filter_map(|argument| argument.name) {
            if let Some(Item::Field(position)) = self.program.own_item(ty, label.text) {
                self.note_field(ty, position, label.span, Usage::Label);
            }
        }
    }

    /// `root` is the variable that a change of it, or of a part of it, starts from.
    #[cold]
    pub fn note_change(&mut self, root: Node<'a>) {
        let Kind::Local(local) = root.kind else { return };
        let bindings = self.scope.bindings();
        // Nearly always the root is written as the bare name, which spares the search.
        let named = self.scope.find(self.file.text(root.span)).map(|position| &bindings[position]);
        if let Some(&binding) = named.into_iter().chain(bindings).find(|binding| binding.local == local) {
            self.note_binding(binding, root.span, Usage::Change);
        }
    }

    /// Whether a compile test's block raises a style rule.
    #[cold]
    pub fn raises_style(&mut self, rule: Rule, block: &'a [Statement<'a>]) -> bool {
        let known = self.program.recorder.notes.get(&self.file.id).map_or(0, Vec::len);
        self.is_indexing = true;
        let body = self.block(block, Tail::Free);
        let (Some(judge), Some(position), [first, ..]) = (self.program.recorder.style_judge, self.method, block) else {
            return false;
        };
        let function = self.finish_test(FunctionKind::Plain, first.line, body.ty, body);
        let notes = self.program.recorder.notes.get(&self.file.id).map_or(&[][..], |notes| &notes[known..]);
        let notes = notes.iter().map(|&(note, _)| note).collect();
        let whole = self.program.method_index(self.file, position);
        let method = MethodIndex { tests: &[], code: block, is_template: false, functions: vec![function], ..whole };
        let index = self.program.assemble(self.file, vec![method], notes);
        judge(self.program, &index, rule)
    }
}
