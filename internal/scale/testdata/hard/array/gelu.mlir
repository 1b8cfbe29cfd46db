// GELU, by way of tanh.
func.func private @kernel(%xs: tensor<128000xf32>) -> tensor<128000xf32> {
  %half = arith.constant 0.5 : f32
  %one = arith.constant 1.0 : f32
  %linear = arith.constant 0.7978846 : f32
  %cubic = arith.constant 0.0356774 : f32
  %room = tensor.empty() : tensor<128000xf32>
  %ys = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%xs : tensor<128000xf32>) outs(%room : tensor<128000xf32>) {
  ^bb0(%x: f32, %unused: f32):
    %square = arith.mulf %x, %x : f32
    %curve = arith.mulf %square, %cubic : f32
    %slope = arith.addf %curve, %linear : f32
    %angle = arith.mulf %slope, %x : f32
    %bent = math.tanh %angle : f32
    %gate = arith.addf %bent, %one : f32
    %halved = arith.mulf %x, %half : f32
    %y = arith.mulf %halved, %gate : f32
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
