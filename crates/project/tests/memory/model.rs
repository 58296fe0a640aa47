//! Random pieces of Strict, each with its meaning on values that are always copied.

use std::rc::Rc;

use fastrand::Rng;

pub const BAG: &str = "\
mutable items Numbers
mutable rows List(Numbers)
mutable count Number
Put(number) Number
	items = items + number
	count = count + 1
	rows(0) = rows(0) + rows(1)(number % 4)
	count
Longer(numbers) Numbers
	numbers + count
Sized(numbers) Numbers
	numbers + items.Length
With(number) Bag
	Bag(value, items = items + items(number % 4))
";

#[derive(Clone, Copy, PartialEq)]
pub enum Type {
    Number,
    Numbers,
    Rows,
    Bag,
    Bags,
    Table,
}

pub const TYPES: [Type; 6] = [Type::Number, Type::Numbers, Type::Rows, Type::Bag, Type::Bags, Type::Table];
const FIELDS: [(&str, Type); 3] = [("items", Type::Numbers), ("rows", Type::Rows), ("count", Type::Number)];

#[derive(Clone)]
pub enum Value {
    Number(i64),
    List(Vec<Value>),
    Bag(Vec<Value>),
    /// Its keys are 0, 1 and so on.
    Table(Vec<Value>),
}

/// `IndexOutOfRange` or `KeyNotFound`.
pub struct Error;

/// Two variables of each type.
pub type Variables = Vec<Value>;
type Meaning<T> = Rc<dyn Fn(&mut Variables) -> Result<T, Error>>;

#[derive(Clone)]
pub struct Piece<T> {
    pub source: String,
    pub meaning: Meaning<T>,
}

fn piece<T>(source: String, meaning: impl Fn(&mut Variables) -> Result<T, Error> + 'static) -> Piece<T> {
    Piece { source, meaning: Rc::new(meaning) }
}

/// A variable's position, then that of each part.
type Place = Piece<Vec<usize>>;

impl Value {
    pub fn first(ty: Type) -> Value {
        let three = |part| vec![Value::first(part); 3];
        match ty {
            Type::Number => Value::Number(1),
            Type::Numbers => Value::List((0..3).map(Value::Number).collect()),
            Type::Rows => Value::List(three(Type::Numbers)),
            Type::Bag => Value::Bag(FIELDS.map(|(_, ty)| Value::first(ty)).into()),
            Type::Bags => Value::List(three(Type::Bag)),
            Type::Table => Value::Table(three(Type::Numbers)),
        }
    }

    pub fn code(&self) -> String {
        let joined = |parts: &[Value]| parts.iter().map(Value::code).collect::<Vec<_>>().join(", ");
        match self {
            Value::Number(number) => number.to_string(),
            Value::List(parts) => format!("({})", joined(parts)),
            Value::Bag(parts) => format!("Bag({})", joined(parts)),
            Value::Table(parts) => {
                let pairs = parts.iter().enumerate().map(|(key, part)| format!("({key}, {})", part.code()));
                format!("Dictionary({})", pairs.collect::<Vec<_>>().join(", "))
            }
        }
    }

    fn number(&self) -> i64 {
        let Value::Number(number) = self else { panic!("not a number") };
        *number
    }

    fn parts(&mut self) -> &mut Vec<Value> {
        let (Value::List(parts) | Value::Bag(parts) | Value::Table(parts)) = self else {
            panic!("a number has no parts")
        };
        parts
    }

    fn at(&mut self, path: &[usize]) -> Result<&mut Value, Error> {
        path.iter().try_fold(self, |value, &position| value.parts().get_mut(position).ok_or(Error))
    }
}

fn at<'a>(variables: &'a mut Variables, path: &[usize]) -> Result<&'a mut Value, Error> {
    variables[path[0]].at(&path[1..])
}

pub fn variable_name(position: usize) -> String {
    format!("{}{}", ["amount", "list", "grid", "sack", "shelf", "table"][position / 2], position % 2 + 1)
}

pub struct Generator {
    pub random: Rng,
    /// The places of the statement being written. Using one again is what invites a change in place.
    recent: Vec<(Type, Place)>,
}

impl Generator {
    pub fn new(seed: u64) -> Generator {
        Generator { random: Rng::with_seed(seed), recent: Vec::new() }
    }

    fn variable(&mut self, ty: Type) -> Place {
        let position = ty as usize * 2 + self.random.usize(..2);
        piece(variable_name(position), move |_| Ok(vec![position]))
    }

    fn place(&mut self, ty: Type) -> Place {
        let again = self.recent.iter().rev().find(|(recent, _)| *recent == ty);
        if let Some((_, place)) = again.filter(|_| self.random.u8(..4) > 0) {
            return place.clone();
        }
        let place = match (ty, self.random.u8(..5)) {
            (Type::Number, 0) => self.element(Type::Numbers),
            (Type::Number, 1) => self.field(2),
            (Type::Numbers, 0) => self.element(Type::Rows),
            (Type::Numbers, 1) => self.element(Type::Table),
            (Type::Numbers, 2 | 3) => self.field(0),
            (Type::Rows, 0 | 1) => self.field(1),
            (Type::Bag, 0..=2) => self.element(Type::Bags),
            _ => self.variable(ty),
        };
        self.recent.push((ty, place.clone()));
        place
    }

    fn field(&mut self, position: usize) -> Place {
        let bag = self.place(Type::Bag);
        piece(format!("{}.{}", bag.source, FIELDS[position].0), move |variables| {
            Ok([(bag.meaning)(variables)?, vec![position]].concat())
        })
    }

    fn element(&mut self, container: Type) -> Place {
        let container = self.place(container);
        let (amount, fixed) =
            (self.random.usize(..2), if self.random.u8(..40) == 0 { 3 } else { self.random.usize(..2) });
        let is_fixed = self.random.bool();
        let index = if is_fixed { fixed.to_string() } else { format!("{} % 3", variable_name(amount)) };
        piece(format!("{}({index})", container.source), move |variables| {
            let position = if is_fixed { fixed } else { variables[amount].number() as usize % 3 };
            Ok([(container.meaning)(variables)?, vec![position]].concat())
        })
    }

    fn read(&mut self, ty: Type) -> Piece<Value> {
        let place = self.place(ty);
        piece(place.source.clone(), move |variables| {
            let path = (place.meaning)(variables)?;
            at(variables, &path).cloned()
        })
    }

    fn expression(&mut self, ty: Type, depth: u32) -> Piece<Value> {
        let Some(depth) = depth.checked_sub(1) else { return self.read(ty) };
        match (ty, self.random.u8(..6)) {
            (Type::Number, 0 | 1) => {
                let number = self.random.i64(0..7);
                piece(number.to_string(), move |_| Ok(Value::Number(number)))
            }
            (Type::Number, 2 | 3) => {
                let ty = TYPES[self.random.usize(1..3)];
                let list = self.read(ty);
                piece(format!("{}.Length", list.source), move |variables| {
                    Ok(Value::Number((list.meaning)(variables)?.parts().len() as i64))
                })
            }
            (Type::Numbers, 0..=2) => self.appended(ty, Type::Number, depth, |list, last| format!("({list} + {last})")),
            (Type::Numbers, 3) => self.appended(ty, Type::Number, depth, |list, last| format!("Grown({list}, {last})")),
            (Type::Numbers, 5) if self.random.bool() => {
                let (bag, list, sized) = (self.read(Type::Bag), self.expression(ty, depth), self.random.bool());
                piece(
                    format!("{}.{}({})", bag.source, if sized { "Sized" } else { "Longer" }, list.source),
                    move |variables| {
                        let (mut bag, mut list) = ((bag.meaning)(variables)?, (list.meaning)(variables)?);
                        let last = if sized { bag.parts()[0].parts().len() as i64 } else { bag.parts()[2].number() };
                        list.parts().push(Value::Number(last));
                        Ok(list)
                    },
                )
            }
            (Type::Rows, 0..=2) => self.appended(ty, Type::Numbers, depth, |list, last| format!("({list} + {last})")),
            (Type::Bags, 0..=2) => self.appended(ty, Type::Bag, depth, |list, last| format!("({list} + {last})")),
            (Type::Bag, 0..=2) => {
                let position = self.random.usize(..3);
                let (bag, part) = (self.expression(ty, depth), self.expression(FIELDS[position].1, depth + 1));
                piece(format!("Bag({}, {} = {})", bag.source, FIELDS[position].0, part.source), move |variables| {
                    let mut bag = (bag.meaning)(variables)?;
                    bag.parts()[position] = (part.meaning)(variables)?;
                    Ok(bag)
                })
            }
            (Type::Bag, 3) => {
                let (bag, number) = (self.expression(ty, depth), self.expression(Type::Number, 1));
                piece(format!("{}.With({})", bag.source, number.source), move |variables| {
                    let mut bag = (bag.meaning)(variables)?;
                    let last = bag.at(&[0, (number.meaning)(variables)?.number() as usize % 4])?.clone();
                    bag.parts()[0].parts().push(last);
                    Ok(bag)
                })
            }
            (_, 4) => {
                let (condition, then, otherwise) =
                    (self.condition(), self.expression(ty, depth), self.expression(ty, depth));
                piece(
                    format!("({} then {} else {})", condition.source, then.source, otherwise.source),
                    move |variables| {
                        (if (condition.meaning)(variables)? { &then } else { &otherwise }.meaning)(variables)
                    },
                )
            }
            _ => self.read(ty),
        }
    }

    fn appended(&mut self, ty: Type, element: Type, depth: u32, write: fn(&str, &str) -> String) -> Piece<Value> {
        let (list, last) = (self.expression(ty, depth), self.expression(element, depth.max(1)));
        piece(write(&list.source, &last.source), move |variables| {
            let mut list = (list.meaning)(variables)?;
            list.parts().push((last.meaning)(variables)?);
            Ok(list)
        })
    }

    fn condition(&mut self) -> Piece<bool> {
        let number = self.read(Type::Number);
        piece(
            format!("{} % 2 is 0", number.source),
            move |variables| Ok((number.meaning)(variables)?.number() % 2 == 0),
        )
    }

    /// A call of `Put`, which may fail after it has made changes.
    fn put(&mut self) -> Piece<Value> {
        let (bag, number) = (self.place(Type::Bag), self.expression(Type::Number, 1));
        piece(format!("{}.Put({})", bag.source, number.source), move |variables| {
            let (path, number) = ((bag.meaning)(variables)?, (number.meaning)(variables)?);
            let bag = at(variables, &path)?;
            bag.parts()[0].parts().push(number.clone());
            bag.parts()[2] = Value::Number(bag.parts()[2].number() + 1);
            let last = bag.at(&[1, 1, number.number() as usize % 4])?.clone();
            bag.at(&[1, 0])?.parts().push(last);
            Ok(bag.parts()[2].clone())
        })
    }

    pub fn block(&mut self, indentation: usize, length: usize) -> Piece<()> {
        let statements: Vec<_> = (0..length).map(|_| self.statement(indentation)).collect();
        let lines: Vec<_> = statements.iter().map(|statement| "\t".repeat(indentation) + &statement.source).collect();
        piece(lines.join("\n"), move |variables| {
            statements.iter().try_for_each(|statement| (statement.meaning)(variables))
        })
    }

    fn statement(&mut self, indentation: usize) -> Piece<()> {
        if self.random.bool() {
            self.recent.clear();
        }
        let ty = TYPES[[0, 1, 1, 1, 2, 3, 3, 4, 5][self.random.usize(..9)]];
        match self.random.u8(..if indentation < 3 { 12 } else { 8 }) {
            0..6 => {
                let place = self.place(ty);
                let value =
                    if ty == Type::Number && self.random.u8(..4) == 0 { self.put() } else { self.expression(ty, 2) };
                piece(format!("{} = {}", place.source, value.source), move |variables| {
                    let (path, value) = ((place.meaning)(variables)?, (value.meaning)(variables)?);
                    match path[..] {
                        [table, key] if matches!(&variables[table], Value::Table(parts) if parts.len() == key) => {
                            variables[table].parts().push(value);
                        }
                        _ => *at(variables, &path)? = value,
                    }
                    Ok(())
                })
            }
            6 => {
                let (place, last) = (self.place(Type::Numbers), self.expression(Type::Number, 1));
                piece(format!("{}.Add({})", place.source, last.source), move |variables| {
                    let (path, last) = ((place.meaning)(variables)?, (last.meaning)(variables)?);
                    at(variables, &path).map(|list| list.parts().push(last))
                })
            }
            7 => {
                let tried = if self.random.bool() { self.put() } else { self.expression(ty, 2) };
                piece(format!("ignore({})", tried.source), move |variables| {
                    _ = (tried.meaning)(variables);
                    Ok(())
                })
            }
            8 | 9 => {
                let body = self.block(indentation + 1, 2);
                piece(format!("for 2\n{}", body.source), move |variables| {
                    (0..2).try_for_each(|_| (body.meaning)(variables))
                })
            }
            kind => {
                let condition = if kind == 10 {
                    self.condition()
                } else {
                    let tried = self.put();
                    piece(
                        format!("{} is Error", tried.source),
                        move |variables| Ok((tried.meaning)(variables).is_err()),
                    )
                };
                let body = self.block(indentation + 1, 2);
                piece(format!("if {}\n{}", condition.source, body.source), move |variables| {
                    if (condition.meaning)(variables)? { (body.meaning)(variables) } else { Ok(()) }
                })
            }
        }
    }
}
