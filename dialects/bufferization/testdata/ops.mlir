module {
  func.func private @declared(tensor<*xf32> {bufferization.access = "read"})
  func.func @f(%arg0: tensor<?xf32> {bufferization.buffer_layout = strided<[2]>, bufferization.writable = true}, %arg1: index, %arg2: memref<?xf32>, %arg3: i1, %arg4: memref<*xf32>) {
    %0 = bufferization.alloc_tensor(%arg1) size_hint=%arg1 {memory_space = 1 : i64} : tensor<?xf32>
    %1 = bufferization.alloc_tensor() copy(%arg0) {a} : tensor<?xf32>
    bufferization.dealloc_tensor %1 : tensor<?xf32>
    %2 = bufferization.materialize_in_destination %arg0 in %0 : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
    bufferization.materialize_in_destination %arg0 in restrict writable %arg2 : (tensor<?xf32>, memref<?xf32>) -> ()
    bufferization.dealloc
    %3 = bufferization.dealloc retain (%arg2 : memref<?xf32>)
    %4:2 = bufferization.dealloc (%arg2, %arg4 : memref<?xf32>, memref<*xf32>) if (%arg3, %3) retain (%arg4, %arg2 : memref<*xf32>, memref<?xf32>) {a}
    %5 = bufferization.clone %arg2 {bufferization.manual_deallocation} : memref<?xf32> to memref<4xf32>
    %6 = bufferization.to_tensor %arg4 restrict writable : memref<*xf32> to tensor<*xf32>
    %7 = bufferization.to_buffer %arg0 read_only : tensor<?xf32> to memref<?xf32, strided<[?], offset: ?>, 1>
    return
  }
}

