package amd64

import "slices"

// picks says where each lane of a shuffle comes from: the lanes of its two inputs are numbered in a row.
// A method gives nil where what it looks for does not exist, and nil matches nothing.
type picks []int

// anyPick is for a lane that may hold anything.
const anyPick = -1

// blockSize is the number of bytes within which most shuffle instructions work.
const blockSize = 16

func picksOf(count int, pick func(i int) int) picks {
	p := make(picks, count)
	for i := range p {
		p[i] = pick(i)
	}
	return p
}

// mapped changes each pick that matters.
func (p picks) mapped(change func(i, pick int) int) picks {
	return picksOf(len(p), func(i int) int {
		if p[i] == anyPick {
			return anyPick
		}
		return change(i, p[i])
	})
}

// bytes returns the picks of the bytes of lanes of some size.
func (p picks) bytes(size int) picks {
	return picksOf(len(p)*size, func(i int) int {
		if p[i/size] == anyPick {
			return anyPick
		}
		return p[i/size]*size + i%size
	})
}

// settle gives a pick that is still open a value, and reports whether it then has that one.
func settle(pick *int, to int) bool {
	if *pick == anyPick {
		*pick = to
	}
	return *pick == to
}

func openPicks(count int) picks { return picksOf(count, func(int) int { return anyPick }) }

// lanes is the opposite of bytes.
func (p picks) lanes(size int) picks {
	wide := openPicks(len(p) / size)
	for i, pick := range p {
		if pick != anyPick && (pick%size != i%size || !settle(&wide[i/size], pick/size)) {
			return nil
		}
	}
	return wide
}

// staysWithin reports whether each run of some lanes is picked from the same runs of the inputs.
func (p picks) staysWithin(run int) bool {
	for i, pick := range p {
		if pick != anyPick && pick%len(p)/run != i/run {
			return false
		}
	}
	return p != nil
}

// repeating returns the shuffle that is done to every run of some lanes.
func (p picks) repeating(run int) picks {
	if !p.staysWithin(run) {
		return nil
	}
	each := openPicks(run)
	for i, pick := range p {
		if pick != anyPick && !settle(&each[i%run], pick%run+pick/len(p)*run) {
			return nil
		}
	}
	return each
}

func (p picks) usesSecond() bool {
	return slices.ContainsFunc(p, func(pick int) bool { return pick >= len(p) })
}

// matches reports whether an instruction that picks as given will do. It gets a lone input twice.
func (p picks) matches(given func(i int) int) bool {
	isLone := !p.usesSecond()
	for i, pick := range p {
		if pick != anyPick && pick != given(i) && (!isLone || pick != given(i)-len(p)) {
			return false
		}
	}
	return p != nil
}

func (p picks) isInPlace() bool { return p.staysWithin(1) }

// swapped returns the picks for the inputs in the other order.
func (p picks) swapped() picks { return p.mapped(func(_, pick int) int { return pick ^ len(p) }) }

// from returns the picks from input 0 or 1, as if it were the only one.
func (p picks) from(input int) picks {
	return p.mapped(func(_, pick int) int {
		if pick/len(p) != input {
			return anyPick
		}
		return pick % len(p)
	})
}

// rotation returns how far along the two inputs the result starts, if it is a run of their lanes.
func (p picks) rotation() (int, bool) {
	first := slices.IndexFunc(p, func(pick int) bool { return pick != anyPick })
	if first < 0 {
		return 0, false
	}
	by := (p[first] - first) & (len(p) - 1)
	return by, p.matches(func(i int) int { return i + by })
}

// fields returns an immediate with some bits of each pick, from one bit up.
func (p picks) fields(from, bits int) (imm int64) {
	for i, pick := range p {
		imm |= int64(max(pick, 0)) >> from & (1<<bits - 1) << (i * bits)
	}
	return imm
}

// table returns the picks as a constant with lanes of some size. The open ones have their top bit set.
func (p picks) table(size int) string {
	bytes := make([]byte, len(p)*size)
	for i, pick := range p {
		bytes[i*size] = byte(pick)
	}
	return string(bytes)
}

// after returns what remains to be done to the results of one or two other shuffles, within runs of some lanes.
func (p picks) after(run int, others ...picks) picks {
	isPossible := true
	rest := p.mapped(func(i, pick int) int {
		start := i / run * run
		for input, other := range others {
			if other[i] == pick {
				return input*len(p) + i
			} else if at := slices.Index(other[start:][:run], pick); at >= 0 {
				return input*len(p) + start + at
			}
		}
		isPossible = false
		return anyPick
	})
	if !isPossible {
		return nil
	}
	return rest
}
