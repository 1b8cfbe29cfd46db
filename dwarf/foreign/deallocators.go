package foreign

import "slices"

// Deallocator returns the operator delete that a class has or inherits, or nil if the global one frees it. It takes
// the address and perhaps then the size, unless it has an obstacle.
func (t *Type) Deallocator() *Function {
	if t.class == nil {
		return nil
	}
	t.library.mutex.Lock()
	defer t.library.mutex.Unlock()
	return t.library.deallocatorOf(t)
}

const operatorDelete = "operator delete"

func unusableDeallocator(t *Type, obstacle string) *Function {
	return &Function{Name: identifier(operatorDelete), Spelling: t.Spelling + "::" + operatorDelete, Obstacle: obstacle}
}

func (l *Library) deallocatorOf(t *Type) *Function {
	c := t.class
	if !c.knowsDeallocator {
		c.knowsDeallocator, c.deallocator = true, l.findDeallocator(t)
	}
	return c.deallocator
}

func (l *Library) findDeallocator(t *Type) *Function {
	switch c := t.class; {
	case c.entry.unit.language == languageC, c.path != nil && c.path.isStandard():
		return nil
	case t.IsIncomplete:
		return unusableDeallocator(t, "whether there is one is unknown, as its class is one which "+t.flaw)
	}
	if own := slices.DeleteFunc(t.class.declarations(), func(e *entry) bool { return e.name() != operatorDelete }); len(own) > 0 {
		return l.chooseDeallocator(t, own)
	}
	var found *Function
	for _, base := range t.Bases {
		if f := l.deallocatorOf(base.Type); found == nil {
			found = f
		} else if f != nil && f != found {
			return unusableDeallocator(t, "more than one base may have it")
		}
	}
	return found
}

// chooseDeallocator does as a delete expression would, which in a class prefers the one that takes no size.
func (l *Library) chooseDeallocator(t *Type, declarations []*entry) *Function {
	var best *Function
	for _, e := range declarations {
		f := l.newFunction(identifier(operatorDelete), l.pathOf(e), e)
		if f.Type == nil {
			return f
		}
		params := f.Type.Params
		if slices.ContainsFunc(params, func(p Param) bool {
			return p.Type.Spelling == "std::destroying_delete_t" || p.Type.Spelling == "std::align_val_t" && t.Align > scalarAlign
		}) {
			return unusableDeallocator(t, "it takes an alignment, or also destroys the object")
		}
		isSized := len(params) == 2 && params[1].Type.Kind == Unsigned && params[1].Type.Size == pointerSize && !params[1].Type.IsEnum
		if f.Type.IsVariadic || len(params) != 1 && (!isSized || best != nil) {
			continue
		}
		switch best = f; {
		case !isAccessible(e, t.class.entry):
			f.Obstacle = obstacleInaccessible
		case l.image.exports[e.linkageName()] == nil:
			f.Obstacle = t.class.obstacleNotExported(plainMethod)
		default:
			f.Symbol = e.linkageName()
		}
	}
	if best == nil {
		return unusableDeallocator(t, "it takes more than an address and a size")
	}
	return best
}
