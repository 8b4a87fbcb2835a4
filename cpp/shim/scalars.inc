// Expands SF_INSTANTIATE for each type whose bit is set in SF_SCALARS, in the order of sf_scalar.
#if SF_SCALARS & 1
SF_INSTANTIATE(u8)
#endif
#if SF_SCALARS & 2
SF_INSTANTIATE(u16)
#endif
#if SF_SCALARS & 4
SF_INSTANTIATE(u32)
#endif
#if SF_SCALARS & 8
SF_INSTANTIATE(u64)
#endif
#if SF_SCALARS & 16
SF_INSTANTIATE(f32)
#endif
#if SF_SCALARS & 32
SF_INSTANTIATE(f64)
#endif
