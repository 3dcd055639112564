//! What a pass is: a name, options, and a function on the typed form of a module.

use pcc_dialects::ir::{Program, SourceError};
use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug)]
pub struct Pass {
    /// Its name in a pipeline.
    pub name: &'static str,
    pub summary: &'static str,
    pub options: &'static [PassOption],
    pub run: fn(&mut Program, &Options) -> Result<(), SourceError>,
}

/// An option that takes one of a few words, the first of which is the default. With no `values` it takes any text.
#[derive(Clone, Copy, Debug)]
pub struct PassOption {
    pub name: &'static str,
    pub summary: &'static str,
    pub values: &'static [&'static str],
}

/// The options that one use of a pass was given, already checked against its [`PassOption`]s.
#[derive(Clone, Debug, Default)]
pub struct Options(pub BTreeMap<String, String>);

impl Options {
    pub fn get(&self, option: &PassOption) -> &str {
        self.0.get(option.name).map(String::as_str).or(option.values.first().copied()).unwrap_or_default()
    }

    /// A file's name, in which `%20` stands for a blank, and likewise for any other byte.
    pub fn path(&self, option: &PassOption) -> String {
        percent_encoding::percent_decode_str(self.get(option)).decode_utf8_lossy().into_owned()
    }
}
