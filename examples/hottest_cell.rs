//! The hottest cell of a 3-D field among those that hold fluid, overall and in each vertical column.

use scanfold::{Queue, Ties, masked, unravel};

const SHAPE: [usize; 3] = [40, 120, 160];

fn main() -> scanfold::Result<()> {
    let q = Queue::auto()?;
    let plane = SHAPE[1] * SHAPE[2];
    let cells =
        || (0..SHAPE[0] * plane).map(|at| [at / plane, at % plane / SHAPE[2], at % SHAPE[2]]);

    // The heat is greatest at [10, 60, 80], inside a solid floor 12 cells deep.
    let heat =
        |[z, y, x]: [usize; 3]| 900.0 - (z.abs_diff(10) + y.abs_diff(60) + x.abs_diff(80)) as f32;
    let field = q.upload(cells().map(heat).collect::<Vec<f32>>())?;
    let is_fluid = q.upload(cells().map(|[z, _, _]| z >= 12).collect::<Vec<bool>>())?;
    let fluid = masked(&field, &is_fluid);

    let (at, hottest) = q.max_loc(fluid, Ties::First)?.expect("some cell holds fluid");
    assert_eq!((unravel(at, &SHAPE)?, hottest), ([12, 60, 80], 898.0));

    let mut levels = vec![0u8; plane];
    q.along(&SHAPE, 0).max_loc(fluid, &mut levels, Ties::First)?;
    assert!(levels.iter().all(|level| *level == 12));
    println!("{hottest} at {:?}, on {}", unravel(at, &SHAPE)?, q.device());
    Ok(())
}
