use super::*;
use crate::PassOption;
use pcc_dialects::ir::{StmtKind, Text};

const WORD: PassOption = PassOption { name: "word", summary: "What to write", values: &["one", "two"] };

const fn pass(name: &'static str, run: fn(&mut Program, &Options) -> Result<(), SourceError>) -> Pass {
    Pass { name, summary: "For tests", options: &[WORD], run }
}

pub static PASSES: [Pass; 4] = [
    pass("test-append", |program, options| {
        if let StmtKind::Inert(text) = &mut program.procs[0].body.stmts[0].kind {
            text.extend(options.get(&WORD).bytes());
        }
        Ok(())
    }),
    pass("test-refuse", |_, _| {
        Err(SourceError { path: "a.c".into(), line: 3, column: 1, message: "no".into() })
    }),
    pass("test-panic", |_, _| panic!("on purpose")),
    pass("test-corrupt", |program, _| {
        program.vars.clear();
        Ok(())
    }),
];

fn module() -> Module {
    let text = br#"
        loop.var @x : i32
        loop.proc @f() {
          loop.inert ""
          loop.assign {
            %x = loop.ref @x
            %0 = loop.int 1 : i32
            %1 = loop.int 1 : i32
            %2 = loop.binary add %0, %1 : i32
            loop.store %2 to %x : i32
          }
        }"#;
    Module::parse(text, "test.mlir").unwrap()
}

fn error_of(pipeline: &str) -> String {
    module()
        .run(pipeline, &RunOptions { verify_each: true, ..RunOptions::default() })
        .unwrap_err()
        .to_string()
}

#[test]
fn own_and_upstream_passes_see_each_others_work() {
    let mut module = module();
    let assignment = module.program().procs[0].body.stmts[1].clone();
    let pipeline = "test-append{word=two},canonicalize,test-append,symbol-dce,test-append,loop.proc(cse)";
    module.run(pipeline, &RunOptions::default()).unwrap();
    assert_eq!(module.to_text().unwrap().matches("loop.int").count(), 1);
    let stmts = &module.program().procs[0].body.stmts;
    assert_eq!(stmts[0].kind, StmtKind::Inert(Text::from("twooneone")));
    assert_eq!(stmts[1], assignment);
}

#[test]
fn a_bad_pipeline_says_what_is_wrong() {
    for (pipeline, cause) in [
        ("nonesuch", "'nonesuch' does not refer to a registered pass"),
        ("test-append{size=1}", "pass 'test-append' has no option 'size'; it takes word"),
        (
            "test-append{word=six}",
            "option 'word' of pass 'test-append' cannot be 'six'; it is one of one, two",
        ),
        ("builtin.module(cse", "expected pass pipeline to be wrapped"),
        ("cse)", "unbalanced parentheses"),
        ("loop.proc(test-append)", "restricted to 'builtin.module'"),
    ] {
        let error = error_of(pipeline);
        assert!(error.starts_with("invalid pass pipeline: ") && error.contains(cause), "{pipeline}: {error}");
    }
}

#[test]
fn a_refusal_stops_the_pipeline() {
    assert_eq!(error_of("test-refuse,test-panic"), "a.c:3:1: no");
}

#[test]
fn invalid_ir_is_blamed_on_its_pass() {
    assert_eq!(
        error_of("test-append,test-corrupt"),
        "pcc made invalid IR: test.mlir:5:11: 'loop.ref' op attribute 'var': @x is not declared (after test-corrupt)"
    );
}

#[test]
#[should_panic(expected = "on purpose")]
fn a_panic_reaches_the_caller() {
    error_of("cse,test-panic");
}
