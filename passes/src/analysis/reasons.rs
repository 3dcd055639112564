//! Why code stays serial: each reason with its stable code, its message and its remedy.

use pcc_dialects::ir::{DependenceKind, Location, Name, ProcId, Reason};

/// How the names begin of routines whose effects no table can describe.
const DIVERTING: [&str; 9] =
    ["setjmp", "sigsetjmp", "longjmp", "siglongjmp", "signal", "sigaction", "fork", "pthread_", "thrd_"];

/// The remedy where the user has nothing to mend.
pub const NO_REMEDY: &str = "none is needed";

/// Of a remedy that ends by offering a directive, the advice before that, and the directive: `pcc private(t)`.
pub fn split_remedy(remedy: &str) -> Option<(&str, &str)> {
    let (before, directive) = remedy.strip_suffix('`')?.rsplit_once(", add the directive `")?;
    Some((before.rsplit_once("; ")?.0, directive))
}

#[derive(Clone, Debug, strum::IntoStaticStr, strum::VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Why {
    KeptSerial,
    FalseDirective(String),
    NotShared,
    NotInCraft(String),
    UncountedLoop,
    EarlyExit,
    TooComplex,
    InputOutput,
    HiddenState(ProcId),
    EndsProgram,
    UnknownCall(ProcId),
    WorldCall(ProcId),
    Volatile(Name),
    MayBeConstant(Name),
    Unmodelled,
    CarriedDependence(Name, DependenceKind),
    CarriedScalar(Name),
    ConditionalLastValue(Name),
    UnknownSubscript(Name),
    MayAlias(Name, Name),
    ReadsErrno,
    StrictReduction(Name),
    WritesPointers(Name),
    NotNameable(Name),
    NotEditable,
    TooSmall,
    InsidePartition,
    OtherLevel,
    OnOwner,
    FineGrained,
    NeverRuns,
    NothingToDivide,
    AddressAsNumber,
    UnmodelledIo,
    CallsMpi(ProcId),
    PinnedTask(String),
    TasksDoNotPay,
    NotPrivate(Name),
    PerThread(Name),
    Untestable(Name),
    NoPipeline,
    NotThreadSafe(Name),
    LargeFrame(Name),
    ThreadState(ProcId),
}

impl Why {
    pub fn at(self, at: Location) -> Reason {
        let directive = self.directive();
        let mut reason = self.certain_at(at);
        if let Some((case, directive)) = directive {
            reason.remedy += &format!("; {case}, add the directive `pcc {directive}`");
        }
        reason
    }

    /// For an obstacle that is plain to see, so that the remedy offers no directive to deny it.
    pub fn certain_at(self, at: Location) -> Reason {
        let (message, remedy) = self.explain();
        let variable = self.variable().map(|name| name.to_string());
        Reason { code: <&str>::from(self).into(), variable, at: Some(at), message, remedy: remedy.into() }
    }

    /// The directive that lifts this obstacle, and when it is true.
    fn directive(&self) -> Option<(&'static str, String)> {
        // A directive names a variable, and not one of its members.
        let whole = |name: &Name| name.split('.').next().unwrap_or_default().to_owned();
        let apart = "if no two iterations really share an element";
        Some(match self {
            Self::CarriedDependence(name, _) | Self::UnknownSubscript(name) => {
                (apart, format!("independent({})", whole(name)))
            }
            Self::TooComplex => (apart, "independent".into()),
            Self::MayAlias(..) => ("if they are never the same", "independent".into()),
            Self::CarriedScalar(name) => {
                ("if each iteration does set it first", format!("private({})", whole(name)))
            }
            Self::ConditionalLastValue(name) => {
                ("if its value is not used", format!("private({})", whole(name)))
            }
            Self::UnknownCall(proc) if !diverts(proc) => {
                ("if it only reads its arguments", format!("effects {}(read)", proc.0.trim_end_matches('_')))
            }
            Self::TooSmall | Self::FineGrained => ("for this loop alone", "divide".into()),
            _ => return None,
        })
    }

    fn variable(&self) -> Option<Name> {
        match self {
            Self::Volatile(name)
            | Self::MayBeConstant(name)
            | Self::CarriedDependence(name, _)
            | Self::CarriedScalar(name)
            | Self::ConditionalLastValue(name)
            | Self::UnknownSubscript(name)
            | Self::MayAlias(name, _)
            | Self::StrictReduction(name)
            | Self::WritesPointers(name)
            | Self::NotPrivate(name)
            | Self::PerThread(name)
            | Self::Untestable(name)
            | Self::NotNameable(name) => Some(*name),
            _ => None,
        }
    }

    fn explain(&self) -> (String, &'static str) {
        let called = |proc: &ProcId| proc.0.trim_start_matches("intrinsic.").to_owned();
        match self {
            Self::KeptSerial => ("a directive keeps it serial".into(), "remove the directive"),
            Self::FalseDirective(evidence) => {
                (format!("the directive is false: {evidence}"), "remove the directive, or change the loop")
            }
            Self::NotInCraft(why) => {
                (format!("data-parallel Fortran cannot share it: {why}"), "use --target=mpi")
            }
            Self::NotShared => (
                "the program's DOSHARED directives, or its plan, leave it out".into(),
                "put it in the plan, or put DOSHARED before it",
            ),
            Self::UncountedLoop => (
                "the number of iterations is not known when the loop starts".into(),
                "write it as a counted loop whose body changes neither the index nor the bounds",
            ),
            Self::TooComplex => (
                "the loop's subscripts and bounds take more work to compare than the analysis budget allows"
                    .into(),
                "split the loop, or give its arrays real dimensions with simpler subscripts",
            ),
            Self::EarlyExit => (
                "a jump leaves the loop before its last iteration".into(),
                "let every iteration run, and record the event in a flag or a minimum",
            ),
            Self::InputOutput => (
                "input or output must happen in iteration order".into(),
                "store the values in an array, and read or write it in a loop of its own",
            ),
            Self::HiddenState(proc) => (
                format!("`{}` keeps state from one call to the next", called(proc)),
                "make the calls in a loop of their own, or compute each iteration's value from its index",
            ),
            Self::EndsProgram => (
                "the program may end inside the loop".into(),
                "record the error in a flag, and stop after the loop",
            ),
            Self::UnknownCall(proc) if diverts(proc) => (
                format!("`{}` runs code at times that pcc cannot follow", called(proc)),
                "leave it out of the build that pcc parallelizes, for example under `#ifdef`",
            ),
            Self::UnknownCall(proc) => (
                format!("`{}` has no source, and its effects are not known", called(proc)),
                "give pcc its source, or describe it in a file for --effects",
            ),
            Self::WorldCall(proc) => (
                format!("`{}` must run once, and pcc cannot share what it learns", called(proc)),
                "give pcc its source, so that the runtime sees the calls that it makes",
            ),
            Self::Volatile(name) => (
                format!("`{name}` is volatile, so its accesses keep their order"),
                "use a plain copy of it inside the loop",
            ),
            Self::MayBeConstant(name) => (
                format!("it may write `{name}`, for which some call passes a constant"),
                "pass a variable in every call",
            ),
            Self::Unmodelled => {
                ("code that pcc does not model may jump".into(), "move that statement out of the loop")
            }
            Self::CarriedDependence(name, kind) => match kind {
                DependenceKind::Flow => (
                    format!("an iteration may read an element of `{name}` that an earlier one wrote"),
                    "if the old values are meant, read them from a copy; a true recurrence must stay in order",
                ),
                DependenceKind::Anti => (
                    format!("an iteration may overwrite an element of `{name}` that an earlier one read"),
                    "write the results to a second array",
                ),
                DependenceKind::Output => (
                    format!("several iterations may write the same element of `{name}`"),
                    "give each iteration its own elements, or write each update as `x = x + ...`",
                ),
            },
            Self::CarriedScalar(name) => (
                format!("`{name}` carries its value from one iteration to the next"),
                "compute it from the index, set it before its first use, or use it only as in `s = s + ...`",
            ),
            Self::ConditionalLastValue(name) => (
                format!("only some iterations set `{name}`, and it is read after the loop"),
                "use another variable after the loop, or set it in every iteration",
            ),
            Self::UnknownSubscript(name) => (
                format!("it is not known which part of `{name}` each iteration writes"),
                "write it through subscripts that are linear in the loop's index",
            ),
            Self::MayAlias(name, other) => (
                format!("`{name}` and `{other}` may be the same storage, in a way that cannot be tested"),
                "accumulate in a local variable, and reach each array through one pointer that the loop leaves alone",
            ),
            Self::ReadsErrno => (
                "a library call here may set `errno`, which the program goes on to read".into(),
                "test the results themselves, with `isnan` or `isinf`",
            ),
            Self::StrictReduction(name) => (
                format!("dividing it would change the rounding of `{name}`"),
                "allow that with --fp-model=reassociate",
            ),
            Self::WritesPointers(name) => (
                format!(
                    "it stores pointers in `{name}`, or frees storage, and addresses differ between ranks"
                ),
                "allocate in a loop of its own, and compute in another",
            ),
            Self::NotNameable(name) => (
                format!("the part of `{name}` that it writes cannot be described in this procedure"),
                "make the array and its bounds visible here, and subscript it by the loop's index",
            ),
            Self::NotEditable => (
                "no statement can be added to this procedure".into(),
                "drop PURE, ELEMENTAL or a bare `inline`, or move the loop to the caller",
            ),
            Self::TooSmall => (
                "it has too little work to pay for dividing it".into(),
                "divide it anyway with --parallelize=always",
            ),
            Self::InsidePartition => ("it runs inside a loop that is divided".into(), NO_REMEDY),
            Self::OtherLevel => ("another level of the nest suits the distribution better".into(), NO_REMEDY),
            Self::OnOwner => {
                ("it works on one plane, so the rank that holds that plane runs it".into(), NO_REMEDY)
            }
            Self::FineGrained => (
                "it does little each time, and starts again and again inside other loops".into(),
                "make an outer loop parallel, or divide it anyway with --parallelize=always",
            ),
            Self::NothingToDivide => {
                ("no loop is worth dividing".into(), "see --report for what keeps each loop serial")
            }
            Self::NeverRuns => ("nothing calls this procedure".into(), "give pcc the whole program"),
            Self::AddressAsNumber => (
                "an address is used as a number, and addresses differ between ranks".into(),
                "subtract pointers instead, or align with `aligned_alloc`",
            ),
            Self::UnmodelledIo => (
                "this statement both uses a file and has other effects, which pcc cannot separate".into(),
                "assign function results to variables before the statement",
            ),
            Self::PinnedTask(cause) => (
                format!("it cannot run beside other statements: {cause}"),
                "keep input, output, allocation and error exits in statements of their own",
            ),
            Self::TasksDoNotPay => (
                "independent statements start here, but would not be faster as tasks".into(),
                "measure them with --profile-generate, or run them apart anyway with --tasks=always",
            ),
            Self::NotPrivate(name) => (
                format!("each thread needs its own `{name}`, and no clause or copy can give it one"),
                "make it a local of this procedure, with a declared size, and pass it to callees as an argument",
            ),
            Self::PerThread(name) => (
                format!("each thread has its own `{name}` for the sake of another loop, and this one shares it"),
                "keep scratch arrays in a COMMON block of their own, or pass them as arguments",
            ),
            Self::Untestable(name) => (
                format!("the rows of `{name}` may overlap, and no test before the loop can tell"),
                "give the array real dimensions, and bounds that are known where the loop starts",
            ),
            Self::NoPipeline => (
                "a pipeline needs a rectangular nest that passes no scalar from one inner iteration to the next".into(),
                "make the inner loop the whole body of this one",
            ),
            Self::NotThreadSafe(name) => (
                format!("`{name}` communicates, gets a string of varying length, or saves all its locals and has array operations, which only one thread may do"),
                "make those calls outside the loop, or name the saved variables",
            ),
            Self::LargeFrame(name) => (
                format!("the local arrays of `{name}` may not fit on a thread's stack"),
                "allocate them on the heap",
            ),
            Self::ThreadState(proc) => (
                format!("`{}` would not affect the threads that pcc starts as it does the program", called(proc)),
                "leave it out of the build that pcc parallelizes, or use --target=mpi",
            ),
            Self::CallsMpi(proc) => (
                format!("the program already calls `{}`", called(proc)),
                "give pcc the serial version of the program",
            ),
        }
    }
}

fn diverts(proc: &ProcId) -> bool {
    DIVERTING.iter().any(|it| proc.0.trim_start_matches('_').starts_with(it))
}
