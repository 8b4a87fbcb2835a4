//! The detection header, under the macros that each compiler predefines. `.ci/header` asks real
//! compilers.

use std::io::Write;
use std::process::{Command, Stdio};

fn classify(predefined: &str) -> String {
    let mut source = scanfold_probe::DETECT_HEADER.to_owned();
    for (group, names) in [
        ("COMPILER_", "GCC CLANG MSVC NVCC NVCXX HIP_CLANG"),
        ("LANGUAGE_", "CXX CUDA HIP SYCL"),
        (
            "PASS_",
            "HOST CUDA NVPTX AMDGCN SPIRV GCC_OFFLOAD ACPP_GENERIC NVCXX_CUDA NVCXX_OFFLOAD NVCXX_STDPAR",
        ),
        ("IS_", "GPU"),
    ] {
        source
            .extend(names.split(' ').map(|name| format!("#if SF_{group}{name}\n{name}\n#endif\n")));
    }
    let mut cpp = Command::new("cc");
    cpp.args(["-E", "-P", "-undef", "-Wundef", "-Werror", "-x", "c", "-"]);
    cpp.args(predefined.split_whitespace().map(|name| format!("-D{name}")));
    let mut cpp = cpp.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    cpp.stdin.take().unwrap().write_all(source.as_bytes()).unwrap();
    let output = cpp.wait_with_output().unwrap();
    assert!(output.status.success());
    String::from_utf8(output.stdout).unwrap().split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn each_compiler_language_and_pass() {
    for (predefined, expected) in [
        ("", "CXX HOST"),
        ("__GNUC__", "GCC CXX HOST"),
        ("__GNUC__ __nvptx__", "GCC CXX GCC_OFFLOAD GPU"),
        ("__GNUC__ __AMDGCN__", "GCC CXX GCC_OFFLOAD GPU"),
        ("_MSC_VER", "MSVC CXX HOST"),
        ("_MSC_VER __clang__", "CLANG CXX HOST"),
        ("_MSC_VER __NVCC__ __CUDACC__", "NVCC CUDA HOST"),
        ("__GNUC__ __NVCC__ __CUDACC__ __CUDA_ARCH__", "NVCC CUDA CUDA GPU"),
        ("__CUDACC_RTC__ __CUDA_ARCH__", "NVCC CUDA CUDA GPU"),
        ("__GNUC__ __clang__ __CUDA__ __NVPTX__", "CLANG CUDA HOST"),
        ("__GNUC__ __clang__ __NVPTX__", "CLANG CXX NVPTX GPU"),
        ("__clang__ __HIP__ __AMDGCN__", "HIP_CLANG HIP HOST"),
        ("__clang__ __HIP__ __AMDGCN__ __HIP_DEVICE_COMPILE__", "HIP_CLANG HIP AMDGCN GPU"),
        ("__clang__ SYCL_LANGUAGE_VERSION __SYCL_DEVICE_ONLY__ __SPIR__", "CLANG SYCL SPIRV GPU"),
        ("__clang__ SYCL_LANGUAGE_VERSION __SYCL_DEVICE_ONLY__ __NVPTX__", "CLANG SYCL NVPTX GPU"),
        ("__clang__ __ACPP__ __ACPP_ENABLE_LLVM_SSCP_TARGET__", "CLANG SYCL ACPP_GENERIC GPU"),
        ("__GNUC__ __NVCOMPILER", "NVCXX CXX HOST"),
        ("__GNUC__ __NVCOMPILER _NVHPC_CUDA __CUDACC__", "NVCXX CUDA NVCXX_CUDA GPU"),
        ("__GNUC__ __NVCOMPILER __NVCOMPILER_OPENMP_GPU", "NVCXX CXX NVCXX_OFFLOAD GPU"),
        ("__GNUC__ __NVCOMPILER _NVHPC_CUDA _NVHPC_STDPAR_GPU", "NVCXX CXX NVCXX_STDPAR GPU"),
        ("__clang__ __SPIRV__ SF_IS_GPU=0", "CLANG CXX SPIRV"),
        ("__GNUC__ SF_IS_GPU=1", "GCC CXX HOST GPU"),
    ] {
        assert_eq!(classify(predefined), expected, "{predefined}");
    }
}
