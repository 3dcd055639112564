//! A cursor over the words and signs of one directive.

use crate::Parsed;
use itertools::Itertools;

#[derive(Clone, Copy)]
pub struct Words<'t>(&'t str);

impl<'t> Words<'t> {
    pub fn new(text: &'t str) -> Self {
        Self(text.trim())
    }

    /// All that has not been read.
    pub fn rest(&self) -> &'t str {
        self.0
    }

    /// The next name or number, or else the next sign; empty at the end.
    pub fn peek(&self) -> &'t str {
        let word =
            self.0.find(|it: char| !(it.is_alphanumeric() || "_$".contains(it))).unwrap_or(self.0.len());
        let sign = if self.0.starts_with("::") { 2 } else { self.0.chars().next().map_or(0, char::len_utf8) };
        &self.0[..if word > 0 { word } else { sign }]
    }

    fn skip(&mut self, bytes: usize) -> &'t str {
        let (taken, rest) = self.0.split_at(bytes);
        self.0 = rest.trim_start();
        taken
    }

    /// Reads the next word or sign if it is this one, in either case.
    pub fn take(&mut self, wanted: &str) -> bool {
        let is_next = self.peek().eq_ignore_ascii_case(wanted);
        self.skip(if is_next { wanted.len() } else { 0 });
        is_next
    }

    pub fn expect(&mut self, wanted: &str) -> Parsed {
        if self.take(wanted) { Ok(()) } else { Err(self.expected(&format!("`{wanted}`"))) }
    }

    pub fn expected(&self, what: &str) -> String {
        match self.peek() {
            "" => format!("expected {what} at the end"),
            found => format!("expected {what}, and found `{found}`"),
        }
    }

    pub fn end(&self) -> Parsed {
        if self.0.is_empty() { Ok(()) } else { Err(format!("unexpected `{}`", self.0)) }
    }

    pub fn name(&mut self) -> Parsed<&'t str> {
        let is_name = self.peek().starts_with(|it: char| it.is_alphabetic() || it == '_');
        if is_name { Ok(self.skip(self.peek().len())) } else { Err(self.expected("a name")) }
    }

    pub fn number(&mut self) -> Parsed<i64> {
        let sign = if self.take("-") { -1 } else { 1 };
        let value: i32 = self.peek().parse().map_err(|_| self.expected("a whole number"))?;
        self.skip(self.peek().len());
        Ok(sign * i64::from(value))
    }

    /// The value of all that is left, if it is one whole number.
    pub fn as_number(mut self) -> Option<i64> {
        self.take("+");
        self.number().ok().filter(|_| self.0.is_empty())
    }

    /// The `k` of `index + k` or `k + index`.
    pub fn offset_from(mut self, index: &str) -> Option<i64> {
        if self.take(index) {
            return if self.0.is_empty() { Some(0) } else { self.as_number() };
        }
        self.number().ok().filter(|_| self.take("+") && self.take(index) && self.0.is_empty())
    }

    /// Reads one of these keywords. The blank in one such as `end master` may be left out.
    pub fn known(&mut self, keywords: &[&'static str]) -> Option<&'static str> {
        let after = |keyword: &str| {
            let [mut joined, mut apart] = [*self; 2];
            let is_joined = joined.take(&keyword.replace(' ', ""));
            if is_joined {
                Some(joined)
            } else {
                keyword.split(' ').all(|it| apart.take(it)).then_some(apart)
            }
        };
        let (keyword, rest) = keywords.iter().find_map(|it| Some((*it, after(it)?)))?;
        *self = rest;
        Some(keyword)
    }

    /// As [`Self::known`], where nothing else can stand.
    pub fn keyword(&mut self, keywords: &[&'static str]) -> Parsed<&'static str> {
        self.known(keywords).ok_or_else(|| {
            let all = || self.expected(&format!("one of `{}`", keywords.iter().format("`, `")));
            self.misspelling(keywords).unwrap_or_else(all)
        })
    }

    /// The complaint, if the next word is nearly one of these.
    pub fn misspelling(&self, keywords: &[&str]) -> Option<String> {
        let meant = nearest(&self.peek().to_lowercase(), keywords.iter().copied())?;
        Some(format!("unknown word `{}`; did you mean `{meant}`?", self.peek()))
    }

    /// One or more items with commas between them.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.take(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// A list in parentheses.
    pub fn group<T>(&mut self, item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        self.expect("(")?;
        let items = self.list(item)?;
        self.expect(")").map(|()| items)
    }

    pub fn optional_group<T>(&mut self, item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Option<Vec<T>>> {
        (self.peek() == "(").then(|| self.group(item)).transpose()
    }

    /// An expression, unparsed: all up to the next comma or closing parenthesis that is not its own.
    pub fn expression(&mut self) -> Parsed<Self> {
        let mut depth = 0;
        let end = self.0.find(|it| {
            depth += i32::from(it == '(') - i32::from(it == ')');
            depth < 0 || (depth == 0 && it == ',')
        });
        let text = self.skip(end.unwrap_or(self.0.len()));
        if text.is_empty() { Err(self.expected("an expression")) } else { Ok(Self::new(text)) }
    }

    /// Whether the name stands anywhere in what is left.
    pub fn mentions(mut self, name: &str) -> bool {
        while !self.0.is_empty() && !self.peek().eq_ignore_ascii_case(name) {
            self.skip(self.peek().len());
        }
        !self.0.is_empty()
    }
}

/// The candidate that a word is most likely a slip for.
pub fn nearest<'c>(word: &str, candidates: impl Iterator<Item = &'c str>) -> Option<&'c str> {
    let distances = candidates.map(|it| (strsim::osa_distance(word, it), it));
    distances.min().filter(|(distance, _)| *distance <= (word.len() / 3).min(2)).map(|(_, it)| it)
}
