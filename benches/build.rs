//! Compiles the C++ peers: the standard parallel algorithms on oneTBB, and CUB and Thrust.

use scanfold_probe::{
    Backend, Directive, Environment, Library, Refusal, Source, emit, inherit, probe,
};

fn main() -> Result<(), Refusal> {
    let env = Environment::from_process();
    let march = env.setting("SCANFOLD_BENCH_MARCH").unwrap_or_else(|| "native".to_owned());
    let mut host = cc::Build::new();
    host.cpp(true).std("c++17").flag(format!("-march={march}")).flag("-fopenmp-simd");
    host.file("peers/tbb.cpp").compile("tbb_peers");
    emit([Directive::new("rustc-link-lib", "tbb"), Directive::watch("peers")]);

    emit([Directive::new("rustc-check-cfg", "cfg(newer_cccl)")]);
    if inherit().contains(&Backend::Cuda) && cfg!(feature = "gpu") {
        let cub = |name: &str| Source::new("peers/cub.cu").flag(format!("-DPEER={name}"));
        let mut library = Library::new("peers")
            .file("peers/floor.cu")
            .file("peers/cub_shapes.cu")
            .source(cub("toolkit"));
        if let Some(include) = env.setting("SCANFOLD_BENCH_CCCL") {
            library = library.source(cub("newer").flag("-DNEWER=1").flag("-I").flag(include));
            emit([Directive::new("rustc-cfg", "newer_cccl")]);
        }
        emit(library.compile(&probe(Backend::Cuda, &env)?, &env)?.directives());
    }
    emit(env.directives());
    Ok(())
}
