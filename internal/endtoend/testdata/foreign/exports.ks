struct Pair { tag: u8, value: float };
extern widened(a: i8, b: u8, c: i16, d: u16, e: bool, f: u32, g: int, h: i8, i: u16, j: i8, x: float): int;
extern minusOne(): i8;
extern total(pairs: [Pair], count: int): float;
extern pairAt(i: int): *Pair;
extern nameOf(i: int): string;
extern interrupt(): void;

global kept = [string(1)];
global numbers: [i32];

def callC(n: int): void {
  println(widened(i8(n), u8(n), i16(n), u16(n), n != 0, u32(n), n, i8(n), u16(n), i8(n), 2), int(minusOne()));
  pairAt(1).value += 1;
  println(total([Pair{1, 2}, *pairAt(1)], 2), pairAt(2) == nil, nameOf(0), len(nameOf(1)))
};

def low(n: int): i8 i8(n);
def lowUnsigned(n: int): u16 u16(n);
def lowFromC(): i8 minusOne();
def isOdd(n: int): bool n & 1 == 1;
def many(a: i8, b: int, c: int, d: int, e: int, f: int, g: int, h: int, i: i16, j: u8): int int(a) + b + h + int(i) + int(j);
def keep(name: string, xs: [i32]): void { kept = [name]; numbers = xs; xs[0] = 5 };
def recall(): void println(kept, numbers);
def swap(p: *Pair): *Pair { p.tag += 1; p };

struct Names { last: string };
def newNames(first: string): *Names &Names{first};
def renameTo(names: *Names, next: string): void { println(names.last); names.last = next };
def second(xs: [i32]): *i32 &xs[1];

# C calls back, and replaces what has only been borrowed.
def forget(): void kept = [string(2)];
def survive(): void { kept = [string(3)]; var name = kept[0]; interrupt(); println(string(44), name) };

# C could not call this, so the name is free for its own.
def nameless(): string "a";
