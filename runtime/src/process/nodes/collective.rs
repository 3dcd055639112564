//! Operations of all nodes. Each first passes a card up a tree, so that nodes that make different calls get a
//! message instead of a hang or a wrong result.

use super::post::{DOWNWARD, FROM_HOST, Filter, UPWARD};
use super::{HOST, Node};
use crate::planner::{Rank, binomial_tree};
use crate::process::libc::c_int;
use crate::process::number::{Op, Type};

impl Node {
    /// Merges the nodes' data in node order, on node 0. `details` must be the same on all.
    fn merge_upward(&mut self, details: &str, data: &mut Vec<u8>, merge: impl Fn(&mut Vec<u8>, &[u8])) {
        let (me, first) = (self.own_number(), self.post.first_node);
        if self.is_in_handler {
            self.fail(format_args!("a handler must not call what all nodes call together"));
        }
        let card = format!("{}{details}\0", self.call);
        let mut gap = 1;
        while me & gap == 0 && gap < self.nodes() {
            if me + gap < self.nodes() {
                let letter = self.receive_whole(first + me + gap, UPWARD);
                merge(data, self.check_card(&card, &letter, first + me + gap));
            }
            gap *= 2;
        }
        if me > 0 {
            self.send(first + me - gap, UPWARD, &[card.as_bytes(), data].concat());
        }
    }

    /// What follows the card in a letter.
    fn check_card<'a>(&self, card: &str, letter: &'a [u8], from: Rank) -> &'a [u8] {
        letter.strip_prefix(card.as_bytes()).unwrap_or_else(|| {
            let theirs = String::from_utf8_lossy(letter.split(|&byte| byte == 0).next().unwrap_or_default());
            let (mine, other) = (card.trim_end_matches('\0'), self.name_of(from));
            self.fail(format_args!("it calls {mine}, but {other} calls {theirs}"))
        })
    }

    /// This node's parent and children, as ranks, in a tree from the node `root`.
    fn tree(&self, root: usize) -> (Option<Rank>, Vec<Rank>) {
        let (nodes, first) = (self.nodes(), self.post.first_node);
        let (parent, children) = binomial_tree((self.own_number() + nodes - root) % nodes, nodes);
        let rank = |position| first + (position + root) % nodes;
        (parent.map(rank), children.map(rank).collect())
    }

    /// Gives all nodes the merged data.
    pub(super) fn merge_all(
        &mut self,
        details: &str,
        mut data: Vec<u8>,
        merge: impl Fn(&mut Vec<u8>, &[u8]),
    ) -> Vec<u8> {
        self.merge_upward(details, &mut data, merge);
        let (parent, children) = self.tree(0);
        if let Some(parent) = parent {
            data = self.receive_whole(parent, DOWNWARD);
        }
        children.into_iter().for_each(|child| self.send(child, DOWNWARD, &data));
        data
    }

    /// Every node's data in node order, on node 0.
    pub(super) fn collect(&mut self, details: &str, mine: &[u8]) -> Vec<u8> {
        let mut all = mine.to_vec();
        self.merge_upward(details, &mut all, Vec::extend_from_slice);
        all
    }

    pub(super) fn concatenate(&mut self, details: &str, mine: &[u8]) -> Vec<u8> {
        self.merge_all(details, mine.to_vec(), Vec::extend_from_slice)
    }

    /// Every node's number, in node order.
    pub(super) fn all_numbers(&mut self, details: &str, mine: i64) -> Vec<i64> {
        self.concatenate(details, &mine.to_ne_bytes())
            .as_chunks()
            .0
            .iter()
            .copied()
            .map(i64::from_ne_bytes)
            .collect()
    }

    pub(super) fn broadcast(&mut self, from: c_int, data: &mut [u8]) {
        let (source, first) = (self.rank_of(from), self.post.first_node);
        let details = format!(" of {} bytes from {}", data.len(), self.name_of(source));
        let card = format!("{}{details}\0", self.call);
        if from == HOST && self.post.rank == source {
            return self.send(first, FROM_HOST, &[card.as_bytes(), data].concat());
        }
        self.collect(&details, &[]);
        if from == HOST && self.post.rank == first {
            let letter = self.receive_whole(source, FROM_HOST);
            data.copy_from_slice(self.check_card(&card, &letter, source));
        }
        let (parent, children) = self.tree(source.saturating_sub(first));
        if parent.is_some() {
            let ticket = unsafe { self.post.receive(Filter { from: parent, kind: Some(DOWNWARD) }, data) };
            self.wait_for(ticket);
        }
        children.into_iter().for_each(|child| self.send(child, DOWNWARD, data));
    }

    pub(super) fn combine(&mut self, op: Op, element: Type, values: &mut [u8]) {
        let Type { class, size } = element;
        let details = format!(" ({op:?} of {} x {class:?}*{size})", values.len() / size).to_lowercase();
        let combined =
            self.merge_all(&details, values.to_vec(), |mine, later| _ = element.fold(op, mine, later));
        values.copy_from_slice(&combined);
    }

    /// Returns once all nodes have called it, and all that they sent each other before has been taken in.
    pub(super) fn sync(&mut self) {
        loop {
            self.wait_until(
                |_| "for its messages".into(),
                |post| post.has_no_unclaimed_parcels().then_some(()),
            );
            while self.do_one_duty(&|_| String::new()) {}
            let balances = self.all_numbers("", self.post.balances.between_nodes);
            if balances.into_iter().fold(0, i64::wrapping_add) == 0 {
                return;
            }
        }
    }
}
