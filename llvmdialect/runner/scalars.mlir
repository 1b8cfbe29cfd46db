// Printing scalars, and the small services. A string(...) is the address of that C string.

llvm.func @ksc.write(!llvm.ptr, i64)
llvm.func @ksc.put_unbuffered(!llvm.ptr)
llvm.func @ksc.flush()
llvm.func @write(i32, !llvm.ptr, i64) -> i64
llvm.func @strlen(!llvm.ptr) -> i64
llvm.func @snprintf(!llvm.ptr, i64, !llvm.ptr, ...) -> i32
llvm.func @clock_gettime(i32, !llvm.ptr) -> i32
llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @posix_memalign(!llvm.ptr, i64, i64) -> i32
llvm.func @free(!llvm.ptr)

// Writes to standard error if %error is set, else to the program's output.
llvm.func private @ksc.put_bytes(%error: i1, %text: !llvm.ptr, %length: i64) {
  llvm.cond_br %error, ^stderr, ^output
^stderr:
  %descriptor = llvm.mlir.constant(2 : i32) : i32
  %0 = llvm.call @write(%descriptor, %text, %length) : (i32, !llvm.ptr, i64) -> i64
  llvm.return
^output:
  llvm.call @ksc.write(%text, %length) : (!llvm.ptr, i64) -> ()
  llvm.return
}

llvm.func private @ksc.put(%error: i1, %text: !llvm.ptr) {
  %length = llvm.call @strlen(%text) : (!llvm.ptr) -> i64
  llvm.call @ksc.put_bytes(%error, %text, %length) : (i1, !llvm.ptr, i64) -> ()
  llvm.return
}

llvm.func private @ksc.put_integer(%error: i1, %format: !llvm.ptr, %x: i64) {
  %size = llvm.mlir.constant(64 : i64) : i64
  %text = llvm.alloca %size x i8 : (i64) -> !llvm.ptr
  %count = llvm.call @snprintf(%text, %size, %format, %x) vararg(!llvm.func<i32 (ptr, i64, ptr, ...)>) : (!llvm.ptr, i64, !llvm.ptr, i64) -> i32
  %length = llvm.sext %count : i32 to i64
  llvm.call @ksc.put_bytes(%error, %text, %length) : (i1, !llvm.ptr, i64) -> ()
  llvm.return
}

llvm.func private @ksc.put_float(%error: i1, %format: !llvm.ptr, %x: f64) {
  %size = llvm.mlir.constant(336 : i64) : i64
  %text = llvm.alloca %size x i8 : (i64) -> !llvm.ptr
  %0 = llvm.call @snprintf(%text, %size, %format, %x) vararg(!llvm.func<i32 (ptr, i64, ptr, ...)>) : (!llvm.ptr, i64, !llvm.ptr, f64) -> i32
  llvm.call @ksc.put(%error, %text) : (i1, !llvm.ptr) -> ()
  llvm.return
}

llvm.func weak @printString(%text: !llvm.ptr) {
  %false = llvm.mlir.constant(false) : i1
  llvm.call @ksc.put(%false, %text) : (i1, !llvm.ptr) -> ()
  llvm.return
}

// Most programs print only integers and newlines, and start sooner if that needs no libc.
llvm.func weak @printU64(%x: i64) {
  %room = llvm.mlir.constant(20 : i64) : i64
  %zero = llvm.mlir.constant(0 : i64) : i64
  %one = llvm.mlir.constant(1 : i64) : i64
  %ten = llvm.mlir.constant(10 : i64) : i64
  %digitZero = llvm.mlir.constant(48 : i8) : i8
  %text = llvm.alloca %room x i8 : (i64) -> !llvm.ptr
  llvm.br ^digit(%x, %one : i64, i64)
^digit(%value: i64, %count: i64):
  %offset = llvm.sub %room, %count : i64
  %start = llvm.getelementptr %text[%offset] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  %last = llvm.urem %value, %ten : i64
  %digit = llvm.trunc %last : i64 to i8
  %char = llvm.add %digit, %digitZero : i8
  llvm.store %char, %start : i8, !llvm.ptr
  %rest = llvm.udiv %value, %ten : i64
  %more = llvm.icmp "ne" %rest, %zero : i64
  %next = llvm.add %count, %one : i64
  llvm.cond_br %more, ^digit(%rest, %next : i64, i64), ^done
^done:
  llvm.call @ksc.write(%start, %count) : (!llvm.ptr, i64) -> ()
  llvm.return
}

llvm.func weak @printI64(%x: i64) {
  %zero = llvm.mlir.constant(0 : i64) : i64
  %negative = llvm.icmp "slt" %x, %zero : i64
  llvm.cond_br %negative, ^sign, ^digits(%x : i64)
^sign:
  %minus = string("-")
  %one = llvm.mlir.constant(1 : i64) : i64
  llvm.call @ksc.write(%minus, %one) : (!llvm.ptr, i64) -> ()
  %negated = llvm.sub %zero, %x : i64
  llvm.br ^digits(%negated : i64)
^digits(%magnitude: i64):
  llvm.call @printU64(%magnitude) : (i64) -> ()
  llvm.return
}

llvm.func weak @printF64(%x: f64) {
  %false = llvm.mlir.constant(false) : i1
  %format = string("%g")
  llvm.call @ksc.put_float(%false, %format, %x) : (i1, !llvm.ptr, f64) -> ()
  llvm.return
}

llvm.func weak @printF32(%x: f32) {
  %wide = llvm.fpext %x : f32 to f64
  llvm.call @printF64(%wide) : (f64) -> ()
  llvm.return
}

llvm.func weak @printF16(%bits: i16) {
  %x = llvm.bitcast %bits : i16 to f16
  %wide = llvm.fpext %x : f16 to f64
  llvm.call @printF64(%wide) : (f64) -> ()
  llvm.return
}

llvm.func weak @printBF16(%bits: i16) {
  %x = llvm.bitcast %bits : i16 to bf16
  %wide = llvm.fpext %x : bf16 to f64
  llvm.call @printF64(%wide) : (f64) -> ()
  llvm.return
}

llvm.func weak @printNewline() {
  %text = string("\n")
  %one = llvm.mlir.constant(1 : i64) : i64
  llvm.call @ksc.write(%text, %one) : (!llvm.ptr, i64) -> ()
  llvm.return
}

llvm.func weak @printOpen() {
  %text = string("( ")
  llvm.call @printString(%text) : (!llvm.ptr) -> ()
  llvm.return
}

llvm.func weak @printClose() {
  %text = string(" \29")
  llvm.call @printString(%text) : (!llvm.ptr) -> ()
  llvm.return
}

llvm.func weak @printComma() {
  %text = string(", ")
  llvm.call @printString(%text) : (!llvm.ptr) -> ()
  llvm.return
}

// These two print what an entry point returns, as mlir-runner does.
llvm.func weak @ksc.print_float_result(%x: f64) {
  %size = llvm.mlir.constant(32 : i64) : i64
  %text = llvm.alloca %size x i8 : (i64) -> !llvm.ptr
  %format = string("%e\n")
  %0 = llvm.call @snprintf(%text, %size, %format, %x) vararg(!llvm.func<i32 (ptr, i64, ptr, ...)>) : (!llvm.ptr, i64, !llvm.ptr, f64) -> i32
  llvm.call @ksc.put_unbuffered(%text) : (!llvm.ptr) -> ()
  llvm.return
}

llvm.func weak @ksc.print_integer_result(%x: i64) {
  %size = llvm.mlir.constant(32 : i64) : i64
  %text = llvm.alloca %size x i8 : (i64) -> !llvm.ptr
  %format = string("%lld\n")
  %0 = llvm.call @snprintf(%text, %size, %format, %x) vararg(!llvm.func<i32 (ptr, i64, ptr, ...)>) : (!llvm.ptr, i64, !llvm.ptr, i64) -> i32
  llvm.call @ksc.put_unbuffered(%text) : (!llvm.ptr) -> ()
  llvm.return
}

llvm.func weak @printFlops(%flops: f64) {
  %true = llvm.mlir.constant(true) : i1
  %format = string("%f GFLOPS\n")
  %billion = llvm.mlir.constant(1.0e9 : f64) : f64
  %x = llvm.fdiv %flops, %billion : f64
  llvm.call @ksc.put_float(%true, %format, %x) : (i1, !llvm.ptr, f64) -> ()
  llvm.return
}

llvm.func weak @_mlir_ciface_nanoTime() -> i64 {
  %now = llvm.call @ksc.nanoseconds() : () -> i64
  llvm.return %now : i64
}

llvm.func private @ksc.nanoseconds() -> i64 {
  %two = llvm.mlir.constant(2 : i64) : i64
  %time = llvm.alloca %two x i64 : (i64) -> !llvm.ptr
  %CLOCK_REALTIME = llvm.mlir.constant(0 : i32) : i32
  %0 = llvm.call @clock_gettime(%CLOCK_REALTIME, %time) : (i32, !llvm.ptr) -> i32
  %tv_nsec = llvm.getelementptr %time[1] : (!llvm.ptr) -> !llvm.ptr, i64
  %seconds = llvm.load %time : !llvm.ptr -> i64
  %fraction = llvm.load %tv_nsec : !llvm.ptr -> i64
  %billion = llvm.mlir.constant(1000000000 : i64) : i64
  %whole = llvm.mul %seconds, %billion : i64
  %now = llvm.add %whole, %fraction : i64
  llvm.return %now : i64
}

llvm.func weak @rtclock() -> f64 {
  %nanoseconds = llvm.call @ksc.nanoseconds() : () -> i64
  %count = llvm.sitofp %nanoseconds : i64 to f64
  %billion = llvm.mlir.constant(1.0e9 : f64) : f64
  %now = llvm.fdiv %count, %billion : f64
  llvm.return %now : f64
}

llvm.func weak @mlirAlloc(%size: i64) -> !llvm.ptr {
  %memory = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
  llvm.return %memory : !llvm.ptr
}

llvm.func weak @mlirAlignedAlloc(%alignment: i64, %size: i64) -> !llvm.ptr {
  %one = llvm.mlir.constant(1 : i64) : i64
  %result = llvm.alloca %one x !llvm.ptr : (i64) -> !llvm.ptr
  %null = llvm.mlir.zero : !llvm.ptr
  llvm.store %null, %result : !llvm.ptr, !llvm.ptr
  %0 = llvm.call @posix_memalign(%result, %alignment, %size) : (!llvm.ptr, i64, i64) -> i32
  %memory = llvm.load %result : !llvm.ptr -> !llvm.ptr
  llvm.return %memory : !llvm.ptr
}

llvm.func weak @mlirFree(%memory: !llvm.ptr) {
  llvm.call @free(%memory) : (!llvm.ptr) -> ()
  llvm.return
}

llvm.func weak @mlirAlignedFree(%memory: !llvm.ptr) {
  llvm.call @free(%memory) : (!llvm.ptr) -> ()
  llvm.return
}
