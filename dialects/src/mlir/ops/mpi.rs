//! The `mpi` dialect. `mpi.exchange` is a footprint, and is in the table of `dist`.

use super::*;

ops! {
    MpiOp, "a statement" {
        op "mpi.init" => (Self::Init { alone }) { alone: opt }
        op "mpi.allreduce" => (Self::Allreduce { op, place, count }) { op: attr, place: region, count: also }
        op "mpi.bcast" => (Self::Bcast(place)) { place: region }
        op "mpi.bcast_seed" => (Self::BcastSeed) {}
        op "mpi.barrier" => (Self::Barrier) {}
        op "mpi.broadcast" => (Self::Broadcast) {}
        op "mpi.recall" => (Self::Recall) {}
        op "mpi.on_root" => (Self::OnRoot { body, calls_parallel }) { calls_parallel: opt, body: block }
        op "mpi.io_item" => (Self::IoItem { data, extent, family }) { family: opt, data: region, extent: also }
        op "mpi.end_record" => (Self::EndRecord) {}
        op "mpi.multi_io" => (Self::MultiIo(MultiIo { reads, families, done, file, position })) {
            reads: opt, families: opt, done: region, file: also, position: also,
        }
        _ direct => (Self::Direct(direct)) {}
    }
    DirectOp, "a statement" {
        op "mpi.resolution" => (Self::Resolution { obstacles }) { obstacles: opt }
        op "mpi.resolved" => (Self::Resolved { blocks, shift, cell }) { blocks: attr, shift: opt, cell: region }
        op "mpi.distinct" => (Self::Distinct(one, other)) { one: region, other: also }
        op "mpi.measure" => (Self::Measure) {}
        _ planes => (Self::Planes(planes)) {}
    }
    Planes, "a statement" {
        op "mpi.planes" => (Self { action, name, family, blocks, if_changed, base, origin, bytes, axes }) {
            action: attr, name: attr, family: attr, blocks: attr, if_changed: opt,
            base: region, origin: also, bytes: also, axes: region,
        }
    }
}
