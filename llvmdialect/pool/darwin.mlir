// What the pool needs to know of macOS. linux.mlir describes these functions.

!stack_t = !llvm.struct<(ptr, i64, i32)>

llvm.func @sysconf(i32) -> i64

func.func private @ksc.pool.signal_numbers() -> (i32, i32) {
  %SIGBUS = arith.constant 10 : i32
  %SIG_SETMASK = arith.constant 3 : i32
  return %SIGBUS, %SIG_SETMASK : i32, i32
}

func.func private @ksc.pool.describe_stack(%to: !llvm.ptr, %start: !llvm.ptr, %size: i64) {
  %0 = llvm.mlir.zero : !stack_t
  %1 = llvm.insertvalue %start, %0[0] : !stack_t
  %2 = llvm.insertvalue %size, %1[1] : !stack_t
  llvm.store %2, %to : !stack_t, !llvm.ptr
  return
}

func.func private @ksc.pool.reopening_flags() -> i32 {
  %flags = arith.constant 0x11 : i32
  return %flags : i32
}

func.func private @ksc.pool.processors() -> i64 {
  %_SC_NPROCESSORS_ONLN = arith.constant 58 : i32
  %count = llvm.call @sysconf(%_SC_NPROCESSORS_ONLN) : (i32) -> i64
  return %count : i64
}
