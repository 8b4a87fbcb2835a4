// The ABI on CUDA and HIP.
#include <stdlib.h>

#include "dispatch.hpp"
#include "runtime.hpp"

#if SF_LANGUAGE_CUDA
#include <cuda.h>
#endif

namespace scanfold {
namespace {

#if SF_LANGUAGE_CUDA

using Properties = cudaDeviceProp;

// Putting back the caller's device with cudaSetDevice would start a context on it, so the thread's
// context is saved and restored through the driver.
struct Driver {
  int (*get_context)(void**) = nullptr;
  int (*set_context)(void*) = nullptr;
  Error (*context_of)(cudaStream_t, void**) = nullptr;
  // Spares each launch the runtime's search for the kernel. Its codes are the runtime's too.
  Error (*launch)(const CUlaunchConfig*, void*, void**, void**) = nullptr;
  Error (*get_attribute)(int*, CUfunction_attribute, void*) = nullptr;
  Error (*load_module)(void**, const void*) = nullptr;
  Error (*get_function)(void**, void*, const char*) = nullptr;
  Error (*unload_module)(void*) = nullptr;
  Error error = find("cuCtxGetCurrent", get_context);

  Driver() {
    if (error == cudaSuccess) error = find("cuCtxSetCurrent", set_context);
    if (error == cudaSuccess) error = find("cuStreamGetCtx", context_of);
    if (error == cudaSuccess) error = find("cuLaunchKernelEx", launch);
    if (error == cudaSuccess) error = find("cuFuncGetAttribute", get_attribute);
    if (error == cudaSuccess) error = find("cuModuleLoadData", load_module);
    if (error == cudaSuccess) error = find("cuModuleGetFunction", get_function);
    if (error == cudaSuccess) error = find("cuModuleUnload", unload_module);
  }

  template <class Function>
  static Error find(const char* name, Function*& function) {
    void** address = reinterpret_cast<void**>(&function);
#if CUDART_VERSION >= 12050
    const Error error = cudaGetDriverEntryPointByVersion(name, address, 12000, cudaEnableDefault);
#else
    const Error error = cudaGetDriverEntryPoint(name, address, cudaEnableDefault);
#endif
    return error == cudaSuccess && !function ? cudaErrorSymbolNotFound : error;
  }
};

// The first call comes from `open` or `adopt`, one thread at a time, so this needs no guard.
const Driver& the_driver() {
  static const Driver driver;
  return driver;
}

// Runs `action` with the stream's device current, and leaves the thread as it was.
template <class Action>
sf_status on_device(sf_stream* stream, Action action) {
  const Driver& driver = the_driver();
  SF_TRY(driver.error);
  void* previous = nullptr;
  driver.get_context(&previous);
  if (previous && previous == stream->context) return action();
  sf_status status = stream->context ? check(Error(driver.set_context(stream->context)))
                                     : check(cudaSetDevice(stream->device));
  if (status == SF_OK) status = action();
  if (!stream->context) driver.get_context(&stream->context);
  // A thread that had no context would get device 0's from its next runtime call anyway.
  if (previous || stream->device != 0 || !stream->is_primary) driver.set_context(previous);
  return status;
}

// The legacy stream is in the thread's context, or else will be in the device's primary one.
sf_status find_context(sf_stream* stream) {
  SF_TRY(the_driver().error);
  const Error error = the_driver().context_of(stream->handle, &stream->context);
  if (error != cudaSuccess) stream->context = nullptr;
  return stream->handle && stream->handle != cudaStreamLegacy ? check(error) : SF_OK;
}

// Only code that was compiled for Hopper or later has the wait of entry.hpp, and graphs take such
// launches from CUDA 12.3 on.
sf_status find_overlap(sf_kernel* kernel) {
  int architecture = 0, driver = 0;
  SF_TRY(the_driver().get_attribute(&architecture, CU_FUNC_ATTRIBUTE_PTX_VERSION, kernel->handle));
  SF_TRY(cudaDriverGetVersion(&driver));
  kernel->may_overlap = architecture >= 90 && driver >= 12030;
  return SF_OK;
}

#else

using Properties = hipDeviceProp_t;

struct Driver {
  static Error load_module(void** module, const void* image) {
    return hipModuleLoadData(reinterpret_cast<hipModule_t*>(module), image);
  }
  static Error get_function(void** function, void* module, const char* name) {
    return hipModuleGetFunction(reinterpret_cast<hipFunction_t*>(function),
                                static_cast<hipModule_t>(module), name);
  }
  static Error unload_module(void* module) {
    return hipModuleUnload(static_cast<hipModule_t>(module));
  }
};

Driver the_driver() { return {}; }

template <class Action>
sf_status on_device(sf_stream* stream, Action action) {
  int previous = 0;
  SF_TRY(hipGetDevice(&previous));
  if (previous == stream->device) return action();
  SF_TRY(hipSetDevice(stream->device));
  const sf_status status = action();
  SF_TRY(hipSetDevice(previous));
  return status;
}

sf_status find_context(sf_stream*) { return SF_OK; }

sf_status find_overlap(sf_kernel*) { return SF_OK; }

#endif

// While any thread captures a graph, the runtime refuses to allocate, load or wait unless it is
// told that the capture does not depend on that.
struct BesideCapture {
  SF_RUNTIME(StreamCaptureMode) mode = SF_RUNTIME(StreamCaptureModeRelaxed);
  BesideCapture() { (void)SF_RUNTIME(ThreadExchangeStreamCaptureMode)(&mode); }
  ~BesideCapture() { (void)SF_RUNTIME(ThreadExchangeStreamCaptureMode)(&mode); }
};

#define SF_ON_DEVICE(stream, call) on_device(stream, [&] { return check(call); })
#define SF_UNCAPTURED(stream, call) SF_ON_DEVICE(stream, ((void)BesideCapture(), call))

void versions(int* runtime, int* driver) {
#if SF_LANGUAGE_CUDA
  *runtime = CUDART_VERSION;
#else
  *runtime = HIP_VERSION;
#endif
  if (SF_RUNTIME(DriverGetVersion)(driver) != SF_RUNTIME(Success)) *driver = 0;
}

sf_status count_devices(int* count) { return check(SF_RUNTIME(GetDeviceCount)(count)); }

sf_status describe(int device, sf_device* out) {
  Properties properties;
  SF_TRY(SF_RUNTIME(GetDeviceProperties)(&properties, device));
  snprintf(out->name, sizeof out->name, "%s", properties.name);
  out->traits = SF_IS_A_GPU | SF_HAS_F64 | SF_KEEPS_BLOCKS_RUNNING;
#ifndef _WIN32
  // Windows may hold launches back until someone waits.
  out->traits |= SF_HOST_CAN_POLL;
#endif
#if SF_LANGUAGE_CUDA
  snprintf(out->architecture, sizeof out->architecture, "sm_%d%d", properties.major,
           properties.minor);
#else
  snprintf(out->architecture, sizeof out->architecture, "%s", properties.gcnArchName);
#endif
  if (properties.pageableMemoryAccess &&
      (properties.integrated || properties.pageableMemoryAccessUsesHostPageTables)) {
    out->traits |= SF_SHARES_HOST_MEMORY;
  }
  out->memory = properties.totalGlobalMem;
  out->units = properties.multiProcessorCount;
  out->max_threads = properties.maxThreadsPerBlock;
  out->widths = properties.warpSize;
  return SF_OK;
}

sf_status hand_out(sf_stream stream, sf_stream** out) {
  *out = static_cast<sf_stream*>(malloc(sizeof(sf_stream)));
  if (!*out) return fail(SF_OUT_OF_MEMORY, "opening a stream", "the host is out of memory");
  **out = stream;
  const sf_status status = on_device(*out, [&] {
    if (!stream.is_adopted)
      return check(
          SF_RUNTIME(StreamCreateWithFlags)(&(*out)->handle, SF_RUNTIME(StreamNonBlocking)));
    int device = 0;
    SF_TRY(SF_RUNTIME(GetDevice)(&device));
    return device == stream.device ? SF_OK
                                   : fail(SF_FAILED, "the stream", "it is on another device");
  });
  if (status != SF_OK) free(*out);
  return status;
}

sf_status open(int device, sf_stream** out) {
  return hand_out({device, nullptr, false, nullptr, true}, out);
}

sf_status adopt(int device, void* native, sf_stream** out) {
  sf_stream stream{device, static_cast<SF_RUNTIME(Stream_t)>(native), true, nullptr, false};
  if (stream.handle == SF_RUNTIME(StreamPerThread))
    return fail(SF_FAILED, "the per-thread stream", "a queue needs one stream for all threads");
  if (const sf_status status = find_context(&stream)) return status;
  return hand_out(stream, out);
}

sf_status open_beside(sf_stream* other, sf_stream** out) {
  return hand_out({other->device, nullptr, false, other->context, other->is_primary}, out);
}

void close(sf_stream* stream) {
  if (!stream->is_adopted) SF_ON_DEVICE(stream, SF_RUNTIME(StreamDestroy)(stream->handle));
  free(stream);
}

sf_native native(sf_stream* stream) {
  return {stream->handle, reinterpret_cast<u64>(stream->context)};
}

sf_status synchronize(sf_stream* stream) {
  return SF_UNCAPTURED(stream, SF_RUNTIME(StreamSynchronize)(stream->handle));
}

// An event may be destroyed while a stream still waits for it.
sf_status order(sf_stream* stream, void* first, void* then) {
  using Native = SF_RUNTIME(Stream_t);
  return on_device(stream, [&] {
    SF_RUNTIME(Event_t) event;
    SF_TRY(SF_RUNTIME(EventCreateWithFlags)(&event, SF_RUNTIME(EventDisableTiming)));
    Error error = SF_RUNTIME(EventRecord)(event, static_cast<Native>(first));
    if (!error) error = SF_RUNTIME(StreamWaitEvent)(static_cast<Native>(then), event, 0);
    const Error destroyed = SF_RUNTIME(EventDestroy)(event);
    return check(error ? error : destroyed);
  });
}

sf_status capture(sf_stream* stream, void* native, u64* number) {
  const auto handle = static_cast<SF_RUNTIME(Stream_t)>(native);
  SF_RUNTIME(StreamCaptureStatus) state = SF_RUNTIME(StreamCaptureStatusNone);
  u64 id = 0;
  // The legacy stream is never captured.
  const sf_status status =
      handle ? SF_ON_DEVICE(stream, SF_RUNTIME(StreamGetCaptureInfo)(handle, &state, &id)) : SF_OK;
  *number = state == SF_RUNTIME(StreamCaptureStatusNone) ? 0 : id + 1;
  return status;
}

// With unified addressing, which every 64-bit platform has, kernels use the host's pointer.
sf_status allocate(sf_stream* stream, sf_memory kind, u64 bytes, void** memory) {
  if (kind == SF_DEVICE_MEMORY) return SF_UNCAPTURED(stream, SF_RUNTIME(Malloc)(memory, bytes));
#if SF_LANGUAGE_CUDA
  return SF_UNCAPTURED(stream, cudaHostAlloc(memory, bytes, cudaHostAllocMapped));
#else
  return SF_UNCAPTURED(stream,
                       hipHostMalloc(memory, bytes, hipHostMallocMapped | hipHostMallocCoherent));
#endif
}

sf_status release(sf_stream* stream, sf_memory kind, void* memory) {
  if (kind == SF_DEVICE_MEMORY) return SF_UNCAPTURED(stream, SF_RUNTIME(Free)(memory));
#if SF_LANGUAGE_CUDA
  return SF_UNCAPTURED(stream, cudaFreeHost(memory));
#else
  return SF_UNCAPTURED(stream, hipHostFree(memory));
#endif
}

int is_pinned(sf_stream* stream, const void* memory) {
#if SF_LANGUAGE_CUDA
  cudaPointerAttributes attributes;
  return SF_ON_DEVICE(stream, cudaPointerGetAttributes(&attributes, memory)) == SF_OK &&
         attributes.type == cudaMemoryTypeHost;
#else
  unsigned flags = 0;
  return SF_ON_DEVICE(stream, hipHostGetFlags(&flags, const_cast<void*>(memory))) == SF_OK;
#endif
}

sf_status zero(sf_stream* stream, void* memory, u64 bytes) {
  return SF_ON_DEVICE(stream, SF_RUNTIME(MemsetAsync)(memory, 0, bytes, stream->handle));
}

sf_status copy(sf_stream* stream, void* to, const void* from, u64 bytes) {
  return SF_ON_DEVICE(
      stream, SF_RUNTIME(MemcpyAsync)(to, from, bytes, SF_RUNTIME(MemcpyDefault), stream->handle));
}

// This loads the kernel, so that missing code shows here and not at a launch.
sf_status find_kernel(sf_stream* stream, const char* name, unsigned width, sf_kernel* kernel) {
  *kernel = look_up(name, width);
  const void* symbol = kernel->handle;
  if (!symbol) return SF_OK;
#if SF_LANGUAGE_CUDA
  return on_device(stream, [&] {
    const BesideCapture beside;
    SF_TRY(cudaGetFuncBySymbol(reinterpret_cast<cudaFunction_t*>(&kernel->handle), symbol));
    return find_overlap(kernel);
  });
#else
  hipFuncAttributes attributes;
  return SF_ON_DEVICE(stream, hipFuncGetAttributes(&attributes, symbol));
#endif
}

sf_status load_module(sf_stream* stream, const void* image, sf_kernel* run, sf_kernel* describe) {
  return on_device(stream, [&] {
    const BesideCapture beside;
    SF_TRY(the_driver().load_module(&run->module, image));
    describe->module = run->module;
    SF_TRY(the_driver().get_function(&run->handle, run->module, "run"));
    SF_TRY(the_driver().get_function(&describe->handle, run->module, "describe"));
    return find_overlap(run);
  });
}

void unload_module(sf_stream* stream, void* module) {
  SF_ON_DEVICE(stream, the_driver().unload_module(module));
}

sf_status launch(sf_stream* stream, const sf_kernel* kernel, unsigned blocks, unsigned threads,
                 const sf_args* args) {
  void* parameters[] = {const_cast<sf_args*>(args)};
#if SF_LANGUAGE_CUDA
  CUlaunchAttribute overlap{CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION};
  overlap.value.programmaticStreamSerializationAllowed = 1;
  const CUlaunchConfig launch{
      blocks, 1, 1, threads, 1, 1, 0, stream->handle, &overlap, kernel->may_overlap != 0};
  return SF_ON_DEVICE(stream, the_driver().launch(&launch, kernel->handle, parameters, nullptr));
#else
  if (kernel->module) {
    // ROCm 5 takes a module's arguments only as one buffer.
    size_t bytes = sizeof *args;
    void* buffer[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, parameters[0], HIP_LAUNCH_PARAM_BUFFER_SIZE,
                      &bytes, HIP_LAUNCH_PARAM_END};
    return SF_ON_DEVICE(
        stream, hipModuleLaunchKernel(static_cast<hipFunction_t>(kernel->handle), blocks, 1, 1,
                                      threads, 1, 1, 0, stream->handle, nullptr, buffer));
  }
  return SF_ON_DEVICE(stream, hipLaunchKernel(kernel->handle, dim3(blocks), dim3(threads),
                                              parameters, 0, stream->handle));
#endif
}

#if SF_WITH_VENDOR
sf_status vendor(sf_stream* stream, sf_call id, const sf_args* args, u64* scratch_bytes) {
  size_t bytes = *scratch_bytes;
  const sf_status status = on_device(stream, [&] {
    return with_scalar(
        id.scalar, [&](auto zero) { return run_vendor<decltype(zero)>(stream, id, *args, bytes); });
  });
  *scratch_bytes = bytes;
  return status;
}
#else
constexpr decltype(sf_api::vendor) vendor = nullptr;
#endif

}  // namespace

#if SF_LANGUAGE_CUDA
SF_EXPORT const sf_api* scanfold_cuda_api() {
#else
SF_EXPORT const sf_api* scanfold_hip_api() {
#endif
  static const sf_api api{sizeof(Word),  last_error, versions,    count_devices, describe,
                          open,          adopt,      open_beside, close,         native,
                          synchronize,   order,      capture,     allocate,      release,
                          is_pinned,     zero,       copy,        find_kernel,   load_module,
                          unload_module, launch,     vendor};
  return &api;
}

}  // namespace scanfold
