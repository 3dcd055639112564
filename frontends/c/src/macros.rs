//! Which text can be printed into a file whose macros are still defined.

use crate::clang::{Cursor, Kind};
use bstr::{BString, ByteSlice};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::HashMap;

/// The starts of names that the back end does not know: clang's own, and stand-ins for builtins of gcc.
const CLANG_ONLY: [&str; 4] = ["__stand_in_", "__tg_", "__c11_", "__builtin_ia32_"];

pub struct Macros<'u> {
    /// Every definition that a name has anywhere in the unit.
    definitions: HashMap<BString, Vec<Cursor<'u>>>,
    expansions: FxHashMap<BString, Expansion>,
}

#[derive(Clone, Copy, Default)]
struct Expansion {
    /// It holds the macro's own name, among other things.
    is_recursive: bool,
    depends_on_position: bool,
}

impl<'u> Macros<'u> {
    pub fn new(top_level: &[Cursor<'u>]) -> Self {
        let definitions = top_level.iter().copied().filter(|it| it.kind() == Kind::MacroDefinition);
        Self {
            definitions: definitions.into_group_map_by(|it| it.spelling()),
            expansions: FxHashMap::default(),
        }
    }

    pub fn defines(&self, name: &str) -> bool {
        self.definitions.contains_key(name.as_bytes())
    }

    /// Whether expanded text means the same to the back end when it is preprocessed again. After
    /// `#define malloc(n) (count++, malloc(n))`, the word `malloc` does not.
    pub fn can_respell(&mut self, text: &[u8]) -> bool {
        let names_an_unnamed_type = text.contains_str("(unnamed ") || text.contains_str("(anonymous ");
        let mut words = text.split(|&byte| !byte.is_ascii_alphanumeric() && byte != b'_');
        !names_an_unnamed_type
            && words.all(|word| {
                !CLANG_ONLY.iter().any(|start| word.starts_with_str(start))
                    && !self.expansion(word).is_recursive
            })
    }

    /// Whether this is the name of a macro that expands to the same on any line.
    pub fn is_movable(&mut self, name: &[u8]) -> bool {
        self.definitions.contains_key(name) && !self.expansion(name).depends_on_position
    }

    fn expansion(&mut self, name: &[u8]) -> Expansion {
        if !self.definitions.contains_key(name) {
            return Expansion::default();
        }
        let definitions = &self.definitions;
        *self.expansions.entry(name.into()).or_insert_with(|| {
            let mut reached = FxHashSet::<BString>::default();
            let mut pending = vec![BString::from(name)];
            while let Some(next) = pending.pop() {
                for definition in definitions.get(&next).into_iter().flatten() {
                    let tokens = definition.tokens();
                    // `#define stdout stdout` changes nothing.
                    if !matches!(&tokens[..], [name, body] if name == body) {
                        pending.extend(tokens.into_iter().skip(1).filter(|it| reached.insert(it.clone())));
                    }
                }
            }
            let reaches = |word: &[u8]| reached.contains(word);
            Expansion {
                is_recursive: reaches(name),
                depends_on_position: reaches(b"__LINE__") || reaches(b"__COUNTER__"),
            }
        })
    }
}
