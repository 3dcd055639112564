//! A small safe wrapper around isl: sets of integer points, given by affine constraints.
//!
//! Every question has a budget, and so has each loop. One that runs out, or fails, gives the cautious answer.
#![allow(unsafe_code)]

mod notation;
mod reading;
mod relations;
mod trees;

pub use relations::Relation;
pub use trees::{Operator, Term, Tree};

use std::cell::Cell;
use std::ffi::{c_int, c_long, c_uint, c_ulong, c_void};
use std::marker::PhantomData;

/// The elementary operations that one set may take, with all that is derived from it.
const BUDGET: c_ulong = 300_000;
/// The same for a set whose constraints have large coefficients, where each operation is on long numbers.
const SLOW_BUDGET: c_ulong = 10_000;
/// How many bits of such coefficients make a set slow.
const SLOW_BITS: u32 = 96;
/// The most variables in a set. A nest of depth 15 needs about so many.
const MOST_COLUMNS: usize = 48;
/// The most sets that are made for one loop.
const SETS_PER_LOOP: usize = 60_000;
/// A question that runs out counts as this many sets.
const FAILURE: usize = SETS_PER_LOOP / 4;

type Handle = *mut c_void;

const CONSTANT: c_int = 0;
const PARAMETER: c_int = 1;
const SET: c_int = 3;
const EXISTENTIAL: c_int = 4;
const CONTINUE_ON_ERROR: c_int = 1;
const OUT_OF_OPERATIONS: c_int = 6;

// Polly's build of isl keeps small integers in machine words, where Debian's allocates each one with GMP.
#[link(name = "PollyISL", kind = "static", modifiers = "-bundle")]
unsafe extern "C" {
    fn isl_ctx_alloc() -> Handle;
    fn isl_ctx_free(context: Handle);
    fn isl_ctx_set_max_operations(context: Handle, most: c_ulong);
    fn isl_ctx_reset_operations(context: Handle);
    fn isl_ctx_last_error(context: Handle) -> c_int;
    fn isl_ctx_reset_error(context: Handle);
    fn isl_options_set_on_error(context: Handle, action: c_int) -> c_int;
    fn isl_space_set_alloc(context: Handle, parameters: c_uint, dims: c_uint) -> Handle;
    fn isl_val_int_from_si(context: Handle, value: c_long) -> Handle;
    fn isl_val_is_int(value: Handle) -> c_int;
    fn isl_val_cmp_si(value: Handle, other: c_long) -> c_int;
    fn isl_val_get_num_si(value: Handle) -> c_long;
    fn isl_val_free(value: Handle) -> Handle;
    fn isl_mat_alloc(context: Handle, rows: c_uint, columns: c_uint) -> Handle;
    fn isl_mat_set_element_si(matrix: Handle, row: c_int, column: c_int, value: c_int) -> Handle;
    fn isl_mat_set_element_val(matrix: Handle, row: c_int, column: c_int, value: Handle) -> Handle;
    fn isl_mat_get_element_val(matrix: Handle, row: c_int, column: c_int) -> Handle;
    fn isl_mat_rows(matrix: Handle) -> c_int;
    fn isl_mat_cols(matrix: Handle) -> c_int;
    fn isl_mat_free(matrix: Handle) -> Handle;
    fn isl_basic_set_from_constraint_matrices(
        space: Handle,
        equal: Handle,
        at_least: Handle,
        a: c_int,
        b: c_int,
        c: c_int,
        d: c_int,
    ) -> Handle;
    fn isl_basic_set_equalities_matrix(set: Handle, a: c_int, b: c_int, c: c_int, d: c_int) -> Handle;
    fn isl_basic_set_inequalities_matrix(set: Handle, a: c_int, b: c_int, c: c_int, d: c_int) -> Handle;
    fn isl_basic_set_free(set: Handle) -> Handle;
    fn isl_basic_set_list_size(list: Handle) -> c_int;
    fn isl_basic_set_list_get_at(list: Handle, position: c_int) -> Handle;
    fn isl_basic_set_list_free(list: Handle) -> Handle;
    fn isl_set_from_basic_set(set: Handle) -> Handle;
    fn isl_set_get_basic_set_list(set: Handle) -> Handle;
    fn isl_set_copy(set: Handle) -> Handle;
    fn isl_set_free(set: Handle) -> Handle;
    fn isl_set_is_empty(set: Handle) -> c_int;
    fn isl_set_subtract(set: Handle, other: Handle) -> Handle;
    fn isl_set_project_out(set: Handle, kind: c_int, first: c_uint, count: c_uint) -> Handle;
    fn isl_set_remove_divs(set: Handle) -> Handle;
    fn isl_set_coalesce(set: Handle) -> Handle;
    fn isl_set_dim_min_val(set: Handle, dim: c_int) -> Handle;
    fn isl_set_dim_max_val(set: Handle, dim: c_int) -> Handle;
}

/// A constraint's constant, then its coefficient for each dimension, then for each existential variable.
pub type Row = Vec<i64>;

pub struct Context {
    handle: Handle,
    /// What is left of the budget of the loop that is being judged, if one is.
    sets_left: Cell<Option<usize>>,
}

/// A set, or, after a failure, null. isl passes null on through every operation.
pub struct Set<'c>(Handle, PhantomData<&'c Context>);

impl Default for Context {
    fn default() -> Self {
        // SAFETY: the context is owned by this value, and sets borrow it.
        unsafe {
            let context = isl_ctx_alloc();
            isl_options_set_on_error(context, CONTINUE_ON_ERROR);
            isl_ctx_set_max_operations(context, BUDGET);
            Self { handle: context, sets_left: Cell::new(None) }
        }
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: no set outlives the context.
        unsafe { isl_ctx_free(self.handle) }
    }
}

impl Context {
    /// Starts a new question, with a full budget.
    pub fn renew(&self) {
        // SAFETY: the context is live.
        unsafe {
            if isl_ctx_last_error(self.handle) == OUT_OF_OPERATIONS {
                self.spend(FAILURE);
            }
            isl_ctx_reset_error(self.handle);
            isl_ctx_reset_operations(self.handle);
            isl_ctx_set_max_operations(self.handle, BUDGET);
        }
    }

    pub fn start_loop(&self) {
        self.renew();
        self.sets_left.set(Some(SETS_PER_LOOP));
    }

    /// Says whether the loop's budget ran out.
    pub fn finish_loop(&self) -> bool {
        self.renew();
        self.sets_left.take() == Some(0)
    }

    pub fn is_exhausted(&self) -> bool {
        self.sets_left.get() == Some(0)
    }

    /// Answers one question on a full budget, and says what it costs a loop.
    pub fn metered<T>(&self, answer: impl FnOnce() -> T) -> (T, usize) {
        self.renew();
        let before = self.sets_left.replace(Some(SETS_PER_LOOP));
        let answer = answer();
        self.renew();
        (answer, SETS_PER_LOOP - self.sets_left.replace(before).unwrap_or(0))
    }

    pub fn spend(&self, sets: usize) {
        self.sets_left.set(self.sets_left.get().map(|left| left.saturating_sub(sets)));
    }

    /// The points where the `equal` rows are zero and the `at_least` rows are not negative.
    pub fn set(&self, dims: usize, columns: usize, equal: &[Row], at_least: &[Row]) -> Set<'_> {
        self.spend(if columns > MOST_COLUMNS { SETS_PER_LOOP } else { 1 });
        if self.is_exhausted() || columns > MOST_COLUMNS {
            return Set(std::ptr::null_mut(), PhantomData);
        }
        let bits =
            |row: &Row| row.iter().skip(1).filter_map(|it| it.unsigned_abs().checked_ilog2()).sum::<u32>();
        // SAFETY: each handle is made here and consumed once.
        unsafe {
            if equal.iter().chain(at_least).map(bits).sum::<u32>() > SLOW_BITS {
                isl_ctx_set_max_operations(self.handle, SLOW_BUDGET);
            }
            let [equal, at_least] = [equal, at_least].map(|rows| self.matrix(rows, columns));
            let space = isl_space_set_alloc(self.handle, 0, dims as c_uint);
            let basic = isl_basic_set_from_constraint_matrices(
                space,
                equal,
                at_least,
                CONSTANT,
                SET,
                EXISTENTIAL,
                PARAMETER,
            );
            Set(isl_set_from_basic_set(basic), PhantomData)
        }
    }

    /// A matrix for the caller to consume. Short rows end in zeros.
    fn matrix(&self, rows: &[Row], columns: usize) -> Handle {
        // SAFETY: each step consumes the matrix and gives it back; elements are set within its size.
        unsafe {
            let mut matrix = isl_mat_alloc(self.handle, rows.len() as c_uint, columns as c_uint);
            for (number, row) in (0..).zip(rows) {
                for (column, value) in
                    (0..).zip(row.iter().copied().chain(std::iter::repeat(0)).take(columns))
                {
                    matrix = match c_int::try_from(value) {
                        Ok(small) => isl_mat_set_element_si(matrix, number, column, small),
                        Err(_) => {
                            let large = isl_val_int_from_si(self.handle, value);
                            isl_mat_set_element_val(matrix, number, column, large)
                        }
                    };
                }
            }
            matrix
        }
    }
}

impl Drop for Set<'_> {
    fn drop(&mut self) {
        // SAFETY: this value owns one reference.
        unsafe { isl_set_free(self.0) };
    }
}

impl Set<'_> {
    /// Whether the set is proved to be empty.
    pub fn is_empty(&self) -> bool {
        // SAFETY: the set is live or null.
        unsafe { isl_set_is_empty(self.0) == 1 }
    }

    pub fn subtract(&self, other: &Self) -> Self {
        // SAFETY: isl consumes the copies.
        Self(unsafe { isl_set_subtract(isl_set_copy(self.0), isl_set_copy(other.0)) }, PhantomData)
    }

    /// The least and greatest value of a dimension, where there is one.
    pub fn range(&self, dim: usize) -> [Option<i64>; 2] {
        // SAFETY: isl consumes the copies.
        [isl_set_dim_min_val, isl_set_dim_max_val]
            .map(|extreme| unsafe { take(extreme(isl_set_copy(self.0), dim as c_int)) })
    }

    /// A superset of the projection on the first `kept` of `dims` dimensions, as alternatives that are each a
    /// list of rows which are not negative.
    pub fn shadow(&self, kept: usize, dims: usize) -> Option<Vec<Vec<Row>>> {
        // SAFETY: each handle is freed once, and matrices are read within their size.
        unsafe {
            let projected =
                isl_set_project_out(isl_set_copy(self.0), SET, kept as c_uint, (dims - kept) as c_uint);
            let simple = Self(isl_set_coalesce(isl_set_remove_divs(projected)), PhantomData);
            let list = isl_set_get_basic_set_list(simple.0);
            let alternative = |position| {
                let basic = isl_basic_set_list_get_at(list, position);
                let equal =
                    rows(isl_basic_set_equalities_matrix(basic, CONSTANT, SET, EXISTENTIAL, PARAMETER));
                let at_least =
                    rows(isl_basic_set_inequalities_matrix(basic, CONSTANT, SET, EXISTENTIAL, PARAMETER));
                isl_basic_set_free(basic);
                let both_ways =
                    equal?.into_iter().flat_map(|row| [row.iter().map(|value| -value).collect(), row]);
                Some(both_ways.chain(at_least?).collect())
            };
            let count = isl_basic_set_list_size(list);
            let all = (count >= 0).then(|| (0..count).map(alternative).collect()).flatten();
            isl_basic_set_list_free(list);
            all
        }
    }
}

/// Consumes a value, which must be a moderate integer.
unsafe fn take(value: Handle) -> Option<i64> {
    // SAFETY: the caller hands over a value or null.
    unsafe {
        let fits = isl_val_is_int(value) == 1
            && isl_val_cmp_si(value, 1 << 48) < 0
            && isl_val_cmp_si(value, -1 << 48) > 0;
        let number = fits.then(|| isl_val_get_num_si(value));
        isl_val_free(value);
        number
    }
}

/// Consumes a matrix.
unsafe fn rows(matrix: Handle) -> Option<Vec<Row>> {
    // SAFETY: the caller hands over a matrix or null, whose size is then negative.
    unsafe {
        let row = |row| {
            (0..isl_mat_cols(matrix))
                .map(|column| take(isl_mat_get_element_val(matrix, row, column)))
                .collect()
        };
        let all = (!matrix.is_null()).then(|| (0..isl_mat_rows(matrix)).map(row).collect()).flatten();
        isl_mat_free(matrix);
        all
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn points_are_integers() {
        let isl = Context::default();
        assert!(isl.set(1, 3, &[vec![0, 1, -2], vec![-3, 1]], &[]).is_empty(), "3 is not even");
        let interval = isl.set(1, 2, &[], &[vec![-1, 2], vec![9, -2]]);
        assert_eq!(interval.range(0), [Some(1), Some(4)]);
    }

    #[test]
    fn a_difference_casts_a_shadow() {
        let isl = Context::default();
        // 1 <= i <= n, less 1 <= i <= 5, is not empty when n >= 6.
        let read = isl.set(2, 3, &[], &[vec![-1, 0, 1], vec![0, 1, -1]]);
        let written = isl.set(2, 3, &[], &[vec![-1, 0, 1], vec![5, 0, -1]]);
        assert_eq!(read.subtract(&written).shadow(1, 2), Some(vec![vec![vec![-6, 1]]]));
    }
}
