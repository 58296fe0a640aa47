//! Values whose type is known only at run time: unions, trait values and what errors carry.

use smallvec::smallvec;

use crate::body::Checker;
use crate::body::calls::CallSite;
use crate::body::values::conversion::Fit;
use crate::messages::Error;
use crate::program::Program;
use crate::tree::{Kind, Node, Steps};
use crate::types::{Type, TypeId};

impl<'a> Checker<'_, 'a> {
    pub fn alternatives(&self, ty: TypeId) -> &'a [TypeId] {
        match self.program.types.get(ty) {
            Type::Union(alternatives) => alternatives,
            _ => &[],
        }
    }

    pub fn is_trait(&self, ty: TypeId) -> bool {
        matches!(self.program.types.get(ty), Type::Trait(_))
    }

    pub fn widened(&mut self, value: Node<'a>, ty: TypeId, fit: Fit) -> Option<Node<'a>> {
        if let Kind::Narrow(original) = value.kind
            && original.ty == ty
        {
            return Some(*original);
        }
        if ty == TypeId::ANY {
            self.provide_own_texts(value.ty);
            return Some(self.tree.widen(value, ty));
        }
        let wanted = self.alternatives(ty);
        let held = self.alternatives(value.ty);
        if wanted.contains(&value.ty) || (!held.is_empty() && held.iter().all(|held| wanted.contains(held))) {
            return Some(self.tree.widen(value, ty));
        }
        if !wanted.is_empty() && self.program.wraps(value.ty, ty) {
            return Some(self.field(value, 0));
        }
        if !held.is_empty() {
            // A comparison widens the other side instead, which cannot fail.
            let convert = |checker: &mut Self, held| checker.convert(held, ty, fit);
            return if fit == Fit::Compared { None } else { self.for_each_alternative(value, Some(ty), convert) };
        }
        if self.is_trait(ty) {
            return self.as_trait(value, ty);
        }
        let mut converted = wanted.iter().filter_map(|&alternative| self.convert(value, alternative, fit));
        converted
            .next()
            .map(|alternative| if alternative.is_void() { alternative } else { self.tree.widen(alternative, ty) })
    }

    fn as_trait(&mut self, value: Node<'a>, ty: TypeId) -> Option<Node<'a>> {
        if !self.members(value.ty).problems.is_empty() {
            return Some(self.tree.unknown());
        }
        if !self.program.implements(value.ty, ty) {
            return self.program.only_field(value.ty).filter(|only| only.ty == ty).map(|_| self.field(value, 0));
        }
        self.provide_trait(value.ty, ty);
        Some(self.tree.widen(value, ty))
    }

    pub fn narrowed(&mut self, value: Node<'a>, ty: TypeId, fit: Fit) -> Option<Node<'a>> {
        if fit == Fit::Compared {
            return None;
        }
        if self.can_hold(value.ty, ty) {
            return Some(self.tree.narrow(value, ty));
        }
        if self.program.wraps(ty, value.ty) {
            return Some(self.built_of(ty, smallvec![(0, value)]));
        }
        self.for_each_alternative(value, Some(ty), |checker, held| checker.convert(held, ty, fit))
    }

    /// Whether a value of the dynamic type may turn out to be of the other.
    pub fn can_hold(&mut self, dynamic: TypeId, ty: TypeId) -> bool {
        dynamic == TypeId::ANY
            || self.program.implements(ty, dynamic)
            || self.alternatives(dynamic).iter().any(|&held| held == ty || self.program.implements(ty, held))
    }

    /// Whether the union holds the alternative. A trait is what remains when it holds none of the others.
    pub fn holds_alternative(&mut self, value: Node<'a>, alternative: TypeId) -> Node<'a> {
        if !self.is_trait(alternative) {
            return self.tree.holds(value, alternative);
        }
        let mut steps = Steps::new();
        let value = self.kept(value, &mut steps);
        let mut test = self.tree.boolean(true);
        for &other in self.alternatives(value.ty).iter().filter(|&&other| other != alternative) {
            if self.is_trait(other) {
                // Boxes do not record their traits, so two of them in one union cannot be told apart.
                test = self.error(value.span, Error::TwoTraitsInUnion { union: value.ty });
            } else if self.program.implements(other, alternative) {
                self.provide_trait(other, alternative);
            } else {
                test = self.tree.choice(self.tree.holds(value, other), self.tree.boolean(false), test, TypeId::BOOLEAN);
            }
        }
        self.tree.after(steps, test)
    }

    /// The union's value as one of its alternatives, or the error `WrongType`.
    pub fn alternative(&mut self, value: Node<'a>, alternative: TypeId) -> Node<'a> {
        if !self.is_trait(alternative) {
            return self.tree.narrow(value, alternative);
        }
        let mut steps = Steps::new();
        let value = self.kept(value, &mut steps);
        let holds = self.holds_alternative(value, alternative);
        let wrong = self.wrong_type(value, &self.type_name(alternative));
        self.tree.after(steps, self.tree.choice(holds, self.tree.widen(value, alternative), wrong, alternative))
    }

    fn wrong_type(&self, value: Node<'a>, wanted: &str) -> Node<'a> {
        let start = self.tree.join(self.tree.text("WrongType: "), self.tree.code_of(value));
        self.tree.raise_named(self.tree.join(start, self.tree.text(&format!(" is no {wanted}"))))
    }

    /// Does with a union's value what `build` does with each alternative that it works for. The others are `WrongType`.
    pub fn for_each_alternative(
        &mut self,
        value: Node<'a>,
        result: Option<TypeId>,
        mut build: impl FnMut(&mut Self, Node<'a>) -> Option<Node<'a>>,
    ) -> Option<Node<'a>> {
        if let Err(refused) = self.expand() {
            return Some(refused);
        }
        let mut steps = Steps::new();
        let value = self.kept(value, &mut steps);
        let mut cases = Vec::new();
        for &alternative in self.alternatives(value.ty) {
            let held = match alternative {
                TypeId::NOTHING => self.tree.nothing(),
                _ if self.is_trait(alternative) => self.tree.widen(value, alternative),
                _ => self.tree.narrow(value, alternative),
            };
            let is_usable =
                alternative != TypeId::NOTHING || result.is_some_and(|ty| self.alternatives(ty).contains(&alternative));
            cases.extend(is_usable.then(|| build(self, held)).flatten().map(|case| (alternative, case)));
        }
        let types: Vec<TypeId> = cases.iter().map(|(_, case)| case.ty).collect();
        let ty = result.unwrap_or_else(|| self.program.union_of(&types));
        let names: Vec<String> = cases.iter().map(|&(alternative, _)| self.type_name(alternative)).collect();
        let mut node = self.wrong_type(value, &names.join(" or "));
        for &(alternative, case) in cases.iter().rev() {
            let (holds, case) = (self.holds_alternative(value, alternative), self.converted(case, ty));
            node = self.tree.choice(holds, case, node, ty);
        }
        (!cases.is_empty()).then(|| self.tree.after(steps, node))
    }

    pub fn member_of_union(&mut self, value: Node<'a>, call: CallSite<'a>) -> Option<Node<'a>> {
        let (alternatives, name) = (self.alternatives(value.ty), call.name.text);
        let has_leading = alternatives.iter().any(|&ty| self.program.find_leading(ty, name).is_some());
        let find = if has_leading { Program::find_leading } else { Program::find };
        let mut offering = alternatives.iter().filter(|&&ty| find(self.program, ty, name).is_some());
        match (offering.next(), offering.next()) {
            (None, _) => None,
            (Some(&only), None) => {
                let held = self.alternative(value, only);
                Some(self.member_of(held, call))
            }
            _ => self.for_each_alternative(value, None, |checker, held| {
                find(checker.program, held.ty, name).map(|found| checker.use_found(held, found, call))
            }),
        }
    }

    /// A tuple as a list of the trait that all its elements implement, or else of the union of their types.
    pub fn tuple_as_list(&mut self, tuple: Node<'a>) -> Node<'a> {
        let Type::Tuple(parts) = self.program.types.get(tuple.ty) else { return tuple };
        let traits = self.program.members(parts[0]).traits.iter();
        let shared = traits
            .copied()
            .find(|&shared| parts.iter().all(|&part| part == shared || self.program.implements(part, shared)));
        // Meters beside Numbers are Numbers, and Characters beside Texts are Texts.
        let mut plain = |part| {
            if part == TypeId::CHARACTER {
                TypeId::TEXT
            } else {
                self.program.only_field(part).map_or(part, |only| only.ty)
            }
        };
        let plain: Vec<TypeId> = parts.iter().map(|&part| plain(part)).collect();
        let common = Some(plain[0]).filter(|first| parts.contains(first) && plain.iter().all(|ty| ty == first));
        let are_exact = parts.contains(&TypeId::DECIMAL)
            && parts.iter().all(|&part| matches!(part, TypeId::DECIMAL | TypeId::NUMBER));
        let common = common.or(are_exact.then_some(TypeId::DECIMAL));
        let element = shared.or(common).unwrap_or_else(|| self.program.union_of(parts));
        let list = self.program.list_of(element);
        self.converted(tuple, list)
    }
}
