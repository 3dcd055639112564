//! Writes programs in C99.

use super::*;

const PRELUDE: &str = "\
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
static int zero;
";

pub fn source(programs: &[Program]) -> String {
    let mut text = Text::default();
    for program in programs {
        text.line("");
        globals(&mut text, program);
        for procedure in &program.procedures {
            let result = if procedure.result.is_some() { "int" } else { "void" };
            let parameters = if procedure.parameters.is_empty() {
                "void".into()
            } else {
                list(&procedure.parameters, declaration)
            };
            text.line("");
            body(&mut text, format!("static {result} {}({parameters}) {{", procedure.name), procedure);
        }
    }
    text.line("");
    text.open("int main(int argc, char **argv) {");
    text.line("zero = argc - 1;");
    for entry in programs.iter().flat_map(|it| &it.entries) {
        text.line(format!("{entry}();"));
    }
    for main in programs.iter().flat_map(|it| &it.main) {
        body(&mut text, "{".into(), main);
    }
    text.line("return 0;");
    text.close("}");
    text.lines.iter().fold(PRELUDE.into(), |all, (_, depth, line)| all + &"  ".repeat(*depth) + line + "\n")
}

fn globals(text: &mut Text, program: &Program) {
    let locals = program.procedures.iter().chain(&program.main).flat_map(|it| &it.locals);
    for var in program.globals.iter().chain(locals).filter(|it| it.layout == Layout::Records) {
        if var.twin.is_none() {
            text.line(format!(
                "struct {} {{ char tag; {} x; double pad; }};",
                var.record(),
                type_name(var.ty)
            ));
        }
    }
    let (members, others): (Vec<_>, Vec<_>) = program.globals.iter().partition(|it| it.home == Home::Member);
    if let Some(first) = members.first() {
        text.open("static struct {");
        members.iter().for_each(|member| text.line(declaration(member) + ";"));
        text.close(format!("}} {};", block_of(first)));
    }
    others.iter().for_each(|global| text.line(format!("static {};", declaration(global))));
}

fn body(text: &mut Text, opening: String, procedure: &Procedure) {
    text.open(opening);
    for local in &procedure.locals {
        text.line(format!(
            "{}{};",
            if local.home == Home::Saved { "static " } else { "" },
            declaration(local)
        ));
    }
    text.targets.clear();
    block(text, &procedure.body);
    if let Some(result) = &procedure.result {
        text.line(format!("return {};", expr(result)));
    }
    text.close("}");
}

fn type_name(ty: Type) -> &'static str {
    match ty {
        Type::Short => "short",
        Type::Int | Type::Logical => "int",
        Type::Long => "long",
        Type::Size => "size_t",
        Type::Float => "float",
        Type::Double => "double",
    }
}

fn element_type(var: &Var) -> String {
    if var.layout == Layout::Records { format!("struct {}", var.record()) } else { type_name(var.ty).into() }
}

fn declaration(var: &Var) -> String {
    let (ty, name) = (element_type(var), &var.name);
    let sizes = match var.layout {
        Layout::Linearized => vec![var.size()],
        _ => var.dimensions.iter().map(|it| it.size.clone()).collect(),
    };
    match var.home {
        _ if var.has_rows() => format!("{ty} **{name}"),
        Home::Heap | Home::Alias | Home::Dummy if sizes.len() <= 1 => format!("{ty} *{name}"),
        Home::Heap => format!("{ty} (*{name}){}", brackets(&sizes[1..])),
        _ => format!("{ty} {name}{}", brackets(&sizes)),
    }
}

fn brackets(subscripts: &[Expr]) -> String {
    subscripts.iter().map(|it| format!("[{}]", expr(it))).collect()
}

fn block(text: &mut Text, statements: &[Stmt]) {
    statements.iter().for_each(|it| statement(text, it));
}

fn statement(text: &mut Text, stmt: &Stmt) {
    match stmt {
        Stmt::Assign(to, value) => text.line(format!("{} = {};", place(to), expr(value))),
        Stmt::Update(to, op, value) => match spelling(*op) {
            Spelling::Infix(sign) if !matches!(op, Op::And | Op::Or) => {
                text.line(format!("{} {sign}= {};", place(to), expr(value)));
            }
            _ => statement(text, &Stmt::Assign(to.clone(), Expr::Load(to.clone()).apply(*op, value.clone()))),
        },
        Stmt::For(label, header, body) => repeat(text, for_header(*label, header), *label, body),
        Stmt::While(label, condition, body) => {
            repeat(text, format!("while ({}) {{", expr(condition)), *label, body)
        }
        Stmt::If(condition, yes, no) => {
            text.open(format!("if ({}) {{", expr(condition)));
            block(text, yes);
            if !no.is_empty() {
                text.reopen("} else {");
                block(text, no);
            }
            text.close("}");
        }
        Stmt::Switch(selector, arms) => {
            text.open(format!("switch ({}) {{", expr(selector)));
            for (case, arm) in ["case 0:", "case 1: case 2:", "default:"].into_iter().zip(arms) {
                text.reopen(case);
                block(text, arm);
                text.line("break;");
            }
            text.close("}");
        }
        Stmt::Return => text.line("return;"),
        Stmt::Cycle(label) => jump(text, *label, cycle_label(*label), "continue;"),
        Stmt::Exit(label) => jump(text, *label, exit_label(*label), "break;"),
        Stmt::Call(name, arguments) => text.line(format!("{name}({});", list(arguments, expr))),
        Stmt::Print(tag, values) => {
            text.line(format!(
                "printf(\"{tag}:{}\\n\", {});",
                " %d".repeat(values.len()),
                list(values, expr)
            ));
        }
        Stmt::Allocate(var) => allocate(text, var),
        Stmt::Free(var) => {
            match var.layout {
                Layout::Rows => text.line(format!("{} free({}[row]);", for_each_row(var), var.name)),
                Layout::RowsOfBlock => text.line(format!("free({}[0]);", var.name)),
                _ => {}
            }
            text.line(format!("free({});", var.name));
        }
        Stmt::Swap(a, b) => {
            let old = Var::new(Variable { name: "old".into(), ..Variable::clone(a) });
            text.line(format!(
                "{{ {} = {a}; {a} = {b}; {b} = old; }}",
                declaration(&old),
                a = a.name,
                b = b.name
            ));
        }
        Stmt::Point(alias, target) => text.line(format!("{} = &{};", alias.name, place(target))),
        Stmt::Copy { to, from, count, may_overlap } => {
            let (function, source) = match from {
                Some(from) => (if *may_overlap { "memmove" } else { "memcpy" }, format!("&{}", place(from))),
                None => ("memset", "0".into()),
            };
            let size = format!("({}) * sizeof({})", expr(count), type_name(to.var.ty));
            text.line(format!("{function}(&{}, {source}, {size});", place(to)));
        }
        Stmt::Group(inner) | Stmt::Optional(inner) => block(text, inner),
        Stmt::Fixed(inner) => statement(text, inner),
        Stmt::Where(..) | Stmt::Forall { .. } => unreachable!("C has no array syntax"),
    }
}

fn for_header(label: u32, Header { index, first, last, stride, is_downward }: &Header) -> String {
    let (name, sign) = (&index.name, if *is_downward { '-' } else { '+' });
    let start = if index.ty == Type::Int { name.clone() } else { declaration(index) };
    let test = match (is_downward, label.is_multiple_of(2)) {
        (false, true) => format!("< {}", expr(&(last.clone() + 1))),
        (false, false) => format!("<= {}", expr(last)),
        (true, true) => format!("> {}", expr(&(last.clone() + -1))),
        (true, false) => format!(">= {}", expr(last)),
    };
    let step = if stride.constant() == Some(1) {
        format!("{sign}{sign}")
    } else {
        format!(" {sign}= {}", expr(stride))
    };
    format!("for ({start} = {}; {name} {test}; {name}{step}) {{", expr(first))
}

fn repeat(text: &mut Text, opening: String, label: u32, body: &[Stmt]) {
    let land = |text: &mut Text, target| {
        if text.targets.contains(&target) {
            text.line(format!("L{target}:;"));
        }
    };
    text.open(opening);
    text.loops.push(label);
    block(text, body);
    text.loops.pop();
    land(text, cycle_label(label));
    text.close("}");
    land(text, exit_label(label));
}

fn jump(text: &mut Text, label: u32, target: u32, word: &str) {
    let line = text.goto(label, target).map_or(word.into(), |target| format!("goto L{target};"));
    text.line(line);
}

fn for_each_row(var: &Var) -> String {
    format!("for (int row = 0; row < {}; row++)", expr(&var.dimensions[0].size))
}

fn allocate(text: &mut Text, var: &Var) {
    let (name, ty) = (&var.name, element_type(var));
    let malloc = |count: &Expr, ty: &str| format!("malloc(({}) * sizeof({ty}))", expr(count));
    if !var.has_rows() {
        return text.line(format!("{name} = {};", malloc(&var.size(), &ty)));
    }
    let length = &var.dimensions[1].size;
    text.line(format!("{name} = {};", malloc(&var.dimensions[0].size, &format!("{ty} *"))));
    let row = if var.layout == Layout::Rows {
        malloc(length, &ty)
    } else {
        text.line(format!("{name}[0] = {};", malloc(&var.size(), &ty)));
        format!("{name}[0] + row * ({})", expr(length))
    };
    text.line(format!("{} {name}[row] = {row};", for_each_row(var)));
}

fn place(place: &Place) -> String {
    let var = &place.var;
    let prefix = match var.home {
        Home::Member => block_of(var) + ".",
        Home::Dummy if var.rank() == 0 => "*".into(),
        _ => String::new(),
    };
    let field = if var.layout == Layout::Records { ".x" } else { "" };
    format!("{prefix}{}{}{field}", var.name, brackets(&place.written_subscripts()))
}

fn spelling(op: Op) -> Spelling {
    Spelling::Infix(match op {
        Op::RealMod => return Spelling::Function("fmod"),
        Op::Min => return Spelling::Function("MIN"),
        Op::Max => return Spelling::Function("MAX"),
        Op::Add => "+",
        Op::Sub => "-",
        Op::Mul => "*",
        Op::Div => "/",
        Op::Mod => "%",
        Op::BitAnd => "&",
        Op::BitOr => "|",
        Op::BitXor => "^",
        Op::Less => "<",
        Op::AtMost => "<=",
        Op::Greater => ">",
        Op::AtLeast => ">=",
        Op::Equal => "==",
        Op::Unequal => "!=",
        Op::And => "&&",
        Op::Or => "||",
    })
}

fn expr(value: &Expr) -> String {
    match value {
        Expr::Literal(number, ty) => format!("{number}{}", if ty.is_real() { ".0" } else { "" }),
        Expr::HiddenZero => "zero".into(),
        Expr::Load(from) => place(from),
        Expr::Address(table) if table.var.has_rows() && table.subscripts.is_empty() => place(table),
        Expr::Address(start) => format!("&{}", place(start)),
        Expr::Binary(op, operands) => binary(*op, operands, spelling, expr),
        Expr::Convert(ty, inner) if matches!(**inner, Expr::Binary(..)) => {
            format!("({})({})", type_name(*ty), expr(inner))
        }
        Expr::Convert(ty, inner) => format!("({}){}", type_name(*ty), expr(inner)),
        Expr::Select(parts) => format!("({} ? {} : {})", expr(&parts[0]), expr(&parts[1]), expr(&parts[2])),
        Expr::Call(name, arguments) => format!("{name}({})", list(arguments, expr)),
        Expr::Triplet(_) => unreachable!("C has no sections"),
    }
}
