//! Types, and the layout of derived types.

use super::*;
use pcc_flang::{Category, TypeId};

/// An array of these dimensions, or the element itself if there are none.
pub fn array_of(element: Type, dims: impl IntoIterator<Item = Dim>, contiguous: bool) -> Type {
    let dims: Vec<_> = dims.into_iter().collect();
    if dims.is_empty() {
        element
    } else {
        Type::Array { element: element.into(), dims: dims.into(), contiguous }
    }
}

/// The dimensions that an array has as an expression, which count from 1.
pub fn dims_as_value(ty: &Type) -> impl Iterator<Item = Dim> {
    ty.dims().iter().map(|dim| Dim { lower: Some(1), ..*dim })
}

/// The type of an elemental operation on these operands.
pub fn elemental<'a>(element: Type, operands: impl IntoIterator<Item = &'a Type>) -> Type {
    let known = |ty: &&Type| (ty.dims().len(), ty.dims().iter().filter(|dim| dim.extent.is_some()).count());
    let shape = operands.into_iter().max_by_key(known).unwrap_or(&Type::Void);
    array_of(element, dims_as_value(shape), true)
}

/// The number of values in `first..=last` by `step`.
pub fn extent(first: Option<i64>, last: Option<i64>, step: Option<i64>) -> Option<u64> {
    let count = last?.checked_sub(first?)?.checked_add(step?)?.checked_div(step?)?;
    Some(count.max(0) as u64)
}

impl Lowerer<'_> {
    fn element_type(&mut self, id: Option<TypeId>) -> Type {
        let Some(ty) = id.map(|id| &self.tree[id]) else { return Type::Unknown };
        let bytes = ty.kind;
        match ty.category {
            Category::Integer => Type::Int { bytes, signed: true },
            Category::Unsigned => Type::Int { bytes, signed: false },
            Category::Real => Type::Real { bytes },
            Category::Complex => Type::Complex { bytes },
            Category::Logical => Type::Logical { bytes },
            // The IR counts a substring's bounds in bytes, so it is not told the size of wide strings.
            Category::Character => {
                Type::Character { bytes: ty.length.filter(|_| bytes == 1).map(|length| length.max(0) as u64) }
            }
            Category::Derived => match ty.derived {
                Some(derived) if !ty.polymorphic => self.record(derived),
                _ => Type::Unknown,
            },
        }
    }

    /// The type that Flang gives an expression.
    pub(super) fn type_of(&mut self, expr: Node) -> Type {
        let dims = (0..expr.rank()).map(|_| Dim { lower: Some(1), extent: None });
        array_of(self.element_type(expr.ty()), dims, true)
    }

    /// The type of a variable or a component.
    pub(super) fn declared_type(&mut self, symbol: &Symbol) -> Type {
        if matches!(symbol.class, Class::ProcEntity | Class::Subprogram) {
            return Type::Procedure;
        }
        let element = self.element_type(symbol.ty);
        let ty = if symbol.is(Attribute::AssumedRank) {
            Type::Unknown
        } else if symbol.class == Class::AssocEntity {
            array_of(element, (0..symbol.rank).map(|_| Dim { lower: None, extent: None }), false)
        } else {
            let dims = symbol
                .shape
                .iter()
                .map(|it| Dim { lower: it.lower, extent: extent(it.lower, it.upper, Some(1)) });
            let contiguous = symbol.shape.iter().all(|bounds| !bounds.colon)
                || symbol.is(Attribute::Contiguous)
                || symbol.is(Attribute::Allocatable);
            array_of(element, dims, contiguous)
        };
        let pointers = [
            (Attribute::Allocatable, PointerKind::Allocatable),
            (Attribute::Pointer, PointerKind::Associated),
        ];
        match pointers.into_iter().find(|&(attribute, _)| symbol.is(attribute)) {
            Some((_, kind)) => Type::pointer(kind, ty),
            None => ty,
        }
    }

    fn record(&mut self, derived: SymbolId) -> Type {
        let symbol = &self.tree[self.tree[derived].ultimate];
        // Flang's `c_ptr` and its like are not gfortran's.
        if self.is_in_intrinsic_module(symbol) {
            return Type::Unknown;
        }
        // Types in different BLOCKs can share a name.
        let place = symbol.at.filter(|_| self.tree[symbol.owner].kind == ScopeKind::BlockConstruct);
        let suffix = place.map(|at| format!(".{}", self.sources.location(at).line)).unwrap_or_default();
        let id = RecordId::new(&(self.qualified_name(symbol) + &suffix));
        if !self.program.records.contains_key(&id) {
            // A component may point at its own type.
            self.program.records.insert(
                id,
                Record { id, is_union: false, has_bindings: false, bytes: None, fields: Vec::new() },
            );
            self.program.records[&id] = self.lay_out(id, symbol);
        }
        Type::Record(id)
    }

    /// Places each component at its natural alignment, as gfortran does with plain ones.
    fn lay_out(&mut self, id: RecordId, derived: &Symbol) -> Record {
        let tree = self.tree;
        let mut record =
            Record { id, is_union: false, has_bindings: false, bytes: Some(0), fields: Vec::new() };
        for component in derived.members.iter().map(|&id| &tree[id]) {
            let ty = self.declared_type(component);
            let offset = record.bytes.map(|end| end.next_multiple_of(self.alignment(&ty)));
            record.bytes =
                offset.zip(self.program.bytes_of(&ty)).and_then(|(at, bytes)| at.checked_add(bytes));
            if let (true, Type::Record(parent)) = (component.is(Attribute::ParentComp), &ty) {
                record.fields.extend(self.program.records[parent].fields.iter().cloned());
            }
            let private_to =
                component.is(Attribute::Private).then(|| self.scope_path(derived.owner).as_str().into());
            record.fields.push(Field { name: component.name.as_str().into(), ty, offset, private_to });
        }
        let declares = |class| {
            derived.scope.is_some_and(|scope| tree[scope].symbols.iter().any(|&it| tree[it].class == class))
        };
        let inherits = |field: &Field| matches!(field.ty.element(), Type::Record(part) if self.program.records[part].has_bindings);
        record.has_bindings = declares(Class::ProcBinding)
            || declares(Class::TypeParam)
            || !derived.targets.is_empty()
            || record.fields.iter().any(inherits);
        record.bytes = record.bytes.filter(|_| !declares(Class::TypeParam));
        record.bytes = record.bytes.map(|end| end.next_multiple_of(self.widest_alignment(&record)));
        if record.bytes.is_none() {
            record.fields.iter_mut().for_each(|field| field.offset = None);
        }
        record
    }

    fn alignment(&self, ty: &Type) -> u64 {
        match ty.element() {
            Type::Logical { bytes }
            | Type::Int { bytes, .. }
            | Type::Real { bytes }
            | Type::Complex { bytes } => u64::from(*bytes).next_power_of_two(),
            Type::Record(id) => self.widest_alignment(&self.program.records[id]),
            _ => 1,
        }
    }

    fn widest_alignment(&self, record: &Record) -> u64 {
        record.fields.iter().map(|field| self.alignment(&field.ty)).max().unwrap_or(1)
    }
}
