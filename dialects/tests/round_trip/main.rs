//! Random programs must come back unchanged from a module, from its text, and from upstream's passes.

mod craft;
mod expressions;
mod statements;
mod tasks;

use melior::pass::{PassManager, transform};
use pcc_dialects::ir::*;
use pcc_dialects::{REFERENCE, from_module, new_context, parse_module, print_module, to_module, verify};

const VARS: [&str; 4] = ["f.i", "f.a_", "stdout", "odd \"name\" é"];
const FILES: [&str; 2] = ["main.c", "dir with space/défs.h"];
const FILE_SIZE: u32 = 256;

/// Makes programs that are well formed but mean nothing.
struct Random {
    rng: fastrand::Rng,
    /// How much deeper the tree may grow.
    room: u32,
}

impl Random {
    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    fn flag(&mut self) -> bool {
        self.rng.bool()
    }

    fn number(&mut self) -> i64 {
        self.pick(&[0, 1, -7, i64::MAX, i64::MIN])
    }

    fn maybe<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.flag().then(|| make(self))
    }

    fn some<T>(&mut self, mut make: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..self.rng.u32(..3)).map(|_| make(self)).collect()
    }

    /// Chooses one of `all` variants, of which the first `leaves` do not recurse.
    fn nested<T>(&mut self, leaves: u32, all: u32, make: impl FnOnce(&mut Self, u32) -> T) -> T {
        let room = self.room;
        let variant = self.rng.u32(..if room == 0 { leaves } else { all });
        self.room = room.saturating_sub(1);
        let made = make(self, variant);
        self.room = room;
        made
    }

    fn text(&mut self) -> Text {
        self.pick(&[&b""[..], b"x", b"\"\\\n\0", b"\xff\xfe caf\xe9"]).into()
    }

    fn string(&mut self) -> String {
        self.pick(&["", "a", "i", "f", "two \"words\"\n", "né"]).into()
    }

    fn name(&mut self) -> Name {
        self.string().into()
    }

    fn var(&mut self) -> VarId {
        VarId::new(self.pick(&VARS))
    }

    fn proc(&mut self) -> ProcId {
        ProcId::new(self.pick(&["f", "f_", "intrinsic.a"]))
    }

    fn span(&mut self) -> Span {
        let start = self.rng.u32(..FILE_SIZE);
        Span { file: FileId::new(self.pick(&FILES)), start, end: self.rng.u32(start..=FILE_SIZE) }
    }

    fn location(&mut self) -> Location {
        let file = FileId::new(self.pick(&[FILES[0], FILES[0], FILES[1], "/usr/include/stdio.h"]));
        Location { file, line: self.pick(&[0, 1, u32::MAX]), column: self.pick(&[0, 70_000]) }
    }

    fn language(&mut self) -> Language {
        self.pick(&[Language::C, Language::FixedFortran, Language::FreeFortran])
    }

    fn program(&mut self) -> Program {
        let record = Record {
            // Each kind of symbol has names of its own.
            id: RecordId::new("f"),
            is_union: self.flag(),
            has_bindings: self.flag(),
            bytes: self.maybe(|r| r.number() as u64),
            fields: self.some(|r| Field {
                private_to: r.maybe(Self::name),
                name: r.name(),
                ty: r.ty(),
                offset: r.maybe(|r| r.number() as u64),
            }),
        };
        let arrays = self.some(|r| Alignment { array: r.var(), dim: r.rng.u32(1..4), offset: r.number() });
        let [cyclic, weight] = [2, 4].map(|end| self.maybe(|r| r.rng.u32(..end)));
        let cutting = Cutting { cyclic, halo: 8, forced: self.flag(), weight };
        let template = Template { id: TemplateId::new("f"), arrays, cutting };
        Program {
            files: FILES.map(FileId::new).into_iter().map(|id| (id, self.file(id))).collect(),
            records: [(record.id, record)].into_iter().collect(),
            vars: VARS.map(VarId::new).into_iter().map(|id| (id, self.declaration(id))).collect(),
            procs: ["f", "m.g_"].map(ProcId::new).into_iter().map(|id| (id, self.definition(id))).collect(),
            task_refusals: self.some(Self::reason),
            templates: [(template.id, template)].into_iter().collect(),
            machine: self.maybe(Self::string),
        }
    }

    fn file(&mut self, id: FileId) -> SourceFile {
        let build =
            Build { flags: self.some(Self::string), line_length: self.maybe(|_| 0), ..Build::default() };
        let bytes = (0..=u8::MAX).collect();
        SourceFile {
            directives: self.directives(),
            id,
            path: self.string(),
            language: self.language(),
            bytes,
            included_at: self.maybe(Self::span),
            build,
        }
    }

    fn declaration(&mut self, id: VarId) -> Var {
        let overlay =
            Storage::Overlay { block: self.name(), offset: self.number() as u64, automatic: self.flag() };
        Var {
            id,
            name: self.name(),
            ty: self.ty(),
            storage: self.pick(&[Storage::Automatic, Storage::Static, Storage::Reference, overlay]),
            owner: self.maybe(Self::proc),
            flags: VarFlags { volatile: self.flag(), generated: self.flag(), ..VarFlags::default() },
            bounds: self.some(|r| Bounds { lower: r.maybe(Self::expr), upper: r.maybe(Self::expr) }),
            initial: self.maybe(Self::expr),
            declaration: self.maybe(Self::text),
            location: self.location(),
        }
    }

    fn definition(&mut self, id: ProcId) -> Proc {
        Proc {
            id,
            name: self.name(),
            language: self.language(),
            flags: ProcFlags { main: self.flag(), ..ProcFlags::default() },
            host: self.maybe(Self::proc),
            params: self.some(Self::var),
            result: self.maybe(Self::var),
            entries: self.some(|r| Entry { id: r.proc(), params: r.some(Self::var) }),
            imports: self.some(|r| (r.var(), r.name())).into_iter().collect(),
            constants: self.some(Self::name),
            body: Block { stmts: (0..8).map(|_| self.stmt()).collect(), ..self.block() },
            imports_at: self.rng.u32(..2),
            declarations_at: self.rng.u32(..2),
            location: self.location(),
        }
    }
}

fn programs() -> impl Iterator<Item = (u64, Program)> {
    (0..160).map(|seed| (seed, Random { rng: fastrand::Rng::with_seed(seed), room: 4 }.program()))
}

#[test]
fn text_reads_back_to_the_same_program() {
    let context = new_context();
    for (seed, program) in programs() {
        let module = to_module(&context, &program);
        assert_eq!(verify(&module), Ok(()), "seed {seed}");
        let text = print_module(&module);
        let parsed =
            parse_module(&context, text.as_bytes(), "-").unwrap_or_else(|error| panic!("{error}\n{text}"));
        assert_eq!(from_module(&parsed), Ok(program), "seed {seed}");
    }
}

#[test]
fn upstream_passes_keep_the_program() {
    let context = new_context();
    let manager = PassManager::new(&context);
    manager.add_pass(transform::create_canonicalizer());
    manager.add_pass(transform::create_cse());
    manager.add_pass(transform::create_symbol_dce());
    for (seed, program) in programs() {
        let mut module = to_module(&context, &program);
        manager.run(&mut module).unwrap();
        assert_eq!(from_module(&module), Ok(program), "seed {seed}");
    }
}

#[test]
fn the_programs_use_every_operation() {
    let context = new_context();
    let text: String = programs().map(|(_, program)| print_module(&to_module(&context, &program))).collect();
    let words: std::collections::HashSet<_> = text.split([' ', '\n', '(', '<', '>', ',']).collect();
    let operations = REFERENCE.lines().filter_map(|line| line.strip_prefix("### `")?.split('`').next());
    let (used, unused): (Vec<_>, Vec<_>) = operations.partition(|name| words.contains(name));
    assert!(used.contains(&"loop.for") && unused.is_empty(), "never generated: {unused:?}");
}

#[test]
fn deep_brackets_are_refused_unless_they_are_text() {
    let (context, brackets) = (new_context(), "[".repeat(60_000));
    let error =
        parse_module(&context, format!("\nmodule attributes {{a = {brackets}").as_bytes(), "-").unwrap_err();
    assert_eq!(error.to_string(), "-:2:1: brackets are nested more than 50000 deep");
    let harmless = format!("// {brackets}\nloop.proc @f {{ loop.inert \"\\\"{brackets}\" }}");
    assert!(parse_module(&context, harmless.as_bytes(), "-").is_ok());
}

#[test]
fn shared_values_cannot_exhaust_memory() {
    let doublings =
        (0..60).map(|n| format!("%{} = loop.binary add %{n}, %{n} : i32\n", n + 1)).collect::<String>();
    let text =
        format!("loop.proc @f {{ loop.eval {{ %0 = loop.int 1 : i32 {doublings} loop.yield %60 : i32 }} }}");
    let context = new_context();
    let error = from_module(&parse_module(&context, text.as_bytes(), "-").unwrap()).unwrap_err();
    assert!(error.message.ends_with("is shared so often that the module grows over 64 times"), "{error}");
}
