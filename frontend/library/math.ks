# What libm has for which no op is as exact, and random numbers.

extern c_hypot(x: double, y: double): double;
extern c_log1p(x: double): double;
extern c_expm1(x: double): double;
extern c_tgamma(x: double): double;
extern c_lgamma(x: double): double;

def hypot(x: double, y: double): double c_hypot(x, y);
def log1p(x: double): double c_log1p(x);
def expm1(x: double): double c_expm1(x);
def tgamma(x: double): double c_tgamma(x);
def lgamma(x: double): double c_lgamma(x);

def clamp[T](x: T, low: T, high: T): T min(max(x, low), high);

# The generator is SplitMix64, for which every state is as good as another.
global _randomState: u64;

def seedRandom(seed: int): void _randomState = u64(seed);

def _randomBits(): u64 {
  _randomState += 0x9e3779b97f4a7c15;
  var z = (_randomState ^ _randomState >> 30) * 0xbf58476d1ce4e5b9;
  z = (z ^ z >> 27) * 0x94d049bb133111eb;
  z ^ z >> 31
};

def random(): double double(int(_randomBits() >> 11)) / 9007199254740992;
def randomNormal(): double sqrt(-2 * log(1 - random())) * cos(2 * pi * random());

def randomInt(limit: int): int {
  if limit <= 0 then throw "there is no random number from 0 up to " + string(limit);
  _randomBelow(limit)
};

# To take a remainder would favour the small numbers.
def _randomBelow(limit: int): int {
  while true {
    var n = int(_randomBits() >> leadingZeros(limit - 1));
    if n < limit then return n
  }
};

def shuffle[T](xs: [T]): void for i in 1..len(xs) { _swap(xs, i, _randomBelow(i + 1)) };
