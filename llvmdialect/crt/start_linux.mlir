// The rest of start.mlir for Linux. The structs have these layouts in glibc and musl,
// on amd64 and arm64.

!rlimit = !llvm.struct<(i64, i64)>
!stack_t = !llvm.struct<(ptr, i32, i64)>
!sigaction = !llvm.struct<(ptr, array<16 x i64>, i32, ptr)>

llvm.func @getrlimit(i32, !llvm.ptr) -> i32
llvm.func @setrlimit(i32, !llvm.ptr) -> i32
llvm.func @sigemptyset(!llvm.ptr) -> i32
llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)

// glibc gives freed memory back to the kernel once there is twice as much as the largest block
// that it has seen freed. A function with a few temporary arrays would then fault their pages
// in on every call. So show it a large block. The mallopt that would also do is not in musl.
llvm.func private @ksc.keep_heap() {
  %size = llvm.mlir.constant(0x1f00000 : i64) : i64
  %block = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
  llvm.call @free(%block) : (!llvm.ptr) -> ()
  llvm.return
}

// Gives the program the 64 MiB of stack that it would have in the JIT, if the hard
// limit allows, and catches the fault that comes when it wants more.
llvm.func private @ksc.guard_stack(%handler: !llvm.ptr, %spare_stack: !llvm.ptr, %spare_size: i64) {
  %one = llvm.mlir.constant(1 : i64) : i64
  %limit = llvm.alloca %one x !rlimit : (i64) -> !llvm.ptr
  %stack = llvm.alloca %one x !stack_t : (i64) -> !llvm.ptr
  %action = llvm.alloca %one x !sigaction : (i64) -> !llvm.ptr
  %null = llvm.mlir.zero : !llvm.ptr

  %RLIMIT_STACK = llvm.mlir.constant(3 : i32) : i32
  %0 = llvm.call @getrlimit(%RLIMIT_STACK, %limit) : (i32, !llvm.ptr) -> i32
  %rlim_max = llvm.getelementptr %limit[0, 1] : (!llvm.ptr) -> !llvm.ptr, !rlimit
  %hard = llvm.load %rlim_max : !llvm.ptr -> i64
  %wanted = llvm.mlir.constant(0x4000000 : i64) : i64
  %capped = llvm.icmp "ult" %hard, %wanted : i64
  %soft = llvm.select %capped, %hard, %wanted : i1, i64
  llvm.store %soft, %limit : i64, !llvm.ptr
  %1 = llvm.call @setrlimit(%RLIMIT_STACK, %limit) : (i32, !llvm.ptr) -> i32

  %none = llvm.mlir.constant(0 : i32) : i32
  %ss_flags = llvm.getelementptr %stack[0, 1] : (!llvm.ptr) -> !llvm.ptr, !stack_t
  %ss_size = llvm.getelementptr %stack[0, 2] : (!llvm.ptr) -> !llvm.ptr, !stack_t
  llvm.store %spare_stack, %stack : !llvm.ptr, !llvm.ptr
  llvm.store %none, %ss_flags : i32, !llvm.ptr
  llvm.store %spare_size, %ss_size : i64, !llvm.ptr
  %2 = llvm.call @sigaltstack(%stack, %null) : (!llvm.ptr, !llvm.ptr) -> i32

  %SIGSEGV = llvm.mlir.constant(11 : i32) : i32
  // SA_RESETHAND | SA_ONSTACK | SA_SIGINFO
  %flags = llvm.mlir.constant(0x88000004 : i32) : i32
  %sa_mask = llvm.getelementptr %action[0, 1] : (!llvm.ptr) -> !llvm.ptr, !sigaction
  %sa_flags = llvm.getelementptr %action[0, 2] : (!llvm.ptr) -> !llvm.ptr, !sigaction
  llvm.store %handler, %action : !llvm.ptr, !llvm.ptr
  llvm.store %flags, %sa_flags : i32, !llvm.ptr
  %3 = llvm.call @sigemptyset(%sa_mask) : (!llvm.ptr) -> i32
  %4 = llvm.call @sigaction(%SIGSEGV, %action, %null) : (i32, !llvm.ptr, !llvm.ptr) -> i32
  llvm.call @ksc.catch_traps(%action) : (!llvm.ptr) -> ()
  llvm.return
}

llvm.func private @ksc.fault_address(%info: !llvm.ptr) -> i64 {
  %si_addr = llvm.getelementptr %info[16] : (!llvm.ptr) -> !llvm.ptr, i8
  %address = llvm.load %si_addr : !llvm.ptr -> i64
  llvm.return %address : i64
}
