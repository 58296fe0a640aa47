//! Arithmetic, ordering and logic. `is` and `is in` are in `comparison`.

use smallvec::SmallVec;
use strict_abi::Primitive;
use strict_syntax::ast::{Expression, ExpressionKind, Operator};

use crate::body::Checker;
use crate::body::calls::Chosen;
use crate::body::expressions::comparison::{Observed, Reading};
use crate::body::values::conversion::Fit;
use crate::messages::Error;
use crate::sources::Origin;
use crate::tree::{Kind, Node, Steps};
use crate::types::{Type, TypeId};

/// A chain is cut after this many operators, so that trees stay shallow however long a line is.
const LINKS_PER_STEP: usize = 32;

fn is_equality(operator: Operator) -> bool {
    matches!(operator, Operator::Is | Operator::IsNot | Operator::IsIn | Operator::IsNotIn)
}

fn is_logical(operator: Operator) -> bool {
    matches!(operator, Operator::And | Operator::Or)
}

fn number_primitive(operator: Operator) -> Primitive {
    match operator {
        Operator::Less => Primitive::NumberLess,
        Operator::Greater => Primitive::NumberGreater,
        Operator::LessOrEqual => Primitive::NumberLessOrEqual,
        Operator::GreaterOrEqual => Primitive::NumberGreaterOrEqual,
        Operator::Add => Primitive::NumberAdd,
        Operator::Subtract => Primitive::NumberSubtract,
        Operator::Multiply => Primitive::NumberMultiply,
        Operator::Divide => Primitive::NumberDivide,
        Operator::Modulo => Primitive::NumberModulo,
        Operator::Power => Primitive::NumberPower,
        Operator::And => Primitive::NumberAnd,
        Operator::Or => Primitive::NumberOr,
        Operator::Xor => Primitive::NumberXor,
        _ => unreachable!("equality is not arithmetic"),
    }
}

impl<'a> Checker<'_, 'a> {
    pub fn binary(&mut self, expression: &'a Expression<'a>, reading: Reading) -> Node<'a> {
        let ExpressionKind::Binary(operator, _, [left, right]) = expression.kind else {
            unreachable!("called for operators")
        };
        if is_equality(operator) {
            return self.equality(operator, left, right, reading);
        }
        if operator.is_comparison() {
            let (mut steps, left) = (Steps::new(), self.expression(left));
            let right = self.right_operand(right, left);
            let are_numbers = (left.ty, right.ty) == (TypeId::NUMBER, TypeId::NUMBER) && reading != Reading::Code;
            let step = if are_numbers { self.common_step(left, right) } else { None };
            let left = self.observed(left, Observed::Got, reading, &mut steps);
            let right = self.observed(right, Observed::Expected, reading, &mut steps);
            let [left, right] = [left, right].map(|side| step.map_or(side, |step| self.on_step(side, step)));
            let order = self.operation(operator, left, right);
            return self.tree.after(steps, order);
        }
        let mut links = SmallVec::<[(Operator, &Expression, &Expression); 8]>::new();
        let mut first = expression;
        while let ExpressionKind::Binary(link, _, [left, right]) = first.kind
            && !link.is_comparison()
            && is_logical(link) == is_logical(operator)
        {
            links.push((link, left, right));
            first = left;
        }
        links.reverse();
        if is_logical(operator) {
            return self.logic(first, &links, reading);
        }
        let mut steps = Steps::new();
        let mut total = self.expression(first);
        for (count, &(operator, left, right)) in links.iter().enumerate() {
            let is_element = operator == Operator::Add && self.element_type(total.ty).is_some();
            let expected = self.element_type(total.ty).filter(|&element| self.may_name_method_for(right, element));
            let operand =
                if is_element { self.value_among_others(right, expected) } else { self.right_operand(right, total) };
            self.tree.span = left.span.to(right.span);
            total = self.operation(operator, total, operand);
            if count % LINKS_PER_STEP == LINKS_PER_STEP - 1 {
                total = self.kept(total, &mut steps);
            }
        }
        self.tree.after(steps, total)
    }

    /// Beside a Decimal, a literal may be of any length.
    fn right_operand(&mut self, right: &'a Expression<'a>, left: Node<'a>) -> Node<'a> {
        self.expression_toward(right, Some(left.ty).filter(|&ty| ty == TypeId::DECIMAL))
    }

    /// A chain of `and` and `or`, each link with the expressions on its two sides.
    fn logic(
        &mut self,
        first: &'a Expression<'a>,
        links: &[(Operator, &'a Expression<'a>, &'a Expression<'a>)],
        reading: Reading,
    ) -> Node<'a> {
        let settles_errors: SmallVec<[bool; 8]> =
            links.iter().map(|&(_, _, right)| self.compares_with_error(right)).collect();
        let catches = u32::from(settles_errors.contains(&true));
        self.catching += catches;
        let mark = self.guards.mark();
        let mut steps = Steps::new();
        let mut total = self.operand(first, reading);
        for (count, &(operator, left, right)) in links.iter().enumerate() {
            // The right side runs only if the left did not decide, and the earlier links are already assumed.
            match count.checked_sub(1).map(|before| links[before]) {
                Some((previous, _, last)) if previous == operator => {
                    self.guards.assume(last, operator == Operator::And)
                }
                _ => {
                    self.guards.conclude(mark);
                    self.guards.assume(left, operator == Operator::And);
                }
            }
            let operand = self.operand(right, reading);
            self.tree.span = left.span.to(right.span);
            total = match (self.plain_boolean(total), self.plain_boolean(operand)) {
                (Some(left), Some(right)) if settles_errors[count] => {
                    let left = self.tree.after(std::mem::take(&mut steps), left);
                    self.settling(operator, left, right)
                }
                (Some(left), Some(right)) => self.short_circuit(operator, left, right),
                _ => self.operation(operator, total, operand),
            };
            if count % LINKS_PER_STEP == LINKS_PER_STEP - 1 {
                total = self.kept(total, &mut steps);
            }
        }
        self.guards.conclude(mark);
        self.catching -= catches;
        self.tree.after(steps, total)
    }

    /// In a test or an assertion, the operands of `and` and `or` are read in the same way.
    pub fn operand(&mut self, expression: &'a Expression<'a>, reading: Reading) -> Node<'a> {
        match expression.kind {
            _ if reading == Reading::Code => self.expression(expression),
            ExpressionKind::Group(inner) => self.within(expression, |checker| checker.operand(inner, reading)),
            ExpressionKind::Binary(operator, ..) if operator.is_comparison() && reading == Reading::Assertion => self
                .asserted_operand(Some(operator), |checker, reading| {
                    checker.within(expression, |checker| checker.binary(expression, reading))
                }),
            ExpressionKind::Binary(operator, ..) if operator.is_comparison() || is_logical(operator) => {
                self.within(expression, |checker| checker.binary(expression, reading))
            }
            _ if reading == Reading::Assertion => {
                self.asserted_operand(None, |checker, _| checker.expression(expression))
            }
            _ => {
                let (mut steps, value) = (Steps::new(), self.expression(expression));
                let value = self.observed(value, Observed::Got, reading, &mut steps);
                Node { span: expression.span, ..self.tree.after(steps, value) }
            }
        }
    }

    fn plain_boolean(&mut self, value: Node<'a>) -> Option<Node<'a>> {
        (value.is_void() || value.ty == TypeId::BOOLEAN || self.program.own_methods(value.ty, "and").is_none())
            .then(|| self.convert(value, TypeId::BOOLEAN, Fit::Assigned))
            .flatten()
    }

    fn short_circuit(&self, operator: Operator, left: Node<'a>, right: Node<'a>) -> Node<'a> {
        match operator {
            _ if left.ty == TypeId::UNKNOWN || right.ty == TypeId::UNKNOWN => self.tree.unknown(),
            Operator::And => self.tree.and(left, right),
            _ => self.tree.or(left, right),
        }
    }

    /// `a or b` where `b` compares with an error: if `a` fails, `b` may still settle the result.
    fn settling(&mut self, operator: Operator, left: Node<'a>, right: Node<'a>) -> Node<'a> {
        let decisive = operator == Operator::Or;
        let mut steps = Steps::new();
        let failure = self.tree.variable(self.tree.node(Kind::Nothing, TypeId::MAYBE_ERROR), &mut steps);
        let left = self.tree.attempt(left, TypeId::BOOLEAN, |tree, error| {
            let remember = tree.assign(failure, tree.widen(error, TypeId::MAYBE_ERROR));
            tree.after_step(remember, tree.boolean(!decisive))
        });
        let rethrow = self.tree.raise(self.tree.narrow(failure, TypeId::ERROR));
        let undecided = self.tree.choice(
            self.tree.holds(failure, TypeId::NOTHING),
            self.tree.boolean(!decisive),
            rethrow,
            TypeId::BOOLEAN,
        );
        let right = self.short_circuit(operator, right, undecided);
        self.tree.after(steps, self.short_circuit(operator, left, right))
    }

    pub fn operation(&mut self, operator: Operator, left: Node<'a>, right: Node<'a>) -> Node<'a> {
        if left.is_void() || right.is_void() {
            return self.tree.abandoned(&[left, right]);
        }
        // Beside a list, an element and a list of it come to the same.
        if [left, right].iter().any(|side| self.element_type(side.ty).is_none()) {
            self.note_brackets(left);
            self.note_brackets(right);
        }
        let statement = self.statement.take();
        let node = self.try_operation(operator, left, right);
        self.statement = statement;
        node.unwrap_or_else(|| self.operand_mismatch(operator, left, right))
    }

    pub fn try_operation(&mut self, operator: Operator, left: Node<'a>, right: Node<'a>) -> Option<Node<'a>> {
        let is_order = operator.is_comparison();
        let result = if is_order { TypeId::BOOLEAN } else { TypeId::NUMBER };
        match (left.ty, right.ty) {
            (TypeId::NUMBER, TypeId::NUMBER) => {
                let operands =
                    if is_order { self.on_common_step(left, right).unwrap_or([left, right]) } else { [left, right] };
                return Some(self.tree.primitive_as(number_primitive(operator), &operands, result));
            }
            // As a Number, a literal factor would lose its digits on the way to the elements.
            (list, TypeId::NUMBER) if self.element_type(list) == Some(TypeId::DECIMAL) => {
                let right = self.number_as_decimal(right);
                return self.try_operation(operator, left, right);
            }
            (TypeId::NUMBER, TypeId::DECIMAL) => {
                let left = self.number_as_decimal(left);
                return self.try_operation(operator, left, right);
            }
            (TypeId::BOOLEAN, TypeId::BOOLEAN) if operator == Operator::Xor => {
                return Some(self.tree.primitive(Primitive::BooleanXor, &[left, right]));
            }
            (TypeId::NUMBERS, _)
                if !is_order
                    && let Some(number) = self.negative_in_brackets(left)
                    && self.groups_beside(right) =>
            {
                return self.try_operation(operator, number, right);
            }
            (_, TypeId::NUMBERS)
                if !is_order
                    && let Some(number) = self.negative_in_brackets(right)
                    && self.groups_beside(left) =>
            {
                return self.try_operation(operator, left, number);
            }
            (TypeId::CHARACTER, _) | (_, TypeId::CHARACTER)
                if is_order && let Some([left, right]) = self.code_points(left, right) =>
            {
                return self.try_operation(operator, left, right);
            }
            (TypeId::CHARACTER, TypeId::TEXT) if is_order => {
                let left = self.text_of(left);
                return self.try_operation(operator, left, right);
            }
            _ => {}
        }
        if operator == Operator::Add
            && let Some(sum) = self.refuse_unclear_path_sum(left, right).or_else(|| self.built_in_addition(left, right))
        {
            return Some(sum);
        }
        if is_order && self.is_list_beside_element(left, operator, right) {
            return None;
        }
        if is_order
            && operator != Operator::Less
            && let Some(order) = self.order_from_less(operator, left, right)
        {
            return Some(order);
        }
        let own = self.try_call(left, operator.symbol(), &[right]);
        let lacks_operator = matches!(own, Err(None));
        (own.ok())
            .or_else(|| {
                if operator == Operator::Add { self.converting_addition(left, right, lacks_operator) } else { None }
            })
            .or_else(|| self.dynamic_operation(operator, left, right))
            .or_else(|| match (self.program.types.get(left.ty), lacks_operator) {
                (Type::Tuple(_), _) if is_order => self.tuple_order(operator, left, right),
                (Type::Tuple(_), _)
                    if self.literal_elements(left).is_some() && self.element_type(right.ty).is_some() =>
                {
                    let list = self.convert(left, right.ty, Fit::Assigned)?;
                    self.try_operation(operator, list, right)
                }
                (Type::Text, true) if operator == Operator::Subtract => self.try_call(left, "Remove", &[right]).ok(),
                (Type::Record(..), true) => self.operation_on_member(operator, left, right),
                _ => None,
            })
    }

    /// `>`, `<=` or `>=` for a type that defines `<`, but not that operator.
    fn order_from_less(&mut self, operator: Operator, left: Node<'a>, right: Node<'a>) -> Option<Node<'a>> {
        if self.program.own_methods(left.ty, operator.symbol()).is_some() {
            return None;
        }
        self.program.own_methods(left.ty, "<")?;
        // The operators that a wrapper does not define act on its member, where that has them.
        if let Some(only) = self.program.only_field(left.ty).filter(|_| self.is_project_type(left.ty))
            && self.preview(|checker| checker.operation_on_member(operator, left, right)).is_some()
        {
            let is_unclear = right.ty == left.ty && self.file.source.origin == Origin::Project;
            let error = Error::OrderOfWrapper { operator, ty: left.ty, member: only.name };
            return is_unclear.then(|| self.error(self.tree.span, error));
        }
        self.tentatively(|checker| {
            let mut steps = Steps::new();
            let (low, high) = if operator == Operator::GreaterOrEqual {
                (left, right)
            } else {
                let first = checker.kept(left, &mut steps);
                (checker.convert(right, left.ty, Fit::Assigned)?, first)
            };
            if checker.is_list_beside_element(low, Operator::Less, high) {
                return None;
            }
            let less =
                checker.try_call(low, "<", &[high]).ok().filter(|less| less.ty == TypeId::BOOLEAN || less.is_void())?;
            let order = if operator == Operator::Greater { less } else { checker.tree.not(less) };
            Some(checker.tree.after(steps, order))
        })
    }

    fn operation_on_member(&mut self, operator: Operator, left: Node<'a>, right: Node<'a>) -> Option<Node<'a>> {
        self.program.only_field(left.ty)?;
        if let Some(refused) = self.refuse_mixed_units(operator, left, right) {
            return Some(refused);
        }
        let inner = self.field(left, 0);
        let other = if right.ty == left.ty { self.field(right, 0) } else { right };
        self.deeper(|checker| checker.try_operation(operator, inner, other))
    }

    /// Whether the left side's operator would take the right side only as a list of one, which nobody means by `<`.
    fn is_list_beside_element(&mut self, left: Node<'a>, operator: Operator, right: Node<'a>) -> bool {
        let Some(first) = self.program.own_methods(left.ty, operator.symbol()) else { return false };
        let overloads = self.overloads(left.ty, first);
        let mut fits = |chosen: Chosen<'a>| {
            let Some(wanted) = chosen.signature.parameters.first().and_then(|only| only.wanted.exact()) else {
                return true;
            };
            self.preview(|checker| checker.convert(right, wanted, Fit::Assigned)).is_some()
        };
        !overloads.into_iter().any(&mut fits)
    }

    /// Both sides as Numbers, if each is a Character or a one-letter literal.
    pub fn code_points(&mut self, left: Node<'a>, right: Node<'a>) -> Option<[Node<'a>; 2]> {
        let characters = self.convert_all(&[left, right], |_| TypeId::CHARACTER, Fit::Compared)?;
        Some([0, 1].map(|side| match characters[side].kind {
            Kind::Number(code) => self.tree.number(code),
            _ => self.field(characters[side], 0),
        }))
    }

    /// The additions that need no method: texts, and the everyday appends.
    fn built_in_addition(&mut self, left: Node<'a>, right: Node<'a>) -> Option<Node<'a>> {
        let is_piece = |checker: &Self, ty| {
            !matches!(
                checker.program.types.get(ty),
                Type::List(_) | Type::Dictionary(..) | Type::Tuple(_) | Type::Nothing
            )
        };
        match (left.ty, right.ty) {
            (TypeId::TEXT, _) if is_piece(self, right.ty) => {
                let piece = self.as_piece(right);
                Some(self.joined(left, piece))
            }
            (TypeId::NUMBER | TypeId::DECIMAL | TypeId::BOOLEAN | TypeId::CHARACTER, TypeId::TEXT)
            | (TypeId::CHARACTER, TypeId::CHARACTER) => {
                let text = self.text_of(left);
                Some(self.joined(text, right))
            }
            (TypeId::TEXTS, TypeId::NUMBER | TypeId::NUMBERS) => {
                let texts = self.cast(right, if right.ty == TypeId::NUMBER { TypeId::TEXT } else { TypeId::TEXTS })?;
                self.try_operation(Operator::Add, left, texts)
            }
            _ if self.element_type(left.ty) == Some(right.ty) => {
                Some(self.tree.primitive_as(Primitive::ListAppend, &[left, right], left.ty))
            }
            _ => None,
        }
    }

    /// A wrapper of a Text joins as that Text, unless it has a `to Text` of its own.
    fn as_piece(&mut self, value: Node<'a>) -> Node<'a> {
        let is_wrapped_text = self.program.wraps(value.ty, TypeId::TEXT);
        if is_wrapped_text && !self.program.types.layout(value.ty).own_text { self.field(value, 0) } else { value }
    }

    /// `element + list`, and `record + text`.
    fn converting_addition(&mut self, left: Node<'a>, right: Node<'a>, lacks_operator: bool) -> Option<Node<'a>> {
        let wraps_list = self.program.wraps_list(left.ty);
        if let Some(element) = self.element_type(right.ty).filter(|&element| !wraps_list || element == left.ty) {
            let first = if (left.ty, element) == (TypeId::NUMBER, TypeId::TEXT) {
                self.text_of(left)
            } else {
                self.convert(left, element, Fit::Assigned)?
            };
            let start = self.tree.list(&[first], right.ty);
            return Some(self.tree.primitive_as(Primitive::ListJoin, &[start, right], right.ty));
        }
        let is_record = matches!(
            self.program.types.get(left.ty),
            Type::Record(..) | Type::Trait(_) | Type::Union(_) | Type::Any | Type::Error
        );
        if right.ty != TypeId::TEXT || !is_record || (wraps_list && lacks_operator) {
            return None;
        }
        let piece = self.as_piece(left);
        let text = self.text_of(piece);
        Some(self.joined(text, right))
    }

    /// A union is used as the type of the other side if it can hold that, and else as whatever has the operator.
    fn dynamic_operation(&mut self, operator: Operator, left: Node<'a>, right: Node<'a>) -> Option<Node<'a>> {
        let is_open = |ty| matches!(self.program.types.get(ty), Type::Union(_) | Type::Any);
        match (is_open(left.ty), is_open(right.ty)) {
            (true, false) if self.can_hold(left.ty, right.ty) => {
                self.try_operation(operator, self.tree.narrow(left, right.ty), right)
            }
            (true, _) if left.ty == TypeId::ANY => {
                self.try_operation(operator, self.tree.narrow(left, TypeId::NUMBER), right)
            }
            (true, _) => {
                self.for_each_alternative(left, None, |checker, held| checker.try_operation(operator, held, right))
            }
            _ => None,
        }
    }

    /// Tuples are ordered from the left, by each element's `<`.
    fn tuple_order(&mut self, operator: Operator, left: Node<'a>, right: Node<'a>) -> Option<Node<'a>> {
        if let Err(refused) = self.expand() {
            return Some(refused);
        }
        let right = self.convert(right, left.ty, Fit::Compared)?;
        let mut steps = Steps::new();
        let (left, right) = (self.kept(left, &mut steps), self.kept(right, &mut steps));
        let (low, high) =
            if matches!(operator, Operator::Less | Operator::LessOrEqual) { (left, right) } else { (right, left) };
        let mut order = self.tree.boolean(matches!(operator, Operator::LessOrEqual | Operator::GreaterOrEqual));
        for position in (0..self.members(left.ty).fields.len() as u32).rev() {
            let (low, high) = (self.field(low, position), self.field(high, position));
            let below = self.try_operation(Operator::Less, low, high)?;
            let below = self.converted(below, TypeId::BOOLEAN);
            // A NaN is neither less nor greater, and still no tie.
            let is_tie = if matches!(self.program.types.get(low.ty), Type::Number | Type::List(_) | Type::Tuple(_)) {
                self.try_operation(Operator::LessOrEqual, low, high)?
            } else {
                let above = self.try_operation(Operator::Less, high, low)?;
                let above = self.converted(above, TypeId::BOOLEAN);
                self.tree.not(above)
            };
            order = self.tree.or(below, self.tree.and(is_tie, order));
        }
        Some(self.tree.after(steps, order))
    }

    fn operand_mismatch(&mut self, operator: Operator, left: Node<'a>, right: Node<'a>) -> Node<'a> {
        if [left, right].iter().any(|side| !self.members(side.ty).problems.is_empty()) {
            return self.tree.unknown();
        }
        if let Some(error) = [left, right].into_iter().find(|side| side.ty == TypeId::ERROR) {
            return self.tree.raise(error);
        }
        let hint = self.operands_hint(operator, left, right);
        self.error_with_hint(self.tree.span, Error::WrongOperands { operator, left: left.ty, right: right.ty }, hint)
    }

    pub fn negation(&mut self, operand: &'a Expression<'a>) -> Node<'a> {
        let value = self.expression(operand);
        let value = self.negative_in_brackets(value).unwrap_or(value);
        if value.is_void() {
            return value;
        }
        let has_product = value.ty != TypeId::NUMBER
            && (self.program.own_methods(value.ty, "*").is_some() || self.program.wraps(value.ty, TypeId::DECIMAL));
        let negated = if has_product {
            self.try_operation(Operator::Multiply, value, self.tree.number(-1.0))
        } else {
            let number = self.convert(value, TypeId::NUMBER, Fit::Assigned);
            number.map(|number| self.tree.primitive(Primitive::NumberNegate, &[number]))
        };
        negated.unwrap_or_else(|| self.converted(value, TypeId::NUMBER))
    }

    pub fn opposite(&mut self, operand: &'a Expression<'a>) -> Node<'a> {
        let value = self.expression(operand);
        if value.ty != TypeId::BOOLEAN
            && let Ok(own) = self.try_call(value, "not", &[])
        {
            return own;
        }
        let advice = if value.ty == TypeId::BOOLEAN { None } else { self.negated_comparison_hint(value) };
        let condition = self.converted_advising(value, TypeId::BOOLEAN, advice);
        self.tree.not(condition)
    }

    /// Whether `(-4)` is a number in arithmetic with this value, and not a list of one.
    fn groups_beside(&mut self, other: Node<'a>) -> bool {
        let is_record = matches!(self.program.types.get(other.ty), Type::Record(..));
        let wraps_list = self.program.wraps_list(other.ty);
        matches!(other.ty, TypeId::NUMBER | TypeId::DECIMAL)
            || (is_record && !wraps_list)
            || self.negative_in_brackets(other).is_some()
    }

    /// The number in `(-4)`, which groups in arithmetic.
    fn negative_in_brackets(&self, value: Node<'a>) -> Option<Node<'a>> {
        match value.kind {
            Kind::List([only @ Node { kind: Kind::Number(_), .. }]) if self.file.text(only.span).starts_with('-') => {
                Some(*only)
            }
            _ => None,
        }
    }
}
