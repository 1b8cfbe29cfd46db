memref.global constant @text : memref<3xi8> = dense<[82, 50, 68]> // R2D

func.func @main() -> i1 {
  %low = regex.byte #regex.set<"0" to "4">
  %high = regex.byte #regex.set<"5" to "9">
  %digit = regex.either %low, %high
  %number = regex.repeat %digit from 1 to -1
  %array = memref.get_global @text : memref<3xi8>
  %text = memref.cast %array : memref<3xi8> to memref<?xi8>
  %found = regex.search %number in %text
  return %found : i1
}
