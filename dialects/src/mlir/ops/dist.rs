//! The `dist` dialect.

use super::*;

ops! {
    Template, "a template" {
        op "dist.template" => (Self { id, arrays, cutting }) { id: defines, cutting: opt, arrays: region }
    }
    Alignment, "a 'dist.align'" {
        op "dist.align" => (Self { array, dim, offset }) { array: attr, dim: attr, offset: attr }
    }
    DistOp, "a statement" {
        op "dist.partition" => (Self::Partition(Partition { order, on, work, setup, body, results, keeps_index, tiling, bounds })) {
            order: attr, on: opt, keeps_index: opt, tiling: opt, bounds: opt,
            work: region, setup: block, body: block, results: block,
        }
        op "dist.access" | "mpi.exchange" => (Self::Footprint(Footprint {
            name, base, guard, family, unproved, exact, sections, transfers,
        })) {
            name: attr, family: attr, unproved: opt, exact: opt, transfers: exchange,
            base: region, guard: region, sections: region,
        }
        op "dist.family" => (Self::Family(family)) { family: attr }
        op "dist.require" => (Self::Require(condition)) { condition: region }
        op "dist.need" => (Self::Need(Need { on_root, setup })) { on_root: opt, setup: block }
        op "dist.register" => (Self::Register { base, offset, bytes, scoped }) {
            offset: opt, scoped: opt, base: region, bytes: also,
        }
    }
    Section, "a 'dist.section'" {
        op "dist.section" => (Self { effect, bytes, axes }) { effect: attr, bytes: segment, axes: segment }
    }
    Axis, "an axis" {
        op "dist.offset" + part => (Self::Offset(bytes)) { bytes: operand }
        op "dist.range" + part => (Self::Range {
            stride,
            lower: Edge { slope: lower_slope, offset: lower },
            upper: Edge { slope: upper_slope, offset: upper },
            fold,
            track,
        }) {
            lower_slope: attr, upper_slope: attr, track: opt,
            stride: operand, lower: operand, upper: operand, fold: inline,
        }
        op "dist.follow" + part => (Self::Follow) {}
    }
    Fold, "an axis" {
        kind "plain" => (Self::None) {}
        kind "divide" => (Self::Divide(divisor)) { divisor: attr }
        kind "wrap" => (Self::Wrap(modulus)) { modulus: operand }
        kind "clip" => (Self::Clip(modulus)) { modulus: operand }
    }
}

impl Draft<'_, '_> {
    /// Transfers, which make a `dist.access` an `mpi.exchange`.
    fn exchange(&mut self, name: &str, transfers: &Vec<Transfer>) {
        if !transfers.is_empty() {
            self.op("mpi.exchange");
            self.attr(name, transfers);
        }
    }
}

impl View<'_, '_> {
    fn exchange(&mut self, name: &str) -> Result<Vec<Transfer>> {
        if self.op("mpi.exchange") { self.attr(name) } else { Ok(Vec::new()) }
    }
}
