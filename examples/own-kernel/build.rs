//! Compiles this crate's kernel for each backend that scanfold has.
use scanfold_probe::{Backend, Environment, Library, Refusal, emit, inherit, probe};

fn main() -> Result<(), Refusal> {
    let env = Environment::from_process();
    for backend in inherit() {
        let file = if backend == Backend::Sycl { "src/squares.cpp" } else { "src/squares.cu" };
        emit(
            Library::new("squares").file(file).compile(&probe(backend, &env)?, &env)?.directives(),
        );
    }
    emit(env.directives());
    Ok(())
}
