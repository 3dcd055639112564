//! The calls into `cpp/flang.cpp`, and the layouts of `cpp/unit.h`.
#![allow(unsafe_code)]

use crate::{MODULE_ENDING, Position, Settings, Tree};
use std::ffi::{CString, c_char, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

pub(crate) const NONE: u32 = u32::MAX;

#[repr(C)]
pub(crate) struct RawNode {
    pub kind: u32,
    pub end: u32,
    pub from: u32,
    pub to: u32,
    pub ty: u32,
    pub link: u32,
    pub value: i64,
    pub rank: u8,
    pub has_value: bool,
}

#[repr(C)]
struct Slice<T> {
    data: *const T,
    size: usize,
}

#[repr(C)]
struct Export {
    nodes: Slice<RawNode>,
    cooked: Slice<u8>,
    tables: Slice<u8>,
}

unsafe extern "C" {
    fn pcc_flang_parse(settings: *const c_char) -> *mut c_void;
    fn pcc_flang_analyze(
        unit: *mut c_void,
        modules: *const c_char,
        intrinsic_modules: *const c_char,
        ending: *const c_char,
    );
    fn pcc_flang_write_modules(unit: *mut c_void);
    fn pcc_flang_export(unit: *mut c_void) -> Export;
    fn pcc_flang_locate(unit: *const c_void, offset: u32) -> Position;
    fn pcc_flang_free(unit: *mut c_void);
}

impl<T> Slice<T> {
    /// # Safety
    /// The data must stay unchanged for `'a`.
    unsafe fn borrow<'a>(&self) -> &'a [T] {
        if self.size == 0 { &[] } else { unsafe { std::slice::from_raw_parts(self.data, self.size) } }
    }
}

/// Flang keeps the symbols of all files in one global arena.
static FLANG: std::sync::Mutex<()> = std::sync::Mutex::new(());

fn exclusively<T>(call: impl FnOnce() -> T) -> T {
    let _guard = FLANG.lock();
    call()
}

/// A parsed source file.
pub struct Unit(*mut c_void);

impl Unit {
    /// Faults in the file are in the tree's [`errors`](crate::Tables::errors), and leave the tree empty.
    pub fn parse(settings: &Settings) -> Self {
        let json = serde_json::to_vec(settings).expect("settings are plain data");
        let json = CString::new(json).expect("JSON escapes NUL");
        // SAFETY: the string outlives the call.
        Self(exclusively(|| unsafe { pcc_flang_parse(json.as_ptr()) }))
    }

    /// Resolves names and types. Module files are read from and written to `modules`.
    pub fn analyze(&mut self, modules: &Path, intrinsic_modules: &Path) {
        let [own, intrinsic, ending] = [modules, intrinsic_modules, Path::new(MODULE_ENDING)]
            .map(|path| CString::new(path.as_os_str().as_bytes()).expect("a path has no NUL"));
        // SAFETY: the unit is live, and the strings outlive the call.
        exclusively(|| unsafe {
            pcc_flang_analyze(self.0, own.as_ptr(), intrinsic.as_ptr(), ending.as_ptr())
        })
    }

    /// Writes the module files that errors kept [`analyze`](Self::analyze) from writing. Flang aborts on
    /// modules that are truly invalid, so this is only for those that another compiler has accepted.
    pub fn write_modules(&mut self) {
        // SAFETY: the unit is live.
        exclusively(|| unsafe { pcc_flang_write_modules(self.0) })
    }

    /// The tree as it stands: it has symbols and types only after [`analyze`](Self::analyze).
    pub fn tree(&mut self) -> Tree<'_> {
        // SAFETY: the unit owns the data, and changes it only through `&mut self`.
        let (nodes, cooked, tables) = exclusively(|| unsafe {
            let export = pcc_flang_export(self.0);
            (export.nodes.borrow(), export.cooked.borrow(), export.tables.borrow())
        });
        Tree::new(self, nodes, cooked, serde_json::from_slice(tables).expect("the tables match tables.h"))
    }

    pub(crate) fn locate(&self, offset: u32) -> Option<Position> {
        // SAFETY: the unit is live, and the callee checks the offset.
        Some(unsafe { pcc_flang_locate(self.0, offset) }).filter(|position| position.file != NONE)
    }
}

impl Drop for Unit {
    fn drop(&mut self) {
        // SAFETY: the unit is live, and no tree outlives it.
        exclusively(|| unsafe { pcc_flang_free(self.0) })
    }
}
