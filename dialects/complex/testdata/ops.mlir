func.func @f(%x: complex<f32>, %y: complex<f32>, %n: i8) attributes {
  a = #complex.number<:f32 1.0, 0.1>, b = #complex.number<:f64 0x7FF0000000000000, -0.123456789012> : complex<f64>
} {
  %floats = complex.constant [1.0, -0.1] : complex<f64>
  %integers = complex.constant [1 : i32, 2 : i32] : complex<i32>
  %re = complex.re %x : complex<f32>
  %im = complex.im %x fastmath<nnan,contract> : complex<f32>
  %z = complex.create %re, %im {note} : complex<f32>
  %bits = complex.bitcast %z : complex<f32> to i64
  %eq = complex.eq %x, %y : complex<f32>
  %neq = complex.neq %x, %y : complex<f32>
  %powi = complex.powi %x, %n : complex<f32>, i8
  %plain = complex.powi %x, %n fastmath<none> : complex<f32>, i8
  %fast = complex.mul %x, %y fastmath<fast> : complex<f32>
  %add = complex.add %x, %y : complex<f32>
  %sub = complex.sub %x, %y : complex<f32>
  %mul = complex.mul %x, %y : complex<f32>
  %div = complex.div %x, %y : complex<f32>
  %atan2 = complex.atan2 %x, %y : complex<f32>
  %pow = complex.pow %x, %y : complex<f32>
  %neg = complex.neg %x : complex<f32>
  %conj = complex.conj %x : complex<f32>
  %abs = complex.abs %x : complex<f32>
  %angle = complex.angle %x : complex<f32>
  %sign = complex.sign %x : complex<f32>
  %sqrt = complex.sqrt %x : complex<f32>
  %rsqrt = complex.rsqrt %x : complex<f32>
  %exp = complex.exp %x : complex<f32>
  %expm1 = complex.expm1 %x : complex<f32>
  %log = complex.log %x : complex<f32>
  %log1p = complex.log1p %x : complex<f32>
  %sin = complex.sin %x : complex<f32>
  %cos = complex.cos %x : complex<f32>
  %tan = complex.tan %x : complex<f32>
  %tanh = complex.tanh %x : complex<f32>
  return
}
