// C's main, for a program in a process of its own on Linux. The structs have these
// layouts in glibc and musl, on amd64 and arm64.

llvm.func @aligned_alloc(i64, i64) -> !llvm.ptr
llvm.func @getrlimit(i32, !llvm.ptr) -> i32
llvm.func @setrlimit(i32, !llvm.ptr) -> i32
llvm.func @sigaltstack(!llvm.ptr, !llvm.ptr) -> i32
llvm.func @sigaction(i32, !llvm.ptr, !llvm.ptr) -> i32
llvm.func @sigemptyset(!llvm.ptr) -> i32
llvm.func @fflush_unlocked(!llvm.ptr) -> i32
llvm.func @write(i32, !llvm.ptr, i64) -> i64
llvm.func @_exit(i32)
llvm.func @ksc.main()
llvm.func @ksc.flush()

llvm.mlir.global private @ksc.stack_top(0 : i64) : i64
llvm.mlir.global private constant @ksc.overflow_message("error: stack overflow\0A")

llvm.func weak @main() -> i32 {
  llvm.call @ksc.guard_stack() : () -> ()
  llvm.call @ksc.main() : () -> ()
  llvm.call @ksc.flush() : () -> ()
  %success = llvm.mlir.constant(0 : i32) : i32
  llvm.return %success : i32
}

// Gives the program the 64 MiB of stack that it would have in the JIT, if the hard
// limit allows, and catches the fault that comes when it wants more.
llvm.func private @ksc.guard_stack() {
  %one = llvm.mlir.constant(1 : i64) : i64
  %limit = llvm.alloca %one x !llvm.struct<(i64, i64)> : (i64) -> !llvm.ptr
  %stack = llvm.alloca %one x !llvm.struct<(ptr, i32, i64)> : (i64) -> !llvm.ptr
  %action = llvm.alloca %one x !llvm.struct<(ptr, array<16 x i64>, i32, ptr)> : (i64) -> !llvm.ptr
  %null = llvm.mlir.zero : !llvm.ptr

  %here = llvm.ptrtoint %limit : !llvm.ptr to i64
  %top = llvm.mlir.addressof @ksc.stack_top : !llvm.ptr
  llvm.store %here, %top : i64, !llvm.ptr

  %RLIMIT_STACK = llvm.mlir.constant(3 : i32) : i32
  %0 = llvm.call @getrlimit(%RLIMIT_STACK, %limit) : (i32, !llvm.ptr) -> i32
  %hard_field = llvm.getelementptr %limit[1] : (!llvm.ptr) -> !llvm.ptr, i64
  %hard = llvm.load %hard_field : !llvm.ptr -> i64
  %wanted = llvm.mlir.constant(0x4000000 : i64) : i64
  %capped = llvm.icmp "ult" %hard, %wanted : i64
  %soft = llvm.select %capped, %hard, %wanted : i1, i64
  llvm.store %soft, %limit : i64, !llvm.ptr
  %1 = llvm.call @setrlimit(%RLIMIT_STACK, %limit) : (i32, !llvm.ptr) -> i32

  %align = llvm.mlir.constant(16 : i64) : i64
  %size = llvm.mlir.constant(0x10000 : i64) : i64
  %no_flags = llvm.mlir.constant(0 : i32) : i32
  %memory = llvm.call @aligned_alloc(%align, %size) : (i64, i64) -> !llvm.ptr
  %stack_flags = llvm.getelementptr %stack[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(ptr, i32, i64)>
  %stack_size = llvm.getelementptr %stack[0, 2] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(ptr, i32, i64)>
  llvm.store %memory, %stack : !llvm.ptr, !llvm.ptr
  llvm.store %no_flags, %stack_flags : i32, !llvm.ptr
  llvm.store %size, %stack_size : i64, !llvm.ptr
  %2 = llvm.call @sigaltstack(%stack, %null) : (!llvm.ptr, !llvm.ptr) -> i32

  %SIGSEGV = llvm.mlir.constant(11 : i32) : i32
  // SA_RESETHAND | SA_ONSTACK | SA_SIGINFO
  %flags = llvm.mlir.constant(0x88000004 : i32) : i32
  %handler = llvm.mlir.addressof @ksc.on_fault : !llvm.ptr
  %action_mask = llvm.getelementptr %action[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(ptr, array<16 x i64>, i32, ptr)>
  %action_flags = llvm.getelementptr %action[0, 2] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(ptr, array<16 x i64>, i32, ptr)>
  llvm.store %handler, %action : !llvm.ptr, !llvm.ptr
  llvm.store %flags, %action_flags : i32, !llvm.ptr
  %3 = llvm.call @sigemptyset(%action_mask) : (!llvm.ptr) -> i32
  %4 = llvm.call @sigaction(%SIGSEGV, %action, %null) : (i32, !llvm.ptr, !llvm.ptr) -> i32
  llvm.return
}

// A fault away from the stack is some other bug. Returning lets it recur, with no handler.
llvm.func private @ksc.on_fault(%signal: i32, %info: !llvm.ptr) {
  %null = llvm.mlir.zero : !llvm.ptr
  %0 = llvm.call @fflush_unlocked(%null) : (!llvm.ptr) -> i32
  %si_addr = llvm.getelementptr %info[16] : (!llvm.ptr) -> !llvm.ptr, i8
  %address = llvm.load %si_addr : !llvm.ptr -> i64
  %top_field = llvm.mlir.addressof @ksc.stack_top : !llvm.ptr
  %top = llvm.load %top_field : !llvm.ptr -> i64
  %depth = llvm.sub %top, %address : i64
  // The stack, and the gap that the kernel keeps below it.
  %reach = llvm.mlir.constant(0x4100000 : i64) : i64
  %in_stack = llvm.icmp "ult" %depth, %reach : i64
  llvm.cond_br %in_stack, ^overflow, ^other
^overflow:
  %stderr = llvm.mlir.constant(2 : i32) : i32
  %message = llvm.mlir.addressof @ksc.overflow_message : !llvm.ptr
  %length = llvm.mlir.constant(22 : i64) : i64
  %1 = llvm.call @write(%stderr, %message, %length) : (i32, !llvm.ptr, i64) -> i64
  %failure = llvm.mlir.constant(1 : i32) : i32
  llvm.call @_exit(%failure) : (i32) -> ()
  llvm.unreachable
^other:
  llvm.return
}
