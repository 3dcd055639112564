//! What keeps arrays and programs on the runtime.
//!
//! The runtime chooses the blocks of its own loops, so all arrays of a loop are resolved together or not at all.

use itertools::Itertools;
use pcc_dialects::ir::*;
use petgraph::unionfind::UnionFind;

/// The kinds of obstacle, each of which is a reason's code.
#[derive(Clone, Copy, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
#[expect(clippy::enum_variant_names, reason = "the names are the codes")]
pub enum Why {
    /// How a loop runs, or what it leaves.
    RuntimeSchedule,
    /// How an array lies in memory.
    RuntimeLayout,
    /// What the program does besides computing.
    RuntimeService,
    RuntimeIsFaster,
    /// Not by enough to give up self-contained source for.
    #[strum(serialize = "runtime-is-faster")]
    RuntimeIsSlightlyFaster,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Subject {
    Family(u32),
    /// A region, by its number.
    Region(usize),
}

#[derive(Default)]
pub struct Obstacles {
    subjects: Table<Subject, ()>,
    ties: UnionFind<usize>,
    /// Each written family's name, and where a loop writes it.
    names: Table<u32, (Name, Location)>,
    /// The subject of each, unless it only makes the program link the runtime.
    found: Vec<(Option<usize>, Reason)>,
    /// Those that count only if there are others.
    slight: Vec<(Option<usize>, Reason)>,
    refuses_all: bool,
}

impl Why {
    fn at(self, array: Option<Name>, cause: &str, at: Location) -> Reason {
        let subject = array.map_or("the program".to_owned(), |name| format!("`{name}`"));
        let remedy = match self {
            Self::RuntimeIsFaster | Self::RuntimeIsSlightlyFaster => {
                "write plain MPI anyway with --communication=direct"
            }
            _ => "build the source with the flags of `pcc --print-compile-flags --print-link-flags`",
        };
        Reason {
            code: <&str>::from(self).into(),
            variable: array.map(|name| name.to_string()),
            at: Some(at),
            message: format!("{subject} needs the runtime: {cause}"),
            remedy: remedy.into(),
        }
    }
}

impl Obstacles {
    fn number(&mut self, subject: Subject) -> usize {
        let (number, known) = self.subjects.insert_full(subject, ());
        if known.is_none() {
            self.ties.new_set();
        }
        number
    }

    pub fn tie(&mut self, one: Subject, other: Subject) {
        let [one, other] = [one, other].map(|it| self.number(it));
        self.ties.union(one, other);
    }

    pub fn name(&mut self, family: u32, name: Name, at: Location) {
        self.names.entry(family).or_insert((name, at));
    }

    pub fn name_of(&self, family: u32) -> Option<Name> {
        self.names.get(&family).map(|(name, _)| *name)
    }

    /// Leaves a region or a family to the runtime, with all that is tied to it.
    pub fn refuse(&mut self, subject: Subject, why: Why, array: Option<Name>, cause: &str, at: Location) {
        let number = self.number(subject);
        let kept =
            if matches!(why, Why::RuntimeIsSlightlyFaster) { &mut self.slight } else { &mut self.found };
        kept.push((Some(number), why.at(array, cause, at)));
    }

    /// A program that links the runtime anyway also leaves to it what it runs slightly faster.
    pub fn weigh_slight_gains(&mut self) {
        if !self.found.is_empty() {
            self.found.append(&mut self.slight);
        }
    }

    /// Makes the program link the runtime, though its arrays may do without it.
    pub fn need_service(&mut self, cause: &str, at: Location) {
        self.found.push((None, Why::RuntimeService.at(None, cause, at)));
    }

    pub fn refuse_all(&mut self, why: Why, cause: &str, at: Location) {
        self.refuses_all = true;
        self.found.push((None, why.at(None, cause, at)));
    }

    /// For each of so many regions, whether it is left to the runtime.
    pub fn refused(&mut self, regions: usize) -> Vec<bool> {
        let causes = self.causes();
        let is_refused = |region| {
            let number = self.number(Subject::Region(region));
            self.refuses_all || causes.contains_key(&self.ties.find(number))
        };
        (0..regions).map(is_refused).collect()
    }

    /// The first obstacle of each set of tied subjects that has one.
    fn causes(&self) -> Table<usize, Reason> {
        let own =
            self.found.iter().filter_map(|(subject, reason)| Some((self.ties.find((*subject)?), reason)));
        own.unique_by(|(set, _)| *set).map(|(set, reason)| (set, reason.clone())).collect()
    }

    /// The first obstacle of each array, and all of the program's own.
    pub fn reasons(&self) -> Vec<Reason> {
        let causes = self.causes();
        let tied = self.names.iter().filter_map(|(family, (name, at))| {
            let cause =
                causes.get(&self.ties.find(self.subjects.get_index_of(&Subject::Family(*family))?))?;
            let text = match &cause.variable {
                Some(other) => format!("`{name}` needs the runtime: it is used together with `{other}`"),
                None => cause.message.replacen("the program", &format!("`{name}`"), 1),
            };
            let at = if cause.variable.is_some() { Some(*at) } else { cause.at };
            let (variable, remedy) = (Some(name.to_string()), String::new());
            Some(Reason { variable, at, message: text, remedy, ..cause.clone() })
        });
        let all = self.found.iter().map(|(_, reason)| reason.clone()).chain(tied);
        all.unique_by(|it| it.variable.clone().ok_or_else(|| it.message.clone())).collect()
    }
}
