//! The hash that tells whether a statement is still what its text says.
//!
//! Fingerprints are stored in `.mlir` files, so this spells out what is hashed: the derived `Hash` of names
//! and enums may differ between builds. Locations and what analyses have learnt are left out.

use super::*;
use std::fmt::{self, Write};

pub(super) fn fingerprint(stmt: &Stmt) -> u64 {
    let mut digest = Digest::new();
    stmt.walk_sealed(&mut |stmt| {
        digest.stmt(&stmt.kind);
        stmt.walk_nodes(&mut |node| match node {
            Node::Expr(expr) => digest.expr(expr),
            Node::Place(place) => digest.place(place),
        });
        for block in stmt.blocks() {
            match block.span {
                Some(span) => digest.fact(format_args!("hole {} {} {}", span.start, span.end, block.bare)),
                None => digest.fact(block.stmts.len()),
            }
        }
    });
    digest.0
}

/// A 64-bit FNV-1a hash. Each method takes in one node without its children, which the traversals supply.
struct Digest(u64);

impl Write for Digest {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.bytes(text.as_bytes());
        Ok(())
    }
}

impl Digest {
    fn new() -> Self {
        Self(0xcbf2_9ce4_8422_2325)
    }

    fn bytes(&mut self, bytes: &[u8]) {
        self.0 =
            bytes.iter().fold(self.0, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
    }

    fn fact(&mut self, fact: impl fmt::Display) {
        write!(self, "{fact}\0").expect("hashing cannot fail");
    }

    fn optional(&mut self, fact: Option<impl fmt::Display>) {
        match fact {
            Some(fact) => self.fact(fact),
            None => self.fact(""),
        }
    }

    fn text(&mut self, tag: &str, text: &[u8]) {
        self.fact(format_args!("{tag} {}", text.len()));
        self.bytes(text);
    }

    fn stmt(&mut self, kind: &StmtKind) {
        match kind {
            StmtKind::Assign(assign) => self.assign("assign", assign),
            StmtKind::Eval(_) => self.fact("eval"),
            StmtKind::Declare(all) => {
                all.iter()
                    .for_each(|it| self.fact(format_args!("declare {} {}", it.var, it.value.is_some())));
            }
            StmtKind::For(it) => {
                self.fact(format_args!("for {} {} {}", it.index, it.declares, it.test));
                self.optional(it.name);
            }
            StmtKind::While(it) => {
                self.fact(format_args!("while {} {}", it.condition.is_some(), it.tests_after));
                self.optional(it.name);
            }
            StmtKind::If { .. } => self.fact("if"),
            StmtKind::Switch(it) => it.arms.iter().for_each(|(opening, _)| self.text("case", opening)),
            StmtKind::Scope(it) => {
                self.text("scope", &it.open);
                self.text("end", &it.close);
                self.optional(it.name);
                it.bindings.iter().map(|(var, _)| var).chain(&it.locals).for_each(|var| self.fact(var));
            }
            StmtKind::Group(_) => self.fact("group"),
            StmtKind::Where(arms) => {
                arms.iter().for_each(|(mask, _)| self.fact(format_args!("where {}", mask.is_some())));
            }
            StmtKind::Forall(it) => {
                it.indices.iter().for_each(|(var, _)| self.fact(format_args!("forall {var}")))
            }
            StmtKind::Label(name) => self.fact(format_args!("label {name}")),
            StmtKind::Entry(proc) => self.fact(format_args!("entry {proc}")),
            StmtKind::Jump(jump) => self.jump(jump),
            StmtKind::Return(_) => self.fact("return"),
            StmtKind::Stop { error, .. } => self.fact(format_args!("stop {error}")),
            StmtKind::Io(io) => self.io(io),
            StmtKind::Allocate(it) => self.allocate(it),
            StmtKind::Inert(text) => self.text("inert", text),
            StmtKind::Comment(text) => self.text("comment", text),
            StmtKind::Opaque(it) => self.text("opaque statement", &it.text),
            StmtKind::Craft(_) => self.fact("directive"),
            // No text stands for these.
            StmtKind::Task(_) => self.fact("task"),
            StmtKind::Dist(_) | StmtKind::Mpi(_) | StmtKind::Omp(_) => self.fact("parallel"),
        }
    }

    fn assign(&mut self, tag: &str, assign: &Assign) {
        self.fact(tag);
        self.optional(assign.op);
    }

    fn jump(&mut self, jump: &Jump) {
        let (tag, labels) = match jump {
            Jump::Goto(label) => ("goto", std::slice::from_ref(label)),
            Jump::Break(name) => ("break", name.as_slice()),
            Jump::Continue(name) => ("continue", name.as_slice()),
            Jump::BySign(_, labels) => ("by sign", labels.as_slice()),
            Jump::ByIndex(_, labels) => ("by index", labels.as_slice()),
        };
        self.fact(tag);
        labels.iter().for_each(|label| self.fact(label));
    }

    fn io(&mut self, io: &Io) {
        self.fact(io.verb);
        for (keyword, specifier) in &io.specifiers {
            self.fact(keyword);
            match specifier {
                Specifier::Star => self.fact("*"),
                Specifier::In(_) | Specifier::Out(_) => self.fact("operand"),
                Specifier::Format(name) | Specifier::Jump(name) | Specifier::Namelist(name, _) => {
                    self.fact(name)
                }
            }
        }
        self.io_items(&io.items);
    }

    fn io_items(&mut self, items: &[IoItem]) {
        self.fact(items.len());
        for item in items {
            match item {
                IoItem::Single(_) => self.fact("item"),
                IoItem::Loop { index, items, .. } => {
                    self.fact(index);
                    self.io_items(items);
                }
            }
        }
    }

    fn allocate(&mut self, allocate: &Allocate) {
        self.fact(format_args!("allocate {}", allocate.frees));
        self.optional(allocate.type_spec.as_ref());
        for (_, bounds) in &allocate.objects {
            self.fact(bounds.len());
            bounds.iter().for_each(|(lower, _)| self.fact(lower.is_some()));
        }
        allocate.options.iter().for_each(|(keyword, _)| self.fact(keyword));
    }

    fn expr(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Int(value) => {
                self.fact(value);
                self.scalar(&expr.ty);
            }
            ExprKind::Literal(text) => self.text("literal", text),
            ExprKind::Str(text) => self.text("string", text),
            ExprKind::Named { text, .. } => self.text("named", text),
            ExprKind::Load(_) => self.fact("load"),
            ExprKind::AddressOf(_) => self.fact("address"),
            ExprKind::Procedure(proc, name) => self.fact(format_args!("procedure {proc} {name}")),
            ExprKind::Unary(op, _) => self.fact(op),
            ExprKind::Binary(op, ..) => self.fact(op),
            ExprKind::Select(_) => self.fact("select"),
            ExprKind::Convert { cast, .. } => {
                self.text("convert", cast.as_ref().map_or(&[], |cast| cast.as_slice()));
                self.scalar(&expr.ty);
            }
            ExprKind::Paren(_) => self.fact("paren"),
            ExprKind::Call(call) => {
                match &call.callee {
                    Callee::Direct(proc, name) => self.fact(format_args!("call {proc} {name}")),
                    Callee::Indirect(_) => self.fact("call"),
                    Callee::Runtime(name) => self.fact(format_args!("runtime {name}")),
                }
                self.args(&call.args);
            }
            ExprKind::Intrinsic(call) => {
                self.fact(format_args!("intrinsic {}", call.name));
                self.args(&call.args);
            }
            ExprKind::Inquiry(inquiry, _) => match inquiry {
                Inquiry::Lower(dim) => self.fact(format_args!("lower {dim}")),
                Inquiry::Upper(dim) => self.fact(format_args!("upper {dim}")),
                Inquiry::Extent(dim) => self.fact(format_args!("extent {dim}")),
                Inquiry::Stride(dim) => self.fact(format_args!("stride {dim}")),
                Inquiry::Bytes => self.fact("bytes"),
                Inquiry::Exists => self.fact("exists"),
            },
            ExprKind::Assign { assign, postfix } => {
                self.assign(if *postfix { "postfix" } else { "prefix" }, assign)
            }
            ExprKind::Opaque(it) => self.text("opaque", &it.text),
        }
    }

    fn args(&mut self, args: &[Arg]) {
        self.fact(args.len());
        args.iter().for_each(|arg| self.optional(arg.keyword));
    }

    /// Constants and conversions are spelled by their types; other types follow from the operands.
    fn scalar(&mut self, ty: &Type) {
        match ty.element() {
            Type::Int { bytes, signed } => self.fact(format_args!("int {bytes} {signed}")),
            Type::Logical { bytes } => self.fact(format_args!("logical {bytes}")),
            Type::Real { bytes } => self.fact(format_args!("real {bytes}")),
            Type::Complex { bytes } => self.fact(format_args!("complex {bytes}")),
            _ => self.fact("other"),
        }
    }

    fn place(&mut self, place: &Place) {
        match &place.kind {
            PlaceKind::Var(var) => self.fact(format_args!("var {var}")),
            PlaceKind::Index(_, subscripts) => {
                self.fact(format_args!("index {}", subscripts.len()));
                for subscript in subscripts {
                    match subscript {
                        Subscript::At(_) => self.fact("at"),
                        Subscript::Range { first, last, step } => {
                            [first, last, step].into_iter().for_each(|part| self.fact(part.is_some()));
                        }
                    }
                }
            }
            PlaceKind::Member(_, name) => self.fact(format_args!("member {name}")),
            PlaceKind::Deref(_, index) => self.fact(format_args!("deref {}", index.is_some())),
            PlaceKind::Substring(_, range) => {
                self.fact(format_args!("substring {} {}", range[0].is_some(), range[1].is_some()));
            }
            PlaceKind::Temporary(_) => self.fact("temporary"),
        }
    }
}
