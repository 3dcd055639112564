//! A temporary copy of the part of the file system that a unit was read from.
//!
//! The compiler runs in the copy of the unit's folder, so relative paths work, and appear in `__FILE__` and
//! in messages, just as the user wrote them.

use crate::files;
use anyhow::Result;
use std::path::{Component, Path, PathBuf};

/// The flags that name a folder to search, and those that name a file to include.
const FOLDER_FLAGS: [&str; 4] = ["-I", "-iquote", "-isystem", "-idirafter"];
const FILE_FLAGS: [&str; 2] = ["-include", "-imacros"];

pub struct Mirror<'a> {
    /// What stands for `/`.
    root: PathBuf,
    /// The real folder that relative paths start from.
    directory: &'a Path,
}

impl<'a> Mirror<'a> {
    /// Writes the files, which are paths with their bytes.
    pub fn new(directory: &'a str, sources: &[(&str, &[u8])]) -> Result<Self> {
        let directory = Path::new(directory);
        // The root lies so deep that no `..` leads out of the scratch folder.
        let climbs = |path: &Path| path.components().filter(|it| *it == Component::ParentDir).count();
        let depth = sources.iter().map(|(path, _)| climbs(&directory.join(path))).max().unwrap_or(0);
        let mut root = files::scratch_folder()?;
        root.extend(std::iter::repeat_n("_", depth));

        let mirror = Self { root, directory };
        std::fs::create_dir_all(mirror.working_folder())?;
        for (path, bytes) in sources {
            files::write_scratch(&mirror.copy_of(path), bytes)?;
        }
        Ok(mirror)
    }

    pub fn working_folder(&self) -> PathBuf {
        self.copy_of("")
    }

    pub fn copy_of(&self, path: &str) -> PathBuf {
        let real = self.directory.join(path);
        self.root.join(real.strip_prefix("/").unwrap_or(&real))
    }

    /// How to name the copy of a file or folder from the working folder.
    pub fn name_of(&self, path: &str) -> String {
        if Path::new(path).is_absolute() { self.copy_of(path).display().to_string() } else { path.into() }
    }

    /// Points flags at the copies. The real folders are searched after those, for what the module does not
    /// hold: the headers of libraries, and the Fortran modules of objects without IR.
    pub fn redirect(&self, flags: &[String]) -> Vec<String> {
        let (mut redirected, mut fallbacks) = (Vec::new(), Vec::new());
        for flag in flags {
            let mut names = FOLDER_FLAGS.iter().chain(&FILE_FLAGS);
            let Some((name, path)) = names.find_map(|name| Some((name, flag.strip_prefix(name)?))) else {
                redirected.push(flag.clone());
                continue;
            };
            let (copy, real) = (self.copy_of(path), self.directory.join(path));
            if copy.exists() {
                redirected.push(format!("{name}{}", self.name_of(path)));
            }
            if real.is_dir() || (real.is_file() && !copy.exists()) {
                fallbacks.push(format!("{name}{}", real.display()));
            } else if FILE_FLAGS.contains(name) && !copy.exists() {
                // The compiler finds it along the search path.
                redirected.push(flag.clone());
            }
        }
        redirected.push(format!("-ffile-prefix-map={}=", self.root.display()));
        [redirected, fallbacks].concat()
    }

    /// The same for a reader that does not run in the working folder.
    pub fn redirect_from_anywhere(&self, flags: &[String]) -> Vec<String> {
        let absolute = |flag: String| match flag.strip_prefix("-I") {
            Some(folder) => format!("-I{}", self.working_folder().join(folder).display()),
            None => flag,
        };
        self.redirect(flags).into_iter().map(absolute).collect()
    }

    /// Makes a compiler's messages name the user's files.
    pub fn restore_paths(&self, messages: &str) -> String {
        messages.replace(&self.root.display().to_string(), "")
    }
}
