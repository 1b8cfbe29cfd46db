package ir

import "slices"

// segmentsName is the property that says how an op's operands divide into groups. The
// values passed to each successor count as one more group.
const segmentsName = "operandSegmentSizes"

func (d *OpDef) hasSegments() bool {
	return d.varyingGroups+len(d.Successors) > 1 || d.TailSegments != ""
}

// tailSize returns how many operands [OpDef.TailSegments] counts, but no more than limit.
func (op *Op) tailSize(limit int) int {
	if op.def.TailSegments == "" {
		return 0
	}
	sizes, _ := op.Attr(op.def.TailSegments).(DenseArrayAttr)
	total := 0
	for _, size := range sizes.Items() {
		total += int(size)
	}
	return max(0, min(total, limit))
}

// genericOp reads what follows the quoted name of an op.
func (p *Parser) genericOp(op *Op) {
	p.Expect("(")
	refs := p.Operands()
	p.Expect(")")
	if p.At("[") {
		p.List("[", "]", func() { op.AddSuccessor(p.blockUse(op.block.region)) })
	}
	var segments, caseSegments Attribute
	claimSegments := func(_ Loc, entry NamedAttr) bool {
		switch {
		case entry.Name == segmentsName && op.def.hasSegments():
			segments = entry.Value
		case entry.Name == op.def.CaseSegments && entry.Name != "":
			caseSegments = entry.Value
		default:
			return false
		}
		return true
	}
	p.properties(op, claimSegments)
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

	passed := p.divideOperands(op, len(refs), segments)
	if op.def.CaseSegments != "" {
		passed = divideCases(op, passed, caseSegments)
	}
	tail := len(refs) - op.tailSize(len(refs))
	own := tail
	for _, count := range passed {
		own -= int(count)
	}
	p.AddOperands(op, refs[:own], inputs[:own])
	p.AddOperands(op, refs[tail:], inputs[tail:])
	if len(passed) == 0 {
		return
	}
	op.AddSuccessorArgs(func(e *Edge, args []*Value) []*Value {
		for range passed[e.index] {
			args = append(args, p.Resolve(refs[own], inputs[own]))
			own++
		}
		return args
	})
}

// properties reads any "<{...}>". An entry that claim declines must be a declared attribute.
func (p *Parser) properties(op *Op, claim func(Loc, NamedAttr) bool) {
	if !p.Accept("<") {
		return
	}
	if op.Has(Unregistered) {
		op.attr = p.Attribute()
	} else {
		p.opAttrs(op, func(loc Loc, entry NamedAttr) bool {
			if len(op.def.Attrs) == 0 && !op.def.hasSegments() && op.def.CaseSegments == "" {
				fail(op.Errorf("has no property '%s'", escaped(entry.Name)))
			}
			// MLIR passes over an unknown property of an op that has any.
			return claim(loc, entry) || op.def.AttrIndex(entry.Name) < 0
		})
	}
	p.Expect(">")
}

// divideCases replaces the last count, of the values passed to all cases, by one for each.
func divideCases(op *Op, passed []int64, segments Attribute) []int64 {
	array, _ := segments.(DenseArrayAttr)
	fixed, sizes, sum := op.def.fixedSuccessors(), array.Items(), int64(0)
	for _, size := range sizes {
		sum += size
	}
	if array.Elem != I32 || len(sizes) != len(op.Successors())-fixed || sum != passed[fixed] || len(sizes) > 0 && slices.Min(sizes) < 0 {
		fail(op.Errorf("requires '%s' to be an array<i32> that divides %d values among its cases", op.def.CaseSegments, passed[fixed]))
	}
	return slices.Concat(passed[:fixed], sizes)
}

func (p *Parser) genericRegions(op *Op) {
	regions, count := op.Regions(), 0
	if p.At("(") {
		p.List("(", ")", func() {
			if count++; count > len(regions) && op.Has(VariadicRegions) {
				op.AddRegion()
				regions = op.Regions()
			} else if count > len(regions) {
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
	if def.TailSegments != "" {
		tail := op.tailSize(total)
		if len(sizes) == 0 || sizes[len(sizes)-1] != int64(tail) {
			fail(op.Errorf("requires the last of '%s' to be the sum of '%s'", segmentsName, def.TailSegments))
		}
		sizes, total = sizes[:len(sizes)-1], total-tail
	}
	firstEdge := len(def.Operands)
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
	operands, own := op.operands, len(op.OwnOperands())
	if head := own - op.tailSize(own); head < own {
		operands = slices.Concat(operands[:head], operands[own:], operands[head:own])
	}
	p.Text("(")
	p.Operands(operands)
	p.Text(")")
	if edges := op.Successors(); len(edges) > 0 {
		p.list("[", len(edges), func(i int) { p.blockName(edges[i].target) }, "]")
	}
	// MLIR looks for aliases in the regions, then the types, then the attributes.
	missed := p.missed
	p.withoutNewAliases(func() { p.properties(op, nil, true) })
	if regions := op.Regions(); len(regions) > 0 {
		p.list(" (", len(regions), func(i int) {
			entry := regions[i].first
			p.region(regions[i], entry != nil && (entry.first == nil || len(entry.args) > 0), nil)
		}, ")")
	}
	if attrs := op.DiscardableAttrs().Entries(); len(attrs) > 0 {
		p.Text(" ")
		p.withoutNewAliases(func() { p.dictionary(attrs) })
	}
	p.Text(" : ")
	if p.FunctionalType(operands, op.Results()); p.missed != missed {
		p.defineAliasesIn(func() { p.attrDict("", op, nil) })
	}
}

// properties prints any " <{...}>". The generic form has defaults too, and the sizes of groups.
func (p *Printer) properties(op *Op, elided []string, isGeneric bool) {
	if op.Has(Unregistered) {
		if op.attr != nil {
			p.Text(" <")
			p.Attribute(op.attr)
			p.Text(">")
		}
		return
	}
	entries := p.entries[:0]
	for i := range op.def.Attrs {
		a, name := op.AttrAt(i), op.def.Attrs[i].Name
		isStored := op.storedAttr(i) != nil
		if a != nil && (isGeneric && (isStored || !op.def.Attrs[i].Optional) || isStored && !slices.Contains(elided, name)) {
			entries = append(entries, NamedAttr{name, a})
		}
	}
	if isGeneric {
		entries = op.appendSegments(entries)
	}
	p.sortedDictionary(" <", entries, ">")
}

func (op *Op) appendSegments(entries []NamedAttr) []NamedAttr {
	def := op.def
	if !def.hasSegments() && def.CaseSegments == "" {
		return entries
	}
	var sizes, cases []int64
	for group := range def.Operands {
		sizes = append(sizes, int64(op.groupSize(group, len(op.OwnOperands()))))
	}
	var toCases int64
	for i, edge := range op.Successors() {
		if i < def.fixedSuccessors() {
			sizes = append(sizes, int64(edge.count))
		} else {
			cases, toCases = append(cases, int64(edge.count)), toCases+int64(edge.count)
		}
	}
	if def.TailSegments != "" {
		last := &sizes[len(def.Operands)-1]
		tail := int64(op.tailSize(int(*last)))
		*last -= tail
		sizes = append(sizes, tail)
	}
	// The lists are only printed, so they need not be interned.
	if def.CaseSegments != "" {
		sizes = append(sizes, toCases)
		entries = append(entries, NamedAttr{def.CaseSegments, DenseArrayAttr{Elem: I32, List: List[int64]{&cases}}})
	}
	if def.hasSegments() {
		entries = append(entries, NamedAttr{segmentsName, DenseArrayAttr{Elem: I32, List: List[int64]{&sizes}}})
	}
	return entries
}
