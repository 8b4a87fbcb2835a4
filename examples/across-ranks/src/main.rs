//! Gives each record its offset in one file, when the records are spread over MPI ranks.
//!
//! Run it with `mpirun -n 2 target/debug/across-ranks`.

use mpi::collective::SystemOperation;
use mpi::traits::{Communicator, CommunicatorCollectives};
use scanfold::Queue;
use scanfold::ops::Sum;

/// The number of the first record of a rank. Later ranks have more.
fn first_record(rank: i32) -> u64 {
    100_003 * (rank as u64).pow(2)
}

fn size_of_record(record: u64) -> u64 {
    16 + record * record % 1000
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let universe = mpi::initialize().ok_or("MPI has been started already")?;
    let (world, q) = (universe.world(), Queue::auto()?);
    let records = first_record(world.rank())..first_record(world.rank() + 1);
    let sizes = q.upload_iter(records.clone().map(size_of_record))?;

    // Only totals travel: a rank starts where the sum of those before it ends.
    let mut start = 0u64;
    world.exclusive_scan_into(&q.sum(&sizes)?, &mut start, SystemOperation::sum());
    // MPI leaves the first rank's result undefined.
    let start = if world.rank() == 0 { 0 } else { start };
    let (mut offsets, mut end) = (q.allocate(sizes.len())?, [0]);
    q.exclusive_scan_with_total(&sizes, &mut offsets, &mut end, start, Sum)?;

    let mut expected: u64 = (0..records.start).map(size_of_record).sum();
    for (offset, record) in offsets.to_vec()?.into_iter().zip(records) {
        assert_eq!(offset, expected);
        expected += size_of_record(record);
    }
    assert_eq!(end, [expected]);
    println!(
        "rank {} of {} has bytes {start} to {expected}, on {}",
        world.rank(),
        world.size(),
        q.device()
    );
    Ok(())
}
