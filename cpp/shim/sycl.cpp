// The ABI on SYCL.
#include "sycl.hpp"

#include <exception>
#include <memory>
#include <mutex>
#include <stdexcept>

#include "dispatch.hpp"

struct sf_stream {
  // The first asynchronous error, which the queue's handler records. Every later wait reports it,
  // since it may belong to any thread's call.
  struct Pending {
    std::mutex waiting, lock;
    std::exception_ptr error;
  };
  std::shared_ptr<Pending> pending;
  sycl::queue queue;
};

namespace scanfold {
namespace {

// No exception may cross into Rust.
template <class Action>
sf_status attempt(Action action) noexcept {
  try {
    action();
    return SF_OK;
  } catch (const sycl::exception& error) {
    const sf_status status = error.code() == sycl::errc::memory_allocation      ? SF_OUT_OF_MEMORY
                             : error.code() == sycl::errc::kernel_not_supported ? SF_NO_CODE
                                                                                : SF_FAILED;
    return fail(status, "SYCL", error.what());
  } catch (const std::exception& error) {
    return fail(SF_FAILED, "SYCL", error.what());
  } catch (...) {
    return fail(SF_FAILED, "SYCL", "unknown exception");
  }
}

void versions(int* runtime, int* driver) { *runtime = *driver = 0; }

sf_status count_devices(int* count) {
  return attempt([&] { *count = int(sycl::device::get_devices().size()); });
}

// OpenCL and Level Zero promise nothing about a started work-group, but on a CPU it is a thread.
bool keeps_blocks_running(const sycl::device& device) {
  constexpr unsigned kNvidia = 0x10de, kAmd = 0x1002;
  const unsigned vendor = device.get_info<sycl::info::device::vendor_id>();
  return device.is_cpu() || (device.is_gpu() && (vendor == kNvidia || vendor == kAmd));
}

// A GPU with this aspect may still fetch pages over a bus.
bool shares_host_memory(const sycl::device& device) {
  return device.is_cpu() && device.has(sycl::aspect::usm_system_allocations);
}

sf_status describe(int index, sf_device* out) {
  return attempt([&] {
    namespace info = sycl::info::device;
    const sycl::device device = sycl::device::get_devices().at(index);
    snprintf(out->name, sizeof out->name, "%s", device.get_info<info::name>().c_str());
    snprintf(out->architecture, sizeof out->architecture, "%s",
             device.get_platform().get_info<sycl::info::platform::name>().c_str());
    out->memory = device.get_info<info::global_mem_size>();
    out->units = device.get_info<info::max_compute_units>();
    out->max_threads = unsigned(device.get_info<info::max_work_group_size>());
    out->widths = 0;
    for (const size_t width : device.get_info<info::sub_group_sizes>()) {
      if ((width & (width - 1)) == 0) out->widths |= width & kBuiltWidths;
    }
    out->traits = (device.is_gpu() ? SF_IS_A_GPU : 0) |
                  (device.has(sycl::aspect::fp64) ? SF_HAS_F64 : 0) |
                  (keeps_blocks_running(device) ? SF_KEEPS_BLOCKS_RUNNING : 0) |
                  (shares_host_memory(device) ? SF_SHARES_HOST_MEMORY : 0);
  });
}

// `where` is a device, or a context and a device.
template <class... Where>
sf_stream* new_stream(const Where&... where) {
  const auto pending = std::make_shared<sf_stream::Pending>();
  const auto remember = [pending](const sycl::exception_list& errors) {
    const std::lock_guard<std::mutex> held(pending->lock);
    if (!pending->error && errors.size() > 0) pending->error = *errors.begin();
  };
  return new sf_stream{pending, sycl::queue(where..., sycl::async_handler(remember),
                                            sycl::property::queue::in_order())};
}

sf_status open(int index, sf_stream** out) {
  return attempt([&] { *out = new_stream(sycl::device::get_devices().at(index)); });
}

// Asynchronous errors go to the handler that the caller gave the queue.
sf_status adopt(int index, void* native, sf_stream** out) {
  if (!native) return fail(SF_FAILED, "the queue", "it is null");
  return attempt([&] {
    const sycl::queue& queue = *static_cast<sycl::queue*>(native);
    if (!queue.is_in_order()) throw std::invalid_argument("the queue is not in order");
    if (queue.get_device() != sycl::device::get_devices().at(index))
      throw std::invalid_argument("the queue is on another device");
    *out = new sf_stream{std::make_shared<sf_stream::Pending>(), queue};
  });
}

sf_status open_beside(sf_stream* other, sf_stream** out) {
  return attempt([&] { *out = new_stream(other->queue.get_context(), other->queue.get_device()); });
}

void close(sf_stream* stream) { delete stream; }

sf_native native(sf_stream* stream) {
  return {&stream->queue, std::hash<sycl::context>()(stream->queue.get_context())};
}

sf_status order(sf_stream*, void* first, [[maybe_unused]] void* then) {
  return attempt([&] {
#ifdef SYCL_EXT_ONEAPI_ENQUEUE_BARRIER
    const sycl::event reached = static_cast<sycl::queue*>(first)->ext_oneapi_submit_barrier();
    static_cast<sycl::queue*>(then)->ext_oneapi_submit_barrier({reached});
#else
    static_cast<sycl::queue*>(first)->wait();
#endif
  });
}

sf_status capture(sf_stream*, void*, u64* number) {
  *number = 0;
  return SF_OK;
}

sf_status synchronize(sf_stream* stream) {
  return attempt([&] {
    // Otherwise one wait could end while another was still handing the error to the handler.
    const std::lock_guard<std::mutex> alone(stream->pending->waiting);
    stream->queue.wait_and_throw();
    const std::lock_guard<std::mutex> held(stream->pending->lock);
    if (stream->pending->error) std::rethrow_exception(stream->pending->error);
  });
}

sf_status allocate(sf_stream* stream, sf_memory kind, u64 bytes, void** memory) {
  const sf_status status = attempt([&] {
    *memory = kind == SF_DEVICE_MEMORY ? sycl::aligned_alloc_device(256, bytes, stream->queue)
                                       : sycl::aligned_alloc_host(256, bytes, stream->queue);
  });
  return status == SF_OK && !*memory ? fail(SF_OUT_OF_MEMORY, "SYCL", "allocation failed") : status;
}

sf_status release(sf_stream* stream, sf_memory, void* memory) {
  return attempt([&] { sycl::free(memory, stream->queue); });
}

int is_pinned(sf_stream* stream, const void* memory) {
  sycl::usm::alloc kind = sycl::usm::alloc::unknown;
  attempt([&] { kind = sycl::get_pointer_type(memory, stream->queue.get_context()); });
  return kind == sycl::usm::alloc::host;
}

sf_status zero(sf_stream* stream, void* memory, u64 bytes) {
  return attempt([&] { stream->queue.memset(memory, 0, bytes); });
}

sf_status copy(sf_stream* stream, void* to, const void* from, u64 bytes) {
  return attempt([&] { stream->queue.memcpy(to, from, bytes); });
}

sf_status find_kernel(sf_stream*, const char* name, unsigned width, sf_kernel* kernel) {
  *kernel = look_up(name, width);
  return SF_OK;
}

sf_status load_module(sf_stream* stream, const void* source, sf_kernel* run, sf_kernel* describe) {
#ifdef SYCL_EXT_ONEAPI_KERNEL_COMPILER
  return attempt([&] {
    namespace extension = sycl::ext::oneapi::experimental;
    // The device's compiler optimises. Doing so earlier too makes intrinsics that the translation
    // to SPIR-V gets wrong: with icpx 2025.3, a saturating sum with zero.
    const std::vector<std::string> options{"-fno-sycl-early-optimizations", "-ffp-contract=off",
                                           "-foffload-fp32-prec-div", "-foffload-fp32-prec-sqrt"};
    auto text = extension::create_kernel_bundle_from_source(
        stream->queue.get_context(), extension::source_language::sycl,
        std::string(static_cast<const char*>(source)));
    auto built = extension::build(text, extension::properties{extension::build_options{options}});
    sycl::kernel* kernel = new sycl::kernel(built.ext_oneapi_get_kernel("run"));
    *run = *describe = {kernel, kernel};
  });
#else
  return fail(SF_FAILED, "SYCL", "this implementation has no kernel compiler");
#endif
}

void unload_module(sf_stream*, void* module) { delete static_cast<sycl::kernel*>(module); }

sf_status launch(sf_stream* stream, const sf_kernel* kernel, unsigned blocks, unsigned threads,
                 const sf_args* args) {
  return attempt([&] {
    if (!kernel->module)
      return reinterpret_cast<Launcher*>(kernel->handle)(stream->queue, blocks, threads, *args);
#ifdef SYCL_EXT_ONEAPI_KERNEL_COMPILER
    stream->queue.submit([&](sycl::handler& handler) {
      handler.set_args(sf_args(*args));
      handler.parallel_for(sycl::nd_range<1>(size_t(blocks) * threads, threads),
                           *static_cast<sycl::kernel*>(kernel->handle));
    });
#endif
  });
}

}  // namespace

SF_EXPORT const sf_api* scanfold_sycl_api() {
  static const sf_api api{sizeof(Word),  last_error, versions,    count_devices, describe,
                          open,          adopt,      open_beside, close,         native,
                          synchronize,   order,      capture,     allocate,      release,
                          is_pinned,     zero,       copy,        find_kernel,   load_module,
                          unload_module, launch,     nullptr};
  return &api;
}

}  // namespace scanfold
