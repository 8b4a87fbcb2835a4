//! Keeps the primes of a range. One kernel marks them, a scan numbers them, and a second kernel moves
//! each to its place, all on one stream and with no wait in between.

use cudarc::driver::{CudaContext, LaunchConfig, PushKernelArg};
use scanfold::Queue;
use scanfold::ops::Sum;

const LEN: u32 = 1_000_000;

const KERNELS: &str = r#"
extern "C" __global__ void mark(unsigned* marks, unsigned len) {
  const unsigned n = blockIdx.x * blockDim.x + threadIdx.x;
  bool is_prime = n > 1;
  for (unsigned factor = 2; is_prime && factor * factor <= n; ++factor) is_prime = n % factor;
  if (n < len) marks[n] = is_prime;
}

extern "C" __global__ void place(const unsigned* marks, const unsigned* places, unsigned* primes, unsigned len) {
  const unsigned n = blockIdx.x * blockDim.x + threadIdx.x;
  if (n < len && marks[n]) primes[places[n]] = n;
}"#;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let context = CudaContext::new(0)?;
    let (stream, module) =
        (context.new_stream()?, context.load_module(cudarc::nvrtc::compile_ptx(KERNELS)?)?);
    let (mark, place) = (module.load_function("mark")?, module.load_function("place")?);
    let (q, launch) = (Queue::from_cudarc(&stream)?, LaunchConfig::for_num_elems(LEN));

    // Either crate's memory can go to the other.
    let (mut marks, mut primes) =
        (stream.alloc_zeros::<u32>(LEN as usize)?, stream.alloc_zeros::<u32>(LEN as usize)?);
    let (mut places, mut count) = (q.allocate::<u32>(LEN as usize)?, q.allocate::<u32>(1)?);

    // SAFETY: the arguments are the kernel's, and the array has `LEN` elements.
    unsafe { stream.launch_builder(&mark).arg(&mut marks).arg(&LEN).launch(launch) }?;
    q.exclusive_scan_with_total(&marks, &mut places, &mut count, 0, Sum)?;
    let places = places.on_stream(&stream)?;
    // SAFETY: as above, and each place is less than `LEN`.
    unsafe {
        stream
            .launch_builder(&place)
            .arg(&marks)
            .arg(&places)
            .arg(&mut primes)
            .arg(&LEN)
            .launch(launch)
    }?;

    let found = stream.clone_dtoh(&primes.slice(..count.to_vec()?[0] as usize))?;
    let is_prime = |n: &u32| (2..=n.isqrt()).all(|factor| !n.is_multiple_of(factor));
    assert!(found.iter().copied().eq((2..LEN).filter(is_prime)));
    println!("{} primes below {LEN}, on {}", found.len(), q.device());
    Ok(())
}
