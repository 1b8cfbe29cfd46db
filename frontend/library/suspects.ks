# The blocks that may be on a cycle. Only a program that can make one has these. See runtime/cycles.ks.

extern ksc_heap_start(): void;
extern ksc_heap_finish(): void;
extern ksc_heap_obtained(): address;
extern ksc_cycles_collect(suspects: address, results: address): void;

global _suspects: [address];
global _nextCollection: address;  # In bytes that the heap has obtained.

def _suspect(owner: address): void if owner != 0 && !_isSuspect(owner) then _enlist(owner);

def _enlist(block: address): void {
  _noInline();
  _poke(block, _peek(block) | 128);  # First, so that an interruption cannot have it listed twice.
  _suspects = append(_suspects, block);
  if ksc_heap_obtained() > _nextCollection then _collect()
};

# The more there is alive, the longer it is until the next time, so the work is in proportion to the allocation.
def _collect(): void {
  _noInline();
  var known = _suspects.size0, results = [known, 0];
  _nextCollection = 1 << 62;  # A destructor may call the program, which may enlist more.
  ksc_cycles_collect(_suspects.address, results.address);
  var added = _suspects.size0 - known;
  c_memmove(_suspects.address + 8 * results[0], _suspects.address + 8 * known, 8 * added);
  _suspects.size0 = results[0] + added;
  _nextCollection = ksc_heap_obtained() + max(4 << 20, 32 * results[1])
};

def _collectForGood(): void { _collect(); _suspects = [address]{} };
