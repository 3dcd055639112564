//! Spells statements in C. Every block gets braces.

mod expr;
pub mod library_names;
pub mod roots;

use crate::names::Names;
use crate::openmp::stubs;
use crate::syntax::{Chain, Piece, Spelling, digits, list};
use crate::text::{is_word, words};
use bstr::ByteSlice;
use expr::{Binding, Speller};
use pcc_dialects::ir::*;

pub fn statement<'a>(names: &Names, stmt: &'a Stmt) -> Spelling<Vec<Piece<'a>>> {
    let c = Speller(names);
    let action = |text| Piece::Action(text, stmt.location);
    let simple = |text: Vec<u8>| vec![action(text![text, ";"])];
    let braced = |header: Vec<u8>, body| {
        vec![action(text![header, " {"]), Piece::Indented(body), Piece::delimiter("}")]
    };
    Ok(match &stmt.kind {
        StmtKind::Assign(_) | StmtKind::Eval(_) | StmtKind::Declare(_) => {
            c.clauses(stmt)?.into_iter().flat_map(simple).collect()
        }
        StmtKind::For(counted) => {
            let hint = counted.facts.vectorizes.then(|| Piece::delimiter("#pragma GCC ivdep"));
            hint.into_iter().chain(braced(c.for_header(counted)?, &counted.body)).collect()
        }
        StmtKind::While(general) => c.general_loop(general, stmt.location)?,
        StmtKind::If { .. } => c.chain(Chain::of(stmt))?,
        StmtKind::Switch(switch) => {
            let arms = switch
                .arms
                .iter()
                .flat_map(|(labels, body)| [Piece::delimiter(labels), Piece::Indented(body)]);
            let header = action(text!["switch (", c.full(&switch.value)?, ") {"]);
            [header].into_iter().chain(arms).chain([Piece::delimiter("}")]).collect()
        }
        StmtKind::Scope(scope) => {
            let locals = Piece::Declarations(declarations(names, Some(scope))?);
            vec![Piece::delimiter("{"), locals, Piece::Indented(&scope.body), Piece::delimiter("}")]
        }
        StmtKind::Omp(op) => crate::openmp::construct(names, op, stmt.location, &|it| c.full(it))?,
        StmtKind::Group(body) => vec![Piece::Level(body)],
        // The empty statement lets a declaration or a closing brace follow.
        StmtKind::Label(name) => vec![Piece::Delimiter(text![name, ":;"])],
        StmtKind::Jump(Jump::Goto(label)) => simple(text!["goto ", label]),
        StmtKind::Jump(Jump::Break(None)) => simple(text!["break"]),
        StmtKind::Jump(Jump::Continue(None)) => simple(text!["continue"]),
        StmtKind::Return(None) => simple(text!["return"]),
        StmtKind::Return(Some(value)) => simple(text!["return ", c.full(value)?]),
        StmtKind::Comment(text) => vec![Piece::Comment(text!["/* ", text.replace("*/", "* /"), " */"])],
        StmtKind::Inert(text) | StmtKind::Opaque(Opaque { text, .. }) => vec![action(text.to_vec())],
        _ => return Err("this statement has no spelling in C".to_owned()),
    })
}

/// The declarations of the generated variables of a scope, or of the function.
pub fn declarations(names: &Names, scope: Option<&Scope>) -> Spelling<Vec<Vec<u8>>> {
    let mut by_type = Table::<_, Vec<_>>::default();
    for (var, name) in names.locals_of(scope)? {
        let (ty, declarator) = generated(&names.declared(var)?.ty, text![name])?;
        by_type.entry(names.vocabulary.library_name(&ty)).or_default().push(Ok(declarator));
    }
    by_type.into_iter().map(|(ty, locals)| Ok(text![ty, " ", list(locals)?, ";"])).collect()
}

/// The specifiers of a generated variable, and its name with the stars and brackets of its type.
fn generated(ty: &Type, name: Vec<u8>) -> Spelling<(String, Vec<u8>)> {
    match (ty, ty.dims()) {
        (Type::Pointer { target, .. }, _) if target.is_array() => generated(target, text!["(*", name, ")"]),
        (Type::Pointer { target, .. }, _) => generated(target, text!["*", name]),
        (_, [Dim { extent: Some(extent), .. }]) => {
            generated(ty.element(), text![name, format!("[{extent}]")])
        }
        _ if *ty == Type::lock() => Ok((stubs::LOCK_TYPE.to_owned(), name)),
        _ => Ok((type_name(ty)?, name)),
    }
}

fn type_name(ty: &Type) -> Spelling<String> {
    let real = |bytes| match bytes {
        4 => Some("float"),
        8 => Some("double"),
        10 => Some("long double"),
        16 => Some("_Float128"),
        _ => None,
    };
    let name = match *ty {
        Type::Logical { bytes: 1 } => Some("_Bool".to_owned()),
        Type::Logical { .. } => Some("int".to_owned()),
        Type::Int { bytes, signed } => {
            let names = [(1, "char"), (2, "short"), (4, "int"), (8, "long"), (16, "__int128")];
            let sign = match (signed, bytes) {
                (false, _) => "unsigned ",
                (true, 1) => "signed ",
                (true, _) => "",
            };
            names.iter().find(|(size, _)| *size == bytes).map(|(_, name)| format!("{sign}{name}"))
        }
        Type::Real { bytes } => real(bytes).map(str::to_owned),
        Type::Complex { bytes } => real(bytes).map(|part| format!("{part} _Complex")),
        _ => None,
    };
    name.ok_or_else(|| "a generated variable must have an arithmetic type of C".to_owned())
}

impl Speller<'_> {
    /// A statement that may also start a `for`, without semicolons. A declaration may take several.
    fn clauses(&self, stmt: &Stmt) -> Spelling<Vec<Vec<u8>>> {
        match &stmt.kind {
            StmtKind::Assign(assign) => Ok(vec![self.assign(assign, is_increment(assign))?.text]),
            StmtKind::Eval(expr) => Ok(vec![self.full(expr)?]),
            StmtKind::Declare(all) => self.declaration(all),
            _ => Ok(Vec::new()),
        }
    }

    /// Variables share a clause where they plainly share their specifiers: `int i = 0, *p`.
    fn declaration(&self, declarators: &[Declarator]) -> Spelling<Vec<Vec<u8>>> {
        let (mut clauses, mut shared) = (Vec::<Vec<u8>>::new(), None);
        for Declarator { var, value } in declarators {
            let text = self.declarator(*var, value.as_ref())?;
            let specifiers = specifiers(&text, self.0.var(*var)?).map(<[u8]>::to_vec);
            match (clauses.last_mut(), &specifiers) {
                (Some(clause), Some(own)) if specifiers == shared => {
                    clause.extend(text![", ", text[own.len()..]])
                }
                _ => clauses.push(text),
            }
            shared = specifiers;
        }
        Ok(clauses)
    }

    fn declarator(&self, id: VarId, value: Option<&Expr>) -> Spelling {
        let var = self.0.declared(id)?;
        let declaration = match &var.declaration {
            _ if var.flags.generated => text![self.0.var(id)?],
            Some(declaration) => declaration.to_vec(),
            None => text![type_name(&var.ty)?, " ", var.name],
        };
        Ok(match value {
            Some(value) => text![declaration, " = ", self.operand(value, Binding::Assignment)?],
            None => declaration,
        })
    }

    fn for_header(&self, counted: &For) -> Spelling {
        let For { index, first, limit, step, .. } = counted;
        let name = self.0.var(*index)?;
        let start = match counted.declares {
            true => self.declarator(*index, Some(first))?,
            false => text![name, " = ", self.operand(first, Binding::Assignment)?],
        };
        let test = match (counted.test, digits(step)) {
            (LoopTest::Lt, _) => " < ",
            (LoopTest::Le, _) | (LoopTest::Counted, Some(1..)) => " <= ",
            (LoopTest::Gt, _) => " > ",
            (LoopTest::Ge, _) | (LoopTest::Counted, Some(_)) => " >= ",
            (LoopTest::Ne, _) => " != ",
            (LoopTest::Counted, None) => return Err("a counted loop needs a constant step in C".to_owned()),
        };
        let advance = match (digits(step), &step.kind) {
            (Some(1), _) => text!["++"],
            (Some(-1), _) => text!["--"],
            (Some(back @ -0x7fff_ffff..-1), _) => text![format!(" -= {}", -back)],
            (_, ExprKind::Unary(UnaryOp::Neg, back)) => {
                text![" -= ", self.operand(back, Binding::Assignment)?]
            }
            _ => text![" += ", self.operand(step, Binding::Assignment)?],
        };
        Ok(text![
            "for (",
            start,
            "; ",
            name,
            test,
            self.operand(limit, Binding::Shift)?,
            "; ",
            name,
            advance,
            ")"
        ])
    }

    fn general_loop<'a>(&self, general: &'a While, location: Location) -> Spelling<Vec<Piece<'a>>> {
        let part = |expr: &Option<Expr>| {
            expr.as_ref().map_or(Ok(Vec::new()), |it| Ok::<_, String>(text![" ", self.full(it)?]))
        };
        let (condition, step) = (part(&general.condition)?, part(&general.step)?);
        let body = Piece::Indented(&general.body);
        if general.tests_after {
            let condition = if condition.is_empty() { b"1" } else { condition.trim_ascii() };
            return Ok(vec![
                Piece::delimiter("do {"),
                body,
                Piece::Action(text!["} while (", condition, ");"], location),
            ]);
        }
        let start = match general.start.stmts.as_slice() {
            [] => Some(Vec::new()),
            [only] => <[_; 1]>::try_from(self.clauses(only)?).ok().map(|[clause]| clause),
            _ => None,
        };
        let header = match start.as_deref().unwrap_or_default() {
            [] if step.is_empty() && !condition.is_empty() => text!["while (", condition.trim_ascii(), ") {"],
            start => text!["for (", start, ";", condition, ";", step, ") {"],
        };
        let mut pieces = vec![Piece::Action(header, location), body, Piece::delimiter("}")];
        // What is more than one clause goes before the loop, in a block that ends its scope.
        if start.is_none() {
            pieces.splice(0..0, [Piece::delimiter("{"), Piece::Level(&general.start)]);
            pieces.push(Piece::delimiter("}"));
        }
        Ok(pieces)
    }

    fn chain<'a>(&self, chain: Chain<'a>) -> Spelling<Vec<Piece<'a>>> {
        let mut pieces = Vec::new();
        for (condition, body, location) in chain.branches {
            let keyword = if pieces.is_empty() { "if (" } else { "} else if (" };
            pieces.extend([
                Piece::Action(text![keyword, self.full(condition)?, ") {"], location),
                Piece::Indented(body),
            ]);
        }
        pieces.extend(
            chain
                .otherwise
                .into_iter()
                .flat_map(|body| [Piece::delimiter("} else {"), Piece::Indented(body)]),
        );
        pieces.push(Piece::delimiter("}"));
        Ok(pieces)
    }
}

/// What a declaration has before its name and stars, if that is only words.
fn specifiers(declaration: &[u8], name: Name) -> Option<&[u8]> {
    let (at, _) = words(declaration).find(|&(_, word)| word == name.as_bytes())?;
    let specifiers = declaration[..at].trim_end_with(|c| c == '*');
    let is_plain = specifiers.iter().all(|&byte| is_word(byte) || byte == b' ');
    (is_plain && specifiers.ends_with(b" ") && !specifiers.contains_str("__auto_type")).then_some(specifiers)
}

fn is_increment(assign: &Assign) -> bool {
    let ty = &assign.target.ty;
    matches!(assign.op, Some(BinaryOp::Add | BinaryOp::Sub))
        && digits(&assign.value) == Some(1)
        && (ty.is_integer() || ty.is_pointer())
}
