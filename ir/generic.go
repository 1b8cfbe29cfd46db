package ir

import "slices"

// segmentsName is the property that says how an op's operands divide into groups. The
// values passed to each successor count as one more group.
const segmentsName = "operandSegmentSizes"

func (d *OpDef) hasSegments() bool { return d.varyingGroups+d.EmptyGroups+len(d.Successors) > 1 }

// genericOp reads what follows the quoted name of an op.
func (p *Parser) genericOp(op *Op) {
	p.Expect("(")
	refs := p.Operands()
	p.Expect(")")
	if p.At("[") {
		p.List("[", "]", func() { op.AddSuccessor(p.blockUse(op.block.region)) })
	}
	var segments Attribute
	claimSegments := func(_ Loc, entry NamedAttr) bool {
		isSegments := entry.Name == segmentsName && op.def.hasSegments()
		if isSegments {
			segments = entry.Value
		}
		return isSegments
	}
	if p.Accept("<") {
		p.opAttrs(op, func(loc Loc, entry NamedAttr) bool {
			claimed := claimSegments(loc, entry)
			if !claimed && op.def.AttrIndex(entry.Name) < 0 {
				p.Failf(loc, "'%s' op has no property '%s'", op.Name(), escaped(entry.Name))
			}
			return claimed
		})
		p.Expect(">")
	}
	p.genericRegions(op)
	if p.At("{") {
		p.opAttrs(op, claimSegments)
	}
	p.Expect(":")
	loc := p.Loc()
	inputs, results := p.FunctionType()
	p.checkTypeCount(loc, refs, inputs)
	for _, t := range results {
		op.AddResult(t)
	}

	edges, passed := op.Successors(), p.divideOperands(op, len(refs), segments)
	own := len(refs)
	for _, count := range passed {
		own -= int(count)
	}
	p.AddOperands(op, refs[:own], inputs[:own])
	for i, count := range passed {
		for range count {
			edges[i].AddArgs(p.Resolve(refs[own], inputs[own]))
			own++
		}
	}
}

func (p *Parser) genericRegions(op *Op) {
	regions, count := op.Regions(), 0
	if p.At("(") {
		p.List("(", ")", func() {
			if count++; count > len(regions) {
				fail(op.Errorf("requires %d regions, but found more", len(regions)))
			}
			p.Region(regions[count-1])
		})
	}
	if count < len(regions) {
		fail(op.Errorf("requires %d regions, but found %d", len(regions), count))
	}
}

// divideOperands sets the sizes of op's own operand groups, and returns how many of
// its operands go to each successor.
func (p *Parser) divideOperands(op *Op, total int, segments Attribute) (passed []int64) {
	def := op.def
	if err := op.checkSuccessorCount(); err != nil {
		fail(err)
	}
	if !def.hasSegments() {
		if len(def.Successors) == 0 {
			return nil
		}
		return []int64{int64(max(0, total-len(def.Operands)))}
	}
	array, _ := segments.(DenseArrayAttr)
	sizes := array.Items()
	firstEdge := len(def.Operands) + def.EmptyGroups
	if array.Elem != I32 || len(sizes) != firstEdge+len(def.Successors) || slices.Min(sizes) < 0 {
		fail(op.Errorf("requires '%s' to be an array<i32> of %d sizes", segmentsName, firstEdge+len(def.Successors)))
	}
	sum, own := 0, make([]int32, len(def.Operands))
	for i, size := range sizes {
		sum += int(size)
		if i < len(own) {
			own[i] = int32(size)
			if !def.Operands[i].Count.allows(int(size)) {
				fail(op.Errorf("cannot have %d values in operand group '%s'", size, def.Operands[i].Name))
			}
		} else if i < firstEdge && size > 0 {
			fail(op.Errorf("has values in operand group #%d, which is not supported", i))
		}
	}
	if sum != total {
		fail(op.Errorf("operand count (%d) does not match the total size (%d) in '%s'", total, sum, segmentsName))
	}
	if def.varyingGroups > 1 {
		op.SetOperandGroups(own...)
	}
	return sizes[firstEdge:]
}

// genericOp prints an op, less its results' names, assuming nothing about its validity.
func (p *Printer) genericOp(op *Op) {
	p.Quoted(op.Name())
	p.Text("(")
	p.Operands(op.operands)
	p.Text(")")
	if edges := op.Successors(); len(edges) > 0 {
		p.list("[", len(edges), func(i int) { p.blockName(edges[i].target) }, "]")
	}
	p.properties(op)
	if regions := op.Regions(); len(regions) > 0 {
		p.list(" (", len(regions), func(i int) {
			entry := regions[i].first
			p.region(regions[i], entry != nil && (entry.first == nil || len(entry.args) > 0), nil)
		}, ")")
	}
	if attrs := op.DiscardableAttrs().Entries(); len(attrs) > 0 {
		p.Text(" ")
		p.dictionary(attrs)
	}
	p.Text(" : ")
	p.FunctionalType(op.operands, op.Results())
}

func (p *Printer) properties(op *Op) {
	entries := p.entries[:0]
	for i := range op.def.Attrs {
		if a := op.AttrAt(i); a != nil {
			entries = append(entries, NamedAttr{op.def.Attrs[i].Name, a})
		}
	}
	if op.def.hasSegments() {
		var sizes []int64
		for group := range op.def.Operands {
			sizes = append(sizes, int64(op.groupSize(group, len(op.OwnOperands()))))
		}
		sizes = append(sizes, make([]int64, op.def.EmptyGroups)...)
		for _, edge := range op.Successors() {
			sizes = append(sizes, int64(edge.count))
		}
		// The list is only printed, so it need not be interned.
		entries = append(entries, NamedAttr{segmentsName, DenseArrayAttr{I32, List[int64]{&sizes}}})
	}
	p.sortedDictionary(" <", entries, ">")
}
