//! Builds small programs by hand, with spans found by searching their text.

use pcc_dialects::ir::*;
use pcc_printer::Options;

pub struct File {
    pub id: FileId,
    text: &'static str,
    language: Language,
}

impl File {
    pub fn new(path: &str, text: &'static str) -> Self {
        let language = match path.rsplit('.').next() {
            Some("f") => Language::FixedFortran,
            Some("f90") => Language::FreeFortran,
            _ => Language::C,
        };
        Self { id: FileId::new(path), text, language }
    }

    pub fn span(&self, part: &str) -> Span {
        let start = self.text.find(part).expect("the part is in the text");
        Span { file: self.id, start: start as u32, end: (start + part.len()) as u32 }
    }

    pub fn location(&self, part: &str) -> Location {
        let line = self.text[..self.span(part).start as usize].matches('\n').count() as u32 + 1;
        Location { file: self.id, line, column: 1 }
    }

    pub fn stmt(&self, text: &str, kind: StmtKind) -> Stmt {
        Stmt { kind, location: self.location(text), origin: Some(self.span(text).into()) }
    }

    pub fn inert(&self, text: &str) -> Stmt {
        self.stmt(text, StmtKind::Inert(text.into()))
    }

    /// The block from the end of `open` to the start of `close`.
    pub fn block(&self, open: &str, stmts: Vec<Stmt>, close: &str) -> Block {
        let span = Span { file: self.id, start: self.span(open).end, end: self.span(close).start };
        Block { span: Some(span), ..Block::of(stmts) }
    }

    pub fn source(&self, included_at: Option<Span>) -> (FileId, SourceFile) {
        let line_length = match self.language {
            Language::C => None,
            Language::FixedFortran => Some(72),
            Language::FreeFortran => Some(132),
        };
        let (id, language, build) = (self.id, self.language, Build { line_length, ..Build::default() });
        (
            id,
            SourceFile {
                id,
                path: id.to_string(),
                language,
                bytes: self.text.into(),
                included_at,
                build,
                directives: Default::default(),
            },
        )
    }

    /// A sealed program of one procedure, which starts with `header`.
    pub fn program(&self, header: &str, body: Block) -> Program {
        let proc = Proc {
            id: ProcId::new("p"),
            name: "p".into(),
            language: self.language,
            flags: ProcFlags::default(),
            host: None,
            params: Vec::new(),
            result: None,
            entries: Vec::new(),
            imports: Table::default(),
            constants: vec![],
            imports_at: self.span(header).end,
            declarations_at: body.span.expect("a body has text").start,
            body,
            location: self.location(header),
        };
        let (files, procs) = (Table::from_iter([self.source(None)]), Table::from_iter([(proc.id, proc)]));
        let mut program = Program { files, procs, ..Program::default() };
        seal(&mut program);
        program
    }
}

pub fn body(program: &mut Program) -> &mut Vec<Stmt> {
    &mut program.procs[0].body.stmts
}

pub fn declare(program: &mut Program, name: &str, ty: Type, generated: bool) -> Place {
    let var = Var {
        id: VarId::new(&format!("p.{name}.{}", program.vars.len())),
        name: name.into(),
        ty,
        storage: Storage::Automatic,
        owner: Some(program.procs[0].id),
        flags: VarFlags { generated, ..VarFlags::default() },
        bounds: Vec::new(),
        initial: None,
        declaration: None,
        location: program.procs[0].location,
    };
    let place = Place::var(&var);
    program.vars.insert(var.id, var);
    place
}

pub fn runtime(name: &str, args: Vec<Expr>) -> StmtKind {
    let args = (0..).zip(args).map(|(position, value)| Arg {
        position,
        keyword: None,
        value: Operand::Value(value),
    });
    let call = Call { callee: Callee::Runtime(name.into()), args: args.collect() };
    StmtKind::Eval(Expr::new(ExprKind::Call(Box::new(call)), Type::Void))
}

pub fn assign(target: &Place, value: Expr) -> StmtKind {
    StmtKind::Assign(Assign { target: target.clone(), op: None, value })
}

pub fn print_with(program: &Program, options: Options) -> String {
    String::from_utf8(pcc_printer::print(program, &options).unwrap().remove(0).1).unwrap()
}

pub fn print(program: &Program) -> String {
    print_with(program, Options::default())
}
