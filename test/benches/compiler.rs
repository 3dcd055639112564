//! The time that the frontends and the passes take on whole programs.

use criterion::{BatchSize, Criterion, criterion_group, criterion_main};
use pcc_dialects::ir::{self, Program};
use pcc_passes::manager::{Module, RunOptions};
use pcc_passes::pipelines::{self, Settings};
use pcc_test::fixtures;

const PROGRAMS: [&str; 4] =
    ["c-cg-sparse/cg.c", "c-heat2d/heat2d.c", "f-multigrid/multigrid.f90", "f-ssor3d/ssor.f90"];

fn read(name: &str) -> Program {
    let path = fixtures("programs/workloads").join(name);
    let units = if name.ends_with(".c") {
        let options = pcc_frontend_c::Options { compiler: "cc".into(), flags: Vec::new() };
        vec![pcc_frontend_c::Parser::new(&options).parse(&path).unwrap()]
    } else {
        let options = pcc_frontend_fortran::Options { compiler: "gfortran".into(), ..Default::default() };
        pcc_frontend_fortran::parse(&[path], &options).unwrap()
    };
    let mut program = ir::link(units).unwrap();
    ir::seal(&mut program);
    program
}

fn frontends(criterion: &mut Criterion) {
    for name in PROGRAMS {
        criterion.bench_function(&format!("frontend/{name}"), |bencher| bencher.iter(|| read(name)));
    }
}

fn passes(criterion: &mut Criterion) {
    let pipeline = pipelines::pipeline(&Settings::default());
    for name in PROGRAMS {
        criterion.bench_function(&format!("passes/{name}"), |bencher| {
            let program = read(name);
            let run = |module: &mut Module| module.run(&pipeline, &RunOptions::default()).unwrap();
            bencher.iter_batched_ref(|| Module::from_program(program.clone()), run, BatchSize::SmallInput);
        });
    }
}

criterion_group!(benches, frontends, passes);
criterion_main!(benches);
