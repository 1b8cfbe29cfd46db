package ir

// fact is something about a kind of op that is asked too often to work out each time.
type fact uint32

const (
	factsAreKnown fact = 1 << iota
	folds
	verifiesItself
	verifiesConstants
	usesSymbols
	derivesTypes
	hasFixedCounts // Of operands and results, and no regions or successors.
)

func (d *OpDef) has(f fact) bool { return d.facts()&f != 0 }

func (d *OpDef) facts() fact {
	if known := d.knownFacts.Load(); known != 0 {
		return fact(known)
	}
	return d.findFacts()
}

// findFacts runs on first use, as asking a type for an interface would show in start-up.
func (d *OpDef) findFacts() fact {
	known := factsAreKnown | hasFixedCounts
	if d.wrap != nil {
		zero := d.Zero()
		if _, ok := zero.(Folder); ok {
			known |= folds
		}
		if _, ok := zero.(Verifier); ok {
			known |= verifiesItself
			if _, ok := zero.(ConstantVerifier); ok {
				known |= verifiesConstants
			}
		}
		switch zero.(type) {
		case Call, SymbolUser:
			known |= usesSymbols
		}
	}
	for i := range d.numGroups() {
		if d.group(i).From != "" {
			known |= derivesTypes
		}
		if d.group(i).Count != One || len(d.Regions)+len(d.Successors) > 0 {
			known &^= hasFixedCounts
		}
	}
	if d.numGroups() == 0 {
		known &^= hasFixedCounts
	}
	d.knownFacts.Store(uint32(known))
	return known
}
