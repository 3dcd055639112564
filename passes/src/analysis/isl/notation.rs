//! Turns isl's notation into rows of constraints.
//!
//! isl's own reader makes a piecewise function of every term, which takes as long as all that is then done with the
//! result. This one knows affine sums, `floor`, `mod`, comparisons, `and`, `or`, `not` and `exists`.
//!
//! ```text
//! [n] -> { S[i] -> [2i] : i < n }    =>    over (1, n, i, out): equal [0, 0, 2, -1], at least [-1, 1, -1, 0]
//! ```

use super::Row;
use itertools::{Itertools, iproduct};

/// A formula with more alternatives than this is left to isl, which drops the empty ones as it goes.
const MOST_CASES: usize = 64;

pub struct Union<'t> {
    pub parameters: Vec<&'t str>,
    pub entries: Vec<Entry<'t>>,
}

/// Its rows have the constant, the parameters, the dimensions of the tuples, and then the existential variables.
pub struct Entry<'t> {
    /// The name and the length of each: two for a map, one for a set, and none for a set of parameters.
    pub tuples: Vec<(Option<&'t str>, usize)>,
    pub existentials: usize,
    pub cases: Vec<Case>,
}

/// The points where the `equal` rows are zero and the `at_least` rows are not negative.
#[derive(Clone, Default)]
pub struct Case {
    pub equal: Vec<Row>,
    pub at_least: Vec<Row>,
}

/// `None` if the text has anything else, or a number overflows.
pub fn read(text: &str) -> Option<Union<'_>> {
    let tokens = tokens(text);
    let mut reader = Reader { rest: &tokens, ..Reader::default() };
    reader.expect("[")?;
    let parameters = reader.list(",", "]", Reader::name)?;
    reader.expect("->")?;
    reader.expect("{")?;
    let entries = reader.list(";", "}", |reader| reader.entry(&parameters))?;
    reader.rest.is_empty().then_some(Union { parameters, entries })
}

fn tokens(mut text: &str) -> Vec<&str> {
    let mut tokens = vec![];
    while let [first, more @ ..] = text.as_bytes() {
        let length = match (first, more.first()) {
            (b'0'..=b'9', _) => text.bytes().take_while(u8::is_ascii_digit).count(),
            (b'<' | b'>' | b'!', Some(b'=')) | (b'-', Some(b'>')) => 2,
            _ => text.bytes().take_while(u8::is_ascii_alphanumeric).count().max(1),
        };
        let Some((token, rest)) = text.split_at_checked(length) else { return vec![] };
        tokens.push(token);
        text = rest.trim_ascii_start();
    }
    tokens
}

#[derive(Default)]
struct Reader<'r, 't> {
    rest: &'r [&'t str],
    /// Columns are numbered as they are met. Column 0 is the constant.
    last_column: usize,
    scope: Vec<(&'t str, usize)>,
    /// The columns of the parameters and of the tuples' dimensions.
    dims: Vec<usize>,
    /// Each quotient's dividend, divisor and column.
    quotients: Vec<(Row, i64, usize)>,
    /// What gives dimensions and quotients their values, in all cases.
    definitions: Case,
}

impl<'t> Reader<'_, 't> {
    fn next(&mut self) -> Option<&'t str> {
        self.rest.split_off_first().copied()
    }

    fn take(&mut self, token: &str) -> bool {
        self.rest.first() == Some(&token) && self.next().is_some()
    }

    fn expect(&mut self, token: &str) -> Option<()> {
        self.take(token).then_some(())
    }

    fn name(&mut self) -> Option<&'t str> {
        self.next().filter(|it| is_name(it))
    }

    fn list<T>(&mut self, between: &str, end: &str, item: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut items = vec![];
        while !self.take(end) {
            (items.is_empty() || self.take(between)).then_some(())?;
            items.push(item(self)?);
        }
        Some(items)
    }

    fn new_column(&mut self, name: Option<&'t str>) -> usize {
        self.last_column += 1;
        self.scope.extend(name.map(|name| (name, self.last_column)));
        self.last_column
    }

    fn column(&self, name: &str) -> Option<usize> {
        self.scope.iter().rev().find(|it| it.0 == name).map(|it| it.1)
    }

    fn entry(&mut self, parameters: &[&'t str]) -> Option<Entry<'t>> {
        *self = Self { rest: self.rest, ..Self::default() };
        self.dims = parameters.iter().map(|name| self.new_column(Some(name))).collect();
        let mut tuples = vec![];
        while self.rest.first() != Some(&":") && (tuples.is_empty() || self.take("->")) {
            let name = if self.rest.first() == Some(&"[") { None } else { Some(self.name()?) };
            self.expect("[")?;
            tuples.push((name, self.list(",", "]", Self::dimension)?.len()));
        }
        let has_formula = self.take(":") && !matches!(self.rest.first(), Some(&(";" | "}")));
        let cases = if has_formula { self.disjunction(false)? } else { always() };
        let existentials = (1..=self.last_column).filter(|it| !self.dims.contains(it)).collect_vec();
        let order = [&[0], &self.dims[..], &existentials].concat();
        let arranged = |rows: Vec<Row>| {
            rows.iter().map(|row| order.iter().map(|at| *row.get(*at).unwrap_or(&0)).collect()).collect()
        };
        let cases = both(std::slice::from_ref(&self.definitions), &cases)?.into_iter();
        let cases = cases.map(|it| Case { equal: arranged(it.equal), at_least: arranged(it.at_least) });
        Some(Entry { tuples, existentials: existentials.len(), cases: cases.collect() })
    }

    /// A new name, or a value.
    fn dimension(&mut self) -> Option<()> {
        let column = match *self.rest {
            [name, "," | "]", ..] if is_name(name) && self.column(name).is_none() => {
                let name = self.next();
                self.new_column(name)
            }
            _ => {
                let (value, column) = (self.sum()?, self.new_column(None));
                self.definitions.equal.push(plus(&value, -1, &variable(column))?);
                column
            }
        };
        self.dims.push(column);
        Some(())
    }

    fn disjunction(&mut self, is_negated: bool) -> Option<Vec<Case>> {
        let mut cases = self.conjunction(is_negated)?;
        while self.take("or") {
            cases = joined(cases, self.conjunction(is_negated)?, is_negated)?;
        }
        Some(cases)
    }

    fn conjunction(&mut self, is_negated: bool) -> Option<Vec<Case>> {
        let mut cases = self.condition(is_negated)?;
        while self.take("and") {
            cases = joined(cases, self.condition(is_negated)?, !is_negated)?;
        }
        Some(cases)
    }

    fn condition(&mut self, is_negated: bool) -> Option<Vec<Case>> {
        if self.take("true") {
            return Some(if is_negated { vec![] } else { always() });
        }
        if self.take("not") {
            return self.condition(!is_negated);
        }
        let outer = self.scope.len();
        if self.take("exists") {
            self.expect("(").filter(|()| !is_negated)?;
            self.list(",", ":", |this| this.name().map(|name| this.new_column(Some(name))))?;
        } else if !(self.opens_formula() && self.take("(")) {
            return self.comparisons(is_negated);
        }
        let cases = self.disjunction(is_negated)?;
        self.scope.truncate(outer);
        self.expect(")").map(|()| cases)
    }

    /// Whether a parenthesis comes next, and holds a formula and not a sum.
    fn opens_formula(&self) -> bool {
        let mut depth = 0;
        let mut inside = self.rest.iter().take_while(|token| {
            depth += i32::from(**token == "(") - i32::from(**token == ")");
            depth > 0
        });
        inside.any(|token| *token == "true" || signs(token).is_some())
    }

    /// A chain such as `0 <= i < n`.
    fn comparisons(&mut self, is_negated: bool) -> Option<Vec<Case>> {
        let (mut left, mut all) = (self.sum()?, None);
        while let Some(signs) = self.rest.first().and_then(|it| signs(it)) {
            self.next();
            let right = self.sum()?;
            let cases = with_signs(plus(&left, -1, &right)?, signs.map(|it| it != is_negated))?;
            all = Some(if let Some(all) = all { joined(all, cases, !is_negated)? } else { cases });
            left = right;
        }
        all
    }

    fn sum(&mut self) -> Option<Row> {
        let mut sum = if self.rest.first() == Some(&"-") { vec![0] } else { self.term()? };
        while let Some(sign) = [("+", 1), ("-", -1)].into_iter().find(|it| self.take(it.0)) {
            sum = plus(&sum, sign.1, &self.term()?)?;
        }
        Some(sum)
    }

    fn term(&mut self) -> Option<Row> {
        let Ok(factor) = self.rest.first()?.parse() else {
            let value = self.atom()?;
            if !self.take("mod") {
                return Some(value);
            }
            let divisor = self.divisor()?;
            return plus(&value, -divisor, &self.quotient(value.clone(), divisor)?);
        };
        self.next();
        let is_product = self.take("*") || self.rest.first().is_some_and(|it| is_name(it));
        if is_product { plus(&[], factor, &self.atom()?) } else { Some(vec![factor]) }
    }

    fn atom(&mut self) -> Option<Row> {
        let value = match self.next()? {
            "(" => self.sum()?,
            "floor" => {
                let dividend = self.expect("(").and_then(|()| self.atom())?;
                let divisor = self.expect("/").and_then(|()| self.divisor())?;
                self.quotient(dividend, divisor)?
            }
            name => return self.column(name).map(variable),
        };
        self.expect(")").map(|()| value)
    }

    fn divisor(&mut self) -> Option<i64> {
        self.next()?.parse().ok().filter(|it| *it > 0)
    }

    /// The quotient, rounded down.
    fn quotient(&mut self, dividend: Row, divisor: i64) -> Option<Row> {
        if let Some((.., known)) = self.quotients.iter().find(|it| it.0 == dividend && it.1 == divisor) {
            return Some(variable(*known));
        }
        let column = self.new_column(None);
        let remainder = plus(&dividend, -divisor, &variable(column))?;
        self.definitions.at_least.extend([plus(&[divisor - 1], -1, &remainder)?, remainder]);
        self.quotients.push((dividend, divisor, column));
        Some(variable(column))
    }
}

fn is_name(token: &str) -> bool {
    token.starts_with(|it: char| it.is_ascii_alphabetic()) && !matches!(token, "and" | "or" | "mod" | "true")
}

/// Whether a comparison holds where its left side is less than, equal to and greater than its right.
fn signs(token: &str) -> Option<[bool; 3]> {
    Some(match token {
        "<" => [true, false, false],
        "<=" => [true, true, false],
        "=" => [false, true, false],
        "!=" => [true, false, true],
        ">=" => [false, true, true],
        ">" => [false, false, true],
        _ => return None,
    })
}

/// The cases in which a value has one of these signs.
fn with_signs(value: Row, [less, same, greater]: [bool; 3]) -> Option<Vec<Case>> {
    if !less && !greater {
        return Some(vec![Case { equal: vec![value], at_least: vec![] }]);
    }
    let side =
        |sign| Some(Case { equal: vec![], at_least: vec![plus(&[i64::from(same) - 1], sign, &value)?] });
    [(less, -1), (greater, 1)].into_iter().filter(|it| it.0).map(|it| side(it.1)).collect()
}

fn always() -> Vec<Case> {
    vec![Case::default()]
}

fn joined(left: Vec<Case>, right: Vec<Case>, needs_both: bool) -> Option<Vec<Case>> {
    if needs_both { both(&left, &right) } else { Some([left, right].concat()) }
}

fn both(left: &[Case], right: &[Case]) -> Option<Vec<Case>> {
    let case = |(left, right): (&Case, &Case)| Case {
        equal: [&left.equal[..], &right.equal].concat(),
        at_least: [&left.at_least[..], &right.at_least].concat(),
    };
    (left.len() * right.len() <= MOST_CASES).then(|| iproduct!(left, right).map(case).collect())
}

fn variable(column: usize) -> Row {
    (0..=column).map(|at| i64::from(at == column)).collect()
}

/// `left + factor * right`
fn plus(left: &[i64], factor: i64, right: &[i64]) -> Option<Row> {
    let pairs = left.iter().zip_longest(right).map(|it| it.or(&0, &0));
    pairs.map(|(left, right)| left.checked_add(factor.checked_mul(*right)?)).collect()
}
