//! What a module holds.

use super::*;
use crate::mlir::attributes::{Attr, Symbol};
use crate::mlir::ffi::{Operation, Shape};
use crate::mlir::read::Reader;
use crate::mlir::write::Writer;
use std::hash::Hash;

ops! {
    SourceFile, "a file" {
        op "loop.file" => (Self { id, path, language, bytes, included_at, build, directives }) {
            id: defines, path: attr, language: opt, bytes: attr, included_at: opt, build: opt, directives: opt,
        }
    }
    Record, "a record" {
        op "loop.record" => (Self { id, is_union, has_bindings, bytes, fields }) {
            id: defines, is_union: opt, has_bindings: opt, bytes: opt, fields: region,
        }
    }
    Field, "a field" {
        op "loop.field" => (Self { name, ty: r#type, offset, private_to }) {
            name: attr, r#type: attr, offset: opt, private_to: opt,
        }
    }
    Var, "a variable" {
        op "loop.var" => (Self { id, name, ty: r#type, storage, owner, flags, bounds, initial, declaration, location: at }) {
            at: location, id: defines, name: spelling, r#type: attr, storage: opt, owner: opt, flags: opt,
            declaration: opt, bounds: region, initial: region,
        }
    }
    Proc, "a procedure" {
        op "loop.proc" => (Self {
            id: sym_name, name, language, flags, host, params, result: returns, entries, imports, constants, body,
            imports_at, declarations_at, location: at,
        }) {
            at: location, sym_name: defines, name: spelling, language: opt, flags: opt, host: opt, params: opt,
            returns: opt, entries: opt, imports: opt, constants: opt, imports_at: opt, declarations_at: opt,
            body: block,
        }
    }
}

/// Files come last, so that the text starts with what people look for.
pub fn write_program(writer: &mut Writer<'_>, program: &Program) {
    fn write_all<K>(writer: &mut Writer<'_>, table: &Table<K, impl Op>) {
        for item in table.values() {
            writer.emit(item);
        }
    }

    let Program { files, records, vars, procs, templates, task_refusals, machine: _ } = program;
    write_all(writer, records);
    write_all(writer, vars);
    write_all(writer, templates);
    task_refusals.iter().for_each(|reason| _ = writer.emit(reason));
    write_all(writer, procs);
    write_all(writer, files);
}

pub fn read_program(module: Operation<'_>) -> Result<Program> {
    let reader = &mut Reader::new(module);
    // What is wrong with a declaration is reported when it is read in full.
    module.region(0).for_each(|op| _ = declare(reader, op));
    let mut program = Program::default();
    for op in module.region(0) {
        match op.name() {
            "loop.file" => define(&mut program.files, reader.decode(op)?, |file| file.id, op)?,
            "loop.record" => define(&mut program.records, reader.decode(op)?, |record| record.id, op)?,
            "loop.var" => define(&mut program.vars, reader.decode(op)?, |var| var.id, op)?,
            "dist.template" => {
                define(&mut program.templates, reader.decode(op)?, |template| template.id, op)?
            }
            "task.refusal" => program.task_refusals.push(reader.decode(op)?),
            _ => {
                let proc: Proc = reader.decode(op)?;
                for &param in proc.entries.iter().flat_map(|entry| &entry.params) {
                    known(param, reader)
                        .map_err(|problem| op.error(format!("attribute 'entries': {problem}")))?;
                }
                define(&mut program.procs, proc, |proc| proc.id, op)?;
            }
        }
    }
    Ok(program)
}

/// Notes what other operations may need to know about `op` before it is read.
fn declare<'c>(reader: &mut Reader<'c>, op: Operation<'c>) -> Option<()> {
    let id = Name::read(op.attribute("id")?, reader).ok()?;
    match op.name() {
        "loop.var" => {
            let ty = Type::read(op.attribute("type")?, reader).unwrap_or(Type::Unknown);
            reader.declared.insert(VarId(id), ty);
        }
        "loop.file" => {
            let Shape::String(bytes) = op.attribute("bytes")?.shape() else { return None };
            reader.file_sizes.insert(FileId(id), bytes.len());
        }
        "dist.template" => _ = reader.templates.insert(TemplateId(id)),
        _ => {}
    }
    Some(())
}

fn define<K: Symbol + Hash + Eq, V>(
    table: &mut Table<K, V>,
    item: V,
    id: fn(&V) -> K,
    op: Operation<'_>,
) -> Result<()> {
    let id = id(&item);
    match table.insert(id, item) {
        Some(_) => Err(op.error(format!("redefines @{}", id.name()))),
        None => Ok(()),
    }
}
