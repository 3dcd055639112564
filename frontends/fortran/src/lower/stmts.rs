//! Statements that hold no block.

use super::calls::spelled_as;
use super::exprs::converted;
use super::places::{address_of, pointer_itself};
use super::*;
use bstr::ByteSlice;

fn null(pointer: &Place) -> Expr {
    Expr::new(ExprKind::Int(0), pointer.ty.clone())
}

fn optional_name(holder: Node) -> Option<Name> {
    holder.child(0).present().map(word)
}

impl<'t> Lowerer<'t> {
    /// A `Statement` node.
    pub(super) fn statement(&mut self, statement: Node<'t>) -> Option<StmtKind> {
        let node = statement.child(0);
        let jump = StmtKind::Jump;
        Some(match node.kind() {
            Kind::AssignmentStmt => self.assignment(node, self.statement_text(statement))?,
            Kind::PointerAssignmentStmt => self.pointer_assignment(node)?,
            Kind::NullifyStmt => self.nullify(node)?,
            Kind::CallStmt => self.call_statement(statement)?,
            Kind::AllocateStmt => self.allocate(statement)?,
            Kind::DeallocateStmt => self.deallocate(node)?,
            Kind::IfStmt => self.logical_if(statement),
            Kind::WhereStmt => self.where_statement(node)?,
            Kind::ForallStmt => self.forall_statement(statement)?,
            Kind::GotoStmt => jump(Jump::Goto(label(node.child(0)))),
            Kind::ExitStmt => jump(Jump::Break(optional_name(node))),
            Kind::CycleStmt => jump(Jump::Continue(optional_name(node))),
            Kind::ComputedGotoStmt => {
                jump(Jump::ByIndex(self.expr(node.child(1)), node.child(0).children().map(label).collect()))
            }
            Kind::ArithmeticIfStmt => {
                jump(Jump::BySign(self.expr(node.child(0)), [1, 2, 3].map(|at| label(node.child(at)))))
            }
            Kind::ReturnStmt => StmtKind::Return(node.child(0).present().map(|way| self.expr(way))),
            Kind::StopStmt if node.child(2).present().is_none() => StmtKind::Stop {
                code: node.child(1).present().map(|code| self.expr(code.child(0))),
                error: node.child(0).kind() == Kind::ErrorStop,
            },
            Kind::EntryStmt => StmtKind::Entry(self.proc_id(node.child(0).symbol()?)),
            Kind::ContinueStmt => StmtKind::Inert("continue".into()),
            Kind::FormatStmt | Kind::DataStmt | Kind::NamelistStmt => {
                StmtKind::Inert(self.statement_text(statement))
            }
            kind => StmtKind::Io(self.io(io::verb(kind)?, node)?.into()),
        })
    }

    /// An `AssignmentStmt`, with its text in case it is a defined one.
    pub(super) fn assignment(&mut self, node: Node<'t>, text: Text) -> Option<StmtKind> {
        let (target, value) = (self.place(node.child(0))?, self.expr(node.child(1)));
        if node.call().is_some() {
            let call = self.call_on(node, vec![target.load(), value], Type::Void)?;
            return Some(StmtKind::Opaque(spelled_as("a defined assignment", text, call)));
        }
        let value = converted(value, target.ty.element());
        Some(StmtKind::Assign(Assign { target, op: None, value }))
    }

    fn pointer_assignment(&mut self, node: Node<'t>) -> Option<StmtKind> {
        let [pointer, bounds, target] = node.members();
        if bounds.children().next().is_some() {
            return None;
        }
        let pointer = pointer_itself(self.place(pointer)?);
        let value = match self.expr(target) {
            Expr { kind: ExprKind::Intrinsic(call), .. } if call.name == "null" => null(&pointer),
            value if pointer.ty == Type::Procedure => value,
            Expr { kind: ExprKind::Load(target), .. } => address_of(*target),
            _ => return None,
        };
        Some(StmtKind::Assign(Assign { target: pointer, op: None, value }))
    }

    fn nullify(&mut self, node: Node<'t>) -> Option<StmtKind> {
        let mut each = Vec::new();
        for object in node.child(0).children() {
            let target = pointer_itself(self.place(object)?);
            each.push(self.made(StmtKind::Assign(Assign { value: null(&target), target, op: None })));
        }
        Some(if each.len() == 1 { each.remove(0).kind } else { StmtKind::Group(Block::of(each)) })
    }

    fn call_statement(&mut self, statement: Node<'t>) -> Option<StmtKind> {
        let node = statement.child(0);
        let call = self.call(node.child(0), node, Type::Void)?;
        let text = || self.statement_text(statement);
        let jumps = node.all(Kind::AltReturnSpec).next().is_some();
        Some(match call.kind {
            ExprKind::Opaque(bound) => StmtKind::Opaque(Opaque { text: text(), jumps, ..*bound }),
            _ if jumps => {
                StmtKind::Opaque(Opaque { jumps, ..spelled_as("an alternate return", text(), call) })
            }
            _ => StmtKind::Eval(call),
        })
    }

    fn allocate(&mut self, statement: Node<'t>) -> Option<StmtKind> {
        let [type_spec, allocations, options] = statement.child(0).members();
        let mut objects = Vec::new();
        for [object, shape, coshape] in allocations.children().map(Node::members) {
            if coshape.present().is_some() {
                return None;
            }
            let bounds = shape.children().map(Node::members);
            let bounds =
                bounds.map(|[lower, upper]| (lower.present().map(|it| self.expr(it)), self.expr(upper)));
            let bounds = bounds.collect();
            objects.push((pointer_itself(self.place(object)?), bounds));
        }
        let type_spec = match type_spec.present() {
            // The IR has no room for what a type's parameters read.
            Some(spec) if spec.all(Kind::Expr).any(|parameter| parameter.value().is_none()) => return None,
            Some(_) => {
                let text = self.statement_text(statement);
                Some(text.split_once_str("(")?.1.split_once_str("::")?.0.trim_ascii().into())
            }
            None => None,
        };
        let options = self.allocation_options(options)?;
        Some(StmtKind::Allocate(Allocate { frees: false, type_spec, objects, options }.into()))
    }

    fn deallocate(&mut self, node: Node<'t>) -> Option<StmtKind> {
        let object = |object| Some((pointer_itself(self.place(object)?), Vec::new()));
        let objects = node.child(0).children().map(object).collect::<Option<_>>()?;
        let options = self.allocation_options(node.child(1))?;
        Some(StmtKind::Allocate(Allocate { frees: true, type_spec: None, objects, options }.into()))
    }

    fn allocation_options(&mut self, list: Node<'t>) -> Option<Vec<(Name, Operand)>> {
        let option = |option: Node<'t>| {
            let value = option.child(0);
            Some(match option.kind() {
                Kind::Source => ("source".into(), Operand::Value(self.expr(value))),
                Kind::Mold => ("mold".into(), Operand::Value(self.expr(value))),
                Kind::StatVariable => ("stat".into(), Operand::Reference(self.place(value)?)),
                Kind::MsgVariable => ("errmsg".into(), Operand::Reference(self.place(value)?)),
                _ => return None,
            })
        };
        list.children().map(option).collect()
    }
}
