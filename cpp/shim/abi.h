// The C ABI between Rust and every vendor. A backend exports one function, scanfold_<name>_api,
// that returns its table. Regenerate backends/gpu/bindings.rs with scripts/bindings after a change.
#ifndef SCANFOLD_SHIM_ABI_H
#define SCANFOLD_SHIM_ABI_H

#include "../kernels/args.h"

typedef enum sf_status {
  SF_OK,
  SF_FAILED,
  SF_OUT_OF_MEMORY,
  // The binary holds no code that this device and driver can run.
  SF_NO_CODE,
  SF_NO_DRIVER,
} sf_status;

typedef enum sf_algorithm { SF_SCAN, SF_REDUCE, SF_DIFFERENCE } sf_algorithm;

typedef enum sf_scalar { SF_U8, SF_U16, SF_U32, SF_U64, SF_F32, SF_F64 } sf_scalar;

// A call of the vendor's library.
typedef struct sf_call {
  sf_algorithm algorithm;
  sf_operation operation;
  sf_scalar scalar;
} sf_call;

typedef struct sf_kernel {
  void* handle;
  // What it was loaded from; null if it was compiled with the crate.
  void* module;
  sf_shape shape;
  // Whether it waits for the kernel before it by itself, and so may be launched while that runs.
  int may_overlap;
} sf_kernel;

typedef enum sf_memory {
  SF_DEVICE_MEMORY,
  // Pinned host memory, which kernels can write.
  SF_MAPPED_MEMORY,
} sf_memory;

enum sf_trait {
  SF_IS_A_GPU = 1,
  SF_HAS_F64 = 2,
  // A block that has started is known to keep running while others spin.
  SF_KEEPS_BLOCKS_RUNNING = 4,
  // The host sees a kernel's writes to mapped memory without synchronising.
  SF_HOST_CAN_POLL = 8,
  // Kernels use ordinary host memory, with no bus in between.
  SF_SHARES_HOST_MEMORY = 16,
};

typedef struct sf_device {
  char name[256];
  char architecture[256];
  unsigned long long memory;
  unsigned units;
  unsigned max_threads;
  // The sum of the warp widths that both the device and this build have.
  unsigned widths;
  unsigned traits;
} sf_device;

typedef struct sf_stream sf_stream;

// A stream as its vendor's API knows it. Streams of one device and context share their memory.
typedef struct sf_native {
  void* stream;
  unsigned long long context;
} sf_native;

// Any thread may call any function, but only one at a time `open` or `adopt`. Work on a stream runs
// in order.
typedef struct sf_api {
  // The size of `Word` in target.hpp.
  unsigned word_bytes;
  // Describes the calling thread's last failure.
  const char* (*last_error)(void);
  // As the vendor numbers them; 0 if unknown.
  void (*versions)(int* runtime, int* driver);
  // These two start no context.
  sf_status (*count_devices)(int* count);
  sf_status (*describe)(int device, sf_device* description);

  sf_status (*open)(int device, sf_stream** stream);
  // Uses the caller's stream, which `close` leaves open.
  sf_status (*adopt)(int device, void* native, sf_stream** stream);
  // A new stream in the context of another, which must outlive it.
  sf_status (*open_beside)(sf_stream* other, sf_stream** stream);
  void (*close)(sf_stream* stream);
  sf_native (*native)(sf_stream* stream);
  sf_status (*synchronize)(sf_stream* stream);
  // Later work on `then` waits for earlier work on `first`: native streams in the context of
  // `stream`.
  sf_status (*order)(sf_stream* stream, void* first, void* then);
  // Gives a number to each capture of such a stream's work in a graph, and 0 outside one.
  sf_status (*capture)(sf_stream* stream, void* native, unsigned long long* number);

  // Memory is aligned to 256 bytes. No pending work may use memory that is released.
  sf_status (*allocate)(sf_stream* stream, sf_memory kind, unsigned long long bytes, void** memory);
  sf_status (*release)(sf_stream* stream, sf_memory kind, void* memory);
  int (*is_pinned)(sf_stream* stream, const void* host_memory);
  sf_status (*zero)(sf_stream* stream, void* memory, unsigned long long bytes);
  // Either side may be ordinary host memory, which is in use until the stream is synchronised.
  sf_status (*copy)(sf_stream* stream, void* to, const void* from, unsigned long long bytes);

  // The handle is null if the catalogue has no kernel of this name.
  sf_status (*find_kernel)(sf_stream* stream, const char* name, unsigned width, sf_kernel* kernel);
  // Loads the two kernels of generated.inc, without their shapes. The image is machine code or, for
  // SYCL, source that ends with a NUL.
  sf_status (*load_module)(sf_stream* stream, const void* image, sf_kernel* run,
                           sf_kernel* describe);
  // No pending work may use it.
  void (*unload_module)(sf_stream* stream, void* module);
  sf_status (*launch)(sf_stream* stream, const sf_kernel* kernel, unsigned blocks, unsigned threads,
                      const sf_args* args);

  // Runs CUB or rocPRIM; null if it was not built. With null scratch, only sets `scratch_bytes`.
  // A reduce needs init and writes one plain value to the output; a difference only subtracts.
  sf_status (*vendor)(sf_stream* stream, sf_call id, const sf_args* args,
                      unsigned long long* scratch_bytes);
} sf_api;

#endif
