//! Gives another name to what a program defines and C's library does too.
//!
//! A serial program may have a global `double time` or its own `send`, since it calls neither function. MPI and the
//! runtime do, and the linker would hand them the program's. The support code also declares some of these names.

use crate::text::words;
use itertools::Itertools;
use pcc_dialects::ir::*;

/// What MPI libraries, the runtime and the support code use of C's library, less the names that no program would
/// choose, and the functions that a compiler calls by itself.
const USED: &str = "\
    abort accept access alarm alphasort atexit atoi backtrace bind chdir chmod chroot clearerr clock close \
    closedir connect creat ctermid ctime cuserid difftime dirfd dirname dup dup2 environ eventfd execv \
    execve execvp exit fclose fcntl fdopen feof ferror fflush fgetc fgets fileno fnmatch fopen fork fread \
    freopen fseek fstat fsync ftell ftruncate getc getchar getcwd getdelim getenv geteuid getgid gethostname \
    getline getloadavg getopt getpagesize getpid getppid getrandom getrlimit getrusage gets gettid \
    gettimeofday getuid getw glob index initstate ioctl kill labs link listen localtime lseek lstat madvise \
    mkdir mkfifo mkstemp mmap mprotect munmap nanosleep open opendir optarg opterr optind optopt pause \
    pclose perror pipe poll popen pread putc putenv putw pwrite qsort raise rand random read readdir \
    readlink readv realpath recv recvfrom recvmsg remove rename rewind rindex rmdir scandir select send \
    sendfile sendmsg sendto setbuf setenv setgid setrlimit setstate setuid setvbuf shutdown sigaction signal \
    sleep socket srand srandom stat strtod symlink syscall sysconf system tempnam time times tmpfile tmpnam \
    truncate umask uname ungetc unlink unsetenv usleep waitpid write writev";

/// The clashing definitions of a program.
#[derive(Default)]
pub struct LibraryNames {
    /// Those with external linkage, which all units rename.
    external: Vec<Name>,
    /// The static ones, each with its file.
    internal: Vec<(Name, FileId)>,
}

impl LibraryNames {
    pub fn new(program: &Program) -> Self {
        let vars = program.vars.values().filter(|var| var.owner.is_none() && !var.flags.external);
        let vars = vars.map(|var| (var.name, var.id.0, var.location.file));
        let procs = program.procs.values().map(|proc| (proc.name, proc.id.0, proc.location.file));
        let used: Vec<&str> = USED.split(' ').collect();
        let is_c = |file: &FileId| program.files.get(file).is_some_and(|it| it.language == Language::C);
        // Fortran may bind to a name, and cannot follow a macro.
        let is_in_fortran = |name: Name| {
            let mut files = program.files.values().filter(|file| file.language.is_fortran());
            files.any(|file| words(&file.bytes).any(|(_, word)| word.eq_ignore_ascii_case(name.as_bytes())))
        };
        let mut names = Self::default();
        for (name, link_name, file) in vars.chain(procs).filter(|it| is_c(&it.2)) {
            match used.binary_search(&name.as_str()) {
                Ok(_) if name != link_name => names.internal.push((name, file)),
                Ok(_) if !is_in_fortran(name) => names.external.push(name),
                _ => {}
            }
        }
        names
    }

    /// Whether the linker knows a name of the program's by another.
    pub fn is_renamed(&self, name: &str) -> bool {
        self.external.iter().any(|it| it == name)
    }

    /// The lines for a unit. `follows_support` says which files come after support code.
    pub(crate) fn renamings(&self, follows_support: impl Fn(FileId) -> bool) -> Vec<u8> {
        let internal = self.internal.iter().filter(|(_, file)| follows_support(*file)).map(|(name, _)| name);
        let line = |name| format!("#define {name} pcc_own_{name} /* C's library has this name too */\n");
        self.external.iter().chain(internal).unique().map(line).join("").into()
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_names_are_sorted() {
        assert!(super::USED.split(' ').is_sorted());
    }
}
