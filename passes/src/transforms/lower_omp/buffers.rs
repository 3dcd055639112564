//! Copies of an array that each thread keeps on the heap.

use super::results::{fold, identity};
use super::{Around, Lowering, over, rewrite};
use crate::make::widened;
use crate::make::{self, shifted};
use crate::threads::standard_call;
use itertools::Itertools;
use pcc_dialects::ir::*;

/// A thread's copy, with the statements that make it and free it.
struct Allocation {
    copy: Place,
    /// The first and the last value of each subscript.
    ranges: Vec<[Expr; 2]>,
    setup: Vec<Stmt>,
    release: Stmt,
}

impl Lowering<'_> {
    /// Makes a loop use a copy in place of an array. `None` if the variable is no array.
    pub(super) fn buffer(
        &mut self,
        buffer: &Buffer,
        stmt: &mut Stmt,
        is_reversed: bool,
        around: &mut Around,
    ) -> Option<()> {
        let (declared, at) = (&self.program[buffer.var], stmt.location);
        let (original, name) = (Place::var(declared), format!("my_{}", declared.name));
        let allocate =
            if self.proc.language.is_fortran() { Self::allocate_fortran } else { Self::allocate_c };
        let Allocation { copy, ranges, setup, release } = allocate(self, &original, &name, buffer, at)?;
        around.before.extend(setup);
        around.after.push(release);
        redirect(stmt, &original, &copy);

        let indices =
            (1..=ranges.len()).map(|dim| self.own(&format!("element{dim}"), &Type::I64)).collect_vec();
        let [old, new] = [&original, &copy].map(|array| element(array.clone(), &indices));
        let is_fortran = self.proc.language.is_fortran();
        let for_each = |body: Stmt| {
            let mut loops = indices.iter().zip(&ranges).collect_vec();
            if !is_fortran {
                loops.reverse();
            }
            loops.into_iter().fold(body, |body, (index, range)| over(index, range.clone(), vec![body], at))
        };
        let start = buffer.result.and_then(|op| identity(op, &old.ty));
        around.reads_results |= start.is_none() && buffer.copies_in && buffer.result.is_some();
        let start = start.or_else(|| buffer.copies_in.then(|| old.clone().load()));
        around.before.extend(start.map(|value| for_each(make::assign(new.clone(), value, at))));
        if let Some(op) = buffer.result {
            let all = for_each(fold(op, &old, new.load(), vec![], at));
            let all = match op {
                Combiner::Last => {
                    make::branch(self.ran_last(stmt, is_reversed, around), vec![all], vec![], at)
                }
                _ => all,
            };
            around.in_turn.push(all);
        }
        Some(())
    }

    fn allocate_c(
        &mut self,
        original: &Place,
        name: &str,
        buffer: &Buffer,
        at: Location,
    ) -> Option<Allocation> {
        let row = original.ty.target().or_else(|| original.ty.is_array().then(|| original.ty.element()))?;
        let shapes = std::iter::successors(Some(row), |it| it.is_array().then(|| it.element()));
        let inner: Vec<u64> = shapes.flat_map(Type::dims).map(|dim| dim.extent).collect::<Option<_>>()?;
        let rows = match (&buffer.elements, original.ty.dims()) {
            (Some(elements), _) => {
                rows_for(elements.clone(), Expr::int(inner.iter().product::<u64>() as i64))
            }
            (None, [Dim { extent: Some(extent), .. }]) => Expr::int(*extent as i64),
            (None, [_]) => make::inquiry(Inquiry::Extent(0), original),
            _ => return None,
        };
        let copy = self.own(name, &Type::pointer(PointerKind::Address, row.clone()));
        let room = match rows.kind {
            ExprKind::Int(1..) => rows.clone(),
            _ => Expr::binary(BinaryOp::Max, rows.clone(), Expr::int(1)),
        };
        let bytes = Expr::binary(BinaryOp::Mul, widened(room), Expr::int(self.program.bytes_of(row)? as i64));
        let call = |name, args: Vec<Expr>, ty| standard_call(name, args.into_iter().map(Operand::Value), ty);
        let run = |name, args| Stmt::new(StmtKind::Eval(call(name, args, Type::Void)), at);
        let failed = Expr::new(ExprKind::Unary(UnaryOp::Not, Box::new(copy.clone().load())), Type::LOGICAL);
        let setup = vec![
            make::assign(copy.clone(), call("__builtin_malloc", vec![bytes], copy.ty.clone()), at),
            make::branch(failed, vec![run("__builtin_abort", vec![])], vec![], at),
        ];
        let release = run("__builtin_free", vec![copy.clone().load()]);
        let counts = [rows].into_iter().chain(inner.into_iter().map(|extent| Expr::int(extent as i64)));
        let ranges = counts.map(|count| [Expr::int(0), shifted(count, -1)]).collect();
        Some(Allocation { copy, ranges, setup, release })
    }

    fn allocate_fortran(
        &mut self,
        original: &Place,
        name: &str,
        buffer: &Buffer,
        at: Location,
    ) -> Option<Allocation> {
        let array = target(original.clone());
        let rank = Some(array.ty.dims().len()).filter(|rank| *rank > 0)?;
        let range = |dim: usize| {
            let Dim { lower, extent } = array.ty.dims()[dim];
            let upper = lower.zip(extent).map(|(lower, extent)| Expr::int(lower + extent as i64 - 1));
            [
                make::lower_bound(&array, dim),
                upper.unwrap_or_else(|| make::inquiry(Inquiry::Upper(dim as u8), &array)),
            ]
        };
        let mut ranges = (0..rank).map(range).collect_vec();
        if let Some(elements) = &buffer.elements {
            let extents = (0..rank - 1).map(|dim| widened(make::inquiry(Inquiry::Extent(dim as u8), &array)));
            let plane = extents.reduce(|left, right| Expr::binary(BinaryOp::Mul, left, right));
            let plane =
                plane.map_or(Expr::int(1), |it| Expr::binary(BinaryOp::Max, it, widened(Expr::int(1))));
            let ([lower, upper], planes) = (&mut ranges[rank - 1], rows_for(elements.clone(), plane));
            *upper = match lower.kind {
                ExprKind::Int(lower) => shifted(planes, lower - 1),
                _ => shifted(Expr::binary(BinaryOp::Add, planes, lower.clone()), -1),
            };
        }
        let dims = vec![Dim { lower: None, extent: None }; rank].into();
        let ty = Type::Array { element: array.ty.element().clone().into(), dims, contiguous: true };
        let copy = self.own(name, &Type::pointer(PointerKind::Allocatable, ty));
        let statement = |frees, bounds| {
            let objects = vec![(copy.clone(), bounds)];
            Stmt::new(
                StmtKind::Allocate(Box::new(Allocate { frees, type_spec: None, objects, options: vec![] })),
                at,
            )
        };
        let bounds = ranges.iter().cloned().map(|[lower, upper]| (Some(lower), upper)).collect();
        let (setup, release) = (vec![statement(false, bounds)], statement(true, vec![]));
        Some(Allocation { copy, ranges, setup, release })
    }
}

/// The rows of this length that hold so many elements.
fn rows_for(elements: Expr, length: Expr) -> Expr {
    match length.kind {
        ExprKind::Int(1) => elements,
        _ => Expr::binary(
            BinaryOp::Div,
            shifted(Expr::binary(BinaryOp::Add, widened(elements), length.clone()), -1),
            length,
        ),
    }
}

/// What a pointer points at; any other place is left as it is.
fn target(place: Place) -> Place {
    match place.ty.target().cloned() {
        Some(ty) => Place::new(PlaceKind::Deref(Box::new(place.load()), None), ty),
        None => place,
    }
}

fn element(mut array: Place, mut indices: &[Place]) -> Place {
    if let Type::Pointer { kind: PointerKind::Address, target, .. } = array.ty.clone() {
        let row = PlaceKind::Deref(Box::new(array.load()), Some(Box::new(indices[0].clone().load())));
        (array, indices) = (Place::new(row, (*target).clone()), &indices[1..]);
    }
    array = target(array);
    while array.ty.is_array() {
        let (own, rest) = indices.split_at(array.ty.dims().len());
        (array, indices) = (make::element(array, own.iter().map(|it| it.clone().load())), rest);
    }
    array
}

/// Makes a loop's body reach `copy`, which is a pointer or an allocatable, wherever it reached `original`.
fn redirect(stmt: &mut Stmt, original: &Place, copy: &Place) {
    let is_c_array =
        original.ty.is_array() && matches!(copy.ty, Type::Pointer { kind: PointerKind::Address, .. });
    let new = if original.ty.is_pointer() || is_c_array { copy.clone() } else { target(copy.clone()) };
    // A subscript may name the array again, which takes another sweep.
    let is_done = std::cell::Cell::new(!is_c_array);
    while !is_done.replace(true) {
        rewrite(stmt, &|node| {
            match node {
                NodeMut::Expr(expr) if matches!(&expr.kind, ExprKind::AddressOf(it) if **it == *original) => {
                    expr.kind = ExprKind::Convert { value: Box::new(copy.clone().load()), cast: None };
                }
                NodeMut::Place(place) => match &place.kind {
                    PlaceKind::Index(array, subscripts)
                        if **array == *original
                            && let [Subscript::At(at)] = &subscripts[..] =>
                    {
                        place.kind =
                            PlaceKind::Deref(Box::new(copy.clone().load()), Some(Box::new(at.clone())));
                    }
                    _ => return false,
                },
                NodeMut::Expr(_) => return false,
            }
            is_done.set(false);
            true
        });
    }
    super::results::replace(stmt, original, &new);
}
