//! Carries the part of `-fno-math-errno` that loops depend on into the source, for builds that lack the flag.

use pcc_dialects::ir::*;

/// Declarations that let a compiler vectorize the square roots of a unit which is built with that flag.
pub fn without_errno(program: &Program, unit: &SourceFile, is_used: impl Fn(&str) -> bool) -> Option<String> {
    unit.build.flags.iter().find(|flag| *flag == "-fno-math-errno")?;
    let is_library = |name: &str| {
        program.procs.values().all(|it| it.name != name) && program.vars.values().all(|it| it.name != name)
    };
    let roots = [("sqrt", "double"), ("sqrtf", "float")].into_iter();
    let declare = |(name, ty)| format!("{ty} {name}({ty}) __attribute__((const));\n");
    let lines: String = roots.filter(|(name, _)| is_used(name) && is_library(name)).map(declare).collect();
    (!lines.is_empty()).then(|| {
        format!(
            "#ifdef __GNUC__ /* Nothing reads errno, so square roots can be vectorized. */\n{lines}#endif\n"
        )
    })
}
