// Generated from cpp/shim/abi.h by scripts/bindings.

pub const SF_ROW_BYTES: sf_layout = 512;
pub const SF_PAGE_BYTES: sf_layout = 4096;
pub const SF_TILE_BITS: sf_layout = 23;
pub const SF_LINE_BYTES: sf_layout = 128;
pub const SF_HEADER_BYTES: sf_layout = 256;
pub const SF_STRIP_PACKS: sf_layout = 8;
pub const SF_ARRAYS: sf_layout = 8;
pub const SF_CAPTURED_WORDS: sf_layout = 64;
pub const SF_TOTAL_WORDS: sf_layout = 40;
pub type sf_layout = ::std::os::raw::c_uint;
pub const SF_HAS_INIT: sf_flag = 1;
pub const SF_EXCLUSIVE: sf_flag = 2;
pub const SF_RIGHT: sf_flag = 4;
pub const SF_PASS_TOTALS: sf_flag = 8;
pub const SF_PASS_GROUPS: sf_flag = 16;
pub const SF_PASS_FINISH: sf_flag = 32;
pub const SF_HOST_JOINS: sf_flag = 64;
pub const SF_IN_PLACE: sf_flag = 128;
pub const SF_PASS_EDGES: sf_flag = 256;
pub const SF_LAST: sf_flag = 512;
pub const SF_TILES_APART: sf_flag = 1024;
pub const SF_PASS_PARTITION: sf_flag = 2048;
pub const SF_PASS_CROSSINGS: sf_flag = 4096;
pub const SF_TO_PIECES: sf_flag = 8192;
pub const SF_FROM_PIECES: sf_flag = 16384;
pub const SF_TOTAL_OMITS_INIT: sf_flag = 32768;
pub const SF_SHORT_TILES: sf_flag = 65536;
pub const SF_PASS_DESCRIBE: sf_flag = 131072;
pub type sf_flag = ::std::os::raw::c_uint;
pub const SF_ADD: sf_operation = 0;
pub const SF_SUBTRACT: sf_operation = 1;
pub const SF_MULTIPLY: sf_operation = 2;
pub const SF_LEAST: sf_operation = 3;
pub const SF_AND: sf_operation = 4;
pub const SF_XOR: sf_operation = 5;
pub type sf_operation = ::std::os::raw::c_uint;
#[repr(C)]
#[derive(Debug, Default, Copy, Clone, PartialEq, Eq)]
pub struct sf_key {
    pub magnitude: ::std::os::raw::c_ulonglong,
    pub flip: ::std::os::raw::c_ulonglong,
    pub bias: ::std::os::raw::c_ulonglong,
}
#[repr(C)]
#[derive(Debug, Copy, Clone, PartialEq, Eq)]
pub struct sf_lines {
    pub count: ::std::os::raw::c_ulonglong,
    pub len: ::std::os::raw::c_ulonglong,
    pub width: ::std::os::raw::c_ulonglong,
    pub piece: ::std::os::raw::c_ulonglong,
    pub pieces: ::std::os::raw::c_ulonglong,
    pub along: ::std::os::raw::c_uint,
    pub across: ::std::os::raw::c_uint,
    pub table: *mut ::std::os::raw::c_void,
    pub report: *mut ::std::os::raw::c_void,
}
impl Default for sf_lines {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
#[repr(C)]
#[derive(Debug, Copy, Clone, PartialEq, Eq)]
pub struct sf_args {
    pub output: *mut ::std::os::raw::c_void,
    pub second_output: *mut ::std::os::raw::c_void,
    pub scratch: *mut ::std::os::raw::c_void,
    pub count: ::std::os::raw::c_ulonglong,
    pub output_count: ::std::os::raw::c_ulonglong,
    pub outside: [::std::os::raw::c_ulonglong; 2usize],
    pub start: *const ::std::os::raw::c_void,
    pub total: *mut ::std::os::raw::c_void,
    pub key: sf_key,
    pub operation: sf_operation,
    pub flags: ::std::os::raw::c_uint,
    pub extent: ::std::os::raw::c_uint,
    pub detail: ::std::os::raw::c_uint,
    pub lines: sf_lines,
    pub arrays: [*const ::std::os::raw::c_void; 8usize],
    pub init: [::std::os::raw::c_uint; 40usize],
    pub captured: [::std::os::raw::c_uint; 64usize],
}
impl Default for sf_args {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
#[repr(C)]
#[derive(Debug, Default, Copy, Clone, PartialEq, Eq)]
pub struct sf_shape {
    pub max_threads: ::std::os::raw::c_uint,
    pub thread_count: ::std::os::raw::c_uint,
    pub total_bytes: ::std::os::raw::c_uint,
    pub grain: ::std::os::raw::c_uint,
    pub blocks_per_unit: ::std::os::raw::c_uint,
    pub totals_thread_count: ::std::os::raw::c_uint,
}
pub const SF_OK: sf_status = 0;
pub const SF_FAILED: sf_status = 1;
pub const SF_OUT_OF_MEMORY: sf_status = 2;
pub const SF_NO_CODE: sf_status = 3;
pub const SF_NO_DRIVER: sf_status = 4;
pub type sf_status = ::std::os::raw::c_uint;
pub const SF_SCAN: sf_algorithm = 0;
pub const SF_REDUCE: sf_algorithm = 1;
pub const SF_DIFFERENCE: sf_algorithm = 2;
pub type sf_algorithm = ::std::os::raw::c_uint;
pub const SF_U8: sf_scalar = 0;
pub const SF_U16: sf_scalar = 1;
pub const SF_U32: sf_scalar = 2;
pub const SF_U64: sf_scalar = 3;
pub const SF_F32: sf_scalar = 4;
pub const SF_F64: sf_scalar = 5;
pub type sf_scalar = ::std::os::raw::c_uint;
#[repr(C)]
#[derive(Debug, Copy, Clone, PartialEq, Eq)]
pub struct sf_call {
    pub algorithm: sf_algorithm,
    pub operation: sf_operation,
    pub scalar: sf_scalar,
}
impl Default for sf_call {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
#[repr(C)]
#[derive(Debug, Copy, Clone, PartialEq, Eq)]
pub struct sf_kernel {
    pub handle: *mut ::std::os::raw::c_void,
    pub module: *mut ::std::os::raw::c_void,
    pub shape: sf_shape,
    pub may_overlap: ::std::os::raw::c_int,
}
impl Default for sf_kernel {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const SF_DEVICE_MEMORY: sf_memory = 0;
pub const SF_MAPPED_MEMORY: sf_memory = 1;
pub type sf_memory = ::std::os::raw::c_uint;
pub const SF_IS_A_GPU: sf_trait = 1;
pub const SF_HAS_F64: sf_trait = 2;
pub const SF_KEEPS_BLOCKS_RUNNING: sf_trait = 4;
pub const SF_HOST_CAN_POLL: sf_trait = 8;
pub const SF_SHARES_HOST_MEMORY: sf_trait = 16;
pub type sf_trait = ::std::os::raw::c_uint;
#[repr(C)]
#[derive(Debug, Copy, Clone, PartialEq, Eq)]
pub struct sf_device {
    pub name: [::std::os::raw::c_char; 256usize],
    pub architecture: [::std::os::raw::c_char; 256usize],
    pub memory: ::std::os::raw::c_ulonglong,
    pub units: ::std::os::raw::c_uint,
    pub max_threads: ::std::os::raw::c_uint,
    pub widths: ::std::os::raw::c_uint,
    pub traits: ::std::os::raw::c_uint,
}
impl Default for sf_device {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct sf_stream {
    _unused: [u8; 0],
}
#[repr(C)]
#[derive(Debug, Copy, Clone, PartialEq, Eq)]
pub struct sf_native {
    pub stream: *mut ::std::os::raw::c_void,
    pub context: ::std::os::raw::c_ulonglong,
}
impl Default for sf_native {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct sf_api {
    pub word_bytes: ::std::os::raw::c_uint,
    pub last_error: ::std::option::Option<unsafe extern "C" fn() -> *const ::std::os::raw::c_char>,
    pub versions: ::std::option::Option<
        unsafe extern "C" fn(
            runtime: *mut ::std::os::raw::c_int,
            driver: *mut ::std::os::raw::c_int,
        ),
    >,
    pub count_devices:
        ::std::option::Option<unsafe extern "C" fn(count: *mut ::std::os::raw::c_int) -> sf_status>,
    pub describe: ::std::option::Option<
        unsafe extern "C" fn(
            device: ::std::os::raw::c_int,
            description: *mut sf_device,
        ) -> sf_status,
    >,
    pub open: ::std::option::Option<
        unsafe extern "C" fn(
            device: ::std::os::raw::c_int,
            stream: *mut *mut sf_stream,
        ) -> sf_status,
    >,
    pub adopt: ::std::option::Option<
        unsafe extern "C" fn(
            device: ::std::os::raw::c_int,
            native: *mut ::std::os::raw::c_void,
            stream: *mut *mut sf_stream,
        ) -> sf_status,
    >,
    pub open_beside: ::std::option::Option<
        unsafe extern "C" fn(other: *mut sf_stream, stream: *mut *mut sf_stream) -> sf_status,
    >,
    pub close: ::std::option::Option<unsafe extern "C" fn(stream: *mut sf_stream)>,
    pub native: ::std::option::Option<unsafe extern "C" fn(stream: *mut sf_stream) -> sf_native>,
    pub synchronize:
        ::std::option::Option<unsafe extern "C" fn(stream: *mut sf_stream) -> sf_status>,
    pub order: ::std::option::Option<
        unsafe extern "C" fn(
            stream: *mut sf_stream,
            first: *mut ::std::os::raw::c_void,
            then: *mut ::std::os::raw::c_void,
        ) -> sf_status,
    >,
    pub capture: ::std::option::Option<
        unsafe extern "C" fn(
            stream: *mut sf_stream,
            native: *mut ::std::os::raw::c_void,
            number: *mut ::std::os::raw::c_ulonglong,
        ) -> sf_status,
    >,
    pub allocate: ::std::option::Option<
        unsafe extern "C" fn(
            stream: *mut sf_stream,
            kind: sf_memory,
            bytes: ::std::os::raw::c_ulonglong,
            memory: *mut *mut ::std::os::raw::c_void,
        ) -> sf_status,
    >,
    pub release: ::std::option::Option<
        unsafe extern "C" fn(
            stream: *mut sf_stream,
            kind: sf_memory,
            memory: *mut ::std::os::raw::c_void,
        ) -> sf_status,
    >,
    pub is_pinned: ::std::option::Option<
        unsafe extern "C" fn(
            stream: *mut sf_stream,
            host_memory: *const ::std::os::raw::c_void,
        ) -> ::std::os::raw::c_int,
    >,
    pub zero: ::std::option::Option<
        unsafe extern "C" fn(
            stream: *mut sf_stream,
            memory: *mut ::std::os::raw::c_void,
            bytes: ::std::os::raw::c_ulonglong,
        ) -> sf_status,
    >,
    pub copy: ::std::option::Option<
        unsafe extern "C" fn(
            stream: *mut sf_stream,
            to: *mut ::std::os::raw::c_void,
            from: *const ::std::os::raw::c_void,
            bytes: ::std::os::raw::c_ulonglong,
        ) -> sf_status,
    >,
    pub find_kernel: ::std::option::Option<
        unsafe extern "C" fn(
            stream: *mut sf_stream,
            name: *const ::std::os::raw::c_char,
            width: ::std::os::raw::c_uint,
            kernel: *mut sf_kernel,
        ) -> sf_status,
    >,
    pub load_module: ::std::option::Option<
        unsafe extern "C" fn(
            stream: *mut sf_stream,
            image: *const ::std::os::raw::c_void,
            run: *mut sf_kernel,
            describe: *mut sf_kernel,
        ) -> sf_status,
    >,
    pub unload_module: ::std::option::Option<
        unsafe extern "C" fn(stream: *mut sf_stream, module: *mut ::std::os::raw::c_void),
    >,
    pub launch: ::std::option::Option<
        unsafe extern "C" fn(
            stream: *mut sf_stream,
            kernel: *const sf_kernel,
            blocks: ::std::os::raw::c_uint,
            threads: ::std::os::raw::c_uint,
            args: *const sf_args,
        ) -> sf_status,
    >,
    pub vendor: ::std::option::Option<
        unsafe extern "C" fn(
            stream: *mut sf_stream,
            id: sf_call,
            args: *const sf_args,
            scratch_bytes: *mut ::std::os::raw::c_ulonglong,
        ) -> sf_status,
    >,
}
