//! Recovers the dimensions of linearized subscripts: `a[i*n + j]` is row `i`, column `j`.

use super::effects::{Access, Address, Step, Subscript};
use super::symbolic::{Atom, Monomial, Poly, Symbols};
use itertools::Itertools;
use num_integer::gcd;

/// A constant factor this large, beside another index, is taken for the length of a row.
const LEAST_ROW: i64 = 8;

/// The row lengths that the subscripts of one array are multiplied by, longest first.
pub fn row_lengths(symbols: &Symbols, accesses: &[&Access]) -> Vec<Poly> {
    let mut lengths = vec![];
    for subscript in accesses.iter().flat_map(|access| access.address.subscripts()) {
        let varying =
            subscript.at.atoms().filter(|atom| !symbols.locals_of(*atom).is_empty()).unique().collect_vec();
        for atom in &varying {
            let (factor, _) = subscript.at.split(*atom);
            let Some((_, lead)) = factor.terms().iter().max_by_key(|(monomial, _)| monomial.len()) else {
                continue;
            };
            match factor.as_constant() {
                None if symbols.is_invariant(&factor) => {
                    let whole = factor.quotient(&[], *lead);
                    let length = if &whole * *lead == factor { whole } else { &factor * lead.signum() };
                    lengths.push(&length * common_multiple(accesses, &length));
                }
                Some(length) if length.abs() >= LEAST_ROW && varying.len() > 1 => {
                    lengths.push(length.abs().into())
                }
                _ => {}
            }
        }
    }
    let size = |length: &Poly| std::cmp::Reverse((length.degree(), length.constant_term()));
    // The diagonal `a[k*n + k]` strides by `n + 1`. Of such neighbours, the one that is used most is the row.
    let uses = lengths.iter().counts();
    let is_diagonal = |length: &Poly| {
        [(1, 0), (-1, 1)].into_iter().any(|(side, margin)| {
            uses.get(&(length + -side)).is_some_and(|others| *others >= uses[length] + margin)
        })
    };
    lengths.iter().unique().filter(|it| !is_diagonal(it)).cloned().sorted_by_key(size).collect()
}

/// How many times a length always goes into the subscripts, as `n` does 9 times in `(y*n + x)*9 + q`.
fn common_multiple(accesses: &[&Access], length: &Poly) -> i64 {
    let subscripts = accesses.iter().flat_map(|access| access.address.subscripts());
    subscripts.fold(0, |common, it| gcd(common, rows_in(&it.at, length).content())).max(1)
}

/// The row lengths that an array must be split by in order to be bounded. Constant ones are not needed unless
/// the `divided` index moves within such a row.
pub fn needed_row_lengths(symbols: &Symbols, accesses: &[&Access], divided: Option<Atom>) -> Vec<Poly> {
    let mut lengths = row_lengths(symbols, accesses);
    let is_within_row = |subscript: &Subscript| {
        let Some(slope) = divided.and_then(|index| subscript.at.split(index).0.as_constant()) else {
            return false;
        };
        let is_longer = |(monomial, factor): &(Monomial, i64)| {
            !monomial.is_empty() && factor.abs() > slope.abs() && lengths.contains(&factor.abs().into())
        };
        slope != 0 && subscript.at.terms().iter().any(is_longer)
    };
    if !accesses.iter().flat_map(|it| it.address.subscripts()).any(is_within_row) {
        lengths.retain(|length| length.as_constant().is_none());
    }
    lengths
}

/// An access as a run of cells of `unit` bytes, if its strides are constants and it leaves no gaps.
pub fn in_cells(access: &Access, unit: i64) -> Option<Access> {
    let (mut offset, mut bytes) = (Poly::default(), access.bytes? as i64);
    for step in access.address.steps.iter().rev() {
        match step {
            Step::Index(subscript) => {
                let stride =
                    subscript.stride.as_constant().filter(|it| subscript.span == 1 || *it == bytes)?;
                offset = &offset + &(&subscript.at * stride);
                bytes *= subscript.span;
            }
            Step::Member(_, start) => offset = &offset + *start,
            Step::Follow => return None,
        }
    }
    let at = Some(offset.quotient(&[], unit)).filter(|at| at * unit == offset && bytes % unit == 0)?;
    let steps = vec![Step::Index(Subscript { span: bytes / unit, ..Subscript::new(unit.into(), at, None) })];
    let address = Address { steps, ..access.address.clone() };
    Some(Access { address, bytes: Some(unit as u64), ..access.clone() })
}

/// The address with a subscript of its own for each row length. Nothing proves that the new subscripts stay
/// within their rows, so it is no longer regular.
pub fn delinearize(address: &Address, lengths: &[Poly]) -> Address {
    let mut split = Address { steps: vec![], ..address.clone() };
    for step in &address.steps {
        let Step::Index(subscript) = step else {
            split.steps.push(step.clone());
            continue;
        };
        let mut rest = subscript.at.clone();
        for length in lengths {
            let rows = rows_in(&rest, length);
            if !rows.is_zero() {
                rest = &rest - &(&rows * length);
                split.steps.push(Step::Index(Subscript::new(&subscript.stride * length, rows, None)));
                split.regular = false;
            }
        }
        let limits = subscript.limits.clone().filter(|_| rest == subscript.at);
        split.steps.push(Step::Index(Subscript { at: rest, limits, ..subscript.clone() }));
    }
    split
}

fn rows_in(subscript: &Poly, length: &Poly) -> Poly {
    match (length.as_constant(), length.terms().iter().max_by_key(|(monomial, _)| monomial.len())) {
        (Some(length), _) => {
            // `(i + 1)*100 + j - 1` has the constant 99, which is one row on and one column back.
            let nearest = (subscript.constant_term() + length / 2).div_euclid(length);
            // The diagonal `k*100 + k` has the factor 101.
            let rows = |(monomial, factor): &(Monomial, i64)| match *factor {
                _ if monomial.is_empty() => Poly::default(),
                factor if factor % length == 0 => Poly::term(monomial.clone(), factor / length),
                factor => Poly::term(monomial.clone(), i64::from(factor == length + 1)),
            };
            &subscript.terms().iter().map(rows).sum::<Poly>() + nearest
        }
        (None, Some((lead, factor))) => subscript.quotient(lead, *factor),
        (None, None) => Poly::default(),
    }
}

/// The subscripts of two addresses that have the same stride between the same members. Where only one has
/// such a subscript, the other's is zero. They stop where one address stops, at a whole record.
pub fn paired(addresses: [&Address; 2]) -> Vec<[Subscript; 2]> {
    let [left, right] = addresses.map(|address| address.steps.split(|step| !matches!(step, Step::Index(_))));
    let mut pairs = vec![];
    for segments in left.zip(right) {
        let mut by_stride: Vec<[Subscript; 2]> = vec![];
        for (side, step) in <[_; 2]>::from(segments)
            .into_iter()
            .enumerate()
            .flat_map(|(side, steps)| steps.iter().map(move |step| (side, step)))
        {
            let Step::Index(subscript) = step else { continue };
            let position =
                by_stride.iter().position(|pair| pair[0].stride == subscript.stride).unwrap_or_else(|| {
                    by_stride.push(
                        [0, 1].map(|_| Subscript::new(subscript.stride.clone(), Poly::default(), None)),
                    );
                    by_stride.len() - 1
                });
            let own = &mut by_stride[position][side];
            let limits = subscript.limits.clone().filter(|_| own.at.is_zero());
            *own = Subscript {
                at: &own.at + &subscript.at,
                span: own.span + subscript.span - 1,
                limits,
                ..subscript.clone()
            };
        }
        pairs.extend(by_stride);
    }
    pairs
}

/// The members and pointer loads on the way to an element.
pub fn route(address: &Address) -> impl Iterator<Item = &Step> {
    address.steps.iter().filter(|step| !matches!(step, Step::Index(_)))
}

/// The strides of an address, which say how the array is being viewed.
pub fn view(address: &Address) -> impl Iterator<Item = &Poly> {
    address.subscripts().map(|subscript| &subscript.stride)
}
