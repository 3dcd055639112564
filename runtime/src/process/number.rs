//! Arithmetic on the program's values, whose types are known only at run time.

use super::libc::c_int;

/// The operations of `pcc_runtime.h`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    Sum,
    Product,
    Min,
    Max,
    And,
    Or,
    Eqv,
    Neqv,
    BitAnd,
    BitOr,
    BitXor,
    With,
    Final,
    Carry,
    Restart,
    Merge,
    LastMin,
    LastMax,
}

impl Op {
    pub fn from_code(code: i64) -> Self {
        use Op::*;
        [
            Sum, Product, Min, Max, And, Or, Eqv, Neqv, BitAnd, BitOr, BitXor, With, Final, Carry, Restart,
            Merge, LastMin, LastMax,
        ][code as usize - 1]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// Can be copied, but not computed with.
    Opaque,
    Signed,
    Unsigned,
    Logical,
    Real,
    Complex,
    LongDouble,
    LongDoubleComplex,
}

#[derive(Clone, Copy, Debug)]
pub struct Type {
    pub class: Class,
    pub size: usize,
}

impl Type {
    /// Decodes `PCC_TYPE`.
    pub fn from_code(code: c_int) -> Self {
        use Class::*;
        let classes = [Opaque, Signed, Unsigned, Logical, Real, Complex, LongDouble, LongDoubleComplex];
        Self { class: classes[code as usize / 256], size: code as usize % 256 }
    }

    /// Sets `values` to the identity of `op`, unless repeating the initial value does no harm.
    pub fn reset(self, op: Op, values: &mut [u8]) {
        match op {
            Op::Sum | Op::Product | Op::Eqv | Op::Neqv | Op::LastMin | Op::LastMax => {
                (self.arithmetic().0)(op, values)
            }
            Op::BitXor => values.fill(0),
            // As a real of any size, this is a NaN.
            Op::Restart => values.fill(0xff),
            _ => {}
        }
    }

    /// Folds the values of a later block into `values`. Returns whether a minimum or maximum changed.
    pub fn fold(self, op: Op, values: &mut [u8], later: &[u8]) -> bool {
        let mut bitwise =
            |combine: fn(u8, u8) -> u8| values.iter_mut().zip(later).for_each(|(a, &b)| *a = combine(*a, b));
        match op {
            Op::BitAnd => bitwise(|a, b| a & b),
            Op::BitOr => bitwise(|a, b| a | b),
            Op::BitXor | Op::Merge => bitwise(|a, b| a ^ b),
            Op::With | Op::Final | Op::Carry | Op::Restart => values.copy_from_slice(later),
            Op::Sum if self.class == Class::Logical => return self.fold(Op::Or, values, later),
            _ => return (self.arithmetic().1)(op, values, later),
        }
        false
    }

    fn arithmetic(self) -> Arithmetic {
        use Class::*;
        match (self.class, self.size) {
            (Signed, 1) => arithmetic::<i8>(),
            (Signed, 2) => arithmetic::<i16>(),
            (Signed, 4) => arithmetic::<i32>(),
            (Signed, 8) => arithmetic::<i64>(),
            (Signed, 16) => arithmetic::<i128>(),
            (Unsigned | Logical, 1) => arithmetic::<u8>(),
            (Unsigned | Logical, 2) => arithmetic::<u16>(),
            (Unsigned | Logical, 4) => arithmetic::<u32>(),
            (Unsigned | Logical, 8) => arithmetic::<u64>(),
            (Unsigned | Logical, 16) => arithmetic::<u128>(),
            (Real, 4) => arithmetic::<f32>(),
            (Real | LongDouble, 8) => arithmetic::<f64>(),
            (Real, 16) => arithmetic::<Wide<false>>(),
            (LongDouble, 16) => arithmetic::<Wide<true>>(),
            (Complex, 8) => arithmetic::<[f32; 2]>(),
            (Complex | LongDoubleComplex, 16) => arithmetic::<[f64; 2]>(),
            (Complex, 32) => arithmetic::<[Wide<false>; 2]>(),
            (LongDoubleComplex, 32) => arithmetic::<[Wide<true>; 2]>(),
            _ => panic!("cannot reduce values of {self:?}"),
        }
    }
}

/// `Type::reset` and `Type::fold` for one type.
type Arithmetic = (fn(Op, &mut [u8]), fn(Op, &mut [u8], &[u8]) -> bool);

fn arithmetic<T: Number>() -> Arithmetic {
    (reset::<T>, fold::<T>)
}

fn reset<T: Number>(op: Op, values: &mut [u8]) {
    // A block must not hand in a zero that it never met.
    if matches!(op, Op::LastMin | Op::LastMax) {
        let beaten = T::of(if op == Op::LastMin { 1.0 } else { -1.0 });
        let zeros = values.chunks_exact_mut(size_of::<T>()).filter(|it| T::load(it).is_zero());
        return zeros.for_each(|value| beaten.store(value));
    }
    // Only a negative zero leaves every sum as it is.
    let identity = T::of(if op == Op::Sum { -0.0 } else { u8::from(op != Op::Neqv).into() });
    values.chunks_exact_mut(size_of::<T>()).for_each(|value| identity.store(value));
}

fn fold<T: Number>(op: Op, values: &mut [u8], later: &[u8]) -> bool {
    let is_true = |value: T| value.is_below(T::of(0.0)) || T::of(0.0).is_below(value);
    let logical = |truth: bool| T::of(u8::from(truth).into());
    let mut changed = false;
    for (value, later) in values.chunks_exact_mut(size_of::<T>()).zip(later.chunks_exact(size_of::<T>())) {
        let (a, b) = (T::load(value), T::load(later));
        let combined = match op {
            Op::Sum => a.add(b),
            Op::Product => a.multiply(b),
            // A C flag that no block has touched keeps its value, which need not be 0 or 1.
            Op::And | Op::Or if value == later => a,
            Op::And => logical(is_true(a) && is_true(b)),
            Op::Or => logical(is_true(a) || is_true(b)),
            Op::Eqv => logical(is_true(a) == is_true(b)),
            Op::Neqv => logical(is_true(a) != is_true(b)),
            Op::LastMin if b.is_nan() || a.is_below(b) => a,
            Op::LastMax if b.is_nan() || b.is_below(a) => a,
            Op::LastMin | Op::LastMax => b,
            // `fmin` and `fmax` drop a NaN that they start from. A comparison keeps it, but then on every rank.
            _ if op == Op::Min && b.is_below(a) || op == Op::Max && a.is_below(b) || a.is_nan() => {
                changed = true;
                b
            }
            _ => a,
        };
        combined.store(value);
    }
    changed
}

/// A type for which any bits are a value.
trait Number: Copy {
    fn of(value: f64) -> Self;
    fn add(self, other: Self) -> Self;
    fn subtract(self, other: Self) -> Self;
    fn multiply(self, other: Self) -> Self;
    fn is_below(self, other: Self) -> bool;

    fn is_nan(self) -> bool {
        !self.is_below(Self::of(1.0)) && !Self::of(0.0).is_below(self)
    }

    fn is_zero(self) -> bool {
        !(self.is_nan() || self.is_below(Self::of(0.0)) || Self::of(0.0).is_below(self))
    }

    fn load(bytes: &[u8]) -> Self {
        unsafe { bytes[..size_of::<Self>()].as_ptr().cast::<Self>().read_unaligned() }
    }

    fn store(self, bytes: &mut [u8]) {
        unsafe { bytes[..size_of::<Self>()].as_mut_ptr().cast::<Self>().write_unaligned(self) }
    }
}

macro_rules! numbers {
    ($($type:ty)*: $add:path, $subtract:path, $multiply:path) => {$(
        impl Number for $type {
            fn of(value: f64) -> Self { value as Self }
            fn add(self, other: Self) -> Self { $add(self, other) }
            fn subtract(self, other: Self) -> Self { $subtract(self, other) }
            fn multiply(self, other: Self) -> Self { $multiply(self, other) }
            fn is_below(self, other: Self) -> bool { self < other }
        }
    )*};
}
numbers!(i8 i16 i32 i64 i128 u8 u16 u32 u64 u128: Self::wrapping_add, Self::wrapping_sub, Self::wrapping_mul);
numbers!(f32 f64: std::ops::Add::add, std::ops::Sub::sub, std::ops::Mul::mul);

/// A complex number.
impl<T: Number> Number for [T; 2] {
    fn of(value: f64) -> Self {
        [T::of(value), T::of(value * 0.0)]
    }

    fn add(self, other: Self) -> Self {
        [self[0].add(other[0]), self[1].add(other[1])]
    }

    fn subtract(self, other: Self) -> Self {
        [self[0].subtract(other[0]), self[1].subtract(other[1])]
    }

    fn multiply(self, [c, d]: Self) -> Self {
        let [a, b] = self;
        [a.multiply(c).subtract(b.multiply(d)), a.multiply(d).add(b.multiply(c))]
    }

    fn is_below(self, _: Self) -> bool {
        false
    }
}

/// A `long double`, or else a real of quadruple precision. `pcc_mpi.c` does their arithmetic.
#[derive(Clone, Copy)]
struct Wide<const IS_LONG_DOUBLE: bool>([u8; 16]);

#[repr(C)]
enum WideOp {
    Set,
    Add,
    Subtract,
    Multiply,
    Compare,
}

unsafe extern "C" {
    safe fn pcc_long_double(op: WideOp, a: &mut [u8; 16], b: &[u8; 16], value: f64) -> c_int;
    safe fn pcc_quadruple(op: WideOp, a: &mut [u8; 16], b: &[u8; 16], value: f64) -> c_int;
}

impl<const IS_LONG_DOUBLE: bool> Wide<IS_LONG_DOUBLE> {
    fn apply(mut self, op: WideOp, other: Self, value: f64) -> (Self, bool) {
        let apply = if IS_LONG_DOUBLE { pcc_long_double } else { pcc_quadruple };
        let is_below = apply(op, &mut self.0, &other.0, value) != 0;
        (self, is_below)
    }
}

impl<const IS_LONG_DOUBLE: bool> Number for Wide<IS_LONG_DOUBLE> {
    fn of(value: f64) -> Self {
        Self([0; 16]).apply(WideOp::Set, Self([0; 16]), value).0
    }

    fn add(self, other: Self) -> Self {
        self.apply(WideOp::Add, other, 0.0).0
    }

    fn subtract(self, other: Self) -> Self {
        self.apply(WideOp::Subtract, other, 0.0).0
    }

    fn multiply(self, other: Self) -> Self {
        self.apply(WideOp::Multiply, other, 0.0).0
    }

    fn is_below(self, other: Self) -> bool {
        self.apply(WideOp::Compare, other, 0.0).1
    }
}
