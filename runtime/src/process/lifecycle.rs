//! Joining the job and leaving it, with as little trace in the program's state as can be.

use super::api::export;
use super::libc::{self, c_int, c_void, intercept};
use super::network::{self, Network};
use super::observe::Profile;
use super::sites::Sites;
use super::{IS_ROOT, RUNTIME, Runtime, streams, with_runtime};
use crate::planner::{Planner, Rank, Runner, Team};
use std::io::{IsTerminal, Write};
use std::ops::Range;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::sync::OnceLock;
use std::time::Duration;
use std::{env, fmt, fs, ptr};

/// The exit status for a fault in pcc or its runtime.
pub const FAULT: c_int = 3;

/// SIGILL, SIGTRAP, SIGABRT, SIGBUS, SIGFPE and SIGSEGV.
const CRASHES: [c_int; 6] = [4, 5, 6, 7, 8, 11];
/// How long a crashed rank waits for rank 0 to crash too, and to print what the serial program would.
const PRECEDENCE: Duration = Duration::from_secs(4);

/// Launchers set one of these to the number of ranks...
const SIZE_VARIABLES: [&str; 3] = ["OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "MV2_COMM_WORLD_SIZE"];
/// ...or at least one of these.
const LAUNCH_VARIABLES: [&str; 9] = [
    "PCC_MPI",
    "PMIX_RANK",
    "PMI_RANK",
    "PMI_FD",
    "PMI_PORT",
    "SLURM_STEP_ID",
    "ALPS_APP_PE",
    "PALS_RANKID",
    "MP_CHILD",
];

/// Within one host, Open MPI need not load and probe its network drivers, nor hwloc its plug-ins for devices.
const SINGLE_HOST_SETTINGS: [(&str, &str); 3] =
    [("OMPI_MCA_pml", "ob1"), ("HWLOC_COMPONENTS", "-gl,-opencl,-pci,-linuxio"), ("HWLOC_PLUGINS_PATH", "")];
/// MPI opens its connection to the launcher among the first files of a process.
const EARLY_FILES: Range<c_int> = 3..64;

/// The real standard error of a rank whose own goes nowhere.
static MESSAGES: OnceLock<OwnedFd> = OnceLock::new();
/// Whether the launcher made a terminal of a standard output that really is a file or a pipe.
static HAS_FALSE_TERMINAL: OnceLock<bool> = OnceLock::new();

unsafe extern "C" {
    fn pcc_mpi_start(rank: &mut c_int, ranks: &mut c_int);
    fn __real__exit(status: c_int) -> !;
}

export! {
    fn pcc_start() {
        let Some((rank, ranks)) = join() else { return Profile::excuse("the program runs on one rank") };
        let checking = is_set("PCC_CHECK");
        if rank != 0 {
            step_back();
        }
        std::panic::set_hook(Box::new(|fault| {
            say(format_args!("pcc: a fault in the runtime: {fault}"));
            unsafe { __real__exit(FAULT) }
        }));
        RUNTIME.set(Some(Box::leak(Box::new(Runtime {
            planner: Planner::new(Team { rank, ranks, checking, machine: Default::default() }),
            network: Network::new(rank, ranks),
            buffers: Default::default(),
            results: Default::default(),
            sites: Sites::new(checking, rank == 0 && is_set("PCC_STATS")),
            tasks: Default::default(),
            items: Default::default(),
            profile: None,
            runner: Runner::Everyone,
            divided: None,
            step: 0,
            is_inspecting: false,
        }))));
        with_runtime(Runtime::read_machine);
        with_runtime(Runtime::start_observing);
        unsafe {
            // Handlers run last to first, so this one follows all of the program's.
            libc::on_exit(at_exit, ptr::null_mut());
            libc::stdin = streams::open_shared(c"r".as_ptr(), || libc::stdin);
        }
    }
    fn pcc_start_alone() {
        if let Some((rank, _)) = join() {
            unsafe { network::pcc_mpi_finish() };
            if rank != 0 {
                vanish();
            }
        }
        Profile::excuse("rank 0 runs this program alone");
    }
}

pub fn is_set(variable: &str) -> bool {
    env::var_os(variable).is_some_and(|value| !value.is_empty() && value != "0")
}

/// Starts MPI, and returns this rank and the number of ranks. A single rank does without MPI.
pub fn join() -> Option<(Rank, usize)> {
    static HAS_JOINED: OnceLock<()> = OnceLock::new();
    HAS_JOINED.set(()).ok()?;
    let errno = libc::errno();
    let size = SIZE_VARIABLES.iter().find_map(env::var_os);
    let is_launched = size.is_some() || LAUNCH_VARIABLES.iter().any(|name| env::var_os(name).is_some());
    if is_launched {
        buffer_output_as_if_serial();
    }
    let team = (is_launched && size.is_none_or(|size| size != "1")).then(start_mpi);
    if let Some((_, 1)) = team {
        unsafe { network::pcc_mpi_finish() };
    }
    libc::set_errno(errno);
    team.filter(|&(_, ranks)| ranks > 1)
}

fn start_mpi() -> (Rank, usize) {
    let on_one_host = env::var_os("OMPI_COMM_WORLD_LOCAL_SIZE")
        .is_some_and(|here| Some(here) == env::var_os(SIZE_VARIABLES[0]));
    let is_wanted = |(name, _): &&(&str, &str)| on_one_host && env::var_os(name).is_none();
    let settings: Vec<_> = SINGLE_HOST_SETTINGS.iter().filter(is_wanted).collect();
    let (mut rank, mut ranks) = (0, 0);
    // Each of these is larger than the C structure that it holds.
    let (mut floating_point, mut handlers) = ([0_u64; 16], [[0_u64; 32]; 32]);
    unsafe {
        settings.iter().for_each(|(name, value)| env::set_var(name, value));
        libc::fegetenv(floating_point.as_mut_ptr().cast());
        for signal in CRASHES {
            libc::sigaction(signal, ptr::null(), handlers[signal as usize].as_mut_ptr().cast());
        }
        libc::sparing_random_numbers(|| pcc_mpi_start(&mut rank, &mut ranks));
        for signal in CRASHES {
            libc::sigaction(signal, handlers[signal as usize].as_ptr().cast(), ptr::null_mut());
        }
        libc::fesetenv(floating_point.as_ptr().cast());
        settings.iter().for_each(|(name, _)| env::remove_var(name));
    }
    // PMIx leaves Nagle's algorithm on, which holds up the short messages of `MPI_Finalize` for 40 ms.
    EARLY_FILES.for_each(libc::send_without_delay);
    (rank as Rank, ranks as usize)
}

/// Open MPI gives each rank a terminal, on which C writes line by line, whatever the job's output goes to.
fn buffer_output_as_if_serial() {
    let launcher_output = fs::read_link(format!("/proc/{}/fd/1", std::os::unix::process::parent_id()));
    let is_redirected = launcher_output.is_ok_and(|path| {
        let path = path.as_os_str().as_encoded_bytes();
        !path.starts_with(b"/dev/pts/") && !path.starts_with(b"/dev/tty")
    });
    unsafe {
        libc::__fsetlocking(libc::stdout, libc::LOCKING_BY_CALLER);
        if *HAS_FALSE_TERMINAL.get_or_init(|| is_redirected && std::io::stdout().is_terminal()) {
            const BUFFER: usize = 4096;
            libc::setvbuf(libc::stdout, libc::__libc_malloc(BUFFER).cast(), libc::FULLY_BUFFERED, BUFFER);
        }
    }
}

pub fn is_false_terminal(descriptor: c_int) -> bool {
    descriptor == 1 && HAS_FALSE_TERMINAL.get() == Some(&true)
}

/// Leaves the output, and the first word after a crash, to rank 0.
fn step_back() {
    IS_ROOT.set(false);
    if let Ok(messages) = std::io::stderr().as_fd().try_clone_to_owned() {
        MESSAGES.get_or_init(|| messages);
    }
    if let Ok(nowhere) = fs::OpenOptions::new().write(true).open("/dev/null") {
        for output in [1, 2] {
            unsafe { libc::dup2(nowhere.as_raw_fd(), output) };
        }
    }
    for signal in CRASHES {
        unsafe { libc::signal(signal, Some(crash_after_root)) };
    }
}

extern "C" fn crash_after_root(signal: c_int) {
    std::thread::sleep(PRECEDENCE);
    unsafe { libc::signal(signal, None) };
    libc::raise(signal);
}

/// Prints a line of the runtime's own.
pub fn say(line: fmt::Arguments) {
    let line = format!("{line}\n");
    // If standard error is gone, there is nobody to tell.
    let _ = match MESSAGES.get() {
        Some(messages) => {
            messages.try_clone().and_then(|messages| fs::File::from(messages).write_all(line.as_bytes()))
        }
        None => std::io::stderr().write_all(line.as_bytes()),
    };
}

/// Ends a rank that has nothing to flush and no say in the status.
pub fn vanish() -> ! {
    end_at_once(0)
}

pub fn end_at_once(status: c_int) -> ! {
    unsafe { __real__exit(status) }
}

/// Only rank 0 returns, with the job's status, and goes on as a serial program.
fn finish(status: c_int) -> c_int {
    let Some(runtime) = RUNTIME.take() else { return status };
    if let Some(profile) = &runtime.profile {
        runtime.network.last_words[profile.rank] = profile.to_json(&runtime.network.meter).into();
    }
    let status = runtime.network.leave(status, runtime.divided.is_some() || runtime.tasks.are_running());
    if let Some(profile) = &runtime.profile {
        profile.save(&runtime.network.last_words);
    }
    runtime.sites.report();
    status
}

extern "C" fn at_exit(status: c_int, _: *mut c_void) {
    let job_status = finish(status);
    if job_status != status {
        libc::exit(job_status);
    }
}

intercept! {
    [_exit _Exit quick_exit](status: c_int) -> ! = |real| real(finish(status));
}
