// Every op, in a program. A comment after each call gives what it prints: the sizes, and then the elements.

func.func private @show(%t: tensor<*xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rank = tensor.rank %t : tensor<*xi32>
  %count = scf.for %d = %c0 to %rank step %c1 iter_args(%product = %c1) -> index {
    %size = tensor.dim %t, %d : tensor<*xi32>
    vector.print %size : index
    %next = arith.muli %product, %size : index
    scf.yield %next : index
  }
  %shape = tensor.from_elements %count : tensor<1xindex>
  %flat = tensor.reshape %t(%shape) : (tensor<*xi32>, tensor<1xindex>) -> tensor<?xi32>
  scf.for %i = %c0 to %count step %c1 {
    %x = tensor.extract %flat[%i] : tensor<?xi32>
    vector.print %x : i32
  }
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c10 = arith.constant 10 : index
  %seven = arith.constant 7 : i32
  %nine = arith.constant 9 : i32
  %grid = tensor.generate %c3 {
  ^bb0(%i: index, %j: index):
    %tens = arith.muli %i, %c10 : index
    %sum = arith.addi %tens, %j : index
    %x = arith.index_cast %sum : index to i32
    tensor.yield %x : i32
  } : tensor<?x4xi32>
  %grid.any = tensor.cast %grid : tensor<?x4xi32> to tensor<*xi32>
  call @show(%grid.any) : (tensor<*xi32>) -> () // 3 4  0 1 2 3 10 11 12 13 20 21 22 23

  %column = tensor.extract_slice %grid[0, %c1] [%c2, 1] [%c2, 1] : tensor<?x4xi32> to tensor<?xi32>
  %column.any = tensor.cast %column : tensor<?xi32> to tensor<*xi32>
  call @show(%column.any) : (tensor<*xi32>) -> () // 2  1 21

  %backwards = tensor.extract_slice %grid[1, 3] [1, 4] [1, -1] : tensor<?x4xi32> to tensor<1x4xi32>
  %backwards.any = tensor.cast %backwards : tensor<1x4xi32> to tensor<*xi32>
  call @show(%backwards.any) : (tensor<*xi32>) -> () // 1 4  13 12 11 10

  %sevens = tensor.splat %seven[%c3] : tensor<2x?xi32>
  %spread = tensor.insert_slice %column into %sevens[1, %c0] [1, %c2] [1, 2] : tensor<?xi32> into tensor<2x?xi32>
  %marked = tensor.insert %nine into %spread[%c0, %c1] : tensor<2x?xi32>
  %marked.any = tensor.cast %marked : tensor<2x?xi32> to tensor<*xi32>
  call @show(%marked.any) : (tensor<*xi32>) -> () // 2 3  7 9 7 1 7 21
  %sevens.any = tensor.cast %sevens : tensor<2x?xi32> to tensor<*xi32>
  call @show(%sevens.any) : (tensor<*xi32>) -> () // 2 3  7 7 7 7 7 7

  %padded = tensor.pad %column nofold low[%c1] high[2] {
  ^bb0(%i: index):
    %x = arith.index_cast %i : index to i32
    tensor.yield %x : i32
  } : tensor<?xi32> to tensor<?xi32>
  %padded.any = tensor.cast %padded : tensor<?xi32> to tensor<*xi32>
  call @show(%padded.any) : (tensor<*xi32>) -> () // 5  0 1 21 3 4

  %upright = tensor.expand_shape %column [[0, 1]] output_shape [%c2, 1] : tensor<?xi32> into tensor<?x1xi32>
  %nothing = tensor.empty(%c2) : tensor<?x0xi32>
  %joined = tensor.concat dim(1) %upright, %marked, %nothing : (tensor<?x1xi32>, tensor<2x?xi32>, tensor<?x0xi32>) -> tensor<2x?xi32>
  %joined.any = tensor.cast %joined : tensor<2x?xi32> to tensor<*xi32>
  call @show(%joined.any) : (tensor<*xi32>) -> () // 2 4  1 7 9 7 21 1 7 21

  %line = tensor.collapse_shape %marked [[0, 1]] : tensor<2x?xi32> into tensor<?xi32>
  %line.any = tensor.cast %line : tensor<?xi32> to tensor<*xi32>
  call @show(%line.any) : (tensor<*xi32>) -> () // 6  7 9 7 1 7 21

  %one = arith.constant 1.0 : f32
  %floats = tensor.from_elements %one : tensor<1x1xf32>
  %bits = tensor.bitcast %floats : tensor<1x1xf32> to tensor<1x1xi32>
  %scalar = tensor.collapse_shape %bits [] : tensor<1x1xi32> into tensor<i32>
  %scalar.any = tensor.cast %scalar : tensor<i32> to tensor<*xi32>
  call @show(%scalar.any) : (tensor<*xi32>) -> () // 1065353216

  %which = arith.constant dense<[[3], [0]]> : tensor<2x1xi8>
  %columns = tensor.gather %grid[%which] gather_dims([1]) : (tensor<?x4xi32>, tensor<2x1xi8>) -> tensor<2x?xi32>
  %columns.any = tensor.cast %columns : tensor<2x?xi32> to tensor<*xi32>
  call @show(%columns.any) : (tensor<*xi32>) -> () // 2 3  3 13 23 0 10 20

  %points = arith.constant dense<[[2, 1], [0, 3]]> : tensor<2x2xindex>
  %picked = tensor.gather %grid[%points] gather_dims([0, 1]) unique : (tensor<?x4xi32>, tensor<2x2xindex>) -> tensor<2x1x1xi32>
  %picked.any = tensor.cast %picked : tensor<2x1x1xi32> to tensor<*xi32>
  call @show(%picked.any) : (tensor<*xi32>) -> () // 2 1 1  21 3

  %strewn = tensor.scatter %marked into %grid[%which] scatter_dims([1]) unique : (tensor<2x?xi32>, tensor<?x4xi32>, tensor<2x1xi8>) -> tensor<?x4xi32>
  %strewn.any = tensor.cast %strewn : tensor<?x4xi32> to tensor<*xi32>
  call @show(%strewn.any) : (tensor<*xi32>) -> () // 3 4  1 1 2 7 7 11 12 9 21 21 22 7

  %copied = scf.forall (%i) in (2) shared_outs(%out = %sevens) -> tensor<2x?xi32> {
    %row = tensor.extract_slice %grid[%i, 2] [1, %c2] [1, 1] : tensor<?x4xi32> to tensor<?xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %row into %out[%i, %i] [1, %c2] [1, 1] : tensor<?xi32> into tensor<2x?xi32>
    }
  }
  %copied.any = tensor.cast %copied : tensor<2x?xi32> to tensor<*xi32>
  call @show(%copied.any) : (tensor<*xi32>) -> () // 2 3  2 3 7 7 12 13
  call @show(%sevens.any) : (tensor<*xi32>) -> () // 2 3  7 7 7 7 7 7
  return
}
