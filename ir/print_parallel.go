package ir

import "slices"

// independentOps returns the ops in a module if it is large, and the names in each depend
// on no other. In the generic form they do, as the numbers run on.
func (p *Printer) independentOps(module *Op) (ops []*Op) {
	if p.options.Generic || module.def != ModuleDef {
		return nil
	}
	for op := range module.Regions()[0].first.Ops() {
		if op.Result() != nil || len(op.operands) > 0 || len(op.Regions()) > 0 && !op.Has(Isolated) {
			return nil
		}
		ops = append(ops, op)
	}
	if len(ops) < 2*itemsPerWorker {
		return nil
	}
	return ops
}

// independentLines prints a line for each of the independent ops, on all cores.
func (p *Printer) independentLines() {
	type piece struct {
		fragments []fragment
		defined   []*outputAlias
		err       error
	}
	pieces := make([]piece, len(p.independent))
	inParallel(len(pieces), func() func(int) {
		w := Printer{options: p.options, indent: p.indent + 1, defaultDialect: p.defaultDialect}
		w.muted = p.muted
		w.setAside()
		line := func(i int) {
			w.aliases, w.defined, w.earlier = nil, nil, nil
			w.names.nameWithin(p.independent[i], false)
			w.newline()
			w.op(p.independent[i])
			pieces[i] = piece{append(w.earlier, fragment{slices.Clip(w.text), w.holes}), w.defined, w.err}
			if w.text, w.holes = w.text[len(w.text):], nil; cap(w.text) < flushSize/4 {
				w.text = make([]byte, 0, 4*flushSize)
			}
		}
		if p.borrow == nil {
			return line
		}
		var arena Arena
		return func(i int) {
			if err := p.borrow(p.independent[i], &arena, func() { line(i) }); err != nil {
				pieces[i].err = err
			}
		}
	})
	p.setAside()
	for _, piece := range pieces {
		for _, f := range piece.fragments {
			p.adoptHoles(f.holes)
		}
		for _, a := range piece.defined {
			p.define(p.adopt(a), a.isLeading)
		}
		if p.earlier = append(p.earlier, piece.fragments...); p.err == nil {
			p.err = piece.err
		}
	}
}

// adopt returns this printer's alias for what another printer made an alias of.
func (p *Printer) adopt(other *outputAlias) *outputAlias {
	own := p.aliases[other.key]
	if own == nil {
		copied := *other
		own, copied.isDefined, copied.isLeading = &copied, false, false
		p.adoptHoles(own.holes)
		if p.aliases == nil {
			p.aliases = map[aliasKey]*outputAlias{}
		}
		p.aliases[own.key] = own
	}
	return own
}

func (p *Printer) adoptHoles(holes []hole) {
	for i := range holes {
		if h := &holes[i]; h.alias != nil {
			h.alias = p.adopt(h.alias)
		}
	}
}
