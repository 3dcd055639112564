//! The calls of an inspector, which names the elements that a block reads through index arrays.

use super::api::export;
use super::fortran::Descriptor;
use super::libc::c_int;
use super::network::Channel;
use super::observe::Phase;
use super::region::ProgramMemory;
use super::{Runtime, together, with_runtime};
use crate::planner::{Runner, Traffic};

export! {
    fn pcc_named() {
        with_runtime(|runtime| runtime.planner.description.last_group().named = true);
    }
    fn pcc_input(value: i64) {
        with_runtime(|runtime| runtime.planner.description.inputs.add(value));
    }
    fn pcc_add_input_at(address: usize) {
        with_runtime(|runtime| runtime.planner.add_input_at(address));
    }
    fn pcc_inspect() -> c_int {
        with_runtime(Runtime::begin_inspection).unwrap_or(false).into()
    }
    fn pcc_add_name(address: usize, bytes: i64) {
        with_runtime(|runtime| runtime.planner.inspections.add_name(address, bytes));
    }
    fn pcc_names(element: Descriptor) {
        unsafe { pcc_add_name(element.address(), element.bytes() as i64) }
    }
    fn pcc_reindex() {
        together(|runtime| runtime.planner.inspections.forget());
    }
}

impl Runtime {
    /// Does what `pcc_divide` would, but for the named groups.
    fn begin_inspection(&mut self) -> bool {
        self.carry_out_description(Phase::Transfer);
        self.enter_step(0);
        self.is_inspecting = true;
        let (Runner::Loop { site }, Some(plan)) = (self.runner, &self.divided) else { return false };
        self.planner.begin_inspection(site, plan)
    }

    pub(super) fn end_inspection(&mut self) {
        if let Some(own) = self.planner.end_inspection() {
            self.swap_names(own);
        }
        if let Some(plan) = self.planner.fetch_named(&ProgramMemory) {
            self.carry_out(&plan);
        }
        self.observe(Phase::Compute);
    }

    fn swap_names(&mut self, own: Vec<u8>) {
        self.begin_talking();
        let (mut all, mut padded) = (Vec::new(), own.clone());
        self.network.gather_all(Channel::Data, &(own.len() as u32).to_ne_bytes(), &mut all);
        let longest = all.as_chunks().0.iter().map(|it| u32::from_ne_bytes(*it)).max().unwrap_or(1) as usize;
        padded.resize(longest, 0);
        self.network.gather_all(Channel::Data, &padded, &mut all);
        self.planner.learn_names(&all.chunks(longest).collect::<Vec<_>>(), own);
        for length in [size_of::<u32>(), longest] {
            self.sites.count(false, Traffic::of_all_gather(length, self.network.ranks));
        }
    }
}
