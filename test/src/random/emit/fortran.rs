//! Writes programs in free-form Fortran with a module each, or in fixed form with COMMON blocks.

use super::*;

struct Writer {
    text: Text,
    is_fixed: bool,
}

pub fn source(programs: &[Program], is_fixed: bool) -> String {
    let mut writer = Writer { text: Text::default(), is_fixed };
    programs.iter().for_each(|program| writer.program(program));
    writer.main(programs);
    let wrap = if is_fixed { fixed_lines } else { free_lines };
    writer.text.lines.iter().map(|(label, depth, line)| wrap(*label, *depth, line)).collect()
}

/// Cuts at column 72, even within a word.
fn fixed_lines(label: Option<u32>, depth: usize, line: &str) -> String {
    let line = " ".repeat(depth) + line;
    let pieces: Vec<_> = line.as_bytes().chunks(66).map(String::from_utf8_lossy).collect();
    format!("{:>5} {}\n", label.map(|it| it.to_string()).unwrap_or_default(), pieces.join("\n     &"))
}

fn free_lines(label: Option<u32>, depth: usize, line: &str) -> String {
    let line = "  ".repeat(depth) + &label.map(|it| format!("{it} ")).unwrap_or_default() + line;
    line.as_bytes().chunks(120).map(String::from_utf8_lossy).collect::<Vec<_>>().join("&\n&") + "\n"
}

impl Writer {
    fn program(&mut self, program: &Program) {
        if !self.is_fixed {
            self.module_header(program);
        }
        for (position, procedure) in program.procedures.iter().enumerate() {
            let kind = if procedure.result.is_some() { "function" } else { "subroutine" };
            let prefix = if procedure.result.is_some() { "integer " } else { "" };
            let parameters = list(&procedure.parameters, |it| it.name.clone());
            self.text.open(format!("{prefix}{kind} {}({parameters})", procedure.name));
            self.specification(program, &program.procedures[..position], procedure);
            self.block(&procedure.body);
            if let Some(result) = &procedure.result {
                self.text.line(format!("{} = {}", procedure.name, self.expr(result)));
            }
            self.text.close(if self.is_fixed { "end".into() } else { format!("end {kind}") });
        }
        if !self.is_fixed {
            self.text.close("end module");
        }
    }

    fn main(&mut self, programs: &[Program]) {
        self.text.open("program random");
        for program in programs.iter().filter(|_| !self.is_fixed) {
            self.text.line(format!("use data{}", program.suffix));
        }
        let own = programs.iter().find_map(|program| Some((program, program.main.as_ref()?)));
        if let Some((program, main)) = own {
            self.specification(program, &program.procedures, main);
        }
        for entry in programs.iter().flat_map(|it| &it.entries) {
            self.text.line(format!("call {entry}"));
        }
        own.iter().for_each(|(_, main)| self.block(&main.body));
        self.text.close("end");
    }

    fn module_header(&mut self, program: &Program) {
        self.text.open(format!("module data{}", program.suffix));
        self.text.line("implicit none");
        let locals = program.procedures.iter().chain(&program.main).flat_map(|it| &it.locals);
        for var in program.globals.iter().chain(locals).filter(|it| it.twin.is_none()) {
            let components = match var.layout {
                Layout::Records => format!("character :: tag; {} :: x; real(8) :: pad", type_name(var.ty)),
                Layout::Rows => format!("{}, allocatable :: x(:)", type_name(var.ty)),
                _ => continue,
            };
            self.text.line(format!("type {}; {components}; end type", var.record()));
        }
        let (members, others): (Vec<_>, Vec<_>) =
            program.globals.iter().partition(|it| it.home == Home::Member);
        if let Some(block) = members.first().map(|it| block_of(it)) {
            self.text.open(format!("type type_{block}"));
            members.iter().for_each(|member| self.declare(member));
            self.text.close("end type");
            let target = if members.iter().any(|it| it.is_target) { ", target" } else { "" };
            self.text.line(format!("type(type_{block}){target} :: {block}"));
        }
        others.iter().for_each(|global| self.declare(global));
        self.text.reopen("contains");
    }

    fn specification(&mut self, program: &Program, callees: &[Procedure], procedure: &Procedure) {
        self.text.targets.clear();
        if self.is_fixed {
            self.text.line("implicit none");
            // The widest come first: where a block needs padding, an EQUIVALENCE changes gfortran's layout of it.
            let mut globals: Vec<_> = program.globals.iter().collect();
            globals.sort_by_key(|it| (it.ty == Type::Short, !matches!(it.ty, Type::Long | Type::Double)));
            for global in globals {
                self.declare(global);
                let block =
                    if global.home == Home::Member { block_of(global) } else { format!("c{}", global.name) };
                self.text.line(format!("common /{block}/ {}", global.name));
            }
            for function in callees.iter().filter(|it| it.result.is_some()) {
                self.text.line(format!("integer {}", function.name));
            }
        }
        // The index of the loops that allocate rows.
        self.text.line("integer i0");
        procedure.parameters.iter().chain(&procedure.locals).for_each(|var| self.declare(var));
        for (alias, start) in &procedure.equivalences {
            self.text.line(format!("equivalence ({}, {})", alias.name, self.place(start)));
        }
    }

    fn declare(&mut self, var: &Var) {
        let (name, bounds) = (&var.name, self.bounds(var));
        let shape = match var.home {
            _ if bounds.is_empty() => String::new(),
            Home::Heap | Home::Alias if !self.is_fixed => format!("({})", list(&bounds, |_| ":".into())),
            Home::AssumedShape => {
                format!("({})", list(var.dimensions.iter().rev(), |it| format!("{}:", it.lower)))
            }
            _ => format!("({})", bounds.join(", ")),
        };
        if self.is_fixed {
            self.text.line(format!("{} {name}{shape}", type_name(var.ty)));
            if var.home == Home::Saved {
                self.text.line(format!("save {name}"));
            }
            return;
        }
        let attribute = match var.home {
            Home::Saved => ", save",
            Home::Heap => ", allocatable",
            Home::Alias => ", pointer",
            _ => "",
        };
        let target = if var.is_target && var.home != Home::Member { ", target" } else { "" };
        let ty = match var.layout {
            Layout::Records | Layout::Rows => format!("type({})", var.record()),
            _ => type_name(var.ty).into(),
        };
        self.text.line(format!("{ty}{attribute}{target} :: {name}{shape}"));
    }

    /// The bounds of the variable's own dimensions, which for a table of rows is the first.
    fn bounds(&self, var: &Var) -> Vec<String> {
        match var.layout {
            Layout::Linearized => vec![format!("0:{}", self.expr(&(var.size() + -1)))],
            Layout::Rows => vec![self.range(&var.dimensions[0])],
            _ => var.dimensions.iter().rev().map(|it| self.range(it)).collect(),
        }
    }

    fn range(&self, dimension: &Dimension) -> String {
        let last = self.expr(&dimension.last());
        if dimension.lower == 1 { last } else { format!("{}:{last}", dimension.lower) }
    }

    fn block(&mut self, statements: &[Stmt]) {
        statements.iter().for_each(|it| self.statement(it));
    }

    fn statement(&mut self, stmt: &Stmt) {
        match stmt {
            Stmt::Assign(to, value) => self.text.line(format!("{} = {}", self.place(to), self.expr(value))),
            Stmt::Update(to, op, value) => {
                self.statement(&Stmt::Assign(to.clone(), Expr::Load(to.clone()).apply(*op, value.clone())));
            }
            Stmt::For(label, header, body) => self.counted(*label, header, body),
            Stmt::While(label, condition, body) if self.is_fixed => {
                self.labelled(cycle_label(*label), format!("if ({}) then", self.expr(condition)));
                self.text.depth += 1;
                self.block(body);
                self.text.line(format!("goto {}", cycle_label(*label)));
                self.text.close("end if");
            }
            Stmt::While(_, condition, body) => {
                self.construct(format!("do while ({})", self.expr(condition)), body, &[], "do");
            }
            Stmt::If(condition, yes, no) => {
                self.construct(format!("if ({}) then", self.expr(condition)), yes, no, "if")
            }
            Stmt::Where(mask, yes, no) => {
                self.construct(format!("where ({})", self.expr(mask)), yes, no, "where")
            }
            Stmt::Forall { headers, mask, body, is_do_concurrent } => {
                let ranges = list(headers, |it| self.control(it, ":"));
                let mask = mask.iter().map(|it| format!(", {}", self.expr(it))).collect::<String>();
                let (opening, kind) =
                    if *is_do_concurrent { ("do concurrent", "do") } else { ("forall", "forall") };
                self.construct(format!("{opening} ({ranges}{mask})"), body, &[], kind);
            }
            Stmt::Switch(selector, arms) => {
                self.text.open(format!("select case ({})", self.expr(selector)));
                for (case, arm) in ["case (0)", "case (1:2)", "case default"].into_iter().zip(arms) {
                    self.text.reopen(case);
                    self.block(arm);
                }
                self.text.close("end select");
            }
            Stmt::Return => self.text.line("return"),
            Stmt::Cycle(label) => self.jump(*label, cycle_label(*label), "cycle"),
            Stmt::Exit(label) => self.jump(*label, exit_label(*label), "exit"),
            Stmt::Call(name, arguments) => self.text.line(format!("call {name}({})", self.exprs(arguments))),
            Stmt::Print(tag, values) => self.text.line(format!("print *, {tag}, {}", self.exprs(values))),
            Stmt::Allocate(var) => self.allocate(var),
            Stmt::Free(var) => self.text.line(format!("deallocate({})", var.name)),
            Stmt::Swap(a, b) => {
                self.text.open("block");
                self.declare(&Var::new(Variable { name: "old".into(), ..Variable::clone(a) }));
                for (from, to) in [(&*a.name, "old"), (&b.name, &a.name), ("old", &b.name)] {
                    self.text.line(format!("call move_alloc({from}, {to})"));
                }
                self.text.close("end block");
            }
            Stmt::Point(alias, target) => {
                self.text.line(format!("{}(1:) => {}", alias.name, self.place(target)))
            }
            Stmt::Group(inner) | Stmt::Optional(inner) => self.block(inner),
            Stmt::Fixed(inner) => self.statement(inner),
            Stmt::Copy { .. } => unreachable!("Fortran has no memcpy"),
        }
    }

    fn construct(&mut self, opening: String, body: &[Stmt], otherwise: &[Stmt], kind: &str) {
        self.text.open(opening);
        self.block(body);
        if !otherwise.is_empty() {
            self.text.reopen(if kind == "where" { "elsewhere" } else { "else" });
            self.block(otherwise);
        }
        self.text.close(format!("end {kind}"));
    }

    fn labelled(&mut self, label: u32, line: String) {
        self.text.lines.push((Some(label), self.text.depth, line));
    }

    fn control(&self, header: &Header, separator: &str) -> String {
        let mut parts = vec![self.expr(&header.first), self.expr(&header.last)];
        match (header.stride.constant(), header.is_downward) {
            (Some(1), false) => {}
            (Some(stride), true) => parts.push(format!("-{stride}")),
            (None, true) => parts.push(format!("-({})", self.expr(&header.stride))),
            (_, false) => parts.push(self.expr(&header.stride)),
        }
        format!("{} = {}", header.index.name, parts.join(separator))
    }

    fn counted(&mut self, label: u32, header: &Header, body: &[Stmt]) {
        let (cycle, exit) = (cycle_label(label), exit_label(label));
        let terminal = if self.is_fixed { format!("{cycle} ") } else { String::new() };
        self.text.open(format!("do {terminal}{}", self.control(header, ", ")));
        self.text.loops.push(label);
        self.block(body);
        self.text.loops.pop();
        self.text.depth -= 1;
        if self.is_fixed || self.text.targets.contains(&cycle) {
            self.labelled(cycle, "continue".into());
        }
        if !self.is_fixed {
            self.text.line("end do");
        }
        if self.text.targets.contains(&exit) {
            self.labelled(exit, "continue".into());
        }
    }

    fn jump(&mut self, label: u32, target: u32, word: &str) {
        let line = self.text.goto(label, target).map_or(word.into(), |target| format!("goto {target}"));
        self.text.line(line);
    }

    fn allocate(&mut self, var: &Var) {
        self.text.line(format!("allocate({}({}))", var.name, self.bounds(var).join(", ")));
        if let (Layout::Rows, [rows, row]) = (var.layout, &var.dimensions[..]) {
            self.text.open(format!("do i0 = {}, {}", rows.lower, self.expr(&rows.last())));
            self.text.line(format!("allocate({}(i0)%x({}))", var.name, self.range(row)));
            self.text.close("end do");
        }
    }

    fn place(&self, place: &Place) -> String {
        let var = &place.var;
        let prefix =
            if var.home == Home::Member && !self.is_fixed { block_of(var) + "%" } else { String::new() };
        let subscripts = place.written_subscripts();
        let selection = match (var.layout, &subscripts[..]) {
            (_, []) => String::new(),
            (Layout::Rows, [row, column]) => format!("({})%x({})", self.expr(row), self.expr(column)),
            _ => format!("({})", list(subscripts.iter().rev(), |it| self.expr(it))),
        };
        format!("{prefix}{}{selection}{}", var.name, if var.layout == Layout::Records { "%x" } else { "" })
    }

    fn exprs(&self, values: &[Expr]) -> String {
        list(values, |it| self.expr(it))
    }

    fn expr(&self, value: &Expr) -> String {
        match value {
            Expr::Literal(number, Type::Logical) => if *number == 0 { ".false." } else { ".true." }.into(),
            Expr::Literal(number, Type::Double) => format!("{number}d0"),
            Expr::Literal(number, Type::Long) => format!("{number}_8"),
            Expr::Literal(number, _) => number.to_string(),
            Expr::HiddenZero => "command_argument_count()".into(),
            Expr::Load(place) | Expr::Address(place) => self.place(place),
            Expr::Binary(op, operands) => binary(*op, operands, |op| self.spelling(op), |it| self.expr(it)),
            Expr::Convert(Type::Long, inner) => format!("int({}, 8)", self.expr(inner)),
            Expr::Convert(ty, inner) => {
                format!("{}({})", if ty.is_real() { "dble" } else { "int" }, self.expr(inner))
            }
            Expr::Select(parts) => format!("merge({}, {})", self.exprs(&parts[1..]), self.expr(&parts[0])),
            Expr::Call(name, arguments) => format!("{name}({})", self.exprs(arguments)),
            Expr::Triplet(parts) => {
                let shown = if parts[2].constant() == Some(1) { &parts[..2] } else { &parts[..] };
                shown.iter().map(|it| self.expr(it)).collect::<Vec<_>>().join(":")
            }
        }
    }

    fn spelling(&self, op: Op) -> Spelling {
        let comparison = |old, new| Spelling::Infix(if self.is_fixed { old } else { new });
        match op {
            Op::Add => Spelling::Infix("+"),
            Op::Sub => Spelling::Infix("-"),
            Op::Mul => Spelling::Infix("*"),
            Op::Div => Spelling::Infix("/"),
            Op::And => Spelling::Infix(".and."),
            Op::Or => Spelling::Infix(".or."),
            Op::Mod | Op::RealMod => Spelling::Function("mod"),
            Op::Min => Spelling::Function("min"),
            Op::Max => Spelling::Function("max"),
            Op::BitAnd => Spelling::Function("iand"),
            Op::BitOr => Spelling::Function("ior"),
            Op::BitXor => Spelling::Function("ieor"),
            Op::Less => comparison(".lt.", "<"),
            Op::AtMost => comparison(".le.", "<="),
            Op::Greater => comparison(".gt.", ">"),
            Op::AtLeast => comparison(".ge.", ">="),
            Op::Equal => comparison(".eq.", "=="),
            Op::Unequal => comparison(".ne.", "/="),
        }
    }
}

fn type_name(ty: Type) -> &'static str {
    match ty {
        Type::Short => "integer*2",
        Type::Int => "integer",
        Type::Long | Type::Size => "integer*8",
        Type::Float => "real",
        Type::Double => "double precision",
        Type::Logical => "logical",
    }
}
