//! The `craft` dialect.

use super::*;

ops! {
    CraftOp, "a statement" {
        op "craft.shared" => (Self::Shared { notation, layouts }) { notation: attr, layouts: attr }
        op "craft.doshared" => (Self::DoShared { notation, indices, on, private: privates, reductions }) {
            notation: attr, indices: attr, privates: opt, reductions: opt, on: region,
        }
        op "craft.master" => (Self::Master { copied, body }) { copied: opt, body: block }
        op "craft.critical" => (Self::Critical(body)) { body: block }
        op "craft.barrier" => (Self::Barrier) {}
        op "craft.replaced" => (Self::Replaced(body)) { body: block }
    }
}
