// C's main, for a program in a process of its own. start_OS.mlir supplies the rest.

llvm.func @sigaltstack(!llvm.ptr, !llvm.ptr) -> i32
llvm.func @sigaction(i32, !llvm.ptr, !llvm.ptr) -> i32
llvm.func @raise(i32) -> i32
llvm.func @fflush(!llvm.ptr) -> i32
llvm.func @write(i32, !llvm.ptr, i64) -> i64
llvm.func @_exit(i32)
llvm.func @ksc.main()
llvm.func @ksc.finish()

llvm.mlir.global private @ksc.stack_top(0 : i64) : i64
llvm.mlir.global private constant @ksc.overflow_message("error: stack overflow\0A")
llvm.mlir.global private @ksc.spare_stack(#llvm.zero) {alignment = 16} : !llvm.array<131072 x i8>
llvm.mlir.global weak @ksc.argc_argv(#llvm.zero) : !llvm.array<2 x i64>

llvm.func weak @ksc.start(%argc: i32, %argv: !llvm.ptr) -> i32 {
  %count = llvm.sext %argc : i32 to i64
  %argc_field = llvm.mlir.addressof @ksc.argc_argv : !llvm.ptr
  %argv_field = llvm.getelementptr %argc_field[1] : (!llvm.ptr) -> !llvm.ptr, i64
  llvm.store %count, %argc_field : i64, !llvm.ptr
  llvm.store %argv, %argv_field : !llvm.ptr, !llvm.ptr

  %one = llvm.mlir.constant(1 : i64) : i64
  %marker = llvm.alloca %one x i8 : (i64) -> !llvm.ptr
  %top = llvm.mlir.addressof @ksc.stack_top : !llvm.ptr
  llvm.store %marker, %top : !llvm.ptr, !llvm.ptr

  %size = llvm.mlir.constant(131072 : i64) : i64
  %spare_stack = llvm.mlir.addressof @ksc.spare_stack : !llvm.ptr
  %handler = llvm.mlir.addressof @ksc.on_fault : !llvm.ptr
  llvm.call @ksc.guard_stack(%handler, %spare_stack, %size) : (!llvm.ptr, !llvm.ptr, i64) -> ()
  llvm.call @ksc.keep_heap() : () -> ()

  llvm.call @ksc.main() : () -> ()
  llvm.call @ksc.finish() : () -> ()
  %success = llvm.mlir.constant(0 : i32) : i32
  llvm.return %success : i32
}

// So that output is not lost at a trap or a division by zero. Both systems have these numbers.
llvm.func private @ksc.catch_traps(%action: !llvm.ptr) {
  %null = llvm.mlir.zero : !llvm.ptr
  %SIGILL = llvm.mlir.constant(4 : i32) : i32
  %SIGTRAP = llvm.mlir.constant(5 : i32) : i32
  %SIGFPE = llvm.mlir.constant(8 : i32) : i32
  %0 = llvm.call @sigaction(%SIGILL, %action, %null) : (i32, !llvm.ptr, !llvm.ptr) -> i32
  %1 = llvm.call @sigaction(%SIGTRAP, %action, %null) : (i32, !llvm.ptr, !llvm.ptr) -> i32
  %2 = llvm.call @sigaction(%SIGFPE, %action, %null) : (i32, !llvm.ptr, !llvm.ptr) -> i32
  llvm.return
}

// A fault away from the stack is some other bug. It is raised again, with no handler.
llvm.func private @ksc.on_fault(%signal: i32, %info: !llvm.ptr) {
  %all = llvm.mlir.zero : !llvm.ptr
  %0 = llvm.call @fflush(%all) : (!llvm.ptr) -> i32
  %address = llvm.call @ksc.fault_address(%info) : (!llvm.ptr) -> i64
  %top_field = llvm.mlir.addressof @ksc.stack_top : !llvm.ptr
  %main_top = llvm.load %top_field : !llvm.ptr -> i64
  // A worker of the pool has its spare stack at the top of its own, so this handler is there.
  %one = llvm.mlir.constant(1 : i64) : i64
  %marker = llvm.alloca %one x i8 : (i64) -> !llvm.ptr
  %here = llvm.ptrtoint %marker : !llvm.ptr to i64
  %spare_stack = llvm.mlir.addressof @ksc.spare_stack : !llvm.ptr
  %spare_start = llvm.ptrtoint %spare_stack : !llvm.ptr to i64
  %spare_size = llvm.mlir.constant(131072 : i64) : i64
  %into_spare = llvm.sub %here, %spare_start : i64
  %is_main = llvm.icmp "ult" %into_spare, %spare_size : i64
  %top = llvm.select %is_main, %main_top, %here : i1, i64
  %depth = llvm.sub %top, %address : i64
  // The 64 MiB of stack, and the gap that the kernel keeps below it.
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
  %2 = llvm.call @raise(%signal) : (i32) -> i32
  llvm.return
}
