//! Which of its three parts a `for` has.
//!
//! libclang leaves an omitted part out of a loop's children without a trace, and the header may come from a
//! macro. Clang's printout of the function has every header spelled out.

/// For each `for` of a printed function, in order: whether it has a start, a condition and a step.
pub fn present_parts(code: &[u8]) -> Vec<[bool; 3]> {
    struct Header {
        index: usize,
        depth: usize,
        part: usize,
    }
    let mut loops = Vec::new();
    let mut open: Vec<Header> = Vec::new();
    let mut depth = 0;
    let mut last_token: &[u8] = b"";
    for token in tokens(code) {
        if let Some(header) = open.last_mut().filter(|header| header.depth == depth) {
            match token {
                b";" => header.part = (header.part + 1).min(2),
                b")" => drop(open.pop()),
                _ => loops
                    .get_mut(header.index)
                    .into_iter()
                    .for_each(|it: &mut [bool; 3]| it[header.part] = true),
            }
        }
        match token {
            b"(" | b"{" => depth += 1,
            b")" | b"}" => depth = depth.saturating_sub(1),
            _ => {}
        }
        if last_token == b"for" {
            open.push(Header { index: loops.len(), depth, part: 0 });
            loops.push([false; 3]);
        }
        last_token = token;
    }
    loops
}

/// Words, quoted constants, and each other character that is not blank.
fn tokens(mut rest: &[u8]) -> impl Iterator<Item = &[u8]> {
    let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..);
    std::iter::from_fn(move || {
        rest = rest.trim_ascii_start();
        let length = match *rest.first()? {
            quote @ (b'"' | b'\'') => {
                let mut end = 1;
                while rest.get(end).is_some_and(|&byte| byte != quote) {
                    end += if rest[end] == b'\\' { 2 } else { 1 };
                }
                rest.len().min(end + 1)
            }
            _ => rest.iter().take_while(|byte| in_word(byte)).count().max(1),
        };
        rest.split_off(..length)
    })
}

#[cfg(test)]
mod tests {
    use super::present_parts;

    #[test]
    fn finds_the_parts_of_nested_headers_and_skips_strings() {
        let code = br#"for (; f("for (;\";)", ';');) for (({ for (;; i++) ; }); ;) before(x);"#;
        assert_eq!(present_parts(code), [[false, true, false], [true, false, false], [false, false, true]]);
    }
}
