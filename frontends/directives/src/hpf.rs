//! The directives of High Performance Fortran.
//!
//! DISTRIBUTE and ALIGN, through templates or not, come down to a layout for each array. A program runs on
//! any number of ranks, so the shape of a PROCESSORS arrangement gives only the proportions of their grid.

use crate::Parsed;
use crate::findings::{Dimension, Findings};
use crate::own::{reductions, spreads};
use crate::site::Site;
use crate::words::Words;
use itertools::Itertools;
use pcc_dialects::ir::*;

const ATTRIBUTES: &[&str] =
    &["processors", "template", "distribute", "align", "dimension", "inherit", "dynamic"];

/// These move data or describe its storage. The runtime moves what each loop needs, whatever they say.
const HINTS: &[&str] = &[
    "redistribute",
    "realign",
    "sequence",
    "no sequence",
    "shadow",
    "range",
    "task_region",
    "end task_region",
    "on",
    "end on",
    "resident",
];

/// A template, an arrangement or an array, by its name in a procedure or outside any.
type Key = (Option<ProcId>, String);

#[derive(Default)]
pub struct Reader<'p> {
    /// The shape of each template, and of each arrangement.
    templates: Table<Key, Vec<Dim>>,
    arrangements: Table<Key, Vec<Dim>>,
    mappings: Table<Key, (Site<'p>, Mapping<'p>)>,
}

#[derive(Clone)]
enum Mapping<'p> {
    Distribute { dims: Option<Vec<Spread>>, onto: Option<&'p str> },
    Align { dummies: Option<Vec<Words<'p>>>, target: &'p str, subscripts: Option<Vec<Words<'p>>> },
}

impl<'p> Reader<'p> {
    pub fn read(&mut self, site: Site<'p>, findings: &mut Findings) -> Parsed {
        let mut words = Words::new(&site.line.text);
        match words.keyword(&[ATTRIBUTES, HINTS, &["independent"]].concat())? {
            "independent" => independent(site, words, findings),
            hint if HINTS.contains(&hint) => Ok(()),
            first => self.declaration(site, first, words),
        }
    }

    /// `DISTRIBUTE a(BLOCK)`, or the attributes first: `TEMPLATE, DISTRIBUTE (BLOCK) :: t(n)`.
    fn declaration(&mut self, site: Site<'p>, first: &'static str, mut words: Words<'p>) -> Parsed {
        let is_mapping = |attribute: &str| matches!(attribute, "distribute" | "align");
        let has_list = words.mentions("::");
        let named_first = (is_mapping(first) && !has_list).then(|| words.name()).transpose()?;
        let (mut attributes, mut mapping, mut shape) = (vec![], None, None);
        let mut next = Some(first);
        while let Some(attribute) = next {
            attributes.push(attribute);
            if is_mapping(attribute) {
                mapping =
                    Some(if attribute == "align" { align(&mut words)? } else { distribute(&mut words)? });
            } else if attribute == "dimension" {
                shape = Some(words.group(bounds)?);
            }
            next = (has_list && words.take(",")).then(|| words.keyword(ATTRIBUTES)).transpose()?;
        }
        if has_list {
            words.expect("::")?;
        }
        let entity = |it: &mut Words<'p>| Ok((it.name()?, it.optional_group(bounds)?));
        let entities = named_first.map_or_else(|| words.list(entity), |name| Ok(vec![(name, None)]))?;
        for (name, own_shape) in entities {
            let key = (site.proc_id(), name.to_lowercase());
            let shape = own_shape.or_else(|| shape.clone()).unwrap_or_default();
            if attributes.contains(&"template") {
                self.templates.insert(key.clone(), shape);
            } else if attributes.contains(&"processors") {
                self.arrangements.insert(key.clone(), shape);
            }
            if mapping.clone().is_some_and(|it| self.mappings.insert(key, (site, it)).is_some()) {
                return Err(format!("`{name}` is already distributed or aligned"));
            }
        }
        words.end()
    }

    /// Directives can come in any order, so layouts are worked out once all are known.
    pub fn finish(self, findings: &mut Findings) -> Result<(), SourceError> {
        for ((_, name), (site, _)) in &self.mappings {
            let dims = self.layout(*site, name, 0)?;
            if let Some(dims) = dims.filter(|_| find(&self.templates, *site, name).is_none()) {
                let laid_out = site.variable(name).and_then(|array| findings.lay_out(*site, array, dims));
                laid_out.map_err(|why| site.error(why))?;
            }
        }
        Ok(())
    }

    /// `None` for what no directive of this unit distributes.
    fn layout(&self, from: Site, name: &str, depth: usize) -> Result<Option<Vec<Dimension>>, SourceError> {
        let Some((site, mapping)) = find(&self.mappings, from, name) else { return Ok(None) };
        let fault = |why| site.error(why);
        let own_shape = self.shape(*site, name).map_err(fault)?;
        let own_rank = own_shape.len();
        let check = |name: &str, rank: Option<usize>, given: Option<usize>| match rank.zip(given) {
            Some((rank, given)) if rank != given => {
                Err(fault(format!("`{name}` has rank {rank}, and the directive gives it rank {given}")))
            }
            _ => Ok(()),
        };
        match mapping {
            Mapping::Distribute { dims, onto } => {
                check(name, Some(own_rank), dims.as_ref().map(Vec::len))?;
                let mut sides = vec![];
                if let Some(onto) = onto {
                    let known = find(&self.arrangements, *site, onto).cloned();
                    let known = known.ok_or_else(|| format!("there are no PROCESSORS `{onto}`"));
                    let known = or_from_module(*site, known)?;
                    let cut =
                        dims.as_ref().map(|dims| dims.iter().filter(|it| **it != Spread::Whole).count());
                    check(onto, known.as_ref().map(Vec::len), cut)?;
                    sides = known.unwrap_or_default();
                }
                Ok(dims.as_ref().map(|dims| distributed(dims, &sides)))
            }
            Mapping::Align { .. } if depth > self.mappings.len() => {
                Err(fault(format!("`{name}` is aligned with itself")))
            }
            Mapping::Align { dummies, target, subscripts } => {
                let target_shape = or_from_module(*site, self.shape(*site, target))?;
                check(name, Some(own_rank), dummies.as_ref().map(Vec::len))?;
                check(target, target_shape.as_ref().map(Vec::len), subscripts.as_ref().map(Vec::len))?;
                let Some(cells) = self.layout(*site, target, depth + 1)? else { return Ok(None) };
                let colons = |count| vec![Words::new(":"); count];
                let dummies = dummies.clone().unwrap_or_else(|| colons(own_rank));
                let subscripts = subscripts.clone().unwrap_or_else(|| colons(cells.len()));
                Ok(Some(aligned(
                    (&dummies, &own_shape),
                    (&subscripts, &target_shape.unwrap_or_default()),
                    &cells,
                )))
            }
        }
    }

    fn shape(&self, site: Site, name: &str) -> Parsed<Vec<Dim>> {
        let declared = |ty: &Type| ty.target().unwrap_or(ty).dims().to_vec();
        find(&self.templates, site, name).cloned().map_or_else(|| Ok(declared(&site.variable(name)?.ty)), Ok)
    }
}

/// Looks for a name in a directive's procedure, then in its host, and then outside any.
fn find<'t, T>(table: &'t Table<Key, T>, site: Site, name: &str) -> Option<&'t T> {
    let scopes = [site.proc_id(), site.proc.and_then(|proc| proc.host), None];
    scopes.into_iter().find_map(|scope| table.get(&(scope, name.to_lowercase())))
}

/// A name that the unit does not declare may come from another file's module.
fn or_from_module(site: Site, shape: Parsed<Vec<Dim>>) -> Result<Option<Vec<Dim>>, SourceError> {
    let uses_modules = site.unit.program.files.values().any(|file| !file.build.requires.is_empty());
    shape.map(Some).or_else(|why| if uses_modules { Ok(None) } else { Err(site.error(why)) })
}

/// `n` or `0:n`. Only numbers count.
fn bounds(words: &mut Words) -> Parsed<Dim> {
    let text = words.expression()?.rest();
    let (lower, upper) = text.split_once(':').unwrap_or(("1", text));
    let [lower, upper] = [lower, upper].map(|it| Words::new(it).as_number());
    Ok(Dim { lower, extent: lower.zip(upper).and_then(|(lower, upper)| (upper - lower + 1).try_into().ok()) })
}

/// The dimensions that are cut pair off with the sides of an arrangement, in order.
fn distributed(spreads: &[Spread], sides: &[Dim]) -> Vec<Dimension> {
    let weights: Option<Vec<u32>> = sides.iter().map(|it| it.extent?.try_into().ok()).collect();
    let mut weights = weights.into_iter().flatten();
    let dimension = |spread: &Spread| match spread {
        Spread::Whole => Dimension::default(),
        _ => Dimension { weight: weights.next(), ..(*spread).into() },
    };
    spreads.iter().map(dimension).collect()
}

/// What stands in the parentheses on one side of an ALIGN, and the shape of what it names.
type Side<'a> = (&'a [Words<'a>], &'a [Dim]);

/// Each dimension lies along the target's dimension that names it. Colons pair off with triplets, in order.
fn aligned((dummies, shape): Side, (subscripts, target_shape): Side, cells: &[Dimension]) -> Vec<Dimension> {
    let mut triplets = subscripts.iter().positions(|it| it.rest().contains(':'));
    let dimension = |(dummy, own): (&Words, &Dim)| {
        let (dim, offset) = match dummy.rest() {
            "*" => return None,
            ":" => {
                let dim = triplets.next()?;
                let first = match subscripts[dim].rest().split(':').map(Words::new).collect_vec()[..] {
                    [_, _, stride] if stride.as_number() != Some(1) => None,
                    [first, ..] if first.end().is_err() => first.as_number(),
                    _ => target_shape.get(dim).and_then(|it| it.lower),
                };
                (dim, first.zip(own.lower).map(|(first, lower)| first - lower))
            }
            name => {
                let dim = subscripts.iter().position(|it| it.mentions(name))?;
                (dim, subscripts[dim].offset_from(name))
            }
        };
        let along = cells.get(dim).filter(|it| it.spread != Spread::Whole)?;
        Some(Dimension { offset: along.offset + offset.unwrap_or(0), ..*along })
    };
    dummies.iter().zip(shape).map(dimension).map(Option::unwrap_or_default).collect()
}

/// `(BLOCK, *) ONTO p`. A star before either says what a dummy argument arrives with.
fn distribute<'p>(words: &mut Words<'p>) -> Parsed<Mapping<'p>> {
    let is_inherited = words.take("*") && words.peek() != "(";
    let is_left_out = is_inherited || words.peek().eq_ignore_ascii_case("onto");
    let dims = (!is_left_out).then(|| spreads(words)).transpose()?;
    let has_target = words.take("onto");
    let onto = match has_target && words.take("*") {
        true => words.name().ok(),
        false => has_target.then(|| words.name()).transpose()?,
    };
    Ok(Mapping::Distribute { dims, onto })
}

/// `(i, j) WITH t(j, i + 1)`
fn align<'p>(words: &mut Words<'p>) -> Parsed<Mapping<'p>> {
    let dummies = words.optional_group(Words::expression)?;
    words.keyword(&["with"])?;
    words.take("*");
    Ok(Mapping::Align {
        dummies,
        target: words.name()?,
        subscripts: words.optional_group(Words::expression)?,
    })
}

/// `, NEW(t), REDUCTION(s)`
fn independent(site: Site, mut words: Words, findings: &mut Findings) -> Parsed {
    // A FORALL has no order to give up.
    let is_forall = site.next_statement().is_some_and(|it| matches!(it.kind, StmtKind::Forall(_)));
    let advice = if is_forall { &mut Advice::default() } else { findings.advise(site)? };
    advice.independent = Some(Arrays::All);
    while words.take(",") || words.end().is_err() {
        match words.keyword(&["new", "reduction", "on home"])? {
            "new" => advice.private.extend(words.group(|it| Ok(site.variable(it.name()?)?.id))?),
            "reduction" => advice.reductions.extend(reductions(site, &mut words)?),
            _ => _ = words.group(Words::expression)?,
        }
    }
    Ok(())
}
