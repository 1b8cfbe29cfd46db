// What features.c checks: several results, variadic definitions, globals and the stack.
llvm.func @c_pair(i64) -> !llvm.struct<(i64, i64)>
llvm.func @c_floats(f64) -> !llvm.struct<(f64, f64)>
llvm.func @c_unsigned(i8 {llvm.zeroext}, i16 {llvm.signext}) -> i32
llvm.func @c_print(!llvm.ptr, !llvm.ptr)
llvm.func @"ksc.libm.cbrt"(f64) -> f64

llvm.func @swapped(%x: i64) -> !llvm.struct<(i64, i64)> {
  %r = llvm.call @c_pair(%x) : (i64) -> !llvm.struct<(i64, i64)>
  %a = llvm.extractvalue %r[0] : !llvm.struct<(i64, i64)>
  %b = llvm.extractvalue %r[1] : !llvm.struct<(i64, i64)>
  %0 = llvm.mlir.poison : !llvm.struct<(i64, i64)>
  %1 = llvm.insertvalue %x, %0[0] : !llvm.struct<(i64, i64)>
  %2 = llvm.insertvalue %a, %1[1] : !llvm.struct<(i64, i64)>
  %3 = llvm.insertvalue %b, %2[0] : !llvm.struct<(i64, i64)>
  llvm.return %3 : !llvm.struct<(i64, i64)>
}
llvm.func @second_replaced(%x: f64) -> !llvm.struct<(f64, f64)> {
  %r = llvm.call @c_floats(%x) : (f64) -> !llvm.struct<(f64, f64)>
  %1 = llvm.insertvalue %x, %r[1] : !llvm.struct<(f64, f64)>
  llvm.return %1 : !llvm.struct<(f64, f64)>
}
llvm.func internal fastcc @four(%a: f32, %b: i8, %c: f64, %d: i64) -> !llvm.struct<(f64, i64, f32, i8)> {
  %0 = llvm.mlir.undef : !llvm.struct<(f64, i64, f32, i8)>
  %1 = llvm.insertvalue %c, %0[0] : !llvm.struct<(f64, i64, f32, i8)>
  %2 = llvm.insertvalue %d, %1[1] : !llvm.struct<(f64, i64, f32, i8)>
  %3 = llvm.insertvalue %a, %2[2] : !llvm.struct<(f64, i64, f32, i8)>
  %4 = llvm.insertvalue %b, %3[3] : !llvm.struct<(f64, i64, f32, i8)>
  llvm.return %4 : !llvm.struct<(f64, i64, f32, i8)>
}
llvm.func @through_four(%a: f32, %b: i8, %c: f64, %d: i64) -> f64 {
  %r = llvm.call fastcc @four(%a, %b, %c, %d) : (f32, i8, f64, i64) -> !llvm.struct<(f64, i64, f32, i8)>
  %0 = llvm.extractvalue %r[0] : !llvm.struct<(f64, i64, f32, i8)>
  %root = llvm.call @"ksc.libm.cbrt"(%0) : (f64) -> f64
  %1 = llvm.extractvalue %r[1] : !llvm.struct<(f64, i64, f32, i8)>
  %2 = llvm.extractvalue %r[2] : !llvm.struct<(f64, i64, f32, i8)>
  %3 = llvm.extractvalue %r[3] : !llvm.struct<(f64, i64, f32, i8)>
  %wide = llvm.sext %3 : i8 to i64
  %n = llvm.sub %1, %wide : i64
  %f = llvm.sitofp %n : i64 to f64
  %g = llvm.fpext %2 : f32 to f64
  %sum = llvm.intr.fma(%f, %g, %root) : (f64, f64, f64) -> f64
  llvm.return %sum : f64
}
llvm.func @extended(%x: i32) -> i32 {
  %a = llvm.trunc %x : i32 to i8
  %b = llvm.trunc %x : i32 to i16
  %r = llvm.call @c_unsigned(%a, %b) : (i8, i16) -> i32
  llvm.return %r : i32
}

llvm.func @say(%unused: f64, %format: !llvm.ptr, ...) {
  %four = llvm.mlir.constant(4 : i32) : i32
  %list = llvm.alloca %four x i64 : (i32) -> !llvm.ptr
  llvm.intr.vastart %list : !llvm.ptr
  llvm.call @c_print(%format, %list) : (!llvm.ptr, !llvm.ptr) -> ()
  llvm.intr.vaend %list : !llvm.ptr
  llvm.return
}
// It takes n pairs of an int and a double, and for each multiplies by the one and adds the other.
llvm.func @horner(%n: i32, ...) -> f64 {
  %four = llvm.mlir.constant(4 : i32) : i32
  %one = llvm.mlir.constant(1 : i32) : i32
  %zero = llvm.mlir.constant(0.0 : f64) : f64
  %first = llvm.alloca %four x i64 : (i32) -> !llvm.ptr
  %list = llvm.alloca %four x i64 : (i32) -> !llvm.ptr
  llvm.intr.vastart %first : !llvm.ptr
  llvm.intr.vacopy %first to %list : !llvm.ptr, !llvm.ptr
  llvm.br ^loop(%n, %zero : i32, f64)
^loop(%left: i32, %sum: f64):
  %i = llvm.va_arg %list : (!llvm.ptr) -> i32
  %x = llvm.va_arg %list : (!llvm.ptr) -> f64
  %f = llvm.sitofp %i : i32 to f64
  %next = llvm.intr.fma(%sum, %f, %x) : (f64, f64, f64) -> f64
  %less = llvm.sub %left, %one : i32
  llvm.switch %less : i32, ^loop(%less, %next : i32, f64) [0: ^done]
^done:
  llvm.return %next : f64
}

// Without the restore, this takes far more stack than there is. It gives the low bits of all the addresses.
llvm.func @reuses_stack(%bytes: i64) -> i64 {
  %zero = llvm.mlir.constant(0 : i64) : i64
  %one = llvm.mlir.constant(1 : i64) : i64
  %low = llvm.mlir.constant(255 : i64) : i64
  %fill = llvm.mlir.constant(-1 : i8) : i8
  llvm.br ^loop(%zero, %zero : i64, i64)
^loop(%i: i64, %bits: i64):
  %saved = llvm.intr.stacksave : !llvm.ptr
  %p = llvm.alloca %bytes x i8 {alignment = 256} : (i64) -> !llvm.ptr
  "llvm.intr.memset"(%p, %fill, %bytes) <{isVolatile = false}> : (!llvm.ptr, i8, i64) -> ()
  llvm.intr.stackrestore %saved : !llvm.ptr
  %address = llvm.ptrtoint %p : !llvm.ptr to i64
  %all = llvm.or %bits, %address : i64
  %next = llvm.add %i, %one : i64
  llvm.switch %next : i64, ^loop(%next, %all : i64, i64) [2000: ^done]
^done:
  %r = llvm.and %all, %low : i64
  llvm.return %r : i64
}

llvm.mlir.global constant @matrix(dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi16>) {alignment = 64} : !llvm.array<2 x array<3 x i16>>
llvm.mlir.global @splat(dense<1.5> : tensor<5xf32>) : !llvm.array<5 x f32>
llvm.mlir.global @padded(dense<[[1, 2, 3], [4, 5, 6]]> : vector<2x3xi32>) : !llvm.array<2 x vector<3xi32>>
llvm.mlir.global @scattered(sparse<[[0, 1], [1, 0]], [7, 9]> : tensor<2x3xi64>) : !llvm.array<2 x array<3 x i64>>
llvm.mlir.global @wide(-2 : i128) : i128
llvm.mlir.global common @untouched() : !llvm.array<1000000 x i8>
llvm.mlir.global constant @record() : !llvm.struct<(i8, array<2 x ptr>, i64, f64, array<3 x i8>)> {
  %0 = llvm.mlir.zero : !llvm.struct<(i8, array<2 x ptr>, i64, f64, array<3 x i8>)>
  %m = llvm.mlir.addressof @matrix : !llvm.ptr
  %f = llvm.mlir.addressof @c_pair : !llvm.ptr
  %cell = llvm.getelementptr %m[0, 1, 2] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<2 x array<3 x i16>>
  %null = llvm.mlir.zero : !llvm.ptr
  %end = llvm.getelementptr %null[3] : (!llvm.ptr) -> !llvm.ptr, f64
  %size = llvm.ptrtoint %end : !llvm.ptr to i64
  %square = llvm.mul %size, %size : i64
  %x = llvm.sitofp %size : i64 to f64
  %text = llvm.mlir.constant("ok\00") : !llvm.array<3 x i8>
  %address = llvm.ptrtoint %m : !llvm.ptr to i64
  %1 = llvm.insertvalue %cell, %0[1, 0] : !llvm.struct<(i8, array<2 x ptr>, i64, f64, array<3 x i8>)>
  %2 = llvm.insertvalue %f, %1[1, 1] : !llvm.struct<(i8, array<2 x ptr>, i64, f64, array<3 x i8>)>
  %3 = llvm.insertvalue %address, %2[2] : !llvm.struct<(i8, array<2 x ptr>, i64, f64, array<3 x i8>)>
  %4 = llvm.insertvalue %square, %3[2] : !llvm.struct<(i8, array<2 x ptr>, i64, f64, array<3 x i8>)>
  %5 = llvm.insertvalue %x, %4[3] : !llvm.struct<(i8, array<2 x ptr>, i64, f64, array<3 x i8>)>
  %6 = llvm.insertvalue %text, %5[4] : !llvm.struct<(i8, array<2 x ptr>, i64, f64, array<3 x i8>)>
  llvm.return %6 : !llvm.struct<(i8, array<2 x ptr>, i64, f64, array<3 x i8>)>
}
