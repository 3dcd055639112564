//! Spells statements in Fortran, in lower case and on one line each. Every DO is a block with END DO.

pub mod craft;
mod expr;
mod io;
mod specification;

pub use specification::{declarations, imports, intrinsics_module};

use crate::names::{Names, reached_by};
use crate::syntax::{Chain, Piece, Spelling, digits, list};
use bstr::ByteSlice;
use expr::Speller;
use pcc_dialects::ir::*;

pub fn statement<'a>(names: &Names, stmt: &'a Stmt) -> Spelling<Vec<Piece<'a>>> {
    let fortran = Speller(names);
    let action = |text| Piece::Action(text, stmt.location);
    let construct = |name: Option<Name>, header: Vec<u8>, body, keyword| {
        let (label, echo) = name.map(|name| (text![name, ": "], text![" ", name])).unwrap_or_default();
        vec![
            action(text![label, header]),
            Piece::Indented(body),
            Piece::Delimiter(text!["end ", keyword, echo]),
        ]
    };
    let lines = |text: &[u8]| text.lines().map(|line| action(line.trim_ascii().to_vec())).collect::<Vec<_>>();
    Ok(match &stmt.kind {
        StmtKind::For(it) if it.test == LoopTest::Counted => {
            let header = text![
                "do ",
                names.var(it.index)?,
                " = ",
                fortran.range([&it.first, &it.limit, &it.step], ", ")?
            ];
            let hint = it.facts.vectorizes.then(|| Piece::Comment(text!["!GCC$ ivdep"]));
            hint.into_iter().chain(construct(it.name, header, &it.body, "do")).collect()
        }
        StmtKind::While(it) if it.start.stmts.is_empty() && it.step.is_none() && !it.tests_after => {
            let header = match &it.condition {
                Some(condition) => text!["do while (", fortran.full(condition)?, ")"],
                None => text!["do"],
            };
            construct(it.name, header, &it.body, "do")
        }
        StmtKind::If { .. } => fortran.chain(Chain::of(stmt))?,
        StmtKind::Switch(it) => {
            let header = action(text!["select case (", fortran.full(&it.value)?, ")"]);
            let arms =
                it.arms.iter().flat_map(|(case, body)| [Piece::delimiter(case), Piece::Indented(body)]);
            [header].into_iter().chain(arms).chain([Piece::delimiter("end select")]).collect()
        }
        StmtKind::Scope(it) if !it.open.is_empty() => {
            lines(&it.open).into_iter().chain([Piece::Indented(&it.body)]).chain(lines(&it.close)).collect()
        }
        StmtKind::Scope(it) if it.bindings.is_empty() => {
            let mut pieces = construct(it.name, text!["block"], &it.body, "block");
            pieces.insert(1, Piece::Declarations(declarations(names, Some(it))?));
            pieces
        }
        StmtKind::Scope(it) => {
            let binding = |(var, selector): &(VarId, Operand)| {
                Ok(text![names.var(*var)?, " => ", fortran.actual(selector)?])
            };
            construct(
                it.name,
                text!["associate (", list(it.bindings.iter().map(binding))?, ")"],
                &it.body,
                "associate",
            )
        }
        StmtKind::Craft(op) => craft::statement(&fortran, op)?,
        StmtKind::Omp(op) => crate::openmp::construct(names, op, stmt.location, &|it| fortran.full(it))?,
        StmtKind::Group(body) => vec![Piece::Level(body)],
        StmtKind::Where(arms) => {
            let mut pieces = Vec::new();
            for (mask, body) in arms {
                let keyword = if pieces.is_empty() { "where" } else { "elsewhere" };
                let mask = mask.as_ref().map(|mask| fortran.full(mask)).transpose()?;
                let mask = mask.map(|mask| text![" (", mask, ")"]).unwrap_or_default();
                pieces.extend([action(text![keyword, mask]), Piece::Indented(body)]);
            }
            pieces.push(Piece::delimiter("end where"));
            pieces
        }
        StmtKind::Forall(it) => {
            let index = |(var, range): &(VarId, [Expr; 3])| {
                Ok(text![names.var(*var)?, " = ", fortran.range(range.each_ref(), ":")?])
            };
            let control = it.indices.iter().map(index).chain(it.mask.iter().map(|mask| fortran.full(mask)));
            construct(None, text!["forall (", list(control)?, ")"], &it.body, "forall")
        }
        StmtKind::Label(label) => vec![Piece::Delimiter(text![label, " continue"])],
        StmtKind::Inert(text) => lines(text),
        StmtKind::Comment(text) => text.lines().map(|line| Piece::Comment(text!["! ", line])).collect(),
        StmtKind::Opaque(it) => lines(&names.respelled(&it.text, reached_by(it))?),
        kind => vec![action(fortran.action(kind)?.ok_or("this statement has no spelling in Fortran")?)],
    })
}

impl Speller<'_> {
    /// A statement that a logical IF could hold; `None` for any other.
    fn action(&self, kind: &StmtKind) -> Spelling<Option<Vec<u8>>> {
        let with = |keyword: &str, value: &Option<Expr>| match value {
            Some(value) => Ok::<_, String>(text![keyword, " ", self.full(value)?]),
            None => Ok(text![keyword]),
        };
        Ok(Some(match kind {
            StmtKind::Assign(assign) => self.assign(assign)?,
            StmtKind::Eval(call) => text!["call ", self.full(call)?],
            StmtKind::Jump(jump) => self.jump(jump)?,
            StmtKind::Return(value) => with("return", value)?,
            StmtKind::Stop { code, error } => with(if *error { "error stop" } else { "stop" }, code)?,
            StmtKind::Io(io) => self.io(io)?,
            StmtKind::Allocate(allocate) => self.allocate(allocate)?,
            _ => return Ok(None),
        }))
    }

    /// A first value, a last value and a step, which is left out if it is 1.
    fn range(&self, [first, last, step]: [&Expr; 3], separator: &str) -> Spelling {
        let bounds = text![self.full(first)?, separator, self.full(last)?];
        Ok(if digits(step) == Some(1) { bounds } else { text![bounds, separator, self.full(step)?] })
    }

    fn assign(&self, Assign { target, op, value }: &Assign) -> Spelling {
        let points =
            matches!(target.ty, Type::Pointer { kind: PointerKind::Associated, .. } | Type::Procedure);
        let value = match op {
            Some(op) => self.full(&Expr::binary(*op, target.clone().load(), value.clone()))?,
            None => self.full(value)?,
        };
        Ok(text![self.place(target)?, if points { " => " } else { " = " }, value])
    }

    fn jump(&self, jump: &Jump) -> Spelling {
        let labels = |labels: &[Name]| list(labels.iter().map(|label| Ok(text![label])));
        let named = |keyword: &str, name: &Option<Name>| {
            name.map_or(text![keyword], |name| text![keyword, " ", name])
        };
        Ok(match jump {
            Jump::Goto(label) => text!["go to ", label],
            Jump::Break(name) => named("exit", name),
            Jump::Continue(name) => named("cycle", name),
            Jump::BySign(value, targets) => text!["if (", self.full(value)?, ") ", labels(targets)?],
            Jump::ByIndex(value, targets) => text!["go to (", labels(targets)?, "), ", self.full(value)?],
        })
    }

    fn allocate(&self, allocate: &Allocate) -> Spelling {
        let bound = |(lower, upper): &(Option<Expr>, Expr)| match lower {
            Some(lower) => Ok(text![self.full(lower)?, ":", self.full(upper)?]),
            None => self.full(upper),
        };
        let objects = allocate.objects.iter().map(|(object, bounds)| match bounds.as_slice() {
            [] => self.place(object),
            _ => Ok(text![self.place(object)?, "(", list(bounds.iter().map(bound))?, ")"]),
        });
        let options =
            allocate.options.iter().map(|(keyword, value)| Ok(text![keyword, "=", self.actual(value)?]));
        let keyword = if allocate.frees { "deallocate (" } else { "allocate (" };
        let type_spec = allocate.type_spec.as_ref().map(|ty| text![ty, " :: "]).unwrap_or_default();
        Ok(text![keyword, type_spec, list(objects.chain(options))?, ")"])
    }

    fn chain<'a>(&self, chain: Chain<'a>) -> Spelling<Vec<Piece<'a>>> {
        if let ([(condition, then, location)], None) = (chain.branches.as_slice(), chain.otherwise)
            && let [only] = then.stmts.as_slice()
            && (then.bare || (then.span.is_none() && only.origin.is_none()))
            && let Some(action) = self.action(&only.kind)?
        {
            return Ok(vec![Piece::Action(text!["if (", self.full(condition)?, ") ", action], *location)]);
        }
        let mut pieces = Vec::new();
        for (condition, body, location) in chain.branches {
            let keyword = if pieces.is_empty() { "if (" } else { "else if (" };
            pieces.extend([
                Piece::Action(text![keyword, self.full(condition)?, ") then"], location),
                Piece::Indented(body),
            ]);
        }
        pieces.extend(
            chain.otherwise.into_iter().flat_map(|body| [Piece::delimiter("else"), Piece::Indented(body)]),
        );
        pieces.push(Piece::delimiter("end if"));
        Ok(pieces)
    }
}
