//! The functions of `pcc_runtime.f90` whose arguments come with a descriptor.

use super::api::export;
use super::libc::c_int;
use super::number::{Class, Op, Type};
use super::results::{self, Values};
use super::{bytes_at, in_step};

/// `CFI_cdesc_t` as gfortran lays it out. Its dimensions follow it.
#[repr(C)]
struct Header {
    base: *mut u8,
    element_length: usize,
    version: c_int,
    rank: u8,
    attribute: u8,
    /// 256 * kind + category.
    type_code: i16,
}

#[repr(C)]
struct Dimension {
    lower_bound: i64,
    extent: i64,
    stride: i64,
}

/// A descriptor that the Fortran compiler made for the current call.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Descriptor(*const Header);

impl Descriptor {
    fn header(&self) -> &Header {
        unsafe { &*self.0 }
    }

    fn dimensions(&self) -> &[Dimension] {
        unsafe { std::slice::from_raw_parts(self.0.add(1).cast(), self.header().rank.into()) }
    }

    pub fn address(self) -> usize {
        self.header().base as usize
    }

    pub fn bytes(self) -> usize {
        let elements: i64 = self.dimensions().iter().map(|dimension| dimension.extent.max(0)).product();
        if self.header().base.is_null() { 0 } else { elements as usize * self.header().element_length }
    }

    pub fn integer(self) -> i64 {
        let Header { base, element_length, .. } = *self.header();
        unsafe {
            match element_length {
                1 => base.cast::<i8>().read().into(),
                2 => base.cast::<i16>().read().into(),
                4 => base.cast::<i32>().read().into(),
                8 => base.cast::<i64>().read(),
                _ => base.cast::<i128>().read() as i64,
            }
        }
    }

    pub fn is_scalar(self) -> bool {
        self.dimensions().is_empty()
    }

    /// Whether not even the elements of a column are adjacent.
    pub fn is_strided(self) -> bool {
        self.dimensions()
            .first()
            .is_some_and(|it| it.extent > 1 && it.stride != self.header().element_length as i64)
    }

    pub fn element(self) -> Type {
        let Header { element_length, type_code, .. } = *self.header();
        let class = match (type_code % 256, type_code / 256) {
            (1, _) => Class::Signed,
            (2, _) => Class::Logical,
            (3, 10) => Class::LongDouble,
            (3, _) => Class::Real,
            (4, 10) => Class::LongDoubleComplex,
            (4, _) => Class::Complex,
            _ => Class::Opaque,
        };
        Type { class, size: element_length }
    }

    fn values(self, op: c_int, count: i64) -> Values {
        Values { op: Op::from_code(op.into()), element: self.element(), start: self.header().base, count }
    }

    /// Its memory in array element order, as the longest runs that its leading dimensions allow.
    pub fn runs<'a>(self) -> Vec<&'a mut [u8]> {
        if self.bytes() == 0 {
            return Vec::new();
        }
        let mut length = self.header().element_length as i64;
        let mut starts = vec![self.header().base];
        for &Dimension { extent, stride, .. } in self.dimensions() {
            if starts.len() == 1 && (stride == length || extent == 1) {
                length *= extent;
            } else {
                let copy =
                    |index| starts.iter().map(move |start| start.wrapping_offset((index * stride) as isize));
                starts = (0..extent).flat_map(copy).collect();
            }
        }
        starts.into_iter().map(|start| unsafe { bytes_at(start, length as usize) }).collect()
    }

    /// The reverse of `runs.concat()`.
    pub fn unpack(packed: &[u8], runs: &mut [&mut [u8]]) {
        let parts = packed.chunks(runs.first().map_or(1, |run| run.len()));
        runs.iter_mut().zip(parts).for_each(|(run, part)| run.copy_from_slice(part));
    }
}

export! {
    fn pcc_prepare_described(op: c_int, var: Descriptor) {
        results::prepare(var.values(op, 1));
    }
    fn pcc_put_described(op: c_int, var: Descriptor) {
        results::put(var.values(op, 1), false);
    }
    fn pcc_prepare_array_described(op: c_int, var: Descriptor, count: Descriptor) {
        results::prepare(var.values(op, count.integer()));
    }
    fn pcc_put_array_described(op: c_int, var: Descriptor, count: Descriptor) {
        results::put(var.values(op, count.integer()), true);
    }
    fn pcc_take_described(var: Descriptor) {
        results::take(var.header().base);
    }
    fn pcc_load_described(number: Descriptor, var: Descriptor) {
        unsafe { super::tasks::copy_value(number.integer(), var.header().base, var.bytes(), false) }
    }
    fn pcc_store_described(number: Descriptor, var: Descriptor) {
        unsafe { super::tasks::copy_value(number.integer(), var.header().base, var.bytes(), true) }
    }
    fn pcc_stride(var: Descriptor, dim: Descriptor) -> i64 {
        var.dimensions()[dim.integer() as usize - 1].stride
    }
    fn pcc_bytes(var: Descriptor) -> i64 {
        var.bytes() as i64
    }
    fn pcc_runs_in(var: Descriptor) -> i64 {
        var.runs().len() as i64
    }
    fn pcc_share(var: Descriptor) {
        if var.bytes() == 0 {
            return;
        }
        in_step(|runtime| match &mut var.runs()[..] {
            [run] => runtime.broadcast(run),
            runs => {
                let mut packed = runs.concat();
                runtime.broadcast(&mut packed);
                Descriptor::unpack(&packed, runs);
            }
        });
    }
}
