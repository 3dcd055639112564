//! The places in the source that call the runtime: their statistics, and the check that all ranks pass them
//! in the same order.

use super::lifecycle::{self, say};
use super::network::{Channel, Network};
use crate::planner::{Digest, Map, Traffic};

/// What a rank shows of itself in a comparison: a digest of its path, then the end of its site's name.
const CARD: usize = 128;
const PATH: usize = size_of::<i64>();

struct Site {
    name: &'static [u8],
    calls: u64,
    divided: u64,
    traffic: Traffic,
}

#[derive(Default)]
pub struct Sites {
    /// In order of first use, which is the same on all ranks.
    list: Vec<Site>,
    by_address: Map<(usize, usize), usize>,
    by_name: Map<&'static [u8], usize>,
    current: usize,
    /// The sites passed so far and their traffic. `None` unless checking.
    pub path: Option<Digest>,
    /// The last site up to which the ranks are known to agree.
    agreed: Option<usize>,
    wants_report: bool,
}

impl Sites {
    pub fn new(checking: bool, wants_report: bool) -> Self {
        Self { path: checking.then(Digest::default), wants_report, ..Self::default() }
    }

    /// Returns the site's number.
    pub fn enter(&mut self, name: &'static [u8]) -> usize {
        self.current = *self.by_address.entry((name.as_ptr() as usize, name.len())).or_insert_with(|| {
            *self.by_name.entry(name).or_insert_with(|| {
                self.list.push(Site { name, calls: 0, divided: 0, traffic: Traffic::default() });
                self.list.len() - 1
            })
        });
        self.list[self.current].calls += 1;
        self.path = self.path.map(|path| path.with(name.iter().map(|&byte| byte.into())));
        self.current
    }

    /// The number and the name of the site that was entered last.
    pub fn current(&self) -> Option<(usize, &'static [u8])> {
        self.list.get(self.current).map(|site| (self.current, site.name))
    }

    pub fn count(&mut self, is_divided: bool, traffic: Traffic) {
        let site = &mut self.list[self.current];
        site.divided += u64::from(is_divided);
        site.traffic.messages += traffic.messages;
        site.traffic.bytes += traffic.bytes;
        self.path = self.path.map(|path| path.with([is_divided.into(), traffic.bytes]));
    }

    /// In checking mode, ends the job unless all ranks have come the same way.
    pub fn compare(&mut self, network: &mut Network) {
        let Some(path) = self.path else { return };
        let name = self.name(Some(self.current));
        let mut card = path.word().to_ne_bytes().to_vec();
        card.extend(&name[name.len().saturating_sub(CARD - PATH)..]);
        card.resize(CARD, b' ');
        let mut cards = Vec::new();
        network.gather_all(Channel::Check, &card, &mut cards);
        let Some((rank, other)) = cards.chunks(CARD).enumerate().find(|(_, card)| *card != &cards[..CARD])
        else {
            self.agreed = (!self.list.is_empty()).then_some(self.current);
            return;
        };
        if network.rank == 0 {
            let [agreed, here, there] =
                [self.name(self.agreed), name, other[PATH..].trim_ascii_end()].map(String::from_utf8_lossy);
            say(format_args!(
                "pcc: the ranks diverged after {agreed}: rank 0 has reached {here}, and rank {rank} {there}"
            ));
        }
        super::libc::exit(network.leave(lifecycle::FAULT, false));
    }

    fn name(&self, site: Option<usize>) -> &[u8] {
        site.and_then(|site| self.list.get(site)).map_or(b"the start", |site| site.name)
    }

    pub fn report(&self) {
        if !self.wants_report {
            return;
        }
        say(format_args!(
            "{:<32} {:>10} {:>10} {:>10} {:>14}",
            "pcc: site", "calls", "divided", "messages", "bytes"
        ));
        for Site { name, calls, divided, traffic: Traffic { messages, bytes } } in &self.list {
            let name = String::from_utf8_lossy(name);
            say(format_args!("pcc: {name:<27} {calls:>10} {divided:>10} {messages:>10} {bytes:>14}"));
        }
    }
}
