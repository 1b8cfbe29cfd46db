// What Kaleidoscope's library needs of C and cannot say for itself.

llvm.func @__errno_location() -> !llvm.ptr

// That of start.mlir comes first. In an object file or a library, there are no arguments.
llvm.mlir.global weak @ksc.argc_argv(#llvm.zero) : !llvm.array<2 x i64>

llvm.func weak @ksc.command() -> !llvm.ptr {
  %command = llvm.mlir.addressof @ksc.argc_argv : !llvm.ptr
  llvm.return %command : !llvm.ptr
}

llvm.func weak @ksc.errno() -> i32 {
  %place = llvm.call @__errno_location() : () -> !llvm.ptr
  %number = llvm.load %place : !llvm.ptr -> i32
  llvm.return %number : i32
}
