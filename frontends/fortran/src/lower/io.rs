//! Input and output statements.

use super::*;

pub fn verb(kind: Kind) -> Option<IoVerb> {
    Some(match kind {
        Kind::ReadStmt => IoVerb::Read,
        Kind::WriteStmt | Kind::PrintStmt => IoVerb::Write,
        Kind::OpenStmt => IoVerb::Open,
        Kind::CloseStmt => IoVerb::Close,
        Kind::InquireStmt => IoVerb::Inquire,
        Kind::RewindStmt => IoVerb::Rewind,
        Kind::BackspaceStmt => IoVerb::Backspace,
        Kind::EndfileStmt => IoVerb::Endfile,
        Kind::FlushStmt => IoVerb::Flush,
        Kind::WaitStmt => IoVerb::Wait,
        _ => return None,
    })
}

/// A specifier's keyword, and the node that holds its value.
fn keyword_and_value(specifier: Node) -> Option<(Name, Node)> {
    let own_name = |node: Node| Name::from(node.class_name().to_ascii_lowercase().as_str());
    let keyword = match specifier.kind() {
        Kind::Name => return Some(("nml".into(), specifier)),
        Kind::Expr => return Some(("file".into(), specifier)),
        Kind::CharExpr | Kind::CharVar | Kind::IntVar | Kind::LogVar => {
            return Some((own_name(specifier.child(0)), specifier.child(1)));
        }
        Kind::IoUnit | Kind::FileUnitNumber => "unit".into(),
        Kind::Format => "fmt".into(),
        Kind::StatusExpr => "status".into(),
        Kind::StatVariable => "iostat".into(),
        Kind::MsgVariable => "iomsg".into(),
        Kind::IdExpr | Kind::IdVariable => "id".into(),
        Kind::EndLabel => "end".into(),
        Kind::EorLabel => "eor".into(),
        Kind::ErrLabel => "err".into(),
        _ => own_name(specifier),
    };
    Some((keyword, specifier.children().next()?))
}

impl<'t> Lowerer<'t> {
    pub(super) fn io(&mut self, verb: IoVerb, node: Node<'t>) -> Option<Io> {
        let first = node.child(0);
        let (specifiers, items): (Vec<_>, _) = match node.kind() {
            Kind::ReadStmt | Kind::WriteStmt => {
                let [unit, format, controls, items] = node.members();
                (
                    unit.present().into_iter().chain(format.present()).chain(controls.children()).collect(),
                    Some(items),
                )
            }
            Kind::PrintStmt => (vec![first], Some(node.child(1))),
            _ if first.kind() == Kind::Iolength => (vec![first], Some(first.child(1))),
            _ => (first.children().collect(), None),
        };
        let specifiers = specifiers.into_iter().map(|it| self.specifier(verb, it)).collect::<Option<_>>()?;
        let items = items.map_or(Some(Vec::new()), |items| self.io_items(items))?;
        let mut io = Io { verb, specifiers, items };
        if matches!(verb, IoVerb::Read | IoVerb::Write) && io.specifier("unit").is_none() {
            io.specifiers.insert(0, ("unit".into(), Specifier::Star));
        }
        Some(io)
    }

    fn specifier(&mut self, verb: IoVerb, node: Node<'t>) -> Option<(Name, Specifier)> {
        let (keyword, value) = keyword_and_value(node)?;
        if let Some(group) = self.namelist(value) {
            return Some(("nml".into(), group));
        }
        let specifier = match value.kind() {
            Kind::Star => Specifier::Star,
            Kind::Number if keyword == "fmt" => Specifier::Format(label(value)),
            Kind::Number => Specifier::Jump(label(value)),
            Kind::Variable | Kind::Expr if keyword == "unit" => match self.expr(value) {
                Expr { kind: ExprKind::Load(file), ty }
                    if verb == IoVerb::Write && matches!(ty.element(), Type::Character { .. }) =>
                {
                    Specifier::Out(*file)
                }
                unit => Specifier::In(unit),
            },
            Kind::Variable => Specifier::Out(self.place(value)?),
            Kind::Expr => Specifier::In(self.expr(value)),
            _ => return None,
        };
        Some((keyword, specifier))
    }

    /// The group that a name, or a format that is only a name, stands for.
    fn namelist(&mut self, value: Node) -> Option<Specifier> {
        let name = value.all(Kind::Name).next()?;
        let (_, group) = self.resolve(name).filter(|(_, symbol)| symbol.class == Class::Namelist)?;
        let members = group.members.iter().map(|&member| {
            let var = self.variable(self.tree[member].ultimate);
            places::dereferenced(Place::var(&self.program[var]))
        });
        Some(Specifier::Namelist(word(name), members.collect()))
    }

    fn io_items(&mut self, list: Node<'t>) -> Option<Vec<IoItem>> {
        let item = |item: Node<'t>| {
            Some(match item.kind() {
                Kind::Expr => IoItem::Single(Operand::Value(self.expr(item))),
                Kind::Variable => IoItem::Single(Operand::Reference(self.place(item)?)),
                _ => {
                    let (index, range) = self.loop_control(item.child(1))?;
                    IoItem::Loop { index, range: range.into(), items: self.io_items(item.child(0))? }
                }
            })
        };
        list.children().map(item).collect()
    }
}
