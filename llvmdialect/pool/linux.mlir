// What the pool needs to know of Linux, with glibc or musl.

!stack_t = !llvm.struct<(ptr, i32, i64)>

llvm.func @sched_getaffinity(i32, i64, !llvm.ptr) -> i32

// Returns SIGBUS and SIG_SETMASK.
func.func private @ksc.pool.signal_numbers() -> (i32, i32) {
  %SIGBUS = arith.constant 7 : i32
  %SIG_SETMASK = arith.constant 2 : i32
  return %SIGBUS, %SIG_SETMASK : i32, i32
}

// Fills in a stack_t.
func.func private @ksc.pool.describe_stack(%to: !llvm.ptr, %start: !llvm.ptr, %size: i64) {
  %0 = llvm.mlir.zero : !stack_t
  %1 = llvm.insertvalue %start, %0[0] : !stack_t
  %2 = llvm.insertvalue %size, %1[2] : !stack_t
  llvm.store %2, %to : !stack_t, !llvm.ptr
  return
}

// Returns RTLD_LAZY | RTLD_NOLOAD.
func.func private @ksc.pool.reopening_flags() -> i32 {
  %flags = arith.constant 0x5 : i32
  return %flags : i32
}

// Returns how many processors this thread may run on, or zero.
func.func private @ksc.pool.processors() -> i64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %words = arith.constant 128 : i64
  %bytes = arith.constant 1024 : i64
  %self = arith.constant 0 : i32
  %set = llvm.alloca %words x i64 : (i64) -> !llvm.ptr
  %status = llvm.call @sched_getaffinity(%self, %bytes, %set) : (i32, i64, !llvm.ptr) -> i32
  %is_known = arith.cmpi eq, %status, %self : i32
  %known_words = arith.select %is_known, %words, %zero : i64
  %count = scf.for %i = %zero to %known_words step %one iter_args(%so_far = %zero) -> i64 : i64 {
    %address = llvm.getelementptr %set[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i64
    %word = llvm.load %address : !llvm.ptr -> i64
    %bits = math.ctpop %word : i64
    %sum = arith.addi %so_far, %bits : i64
    scf.yield %sum : i64
  }
  return %count : i64
}
