// The function sees only a descriptor, so floats can stand for its vectors.
func.func private @printMemrefVector4x4xf32(memref<?x?xf32, strided<[?, ?]>>) attributes {llvm.emit_c_interface}

func.func @main() {
  %floats = memref.alloc() {alignment = 64} : memref<64xf32>
  affine.for %i = 0 to 64 {
    %n = arith.index_cast %i : index to i32
    %x = arith.sitofp %n : i32 to f32
    affine.store %x, %floats[%i] : memref<64xf32>
  }
  %tiles = memref.reinterpret_cast %floats to offset: [0], sizes: [2, 2], strides: [2, 1] : memref<64xf32> to memref<?x?xf32, strided<[?, ?]>>
  call @printMemrefVector4x4xf32(%tiles) : (memref<?x?xf32, strided<[?, ?]>>) -> ()
  return
}
