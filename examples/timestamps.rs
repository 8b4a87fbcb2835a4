//! Packs timestamps as 16-bit steps, and decodes them in one widening pass.

use scanfold::ops::{Sub, Sum};
use scanfold::{Queue, cast, zip};

fn main() -> scanfold::Result<()> {
    let q = Queue::auto()?;
    let times: Vec<u64> =
        (0..1_000_000).map(|tick| 1_800_000_000_000 + 40 * tick + tick * tick % 31).collect();
    let on_device = q.upload(&times)?;

    let steps = zip(on_device.slice(1..)?, on_device.slice(..times.len() - 1)?, Sub);
    assert!(q.max_val(steps)? <= Some(u16::MAX.into()));
    let packed = q.upload(cast::<u16, _>(steps))?;

    let mut decoded = q.zeros::<u64>(packed.len())?;
    q.inclusive_scan_from(cast(&packed), &mut decoded, times[0], Sum)?;
    assert_eq!(decoded.to_vec()?, times[1..]);
    println!("{} timestamps in {} bytes, on {}", times.len(), 8 + 2 * packed.len(), q.device());
    Ok(())
}
