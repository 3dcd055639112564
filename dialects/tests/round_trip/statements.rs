//! Random statements of all three dialects.

use super::*;

impl Random {
    pub fn block(&mut self) -> Block {
        Block {
            stmts: self.some(Self::stmt),
            span: self.maybe(Self::span),
            bare: self.flag(),
            tail: self.rng.u32(..2),
        }
    }

    pub fn stmt(&mut self) -> Stmt {
        let kind = self.nested(3, 29, |r, variant| match variant {
            0 => StmtKind::Label(r.name()),
            1 => StmtKind::Entry(r.proc()),
            2 => StmtKind::Inert(r.text()),
            3 => StmtKind::Assign(r.assign()),
            4 if r.flag() => StmtKind::Comment(r.text()),
            4 => StmtKind::Eval(r.expr()),
            5 => StmtKind::Declare(r.some(|r| Declarator { var: r.var(), value: r.maybe(Self::expr) })),
            6 => StmtKind::For(r.counted_loop().into()),
            7 => StmtKind::While(r.general_loop().into()),
            8 => StmtKind::If { condition: r.expr(), then: r.block(), otherwise: r.block() },
            9 => StmtKind::Switch(Switch {
                value: r.expr(),
                arms: r.some(|r| (r.text(), r.block())),
                has_default: r.flag(),
            }),
            10 => StmtKind::Scope(r.scope()),
            11 => StmtKind::Group(r.block()),
            12 => StmtKind::Where(r.some(|r| (r.maybe(Self::expr), r.block()))),
            13 => {
                let indices = r.some(|r| (r.var(), r.exprs()));
                StmtKind::Forall(Forall { indices, mask: r.maybe(Self::expr), body: r.block() }.into())
            }
            14 => StmtKind::Jump(r.jump()),
            15 => StmtKind::Return(r.maybe(Self::expr)),
            16 => StmtKind::Stop { code: r.maybe(Self::expr), error: r.flag() },
            17 => StmtKind::Io(r.io().into()),
            18 => StmtKind::Allocate(r.allocate().into()),
            19 if r.flag() => StmtKind::Task(r.task_graph().into()),
            19 if r.flag() => StmtKind::Craft(r.craft().into()),
            19 => StmtKind::Opaque(r.opaque()),
            20..23 => StmtKind::Dist(r.dist().into()),
            26.. => StmtKind::Omp(r.omp().into()),
            _ => StmtKind::Mpi(r.mpi().into()),
        });
        let origin = self.maybe(Self::span).map(|span| Origin {
            span,
            lead: span.start / 2,
            fingerprint: self.rng.u64(..),
        });
        Stmt { kind, location: self.location(), origin }
    }

    fn counted_loop(&mut self) -> For {
        use LoopTest::*;
        let [first, limit, step] = self.exprs();
        let (test, facts, name) =
            (self.pick(&[Counted, Lt, Le, Gt, Ge, Ne]), self.facts(), self.maybe(Self::name));
        For {
            index: self.var(),
            declares: self.flag(),
            first,
            test,
            limit,
            step,
            body: self.block(),
            facts,
            name,
        }
    }

    fn general_loop(&mut self) -> While {
        While {
            start: self.block(),
            condition: self.maybe(Self::expr),
            tests_after: self.flag(),
            step: self.maybe(Self::expr),
            body: self.block(),
            facts: self.facts(),
            name: self.maybe(Self::name),
        }
    }

    fn facts(&mut self) -> LoopFacts {
        let verdict = self.maybe(|r| Verdict {
            class: r.pick(&[LoopClass::Parallel, LoopClass::Pipeline, LoopClass::Serial]),
            conditions: r.some(Self::string),
            dependences: r.some(|r| Dependence {
                kind: DependenceKind::Anti,
                on: r.string(),
                vector: r.string(),
                source: r.maybe(|r| Endpoint { at: r.location(), position: 0, among: 2 }),
                sink: None,
            }),
            blockers: r.some(Self::reason),
            ..Verdict::default()
        });
        let placement = self.maybe(|r| Placement {
            template: TemplateId::new("f"),
            level: 0,
            offset: r.number(),
            shift: r.number(),
            key: r.maybe(Self::var),
            order: r.order(),
            inner: r.some(Self::level),
        });
        LoopFacts {
            advice: self.maybe(Self::advice),
            verdict,
            placement,
            partitioned: self.flag(),
            ..LoopFacts::default()
        }
    }

    pub fn reason(&mut self) -> Reason {
        Reason {
            code: self.string(),
            variable: self.maybe(Self::string),
            at: self.maybe(Self::location),
            ..Reason::default()
        }
    }

    fn scope(&mut self) -> Scope {
        Scope {
            open: self.text(),
            close: self.text(),
            bindings: self.some(|r| (r.var(), r.operand())),
            locals: self.some(Self::var),
            name: self.maybe(Self::name),
            body: self.block(),
        }
    }

    fn jump(&mut self) -> Jump {
        match self.rng.u32(..5) {
            0 => Jump::Goto(self.name()),
            1 => Jump::Break(self.maybe(Self::name)),
            2 => Jump::Continue(self.maybe(Self::name)),
            3 => Jump::BySign(self.expr(), [self.name(), self.name(), self.name()]),
            _ => Jump::ByIndex(self.expr(), self.some(Self::name)),
        }
    }

    fn io(&mut self) -> Io {
        use IoVerb::*;
        let specifier = |r: &mut Self| match r.rng.u32(..6) {
            0 => Specifier::Star,
            1 => Specifier::In(r.expr()),
            2 => Specifier::Out(r.place()),
            3 => Specifier::Format(r.name()),
            4 => Specifier::Jump(r.name()),
            _ => Specifier::Namelist(r.name(), r.some(Self::place)),
        };
        Io {
            verb: self.pick(&[Read, Write, Open, Close, Inquire, Rewind, Backspace, Endfile, Flush, Wait]),
            specifiers: self.some(|r| (r.name(), specifier(r))),
            items: self.some(Self::io_item),
        }
    }

    fn io_item(&mut self) -> IoItem {
        self.nested(1, 2, |r, variant| match variant {
            0 => IoItem::Single(r.operand()),
            _ => IoItem::Loop { index: r.var(), range: r.exprs().into(), items: r.some(Self::io_item) },
        })
    }

    fn allocate(&mut self) -> Allocate {
        Allocate {
            frees: self.flag(),
            type_spec: self.maybe(Self::text),
            objects: self.some(|r| (r.place(), r.some(|r| (r.maybe(Self::expr), r.expr())))),
            options: self.some(|r| (r.name(), r.operand())),
        }
    }

    fn level(&mut self) -> Level {
        let template = self.maybe(|_| TemplateId::new("f"));
        Level { index: self.var(), template, offset: self.number(), leads: self.flag() }
    }

    fn order(&mut self) -> Order {
        self.pick(&[Order::Concurrent, Order::Pipelined, Order::Owner])
    }

    fn dist(&mut self) -> DistOp {
        match self.rng.u32(..3) {
            0 => DistOp::Partition(Partition {
                order: self.order(),
                on: self.maybe(|r| (TemplateId::new("f"), r.number())),
                work: self.maybe(Self::exprs),
                setup: self.setup(),
                body: self.block(),
                results: self.block(),
                keeps_index: self.flag(),
                bounds: self.maybe(|r| [r.var(), r.var()]),
                tiling: self.maybe(|r| Tiling { any_order: r.flag(), inner: r.some(Self::level) }),
            }),
            1 => DistOp::Need(Need { on_root: self.flag(), setup: self.setup() }),
            _ => DistOp::Register {
                base: self.operand(),
                offset: self.number(),
                bytes: self.expr(),
                scoped: self.flag(),
            },
        }
    }

    fn setup(&mut self) -> Block {
        Block::of(self.some(|r| {
            let op = match r.rng.u32(..4) {
                0 => DistOp::Family(r.rng.u32(..)),
                1 => DistOp::Require(r.expr()),
                _ => DistOp::Footprint(r.footprint()),
            };
            Stmt::new(StmtKind::Dist(op.into()), r.location())
        }))
    }

    fn footprint(&mut self) -> Footprint {
        let section = |r: &mut Self| Section {
            effect: r.pick(&[Effect::Read, Effect::Write, Effect::Overwrite, Effect::Leave]),
            bytes: r.maybe(Self::expr),
            axes: r.some(Self::axis),
        };
        let transfer = |r: &mut Self| Transfer {
            kind: r.pick(&[TransferKind::Halo, TransferKind::Alltoallv]),
            dim: r.maybe(|_| 1),
            direction: r.maybe(|_| Direction::Left),
            width: r.maybe(|r| r.number() as u64),
        };
        Footprint {
            name: self.name(),
            base: self.operand(),
            guard: self.maybe(Self::expr),
            family: self.rng.u32(..2),
            unproved: self.flag(),
            exact: self.flag(),
            sections: self.some(section),
            transfers: self.some(transfer),
        }
    }

    fn axis(&mut self) -> Axis {
        let fold = match self.rng.u32(..6) {
            0 => return Axis::Offset(self.expr()),
            1 => return Axis::Follow,
            2 => Fold::None,
            3 => Fold::Divide(self.number()),
            4 => Fold::Clip(self.expr()),
            _ => Fold::Wrap(self.expr()),
        };
        let [lower, upper] = self.exprs().map(|offset| Edge { slope: self.number(), offset });
        let track = self.maybe(|r| Track { level: 1, slope: r.number() });
        Axis::Range { stride: self.expr(), lower, upper, fold, track }
    }

    fn omp(&mut self) -> OmpOp {
        use Construct::*;
        let all = [Parallel, Share, For, ParallelFor, Simd, Single, Master, Ordered, Task, Taskwait, Barrier];
        OmpOp { construct: self.pick(&all), clauses: self.some(Self::clause), body: self.block() }
    }

    fn clause(&mut self) -> Clause {
        let op = self.pick(&[Combiner::Sum, Combiner::BitAnd, Combiner::Last]);
        match self.rng.u32(..15) {
            0 => Clause::DefaultNone,
            1 => Clause::Data(self.pick(&[Sharing::Shared, Sharing::Copyin]), self.some(Self::var)),
            2 => Clause::Reduction(op, self.some(Self::var)),
            3 => Clause::If(self.expr()),
            4 => Clause::Schedule(self.pick(&[Schedule::Static, Schedule::Cyclic, Schedule::Reversed])),
            5 => Clause::Collapse(self.rng.u32(1..4)),
            6 => Clause::Nowait,
            7 => Clause::Ordered,
            8 => Clause::NumThreads(self.expr()),
            9 => Clause::Priority(self.expr()),
            10 => Clause::Depend(self.pick(&[Flow::In, Flow::Out, Flow::Inout]), self.place()),
            11 => Clause::Worth(self.expr()),
            12 => Clause::Combine { op, place: self.place(), step: self.maybe(Self::expr) },
            13 => Clause::Buffer(Buffer {
                var: self.var(),
                elements: self.maybe(Self::expr),
                copies_in: self.flag(),
                result: self.maybe(|_| op),
            }),
            _ => Clause::Pipeline { skew: self.rng.u32(..3) },
        }
    }

    fn direct(&mut self) -> DirectOp {
        match self.rng.u32(..5) {
            0 => DirectOp::Resolution { obstacles: self.some(Self::reason) },
            1 => DirectOp::Resolved { blocks: 1, shift: self.number(), cell: self.maybe(Self::expr) },
            2 => DirectOp::Distinct(self.operand(), self.operand()),
            3 => DirectOp::Measure,
            _ => DirectOp::Planes(Box::new(Planes {
                action: self.pick(&[PlaneAction::Halo, PlaneAction::Restore]),
                name: self.name(),
                family: 1,
                blocks: 2,
                if_changed: self.flag(),
                base: self.operand(),
                origin: self.expr(),
                bytes: self.maybe(Self::expr),
                axes: self.some(Self::axis),
            })),
        }
    }

    fn mpi(&mut self) -> MpiOp {
        use Combiner::*;
        let all = [
            Sum,
            Product,
            Min,
            Max,
            And,
            Or,
            Eqv,
            Neqv,
            BitAnd,
            BitOr,
            BitXor,
            With,
            Last,
            Carry,
            Induction,
            ForgetfulMin,
            ForgetfulMax,
            Restart,
            Merge,
        ];
        match self.rng.u32(..11) {
            9.. => MpiOp::Direct(self.direct()),
            0 => MpiOp::Init { alone: self.maybe(Self::reason) },
            1 => MpiOp::Allreduce { op: self.pick(&all), place: self.place(), count: self.maybe(Self::expr) },
            2 => MpiOp::Bcast(self.place()),
            3 => MpiOp::BcastSeed,
            4 => self.pick(&[MpiOp::Barrier, MpiOp::Broadcast, MpiOp::Recall]),
            5 => MpiOp::IoItem {
                data: self.operand(),
                extent: self.maybe(|this| [this.expr(), this.expr()]),
                family: self.maybe(|this| this.rng.u32(1..9)),
            },
            6 => MpiOp::EndRecord,
            7 => MpiOp::MultiIo(MultiIo {
                reads: self.flag(),
                families: (1..self.rng.u32(..4)).collect(),
                done: self.place(),
                file: self.expr(),
                position: self.maybe(Self::expr),
            }),
            _ => MpiOp::OnRoot { body: self.block(), calls_parallel: self.flag() },
        }
    }
}
