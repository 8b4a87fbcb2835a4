//! A summed-area table, which gives the sum over any box of an image from its four corners.

use scanfold::{InPlace, Queue, cast, ops::Sum};

const SHAPE: [usize; 2] = [1080, 1920];

fn main() -> scanfold::Result<()> {
    let q = Queue::auto()?;
    let image: Vec<u8> = (0..SHAPE[0] * SHAPE[1]).map(|at| (at % 251) as u8).collect();
    let pixels = q.upload(&image)?;

    let mut table = q.zeros::<u32>(pixels.len())?;
    q.along(&SHAPE, 1).inclusive_scan(cast(&pixels), &mut table, Sum)?;
    q.along(&SHAPE, 0).inclusive_scan(InPlace, &mut table, Sum)?;

    // Rows 101 to 700 and columns 51 to 1500.
    let table = table.to_vec()?;
    let corner = |row: usize, column: usize| table[row * SHAPE[1] + column];
    let found = corner(700, 1500) + corner(100, 50) - corner(100, 1500) - corner(700, 50);
    let inside = image.chunks(SHAPE[1]).take(701).skip(101).flat_map(|row| &row[51..=1500]);
    assert_eq!(found, inside.map(|pixel| u32::from(*pixel)).sum());
    println!("the box sums to {found}, on {}", q.device());
    Ok(())
}
