// A sine, whose argument ksc reduces more exactly than MLIR does.
func.func private @kernel(%xs: tensor<128000xf32>) -> tensor<128000xf32> {
  %room = tensor.empty() : tensor<128000xf32>
  %ys = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%xs : tensor<128000xf32>) outs(%room : tensor<128000xf32>) {
  ^bb0(%x: f32, %unused: f32):
    %y = math.sin %x : f32
    linalg.yield %y : f32
  } -> tensor<128000xf32>
  return %ys : tensor<128000xf32>
}

func.func @main() {
  %zero = arith.constant 0.0 : f32
  %step = arith.constant 0.00003 : f32
  %first = arith.constant 0 : index
  %end = arith.constant 120000 : index
  %stride = arith.constant 30 : index
  %room = tensor.empty() : tensor<128000xf32>
  %ramp = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%room : tensor<128000xf32>) {
  ^bb0(%unused: f32):
    %i = linalg.index 0 : index
    %n = arith.index_cast %i : index to i32
    %f = arith.sitofp %n : i32 to f32
    %x = arith.mulf %f, %step : f32
    linalg.yield %x : f32
  } -> tensor<128000xf32>
  %total, %last = scf.for %i = %first to %end step %stride iter_args(%sum = %zero, %xs = %ramp) -> (f32, tensor<128000xf32>) {
    %ys = func.call @kernel(%xs) : (tensor<128000xf32>) -> tensor<128000xf32>
    %y = tensor.extract %ys[%i] : tensor<128000xf32>
    %next = arith.addf %sum, %y : f32
    %changed = tensor.insert %y into %xs[%i] : tensor<128000xf32>
    scf.yield %next, %changed : f32, tensor<128000xf32>
  }
  vector.print %total : f32
  return
}
