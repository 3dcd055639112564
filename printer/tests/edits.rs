//! What the printer makes of the edits that passes make.

mod support;

use pcc_dialects::ir::*;
use pcc_printer::Options;
use support::*;

fn guarded(stmt: Stmt) -> Stmt {
    let (location, condition) = (stmt.location, Expr::new(ExprKind::Int(1), Type::LOGICAL));
    Stmt::new(StmtKind::If { condition, then: Block::of(vec![stmt]), otherwise: Block::default() }, location)
}

/// Puts `pcc_before()` and `pcc_after()` around a statement of a block.
fn surround(stmts: &mut Vec<Stmt>, at: usize) {
    let location = stmts[at].location;
    stmts.insert(at + 1, Stmt::new(runtime("pcc_after", vec![]), location));
    stmts.insert(at, Stmt::new(runtime("pcc_before", vec![]), location));
}

/// The right-hand side that a value is printed as.
fn spelled(path: &str, value: impl Fn(&dyn Fn(&str) -> Expr) -> Expr) -> String {
    let file = File::new(path, "open\nclose\n");
    let program = std::cell::RefCell::new(file.program("open", file.block("open", vec![], "close")));
    let var = |name: &str| declare(&mut program.borrow_mut(), name, Type::I32, false);
    let kind = assign(&var("x"), value(&|name| var(name).load()));
    let mut program = program.into_inner();
    body(&mut program).push(Stmt::new(kind, file.location("open")));
    print(&program).lines().nth(1).unwrap().trim().trim_start_matches("x = ").trim_end_matches(';').to_owned()
}

#[test]
fn an_untouched_file_comes_out_byte_for_byte() {
    let text = "\u{feff}void p() {\r\n\ta ; /* é */ b;\r\n}";
    let file = File::new("a.c", text);
    assert_eq!(
        print(&file.program("void p()", file.block("{", vec![file.inert("a ;"), file.inert("b;")], "}"))),
        text
    );
}

#[test]
fn new_code_goes_below_comments_and_above_pragmas() {
    let file = File::new(
        "a.c",
        "void p() {\n  a; // first\n\n  // second\n#ifdef __GNUC__\n#pragma GCC ivdep\n#endif\n  loop; // why\n  // last\n}\n",
    );
    let mut program =
        file.program("void p()", file.block("{", vec![file.inert("a;"), file.inert("loop;")], "}"));
    surround(body(&mut program), 1);
    let expected = "#include <pcc_runtime.h>\nvoid p() {\n  a; // first\n\n  // second\n  pcc_before();\n\
        #ifdef __GNUC__\n#pragma GCC ivdep\n#endif\n  loop; // why\n  pcc_after();\n  // last\n}\n";
    assert_eq!(print(&program), expected);
}

#[test]
fn a_removed_statement_leaves_its_preprocessor_lines() {
    let file = File::new("a.c", "void p() {\n#if 1\n  a;\n#endif\n  b;\n}\n");
    let mut program =
        file.program("void p()", file.block("{", vec![file.inert("a;"), file.inert("b;")], "}"));
    body(&mut program).remove(0);
    assert_eq!(print(&program), "void p() {\n#if 1\n#endif\n  b;\n}\n");
}

#[test]
fn a_wrapped_statement_moves_to_the_right() {
    let file = File::new("a.f90", "subroutine p\r\n   a = 1 + &\r\n      2 ! sum\r\nend\r\n");
    let stmts = vec![file.inert("a = 1 + &\r\n      2")];
    let mut program = file.program("subroutine p", file.block("subroutine p", stmts, "end"));
    let stmt = body(&mut program).remove(0);
    body(&mut program).push(guarded(stmt));
    let expected =
        "subroutine p\r\n   if (.true.) then\r\n      a = 1 + &\r\n         2 ! sum\r\n   end if\r\nend\r\n";
    assert_eq!(print(&program), expected);
}

#[test]
fn a_label_that_is_parted_from_its_statement_gets_a_continue() {
    let file = File::new("a.f", "      SUBROUTINE P\n   10 A = 1; B = 2\n      END\n");
    let stmts = vec![file.stmt("10", StmtKind::Label("10".into())), file.inert("A = 1"), file.inert("B = 2")];
    let mut program = file.program("SUBROUTINE P", file.block("SUBROUTINE P", stmts, "END"));
    surround(body(&mut program), 1);
    let lines = [
        "      SUBROUTINE P",
        "      USE PCC_RUNTIME, ONLY: PCC_AFTER, PCC_BEFORE",
        "   10 CONTINUE",
        "      CALL PCC_BEFORE()",
        "      A = 1",
        "      CALL PCC_AFTER()",
        "      B = 2",
        "      END",
    ];
    assert_eq!(print(&program).lines().collect::<Vec<_>>(), lines);
}

#[test]
fn new_names_avoid_the_users_and_hidden_intrinsics_are_renamed() {
    let file = File::new("a.f90", "subroutine p\n  integer lo, min, pcc_sum\nend\n");
    let mut program = file.program("subroutine p", file.block("pcc_sum", vec![], "end"));
    let [first, second] = [(); 2].map(|()| declare(&mut program, "lo", Type::I64, true));
    declare(&mut program, "unused", Type::I64, true);
    let least = Expr::binary(BinaryOp::Min, second.load(), Expr::new(ExprKind::Int(8), Type::I64));
    let sum = Expr::new(ExprKind::Literal("pcc_sum".into()), Type::I32);
    let kinds = [assign(&first, least), runtime("pcc_put", vec![sum])];
    body(&mut program).extend(kinds.map(|kind| Stmt::new(kind, file.location("end"))));
    let lines = [
        "module pcc_intrinsics_a_f90",
        "intrinsic :: min",
        "end module",
        "subroutine p",
        "  use pcc_runtime, only: pcc_put, pcc_sum_1 => pcc_sum",
        "  use pcc_intrinsics_a_f90, only: intrinsic_min => min",
        "  integer lo, min, pcc_sum",
        "  integer(8) :: lo_1, lo_2",
        "  lo_2 = intrinsic_min(lo_1, 8_8)",
        "  call pcc_put(pcc_sum_1)",
        "end",
    ];
    assert_eq!(print(&program).lines().collect::<Vec<_>>(), lines);
}

#[test]
fn markers_keep_every_line_on_the_users_source() {
    let file = File::new("a.c", "void p() {\n  a;\n  b;\n}\n");
    let mut program =
        file.program("void p()", file.block("{", vec![file.inert("a;"), file.inert("b;")], "}"));
    body(&mut program).insert(1, Stmt::new(StmtKind::Return(None), file.location("a;")));
    let expected = "#line 1 \"a.c\"\nvoid p() {\n  a;\n#line 2 \"a.c\"\n  return;\n  b;\n}\n";
    assert_eq!(print_with(&program, Options { line_markers: true, ..Options::default() }), expected);
}

#[test]
fn a_header_is_inlined_only_once_it_is_edited() {
    let unit = File::new("a.c", "#include \"lib/b.h\"\n#include \"lib/./b.h\"\n");
    let header = File::new("lib/b.h", "#pragma once\n#include \"c.h\"\nvoid p() {\n}\n");
    let mut program = header.program("void p()", header.block("{", vec![], "}"));
    program.files.extend([
        header.source(Some(unit.span("#include \"lib/b.h\""))),
        File::new("lib/c.h", "").source(Some(header.span("#include \"c.h\""))),
        unit.source(None),
    ]);
    assert_eq!(print(&program), "#include \"lib/b.h\"\n#include \"lib/./b.h\"\n");
    body(&mut program).push(Stmt::new(StmtKind::Return(None), header.location("}")));
    assert_eq!(print(&program), "#include \"lib/c.h\"\nvoid p() {\n  return;\n}\n");
}

#[test]
fn parentheses_appear_only_where_they_are_needed() {
    use BinaryOp::*;
    let binary = Expr::binary;
    let difference = |var: &dyn Fn(&str) -> Expr| {
        binary(
            Sub,
            binary(Mul, binary(Add, var("a"), var("b")), Expr::int(-2)),
            binary(Sub, var("c"), var("d")),
        )
    };
    assert_eq!(spelled("a.c", difference), "(a + b) * -2 - (c - d)");
    assert_eq!(spelled("a.f90", difference), "(a + b)*(-2) - (c - d)");
    assert_eq!(spelled("a.f90", |var| binary(Pow, var("a"), binary(Pow, var("b"), var("c")))), "a**b**c");
    assert_eq!(spelled("a.f90", |var| binary(Pow, binary(Pow, var("a"), var("b")), var("c"))), "(a**b)**c");
    assert_eq!(
        spelled("a.c", |var| binary(Add, binary(Max, var("a"), var("b")), var("c"))),
        "(a > b ? a : b) + c"
    );
}

#[test]
fn constants_keep_their_types() {
    let typed = |path, value, ty: Type| spelled(path, |_| Expr::new(ExprKind::Int(value), ty.clone()));
    assert_eq!(typed("a.c", 8, Type::I64), "8L");
    assert_eq!(typed("a.c", -1, Type::Int { bytes: 8, signed: false }), "18446744073709551615UL");
    assert_eq!(typed("a.c", i32::MIN.into(), Type::I32), "-2147483647 - 1");
    assert_eq!(typed("a.f90", i64::MIN, Type::I64), "-9223372036854775807_8 - 1_8");
    let string = |path| spelled(path, |_| Expr::new(ExprKind::Str("it's \"a\\b\"".into()), Type::Unknown));
    assert_eq!(string("a.c"), r#""it's \"a\\b\"""#);
    assert_eq!(string("a.f90"), r#"'it''s "a\b"'"#);
}

#[test]
fn what_cannot_be_printed_is_an_error() {
    let file = File::new("a.c", "void p() {\n}\n");
    let mut program = file.program("void p()", file.block("{", vec![], "}"));
    let message =
        |program: &Program| pcc_printer::print(program, &Options::default()).unwrap_err().to_string();
    body(&mut program).push(Stmt::new(StmtKind::Mpi(Box::new(MpiOp::Barrier)), file.location("}")));
    assert!(message(&program).starts_with("a.c:2:1: cannot print `dist` and `mpi` operations"));
    program.files.clear();
    assert!(message(&program).contains("the IR does not hold the file"));
}
