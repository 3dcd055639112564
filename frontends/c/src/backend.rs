//! Makes libclang see the program that the back-end compiler will compile.

use crate::{Options, clang};
use std::path::Path;
use std::process::{Command, Stdio};

/// Flags that steer the preprocessor, which clang takes as they are.
const PREPROCESSOR_FLAGS: [&str; 8] =
    ["-I", "-D", "-U", "-include", "-imacros", "-isystem", "-iquote", "-idirafter"];

/// Flags that change a program's meaning in the same way for gcc and clang.
const LANGUAGE_FLAGS: [&str; 11] = [
    "-fsigned-char",
    "-funsigned-char",
    "-fno-signed-char",
    "-fno-unsigned-char",
    "-fshort-enums",
    "-fshort-wchar",
    "-fpack-struct",
    "-fgnu89-inline",
    "-fms-extensions",
    "-fno-asm",
    "-trigraphs",
];

/// What glibc's headers expect of gcc, and clang lacks.
const GCC_BUILTINS: [&str; 7] = [
    "-D_Float32=float",
    "-D_Float64=double",
    "-D_Float32x=double",
    "-D_Float64x=long double",
    if cfg!(target_arch = "x86_64") { "-D_Float128=__float128" } else { "-D_Float128=long double" },
    "-D__builtin_va_arg_pack=__stand_in_for_va_arg_pack",
    "-D__builtin_va_arg_pack_len=__stand_in_for_va_arg_pack_len",
];

/// Keeps calls such as `isalpha` and `memcpy` as calls, which glibc would turn into its own internals.
const PLAIN_LIBRARY_CALLS: [&str; 2] = ["-D__NO_CTYPE=1", "-U_FORTIFY_SOURCE"];

/// The name under which libclang is handed the predefined macros. No such file is read.
const PREDEFINED: &str = "/pcc/predefined.h";

pub struct Backend {
    options: Options,
    /// Each predefined macro's name, with its parameters, and its replacement.
    macros: Vec<(String, String)>,
    include_path: Vec<String>,
}

impl Backend {
    pub fn ask(options: &Options) -> Result<Self, String> {
        let compiler = &options.compiler;
        let output = command(options, |flag| !starts_with_any(flag, &PREPROCESSOR_FLAGS))
            .args(["-E", "-dM", "-v", "-x", "c", "-"])
            .output()
            .map_err(|error| {
                format!("cannot run the C compiler `{compiler}`: {error}; install gcc, or set PCC_CC")
            })?;
        let log = String::from_utf8_lossy(&output.stderr);
        if !output.status.success() {
            let cause = log.lines().find(|line| line.contains("error")).unwrap_or("it gave no reason");
            return Err(format!("the C compiler `{compiler}` failed: {cause}"));
        }
        let macros = String::from_utf8_lossy(&output.stdout)
            .lines()
            .filter_map(|line| line.strip_prefix("#define "))
            .map(|line| line.split_once(' ').unwrap_or((line, "")))
            .map(|(name, value)| (name.to_owned(), value.to_owned()))
            .collect();
        let include_path = log
            .lines()
            .skip_while(|line| !line.starts_with("#include <...>"))
            .skip(1)
            .map_while(|line| line.strip_prefix(' ').map(str::to_owned))
            .collect();
        let backend = Self { options: options.clone(), macros, include_path };
        if backend.value_of("__SIZEOF_POINTER__").is_some_and(|bytes| bytes != "8") {
            return Err(format!(
                "pcc needs 64-bit pointers, which `{compiler}` does not have with these flags"
            ));
        }
        Ok(backend)
    }

    pub fn clang_arguments(&self) -> Vec<String> {
        // Clang makes errors of some warnings, such as implicit declarations, that gcc lets through.
        let fixed = ["-xc", "-undef", "-nostdinc", "-Wno-everything", "-fno-spell-checking"];
        let mut arguments = Vec::from(fixed.map(String::from));
        arguments.push(self.standard());
        let overridden = self.macros.iter().filter(|(name, _)| self.may_be_overridden(name));
        arguments.extend(overridden.map(|(name, value)| format!("-D{name}={value}")));
        arguments.extend(["-imacros", PREDEFINED].map(String::from));
        if self.value_of("__clang__").is_none() && self.value_of("__FLT32_MAX__").is_some() {
            arguments.extend(GCC_BUILTINS.map(String::from));
        }
        let shared = |flag: &&String| {
            starts_with_any(flag, &PREPROCESSOR_FLAGS) || starts_with_any(flag, &LANGUAGE_FLAGS)
        };
        arguments.extend(self.options.flags.iter().filter(shared).cloned());
        arguments.extend(PLAIN_LIBRARY_CALLS.map(String::from));
        arguments.push(format!("-isystem{}", clang::builtin_headers()));
        arguments.extend(self.folders(false).map(|folder| format!("-isystem{folder}")));
        arguments
    }

    /// The name and the text of a header that the arguments refer to. Clang's driver is slow to take hundreds of `-D`.
    pub fn predefined(&self) -> (&'static str, String) {
        let kept = self.macros.iter().filter(|(name, _)| !self.may_be_overridden(name));
        (PREDEFINED, kept.map(|(name, value)| format!("#define {name} {value}\n")).collect())
    }

    /// Whether a flag mentions a macro. Clang applies all flags before it reads any header.
    fn may_be_overridden(&self, head: &str) -> bool {
        let name = head.split('(').next().unwrap_or(head);
        let own = GCC_BUILTINS.into_iter().chain(PLAIN_LIBRARY_CALLS);
        own.chain(self.options.flags.iter().map(String::as_str)).any(|flag| flag.contains(name))
    }

    /// Arguments that add the compiler's own headers, such as `quadmath.h`. They are a last resort, because
    /// clang's headers defer to any others of the same name, and most of these rest on gcc's builtins.
    pub fn private_headers(&self) -> impl Iterator<Item = String> {
        self.folders(true).map(|folder| format!("-idirafter{folder}"))
    }

    /// Whether the compiler finds no error in the unit.
    pub fn accepts(&self, path: &Path) -> bool {
        let check =
            command(&self.options, |_| true).args(["-fsyntax-only", "-w", "-x", "c"]).arg(path).output();
        check.is_ok_and(|output| output.status.success())
    }

    fn folders(&self, private: bool) -> impl Iterator<Item = &String> {
        self.include_path.iter().filter(move |folder| Path::new(folder).join("stdarg.h").exists() == private)
    }

    fn value_of(&self, name: &str) -> Option<&str> {
        self.macros.iter().find(|(defined, _)| defined == name).map(|(_, value)| value.as_str())
    }

    fn standard(&self) -> String {
        let family = if self.value_of("__STRICT_ANSI__").is_some() { "c" } else { "gnu" };
        let year = match self.value_of("__STDC_VERSION__") {
            None | Some("199409L") => "89",
            Some("199901L") => "99",
            Some("201112L") => "11",
            // The draft of C23 still has old-style definitions, and lacks the new keywords.
            Some("201710L" | "202000L") => "17",
            Some(_) => "23",
        };
        format!("-std={family}{year}")
    }
}

/// The compiler with some of the user's flags. Code under `_OPENMP` is not part of the serial program.
fn command(options: &Options, keep: impl Fn(&str) -> bool) -> Command {
    let mut words = options.compiler.split_whitespace();
    let whole_is_a_path = Path::new(&options.compiler).is_file();
    let mut command =
        Command::new(if whole_is_a_path { &options.compiler } else { words.next().unwrap_or("") });
    command
        .args(words.filter(|_| !whole_is_a_path))
        .args(options.flags.iter().filter(|flag| keep(flag) && !flag.starts_with("-fopenmp")))
        .env("LC_ALL", "C")
        .stdin(Stdio::null());
    command
}

fn starts_with_any(flag: &str, prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| flag.starts_with(prefix))
}
