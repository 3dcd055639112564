//! Lets a nest follow its data with an inner loop, and still be described and exchange its halos once as a whole.
//!
//! The search and the templates see such a nest *turned*, with that loop in the place of the outer one. Its
//! placement is turned back at the end.

use super::choices::Nest;
use pcc_dialects::ir::*;

impl Nest {
    /// This nest with the inner loop at `level`, counted from 1, in the place of its own.
    pub(super) fn turned(&self, level: usize) -> Option<Self> {
        let mut turned = Self { turned: Some(level), is_uneven: false, ..self.clone() };
        std::mem::swap(turned.index.as_mut()?, turned.inner.get_mut(level - 1)?);
        for walk in &mut turned.walks {
            walk.strides.swap(0, level);
            let (along, offsets) = walk.strides[0].clone().unzip();
            (walk.along, walk.offsets) = (along, offsets.unwrap_or_default());
        }
        Some(turned)
    }
}

/// Gives each loop of a turned nest its own place again. `spare` is for an outer loop that has no template.
/// Returns whether a process grid may cut the outer loop too.
pub fn turn_back(nest: &Nest, placement: &mut Placement, spare: impl FnOnce() -> TemplateId) -> bool {
    let (Some(level), Some(index)) = (nest.turned, nest.index) else { return true };
    let whole = |index: &VarId| Level { index: *index, template: None, offset: 0, leads: false };
    placement.inner.extend(nest.inner[..level].iter().skip(placement.inner.len()).map(whole));
    let followed = Level { index, template: Some(placement.template), offset: placement.offset, leads: true };
    let outer = std::mem::replace(&mut placement.inner[level - 1], followed);
    (placement.template, placement.offset, placement.shift) =
        (outer.template.unwrap_or_else(spare), outer.offset, 0);
    outer.leads
}
