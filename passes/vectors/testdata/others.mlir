// Vectors of any rank in the ops of other dialects.
func.func @id(%x: vector<2x3xf64>) -> (vector<2x3xf64>, vector<f32>) attributes {no_inline} {
  %c = arith.constant dense<2.0> : vector<f32>
  return %x, %c : vector<2x3xf64>, vector<f32>
}
memref.global "private" @g : memref<2xvector<2x3xf64>> = uninitialized
func.func @main() {
  %s = arith.constant sparse<[[0,1],[1,2]], [1.5, 2.5]> : vector<2x3xf64>
  %a, %z = func.call @id(%s) : (vector<2x3xf64>) -> (vector<2x3xf64>, vector<f32>)
  %b = math.erf %a : vector<2x3xf64>
  vector.print %b : vector<2x3xf64>
  %e = math.exp %z : vector<f32>
  %e2 = math.cbrt %e : vector<f32>
  vector.print %e2 : vector<f32>
  %t = arith.truncf %b downward : vector<2x3xf64> to vector<2x3xbf16>
  vector.print %t : vector<2x3xbf16>
  %sn, %cs = math.sincos %a : vector<2x3xf64>
  %q = arith.addf %sn, %s : vector<2x3xf64>
  vector.print %q : vector<2x3xf64> punctuation <comma>
  %i = arith.fptosi %a : vector<2x3xf64> to vector<2x3xi64>
  %n = arith.index_cast %i : vector<2x3xi64> to vector<2x3xindex>
  %p = math.ipowi %n, %n : vector<2x3xindex>
  vector.print %p : vector<2x3xindex>
  %nan = math.isnan %a : vector<2x3xf64>
  vector.print %nan : vector<2x3xi1>
  %sum, %ov = arith.addui_extended %i, %i : vector<2x3xi64>, vector<2x3xi1>
  vector.print %sum : vector<2x3xi64>
  %g = memref.get_global @g : memref<2xvector<2x3xf64>>
  %h = memref.alloc() : memref<2xvector<2x3xf64>>
  affine.for %k = 0 to 2 { affine.store %q, %g[%k] : memref<2xvector<2x3xf64>> }
  memref.copy %g, %h : memref<2xvector<2x3xf64>> to memref<2xvector<2x3xf64>>
  %l = affine.load %h[1] : memref<2xvector<2x3xf64>>
  vector.print %l : vector<2x3xf64>
  %u = arith.constant dense<[[1,2,15],[3,4,9]]> : vector<2x3xui4>
  %ua = arith.constant dense<[1,2,3]> : vector<3xui4>
  %ur = vector.multi_reduction <maxui>, %u, %ua [0] : vector<2x3xui4> to vector<3xui4>
  vector.print %ur : vector<3xui4>
  %r = arith.constant dense_resource<blob> : vector<2x2xi32>
  vector.print %r : vector<2x2xi32>
  return
}
{-# dialect_resources: { builtin: { blob: "0x0400000001000000020000000300000004000000" } } #-}
