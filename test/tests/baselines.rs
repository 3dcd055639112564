//! The two baseline distributions give the serial results too.

use pcc_test::Sandbox;

/// Distributed values lie between pointers, which differ between ranks and must stay where they are.
const LIST: &str = r#"
#include <stdio.h>

struct node { double value; struct node *next; } nodes[300];

int main(void) {
    double sum = 0;
    for (int i = 0; i < 299; i++) nodes[i].next = &nodes[i + 1];
    for (int i = 0; i < 300; i++) nodes[i].value = i;
    for (struct node *at = nodes; at; at = at->next) sum += at->value;
    printf("%g\n", sum);
    return 0;
}
"#;

#[test]
fn pointers_stay_on_their_ranks() {
    let sandbox = Sandbox::with(&[("list.c", LIST)]);
    for baseline in ["per-loop", "replicated"] {
        sandbox.succeeds(&format!(
            "pcc verify --parallelize=always --distribution={baseline} --check --widths 3 list.c"
        ));
    }
}
