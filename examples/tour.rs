//! Packs rows of different lengths into one array, on the best device there is.

use scanfold::ops::{Max, Sub, Sum};
use scanfold::{InPlace, Queue};

fn main() -> scanfold::Result<()> {
    let q = Queue::auto()?;
    println!("running on {}", q.device());

    let lengths: Vec<u32> = (0..1_000_000).map(|row| row % 7).collect();
    let mut rows = q.upload(&lengths)?;
    let (total, longest) = (q.sum(&rows)?, q.reduce(&rows, 0, Max)?);
    let starts = q.scanned_exclusive(&rows, 0, Sum)?;
    println!("{total} items, at most {longest} to a row");
    assert_eq!(starts.slice(..6)?.to_vec()?, [0, 0, 1, 3, 6, 10]);

    // A running sum gives each row's end, and a difference gives the lengths back.
    q.inclusive_scan(InPlace, &mut rows, Sum)?;
    assert_eq!(rows.to_vec()?.last(), Some(&total));
    q.adjacent_difference(InPlace, &mut rows, Sub)?;
    assert_eq!(rows.to_vec()?, lengths);
    Ok(())
}
