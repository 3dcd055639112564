//! Loop headers, and subscripts that stay in bounds.

use super::*;

const INDEX_NAMES: [&str; 10] = ["i", "j", "k", "l", "m", "ii", "jj", "kk", "ll", "mm"];

impl Bounded {
    pub fn span(&self) -> i64 {
        self.high - self.low + 1
    }

    pub fn shifted(self, by: i64) -> Self {
        Self { expr: self.expr + by, low: self.low + by, high: self.high + by }
    }

    /// As an `int`. An unsigned index is only safe in a sum whose result is in bounds.
    pub fn signed(self) -> Self {
        match self.expr {
            Expr::Load(place) => Self { expr: Expr::load(place, Type::Int), ..self },
            _ => self,
        }
    }

    /// Shifted as little as will keep it from being negative.
    pub fn natural(self) -> Self {
        let by = (-self.low).max(0);
        self.signed().shifted(by)
    }

    fn scaled(self, factor: i64) -> Self {
        Self { expr: Expr::from(factor) * self.expr, low: self.low * factor, high: self.high * factor }
    }

    fn reversed(self) -> Self {
        Self { expr: Expr::from(self.low + self.high) - self.expr, ..self }
    }
}

impl Generator {
    /// A known value, often written so that it is only known at run time.
    pub(super) fn spell(&mut self, value: i64) -> Expr {
        let nearest = self.scope.sizes.iter().min_by_key(|(_, size)| (size - value).abs()).cloned();
        match nearest {
            Some((size, known))
                if self.chance(if (known - value).abs() <= 3 && value > 1 { 70 } else { 8 }) =>
            {
                Expr::from(&size) + (value - known)
            }
            _ => value.into(),
        }
    }

    /// Brings an index into scope that no enclosing loop uses.
    pub(super) fn new_index(&mut self, ty: Type, low: i64, high: i64) -> Var {
        let depth = self.scope.indices.len();
        let name = INDEX_NAMES.get(depth).map_or_else(|| format!("index{depth}"), |&name| name.into());
        let index = Variable::new(name, ty, Vec::new(), Home::Plain);
        let is_declared = ty != Type::Int || self.procedure.locals.iter().any(|it| it.name == index.name);
        let index = if is_declared { Rc::new(index) } else { self.add_local(index) };
        self.scope.indices.push(Bounded { expr: (&index).into(), low, high });
        index
    }

    /// A loop over all of a dimension.
    pub(super) fn full_header(&mut self, dimension: &Dimension) -> Header {
        let index = self.new_index(Type::Int, dimension.lower, dimension.upper());
        Header {
            index,
            first: dimension.lower.into(),
            last: dimension.last(),
            stride: 1.into(),
            is_downward: false,
        }
    }

    /// A loop over a part of a dimension, and a subscript that differs in each iteration.
    pub(super) fn header(&mut self, dimension: &Dimension, is_rectangular: bool) -> (Header, Expr) {
        let factor = if dimension.extent > 5 && self.wild_chance(8) { self.between(2..=3) } else { 1 };
        let count = (dimension.extent / factor - self.pick(&[0, 0, 0, 1, 2, 2, 3])).max(1);
        let slack = dimension.extent - count;
        let low = dimension.lower
            + if self.chance(85) { self.between(0..=slack.min(2)) } else { self.between(0..=4) };
        let high = low + count - 1;
        let (mut first, mut last) = (self.spell(low), self.spell(high));
        let mut may_be_unsigned = low >= 0;
        match self.rng.u32(..if is_rectangular { 200 } else { 100 }) {
            0..3 => {
                let before = low - self.between(1..=3);
                (last, may_be_unsigned) = (self.spell(before), false);
            }
            3..6 => last = self.spell((low + 1).min(high)),
            6..13 if !is_rectangular => first = self.index_within(low, high, first, Op::Max),
            13..20 if !is_rectangular => {
                (last, may_be_unsigned) = (self.index_within(low, high, last, Op::Min), false);
            }
            20..23 if !is_rectangular => last = self.datum(Type::Int).apply(Op::Mod, count) + low,
            _ => {}
        }
        let stride = if self.chance(12) { self.between(2..=4) } else { 1 };
        let stride = if self.is_regular { stride.into() } else { self.spell(stride) };
        let is_downward = self.chance(15);
        if is_downward {
            std::mem::swap(&mut first, &mut last);
        }
        let ty = match self.rng.u32(..10) {
            0 if self.language == Language::C => Type::Long,
            1 if self.language == Language::C && may_be_unsigned && !is_downward => Type::Size,
            _ => Type::Int,
        };
        let index = self.new_index(ty, low, high);
        let mut subscript = Bounded { expr: (&index).into(), low, high }.scaled(factor);
        if self.wild_chance(8) {
            subscript = subscript.reversed();
        }
        (Header { index, first, last, stride, is_downward }, self.fit(subscript, dimension, 0))
    }

    /// A triangular loop's bound: an outer index, which `op` keeps on the right side of `limit`.
    fn index_within(&mut self, low: i64, high: i64, limit: Expr, op: Op) -> Expr {
        let Some(outer) = self.rng.choice(&self.scope.indices).cloned() else { return limit };
        let bound = outer.signed().shifted(self.between(-1..=1));
        let is_safe = if op == Op::Max { bound.low >= low } else { bound.high <= high };
        if is_safe { bound.expr } else { bound.expr.apply(op, limit) }
    }

    /// Moves a subscript by about `offset`, and forces it into bounds if no shift will do.
    fn fit(&mut self, subscript: Bounded, dimension: &Dimension, offset: i64) -> Expr {
        if subscript.span() <= dimension.extent {
            let by = offset.clamp(dimension.lower - subscript.low, dimension.upper() - subscript.high);
            subscript.expr + by
        } else if self.chance(35) {
            (subscript.signed().expr + offset)
                .apply(Op::Max, dimension.lower)
                .apply(Op::Min, dimension.last())
        } else {
            (subscript.natural().expr + offset.abs()).apply(Op::Mod, dimension.size.clone()) + dimension.lower
        }
    }

    /// Any subscript. It is most often the index that is `depth` loops from the innermost.
    pub(super) fn subscript(&mut self, dimension: &Dimension, depth: usize) -> Expr {
        let indices = self.scope.indices.clone();
        let fitting: Vec<_> = indices.iter().filter(|it| it.span() <= dimension.extent).cloned().collect();
        let usual = indices.iter().rev().nth(depth).filter(|it| it.span() <= dimension.extent).cloned();
        let index = match usual {
            Some(index) if self.chance(75) => Some(index),
            _ if self.chance(80) => self.rng.choice(fitting),
            _ => self.rng.choice(&indices).cloned(),
        };
        let Some(index) = index.filter(|_| self.chance(94)) else {
            let any = self.between(dimension.lower..=dimension.upper());
            let constant = self.pick(&[dimension.lower, dimension.upper(), any, any]);
            return self.spell(constant);
        };
        let subscript = match self.rng.u32(..100) {
            0..6 => index.reversed(),
            6..10 => index.scaled(2),
            10..15 => {
                let (index, divisor) = (index.natural(), self.between(2..=3));
                Bounded {
                    expr: index.expr.apply(Op::Div, divisor),
                    low: index.low / divisor,
                    high: index.high / divisor,
                }
            }
            15..19 => {
                let (index, other) = (index.signed(), self.pick(&indices).signed());
                Bounded {
                    expr: index.expr + other.expr,
                    low: index.low + other.low,
                    high: index.high + other.high,
                }
            }
            19..24 => {
                let neighbour = index.natural().expr + self.pick(&[1, 2, dimension.extent - 1]);
                return neighbour.apply(Op::Mod, dimension.size.clone()) + dimension.lower;
            }
            24..28 => return self.datum(Type::Int).apply(Op::Mod, dimension.size.clone()) + dimension.lower,
            _ => index,
        };
        let offset = self.pick(&[0, 0, 0, 1, -1, 1, -1, 2, -2, 5]);
        self.fit(subscript, dimension, offset)
    }

    pub(super) fn element(&mut self, var: &Var) -> Place {
        let dimensions = var.dimensions.iter().zip((0..var.rank()).rev());
        Place {
            var: var.clone(),
            subscripts: dimensions.map(|(it, depth)| self.subscript(it, depth)).collect(),
        }
    }

    /// An element from which `count` elements follow each other in memory.
    pub(super) fn start_of_run(&mut self, var: &Var, count: i64) -> Option<Place> {
        let is_described =
            var.home == Home::AssumedShape || (var.home == Home::Alias && self.language == Language::Free);
        let row = var.dimensions.last()?.extent;
        let room = if var.has_rows() { row } else { var.count() };
        if is_described || var.layout == Layout::Records || count > room {
            return None;
        }
        // Subscripts are free down to the slowest dimension that the run crosses.
        let mut subscripts = Vec::new();
        let (mut stride, mut has_started) = (var.count(), false);
        for (dimension, depth) in var.dimensions.iter().zip((0..var.rank()).rev()) {
            stride /= dimension.extent;
            let extent = if has_started { 1 } else { dimension.extent - (count - 1) / stride };
            has_started |= count > stride;
            let starts = Dimension { lower: dimension.lower, extent, size: extent.into() };
            subscripts.push(match self.language {
                _ if extent == 1 => dimension.lower.into(),
                // EQUIVALENCE needs constants.
                Language::Fixed if self.scope.indices.is_empty() => {
                    self.between(starts.lower..=starts.upper()).into()
                }
                _ => self.subscript(&starts, depth),
            });
        }
        Some(Place { var: var.clone(), subscripts })
    }
}
