//! The way into MLIR's pass manager, and back out of it.
#![allow(unsafe_code)]

use super::{Error, Module, RunOptions, options, registry};
use crate::Pass;
use melior::Context;
use melior::ir::Location;
use melior::pass::PassManager;
use mlir_sys::*;
use std::any::Any;
use std::cell::Cell;
use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::rc::Rc;
use std::sync::Once;

/// A pass as glue.cpp sees it. The address of `pass` is its identity.
#[repr(C)]
struct PccPass {
    pass: *const c_void,
    name: MlirStringRef,
    summary: MlirStringRef,
    /// Says whether the text between a pass's braces is valid, and if not, complains.
    check_options:
        unsafe extern "C" fn(*const c_void, MlirStringRef, MlirStringCallback, *mut c_void) -> bool,
    /// Says whether the pass succeeded.
    run: unsafe extern "C" fn(*const c_void, MlirStringRef) -> bool,
}

unsafe extern "C" {
    fn pccRegisterPass(entry: PccPass);
    fn pccRegisterUpstreamPasses();
    fn pccWatchUpstreamPasses(manager: MlirPassManager, before: extern "C" fn());
}

/// An MLIR module together with its context.
pub struct OwnedModule {
    // Declared first, so that it is dropped first.
    module: melior::ir::Module<'static>,
    /// Shared with a running pass manager, while the callbacks borrow the rest.
    context: Rc<Context>,
}

impl OwnedModule {
    pub fn empty() -> Self {
        let Ok(empty) = Self::new(|context| {
            Ok::<_, std::convert::Infallible>(melior::ir::Module::new(Location::unknown(context)))
        });
        empty
    }

    pub fn new<E>(make: impl FnOnce(&Context) -> Result<melior::ir::Module<'_>, E>) -> Result<Self, E> {
        let context = Rc::new(pcc_dialects::new_context());
        let raw = std::mem::ManuallyDrop::new(make(&context)?).to_raw();
        // The module is only lent out for as long as `self`, and so the context, is borrowed.
        Ok(Self { module: unsafe { melior::ir::Module::from_raw(raw) }, context })
    }

    pub fn get(&self) -> &melior::ir::Module<'_> {
        &self.module
    }

    pub fn rewrite(&mut self, program: &pcc_dialects::ir::Program) {
        pcc_dialects::rewrite_module(&mut self.module, program);
    }
}

/// One run of a pipeline, which the callbacks find through [`CURRENT`].
struct Run<'a> {
    module: &'a mut Module,
    options: &'a RunOptions,
    /// An error, or a panic that waits until no C++ is on the stack.
    failure: Option<Result<Error, Box<dyn Any + Send>>>,
}

thread_local! {
    /// The context starts no threads, so the callbacks come on the thread that runs the pipeline.
    static CURRENT: Cell<*mut c_void> = const { Cell::new(std::ptr::null_mut()) };
}

pub fn register(pass: &'static Pass) {
    let (name, summary) = (string_ref(pass.name), string_ref(pass.summary));
    let pass = std::ptr::from_ref(pass).cast();
    unsafe { pccRegisterPass(PccPass { pass, name, summary, check_options, run: run_pass }) }
}

/// `pipeline` must be anchored at an operation's name.
pub fn run(module: &mut Module, pipeline: &str, options: &RunOptions) -> Result<(), Error> {
    static REGISTRATION: Once = Once::new();
    REGISTRATION.call_once(|| {
        unsafe { pccRegisterUpstreamPasses() };
        registry::passes().for_each(register);
        #[cfg(test)]
        super::tests::PASSES.iter().for_each(register);
    });

    let context = Rc::clone(&module.ir.context);
    let root = unsafe { mlirModuleGetOperation(module.ir.module.to_raw()) };
    let manager = PassManager::new(&context);
    parse(&manager, pipeline)?;
    instrument(&manager, options);

    let mut run = Run { module, options, failure: None };
    let outer = CURRENT.replace((&raw mut run).cast());
    let outcome = pcc_dialects::catch_diagnostics(&context, || {
        (unsafe { mlirPassManagerRunOnOp(manager.to_raw(), root) }.value != 0).then_some(())
    });
    CURRENT.set(outer);
    match run.failure {
        Some(failure) => Err(failure.unwrap_or_else(|panic| resume_unwind(panic))),
        None => outcome.map_err(|error| Error::Pipeline(error.message)),
    }
}

fn parse(manager: &PassManager<'_>, pipeline: &str) -> Result<(), Error> {
    unsafe extern "C" fn append(piece: MlirStringRef, to: *mut c_void) {
        unsafe { *to.cast::<String>() += &text(piece) }
    }

    let mut complaints = String::new();
    let (root, to) = (manager.as_operation_pass_manager().to_raw(), (&raw mut complaints).cast());
    if unsafe { mlirParsePassPipeline(root, string_ref(pipeline), Some(append), to) }.value != 0 {
        return Ok(());
    }
    // The first line has the cause; MLIR goes on to quote the text and to list what failed in turn.
    let first = complaints.lines().next().unwrap_or_default();
    Err(Error::Pipeline(first.split_once("error: ").map_or(first, |(_, cause)| cause).trim().into()))
}

fn instrument(manager: &PassManager<'_>, options: &RunOptions) {
    let raw = manager.to_raw();
    unsafe {
        pccWatchUpstreamPasses(raw, before_upstream_pass);
        if options.print_ir_after_all {
            let flags = pcc_dialects::printing_flags();
            mlirPassManagerEnableIRPrinting(
                raw,
                false,
                true,
                false,
                false,
                false,
                flags.to_raw(),
                string_ref(""),
            );
        }
        if options.time_passes {
            mlirPassManagerEnableTiming(raw);
        }
    }
}

/// Takes one step of the current run unless it has failed, and says whether all is still well.
fn step(action: impl FnOnce(&mut Module, &RunOptions) -> Result<(), Error>) -> bool {
    let run = unsafe { &mut *CURRENT.get().cast::<Run<'_>>() };
    if run.failure.is_none() {
        let outcome = catch_unwind(AssertUnwindSafe(|| action(run.module, run.options)));
        run.failure = outcome.map(Result::err).transpose();
    }
    run.failure.is_none()
}

unsafe extern "C" fn check_options(
    pass: *const c_void,
    given: MlirStringRef,
    complain: MlirStringCallback,
    complaint: *mut c_void,
) -> bool {
    let checked = unsafe { options::parse(&*pass.cast(), &text(given)) };
    if let (Err(problem), Some(complain)) = (&checked, complain) {
        unsafe { complain(string_ref(&format!("{problem}\n")), complaint) }
    }
    checked.is_ok()
}

unsafe extern "C" fn run_pass(pass: *const c_void, given: MlirStringRef) -> bool {
    let (pass, given) = unsafe { (&*pass.cast::<Pass>(), text(given)) };
    step(|module, run| module.run_pass(pass, &options::parse(pass, &given).map_err(Error::Pipeline)?, run))
}

extern "C" fn before_upstream_pass() {
    step(|module, _| module.lend_to_upstream());
}

fn string_ref(text: &str) -> MlirStringRef {
    MlirStringRef { data: text.as_ptr().cast(), length: text.len() }
}

/// # Safety
/// `string` must be valid.
unsafe fn text(string: MlirStringRef) -> String {
    if string.length == 0 {
        return String::new();
    }
    String::from_utf8_lossy(unsafe { std::slice::from_raw_parts(string.data.cast(), string.length) }).into()
}
