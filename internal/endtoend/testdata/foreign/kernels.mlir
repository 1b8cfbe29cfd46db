memref.global "private" constant @primes : memref<3xi32> = dense<[2, 3, 5]>

func.func @half(%x: f64) -> f64 {
  %half = arith.constant 0.5 : f64
  %y = arith.mulf %x, %half : f64
  return %y : f64
}

func.func @nothing(%x: f64) { return }

func.func @pick(%c: i1, %a: i8, %b: index) -> i8 {
  %narrow = arith.index_cast %b : index to i8
  %r = arith.select %c, %a, %narrow : i8
  return %r : i8
}

func.func @square(%v: vector<8xf32>) -> vector<8xf32> {
  %r = arith.mulf %v, %v : vector<8xf32>
  return %r : vector<8xf32>
}

func.func @fill(%m: memref<?x?xf64>, %x: f64) {
  linalg.fill ins(%x : f64) outs(%m : memref<?x?xf64>)
  return
}

func.func @turned(%m: memref<?x?xf64, strided<[?, ?], offset: ?>>) -> memref<?x?xf64, strided<[?, ?], offset: ?>> {
  %t = memref.transpose %m (i, j) -> (j, i) : memref<?x?xf64, strided<[?, ?], offset: ?>> to memref<?x?xf64, strided<[?, ?], offset: ?>>
  return %t : memref<?x?xf64, strided<[?, ?], offset: ?>>
}

func.func @corner(%m: memref<2x2xf64, strided<[3, 1], offset: 5>>) -> f64 {
  %one = arith.constant 1 : index
  %x = memref.load %m[%one, %one] : memref<2x2xf64, strided<[3, 1], offset: 5>>
  return %x : f64
}

func.func @table() -> memref<3xi32> {
  %m = memref.get_global @primes : memref<3xi32>
  return %m : memref<3xi32>
}

func.func @flags(%n: index) -> memref<?xi1> {
  %true = arith.constant true
  %m = memref.alloc(%n) {alignment = 64} : memref<?xi1>
  linalg.fill ins(%true : i1) outs(%m : memref<?xi1>)
  return %m : memref<?xi1>
}

func.func @marked(%t: tensor<?xi64> {bufferization.writable = true}) -> tensor<?xi64> {
  %first = arith.constant 0 : index
  %mark = arith.constant -1 : i64
  %r = tensor.insert %mark into %t[%first] : tensor<?xi64>
  return %r : tensor<?xi64>
}

func.func @sum(%t: tensor<2x?x1xi16>) -> tensor<2x?x1xi16> {
  %r = arith.addi %t, %t : tensor<2x?x1xi16>
  return %r : tensor<2x?x1xi16>
}

llvm.func @first(%p: !llvm.ptr) -> i8 {
  %byte = llvm.load %p : !llvm.ptr -> i8
  llvm.return %byte : i8
}

func.func @pair() -> (f64, f64) {
  %one = arith.constant 1.0 : f64
  return %one, %one : f64, f64
}

func.func private @hidden() { return }

func.func private @cbrt() { return }

func.func @tiny(%x: f16) { return }
