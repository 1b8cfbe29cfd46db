// Random numbers, the same as MLIR's library gets from GNU's C++ library. It follows memrefs.mlir.
// A generator is a Mersenne Twister: 624 words of 32 bits, and the position of the next.

llvm.func private @ksc.twister_word(%generator: !llvm.ptr, %position: i32, %ahead: i32) -> !llvm.ptr {
  %count = llvm.mlir.constant(624 : i32) : i32
  %sum = llvm.add %position, %ahead : i32
  %wrapped = llvm.urem %sum, %count : i32
  %word = llvm.getelementptr %generator[%wrapped] : (!llvm.ptr, i32) -> !llvm.ptr, i32
  llvm.return %word : !llvm.ptr
}

llvm.func weak @rtsrand(%seed: i64) -> !llvm.ptr {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %one = llvm.mlir.constant(1 : i32) : i32
  %count = llvm.mlir.constant(624 : i32) : i32
  %shift = llvm.mlir.constant(30 : i32) : i32
  %factor = llvm.mlir.constant(1812433253 : i32) : i32
  %bytes = llvm.mlir.constant(2500 : i64) : i64
  %generator = llvm.call @malloc(%bytes) : (i64) -> !llvm.ptr
  %first = llvm.trunc %seed : i64 to i32
  %unused = scf.for %i = %zero to %count step %one iter_args(%x = %first) -> i32 : i32 {
    %word = llvm.getelementptr %generator[%i] : (!llvm.ptr, i32) -> !llvm.ptr, i32
    llvm.store %x, %word : i32, !llvm.ptr
    %top = llvm.lshr %x, %shift : i32
    %mixed = llvm.xor %x, %top : i32
    %product = llvm.mul %mixed, %factor : i32
    %following = llvm.add %i, %one : i32
    %next = llvm.add %product, %following : i32
    scf.yield %next : i32
  }
  %cursor = llvm.getelementptr %generator[624] : (!llvm.ptr) -> !llvm.ptr, i32
  llvm.store %zero, %cursor : i32, !llvm.ptr
  llvm.return %generator : !llvm.ptr
}

llvm.func weak @rtdrand(%generator: !llvm.ptr) {
  llvm.call @free(%generator) : (!llvm.ptr) -> ()
  llvm.return
}

// Replaces the next word, and returns 32 random bits.
llvm.func private @ksc.twist(%generator: !llvm.ptr) -> i64 {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %one = llvm.mlir.constant(1 : i32) : i32
  %count = llvm.mlir.constant(624 : i32) : i32
  %middle = llvm.mlir.constant(397 : i32) : i32
  %topBit = llvm.mlir.constant(0x80000000 : i32) : i32
  %lowBits = llvm.mlir.constant(0x7FFFFFFF : i32) : i32
  %matrix = llvm.mlir.constant(0x9908B0DF : i32) : i32
  %cursor = llvm.getelementptr %generator[624] : (!llvm.ptr) -> !llvm.ptr, i32
  %position = llvm.load %cursor : !llvm.ptr -> i32
  %following = llvm.add %position, %one : i32
  %wrapped = llvm.urem %following, %count : i32
  llvm.store %wrapped, %cursor : i32, !llvm.ptr
  %word = llvm.call @ksc.twister_word(%generator, %position, %zero) : (!llvm.ptr, i32, i32) -> !llvm.ptr
  %nextWord = llvm.call @ksc.twister_word(%generator, %position, %one) : (!llvm.ptr, i32, i32) -> !llvm.ptr
  %farWord = llvm.call @ksc.twister_word(%generator, %position, %middle) : (!llvm.ptr, i32, i32) -> !llvm.ptr
  %old = llvm.load %word : !llvm.ptr -> i32
  %next = llvm.load %nextWord : !llvm.ptr -> i32
  %far = llvm.load %farWord : !llvm.ptr -> i32
  %high = llvm.and %old, %topBit : i32
  %low = llvm.and %next, %lowBits : i32
  %joined = llvm.or %high, %low : i32
  %halved = llvm.lshr %joined, %one : i32
  %isOdd = llvm.trunc %joined : i32 to i1
  %row = llvm.select %isOdd, %matrix, %zero : i1, i32
  %twisted = llvm.xor %halved, %row : i32
  %new = llvm.xor %twisted, %far : i32
  llvm.store %new, %word : i32, !llvm.ptr
  %bits = llvm.call @ksc.temper(%new) : (i32) -> i32
  %wide = llvm.zext %bits : i32 to i64
  llvm.return %wide : i64
}

llvm.func private @ksc.temper(%a: i32) -> i32 {
  %c7 = llvm.mlir.constant(7 : i32) : i32
  %c11 = llvm.mlir.constant(11 : i32) : i32
  %c15 = llvm.mlir.constant(15 : i32) : i32
  %c18 = llvm.mlir.constant(18 : i32) : i32
  %maskOfB = llvm.mlir.constant(0x9D2C5680 : i32) : i32
  %maskOfC = llvm.mlir.constant(0xEFC60000 : i32) : i32
  %a.shifted = llvm.lshr %a, %c11 : i32
  %b = llvm.xor %a, %a.shifted : i32
  %b.shifted = llvm.shl %b, %c7 : i32
  %b.masked = llvm.and %b.shifted, %maskOfB : i32
  %c = llvm.xor %b, %b.masked : i32
  %c.shifted = llvm.shl %c, %c15 : i32
  %c.masked = llvm.and %c.shifted, %maskOfC : i32
  %d = llvm.xor %c, %c.masked : i32
  %d.shifted = llvm.lshr %d, %c18 : i32
  %e = llvm.xor %d, %d.shifted : i32
  llvm.return %e : i32
}

llvm.func weak @rtrand(%generator: !llvm.ptr, %most: i64) -> i64 {
  %number = llvm.call @ksc.draw(%generator, %most) : (!llvm.ptr, i64) -> i64
  llvm.return %number : i64
}

// Returns a number from 0 to %most. A draw that would make some likelier than others is repeated.
llvm.func private @ksc.draw(%generator: !llvm.ptr, %most: i64) -> i64 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %c32 = llvm.mlir.constant(32 : i64) : i64
  %span = llvm.mlir.constant(0x100000000 : i64) : i64
  %isNarrow = llvm.icmp "ult" %most, %span : i64
  llvm.cond_br %isNarrow, ^narrow, ^wide
^narrow:
  %choices = llvm.add %most, %one : i64
  %surplus = llvm.urem %span, %choices : i64
  %bits = llvm.call @ksc.twist(%generator) : (!llvm.ptr) -> i64
  %product = llvm.mul %bits, %choices : i64
  %fraction = llvm.urem %product, %span : i64
  %whole = llvm.lshr %product, %c32 : i64
  %isFair = llvm.icmp "uge" %fraction, %surplus : i64
  llvm.cond_br %isFair, ^done(%whole : i64), ^narrow
^wide:
  %mostHigh = llvm.lshr %most, %c32 : i64
  %high = llvm.call @ksc.draw(%generator, %mostHigh) : (!llvm.ptr, i64) -> i64
  %low = llvm.call @ksc.twist(%generator) : (!llvm.ptr) -> i64
  %raised = llvm.shl %high, %c32 : i64
  %both = llvm.or %raised, %low : i64
  %fits = llvm.icmp "ule" %both, %most : i64
  llvm.cond_br %fits, ^done(%both : i64), ^wide
^done(%number: i64):
  llvm.return %number : i64
}

// Puts the number %i at a place up to %i, and what was there at %i.
llvm.func private @ksc.deal(%data: !llvm.ptr, %i: i64, %place: i64) {
  %last = llvm.getelementptr %data[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i64
  %chosen = llvm.getelementptr %data[%place] : (!llvm.ptr, i64) -> !llvm.ptr, i64
  llvm.store %i, %last : i64, !llvm.ptr
  %moved = llvm.load %chosen : !llvm.ptr -> i64
  llvm.store %moved, %last : i64, !llvm.ptr
  llvm.store %i, %chosen : i64, !llvm.ptr
  llvm.return
}

// Fills a memref with the numbers from 0 on, in a random order. In a short one, each draw places two.
llvm.func weak @_mlir_ciface_shuffle(%memref: !llvm.ptr, %generator: !llvm.ptr) {
  %zero = llvm.mlir.constant(0 : i64) : i64
  %one = llvm.mlir.constant(1 : i64) : i64
  %two = llvm.mlir.constant(2 : i64) : i64
  %eight = llvm.mlir.constant(8 : i64) : i64
  %long = llvm.mlir.constant(65536 : i64) : i64
  %offset = llvm.call @ksc.offset(%memref) : (!llvm.ptr) -> i64
  %data = llvm.call @ksc.address(%memref, %offset, %eight) : (!llvm.ptr, i64, i64) -> !llvm.ptr
  %count = llvm.call @ksc.extent(%memref, %zero) : (!llvm.ptr, i64) -> i64
  %isShort = llvm.icmp "ult" %count, %long : i64
  %odd = llvm.and %count, %one : i64
  %unpaired = llvm.sub %two, %odd : i64
  %atMost = llvm.select %isShort, %unpaired, %count : i1, i64
  %singles = llvm.intr.umin(%atMost, %count) : (i64, i64) -> i64
  scf.for %i = %zero to %singles step %one : i64 {
    %isFirst = llvm.icmp "eq" %i, %zero : i64
    %place = scf.if %isFirst -> i64 {
      scf.yield %zero : i64
    } else {
      %drawn = llvm.call @ksc.draw(%generator, %i) : (!llvm.ptr, i64) -> i64
      scf.yield %drawn : i64
    }
    llvm.call @ksc.deal(%data, %i, %place) : (!llvm.ptr, i64, i64) -> ()
  }
  scf.for %i = %singles to %count step %two : i64 {
    %j = llvm.add %i, %one : i64
    %placesOfJ = llvm.add %j, %one : i64
    %choices = llvm.mul %j, %placesOfJ : i64
    %most = llvm.sub %choices, %one : i64
    %both = llvm.call @ksc.draw(%generator, %most) : (!llvm.ptr, i64) -> i64
    %first = llvm.udiv %both, %placesOfJ : i64
    %second = llvm.urem %both, %placesOfJ : i64
    llvm.call @ksc.deal(%data, %i, %first) : (!llvm.ptr, i64, i64) -> ()
    llvm.call @ksc.deal(%data, %j, %second) : (!llvm.ptr, i64, i64) -> ()
  }
  llvm.return
}
