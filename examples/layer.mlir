// One layer of a neural network, as a front end would write it: max(input * weights + bias, 0).
func.func @layer(%input: tensor<?x3xf32>, %weights: tensor<3x4xf32>, %bias: tensor<4xf32>) -> tensor<?x4xf32> {
  %first = arith.constant 0 : index
  %rows = tensor.dim %input, %first : tensor<?x3xf32>
  %empty = tensor.empty(%rows) : tensor<?x4xf32>
  %biases = linalg.broadcast ins(%bias : tensor<4xf32>) outs(%empty : tensor<?x4xf32>) dimensions = [0]
  %sums = linalg.matmul ins(%input, %weights : tensor<?x3xf32>, tensor<3x4xf32>) outs(%biases : tensor<?x4xf32>) -> tensor<?x4xf32>
  %zero = arith.constant 0.0 : f32
  %zeros = tensor.splat %zero[%rows] : tensor<?x4xf32>
  %output = arith.maximumf %sums, %zeros : tensor<?x4xf32>
  return %output : tensor<?x4xf32>
}

func.func @main() {
  %two = arith.constant dense<[[1.0, 2.0, 3.0], [-1.0, 0.0, 1.0]]> : tensor<2x3xf32>
  %weights = arith.constant dense<[[1.0, 0.0, -1.0, 2.0], [0.0, 1.0, -1.0, 0.5], [1.0, 1.0, 0.0, -1.0]]> : tensor<3x4xf32>
  %bias = arith.constant dense<0.5> : tensor<4xf32>
  %input = tensor.cast %two : tensor<2x3xf32> to tensor<?x3xf32>
  %output = call @layer(%input, %weights, %bias) : (tensor<?x3xf32>, tensor<3x4xf32>, tensor<4xf32>) -> tensor<?x4xf32>

  %first = arith.constant 0 : index
  %padding = arith.constant 0.0 : f32
  %both = vector.transfer_read %output[%first, %first], %padding : tensor<?x4xf32>, vector<2x4xf32>
  vector.print %both : vector<2x4xf32>
  return
}
