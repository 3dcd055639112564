//! A scratch folder in which tests use pcc as a user would, and random programs to try it on.

pub mod random;

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use tempfile::TempDir;

/// The settings for Open MPI and MPICH that keep their traffic on this machine.
pub const LOCAL_MPI: [(&str, &str); 7] = [
    ("OMPI_ALLOW_RUN_AS_ROOT", "1"),
    ("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"),
    ("OMPI_MCA_pml", "ob1"),
    ("OMPI_MCA_btl", "self,vader"),
    ("OMPI_MCA_oob_tcp_if_include", "lo"),
    ("HYDRA_IFACE", "lo"),
    ("UCX_TLS", "self,sm"),
];

/// Starts a program on two ranks.
pub const MPIRUN: &str = "mpirun.openmpi --oversubscribe --bind-to none -n 2";

/// A folder of this crate's, such as `programs`.
pub fn fixtures(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(name)
}

/// The paths in a folder, in order.
pub fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

pub fn name_of(path: &Path) -> String {
    path.file_name().unwrap().display().to_string()
}

pub struct Sandbox(TempDir);

pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    /// A folder that holds these files, which are paths with their texts.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let sandbox = Self(TempDir::new().unwrap());
        for folder in ["bin", "tmp", "work"] {
            fs::create_dir(sandbox.0.path().join(folder)).unwrap();
        }
        symlink(build_folder().join("pcc-under-test"), sandbox.0.path().join("bin/pcc")).unwrap();
        for (name, text) in files {
            let path = sandbox.path(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        sandbox
    }

    /// A copy of a folder, with all that is below it.
    pub fn copy_of(folder: &Path) -> Self {
        let sandbox = Self::with(&[]);
        sandbox.succeeds(&format!("cp -R '{}/.' .", folder.display()));
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join("work").join(name)
    }

    pub fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.path(name)).unwrap()).into()
    }

    /// The names in the folder, with blanks between them.
    pub fn listing(&self) -> String {
        entries(&self.path("")).iter().map(|path| name_of(path)).collect::<Vec<_>>().join(" ")
    }

    /// Runs a shell command, in which `pcc` is the compiler under test.
    pub fn run(&self, script: &str) -> Ran {
        let search = format!("{}/bin:{}", self.0.path().display(), std::env::var("PATH").unwrap());
        let mut shell = Command::new("sh");
        shell.args(["-ec", script]).current_dir(self.path("")).stdin(Stdio::null());
        shell.envs(LOCAL_MPI).env("PATH", search).env("PCC_MPICC", "mpicc.openmpi").env_remove("MAKEFLAGS");
        shell.env("TMPDIR", self.0.path().join("tmp")).env("PCC_CACHE", build_folder().join("pcc-cache"));
        let output = shell.output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|it| String::from_utf8_lossy(&it).into());
        Ran { status: output.status.code().unwrap_or(-1), stdout, stderr }
    }

    /// Runs a command that must succeed, and returns its standard output.
    #[track_caller]
    pub fn succeeds(&self, script: &str) -> String {
        self.ends(script, 0, "").stdout
    }

    /// Runs a command that must end with this status, and with this text in its standard error.
    #[track_caller]
    pub fn ends(&self, script: &str, status: i32, message: &str) -> Ran {
        let ran = self.run(script);
        let context = format!("`{script}` printed:\n{}{}", ran.stdout, ran.stderr);
        assert_eq!(ran.status, status, "{context}");
        assert!(ran.stderr.contains(message), "{message:?} is missing. {context}");
        ran
    }
}

/// Cargo's folder for this profile: tests run from `deps` inside it.
fn build_folder() -> PathBuf {
    std::env::current_exe().unwrap().ancestors().nth(2).unwrap().into()
}
