//! The cluster that a simulation runs on: hosts with a link each to one switch.
//!
//! ```text
//! latency = 2e-6     # what is left out is as in the built-in fabric
//! ```

use crate::files;
use anyhow::{Context, Result, bail};
use pcc_cost::Machine;

/// Times are in seconds, and bandwidths in bytes a second.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cluster {
    ranks_per_host: f64,
    /// Of a core, relative to one of this machine's.
    speed: f64,
    latency: f64,
    /// Of each host's link, in each direction.
    bandwidth: f64,
    /// What a core spends to send or receive one message.
    overhead: f64,
    /// Between the ranks of one host.
    memory_latency: f64,
    memory_bandwidth: f64,
}

/// A 100 Gbit/s fabric with a port for each rank.
const FABRIC: Cluster = Cluster {
    ranks_per_host: 1.0,
    speed: 1.0,
    latency: 1e-6,
    bandwidth: 12e9,
    overhead: 0.2e-6,
    memory_latency: 0.3e-6,
    memory_bandwidth: 10e9,
};

/// Hosts with four 2.8 GHz Xeons of 2003, on switched 100 Mbit/s Ethernet with TCP.
const ETHERNET: Cluster = Cluster {
    ranks_per_host: 4.0,
    speed: 0.05,
    latency: 60e-6,
    bandwidth: 11.5e6,
    overhead: 10e-6,
    memory_latency: 5e-6,
    memory_bandwidth: 400e6,
};

/// SimGrid counts work in operations. Any rate will do, since it converts measured times at the same rate.
const OPERATIONS_PER_SECOND: f64 = 1e9;

impl Cluster {
    /// A built-in cluster, or the one that a file describes.
    pub fn named(name: &str) -> Result<Self> {
        let text = match name {
            "fabric" => return Ok(FABRIC),
            "ethernet" => return Ok(ETHERNET),
            _ => files::read(name).context("--cluster takes `fabric`, `ethernet` or a file")?,
        };
        let mut cluster = FABRIC;
        for (number, line) in (1..).zip(String::from_utf8_lossy(&text).lines()) {
            let setting = line.split('#').next().unwrap_or_default().trim();
            if !setting.is_empty() {
                cluster.set(setting).with_context(|| format!("{name}:{number}"))?;
            }
        }
        Ok(cluster)
    }

    fn set(&mut self, setting: &str) -> Result<()> {
        let (name, value) = setting.split_once('=').context("expected `NAME = NUMBER`")?;
        let (name, value) = (name.trim(), value.trim());
        let number = value.parse().ok().filter(|number: &f64| (1e-12..1e15).contains(number));
        let number = number.with_context(|| format!("`{value}` is not a positive number"))?;
        let figure = match name {
            "ranks_per_host" if number.fract() != 0.0 || number > 1e6 => {
                bail!("`{value}` is not a number of ranks")
            }
            "ranks_per_host" => &mut self.ranks_per_host,
            "speed" => &mut self.speed,
            "latency" => &mut self.latency,
            "bandwidth" => &mut self.bandwidth,
            "overhead" => &mut self.overhead,
            "memory_latency" => &mut self.memory_latency,
            "memory_bandwidth" => &mut self.memory_bandwidth,
            _ => bail!(
                "`{name}` is none of ranks_per_host, speed, latency, bandwidth, overhead, memory_latency, memory_bandwidth"
            ),
        };
        *figure = number;
        Ok(())
    }

    pub fn summary(&self) -> String {
        let Self { ranks_per_host, speed, latency, bandwidth, .. } = self;
        format!(
            "{ranks_per_host} rank{} a host, cores at {speed} times this machine's speed, {:.1} us, {:.1} MB/s",
            if *ranks_per_host == 1.0 { "" } else { "s" },
            latency * 1e6,
            bandwidth / 1e6
        )
    }

    fn host_of(&self, rank: u32) -> u32 {
        rank / self.ranks_per_host as u32
    }

    /// SimGrid's description of enough hosts for that many ranks.
    pub fn platform(&self, ranks: u32) -> String {
        let Self { ranks_per_host, bandwidth, memory_latency, memory_bandwidth, .. } = self;
        // A message crosses two links.
        let (last, speed, latency) =
            (self.host_of(ranks - 1), self.speed * OPERATIONS_PER_SECOND, self.latency / 2.0);
        format!(
            r#"<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <config>
    <prop id="smpi/host-speed" value="{OPERATIONS_PER_SECOND}f"/>
    <prop id="smpi/os" value="0:{overhead}:0"/>
    <prop id="smpi/ois" value="0:{overhead}:0"/>
    <prop id="smpi/or" value="0:{overhead}:0"/>
  </config>
  <cluster id="cluster" prefix="host" suffix="" radical="0-{last}" speed="{speed}f" core="{ranks_per_host}"
           bw="{bandwidth}Bps" lat="{latency}s" sharing_policy="SPLITDUPLEX"
           loopback_bw="{memory_bandwidth}Bps" loopback_lat="{memory_latency}s"/>
</platform>
"#,
            overhead = self.overhead
        )
    }

    /// Each rank's host, one a line.
    pub fn hosts(&self, ranks: u32) -> String {
        (0..ranks).map(|rank| format!("host{}\n", self.host_of(rank))).collect()
    }

    /// What `pcc calibrate` would find there, for the choices that the runtime makes. Only ratios count, so the
    /// network's figures are scaled instead of all the cores'.
    pub fn machine(&self) -> Machine {
        let picoseconds = |seconds: f64| ((seconds * self.speed * 1e12) as i64).clamp(1, 1_000_000_000_000);
        let latency = picoseconds(self.latency / 2.0 + self.overhead);
        Machine { latency, byte: picoseconds(self.ranks_per_host / self.bandwidth), ..Machine::DEFAULT }
    }
}
