//! A quick run of random programs. `make random` is the long one.

use pcc_test::random::{Batch, Judge, Language, Verdict};

const LANGUAGES: [Language; 3] = [Language::C, Language::Free, Language::Fixed];

/// Returns the number of partitioned loops.
fn check(judge: &Judge, seed: u64, language: Language) -> usize {
    let batch = Batch::new(seed, 8, Some(language));
    match batch.judge(judge).unwrap() {
        Verdict::Passed { partitioned, .. } => partitioned,
        Verdict::Failed { message, .. } => {
            let language = format!("{language:?}").to_lowercase();
            panic!(
                "{message}\nTo shrink it: make random COUNT=8 OPTIONS='--seed {seed} --language {language}'"
            )
        }
    }
}

#[test]
fn programs_are_valid() {
    for (seed, language) in (1..).zip(LANGUAGES) {
        check(&Judge::Sanitizers, seed, language);
    }
}

#[test]
fn mpi_builds_agree_with_serial_ones() {
    let judge = Judge::Pcc { path: env!("CARGO_BIN_EXE_pcc-under-test").into(), target: "mpi".into() };
    for (seed, language) in (1..).zip(LANGUAGES) {
        assert!(check(&judge, seed, language) >= 80, "{language:?}: too few loops are partitioned");
    }
}

#[test]
fn builds_with_threads_agree_with_serial_ones() {
    for (seed, (target, language)) in (1..).zip(["openmp", "openmp", "hybrid"].into_iter().zip(LANGUAGES)) {
        let judge = Judge::Pcc { path: env!("CARGO_BIN_EXE_pcc-under-test").into(), target: target.into() };
        assert!(check(&judge, seed, language) >= 80, "{language:?}: too few loops are partitioned");
    }
}

#[test]
fn a_seed_gives_the_same_source_each_time() {
    assert_eq!(Batch::new(7, 3, None).source(), Batch::new(7, 3, None).source());
    assert_ne!(Batch::new(7, 3, None).source(), Batch::new(12, 3, None).source());
}
