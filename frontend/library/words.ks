# Raw memory, and the layout of a block:
#
#   0   its count, shifted left by 16, and below that its flags
#   8   its shape, or zero: a table of the stride of its elements, how many owners each has, and their offsets
#   16  a box's contents; or for an array, the end of the elements in use
#   24  the end of the room for them
#   32  the elements
#
# The flags are 63 for its size class, 64 if it is an array, 128 if it is a suspect, 256 for the collector, 512 if it has a destructor, and 1024 if it is an object of C++.

extern c_malloc(size: address): address;
extern c_free(memory: address): void;
extern c_memcpy(to: address, from: address, size: address): address;
extern c_memmove(to: address, from: address, size: address): address;
extern c_strlen(text: address): address;
extern ksc_fail(text: address): void;

def _peek(at: address): address *_view[*address](0, at);
def _poke(at: address, word: address): void *_view[*address](0, at) = word;

def _countOf(block: address): address _peek(block) >> 16;
def _isArray(block: address): bool _peek(block) & 64 != 0;
def _isSuspect(block: address): bool _peek(block) & 128 != 0;

def _firstElement(block: address): address if _isArray(block) then block + 32 else block + 16;
def _endOfElements(block: address, shape: address): address if _isArray(block) then _peek(block + 16) else block + 16 + _peek(shape);

# A large block has no class, and the address that malloc gave is in front of it.
def _giveBack(block: address): void {
  if _peek(block) & 512 != 0 then _call(_peek(block - 16), block + 32);
  c_free(if _peek(block) & 63 != 0 then block else _peek(block - 8))
};
