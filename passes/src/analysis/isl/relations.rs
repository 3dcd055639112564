//! Relations between the instances of statements.

use super::{Context, Handle, isl_ctx_set_max_operations};
use std::ffi::{c_int, c_ulong};
use std::marker::PhantomData;

/// The elementary operations that the questions about one loop nest may take together.
const NEST_BUDGET: c_ulong = 6_000_000;

unsafe extern "C" {
    fn isl_union_map_copy(map: Handle) -> Handle;
    fn isl_union_map_free(map: Handle) -> Handle;
    fn isl_union_map_is_empty(map: Handle) -> c_int;
    fn isl_union_map_reverse(map: Handle) -> Handle;
    fn isl_union_map_union(map: Handle, other: Handle) -> Handle;
    fn isl_union_map_intersect(map: Handle, other: Handle) -> Handle;
    fn isl_union_map_apply_range(map: Handle, other: Handle) -> Handle;
    fn isl_union_map_apply_domain(map: Handle, other: Handle) -> Handle;
    fn isl_union_map_lex_lt_union_map(map: Handle, other: Handle) -> Handle;
}

/// A union of maps, or, after a failure, null.
pub struct Relation<'c>(pub(super) Handle, pub(super) PhantomData<&'c Context>);

impl Context {
    /// Starts on a loop nest, with a full budget.
    pub fn start_nest(&self) {
        self.renew();
        // SAFETY: the context is live.
        unsafe { isl_ctx_set_max_operations(self.handle, NEST_BUDGET) }
    }
}

impl Drop for Relation<'_> {
    fn drop(&mut self) {
        // SAFETY: this value owns one reference.
        unsafe { isl_union_map_free(self.0) };
    }
}

impl Relation<'_> {
    /// Whether it is proved to relate nothing.
    pub fn is_empty(&self) -> bool {
        // SAFETY: the relation is live or null.
        unsafe { isl_union_map_is_empty(self.0) == 1 }
    }

    pub fn reversed(&self) -> Self {
        // SAFETY: isl consumes the copy.
        Self(unsafe { isl_union_map_reverse(self.share()) }, PhantomData)
    }

    pub fn or(&self, other: &Self) -> Self {
        self.with(isl_union_map_union, other)
    }

    pub fn and(&self, other: &Self) -> Self {
        self.with(isl_union_map_intersect, other)
    }

    /// The pairs that this and `other` map to the same thing.
    pub fn meeting(&self, other: &Self) -> Self {
        self.with(isl_union_map_apply_range, &other.reversed())
    }

    /// The pairs, each side of them replaced by its image.
    pub fn mapped(&self, images: &Self) -> Self {
        self.with(isl_union_map_apply_domain, images).with(isl_union_map_apply_range, images)
    }

    /// For a schedule: the pairs whose first runs before the second.
    pub fn precedence(&self) -> Self {
        self.with(isl_union_map_lex_lt_union_map, self)
    }

    /// A reference for isl to consume.
    pub(super) fn share(&self) -> Handle {
        // SAFETY: the relation is live or null.
        unsafe { isl_union_map_copy(self.0) }
    }

    fn with(&self, operation: unsafe extern "C" fn(Handle, Handle) -> Handle, other: &Self) -> Self {
        // SAFETY: each of these operations consumes two union maps and gives one.
        Self(unsafe { operation(self.share(), other.share()) }, PhantomData)
    }
}
