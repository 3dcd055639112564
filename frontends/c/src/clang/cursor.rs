//! Nodes of clang's syntax tree.

use super::*;
use pcc_dialects::ir::{BinaryOp, Name, UnaryOp};
use std::hash::{Hash, Hasher};

#[derive(Clone, Copy)]
pub struct Cursor<'u>(CXCursor, PhantomData<&'u Unit>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    MacroDefinition,
    MacroExpansion,
    Include,

    Function,
    Variable,
    Parameter,
    Enumerator,
    Typedef,
    /// The declaration of a struct, union or enum.
    Tag,
    OtherDeclaration,

    Compound,
    Declarations,
    /// An expression and its semicolon. Clang has no such node; the copy of its tree does.
    ExprStmt,
    Empty,
    If,
    Switch,
    Case,
    Default,
    Label,
    While,
    Do,
    For,
    Goto,
    ComputedGoto,
    Break,
    Continue,
    Return,
    Asm,
    /// A statement with attributes.
    OtherStmt,

    Integer,
    /// A real or imaginary constant.
    Real,
    String,
    Name,
    Member,
    Subscript,
    Call,
    Paren,
    Operator(Operator),
    Conditional,
    Cast,
    /// Also `_Alignof`.
    Sizeof,
    BraceList,
    CompoundLiteral,
    StmtExpr,
    Generic,
    LabelAddress,
    /// What libclang does not tell apart: implicit conversions, designators, `a ?: b` and some builtins.
    OtherExpr,

    /// A mention of a type, member or label, or an attribute.
    Annotation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Unary(UnaryOp),
    Binary(BinaryOp),
    Assign(Option<BinaryOp>),
    /// `++` and `--`.
    Step {
        op: BinaryOp,
        postfix: bool,
    },
    AddressOf,
    Deref,
    /// `__extension__`.
    Extension,
    /// `__real__` and `__imag__`.
    ComplexPart,
}

impl<'u> Cursor<'u> {
    pub(super) fn new(raw: CXCursor) -> Self {
        Self(raw, PhantomData)
    }

    fn non_null(raw: CXCursor) -> Option<Self> {
        unsafe { clang_isInvalid(raw.kind) == 0 }.then(|| Self::new(raw))
    }

    pub fn kind(self) -> Kind {
        match self.0.kind {
            CXCursor_MacroDefinition => Kind::MacroDefinition,
            CXCursor_MacroExpansion => Kind::MacroExpansion,
            CXCursor_InclusionDirective => Kind::Include,
            CXCursor_FunctionDecl => Kind::Function,
            CXCursor_VarDecl => Kind::Variable,
            CXCursor_ParmDecl => Kind::Parameter,
            CXCursor_EnumConstantDecl => Kind::Enumerator,
            CXCursor_TypedefDecl => Kind::Typedef,
            CXCursor_StructDecl | CXCursor_UnionDecl | CXCursor_EnumDecl => Kind::Tag,
            CXCursor_CompoundStmt => Kind::Compound,
            CXCursor_DeclStmt => Kind::Declarations,
            CXCursor_NullStmt => Kind::Empty,
            CXCursor_IfStmt => Kind::If,
            CXCursor_SwitchStmt => Kind::Switch,
            CXCursor_CaseStmt => Kind::Case,
            CXCursor_DefaultStmt => Kind::Default,
            // The declaration `__label__ name;` has the same kind, and no statement inside.
            CXCursor_LabelStmt if self.children().is_empty() => Kind::OtherDeclaration,
            CXCursor_LabelStmt => Kind::Label,
            CXCursor_WhileStmt => Kind::While,
            CXCursor_DoStmt => Kind::Do,
            CXCursor_ForStmt => Kind::For,
            CXCursor_GotoStmt => Kind::Goto,
            CXCursor_IndirectGotoStmt => Kind::ComputedGoto,
            CXCursor_BreakStmt => Kind::Break,
            CXCursor_ContinueStmt => Kind::Continue,
            CXCursor_ReturnStmt => Kind::Return,
            CXCursor_AsmStmt | CXCursor_MSAsmStmt => Kind::Asm,
            CXCursor_IntegerLiteral | CXCursor_CharacterLiteral => Kind::Integer,
            CXCursor_FloatingLiteral | CXCursor_ImaginaryLiteral => Kind::Real,
            CXCursor_StringLiteral => Kind::String,
            CXCursor_DeclRefExpr => Kind::Name,
            CXCursor_MemberRefExpr => Kind::Member,
            CXCursor_ArraySubscriptExpr => Kind::Subscript,
            CXCursor_CallExpr => Kind::Call,
            CXCursor_ParenExpr => Kind::Paren,
            CXCursor_UnaryOperator => Kind::Operator(self.unary_operator()),
            CXCursor_BinaryOperator | CXCursor_CompoundAssignOperator => {
                Kind::Operator(self.binary_operator())
            }
            CXCursor_ConditionalOperator => Kind::Conditional,
            CXCursor_CStyleCastExpr => Kind::Cast,
            CXCursor_UnaryExpr => Kind::Sizeof,
            CXCursor_InitListExpr => Kind::BraceList,
            CXCursor_CompoundLiteralExpr => Kind::CompoundLiteral,
            CXCursor_StmtExpr => Kind::StmtExpr,
            CXCursor_GenericSelectionExpr => Kind::Generic,
            CXCursor_AddrLabelExpr => Kind::LabelAddress,
            _ if self.is_expression() => Kind::OtherExpr,
            other if unsafe { clang_isStatement(other) != 0 } => Kind::OtherStmt,
            other if unsafe { clang_isDeclaration(other) != 0 } => Kind::OtherDeclaration,
            _ => Kind::Annotation,
        }
    }

    fn unary_operator(self) -> Operator {
        match unsafe { clang_getCursorUnaryOperatorKind(self.0) } {
            CXUnaryOperator_PostInc => Operator::Step { op: BinaryOp::Add, postfix: true },
            CXUnaryOperator_PostDec => Operator::Step { op: BinaryOp::Sub, postfix: true },
            CXUnaryOperator_PreInc => Operator::Step { op: BinaryOp::Add, postfix: false },
            CXUnaryOperator_PreDec => Operator::Step { op: BinaryOp::Sub, postfix: false },
            CXUnaryOperator_AddrOf => Operator::AddressOf,
            CXUnaryOperator_Deref => Operator::Deref,
            CXUnaryOperator_Plus => Operator::Unary(UnaryOp::Plus),
            CXUnaryOperator_Minus => Operator::Unary(UnaryOp::Neg),
            CXUnaryOperator_Not => Operator::Unary(UnaryOp::BitNot),
            CXUnaryOperator_LNot => Operator::Unary(UnaryOp::Not),
            CXUnaryOperator_Extension => Operator::Extension,
            _ => Operator::ComplexPart,
        }
    }

    fn binary_operator(self) -> Operator {
        let kind = unsafe { clang_getCursorBinaryOperatorKind(self.0) };
        let op = match kind {
            CXBinaryOperator_Assign => return Operator::Assign(None),
            CXBinaryOperator_Mul | CXBinaryOperator_MulAssign => BinaryOp::Mul,
            CXBinaryOperator_Div | CXBinaryOperator_DivAssign => BinaryOp::Div,
            CXBinaryOperator_Rem | CXBinaryOperator_RemAssign => BinaryOp::Rem,
            CXBinaryOperator_Add | CXBinaryOperator_AddAssign => BinaryOp::Add,
            CXBinaryOperator_Sub | CXBinaryOperator_SubAssign => BinaryOp::Sub,
            CXBinaryOperator_Shl | CXBinaryOperator_ShlAssign => BinaryOp::Shl,
            CXBinaryOperator_Shr | CXBinaryOperator_ShrAssign => BinaryOp::Shr,
            CXBinaryOperator_And | CXBinaryOperator_AndAssign => BinaryOp::BitAnd,
            CXBinaryOperator_Xor | CXBinaryOperator_XorAssign => BinaryOp::BitXor,
            CXBinaryOperator_Or | CXBinaryOperator_OrAssign => BinaryOp::BitOr,
            CXBinaryOperator_LT => BinaryOp::Lt,
            CXBinaryOperator_GT => BinaryOp::Gt,
            CXBinaryOperator_LE => BinaryOp::Le,
            CXBinaryOperator_GE => BinaryOp::Ge,
            CXBinaryOperator_EQ => BinaryOp::Eq,
            CXBinaryOperator_NE => BinaryOp::Ne,
            CXBinaryOperator_LAnd => BinaryOp::And,
            CXBinaryOperator_LOr => BinaryOp::Or,
            _ => BinaryOp::Comma,
        };
        if self.0.kind == CXCursor_CompoundAssignOperator {
            Operator::Assign(Some(op))
        } else {
            Operator::Binary(op)
        }
    }

    pub fn is_expression(self) -> bool {
        unsafe { clang_isExpression(self.0.kind) != 0 }
    }

    pub fn children(self) -> Vec<Self> {
        extern "C" fn push(child: CXCursor, _: CXCursor, all: CXClientData) -> CXChildVisitResult {
            unsafe { &mut *all.cast::<Vec<Cursor>>() }.push(Cursor::new(child));
            CXChildVisit_Continue
        }
        let mut all = Vec::new();
        unsafe { clang_visitChildren(self.0, push, (&raw mut all).cast()) };
        all
    }

    /// A declaration's name, or a string constant with its pieces joined.
    pub fn spelling(self) -> BString {
        bytes(unsafe { clang_getCursorSpelling(self.0) })
    }

    pub fn name(self) -> Name {
        Name::from(&self.spelling().to_string())
    }

    /// The name that the linker sees, which an `asm` label changes.
    pub fn link_name(self) -> Name {
        Name::from(&bytes(unsafe { clang_Cursor_getMangling(self.0) }).to_string())
    }

    pub fn ty(self) -> CType<'u> {
        CType::new(unsafe { clang_getCursorType(self.0) })
    }

    /// Where a declaration's name is, or where a statement starts.
    pub fn position(self) -> Position<'u> {
        Position(unsafe { clang_getCursorLocation(self.0) }, PhantomData)
    }

    /// The start of the first token, and the end of the last.
    pub fn extent(self) -> [Position<'u>; 2] {
        let range = unsafe { clang_getCursorExtent(self.0) };
        unsafe { [clang_getRangeStart(range), clang_getRangeEnd(range)] }.map(|it| Position(it, PhantomData))
    }

    /// The file and bytes of a directive or of a macro's use.
    pub fn span(self) -> Option<(File<'u>, Range<u32>)> {
        let (file, _) = self.position().in_file()?;
        Some((file, offsets(unsafe { clang_getCursorExtent(self.0) })))
    }

    /// The first token as it is spelled, be that in a macro's definition or by `##`.
    pub fn first_token(self) -> BString {
        let [start, _] = self.extent();
        self.spell_tokens(unsafe { clang_getRange(start.0, start.0) }).into_iter().next().unwrap_or_default()
    }

    /// The tokens of a macro's definition, from its name on.
    pub fn tokens(self) -> Vec<BString> {
        self.spell_tokens(unsafe { clang_getCursorExtent(self.0) })
    }

    fn spell_tokens(self, range: CXSourceRange) -> Vec<BString> {
        let unit = unsafe { clang_Cursor_getTranslationUnit(self.0) };
        map_tokens(unit, range, |token| bytes(unsafe { clang_getTokenSpelling(unit, token) }))
    }

    /// A declaration as clang prints it, with macros expanded. `whole` adds the initializer or the body.
    pub fn printed(self, whole: bool) -> BString {
        unsafe {
            let policy = clang_getCursorPrintingPolicy(self.0);
            clang_PrintingPolicy_setProperty(
                policy,
                CXPrintingPolicy_SuppressInitializers,
                u32::from(!whole),
            );
            clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_TerseOutput, u32::from(!whole));
            let text = bytes(clang_getCursorPrettyPrinted(self.0, policy));
            clang_PrintingPolicy_dispose(policy);
            with_reserved_keywords(text)
        }
    }

    /// The value of an integer constant expression. Clang ignores any side effects in it.
    pub fn integer_value(self) -> Option<i64> {
        unsafe {
            let result = clang_Cursor_Evaluate(self.0);
            if result.is_null() {
                return None;
            }
            let value = (clang_EvalResult_getKind(result) == CXEval_Int)
                .then(|| clang_EvalResult_getAsLongLong(result));
            clang_EvalResult_dispose(result);
            value
        }
    }

    /// The declaration that a name or a member access stands for.
    pub fn referenced(self) -> Option<Self> {
        Self::non_null(unsafe { clang_getCursorReferenced(self.0) })
    }

    pub fn first_declaration(self) -> Self {
        Self::new(unsafe { clang_getCanonicalCursor(self.0) })
    }

    pub fn initializer(self) -> Option<Self> {
        Self::non_null(unsafe { clang_Cursor_getVarDeclInitializer(self.0) })
    }

    pub fn parameters(self) -> Vec<Self> {
        let count = u32::try_from(unsafe { clang_Cursor_getNumArguments(self.0) }).unwrap_or(0);
        (0..count).map(|index| Self::new(unsafe { clang_Cursor_getArgument(self.0, index) })).collect()
    }

    pub fn included_file(self) -> Option<File<'u>> {
        let file = unsafe { clang_getIncludedFile(self.0) };
        (!file.is_null()).then_some(File(file, PhantomData))
    }

    /// A member's offset in bytes; none for a bit-field.
    pub fn field_offset(self) -> Option<u64> {
        let bits = u64::try_from(unsafe { clang_Cursor_getOffsetOfField(self.0) }).ok()?;
        unsafe { clang_Cursor_isBitField(self.0) == 0 }.then_some(bits / 8)
    }

    /// Whether this member, or this struct or union without a tag or typedef, has no name.
    pub fn is_unnamed(self) -> bool {
        let name = self.spelling();
        name.is_empty() || name.contains(&b'(')
    }

    pub fn is_union(self) -> bool {
        self.0.kind == CXCursor_UnionDecl
    }

    pub fn is_definition(self) -> bool {
        unsafe { clang_isCursorDefinition(self.0) != 0 }
    }

    pub fn is_in_system_header(self) -> bool {
        unsafe { clang_Location_isInSystemHeader(self.position().0) != 0 }
    }

    pub fn has_external_linkage(self) -> bool {
        unsafe { clang_getCursorLinkage(self.0) == CXLinkage_External }
    }

    /// Whether this is declared at file scope or is `extern`.
    pub fn has_linkage(self) -> bool {
        unsafe { clang_getCursorLinkage(self.0) > CXLinkage_NoLinkage }
    }

    pub fn has_attributes(self) -> bool {
        unsafe { clang_Cursor_hasAttrs(self.0) != 0 }
    }

    pub fn has_static_storage(self) -> bool {
        unsafe { clang_Cursor_hasVarDeclGlobalStorage(self.0) == 1 }
    }

    pub fn is_extern(self) -> bool {
        unsafe { clang_Cursor_getStorageClass(self.0) == CX_SC_Extern }
    }

    pub fn is_register(self) -> bool {
        unsafe { clang_Cursor_getStorageClass(self.0) == CX_SC_Register }
    }

    pub fn is_thread_local(self) -> bool {
        unsafe { clang_getCursorTLSKind(self.0) != CXTLS_None }
    }

    pub fn is_inline(self) -> bool {
        unsafe { clang_Cursor_isFunctionInlined(self.0) != 0 }
    }

    pub fn is_variadic(self) -> bool {
        unsafe { clang_Cursor_isVariadic(self.0) != 0 }
    }
}

impl PartialEq for Cursor<'_> {
    fn eq(&self, other: &Self) -> bool {
        unsafe { clang_equalCursors(self.0, other.0) != 0 }
    }
}

impl Eq for Cursor<'_> {}

impl Hash for Cursor<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u32(unsafe { clang_hashCursor(self.0) });
    }
}
