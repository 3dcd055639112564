//! Intrinsic procedures, as gfortran has them.

use super::calls::{Actual, actuals, by_reference};
use super::exprs::operation;
use super::places::pointer_itself;
use super::types::elemental;
use super::*;
use pcc_flang::IntrinsicClass;

/// GNU's procedures with side effects. Flang lacks most, and takes the others for pure functions.
const GNU_IMPURE: &str = "abort access alarm backtrace chdir chmod ctime dtime etime exit fdate fget fgetc flush \
    fnum fput fputc free fseek fstat ftell gerror getarg getcwd getenv getgid getlog getpid getuid gmtime hostnm \
    idate ierrno irand isatty itime kill link lstat ltime malloc mclock mclock8 perror ran rand rename secnds \
    second signal sleep srand stat symlnk system time time8 ttynam umask unlink";

/// GNU's elemental functions whose result is a real of the last argument's kind. Flang lacks them.
const GNU_REAL: &str = "algama besj0 besj1 besjn besy0 besy1 besyn cotan cotand dacosd dacosh dasind dasinh \
    datan2d datand datanh dbesj0 dbesj1 dbesjn dbesy0 dbesy1 dbesyn dcosd dcotan dcotand dgamma dlgama dsind \
    dtand imagpart lgamma realpart";

/// GNU's other elemental functions that Flang lacks.
const GNU_ELEMENTAL: &str = "ccotan complex iargc long short zcos zcotan zexp zlog zsin zsqrt";

/// Flang's intrinsics that are ordinary external procedures to gfortran.
const FLANG_ONLY: &str = "dnum dsecnds f_c_string inum izext jnum jzext knum putenv qext qfloat qreal reduce rnum \
    show_descriptor split timef tokenize uint";

fn listed(names: &str, name: &str) -> bool {
    names.split_ascii_whitespace().any(|it| it == name)
}

#[derive(Clone, Copy, PartialEq)]
enum Nature {
    Elemental,
    /// It asks about its first argument, and reads none of its values.
    Inquiry,
    Transformational,
    Impure,
}

#[derive(Clone, Copy)]
pub struct Intrinsic<'t> {
    name: &'t str,
    nature: Nature,
}

impl<'t> Intrinsic<'t> {
    /// An intrinsic of which only the name and the type of its result are known.
    pub fn unclassified(name: &'t str, result: &Type) -> Self {
        let is_impure = *result == Type::Void || listed(GNU_IMPURE, name);
        Self { name, nature: if is_impure { Nature::Impure } else { Nature::Transformational } }
    }

    pub fn impure_id(self) -> Option<ProcId> {
        (self.nature == Nature::Impure).then(|| intrinsic_id(self.name))
    }

    /// Whether its result holds the address of its argument.
    pub fn takes_address(self) -> bool {
        matches!(self.name, "loc" | "c_loc" | "c_funloc")
    }
}

pub fn intrinsic_id(name: &str) -> ProcId {
    ProcId::new(&format!("intrinsic.{name}"))
}

/// The operator that an intrinsic is when its arguments have the type of its result.
fn operator(name: &str) -> Option<BinaryOp> {
    Some(match name {
        "min" | "min0" | "amin1" | "dmin1" => BinaryOp::Min,
        "max" | "max0" | "amax1" | "dmax1" => BinaryOp::Max,
        "mod" | "amod" | "dmod" => BinaryOp::Rem,
        "iand" => BinaryOp::BitAnd,
        "ior" => BinaryOp::BitOr,
        "ieor" => BinaryOp::BitXor,
        _ => return None,
    })
}

/// Whether an intrinsic takes the pointer or allocatable at this position, and not its target.
fn takes_pointer(name: &str, position: usize) -> bool {
    match name {
        "allocated" | "associated" | "null" => position == 0,
        "move_alloc" => position <= 1,
        "c_f_pointer" | "c_f_procpointer" => position == 1,
        _ => false,
    }
}

fn type_of_operand(operand: &Operand) -> &Type {
    match operand {
        Operand::Value(value) => &value.ty,
        Operand::Reference(place) => &place.ty,
    }
}

impl<'t> Lowerer<'t> {
    /// The intrinsic that gfortran takes a procedure for, if any.
    pub(super) fn intrinsic(&self, id: SymbolId) -> Option<Intrinsic<'t>> {
        let symbol = &self.tree[id];
        let name = symbol.name.trim_start_matches("__builtin_");
        let is_undeclared = matches!(symbol.class, Class::ProcEntity | Class::Entity)
            && symbol.interface.is_none()
            && !symbol.is(Attribute::Dummy)
            && !symbol.is(Attribute::Pointer)
            && self.tree[symbol.owner].kind != ScopeKind::Module
            && !self.declarations.externals.contains(&id);
        let may_be_gnu = is_undeclared || symbol.is(Attribute::Intrinsic);
        let nature = match symbol.intrinsic {
            _ if may_be_gnu && listed(GNU_IMPURE, name) => Nature::Impure,
            _ if may_be_gnu && (listed(GNU_REAL, name) || listed(GNU_ELEMENTAL, name)) => Nature::Elemental,
            Some(_) if listed(FLANG_ONLY, name) => return None,
            Some(IntrinsicClass::ElementalFunction) => Nature::Elemental,
            Some(IntrinsicClass::InquiryFunction) => Nature::Inquiry,
            Some(IntrinsicClass::TransformationalFunction) => Nature::Transformational,
            Some(IntrinsicClass::Other) if matches!(name, "null" | "c_loc" | "c_funloc") => {
                Nature::Transformational
            }
            Some(IntrinsicClass::Other) => Nature::Impure,
            None if symbol.bind_name.is_some() || !self.is_in_intrinsic_module(symbol) => return None,
            None if symbol.result.is_none() => Nature::Impure,
            None if symbol.is(Attribute::Elemental) => Nature::Elemental,
            None => Nature::Transformational,
        };
        Some(Intrinsic { name, nature })
    }

    pub(super) fn intrinsic_call(
        &mut self,
        intrinsic: Intrinsic<'t>,
        call: Node<'t>,
        whole: Node<'t>,
        ty: Type,
    ) -> Option<Expr> {
        let (name, actuals) = (word(call.child(0)), actuals(call));
        if intrinsic.takes_address() || actuals.iter().any(|actual| actual.node.kind() != Kind::Expr) {
            return None;
        }
        // A specific procedure of an intrinsic module has a name of Flang's own.
        let is_specific =
            self.resolve(call.child(0)).is_some_and(|(_, symbol)| symbol.class == Class::Subprogram);
        let intrinsic = if is_specific { Intrinsic { name: name.as_str(), ..intrinsic } } else { intrinsic };
        let nature = if ty == Type::Void { Nature::Impure } else { intrinsic.nature };
        // The sizes of descriptors differ between compilers.
        if nature != Nature::Impure
            && !matches!(intrinsic.name, "sizeof" | "c_sizeof" | "storage_size")
            && let Some(constant) = self.folded(whole)
        {
            return Some(constant);
        }
        let args = self.intrinsic_arguments(Intrinsic { nature, ..intrinsic }, &actuals, whole);
        let ty =
            if ty == Type::Void { ty } else { self.gnu_result_type(intrinsic.name, &args).unwrap_or(ty) };
        if nature == Nature::Impure {
            let callee = Callee::Direct(intrinsic_id(intrinsic.name), name);
            return Some(Expr::new(ExprKind::Call(Call { callee, args }.into()), ty));
        }
        if let Some(simpler) = self
            .as_operator(intrinsic.name, &args, &ty)
            .or_else(|| self.as_inquiry(intrinsic.name, &args, &ty))
        {
            return Some(simpler);
        }
        // Given a range of orders, a Bessel function makes an array of its own.
        let is_elemental = nature == Nature::Elemental && !(name.starts_with("bessel_") && args.len() == 3);
        let operands = args.iter().map(|arg| type_of_operand(&arg.value));
        let ty = if is_elemental && ty.is_array() { elemental(ty.element().clone(), operands) } else { ty };
        // A module may pass one of the language's intrinsics on under any name, even that of another.
        let is_built_in =
            |(_, symbol): (SymbolId, &Symbol)| symbol.intrinsic.is_some() && *symbol.name == *intrinsic.name;
        let name =
            if self.resolve(call.child(0)).is_some_and(is_built_in) { intrinsic.name.into() } else { name };
        Some(Expr::new(ExprKind::Intrinsic(IntrinsicCall { name, elemental: is_elemental, args }.into()), ty))
    }

    fn intrinsic_arguments(&mut self, intrinsic: Intrinsic, actuals: &[Actual<'t>], whole: Node) -> Vec<Arg> {
        let tree = self.tree;
        // A reference that Flang has folded away has no list of keywords.
        let keywords: Vec<&str> = match whole.call() {
            Some(call) => match call.procedure {
                Some(specific) => {
                    tree[specific].dummies.iter().flatten().map(|&id| &*tree[id].name).collect()
                }
                None => call.keywords.iter().map(|keyword| &**keyword).collect(),
            },
            None => Vec::new(),
        };
        let position_of = |keyword: &str| keywords.iter().position(|it| *it == keyword);
        let argument = |(index, &Actual { keyword, node }): (usize, &Actual<'t>)| {
            let value = self.expr(node);
            // In `sum(a, mask)` the dimension is left out without a keyword.
            let is_mask =
                position_of("dim") == Some(index) && matches!(value.ty.element(), Type::Logical { .. });
            let by_name = keyword.map(|it| it.as_str()).or(is_mask.then_some("mask")).and_then(position_of);
            let position = by_name.unwrap_or(index);
            let is_object = match intrinsic.nature {
                Nature::Impure => true,
                Nature::Inquiry => {
                    !matches!(keyword.map(|it| it.as_str()), Some("dim" | "kind"))
                        && (index == 0 || keyword.is_some() || intrinsic.name == "associated")
                }
                _ => takes_pointer(intrinsic.name, position),
            };
            let value = match if is_object { by_reference(value) } else { Operand::Value(value) } {
                Operand::Reference(place)
                    if takes_pointer(intrinsic.name, position) || intrinsic.name == "present" =>
                {
                    Operand::Reference(pointer_itself(place))
                }
                operand => operand,
            };
            Arg { position: position as u32, keyword, value }
        };
        actuals.iter().enumerate().map(argument).collect()
    }

    /// The result of a GNU function that Flang would type by its first letter, or not at all.
    fn gnu_result_type(&self, name: &str, args: &[Arg]) -> Option<Type> {
        let types = || args.iter().map(|arg| type_of_operand(&arg.value));
        let kind = || match types().next_back()?.element() {
            &Type::Real { bytes } | &Type::Complex { bytes } => Some(bytes),
            _ => None,
        };
        let element = match name {
            "iargc" | "ierrno" => Type::I32,
            "time8" | "mclock8" => Type::I64,
            "isatty" => Type::Logical { bytes: self.dialect.integer_kind },
            "ctime" | "fdate" | "ttynam" => Type::Character { bytes: None },
            "ccotan" | "complex" | "zcos" | "zcotan" | "zexp" | "zlog" | "zsin" | "zsqrt" => {
                Type::Complex { bytes: kind()? }
            }
            _ if listed(GNU_REAL, name) => Type::Real { bytes: kind()? },
            _ => return None,
        };
        Some(elemental(element, types()))
    }

    fn as_operator(&self, name: &str, args: &[Arg], ty: &Type) -> Option<Expr> {
        let (op, element) = (operator(name)?, ty.element());
        let operand = |arg: &Arg| match &arg.value {
            Operand::Value(value) if arg.keyword.is_none() && value.ty.element() == element => {
                // `max` and `min` skip an argument that is absent.
                let is_optional =
                    value.as_load().and_then(Place::as_var).is_some_and(|id| self.program[id].flags.optional);
                (!is_optional).then(|| value.clone())
            }
            _ => None,
        };
        let operands: Vec<_> = args.iter().map(operand).collect::<Option<_>>()?;
        let chain = operands.into_iter().reduce(|left, right| operation(op, left, right, element.clone()));
        chain.filter(|_| element.is_arithmetic() && args.len() > 1)
    }

    fn as_inquiry(&self, name: &str, args: &[Arg], ty: &Type) -> Option<Expr> {
        let (Arg { value: Operand::Reference(place), .. }, rest) = args.split_first()? else { return None };
        let rank = place.ty.dims().len();
        let dimension = match rest {
            [] if rank == 1 && name == "size" => Some(0),
            [] => None,
            [Arg { keyword, value: Operand::Value(dim), .. }] if keyword.is_none_or(|it| it == "dim") => {
                let ExprKind::Int(dim) = dim.bare().kind else { return None };
                Some(u8::try_from(dim - 1).ok().filter(|&dim| usize::from(dim) < rank)?)
            }
            _ => return None,
        };
        let inquiry = match (name, dimension) {
            ("lbound", Some(dim)) => Inquiry::Lower(dim),
            ("ubound", Some(dim)) => Inquiry::Upper(dim),
            ("size", Some(dim)) => Inquiry::Extent(dim),
            ("allocated" | "associated", None) if place.ty.is_pointer() => Inquiry::Exists,
            ("present", None) if !place.ty.is_pointer() => Inquiry::Exists,
            _ => return None,
        };
        Some(Expr::new(ExprKind::Inquiry(inquiry, place.clone().into()), ty.clone()))
    }
}
