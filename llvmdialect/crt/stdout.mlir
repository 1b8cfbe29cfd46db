// Where the output of a program goes outside the JIT: C's standard output, so that it
// stays in order with that of C code in the same process.

llvm.func @putchar_unlocked(i32) -> i32
llvm.func @fwrite(!llvm.ptr, i64, i64, !llvm.ptr) -> i64
llvm.func @fflush(!llvm.ptr) -> i32
llvm.func @perror(!llvm.ptr)
llvm.func @_exit(i32)
llvm.func @strlen(!llvm.ptr) -> i64
llvm.func @write(i32, !llvm.ptr, i64) -> i64

llvm.mlir.global external @stdout() : !llvm.ptr
llvm.mlir.global weak @ksc.at_end(0 : i64) : i64 // A function, which the pool of threads sets.
llvm.mlir.global private constant @ksc.newline("\0A")
llvm.mlir.global private constant @ksc.write_message("error: cannot write output\00")

// For one byte, as putchard has, fwrite takes several times as long.
llvm.func weak @ksc.write(%bytes: !llvm.ptr, %count: i64) {
  %one = llvm.mlir.constant(1 : i64) : i64
  %is_single = llvm.icmp "eq" %count, %one : i64
  llvm.cond_br %is_single, ^single, ^many
^single:
  %byte = llvm.load %bytes : !llvm.ptr -> i8
  %char = llvm.zext %byte : i8 to i32
  %put = llvm.call @putchar_unlocked(%char) : (i32) -> i32
  llvm.br ^check(%put : i32)
^many:
  %variable = llvm.mlir.addressof @stdout : !llvm.ptr
  %stream = llvm.load %variable : !llvm.ptr -> !llvm.ptr
  %written = llvm.call @fwrite(%bytes, %one, %count, %stream) : (!llvm.ptr, i64, i64, !llvm.ptr) -> i64
  %is_short = llvm.icmp "ne" %written, %count : i64
  %EOF_if_short = llvm.sext %is_short : i1 to i32
  llvm.br ^check(%EOF_if_short : i32)
^check(%status: i32):
  llvm.call @ksc.check_output(%status) : (i32) -> ()
  llvm.return
}

llvm.func weak @ksc.flush() {
  %all = llvm.mlir.zero : !llvm.ptr
  %status = llvm.call @fflush(%all) : (!llvm.ptr) -> i32
  llvm.call @ksc.check_output(%status) : (i32) -> ()
  llvm.return
}

// What a program does last, however it ends.
llvm.func weak @ksc.finish() {
  llvm.call @ksc.flush() : () -> ()
  %at_end = llvm.mlir.addressof @ksc.at_end : !llvm.ptr
  %function = llvm.load %at_end : !llvm.ptr -> !llvm.ptr
  %null = llvm.mlir.zero : !llvm.ptr
  %is_set = llvm.icmp "ne" %function, %null : !llvm.ptr
  llvm.cond_br %is_set, ^call, ^done
^call:
  llvm.call %function() : !llvm.ptr, () -> ()
  llvm.br ^done
^done:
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
  llvm.call @ksc.finish() : () -> ()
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
