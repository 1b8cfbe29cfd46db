// Products of matrices whose sides are dynamic, and only 2, 3 or 4.
func.func @product(%a: memref<?x?xf64>, %b: memref<?x?xf64>, %c: memref<?x?xf64>) attributes {no_inline} {
  linalg.matmul ins(%a, %b : memref<?x?xf64>, memref<?x?xf64>) outs(%c : memref<?x?xf64>)
  return
}

// The C library hides the sizes from every compiler.
func.func private @rand() -> i32

func.func @main() {
  affine.for %side = 2 to 5 {
    func.call @repeat(%side) : (index) -> ()
  }
  return
}

func.func @repeat(%side: index) attributes {no_inline} {
  %first = arith.constant 0 : index
  %half = arith.constant 0.5 : f64
  %random = func.call @rand() : () -> i32
  %wide = arith.index_cast %random : i32 to index
  %never = arith.minsi %wide, %first : index
  %n = arith.addi %side, %never : index
  %a = memref.alloc(%n, %n) : memref<?x?xf64>
  %c = memref.alloc(%n, %n) : memref<?x?xf64>
  linalg.fill ins(%half : f64) outs(%a : memref<?x?xf64>)
  linalg.fill ins(%half : f64) outs(%c : memref<?x?xf64>)
  affine.for %round = 0 to 3000000 {
    func.call @product(%a, %a, %c) : (memref<?x?xf64>, memref<?x?xf64>, memref<?x?xf64>) -> ()
  }
  %corner = memref.load %c[%first, %first] : memref<?x?xf64>
  vector.print %corner : f64
  memref.dealloc %a : memref<?x?xf64>
  memref.dealloc %c : memref<?x?xf64>
  return
}
