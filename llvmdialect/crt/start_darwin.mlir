// The rest of start.mlir for macOS, where the executable's header sets the size of the stack.

!stack_t = !llvm.struct<(ptr, i64, i32)>
!sigaction = !llvm.struct<(ptr, i32, i32)>

// Catches the fault below the stack, which comes as either of two signals.
llvm.func private @ksc.guard_stack(%handler: !llvm.ptr, %spare_stack: !llvm.ptr, %spare_size: i64) {
  %one = llvm.mlir.constant(1 : i64) : i64
  %stack = llvm.alloca %one x !stack_t : (i64) -> !llvm.ptr
  %action = llvm.alloca %one x !sigaction : (i64) -> !llvm.ptr
  %null = llvm.mlir.zero : !llvm.ptr
  %none = llvm.mlir.constant(0 : i32) : i32

  %ss_size = llvm.getelementptr %stack[0, 1] : (!llvm.ptr) -> !llvm.ptr, !stack_t
  %ss_flags = llvm.getelementptr %stack[0, 2] : (!llvm.ptr) -> !llvm.ptr, !stack_t
  llvm.store %spare_stack, %stack : !llvm.ptr, !llvm.ptr
  llvm.store %spare_size, %ss_size : i64, !llvm.ptr
  llvm.store %none, %ss_flags : i32, !llvm.ptr
  %0 = llvm.call @sigaltstack(%stack, %null) : (!llvm.ptr, !llvm.ptr) -> i32

  %SIGBUS = llvm.mlir.constant(10 : i32) : i32
  %SIGSEGV = llvm.mlir.constant(11 : i32) : i32
  // SA_SIGINFO | SA_RESETHAND | SA_ONSTACK
  %flags = llvm.mlir.constant(0x45 : i32) : i32
  %sa_mask = llvm.getelementptr %action[0, 1] : (!llvm.ptr) -> !llvm.ptr, !sigaction
  %sa_flags = llvm.getelementptr %action[0, 2] : (!llvm.ptr) -> !llvm.ptr, !sigaction
  llvm.store %handler, %action : !llvm.ptr, !llvm.ptr
  llvm.store %none, %sa_mask : i32, !llvm.ptr
  llvm.store %flags, %sa_flags : i32, !llvm.ptr
  %1 = llvm.call @sigaction(%SIGBUS, %action, %null) : (i32, !llvm.ptr, !llvm.ptr) -> i32
  %2 = llvm.call @sigaction(%SIGSEGV, %action, %null) : (i32, !llvm.ptr, !llvm.ptr) -> i32
  llvm.call @ksc.catch_traps(%action) : (!llvm.ptr) -> ()
  llvm.return
}

llvm.func private @ksc.fault_address(%info: !llvm.ptr) -> i64 {
  %si_addr = llvm.getelementptr %info[24] : (!llvm.ptr) -> !llvm.ptr, i8
  %address = llvm.load %si_addr : !llvm.ptr -> i64
  llvm.return %address : i64
}

// Only glibc is known to need this.
llvm.func private @ksc.keep_heap() {
  llvm.return
}
