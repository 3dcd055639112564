//! Statements, and their parts.

use super::*;

ops! {
    StmtKind, "a statement" {
        op "loop.assign" => (Self::Assign(store)) { store: region }
        op "loop.eval" => (Self::Eval(value)) { value: region }
        op "loop.declare" => (Self::Declare(declarators)) { declarators: region }
        op "loop.if" => (Self::If { condition, then, otherwise }) { condition: region, then: block, otherwise: block }
        op "loop.switch" => (Self::Switch(Switch { value, arms, has_default })) { has_default: opt, value: region, arms: region }
        op "loop.scope" => (Self::Scope(Scope { open, close, bindings, locals, name, body })) {
            open: opt, close: opt, locals: opt, name: opt, bindings: region, body: block,
        }
        op "loop.group" => (Self::Group(body)) { body: block }
        op "loop.where" => (Self::Where(arms)) { arms: region }
        op "loop.label" => (Self::Label(label)) { label: attr }
        op "loop.entry" => (Self::Entry(id)) { id: attr }
        op "loop.return" => (Self::Return(value)) { value: region }
        op "loop.stop" => (Self::Stop { code, error }) { error: opt, code: region }
        op "loop.comment" => (Self::Comment(text)) { text: attr }
        op "loop.inert" => (Self::Inert(text)) { text: attr }
        _ counted => (Self::For(counted)) {}
        _ general => (Self::While(general)) {}
        _ forall => (Self::Forall(forall)) {}
        _ jump => (Self::Jump(jump)) {}
        _ io => (Self::Io(io)) {}
        _ allocate => (Self::Allocate(allocate)) {}
        _ opaque => (Self::Opaque(opaque)) {}
        _ craft => (Self::Craft(craft)) {}
        _ dist => (Self::Dist(dist)) {}
        _ mpi => (Self::Mpi(mpi)) {}
        _ task => (Self::Task(task)) {}
        _ omp => (Self::Omp(omp)) {}
    }
    For, "a loop" {
        op "loop.for" => (Self { index, declares, first, test, limit, step, body, facts, name }) {
            index: attr, declares: opt, test: attr, facts: opt, name: opt,
            first: region, limit: also, step: also, body: block,
        }
    }
    While, "a loop" {
        op "loop.while" => (Self { start, condition, tests_after, step, body, facts, name }) {
            tests_after: opt, facts: opt, name: opt, start: block, condition: region, step: region, body: block,
        }
    }
    Forall, "a loop" {
        op "loop.forall" => (Self { indices, mask, body }) { indices: region, mask: region, body: block }
    }
    (VarId, [Expr; 3]), "a 'loop.triplet'" {
        op "loop.triplet" => ((index, range)) { index: attr, range: operand }
    }
    Declarator, "a 'loop.declarator'" {
        op "loop.declarator" => (Self { var, value }) { var: attr, value: operand }
    }
    (Text, Block), "a 'loop.case'" {
        op "loop.case" => ((text, body)) { text: attr, body: block }
    }
    (Option<Expr>, Block), "a 'loop.masked'" {
        op "loop.masked" => ((mask, body)) { mask: region, body: block }
    }
    (VarId, Operand), "a 'loop.bind'" {
        op "loop.bind" => ((var, value)) { var: attr, value: operand }
    }
    Jump, "a jump" {
        op "loop.goto" => (Self::Goto(label)) { label: attr }
        op "loop.break" => (Self::Break(construct)) { construct: opt }
        op "loop.continue" => (Self::Continue(construct)) { construct: opt }
        op "loop.goto_by_sign" => (Self::BySign(value, labels)) { labels: attr, value: region }
        op "loop.goto_by_index" => (Self::ByIndex(value, labels)) { labels: attr, value: region }
    }
    Io, "an I/O statement" {
        op "loop.io" => (Self { verb, specifiers, items }) { verb: attr, specifiers: region, items: region }
    }
    (Name, Specifier), "a 'loop.specifier'" {
        op "loop.specifier" => ((keyword, specifier)) { keyword: attr, specifier: inline }
    }
    Specifier, "a specifier" {
        kind "star" => (Self::Star) {}
        kind "in" => (Self::In(value)) { value: operand }
        kind "out" => (Self::Out(place)) { place: operand }
        kind "format" => (Self::Format(name)) { name: attr }
        kind "jump" => (Self::Jump(name)) { name: attr }
        kind "namelist" => (Self::Namelist(name, members)) { name: attr, members: operand }
    }
    IoItem, "an I/O item" {
        op "loop.implied_do" + part => (Self::Loop { index, range, items }) {
            index: attr, range: operand, items: operand,
        }
        _ item => (Self::Single(item)) {}
    }
    Allocate, "an allocation" {
        op "loop.allocate" => (Self { frees, type_spec, objects, options }) {
            frees: opt, type_spec: opt, objects: region, options: region,
        }
    }
    (Place, Vec<(Option<Expr>, Expr)>), "a 'loop.object'" {
        op "loop.object" => ((pointer, bounds)) { pointer: operand, bounds: operand }
    }
    (Name, Operand), "a 'loop.option'" {
        op "loop.option" => ((keyword, value)) { keyword: attr, value: operand }
    }
}

impl Op for Stmt {
    const WHAT: &'static str = StmtKind::WHAT;

    fn write(&self, draft: &mut Draft<'_, '_>) {
        let Self { kind, location, origin } = self;
        draft.location("at", location);
        draft.origin("origin", origin);
        kind.write(draft);
    }

    fn read(view: &mut View<'_, '_>) -> Result<Option<Self>> {
        if view.operation.result().is_some() {
            return Ok(None);
        }
        let stmt =
            Self { location: view.location("at")?, origin: view.origin("origin")?, kind: view.inline("")? };
        if let Some(Placement { template, key, .. }) =
            stmt.loop_facts().and_then(|facts| facts.placement.as_ref())
        {
            known(*template, view.reader)
                .and(key.map(|key| known(key, view.reader)).transpose())
                .map_err(|problem| view.bad_attribute("facts", &problem))?;
        }
        Ok(Some(stmt))
    }
}
