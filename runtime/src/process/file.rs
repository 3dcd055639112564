//! A file that several ranks read and write at offsets of their own, through MPI-IO.
//!
//! Each rank opens it by itself, because a rank cannot walk away from one of MPI's collectives.

use super::libc::{self, c_char, c_int};
use crate::planner::Digest;
use std::ffi::CString;
use std::fs::{File, Metadata};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::Path;

const LONGEST_ACCESS: usize = 1 << 30;

unsafe extern "C" {
    fn pcc_mpi_open(path: *const c_char, reads: c_int, writes: c_int) -> usize;
    fn pcc_mpi_read(file: usize, offset: i64, data: *mut u8, bytes: c_int) -> c_int;
    fn pcc_mpi_write(file: usize, offset: i64, data: *const u8, bytes: c_int) -> c_int;
    fn pcc_mpi_close(file: usize) -> c_int;
}

/// Tells a file from one of the same name on another host's own disk.
pub fn identity(file: &Metadata) -> i64 {
    let times = [file.mtime(), file.mtime_nsec(), file.ctime(), file.ctime_nsec()];
    Digest::default().with([file.ino() as i64, file.size() as i64]).with(times).word()
}

pub struct SharedFile {
    plain: File,
    /// MPI's handle. There is none on a single rank, in a simulation, or for a name that MPI refuses.
    handle: Option<usize>,
}

impl SharedFile {
    pub fn open(path: &Path, reads: bool, writes: bool, has_mpi: bool) -> Option<Self> {
        let plain = File::options().read(reads).write(writes).open(path).ok()?;
        let name = CString::new(path.as_os_str().as_bytes()).ok()?;
        // MPI takes what comes before a colon for the name of a file system.
        let is_for_mpi = has_mpi && !name.as_bytes().contains(&b':');
        let open = || unsafe { pcc_mpi_open(name.as_ptr(), reads.into(), writes.into()) };
        let handle = is_for_mpi.then(|| libc::sparing_random_numbers(open)).filter(|&handle| handle != 0);
        Some(Self { plain, handle })
    }

    pub fn metadata(&self) -> Option<Metadata> {
        self.plain.metadata().ok()
    }

    /// Returns how much it read, which is less at the end of the file.
    pub fn read_at(&self, offset: i64, data: &mut [u8]) -> Option<usize> {
        let mut done = 0;
        while done < data.len() {
            let (at, end) = (offset + done as i64, data.len().min(done + LONGEST_ACCESS));
            let part = &mut data[done..end];
            let read = match self.handle {
                Some(file) => unsafe { pcc_mpi_read(file, at, part.as_mut_ptr(), part.len() as c_int) },
                None => self.plain.read_at(part, at as u64).ok()? as c_int,
            };
            match usize::try_from(read).ok()? {
                0 => break,
                read => done += read,
            }
        }
        Some(done)
    }

    pub fn write_at(&self, offset: i64, data: &[u8]) -> bool {
        let Some(file) = self.handle else { return self.plain.write_all_at(data, offset as u64).is_ok() };
        data.chunks(LONGEST_ACCESS).zip((offset..).step_by(LONGEST_ACCESS)).all(|(part, at)| unsafe {
            pcc_mpi_write(file, at, part.as_ptr(), part.len() as c_int) == part.len() as c_int
        })
    }

    /// False if what was written may be lost.
    #[must_use]
    pub fn close(self) -> bool {
        self.handle.is_none_or(|file| unsafe { pcc_mpi_close(file) } != 0)
    }
}
