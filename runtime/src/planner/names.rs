//! The elements that a block reads through an index array, as an inspector names them one by one.

use super::lattice::Run;

/// Names are rounded out to so many bytes.
const GRAIN: i64 = 4;

/// Takes the names that fall into one object.
pub struct Collector {
    /// The object's address, and where in it the array starts.
    start: usize,
    origin: i64,
    /// A bit for each grain.
    marks: Vec<u64>,
    size: i64,
}

impl Collector {
    pub fn new(start: usize, size: i64, origin: i64) -> Self {
        Self { start, origin, marks: vec![0; (size / GRAIN / 64 + 1) as usize], size }
    }

    #[inline]
    pub fn add(&mut self, address: usize, bytes: i64) {
        let offset = address.wrapping_sub(self.start) as i64;
        if (0..self.size).contains(&offset) {
            for grain in offset / GRAIN..=((offset + bytes).min(self.size) - 1) / GRAIN {
                self.marks[grain as usize / 64] |= 1 << (grain % 64);
            }
        }
    }

    /// At most so many runs, counted from the array's start, which fill the shortest gaps between the names.
    pub fn runs(&self, most: usize) -> Vec<Run> {
        let (mut runs, mut gap) = (Vec::<Run>::new(), 0);
        for (word, mut bits) in (0..).zip(self.marks.iter().copied()) {
            while bits != 0 {
                let first = bits.trailing_zeros();
                let count = (bits >> first).trailing_ones();
                bits &= u64::MAX.checked_shl(first + count).unwrap_or(0);
                let start = (word * 64 + i64::from(first)) * GRAIN - self.origin;
                let end = start + i64::from(count) * GRAIN;
                match runs.last_mut() {
                    Some(last) if start - last.end <= gap => last.end = end,
                    _ => runs.push(Run { start, end }),
                }
                while runs.len() > most {
                    gap = 2 * gap + GRAIN;
                    runs.dedup_by(|next, kept| {
                        (next.start - kept.end <= gap).then(|| kept.end = next.end).is_some()
                    });
                }
            }
        }
        runs
    }
}

/// Appends runs in ascending order to a message: their count, and each edge as its distance from the one before.
pub fn encode(runs: &[Run], message: &mut Vec<u8>) {
    let mut put = |mut number: u64| {
        while number >= 0x80 {
            message.push(number as u8 | 0x80);
            number >>= 7;
        }
        message.push(number as u8);
    };
    put(runs.len() as u64);
    let mut last = 0;
    for edge in runs.iter().flat_map(|run| [run.start, run.end]) {
        put((edge - std::mem::replace(&mut last, edge)) as u64);
    }
}

/// Takes the next list of runs from a message.
pub fn decode(message: &mut &[u8]) -> Vec<Run> {
    let mut take = || {
        let length = message.iter().position(|byte| *byte < 0x80).map_or(0, |last| last + 1);
        let digits = message.split_off(..length).unwrap_or_default();
        digits.iter().rev().fold(0, |number, digit| number << 7 | i64::from(digit & 0x7f))
    };
    let (count, mut last) = (take(), 0);
    let mut edge = || {
        last += take();
        last
    };
    (0..count).map(|_| Run { start: edge(), end: edge() }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn runs_of(offsets: &[usize], most: usize) -> Vec<(i64, i64)> {
        let mut collector = Collector::new(1000, 4000, 16);
        offsets.iter().for_each(|offset| collector.add(1000 + offset, 8));
        collector.add(992, 8);
        let mut message = Vec::new();
        encode(&collector.runs(most), &mut message);
        decode(&mut &message[..]).iter().map(|run| (run.start, run.end)).collect()
    }

    #[test]
    fn names_become_runs_that_fill_the_shortest_gaps() {
        let names = [256, 0, 248, 272, 3996, 4000];
        assert_eq!(runs_of(&names, 4), [(-16, -8), (232, 248), (256, 264), (3980, 3984)]);
        assert_eq!(runs_of(&names, 3), [(-16, -8), (232, 264), (3980, 3984)]);
        assert_eq!(runs_of(&names, 1), [(-16, 3984)]);
    }
}
