use super::*;

/// A C unit whose file has the id `util.c`, whatever its folder.
fn unit(path: &str) -> Program {
    let id = FileId::new("util.c");
    let (language, bytes, build) = (Language::C, Text::default(), Build::default());
    let file = SourceFile {
        id,
        path: path.into(),
        language,
        bytes,
        included_at: None,
        build,
        directives: Default::default(),
    };
    Program { files: [(id, file)].into_iter().collect(), ..Program::default() }
}

fn at(line: u32) -> Location {
    Location { file: FileId::new("util.c"), line, column: 1 }
}

fn add_var<'a>(unit: &'a mut Program, id: &str, ty: Type) -> &'a mut Var {
    let id = VarId::new(id);
    unit.vars.entry(id).or_insert(Var {
        id,
        name: id.0,
        ty,
        storage: Storage::Static,
        owner: None,
        flags: VarFlags::default(),
        bounds: vec![],
        initial: None,
        declaration: None,
        location: at(1),
    })
}

fn add_proc<'a>(unit: &'a mut Program, id: &str, body: Vec<Expr>) -> &'a mut Proc {
    let id = ProcId::new(id);
    unit.procs.entry(id).or_insert(Proc {
        id,
        name: id.0,
        language: Language::C,
        flags: ProcFlags::default(),
        host: None,
        params: vec![],
        result: None,
        entries: vec![],
        imports: Table::default(),
        constants: vec![],
        body: Block::of(body.into_iter().map(|it| Stmt::new(StmtKind::Eval(it), at(3))).collect()),
        imports_at: 0,
        declarations_at: 0,
        location: at(2),
    })
}

fn add_record(unit: &mut Program, id: &str, member: Type) {
    let (id, fields) =
        (RecordId::new(id), vec![Field { name: "x".into(), ty: member, offset: Some(0), private_to: None }]);
    unit.records.insert(id, Record { id, is_union: false, has_bindings: false, bytes: None, fields });
}

fn names<Id: ToString, T>(table: &Table<Id, T>) -> Vec<String> {
    table.keys().map(Id::to_string).collect()
}

#[test]
fn locals_of_files_with_one_name_stay_apart() {
    let units = ["a/util.c", "b/util.c"].map(|path| {
        let mut unit = unit(path);
        let count = Place::var(add_var(&mut unit, "util.c.count", Type::I32)).load();
        add_proc(&mut unit, "util.c.bump", vec![count]);
        unit
    });
    let program = link(units.into()).unwrap();
    assert_eq!(names(&program.vars), ["util.c.count", "util.c.count.2"]);
    let stmt = &program.procs[&ProcId::new("util.c.bump.2")].body.stmts[0];
    assert_eq!(stmt.kind, StmtKind::Eval(Place::var(&program.vars[1]).load()));
    assert_eq!(program[stmt.location.file].path, "b/util.c");
}

#[test]
fn a_definition_wins_over_declarations_on_either_side() {
    let units = [true, false, true].map(|external| {
        let mut unit = unit("util.c");
        add_var(&mut unit, "total", Type::F64).flags.external = external;
        unit
    });
    let program = link(units.into()).unwrap();
    assert_eq!(names(&program.vars), ["total"]);
    assert_eq!(program.vars[0].location.file, FileId::new("util.c.2"));
}

#[test]
fn records_unify_by_their_contents() {
    let units = [Type::I32, Type::F64, Type::F64].map(|member| {
        let mut unit = unit("util.c");
        add_record(&mut unit, "outer", Type::Record(RecordId::new("inner")));
        add_record(&mut unit, "inner", member);
        unit
    });
    let program = link(units.into()).unwrap();
    assert_eq!(names(&program.records), ["outer", "inner", "outer.2", "inner.2"]);
    assert_eq!(program.records[2].fields[0].ty, Type::Record(RecordId::new("inner.2")));
}

#[test]
fn a_second_definition_names_the_first() {
    for (main, what) in [(false, "`step`"), (true, "the main program")] {
        let units = ["a/util.c", "b/util.c"].map(|path| {
            let mut unit = unit(path);
            add_proc(&mut unit, "step", vec![]).flags.main = main;
            unit
        });
        let message = link(units.into()).unwrap_err().to_string();
        assert_eq!(message, format!("b/util.c:2:1: {what} is already defined at a/util.c:2"));
    }
}

#[test]
fn an_inline_definition_gives_way_to_an_ordinary_one() {
    let units = [true, false].map(|frozen| {
        let mut unit = unit("util.c");
        add_proc(&mut unit, "square", vec![]).flags.frozen = frozen;
        unit
    });
    assert_eq!(names(&link(units.into()).unwrap().procs), ["square.2", "square"]);
}

#[test]
fn a_c_variable_overlays_the_common_block_of_its_name() {
    let block = Storage::Overlay { block: "grid_".into(), offset: 0, automatic: false };
    let (mut view, mut member) = (unit("view.c"), unit("member.c"));
    add_var(&mut view, "grid_", Type::F64).flags.external = true;
    add_var(&mut member, "step.u", Type::F64).storage = block;
    assert_eq!(link(vec![view, member]).unwrap().vars[0].storage, block);
}
