// Where the output of a program goes outside the JIT: C's standard output, so that it
// stays in order with that of C code in the same process.

llvm.func @putchar_unlocked(i32) -> i32
llvm.func @fflush(!llvm.ptr) -> i32
llvm.func @perror(!llvm.ptr)
llvm.func @_exit(i32)

llvm.mlir.global private constant @ksc.write_message("error: cannot write output\00")

llvm.func weak @ksc.write(%bytes: !llvm.ptr, %count: i64) {
  %zero = llvm.mlir.constant(0 : i64) : i64
  llvm.br ^test(%zero : i64)
^test(%i: i64):
  %more = llvm.icmp "slt" %i, %count : i64
  llvm.cond_br %more, ^put, ^done
^put:
  %address = llvm.getelementptr %bytes[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  %byte = llvm.load %address : !llvm.ptr -> i8
  %char = llvm.zext %byte : i8 to i32
  %status = llvm.call @putchar_unlocked(%char) : (i32) -> i32
  llvm.call @ksc.check_output(%status) : (i32) -> ()
  %one = llvm.mlir.constant(1 : i64) : i64
  %next = llvm.add %i, %one : i64
  llvm.br ^test(%next : i64)
^done:
  llvm.return
}

llvm.func weak @ksc.flush() {
  %all = llvm.mlir.zero : !llvm.ptr
  %status = llvm.call @fflush(%all) : (!llvm.ptr) -> i32
  llvm.call @ksc.check_output(%status) : (i32) -> ()
  llvm.return
}

llvm.func private @ksc.check_output(%status: i32) {
  %EOF = llvm.mlir.constant(-1 : i32) : i32
  %failed = llvm.icmp "eq" %status, %EOF : i32
  llvm.cond_br %failed, ^fail, ^fine
^fail:
  %message = llvm.mlir.addressof @ksc.write_message : !llvm.ptr
  llvm.call @perror(%message) : (!llvm.ptr) -> ()
  %failure = llvm.mlir.constant(1 : i32) : i32
  llvm.call @_exit(%failure) : (i32) -> ()
  llvm.unreachable
^fine:
  llvm.return
}
