//! What a file's name and gfortran's flags say about the meaning of its text.

use pcc_dialects::ir::Language;
use pcc_flang::Settings;
use std::path::Path;

/// Flang pads a continued string to the last column, so lines without a limit get one that is merely far.
pub const FAR_COLUMN: u32 = 10_000;

/// Flags that change sizes or layouts in ways that Flang cannot follow.
const UNSUPPORTED: [&str; 5] =
    ["-freal-4-real-", "-freal-8-real-", "-finteger-4-integer-", "-fno-align-commons", "-fpack-derived"];

#[derive(Debug, PartialEq)]
pub struct Dialect {
    pub language: Language,
    pub preprocessed: bool,
    pub line_length: Option<u32>,
    pub backslash_escapes: bool,
    pub saves_locals: bool,
    debug_lines: bool,
    pub integer_kind: u8,
    real_kind: u8,
    double_kind: u8,
    underscore: bool,
    second_underscore: bool,
    include_directories: Vec<String>,
}

impl Dialect {
    pub fn of(path: &Path, flags: &[String]) -> Result<Self, String> {
        if let Some(flag) = flags.iter().find(|flag| UNSUPPORTED.iter().any(|it| flag.starts_with(it))) {
            return Err(format!("{flag} is not supported: state the kinds and layout in the source"));
        }
        let has = |wanted: &str| flags.iter().any(|flag| flag == wanted);
        let choice = |on: &str, off: &str, default: bool| {
            flags.iter().rfind(|flag| *flag == on || *flag == off).map_or(default, |flag| flag == on)
        };
        let switch = |name: &str, default| choice(&format!("-f{name}"), &format!("-fno-{name}"), default);

        let ending = path.extension().unwrap_or_default().to_string_lossy();
        let is_fixed_ending = ["f", "for", "ftn", "fpp", "f77"].contains(&&*ending.to_ascii_lowercase());
        let is_fixed = choice("-ffixed-form", "-ffree-form", is_fixed_ending);
        let (prefix, usual) =
            if is_fixed { ("-ffixed-line-length-", 72) } else { ("-ffree-line-length-", 132) };
        let line_length = match flags.iter().rev().find_map(|flag| flag.strip_prefix(prefix)) {
            None => Some(usual),
            Some("none" | "0") => None,
            Some(digits) => Some(digits.parse().map_err(|_| format!("{prefix}{digits} gives no length"))?),
        };
        let real_kind = [16, 10, 8].into_iter().find(|kind| has(&format!("-fdefault-real-{kind}")));
        Ok(Self {
            language: if is_fixed { Language::FixedFortran } else { Language::FreeFortran },
            preprocessed: choice("-cpp", "-nocpp", ending.starts_with('F') || ending == "fpp"),
            line_length,
            backslash_escapes: switch("backslash", false),
            saves_locals: !switch("automatic", true),
            debug_lines: choice("-fd-lines-as-code", "-fd-lines-as-comments", false),
            integer_kind: if switch("default-integer-8", false) { 8 } else { 4 },
            real_kind: real_kind.unwrap_or(4),
            double_kind: if real_kind.is_some() && !has("-fdefault-double-8") { 16 } else { 8 },
            underscore: switch("underscoring", true),
            second_underscore: switch("second-underscore", switch("f2c", false)),
            include_directories: flags
                .iter()
                .filter_map(|it| it.strip_prefix("-I"))
                .map(Into::into)
                .collect(),
        })
    }

    pub fn is_fixed(&self) -> bool {
        self.language == Language::FixedFortran
    }

    /// The name that the linker knows an external procedure or a COMMON block by.
    pub fn link_name(&self, name: &str) -> String {
        let count =
            if self.underscore { 1 + usize::from(self.second_underscore && name.contains('_')) } else { 0 };
        format!("{name}{}", "_".repeat(count))
    }

    pub fn settings(&self, path: &Path, macros: Vec<(String, String)>) -> Result<Settings, String> {
        let own_folder = path.parent().filter(|it| *it != Path::new("")).unwrap_or(Path::new("."));
        Ok(Settings {
            path: path.to_str().ok_or("its path is not UTF-8: rename it")?.into(),
            fixed_form: self.is_fixed(),
            fixed_columns: self.line_length.unwrap_or(FAR_COLUMN),
            include_directories: [own_folder.to_string_lossy().into_owned()]
                .into_iter()
                .chain(self.include_directories.iter().cloned())
                .collect(),
            macros,
            features: [
                ("BackslashEscapes", self.backslash_escapes),
                ("ClassicCComments", self.preprocessed),
                ("OldDebugLines", self.debug_lines),
                ("Coarray", true),
                ("OldStyleParameter", true),
                ("XOROperator", true),
            ]
            .into(),
            integer_kind: self.integer_kind,
            real_kind: self.real_kind,
            double_kind: self.double_kind,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn dialect(path: &str, flags: &str) -> Result<Dialect, String> {
        Dialect::of(Path::new(path), &flags.split_whitespace().map(Into::into).collect::<Vec<_>>())
    }

    #[test]
    fn the_ending_gives_the_form_unless_a_flag_does() {
        let form =
            |path, flags| dialect(path, flags).map(|it| (it.is_fixed(), it.preprocessed, it.line_length));
        assert_eq!(form("a.FOR", ""), Ok((true, true, Some(72))));
        assert_eq!(form("a.f90", "-cpp"), Ok((false, true, Some(132))));
        assert_eq!(form("a.F", "-ffree-form -nocpp -ffree-line-length-none"), Ok((false, false, None)));
        assert_eq!(
            form("a.f", "-ffixed-line-length-80 -ffixed-line-length-132"),
            Ok((true, false, Some(132)))
        );
    }

    #[test]
    fn wider_reals_widen_double_precision_too() {
        let kinds = |flags| dialect("a.f", flags).map(|it| (it.real_kind, it.double_kind));
        assert_eq!(kinds("-fdefault-real-8"), Ok((8, 16)));
        assert_eq!(kinds("-fdefault-real-8 -fdefault-double-8"), Ok((8, 8)));
        assert!(kinds("-freal-4-real-8").is_err());
    }

    #[test]
    fn link_names_follow_the_underscore_flags() {
        let name = |flags| dialect("a.f", flags).unwrap().link_name("do_it");
        assert_eq!(["", "-fno-underscoring", "-ff2c"].map(name), ["do_it_", "do_it", "do_it__"]);
    }
}
