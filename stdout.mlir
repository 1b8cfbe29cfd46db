// Where the output of a program goes outside the JIT: C's standard output, so that it
// stays in order with that of C code in the same process.

llvm.func @putchar_unlocked(i32) -> i32
llvm.func @fflush(!llvm.ptr) -> i32
llvm.func @perror(!llvm.ptr)
llvm.func @_exit(i32)
llvm.func @strlen(!llvm.ptr) -> i64
llvm.func @write(i32, !llvm.ptr, i64) -> i64

llvm.mlir.global private constant @ksc.newline("\0A")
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

// Writes a C string ahead of whatever is in the buffer.
llvm.func weak @ksc.put_unbuffered(%text: !llvm.ptr) {
  %stdout = llvm.mlir.constant(1 : i32) : i32
  %length = llvm.call @strlen(%text) : (!llvm.ptr) -> i64
  %count = llvm.call @write(%stdout, %text, %length) : (i32, !llvm.ptr, i64) -> i64
  %status = llvm.trunc %count : i64 to i32
  llvm.call @ksc.check_output(%status) : (i32) -> ()
  llvm.return
}

// Ends the program with a message, after its output so far.
llvm.func weak @ksc.fail(%message: !llvm.ptr) {
  llvm.call @ksc.flush() : () -> ()
  %stderr = llvm.mlir.constant(2 : i32) : i32
  %length = llvm.call @strlen(%message) : (!llvm.ptr) -> i64
  %0 = llvm.call @write(%stderr, %message, %length) : (i32, !llvm.ptr, i64) -> i64
  %newline = llvm.mlir.addressof @ksc.newline : !llvm.ptr
  %one = llvm.mlir.constant(1 : i64) : i64
  %1 = llvm.call @write(%stderr, %newline, %one) : (i32, !llvm.ptr, i64) -> i64
  %failure = llvm.mlir.constant(1 : i32) : i32
  llvm.call @_exit(%failure) : (i32) -> ()
  llvm.unreachable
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
