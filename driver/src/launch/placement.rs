//! Which host and core each rank gets.

use std::str::FromStr;

/// `HOST[:SLOTS]`.
#[derive(Clone, Debug)]
pub struct Host {
    name: String,
    slots: usize,
}

/// `HOST[@CORE]`: where one rank runs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Seat {
    pub host: String,
    pub core: Option<u16>,
}

/// Splits `HOST` from the number after `separator`.
fn split(text: &str, separator: char, number: &str) -> Result<(String, Option<u16>), String> {
    let (name, rest) = text.split_once(separator).map_or((text, None), |(name, rest)| (name, Some(rest)));
    let is_name = name.starts_with(char::is_alphanumeric)
        && name.chars().all(|it| it.is_alphanumeric() || "-._".contains(it));
    match rest.map(str::parse).transpose() {
        Ok(value) if is_name => Ok((name.into(), value)),
        _ => Err(format!("expected HOST or HOST{separator}{number}")),
    }
}

impl FromStr for Host {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match split(text, ':', "SLOTS")? {
            (_, Some(0)) => Err("a host needs at least one slot".into()),
            (name, slots) => Ok(Self { name, slots: slots.unwrap_or(1).into() }),
        }
    }
}

impl FromStr for Seat {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        split(text, '@', "CORE").map(|(host, core)| Self { host, core })
    }
}

impl Seat {
    pub fn is_local(&self) -> bool {
        let own_name = || std::fs::read_to_string("/proc/sys/kernel/hostname").unwrap_or_default();
        ["localhost", "127.0.0.1"].contains(&&*self.host) || own_name().trim() == self.host
    }
}

/// Gives each host one block of consecutive ranks, so that few neighbours are on different hosts. Where slots are
/// to spare, the first hosts are filled. Without hosts there are no seats, and the launcher chooses.
pub fn in_blocks(hosts: &[Host], ranks: Option<usize>) -> Vec<Seat> {
    let slots: Vec<_> = hosts.iter().flat_map(|host| std::iter::repeat_n(&host.name, host.slots)).collect();
    let ranks = ranks.unwrap_or(slots.len());
    let slot_of = |rank| slots.get(rank * slots.len() / ranks.max(slots.len()));
    (0..ranks).map_while(slot_of).map(|&host| Seat { host: host.clone(), core: None }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn seats(hosts: &str, ranks: Option<usize>) -> String {
        let hosts: Vec<Host> = hosts.split(',').map(|host| host.parse().unwrap()).collect();
        in_blocks(&hosts, ranks).into_iter().map(|seat| seat.host).collect()
    }

    #[test]
    fn neighbours_share_a_host() {
        assert_eq!(seats("a,b,c", Some(7)), "aaabbcc");
        assert_eq!(seats("a:4,b:2", None), "aaaabb");
        assert_eq!(seats("a:4,b:2", Some(3)), "aaa");
        assert_eq!(seats("a:2,b", Some(6)), "aaaabb");
    }
}
