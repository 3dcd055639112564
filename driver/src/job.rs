//! One program on its way through pcc: read, run the pipeline, report, lower, print and build.

use crate::backend::simulation::{self, Simulated};
use crate::backend::{self, Launch, Printed, Rest};
use crate::cli::{CommandLine, Emit, InputKind, Print, Translation};
use crate::error::{self, Fault, Usage};
use crate::files::Outputs;
use crate::report::{Format, Report};
use crate::{inputs, pipeline, progress, tasks, units};
use anyhow::{Result, ensure};
use itertools::Itertools;
use pcc_dialects::ir::{Callee, Expr, ExprKind, Node, Program, Reason, StmtKind};
use pcc_passes::manager::{Module, RunOptions};
use pcc_passes::pipelines::{self, Communication, Notation, Settings, Target};
use std::path::PathBuf;

pub struct Job<'a> {
    options: &'a Translation,
    line: &'a CommandLine,
    pub outputs: Outputs,
    plan: Option<pcc_directives::Plan>,
    pub module: Module,
    pub rest: Rest,
    /// Whether the module is all of the program, as every analysis assumes it to be.
    is_whole: bool,
}

impl<'a> Job<'a> {
    pub fn read(options: &'a Translation, line: &'a CommandLine) -> Result<Self> {
        let mut outputs = line.outputs()?;
        // These two write to the terminal without clearing the bar.
        if !options.print_ir_after_all && !options.time_passes {
            progress::enable();
        }
        let (mut program, rest) = inputs::read(line, options.fp_model)?;
        inputs::add_effects(&mut program, &options.effects, &mut outputs)?;
        if let Some(path) = &options.machine {
            outputs.protect(path);
            program.machine = Some(inputs::read_machine(path)?.to_string());
        }
        units::paths(&program).for_each(|path| outputs.protect(path));
        options.pass_pipeline.iter().flat_map(|it| &it.path).for_each(|path| outputs.protect(path));
        options.tasks.profile_use.iter().for_each(|path| outputs.protect(path));
        let plan = options.plans.advise(&mut program, options.target, &mut outputs)?;
        Ok(Self { options, line, outputs, plan, module: Module::from_program(program), rest, is_whole: true })
    }

    /// Runs the user's or the target's pipeline, and reports what it has decided.
    pub fn translate(&mut self, emit: Emit) -> Result<()> {
        let mut settings = Settings { makes_executable: emit == Emit::Exe, ..self.options.settings() };
        if let Some(path) = &self.options.tasks.task_graph {
            self.outputs.write(path, tasks::graphviz(self.module.program(), &settings)?.as_bytes())?;
        }
        // An executable keeps the runtime, so only a report could show what is resolved.
        if emit == Emit::Exe && settings.communication == Communication::Auto && self.options.report.is_none()
        {
            settings.communication = Communication::Runtime;
        }
        let is_translated = is_parallel(self.module.program())
            || self.module.program().has_threads()
            || is_data_parallel(self.module.program());
        let is_hpf = settings.notation == Notation::Hpf;
        if settings.target == Target::Craft && pcc_directives::is_data_parallel(self.module.program(), is_hpf)
        {
            ensure!(
                emit == Emit::Exe,
                "the source has data-parallel directives already; --target=mpi compiles it"
            );
            settings.target = Target::Mpi;
        }
        let runs_target = self.options.pass_pipeline.as_ref().is_none_or(|it| it.includes_default());
        let may_parallelize = settings.target != Target::Serial && runs_target;
        let obstacle = self.obstacle(emit).filter(|_| may_parallelize && !is_translated);
        self.is_whole = obstacle.is_none();
        if obstacle.is_some() || is_translated {
            settings.target = Target::Serial;
        }
        self.run_pipeline(&self.options.pipeline(&settings))?;
        self.options.plans.conclude(self.module.program(), self.plan.as_ref(), &self.outputs)?;

        let format = self.options.report.iter().flatten().map(|path| Format::of(path)).next();
        let generated = if format == Some(Format::Html) { self.preview() } else { Printed::new() };
        let mut report = Report::new(self.module.program(), obstacle);
        if let Some(path) = &self.options.report_profile {
            self.outputs.protect(path);
            report.add_profile(path)?;
        }
        let remarks = if self.options.remarks { report.remarks() } else { Vec::new() };
        error::print(&remarks.into_iter().chain(report.warning()).collect_vec(), self.module.program());
        let Some(destination) = &self.options.report else { return Ok(()) };
        let text = match format.unwrap_or(Format::Text) {
            Format::Text => report.text(),
            Format::Json => report.json()?,
            Format::Html => report.html(&self.options.target.to_string(), &generated),
            Format::Sarif => report.sarif(),
        };
        match destination {
            Some(path) => self.outputs.write(path, text.as_bytes())?,
            None => error::write_stderr(&text),
        }
        Ok(())
    }

    /// The source that would be emitted, leaving the module as it is. A pipeline of the user's may end in a
    /// module that has none; if source is asked for, printing it says why.
    fn preview(&mut self) -> Printed {
        let copy = Module::from_program(self.module.program().clone());
        let module = std::mem::replace(&mut self.module, copy);
        let printed = self.print(false);
        self.module = module;
        printed.unwrap_or_default()
    }

    /// Why the module is not the whole program, as every analysis assumes it to be.
    fn obstacle(&self, emit: Emit) -> Option<Reason> {
        let (code, message, remedy) = if let Some(intrusion) = &self.rest.intrusion {
            ("foreign-object", &intrusion[..], "compile its source with `pcc -c`")
        } else if self.line.has("-shared") {
            ("shared-library", "a shared library is not a whole program", "link it statically")
        } else if self.module.program().main().is_none() && emit != Emit::Mlir {
            ("no-main", "it has no main program", "give pcc all the sources, or compile each with `pcc -c`")
        } else {
            return None;
        };
        Some(Reason {
            code: code.into(),
            message: message.into(),
            remedy: remedy.into(),
            ..Reason::default()
        })
    }

    fn run_pipeline(&mut self, pipeline: &str) -> Result<()> {
        let Translation { verify_each, print_ir_after_all, time_passes, .. } = *self.options;
        progress::stage("Translating", pipeline::steps(pipeline).len());
        let around =
            RunOptions { verify_each, print_ir_after_all, time_passes, announce: Some(progress::step) };
        let outcome = self.module.run(pipeline, &around);
        outcome.map_err(|error| error::in_program(error, self.module.program()))
    }

    pub fn print(&mut self, line_markers: bool) -> Result<Printed> {
        let mut settings = self.options.settings();
        let is_for_threads = matches!(settings.target, Target::Openmp | Target::Hybrid);
        if is_for_threads && !self.is_whole {
            settings.target = Target::Serial;
        }
        // Only the source of an executable has line markers.
        if line_markers && settings.communication == Communication::Auto {
            settings.communication = Communication::Runtime;
        }
        self.run_pipeline(&pipelines::lowering(&settings))?;
        let openmp = (is_for_threads && self.is_whole) || self.module.program().has_threads();
        let mpi = !matches!(self.options.target, Target::Openmp | Target::Serial)
            && backend::may_rename(self.module.program(), &self.rest);
        let options =
            pcc_printer::Options { from_ir: self.options.print == Print::Ir, line_markers, openmp, mpi };
        pcc_printer::print(self.module.program(), &options).map_err(|error| {
            let message = format!("cannot print the program: {error}");
            let may_be_edited = self.line.inputs().any(|input| input.kind == InputKind::Mlir);
            if may_be_edited { anyhow::Error::msg(message) } else { Fault(message).into() }
        })
    }

    /// Replaces a data-parallel program by the MPI program that its source compiles to.
    fn read_back(&mut self) -> Result<()> {
        let printed = self.print(false)?;
        self.module = Module::from_program(backend::reread(self.module.program(), &printed)?);
        self.run_pipeline(&pipelines::pipeline(&Settings { target: Target::Mpi, ..self.options.settings() }))
    }

    /// Returns the path of a temporary executable.
    pub fn build(&mut self) -> Result<PathBuf> {
        if is_data_parallel(self.module.program()) {
            self.read_back()?;
        }
        let printed = self.print(true)?;
        let program = self.module.program();
        let launch = if is_self_contained(program) {
            Launch::Plain
        } else if is_parallel(program) {
            Launch::Parallel
        } else if matches!(self.options.target, Target::Mpi | Target::Hybrid | Target::Craft)
            && !self.line.has("-shared")
        {
            Launch::RootAlone
        } else {
            Launch::Serial
        };
        let shows_warnings = self.line.inputs().any(|input| input.kind != InputKind::Binary);
        backend::build(program, &printed, &self.rest, launch, shows_warnings)
    }

    pub fn build_simulated(&mut self) -> Result<Simulated> {
        let message = "a prediction needs the runtime: leave out --communication=direct";
        ensure!(self.options.communication != Communication::Direct, Usage(message.into()));
        let printed = self.print(true)?;
        let program = self.module.program();
        let is_divided = is_parallel(program) && Report::new(program, None).warning().is_none();
        ensure!(is_divided, "rank 0 runs this program alone, so there is nothing to predict");
        simulation::build(program, &printed, &self.rest)
    }
}

/// Whether a pass has put CRAFT's or HPF's directives into the program.
fn is_data_parallel(program: &Program) -> bool {
    program.any_stmt(&mut |stmt| matches!(stmt.kind, StmtKind::Craft(_)))
}

/// Whether a pass has put communication into the program, lowered or not.
fn is_parallel(program: &Program) -> bool {
    let is_runtime_call = |node: Node| match node {
        Node::Expr(Expr { kind: ExprKind::Call(call), .. }) => {
            matches!(call.callee, Callee::Runtime(name) if !Callee::is_standard(&name))
        }
        _ => false,
    };
    program.any_stmt(&mut |stmt| {
        matches!(stmt.kind, StmtKind::Dist(_) | StmtKind::Mpi(_)) || stmt.any_node(&mut { is_runtime_call })
    })
}

/// Whether a lowered program starts MPI by itself.
fn is_self_contained(program: &Program) -> bool {
    let first = program.main().and_then(|main| main.body.stmts.first());
    let Some(StmtKind::Eval(Expr { kind: ExprKind::Call(call), .. })) = first.map(|it| &it.kind) else {
        return false;
    };
    matches!(call.callee, Callee::Runtime(name) if Callee::is_support(&name))
}
