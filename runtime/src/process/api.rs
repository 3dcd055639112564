//! The functions that `pcc_runtime.h` declares and documents.

use super::libc::{c_char, c_int};
use super::number::{Op, Type};
use super::observe::Phase;
use super::region::{self, Frame};
use super::results::{self, Values};
use super::{IS_ROOT, Runtime, in_step, together, with_runtime};
use crate::planner::{Access, Axis, Block, Description, Objects, Runner, Tiling, Work};
use pcc_cost::Share;

/// Exports functions under their own names. Pointers are as the header describes them.
macro_rules! export {
    ($(fn $name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)? $body:block)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($argument: $type),*) $(-> $result)? $body
    )*};
}
pub(super) use export;

fn describe(action: impl FnOnce(&mut Description)) {
    with_runtime(|runtime| action(&mut runtime.planner.description));
}

fn announce(address: usize, offset: i64, bytes: i64, add: fn(&mut Objects, usize, usize)) {
    if address != 0 && bytes > 0 {
        together(|runtime| {
            add(&mut runtime.planner.objects, address.wrapping_sub(offset as usize), bytes as usize)
        });
    }
}

fn values(op: i64, element: c_int, start: *mut u8, count: i64) -> Values {
    Values { op: Op::from_code(op), element: Type::from_code(element), start, count }
}

impl Runtime {
    /// # Safety
    /// `site` must be a string constant of that length.
    pub(super) unsafe fn enter(&mut self, site: *const c_char, length: i64) -> usize {
        self.sites.enter(unsafe { std::slice::from_raw_parts(site.cast(), length as usize) })
    }

    /// # Safety
    /// As for `enter`.
    unsafe fn begin_code(&mut self, site: *const c_char, length: i64, runner: Runner) -> bool {
        unsafe { self.enter(site, length) };
        self.runner = runner;
        self.planner.begin_code()
    }
}

// Objects
export! {
    fn pcc_add_static(address: usize, offset: i64, bytes: i64) {
        announce(address, offset, bytes, Objects::add_static);
    }
    fn pcc_add_automatic(address: usize, offset: i64, bytes: i64) -> usize {
        announce(address, offset, bytes, Objects::add_automatic);
        if bytes > 0 { address.wrapping_sub(offset as usize) } else { 0 }
    }
    fn pcc_extent_at(address: usize) -> i64 {
        with_runtime(|runtime| runtime.planner.objects.extent(address)).unwrap_or(0)
    }
    fn pcc_remove_automatic(address: usize) {
        together(|runtime| runtime.planner.objects.remove_automatic(address));
    }
    fn pcc_leave_scope(address: &usize) {
        unsafe { pcc_remove_automatic(*address) }
    }
}

// Regions
export! {
    fn pcc_begin_loop(site: *const c_char, length: i64, first: i64, last: i64, step: i64, work: i64) -> c_int {
        let iterations = Block::between(first, last, step);
        let work = if work < 0 { Work::Unknown } else { Work::Linear { first: work, last: work } };
        let describe = |runtime: &mut Runtime| {
            let site = unsafe { runtime.enter(site, length) };
            runtime.runner = Runner::Loop { site };
            runtime.planner.begin_loop(site, iterations, work)
        };
        region::begin(Frame::of_loop(iterations, last), describe).into()
    }
    fn pcc_begin_owner(site: *const c_char, length: i64) -> c_int {
        region::begin(Frame::CODE, |runtime| unsafe { runtime.begin_code(site, length, Runner::Owner) }).into()
    }
    fn pcc_begin_need(site: *const c_char, length: i64, on_root: c_int) -> c_int {
        let runner = if on_root == 0 { Runner::Everyone } else { Runner::Root };
        together(|runtime| unsafe { runtime.begin_code(site, length, runner) }).unwrap_or(false).into()
    }
    fn pcc_alone() {
        region::begin(Frame::APART, |_| false);
}
    fn pcc_divide() {
        region::divide();
    }
    fn pcc_exchange() {
        with_runtime(|runtime| runtime.carry_out_description(Phase::Replicated));
    }
    fn pcc_recall() {
        together(|runtime| {
            let site = c"recall";
unsafe { runtime.begin_code(site.as_ptr(), site.count_bytes() as i64, Runner::Recall) };
            runtime.planner.description.refuted = true;
            runtime.carry_out_description(Phase::Replicated);
        });
    }
    fn pcc_first() -> i64 {
        region::innermost().first
    }
    fn pcc_last() -> i64 {
        region::innermost().last
    }
    fn pcc_stop() -> i64 {
        let frame = region::innermost();
        frame.last.wrapping_add(frame.step.signum())
    }
    fn pcc_next_tile() -> c_int {
        region::next_tile().into()
    }
    fn pcc_head(level: i64) -> i64 {
        region::margin(level, 0)
    }
    fn pcc_tail(level: i64) -> i64 {
        region::margin(level, 1)
    }
    fn pcc_mine() -> c_int {
        region::innermost().is_mine.into()
    }
    fn pcc_end() {
        region::end();
    }
    fn pcc_after() -> i64 {
        region::after()
    }
    fn pcc_root() -> c_int {
        IS_ROOT.get().into()
    }
    fn pcc_barrier() {
        in_step(Runtime::barrier);
    }
}

// Descriptions
export! {
    fn pcc_on(template: i64, offset: i64) {
        describe(|region| region.last_level().template = Some((template, offset)));
    }
    fn pcc_tiles() {
        describe(|region| region.tiling = Tiling::AnyOrder);
    }
    fn pcc_ordered_tiles() {
        describe(|region| region.tiling = Tiling::Ordered);
    }
    fn pcc_overlap() {
        describe(|region| region.overlaps = true);
    }
    fn pcc_inner(first: i64, last: i64, step: i64) {
        describe(|region| region.add_level(Block::between(first, last, step)));
    }
    fn pcc_may_cut(halo: i64) {
        describe(|region| (region.last_level().share, region.last_level().halo) = (Share::IfCheaper, halo));
    }
    fn pcc_must_cut() {
        describe(|region| region.last_level().share = Share::Always);
    }
    fn pcc_weigh_cut(weight: i64) {
        describe(|region| region.last_level().share = Share::Weighted(weight.try_into().unwrap_or(u16::MAX)));
    }
    fn pcc_cyclic(block: i64) {
        describe(|region| region.last_level().cyclic = Some(block));
    }
    fn pcc_last_work(work: i64) {
        describe(|region| region.set_last_work(work));
    }
    fn pcc_in_order() {
        describe(|region| region.in_order = true);
    }
    fn pcc_dealt() {
        describe(|region| region.is_dealt = true);
    }
    fn pcc_will_gather() {
        describe(|region| region.is_gathered = true);
    }
    fn pcc_unpacked() {
        describe(|region| region.is_unpacked = true);
    }
    fn pcc_broadcast() {
        describe(|region| region.broadcasts = true);
    }
    fn pcc_require_true(condition: c_int) {
        describe(|region| region.refuted |= condition == 0);
    }
    fn pcc_reads_family(family: i64) {
        describe(|region| region.families.push(family));
    }
    fn pcc_begin_group(address: usize, family: i64, may_stray: c_int) {
        describe(|region| region.add_group(address, family, may_stray != 0));
    }
    fn pcc_unproved() {
        describe(|region| region.last_group().unproved = true);
    }
    fn pcc_exact() {
        describe(|region| region.last_group().exact = true);
    }
    fn pcc_reads_object() {
        describe(|region| region.add_section(Access::Reads, None, &[]));
    }
    fn pcc_writes_object() {
        describe(|region| region.add_section(Access::Writes, None, &[]));
    }
    fn pcc_add_section(access: Access, bytes: i64, axes: *const Axis, count: i64) {
        let axes = unsafe { std::slice::from_raw_parts(axes, count as usize) };
        describe(|region| region.add_section(access, Some(bytes), axes));
    }
}

// Fused loops
export! {
    fn pcc_in_slabs(template: i64, trips: i64, least: i64) -> c_int {
        together(|runtime| runtime.planner.has_slabs(template, trips, least)).unwrap_or(trips >= least).into()
    }
    fn pcc_true_everywhere(condition: c_int) -> c_int {
        together(|runtime| runtime.all_agree(condition != 0)).unwrap_or(condition != 0).into()
    }
    fn pcc_proved() {
        describe(Description::trust_groups);
    }
}

// Results
export! {
    fn pcc_prepare_values(op: i64, element: c_int, start: *mut u8, count: i64) {
        results::prepare(values(op, element, start, count));
    }
    fn pcc_put_value(op: i64, element: c_int, value: *mut u8) {
        results::put(values(op, element, value, 1), false);
    }
    fn pcc_put_values(op: i64, element: c_int, start: *mut u8, count: i64) {
        results::put(values(op, element, start, count), true);
    }
    fn pcc_take_value(value: *mut u8) {
        results::take(value);
    }
}
