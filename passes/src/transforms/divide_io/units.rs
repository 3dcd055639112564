//! Lists the items of Fortran's unformatted READ and WRITE.

use super::listing::Lister;
use crate::analysis::control::constant;
use crate::make;
use pcc_dialects::ir::*;

/// Flags under which records are not laid out as the runtime expects.
const OTHER_MARKERS: [&str; 2] = ["-frecord-marker", "-fmax-subrecord-length"];

pub fn is_unformatted(stmt: &Stmt) -> bool {
    matches!(&stmt.kind, StmtKind::Io(io) if matches!(io.verb, IoVerb::Read | IoVerb::Write)
        && !io.items.is_empty()
        && io.specifier("fmt").is_none()
        && !io.is_internal())
}

pub fn list<'p>(lister: &mut Lister<'_, 'p>, stmt: &'p Stmt, io: &'p Io) -> Option<Vec<Stmt>> {
    let mut flags = lister.an.program.files.values().flat_map(|file| &file.build.flags);
    (is_unformatted(stmt) && !flags.any(|flag| OTHER_MARKERS.iter().any(|it| flag.starts_with(it))))
        .then_some(())?;
    let (at, is_alone) = (stmt.location, lister.indices.is_empty());
    for (keyword, specifier) in &io.specifiers {
        match (keyword.as_str(), specifier) {
            ("unit", Specifier::In(unit)) => lister.use_file(io.verb == IoVerb::Read, unit)?,
            ("pos" | "rec", Specifier::In(position)) if is_alone && lister.is_known(position) => {
                lister.position = Some(position.clone());
            }
            // A loop that expects to meet the end of its file may have bounds far beyond its arrays'.
            ("end" | "err" | "iomsg", _) if is_alone => {}
            ("iostat", Specifier::Out(status)) if is_alone && status.as_var().is_some() => {
                lister.on_success.push(make::assign(status.clone(), Expr::int(0), at));
            }
            _ => return None,
        }
    }
    let mut listing = list_items(lister, stmt, &io.items)?;
    listing.extend(io.specifier("pos").is_none().then(|| make::mpi(MpiOp::EndRecord, at)));
    Some(listing)
}

fn list_items<'p>(lister: &mut Lister<'_, 'p>, stmt: &'p Stmt, items: &[IoItem]) -> Option<Vec<Stmt>> {
    let (an, at) = (lister.an, stmt.location);
    let mut listing = vec![];
    for item in items {
        match (as_place(item), item) {
            (Some(place), _) => {
                is_plain(lister, &place).then_some(())?;
                let bytes = an.program.bytes_of(&place.ty).or((!place.ty.is_array()).then_some(0));
                listing.push(lister.item(
                    Operand::Reference(place.clone()),
                    None,
                    &an.points_to.place(&place),
                    bytes,
                    at,
                )?);
                listing.extend(final_indices(lister, stmt, item));
            }
            (None, IoItem::Single(data @ Operand::Value(value))) => {
                let is_scalar = value.ty.is_arithmetic() || matches!(value.ty, Type::Character { .. });
                (is_scalar && lister.is_known(value)).then_some(())?;
                listing.push(lister.item(data.clone(), None, &Default::default(), Some(0), at)?);
            }
            (None, IoItem::Loop { index, range, items }) => {
                let body = lister.in_loop(*index, |lister| list_items(lister, stmt, items))?;
                range.iter().all(|it| lister.is_known(it)).then_some(())?;
                listing.push(make::implied_loop(*index, (**range).clone(), body, at));
            }
            (None, IoItem::Single(Operand::Reference(_))) => return None,
        }
    }
    Some(listing)
}

/// For implied loops that have become a section, empty ones that set the indices which are read later.
fn final_indices<'p>(lister: &Lister<'_, 'p>, stmt: &'p Stmt, item: &IoItem) -> Option<Stmt> {
    let IoItem::Loop { index, range, items } = item else { return None };
    let inner = Vec::from_iter(items.iter().filter_map(|item| final_indices(lister, stmt, item)));
    let is_live = lister.an.is_live_after(lister.proc, stmt, &lister.an.points_to.var(*index));
    (is_live || !inner.is_empty())
        .then(|| make::implied_loop(*index, (**range).clone(), inner, stmt.location))
}

/// The storage that an item names. Implied loops that walk an array in its own order make a section.
fn as_place(item: &IoItem) -> Option<Place> {
    let (index, [first, last, step], inner) = match item {
        IoItem::Single(Operand::Reference(place)) => return Some(place.clone()),
        IoItem::Single(Operand::Value(value)) => return value.as_load().cloned(),
        IoItem::Loop { index, range, items } => (*index, &**range, items),
    };
    let [inner] = &inner[..] else { return None };
    let Place { kind: PlaceKind::Index(array, mut subscripts), ty } = as_place(inner)? else {
        return None;
    };
    let dimension = subscripts.iter().take_while(|it| matches!(it, Subscript::Range { .. })).count();
    let is_index = |it: &Subscript| matches!(it, Subscript::At(it) if it.as_load().and_then(Place::as_var) == Some(index));
    let walks = subscripts.get(dimension).is_some_and(is_index)
        && constant(step) == Some(1)
        && ty.dims().len() == dimension;
    walks.then_some(())?;
    // Any other use of the index makes the section unknown, since the statement changes it.
    subscripts[dimension] =
        Subscript::Range { first: Some(first.clone()), last: Some(last.clone()), step: None };
    let dims = vec![Dim { lower: Some(1), extent: None }; dimension + 1].into();
    let ty = Type::Array { element: ty.element().clone().into(), dims, contiguous: false };
    Some(Place::new(PlaceKind::Index(array, subscripts), ty))
}

/// Whether the file holds a place's bytes as they are, and the place is passed without a copy and in long runs.
fn is_plain(lister: &Lister, place: &Place) -> bool {
    let element = place.ty.element();
    let mut is_plain = element.is_arithmetic() || matches!(element, Type::Character { .. });
    is_plain &= place.variable().is_some_and(|var| !lister.an.program[var].flags.volatile);
    Node::Place(place).walk(&mut |node| {
        is_plain &= match node {
            Node::Expr(expr) => !expr.ty.is_array() && lister.is_known(expr),
            Node::Place(Place {
                kind: PlaceKind::Member(whole, _) | PlaceKind::Substring(whole, _), ..
            }) => !whole.ty.is_array(),
            Node::Place(Place { kind: PlaceKind::Index(_, subscripts), ty }) => {
                !ty.is_array() || matches!(subscripts[..], [Subscript::Range { step: None, .. }, ..])
            }
            Node::Place(_) => true,
        }
    });
    is_plain
}
