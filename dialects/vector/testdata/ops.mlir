#mk = affine_map<(m, n, k) -> (m, k)>
#kn = affine_map<(m, n, k) -> (k, n)>
#mn = affine_map<(m, n, k) -> (m, n)>
#product = {indexing_maps = [#mk, #kn, #mn], iterator_types = ["parallel", "parallel", "reduction"]}

func.func @elements(%v: vector<2x3xf32>, %x: f32, %i: index, %z: vector<f32>) {
  %row = vector.extract %v[1] : vector<3xf32> from vector<2x3xf32>
  %a = vector.extract %v[%i, -1] {note} : f32 from vector<2x3xf32>
  %b = vector.extract %z[] : f32 from vector<f32>
  %c = vector.extract %row[0] : vector<1xf32> from vector<3xf32>
  %d = vector.insert %x, %v[0, %i] : f32 into vector<2x3xf32>
  %e = vector.extract_strided_slice %v {offsets = [1], sizes = [1], strides = [1]} : vector<2x3xf32> to vector<1x3xf32>
  %f = vector.insert_strided_slice %c, %v {offsets = [1, 2], strides = [1]} : vector<1xf32> into vector<2x3xf32>
  %g = vector.from_elements %x, %a : vector<1x2xf32>
  %h:3 = vector.to_elements %row : vector<3xf32>
  %j = vector.step : vector<4xindex>
  vector.print %v : vector<2x3xf32>
  return
}

func.func @shapes(%v: vector<2x4xf32>, %x: f32, %z: vector<f32>) {
  %a = vector.broadcast %x : f32 to vector<f32>
  %b = vector.shape_cast %v : vector<2x4xf32> to vector<8xf32>
  %c = vector.bitcast %v : vector<2x4xf32> to vector<2x16xi8>
  %d = vector.transpose %v, [1, 0] : vector<2x4xf32> to vector<4x2xf32>
  %e = vector.shuffle %v, %v [3, -1, 0] {note} : vector<2x4xf32>, vector<2x4xf32>
  %f = vector.shuffle %z, %a [1] : vector<f32>, vector<f32>
  %g = vector.interleave %z, %a : vector<f32> -> vector<2xf32>
  %h:2 = vector.deinterleave %v : vector<2x4xf32> -> vector<2x2xf32>
  return
}

func.func @arithmetic(%v: vector<2x2xf32>, %r: vector<2xf32>, %x: f32, %half: vector<2x2xf16>, %m: vector<2x2x2xi1>) {
  %a = vector.fma %v, %v, %v : vector<2x2xf32>
  %b = vector.reduction <minimumf>, %r : vector<2xf32> into f32
  %c = vector.reduction <add>, %r, %x fastmath<reassoc> : vector<2xf32> into f32
  %d = vector.multi_reduction <maximumf>, %v, %r [1] : vector<2x2xf32> to vector<2xf32>
  %e:2 = vector.scan <mul>, %v, %r {inclusive = true, reduction_dim = 1} : vector<2x2xf32>, vector<2xf32>
  %f = vector.outerproduct %r, %r : vector<2xf32>, vector<2xf32>
  %g = vector.outerproduct %r, %x, %r {kind = #vector.kind<maxnumf>, note} : vector<2xf32>, f32
  %h = vector.contract #product %half, %half, %v {note} : vector<2x2xf16>, vector<2x2xf16> into vector<2x2xf32>
  %i = vector.mask %m { vector.contract #product %v, %v, %v : vector<2x2xf32>, vector<2x2xf32> into vector<2x2xf32> } : vector<2x2x2xi1> -> vector<2x2xf32>
  return
}

func.func @memory(%a: memref<?x8xf32>, %t: tensor<8xf32>, %s: memref<f32>, %w: memref<4xvector<2xf32>>, %i: index, %x: f32, %v: vector<2xf32>, %at: vector<2xi32>) {
  %m = vector.create_mask %i : vector<2xi1>
  %n = vector.constant_mask [1, 2] : vector<3x2xi1>
  %b = vector.transfer_read %a[%i, %i], %x, %n {permutation_map = affine_map<(i, j) -> (j, 0, i)>} : memref<?x8xf32>, vector<2x5x3xf32>
  %c = vector.transfer_read %s[], %x {permutation_map = affine_map<() -> (0)>} : memref<f32>, vector<1xf32>
  %d = vector.transfer_read %w[%i], %v {in_bounds = [true]} : memref<4xvector<2xf32>>, vector<3x2xf32>
  %e = vector.transfer_write %v, %t[%i], %m {in_bounds = [false]} : vector<2xf32>, tensor<8xf32>
  %f = vector.mask %m, %v { vector.transfer_read %t[%i], %x : tensor<8xf32>, vector<2xf32> } {note} : vector<2xi1> -> vector<2xf32>
  vector.mask %m { vector.transfer_write %v, %a[%i, %i] : vector<2xf32>, memref<?x8xf32> } : vector<2xi1>
  %g = vector.mask %m { vector.yield %v : vector<2xf32> } : vector<2xi1> -> vector<2xf32>
  %h = vector.load %a[%i, %i] {alignment = 8, nontemporal = true} : memref<?x8xf32>, vector<2x2xf32>
  vector.store %v, %w[%i] : memref<4xvector<2xf32>>, vector<2xf32>
  %j = vector.maskedload %a[%i, %i], %m, %v : memref<?x8xf32>, vector<2xi1>, vector<2xf32> into vector<2xf32>
  vector.maskedstore %a[%i, %i], %m, %v {alignment = 4} : memref<?x8xf32>, vector<2xi1>, vector<2xf32>
  %k = vector.expandload %a[%i, %i], %m, %v : memref<?x8xf32>, vector<2xi1>, vector<2xf32> into vector<2xf32>
  vector.compressstore %a[%i, %i], %m, %v : memref<?x8xf32>, vector<2xi1>, vector<2xf32>
  %l = vector.gather %t[%i][%at], %m, %v : tensor<8xf32>, vector<2xi32>, vector<2xi1>, vector<2xf32> into vector<2xf32>
  vector.scatter %a[%i, %i][%at], %m, %v : memref<?x8xf32>, vector<2xi32>, vector<2xi1>, vector<2xf32>
  %o = vector.scatter %t[%i][%at], %m, %v : tensor<8xf32>, vector<2xi32>, vector<2xi1>, vector<2xf32> -> tensor<8xf32>
  %p = vector.type_cast %w : memref<4xvector<2xf32>> to memref<vector<4x2xf32>>
  return
}

func.func @scalable(%v: vector<[4]xf32>, %r: vector<2xf32>, %a: memref<?x?xf32>, %x: f32) {
  %n = vector.vscale
  %b = vector.scalable.extract %v[2] : vector<2xf32> from vector<[4]xf32>
  %c = vector.scalable.insert %r, %v[0] : vector<2xf32> into vector<[4]xf32>
  %d = vector.outerproduct %r, %v : vector<2xf32>, vector<[4]xf32>
  %e = vector.transpose %d, [1, 0] : vector<2x[4]xf32> to vector<[4]x2xf32>
  %f = vector.interleave %v, %c : vector<[4]xf32> -> vector<[8]xf32>
  %m = vector.constant_mask [1, 4] : vector<2x[4]xi1>
  %g = vector.transfer_read %a[%n, %n], %x, %m : memref<?x?xf32>, vector<2x[4]xf32>
  return
}
