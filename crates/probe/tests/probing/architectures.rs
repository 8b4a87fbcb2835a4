//! Which GPUs get code.

use crate::machine::Machine;
use scanfold_probe::Backend::{Cuda, Hip};

#[test]
fn with_no_gpu_the_default_list_has_ptx() {
    let machine = Machine::with_nvcc("");
    assert_eq!(machine.architectures(Cuda), "sm_75 sm_80 sm_90 sm_100 sm_120 compute_120");
    machine.script("bin/nvidia-smi", "echo 'No devices were found'; exit 6");
    assert_eq!(machine.architectures(Cuda), "sm_75 sm_80 sm_90 sm_100 sm_120 compute_120");
    assert_eq!(Machine::with_hipcc().architectures(Hip), "gfx1030 gfx11-generic gfx90a gfx942");
}

#[test]
fn later_architectures_can_share_one_ptx() {
    let machine = Machine::with_nvcc("");
    let toolchain = machine.probe(Cuda).unwrap().sharing_ptx();
    assert_eq!(toolchain.architectures().join(" "), "sm_75 sm_80 sm_90 sm_100 sm_120 compute_80");
    let command = format!("{:?}", toolchain.command(&machine.env()));
    assert!(
        command.contains("compute_75,code=sm_75") && command.contains("compute_80,code=sm_120")
    );
}

#[test]
fn installed_gpus_decide() {
    let machine = Machine::with_nvcc("");
    machine.script("bin/nvidia-smi", "printf '9.0\\r\\n8.6\\n9.0\\n6.1\\n'");
    assert_eq!(machine.architectures(Cuda), "sm_86 sm_90 compute_90");

    let machine = Machine::with_hipcc();
    for (node, version) in [0, 90010].iter().enumerate() {
        let properties = format!("simd_count 4\ngfx_target_version {version}\n");
        machine.file(&format!("sys/class/kfd/kfd/topology/nodes/{node}/properties"), &properties);
    }
    assert_eq!(machine.architectures(Hip), "gfx90a");
}

#[test]
fn a_gpu_newer_than_nvcc_gets_ptx() {
    let machine = Machine::with_nvcc("CODES='50 70 80 90'");
    machine.script("bin/nvidia-smi", "echo 12.0");
    assert_eq!(machine.architectures(Cuda), "sm_90 compute_90");
}

#[test]
fn a_toolkit_from_the_future_works() {
    let machine = Machine::with_nvcc("VERSION='99 . 1 . 7' CODES='200 203 310'");
    assert_eq!(machine.probe(Cuda).unwrap().version(), "nvcc 99.1.7");
    assert_eq!(machine.architectures(Cuda), "sm_200 sm_310 compute_310");
}

#[test]
fn spellings_mean_the_same() {
    for setting in ["SCANFOLD_CUDA_ARCHS", "CUDAARCHS", "CUDA_COMPUTE_CAP"] {
        let mut machine = Machine::with_nvcc("");
        machine.script("bin/nvidia-smi", "echo 9.0");
        for list in
            ["90", "sm_90", " SM_90a ", "9.0", "\"9.0+PTX\"", "90-real;", "native", "Native", ""]
        {
            assert_eq!(
                machine.set(setting, list).architectures(Cuda),
                "sm_90 compute_90",
                "{list}"
            );
        }
        for list in ["8.0;9.0+PTX", "80, 90", "90 80 90", "compute_80,native"] {
            assert_eq!(
                machine.set(setting, list).architectures(Cuda),
                "sm_80 sm_90 compute_90",
                "{list}"
            );
        }
    }
    for setting in ["SCANFOLD_HIP_ARCHS", "GPU_TARGETS", "AMDGPU_TARGETS"] {
        for list in ["GFX90A", "gfx90a;", " 90a"] {
            assert_eq!(Machine::with_hipcc().set(setting, list).architectures(Hip), "gfx90a");
        }
    }
}

#[test]
fn anything_else_is_refused_by_name() {
    for word in ["hopper", "9", "9.00", "gfx90a", "+90", "90$(reboot)"] {
        Machine::with_nvcc("")
            .set("CUDAARCHS", &format!("80 {word}"))
            .assert_refuses(Cuda, &["CUDAARCHS", word]);
    }
    for (word, named) in [("61", "sm_61"), ("8.5", "sm_85")] {
        Machine::with_nvcc("").set("CUDAARCHS", word).assert_refuses(Cuda, &[named, "75, 80"]);
    }
    Machine::with_hipcc()
        .set("GPU_TARGETS", "gfx90a`id`")
        .assert_refuses(Hip, &["GPU_TARGETS", "`id`"]);
    Machine::with_hipcc()
        .set("GPU_TARGETS", "gfx1100")
        .assert_refuses(Hip, &["for gfx1100", "invalid target ID"]);
}
