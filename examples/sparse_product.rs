//! Builds a CSR matrix's row offsets from its row lengths, and multiplies it by a vector.

use scanfold::ops::{Product, Sum};
use scanfold::{Queue, gather, zip};

const SIZE: u32 = 100_000;

fn main() -> scanfold::Result<()> {
    let q = Queue::auto()?;

    // Row r has r % 9 entries, and the last row is full.
    let length = |row: u32| if row == SIZE - 1 { SIZE } else { row % 9 };
    let lengths: Vec<u32> = (0..SIZE).map(length).collect();
    let entries =
        (0..SIZE).flat_map(|row| (0..length(row)).map(move |step| (row + 31 * step) % SIZE));
    let columns: Vec<u32> = entries.collect();
    let values: Vec<f64> = columns.iter().map(|column| f64::from(column % 5) - 2.0).collect();
    let x: Vec<f64> = (0..SIZE).map(|at| f64::from(at % 11)).collect();

    // The first offset stays zero.
    let mut offsets = q.zeros::<u32>(lengths.len() + 1)?;
    q.inclusive_scan(&lengths, offsets.slice_mut(1..)?, Sum)?;

    let (on_device, picks, vector) = (q.upload(&values)?, q.upload(&columns)?, q.upload(&x)?);
    let mut y = q.allocate::<f64>(lengths.len())?;
    q.segments(&offsets).sum(zip(&on_device, gather(&vector, &picks), Product), &mut y)?;

    let mut products =
        values.iter().zip(&columns).map(|(value, column)| value * x[*column as usize]);
    for (found, length) in y.to_vec()?.into_iter().zip(lengths) {
        assert_eq!(found, products.by_ref().take(length as usize).sum::<f64>());
    }
    println!("{} entries in {SIZE} rows, on {}", values.len(), q.device());
    Ok(())
}
