//! What gcc's flags mean to pcc: which step each one is for, and which language.

use pcc_dialects::ir::Language;
use pcc_passes::pipelines::FpModel;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It changes what the source means, so it cannot be changed once the source has been read.
    Meaning,
    /// It changes how the source is compiled, and may matter to the link too: `-O2`, `-g`, `-Wall`.
    Code,
    Link,
    /// It asks one run of the compiler for files or messages on the side: `-MD`, `-J`, `-v`.
    Aside,
    /// It asks for something other than an object or a program: `-E`, `-S`, `-dumpversion`.
    PlainMode,
    /// It would bring to life directives and `!$` lines that pcc has not analysed.
    Directives,
}

/// Each list holds patterns, in which a final `*` stands for any ending. The first match counts.
const ROLES: &[(Role, &str)] = &[
    (
        Role::PlainMode,
        "-E -S -M -MM -r -fsyntax-only -### -print-* -dumpversion -dumpfullversion -dumpmachine",
    ),
    (Role::Aside, "-M* -Wp,-M* -J* -v -save-temps* -H"),
    (Role::Directives, "-fopenmp -fopenmp=* -fopenmp-simd -fopenacc"),
    (Role::Meaning, "-D* -U* -I* -i* -Wp,* -x* -std=* -ansi -undef -nostdinc -trigraphs -cpp -nocpp -m32"),
    (Role::Meaning, "-fdefault-* -freal-* -finteger-* -ffixed-* -ffree-* -fd-lines-* -fbackslash -fdec*"),
    (Role::Meaning, "-fshort-* -fsigned-char -funsigned-char -fpack-* -fno-automatic -ff2c"),
    (Role::Meaning, "-fno-underscoring -fsecond-underscore"),
    (Role::Link, "-l* -L* -Wl,* --for-linker=* -static* -shared* -rdynamic -pie -no-pie -s -fuse-ld=*"),
    (Role::Link, "-nostdlib -nostartfiles -nodefaultlibs -T* -u* -z*"),
];

const FORTRAN_ONLY: &str = "-std=f* -std=legacy -std=gnu -xf* -J* -cpp -nocpp -fdefault-* -freal-* -finteger-* \
    -ffixed-form -ffixed-line-* -ffree-* -fd-lines-* -fbackslash -fdec* -fno-automatic -fno-underscoring \
    -fsecond-underscore -fno-second-underscore -ff2c -fallow-argument-mismatch -fallow-invalid-boz -fcheck=* \
    -fimplicit-none -finit-* -fmax-stack-var-size=* -frecursive -fstack-arrays -fconvert=* -ffpe-* -fbacktrace \
    -fno-backtrace -fno-range-check -fcray-pointer -fdollar-ok -fintrinsic-modules-path=* -fpreprocessed";

const C_ONLY: &str =
    "-std=* -xc -ansi -include* -imacros* -trigraphs -fsigned-char -funsigned-char -fgnu89-inline";

/// Whether the flag matches one of the patterns, which blanks separate.
pub fn matches(flag: &str, patterns: &str) -> bool {
    patterns.split_whitespace().any(|pattern| match pattern.strip_suffix('*') {
        Some(prefix) => flag.starts_with(prefix),
        None => flag == pattern,
    })
}

pub fn role(flag: &str) -> Role {
    ROLES.iter().find(|(_, patterns)| matches(flag, patterns)).map_or(Role::Code, |(role, _)| *role)
}

pub fn suits(flag: &str, language: Language) -> bool {
    if matches(flag, FORTRAN_ONLY) {
        language.is_fortran()
    } else {
        language == Language::C || !matches(flag, C_ONLY)
    }
}

/// Whether a word that starts with `-` is a flag of gcc's, and not an option of pcc's.
pub fn is_gccs(word: &str) -> bool {
    !matches(word, "--* -o* -c -h -V") || matches(word, "--param=* --sysroot=* --coverage --for-linker=*")
}

/// For a flag whose value is the next word, the spelling to which the value can be joined.
pub fn joined_spelling(flag: &str) -> Option<&str> {
    const JOINABLE: &str =
        "-I -D -U -L -l -J -T -u -z -x -MF -MT -MQ -include -imacros -isystem -iquote -idirafter -isysroot";
    match flag {
        "-Xlinker" => Some("--for-linker="),
        "-Xassembler" => Some("-Wa,"),
        "-Xpreprocessor" => Some("-Wp,"),
        "--param" => Some("--param="),
        "--sysroot" => Some("--sysroot="),
        "-fintrinsic-modules-path" => Some("-fintrinsic-modules-path="),
        _ => matches(flag, JOINABLE).then_some(flag),
    }
}

/// Names a source's language where gcc would not know its ending, or would take `.C` for C++.
pub fn naming_language(path: &str) -> Option<&'static str> {
    match path.rsplit_once('.')?.1 {
        "C" => Some("-xc"),
        "f77" => Some("-xf77"),
        "F77" => Some("-xf77-cpp-input"),
        _ => None,
    }
}

/// Keeps the compiler from contracting or reordering arithmetic.
pub const STRICT: [&str; 2] = ["-fno-fast-math", "-ffp-contract=off"];

/// Which of two flags for the same thing wins, such as `-O3` when compiling and `-O` when linking.
#[derive(Clone, Copy, Debug)]
pub enum Winner {
    Recorded,
    Added,
}

/// Records the floating-point model in a unit's flags, where a later step finds it.
pub fn add_fp_model(recorded: &mut Vec<String>, model: FpModel) {
    if model == FpModel::Strict {
        recorded.retain(|flag| !STRICT.contains(&flag.as_str()));
        recorded.extend(STRICT.map(String::from));
    }
}
