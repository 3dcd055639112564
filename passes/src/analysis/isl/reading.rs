//! Makes sets and relations from text. What [`notation`] does not know goes to isl's own reader.

use super::notation::{self, Case, Entry};
use super::{CONSTANT, Context, EXISTENTIAL, Handle, PARAMETER, Relation, SET, Set};
use std::ffi::{CString, c_char, c_int, c_uint};
use std::marker::PhantomData;

const INPUT: c_int = 2;
const OUTPUT: c_int = SET;

unsafe extern "C" {
    fn isl_set_read_from_str(context: Handle, text: *const c_char) -> Handle;
    fn isl_union_map_read_from_str(context: Handle, text: *const c_char) -> Handle;
    fn isl_space_alloc(context: Handle, parameters: c_uint, inputs: c_uint, outputs: c_uint) -> Handle;
    fn isl_space_set_dim_name(space: Handle, kind: c_int, dim: c_uint, name: *const c_char) -> Handle;
    fn isl_space_copy(space: Handle) -> Handle;
    fn isl_basic_map_from_constraint_matrices(
        space: Handle,
        equal: Handle,
        at_least: Handle,
        a: c_int,
        b: c_int,
        c: c_int,
        d: c_int,
        e: c_int,
    ) -> Handle;
    fn isl_map_empty(space: Handle) -> Handle;
    fn isl_map_from_basic_map(map: Handle) -> Handle;
    fn isl_map_union(map: Handle, other: Handle) -> Handle;
    fn isl_map_project_out(map: Handle, kind: c_int, first: c_uint, count: c_uint) -> Handle;
    fn isl_map_set_tuple_name(map: Handle, kind: c_int, name: *const c_char) -> Handle;
    fn isl_map_range(map: Handle) -> Handle;
    fn isl_map_params(map: Handle) -> Handle;
    fn isl_set_union(set: Handle, other: Handle) -> Handle;
    fn isl_union_map_empty(space: Handle) -> Handle;
    fn isl_union_map_add_map(all: Handle, map: Handle) -> Handle;
}

impl Context {
    /// Reads `[n] -> { S[i] -> A[i + 1] : 0 <= i < n }`.
    pub fn relation(&self, text: &str) -> Relation<'_> {
        let known = notation::read(text).filter(|it| it.entries.iter().all(|it| it.tuples.len() == 2));
        let Some(union) = known else { return self.relation_by_isl(text) };
        // SAFETY: each handle is made here and consumed once.
        let all = unsafe {
            let none = isl_union_map_empty(self.space(&union.parameters, 0, 0));
            union
                .entries
                .iter()
                .fold(none, |all, it| isl_union_map_add_map(all, self.map(&union.parameters, it)))
        };
        Relation(all, PhantomData)
    }

    /// Reads `[n] -> { [i] : 0 <= i < n }`.
    pub fn points(&self, text: &str) -> Set<'_> {
        let known = notation::read(text).filter(|it| it.entries.iter().all(|it| it.tuples.len() < 2));
        // SAFETY: each handle is made here and consumed once.
        let all = known.and_then(|union| unsafe {
            let set = |entry: &Entry| {
                let convert = if entry.tuples.is_empty() { isl_map_params } else { isl_map_range };
                convert(self.map(&union.parameters, entry))
            };
            union.entries.iter().map(set).reduce(|all, one| isl_set_union(all, one))
        });
        all.map_or_else(|| self.points_by_isl(text), |all| Set(all, PhantomData))
    }

    fn relation_by_isl(&self, text: &str) -> Relation<'_> {
        // SAFETY: the text outlives the call.
        Relation(unsafe { isl_union_map_read_from_str(self.handle, terminated(text).as_ptr()) }, PhantomData)
    }

    fn points_by_isl(&self, text: &str) -> Set<'_> {
        // SAFETY: the text outlives the call.
        Set(unsafe { isl_set_read_from_str(self.handle, terminated(text).as_ptr()) }, PhantomData)
    }

    /// A map for the caller to consume. The tuple of a set is its output.
    fn map(&self, parameters: &[&str], Entry { tuples, existentials, cases }: &Entry) -> Handle {
        let [output, input] = [0, 1].map(|back| tuples.iter().nth_back(back).copied().unwrap_or_default());
        let columns = 1 + parameters.len() + input.1 + output.1 + existentials;
        // SAFETY: each handle is made here and consumed once, the space by the empty map.
        unsafe {
            let space = self.space(parameters, input.1, output.1 + existentials);
            let basic = |Case { equal, at_least }: &Case| {
                let [equal, at_least] = [equal, at_least].map(|rows| self.matrix(rows, columns));
                let (space, [a, b, c, d, e]) =
                    (isl_space_copy(space), [CONSTANT, PARAMETER, INPUT, OUTPUT, EXISTENTIAL]);
                isl_map_from_basic_map(isl_basic_map_from_constraint_matrices(
                    space, equal, at_least, a, b, c, d, e,
                ))
            };
            let basics: Vec<_> = cases.iter().map(basic).collect();
            let all = basics.into_iter().fold(isl_map_empty(space), |all, one| isl_map_union(all, one));
            let all = isl_map_project_out(all, OUTPUT, output.1 as c_uint, *existentials as c_uint);
            let names = [(INPUT, input.0), (OUTPUT, output.0)];
            names.into_iter().fold(all, |all, (kind, name)| {
                name.map_or(all, |name| isl_map_set_tuple_name(all, kind, terminated(name).as_ptr()))
            })
        }
    }

    /// A space for the caller to consume.
    fn space(&self, parameters: &[&str], inputs: usize, outputs: usize) -> Handle {
        // SAFETY: each step consumes the space and gives it back, and isl copies the names.
        unsafe {
            let space =
                isl_space_alloc(self.handle, parameters.len() as c_uint, inputs as c_uint, outputs as c_uint);
            (0..).zip(parameters).fold(space, |space, (dim, name)| {
                isl_space_set_dim_name(space, PARAMETER, dim, terminated(name).as_ptr())
            })
        }
    }
}

fn terminated(text: &str) -> CString {
    CString::new(text).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    unsafe extern "C" {
        fn isl_union_map_is_equal(map: Handle, other: Handle) -> c_int;
        fn isl_set_is_equal(set: Handle, other: Handle) -> c_int;
    }

    fn sum(random: &mut fastrand::Rng) -> String {
        let (name, number) = (["n", "I", "i", "j"][random.usize(..4)], random.i64(1..5));
        match random.u8(..8) {
            0 => format!("{} + ({})", sum(random), sum(random)),
            1 => format!("(-{number}*({}))", sum(random)),
            2 => format!("floor(({})/{number})", sum(random)),
            3 => format!("{name} mod {number}"),
            4 => number.to_string(),
            _ => format!("(-{number} - {number}{name})"),
        }
    }

    fn formula(random: &mut fastrand::Rng, depth: u8) -> String {
        let compared = ["<", "<=", "=", "!=", ">=", ">"][random.usize(..6)];
        match random.u8(if depth == 0 { 4..9 } else { 0..9 }) {
            0 | 1 => format!("{} and {}", formula(random, depth - 1), formula(random, depth - 1)),
            2 => format!("{} or ({})", formula(random, depth - 1), formula(random, depth - 1)),
            3 => format!("not ({})", formula(random, depth - 1)),
            4 => "true".into(),
            5 => format!("I <= {} < I + 8", sum(random)),
            _ => format!("{} {compared} {}", sum(random), sum(random)),
        }
    }

    #[test]
    fn both_readers_agree() {
        let (isl, random) = (Context::default(), &mut fastrand::Rng::with_seed(1));
        for _ in 0..300 {
            let (value, formula) = (sum(random), formula(random, 2));
            let relation = format!("[n, I] -> {{ S[i, j] -> A[{value}, any, i] : {formula}; T[0] -> [] }}");
            let sets = [
                format!("[n, I] -> {{ [i] : exists (j : {formula}); [i] : i = n }}"),
                format!("[n, I] -> {{ : exists (i, j : {formula}) }}"),
            ];
            assert!(sets.iter().chain([&relation]).all(|it| notation::read(it).is_some()), "{relation}");
            isl.start_nest();
            // SAFETY: all four are live, or null.
            unsafe {
                let (own, theirs) = (isl.relation(&relation), isl.relation_by_isl(&relation));
                assert_eq!(isl_union_map_is_equal(own.0, theirs.0), 1, "{relation}");
                for set in &sets {
                    let (own, theirs) = (isl.points(set), isl.points_by_isl(set));
                    assert_eq!(isl_set_is_equal(own.0, theirs.0), 1, "{set}");
                }
            }
        }
    }

    #[test]
    fn isl_reads_the_rest() {
        let isl = Context::default();
        for rest in [
            "i = min(3, 4)",
            "not exists (j : j > i and j < 4) and i < 4",
            "9223372036854775807*(2i - 6) = 0",
        ] {
            let text = format!("[] -> {{ [i] : {rest} }}");
            assert!(notation::read(&text).is_none(), "{rest}");
            assert_eq!(isl.points(&text).range(0), [Some(3); 2], "{rest}");
        }
        assert!(!isl.relation("[] -> { [i] -> [?] : 1 < 0 }").is_empty(), "a failure proves nothing");
    }
}
