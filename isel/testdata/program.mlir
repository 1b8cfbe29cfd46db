// program.c calls these.

llvm.func @printf(!llvm.ptr, ...) -> i32
llvm.mlir.global internal constant @format("variadic %d %.1f %.1f %s\0A\00")
llvm.mlir.global private constant @word("not ok\00")

llvm.func @variadic() {
  %format = llvm.mlir.addressof @format : !llvm.ptr
  %word = llvm.mlir.addressof @word : !llvm.ptr
  %end = llvm.getelementptr %word[4] : (!llvm.ptr) -> !llvm.ptr, i8
  %i = llvm.mlir.constant(-7 : i32) : i32
  %x = llvm.mlir.constant(1.5 : f64) : f64
  %y = llvm.mlir.constant(2.5 : f64) : f64
  %n = llvm.call @printf(%format, %i, %x, %y, %end) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i32, f64, f64, !llvm.ptr) -> i32
  llvm.return
}

llvm.mlir.global @counter(41 : i64) : i64
llvm.mlir.global external @from_c() : i32

llvm.func @bump() -> i64 {
  %p = llvm.mlir.addressof @counter : !llvm.ptr
  %one = llvm.mlir.constant(1 : i64) : i64
  %old = llvm.load %p : !llvm.ptr -> i64
  %new = llvm.add %old, %one : i64
  llvm.store %new, %p : i64, !llvm.ptr
  llvm.return %new : i64
}

// The first load must not move past the store.
llvm.func @shared_sum() -> i32 {
  %p = llvm.mlir.addressof @from_c : !llvm.ptr
  %ten = llvm.mlir.constant(10 : i32) : i32
  %before = llvm.load %p : !llvm.ptr -> i32
  llvm.store %ten, %p : i32, !llvm.ptr
  %after = llvm.load volatile %p : !llvm.ptr -> i32
  %sum = llvm.add %after, %before : i32
  llvm.return %sum : i32
}

llvm.func @apply(%f: !llvm.ptr, %x: f64) -> f64 {
  %y = llvm.call %f(%x) : !llvm.ptr, (f64) -> f64
  %z = llvm.call %f(%y) : !llvm.ptr, (f64) -> f64
  llvm.return %z : f64
}

llvm.func @apply_last(%f: !llvm.ptr, %x: f64) -> f64 {
  %y = llvm.call musttail %f(%x) : !llvm.ptr, (f64) -> f64
  llvm.return %y : f64
}

llvm.func @power(%x: f64, %y: f64) -> f64 {
  %r = llvm.intr.pow(%x, %y) : (f64, f64) -> f64
  llvm.return %r : f64
}

llvm.func @rest(%x: f32, %y: f32) -> f32 {
  %r = llvm.frem %x, %y : f32
  llvm.return %r : f32
}

llvm.func @nearest(%x: f64) -> f64 {
  %r = llvm.intr.round(%x) : (f64) -> f64
  llvm.return %r : f64
}

llvm.func @big_frame(%i: i64) -> i64 {
  %size = llvm.mlir.constant(13000 : i64) : i64
  %p = llvm.alloca %size x i64 : (i64) -> !llvm.ptr
  %at = llvm.getelementptr %p[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i64
  llvm.store %i, %at : i64, !llvm.ptr
  %same = llvm.getelementptr %p[12345] : (!llvm.ptr) -> !llvm.ptr, i64
  %r = llvm.load %same : !llvm.ptr -> i64
  llvm.return %r : i64
}

// The arguments of the call must overwrite neither variable.
llvm.func @tenth(i64, i64, i64, i64, i64, i64, i64, i64, i64, i64) -> i64
llvm.func @dynamic_frame(%n: i64) -> i64 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %fixed = llvm.alloca %one x i64 : (i64) -> !llvm.ptr
  %p = llvm.alloca %n x !llvm.array<1000 x i8> : (i64) -> !llvm.ptr
  llvm.store %one, %fixed : i64, !llvm.ptr
  llvm.store %n, %p : i64, !llvm.ptr
  %h = llvm.call @tenth(%n, %n, %n, %n, %n, %n, %n, %n, %one, %one) : (i64, i64, i64, i64, i64, i64, i64, i64, i64, i64) -> i64
  %x = llvm.load %p : !llvm.ptr -> i64
  %y = llvm.load %fixed : !llvm.ptr -> i64
  %xy = llvm.mul %x, %y : i64
  %r = llvm.mul %xy, %h : i64
  llvm.return %r : i64
}

llvm.func @misalignment() -> i64 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %low = llvm.mlir.constant(4095 : i64) : i64
  %p = llvm.alloca %one x i8 {alignment = 4096 : i64} : (i64) -> !llvm.ptr
  %address = llvm.ptrtoint %p : !llvm.ptr to i64
  %r = llvm.and %address, %low : i64
  llvm.return %r : i64
}

// A cycle of tail calls with no, few and more arguments on the stack.
llvm.func @count_down(%n: i64) -> i64 {
  %zero = llvm.mlir.constant(0 : i64) : i64
  %r = llvm.call tail @none(%n, %zero) : (i64, i64) -> i64
  llvm.return %r : i64
}

llvm.func internal @none(%n: i64, %sum: i64) -> i64 {
  %zero = llvm.mlir.constant(0 : i64) : i64
  %done = llvm.icmp "eq" %n, %zero : i64
  llvm.cond_br %done, ^exit, ^more
^exit:
  llvm.return %sum : i64
^more:
  %r = llvm.call tailcc musttail @few(%n, %n, %n, %n, %n, %n, %n, %n, %sum) : (i64, i64, i64, i64, i64, i64, i64, i64, i64) -> i64
  llvm.return %r : i64
}

llvm.func internal tailcc @few(%y: i64, %z: i64, %a: i64, %b: i64, %c: i64, %d: i64, %e: i64, %n: i64, %sum: i64) -> i64 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %three = llvm.mlir.constant(3 : i64) : i64
  %r = llvm.call tailcc musttail @more(%y, %z, %a, %b, %c, %d, %e, %n, %one, %sum, %three, %n) : (i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64) -> i64
  llvm.return %r : i64
}

llvm.func internal tailcc @more(%y: i64, %z: i64, %a: i64, %b: i64, %c: i64, %d: i64, %e: i64, %f: i64, %one: i64, %sum: i64, %three: i64, %n: i64) -> i64 {
  %less = llvm.sub %n, %one : i64
  %more = llvm.add %sum, %three : i64
  %r = llvm.call musttail @none(%less, %more) : (i64, i64) -> i64
  llvm.return %r : i64
}

// The callee pops arguments, though it is another function that returns.
llvm.func @join_cycle(%n: i64) -> i64 {
  %r = llvm.call tailcc @few(%n, %n, %n, %n, %n, %n, %n, %n, %n) : (i64, i64, i64, i64, i64, i64, i64, i64, i64) -> i64
  %s = llvm.call @count_down(%n) : (i64) -> i64
  %less = llvm.sub %r, %s : i64
  %product = llvm.mul %less, %s : i64
  llvm.return %product : i64
}
