//! Edits awkward programs everywhere, in ways that change nothing, and checks that the printed ones agree.
//!
//! The edits add calls of a probe, which hashes the order that it is called in. So a program must print what
//! it printed before, and must give the same hash whether its text was kept or it was printed from the IR.
//! `PCC_SPLICE_PROGRAMS` names another folder of one-file programs to try.

use pcc_dialects::ir::*;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// One in how many places is edited, in each round.
const SPARSENESS: [u32; 4] = [1, 2, 4, 9];

const PROBE: &str = r#"
#include <stdio.h>
static unsigned long hash;
void pcc_probe(int place) { hash = hash * 1000003 + place; }
__attribute__((destructor)) static void report(void) { fprintf(stderr, "probes %lu\n", hash); }
"#;
const PROBE_HEADER: &str = "void pcc_probe(int);\n";
const PROBE_MODULE: &str = "
module pcc_runtime
  interface
    subroutine pcc_probe(place) bind(c)
      integer(4), value :: place
    end subroutine
  end interface
end module
";

struct Mutator {
    random: fastrand::Rng,
    sparseness: u32,
    probes: i64,
}

impl Mutator {
    fn is_chosen(&mut self) -> bool {
        self.random.u32(..self.sparseness) == 0
    }

    fn probe(&mut self, location: Location) -> Option<Stmt> {
        self.probes += 1;
        let args = vec![Arg { position: 0, keyword: None, value: Operand::Value(Expr::int(self.probes)) }];
        let call = ExprKind::Call(Box::new(Call { callee: Callee::Runtime("pcc_probe".into()), args }));
        self.is_chosen().then(|| Stmt::new(StmtKind::Eval(Expr::new(call, Type::Void)), location))
    }

    fn block(&mut self, block: &mut Block, mut location: Location) {
        for mut stmt in std::mem::take(&mut block.stmts) {
            location = stmt.location;
            block.stmts.extend(self.probe(location));
            self.inside(&mut stmt);
            let is_rewritten = self.is_chosen() && is_movable(&stmt);
            block.stmts.push(if is_rewritten { self.rewrite(stmt) } else { stmt });
        }
        block.stmts.extend(self.probe(location));
    }

    fn inside(&mut self, stmt: &mut Stmt) {
        let location = stmt.location;
        match &mut stmt.kind {
            // These may hold only assignments, and a SELECT TYPE only its guards.
            StmtKind::Where(_) | StmtKind::Forall(_) => {}
            StmtKind::Scope(scope) if scope.body.span.is_none() && !scope.open.is_empty() => {}
            StmtKind::While(general) => self.block(&mut general.body, location),
            _ => stmt.blocks_mut().into_iter().for_each(|block| self.block(block, location)),
        }
    }

    fn rewrite(&mut self, mut stmt: Stmt) -> Stmt {
        let location = stmt.location;
        let branch = |truth, then, otherwise| {
            let condition = Expr::new(ExprKind::Int(truth), Type::LOGICAL);
            Stmt::new(
                StmtKind::If { condition, then: Block::of(then), otherwise: Block::of(otherwise) },
                location,
            )
        };
        let is_repeatable = is_repeatable(&stmt);
        match (self.random.u32(..6), &mut stmt.kind) {
            (0, _) => branch(1, vec![stmt], vec![]),
            (1, _) if is_repeatable => branch(0, vec![stmt.clone()], vec![stmt]),
            (2, _) => Stmt { origin: None, ..stmt },
            (3, StmtKind::For(counted)) => {
                counted.limit =
                    Expr::new(ExprKind::Paren(Box::new(counted.limit.clone())), counted.limit.ty.clone());
                stmt
            }
            _ => stmt,
        }
    }
}

fn holds(stmt: &Stmt, test: fn(&StmtKind) -> bool) -> bool {
    let mut found = false;
    stmt.walk(&mut |stmt| found |= test(&stmt.kind));
    found
}

/// Whether a statement can go into a block of its own: nothing jumps into it, and it declares nothing.
fn is_movable(stmt: &Stmt) -> bool {
    let declares =
        |kind: &StmtKind| matches!(kind, StmtKind::Declare(_) | StmtKind::Inert(_) | StmtKind::Opaque(_));
    let is_group = matches!(stmt.kind, StmtKind::Group(_));
    let is_declaration = if is_group { holds(stmt, declares) } else { declares(&stmt.kind) };
    !is_declaration && !holds(stmt, |kind| matches!(kind, StmtKind::Label(_) | StmtKind::Entry(_)))
}

/// Whether a statement can be written twice: it defines no name, and has no static variable.
fn is_repeatable(stmt: &Stmt) -> bool {
    !holds(stmt, |kind| match kind {
        StmtKind::For(counted) => counted.name.is_some(),
        StmtKind::While(general) => general.name.is_some(),
        _ => matches!(kind, StmtKind::Scope(_) | StmtKind::Declare(_) | StmtKind::Opaque(_)),
    })
}

fn compiler(source: &Path) -> &'static str {
    if source.extension().is_some_and(|ending| ending == "c") { "cc" } else { "gfortran" }
}

fn read(source: &Path) -> Program {
    let (compiler, flags) = (compiler(source).to_owned(), Vec::new());
    let units = match compiler.as_str() {
        "cc" => pcc_frontend_c::Parser::new(&pcc_frontend_c::Options { compiler, flags })
            .parse(source)
            .map(|unit| vec![unit]),
        _ => pcc_frontend_fortran::parse(
            &[source.to_owned()],
            &pcc_frontend_fortran::Options { compiler, flags, ..Default::default() },
        ),
    };
    let mut program = link(units.unwrap()).unwrap();
    seal(&mut program);
    program
}

/// A folder that holds the probe, in which programs are built and run.
struct Bench(tempfile::TempDir);

impl Bench {
    fn new() -> Self {
        let bench = Self(tempfile::tempdir().unwrap());
        for (name, text) in
            [("probe.c", PROBE), ("pcc_runtime.h", PROBE_HEADER), ("module.f90", PROBE_MODULE)]
        {
            std::fs::write(bench.0.path().join(name), text).unwrap();
        }
        assert!(bench.command("gfortran").args(["-c", "probe.c", "module.f90"]).status().unwrap().success());
        bench
    }

    fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).stdin(Stdio::null());
        command
    }

    /// What a program prints, and the hash of its probes, if its source is replaced by `text`.
    fn run(&self, source: &Path, text: &[u8]) -> Result<(Vec<u8>, Vec<u8>), String> {
        let (copy, program) =
            (self.0.path().join(source.file_name().unwrap()), self.0.path().join("program"));
        std::fs::write(&copy, text).unwrap();
        let mut build = self.command(compiler(source));
        build
            .args(["-w", "-I.", "-I"])
            .arg(source.parent().unwrap())
            .arg(copy)
            .args(["probe.o", "-lm", "-o"]);
        let built = build.arg(&program).output().unwrap();
        if !built.status.success() {
            return Err(String::from_utf8_lossy(&built.stderr).into_owned());
        }
        let output = self.command(program).output().unwrap();
        let hash = output.stderr.split(|&byte| byte == b'\n').find(|line| line.starts_with(b"probes"));
        Ok((output.stdout.clone(), hash.unwrap_or_default().to_vec()))
    }
}

fn check(bench: &Bench, source: &Path) -> Result<(), String> {
    let text = std::fs::read(source).unwrap();
    let (expected, _) = bench.run(source, &text)?;
    let original = read(source);
    let print = |program: &Program, from_ir, line_markers| {
        let printed = pcc_printer::print(
            program,
            &pcc_printer::Options { from_ir, line_markers, ..Default::default() },
        );
        printed.map(|mut units| units.remove(0).1).map_err(|error| error.to_string())
    };
    let untouched = print(&original, false, false)?;
    if original.files.values().all(|file| file.bytes != untouched) {
        return Err("the untouched program changed".to_owned());
    }
    for sparseness in SPARSENESS {
        let mut program = original.clone();
        let random = fastrand::Rng::with_seed(sparseness.into());
        let mut mutator = Mutator { random, sparseness, probes: 0 };
        for proc in program.procs.values_mut().filter(|proc| !proc.flags.frozen) {
            mutator.block(&mut proc.body, proc.location);
        }
        let mut hashes = Vec::new();
        for from_ir in [false, true] {
            let text = print(&program, from_ir, sparseness == 2)?;
            let failure = |why: &str| format!("{why}\n{}", String::from_utf8_lossy(&text));
            let (output, hash) = bench.run(source, &text).map_err(|errors| failure(&errors))?;
            hashes.push(hash);
            if output != expected || hashes[0] != hashes[hashes.len() - 1] {
                return Err(failure(if output == expected {
                    "the probes differ"
                } else {
                    "the output differs"
                }));
            }
        }
    }
    Ok(())
}

#[test]
fn edited_programs_behave_as_before() {
    let own = Path::new(env!("CARGO_MANIFEST_DIR")).join("awkward");
    let folder = std::env::var_os("PCC_SPLICE_PROGRAMS").map_or(own, PathBuf::from);
    let is_program =
        |path: &PathBuf| ["c", "f", "f90", "F90"].iter().any(|it| path.extension() == Some(it.as_ref()));
    let sources: Vec<_> =
        folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).filter(is_program).collect();
    assert!(!sources.is_empty());
    let bench = Bench::new();
    let failed =
        |source: &PathBuf| Some(format!("=== {}: {}", source.display(), check(&bench, source).err()?));
    let failures: Vec<_> = sources.iter().filter_map(failed).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
