struct Tally { count: int, names: [string] };
global squares = [0, 1, 4, 9];

def square(i: u8) squares[i];
def mean(xs: [double]) sum(xs) / double(len(xs));
def newTally(): *Tally &Tally{};
def count(t: *Tally, name: string): int { t.count += len(name); t.count };
